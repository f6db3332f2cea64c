"""Measures kvmscope beside perf and KernelShark, and prints the results as a Markdown table.

The exit status is 1 if an answer is wrong, a program fails or a target is missed.
"""
import argparse
import csv
import os
import platform
import re
import sys
import tempfile
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Callable, Iterator

import limits
import shapes
from lab import Command, Failure, Figures, Lab, Recording
from lab import parse_figures, run, say, virtual_display
from printing import race_events, race_exits

FRAME_MS = 1000 / 60


@dataclass(frozen=True)
class Row:
    measure: str
    figures: str
    value: float
    unit: str
    target: float | None = None
    aim: float | None = None
    more_is_better: bool = False

    def reaches(self, bound: float) -> bool:
        return self.value >= bound if self.more_is_better else self.value <= bound

    def is_missed(self) -> bool:
        return self.target is not None and not self.reaches(self.target)

    def cells(self) -> list[str]:
        sign = "≥" if self.more_is_better else "≤"
        bounds = [f"{sign} {bound:.3g}" if bound else "" for bound in (self.target, self.aim)]
        verdict = "" if self.target is None else "**missed**" if self.is_missed() else "met"
        if self.aim and self.reaches(self.aim):
            verdict = "aim met"
        value = f"{self.value:.3g}" if self.value < 1000 else f"{self.value:.0f}"
        return [self.measure, self.figures, f"{value} {self.unit}", *bounds, verdict]


def amount(events: int) -> str:
    return f"{events / 1e6:.3g} M"


def seconds(first: Figures, second: Figures) -> str:
    return f"{first['seconds']:.3f} s against {second['seconds']:.3f} s"


def mebibytes(figures: Figures) -> str:
    return f"{figures['bytes'] / 2**20:.0f} MiB"


def speed_row(title: str, ours: Figures, peer: Figures,
              target: float | None = None, aim: float | None = None) -> Row:
    return Row(title, seconds(ours, peer), peer["seconds"] / ours["seconds"], "× as fast",
               target, aim, more_is_better=True)


def memory_row(ours: Figures, peer: Figures, target: float | None = None) -> Row:
    return Row("Its memory", f"{mebibytes(ours)} against {mebibytes(peer)}",
               ours["bytes"] / peer["bytes"], "of the peer's", target)


def measure_report(lab: Lab) -> Iterator[Row]:
    file = lab.recording(4, "perf")
    perf: Command = ["perf", "kvm", "-i", file.path, "stat", "report"]
    ours, peer = lab.race([lab.cli, "report", file.path], perf)
    yield speed_row(f"`report` against `perf kvm stat report`, {amount(file.events)} samples",
                    ours, peer, 4, 10)
    yield memory_row(ours, peer, 1 / 3)


def measure_load(lab: Lab) -> Iterator[Row]:
    for container, target, aim in (("plain", 8, 20), ("zstd", 15, 40)):
        file = lab.recording(7, container)
        kshark: Command = [lab.program("tests/bench/bench-kshark"), file.path]
        if parse_figures(run(kshark))["events"] != file.events:
            raise Failure(f"KernelShark does not find every event of {file.path}")
        ours, peer = lab.race([lab.cli, "vcpus", file.path], kshark)
        yield speed_row(f"`vcpus` against KernelShark's loader, {amount(file.events)} events, "
                        f"{container}", ours, peer, target, aim)
        yield memory_row(ours, peer, 1 / 4)
        window, = lab.probe("tests/bench/bench-query", [file])
        yield speed_row("The window's load of that file, with the timeline's summaries",
                        {"seconds": window["window_load_ms"] / 1000}, peer)


def measure_growth(lab: Lab) -> Iterator[Row]:
    small, large = lab.recording(10), lab.recording(100)
    few, many = lab.race([lab.cli, "vcpus", small.path], [lab.cli, "vcpus", large.path])
    yield Row(f"{amount(large.events)} events against {amount(small.events)}", seconds(many, few),
              many["seconds"] / few["seconds"], "× the time", 12, 10)
    yield Row(f"Memory at {large.events / large.exits:.0f} events per exit", mebibytes(many),
              many["bytes"] / large.events, "bytes per event", 20, 8)
    exits = lab.recording(100, mix="exits")
    only, = lab.race([lab.cli, "vcpus", exits.path])
    yield Row(f"Memory for {amount(exits.events)} exits and entries", mebibytes(only),
              only["bytes"] / exits.exits, "bytes per exit", 80, 40)


