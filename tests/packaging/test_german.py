#!/usr/bin/env python3
"""Under a German locale, what people read is translated and what programs read is not."""

import os
import unittest

from project import CLI, SAMPLE, SOURCE, german_locale, run

GERMAN = os.environ | german_locale()
LOST = SOURCE / "tests/data/x86/lost.trace.dat"


class Catalogue(unittest.TestCase):
    def test_is_well_formed(self):
        run("msgfmt", "--check", "--output-file=/dev/null", SOURCE / "po/de.po")

    def test_covers_the_template(self):
        run("msgcmp", SOURCE / "po/de.po", SOURCE / "po/kvmscope.pot")


class CommandLine(unittest.TestCase):
    def test_help_and_tables(self):
        self.assertIn("Befehle:", run(CLI, "--help", env=GERMAN).stdout)
        self.assertIn("Nur diese Threads", run(CLI, "report", "--help", env=GERMAN).stdout)
        self.assertRegex(
            run(CLI, "report", SAMPLE, env=GERMAN).stdout, r"(?s)Mittel.*Gesamtzeit: \d+,\d\d"
        )

    def test_notes_and_errors(self):
        self.assertIn(
            "Ereignisse gingen beim Aufzeichnen verloren",
            run(CLI, "report", LOST, env=GERMAN).stderr,
        )
        self.assertIn(
            "Die Datei ist leer", run(CLI, "report", "-", input="", env=GERMAN, status=1).stderr
        )

    def assert_unchanged(self, *arguments):
        expected = run(CLI, *arguments).stdout
        self.assertGreater(len(expected.splitlines()), 1)
        self.assertEqual(run(CLI, *arguments, env=GERMAN).stdout, expected, arguments)

    def test_csv_and_json(self):
        for arguments in (
            ["report", SAMPLE],
            ["report", SAMPLE, "--by=device,vcpu,cpu", "--from=17.5", "--min-duration=1.5us"],
            ["report", LOST, "--by=vcpu,detail"],
            ["info", LOST],
            ["vcpus", SAMPLE],
            ["exits", SAMPLE, "--slowest=50"],
            ["histogram", SAMPLE],
            ["findings", SAMPLE],
            ["preemptors", SAMPLE],
            ["compare", SAMPLE, LOST],
            ["events", LOST, "--limit=500"],
        ):
            for output_format in ("csv", "json"):
                self.assert_unchanged(*arguments, "--format", output_format)

    def test_perfetto_export(self):
        self.assert_unchanged("export", LOST, "-o", "-")


if __name__ == "__main__":
    unittest.main()
