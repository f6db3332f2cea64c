"""What the window tells about the causes of exits and of late wake-ups."""

import re

import driver
from driver import DATA, SAMPLE, App

APIC_WRITE = """\
 CPU 0/KVM-730 [000] 30.000000000: kvm_entry: vcpu 0, rip 0x1000
 CPU 0/KVM-730 [000] 30.000004000: kvm_exit: vcpu 0 reason APIC_WRITE rip 0x1010 \
info1 0x380 info2 0x0 intr_info 0x0 error_code 0x0
 CPU 0/KVM-730 [000] 30.000004800: kvm_entry: vcpu 0, rip 0x1012
 CPU 0/KVM-730 [000] 30.000005000: kvm_exit: vcpu 0 reason EPT_VIOLATION rip 0x1020 \
info1 0x182 info2 0x0 intr_info 0x0 error_code 0x0
 CPU 0/KVM-730 [000] 30.000005100: kvm_page_fault: address 7f001230 error_code 182
 CPU 0/KVM-730 [000] 30.000005500: kvm_entry: vcpu 0, rip 0x1020
"""


def details(app: App) -> list[str]:
    return app.all(name="exit-details")[0].texts()


def fact(app: App, title: str) -> str:
    """The text after a title in the details pane."""
    texts = details(app)
    return dict(zip(texts, texts[1:]))[title]


def column(app: App, title: str) -> list[str]:
    return [row[title] for row in app.rows()]


class Causes(driver.WindowTest):
    def test_tables_say_what_they_leave_out(self) -> None:
        pair = "kvm_vcpu_wakeup:kvm_entry"
        app = self.start("--pair", pair, SAMPLE, size=(1400, 720))
        for tab in "Slowest", "Preemptors":
            app.open_tab(tab)
            app.find(name="summary", text=re.compile(r"1795 idle exits \(16.8 s\) left out"))

        # Every span of this pair lies in a halt.
        app.open_tab(pair)
        app.find(name="summary", text="1686 samples · 183 ms")
        app.find(name="histogram-subject", text=pair)
        app.find(name="percentiles", text="p50 62.6 µs · p99 279 µs · max 13.9 ms")

        # A trace.dat does not tell which process a thread belongs to.
        app.open_tab("Exits")
        app.choose("Group by", "VM")
        app.find(text=re.compile("It has no process ids, so VMs cannot be told apart"))

    def test_a_doubtful_exit_is_not_the_slowest(self) -> None:
        app = self.start(DATA / "cases" / "silent-gap.txt")
        app.key("m")
        app.wait(lambda: details(app)[0] == "CPUID · 700 ns")
        app.open_tab("Slowest")
        app.find(name="summary", text="2 exits match · 1 doubtful one left out")
        app.click(app.find(text="Doubtful exits"))
        app.wait(lambda: column(app, "Duration") == ["2.00 s", "700 ns", "400 ns"])

    def test_a_late_wakeup(self) -> None:
        app = self.start(SAMPLE)
        app.open_tab("Wake-ups")
        app.find(name="remark", text=re.compile(r"52 of 1687 halts .* burned 275 ms"))
        app.click_cell("^vCPU: vCPU 0", "Max")
        app.wait(lambda: fact(app, "kworker/0:2") == "21.3 ms")
        self.assertEqual(details(app)[0], "Wake-up from hlt · 21.7 ms")

        listed = driver.cli("exits", SAMPLE, "--event=resume", "--format=csv").decode()
        starts = [".".join(parts) for parts in re.findall(r"^(\d+)(\d{9}),", listed, re.M)]
        first = starts.index(fact(app, "Start"))
        for key, step in ("period", 1), ("period", 2), ("comma", 1), ("comma", 0):
            app.key(key)
            app.wait(lambda: fact(app, "Start") == starts[first + step])

        app.click(app.find(text="In the exit hlt · 25.9 ms"))
        app.wait(lambda: fact(app, "Resuming") == "21.7 ms")
        self.assertLess({"Polling", "Sleeping"}, set(details(app)))
        app.click(app.find(text="Worst Cases"))
        app.wait(lambda: app.rows()[0]["Duration"] == "21.7 ms")

    def test_a_throttled_exit(self) -> None:
        app = self.start(DATA / "causes" / "throttled.trace.dat")
        app.key("m")
        app.wait(lambda: fact(app, "No task: throttled") == "80.3 ms")
        self.assertEqual(fact(app, "of it throttled"), "80.3 ms")
        app.open_tab("vCPUs")
        app.wait(lambda: column(app, "Throttled") == ["1.25 s", "147 ms"])

    def test_host_handlers(self) -> None:
        app = self.start(DATA / "causes" / "interrupts.trace.dat", "--event=irq")
        app.click_cell("^Handler: local_timer", "Max")
        app.wait(lambda: details(app)[0] == "local_timer · 3.41 ms")
        app.click(app.find(text=re.compile("^In the exit ")))
        app.wait(lambda: "Host Handlers" in details(app) and "local_timer" in details(app))

    def test_the_fields_of_an_exit(self) -> None:
        (self.home / "trace.txt").write_text(APIC_WRITE)
        app = self.start("trace.txt")
        app.key("m")
        app.wait(lambda: fact(app, "Register") == "APIC timer initial count (0x380)")
        app.key("period")
        app.wait(lambda: "0x7f001230" in details(app))
        self.assertEqual(fact(app, "Access"), "write")

    def test_levels(self) -> None:
        app = self.start(DATA / "causes" / "nested.trace.dat")
        app.key("ctrl+f")
        app.find(type="GtkText", focused=True)
        app.type("l2 refl")
        app.find(name="summary", text=re.compile("^202 samples"))
        app.key("ctrl+a", "BackSpace")
        app.choose("Level", "L2 handled")
        app.find(name="summary", text=re.compile("^8 samples"))
        app.click(app.find(text="Go to Slowest"))
        app.wait(lambda: fact(app, "Level") == "L2 handled")

    def test_a_fatal_ending(self) -> None:
        app = self.start(DATA / "cases" / "died.txt")
        app.click(app.find(css="overview"), 0.99, 0.7)
        app.wait(lambda: "internal error" in fact(app, "Ending").lower())
        app.key("ctrl+f")
        app.choose("Ending", "Fatal Endings")
        app.wait(lambda: column(app, "Reason") == ["EPT_MISCONFIG"])

    def test_a_frequency_is_applied_only_when_accepted(self) -> None:
        app = self.start(DATA / "x86" / "tsc.trace.dat")
        app.find(name="clock", text=re.compile("2.454 GHz"))
        self.assertIn("ticks", app.rows()[0]["Max"])
        app.click(app.find(text="Use This Frequency"))
        app.wait(lambda: app.rows()[0]["Max"].endswith("s") and "tick" not in app.rows()[0]["Max"])
        self.assertFalse(app.all(name="clock"))


if __name__ == "__main__":
    driver.main()
