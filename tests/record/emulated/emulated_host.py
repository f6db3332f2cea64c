"""Boots a KVM host that QEMU emulates in software, so this machine's own KVM and tracing stay idle.

It runs Debian's kernel, which is downloaded once into the build folder and not installed.
"""

import lzma
import re
import shutil
import subprocess
from pathlib import Path

MODULE_SETS = {"sharing": ["virtio_pci", "9pnet_virtio", "9p"], "kvm": ["kvm_amd"]}


def output(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def fetch_kernel(folder: Path, metapackage: str) -> Path:
    tree = folder / metapackage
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


def make_initrd(root: Path, kernel: Path, init: Path, programs: list[Path]) -> Path:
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
    initrd = root.with_name("initrd")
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


def boot(kernel: Path, initrd: Path, results: Path):
    """Runs the host until it powers off. One thread for both CPUs: with two, QEMU 7.2 can crash."""
    output(
        "qemu-system-x86_64",
        "-accel",
        "tcg,thread=single",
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
