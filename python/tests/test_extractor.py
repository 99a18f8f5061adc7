import os
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundbite
import soundfile
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import LeaveOneGroupOut, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks
from soundbite import Extractor, _extractor

TOY = Path(__file__).parents[2] / "encoder" / "whisper" / "testdata" / "small"


def test_features_are_those_of_the_command(table):
    files = list(table["file"].iloc[[2, 0, 2]])
    names = ["block1", "acoustic"]
    sets = soundbite.extract(files, encoder=TOY, features=names, pool="mean", no_cache=True)
    want = np.hstack([sets[name] for name in names])
    arrays = [soundfile.read(file, dtype="int16")[0] for file in files]
    extractor = Extractor(encoder=TOY, features=names, pool="mean", rate=16000, options={"no_cache": True})
    for clips in [files, arrays, table.iloc[[2, 0, 2]], np.array(files)[:, None]]:
        np.testing.assert_allclose(extractor.transform(clips), want, rtol=1e-4, atol=1e-4)
    assert extractor.transform([]).shape == (0, want.shape[1])


def test_arrays_are_resampled_as_files_are(tmp_path):
    batch = np.random.default_rng(0).uniform(-0.5, 0.5, (3, 22050)).astype(np.float32)
    soundfile.write(tmp_path / "last.wav", batch[2], 44100, subtype="FLOAT")
    extractor = Extractor(features="wave", rate=44100)
    np.testing.assert_array_equal(
        extractor.transform(batch)[2:], extractor.transform([tmp_path / "last.wav"])
    )


def test_columns_have_names_in_a_column_transformer(table):
    columns = make_column_transformer(
        (Extractor(features="acoustic"), "file"), verbose_feature_names_out=False
    )
    found = columns.set_output(transform="pandas").fit_transform(table[3:5])
    assert list(found.index) == list(table.index[3:5])
    assert found.shape == (2, len(set(found.columns)))


@pytest.mark.parametrize("as_arrays", [False, True])
def test_a_pipeline_is_cross_validated_in_two_processes(table, as_arrays):
    clips = [soundfile.read(file)[0] for file in table["file"]] if as_arrays else table["file"]
    pipeline = make_pipeline(Extractor(features="acoustic", rate=16000), StandardScaler(), RidgeClassifier())
    folds = {"groups": table["speaker"], "cv": LeaveOneGroupOut(), "error_score": "raise"}
    scores = cross_val_score(pipeline, clips, table["label"], n_jobs=2, **folds)
    assert scores.mean() > 0.8
    assert list(scores) == list(cross_val_score(pipeline, clips, table["label"], **folds))


def test_an_encoder_is_loaded_once_until_its_files_change(table, tmp_path):
    def loaded_for(extractor):
        extractor.transform(table[:1])
        return list(_extractor._servers.values())[-1]._process

    extractor = Extractor(encoder=shutil.copytree(TOY, tmp_path / "toy"), features="block1")
    first = loaded_for(extractor)
    assert loaded_for(clone(extractor)) is loaded_for(pickle.loads(pickle.dumps(extractor))) is first
    os.utime(tmp_path / "toy" / "config.json", (0, 0))
    second = loaded_for(extractor)
    assert second is not first
    extractor.close()
    assert second.poll() is not None


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"pool": "frames"}, "mean or meanstd"),
        ({"options": {"pool": "frames"}}, "one for each clip"),
        ({"options": {"adapt": "speaker"}}, "adaptation"),
        ({"features": "boaw(wave)"}, "fitted on training speakers"),
    ],
)
def test_what_is_no_row_of_its_own_clip_is_refused(table, settings, cause):
    with pytest.raises(soundbite.Error, match=cause):
        Extractor(**{"features": "wave", **settings}).transform(table[:2])


def test_one_clip_is_not_taken_for_many(table):
    for clip in [table["file"].iloc[0], np.zeros(16000)]:
        with pytest.raises(soundbite.Error, match="in a list"):
            Extractor(features="wave", rate=16000).transform(clip)


class Stretching(Extractor):
    """The checks' rows have a few values of any size. This makes a clip of each."""

    def transform(self, X):
        return super().transform(np.tile(np.tanh(np.asarray(X, dtype=float)), 400))


@parametrize_with_checks([Stretching(features="wave", rate=16000)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)
