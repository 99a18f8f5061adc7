"""Answers the questions of interfaces_test.go, which come on stdin, through the Python package."""

import json
import sys
from dataclasses import asdict
from typing import Any

import numpy as np
import soundbite

RATE = 16000


def answer(model: soundbite.Model, samples: np.ndarray, question: dict[str, Any]) -> object:
    try:
        if question["events"] or "window" in question:
            return [asdict(row) for row in model.timeline(samples, RATE, **question)]
        return asdict(model.predict(samples, RATE, target=question.get("target")))
    except soundbite.Error as refusal:
        return str(refusal)


def main() -> None:
    asked = json.load(sys.stdin)
    samples = np.array(asked["samples"], dtype=np.float32)
    with soundbite.load(asked["model"]) as model:
        answers = {name: answer(model, samples, question) for name, question in asked["questions"].items()}
    json.dump(answers, sys.stdout)


if __name__ == "__main__":
    main()
