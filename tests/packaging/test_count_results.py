#!/usr/bin/env python3
"""The count of tests that build-aux/test ends with."""

import json
import unittest

from project import SOURCE, run, scratch_folder

TAP = {"name": "c", "result": "OK", "stdout": "1..3\nok 1 /a\nok 2 /b\nok 3 /c\n"}
UNITTEST = {"name": "python", "result": "OK", "stderr": "Ran 5 tests in 1.0s\n\nOK\n"}


def count(*builds):
    folder = scratch_folder()
    logs = [folder / f"{number}.json" for number in range(len(builds))]
    for log, tests in zip(logs, builds):
        log.write_text("".join(json.dumps(test) + "\n" for test in tests))
    return run(SOURCE / "build-aux/count-results", *logs).stdout.splitlines()[-1]


class Counting(unittest.TestCase):
    def test_a_program_in_several_builds_counts_once(self):
        self.assertEqual(count([TAP], [TAP, UNITTEST], [UNITTEST]), "8 passed, 0 failed")

    def test_a_failure_in_one_build_counts(self):
        self.assertEqual(count([TAP, UNITTEST], [TAP | {"result": "FAIL"}], [TAP]),
                         "5 passed, 1 failed")

    def test_a_skip_in_one_build_takes_nothing_away(self):
        self.assertEqual(count([TAP | {"result": "SKIP"}], [TAP]), "3 passed, 0 failed")


if __name__ == "__main__":
    unittest.main()
