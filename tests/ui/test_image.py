"""What kvmscope does with no display."""

import os
import resource
import shutil
import signal
import struct
import subprocess
import tempfile
import unittest
import xml.etree.ElementTree as ElementTree
from pathlib import Path
from typing import Any

from driver import BUILD, DATA, LEAK_CHECK, SAMPLE


class WithoutDisplay(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def kvmscope(self, *arguments: str | Path, **options: Any) -> subprocess.CompletedProcess[str]:
        env = {k: v for k, v in os.environ.items() if "DISPLAY" not in k}
        env["LSAN_OPTIONS"] = LEAK_CHECK
        return subprocess.run([BUILD / "kvmscope", *arguments], env=env, cwd=self.folder, text=True,
                              capture_output=True, **options)

    def test_points_to_the_command_line(self) -> None:
        result = self.kvmscope(SAMPLE)
        self.assertEqual(result.returncode, 1)
        self.assertIn("kvmscope-cli report", result.stderr)

    def test_png_grows_with_the_lanes(self) -> None:
        heights = []
        for trace in SAMPLE, DATA / "x86" / "known.perf.data":
            self.assertEqual(self.kvmscope("--export-image", "out.png", trace).returncode, 0)
            header = (self.folder / "out.png").read_bytes()[:24]
            magic, width, height = struct.unpack(">4s12xII", header)
            self.assertEqual((magic, width), (b"\x89PNG", 1600))
            heights.append(height)
        self.assertLess(heights[0], heights[1])

    def test_svg_has_a_picture_for_each_lane(self) -> None:
        self.assertEqual(self.kvmscope("--export-image=out.svg", SAMPLE).returncode, 0)
        root = ElementTree.parse(self.folder / "out.svg").getroot()
        self.assertEqual(len(root.findall(".//{*}image")), 2)

    def test_a_failed_write_leaves_the_file(self) -> None:
        def limit_file_size() -> None:
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000))

        for name in "out.png", "out.svg":
            (self.folder / name).write_text("precious")
            result = self.kvmscope("--export-image", name, DATA / "x86" / "known.perf.data",
                                   preexec_fn=limit_file_size)
            self.assertEqual(result.returncode, 1)
            self.assertRegex(result.stderr, f"{name}.*too large")
            self.assertEqual((self.folder / name).read_text(), "precious")
        self.assertEqual(len(list(self.folder.iterdir())), 2)

    def test_the_trace_is_not_overwritten(self) -> None:
        trace = self.folder / "trace.png"
        shutil.copy(SAMPLE, trace)
        (self.folder / "symbolic.svg").symlink_to(trace)
        (self.folder / "hard.svg").hardlink_to(trace)
        for image, source in (("trace.png", "trace.png"), ("symbolic.svg", trace),
                              ("hard.svg", trace), ("trace.png", "-")):
            with trace.open("rb") as stdin:
                result = self.kvmscope("--export-image", image, source, stdin=stdin)
            self.assertEqual(result.returncode, 2, image)
            self.assertIn(f"{image} is the trace itself", result.stderr)
            self.assertEqual(trace.read_bytes(), SAMPLE.read_bytes())

    def write_lanes(self, count: int) -> str:
        with open(self.folder / "lanes.txt", "w") as trace:
            for tid in range(1, count + 1):
                trace.write(f"vcpu-{tid} [000] {tid}.000100: kvm_exit: reason CPUID rip 0x1000\n"
                            f"vcpu-{tid} [000] {tid}.000200: kvm_entry: vcpu {tid % 8}\n")
        return "lanes.txt"

    def test_too_many_lanes_are_refused(self) -> None:
        for count, image, message in ((60000, "out.svg", "60000 lanes.* limit .* is 2048"),
                                      (2049, "out.png", "2049 lanes.* limit .* is 2048"),
                                      (2048, "out.png", "use SVG")):
            result = self.kvmscope("--export-image", image, self.write_lanes(count))
            self.assertEqual(result.returncode, 1)
            self.assertRegex(result.stderr, message)
            self.assertFalse((self.folder / image).exists())

    def test_svg_holds_as_many_lanes_as_its_limit(self) -> None:
        result = self.kvmscope("--export-image=out.svg", self.write_lanes(2048))
        self.assertEqual(result.returncode, 0)
        root = ElementTree.parse(self.folder / "out.svg").getroot()
        self.assertEqual(len(root.findall(".//{*}image")), 2048)

    def test_refuses_in_the_words_of_the_command_line(self) -> None:
        for status, options in ((2, ["--from=20", "--to=18"]), (2, ["--from=soon"]),
                                (2, ["--tsc-khz=9223372036854775807"]), (2, ["--tsc-khz=0"]),
                                (2, ["--vcpu=1,,2"]), (2, ["--event=pio"]), (2, ["--pc=xyz"]),
                                (2, ["--min-duration=long"]), (1, ["--pid=1"])):
            window = self.kvmscope("--export-image=out.png", SAMPLE, *options)
            command = subprocess.run([BUILD / "kvmscope-cli", "report", SAMPLE, *options],
                                     text=True, capture_output=True)
            self.assertEqual((window.returncode, command.returncode), (status, status), options)
            self.assertIn(window.stderr.replace("kvmscope:", "kvmscope-cli:", 1), command.stderr)

    def test_image_follows_the_filter(self) -> None:
        images = set()
        for options in [], ["--reason=io"], ["--reason=msr"], ["--tid=124"]:
            self.assertEqual(self.kvmscope("--export-image=o.png", SAMPLE, *options).returncode, 0)
            images.add((self.folder / "o.png").read_bytes())
        self.assertEqual(len(images), 4)

    def test_wrong_usage_and_input(self) -> None:
        cases: list[tuple[list[str | Path], int, str]] = [
            (["--export-image", "out.gif", SAMPLE], 2, ".png or .svg"),
            (["--export-image", "out.png"], 2, "one trace"),
            (["--reader", "other", SAMPLE], 2, "libtracecmd"),
            (["--nonsense"], 2, "--nonsense"),
            (["--names", "absent", SAMPLE], 1, "absent"),
            (["--export-image", "out.png", "absent"], 1, "absent"),
        ]
        for arguments, status, message in cases:
            result = self.kvmscope(*arguments)
            self.assertEqual(result.returncode, status, arguments)
            self.assertIn(message, result.stderr)
        self.assertEqual(list(self.folder.iterdir()), [])


if __name__ == "__main__":
    unittest.main(verbosity=2)
