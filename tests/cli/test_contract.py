"""What scripts rely on: names, formats, exit statuses; and what a terminal adds."""

import contextlib
import csv
import fcntl
import io
import json
import os
import pty
import resource
import shutil
import struct
import subprocess
import tempfile
import termios
import unittest
from collections import Counter
from decimal import Decimal
from pathlib import Path

CLI = Path(os.environ["KVS_TEST_BUILD_DIR"], "kvmscope-cli")
DATA = Path(os.environ["KVS_TEST_SOURCE_DIR"], "tests/data")
DAT = DATA / "x86/known.trace.dat"
PERF = DATA / "x86/known.perf.data"
PARTS = "kvm_ns vmm_ns preempted_ns asleep_ns wakeup_ns"
COLUMNS = {
    "report": "name label samples unpaired samples_pct time_pct total_ns min_ns max_ns mean_ns "
    "sem_pct p50_ns p90_ns p99_ns p999_ns",
    "vcpus": f"pid tid vcpu comm samples guest_ns idle_ns exit_ns {PARTS}",
    "exits": f"start_ns duration_ns pid tid vcpu cpu name detail guest_pc {PARTS}",
}


def run(*args, **kwargs):
    return subprocess.run([CLI, *args], capture_output=True, text=True, timeout=120, **kwargs)


def rows(*args, **kwargs):
    result = run(*args, "--format", "csv", check=True, **kwargs)
    return list(csv.DictReader(io.StringIO(result.stdout)))


