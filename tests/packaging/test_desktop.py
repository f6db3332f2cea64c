#!/usr/bin/env python3
"""The desktop file, the AppStream data, the MIME types and the icons."""

import configparser
import os
import shutil
import unittest
from xml.etree import ElementTree

from project import APP_ID, BUILD, CLI, SOURCE, run, scratch_folder

DESKTOP_FILE = BUILD / f"data/{APP_ID}.desktop"
METAINFO_FILE = BUILD / f"data/{APP_ID}.metainfo.xml"


def desktop_entry():
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(DESKTOP_FILE, encoding="utf-8")
    return parser["Desktop Entry"]


class Metadata(unittest.TestCase):
    def test_desktop_file_is_valid(self):
        self.assertEqual(run("desktop-file-validate", DESKTOP_FILE).stdout, "")

    def test_metainfo_is_valid(self):
        run("appstreamcli", "validate", "--no-net", METAINFO_FILE)

    def test_metainfo_agrees_with_the_rest(self):
        component = ElementTree.parse(METAINFO_FILE)
        self.assertEqual(component.findtext("launchable"), DESKTOP_FILE.name)
        self.assertEqual(
            [item.text for item in component.iter("mediatype")],
            desktop_entry()["MimeType"].rstrip(";").split(";"),
        )
        self.assertIn(
            component.find("releases/release").get("version"), run(CLI, "--version").stdout.split()
        )

    def test_screenshots_are_in_the_docs(self):
        images = ElementTree.parse(SOURCE / f"data/{APP_ID}.metainfo.xml.in").findall(".//image")
        self.assertTrue(images)
        for image in images:
            with open(image.text.replace("@DOCS_URL@", str(SOURCE / "docs")), "rb") as picture:
                self.assertEqual(picture.read(4), b"\x89PNG")

    def test_icons(self):
        for suffix, size in (("", "128"), ("-symbolic", "16")):
            icon = ElementTree.parse(
                SOURCE / f"data/icons/{desktop_entry()['Icon']}{suffix}.svg"
            ).getroot()
            self.assertEqual(
                (icon.tag, icon.get("width"), icon.get("height")),
                ("{http://www.w3.org/2000/svg}svg", size, size),
            )


class DoubleClick(unittest.TestCase):
    """Asks GIO, as a file manager does, with our types added to the system's."""

    @classmethod
    def setUpClass(cls):
        cls.home = scratch_folder()
        cls.env = dict(
            os.environ,
            XDG_DATA_HOME=str(cls.home),
            XDG_CONFIG_HOME=str(cls.home),
            GIO_USE_VFS="local",
        )
        for folder in ("mime/packages", "applications"):
            (cls.home / folder).mkdir(parents=True)
        shutil.copy(BUILD / f"data/{APP_ID}.xml", cls.home / "mime/packages")
        cls.complaints = run("update-mime-database", cls.home / "mime", env=cls.env).stderr

    def type_of(self, name, contents):
        (self.home / name).write_bytes(contents)
        return run(
            "gio", "info", "-a", "standard::content-type", self.home / name, env=self.env
        ).stdout.split()[-1]

    def test_types_are_valid(self):
        self.assertEqual(self.complaints, "")

    def test_recordings_are_known_by_content(self):
        for kind, expected in (
            ("trace.dat", "application/x-trace-cmd"),
            ("perf.data", "application/x-perf"),
        ):
            recordings = list(SOURCE.glob(f"tests/data/*/*.{kind}"))
            self.assertTrue(recordings)
            for recording in recordings:
                self.assertEqual(
                    self.type_of("nameless", recording.read_bytes()), expected, recording
                )
            for name in (kind, f"{kind}.old", f"{kind}.guest"):
                self.assertEqual(self.type_of(name, recordings[0].read_bytes()), expected, name)

    def test_big_endian_perf(self):
        self.assertEqual(self.type_of("perf.data", b"2ELIFREP" + bytes(96)), "application/x-perf")

    def test_other_files_are_left_alone(self):
        self.assertEqual(self.type_of("trace.dat", b"just some text\n"), "text/plain")

    def test_kvmscope_opens_them(self):
        # GIO passes over an application whose program does not exist.
        entry = DESKTOP_FILE.read_text().replace(desktop_entry()["Exec"], "true %F")
        (self.home / "applications" / DESKTOP_FILE.name).write_text(entry)
        run("update-desktop-database", self.home / "applications")
        for mime_type in ("application/x-trace-cmd", "application/x-perf"):
            self.assertIn(DESKTOP_FILE.name, run("gio", "mime", mime_type, env=self.env).stdout)


if __name__ == "__main__":
    unittest.main()
