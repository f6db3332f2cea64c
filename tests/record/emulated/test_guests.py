#!/usr/bin/env python3
"""Checks both ways of recording a guest with its host: trace-cmd's agent, and the TSC offsets."""

import re
import unittest
from pathlib import Path

import emulated_host
from emulated_host import BUILD, HERE, WORK, Host, HostTest, output

HOST = Host("guests")


def setUpModule():
    kernel = emulated_host.fetch_kernel()
    # The agent's pthread_exit () loads this library.
    unwinder = Path("/lib/x86_64-linux-gnu/libgcc_s.so.1")
    initrd = emulated_host.make_initrd(
        WORK / "guest",
        kernel,
        HERE / "guest.init",
        [Path("/usr/bin/trace-cmd"), Path("/usr/bin/dd")],
        {str(unwinder.relative_to("/")): unwinder},
    )
    HOST.run(
        ["qemu-system-x86_64"],
        {
            "guest/vmlinuz": next(kernel.glob("boot/vmlinuz-*")),
            "guest/initrd": initrd,
            str(unwinder.relative_to("/")): unwinder,
            "usr/share/qemu/bios-256k.bin": Path("/usr/share/seabios/bios-256k.bin"),
            "usr/share/qemu/kvmvapic.bin": Path("/usr/share/qemu/kvmvapic.bin"),
            "usr/share/qemu/linuxboot_dma.bin": Path("/usr/share/qemu/linuxboot_dma.bin"),
        },
        threads="multi",
    )


class Guests(HostTest):
    host = HOST

    def assert_lined_up(self, case, guest):
        option = f"--guest={HOST.results / guest}"
        rows = HOST.query("report", case, option, "--detail=0x80:POUT", "--guest-task=porter")
        self.assertEqual([row["samples"] for row in rows], ["20"])
        notes = output(BUILD / "kvmscope-cli", "info", HOST.results / f"{case}.dat", option)
        self.assertRegex(notes, r"\b100(\.0+)?%")

    def test_agent(self):
        self.assert_outcome("agent", 0, "Wrote agent-demo.dat")
        self.assert_lined_up("agent", "agent-demo.dat")

    def test_tsc_offsets(self):
        self.assert_outcome("tsc", 0, "vCPUs: 1, VMs: 1.")
        self.assert_lined_up("tsc", "tsc-guest.txt.gz")

    def test_offsets_of_a_vm_that_has_ended(self):
        self.assert_outcome("come-and-go", 0, "vCPUs: 2, VMs: 1.")
        stored = re.findall(r"\ntsc\t(\d+)\t(\d+)\t", HOST.text("come-and-go.dat"))
        vcpus = HOST.guests("come-and-go")
        self.assertEqual(stored, sorted((vcpu["pid"], vcpu["vcpu"]) for vcpu in vcpus))

    def test_remedies(self):
        self.assert_outcome("unknown", 1, "No running VM is named “nobody”")
        self.assert_outcome("no-agent", 1, "trace-cmd agent")

    def test_nothing_is_left_behind(self):
        self.assertEqual(HOST.text("instances-left.txt"), "")
        self.assertIn("[local]", HOST.text("top-clock.txt"))


if __name__ == "__main__":
    unittest.main()
