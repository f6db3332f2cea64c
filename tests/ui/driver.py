"""Drives the real window under Xvfb with real input, and reads its widgets.

    class MyTest(driver.WindowTest):
        def test_tab(self) -> None:
            app = self.start(driver.SAMPLE)
            app.click(app.find(text="vCPUs"))
            app.wait(lambda: app.rows()[0]["vCPU"] == "0")

Every look-up waits for its condition, so a slow machine only makes the tests slow. In meson.build:
test(NAME, ui_python, args: files(...), kwargs: ui_test_defaults), and import this from tests/ui.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import unittest
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Callable, Iterator, TypeVar

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("KVS_TEST_BUILD_DIR", SOURCE / "build"))
DATA = SOURCE / "tests" / "data"
SAMPLE = SOURCE / "data" / "sample.trace.dat"
PATIENCE = float(os.environ.get("KVS_TEST_PATIENCE", 90))
RETRY_SECONDS = 3
SKIPPED = 77
# GTK leaks, and only full stacks tell its leaks from ours. Those make a run five times as slow.
NO_LEAK_CHECK = "detect_leaks=0"
LEAK_CHECK = f"suppressions={Path(__file__).with_name('leaks.supp')}"
# No bindings: Openbox would hold each click until it has looked at it, and keys would overtake it.
OPENBOX_CONFIG = ('<openbox_config xmlns="http://openbox.org/3.4/rc">'
                  "<keyboard/><mouse/></openbox_config>")

T = TypeVar("T")


@dataclass
class Widget:
    """A mapped widget. Its place is in pixels of its toplevel window."""

    type: str
    css: str
    name: str
    classes: str
    text: str
    label: str  # the accessible name
    description: str
    x: int
    y: int
    width: int
    height: int
    focused: bool
    sensitive: bool
    checked: bool
    drop_target: bool  # something that it accepts is being dragged over it
    children: list[Widget]
    window: str = field(default="", repr=False)  # the toplevel's title

    @staticmethod
    def parse(node: dict[str, Any], window: str) -> Widget:
        children = [Widget.parse(child, window) for child in node.pop("children")]
        return Widget(**node, children=children, window=window)

    def walk(self) -> Iterator[Widget]:
        yield self
        for child in self.children:
            yield from child.walk()

    def matching(self, **wanted: Any) -> list[Widget]:
        """Its descendants with these attributes. A compiled pattern is searched for."""

        def fits(value: Any, want: Any) -> bool:
            return bool(want.search(value) if isinstance(want, re.Pattern) else value == want)

        return [w for w in self.walk() if all(fits(getattr(w, k), v) for k, v in wanted.items())]

    def texts(self) -> list[str]:
        return [widget.text for widget in self.walk() if widget.text]


def wait(condition: Callable[[], T], explain: Callable[[], str] = str) -> T:
    """Polls until the result is true. A look-up that fails counts as false."""
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            result = condition()
            if result:
                return result
        except (LookupError, FileNotFoundError):
            pass
        if time.monotonic() > deadline:
            raise AssertionError(f"the condition never held\n{explain()}")
        time.sleep(0.05)


def cli(*arguments: str | Path) -> bytes:
    command = [BUILD / "kvmscope-cli", *arguments]
    return subprocess.run(command, check=True, capture_output=True).stdout


class Display:
    """An X server of its own, with a window manager."""

    def __init__(self, width: int = 1400, height: int = 900) -> None:
        reader, writer = os.pipe()
        self.server = subprocess.Popen(
            ["Xvfb", "-displayfd", str(writer), "-screen", "0", f"{width}x{height}x24",
             "-nolisten", "tcp", "-noreset"],
            pass_fds=[writer], stderr=subprocess.DEVNULL)
        os.close(writer)
        with os.fdopen(reader) as numbers:
            self.name = ":" + numbers.readline().strip()
        self.home = tempfile.TemporaryDirectory()
        self.env = {"PATH": os.environ["PATH"], "DISPLAY": self.name, "HOME": self.home.name,
                    "LC_ALL": "C.UTF-8", "DBUS_SESSION_BUS_ADDRESS": "disabled:",
                    "GTK_A11Y": "test", "GSK_RENDERER": "cairo"}
        ready, config = Path(self.home.name, "ready"), Path(self.home.name, "openbox.xml")
        config.write_text(OPENBOX_CONFIG)
        self.manager = subprocess.Popen(
            ["openbox", "--config-file", config, "--startup", f"touch {ready}"], env=self.env,
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        wait(ready.exists)

    def run(self, *command: object) -> str:
        return subprocess.run([str(word) for word in command], env=self.env, check=True, text=True,
                              capture_output=True, timeout=PATIENCE).stdout

    def close(self) -> None:
        for process in self.manager, self.server:
            process.terminate()
            process.wait()
        self.home.cleanup()


class App:
    """One run of kvmscope, with a home folder of its own and no session bus."""

    def __init__(self, display: Display, home: Path, *arguments: str | Path,
                 size: tuple[int, int] | None = (1280, 720),
                 env: dict[str, str] | None = None) -> None:
        self.display = display
        self.home = home
        self.log = tempfile.TemporaryFile("w+", errors="replace")
        self.write_settings(size)
        ours, theirs = socket.socketpair()
        ours.settimeout(PATIENCE)
        kept = {k: v for k, v in os.environ.items() if k.endswith("SAN_OPTIONS") or k == "G_SLICE"}
        self.process = subprocess.Popen(
            [BUILD / "tests" / "ui" / "kvmscope-probed", *arguments], cwd=home, stderr=self.log,
            pass_fds=[theirs.fileno()],
            env={**display.env, **kept, "HOME": str(home), "XDG_RUNTIME_DIR": str(home),
                 "KVS_PROBE_FD": str(theirs.fileno()), "G_DEBUG": "fatal-criticals",
                 "GSETTINGS_BACKEND": "keyfile", "GIO_USE_VFS": "local",
                 "LSAN_OPTIONS": os.environ.get("LSAN_OPTIONS", NO_LEAK_CHECK),
                 **(env or {})})
        theirs.close()
        self.probe = ours.makefile("rwb")
        ours.close()
        self.busy = True
        self.last_answer = b""
        self.last_windows: list[Widget] = []

    def write_settings(self, size: tuple[int, int] | None) -> None:
        files = {"gtk-4.0/settings.ini": "[Settings]\ngtk-enable-animations=false\n"
                                         "gtk-cursor-blink=false\ngtk-font-name=Cantarell 11\n"}
        if size:
            files["glib-2.0/settings/keyfile"] = (
                f"[org/kvmscope/Kvmscope]\nwindow-width={size[0]}\nwindow-height={size[1]}\n")
        for name, text in files.items():
            path = self.home / ".config" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if not path.exists():
                path.write_text(text)

    def errors(self) -> str:
        self.log.seek(0)
        return self.log.read()

    def close(self) -> None:
        """Quits as a user does, and checks that the run was clean."""
        if self.probe.closed:
            return
        try:
            deadline = time.monotonic() + PATIENCE
            while self.process.poll() is None and time.monotonic() < deadline:
                self.key("Escape", "ctrl+q")
                try:
                    self.process.wait(3)
                except subprocess.TimeoutExpired:
                    pass
        finally:
            self.process.send_signal(signal.SIGKILL)
            status, errors = self.process.wait(), self.errors()
            self.probe.close()
            self.log.close()
        assert status == 0 and not re.search(r"(Gtk|Adwaita|kvmscope|GObject)-WARNING", errors), \
            f"status {status}\n{errors}"

    # Looking

    def windows(self) -> list[Widget]:
        try:
            self.probe.write(b"?")
            self.probe.flush()
            line = self.probe.readline()
            if line and line == self.last_answer:
                return self.last_windows
            answer = json.loads(line)
        except (OSError, ValueError) as error:
            raise AssertionError(f"kvmscope does not answer\n{self.errors()}") from error
        self.busy = answer["busy"]
        self.last_answer = line
        self.last_windows = [Widget.parse(node, node["text"]) for node in answer["windows"]]
        return self.last_windows

    def all(self, **wanted: Any) -> list[Widget]:
        return [widget for window in self.windows() for widget in window.matching(**wanted)]

    def wait(self, condition: Callable[[], T]) -> T:
        def explain() -> str:
            shown = [w.text or w.label for w in self.all() if w.text or w.label]
            return f"shown: {shown}\n{self.errors()}"

        return wait(condition, explain)

    def find(self, **wanted: Any) -> Widget:
        return self.first_placed(lambda: self.all(**wanted))

    def first_placed(self, look: Callable[[], list[Widget]]) -> Widget:
        """The first such widget, once it has a place and has stopped moving."""
        places: list[tuple[int, ...]] = []

        def placed() -> Widget | None:
            found = look()[0]
            places.append((found.x, found.y, found.width, found.height))
            return found if found.width > 0 and places[-2] == places[-1] else None

        widget = self.wait(placed)
        assert widget
        return widget

    def text(self, name: str) -> str:
        return self.all(name=name)[0].text

    def rows(self, index: int = 0) -> list[dict[str, str]]:
        """The table's rows on screen, from the top, each by its columns' titles."""
        table = self.all(css="tablegrid")[index]
        titles = "|".join(re.escape(w.label) for w in table.matching(css="tableheading"))
        rows = sorted(table.matching(css="tablerow"), key=lambda row: row.y)
        parts = [re.split(f"(?:^|, )({titles}): ", row.label)[1:] for row in rows]
        return [dict(zip(part[::2], part[1::2])) for part in parts]

    def settle(self) -> None:
        """Until no worker runs and nothing changes. Prefer waiting for what should appear."""
        seen: list[list[Widget] | None] = []

        def is_still() -> bool:
            windows = self.windows()
            seen.append(None if self.busy else windows)
            return bool(seen[-1]) and all(seen[-back] == windows for back in range(2, 6))

        self.wait(is_still)

    def window_id(self, title: str = "kvmscope$") -> str:
        def search() -> str:
            try:
                found = self.display.run("xdotool", "search", "--all", "--onlyvisible", "--pid",
                                         self.process.pid, "--name", title)
            except subprocess.CalledProcessError:
                return ""
            return found.split()[-1]

        return self.wait(search)

    def screenshot(self, path: str | Path, whole_screen: bool = False) -> None:
        self.settle()
        self.display.run("import", "-window", "root" if whole_screen else self.window_id(), path)

    # Input

    def xdotool(self, *words: object) -> str:
        return self.display.run("xdotool", *words)

    def key(self, *keys: str) -> None:
        self.xdotool("key", *keys)

    def type(self, text: str) -> None:
        self.xdotool("type", "--", text.replace("\n", "\r"))

    def move(self, widget: Widget, x: float = 0.5, y: float = 0.5) -> None:
        """To a point given as parts of the widget's width and height."""
        title = re.sub(r"[^ \w-]+", ".*", widget.window.encode("ascii", "replace").decode())
        self.xdotool("mousemove", "--window", self.window_id(f"^{title}$"),
                     int(widget.x + x * widget.width), int(widget.y + y * widget.height))

    @contextmanager
    def hold(self, key: str | None) -> Iterator[None]:
        if key:
            self.xdotool("keydown", key)
        try:
            yield
        finally:
            if key:
                self.xdotool("keyup", key)

    def click(self, widget: Widget, x: float = 0.5, y: float = 0.5, button: int = 1,
              times: int = 1, holding: str | None = None) -> None:
        self.move(widget, x, y)
        with self.hold(holding):
            self.xdotool("click", "--repeat", times, "--delay", 30, button)

    def drag(self, widget: Widget, start: float, end: float, y: float = 0.5,
             button: int = 1, holding: str | None = None) -> None:
        self.move(widget, start, y)
        with self.hold(holding):
            self.xdotool("mousedown", button)
            for x in (start + end) / 2, end:
                self.move(widget, x, y)
                self.windows()
            self.xdotool("mouseup", button)

    def open_tab(self, title: str) -> None:
        def tabs() -> list[Widget]:
            return [tab for tab in self.all(css="tab") if tab.matching(text=title)]

        # A new view adds its tabs one by one, and they move aside once they need arrows.
        self.wait(tabs)
        self.settle()
        self.click(self.first_placed(tabs))
        self.wait(lambda: tabs()[0].checked)

    def click_cell(self, row: str, column: str, times: int = 1) -> None:
        """Clicks in the first row whose accessible name matches the pattern."""
        self.find(css="tablerow", label=re.compile(row))
        self.settle()
        line = min(self.all(css="tablerow", label=re.compile(row)), key=lambda found: found.y)
        heading = self.find(css="tableheading", label=column)
        self.click(line, (heading.x + heading.width / 2 - line.x) / line.width, times=times)

    def choose(self, drop_down: str, item: str) -> None:
        self.click(self.find(type="GtkDropDown", label=drop_down))
        self.settle()
        self.click(self.wait(lambda: self.all(css="popover")[0].matching(text=item))[0])

    def answer_file_dialog(self, path: Path) -> None:
        self.find(type="GtkFileChooserDialog", focused=True)
        if not self.all(type="GtkFileChooserEntry"):
            self.key("ctrl+l")
        self.find(type="GtkText", focused=True)
        self.key("ctrl+a")
        self.type(str(path))
        self.find(type="GtkFileChooserEntry", text=str(path))
        self.settle()
        next_try = 0.0

        def is_accepted() -> bool:
            nonlocal next_try
            if not self.all(type="GtkFileChooserDialog"):
                return True
            if self.all(text="Replace"):
                self.click(self.find(text="Replace"))
                self.wait(lambda: not self.all(type="GtkFileChooserDialog"))
            # The dialog ignores Enter while it is still reading the folder. It also takes a while
            # to close, and an Enter that is repeated too soon would reach the window behind it.
            elif time.monotonic() > next_try and self.all(type="GtkFileChooserDialog",
                                                          focused=True):
                self.key("Return")
                self.settle()
                next_try = time.monotonic() + RETRY_SECONDS
            return False

        self.wait(is_accepted)

    def export(self, name: str = "table.csv", keys: str = "ctrl+e") -> bytes:
        path = self.home / name
        self.key(keys)
        path.unlink(missing_ok=True)
        self.answer_file_dialog(path)
        self.wait(path.exists)
        self.find(type="KvsWindow", focused=True)
        return path.read_bytes()


class WindowTest(unittest.TestCase):
    display: Display

    @classmethod
    def setUpClass(cls) -> None:
        cls.display = Display()
        cls.addClassCleanup(cls.display.close)

    def setUp(self) -> None:
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def start(self, *arguments: str | Path, **options: Any) -> App:
        """Returns once the window has the keyboard, and any file has been read."""
        app = App(self.display, self.home, *arguments, **options)
        self.addCleanup(app.close)
        app.xdotool("mousemove", 0, 0)
        app.find(type="KvsWindow", focused=True)
        app.settle()
        return app


def main() -> None:
    missing = [tool for tool in ("Xvfb", "xdotool", "openbox", "xclip") if not shutil.which(tool)]
    if missing:
        print("skipped: needs", ", ".join(missing))
        sys.exit(SKIPPED)
    unittest.main(verbosity=2)
