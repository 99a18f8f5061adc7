"""Takes the place of soundfile in the bundle of scripts/gpu-check, whose corpus is 16-bit mono WAV."""

import wave

import numpy as np
import numpy.typing as npt


def read(path: str, **_: object) -> tuple[npt.NDArray[np.float32], int]:
    """Return the samples as one column, and their rate."""
    with wave.open(path) as stream:
        samples = np.frombuffer(stream.readframes(stream.getnframes()), "<i2")
        return (samples[:, None] / 32768).astype(np.float32), stream.getframerate()
