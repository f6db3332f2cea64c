#!/usr/bin/env python3
"""Builds a copy of the sources and installs it, deletes both, and uses what was installed."""

import os
import shutil
import unittest

from project import APP_ID, BUILD, CLI, HAS_GUI, SAMPLE, SOURCE
from project import german_locale, needs_gui, run, scratch_folder

WORK = scratch_folder()
CLI_PREFIX = WORK / "cli only"
FULL_PREFIX = WORK / "full"
# None of the variables that lead to our files or to a display.
BARE = {"PATH": "/usr/bin:/bin", "HOME": str(WORK), "LC_ALL": "C.UTF-8"}
PKG_CONFIG = """#!/bin/sh
case "$HIDE_GTK $*" in yes*gtk* | yes*adwaita* | yes*cairo* | yes*pango*) exit 1 ;; esac
exec pkg-config "$@"
"""


def setUpModule():
    source, build, pkg_config = WORK / "source", WORK / "build", WORK / "pkg-config"
    source.mkdir()
    for name in ("arch", "build-aux", "data", "docs", "po", "src", "ui"):
        shutil.copytree(SOURCE / name, source / name)
    for name in ("README.md", "meson.build", "meson_options.txt"):
        shutil.copy(SOURCE / name, source)
    pkg_config.write_text(PKG_CONFIG)
    pkg_config.chmod(0o755)

    env = dict(os.environ, PKG_CONFIG=str(pkg_config), HIDE_GTK="yes")
    env.pop("DESTDIR", None)
    options = ["--buildtype=plain", "-Dtests=false", "-Dgui=false", f"--prefix={CLI_PREFIX}"]
    run("meson", "setup", *options, build, source, env=env)
    run("meson", "install", "-C", build, env=env)
    if HAS_GUI:
        env["HIDE_GTK"] = "no"
        options = ["-Dgui=true", f"--prefix={FULL_PREFIX}"]
        run("meson", "setup", "--reconfigure", *options, build, source, env=env)
        run("meson", "install", "-C", build, env=env)
    shutil.rmtree(source)
    shutil.rmtree(build)


def installed_cli(*arguments, prefix=CLI_PREFIX, env=BARE):
    sample = prefix / "share/kvmscope/sample.trace.dat"
    return run(prefix / "bin/kvmscope-cli", *arguments, sample, env=env, cwd="/").stdout


class WithoutGtk(unittest.TestCase):
    def test_links_no_gtk(self):
        self.assertEqual([path.name for path in CLI_PREFIX.glob("bin/*")], ["kvmscope-cli"])
        for program in ("bin/kvmscope-cli", "libexec/kvmscope/kvmscope-helper"):
            libraries = run("ldd", CLI_PREFIX / program).stdout
            self.assertIn("libglib", libraries)
            self.assertNotRegex(libraries, "gtk|adwaita|cairo|pango|X11|python")

    def test_report_by_both_readers(self):
        expected = run(CLI, "report", "--format=csv", SAMPLE).stdout
        for reader in ("direct", "libtracecmd"):
            self.assertEqual(installed_cli("report", "--format=csv", "--reader", reader), expected)

    def test_prefix_can_be_moved(self):
        moved = CLI_PREFIX.rename(WORK / "moved")
        self.addCleanup(moved.rename, CLI_PREFIX)
        self.assertIn("npf", installed_cli("report", prefix=moved))

    def test_python_formatter(self):
        if not any(BUILD.glob("src/helper/**/*python*.so")):
            self.skipTest("built without Python")
        plugin = CLI_PREFIX / "share/kvmscope/plugins/serial.py"
        self.assertIn("COM1 sends", installed_cli("events", "--event=kvm_pio", "--plugin", plugin))

    def test_translation(self):
        self.assertIn("Gesamtzeit", installed_cli("report", env=BARE | german_locale()))

    def test_manuals(self):
        for name in ("man/man1/kvmscope-cli.1", "bash-completion/completions/kvmscope-cli"):
            self.assertTrue((CLI_PREFIX / "share" / name).exists(), name)


@needs_gui
class WithWindow(unittest.TestCase):
    def test_desktop_integration(self):
        for name in (
            "applications/mimeinfo.cache",
            "bash-completion/completions/kvmscope",
            "glib-2.0/schemas/gschemas.compiled",
            f"icons/hicolor/scalable/apps/{APP_ID}.svg",
            f"icons/hicolor/symbolic/apps/{APP_ID}-symbolic.svg",
            "man/man1/kvmscope.1",
            f"metainfo/{APP_ID}.metainfo.xml",
            "mime/application/x-trace-cmd.xml",
        ):
            self.assertTrue((FULL_PREFIX / "share" / name).exists(), name)

    def test_image(self):
        picture = WORK / "timeline.png"
        run(FULL_PREFIX / "bin/kvmscope", "--export-image", picture, SAMPLE, env=BARE, cwd="/")
        self.assertEqual(picture.read_bytes()[:4], b"\x89PNG")

    def test_desktop_file_opens_the_sample(self):
        desktop_file = FULL_PREFIX / f"share/applications/{APP_ID}.desktop"
        # The program ends with the display.
        script = 'gio launch "$0" "$1" && timeout 120 xdotool search --sync --name sample.trace.dat'
        sample = FULL_PREFIX / "share/kvmscope/sample.trace.dat"
        env = dict(
            BARE, GTK_A11Y="none", GSK_RENDERER="cairo", DBUS_SESSION_BUS_ADDRESS="disabled:"
        )
        result = run("xvfb-run", "-a", "sh", "-c", script, desktop_file, sample, env=env, cwd="/")
        self.assertNotRegex(result.stdout + result.stderr, "CRITICAL|ERROR|kvmscope-WARNING")


if __name__ == "__main__":
    unittest.main()
