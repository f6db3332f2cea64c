"""The Cache Lines tab and its lanes, on the recordings of tests/c2c/write-example.c."""

import csv
import io
import re
import shutil
import subprocess
from pathlib import Path

import driver

ACCENT = "#1C71D8"
OTHER_LINES = "#C9C9CD"


class CacheLines(driver.WindowTest):
    def write(self, *kind: str) -> Path:
        path = self.home / "workers.perf.data"
        subprocess.run([driver.BUILD / "tests/c2c/write-example", path, *kind], check=True)
        return path

    def count_pixels(self, app: driver.App, color: str) -> int:
        """In the lanes."""
        lanes, path = app.find(type="KvsLanes"), self.home / "shot.png"
        app.screenshot(path)
        counts = self.display.run(
            "convert", path, "-crop", f"{lanes.width}x{lanes.height}+{lanes.x}+{lanes.y}",
            "-depth", 8, "-format", "%c", "histogram:info:")
        return sum(int(line.split(":")[0]) for line in counts.splitlines() if color in line)

    def choose_option(self, app: driver.App, item: str) -> None:
        app.click(app.find(text="Options"))
        app.click(app.find(text=item))

    def test_opens_on_the_worst_line_and_follows_the_choice(self) -> None:
        path = self.write()
        app = self.start(path)
        app.find(text="2074 HITMs on 2 cache lines")
        app.find(text="False sharing")
        self.assertEqual([row["Data"] for row in app.rows()], ["counters", "queue"])
        self.assertEqual([row["Offset"] for row in app.rows(1)], ["0x0", "0x8", "0x10", "0x18"])
        self.assertGreater(self.count_pixels(app, ACCENT), 2 * self.count_pixels(app, OTHER_LINES))

        app.click_cell("Data: queue, .*Process", "Loads")
        app.find(text="True sharing")
        app.wait(lambda: [row["Code"] for row in app.rows(1)] == ["push_job+0x14"])
        self.assertLess(self.count_pixels(app, ACCENT), self.count_pixels(app, OTHER_LINES))
        self.assertEqual(app.export(), driver.cli("c2c", path, "--format", "csv"))

        line = app.rows()[1]["Line"]
        app.click(app.find(css="tablerow", label=re.compile("Offset")), x=0.05)
        self.assertEqual(app.export("offsets.csv"),
                         driver.cli("c2c", path, "--line", line, "--format", "csv"))

    def test_follows_the_range_and_sorts(self) -> None:
        app = self.start(self.write())
        app.drag(app.find(type="KvsLanes"), 0.87, 0.97, y=0.4)
        app.wait(lambda: app.rows()[0]["Data"] == "queue")
        app.find(text="True sharing")
        app.click(app.find(css="tableheading", label="Line"))
        app.wait(lambda: app.rows()[0]["Data"] == "counters")
        exported = list(csv.DictReader(io.StringIO(app.export().decode())))
        self.assertEqual([row["hitm"] for row in exported], [row["HITM"] for row in app.rows()])
        self.assertLess(sum(int(row["hitm"]) for row in exported), 2074 / 2)

    def test_options_and_summary(self) -> None:
        path = self.write()
        app = self.start(path)
        app.click(app.find(text="Summary"))
        texts = app.find(css="popover").texts()
        self.assertEqual(texts[texts.index("Local HITMs") + 1], "2074")
        app.key("Escape")

        self.choose_option(app, "256 Bytes")
        app.settle()
        self.assertEqual(app.export(),
                         driver.cli("c2c", path, "--line-size", "256", "--format", "csv"))
        self.choose_option(app, "Remote HITMs")
        app.find(text=re.compile("other HITMs were"))
        self.assertEqual(self.count_pixels(app, ACCENT), 0)

    def test_symbols_from_a_chosen_folder(self) -> None:
        program = (driver.BUILD / "tests/c2c/workers").resolve()
        copy = self.home / "root" / program.relative_to("/")
        copy.parent.mkdir(parents=True)
        shutil.copy(program, copy)
        app = self.start("--symfs", self.home, self.write())
        app.wait(lambda: app.rows()[0]["Data"].startswith("workers+0x"))
        self.choose_option(app, "Locate Binaries…")
        app.answer_file_dialog(self.home / "root")
        app.wait(lambda: app.rows()[0]["Data"] == "counters")

        self.choose_option(app, "Load Kernel Symbols…")
        app.answer_file_dialog(copy)
        app.find(text=re.compile("The file is not plain text.*T _text"))
        self.assertEqual(app.rows()[0]["Data"], "counters")

    def test_calm_file(self) -> None:
        app = self.start(self.write("calm"))
        app.find(text="No Contention")
        self.assertEqual(self.count_pixels(app, ACCENT), 0)
        self.choose_option(app, "Show All Lines")
        app.wait(lambda: len(app.rows()) == 2)

    def test_beside_vcpu_lanes(self) -> None:
        app = self.start(self.write("kvm"), size=(1280, 860))
        app.open_tab("Cache Lines")
        app.find(text=re.compile(r"HITMs on 2 cache lines"))
        self.assertEqual(len(app.rows(1)), 4)
        app.click(app.find(type="KvsLanes"), x=0.05, y=0.15)
        app.wait(lambda: len(app.rows(1)) == 1)


if __name__ == "__main__":
    driver.main()
