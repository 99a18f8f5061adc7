"""Loads `soundbite serve` and a FastAPI service in turn, on loopback, with the default system.

Usage: bench_serve.py [SECONDS]    how long each load lasts (default 20)

Each client sends 3 s of synthetic speech as WAV, and waits for the answer before it sends again.
"""

import http.client
import io
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import soundfile
from bench_setup import ROOT, WHISPER, Command, output, peer

HOST, CLIENTS, WARM_UP_SECONDS = "127.0.0.1", (1, 16), 3


def clip() -> bytes:
    samples, rate = soundfile.read(ROOT / "internal/model/models/synthetic.flac")
    body = io.BytesIO()
    soundfile.write(body, samples[: 3 * rate], rate, format="WAV")
    return body.getvalue()


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def serving(command: Command, port: int) -> Iterator[None]:
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex((HOST, port)) == 0:
                        break
                time.sleep(0.1)
            yield
        finally:
            server.terminate()


def client(port: int, body: bytes, seconds: float) -> list[tuple[float, float]]:
    """Return each request's time, and the part of it that the server says its model took."""
    connection, times, end = http.client.HTTPConnection(HOST, port), [], time.perf_counter() + seconds
    while (started := time.perf_counter()) < end:
        connection.request("POST", "/predict", body)
        answer = json.load(connection.getresponse())
        if "scores" not in answer:
            sys.exit(f"a request was refused: {answer}")
        times.append((time.perf_counter() - started, answer.get("seconds", np.nan)))
    return times


def load(name: str, port: int, clients: int, seconds: float) -> None:
    body = clip()
    with ThreadPoolExecutor(clients) as executor:
        for length in (WARM_UP_SECONDS, seconds):
            started = time.perf_counter()
            each = executor.map(client, [port] * clients, [body] * clients, [length] * clients)
            whole, model = 1000 * np.concatenate(list(each)).T
    figures = [
        len(whole) / (time.perf_counter() - started),
        *np.percentile(whole, [50, 99]),
        np.median(model),
    ]
    cells = ["" if np.isnan(figure) else f"{figure:.1f}" for figure in figures]
    print(f"| {name} | {clients} | {' | '.join(cells)} |", flush=True)


def main(seconds: str = "20") -> None:
    print("| Service | Clients | Requests a second | Median ms | 99th percentile ms | Model alone ms |")
    print("|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory(prefix="soundbite-bench-") as work:
        program, model, port = ROOT / "bin/soundbite", f"{work}/model", free_port()
        output([program, "train", ROOT / "examples/eating", "--quiet", "--out", model])
        with serving([program, "serve", model, "--quiet", "--listen", f"{HOST}:{port}"], port):
            for clients in CLIENTS:
                load("soundbite", port, clients, float(seconds))
    for clients in CLIENTS:
        port = free_port()
        with serving(peer("service", WHISPER, port, min(clients, len(os.sched_getaffinity(0)))), port):
            load("FastAPI and transformers", port, clients, float(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
