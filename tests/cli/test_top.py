"""top on files and streams: its rows, its metrics, and its screen in a pseudo-terminal."""

import csv
import io
import json
import os
import re
import select
import shlex
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
from collections import Counter
from pathlib import Path

CLI = Path(os.environ["KVS_TEST_BUILD_DIR"], "kvmscope-cli")
DATA = Path(os.environ["KVS_TEST_SOURCE_DIR"], "tests/data")
PIPE = DATA / "x86/pipe.perf.data"
PATIENCE = 60


def run(*args, stream=None):
    """A stream comes through a pipe, and so cannot be read twice."""
    return subprocess.run([CLI, *args], input=stream, capture_output=True, timeout=120)


def rows(*args, stream=None):
    result = run(*args, "--format=csv", stream=stream)
    assert result.returncode == 0, result.stderr
    return list(csv.DictReader(io.StringIO(result.stdout.decode())))


def add_up(table):
    sums = Counter()
    for row in table:
        for column in ("samples", "unpaired", "total_ns"):
            sums[row["name"], column] += int(row[column] or 0)
        sums[row["name"], "max"] = max(sums[row["name"], "max"], int(row["max_ns"] or 0))
    return +sums


def line(seconds, tid, event, cpu=0, pid=100):
    return f"CPU 0/KVM-{tid} ({pid}) [{cpu:03}] ..... {seconds:.6f}: {event}\n"


def exit_line(seconds, tid, reason="IO_INSTRUCTION", **ids):
    return line(seconds, tid, f"kvm_exit: reason {reason} rip 0x1000 info 0 0", **ids)


def entry_line(seconds, tid, **ids):
    return line(seconds, tid, "kvm_entry: vcpu 0", **ids)


def ticking(tid, start, end, **ids):
    """An exit of 1 ms every 100 ms."""
    return [text for tenth in range(start * 10, end * 10)
            for text in (exit_line(tenth / 10, tid, **ids),
                         entry_line(tenth / 10 + .001, tid, **ids))]


def as_stream(lines):
    return "".join(sorted(lines, key=lambda text: float(text.split()[5][:-1]))).encode()


