"""Boots a KVM host that QEMU emulates in software, so this machine's own KVM and tracing stay idle.

It runs Debian's kernel, which is downloaded once into the build folder and not installed.
KVS_TEST_KERNEL names another Debian kernel metapackage than linux-image-amd64.
"""

import csv
import lzma
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

HERE = Path(__file__).parent
BUILD = Path(os.environ["KVS_TEST_BUILD_DIR"])
WORK = BUILD / "tests/record/emulated-host"
MODULE_SETS = {
    "sharing": ["virtio_pci", "9pnet_virtio", "9p"],
    "kvm": ["kvm_amd"],
    "host-vsock": ["vhost_vsock"],
    "guest-vsock": ["virtio_pci", "vmw_vsock_virtio_transport"],
}


def output(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def fetch_kernel() -> Path:
    metapackage = os.environ.get("KVS_TEST_KERNEL", "linux-image-amd64")
    tree = WORK / metapackage
    if not list(tree.glob("lib/modules/*/modules.dep")):
        tree.mkdir(parents=True, exist_ok=True)
        package = re.search(r"Depends: (\S+)", output("apt-cache", "depends", metapackage))[1]
        output("apt-get", "download", package, cwd=tree)
        output("dpkg", "-x", next(tree.glob(f"{package}_*.deb")), tree)
        output("/sbin/depmod", "-b", tree, next(tree.glob("lib/modules/*")).name)
    return tree


def add_modules(kernel: Path, folder: Path):
    version = next(kernel.glob("lib/modules/*")).name
    for name, modules in MODULE_SETS.items():
        plan = output(
            "/sbin/modprobe",
            "-C",
            "/dev/null",
            "-d",
            kernel,
            "-S",
            version,
            "--show-depends",
            "-a",
            *modules,
        )
        with open(folder / name, "w") as order:
            for path in dict.fromkeys(re.findall(r"^insmod (\S+)", plan, re.MULTILINE)):
                module, data = Path(path).name.removesuffix(".xz"), Path(path).read_bytes()
                (folder / module).write_bytes(
                    lzma.decompress(data) if path.endswith(".xz") else data
                )
                print(module, file=order)


def add_program(root: Path, program: Path):
    shutil.copy(program, root / "usr/bin")
    for library in re.findall(r"(/\S+) \(0x", output("ldd", program)):
        copy = root / library.lstrip("/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(library, copy)


def make_initrd(
    root: Path, kernel: Path, init: Path, programs: list[Path], files: dict[str, Path]
) -> Path:
    """`files` are copied to the paths that are their keys."""
    shutil.rmtree(root, ignore_errors=True)
    for folder in "bin usr/bin data dev etc modules proc results small sys tmp".split():
        (root / folder).mkdir(parents=True)
    (root / "tmp").chmod(0o1777)
    (root / "etc/passwd").write_text("root:x:0:0::/:/bin/sh\nnobody:x:65534:65534::/:/bin/sh\n")
    shutil.copy("/bin/busybox", root / "bin")
    (root / "bin/sh").symlink_to("busybox")
    shutil.copy(init, root / "init")
    shutil.copytree("/usr/lib/locale/C.utf8", root / "usr/lib/locale/C.utf8")
    add_modules(kernel, root / "modules")
    for program in programs:
        add_program(root, program)
    for name, file in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, root / name)
    initrd = root.with_suffix(".initrd")
    output(
        "cpio",
        "--quiet",
        "-o",
        "-H",
        "newc",
        "-R",
        "0:0",
        "-O",
        initrd,
        input=output("find", ".", cwd=root),
        cwd=root,
    )
    shutil.rmtree(root)
    return initrd


def boot(kernel: Path, initrd: Path, results: Path, threads: str):
    """Runs the host until it powers off."""
    output(
        "qemu-system-x86_64",
        "-accel",
        f"tcg,thread={threads}",
        "-cpu",
        "EPYC,+svm,+npt",
        "-smp",
        "2",
        "-m",
        "2G",
        "-nodefaults",
        "-nic",
        "none",
        "-display",
        "none",
        "-no-reboot",
        "-serial",
        f"file:{results / 'console.log'}",
        "-virtfs",
        f"local,path={results},mount_tag=results,security_model=none",
        "-kernel",
        next(kernel.glob("boot/vmlinuz-*")),
        "-initrd",
        initrd,
        "-append",
        "console=ttyS0 quiet panic=-1 tsc=reliable",
        timeout=1200,
    )


class Host:
    """One boot, in which the script NAME.init leaves its results."""

    def __init__(self, name: str):
        self.name = name
        self.results = WORK / name

    def run(self, tools: list[str], files: dict[str, Path], threads: str = "single"):
        """With "multi", each CPU has a thread. That is faster, but QEMU 7.2 can then crash."""
        kernel = fetch_kernel()
        shutil.rmtree(self.results, ignore_errors=True)
        self.results.mkdir()
        programs = [
            BUILD / "kvmscope-cli",
            BUILD / "kvmscope-helper",
            BUILD / "tests/record/known-guest",
            *(Path("/usr/bin", name) for name in ("trace-cmd", *tools)),
        ]
        files = {"common.sh": HERE / "common.sh", **files}
        init = HERE / f"{self.name}.init"
        initrd = make_initrd(WORK / "root", kernel, init, programs, files)
        boot(kernel, initrd, self.results, threads)
        if not (self.results / "complete").exists():
            raise RuntimeError("The emulated host stopped early:\n" + self.text("console.log"))

    def text(self, name):
        return (self.results / name).read_text(errors="replace")

    def query(self, command, case, *options):
        path = self.results / f"{case}.dat"
        table = output(BUILD / "kvmscope-cli", command, path, "--format=csv", *options)
        return list(csv.DictReader(table.splitlines()))

    def guests(self, case):
        """What the guests say of themselves, a row for each vCPU."""
        lines = self.text(f"{case}.csv").splitlines()
        return list(csv.DictReader(lines, ["vm", "pid", "tid", "vcpu", "writes"]))


class HostTest(unittest.TestCase):
    host: Host

    def assert_outcome(self, case, status, message):
        errors = self.host.text(f"{case}.err")
        self.assertEqual(int(self.host.text(f"{case}.status")), status, errors)
        self.assertIn(message, errors)
