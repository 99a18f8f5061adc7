"""Turns arrays into what the program reads."""

import struct

import numpy as np
from numpy.typing import NDArray

from ._error import Error

_PCM, _FLOAT = 1, 3
# What a WAV file's size counts besides the samples, and the most that it can count.
_HEADER_BYTES, _MOST_BYTES = 36, 2**32 - 1


def as_wav(samples: object, rate: int | None, channels: int | None = None) -> bytes:
    """Packs samples as they are, so that the program scales, mixes and resamples them as it does a file's."""
    array = np.asarray(samples)
    if rate is None or rate <= 0 or array.ndim not in (1, 2) or array.size == 0:
        raise Error(
            f"give a path, or samples in one or two dimensions and their rate in Hz; "
            f"not the shape {array.shape} with rate={rate}"
        )
    frames = _encoded(_frames(array, channels))
    if _HEADER_BYTES + frames.nbytes > _MOST_BYTES:
        raise Error("the samples take more than 4 GiB (split them)")
    frame_bytes = frames[0].nbytes
    header = struct.pack(
        "<4sI8sIHHIIHH4sI",
        b"RIFF",
        _HEADER_BYTES + frames.nbytes,
        b"WAVEfmt ",
        16,
        _FLOAT if frames.dtype.kind == "f" else _PCM,
        frames.shape[1],
        int(rate),
        int(rate) * frame_bytes,
        frame_bytes,
        8 * frames.itemsize,
        b"data",
        frames.nbytes,
    )
    return header + frames.tobytes()


def _frames(array: NDArray[np.generic], channels: int | None) -> NDArray[np.generic]:
    """Returns a column for each channel. torchaudio and librosa have a row for each."""
    frames = array.reshape(len(array), -1)
    if channels is None:
        channels = min(frames.shape)
        if channels > 2:
            raise Error(
                f"an array of shape {array.shape} may be a batch of clips "
                f"(give each clip by itself, or pass channels={channels} if it is one recording)"
            )
    if channels not in frames.shape:
        raise Error(f"an array of shape {array.shape} does not have {channels} channels")
    return frames if frames.shape[1] == channels else frames.T


def _encoded(frames: NDArray[np.generic]) -> NDArray[np.generic]:
    if frames.dtype.kind == "f":
        return frames.astype(np.float32, copy=False)
    if frames.dtype not in (np.int16, np.int32):
        raise Error(f"samples are floats, int16 or int32, not {frames.dtype}")
    if frames.dtype == np.int32 and frames.any() and np.array_equal(frames, frames.astype(np.int16)):
        raise Error(
            "the samples are at the wrong scale: they are int32, but all in the range of int16 "
            "(convert them to int16)"
        )
    return frames
