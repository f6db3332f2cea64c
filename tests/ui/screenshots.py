"""Makes the pictures of the manual again. Needs ImageMagick."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from driver import BUILD, SAMPLE, SOURCE, App, Display


def take(app: App, name: str) -> None:
    path = SOURCE / "docs" / "images" / f"{name}.png"
    app.xdotool("mousemove", 0, 0)
    app.screenshot(path)
    # Without a compositor, GTK draws a frame in place of the shadow.
    app.display.run("convert", path, "-shave", "5x5", "+repage", "-strip", path)


def show_durations(app: App) -> None:
    app.key("3")
    app.settle()
    lane = app.find(css="lane", label=re.compile("^vCPU 1"))
    app.move(lane, 0.62, 0.32)
    app.xdotool("mousedown", 1)
    for x, y in (0.7, 0.1), (0.76, 0.02):
        app.move(lane, x, y)
        app.settle()
    app.xdotool("mouseup", 1)
    take(app, "durations")
    app.key("Escape", "1")


def walk_through(app: App) -> None:
    app.open_tab("vCPUs")
    take(app, "vcpus")

    app.open_tab("Exits")
    show_durations(app)
    app.click_cell("^Reason: io,", "Meaning")
    app.settle()
    app.drag(app.find(css="histogram"), 0.62, 0.99)
    take(app, "tail")

    app.click(app.find(label=re.compile("^Remove “≥")))
    app.key("Escape", "m")
    take(app, "exit")
    app.open_tab("Events")
    take(app, "events")
    app.open_tab("Exits")
    app.click(app.find(text="Zoom Back Out"))
    take(app, "window")

    app.key("f")
    app.click(app.find(label="Host CPUs"))
    app.open_tab("Preemptors")
    take(app, "preemptors")

    app.click(app.find(label=re.compile("^Host CPUs")))
    app.key("Escape", "ctrl+0")
    app.open_tab("Interrupts")
    app.click_cell("function call", "Max")
    take(app, "interrupt")

    app.key("Escape", "ctrl+0")
    app.open_tab("Exits")
    app.choose("Group by", "Device")
    take(app, "devices")

    app.open_tab("Compare")
    app.drag(app.find(css="lanes"), 0.297, 0.549, y=0.3)
    app.click(app.find(text="Use Range as Before"))
    app.drag(app.find(css="lanes"), 0.59, 0.883, y=0.3)
    take(app, "compare")


def show_cache_lines(app: App) -> None:
    take(app, "cache-lines")


def show_guests(app: App) -> None:
    app.open_tab("Guest Tasks")
    app.click_cell("^Guest task: courier", "Max")
    take(app, "guests")


def main() -> None:
    display = Display()
    try:
        with tempfile.TemporaryDirectory() as home:
            for trace in SAMPLE.parent.glob("*.trace.dat"):
                shutil.copy(trace, home)
            subprocess.run([BUILD / "tests/c2c/write-example", Path(home, "workers.perf.data")],
                           check=True)
            for tour, arguments in (
                (show_cache_lines, ["workers.perf.data"]),
                (walk_through, [SAMPLE.name]),
                (show_guests, ["pair.trace.dat", "--guest=pair.guest.trace.dat"]),
            ):
                app = App(display, Path(home), *arguments, size=(1290, 730))
                try:
                    app.find(css="tablerow")
                    tour(app)
                finally:
                    app.close()
    finally:
        display.close()


if __name__ == "__main__":
    main()
