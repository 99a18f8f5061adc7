"""meals and find return what their commands print."""

import io
import pickle
import subprocess

import numpy as np
import pandas as pd
import pytest
import soundbite
import soundfile
from conftest import QUICK

RATE = 16000


def sound(random, is_rattle, seconds):
    """Synthetic: a hum, with or without bursts of noise over it."""
    time = np.arange(seconds * RATE) / RATE
    hum = 0.1 * np.sin(2 * np.pi * random.uniform(150, 300) * time) + random.normal(0, 0.003, len(time))
    return hum + is_rattle * random.normal(0, 0.1, len(time)) * (time % 0.5 < 0.2)


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("examples"), np.random.default_rng(0)
    rows = [
        {"file": folder / f"{i}.wav", "speaker": i // 6, "label": ["other", "eating"][i % 2]}
        for i in range(24)
    ]
    for row in rows:
        soundfile.write(row["file"], sound(random, row["label"] == "eating", 3), RATE)
    return pd.DataFrame(rows)


@pytest.fixture
def recording(tmp_path, monkeypatch):
    """Rattles from 12 s to 42 s. pandas would take its name for a number."""
    random = np.random.default_rng(1)
    parts = [sound(random, False, 12), sound(random, True, 30), sound(random, False, 12)]
    monkeypatch.chdir(tmp_path)
    soundfile.write("007", np.concatenate(parts), RATE, format="WAV")
    return "007"


def assert_is_printed(table, *arguments):
    printed = subprocess.run(["soundbite", *arguments], check=True, capture_output=True, text=True).stdout
    want = pd.read_csv(io.StringIO(printed), dtype={"file": "str"})
    pd.testing.assert_frame_equal(table, want, check_dtype=False, atol=1e-4)


def test_find_ranks_stretches(examples, recording):
    rattles = examples.query("label == 'eating'")
    found = soundbite.find(recording, like=rattles, features="acoustic", top=3)
    assert list(found["file"]) == [recording] * 3
    assert ((found["start"] + found["end"]) / 2).between(12, 42).all()
    assert_is_printed(found, "find", recording, "--features=acoustic", "--top=3", "--like", *rattles["file"])
    with pytest.raises(soundbite.Error, match="returns its table"):
        soundbite.find(recording, like=rattles, out="found.csv")


def test_meals_are_listed(examples, recording):
    detector = soundbite.train(examples, "detector.model", **QUICK)
    found = soundbite.meals([recording], model=detector, min_duration="10s")
    assert found[["start", "end"]].to_numpy() == pytest.approx(np.array([[12, 42]]), abs=3)
    assert_is_printed(found, "meals", recording, "--model=detector.model", "--min-duration=10s")
    none = soundbite.meals(recording, model=detector, min_duration="10m")
    assert none.empty
    assert none.dtypes.equals(found.dtypes)


def test_a_builtin_model_is_pickled_by_its_name():
    assert pickle.loads(pickle.dumps(soundbite.Model("builtin:eating"))).path == "builtin:eating"
