"""Every command on recordings so large that all workers take part.

The small recordings of the other tests are often read by one worker alone, which shows no race.
"""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["KVS_TEST_BUILD_DIR"])
EVENTS = 100000


class Commands(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        for mix in "full", "memory":
            subprocess.run([BUILD / "tests/bench/bench-workload", f"--events={EVENTS}", "--cpus=4",
                            "--vcpus=8", f"--mix={mix}", cls.folder / mix],
                           check=True, stdout=subprocess.DEVNULL)
        (cls.folder / "exits.txt").write_text("".join(
            f"vcpu-{100 + i % 8} [00{i % 4}] 1.{2 * i:06}: kvm_exit: reason CPUID rip 0x{i:x}\n"
            f"vcpu-{100 + i % 8} [00{i % 4}] 1.{2 * i + 1:06}: kvm_entry: vcpu {i % 8}\n"
            for i in range(EVENTS // 4)))

    def run_cli(self, command: str, cpus: set[int]) -> bytes:
        result = subprocess.run([BUILD / "kvmscope-cli", *command.split()], cwd=self.folder,
                                capture_output=True,
                                preexec_fn=lambda: os.sched_setaffinity(0, cpus))
        self.assertEqual(result.returncode, 0, result.stderr.decode())
        return result.stdout

    def check(self, *commands: str) -> None:
        """Each command must succeed, and print the same with all workers as with one."""
        cpus = os.sched_getaffinity(0)
        if len(cpus) == 1:
            self.skipTest("needs two processors")
        for command in commands:
            with self.subTest(command):
                output = self.run_cli(command, cpus)
                self.assertGreater(output.count(b"\n"), 1)
                self.assertTrue(output == self.run_cli(command, {min(cpus)}), "the outputs differ")

    def test_readers(self) -> None:
        self.check("report full.trace.dat", "report full.zstd.trace.dat", "report full.perf.data",
                   "report exits.txt", "report full.trace.dat --reader=libtracecmd")

    def test_queries(self) -> None:
        self.check("info full.trace.dat", "vcpus full.trace.dat", "preemptors full.trace.dat",
                   "exits full.trace.dat --slowest=100", "histogram full.trace.dat",
                   "compare full.trace.dat full.perf.data",
                   "export full.trace.dat --vcpu=0 -o -")

    def test_events(self) -> None:
        self.check("events full.zstd.trace.dat --event=kvm_pio", "events exits.txt --limit=20000",
                   "events full.perf.data --event=kvm_exit --search=HLT",
                   "events full.trace.dat --where=port>0")

    def test_cache_lines(self) -> None:
        self.check("c2c memory.perf.data")


if __name__ == "__main__":
    unittest.main(verbosity=2)
