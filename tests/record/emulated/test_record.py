#!/usr/bin/env python3
"""Checks the recordings that record.init makes in an emulated KVM host."""

import subprocess
import unittest

from emulated_host import Host, HostTest, output

HOST = Host("record")
RESULTS, text, query, guests = HOST.results, HOST.text, HOST.query, HOST.guests


def setUpModule():
    HOST.run(["perf", "chrt"], {})


def identities(vcpus):
    return sorted((vcpu["pid"], vcpu["tid"], vcpu["vcpu"]) for vcpu in vcpus)


class Recording(HostTest):
    host = HOST

    def assert_vcpus(self, case, expected):
        self.assertTrue(expected)
        self.assertEqual(identities(query("vcpus", case)), identities(expected))

    def assert_known_counts(self, case):
        self.assert_vcpus(case, guests(case))
        for vcpu in guests(case):
            rows = query(
                "report", case, "--event=ioport", "--pid", vcpu["pid"], "--vcpu", vcpu["vcpu"]
            )
            self.assertEqual(
                [(row["name"], row["samples"]) for row in rows], [("0x3f8:POUT", vcpu["writes"])]
            )

    def vm_names(self, case):
        return " ".join(row["label"] for row in query("report", case, "--by=vm"))

    def test_vms_that_come_and_go(self):
        self.assert_outcome("known", 0, "lost: 0, vCPUs: 5, VMs: 2.")
        self.assert_known_counts("known")
        self.assertRegex(self.vm_names("known"), r"alpha.*beta")

    def test_time_is_explained(self):
        for vcpu in query("vcpus", "known"):
            for part in ("kvm_ns", "vmm_ns", "preempted_ns", "asleep_ns", "wakeup_ns"):
                self.assertNotEqual(vcpu[part], "")

    def test_presets(self):
        def events(case):
            self.assert_outcome(case, 0, "lost: 0, vCPUs: 2, VMs: 1.")
            self.assert_known_counts(case)
            return {row["event"] for row in query("events", case)}

        handlers = {"local_timer_entry", "local_timer_exit", "softirq_entry", "softirq_exit"}
        lean, full = events("preset-lean"), events("preset-full")
        self.assertIn("sched_waking", lean & full)
        self.assertEqual(handlers & lean, set())
        self.assertEqual(handlers & full, handlers)

    def test_only_failed_emulation_is_recorded(self):
        self.assertEqual(text("filter.csv"), "(failed != 0)\n")

    def test_trace_cmd_opens_it(self):
        report = subprocess.run(
            ["trace-cmd", "report", "-N", "-i", RESULTS / "known.dat"],
            check=True,
            capture_output=True,
            text=True,
        )
        self.assertEqual(report.stdout.count(" kvm_pio: "), 601 + 303)
        self.assertNotIn("option", report.stderr)

    def test_earlier_file_is_kept(self):
        self.assertEqual(text("known.dat.old"), "earlier\n")

    def test_other_tracing_is_undisturbed(self):
        self.assertEqual(text("settings-before.txt"), text("settings-after.txt"))
        self.assertIn("earlier marker", text("top-buffer.txt"))
        self.assertEqual(text("top-buffer.txt").count("reason KVM_EXIT_IO"), 601 + 303)
        self.assertEqual(text("other-buffer.txt").count(" kvm_pio: "), 601 + 303)

    def test_nothing_is_left_behind(self):
        self.assertEqual(int(text("killed.status")), 128 + 9)
        self.assertEqual(text("instances-left.txt"), "")

    def test_lost_events(self):
        self.assert_outcome("lost", 0, "Events were lost")
        self.assertNotIn("lost: 0,", text("lost.err"))

    def test_full_disk(self):
        self.assert_outcome("full", 1, "No space left on device")
        self.assertEqual(
            text("full.txt").split(), "==> /small/full.dat <== earlier ==> /dev/null <==".split()
        )

    def test_duration(self):
        self.assert_outcome("duration", 0, "vCPUs: 2, VMs: 1.")
        self.assert_vcpus("duration", guests("steady"))
        self.assertIn("steady", self.vm_names("duration"))

    def test_pid_of_a_running_vm(self):
        self.assert_outcome("pid-running", 0, "vCPUs: 2, VMs: 1.")
        self.assert_vcpus("pid-running", guests("steady"))

    def test_pid_follows_new_threads(self):
        self.assert_outcome("pid", 0, "vCPUs: 2, VMs: 1.")
        self.assert_known_counts("pid")
        self.assertIn("chosen", self.vm_names("pid"))

    def test_ctrl_c(self):
        self.assert_outcome("interrupt", 0, "Wrote interrupt.dat")
        self.assert_vcpus("interrupt", guests("steady"))

    def test_remedies(self):
        self.assert_outcome("no-kvm", 1, "modprobe kvm_intel")
        self.assert_outcome("no-trace-cmd", 1, "apt install trace-cmd")
        self.assert_outcome("no-rights", 1, "sudo")
        self.assert_outcome("memory", 1, "This CPU cannot sample memory")

    def test_perf_is_driven(self):
        def sampled_processes(case):
            self.assert_outcome(case, 0, f"Wrote {case}.dat")
            return set(
                output("perf", "script", "-f", "-F", "pid", "-i", RESULTS / f"{case}.dat").split()
            )

        self.assertGreater(len(sampled_processes("timer-all")), 1)
        self.assertEqual(sampled_processes("timer-command"), {guests("timer-command")[0]["pid"]})


if __name__ == "__main__":
    unittest.main()
