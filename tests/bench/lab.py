"""Builds the programs, writes the workloads, checks the answers and times commands."""
import csv
import io
import os
import statistics
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, Sequence

Command = Sequence[str | Path]
Figures = dict[str, float]

SUFFIXES = {"plain": ".trace.dat", "zstd": ".zstd.trace.dat", "perf": ".perf.data",
            "perf-pipe": ".pipe.perf.data"}


class Failure(Exception):
    """A program failed or gave a wrong answer, so there is nothing to measure."""


@dataclass(frozen=True)
class Recording:
    path: Path
    events: int
    exits: int


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def run(command: Command, environment: dict[str, str] | None = None) -> str:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True,
                          errors="replace",
                          env={**os.environ, "LC_ALL": "C.UTF-8", **(environment or {})})
    if done.returncode:
        raise Failure(f"{' '.join(map(str, command))} ended with status {done.returncode}:\n"
                      f"{done.stdout[-1000:]}{done.stderr[-1000:]}")
    return done.stdout


def parse_figures(text: str) -> Figures:
    """Reads lines of the form "name value"."""
    return {name: float(value) for name, value in map(str.split, text.splitlines())}


def medians(rounds: Sequence[Figures]) -> Figures:
    return {name: statistics.median(figures[name] for figures in rounds) for name in rounds[0]}


def read_csv(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def check_rows(command: Command, expected: list[dict[str, str]]) -> None:
    rows = list(csv.DictReader(io.StringIO(run([*command, "--format=csv"]))))
    key = next(iter(expected[0]))
    found = {row[key]: row for row in rows if row.get("samples") != "0"}
    for want in expected:
        got = found.pop(want[key], {})
        if any(value and got.get(column) != value for column, value in want.items()):
            raise Failure(f"{' '.join(map(str, command))}: expected {want}, found {got}")
    if found:
        raise Failure(f"{' '.join(map(str, command))}: unexpected rows {list(found)}")


class Lab:
    def __init__(self, build: Path, folder: Path, scale: float, rounds: int,
                 baseline: Path | None = None, real: Path | None = None) -> None:
        self.build = build
        self.folder = folder
        self.scale = scale
        self.rounds = rounds
        self.baseline = baseline
        self.real = real
        self.built: set[str] = set()
        self.recordings: dict[Path, Recording] = {}
        self.cli = self.program("kvmscope-cli")
        self.program("kvmscope-helper")

    def program(self, target: str) -> Path:
        if target not in self.built:
            say(f"Building {target}")
            run(["ninja", "-C", self.build, target])
            self.built.add(target)
        return self.build / target

    def recording(self, millions: int, container: str = "plain", mix: str = "full",
                  cpus: int = 2, vcpus: int = 4, shape: str = "",
                  is_checked: bool = True) -> Recording:
        """Writes the file unless the same generator already has, and checks our answers on it.

        A shape is one more option of the generator, such as "tasks=20".
        """
        events = round(millions * 1e6 * self.scale)
        stem = self.folder / f"{mix}-{events}-{cpus}-{vcpus}-{shape}".rstrip("-")
        path = Path(f"{stem}{SUFFIXES[container]}")
        if path not in self.recordings:
            generator = self.program("tests/bench/bench-workload")
            receipt = Path(f"{path}.size")
            if not (path.exists() and receipt.exists()
                    and receipt.stat().st_mtime > generator.stat().st_mtime):
                say(f"Writing {path.name}")
                receipt.unlink(missing_ok=True)
                receipt.write_text(run([generator, f"--events={events}", f"--cpus={cpus}",
                                        f"--vcpus={vcpus}", f"--mix={mix}",
                                        f"--formats={container}",
                                        *([f"--{shape}"] if shape else []), stem]))
                with path.open("rb") as file:
                    os.fsync(file.fileno())  # or writing it back would slow what is timed next
            if is_checked:
                self.check_answers(path, [])
            size = parse_figures(receipt.read_text())
            self.recordings[path] = Recording(path, int(size["events"]), int(size.get("exits", 0)))
        return self.recordings[path]

    def check_answers(self, path: Path, options: Sequence[str]) -> None:
        stem = path.with_name(path.name.split(".")[0])
        say(f"Checking the answers for {path.name}")
        if stem.name.startswith("memory-"):
            check_rows([self.cli, "c2c", path], read_csv(Path(f"{stem}.c2c.csv")))
            return
        check_rows([self.cli, "vcpus", path, *options], read_csv(Path(f"{stem}.vcpus.csv")))
        reports: dict[str, list[dict[str, str]]] = {}
        for row in read_csv(Path(f"{stem}.expected.csv")):
            reports.setdefault(row.pop("event"), []).append(row)
        for event, rows in reports.items():
            check_rows([self.cli, "report", path, "--event", event, *options], rows)

    def time(self, command: Command) -> Figures:
        """Its seconds and peak bytes."""
        result = self.folder / "time.txt"
        run([self.program("tests/bench/bench-time"), result, *command])
        return parse_figures(result.read_text())

    def race(self, *commands: Command) -> list[Figures]:
        """Each command's median seconds and peak bytes. They run in turn, after one warm-up."""
        rounds: list[list[Figures]] = [[] for _ in commands]
        for _ in range(self.rounds + 1):
            for command, figures in zip(commands, rounds):
                figures.append(self.time(command))
        return [medians(figures[1:]) for figures in rounds]

    def probe(self, target: str, recordings: Sequence[Recording],
              environment: dict[str, str] | None = None) -> list[Figures]:
        """The medians of the figures that a program prints about each recording."""
        program = self.program(target)
        return self.collect([[program, recording.path] for recording in recordings], environment)

    def collect(self, commands: Sequence[Command],
                environment: dict[str, str] | None = None) -> list[Figures]:
        """The medians of the figures that each command prints. They run in turn."""
        rounds = [[parse_figures(run(command, environment)) for command in commands]
                  for _ in range(self.rounds)]
        return [medians(figures) for figures in zip(*rounds)]


@contextmanager
def virtual_display() -> Iterator[dict[str, str]]:
    """Starts Xvfb, and gives the environment for a window on it."""
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset",
                           "-screen", "0", "2560x1440x24"],
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            number = server.stdout.readline().strip() if server.stdout else ""
            if not number:
                raise Failure("Xvfb did not start")
            yield {"DISPLAY": f":{number}", "GDK_BACKEND": "x11", "GTK_A11Y": "none",
                   "GSETTINGS_BACKEND": "memory"}
        finally:
            server.terminate()
