"""The transformers peer: every block of a wav2vec2-family model or of Whisper, pooled over real frames.

Writes OUT_DIR/blockN.npy, one row a clip in manifest order. Clips of like length are batched where
that is faster, with masks that leave each clip's frames as they are alone. On the CPU there is one
single-threaded worker a core.
"""

import argparse
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import torch
import transformers
from common import RATE, Samples, read_audio, read_manifest
from torch.nn.utils.rnn import pad_sequence

WHISPER_FRAME = 320
CPU_BATCH = 4
GPU_BATCH = 32

# transformers resolves the parts of its models at run time.
Model = Any
Extractor = Any

# Each block's [clips, rows, width], and how many of each clip's rows are real.
States = tuple[Sequence[torch.Tensor], list[int]]


def stack(clips: list[torch.Tensor]) -> tuple[torch.Tensor, torch.Tensor]:
    """Pad [rows, width] matrices to the longest, and return them with a mask of the real rows."""
    real = [torch.ones(len(clip), dtype=torch.bool, device=clip.device) for clip in clips]
    return pad_sequence(clips, batch_first=True), pad_sequence(real, batch_first=True)


class Wav2Vec2:
    """Convolves clip by clip, because padding would change a group norm, and batches the blocks."""

    cpu_batch = CPU_BATCH

    def __init__(self, model: Model, extractor: Extractor) -> None:
        self.model, self.extractor = model, extractor

    def convolve(self, clip: Samples) -> torch.Tensor:
        values = self.extractor(clip, sampling_rate=RATE, return_tensors="pt").input_values
        projected = self.model.feature_projection(
            self.model.feature_extractor(values.to(self.model.device)).mT
        )
        return (projected[0] if isinstance(projected, tuple) else projected)[0]

    def __call__(self, clips: Sequence[Samples]) -> States:
        encoder, pre_norm = self.model.encoder, self.model.config.do_stable_layer_norm
        convolved = [self.convolve(clip) for clip in clips]
        x, real = stack(convolved)
        x = x + encoder.pos_conv_embed(x)
        states = [x if pre_norm else encoder.layer_norm(x)]
        distances = None
        for layer in encoder.layers:
            if self.model.config.model_type == "wavlm":
                x, distances = layer(states[-1], attention_mask=real, position_bias=distances)[:2]
            else:
                x = layer(states[-1], attention_mask=real[:, None, None])
            states.append(x)
        return states, [len(clip) for clip in convolved]


class Whisper:
    """Runs the encoder alone, on clips of up to 30 s."""

    def __init__(self, model: Model, extractor: Extractor, trimmed: bool) -> None:
        self.encoder, self.extractor, self.trimmed = model.encoder, extractor, trimmed
        self.cpu_batch = CPU_BATCH if trimmed else 1

    def convolve(self, clip: Samples) -> torch.Tensor:
        encoder, full, gelu = self.encoder, self.extractor.n_samples, torch.nn.functional.gelu
        if len(clip) > full:
            raise SystemExit("this peer takes Whisper clips of up to 30 s")
        rows = frames(clip) if self.trimmed else full // WHISPER_FRAME
        length, device = min((rows + 2) * WHISPER_FRAME, full), str(encoder.device)
        mel = self.extractor(clip, sampling_rate=RATE, max_length=length, return_tensors="pt", device=device)
        x = gelu(encoder.conv2(gelu(encoder.conv1(mel.input_features[..., : 2 * rows].to(device)))))
        return x[0].T + encoder.embed_positions.weight[:rows]

    def __call__(self, clips: Sequence[Samples]) -> States:
        """Call the layers directly, because the encoder's own forward insists on 30 s."""
        x, real = stack([self.convolve(clip) for clip in clips])
        states = [x]
        for layer in self.encoder.layers:
            states.append(layer(states[-1], real[:, None, None] if self.trimmed else None))
        return [*states[:-1], self.encoder.layer_norm(states[-1])], [frames(clip) for clip in clips]


def frames(clip: Samples) -> int:
    return -(-len(clip) // WHISPER_FRAME)


def pool(states: torch.Tensor, kind: str) -> torch.Tensor:
    mean = states.mean(dim=1)
    if kind == "mean":
        return mean
    return torch.cat([mean, (states - mean[:, None]).square().mean(dim=1).sqrt()], dim=1)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("out_dir", type=Path)
    parser.add_argument("--trimmed", action="store_true", help="do not pad Whisper's input to 30 s")
    parser.add_argument("--pool", choices=["mean", "meanstd"], default="mean")
    parser.add_argument("--device", default="cpu")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    on_cpu = arguments.device == "cpu"
    torch.backends.cudnn.allow_tf32 = False
    model = transformers.AutoModel.from_pretrained(arguments.model, dtype=torch.float32).to(arguments.device)
    extractor = transformers.AutoFeatureExtractor.from_pretrained(arguments.model)
    is_whisper = model.config.model_type == "whisper"
    network = Whisper(model, extractor, arguments.trimmed) if is_whisper else Wav2Vec2(model, extractor)

    files = [row["file"] for row in read_manifest(arguments.corpus)]
    order = np.argsort([-soundfile.info(file).duration for file in files])
    size = network.cpu_batch if on_cpu else GPU_BATCH

    @torch.inference_mode()
    def run(first: int) -> torch.Tensor:
        states, lengths = network([read_audio(files[i]) for i in order[first : first + size]])
        clips = [torch.stack([block[i, :length] for block in states]) for i, length in enumerate(lengths)]
        return torch.stack([pool(clip, arguments.pool) for clip in clips], dim=1)

    # On a GPU, a second worker prepares audio while the first computes.
    starts, cores = range(0, len(files), size), len(os.sched_getaffinity(0))
    workers = min(cores, len(starts)) if on_cpu else 2
    threads = max(1, cores // workers)
    with ThreadPoolExecutor(workers, initializer=torch.set_num_threads, initargs=(threads,)) as executor:
        pooled = torch.cat(list(executor.map(run, starts)), dim=1).cpu().numpy()

    arguments.out_dir.mkdir(parents=True, exist_ok=True)
    for block, rows in enumerate(pooled[:, np.argsort(order)]):
        np.save(arguments.out_dir / f"block{block}.npy", rows)


if __name__ == "__main__":
    main()
