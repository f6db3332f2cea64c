"""A trace that is larger than the memory limit gives the same answers from a temporary file."""

import os
import resource
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["KVS_TEST_BUILD_DIR"])
CLI = BUILD / "kvmscope-cli"
IS_SANITIZED = b"san.so" in CLI.read_bytes()
MIB = 1 << 20


def run(*args, limit=None, **kwargs):
    def set_limit():
        resource.setrlimit(limit[0], (limit[1], limit[1]))

    return subprocess.run(
        [CLI, *args], capture_output=True, timeout=300, preexec_fn=limit and set_limit, **kwargs
    )


def simulate(stem, *options):
    subprocess.run(
        [BUILD / "tests/bench/bench-workload", "--formats", "plain", *options, stem],
        check=True,
        stdout=subprocess.DEVNULL,
    )
    return f"{stem}.trace.dat"


class MemoryLimit(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.trace = simulate(cls.folder / "host", "--events", "2500000", "--tasks", "50")

    def test_every_answer_is_the_same(self):
        for command in (
            ["report"],
            ["report", "--by", "cpu,reason", "--min-duration", "2us"],
            ["report", "--event", "interrupt"],
            ["ipis", "--list"],
            ["report", "--event", "msr"],
            ["vcpus"],
            ["vcpus", "--reason", "MSR_WRITE"],
            ["exits", "--min-duration", "200us"],
            ["histogram"],
            ["preemptors"],
            ["findings"],
        ):
            with self.subTest(command):
                whole = run(*command, self.trace, "--format=csv")
                limited = run(*command, self.trace, "--format=csv", "--memory-limit=1M")
                self.assertEqual((whole.returncode, limited.returncode), (0, 0), limited.stderr)
                self.assertGreater(whole.stdout.count(b"\n"), 1)
                self.assertEqual(limited.stdout, whole.stdout)

    def test_the_file_has_no_name(self):
        folder = self.folder / "temporary"
        folder.mkdir()
        environment = {**os.environ, "TMPDIR": folder}
        result = run("report", self.trace, "--memory-limit=1M", env=environment)
        self.assertEqual(result.returncode, 0)
        self.assertEqual(list(folder.iterdir()), [])

    def test_a_missing_folder_is_named(self):
        environment = {**os.environ, "TMPDIR": self.folder / "absent"}
        self.assertEqual(run("report", self.trace, env=environment).returncode, 0)
        result = run("report", self.trace, "--memory-limit=1M", env=environment)
        self.assertEqual((result.returncode, result.stdout), (1, b""))
        self.assertIn(b"Cannot make a temporary file in", result.stderr)

    def test_a_full_disk_is_named(self):
        for room in (MIB // 8, 12 * MIB):
            limit = resource.RLIMIT_FSIZE, room
            result = run("report", self.trace, "--memory-limit=1M", limit=limit)
            self.assertEqual((result.returncode, result.stdout), (1, b""))
            self.assertIn(b"Cannot write a temporary file: File too large", result.stderr)

    def check_in_address_space(self, space, *args):
        two_cpus = set(sorted(os.sched_getaffinity(0))[:2])
        self.addCleanup(os.sched_setaffinity, 0, os.sched_getaffinity(0))
        os.sched_setaffinity(0, two_cpus)
        limited = run(*args, limit=(resource.RLIMIT_AS, space))
        self.assertEqual(limited.returncode, 0, limited.stderr)
        self.assertEqual(limited.stdout, run(*args).stdout)

    @unittest.skipIf(IS_SANITIZED, "a sanitizer needs all of the address space")
    def test_address_space_is_a_limit_too(self):
        # At 20 bytes each, these exits alone would take all of it.
        space = 80 * MIB
        trace = simulate(self.folder / "exits", "--events", str(space // 20 * 2), "--mix", "exits")
        self.check_in_address_space(space, "report", trace)

    @unittest.skipIf(IS_SANITIZED, "a sanitizer needs all of the address space")
    def test_interrupts_stay_within_the_limit(self):
        # Over a quarter of these go to the interrupt log, where they alone would take all of it.
        space = 80 * MIB
        trace = simulate(self.folder / "storm", "--events", str(space // 32 * 4))
        self.check_in_address_space(space, "report", "--event", "interrupt", trace)

    def test_sizes(self):
        small = Path(os.environ["KVS_TEST_SOURCE_DIR"], "tests/data/x86/known.trace.dat")
        for size in ("256M", "1.5g", "2 GiB", "64MB", "1048576"):
            self.assertEqual(run("info", small, "--memory-limit", size).returncode, 0, size)
        for size in ("", "256", "1023k", "-1G", "nan", "2X", "1Gi", "1e30G", "1,5G"):
            result = run("info", small, "--memory-limit", size)
            self.assertEqual(result.returncode, 2, size)
            self.assertIn(b"for --memory-limit. Give one of 1M or more", result.stderr)


if __name__ == "__main__":
    unittest.main()
