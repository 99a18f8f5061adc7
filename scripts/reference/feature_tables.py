"""Writes the tables, as pandas and numpy save them, that internal/part/featurefile's tests import."""

from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd

OUT = Path(__file__).resolve().parents[2] / "internal" / "featurefile" / "testdata"


def main() -> None:
    """Saves the same two clips' features in each format, b.wav first."""
    OUT.mkdir(exist_ok=True)
    table = pd.DataFrame(
        {
            "file": ["/elsewhere/b.wav", "/elsewhere/a.wav"],
            "start": pd.to_timedelta([0, 0], unit="s"),
            "end": pd.to_timedelta([2.25, 1.5], unit="s"),
            "speaker": [2, 1],
            "note": ["loud", None],
            "pitch": np.array([3, 1], dtype=np.int64),
            "energy": np.array([-4.5, 0.25], dtype=np.float16),
        }
    )
    table.to_csv(OUT / "numbered.csv")
    indexed = table.set_index(["file", "start", "end"])
    indexed.to_csv(OUT / "indexed.csv")
    indexed.to_parquet(OUT / "indexed.parquet")
    np.save(OUT / "double.npy", np.ascontiguousarray(table[["pitch", "energy"]], dtype=np.float64))
    table[["file"]].assign(row=[0, 1], rows=1).to_csv(OUT / "double.index.csv", index=False)
    pd.DataFrame(
        {
            "price": [Decimal("1.25"), Decimal("-0.50")],
            "count": np.array([3e9, 1], dtype=np.uint32),
            "huge": np.array([2**63, 1], dtype=np.uint64),
            "recorded": pd.to_datetime(["2020-01-01", "2021-01-01"]),
        },
        index=["a.wav", "b.wav"],
    ).to_parquet(OUT / "logical.parquet")


if __name__ == "__main__":
    main()
