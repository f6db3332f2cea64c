"""The command findings, on real recordings and in each of its formats."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from html.parser import HTMLParser
from pathlib import Path

from scenes import CLI, DATA, MS, SOURCE, US, Scene, read_csv, read_findings, run, verdicts

SAMPLE = SOURCE / "data/sample.trace.dat"
CAUSES = DATA / "causes"
HOSTILE = "<b>&'$(x)\a"


def follow(command: str, folder: Path | None = None) -> list[dict[str, str]]:
    """Runs a finding's command in a shell, as a user would."""
    env = {**os.environ, "PATH": f"{CLI.parent}{os.pathsep}{os.environ['PATH']}"}
    return read_csv(
        subprocess.run(
            command + " --format csv",
            shell=True,
            env=env,
            cwd=folder,
            check=True,
            capture_output=True,
            text=True,
        ).stdout
    )


def with_hostile_task() -> str:
    scene = Scene()
    scene.vcpu.lose_cpu(20, 8 * MS, (HOSTILE, 500), 4 * MS)
    return scene.text()


class Page(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.tags: list[str] = []
        self.attributes: set[str] = set()
        self.text = ""
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.append(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data: str) -> None:
        self.text += data


class Recordings(unittest.TestCase):
    def test_planted_problems(self) -> None:
        planted = {
            "overcommit": "overcommit",
            "noisy-neighbour": "noisy-neighbour",
            "throttled": "throttled",
            "first-touch": "first-touch",
            "timer-polling": "emulated-clock",
            "nested": "nested",
        }
        for name, rule in planted.items():
            with self.subTest(name):
                self.assertEqual(
                    verdicts(read_findings(CAUSES / f"{name}.trace.dat")), [f"{rule} problem"]
                )

    def test_a_healthy_trace_says_so(self) -> None:
        self.assertEqual(
            run("findings", CAUSES / "healthy.trace.dat").stdout, "No problem found.\n"
        )

    def test_a_boot_is_neither_stuck_nor_balanced(self) -> None:
        self.assertEqual(
            verdicts(read_findings(SAMPLE)),
            [
                "pci-scan hint",
                "serial-console hint",
                "first-touch hint",
                "noisy-neighbour hint",
                "long-exit hint",
                "unpinned hint",
            ],
        )

    def test_other_architectures(self) -> None:
        self.assertIn(
            "serial-console problem", verdicts(read_findings(DATA / "arm64/known-6.12.trace.dat"))
        )
        self.assertEqual(
            verdicts(read_findings(DATA / "ppc/pseries-6.12.trace.dat"))[0], "overcommit problem"
        )

    def test_commands_lead_to_the_evidence(self) -> None:
        for row in read_findings(SAMPLE):
            with self.subTest(row["id"]):
                self.assertTrue(follow(row["command"]))
        (row,) = read_findings(CAUSES / "first-touch.trace.dat")
        self.assertEqual(
            [(r["name"], r["samples"]) for r in follow(row["command"])][0], ("npf / write", "10240")
        )
        self.assertIn("in 10240 exits", row["evidence"])
        (row,) = read_findings(DATA / "cases/died.txt")
        self.assertEqual([r["ending"] for r in follow(row["command"])], ["", "internal error"])


class Scope(unittest.TestCase):
    def test_range(self) -> None:
        self.assertEqual(
            verdicts(read_findings(SAMPLE, "--from=34.7", "--to=35.7"))[0], "serial-console problem"
        )
        self.assertNotIn("serial-console hint", verdicts(read_findings(SAMPLE, "--to=26")))

    def test_a_filter_changes_no_share(self) -> None:
        (whole,) = [row for row in read_findings(SAMPLE) if row["id"] == "serial-console"]
        for options in ["--reason=io"], ["--reason=io", "--min-duration=1"]:
            rows = {row["id"]: row for row in read_findings(SAMPLE, *options)}
            self.assertEqual(set(rows), {"pci-scan", "serial-console", "long-exit"})
            row = rows["serial-console"]
            self.assertEqual(row["evidence"], whole["evidence"])

    def test_a_vcpu_that_is_left_out_is_still_a_vcpu(self) -> None:
        (row,) = read_findings(DATA / "x86/known.trace.dat", "--tid=135")
        self.assertEqual((row["id"], row["tid"]), ("overcommit", "135"))

    def test_severity_keeps_the_ranks(self) -> None:
        path = CAUSES / "interrupts.trace.dat"
        for severity, wanted in ("problem", ("1", "noisy-neighbour")), (
            "hint",
            ("2", "halt-polling"),
        ):
            rows = read_findings(path, "--severity", severity)
            self.assertEqual([(row["rank"], row["id"]) for row in rows], [wanted])
        self.assertIn("problem, hint", run("findings", path, "--severity=bad", status=2).stderr)

    def test_what_was_not_checked(self) -> None:
        scene = Scene()
        scene.vcpu.repeat(200, MS, "MSR_WRITE", US)
        text = " ".join(run("findings", "-", text=scene.text()).stdout.split())
        for part in "in what could be checked", "-e sched_switch", "200 exits", "Record kvm_msr":
            self.assertIn(part, text)
        self.assertIn(
            "Record kvm_msr", run("findings", "-", "--format=csv", text=scene.text()).stderr
        )

    def test_exits_without_entries_have_no_cost(self) -> None:
        scene = Scene()
        scene.vcpu.repeat(200, 5 * US, "CPUID", US)
        text = "".join(line for line in scene.text().splitlines(True) if "kvm_exit" in line)
        (row,) = read_findings("-", text=text)
        self.assertEqual((row["id"], row["cost_ns"]), ("cpuid-loop", ""))

    def test_no_kvm_events(self) -> None:
        self.assertIn(
            "no KVM events", run("findings", DATA / "no-kvm/sched-only.trace.dat", status=1).stderr
        )


class Formats(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_json(self) -> None:
        (row,) = json.loads(run("findings", CAUSES / "throttled.trace.dat", "--format=json").stdout)
        self.assertEqual(
            list(row)[:10],
            [
                "rank",
                "id",
                "severity",
                "title",
                "evidence",
                "remedy",
                "cost_ns",
                "tid",
                "start_ns",
                "end_ns",
            ],
        )
        throttled = read_csv(run("vcpus", CAUSES / "throttled.trace.dat", "--format=csv").stdout)
        self.assertEqual(row["cost_ns"], sum(int(vcpu["throttled_ns"]) for vcpu in throttled))

    def test_trace_text_stays_text(self) -> None:
        shown = HOSTILE.replace("\a", "\\x07")
        self.assertIn(shown, run("findings", "-", text=with_hostile_task()).stdout)
        page = Page(run("findings", "-", "--format=html", text=with_hostile_task()).stdout)
        self.assertEqual(page.text.count(shown), 2)
        self.assertNotIn("b", page.tags)

    def test_commands_are_quoted(self) -> None:
        for name in "it's $(touch ran) here", "-dash":
            (self.folder / name).write_text(with_hostile_task())
            (row,) = read_csv(run("findings", "--format=csv", "-i", name, cwd=self.folder).stdout)
            self.assertEqual(follow(row["command"], self.folder)[0]["tid"], "500")
        self.assertFalse((self.folder / "ran").exists())

    def test_the_page_needs_no_other_file(self) -> None:
        path = self.folder / "page.html"
        run("findings", SAMPLE, "--format=html", "-o", path, "--from=20", "--vcpu=1")
        html = path.read_text()
        page = Page(html)
        self.assertFalse({"script", "link", "img", "a", "iframe", "object"} & set(page.tags))
        self.assertFalse({"src", "href"} & page.attributes)
        self.assertNotIn("url(", html)
        self.assertEqual([page.tags.count(tag) for tag in ("svg", "table")], [1, 4])
        for text in "serial port COM1", "console=hvc0", "--tid 125 --from 20.000000000", "Port I/O":
            self.assertIn(text, page.text)
        self.assertNotIn("tid 124", html.partition("<svg")[2].partition("</svg>")[0])

    def test_pages_of_odd_traces(self) -> None:
        for arguments in (
            [DATA / "cases/died.txt"],
            [DATA / "x86/exit-only.trace.dat"],
            [DATA / "x86/tsc.trace.dat"],
            [SAMPLE, "--from=99"],
            [SAMPLE, "--tid=1"],
        ):
            with self.subTest(arguments):
                self.assertTrue(
                    run("findings", *arguments, "--format=html").stdout.endswith("</html>\n")
                )

    def test_wrong_usage(self) -> None:
        trace = Path(shutil.copy(DATA / "cases/died.txt", self.folder))
        before = trace.read_bytes()
        run("findings", trace, "--format=html", "-o", trace, status=2)
        self.assertEqual(trace.read_bytes(), before)
        self.assertIn("--format html", run("findings", trace, "-o", "x", status=2).stderr)
        self.assertIn(
            "--columns", run("findings", trace, "--format=html", "--columns=id", status=2).stderr
        )
        self.assertIn("table, csv, json\n", run("report", trace, "--format=html", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
