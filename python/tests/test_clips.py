"""A model takes paths, arrays, and lists and tables of them."""

import io
import pickle
import subprocess

import numpy as np
import pandas as pd
import pytest
import soundbite
import soundfile
from conftest import SAMPLE


@pytest.fixture(scope="module")
def model(model_path):
    with soundbite.load(model_path) as loaded:
        yield loaded


def crisp(predictions):
    return pytest.approx([row.scores["Crisp"] for row in predictions], abs=1e-4)


def command(*arguments):
    printed = subprocess.run(["soundbite", *arguments], check=True, capture_output=True, text=True).stdout
    return pd.read_csv(io.StringIO(printed))


def test_every_kind_of_list_gets_the_commands_answers(table, model):
    files = list(table["file"].iloc[[-1, 0, 3, 0]])
    want = list(command("predict", "--no-cache", model.path, *files)["score_Crisp"])
    assert len(set(want)) == 3
    arrays = [soundfile.read(file)[0] for file in files]
    for clips in [
        files,
        arrays,
        (files[0], *arrays[1:]),
        iter(files),
        np.array(files),
        pd.Series(files, index=[7, 5, 5, 1]),
        table.iloc[[-1, 0, 3, 0]],
    ]:
        assert want == crisp(model.predict(clips, 16000))
    assert want[:1] == crisp([model.predict(files[0])])
    assert want[:1] == crisp([model.predict(arrays[0].tolist(), 16000)])
    assert want[:1] == crisp([model.predict([arrays[0].tolist()] * 2, 16000)])
    assert model.predict([]) == []


def test_a_tables_rows_may_be_stretches(table, model):
    file = table["file"].iloc[0]
    samples, rate = soundfile.read(file)
    rows = pd.DataFrame({"file": file, "start": [0.5, 0], "end": [1, 0.5]})
    want = model.predict([samples[rate // 2 : rate], samples[: rate // 2]], rate)
    assert [row.scores["Crisp"] for row in model.predict(rows)] == crisp(want)


def test_timelines_of_paths_and_arrays_agree(table, model):
    files = list(table["file"].iloc[[0, -1]])
    both = model.timeline([files[0], soundfile.read(files[1])[0]], 16000, window=0.4, events=False)
    for file, timeline in zip(files, both, strict=True):
        want = command("predict", model.path, file, "--window", "0.4s")
        assert list(want["score_Crisp"]) == crisp(timeline)
        assert list(want["end"]) == pytest.approx([row.end for row in timeline], abs=1e-3)


def test_a_bad_clip_is_named(table, model_path):
    good = table["file"].iloc[0]
    with soundbite.load(model_path, skip_bad=True) as model:
        for bad, cause in [
            (np.zeros(10), r"\nclip 1 has .* ms of audio"),
            (np.zeros((4, 16000)), "^clip 1: .*batch"),
            ("absent.wav", "absent.wav: no such file"),
            (SAMPLE, "is a folder"),
            (SAMPLE / "manifest.csv", "2 paths hold"),
        ]:
            with pytest.raises(soundbite.Error, match=cause):
                model.predict([good, bad], 16000)
        with pytest.raises(soundbite.Error, match="rate=None"):
            model.predict(np.zeros(16000))


def test_a_pickle_refers_to_the_file(table, model_path, tmp_path, monkeypatch):
    file = SAMPLE / pd.read_csv(SAMPLE / "manifest.csv")["file"][0]
    monkeypatch.chdir(model_path.parent)
    with soundbite.load(model_path.name, max_bytes=1000) as model:
        pickled, want = pickle.dumps(model), model.predict(file)
    assert len(pickled) < 1000
    monkeypatch.chdir(tmp_path)
    with pickle.loads(pickled) as copy:
        assert copy.predict(file) == want
        with pytest.raises(soundbite.Error, match="max-bytes"):
            copy.predict(np.zeros(16000), 16000)


def test_a_model_whose_server_has_died_loads_again(model):
    model._server._process.kill()
    model._server._process.wait()
    assert model.classes == ["Crisp", "No_Food"]
