"""Times whole soundbite commands against their peers, interleaved, from a cold feature cache."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import bench_classifiers
import bench_features
import bench_transformers
from bench_setup import ROOT, Bench, Command, Row, Run, Timing, output, peer

CPU_ROWS = bench_features.ROWS | bench_transformers.ROWS | bench_classifiers.ROWS
# These run only when they are named: their peers would take hours on a processor.
ROWS = CPU_ROWS | bench_transformers.GPU_ROWS | bench_classifiers.GPU_ROWS
HEADER = """\
| Row | soundbite s | Fastest peer | Peer s | Ratio | Target | Other peers, s | GiB | Peer GiB | Matrix rate | Agreement |
|---|--:|---|--:|--:|--:|---|--:|--:|--:|---|"""  # noqa: E501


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


def measure(run: Run) -> None:
    for folder in [run.out] if run.cache_of else [run.out, run.cache]:
        shutil.rmtree(folder, ignore_errors=True)
    run.out.mkdir()
    timing = timed(["env", f"SOUNDBITE_CACHE={run.cache}", *run.command])
    if run.inference_alone:
        timing.seconds = float((run.out / "inference").read_text())
    run.timings.append(timing)


def race(name: str, row: Row, repeats: int, rate: float) -> bool:
    """Time those of a row's commands that no earlier row has, print its line, and return its agreement."""
    for run in [run for run in (*row.peers, row.ours) if not run.timings] * repeats:
        measure(run)
    agrees, evidence = row.check()
    ours, (best, *others) = row.ours, sorted(row.peers, key=lambda run: (bool(row.fault(run)), run.seconds))
    cells = [
        name,
        f"{ours.seconds:.2f}",
        best.name,
        f"{best.seconds:.2f}",
        f"{best.seconds / ours.seconds:.2f}x",
        f"{row.target:g}x" if row.target else "",
        "; ".join(f"{run.name} {run.seconds:.2f}{row.fault(run)}" for run in others),
        f"{ours.peak_gib:.1f}",
        f"{best.peak_gib:.1f}",
        f"{row.flops / ours.seconds / rate:.0%}" if row.flops else "",
        evidence if agrees else f"DISAGREE: {evidence}",
    ]
    print(f"| {' | '.join(cells)} |", flush=True)
    return agrees


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"{', '.join(ROWS)} (default all for the CPU)")
    parser.add_argument("--corpus", type=Path, required=True, help="a folder with manifest.csv")
    parser.add_argument("--clips", type=int, metavar="N", help="use only the first N clips")
    parser.add_argument("--checkpoint", type=Path, default=ROOT / "build/glu-full.bin")
    parser.add_argument("--soundbite", type=Path, default=ROOT / "bin/soundbite")
    parser.add_argument("--released", type=Path, help="an earlier soundbite, for the row released")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--epochs", type=int, default=100, help="of the row rnn2")
    parser.add_argument("--ridge-rows", type=int, default=10_000, help="of the rows of ridge")
    parser.add_argument("--repeats", type=int, default=1)
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - set(ROWS):
        parser.error(f"there is no row {', '.join(unknown)}")
    if "released" in arguments.rows and not arguments.released:
        parser.error("the row released needs --released")
    arguments.rows = arguments.rows or [name for name in CPU_ROWS if name != "released" or arguments.released]
    return arguments


def main() -> None:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory(prefix="soundbite-bench-") as work:
        os.environ.update(SOUNDBITE_CACHE=f"{work}/cache", ORT_DISABLE_TELEMETRY="1")
        bench = Bench(arguments, Path(work))
        rate = float(output(peer("matrix_rate", arguments.device)))
        print(f"{bench.seconds / 60:.1f} min of audio; matrix products reach {rate / 1e9:.0f} GFLOP/s\n")
        print(HEADER, flush=True)
        agreed = [race(name, ROWS[name](bench), arguments.repeats, rate) for name in arguments.rows]
    sys.exit(0 if all(agreed) else 1)


if __name__ == "__main__":
    main()
