"""Where the project's files are, and how its tests run programs."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(os.environ["KVS_TEST_SOURCE_DIR"])
BUILD = Path(os.environ["KVS_TEST_BUILD_DIR"])
CLI = BUILD / "kvmscope-cli"
GUI = BUILD / "kvmscope"
SAMPLE = SOURCE / "data/sample.trace.dat"
APP_ID = "org.kvmscope.Kvmscope"

_OPTIONS = json.loads((BUILD / "meson-info/intro-buildoptions.json").read_text())
HAS_GUI = next(option["value"] for option in _OPTIONS if option["name"] == "gui")
needs_gui = unittest.skipUnless(HAS_GUI, "built with -Dgui=false")


def run(*command, status=0, **options):
    result = subprocess.run(
        command, capture_output=True, encoding="utf-8", errors="replace", **options
    )
    if result.returncode != status:
        raise AssertionError(
            f"{command}: status {result.returncode}\n{result.stdout}{result.stderr}"
        )
    return result


def scratch_folder() -> Path:
    """It is removed when the module's tests are over."""
    folder = tempfile.TemporaryDirectory(prefix="kvmscope-test-")
    unittest.addModuleCleanup(folder.cleanup)
    return Path(folder.name)


def german_locale():
    """The variables that select a German locale, which is compiled for the purpose."""
    folder = scratch_folder()
    run("localedef", "-i", "de_DE", "-f", "UTF-8", folder / "de_DE.UTF-8")
    return {"LOCPATH": str(folder), "LC_ALL": "de_DE.UTF-8", "LANGUAGE": "de"}
