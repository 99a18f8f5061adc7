"""Write small random models, and transformers' hidden states for them and for two real ones.

Usage: python scripts/reference/transformer_encoders.py
"""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import torch
import transformers as tf

ROOT = Path(__file__).resolve().parents[2]
WAV2VEC2 = ROOT / "encoder/wav2vec2/testdata"
WHISPER = ROOT / "encoder/whisper/testdata"
# Not a whole number of frames; the Go tests take as much.
SPEECH = soundfile.read(ROOT / "testdata/wav2letter/speech.wav", dtype="float32")[0][:21_001]
# A real model's reference holds only so many evenly spaced columns.
COLUMNS = 16

SMALL: dict[str, Any] = {
    "hidden_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 24,
    "conv_dim": [8, 8, 6, 8, 8, 8, 10],
    "num_conv_pos_embeddings": 16,
    "num_conv_pos_embedding_groups": 4,
    "vocab_size": 7,
    "pad_token_id": 4,
}
LARGE: dict[str, Any] = SMALL | {
    "do_stable_layer_norm": True,
    "feat_extract_norm": "layer",
    "conv_bias": True,
}
DISTANCES: dict[str, Any] = {"num_buckets": 16, "max_bucket_distance": 64}

# transformers resolves the parts of its models at run time.
Model = Any
Extractor = Any
Taps = dict[str, torch.Tensor]


def randomise(model: Model, dtype: torch.dtype = torch.float32) -> Model:
    """Draw every weight, biases and norms too, so that leaving any one out shows."""
    for name, weight in model.named_parameters():
        weight.normal_(0, 1.3 * weight[0].numel() ** -0.5 if weight.dim() > 1 else 0.3)
        if name.endswith("norm.weight"):
            weight.add_(1)
    return model.to(dtype).eval()


