"""Write classify/rnn/testdata/networks.json: what PyTorch's own layers and optimisers make of known weights.

Weights and clips come from `noise`, which the Go test repeats, so only the results are stored.
"""

import hashlib
import json
import math
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence

UNITS, EPOCHS, SAMPLES = 5, 4, 48
LENGTHS = [2, 1, 3, 1, 2, 3, 1]
STEP_SAMPLES = 1600


@dataclass
class Case:
    """One classifier of soundbite's, and the same in PyTorch's terms."""

    classifier: str
    classes: int
    width: int
    rows: list[int]
    batch_norm: bool
    rate: float
    decay: float = 1
    momentum: float | None = None


CASES = [
    Case("rnn2", 3, 6, LENGTHS, True, 0.02, 0.95, 0.9),
    Case("rnn2(balanced=false)", 3, 6, [1] * 7, True, 0.02, 0.95, 0.9),
    Case("rnn2", 0, 6, LENGTHS, True, 0.02, 0.95, 0.9),
    Case("rnn1", 3, 6, LENGTHS, False, 0.001),
    Case("cnnrnn(optimiser=sgd,lr=0.05)", 3, 160, [13, 10, 27, 4, 20, 30, 9], True, 0.05, 0.95, 0.9),
]


def noise(name: str, *shape: int) -> Tensor:
    """Return values from -0.5 to 0.5 that depend on the name alone."""
    digests = (hashlib.sha256(f"{name}:{i}".encode()).digest() for i in range(math.prod(shape)))
    return torch.tensor([int.from_bytes(d[:2], "big") / 65536 - 0.5 for d in digests]).reshape(shape)


class Network(nn.Module):
    """The networks as PyTorch's layers spell them."""

    def __init__(self, case: Case) -> None:
        super().__init__()
        self.wave = case.classifier.startswith("cnnrnn")
        self.convolutions = [nn.Conv1d(1, 40, 80, stride=10), nn.Conv1d(40, 64, 4), nn.Conv1d(64, 128, 3)]
        stages = zip(self.convolutions, [8, 4, 2], strict=True)
        self.front = nn.Sequential(*(m for c, pool in stages for m in (c, nn.ReLU(), nn.MaxPool1d(pool))))
        widths = [128 if self.wave else case.width, UNITS]
        self.norms = nn.ModuleList(nn.BatchNorm1d(w) if case.batch_norm else nn.Identity() for w in widths)
        self.layers = nn.ModuleList(nn.LSTM(w, UNITS) for w in widths)
        self.output = nn.Linear(UNITS, max(case.classes, 1))
        with torch.no_grad():
            for layer in self.layers:  # soundbite has one bias a gate
                layer.get_parameter("bias_hh_l0").zero_().requires_grad_(False)
            for name, parts in self.by_name().items():
                whole = noise(name, *torch.cat(parts, -1).shape) + name.endswith(("gain", "variance"))
                for part, values in zip(parts, whole.chunk(len(parts), -1), strict=True):
                    part.copy_(values)

    def by_name(self, gradients: bool = False) -> dict[str, list[Tensor]]:
        """Return views of the weights or their gradients, named and side by side as in soundbite."""

        def of(parameter: object) -> Tensor:
            assert isinstance(parameter, Tensor)
            gradient = torch.zeros_like(parameter) if parameter.grad is None else parameter.grad
            return (gradient if gradients else parameter).permute(*reversed(range(parameter.dim())))

        named = {"output.weight": [of(self.output.weight)], "output.bias": [of(self.output.bias)]}
        for n, conv in enumerate(self.convolutions if self.wave else [], 1):
            named |= {f"conv{n}.weight": [of(conv.weight)], f"conv{n}.bias": [of(conv.bias)]}
        for n, (norm, layer) in enumerate(zip(self.norms, self.layers, strict=True), 1):
            for kind, parameter in (("weight", layer.weight_ih_l0), ("bias", layer.bias_ih_l0)):
                i, f, g, o = of(parameter).chunk(4, -1)
                named |= {f"lstm{n}.gates.{kind}": [o, i, g], f"lstm{n}.forget.{kind}": [f]}
            i, f, g, o = of(layer.weight_hh_l0).chunk(4, -1)
            named[f"lstm{n}.recurrent"] = [o, i, g, f]
            if isinstance(norm, nn.BatchNorm1d):
                named |= {f"lstm{n}.norm.gain": [of(norm.weight)], f"lstm{n}.norm.shift": [of(norm.bias)]}
                if not gradients:
                    statistics = {"mean": norm.running_mean, "variance": norm.running_var}
                    named |= {f"lstm{n}.norm.{k}": [v] for k, v in statistics.items() if v is not None}
        return named

    def forward(self, clips: list[Tensor]) -> Tensor:
        x = pack_sequence(clips, enforce_sorted=False)
        if self.wave:
            x = x._replace(data=self.front(x.data[:, None]).flatten(1))
        for norm, layer in zip(self.norms, self.layers, strict=True):
            x, (last, _) = layer(x._replace(data=norm(x.data)))
        return self.output(last[0])


