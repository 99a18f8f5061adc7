"""Write asr/testdata/transcripts.json: hashes of what transformers hears in data/librispeech.

The corpus is found through SOUNDBITE_TESTDATA. Each speaker's shortest clip is transcribed greedily.
"""

import csv
import hashlib
import json
import os
from pathlib import Path

import soundfile
import torch
from transformers import Wav2Vec2ForCTC, Wav2Vec2Processor

MODEL = "facebook/wav2vec2-base-960h"


def shortest_clips(corpus: Path) -> list[str]:
    """Return one file for each speaker."""
    with (corpus / "manifest.csv").open(newline="") as stream:
        rows = sorted(csv.DictReader(stream), key=lambda row: -soundfile.info(corpus / row["file"]).frames)
    return sorted({row["speaker"]: row["file"] for row in rows}.values())


@torch.inference_mode()
def main() -> None:
    """Store the SHA-256 of each transcript, so that no text of the corpus is copied."""
    torch.set_num_threads(1)
    corpus = Path(os.environ["SOUNDBITE_TESTDATA"]) / "librispeech"
    processor, model = Wav2Vec2Processor.from_pretrained(MODEL), Wav2Vec2ForCTC.from_pretrained(MODEL)
    hashes = {}
    for file in shortest_clips(corpus):
        samples, rate = soundfile.read(corpus / file, dtype="float32")
        scores = model(**processor.feature_extractor(samples, sampling_rate=rate, return_tensors="pt")).logits
        words = processor.batch_decode(scores.argmax(-1))[0].split()
        hashes[file] = hashlib.sha256(" ".join(words).encode()).hexdigest()
    target = Path(__file__).parents[2] / "asr/testdata/transcripts.json"
    target.write_text(json.dumps(hashes, indent=1) + "\n")


if __name__ == "__main__":
    main()
