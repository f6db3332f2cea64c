#!/usr/bin/env python3
"""Checks top, the stream and the flight recorder, which live.init runs in an emulated KVM host."""

import csv
import re
import unittest
from collections import Counter

from emulated_host import BUILD, Host, HostTest, output

HOST = Host("live")
WRITES = {"alpha": 300 + 301, "beta": 100}


def setUpModule():
    HOST.run(["chrt"], {})


def read_rows(case):
    return list(csv.DictReader(HOST.text(f"{case}.csv").splitlines()))


def count(rows):
    sums = Counter()
    for row in rows:
        sums[row["name"]] += int(row["samples"]) + int(row["unpaired"])
    return sums


class Live(HostTest):
    host = HOST

    def test_counts_equal_a_recording(self):
        recorded = count(HOST.query("report", "same"))
        self.assertEqual(recorded["io"], sum(WRITES.values()))
        self.assert_outcome("top", 0, "")
        self.assert_outcome("text", 0, "")
        for case in ("top", "piped", "text"):
            self.assertEqual(count(read_rows(case)), recorded, case)
        self.assertEqual(count(HOST.query("report", "stream")), recorded)

    def test_vms_have_names(self):
        for case in ("top", "piped"):
            for vm, writes in WRITES.items():
                self.assertEqual(count(r for r in read_rows(case) if r["vm"] == vm)["io"], writes)

    def test_perf_reads_the_stream(self):
        with open(HOST.results / "stream.dat", "rb") as stream:
            events = output("perf", "script", "-i", "-", "-F", "event", stdin=stream)
        self.assertEqual(events.count("kvm:kvm_pio:"), sum(WRITES.values()))

    def test_metrics(self):
        self.assert_outcome("metrics", 0, "")
        self.assertIn("\nkvmscope_lost_events_total 0\n", HOST.text("kvm.prom"))
        text = output(BUILD / "kvmscope-cli", "top", HOST.results / "once.dat", "--interval=3600",
                      "--format=prometheus")
        self.assertRegex(text, r'\nkvmscope_exits_total\{vm="once",pid="\d+",reason="io"\} 50\n')

    def test_stuck_vcpu_is_shown(self):
        self.assert_outcome("stuck", 0, "")
        last = read_rows("stuck")[-1]
        self.assertEqual((last["vm"], last["name"], last["samples"]), ("stuck", "io", "0"))
        self.assertGreater(int(last["open_ns"]), 1e9)

    def test_losses_are_marked(self):
        self.assert_outcome("lost", 0, "lost: ")
        self.assertNotIn("lost: 0.", HOST.text("lost.err"))
        self.assertGreater(int(HOST.query("info", "lost")[0]["lost_events"]), 0)

    def test_reader_that_leaves_ends_the_stream(self):
        self.assertIn("Events: ", HOST.text("left.err"))

    def test_halts_do_not_fire(self):
        self.assert_outcome("halt", 0, "No exit was that slow")
        self.assertFalse((HOST.results / "halt.dat").exists())

    def test_slow_exit_is_caught(self):
        self.assert_outcome("slow", 0, "Wrote slow.dat")
        slowest = HOST.query("exits", "slow", "--slowest=1")[0]
        start, duration = int(slowest["start_ns"]), int(slowest["duration_ns"])
        self.assertEqual((slowest["name"], slowest["tid"]), ("io", HOST.guests("slow")[1]["tid"]))
        self.assertGreaterEqual(duration, 1.5e9)
        tid, time = re.search(r"\nmark\t(\d+)\t(\d+)\n", HOST.text("slow.dat")).groups()
        self.assertEqual(tid, slowest["tid"])
        self.assertTrue(start < int(time) < start + duration)
        self.assertEqual(count(HOST.query("report", "slow"))["io"], 200 + 1)

    def test_several_slow_exits(self):
        self.assert_outcome("several", 0, "Wrote several-6.dat")
        for case in (f"several-{number}" for number in range(1, 7)):
            self.assertGreater(int(HOST.query("exits", case, "--slowest=1")[0]["duration_ns"]), 3e8)

    def test_killed_runs_stop_tracing_and_are_cleared_away(self):
        stopped = r"^(kvmscope-\d+-(live|flight|alarm)\n){3}other\n0\n0\n0\n$"
        self.assertRegex(HOST.text("after-kill.txt"), stopped)
        self.assert_outcome("next", 0, "")
        self.assertEqual(HOST.text("settings-before.txt"), HOST.text("settings-after.txt"))
        self.assertEqual(HOST.text("instances-left.txt"), "")

    def test_remedies(self):
        self.assert_outcome("no-kvm", 1, "modprobe kvm_intel")
        self.assert_outcome("no-rights", 1, "sudo")


if __name__ == "__main__":
    unittest.main()
