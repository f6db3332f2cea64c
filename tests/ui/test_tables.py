"""The tables and the questions of docs/walkthrough.md, in the real window."""

import re

import driver
from driver import DATA, SAMPLE, App


def csv(command: str, *options: str) -> bytes:
    return driver.cli(command, SAMPLE, "--format=csv", *options)


def report(*options: str) -> bytes:
    """In the order in which the window starts."""
    return csv("report", "--sort=total", *options)


def column(app: App, title: str) -> list[str]:
    return [row[title] for row in app.rows()]


def shown_range(app: App) -> str:
    return ":".join(app.text("range").split()[0:3:2])


class Tables(driver.WindowTest):
    def test_zoom_sort_export(self) -> None:
        app = self.start(SAMPLE)
        app.wait(lambda: column(app, "Reason")[:3] == ["io", "msr", "npf"])
        self.assertEqual(app.export("all.csv"), report("--no-idle"))

        app.key("plus", "plus")
        app.find(name="scope", text="Visible range")
        app.settle()
        first, last = shown_range(app).split(":")
        options = ["--no-idle", "--from", first, "--to", last, "--sort=mean"]
        for name, order in ("sorted.csv", []), ("reversed.csv", ["--reverse"]):
            app.click(app.find(css="tableheading", label="Mean"))
            expected = csv("report", *options, *order)
            names = [line.split(",")[0] for line in expected.decode().splitlines()[1:4]]
            app.wait(lambda: column(app, "Reason")[:3] == names)
            self.assertEqual(app.export(name), expected)

    def test_filters_of_the_command_line(self) -> None:
        kept = ["--event=ioport", "--cpu=0,1", "--device=serial port COM1", "--min-duration=1ms"]
        app = self.start(SAMPLE, "--pc=0x1", *kept)
        app.find(text="host CPUs 0, 1")
        app.click(app.find(text="0x1"))
        app.wait(lambda: app.rows())
        self.assertEqual(app.export(), report("--no-idle", *kept))

    def test_idle_exits_are_set_apart(self) -> None:
        app = self.start(SAMPLE)
        app.find(name="summary", text=re.compile(r"1795 idle exits \(16.8 s\) left out"))
        self.assertNotIn("hlt", column(app, "Reason"))
        app.click(app.find(text="Idle exits"))
        app.wait(lambda: "hlt" in column(app, "Reason"))
        self.assertEqual(app.export(), report())

    def test_every_tab_exports_what_the_command_prints(self) -> None:
        pair = "kvm_pio:kvm_entry:port"
        app = self.start("--pair", pair, SAMPLE, size=(1400, 720))
        tabs = {
            "MMIO": ["report", "--sort=total", "--no-idle", "--event=mmio"],
            "MSRs": ["report", "--sort=total", "--no-idle", "--event=msr"],
            pair: ["report", "--sort=total", "--no-idle", "--pair", pair],
            "vCPUs": ["vcpus"],
            "Slowest": ["exits", "--no-idle", "--slowest=100"],
            "Preemptors": ["preemptors", "--no-idle"],
        }
        for number, (tab, command) in enumerate(tabs.items()):
            app.open_tab(tab)
            app.settle()
            self.assertEqual(app.export(f"{number}.csv"), csv(*command), tab)
        self.assertFalse(app.all(text="Hypercalls"))

        app.key("ctrl+c")
        app.find(text="Copied to the clipboard")
        copied = self.display.run("xclip", "-selection", "clipboard", "-o")
        self.assertEqual(copied.splitlines()[1].split("\t")[0], app.rows()[0]["Task"])

    def test_from_the_maximum_to_its_exit(self) -> None:
        app = self.start(SAMPLE)
        app.click_cell("^Reason: io,", "Max")
        app.find(text="kworker/1:1")
        texts = app.find(name="exit-details").texts()
        self.assertEqual(texts[0], "io · 174 ms")
        self.assertIn("0xcfc:POUT (PCI configuration data)", texts)
        facts = {"Start": "17.556745280", "In the VMM": "135 ms", "Asleep": "18.7 ms",
                 "Preempted": "18.2 ms", "kworker/1:1": "15.7 ms"}
        self.assertEqual({name: texts[texts.index(name) + 1] for name in facts}, facts)
        self.assertRegex(app.find(css="overview").description, r"^17\.49.* – 17\.78.* \(290 ms\)")

        # The table keeps its range until the user moves on.
        self.assertEqual(app.rows()[0]["Samples"], "6205")
        app.open_tab("Preemptors")
        app.wait(lambda: app.rows()[0]["Preempted"] == "15.7 ms")
        app.click(app.find(text="Zoom Back Out"))
        app.find(css="overview", description=re.compile(r"\(18.4 s\)"))

    def test_the_tail_of_the_histogram(self) -> None:
        app = self.start(SAMPLE)
        app.find(name="percentiles", text=re.compile("p99 3.52 ms"))
        app.click_cell("^Reason: msr,", "Meaning")
        app.find(name="percentiles", text=re.compile("max 24.4 ms"))
        app.drag(app.find(css="histogram"), 0.75, 0.99)
        app.find(label=re.compile("Remove “≥ .* ms”"))
        app.find(name="summary", text=re.compile(r"^\d+ exits match"))
        self.assertEqual(set(column(app, "Reason")), {"msr"})
        self.assertEqual(app.rows()[0]["Duration"], "24.4 ms")
        app.click_cell("Duration: 24.4 ms", "Reason", times=2)
        app.find(text="msr · 24.4 ms")

    def test_drills_down_with_names(self) -> None:
        (self.home / "ioports").write_text("0cf8-0cff : <b>bridge</b> & co\n")
        (self.home / "map").write_text("00000000fffeba00 T firmware_pci\n00000000ffffff00 T end\n")
        app = self.start("--names", "ioports", SAMPLE)
        app.click_cell("^Reason: io,", "Meaning", times=2)
        app.find(label="Remove “io”")
        app.click_cell("^Detail: 0xcfc:POUT, Meaning: <b>bridge</b> & co", "Meaning", times=2)
        app.find(label="Remove “0xcfc:POUT”")

        app.click(app.find(label="Main Menu"))
        app.click(app.find(text="Load Guest Symbols…"))
        app.answer_file_dialog(self.home / "map")
        app.find(css="tablerow", label=re.compile(r"firmware_pci\+0x94"))
        self.assertEqual(app.export(), report(
            "--no-idle", "--by=pc", "--reason=io", "--detail=0xcfc:POUT",
            f"--guest-symbols={self.home}/map"))

        for level in "Detail", "Reason":
            app.click(app.find(label="Back Up One Level"))
            app.find(css="tableheading", label=level)
        app.choose("Group by", "Device")
        app.find(css="tablerow", label=re.compile("^Device: serial port COM1"))

    def test_the_filter(self) -> None:
        app = self.start(SAMPLE)
        app.key("ctrl+f")
        app.find(type="GtkText", focused=True)
        app.type("com1 wasd")
        app.find(text="Nothing in this range matches")
        self.assertEqual(app.text("scope"), "Whole trace")
        app.key(*["BackSpace"] * 5)
        app.wait(lambda: column(app, "Reason") == ["io"])

        app.click(app.find(type="GtkEntry", label="Least duration"))
        app.type("1 parsec")
        app.find(type="GtkEntry", classes=re.compile("error"))
        app.key("ctrl+a")
        app.type("1 ms")
        app.click(app.find(type="GtkEntry", label="vCPUs"))
        app.type("1")
        app.find(label="Remove “vCPU 1”")
        app.find(label="Remove “≥ 1.00 ms”")
        self.assertEqual(app.export(), report("--no-idle", "--vcpu=1", "--min-duration=1ms",
                                              "--match=com1"))
        app.click(app.find(label="Remove “vCPU 1”"))
        app.click(app.find(type="GtkEntry", label="vCPUs", text=""))
        app.type("1-3 7")
        app.find(label="Remove “vCPUs 1-3, 7”")
        self.assertEqual(app.export(), report("--no-idle", "--vcpu=1-3,7",
                                              "--min-duration=1ms", "--match=com1"))

    def test_compares_ranges_and_files(self) -> None:
        order = "--no-idle", "--sort=after_total"
        app = self.start(SAMPLE)
        app.open_tab("Compare")
        app.drag(app.find(css="lanes"), 0.25, 0.5, y=0.3)
        app.click(app.find(text="Use Range as Before"))
        app.find(name="summary", text=re.compile("^Before: "))
        before = shown_range(app)
        app.drag(app.find(css="lanes"), 0.6, 0.9, y=0.3)
        app.settle()
        expected = csv("compare", *order, "--before", before, "--after", shown_range(app))
        self.assertEqual(app.export("ranges.csv"), expected)

        other = DATA / "x86" / "known.perf.data"
        app.key("Escape")
        app.click(app.find(text="Earlier Trace…"))
        app.answer_file_dialog(other)
        app.find(name="summary", text=re.compile("^Before: known.perf.data"))
        self.assertEqual(app.export("files.csv"),
                         driver.cli("compare", other, SAMPLE, *order, "--format=csv"))

    def test_reaches_the_last_row_of_a_long_table(self) -> None:
        app = self.start(SAMPLE)
        app.open_tab("Slowest")
        app.click(app.find(type="GtkSpinButton"), 0.2)
        app.key("ctrl+a")
        app.type("30000\n")
        app.find(name="summary", text="20431 exits match · 1795 idle exits (16.8 s) left out")
        app.click(app.find(css="tableheading", label="Start"))
        app.wait(lambda: app.rows()[0]["Start"] == "17.396566322")
        app.click_cell("Start: 17.396566322", "Reason")
        app.key("End")
        app.wait(lambda: app.rows()[-1]["Start"].startswith("35.7"))
        self.assertLess(len(app.all(css="tablerow")), 20)

    def test_fits_the_window_and_keeps_the_names_in_view(self) -> None:
        app = self.start(SAMPLE)
        for tab in "Slowest", "vCPUs", "Wake-ups", "Interrupts", "Exits":
            app.open_tab(tab)
            app.wait(app.rows)
            grid = app.find(css="tablegrid")
            ends = [heading.x + heading.width for heading in grid.matching(css="tableheading")]
            self.assertLessEqual(max(ends), grid.x + grid.width, tab)
        self.assertEqual(list(app.rows()[0])[:6],
                         ["Reason", "Meaning", "Samples", "Total", "Time%", "Max"])

        # A wider details pane leaves room for fewer columns.
        n_columns = len(app.rows()[0])
        paned = app.find(type="GtkPaned")
        app.drag(paned, (grid.width + 1) / paned.width, 0.5, y=0.7)
        app.wait(lambda: len(app.rows()[0]) < n_columns - 3)
        self.assertGreater(app.find(classes=re.compile("details-sidebar")).width, 500)
        app.click(app.find(label="More Columns"))
        app.wait(lambda: "+-" in app.rows()[0])
        name = app.find(css="tableheading", label="Reason")
        app.click(app.find(css="tablegrid"), button=7, times=20)
        app.wait(lambda: app.all(css="tableheading", label="+-")[0].x < 640)
        self.assertEqual(app.find(css="tableheading", label="Reason").x, name.x)
        self.assertLess(app.find(css="tableheading", label="Meaning").x, 0)

    def test_compare_matches_vcpus_and_draws_both_sides(self) -> None:
        def write(name: str, first_tid: int, durations: list[int]) -> None:
            (self.home / name).write_text("".join(
                f"CPU {n}/KVM-{first_tid + n} [00{n}] {n + 1}.000000: kvm_exit: vcpu {n} "
                "reason CPUID rip 0x1 info1 0 info2 0 intr_info 0 error_code 0\n"
                f"CPU {n}/KVM-{first_tid + n} [00{n}] {n + 1}.{micros:06}: kvm_entry: vcpu {n}\n"
                for n, micros in enumerate(durations)))

        write("before.txt", 700, [90, 20])
        write("after.txt", 900, [50, 30])
        app = self.start("after.txt")
        app.click(app.find(css="lane", label=re.compile("vCPU 1")), 0.05)
        app.open_tab("Compare")
        app.click(app.find(text="Earlier Trace…"))
        app.answer_file_dialog(self.home / "before.txt")
        app.find(text="Before: p50 20.0 µs · p99 20.0 µs · max 20.0 µs")
        app.find(text="After: p50 30.0 µs · p99 30.0 µs · max 30.0 µs")
        self.assertEqual(len(app.find(css="comparecharts").matching(css="histogram")), 2)
        app.find(css="tablerow", label=re.compile("Max before: 20.0 µs, Max after: 30.0 µs"))
        app.click_cell("CPUID", "Max after")
        app.find(text="CPUID · 30.0 µs")

    def test_the_keyboard_reaches_tables_details_and_help(self) -> None:
        applications = self.home / ".local/share/applications"
        applications.mkdir(parents=True)
        (applications / "browser.desktop").write_text(
            f"[Desktop Entry]\nType=Application\nName=Browser\nExec=cp %f {self.home}/opened\n")
        (applications / "mimeapps.list").write_text(
            "[Default Applications]\ntext/html=browser.desktop\n")
        app = self.start(SAMPLE)
        app.key("alt+2")
        app.wait(lambda: app.rows()[0]["Duration"] == "174 ms")
        app.key("Down")
        app.find(text="io · 174 ms")
        app.key("F6")
        app.wait(lambda: app.all(type="KvsExitPane")[0].matching(focused=True))
        for pane in "lanes", "tablegrid":
            app.key("F6")
            app.find(css=pane, focused=True)

        app.key("ctrl+h")
        app.find(name="percentiles", text=re.compile("^20431 samples · p50 108 µs · p90 "))
        self.assertGreater(max(chart.width for chart in app.all(css="histogram")), 900)
        app.key("F1")
        app.wait(lambda: "<h1 id=\"the-window\">" in (self.home / "opened").read_text())


if __name__ == "__main__":
    driver.main()
