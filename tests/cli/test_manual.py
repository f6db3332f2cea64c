"""Runs the examples of the manual. A line "…" in their output stands for any lines."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(os.environ["KVS_TEST_SOURCE_DIR"])
PAGES = ["README.md", "docs/cli.md", "docs/findings.md", "docs/interrupts.md", "docs/live.md",
         "docs/sharing.md"]


def examples(page):
    for block in re.findall(r"```console\n(.*?)```", page.read_text(), re.S):
        yield from re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.M)


class Manual(unittest.TestCase):
    def test_examples(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "data").symlink_to(SOURCE / "data")
        (folder / "tests").symlink_to(SOURCE / "tests")
        shutil.copy(SOURCE / "data/sample.trace.dat", folder / "trace.dat")
        build = os.environ["KVS_TEST_BUILD_DIR"]
        (folder / "build").symlink_to(build)
        env = {**os.environ, "PATH": build + os.pathsep + os.environ["PATH"]}

        for page in PAGES:
            found = list(examples(SOURCE / page))
            self.assertTrue(found, page)
            for command, output in found:
                with self.subTest(page=page, command=command):
                    result = subprocess.run(
                        command, shell=True, cwd=folder, env=env, capture_output=True, text=True
                    )
                    self.assertEqual(result.returncode, 0, result.stderr)
                    pattern = "(?:.*\n)*".join(map(re.escape, output.split("…\n")))
                    self.assertTrue(re.fullmatch(pattern, result.stdout), result.stdout)


if __name__ == "__main__":
    unittest.main()