def on_terminal(width, *args):
    """The lines that a command shows on a terminal of that width."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, width, 0, 0))
    command = [CLI, *args, "--no-pager"]
    with subprocess.Popen(command, stdout=theirs, stderr=subprocess.DEVNULL) as cli:
        os.close(theirs)
        output = b""
        with contextlib.suppress(OSError):
            while piece := os.read(ours, 1 << 16):
                output += piece
    os.close(ours)
    assert cli.returncode == 0, args
    return output.decode().splitlines()


class Contract(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_json_is_the_csv(self):
        for command, columns in COLUMNS.items():
            table = rows(command, DAT)
            self.assertEqual(list(table[0])[: len(columns.split())], columns.split())
            objects = json.loads(run(command, DAT, "--format=json").stdout, parse_float=str)
            self.assertEqual(
                [{k: "" if v is None else str(v) for k, v in row.items()} for row in objects], table
            )

    def test_info(self):
        info = json.loads(run("info", DATA / "x86/lost.perf.data", "--format=json").stdout)
        facts = [info[key] for key in ("format", "arch", "events", "lost_events", "vcpus")]
        self.assertEqual(facts, ["perf.data", "x86", 2861, 342, 5])
        self.assertEqual(info["exits"], info["event_counts"]["kvm_exit"])
        self.assertIn("lost", info["notes"][0])

    def test_table_has_perfs_figures_in_perfs_order(self):
        lines = run("report", PERF).stdout.splitlines()
        perfs_row = "npf 371 34.26% 21.73% 39.48us 12803.41us 487.75us 17.48%"
        self.assertEqual(lines[1].split()[:8], perfs_row.split())
        self.assertEqual(lines[-1], "Total samples: 1083, total time: 832735.08us")

    def test_order(self):
        names = [row["name"] for row in rows("report", PERF)]
        self.assertEqual(names[:3], ["npf", "io", "msr"])
        self.assertEqual([row["name"] for row in rows("report", PERF, "--reverse")], names[::-1])
        self.assertEqual([row["name"] for row in rows("report", PERF, "-k", "name")], sorted(names))
        self.assertEqual(rows("report", PERF, "--key=time")[0]["name"], "hlt")
        ties = [row["name"] for row in rows("report", PERF, "--event=mmio")[:2]]
        self.assertEqual(ties, ["0xfee000b0:W", "0xfee00380:W"])

    def test_filters(self):
        def port_writes(*args):
            table = rows("report", "-i", PERF, "--event=ioport", "--detail=0x3f8", *args)
            return int(table[0]["samples"])

        self.assertEqual(port_writes("-p", "121"), 30 + 31)
        self.assertEqual(port_writes("--vcpu", "0,17"), 30 + 11 + 15)
        self.assertEqual(port_writes("--tid=133", "--tid=135-136"), 30 + 31 + 13)
        self.assertEqual([row["name"] for row in rows("report", PERF, "--match=exit_ioio")], ["io"])
        self.assertEqual(sum(row["name"] == "hlt" for row in rows("exits", PERF, "--no-idle")), 0)

    def test_ticks(self):
        path = DATA / "x86/tsc.trace.dat"
        ticks = int(rows("report", path)[0]["max_ticks"])
        converted = int(rows("report", path, "--tsc-khz=2000000")[0]["max_ns"])
        self.assertAlmostEqual(converted, ticks / 2, delta=1)

    def test_default_files(self):
        self.assertEqual(run("report", cwd=self.folder).returncode, 1)
        for name, source, arch in [
            ("perf.data", DATA / "ppc/power8.perf.data", "ppc"),
            ("perf.data.guest", DATA / "arm64/known-6.12.perf.data", "arm64"),
            ("trace.dat", DAT, "x86"),
        ]:
            shutil.copy(source, self.folder / name)
            self.assertEqual(rows("info", cwd=self.folder)[0]["arch"], arch)

    def test_statuses(self):
        for status, words, args in [
            (2, "Did you mean “report”", ["report123"]),
            (2, "Did you mean “vcpus”", ["vpcus"]),
            (2, "Usage", []),
            (2, "--bogus", ["report", DAT, "--bogus"]),
            (2, "vmexit, mmio", ["report", DAT, "--event=pio"]),
            (2, "p999_ns", ["report", DAT, "--sort=size"]),
            (2, "reason, detail", ["report", DAT, "--by=colour"]),
            (2, "--vcpu", ["report", DAT, "--vcpu=1,,2"]),
            (2, "later than", ["report", DAT, "--from=2", "--to=1"]),
            (2, "too many", ["report", DAT, DAT]),
            (1, "--tid", ["report", DAT, "--pid=121"]),
            (1, "-e kvm:kvm_hypercall", ["report", PERF, "--event=hcall"]),
            (1, "arm64", ["report", DATA / "arm64/known-6.12.trace.dat", "--event=msr"]),
        ]:
            with self.subTest(args=args):
                result = run(*args)
                self.assertEqual((result.returncode, result.stdout), (status, ""))
                self.assertIn(words, result.stderr)

    def test_empty_result(self):
        result = run("report", DAT, "--vcpu=99", "--format=csv")
        self.assertEqual((result.returncode, len(result.stdout.splitlines())), (0, 1))
        self.assertEqual(json.loads(run("exits", DAT, "--to=1", "--format=json").stdout), [])

    def test_full_disk(self):
        with open("/dev/full", "w") as full:
            result = subprocess.run([CLI, "report", DAT], stdout=full, stderr=subprocess.PIPE)
        self.assertEqual(result.returncode, 1)
        self.assertIn(b"No space", result.stderr)

    def test_pager(self):
        paged = self.folder / "paged"
        env = {**os.environ, "TERM": "xterm", "KVMSCOPE_PAGER": f"cat > {paged}"}
        ours, theirs = pty.openpty()
        for args, is_paged in [(["--format=csv"], False), (["--no-pager"], False), ([], True)]:
            subprocess.run([CLI, "vcpus", DAT, *args], stdout=theirs, env=env, check=True)
            self.assertEqual(paged.exists(), is_paged)
        self.assertEqual(paged.read_text(), run("vcpus", DAT).stdout)
        os.close(ours)
        os.close(theirs)

    def test_tables_fit_the_terminal(self):
        for args in [
            ["report"], ["report", "--by=vcpu,device,detail,pc"], ["vcpus"], ["exits"],
            ["exits", "--slowest=5"], ["preemptors"], ["histogram"], ["compare", PERF],
        ]:
            piped = run(*args, DAT).stdout.splitlines()
            self.assertEqual(on_terminal(400, *args, DAT), piped)
            for width in 80, 97, 120:
                with self.subTest(args=args, width=width):
                    lines = on_terminal(width, *args, DAT)
                    self.assertLessEqual(max(map(len, lines)), width)
                    if max(map(len, piped)) <= width:
                        self.assertEqual(lines, piped)
                    else:
                        self.assertRegex("".join(lines), "Left out|…")
        self.assertEqual(on_terminal(40, "vcpus", DAT), on_terminal(80, "vcpus", DAT))

    def test_a_narrow_table_says_what_it_lacks(self):
        lines = on_terminal(80, "report", PERF)
        self.assertEqual(lines[1].split()[:4], "npf 371 21.73% 12803.41us".split())
        self.assertRegex(" ".join(lines),
                         "Left out to fit the terminal: samples_pct, min_ns.*--col")
        self.assertIn("Min", on_terminal(80, "report", PERF, "--sort=min")[0])
        self.assertIn("p99.9", on_terminal(80, "report", PERF, "--columns=all")[0])
        self.assertEqual(
            on_terminal(80, "report", PERF, "--format=csv"),
            run("report", PERF, "--format=csv").stdout.replace("\n", "\n\n").splitlines(),
        )

    def test_later_rows_that_are_wider_still_fit(self):
        trace = self.folder / "trace.txt"
        with trace.open("w") as text:
            for i in range(5000):
                tid, reason = (7, "CPUID") if i < 4500 else (4000000, "EXTERNAL_INTERRUPT")
                text.write(f"v-{tid} [000] {i + 1}.000100: kvm_exit: reason {reason} rip 0x1000\n"
                           f"v-{tid} [000] {i + 1}.000200: kvm_entry: vcpu 0\n")
        lines = on_terminal(80, "exits", trace)
        self.assertLessEqual(max(map(len, lines)), 80)
        self.assertEqual(sum("EXTERNAL_INTERRUPT" in line for line in lines), 500)
        self.assertEqual(sum(line.split()[:1] == ["Start"] for line in lines), 2)

    def test_columns(self):
        for command, *args in [
            ["report"], ["vcpus"], ["exits"], ["exits", "--slowest=3"], ["preemptors"],
            ["histogram"], ["compare", PERF], ["events", "--limit=9"], ["info"],
        ]:
            with self.subTest(command=command, args=args):
                table = rows(command, *args, DAT)
                names = list(table[0])[2::-2]
                choice = "--columns=" + ",".join(names + names)
                self.assertEqual(
                    [list(row.items()) for row in rows(command, *args, DAT, choice)],
                    [[(name, row[name]) for name in names] for row in table],
                )
                objects = json.loads(run(command, *args, DAT, choice, "--format=json").stdout)
                self.assertEqual(list(objects if command == "info" else objects[0]), names)
                for wrong in "--columns=size", "--columns=":
                    result = run(command, *args, DAT, wrong)
                    self.assertEqual((result.returncode, result.stdout), (2, ""))
                    self.assertIn(names[0], result.stderr)
        self.assertEqual(run("exits", PERF, "--columns=pid,poll").stdout.split()[:2],
                         ["PID", "Polling"])

    def test_export(self):
        out = self.folder / "out.json"
        run("export", PERF, "-o", out, check=True)
        export = json.loads(out.read_text(), parse_float=Decimal)
        events, origin = export["traceEvents"], int(export["otherData"]["origin_ns"])
        tracks = {(e["pid"], e["tid"]) for e in events if e["name"] == "thread_name"}
        self.assertEqual(tracks, {(int(r["pid"]), int(r["tid"])) for r in rows("vcpus", PERF)})
        exported = Counter(
            (e["name"], e["ts"] * 1000 + origin, e["dur"] * 1000)
            for e in events
            if e.get("cat") in ("exit", "idle")
        )
        listed = Counter(
            (r["name"], int(r["start_ns"]), int(r["duration_ns"]))
            for r in rows("exits", PERF)
            if r["duration_ns"]
        )
        self.assertEqual(exported, listed)

    def test_failed_export_keeps_the_old_file(self):
        out = self.folder / "out.json"
        out.write_text("old")
        result = run(
            "export", PERF, "-o", out,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        )
        self.assertEqual(result.returncode, 1)
        self.assertIn("out.json", result.stderr)
        self.assertEqual([path.read_text() for path in self.folder.iterdir()], ["old"])


if __name__ == "__main__":
    unittest.main()
