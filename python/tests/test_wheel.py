"""What only the installed wheel must do. scripts/test-wheel runs these."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundbite
from soundbite import _launcher

pytestmark = pytest.mark.skipif("SOUNDBITE_WHEEL" not in os.environ, reason="scripts/test-wheel runs it")

GLIBC = re.compile(r"(lib(c|m|dl|pthread|rt|resolv|util)|ld-linux-x86-64)\.so\.\d")


def run(*command, **environment):
    return subprocess.run(command, check=True, capture_output=True, text=True, env=os.environ | environment)


def test_the_wheel_is_small_and_its_tag_is_true():
    wheel = Path(os.environ["SOUNDBITE_WHEEL"])
    assert wheel.stat().st_size < 100e6
    audit = json.loads(run("auditwheel", "show", "--json", wheel).stdout)
    assert set(audit["external_libs"]) == {"libc10.so", "libtorch.so", "libtorch_cpu.so"}
    # auditwheel's own verdict takes the bundled libstdc++ for the system's, so only glibc is judged.
    needed = re.findall(r"GLIBC_2\.(\d+)", json.dumps(audit["versioned_symbols"]))
    assert max(map(int, needed)) <= int(re.search(r"manylinux_2_(\d+)", wheel.name)[1])


def test_only_glibc_comes_from_the_system():
    log = run("soundbite", "doctor", LD_DEBUG="files").stderr
    loaded = {Path(path).resolve() for path in re.findall(r"calling init: (.+)", log)}
    names = {path.name for path in loaded}
    assert {"libtorch_cuda.so", "libtorch_cuda_linalg.so", "libsndfile.so.1"} <= names
    outside = {path.name for path in loaded if not path.is_relative_to(Path(sys.prefix).resolve())}
    # Python's own libraries are there too, as the command starts in Python, and so is any GPU's driver.
    python = {path.name for path in loaded if path.is_relative_to(Path(sys.base_prefix).resolve())}
    assert {name for name in outside - python if not (GLIBC.match(name) or "libcuda." in name)} == set()


@pytest.mark.parametrize(
    ("name", "video"),
    [("a.mp3", False), ("a.m4a", False), ("a.opus", False), ("a.mp4", True), ("a.webm", True)],
)
def test_compressed_audio_is_read(table, tmp_path, name, video):
    file = table["file"].iloc[0]
    picture = ["-f", "lavfi", "-i", "color=size=32x32", "-shortest"] if video else []
    run(_launcher._BUNDLE / "ffmpeg", "-i", file, *picture, tmp_path / name)
    original, heard = soundbite.extract([file, tmp_path / name], features="wave", pool="frames")["wave"]
    frames = len(original) - 10
    assert np.corrcoef(original[:frames].ravel(), heard[:frames].ravel())[0, 1] > 0.9


def test_another_pytorch_is_refused(tmp_path):
    (tmp_path / "torch").mkdir()
    (tmp_path / "torch" / "__init__.py").touch()
    (tmp_path / "torch-2.9.0.dist-info").mkdir()
    with pytest.raises(subprocess.CalledProcessError) as refusal:
        run("soundbite", "doctor", PYTHONPATH=str(tmp_path))
    assert "pip install torch==" in refusal.value.stderr


def test_the_sample_and_the_licences_are_installed():
    run("soundbite", "corpus", "check", Path(sys.prefix, "share/soundbite/examples/eating"))
    (licences,) = Path(soundbite.__file__).parents[1].glob("soundbite-*.dist-info/licenses")
    assert list(licences.glob("bundled/ffmpeg-*-lgpl*/COPYING.LGPLv3"))
    assert all(len(list(package.iterdir())) > 1 for package in licences.glob("bundled/*"))
