"""Lists the corpus of builtin:eating.

usage: eating_corpus.py DATA MANIFEST [--hold-out], where DATA holds chewing/, librispeech/, emodb/,
effects/ and sounds/, each with a manifest.csv of file, speaker and label, and coughs/raw/.
With --hold-out, a third of the speakers and of the kinds of sound are left for measuring.
"""

import csv
import sys
import zlib
from pathlib import Path
from typing import NamedTuple

# All 1,322 coughs would outnumber everything else.
COUGH_STEP = 6
# The few minutes of connected speech are cut into windows from each of these seconds on.
SPEECH_STARTS = (0, 0.5, 1, 1.5)


class Recording(NamedTuple):
    path: Path
    folder: str
    speaker: str
    # What is held out together: a kind of effect, or else a speaker or source.
    kind: str

    @property
    def held_out(self) -> bool:
        return self.folder not in ("chewing", "emodb") and zlib.crc32(self.kind.encode()) % 3 == 0


def recordings(data: Path, folder: str) -> list[Recording]:
    root = (data / folder).resolve()
    if folder == "coughs":
        return [
            Recording(path, folder, path.stem, path.stem) for path in sorted(root.glob("raw/*"))[::COUGH_STEP]
        ]
    with (root / "manifest.csv").open() as manifest:
        rows = list(csv.DictReader(manifest))
    kinds = [row["label"].split("_")[0] if folder == "effects" else row["speaker"] for row in rows]
    return [
        Recording(root / row["file"], folder, row["speaker"], kind)
        for row, kind in zip(rows, kinds, strict=True)
    ]


def write(data: Path, manifest: Path, hold_out: bool) -> None:
    manifest.parent.mkdir(parents=True, exist_ok=True)
    with manifest.open("w") as file:
        table = csv.writer(file)
        table.writerow(["file", "start", "end", "speaker", "label"])
        for folder in ("chewing", "librispeech", "emodb", "effects", "sounds", "coughs"):
            for recording in recordings(data, folder):
                if hold_out and recording.held_out:
                    continue
                label = "eating" if folder == "chewing" else "other"
                for start in SPEECH_STARTS if folder == "librispeech" else [0]:
                    table.writerow([recording.path, start, "", f"{folder}/{recording.speaker}", label])


if __name__ == "__main__":
    write(Path(sys.argv[1]), Path(sys.argv[2]), "--hold-out" in sys.argv[3:])
