"""Hunting a spike in the real window: dots, the context menu, markers and workspaces."""

import re
import shutil
from pathlib import Path

import driver
from driver import DATA, SAMPLE, App, Widget
from test_timeline import END, START, length, selected_exit, visible

SPIKE = "EPT_MISCONFIG · 40.0 µs"
PLUGIN = "open('plugin-ran', 'w')\ndef register(pevent):\n    pass\n"


def write_idle_host(folder: Path) -> str:
    """A second in which each millisecond has an exit of 300 ns and a halt. Two exits are slow."""
    with open(folder / "idle.txt", "w") as trace:
        for i in range(1000):
            reason, duration = {250: ("EPT_VIOLATION", 9000),
                                500: ("EPT_MISCONFIG", 40000)}.get(i, ("MSR_WRITE", 300))
            for time, event in ((0, f"kvm_exit: reason {reason} rip 0x1000 info 0 0"),
                                (duration, "kvm_entry: vcpu 0"),
                                (50000, "kvm_exit: reason HLT rip 0x1000 info 0 0"),
                                (999000, "kvm_entry: vcpu 0")):
                trace.write(f"CPU 0/KVM-7 [000] 5.{i * 1000000 + time:09}: {event}\n")
    return "idle.txt"


def across(app: App, widget: Widget, share: float) -> float:
    """Where a share of the visible range is in a widget as wide as the timeline."""
    overview = app.find(css="overview")
    return (overview.x + share * overview.width - widget.x) / widget.width


def lane(app: App, title: str) -> Widget:
    return app.find(css="lane", label=re.compile("^" + re.escape(title)))


def titles(app: App) -> list[str]:
    return [row.label.split(" · ")[0] for row in sorted(app.all(css="lane"), key=lambda w: w.y)]


def mode(app: App) -> str:
    return app.all(name="lane-mode")[0].texts()[0]


def choose(app: App, item: str) -> None:
    """Clicks an item of the open menu."""
    app.click(app.find(type="GtkLabel", text=re.compile(item)))
    app.wait(lambda: not app.all(type="GtkPopoverMenu"))


def answer(app: App, text: str) -> None:
    app.find(type="AdwMessageDialog", focused=True)
    app.find(type="GtkText", focused=True)
    app.type(text + "\n")


def wait_for_window(app: App) -> None:
    app.wait(lambda: not app.all(type="AdwMessageDialog"))
    app.find(type="KvsWindow", focused=True)


