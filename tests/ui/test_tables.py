"""The tables and the questions of docs/walkthrough.md, in the real window."""

import re

import driver
from driver import DATA, SAMPLE, App


def csv(command: str, *options: str) -> bytes:
    return driver.cli(command, SAMPLE, "--format=csv", *options)


def column(app: App, title: str) -> list[str]:
    return [row[title] for row in app.rows()]


def shown_range(app: App) -> str:
    return ":".join(app.text("range").split()[0:3:2])


class Tables(driver.WindowTest):
    def test_zoom_sort_export(self) -> None:
        app = self.start(SAMPLE)
        app.wait(lambda: column(app, "Reason")[:3] == ["io", "msr", "interrupt"])
        self.assertEqual(app.export("all.csv"), csv("report", "--no-idle"))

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
        self.assertEqual(app.export(), csv("report", "--no-idle", *kept))

    def test_idle_exits_are_set_apart(self) -> None:
        app = self.start(SAMPLE)
        app.find(name="summary", text=re.compile(r"1795 idle exits \(16.8 s\) left out"))
        self.assertNotIn("hlt", column(app, "Reason"))
        app.click(app.find(text="Idle exits"))
        app.wait(lambda: "hlt" in column(app, "Reason"))
        self.assertEqual(app.export(), csv("report"))

    def test_every_tab_exports_what_the_command_prints(self) -> None:
        pair = "kvm_pio:kvm_entry:port"
        app = self.start("--pair", pair, SAMPLE, size=(1400, 720))
        tabs = {
            "MMIO": ["report", "--no-idle", "--event=mmio"],
            "MSRs": ["report", "--no-idle", "--event=msr"],
            pair: ["report", "--no-idle", "--pair", pair],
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
        self.assertEqual(app.export(), csv(
            "report", "--no-idle", "--by=pc", "--reason=io", "--detail=0xcfc:POUT",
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
        self.assertEqual(app.export(), csv("report", "--no-idle", "--vcpu=1", "--min-duration=1ms",
                                           "--match=com1"))
        app.click(app.find(label="Remove “vCPU 1”"))
        app.click(app.find(type="GtkEntry", label="vCPUs", text=""))
        app.type("1-3 7")
        app.find(label="Remove “vCPUs 1-3, 7”")
        self.assertEqual(app.export(), csv("report", "--no-idle", "--vcpu=1-3,7",
                                           "--min-duration=1ms", "--match=com1"))

    def test_compares_ranges_and_files(self) -> None:
        app = self.start(SAMPLE)
        app.open_tab("Compare")
        app.drag(app.find(css="lanes"), 0.25, 0.5, y=0.3)
        app.click(app.find(text="Use Range as Before"))
        app.find(name="summary", text=re.compile("^Before: "))
        before = shown_range(app)
        app.drag(app.find(css="lanes"), 0.6, 0.9, y=0.3)
        app.settle()
        expected = csv("compare", "--no-idle", "--before", before, "--after", shown_range(app))
        self.assertEqual(app.export("ranges.csv"), expected)

        other = DATA / "x86" / "known.perf.data"
        app.key("Escape")
        app.click(app.find(text="Earlier Trace…"))
        app.answer_file_dialog(other)
        app.find(name="summary", text="Before: known.perf.data")
        self.assertEqual(app.export("files.csv"),
                         driver.cli("compare", other, SAMPLE, "--no-idle", "--format=csv"))

    def test_reaches_the_last_row_of_a_long_table(self) -> None:
        app = self.start(SAMPLE)
        app.open_tab("Slowest")
        app.click(app.find(type="GtkSpinButton"), 0.2)
        app.key("ctrl+a")
        app.type("30000\n")
        app.find(name="summary", text="20431 exits match")
        app.click(app.find(css="tableheading", label="Start"))
        app.wait(lambda: app.rows()[0]["Start"] == "17.396566322")
        app.click_cell("Start: 17.396566322", "Reason")
        app.key("End")
        app.wait(lambda: app.rows()[-1]["Start"].startswith("35.7"))
        self.assertLess(len(app.all(css="tablerow")), 20)


if __name__ == "__main__":
    driver.main()