class Rows(unittest.TestCase):
    def test_intervals_of_a_file_add_up_to_its_report(self):
        for name in ("x86/known.trace.dat", "x86/known.perf.data", "x86/lost.trace.dat",
                     "x86/lost.perf.data", "x86/overwritten.trace.dat", "x86/exit-only.trace.dat"):
            with self.subTest(name):
                report = add_up(rows("report", DATA / name))
                self.assertTrue(report)
                self.assertEqual(add_up(rows("top", DATA / name, "-d", "0.02")), report)

    def test_intervals_of_a_stream_add_up_to_its_report(self):
        def text_of(name):
            return subprocess.run(["trace-cmd", "report", "-t", "-i", DATA / name],
                                  capture_output=True, check=True).stdout

        for number, stream in enumerate((PIPE.read_bytes(), text_of("x86/known.trace.dat"),
                                         text_of("x86/lost.trace.dat"))):
            with self.subTest(number):
                table = rows("top", "-", "-d", "0.02", stream=stream)
                self.assertGreater(len({row["time_ns"] for row in table}), 3)
                self.assertEqual(add_up(table), add_up(rows("report", "-", stream=stream)))

    def test_one_interval_has_the_percentiles_of_the_report(self):
        def by_name(table):
            return {row["name"]: (row["mean_ns"], row["p99_ns"]) for row in table}

        path = DATA / "x86/known.trace.dat"
        self.assertEqual(by_name(rows("top", path, "-d", "3600")), by_name(rows("report", path)))

    def test_stuck_vcpu(self):
        stream = as_stream([*ticking(101, 1, 5), exit_line(1.5, 102, cpu=1),
                            entry_line(4.25, 102, cpu=1)])
        stuck = [(row["samples"], row["open_ns"], row["max_ns"], row["exit_pct"])
                 for row in rows("top", "-", "--by=vcpu", stream=stream) if row["tid"] == "102"]
        self.assertEqual(stuck[:3], [("0", "500000000", "", "50.00"),
                                     ("0", "1500000000", "", "100.00"),
                                     ("0", "2500000000", "", "100.00")])
        self.assertEqual(stuck[3][:3], ("1", "", "2750000000"))

    def test_budget(self):
        table = rows("top", "-", "--by=vm", stream=as_stream(ticking(101, 1, 5)))
        self.assertEqual([(row["rate"], row["guest_pct"], row["exit_pct"]) for row in table[:3]],
                         [("10.000", "99.00", "1.00")] * 3)

    def test_loss_makes_no_long_exit(self):
        stream = (exit_line(1, 101) + "CPU:0 [LOST 7 EVENTS]\n"
                  + "".join(ticking(102, 2, 5, cpu=1)) + entry_line(5, 101)).encode()
        table = rows("top", "-", "--tid=101", stream=stream)
        self.assertEqual([(row["samples"], row["unpaired"], row["open_ns"]) for row in table],
                         [("0", "1", "")])
        self.assertIn(b"At least 7 events were lost", run("top", "-", stream=stream).stderr)

    def test_a_leap_in_time_is_one_interval(self):
        stream = as_stream(ticking(101, 1, 2) + ticking(101, 90000, 90001))
        self.assertEqual([row["samples"] for row in rows("top", "-", stream=stream)], ["10", "10"])

    def test_rows_come_as_intervals_end_and_a_signal_adds_the_rest(self):
        with subprocess.Popen([CLI, "top", "-", "--format=json"], stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE, bufsize=0) as top:
            top.stdin.write(as_stream(ticking(101, 1, 3)))
            self.assertTrue(select.select([top.stdout], [], [], PATIENCE)[0])
            early = top.stdout.read(4096)
            top.send_signal(signal.SIGINT)
            table = json.loads(early + top.stdout.readall())
        self.assertEqual(early.count(b'"samples": 10'), 1)
        self.assertEqual(([row["samples"] for row in table], top.returncode), ([10, 10], 0))

    def test_count(self):
        table = rows("top", "-", "--count=2", stream=as_stream(ticking(101, 1, 9)))
        self.assertEqual([row["time_ns"] for row in table], ["2000000000", "3000000000"])

    def test_bad_input(self):
        pipe = PIPE.read_bytes()
        for stream, status, message in (
            (b"", 1, "ended before anything arrived"),
            (b"hello\n", 1, "standard input: "),
            ((DATA / "x86/known.trace.dat").read_bytes(), 1, "cannot be read as it arrives"),
            ((DATA / "x86/known.perf.data").read_bytes(), 1, "cannot be read as it arrives"),
            (pipe[:200], 1, "before its first event"),
            (pipe[:-3], 3, "in the middle of an event"),
            (pipe + bytes(64), 1, "damaged"),
        ):
            with self.subTest(message):
                result = run("top", "-", stream=stream)
                self.assertIn(message, result.stderr.decode())
                self.assertEqual(result.returncode, status)

    def test_wrong_use(self):
        for option in ("--interval=0", "--count=0", "--by=pc", "--from=1", "--output=x"):
            with self.subTest(option):
                self.assertEqual(run("top", PIPE, option).returncode, 2)
        self.assertIn(b"--tsc-khz", run("top", DATA / "x86/tsc.trace.dat").stderr)
        self.assertEqual(run("top", DATA / "no-kvm/sched-only.trace.dat").returncode, 1)


class Metrics(unittest.TestCase):
    def read(self, stream):
        path = Path(self.enterContext(tempfile.TemporaryDirectory()), "kvm.prom")
        result = run("top", "-", "--format=prometheus", "-o", path, stream=stream)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(list(path.parent.iterdir()), [path])
        text = path.read_text()
        if shutil.which("promtool"):
            subprocess.run(["promtool", "check", "metrics"], input=text.encode(), check=True)
        return dict(re.findall(r"^kvmscope_(.*) (\S+)$", text, re.M))

    def test_values_and_labels(self):
        name = 'a"b\\c'
        leader = f"{name}-100 (100) [000] ..... 1.000000: sched_wakeup: comm=x pid=1 prio=120 " \
                 "target_cpu=000\n"
        values = self.read(leader.encode() + as_stream(
            [*ticking(101, 1, 4), exit_line(2, 102, "HLT"), entry_line(3.5, 102)]))
        vm = 'vm="a\\"b\\\\c",pid="100"'
        for name, value in {
            f'exits_total{{{vm},reason="IO_INSTRUCTION"}}': "30",
            f'exit_seconds_total{{{vm},reason="HLT"}}': "1.500000000",
            f'exit_duration_seconds_bucket{{{vm},le="0.000262143"}}': "0",
            f'exit_duration_seconds_bucket{{{vm},le="0.001048575"}}': "30",
            f"exit_duration_seconds_count{{{vm}}}": "30",
            f"exit_duration_seconds_sum{{{vm}}}": "0.030000000",
            f"guest_seconds_total{{{vm}}}": "2.871000000",
        }.items():
            self.assertEqual(values.get(name), value, name)

    def test_series_are_bounded(self):
        values = self.read(as_stream(
            [text for vm in range(300) for text in ticking(1000 + vm, 1, 2, pid=2000 + vm)]
            + [text for n in range(50) for text in (exit_line(2 + n / 100, 1000, f"R{n}", pid=2000),
                                                    entry_line(2.001 + n / 100, 1000, pid=2000))]))
        counts = {name: int(value) for name, value in values.items() if "exits_total{" in name
                  and "reason=" in name}
        self.assertEqual(sum(counts.values()), 300 * 10 + 50)
        self.assertEqual(len(counts), 256 + 1 + 32)