class Moving(driver.WindowTest):
    def test_hunts_a_spike(self) -> None:
        app = self.start(write_idle_host(self.home))
        self.assertEqual(mode(app), "Durations")
        whole, vcpu = visible(app), lane(app, "vCPU 0")
        spike = across(app, vcpu, 0.5), 11 / vcpu.height
        app.click(vcpu, *spike)
        app.wait(lambda: selected_exit(app)[0] == SPIKE)

        app.click(vcpu, *spike, button=3)
        choose(app, "^Copy$")
        app.wait(lambda: app.display.run("xclip", "-o", "-selection", "clipboard")
                 .startswith(f"vCPU 0 · {SPIKE}\nMMIO\n5.500000000"))
        app.click(vcpu, *spike, button=3)
        choose(app, "^Zoom to It")
        app.wait(lambda: length(visible(app)) < 100_000)
        app.key("alt+Left")
        app.wait(lambda: visible(app) == whole)
        app.click(app.find(type="GtkButton", label="Forward"))
        app.wait(lambda: length(visible(app)) < 100_000)
        app.click(vcpu, button=8)
        app.wait(lambda: visible(app) == whole)

        # The keyboard has the same menu.
        app.key("shift+F10")
        choose(app, "^Select Its Range")
        app.find(name="range", text="5.500000000 – 5.500040000 (40.0 µs)")
        app.find(css="lanes", focused=True)
        app.key("Menu")
        choose(app, "^Filter by “EPT_MISCONFIG”")
        app.click(app.find(label="Remove “EPT_MISCONFIG”"))

        # A box round the two slow exits leaves out the fast ones below them.
        app.key("Escape")
        app.move(vcpu, across(app, vcpu, 0.1), 0.5)
        app.xdotool("mousedown", 1)
        for share, y in (0.3, 0.3), (0.6, 0.01):
            app.move(vcpu, across(app, vcpu, share), y)
            app.windows()
        app.xdotool("mouseup", 1)
        app.find(name="range", text=re.compile(r"\) · vCPU 0 · ≥ \d\.\d\d µs$"))
        app.find(name="summary", text=re.compile("^2 samples · 49.0 µs"))

        # The overview's ticks are at the slowest exits that pass the filter.
        app.key("Escape")
        app.click(app.find(css="overview"), 0.25, 0.08)
        app.wait(lambda: selected_exit(app)[0] == "EPT_VIOLATION · 9.00 µs")
        lanes = app.find(css="lanes")
        app.click(lanes, 150 / lanes.width, 1 - 12 / lanes.height)
        app.find(label="Remove “Highlighted: MSR_WRITE”")
        app.key("2")
        app.wait(lambda: mode(app) == "Rate")
        app.click(app.find(name="lane-mode"))
        choose(app, "^Time Shares")
        app.wait(lambda: mode(app) == "Shares")

    def test_arranges_marks_and_saves_for_a_colleague(self) -> None:
        (self.home / "mine").mkdir()
        shutil.copy(SAMPLE, self.home / "mine" / "boot.dat")
        (self.home / "plugin.py").write_text(PLUGIN)
        app = self.start("mine/boot.dat", "--reason=io", "--plugin=plugin.py")

        app.key("Down", "F2")
        answer(app, "vCPU 0")
        app.find(text=re.compile("^Another lane is called “vCPU 0”"))
        answer(app, "<b>audio")
        wait_for_window(app)
        app.key("p")
        app.wait(lambda: titles(app) == ["<b>audio", "vCPU 0", "Host CPUs"])
        pinned = lane(app, "<b>audio")
        app.key("ctrl+Up")
        app.wait(lambda: lane(app, "<b>audio").height == pinned.height - 16)
        other = lane(app, "vCPU 0")
        app.move(other, 0.05, 1 - 2 / other.height)
        app.xdotool("mousedown", 1, "mousemove_relative", 0, 10)
        app.windows()
        app.xdotool("mousemove_relative", 0, 90)
        app.wait(lambda: "Host CPUs" not in titles(app))
        app.xdotool("mouseup", 1)
        lanes = app.find(css="lanes")
        app.click(lanes, 1 - 40 / lanes.width, 1 - 12 / lanes.height)
        app.wait(lambda: titles(app) == ["<b>audio", "vCPU 0", "Host CPUs"])

        app.xdotool("mousemove", 0, 0)
        app.key("w", "w", "w", "w", "ctrl+g")
        answer(app, "99")
        app.find(text=re.compile("^“99” is outside the trace"))
        answer(app, "22")
        wait_for_window(app)
        app.wait(lambda: abs(sum(visible(app)) // 2 - 22_000_000_000) <= 1)
        app.key("o", "ctrl+m")
        answer(app, "first")
        wait_for_window(app)
        app.key("ctrl+g")
        answer(app, "+8s")
        wait_for_window(app)
        app.key("ctrl+m")
        answer(app, "second")
        wait_for_window(app)
        app.key("Delete", "bracketleft", "3")
        app.wait(lambda: abs(sum(visible(app)) // 2 - 22_000_000_000) <= 1)

        # A reload keeps all that.
        app.open_tab("Slowest")
        seen = visible(app)
        app.key("ctrl+r")
        app.settle()
        app.wait(lambda: visible(app) == seen and app.rows())
        rows = app.rows()
        saved = app.export("mine/hunt.kvmscope", "ctrl+s").decode()
        self.assertIn("path=boot.dat\n", saved)
        self.assertIn("origin=22.000000000\n", saved)
        self.assertEqual(re.findall("note=(.*)", saved), ["first"])
        self.assertNotIn("plugin", saved)
        app.close()

        (self.home / "mine").rename(self.home / "yours")
        (self.home / "plugin-ran").unlink(missing_ok=True)
        (self.home / "yours" / "hunt.kvmscope").write_text(
            saved.replace("[trace 1]\n", "[trace 1]\nplugin=../plugin.py\n"))
        app = self.start("yours/hunt.kvmscope")
        app.find(text=re.compile("were ignored: plugin$"))
        self.assertEqual((visible(app), mode(app), titles(app)[0]), (seen, "Durations", "<b>audio"))
        app.wait(lambda: app.rows()[:3] == rows[:3])
        app.find(label="Remove “io”")
        app.open_tab("Events")
        app.settle()
        self.assertFalse((self.home / "plugin-ran").exists())
        app.key("ctrl+0")
        app.wait(lambda: visible(app) == (START, END))
        lanes = app.find(css="lanes")
        app.move(lanes, across(app, lanes, (22e9 - START) / (END - START)) + 0.01, 0.03)
        app.find(text=re.compile("^Marker 1 · first\n22.000000000 · 0$"))

    def test_a_sender_gets_a_lane_on_demand(self) -> None:
        app = self.start(DATA / "causes" / "interrupts.trace.dat", "--event=interrupt")
        self.assertEqual(titles(app), ["vCPU 0", "vCPU 1", "Host CPUs"])
        app.key("m")
        app.click(lane(app, "timer"), 0.05, 0.3, button=3)
        choose(app, "^Hide$")
        app.wait(lambda: titles(app) == ["vCPU 0", "vCPU 1", "Host CPUs"])
        app.click(app.find(name="lane-mode"))
        choose(app, "^Show All Senders")
        app.wait(lambda: "Senders of Interrupts" in titles(app))


if __name__ == "__main__":
    driver.main()
