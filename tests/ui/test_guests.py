"""A guest's trace beside its host's in the real window."""

import itertools
import re
import shutil
import subprocess

import driver
from driver import BUILD, SOURCE
from test_moving import answer, titles, wait_for_window

HOST, GUEST = SOURCE / "data" / "pair.trace.dat", SOURCE / "data" / "pair.guest.trace.dat"

# Two VMs that run at the same times, so that only the user can tell whose guest it is.
TEXT_HOST = "".join(
    f"vmm-{tid} [00{cpu}] 10.{micros:06}: {event}\n"
    for micros, event in (
        (0, "kvm_entry: vcpu 0"),
        (300, "kvm_exit: reason CPUID rip 0x1 info 0 0"),
        (340, "kvm_entry: vcpu 0"),
        (900, "kvm_exit: reason HLT rip 0x2 info 0 0"),
    )
    for cpu, tid in enumerate((41, 51))
)
SWITCH = ("{0}-{1} [000] {4}: sched_switch: prev_comm={0} prev_pid={1} prev_prio=120 prev_state=S"
          " ==> next_comm={2} next_pid={3} next_prio=120\n")
TEXT_GUEST = (SWITCH.format("sh", 7, "<b>ack", 8, "2.000100")
              + SWITCH.format("<b>ack", 8, "sh", 7, "2.000600"))


class Guests(driver.WindowTest):
    def test_takes_the_offer_and_saves_both(self) -> None:
        shutil.copy(HOST, self.home)
        shutil.copy(GUEST, self.home)
        app = self.start(HOST.name)
        app.find(name="guest-offer", text=re.compile("beside this one: pair.guest.trace.dat$"))
        app.click(app.find(text=re.compile("^Open _?Together")))
        app.find(css="lane", label=re.compile("^vCPU 0 · Guest Tasks"))
        app.find(css="lane", label=re.compile("^vCPU 0 · Guest Handlers"))
        app.open_tab("Guest Tasks")
        app.find(css="tablerow", label=re.compile("^Guest task: porter"))
        tasks = driver.cli("tasks", HOST, "--guest", GUEST, "--format=csv", "--sort=exit")
        self.assertEqual(app.export(), tasks)

        app.click_cell("^Guest task: courier", "Max")
        app.find(text="courier (166)")
        saved = app.export("both.kvmscope", "ctrl+s").decode()
        self.assertIn("[trace 2]\npath=pair.guest.trace.dat\n", saved)
        app.close()

        app = self.start("both.kvmscope")
        app.find(css="tablerow", label=re.compile("^Guest task: porter"))
        app.find(text="courier (166)")

    def test_a_task_leads_to_its_exits(self) -> None:
        app = self.start(HOST, "--guest", GUEST, "--guest-task=porter", "--detail=0x80:POUT")
        app.find(css="tablerow", label=re.compile("^Reason: io,.*Samples: 500,"))
        app.click(app.find(label="Remove “guest task: porter”"))
        app.find(css="tablerow", label=re.compile("^Reason: io,.*Samples: 620,"))

    def test_a_dropped_guest_joins_its_host(self) -> None:
        app = self.start(HOST)
        app.find(css="tablerow")
        source = self.enterContext(subprocess.Popen(
            [BUILD / "tests" / "ui" / "drag-source", GUEST], stderr=subprocess.DEVNULL,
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
        app.find(text=re.compile("2 vCPUs · 1 guest"))
        self.assertEqual(len(app.all(type="KvsWindow")), 1)

    def test_asks_for_what_the_files_lack(self) -> None:
        (self.home / "host.txt").write_text(TEXT_HOST)
        (self.home / "guest.txt").write_text(TEXT_GUEST)
        app = self.start("host.txt")
        app.find(css="tablerow")
        app.key("ctrl+shift+o")
        app.answer_file_dialog(self.home / "guest.txt")
        app.find(text="Line Up the Clocks")
        answer(app, "8")
        app.find(text="Name the Guest’s vCPUs")
        answer(app, "first")
        app.find(text=re.compile("^“first” is no list of threads"))
        answer(app, "51")
        wait_for_window(app)
        app.open_tab("Guest Tasks")
        app.find(css="tablerow",
                 label=re.compile("^Guest task: <b>ack,.*Really ran: 460 µs, Exits: 40.0 µs"))
        self.assertEqual([title for title in titles(app) if "(" in title],
                         ["vCPU 0 (tid 41)", "vCPU 0 (tid 51)", "vCPU 0 (tid 51)"])
        self.assertIn("path=guest.txt\nguest-offset=8\nguest-tids=51\n",
                      app.export("both.kvmscope", "ctrl+s").decode())

    def test_a_guest_of_another_run_is_refused(self) -> None:
        app = self.start(driver.SAMPLE)
        app.find(css="tablerow")
        app.key("ctrl+shift+o")
        app.answer_file_dialog(GUEST)
        app.find(text="Could Not Add the Guest")
        app.find(text=re.compile("pair.guest.trace.dat: It is from another run"))


if __name__ == "__main__":
    driver.main()