def standardised_clips(case: Case, wave: bool) -> list[Tensor]:
    """Return the clips as the first layer gets them."""
    clips = [3 * noise(f"clip{i}", rows, case.width) + 2 for i, rows in enumerate(case.rows)]
    deviation, mean = torch.std_mean(torch.cat(clips), dim=None if wave else 0, correction=0)
    if wave:
        clips = [nn.functional.pad(c.flatten(), (0, -c.numel() % STEP_SAMPLES)) for c in clips]
        clips = [clip.reshape(-1, STEP_SAMPLES) for clip in clips]
    return [(clip - mean) / deviation for clip in clips]


def sample(named: dict[str, list[Tensor]]) -> dict[str, list[float]]:
    """Return every value of a small matrix, and evenly spaced ones of a large one."""
    flat = {name: torch.cat(parts, -1).flatten() for name, parts in named.items()}
    return {name: rounded(values[:: len(values) // SAMPLES | 1]) for name, values in flat.items()}


def rounded(values: Tensor) -> list[float]:
    """Keep the digits that float32 has."""
    return [float(f"{value:.8g}") for value in values.flatten().tolist()]


def run(case: Case) -> dict[str, object]:
    """Train on all the clips as one batch."""
    network = Network(case)
    clips = standardised_clips(case, network.wave)
    targets = torch.arange(len(clips)) % 3
    deviation, mean = torch.std_mean(targets.double(), correction=0)
    optimiser = (
        torch.optim.Adam(network.parameters(), lr=case.rate)
        if case.momentum is None
        else torch.optim.SGD(network.parameters(), lr=case.rate, momentum=case.momentum)
    )
    schedule = torch.optim.lr_scheduler.ExponentialLR(optimiser, case.decay)
    losses, gradients = [], []
    for _ in range(EPOCHS):
        optimiser.zero_grad()
        if case.classes:
            weights = None if "balanced=false" in case.classifier else 1 / targets.bincount().double()
            loss = nn.functional.cross_entropy(network(clips), targets, weights)
        else:
            loss = nn.functional.mse_loss(network(clips)[:, 0], (targets - mean) / deviation)
        loss.backward()
        losses.append(loss.item())
        gradients.append(sample(network.by_name(gradients=True)))
        optimiser.step()
        schedule.step()
    outputs = network.eval()(clips)
    return {
        "classifier": case.classifier,
        "classes": case.classes,
        "width": case.width,
        "rows": case.rows,
        "gradients": gradients[0],
        "losses": losses,
        "weights": sample(network.by_name()),
        "outputs": rounded(outputs.softmax(1) if case.classes else mean + deviation * outputs),
    }


def main() -> None:
    """Write one line a case."""
    torch.set_default_dtype(torch.float64)
    lines = ",\n".join(json.dumps(run(case), separators=(",", ":")) for case in CASES)
    (Path(__file__).parents[2] / "classify/rnn/testdata/networks.json").write_text(f"[\n{lines}\n]\n")


if __name__ == "__main__":
    main()
