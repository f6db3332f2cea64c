"""Opening good and bad input, in the real window."""

import itertools
import os
import re
import shutil
import subprocess

import driver
from driver import BUILD, DATA, SAMPLE

KNOWN = DATA / "x86" / "known.trace.dat"
TEXT = """\
 <b>&x-101 [000] 10.000100: kvm_entry: vcpu 0, rip 0x1000
 <b>&x-101 [000] 10.000200: kvm_exit: vcpu 0 reason CPUID rip 0x1000 info1 0x0 info2 0x0 \
intr_info 0x0 error_code 0x0
 <b>&x-101 [000] 10.000450: kvm_entry: vcpu 0, rip 0x1002
"""


class Files(driver.WindowTest):
    def test_start_page_dialog_and_recent_files(self) -> None:
        app = self.start()
        app.click(app.find(label="Copy the Command"))
        app.find(text="Copied to the clipboard")
        self.assertEqual(self.display.run("xclip", "-selection", "clipboard", "-o"),
                         "sudo kvmscope-cli record")
        app.click(app.find(text="Open the Sample"))
        app.find(css="tablerow", label=re.compile("Samples: 6205"))

        app.key("ctrl+o")
        app.answer_file_dialog(KNOWN)
        app.find(text=re.compile("5 vCPUs"))
        self.assertEqual(len(app.all(type="KvsWindow")), 2)
        app.wait(lambda: "known" in (self.home / ".local/share/recently-used.xbel").read_text())
        app.close()

        app = self.start()
        app.click(app.find(text="known.trace.dat"))
        app.find(text=re.compile("5 vCPUs"))

    def test_bad_files_name_their_cause(self) -> None:
        (self.home / "empty").touch()
        (self.home / "<b>&.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
        (self.home / "cut").write_bytes(KNOWN.read_bytes()[:40])
        app = self.start("missing")
        app.find(name="error", text=re.compile("missing.*No such file"))
        for path in (self.home / "empty", self.home / "<b>&.png", self.home / "cut",
                     DATA / "no-kvm" / "sched-only.trace.dat"):
            said = subprocess.run([driver.BUILD / "kvmscope-cli", "report", path], text=True,
                                  capture_output=True).stderr
            app.key("ctrl+o")
            app.answer_file_dialog(path)
            shown = app.find(name="error", text=re.compile(re.escape(path.name))).text
            self.assertIn(shown, said)
            app.find(type="KvsWindow", focused=True)
        self.assertIn("trace-cmd record", shown)

    def test_notes_are_shown(self) -> None:
        app = self.start(DATA / "x86" / "lost.trace.dat")
        app.find(name="note", text=re.compile("4206 events were lost"))
        app.click(app.find(text="All Notes"))
        app.wait(lambda: "were lost" in " ".join(app.all(css="popover")[0].texts()))

    def test_exits_alone_give_counts(self) -> None:
        app = self.start(DATA / "x86" / "exit-only.trace.dat")
        app.find(css="tablerow", label=re.compile("^Reason: npf,.*Unpaired: 373"))
        app.key("period")
        app.find(text=re.compile("not timed$"))

    def test_pasted_names_stay_text(self) -> None:
        owner = self.enterContext(subprocess.Popen(
            ["xclip", "-selection", "clipboard", "-quiet"], env=self.display.env, text=True,
            stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
        self.addCleanup(owner.terminate)
        assert owner.stdin
        owner.stdin.write(TEXT)
        owner.stdin.close()
        app = self.start()
        app.key("ctrl+v")
        app.find(css="lane", label="vCPU 0 · thread 101 · <b>&x")
        app.find(css="tablerow", label=re.compile("^Reason: CPUID,.*Max: 250 µs"))

    def test_a_dropped_file(self) -> None:
        app = self.start()
        source = self.enterContext(subprocess.Popen(
            [BUILD / "tests" / "ui" / "drag-source", KNOWN], stderr=subprocess.DEVNULL,
            env=self.display.env))
        self.addCleanup(source.terminate)
        handle = app.xdotool("search", "--sync", "--onlyvisible", "--name", "Drag source").strip()
        app.xdotool("mousemove", "--window", handle, 50, 50, "mousedown", 1)
        window = app.find(type="KvsWindow")
        places = itertools.cycle((0.2, 0.21))

        def is_offered() -> bool:
            app.move(window, next(places))
            return app.all(type="KvsWindow")[0].drop_target

        app.wait(is_offered)
        app.xdotool("mouseup", 1)
        app.find(text=re.compile("5 vCPUs"))

    def test_a_file_that_changes(self) -> None:
        path = self.home / "trace.dat"
        shutil.copy(SAMPLE, path)
        app = self.start(path)
        os.truncate(path, 100)
        app.find(text="The file has changed since it was read.")
        app.key("m")
        app.find(text="io · 174 ms")
        app.click(app.find(text="Reload"))
        app.find(type="AdwMessageDialog", focused=True)
        app.key("Escape")
        app.find(css="tablerow", label=re.compile("Samples: 6205"))

        shutil.copy(KNOWN, self.home / "new")
        os.replace(self.home / "new", path)
        app.click(app.find(text="Reload"))
        app.find(text=re.compile("5 vCPUs"))

    def test_a_failed_export_says_why(self) -> None:
        app = self.start(SAMPLE)
        app.key("ctrl+shift+e")
        app.answer_file_dialog(self.home / "picture.gif")
        app.find(text=re.compile("picture.gif.*png or .svg"))
        self.assertFalse((self.home / "picture.gif").exists())
        app.find(type="AdwMessageDialog", focused=True)
        app.key("Escape")
        app.find(type="KvsWindow", focused=True)
        self.assertTrue(app.export("picture.png", "ctrl+shift+e").startswith(b"\x89PNG"))

    def test_no_export_replaces_an_open_trace(self) -> None:
        trace, earlier = self.home / "trace.png", self.home / "earlier.dat"
        for path in trace, earlier:
            shutil.copy(SAMPLE, path)
        app = self.start(trace)
        app.open_tab("Compare")
        app.click(app.find(text="Earlier Trace…"))
        app.answer_file_dialog(earlier)
        app.find(text=re.compile("^Before: earlier.dat · "))
        for keys, path in ("ctrl+shift+e", trace), ("ctrl+e", trace), ("ctrl+e", earlier):
            app.find(type="KvsWindow", focused=True)
            app.key(keys)
            app.answer_file_dialog(path)
            app.find(text=re.compile(f"{path.name} is the trace itself"))
            app.find(type="AdwMessageDialog", focused=True)
            app.key("Escape")
            self.assertEqual(path.read_bytes(), SAMPLE.read_bytes())

    def test_a_picture_names_its_filter(self) -> None:
        app = self.start(SAMPLE)
        pictures = [app.export("picture.svg", "ctrl+shift+e")]
        for search in "com1", "COM1":
            app.key("ctrl+f")
            app.find(type="GtkText", focused=True)
            app.key("ctrl+a")
            app.type(search)
            app.find(label=f"Remove ““{search}””")
            app.settle()
            pictures.append(app.export("picture.svg", "ctrl+shift+e"))
        # Both searches match the same exits, so their lanes are equal and only the text differs.
        lanes = [re.findall(rb"data:image/png[^\"]*", picture) for picture in pictures]
        letters = [re.findall(rb'"#glyph[^>]*', picture) for picture in pictures]
        self.assertNotEqual(lanes[0], lanes[1])
        self.assertEqual(lanes[1], lanes[2])
        self.assertNotEqual(letters[1], letters[2])

    def test_cancels_loading(self) -> None:
        os.mkfifo(self.home / "pipe")
        writer = self.enterContext(open(self.home / "pipe", "r+b", buffering=0))
        writer.write(KNOWN.read_bytes()[:1000])
        app = driver.App(self.display, self.home, "pipe")
        self.addCleanup(app.close)
        app.find(text="Opening pipe")
        app.click(app.find(text="Cancel"))
        app.find(text="Open the Sample")

    def test_adds_a_pair(self) -> None:
        app = self.start(SAMPLE)
        for pair in "kvm_pio:nonsense", "kvm_pio:kvm_entry:port":
            app.click(app.find(label="Main Menu"))
            app.click(app.find(text="Time a Pair of Events…"))
            app.find(type="AdwMessageDialog", focused=True)
            app.type(pair + "\n")
            if "nonsense" in pair:
                app.find(text=re.compile("nonsense.*kvm_exit", re.S))
                app.click(app.find(text="Close"))
        app.find(name=pair)
        app.find(css="tablerow", label=re.compile("0x3f8|1016"))

    def test_loads_a_range(self) -> None:
        app = self.start("--from=26", "--to=27.5", "--reader=libtracecmd", SAMPLE)
        self.assertEqual(app.export(), driver.cli("report", SAMPLE, "--from=26", "--to=27.5",
                                                  "--no-idle", "--sort=total", "--format=csv"))

    def test_remembers_sizes(self) -> None:
        app = self.start(SAMPLE, size=None)
        app.xdotool("windowsize", app.window_id(), 1100, 650)
        app.wait(lambda: app.find(type="KvsWindow").width <= 1100)
        split = app.all(type="KvsSplit")[1]
        lanes = app.find(css="lanes")
        app.move(lanes, 0.5, 1)
        app.xdotool("mousedown", 1)
        app.move(split, 0.5, 0.6)
        app.wait(lambda: app.find(css="lanes").height > lanes.height + 50)
        app.xdotool("mouseup", 1)
        app.key("F9")
        app.wait(lambda: not app.all(css="histogram"))
        lanes = app.find(css="lanes")
        app.close()

        again = self.start(SAMPLE, size=None).find(css="lanes")
        self.assertEqual((again.width, again.height), (lanes.width, lanes.height))


if __name__ == "__main__":
    driver.main()