def save(path: Path, taps: Taps) -> None:
    arrays: dict[str, Any] = {
        name: np.ascontiguousarray(
            frames[:, :: frames.shape[1] // COLUMNS] if frames.shape[1] > 64 else frames
        )
        for name, frames in taps.items()
    }
    np.savez(path, **arrays)


def wav2vec2_taps(model: Model, extractor: Extractor) -> Taps:
    values = extractor(SPEECH, sampling_rate=16000, return_tensors="pt").input_values
    output = model.float().base_model(values, output_hidden_states=True)
    taps = {f"block{i}": state[0] for i, state in enumerate(output.hidden_states)}
    if model.config.do_stable_layer_norm:
        taps["final"] = output.last_hidden_state[0]
    if hasattr(model, "lm_head"):
        taps["scores"] = model(values).logits[0]
    return taps


def write_wav2vec2(name: str, model: Model, normalize: bool = True, shard: str = "1GB") -> Path:
    folder = WAV2VEC2 / name
    extractor = tf.Wav2Vec2FeatureExtractor(do_normalize=normalize)
    model.save_pretrained(folder, max_shard_size=shard)
    extractor.save_pretrained(folder)
    if hasattr(model, "lm_head"):
        (folder / "vocab.json").write_text(json.dumps({"a": 0, "ß": 1, "|": 2, "[UNK]": 3, "[PAD]": 4}))
    save(WAV2VEC2 / f"{name}.npz", wav2vec2_taps(model, extractor))
    return folder


def write_as_of_old(name: str, model: Model) -> None:
    """Save a pytorch_model.bin, with the weight norm's former names."""
    folder = write_wav2vec2(name, model)
    (folder / "model.safetensors").unlink()
    state = {
        key.replace("parametrizations.weight.original0", "weight_g").replace(
            "parametrizations.weight.original1", "weight_v"
        ): value
        for key, value in model.state_dict().items()
    }
    torch.save(state, folder / "pytorch_model.bin")


def write_wav2vec2_family() -> None:
    write_wav2vec2("base", randomise(tf.Wav2Vec2ForCTC(tf.Wav2Vec2Config(**SMALL))))
    write_as_of_old("xls-r", randomise(tf.Wav2Vec2ForCTC(tf.Wav2Vec2Config(**LARGE))))
    unusual: dict[str, Any] = SMALL | {
        "feat_proj_layer_norm": False,
        "num_conv_pos_embeddings": 9,
        "conv_bias": True,
        "conv_dim": [8, 8, 8, 8],
        "conv_kernel": [12, 9, 5, 4],
        "conv_stride": [5, 4, 4, 4],
    }
    hubert = randomise(tf.HubertModel(tf.HubertConfig(**unusual)), torch.float16)
    write_wav2vec2("hubert", hubert, normalize=False)
    write_wav2vec2("wavlm", randomise(tf.WavLMModel(tf.WavLMConfig(**SMALL, **DISTANCES))), shard="12KB")
    large = randomise(tf.WavLMForCTC(tf.WavLMConfig(**LARGE, **DISTANCES)), torch.bfloat16)
    write_wav2vec2("wavlm-large", large)
    real = "facebook/wav2vec2-base-960h"
    taps = wav2vec2_taps(
        tf.Wav2Vec2ForCTC.from_pretrained(real), tf.AutoFeatureExtractor.from_pretrained(real)
    )
    save(WAV2VEC2 / "wav2vec2-base-960h.npz", taps)


def whisper_taps(encoder: Model, extractor: Extractor, padded: bool, keep_padding: bool) -> Taps:
    """Run window after window. The trimmed form is the same encoder with fewer positions."""
    table, windows = encoder.embed_positions, []
    for start in range(0, len(SPEECH), extractor.n_samples):
        samples = SPEECH[start : start + extractor.n_samples]
        frames = -(-len(samples) // 320)
        rows = table.num_embeddings if padded else frames
        encoder.embed_positions = torch.nn.Embedding.from_pretrained(table.weight[:rows])
        encoder.config.max_source_positions = rows
        mel = extractor(samples, sampling_rate=16000, return_tensors="pt").input_features
        states = encoder(mel[..., : 2 * rows], output_hidden_states=True).hidden_states
        windows.append([state[0, : rows if keep_padding else frames] for state in states])
    encoder.embed_positions = table
    return {f"block{i}": torch.cat(states) for i, states in enumerate(zip(*windows, strict=True))}


def write_whisper() -> None:
    # Windows of one second, so that the speech fills one and leaves part of another.
    config = tf.WhisperConfig(
        d_model=16, encoder_layers=2, encoder_attention_heads=2, encoder_ffn_dim=24, num_mel_bins=128,
        max_source_positions=50, decoder_layers=1, decoder_attention_heads=2, decoder_ffn_dim=8,
        max_target_positions=4, vocab_size=8, pad_token_id=0, bos_token_id=1, eos_token_id=2,
        decoder_start_token_id=3, begin_suppress_tokens=None,
    )  # fmt: skip
    small = randomise(tf.WhisperModel(config))
    small.save_pretrained(WHISPER / "small")
    extractor = tf.WhisperFeatureExtractor(feature_size=128, chunk_length=1)
    extractor.save_pretrained(WHISPER / "small")
    real = "openai/whisper-tiny"
    tiny, tiny_extractor = (
        tf.WhisperModel.from_pretrained(real),
        tf.AutoFeatureExtractor.from_pretrained(real),
    )
    for form, padded in [("padded", True), ("trimmed", False)]:
        save(WHISPER / f"small-{form}.npz", whisper_taps(small.encoder, extractor, padded, False))
        save(WHISPER / f"whisper-tiny-{form}.npz", whisper_taps(tiny.encoder, tiny_extractor, padded, False))
    save(WHISPER / "small-kept.npz", whisper_taps(small.encoder, extractor, True, True))


def main() -> None:
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    for folder in [WAV2VEC2, WHISPER]:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
    write_wav2vec2_family()
    write_whisper()


if __name__ == "__main__":
    main()
