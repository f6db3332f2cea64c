"""The window on a stream that is still being written, and on a flight recorder's file."""

import os
from pathlib import Path

from driver import App, WindowTest, cli, main

SOURCE = Path(os.environ["KVS_TEST_SOURCE_DIR"])


def make_exits(start: int, end: int, tid: int = 101, reason: str = "IO_INSTRUCTION") -> bytes:
    """An exit of 1 ms every 10 ms."""
    prefix = f"CPU 0/KVM-{tid} [000] ....."
    return "".join(
        f"{prefix} {step / 100:.6f}: kvm_exit: reason {reason} rip 0x1000 info 0 0\n"
        f"{prefix} {step / 100 + .001:.6f}: kvm_entry: vcpu 0\n"
        for step in range(start * 100, end * 100)).encode()


class Live(WindowTest):
    def follow(self, *options: str) -> None:
        os.mkfifo(self.home / "stream")
        self.stream = self.enterContext(open(self.home / "stream", "r+b", buffering=0))
        # The window does not settle while it waits.
        self.app = App(self.display, self.home, "--live", self.home / "stream", *options)
        self.addCleanup(self.app.close)
        self.app.find(type="KvsWindow", focused=True)

    def wait_for_counts(self, **counts: str) -> None:
        def shown() -> dict[str, str]:
            return {row["Reason"]: row["Samples"] for row in self.app.rows()}

        self.app.wait(lambda: shown() == counts)

    def test_follows_pauses_and_saves(self) -> None:
        self.follow()
        app = self.app
        app.find(text="Waiting for a vCPU to Run")
        self.stream.write(make_exits(1, 3))
        self.wait_for_counts(IO_INSTRUCTION="200")
        # A new reason and a new vCPU give the old ones other numbers.
        self.stream.write(make_exits(3, 20) + make_exits(20, 21, 50, "CPUID"))
        self.wait_for_counts(IO_INSTRUCTION="900", CPUID="100")

        app.click(app.find(text="Live"))
        app.find(text="Paused")
        self.stream.write(make_exits(21, 24))
        app.key("ctrl+0")
        self.wait_for_counts(IO_INSTRUCTION="1900", CPUID="100")
        app.click(app.find(type="GtkButton", label="Save as a Trace"))
        app.answer_file_dialog(self.home / "saved.txt")
        app.wait((self.home / "saved.txt").exists)
        self.assertIn(b"\nIO_INSTRUCTION,1900\r",
                      cli("report", self.home / "saved.txt", "--columns=name,samples",
                          "--format=csv"))

        app.click(app.find(text="Paused"))
        self.wait_for_counts(IO_INSTRUCTION="2200", CPUID="100")
        self.stream.close()
        app.find(text="Ended")

    def test_keeps_the_filter_and_the_tab(self) -> None:
        self.follow("--reason", "CPUID")
        self.stream.write(make_exits(1, 2) + make_exits(2, 3, reason="CPUID"))
        self.wait_for_counts(CPUID="100")
        self.app.open_tab("vCPUs")
        self.app.wait(lambda: [row.get("Samples") for row in self.app.rows()] == ["100"])
        self.stream.write(make_exits(3, 4, reason="CPUID") + make_exits(4, 5))
        self.app.wait(lambda: [row.get("Samples") for row in self.app.rows()] == ["200"])

    def test_offers_a_reason_that_comes_later(self) -> None:
        self.follow()
        self.stream.write(make_exits(1, 2))
        self.wait_for_counts(IO_INSTRUCTION="100")
        self.stream.write(make_exits(2, 3, reason="CPUID"))
        self.wait_for_counts(IO_INSTRUCTION="100", CPUID="100")
        self.app.key("ctrl+f")
        self.app.choose("Reason", "CPUID")
        self.wait_for_counts(CPUID="100")
        self.stream.write(make_exits(3, 4, reason="CPUID") + make_exits(4, 5, reason="HLT"))
        self.wait_for_counts(CPUID="200")

    def test_typing_in_a_tab_pauses(self) -> None:
        self.follow()
        self.stream.write(make_exits(1, 2))
        self.wait_for_counts(IO_INSTRUCTION="100")
        self.app.open_tab("Events")
        self.app.find(type="GtkText", focused=True)
        self.stream.write(make_exits(2, 3))
        self.app.click(self.app.find(text="Paused"))
        self.app.find(text="400 events")

    def test_history_is_bounded(self) -> None:
        self.follow("--history", "1")
        stream = make_exits(1, 300) + make_exits(300, 301, reason="CPUID")
        self.stream.write(stream)
        self.wait_for_counts(IO_INSTRUCTION="900", CPUID="100")
        self.app.key("ctrl+0")
        self.app.wait(lambda: self.app.rows()[0]["Samples"] != "900")
        kept = int(self.app.rows()[0]["Samples"]) * len(stream) / 30000
        self.assertTrue(0.35 < kept / 2**20 < 1.15, kept)

    def test_stream_that_is_no_trace(self) -> None:
        self.follow()
        self.stream.write((SOURCE / "tests/data/x86/known.trace.dat").read_bytes()[:4096])
        self.app.wait(lambda: "cannot be read as it arrives" in str(self.app.windows()[0].texts()))


class FlightRecorder(WindowTest):
    def test_file_opens_at_its_exit(self) -> None:
        """The file was written in the emulated host, for the one exit of over a second."""
        app = self.start(SOURCE / "tests/record/slow-exit.trace.dat")
        app.wait(lambda: "1.50 s" in " ".join(app.find(type="KvsExitPane").texts()))


if __name__ == "__main__":
    main()