def measure_width(lab: Lab) -> Iterator[Row]:
    small, large = lab.recording(10), lab.recording(10, cpus=256, vcpus=1024)
    narrow, wide = lab.race([lab.cli, "vcpus", small.path], [lab.cli, "vcpus", large.path])
    yield Row(f"256 CPUs and 1,024 vCPUs against 2 and 4, {amount(large.events)} events",
              seconds(wide, narrow), wide["seconds"] / narrow["seconds"], "× the time", 2, 1)


def measure_interrupts(lab: Lab) -> Iterator[Row]:
    small, large = lab.recording(1, mix="interrupts"), lab.recording(10, mix="interrupts")
    report: Command = [lab.cli, "report", "--event", "interrupt"]
    plain, few, many = lab.race([lab.cli, "report", large.path], [*report, small.path],
                                [*report, large.path])
    yield Row(f"The report `interrupt` against a plain one, {amount(large.events)} events",
              seconds(many, plain), many["seconds"] / plain["seconds"], "× the time", 1.5)
    yield Row(f"The same report against that of {amount(small.events)} events", seconds(many, few),
              many["seconds"] / few["seconds"], "× the time", 12, 10)
    storm = lab.recording(10)
    plain, many = lab.race([lab.cli, "report", storm.path], [*report, storm.path])
    yield Row("The same report against a plain one, with more interrupts than exits",
              seconds(many, plain), many["seconds"] / plain["seconds"], "× the time")


def measure_findings(lab: Lab) -> Iterator[Row]:
    files = {"4 vCPUs": lab.recording(100), "1,024 vCPUs": lab.recording(10, cpus=256, vcpus=1024)}
    for (width, file), query in zip(files.items(),
                                    lab.probe("tests/bench/bench-query", list(files.values()))):
        yield Row(f"Findings against the load, {amount(file.events)} events, {width}",
                  f"{query['findings_ms']:.0f} ms against {query['load_ms']:.0f} ms",
                  query["findings_ms"] / query["load_ms"], "× the time", 0.5)


def crowded(lab: Lab, millions: int, mix: str = "full") -> Recording:
    """With enough vCPUs to fill the window with lanes of the least height."""
    return lab.recording(millions, mix=mix, cpus=8, vcpus=24)


@cache
def probe_window(lab: Lab) -> Figures:
    with virtual_display() as environment:
        return lab.probe("tests/ui/bench-window", [crowded(lab, 100)], environment)[0]


def measure_modes(lab: Lab, mix: str, host: str) -> Iterator[Row]:
    files = crowded(lab, 1, mix), crowded(lab, 100, mix)
    figures, = lab.collect([[lab.program("tests/ui/bench-paint"), *(file.path for file in files)]])
    small, large = (amount(file.events) for file in files)
    for mode in "shares", "rate", "durations":
        least, most = figures[f"small_{mode}_ms"], figures[f"large_{mode}_ms"]
        yield Row(f"Painting the {mode} of {host} at the worst zoom, {large} events",
                  f"{most:.2f} ms", most / FRAME_MS, "frames", 1, 0.5)
        yield Row(f"The same against {small} events", f"{most:.2f} ms against {least:.2f} ms",
                  most / least, "× the time", 1.5)
    yield Row("Preparing those durations on a worker, for each new filter", "",
              figures["prepare_durations_ms"], "ms")


def measure_paint(lab: Lab) -> Iterator[Row]:
    yield from measure_modes(lab, "full", "a busy host")


def measure_idle(lab: Lab) -> Iterator[Row]:
    yield from measure_modes(lab, "idle", "a 99% idle host")


def measure_range(lab: Lab) -> Iterator[Row]:
    file = lab.recording(100)
    query, = lab.probe("tests/bench/bench-query", [file])
    yield Row(f"Counts, sums and extremes of a new range, {amount(file.events)} events",
              f"{query['range_ms']:.2f} ms", query["range_ms"] / FRAME_MS, "frames", 3, 1)
    yield Row("Its exact percentiles, from a worker", "", query["percentiles_ms"], "ms")
    yield Row("The window's load of that file, with the timeline's summaries",
              f"{query['load_ms'] / 1000:.3f} s without them", query["window_load_ms"] / 1000, "s")


