"""Times whole soundbite commands against their peers, interleaved, from a cold feature cache."""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from bench_rows import ROWS, Bench, Command, Row

ROOT = Path(__file__).resolve().parent.parent


@dataclass
class Timing:
    seconds: float
    peak_gib: float


def timed(command: Command) -> Timing:
    """Run a command. Its peak memory is that of its largest process."""
    with tempfile.TemporaryFile("w+") as log:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if status:
            log.seek(0)
            sys.exit(f"{command} failed:\n{log.read()}")
    return Timing(seconds, usage.ru_maxrss / 2**20)


def race(bench: Bench, row: Row, repeats: int) -> list[Timing]:
    """Return soundbite's median timing, and the peer's."""
    timings: list[list[Timing]] = [[], []]
    for _ in range(repeats):
        for folder in (bench.cache, bench.ours, bench.theirs):
            shutil.rmtree(folder, ignore_errors=True)
        bench.theirs.mkdir()
        timings[1].append(timed(row.peer))
        timings[0].append(timed(row.ours))
    return [
        Timing(statistics.median(t.seconds for t in side), max(t.peak_gib for t in side)) for side in timings
    ]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"{', '.join(ROWS)} (default all)")
    parser.add_argument("--corpus", type=Path, required=True, help="a folder with manifest.csv")
    parser.add_argument("--checkpoint", type=Path, default=ROOT / "build/glu-full.bin")
    parser.add_argument("--soundbite", type=Path, default=ROOT / "bin/soundbite")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--epochs", type=int, default=100, help="of the row rnn2")
    parser.add_argument("--repeats", type=int, default=1)
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - set(ROWS):
        parser.error(f"there is no row {', '.join(unknown)}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    agreed = True
    with tempfile.TemporaryDirectory(prefix="soundbite-bench-") as work:
        bench = Bench(arguments, Path(work))
        os.environ["SOUNDBITE_CACHE"] = str(bench.cache)
        rate = float(bench.output(bench.peer("matrix_rate", arguments.device)))
        print(f"{bench.seconds / 60:.1f} min of audio; matrix products reach {rate / 1e9:.0f} GFLOP/s\n")
        print("| Row | soundbite s | Peer s | Ratio | Target | GiB | Peer GiB | Matrix rate | Agreement |")
        print("|---|--:|--:|--:|--:|--:|--:|--:|---|", flush=True)
        for name in arguments.rows or ROWS:
            row = ROWS[name](bench)
            ours, peer = race(bench, row, arguments.repeats)
            agrees, evidence = row.check()
            agreed &= agrees
            share = f"{row.flops / ours.seconds / rate:.0%}" if row.flops else ""
            print(
                f"| {name} | {ours.seconds:.2f} | {peer.seconds:.2f} | {peer.seconds / ours.seconds:.1f}x "
                f"| {row.target:g}x | {ours.peak_gib:.1f} | {peer.peak_gib:.1f} | {share} "
                f"| {'' if agrees else 'DISAGREE: '}{evidence} |",
                flush=True,
            )
    sys.exit(0 if agreed else 1)


if __name__ == "__main__":
    main()
