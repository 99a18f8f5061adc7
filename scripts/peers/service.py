"""The peer of `soundbite serve`: FastAPI around transformers, with the default's blocks of trimmed Whisper.

Usage: service.py MODEL PORT WORKERS    the cores are shared among so many requests at once

The head has random weights, which cost as much as trained ones.
"""

import asyncio
import io
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import torch
import transformers
import uvicorn
from common import read_audio
from fastapi import FastAPI, Request
from hidden_states import Whisper, pool

FIRST, LAST, CLASSES = 4, 9, 7


def main(name: str, port: str, workers: str) -> None:
    model = transformers.AutoModel.from_pretrained(name, dtype=torch.float32)
    # The layers past the last tap are not run, and the closing norm is no part of it.
    model.encoder.layers, model.encoder.layer_norm = model.encoder.layers[:LAST], torch.nn.Identity()
    network = Whisper(model, transformers.AutoFeatureExtractor.from_pretrained(name), trimmed=True)
    head = torch.nn.Linear(2 * (LAST - FIRST + 1) * model.config.d_model, CLASSES)
    threads = max(1, len(os.sched_getaffinity(0)) // int(workers))
    executor = ThreadPoolExecutor(int(workers), initializer=torch.set_num_threads, initargs=(threads,))

    @torch.inference_mode()
    def classify(body: bytes) -> dict[str, object]:
        samples, started = read_audio(io.BytesIO(body)), time.perf_counter()
        states, _ = network([samples])
        scores = head(pool(torch.cat(list(states[FIRST:])), "meanstd").flatten()).softmax(0)
        return {"scores": scores.tolist(), "seconds": time.perf_counter() - started}

    app = FastAPI()

    @app.post("/predict")
    async def predict(request: Request) -> dict[str, object]:
        return await asyncio.get_running_loop().run_in_executor(executor, classify, await request.body())

    uvicorn.run(app, host="127.0.0.1", port=int(port), log_level="warning")


if __name__ == "__main__":
    main(*sys.argv[1:])
