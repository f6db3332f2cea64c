"""The timeline's controls, in the real window."""

import re
import time

import driver
from driver import DATA, SAMPLE, App

START, END = 17_390_803_675, 35_780_214_798


def read_range(text: str) -> tuple[int, int]:
    first, last = re.findall(r"\d+\.\d{9}", text)
    return int(first.replace(".", "")), int(last.replace(".", ""))


def visible(app: App) -> tuple[int, int]:
    return read_range(app.all(css="overview")[0].description)


def length(span: tuple[int, int]) -> int:
    return span[1] - span[0]


def selected_exit(app: App) -> list[str]:
    return app.all(name="exit-details")[0].texts()


class Timeline(driver.WindowTest):
    def test_opens_fitted_to_the_activity(self) -> None:
        app = self.start(SAMPLE)
        self.assertIn("sample.trace.dat", app.find(type="KvsWindow").text)
        app.find(text=re.compile("x86 AMD .* 2 vCPUs · 18.4 s"))
        self.assertEqual(visible(app), (START, END))
        self.assertEqual([lane.label for lane in app.all(css="lane")],
                         ["vCPU 0 · thread 124 · CPU 0/KVM", "vCPU 1 · thread 125 · CPU 1/KVM",
                          "Host CPUs"])
        app.click(app.find(label="Host CPUs"))
        app.find(css="lane", label="CPU 1")

    def test_zooms_at_the_pointer(self) -> None:
        app = self.start(SAMPLE)
        lanes, overview = app.find(css="lanes"), app.find(css="overview")
        x = (overview.x + 0.75 * overview.width - lanes.x) / lanes.width
        app.click(lanes, x, 0.3, button=4, times=10, holding="ctrl")
        app.wait(lambda: length(visible(app)) < (END - START) / 10)
        first, last = visible(app)
        self.assertAlmostEqual((first + 0.75 * (last - first) - START) / (END - START), 0.75, 2)

        # Down to nanoseconds, and back.
        app.key(*["w"] * 60)
        app.wait(lambda: length(visible(app)) == 20)
        for key in "s", "minus":
            before = length(visible(app))
            app.key(key)
            app.wait(lambda: length(visible(app)) > before)
        app.key("ctrl+0")
        app.wait(lambda: visible(app) == (START, END))

    def test_pans(self) -> None:
        app = self.start(SAMPLE)
        lanes, overview = app.find(css="lanes"), app.find(css="overview")
        app.drag(overview, 0.4, 0.5)
        app.settle()
        width = length(visible(app))
        self.assertAlmostEqual(width / (END - START), 0.1, 2)
        moves = [
            (1, lambda: app.key("d")), (-1, lambda: app.key("a")),
            (1, lambda: app.key("Right")), (-1, lambda: app.key("Left")),
            (1, lambda: app.click(lanes, button=5, holding="shift")),
            (-1, lambda: app.click(lanes, button=6)),
            (1, lambda: app.drag(lanes, 0.7, 0.5, button=2)),
            (-1, lambda: app.drag(lanes, 0.5, 0.7, holding="shift")),
            (1, lambda: app.click(overview, 0.8)), (-1, lambda: app.drag(overview, 0.8, 0.3)),
        ]
        for direction, move in moves:
            before = visible(app)[0]
            move()
            app.wait(lambda: (visible(app)[0] - before) * direction > 0)
            app.settle()
            self.assertEqual(length(visible(app)), width)

    def test_selects_a_range_and_lanes(self) -> None:
        app = self.start(SAMPLE)
        app.drag(app.find(css="lanes"), 0.6, 0.8, y=0.3)
        app.find(name="scope", text="Selection")
        app.click(app.find(css="lane", label=re.compile("^vCPU 1")), 0.05)
        app.find(label="Remove “vCPU 1”")
        selection = app.text("range")
        first, _, last = selection.split()[:3]
        self.assertEqual(app.export(), driver.cli("report", SAMPLE, "--format=csv", "--no-idle",
                                                  "--from", first, "--to", last, "--tid=125",
                                                  "--sort=total"))
        app.key("f")
        app.wait(lambda: visible(app) == read_range(selection))
        app.key("Escape")
        app.find(name="scope", text="Visible range")
        self.assertFalse(app.all(label="Remove “vCPU 1”"))

    def test_clicks_an_exit_and_steps_through_a_row(self) -> None:
        app = self.start(SAMPLE)
        lane = app.find(css="lane", label=re.compile("^vCPU 1"))
        app.move(lane, 0.4)
        app.find(text=re.compile(r"^hlt · 7\.63 s\n"))
        app.click(lane, 0.4)
        app.wait(lambda: "hlt · 7.63 s" in selected_exit(app))

        app.key("Escape")
        app.click_cell("^Reason: cpuid", "Meaning")
        app.find(label="Remove “Highlighted: cpuid”")
        listed = driver.cli("exits", SAMPLE, "--reason=cpuid", "--format=csv").decode()
        starts = [".".join(parts) for parts in re.findall(r"^(\d+)(\d{9}),", listed, re.M)]
        for keys, index in (["period"], 0), (["period"] * 3, 3), (["comma"], 2):
            app.key(*keys)
            app.wait(lambda: starts[index] in selected_exit(app))

    def test_works_by_keyboard(self) -> None:
        app = self.start(DATA / "x86" / "known.perf.data")
        app.find(css="lanes", focused=True, description=re.compile("process 121"))
        app.key("Down", "space")
        app.find(label="Remove “vCPU 0 (tid 133)”")
        app.key("Down", "ctrl+space")
        app.find(label="Remove “2 vCPUs”")
        app.key("Escape", "Home", "space")
        app.wait(lambda: "process 122" in app.all(css="lane")[1].label)

        def tab_to_the_table() -> bool:
            app.key("Tab")
            time.sleep(0.05)
            return app.find(css="tablegrid").focused

        app.wait(tab_to_the_table)
        app.settle()  # the table may still be that of the lanes selected before
        app.key("Down", "shift+Return")
        row = app.rows()[0]
        app.wait(lambda: f"{row['Reason']} · {row['Max']}" in selected_exit(app))
        app.key("ctrl+question")
        app.find(type="GtkShortcutsWindow", focused=True)
        app.key("Escape")
        app.find(type="KvsWindow", focused=True)

    def test_fits_a_small_screen_with_every_control_named(self) -> None:
        app = self.start(SAMPLE, size=(1024, 600))
        app.key("m", "ctrl+f")
        app.find(name="exit-details")
        for tab in "Exits", "vCPUs", "Slowest":
            app.open_tab(tab)
            app.settle()
            window = app.find(type="KvsWindow")
            self.assertLessEqual(window.width, 1024)
            self.assertLessEqual(window.height, 600)
        for kind in "GtkButton", "GtkMenuButton", "GtkEntry", "GtkDropDown", "KvsLanes":
            for widget in app.all(type=kind):
                self.assertTrue(widget.label or widget.texts() or "down" in widget.classes
                                or "up" in widget.classes, widget)
        self.assertEqual(app.find(name="exit-details").description, "io · 0xcfc:POUT · 174 ms")


if __name__ == "__main__":
    driver.main()
