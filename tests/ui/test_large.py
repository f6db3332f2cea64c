"""The window while a large trace loads, and with one that is larger than its memory limit."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

import driver
from driver import BUILD, App

SWITCH = ("sh-7 [000] 1.{:06}: sched_switch: prev_comm=sh prev_pid=7 prev_prio=120 prev_state=S"
          " ==> next_comm=sh next_pid=8 next_prio=120\n")


class Large(driver.WindowTest):
    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        subprocess.run([BUILD / "tests/bench/bench-workload", "--events=1000000", "--vcpus=4",
                        "--formats=plain,perf", cls.folder / "host"], check=True,
                       stdout=subprocess.DEVNULL)

    def start_held_up(self, name: str) -> App:
        """The load waits for a guest that comes from a pipe."""
        os.mkfifo(self.home / "guest")
        self.pipe = self.enterContext(open(self.home / "guest", "rb+", buffering=0))
        tid = driver.cli("vcpus", self.folder / name, "--format=csv", "--columns=tid").split()[1]
        app = App(self.display, self.home, self.folder / name, "--guest=guest", "--guest-offset=0",
                  f"--guest-tids={tid.decode()}")
        self.addCleanup(app.close)
        app.find(name="preview", text=re.compile("^These are the first [0-9]"))
        app.find(css="lane", label=re.compile("^vCPU 1"))
        return app

    def test_the_start_is_right_and_the_work_carries_over(self) -> None:
        for name in "host.trace.dat", "host.perf.data":
            with self.subTest(name):
                trace = self.folder / name
                app = self.start_held_up(name)
                app.click(app.find(type="GtkLabel", text="Slowest"))
                app.find(css="tablerow", label=re.compile("Start: "))
                early = [row["Start"].replace(".", "") for row in app.rows()]
                end = max(early)
                slowest = driver.cli("exits", trace, "--format=csv", "--no-idle", "--columns=start",
                                     f"--to={end[:-9]}.{end[-9:]}", "--sort=duration").decode()
                early.remove(end)
                self.assertGreater(len(early), 4)
                self.assertEqual(early, slowest.split()[1:len(early) + 1])

                app.click(app.find(type="GtkLabel", text="Exits"))
                app.click(app.find(text="Idle exits"))
                halts = re.compile("^Reason: HLT,")
                few = app.find(css="tablerow", label=halts).label
                self.pipe.write((SWITCH.format(1) + SWITCH.format(2)).encode())
                self.pipe.close()
                app.find(text=re.compile(" 1 guest "))
                app.wait(lambda: not app.all(name="preview"))
                self.assertNotEqual(app.find(css="tablerow", label=halts).label, few)
                app.close()
                (self.home / "guest").unlink()

    def test_typing_goes_on_while_the_rest_arrives(self) -> None:
        app = self.start_held_up("host.trace.dat")
        app.key("ctrl+f")
        app.find(type="GtkText", focused=True)
        app.type("cpu")
        self.pipe.write((SWITCH.format(1) + SWITCH.format(2)).encode())
        self.pipe.close()
        app.find(text=re.compile(" 1 guest "))
        app.type("id")
        app.find(type="GtkText", focused=True, text="cpuid")
        app.find(type="GtkLabel", text="Guest Tasks")
        app.wait(lambda: [row["Reason"] for row in app.rows()] == ["CPUID"])
        self.assertEqual(app.export(), driver.cli("report", self.folder / "host.trace.dat",
                                                  "--format=csv", "--reason=CPUID"))

    def test_a_part_does_not_outlast_a_failed_load(self) -> None:
        app = self.start_held_up("host.trace.dat")
        self.pipe.close()
        app.find(name="error", text=re.compile("guest: The file is empty"))
        self.assertEqual(app.all(css="lane"), [])

    def test_nor_a_cancelled_one(self) -> None:
        app = self.start_held_up("host.trace.dat")
        app.click(app.find(text=re.compile("^_?Cancel$")))
        app.find(text="Open the Sample")

    def test_a_trace_that_does_not_fit_is_whole(self) -> None:
        app = self.start(self.folder / "host.trace.dat", "--memory-limit=4M")
        app.find(type="GtkLabel", text="Preemptors")
        app.wait(lambda: not app.all(name="preview"))
        self.assertEqual(app.export(), driver.cli("report", self.folder / "host.trace.dat",
                                                  "--format=csv", "--no-idle", "--sort=total"))
        app.open_tab("Interrupts")
        app.choose("Show", "IPI Matrix")
        app.find(css="tablerow", label=re.compile("To vCPU"))
        self.assertEqual(app.export(), driver.cli("ipis", self.folder / "host.trace.dat",
                                                  "--format=csv"))

    def test_the_picture_is_the_same_from_a_temporary_file(self) -> None:
        pictures = []
        for limit in "1M", "1G":
            subprocess.run([BUILD / "kvmscope", self.folder / "host.trace.dat", "--memory-limit",
                            limit, "--export-image", self.home / "out.png"], check=True,
                           env={**os.environ, "LSAN_OPTIONS": driver.LEAK_CHECK})
            pictures.append((self.home / "out.png").read_bytes())
        self.assertEqual(*pictures)


if __name__ == "__main__":
    driver.main()
