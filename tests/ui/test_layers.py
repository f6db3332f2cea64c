"""The lowest layers of the window include nothing above them. meson.build checks their links."""

import re
import unittest

from driver import SOURCE


def find_includes(folder: str) -> set[str]:
    """The paths in the #include lines of a folder's files."""
    return {path for file in (SOURCE / folder).glob("*.[ch]")
            for path in re.findall(r'^#include ["<](.*)[">]', file.read_text(), re.M)}


def find_ui_folders(folder: str) -> set[str]:
    return {path.split("/")[1] for path in find_includes(folder) if path.startswith("ui/")}


class Layers(unittest.TestCase):
    def test_state_includes_no_other_part_and_no_gtk(self) -> None:
        self.assertEqual(find_ui_folders("ui/state"), {"state"})
        self.assertFalse(find_includes("ui/state") & {"gtk/gtk.h", "adwaita.h"})

    def test_widgets_include_only_the_state(self) -> None:
        self.assertEqual(find_ui_folders("ui/widgets"), {"state", "widgets"})


if __name__ == "__main__":
    unittest.main(verbosity=2)