def measure_stall(lab: Lab) -> Iterator[Row]:
    stalls = {name.split("_")[1]: value for name, value in probe_window(lab).items()
              if name.startswith("stall_")}
    yield Row(f"Longest main-loop stall, {amount(crowded(lab, 100).events)} events",
              ", ".join(f"{name} {value:.0f} ms" for name, value in stalls.items()),
              max(stalls.values()) / FRAME_MS, "frames", 3, 1)


def measure_live(lab: Lab) -> Iterator[Row]:
    def top(file: Recording) -> Command:
        script = 'cat "$1" | taskset -c 0 "$0" top - --format=csv'
        return ["sh", "-c", script, lab.cli, file.path]

    small, large = lab.recording(4, "perf-pipe"), lab.recording(20, "perf-pipe")
    rows = csv.DictReader(run(top(large)).splitlines())
    if sum(int(row["samples"]) + int(row["unpaired"]) for row in rows) != large.exits:
        raise Failure(f"top does not count every exit of {large.path}")
    few, many = lab.race(top(small), top(large))
    yield Row(f"`top -` on one core, {amount(large.events)} events through a pipe",
              f"{many['seconds']:.3f} s", large.events / many["seconds"] / 1e6, "M events/s", 5, 10,
              more_is_better=True)
    yield Row(f"Its memory against that for {amount(small.events)} events",
              f"{mebibytes(many)} against {mebibytes(few)}", many["bytes"] / few["bytes"], "×")
    with virtual_display() as environment:
        window, = lab.probe("tests/ui/bench-window", [small],
                            {**environment, "KVS_BENCH_LIVE": "1"})
    yield Row(f"Longest main-loop stall of the live window, {amount(small.events)} events in 10 s",
              f"{window['stall_live_ms']:.0f} ms", window["stall_live_ms"] / FRAME_MS, "frames",
              3, 1)


def measure_c2c(lab: Lab) -> Iterator[Row]:
    file = lab.recording(2, "perf", mix="memory", cpus=8, vcpus=16)
    perf: Command = ["perf", "c2c", "report", "--stdio", "-i", file.path]
    ours, peer = lab.race([lab.cli, "c2c", file.path], perf)
    yield speed_row(f"`c2c` against `perf c2c report --stdio`, {amount(file.events)} samples",
                    ours, peer, 3)
    yield memory_row(ours, peer)


def as_rows(measure: Callable[[Lab], Iterator[shapes.Result]]) -> Callable[[Lab], Iterator[Row]]:
    return lambda lab: (Row(*result) for result in measure(lab))


def events_row(lab: Lab, trace: Path) -> Row:
    events, ours, peer = race_events(lab, trace)
    return speed_row(f"`events` against `trace-cmd report -N`, {amount(events)} events",
                     ours, peer, 1.5, 4)


def exits_row(lab: Lab, trace: Path) -> Row:
    exits, table, as_csv = race_exits(lab, trace)
    return Row(f"`exits` as a table against its CSV, {amount(exits)} exits", seconds(table, as_csv),
               table["seconds"] / as_csv["seconds"], "× the time", 2, 1)


def measure_printing(lab: Lab) -> Iterator[Row]:
    yield events_row(lab, lab.recording(2).path)
    yield exits_row(lab, lab.recording(7).path)


def find_real(folder: Path, pattern: str) -> Path:
    if not (found := sorted(folder.glob(pattern))):
        raise Failure(f"{folder} has no {pattern}")
    return found[0]


def measure_real(lab: Lab) -> Iterator[Row]:
    if not lab.real:
        say("Skipped: it needs --real")
        return
    data, dat = find_real(lab.real, "*perf.data"), find_real(lab.real, "*trace.dat")
    perf: Command = ["perf", "kvm", "-i", data, "stat", "report"]
    ours, peer = lab.race([lab.cli, "report", data], perf)
    yield speed_row("Real: `report` against `perf kvm stat report`", ours, peer, 5, 8)
    yield memory_row(ours, peer, 1 / 3)
    for compression, target, aim in ("none", 10, 20), ("zstd", 20, 40):
        copy = lab.folder / f"real-{compression}.dat"
        run(["trace-cmd", "convert", "--file-version=7", f"--compression={compression}",
             "-i", dat, "-o", copy])
        kshark: Command = [lab.program("tests/bench/bench-kshark"), copy]
        ours, peer = lab.race([lab.cli, "vcpus", copy], kshark)
        yield speed_row(f"Real: `vcpus` against KernelShark's loader, compression {compression}",
                        ours, peer, target, aim)
        yield memory_row(ours, peer, 1 / 4)
    for row in events_row(lab, dat), exits_row(lab, dat):
        yield replace(row, measure=f"Real: {row.measure}")
    if lab.baseline:
        yield Row(*shapes.race_text(lab, lab.baseline, dat, "the real recording"))


