"""Measures traces that are larger than the memory limit, and the window on a large one."""
from typing import Iterator

from lab import Command, Figures, Lab, check_rows, parse_figures, read_csv
from shapes import Result, time_against


def memory(measure: str, figures: Figures, events: int, target: float | None = None) -> Result:
    return Result(measure, f"{figures['bytes'] / events:.2f} bytes per event",
                  figures["bytes"] / 2**20, "MiB", target)


def measure_limit(lab: Lab) -> Iterator[Result]:
    for mix, title in ("full", "events"), ("exits", "exits and entries"):
        file = lab.recording(100, mix=mix)
        lab.check_answers(file.path, ["--memory-limit=256M"])
        report: Command = [lab.cli, "report", file.path]
        limited, whole = lab.race([*report, "--memory-limit=256M"], report)
        yield time_against(f"`report` with a limit of `256M` against none, "
                           f"{file.events / 1e6:.3g} M {title}", limited, whole, 2, 1)
        yield memory("Its memory", limited, file.events, 320)


def measure_billion(lab: Lab) -> Iterator[Result]:
    """Each pass takes minutes, so the one that is timed is also the one that is checked."""
    file = lab.recording(1000, is_checked=False)
    result = lab.folder / "time.txt"
    check_rows([lab.program("tests/bench/bench-time"), result, lab.cli, "vcpus", file.path,
                "--memory-limit=1G"],
               read_csv(file.path.with_name(file.path.name.replace("trace.dat", "vcpus.csv"))))
    figures = parse_figures(result.read_text())
    yield Result(f"`vcpus` with a limit of `1G`, {file.events / 1e6:,.0f} M events, run once",
                 f"{file.path.stat().st_size / 1e9:.1f} GB", figures["seconds"], "s")
    yield memory("Its memory", figures, file.events, 1280)
