"""Runs the examples of docs/events.md, which need a build with Python."""

import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))
import test_manual  # noqa: E402

if __name__ == "__main__":
    test_manual.PAGES[:] = ["docs/events.md"]
    unittest.main(test_manual)
