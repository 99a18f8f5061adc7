"""Speed peer: rnn2 leave-one-speaker-out with torch.nn.LSTM, one fold a core.

    lstm.py FEATURES_DIR NAME CORPUS OUT.csv [--epochs N] [--device cuda]

FEATURES_DIR is what `soundbite extract` writes: NAME.npy and index.csv, in the manifest's order.
"""

import argparse
import csv
import multiprocessing
import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from common import read_manifest
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence, pad_sequence

UNITS, BATCH, DROPOUT = 192, 128, 0.1


class Network(nn.Module):
    """Two LSTM layers over packed sequences, so that no padding is computed or normalised."""

    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        self.norms = nn.ModuleList([nn.BatchNorm1d(width), nn.BatchNorm1d(UNITS)])
        self.layers = nn.ModuleList([nn.LSTM(width, UNITS), nn.LSTM(UNITS, UNITS)])
        self.dropout = nn.Dropout(DROPOUT)
        self.output = nn.Linear(UNITS, classes)

    def forward(self, x: PackedSequence) -> Tensor:
        x, _ = self.layers[0](x._replace(data=self.norms[0](x.data)))
        _, (last, _) = self.layers[1](x._replace(data=self.norms[1](self.dropout(x.data))))
        return self.output(self.dropout(last[0]))


@dataclass
class Data:
    """Every clip, padded to [clips, steps, width]."""

    clips: Tensor
    lengths: Tensor
    labels: Tensor
    speakers: list[str]
    classes: list[str]


def load(features: Path, name: str, manifest: list[dict[str, str]]) -> Data:
    """Read the features of each row of the manifest."""
    rows = torch.from_numpy(np.load(features / f"{name}.npy"))
    with (features / "index.csv").open(newline="") as stream:
        clips = [rows.narrow(0, int(line["row"]), int(line["rows"])) for line in csv.DictReader(stream)]
    classes = sorted({row["label"] for row in manifest})
    return Data(
        pad_sequence(clips, batch_first=True),
        torch.tensor([len(clip) for clip in clips]),
        torch.tensor([classes.index(row["label"]) for row in manifest]),
        [row["speaker"] for row in manifest],
        classes,
    )


def batches(rows: Tensor) -> list[Tensor]:
    """Shuffle the rows into batches; a last batch of one joins the one before."""
    return list(rows[torch.randperm(len(rows))].tensor_split(list(range(BATCH, len(rows) - 1, BATCH))))


def run_fold(data: Data, epochs: int, device: str, speaker: str) -> list[list[float]]:
    """Train without one speaker, and return the class probabilities of that speaker's clips."""
    torch.manual_seed(data.speakers.index(speaker))
    held = torch.tensor([name == speaker for name in data.speakers])
    clips, labels = data.clips.to(device), data.labels.to(device)
    real = torch.arange(clips.shape[1]) < data.lengths[:, None]
    deviation, mean = torch.std_mean(clips[real & ~held[:, None]], dim=0, correction=0)
    clips = (clips - mean) / deviation.where(deviation > 0, 1)

    def pack(rows: Tensor) -> PackedSequence:
        return pack_padded_sequence(clips[rows], data.lengths[rows], batch_first=True, enforce_sorted=False)

    network = Network(clips.shape[2], len(data.classes)).to(device)
    optimiser = torch.optim.SGD(network.parameters(), lr=0.02, momentum=0.9, fused=True)
    schedule = torch.optim.lr_scheduler.ExponentialLR(optimiser, 0.95)
    for _ in range(epochs):
        for rows in batches((~held).nonzero()[:, 0]):
            optimiser.zero_grad()
            nn.functional.cross_entropy(network(pack(rows)), labels[rows]).backward()
            optimiser.step()
        schedule.step()
    with torch.inference_mode():
        return network.eval()(pack(held.nonzero()[:, 0])).softmax(1).tolist()


def main() -> None:
    """Write each clip's out-of-fold prediction, in the manifest's order."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", type=Path)
    parser.add_argument("name")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--epochs", type=int, default=100)
    parser.add_argument("--device", default="cpu")
    args = parser.parse_args()

    torch.set_num_threads(1)
    torch.backends.cudnn.allow_tf32 = False
    manifest = read_manifest(args.corpus)
    data = load(args.features, args.name, manifest)
    speakers = sorted(set(data.speakers))
    fold = partial(run_fold, data, args.epochs, args.device)
    if args.device == "cpu":
        with multiprocessing.get_context("fork").Pool(len(os.sched_getaffinity(0))) as pool:
            results = pool.map(fold, speakers, chunksize=1)
    else:
        results = [fold(speaker) for speaker in speakers]

    scores = {speaker: iter(result) for speaker, result in zip(speakers, results, strict=True)}
    with args.out.open("w", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["file", "speaker", "label", "predicted", *(f"score_{c}" for c in data.classes)])
        for row in manifest:
            clip = next(scores[row["speaker"]])
            writer.writerow([row["file"], row["speaker"], row["label"], data.classes[np.argmax(clip)], *clip])


if __name__ == "__main__":
    main()
