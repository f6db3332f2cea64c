"""From an interrupt to its sender and back, in the real window."""

import re

import driver
from driver import DATA, App

TRACE = DATA / "causes" / "interrupts.trace.dat"
POSTED = """\
 CPU 0/KVM-730 [000] 30.000000000: kvm_entry: vcpu 0, rip 0x1000
 vhost-700-740 [001] 30.000001000: kvm_apic_accept_irq: apicid 0 vec 35 (Fixed|edge)
 vhost-700-740 [001] 30.000001100: kvm_apicv_accept_irq: apicid 0 vec 35 (Fixed|edge)
 CPU 0/KVM-730 [000] 30.000004000: kvm_exit: vcpu 0 reason HLT rip 0x1010 \
info1 0x0 info2 0x0 intr_info 0x0 error_code 0x0
 CPU 0/KVM-730 [000] 30.000004800: kvm_entry: vcpu 0, rip 0x1012
"""


def facts(app: App) -> dict[str, str]:
    """Each text of the details pane by the one before it."""
    texts = app.all(name="exit-details")[0].texts()
    return dict(zip(["title", *texts], texts))


class Interrupts(driver.WindowTest):
    def test_the_slowest_ipi(self) -> None:
        app = self.start(TRACE)
        app.open_tab("Interrupts")
        app.click_cell("function call", "Max")
        app.wait(lambda: facts(app)["hog"] == "6.95 ms")
        wanted = {"title": "Interrupt 0xfb · 7.13 ms", "Sender": "vCPU 0 · host CPU 0",
                  "Target": "vCPU 1", "In KVM": "187 µs", "Preempted": "6.95 ms"}
        self.assertEqual({name: facts(app)[name] for name in wanted}, wanted)

        app.click(app.find(text=re.compile("^Sent in the exit")))
        app.wait(lambda: facts(app)["Detail"] == "0x830:W (x2APIC ICR)")
        app.click(app.find(text="0xfb (function call) to vCPU 1 · 7.13 ms"))
        app.wait(lambda: facts(app)["title"] == wanted["title"])

        app.choose("Group by", "Sender")
        app.find(css="tablerow", label=re.compile("^Sender: timer.*Samples: 1015"))
        for view, command in ("IPI Matrix", ["ipis"]), ("IPIs by Pair", ["ipis", "--list"]):
            app.choose("Show", view)
            app.find(css="tablerow", label=re.compile("To vCPU: 1.*: 518"))
            self.assertEqual(app.export(), driver.cli(*command, TRACE, "--format=csv"))
        app.choose("Show", "Timers")
        app.find(css="tableheading", label="Late")

        app.open_tab("Wake-ups")
        app.click_cell("^vCPU: vCPU 1", "Max")
        app.wait(lambda: re.match(r"0x.. \(.*\) from ", facts(app)["Woken By"]))

    def test_a_posted_interrupt_has_no_latency(self) -> None:
        (self.home / "posted.txt").write_text(POSTED)
        app = self.start("--event=interrupt", "posted.txt")
        app.find(name="remark", text=re.compile("posts interrupts in hardware"))
        app.wait(lambda: app.rows()[0]["Unpaired"] == "1")
        self.assertNotIn("Max", app.rows()[0])


if __name__ == "__main__":
    driver.main()
