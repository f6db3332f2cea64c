"""The Events tab, in the real window."""

import csv
import io
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "ui"))
import driver  # noqa: E402

HAS_PYTHON = (driver.BUILD / "src/helper/python/kvmscope-python.so").exists()
COUNTING_PLUGIN = """
import time
def count(seq, event):
    with open("calls", "a") as calls:
        calls.write(".")
    time.sleep(%f)
    seq.puts("from the plugin")
def register(pevent):
    pevent.register_event_handler("kvm", "kvm_exit", count)
"""


def listed(*options: str) -> list[str]:
    """The sample's events from the command line, as the rows' accessible names."""
    table = driver.cli("events", driver.SAMPLE, "--format=csv", *options).decode()
    return [", ".join([f"{time[:-9]}.{time[-9:]}", *rest])
            for time, *rest in list(csv.reader(io.StringIO(table)))[1:]]


def rows(app: driver.App) -> list[driver.Widget]:
    return sorted(app.all(classes=re.compile("event-row")), key=lambda row: row.y)


def shown(app: driver.App) -> list[str]:
    return [row.label for row in rows(app)]


class EventsTest(driver.WindowTest):
    def start_in_tab(self, *options: str) -> driver.App:
        app = self.start(driver.SAMPLE, *options)
        app.open_tab("Events")
        app.wait(lambda: len(shown(app)) > 3)
        app.settle()
        return app

    def start_with_plugin(self, delay: float) -> driver.App:
        if not HAS_PYTHON:
            self.skipTest("built without Python")
        (self.home / "count.py").write_text(COUNTING_PLUGIN % delay)
        return self.start_in_tab("--plugin", "count.py")

    def search(self, app: driver.App, phrase: str) -> None:
        app.click(app.find(type="GtkSearchEntry", label="Search events"))
        app.type(phrase)

    def test_keyboard_reaches_both_ends_and_copies(self) -> None:
        app, events = self.start_in_tab(), listed()
        app.click(rows(app)[1])
        app.key("End")
        app.find(label=events[-1], focused=True)
        self.assertEqual(shown(app), events[-len(shown(app)):])
        app.key("Home", "Down", "shift+Down")
        app.find(label=events[2], focused=True)
        app.key("ctrl+c")
        app.find(type="AdwToastWidget")
        copied = app.display.run("xclip", "-o", "-selection", "clipboard").splitlines()[1:]
        self.assertEqual([line.split("\t")[-1] for line in copied],
                         [event.split(", ", 5)[-1] for event in events[1:3]])

    def test_search_and_export(self) -> None:
        app, found = self.start_in_tab(), listed("--search=EXIT_HLT")
        self.search(app, "EXIT_HLT")
        app.find(text=f"{len(found)} events")
        app.wait(lambda: shown(app)[:3] == found[:3])
        self.assertEqual(app.export(),
                         driver.cli("events", driver.SAMPLE, "--search=EXIT_HLT", "--format=csv"))

    def test_filter_by_fields(self) -> None:
        app, found = self.start_in_tab(), listed("--where=port == 0x3f8")
        app.click(app.find(type="GtkEntry", label="Filter by fields"))
        app.type("prot == 0x3f8")
        app.key("Return")
        mistake = re.compile("^No event has a field named “prot”")
        app.find(text=mistake)

        app.key("ctrl+a")
        app.type("port == 0x3f8")
        app.key("Return")
        app.find(text=f"{len(found)} events")
        app.wait(lambda: shown(app)[:3] == found[:3])
        self.assertEqual(app.all(text=mistake), [])

        app.key("ctrl+a", "BackSpace")
        app.find(text=f"{len(listed())} events")

    def test_row_moves_timeline_and_list_follows(self) -> None:
        app = self.start_in_tab()
        self.search(app, "0xcfc size 4 count 1 val 0x33333000")
        app.wait(lambda: shown(app)[0].startswith("17.556766530"))
        app.click(rows(app)[0], times=2)
        app.settle()
        app.key("ctrl+f", "Escape")
        app.wait(lambda: "kvm_fpu" in shown(app)[1] and shown(app)[0].startswith("17.556766530"))

        app.key("d", "d", "d", "d", "d", "d", "d", "d")
        app.wait(lambda: shown(app)[0] > "17.556766531")

    def test_a_hit_selects_its_exit_and_the_search_keeps_its_place(self) -> None:
        app, found = self.start_in_tab(), listed("--search=pio_write at 0xcfc")
        self.search(app, "pio_write at 0xcfc")
        app.wait(lambda: shown(app)[:3] == found[:3])
        app.settle()
        before = shown(app)
        app.click(rows(app)[2], times=2)
        app.wait(lambda: "0xcfc:POUT" in app.all(name="exit-details")[0].description)
        app.key("s", "s", "d", "ctrl+0")
        app.settle()
        self.assertEqual(shown(app), before)
        app.find(text=f"{len(found)} events")
        app.key("Down")
        app.find(label=found[3], focused=True)

        # The last hit has a mark of its own on the overview, which leads to its row.
        overview = app.find(css="overview")
        first, last = map(float, re.findall(r"\d+\.\d{9}", overview.description))
        place = (float(found[-1].split(",")[0]) - first) / (last - first)
        app.move(overview, place, 0.95)
        app.find(text="An event that matches “pio_write at 0xcfc”")
        app.click(overview, place + 1 / overview.width, 0.95)
        app.wait(lambda: shown(app)[-1] == found[-1])

    def test_narrows_to_the_selected_exit(self) -> None:
        app = self.start(driver.SAMPLE)
        app.open_tab("Slowest")
        app.click_cell("174 ms", "Duration", times=2)
        app.wait(lambda: "kvm_userspace_exit" in app.all(type="KvsExitEvents")[0].texts())

        exit_ = next(csv.DictReader(io.StringIO(driver.cli(
            "exits", driver.SAMPLE, "--slowest=1", "--no-idle", "--format=csv").decode())))
        end = str(int(exit_["start_ns"]) + int(exit_["duration_ns"]) + 1)
        events = listed("--vcpu=0", "--with-scheduler", "--from=17.556745280",
                        f"--to={end[:-9]}.{end[-9:]}")
        self.assertIn("kvm_entry", events[-1])
        app.open_tab("Events")
        app.find(text=f"{len(events)} events of the selected exit")
        app.wait(lambda: shown(app)[:3] == events[:3])
        app.click(app.find(text="Selection Only"))
        app.find(text=f"{len(listed())} events")

    def test_plugin_formats_only_rows_on_screen(self) -> None:
        app, calls = self.start_with_plugin(0), self.home / "calls"
        # A row selects its exit, whose events the details pane would format too.
        app.key("F9")
        app.click(app.find(type="GtkDropDown", label="Kind of Event"))
        app.settle()
        app.click(app.all(css="popover")[0].matching(type="GtkSearchEntry")[0])
        app.type("kvm_exit")
        # The list is filtered a moment after the last key, and a click across that is lost.
        app.find(type="GtkSearchEntry", text="kvm_exit")
        app.wait(lambda: "kvm_entry" not in app.all(css="popover")[0].texts())
        app.settle()
        app.click(app.find(type="GtkLabel", text="kvm_exit"))
        app.wait(lambda: {"from the plugin" in row for row in shown(app)} == {True})
        app.settle()
        before = calls.stat().st_size
        self.assertLessEqual(before, 2 * len(shown(app)))
        app.click(rows(app)[0])
        app.key("End")
        app.find(label=re.compile(listed("--event=kvm_exit")[-1].split(",")[0]), focused=True)
        self.assertEqual(calls.stat().st_size - before, len(shown(app)))

    def test_search_can_be_stopped(self) -> None:
        app = self.start_with_plugin(0.2)
        before = shown(app)
        self.search(app, "plugin")
        app.click(app.find(text="Stop"))
        app.find(text=re.compile("^Stopped"))
        app.settle()
        self.assertEqual(shown(app), before)

    def test_missing_plugin_is_explained(self) -> None:
        app = self.start_in_tab("--plugin", "<b>gone.so")
        app.find(text=re.compile("Cannot load the plugin .*<b>gone.so: No such file"))


if __name__ == "__main__":
    driver.main()