class Screen(unittest.TestCase):
    """tmux is the terminal: it owns the pseudo-terminal, and says what is on it."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        os.mkfifo(self.folder / "stream")
        self.stream = self.enterContext(open(self.folder / "stream", "r+b", buffering=0))
        script = (f"echo earlier; stty -g > before; ulimit -c 0; "
                  f"sh -c 'echo $$ > pid; exec \"$0\" top - < stream' {shlex.quote(str(CLI))}; "
                  "status=$?; stty -g > after; echo status $status; sleep 600")
        self.tmux("new-session", "-d", "-x", "80", "-y", "24", "-c", self.folder,
                  "sh", "-c", script)
        self.addCleanup(self.tmux, "kill-server")
        self.wait("Waiting for the first interval")
        self.stream.write(as_stream([*ticking(101, 1, 4), exit_line(1.5, 201, "MSR_WRITE", pid=200),
                                     exit_line(2.1, 102, "HLT"), entry_line(2.6, 102)]))
        self.wait("at 3.000 s")

    def tmux(self, *words):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", self.folder / "socket", *words]
        return subprocess.run(command, env={**os.environ, "LC_ALL": "C.UTF-8"}, capture_output=True,
                              check=True, encoding="utf-8").stdout

    def wait(self, pattern):
        deadline = time.monotonic() + PATIENCE
        while not re.search(pattern, screen := self.tmux("capture-pane", "-p"), re.M):
            self.assertLess(time.monotonic(), deadline, f"{pattern}\n{screen}")
            time.sleep(0.05)
        return screen

    def assert_restored(self, status):
        self.assertNotIn("Exits/s", self.wait(rf"earlier\n(.*\n)*status {status}$"))
        self.assertEqual((self.folder / "before").read_text(), (self.folder / "after").read_text())
        self.assertEqual(self.tmux("display", "-p", "#{cursor_flag}#{alternate_on}"), "10\n")

    def test_keys(self):
        self.wait(r"^Name +Exits/s +Mean +p99 +Max +Open +Guest% +Exit% +Wait%$")
        self.wait(r"^- VM \(100\) +10 +1\.00 ms 1\.00 ms 1\.00 ms .*\n"
                  r" +IO_INSTRUCTION +10 .*\n +HLT ")
        self.wait(r"^ +MSR_WRITE +0\.0 +1\.50 s$")
        self.tmux("send-keys", "Down", "Down", "Down", "Enter")
        self.wait(r"^ - vCPU 0 .*\n +IO_INSTRUCTION")
        self.tmux("send-keys", "s", "s", "s", "s")
        self.wait(r"Wait%\n- VM \(200\)(.*\n)*.*sort \(Open\)")
        self.tmux("send-keys", "/", "h", "l", "Enter")
        self.assertNotIn("(200)", self.wait(r"Filter: hl  "))
        self.assertNotIn("IO_INSTRUCTION", self.wait(r"HLT"))
        self.tmux("send-keys", "p")
        self.wait("PAUSED")
        self.stream.write(as_stream(ticking(101, 4, 6)))
        self.tmux("resize-window", "-x", "110", "-y", "30")
        self.assertIn("at 3.000 s", self.wait("Idle% +Total"))
        self.tmux("send-keys", "p")
        self.wait("at 5.000 s")
        self.tmux("send-keys", "q")
        self.assert_restored(0)

    def test_terminated(self):
        os.kill(int((self.folder / "pid").read_text()), signal.SIGTERM)
        self.assert_restored(0)

    def test_fatal_signal(self):
        os.kill(int((self.folder / "pid").read_text()), signal.SIGQUIT)
        self.assert_restored(128 + signal.SIGQUIT)

    def test_error(self):
        self.stream.write(b"x" * (129 << 10))
        self.assert_restored(1)
        self.wait("line beyond the limit")


if __name__ == "__main__":
    unittest.main()
