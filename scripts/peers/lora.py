"""The peer of `finetune`: transformers and peft train LoRA in blocks 4 to 9 of trimmed Whisper.

Usage: lora.py MODEL CORPUS EPOCHS DEVICE

As in soundbite, a step takes random stretches of 8 clips, and a tenth of the clips are only scored,
at the end.
"""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import peft
import torch
import transformers
from common import Samples, read_audio, read_manifest
from hidden_states import Whisper, pool

FIRST, LAST, RANK, BATCH = 4, 9, 8, 8


def main(name: str, corpus: str, epochs: str, device: str) -> None:
    rows, random = read_manifest(Path(corpus)), np.random.default_rng(0)
    clips = [read_audio(row["file"]) for row in rows]
    classes, labels = np.unique([row["label"] for row in rows], return_inverse=True)
    model = transformers.AutoModel.from_pretrained(name, dtype=torch.float32)
    model.encoder.layers, model.encoder.layer_norm = model.encoder.layers[:LAST], torch.nn.Identity()
    targets = rf"layers\.[{FIRST - 1}-{LAST - 1}]\..*(_proj|fc\d)"
    peft.inject_adapter_in_model(peft.LoraConfig(r=RANK, target_modules=targets), model.encoder.to(device))
    network = Whisper(model, transformers.AutoFeatureExtractor.from_pretrained(name), trimmed=True)
    head = torch.nn.Linear(2 * (LAST - FIRST + 1) * model.config.d_model, len(classes), device=device)
    trained = [p for p in (*model.encoder.parameters(), *head.parameters()) if p.requires_grad]
    optimiser = torch.optim.Adam(trained, 1e-3, fused=True)

    def loss(batch: Sequence[Samples], wanted: Sequence[int]) -> torch.Tensor:
        states, lengths = network(batch)
        each = [torch.stack([block[i, :n] for block in states[FIRST:]]) for i, n in enumerate(lengths)]
        pooled = torch.stack([pool(clip, "meanstd").flatten() for clip in each])
        scores = head(torch.nn.functional.dropout(pooled - pooled.mean(0), 0.3))
        truth = torch.tensor(wanted, device=device)
        return torch.nn.functional.cross_entropy(scores, truth, label_smoothing=0.1)

    def crop(clip: Samples) -> Samples:
        length = int(len(clip) * random.uniform(0.4, 0.8))
        return clip[random.integers(len(clip) - length) :][:length]

    held = len(clips) // 10
    for _ in range(int(epochs)):
        order = held + random.permutation(len(clips) - held)
        for some in np.array_split(order, len(order) // BATCH):
            optimiser.zero_grad()
            loss([crop(clips[i]) for i in some], labels[some].tolist()).backward()
            optimiser.step()
    with torch.inference_mode():
        print(loss(clips[:held], labels[:held].tolist()).item())


if __name__ == "__main__":
    main(*sys.argv[1:])
