"""Each rule fires on its pattern, and not on a near miss."""

import re
import unittest
from collections.abc import Callable

from scenes import KERNEL, MS, SECOND, SOURCE, TO_VMM, US, Scene, Vcpu, read_findings, verdicts

Play = Callable[[Vcpu], None]
FIRED: set[str] = set()
FAULT = "kvm_page_fault: vcpu 0 rip 0x1000 address {page} error_code 0x182"
SAME_FAULT = FAULT.format(page="0x4a21000")
HOG = ("hog", 500)
# The qualifications of EPT violations: a write or a fetch, on a page that is unmapped or not.
UNMAPPED, READ_ONLY, NO_EXECUTE = 0x182, 0x1AA, 0x19C


def port(number: int, direction: str = "write") -> tuple[str, ...]:
    return "IO_INSTRUCTION", f"kvm_pio: pio_{direction} at {number:#x} size 1 count 1 val 0x0"


def mmio(address: int, direction: str = "write") -> tuple[str, ...]:
    return "EPT_MISCONFIG", f"kvm_mmio: mmio {direction} len 4 gpa {address:#x} val 0x0"


def msr(number: int, direction: str = "write") -> tuple[str, ...]:
    return f"MSR_{direction.upper()}", f"kvm_msr: msr_{direction} {number:x} = 0x0"


def unmap(pages: int) -> str:
    start = 0x7F0000000000
    return f"kvm_unmap_hva_range: mmu notifier unmap range: {start:#x} -- {start + pages * 4096:#x}"


def storm(reason: str, *events: str, length: int = 10 * US, **fields: int) -> Play:
    """200 exits that take a third of the time."""
    return lambda vcpu: vcpu.repeat(200, 3 * length, reason, length, *events, **fields)


# The rules that an exit's names decide: the exit that fires each, and a similar one that does not.
BY_NAME = {
    "emulated-clock": ((*port(0x608, "read"), TO_VMM), (*port(0x604, "read"), TO_VMM)),
    "emulated-tick": ((*port(0x70), TO_VMM), (*port(0x80), TO_VMM)),
    "serial-console": ((*port(0x3F8), TO_VMM), (*port(0x378), TO_VMM)),
    "emulated-device": ((*port(0x1F7, "read"), TO_VMM), (*mmio(0xFEBF0000), TO_VMM)),
    "virtio-in-vmm": ((*mmio(0xFEBF0000), TO_VMM), mmio(0xFEBF0000)),
    "emulated-apic": (mmio(0xFEE000B0), mmio(0xFEE00020, "read")),
    "no-apicv": (msr(0x80B), ("EOI_INDUCED",)),
    "ipi-storm": (msr(0x830), msr(0x830, "read")),
    "timer-rearming": (msr(0x6E0), msr(0x6E0, "read")),
    "host-interrupts": (("EXTERNAL_INTERRUPT",), ("PREEMPTION_TIMER",)),
    "first-touch": (("EPT_VIOLATION", FAULT), mmio(0xFEBF0000)),
    "lock-spinning": (("PAUSE_INSTRUCTION",), ("HLT",)),
    "split-lock": (("BUS_LOCK",), ("NOTIFY",)),
    "virtual-pmu": (msr(0x38F), msr(0x48)),
    "debug-registers": (("DR_ACCESS",), ("CR_ACCESS",)),
    "cpuid-loop": (("CPUID",), ("RDTSC",)),
    "nested": (("VMRESUME",), ("VMCALL",)),
}


def play(*plays: Play) -> Scene:
    scene = Scene()
    for one in plays:
        one(scene.vcpu)
    return scene


class RuleTest(unittest.TestCase):
    def fires(self, verdict: str, *plays: Play, evidence: str = "") -> dict[str, str]:
        """The verdict, such as "stuck problem", must be the first."""
        rows = play(*plays).findings()
        self.assertEqual(verdicts(rows)[:1], [verdict], rows)
        self.assertIn(evidence, rows[0]["evidence"])
        FIRED.add(rows[0]["id"])
        return rows[0]

    def misses(self, rule: str, *plays: Play) -> None:
        self.assertNotIn(rule, [row["id"] for row in play(*plays).findings()])


