"""Long work shows its progress, and can be interrupted."""

import os
import subprocess
import sys
import types

import pytest
import soundbite
from conftest import QUICK
from soundbite import _progress


@pytest.fixture
def notebook(monkeypatch):
    monkeypatch.setitem(sys.modules, "ipykernel", types.ModuleType("ipykernel"))
    monkeypatch.setattr(_progress, "_DELAY", 0)


@pytest.fixture(params=["a command", "a model", "an extractor"])
def work(request, table, model_path):
    """Returns a function of some options, which gives a result for each of the table's clips."""
    return {
        "a command": lambda **flags: soundbite.extract(table, features="acoustic", **flags)["acoustic"],
        "a model": lambda **flags: soundbite.Model(model_path, **flags).predict(table),
        "an extractor": lambda **flags: soundbite.Extractor(features="acoustic", options=flags).transform(
            table
        ),
    }[request.param]


def test_progress_shows_in_a_notebook(work, table, notebook, capsys):
    work(no_cache=True)
    shown = capsys.readouterr().err
    assert f": 0/{len(table)}\r" in shown
    assert shown.rstrip().endswith(f": {len(table)}/{len(table)}")
    work(no_cache=True, quiet=True)
    assert capsys.readouterr().err == ""


def test_a_script_prints_nothing(work, capsys):
    work(no_cache=True)
    assert capsys.readouterr().err == ""


def test_an_error_holds_no_progress(table, notebook):
    with pytest.raises(soundbite.Error, match=r"^1 of 2 clips cannot be used"):
        soundbite.extract([table["file"].iloc[0], __file__], features="acoustic", no_cache=True)


def interrupt(*_):
    raise KeyboardInterrupt


def test_work_goes_on_after_an_interruption(work, table, notebook, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(_progress.Log, "_draw", interrupt)
        work(no_cache=True)
    assert len(work(no_cache=True)) == len(table)


def test_an_interrupted_command_has_ended(table, notebook, monkeypatch):
    started, popen = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(popen(*a, **k)) or started[-1])
    monkeypatch.setattr(_progress.Log, "_draw", interrupt)
    with pytest.raises(KeyboardInterrupt):
        soundbite.evaluate(table, **QUICK)
    with pytest.raises(ProcessLookupError):
        os.kill(started[0].pid, 0)
