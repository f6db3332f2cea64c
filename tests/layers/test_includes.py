"""A layer of src/ or arch/ includes only itself and the layers below it, and never GTK.

Each argument is FOLDER=LOWER,LOWER... and comes from the table of layers in meson.build.
"""

import re
import sys
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
LAYERS = {folder: list(filter(None, lower.split(",")))
          for folder, lower in (argument.split("=") for argument in sys.argv[1:])}
FILES = [file for top in ("src", "arch") for file in (SOURCE / top).rglob("*.[ch]")]
DESKTOP_HEADER = re.compile("gtk|gdk|gsk|adwaita|pango|cairo")


def find_layer(file: Path) -> str | None:
    return next((layer for layer in LAYERS if file.is_relative_to(SOURCE / layer)), None)


def find_allowed_layers(layer: str) -> set[str]:
    return {layer}.union(*map(find_allowed_layers, LAYERS[layer]))


def read_includes(file: Path) -> list[str]:
    return re.findall(r'^#\s*include\s*["<](.*?)[">]', file.read_text(encoding="utf-8"), re.M)


def find_own_headers(file: Path) -> list[Path]:
    """The headers of this project that a file includes."""
    return [(folder / name).resolve() for name in read_includes(file)
            for folder in (file.parent, SOURCE, SOURCE / "src") if (folder / name).is_file()]


class Includes(unittest.TestCase):
    def test_every_file_is_in_a_layer(self) -> None:
        self.assertEqual(set(map(find_layer, FILES)), set(LAYERS))

    def test_no_layer_includes_one_above_or_beside_it(self) -> None:
        includes = [(file, header) for file in FILES for header in find_own_headers(file)]
        self.assertGreater(len(includes), len(FILES))
        self.assertEqual([f"{file} includes {header}" for file, header in includes
                          if find_layer(header) not in find_allowed_layers(find_layer(file))], [])

    def test_no_layer_includes_gtk(self) -> None:
        self.assertEqual([f"{file} includes {name}" for file in FILES
                          for name in read_includes(file) if DESKTOP_HEADER.match(name)], [])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1], verbosity=2)
