"""Measures text, and traces with very many tasks, MMIO pages, guest addresses or vCPUs."""
import os
import subprocess
from pathlib import Path
from typing import Callable, Iterator, NamedTuple

from lab import Command, Failure, Figures, Lab, Recording, run, say


class Result(NamedTuple):
    """The arguments of a row of the benchmark's table."""
    measure: str
    figures: str
    value: float
    unit: str
    target: float | None = None
    aim: float | None = None
    more_is_better: bool = False


def time_against(measure: str, first: Figures, second: Figures,
                 target: float, aim: float) -> Result:
    return Result(measure, f"{first['seconds']:.3f} s against {second['seconds']:.3f} s",
                  first["seconds"] / second["seconds"], "× the time", target, aim)


def race_on(lab: Lab, arguments: list[str], *files: Recording) -> list[Figures]:
    command: Command = [lab.cli, *arguments]
    commands: list[Command] = [[*command, file.path] for file in files]
    return lab.race(*commands)


def race_text(lab: Lab, baseline: Path, recording: Path, origin: str) -> Result:
    """Times `report` on what trace-cmd prints for the recording."""
    text = lab.folder / f"{recording.name}.txt"
    say(f"Writing {text.name}")
    try:
        with text.open("wb") as file:
            if subprocess.run(["trace-cmd", "report", recording], stdin=subprocess.DEVNULL,
                              stdout=file, stderr=subprocess.DEVNULL).returncode:
                raise Failure(f"trace-cmd cannot print {recording}")
            # Writing it back would slow what is timed next.
            os.fsync(file.fileno())
        commands: list[Command] = [[cli, "report", text] for cli in (lab.cli, baseline)]
        if len({run([*command, "--format=csv"]) for command in commands}) != 1:
            raise Failure(f"{baseline} gives another report of {text}")
        ours, peer = lab.race(*commands)
        return Result(f"`report` on {text.stat().st_size / 1e6:.0f} MB of text from {origin}, "
                      "against the baseline",
                      f"{ours['seconds']:.3f} s against {peer['seconds']:.3f} s",
                      peer["seconds"] / ours["seconds"], "× as fast", 2.5, 5, more_is_better=True)
    finally:
        text.unlink(missing_ok=True)


def measure_text(lab: Lab) -> Iterator[Result]:
    if lab.baseline:
        yield race_text(lab, lab.baseline, lab.recording(7).path, "the simulated host")
    else:
        say("  Skipped, as there is no --baseline.")


def measure_tasks(lab: Lab) -> Iterator[Result]:
    files = [lab.recording(10, shape=f"tasks={tasks}") for tasks in (20, 2000, 20000)]
    few, some, many = race_on(lab, ["vcpus"], *files)
    yield time_against("20,000 tasks that are no vCPUs against 20, with the same events",
                       many, few, 1.5, 1)
    yield time_against("The same against 2,000", many, some, 1.5, 1)


def measure_pages(lab: Lab) -> Iterator[Result]:
    files = [lab.recording(millions, shape=f"mmio-pages={choices}")
             for millions, choices in ((10, 1), (1, round(1e5 * lab.scale)),
                                       (10, round(1e6 * lab.scale)))]
    # The guests pick pages at random, and miss some.
    pages = len(run([lab.cli, "report", "--event", "mmio", "--format=csv",
                     files[-1].path]).splitlines()) - 1
    one, many = race_on(lab, ["report"], files[0], files[-1])
    yield time_against(f"`report` with {pages:,} MMIO pages against one", many, one, 1.5, 1)
    # This grouping keeps every address, as the window does, and still has only a few rows.
    one, few, many = race_on(lab, ["report", "--by", "ending"], *files)
    yield Result("Memory for those pages in a load that keeps their addresses",
                 f"{many['bytes'] / 2**20:.0f} MiB against {one['bytes'] / 2**20:.0f} MiB",
                 (many["bytes"] - one["bytes"]) / pages, "bytes per page", 400, 200)
    yield time_against("That load against one of a tenth of the pages and events",
                       many, few, 12, 10)


def measure_addresses(lab: Lab) -> Iterator[Result]:
    small, large = (lab.recording(millions, shape=f"addresses={2**30}") for millions in (1, 10))
    few, many = race_on(lab, ["report", "--by", "pc"], small, large)
    yield time_against(f"`report --by pc` of {large.exits:,} exits from as many addresses, "
                       "against a tenth", many, few, 12, 10)


def measure_preemptors(lab: Lab) -> Iterator[Result]:
    files = [lab.recording(10, vcpus=4), lab.recording(1, vcpus=400), lab.recording(10, vcpus=4000)]
    few, tenth, many = race_on(lab, ["preemptors"], *files)
    yield time_against("`preemptors` of 4,000 vCPUs on 2 CPUs against 4, with as many events",
                       many, few, 2, 1)
    yield time_against("The same against a tenth of the vCPUs and events", many, tenth, 12, 10)


MEASURES: dict[str, Callable[[Lab], Iterator[Result]]] = {
    "text": measure_text,
    "tasks": measure_tasks,
    "pages": measure_pages,
    "addresses": measure_addresses,
    "preemptors": measure_preemptors,
}
