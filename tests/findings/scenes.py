"""Writes text traces of an Intel host, and asks kvmscope-cli for their findings."""

import csv
import io
import os
import subprocess
from pathlib import Path

SOURCE = Path(os.environ["KVS_TEST_SOURCE_DIR"])
CLI = Path(os.environ["KVS_TEST_BUILD_DIR"]) / "kvmscope-cli"
DATA = SOURCE / "tests/data"

US, MS, SECOND = 10**3, 10**6, 10**9
KERNEL = 0xFFFFFFFF81000000
TO_VMM = "kvm_userspace_exit: reason KVM_EXIT_IO (2)"


class Vcpu:
    """A thread that is in the guest whenever it is not told to do something else."""

    def __init__(self, scene: "Scene", number: int) -> None:
        self.scene, self.number = scene, number
        self.tid, self.cpu, self.comm = 100 + number, number, f"CPU {number}/KVM"
        self.time = 10 * SECOND
        self.rip = KERNEL
        self.enter()

    def log(self, event: str, task: tuple[str, int] | None = None) -> None:
        comm, tid = task or (self.comm, self.tid)
        stamp = f"{self.time // SECOND}.{self.time % SECOND:09}"
        self.scene.lines.append((self.time, f"{comm}-{tid} [{self.cpu:03}] {stamp}: {event}"))

    def run(self, duration: int) -> None:
        self.time += duration

    def enter(self, skip: int = 0) -> None:
        self.log(f"kvm_entry: vcpu {self.number}, rip {self.rip + skip:#x}")

    def leave(self, reason: str, rip: int | None = None, info1: int = 0, intr: int = 0) -> None:
        """Without an address, each exit has a new one, as in a guest that makes progress."""
        self.rip = self.rip + 16 if rip is None else rip
        self.log(
            f"kvm_exit: vcpu {self.number} reason {reason} rip {self.rip:#x} "
            f"info1 {info1:#x} info2 0x0 intr_info {intr:#x} error_code 0x0"
        )

    def exit(self, reason: str, duration: int, *events: str, skip: int = 2, **fields: int) -> None:
        self.leave(reason, **fields)
        for event in events:
            self.log(event)
        self.run(duration)
        self.enter(skip)

    def repeat(
        self, count: int, period: int, reason: str, duration: int, *events: str, **fields: int
    ) -> None:
        """In events, {page} stands for an address that is new each time."""
        for i in range(count):
            self.run(period - duration)
            self.exit(
                reason,
                duration,
                *(event.format(page=hex(0x100000 + 4096 * i)) for event in events),
                **fields,
            )

    def switch(self, old: tuple[str, int], state: str, new: tuple[str, int]) -> None:
        self.log(
            f"sched_switch: prev_comm={old[0]} prev_pid={old[1]} prev_prio=120 "
            f"prev_state={state} ==> next_comm={new[0]} next_pid={new[1]} next_prio=120",
            old,
        )

    def yield_to(self, task: tuple[str, int], duration: int, state: str = "R") -> None:
        self.switch((self.comm, self.tid), state, task)
        self.run(duration)
        self.switch(task, "R", (self.comm, self.tid))

    def lose_cpu(self, count: int, period: int, task: tuple[str, int], duration: int) -> None:
        for _ in range(count):
            self.run(period - duration - US)
            self.leave("EXTERNAL_INTERRUPT")
            self.run(US)
            self.yield_to(task, duration)
            self.enter()

    def halt(self, poll: int, sleep: int = 0, resume: int = US) -> None:
        idle = ("swapper", 0)
        self.leave("HLT")
        self.run(poll)
        if sleep:
            self.switch((self.comm, self.tid), "S", idle)
            self.run(sleep)
            self.log(
                f"sched_waking: comm={self.comm} pid={self.tid} prio=120 "
                f"target_cpu={self.cpu:03}",
                idle,
            )
            self.run(resume)
            self.switch(idle, "R", (self.comm, self.tid))
        self.log(
            f"kvm_vcpu_wakeup: {'wait' if sleep else 'poll'} time {poll + sleep} ns, "
            "polling valid"
        )
        self.enter(1)


class Scene:
    def __init__(self) -> None:
        self.lines: list[tuple[int, str]] = []
        self.vcpu = Vcpu(self, 0)

    def text(self) -> str:
        return "".join(line + "\n" for _, line in sorted(self.lines, key=lambda line: line[0]))

    def findings(self, *options: str) -> list[dict[str, str]]:
        return read_findings("-", *options, text=self.text())


def run(
    *arguments: object, text: str | None = None, status: int = 0, **options: object
) -> subprocess.CompletedProcess[str]:
    result = subprocess.run(
        [CLI, *map(str, arguments)],
        input=text,
        capture_output=True,
        text=True,
        timeout=120,
        **options,
    )
    assert result.returncode == status, result.stderr
    return result


def read_csv(text: str) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(text)))


def read_findings(*arguments: object, text: str | None = None) -> list[dict[str, str]]:
    return read_csv(run("findings", *arguments, "--format=csv", text=text).stdout)


def verdicts(rows: list[dict[str, str]]) -> list[str]:
    return [f"{row['id']} {row['severity']}" for row in rows]
