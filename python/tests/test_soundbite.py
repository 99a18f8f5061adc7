import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import soundbite
import soundfile
from conftest import QUICK, SAMPLE


def test_features_follow_the_clips(table):
    files = list(table["file"][:3])
    pooled = soundbite.extract(table[:3], features=["acoustic", "wave"], pool="mean", no_cache=True)
    frames = soundbite.extract(files[::-1], features="wave", pool="frames", no_cache=True)["wave"]
    assert pooled["acoustic"].shape == (3, 6373)
    for clip, file in enumerate(files):
        samples, _ = soundfile.read(file, dtype="float32")
        np.testing.assert_array_equal(frames[2 - clip].ravel(), samples[: len(samples) // 160 * 160])
        np.testing.assert_allclose(pooled["wave"][clip], frames[2 - clip].mean(axis=0), atol=1e-6)


def test_an_evaluation_of_a_table_can_be_repeated(table, tmp_path):
    found = soundbite.evaluate(table.set_index("file"), tmp_path, **QUICK)
    right = found.predictions["label"] == found.predictions["predicted"]
    assert found.score == pytest.approx(100 * right.groupby(found.predictions["label"]).mean().mean())
    assert found.score > 80
    subprocess.run(
        ["soundbite", "run", tmp_path / "recipe.toml", "--dry-run", "--out", tmp_path / "again"], check=True
    )


def test_arrays_are_predicted_as_their_files(table, model_path):
    file = table["file"].iloc[-1]
    command = subprocess.run(
        ["soundbite", "predict", "--no-cache", model_path, file], check=True, capture_output=True, text=True
    )
    predicted, crisp = command.stdout.splitlines()[1].split(",")[3:5]
    samples, rate = soundfile.read(file)
    forms = [
        samples,
        soundfile.read(file, dtype="int16")[0],
        np.stack([samples, samples]),
        np.stack([samples, samples], axis=1),
    ]
    with soundbite.load(model_path) as model, ThreadPoolExecutor() as threads:
        assert model.classes == ["Crisp", "No_Food"]
        for answer in threads.map(lambda form: model.predict(form, rate), forms):
            assert (answer.predicted, answer.scores["Crisp"]) == (
                predicted,
                pytest.approx(float(crisp), abs=1e-4),
            )
        assert [row.start for row in model.timeline(samples, rate, window=0.4, events=False)][:2] == [0, 0.4]


def test_errors_carry_the_programs_message(table, model_path):
    with pytest.raises(soundbite.Error, match="unknown classifier"):
        soundbite.evaluate(table, classifier="forest")
    with pytest.raises(soundbite.Error, match="is not a model"):
        soundbite.load(SAMPLE / "manifest.csv")
    with soundbite.load(model_path) as model, pytest.raises(soundbite.Error, match="ms of audio"):
        model.predict(np.zeros(10), 16000)


def test_arrays_that_could_be_misread_are_refused(table, model_path):
    samples, rate = soundfile.read(table["file"].iloc[-1])
    batch, whole_numbers = np.stack([samples] * 4), np.round(samples * 32767)
    with soundbite.load(model_path) as model:
        for array, cause in [
            (batch, "channels=4"),
            (batch.T, "channels=4"),
            (whole_numbers, "wrong scale"),
            (whole_numbers.astype(np.int32), "range of int16"),
        ]:
            for ask in (model.predict, model.timeline):
                with pytest.raises(soundbite.Error, match=cause):
                    ask(array, rate)
        with pytest.raises(soundbite.Error, match="3 channels"):
            model.predict(batch, rate, channels=3)
        want = pytest.approx(model.predict(samples, rate).scores, abs=1e-4)
        assert model.predict(batch, rate, channels=4).scores == want
        assert model.predict(batch.T, rate, channels=4).scores == want


def test_an_early_refusal_is_heard(model_path):
    with (
        soundbite.load(model_path, max_bytes=1000) as model,
        pytest.raises(soundbite.Error, match="max-bytes"),
    ):
        model.predict(np.zeros(10_000_000, np.float32), 16000)


def test_a_killed_python_leaves_no_server(model_path):
    script = """import os, sys, soundbite
model = soundbite.load(sys.argv[1])
print(model._server.socket, flush=True)
os._exit(0)"""
    socket = Path(
        subprocess.run(
            [sys.executable, "-c", script, model_path], check=True, capture_output=True, text=True
        ).stdout.strip()
    )
    for _ in range(600):
        if not socket.exists():
            break
        time.sleep(0.1)
    assert not socket.exists()
