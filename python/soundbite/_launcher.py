"""Finds the program, and is the wheel's `soundbite` command."""

import os
import shutil
import signal
import sys
from importlib.util import find_spec
from pathlib import Path

from ._error import Error

# Only the wheel has this folder.
_BUNDLE = Path(__file__).with_name("_bundle")


def locate() -> tuple[str, dict[str, str]]:
    """Returns the program's path, and the environment to run it in."""
    if not _BUNDLE.exists():
        program = shutil.which("soundbite")
        if program is None:
            raise Error("the program soundbite is not on PATH (scripts/install puts it there)")
        return program, dict(os.environ)
    torch = _find_torch()
    # NVRTC opens its own libraries by name, which `import torch` would have loaded for it.
    folders = [torch / "lib", *torch.parent.glob("nvidia/*/lib"), os.environ.get("LD_LIBRARY_PATH")]
    return str(_BUNDLE / "soundbite"), os.environ | {
        "SOUNDBITE_NATIVE": str(_BUNDLE),
        "LD_LIBRARY_PATH": os.pathsep.join(str(folder) for folder in folders if folder),
    }


def _find_torch() -> Path:
    """Returns PyTorch's folder without importing it. Another release could crash the program."""
    version = (_BUNDLE / "torch-version").read_text().strip()
    package = find_spec("torch")
    if package and package.origin:
        folder = Path(package.origin).parent
        # A variant's version has a suffix, such as +cpu.
        if any(any(folder.parent.glob(f"torch-{version}{suffix}.*-info")) for suffix in ("", "+*")):
            return folder
    raise Error(f"this wheel runs on PyTorch {version} only (pip install torch=={version})")


def main() -> None:
    try:
        program, environment = locate()
    except Error as error:
        sys.exit(f"soundbite: {error}")
    # Python ignores this signal, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execve(program, [program, *sys.argv[1:]], environment)
