"""Times the commands that print a line for each event or exit, on any trace.dat."""
import csv
import io
import subprocess
from pathlib import Path

from lab import Command, Failure, Figures, Lab, run


def discarding(command: Command) -> Command:
    """The output may take gigabytes, and reading it would be timed too."""
    return ["sh", "-c", 'exec "$@" > /dev/null', "sh", *command]


def check_length(command: Command, rows: int) -> None:
    lines = 0
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        while process.stdout and (block := process.stdout.read(1 << 20)):
            lines += block.count(b"\n")
    if lines != rows + 1:
        raise Failure(f"{' '.join(map(str, command))}: expected a header and {rows} rows, "
                      f"found {lines} lines")


def count(lab: Lab, trace: Path, what: str) -> int:
    info, = csv.DictReader(io.StringIO(run([lab.cli, "info", trace, "--format=csv"])))
    return int(info[what])


def race_events(lab: Lab, trace: Path) -> tuple[int, Figures, Figures]:
    """The number of events, and the figures of `events` and of `trace-cmd report -N`."""
    events = count(lab, trace, "events")
    command: Command = [lab.cli, "events", trace]
    check_length(command, events)
    ours, peer = lab.race(discarding(command), discarding(["trace-cmd", "report", "-N", trace]))
    return events, ours, peer


def race_exits(lab: Lab, trace: Path) -> tuple[int, Figures, Figures]:
    """The number of exits, and the figures of `exits` as a table and as CSV."""
    exits = count(lab, trace, "exits")
    commands: list[Command] = [[lab.cli, "exits", trace, f"--format={name}"]
                               for name in ("table", "csv")]
    for command in commands:
        check_length(command, exits)
    table, separated = lab.race(*map(discarding, commands))
    return exits, table, separated
