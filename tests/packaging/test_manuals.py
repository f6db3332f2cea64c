#!/usr/bin/env python3
"""Every command and option that --help lists is in the man pages and is completed by bash."""

import os
import re
import unittest

from project import CLI, GUI, SOURCE, needs_gui, run

# Does what bash does on Tab, with the words of the command line as arguments.
COMPLETE = """
source /usr/share/bash-completion/bash_completion
source "$0"
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE="$*"
COMP_POINT=${#COMP_LINE}
_kvmscope "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
printf '%s\\n' "${COMPREPLY[@]}"
"""


def commands():
    found = re.findall(r"^  ([a-z][a-z0-9]*)  ", run(CLI, "--help").stdout, re.MULTILINE)
    assert {"report", "info", "vcpus"} <= set(found), found
    return found


def options(*command):
    spellings = re.findall(
        r"^ +(?:(-\S), )?(--[\w-]+)", run(*command, "--help").stdout, re.MULTILINE
    )
    found = {spelling for pair in spellings for spelling in pair if spelling}
    assert "--help" in found, found
    return found


def man_sections(page):
    """Maps each heading to the options that have an entry of their own below it."""
    source = (SOURCE / "data/man" / page).read_text().replace("\\-", "-")
    parts = re.split(r"^\.S[HS] (.*)\n", source, flags=re.MULTILINE)
    return {
        heading.strip('"'): set(
            re.findall(
                r"(?<![\w-])--?[\w?][\w-]*",
                " ".join(re.findall(r"^\.TP\n(.*)", body, re.MULTILINE)),
            )
        )
        for heading, body in zip(parts[1::2], parts[2::2])
    }


def complete(*words):
    script = SOURCE / "data/kvmscope-cli.bash"
    return set(
        run(
            "bash",
            "-c",
            COMPLETE,
            script,
            *words,
            cwd=SOURCE / "data",
            env=dict(os.environ, HOME="/nonexistent")
        ).stdout.split()
    )


class ManPages(unittest.TestCase):
    def test_markup(self):
        run("mandoc", "-T", "lint", "-W", "warning", *SOURCE.glob("data/man/*.1"))

    def test_cli_options(self):
        sections = man_sections("kvmscope-cli.1")
        shared = set().union(
            *(found for heading, found in sections.items() if heading not in commands())
        )
        existing = options(CLI, "report") | {"--version"}
        for command in commands():
            with self.subTest(command):
                self.assertIn(command, sections)
                self.assertEqual(
                    options(CLI, command) - sections[command] - shared, set(), "undocumented"
                )
                self.assertEqual(
                    sections[command] - options(CLI, command), set(), "documented, but unknown"
                )
            existing |= options(CLI, command)
        self.assertEqual(shared - existing, set(), "documented, but unknown")

    @needs_gui
    def test_window_options(self):
        self.assertEqual(man_sections("kvmscope.1")["OPTIONS"], options(GUI))


class Completion(unittest.TestCase):
    def assert_completes_options(self, *command):
        self.assertEqual(
            complete(*command, "--"),
            {option for option in options(*command) if option.startswith("--")},
        )

    def test_commands(self):
        self.assertEqual(complete(CLI, ""), {*commands(), "--help", "--version"})
        self.assertEqual(complete(CLI, "rep"), {"report"})

    def test_cli_options(self):
        for command in commands():
            self.assert_completes_options(CLI, command)

    @needs_gui
    def test_window_options(self):
        self.assert_completes_options(GUI)

    def test_values(self):
        self.assertEqual(complete(CLI, "report", "--format", ""), {"table", "csv", "json"})
        self.assertEqual(complete(CLI, "report", "--event=m"), {"mmio", "msr"})
        self.assertEqual(complete(CLI, "report", "--by", "vm,de"), {"vm,detail", "vm,device"})
        self.assertEqual(complete(CLI, "report", "--from", ""), set())

    def test_columns(self):
        sample = SOURCE / "data/sample.trace.dat"
        for command in "report", "vcpus", "exits", "histogram", "preemptors", "events", "findings":
            header = run(CLI, command, sample, "--to=1", "--format=csv").stdout.splitlines()[0]
            self.assertEqual(complete(CLI, command, "--columns", ""), set(header.split(",")))

    def test_files(self):
        for words in (["report"], ["report", "-i"], ["report", "--no-idle"], ["record", "-o"]):
            self.assertEqual(complete(CLI, *words, "samp"), {"sample.trace.dat"})


if __name__ == "__main__":
    unittest.main()