def measure_window(lab: Lab) -> Iterator[Row]:
    file, figures = crowded(lab, 100), probe_window(lab)
    yield Row(f"The window's first lanes, {amount(file.events)} events",
              f"all of them after {figures['whole_ms'] / 1000:.2f} s",
              figures["first_lanes_ms"] / 1000, "s", 1)
    yield Row("Its memory, with GTK's own", f"{figures['window_bytes'] / 2**20:.0f} MiB",
              figures["window_bytes"] / file.events, "bytes per event")
    yield Row("Its frame against that of an empty window, under Xvfb",
              f"{figures['window_frame_ms']:.1f} ms against {figures['empty_frame_ms']:.1f} ms",
              figures["window_frame_ms"] / figures["empty_frame_ms"], "× the time")


MEASURES: dict[str, Callable[[Lab], Iterator[Row]]] = {
    "real": measure_real,
    "report": measure_report,
    "load": measure_load,
    "growth": measure_growth,
    "width": measure_width,
    "interrupts": measure_interrupts,
    "findings": measure_findings,
    "paint": measure_paint,
    "idle": measure_idle,
    "range": measure_range,
    "stall": measure_stall,
    "window": measure_window,
    "limit": as_rows(limits.measure_limit),
    "billion": as_rows(limits.measure_billion),
    "live": measure_live,
    "c2c": measure_c2c,
    "printing": measure_printing,
    **{name: as_rows(measure) for name, measure in shapes.MEASURES.items()},
}


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
            f"{memory:.0f} GiB; {platform.freedesktop_os_release()['PRETTY_NAME']}; "
            f"{run(['perf', '--version']).strip()}; "
            f"libkshark {run(['pkg-config', '--modversion', 'libkshark']).strip()}.")


def print_cells(cells: list[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_results(lab: Lab, names: list[str]) -> bool:
    """Returns whether every target was met."""
    machine = describe_machine()
    lines = [["Measure", "Figures", "Result", "Target", "Aim", "Verdict"], ["---"] * 6]
    passed = True
    for name in names:
        say(f"Measuring: {name}")
        try:
            for row in MEASURES[name](lab):
                say("  " + " | ".join(row.cells()))
                lines.append(row.cells())
                passed &= not row.is_missed()
        except (Failure, OSError) as failure:
            say(str(failure))
            lines.append([name, "", "", "", "", "**failed**"])
            passed = False
    print(f"{machine}\nEach figure is a median. Rounds: {lab.rounds}.")
    if lab.scale != 1:
        print(f"Scaled by {lab.scale:g}: the targets are meant for the full size.")
    print()
    for cells in lines:
        print_cells(cells)
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(prog="build-aux/bench", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--rows", metavar="LIST",
                        default=",".join(name for name in MEASURES if name != "billion"),
                        help=f"what to measure, of: {', '.join(MEASURES)} (all but billion)")
    parser.add_argument("--real", type=Path, metavar="FOLDER",
                        help="a folder with a real trace.dat and perf.data, for the row real")
    parser.add_argument("--keep", type=Path, metavar="FOLDER",
                        help="keep the recordings there, and use them again")
    parser.add_argument("--baseline", type=Path, metavar="PATH",
                        help="an earlier kvmscope-cli, to compare the reading of text with")
    parser.add_argument("--scale", type=float, default=1,
                        help="multiply every number of events by this, such as 0.1")
    parser.add_argument("--rounds", type=int, default=5, help="timed runs of each program (5)")
    options = parser.parse_args()
    names = options.rows.split(",")
    if unknown := [name for name in names if name not in MEASURES]:
        parser.error(f"no such row: {', '.join(unknown)}")
    if options.scale < 0.01 or options.rounds < 1:
        parser.error("--scale must be at least 0.01, and --rounds at least 1")

    # Not in /tmp, which may be memory.
    with tempfile.TemporaryDirectory(prefix="bench-", dir=options.build) as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            lab = Lab(options.build.resolve(), folder, options.scale, options.rounds,
                      options.baseline.resolve() if options.baseline else None,
                      options.real.resolve() if options.real else None)
            return 0 if print_results(lab, names) else 1
        except (Failure, OSError) as failure:
            say(str(failure))
            return 1


if __name__ == "__main__":
    sys.exit(main())
