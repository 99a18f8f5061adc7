"""nkululeko's SVM on one of its feature sets, leaving one speaker out. It needs `pip install nkululeko`.

Usage: nkululeko_loso.py CORPUS FEATURES OUT.csv

FEATURES is its name for them, such as os or wav2vec2-base-960h. `soundbite score` scores OUT.csv.
"""

import configparser
import sys
import tempfile
from pathlib import Path

import pandas as pd
import soundfile
from common import RATE, read_audio, read_manifest
from nkululeko.experiment import Experiment


def main(corpus: Path, features: str, out: Path, work: Path) -> None:
    clips = pd.DataFrame(read_manifest(corpus.resolve()))[["file", "speaker", "label"]]
    # nkululeko's network features take audio as it is, so they get it at their own rate.
    originals = {str(work / f"{i}.wav"): file for i, file in enumerate(clips["file"])}
    for copy, original in originals.items():
        soundfile.write(copy, read_audio(original), RATE)
    clips.assign(file=list(originals)).rename(columns={"label": "emotion"}).to_csv(
        work / "c.csv", index=False
    )

    config = configparser.ConfigParser()
    config["EXP"] = {"root": f"{work}/", "name": "run"}
    config["DATA"] = {
        "databases": "['c']",
        "c": str(work / "c.csv"),
        "c.type": "csv",
        "c.split_strategy": "speaker_split",
        "target": "emotion",
    }
    config["FEATS"] = {"type": str([features]), "scale": "standard", "set": "ComParE_2016"}
    config["FEATS"]["wav2vec2.layer"] = "6"  # the middle block; by default it takes the last
    config["MODEL"] = {
        "type": "svm",
        "kernel": "linear",
        "C_val": "0.01",
        "class_weight": "True",
        "logo": str(clips["speaker"].nunique()),
    }
    experiment = Experiment(config)
    experiment.set_module("nkululeko")
    experiment.load_datasets()
    experiment.fill_train_and_tests()
    experiment.extract_feats()
    experiment.init_runmanager()
    experiment.run()
    predicted = experiment.runmgr.modelrunner.model.preds
    files = [originals[file] for file in predicted.index.get_level_values(0)]
    classes = experiment.label_encoder.inverse_transform(predicted.astype(int))
    pd.DataFrame({"file": files, "predicted": classes}).to_csv(out, index=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]), Path(folder))
