import os
from pathlib import Path

import pandas as pd
import pytest
import soundbite

SAMPLE = Path(__file__).parents[2] / "examples" / "eating"
QUICK = {"features": "acoustic", "augment": 0, "no_cache": True}


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SOUNDBITE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def table():
    rows = pd.read_csv(SAMPLE / "manifest.csv").query("label in ('Crisp', 'No_Food')")
    return rows.assign(file=[os.path.relpath(SAMPLE / name) for name in rows["file"]])


@pytest.fixture(scope="session")
def model_path(table, tmp_path_factory):
    return soundbite.train(table, tmp_path_factory.mktemp("models") / "-a b.model", **QUICK).path