class Exits(RuleTest):
    def test_names(self) -> None:
        for rule, (hit, miss) in BY_NAME.items():
            for length in 300, 100 * US:
                with self.subTest(rule=rule, length=length):
                    row = self.fires(
                        f"{rule} problem",
                        storm(*hit, length=length),
                        evidence="33% of its busy time, in 200 exits",
                    )
                    self.assertEqual(int(row["cost_ns"]), 200 * length)
            with self.subTest(rule=rule):
                self.misses(rule, storm(*miss))

    def test_share_decides_the_severity(self) -> None:
        def serial(count: int, period: int) -> Play:
            return lambda vcpu: vcpu.repeat(
                count, period, "IO_INSTRUCTION", 99 * US, port(0x3F8)[1]
            )

        def others(vcpu: Vcpu) -> None:
            vcpu.repeat(300, 2 * US, "XSETBV", US)

        self.fires("serial-console problem", serial(100, 950 * US), others)
        self.fires("serial-console hint", serial(100, 1050 * US), others)
        self.fires("serial-console hint", serial(100, 4900 * US), others)
        self.misses("serial-console", serial(100, 5100 * US), others)
        self.misses("serial-console", serial(99, 200 * US))

    def test_an_idle_vcpu_loses_little(self) -> None:
        self.fires("serial-console hint", storm(*port(0x3F8)), lambda vcpu: vcpu.halt(SECOND))

    def test_quick_exits_that_dominate_are_a_hint(self) -> None:
        self.fires(
            "timer-rearming hint",
            lambda v: v.repeat(200, 700 * US, "MSR_WRITE", 300, msr(0x6E0)[1]),
        )

    def test_rates_of_a_tick_are_no_storm(self) -> None:
        for rule in "no-apicv", "ipi-storm", "timer-rearming", "host-interrupts", "cpuid-loop":
            with self.subTest(rule=rule):
                self.misses(rule, storm(*BY_NAME[rule][0], length=MS // 3))

    def test_preemption_is_not_the_exit_s_cost(self) -> None:
        def preempted(vcpu: Vcpu) -> None:
            for _ in range(200):
                vcpu.run(MS)
                vcpu.leave("IO_INSTRUCTION")
                vcpu.log(port(0x3F8)[1])
                vcpu.run(US)
                vcpu.yield_to(HOG, MS)
                vcpu.enter(1)

        rows = play(preempted).findings()
        self.assertEqual(verdicts(rows), ["noisy-neighbour problem", "serial-console hint"])
        self.assertEqual([int(row["cost_ns"]) for row in rows], [200 * MS, 200 * US])

    def test_a_few_long_exits_may_be_preemptions(self) -> None:
        self.fires(
            "debug-registers hint",
            lambda v: v.repeat(200, MS, "DR_ACCESS", US),
            lambda v: v.repeat(10, 9 * MS, "DR_ACCESS", 8 * MS),
            evidence="preempted",
        )

    def test_pci_scan(self) -> None:
        self.fires("pci-scan hint", storm(*port(0xCF8), TO_VMM))
        self.misses("pci-scan", storm(*port(0xCF9), TO_VMM))

    def test_periodic_tick(self) -> None:
        for period in MS, 4 * MS, 10 * MS:
            self.fires(
                "periodic-tick hint",
                lambda v: v.repeat(200, period, "MSR_WRITE", 300, msr(0x6E0)[1]),
            )
        self.misses(
            "periodic-tick", lambda v: v.repeat(200, 2 * MS, "MSR_WRITE", 300, msr(0x6E0)[1])
        )

    def test_host_tick(self) -> None:
        def tick(vector: int) -> Play:
            return lambda v: v.repeat(
                200, 4 * MS, "EXTERNAL_INTERRUPT", US, intr=0x80000000 | vector
            )

        self.fires("host-tick hint", tick(0xEC))
        self.misses("host-tick", tick(0xFD))
        self.misses("host-tick", tick(0xEC), lambda v: setattr(v, "cpu", 3), tick(0xEC))

    def test_lock_holder(self) -> None:
        def sibling(wait: int) -> Play:
            return lambda vcpu: Vcpu(vcpu.scene, 1).lose_cpu(4, MS, HOG, wait)

        spin = storm("PAUSE_INSTRUCTION")
        self.fires("lock-spinning problem", spin, sibling(100 * US), evidence="held the lock")
        self.fires("lock-spinning problem", spin, sibling(US), evidence="the guest’s own")

    def test_one_split_lock_is_a_hint(self) -> None:
        self.fires(
            "split-lock hint", lambda v: v.repeat(1, SECOND, "EXCEPTION_NMI", US, intr=0x80000B11)
        )
        self.misses(
            "split-lock", lambda v: v.repeat(1, SECOND, "EXCEPTION_NMI", US, intr=0x80000306)
        )

    def test_costly_exits(self) -> None:
        self.fires("costly-exits problem", storm("WBINVD"), evidence="WBINVD")
        self.misses("costly-exits", lambda v: v.repeat(200, MS, "WBINVD", 240 * US))
        self.misses("costly-exits", storm("CPUID"))

    def test_long_exit(self) -> None:
        self.fires(
            "long-exit hint", lambda v: v.repeat(1, SECOND, "WBINVD", 100 * MS), evidence="100 ms"
        )
        self.misses("long-exit", lambda v: v.repeat(1, SECOND, "WBINVD", 99 * MS))
        self.misses("long-exit", lambda v: v.lose_cpu(1, SECOND, HOG, 500 * MS))


class Memory(RuleTest):
    @staticmethod
    def faults(info1: int, *events: str) -> Play:
        return storm("EPT_VIOLATION", FAULT, *events, info1=info1, rip=KERNEL, skip=0)

    def test_first_touch_at_one_address_is_not_stuck(self) -> None:
        rows = play(self.faults(UNMAPPED)).findings()
        self.assertEqual(verdicts(rows), ["first-touch problem"])
        self.assertIn("4 KiB", rows[0]["evidence"])

    def test_numa_balancing(self) -> None:
        def unmapping(reason: str, pages: int) -> Play:
            return lambda vcpu: vcpu.repeat(1, 20 * US, reason, 10 * US, unmap(pages))

        faults = self.faults(UNMAPPED)
        self.fires("numa-balancing problem", unmapping("EXTERNAL_INTERRUPT", 4096), faults)
        self.fires("first-touch problem", unmapping("EXTERNAL_INTERRUPT", 1), faults)
        self.fires("first-touch problem", unmapping("IO_INSTRUCTION", 4096), faults)

    def test_reclaim(self) -> None:
        def unmapping(comm: str, pages: int) -> Play:
            return lambda vcpu: vcpu.log(unmap(pages), (comm, 40))

        self.fires("memory-reclaim problem", unmapping("ksmd", 200), self.faults(READ_ONLY))
        self.fires("memory-reclaim problem", unmapping("kswapd0", 200), self.faults(UNMAPPED))
        self.fires(
            "memory-reclaim problem",
            self.faults(UNMAPPED, "kvm_try_async_get_page: gva = 0x1, gfn = 0x1"),
        )
        self.fires("first-touch problem", unmapping("kswapd0", 2), self.faults(UNMAPPED))

    def test_dirty_logging(self) -> None:
        self.fires("dirty-logging problem", self.faults(READ_ONLY), evidence="read-only")
        self.fires("dirty-logging problem", storm("PML_FULL"), evidence="log of written pages")
        self.misses("dirty-logging", self.faults(READ_ONLY), self.faults(UNMAPPED))

    def test_nx_huge_pages(self) -> None:
        row = self.fires("nx-huge-pages problem", self.faults(NO_EXECUTE))
        self.assertIn("gives up security", row["remedy"])
        self.misses("nx-huge-pages", self.faults(0x184))


class Host(RuleTest):
    def test_rivals(self) -> None:
        rivals = {
            "overcommit problem": ("CPU 1/KVM", 101),
            "noisy-neighbour problem": HOG,
            "vmm-threads problem": ("vhost-99", 120),
            "recorder hint": ("trace-cmd", 600),
            "throttled problem": ("swapper", 0),
        }
        for verdict, task in rivals.items():
            with self.subTest(verdict):

                def waits(vcpu: Vcpu) -> None:
                    vcpu.lose_cpu(20, 8 * MS, task, 4 * MS)

                self.assertEqual(self.fires(verdict, waits)["cost_ns"], str(80 * MS))
                self.assertEqual(verdicts(play(waits).findings()), [verdict])
                self.misses(verdict.split()[0], lambda v: v.lose_cpu(20, 8 * MS, task, 150 * US))

    def test_one_wait_must_be_long(self) -> None:
        self.fires("noisy-neighbour problem", lambda v: v.lose_cpu(1, 200 * MS, HOG, 100 * MS))
        self.fires("noisy-neighbour hint", lambda v: v.lose_cpu(1, 8 * MS, HOG, 4 * MS))
        self.misses("noisy-neighbour", lambda v: v.lose_cpu(1, MS, HOG, 500 * US))

    def test_an_idle_vcpu_loses_nothing_by_preemption(self) -> None:
        def halts(vcpu: Vcpu) -> None:
            for _ in range(20):
                vcpu.run(MS)
                vcpu.leave("HLT")
                vcpu.yield_to(HOG, 4 * MS)
                vcpu.run(US)
                vcpu.log("kvm_vcpu_wakeup: poll time 4000000 ns, polling valid")
                vcpu.enter(1)

        self.misses("noisy-neighbour", halts)

    def test_descheduled(self) -> None:
        self.fires(
            "descheduled problem", lambda v: v.repeat(20, 8 * MS, "EXTERNAL_INTERRUPT", 4 * MS)
        )
        self.misses("descheduled", lambda v: v.repeat(20, 2 * MS, "EXTERNAL_INTERRUPT", 900 * US))

    def test_unpinned(self) -> None:
        def moves(count: int, period: int) -> Play:
            def move(vcpu: Vcpu) -> None:
                for i in range(count):
                    vcpu.run(period)
                    vcpu.leave("HLT")
                    vcpu.cpu = (i + 1) % 3
                    vcpu.run(US)
                    vcpu.enter(1)

            return move

        self.fires("unpinned hint", moves(10, 100 * MS), evidence="10 times in 1.00 s, among 3")
        self.misses("unpinned", moves(9, 100 * MS))
        self.misses("unpinned", moves(10, 2 * SECOND))

    @staticmethod
    def halts(work: int, **halt: int) -> Play:
        def run(vcpu: Vcpu) -> None:
            vcpu.halt(US, sleep=US)
            for _ in range(200):
                vcpu.run(work)
                vcpu.halt(**halt)

        return run

    def test_halt_polling(self) -> None:
        self.fires("halt-polling problem", self.halts(10 * US, poll=30 * US))
        self.fires("halt-polling hint", self.halts(100 * US, poll=30 * US))
        self.misses("halt-polling", self.halts(300 * US, poll=30 * US))

    def test_slow_wakeups(self) -> None:
        self.fires(
            "slow-wakeups problem", self.halts(50 * US, poll=US, sleep=300 * US, resume=20 * US)
        )
        self.misses("slow-wakeups", self.halts(50 * US, poll=US, sleep=900 * US, resume=20 * US))


def progress(vcpu: Vcpu) -> None:
    vcpu.repeat(150, 2 * MS, "XSETBV", US)


def loop(
    count: int,
    period: int,
    reason: str,
    *events: str,
    rip: int = 0x7C3A10,
    skip: int = 0,
    **fields: int,
) -> Play:
    return lambda v: v.repeat(
        count, period, reason, period // 2, *events, rip=rip, skip=skip, **fields
    )


class Failures(RuleTest):
    def test_fault_loop(self) -> None:
        for period in 600, 200 * US:
            rows = play(
                progress, loop(300, period, "EPT_VIOLATION", SAME_FAULT, info1=UNMAPPED)
            ).findings()
            self.assertEqual(verdicts(rows), ["stuck problem"])
            self.assertIn("at 0x7c3a10, 300 times", rows[0]["evidence"])

    def test_fault_loop_with_guest_interrupts(self) -> None:
        faults = loop(40, 3 * US, "EPT_VIOLATION", SAME_FAULT)
        self.fires(
            "stuck problem",
            progress,
            *[faults, lambda v: v.repeat(2, 3 * US, "XSETBV", US)] * 5,
            evidence="200 times",
        )

    def test_fault_loop_that_ends(self) -> None:
        self.fires(
            "stuck problem",
            loop(300, 4 * MS, "EPT_VIOLATION", SAME_FAULT),
            progress,
            evidence="ended after",
        )
        self.fires("stuck hint", loop(300, 3 * US, "EPT_VIOLATION", SAME_FAULT), progress)
        self.misses("stuck", loop(99, 3 * US, "EPT_VIOLATION", SAME_FAULT), progress)

    def test_ten_lines(self) -> None:
        paste = loop(3, 3 * US, "EPT_VIOLATION", SAME_FAULT)
        self.assertEqual(len(play(paste).lines), 10)
        self.fires("stuck problem", paste)
        self.misses("stuck", progress, paste)
        self.misses("stuck", loop(2, 3 * US, "EPT_VIOLATION", SAME_FAULT))
        self.misses("stuck", loop(3, 3 * US, "EPT_VIOLATION", FAULT))
        self.fires(
            "stuck hint", loop(4, 3 * US, "EPT_VIOLATION"), evidence="lacks the faults’ addresses"
        )

    def test_retried_instruction(self) -> None:
        self.fires(
            "stuck problem", loop(4, 3 * US, "EXCEPTION_NMI", intr=0x80000306), evidence="#UD"
        )
        self.fires(
            "stuck problem", progress, loop(100, 3 * US, "VMCALL"), evidence="same instruction"
        )
        self.misses("stuck", progress, loop(100, 3 * US, "VMCALL", skip=3))

    def test_exits_after_their_instruction_are_no_retries(self) -> None:
        for reason in "APIC_WRITE", "EOI_INDUCED", "msr", "avic_incomplete_ipi":
            with self.subTest(reason):
                self.misses("stuck", loop(4, 3 * US, reason, info1=0x380))

    def test_mmio_that_looks_like_a_fault(self) -> None:
        self.misses("stuck", loop(200, 3 * US, "EPT_VIOLATION", SAME_FAULT, skip=3))
        self.misses("stuck", loop(200, 3 * US, "npf", info1=0x10000000F))

    def test_arm64(self) -> None:
        def repeats(reason: str, *events: str) -> list[str]:
            lines = [
                f"kvm_exit: TRAP: HSR_EC: {reason}, PC: 0x1000",
                *events,
                "kvm_entry: PC: 0x1000",
            ]
            text = "".join(
                f"vcpu-100 [000] 10.{i:06}: {line}\n" for i, line in enumerate(lines * 4)
            )
            return verdicts(read_findings("-", text=text))

        fault = "kvm_guest_fault: ipa 0x9000000, hsr 0x93820046, hxfar 0x9000000, pc 0x1000"
        self.assertEqual(repeats("0x0024 (DABT_LOW)", fault), ["stuck problem"])
        self.assertEqual(repeats("0x0024 (DABT_LOW)", fault, TO_VMM), [])
        self.assertEqual(repeats("0x0024 (DABT_LOW)"), [])
        self.assertEqual(repeats("0x0016 (HVC64)"), [])

    def test_exits_alone(self) -> None:
        def reads(*ports: int) -> list[str]:
            scene = play(*(loop(1, MS, "IO_INSTRUCTION", info1=port << 16 | 8) for port in ports))
            text = "".join(line for line in scene.text().splitlines(True) if "kvm_exit" in line)
            return verdicts(read_findings("-", text=text))

        self.assertEqual(reads(0x64, 0x64, 0x64, 0x64), ["stuck hint"])
        self.assertEqual(reads(0x60, 0x64, 0x60, 0x64), [])

    def test_busy_devices_are_not_stuck(self) -> None:
        for exit in port(0x3F8), port(0x3FD, "read"), port(0x608, "read"), mmio(0xFEBF0000):
            for count, period in (4, 3 * US), (200, 10 * MS):
                with self.subTest(exit=exit, count=count):
                    self.misses("stuck", loop(count, period, *exit))

    def test_endless_wait(self) -> None:
        for exit in port(0x64, "read"), ("PAUSE_INSTRUCTION",):
            self.fires("stuck problem", progress, loop(200, 6 * MS, *exit, skip=1))
            self.misses("stuck", progress, loop(200, 4 * MS, *exit, skip=1))
        self.fires("stuck hint", loop(4, 3 * US, *port(0x64, "read"), skip=1))

    def test_endless_loop(self) -> None:
        def ticks(count: int, **fields: int) -> Play:
            return lambda v: v.repeat(count, 4 * MS, "EXTERNAL_INTERRUPT", US, skip=0, **fields)

        self.fires("stuck problem", progress, ticks(300, rip=0xFD0B1))
        self.fires("stuck hint", progress, ticks(300, rip=KERNEL))
        self.misses("stuck", progress, ticks(300))
        self.misses("stuck", progress, ticks(110, rip=0xFD0B1))

    def test_a_hidden_address_is_no_loop(self) -> None:
        self.misses("stuck", loop(300, 4 * MS, "EXTERNAL_INTERRUPT", rip=0))

    def test_a_range_makes_no_loop_endless(self) -> None:
        scene = play(loop(50, MS, "EPT_VIOLATION", SAME_FAULT), progress)
        self.assertEqual(scene.findings("--to=10.02"), [])

    def test_unfinished_exit(self) -> None:
        def last(reason: str, *events: str) -> Play:
            def leave(vcpu: Vcpu) -> None:
                vcpu.repeat(2, MS, "CPUID", US)
                vcpu.leave(reason)
                for event in events:
                    vcpu.log(event)

            return leave

        def sibling(count: int) -> Play:
            return lambda vcpu: Vcpu(vcpu.scene, 1).repeat(count, 100 * MS, "HLT", 99 * MS)

        def host(vcpu: Vcpu) -> None:
            vcpu.run(2 * SECOND)
            vcpu.switch(HOG, "R", ("swapper", 0))

        disk = (*port(0x1F7), TO_VMM)
        self.fires("stuck problem", last(*disk), sibling(20), evidence="did not come back")
        self.fires("stuck hint", last(*disk), host, evidence="paused")
        self.misses("stuck", last(*disk), sibling(9))
        self.misses("stuck", last("HLT"), sibling(20))
        self.misses("stuck", last(*port(0x604), TO_VMM), sibling(20))
        self.misses("stuck", last("CPUID", "kvm_userspace_exit: reason restart (4)"), sibling(20))
        self.misses(
            "stuck", last(*disk), lambda v: v.switch((v.comm, v.tid), "X", HOG), sibling(20)
        )

    def test_guest_died(self) -> None:
        endings = {
            "shutdown": ("TRIPLE_FAULT",),
            "failed entry": ("CPUID", "kvm_userspace_exit: reason KVM_EXIT_FAIL_ENTRY (9)"),
            "internal error": (
                "EPT_MISCONFIG",
                "kvm_userspace_exit: reason KVM_EXIT_INTERNAL_ERROR (17)",
            ),
            "failed emulation": ("EPT_MISCONFIG", "kvm_emulate_insn: 0:1000:0f 0b (prot64) failed"),
        }
        for ending, (reason, *events) in endings.items():
            with self.subTest(ending):

                def die(vcpu: Vcpu) -> None:
                    vcpu.repeat(1, MS, "WBINVD", US, rip=0x500)
                    vcpu.repeat(1, MS, reason, US, *events)

                row = self.fires("guest-died problem", storm("CPUID"), die, evidence=f"“{ending}”")
                self.assertRegex(row["evidence"], "Before it came: CPUID.*WBINVD at 0x500")
                self.fires(
                    "guest-died " + ("problem" if ending == "shutdown" else "hint"), die, progress
                )
        self.misses(
            "guest-died", lambda v: v.repeat(1, MS, "MSR_READ", US, "kvm_inj_exception: #GP (0x0)")
        )


def list_rules() -> set[str]:
    files = (SOURCE / "src/analyses/findings").glob("rules-*.c")
    return {rule for file in files for rule in re.findall(r'\.id = "(.*?)"', file.read_text())}


class TheList(RuleTest):
    """Its name sorts last, so it runs after the tests that it counts."""

    def test_every_rule_has_fired(self) -> None:
        self.assertEqual(FIRED, list_rules())

    def test_every_rule_is_in_the_manual(self) -> None:
        rows = re.findall(r"^\| `([a-z-]+)` \|", (SOURCE / "docs/findings.md").read_text(), re.M)
        self.assertEqual(list_rules() - set(rows), set())


if __name__ == "__main__":
    unittest.main()
