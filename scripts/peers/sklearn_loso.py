"""The plain script: transformers' hidden states, then logistic regression with C tuned on speaker folds.

Usage: sklearn_loso.py MODEL CORPUS OUT.csv

It averages each clip's means over the blocks. `soundbite score OUT.csv CORPUS` scores the result.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import read_manifest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def main(model: str, corpus: Path, out: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        extractor = Path(__file__).with_name("hidden_states.py")
        subprocess.run([sys.executable, extractor, model, corpus, folder, "--trimmed"], check=True)
        x = np.mean([np.load(path) for path in sorted(Path(folder).glob("*.npy"))], axis=0)
    clips = pd.DataFrame(read_manifest(corpus.resolve()))
    labels, speakers = clips["label"].to_numpy(), clips["speaker"].to_numpy()
    search = GridSearchCV(
        make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced", max_iter=1000)),
        {"logisticregression__C": [0.001, 0.01, 0.1, 1]},
        scoring="balanced_accuracy",
        cv=GroupKFold(5),
        n_jobs=-1,
    )
    for speaker in np.unique(speakers):
        train = speakers != speaker
        search.fit(x[train], labels[train], groups=speakers[train])
        clips.loc[~train, "predicted"] = search.predict(x[~train])
    clips[["file", "predicted"]].to_csv(out, index=False)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
