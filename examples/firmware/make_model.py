"""Trains a recurrent network on synthetic whistles, and writes whistle.mlmodelc and a recording."""

import sys
import wave
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tools"))

import training as nn
from mil_writer import Model, Palettized, Value, palettize
from training import Array, Tensor, Weights

RATE = 8000
FRAME = 128
BANDS = 32
UNITS = 48
POWER_FLOOR = 1e-4
SLOPES = {"quiet": 0, "steady": 0, "rising": 1, "falling": -1}
LAYERS = {"heard": (UNITS, BANDS), "recalled": (UNITS, UNITS), "logits": (len(SLOPES), UNITS)}

# A whistle has no label until it has lasted this many frames, and so has shown where it is going.
DELAY = 4


def make_filters() -> Palettized:
    """Windowed cosines and then sines, from 500 Hz up in steps of 62.5 Hz."""
    angles = 2 * np.pi * np.outer(np.arange(8, 8 + BANDS), np.arange(FRAME)) / FRAME
    return palettize(np.vstack([np.cos(angles), np.sin(angles)]) * np.hanning(FRAME) / 8, 6)


def spectrum(filters: Palettized, samples: Array) -> Array:
    parts = samples @ filters.dense().T
    return np.log(parts[..., :BANDS] ** 2 + parts[..., BANDS:] ** 2 + POWER_FLOOR) / 4


def record(rng: np.random.Generator, kinds: list[str]) -> tuple[Array, Array]:
    """Frames of whistles with pauses between them, in noise, and the label of each frame."""
    sounds, labels = [], []
    for kind in kinds:
        pause, frames = rng.integers(3, 14), rng.integers(12, 24)
        time = np.linspace(-0.5, 0.5, frames * FRAME)
        hertz = rng.uniform(1100, 1850) + SLOPES[kind] * rng.uniform(25, 45) * frames * time
        loudness = 0 if kind == "quiet" else rng.uniform(0.1, 0.7)
        sounds += [np.zeros(pause * FRAME), loudness * np.sin(2 * np.pi * hertz.cumsum() / RATE)]
        labels += [0] * (pause + DELAY) + [list(SLOPES).index(kind)] * (frames - DELAY)
    sound = np.concatenate(sounds)
    sound += rng.normal(0, rng.uniform(0.005, 0.08), len(sound))
    return sound.reshape(-1, FRAME).astype(np.float32), np.array(labels)


def record_batch(
    rng: np.random.Generator, filters: Palettized, count: int, frames: int
) -> tuple[Array, Array]:
    """Spectra and labels, with time as the first axis."""
    kinds = rng.choice(list(SLOPES), (count, frames // 15 + 1))
    takes = [record(rng, list(row)) for row in kinds]
    samples = np.stack([sound[:frames] for sound, _ in takes], 1)
    return spectrum(filters, samples), np.stack([labels[:frames] for _, labels in takes], 1)


def tanh(x: Tensor) -> Tensor:
    y = np.tanh(x.data)
    return Tensor(y, (x,), lambda g: (g * (1 - y * y),))


def predict(weights: Weights, spectra: Array) -> Tensor:
    memories = [Tensor(np.zeros((spectra.shape[1], UNITS), np.float32))]
    for bands in spectra:
        heard = nn.add(nn.linear(Tensor(bands), weights["heard"]), weights["heard_bias"])
        memories.append(tanh(nn.add(heard, nn.linear(memories[-1], weights["recalled"]))))
    stacked = Tensor(np.stack([m.data for m in memories[1:]]), tuple(memories[1:]), tuple)
    return nn.add(nn.linear(stacked, weights["logits"]), weights["logits_bias"])


def write_model(filters: Palettized, palettized: dict[str, Palettized], weights: Weights) -> None:
    model = Model(f"Tells {', '.join(SLOPES)} whistles apart, {FRAME} samples at {RATE} Hz a call.")
    samples = Value("samples", "fp16", (1, FRAME))
    memory = Value("memory", "fp16", (1, UNITS), is_state=True)
    f = model.function("main", samples, memory)

    def linear(name: str, x: Value) -> Value:
        parameters = {"weight": f.weight(f"{name}_weight", palettized[name])}
        if f"{name}_bias" in weights:
            parameters["bias"] = f.weight(f"{name}_bias", weights[f"{name}_bias"].data)
        return f.op("linear", name, (1, LAYERS[name][0]), x=x, **parameters)

    x = f.op("linear", "parts", (1, 2 * BANDS), x=samples, weight=f.weight("filters", filters))
    x = f.op("reshape", "pairs", (2, BANDS), x=x, shape=[2, BANDS])
    x = f.op("reduce_sum_square", "power", (1, BANDS), x=x, axes=[0], keep_dims=True)
    x = f.op("log", "log_power", x.shape, x=x, epsilon=POWER_FLOOR)
    heard = linear("heard", f.op("mul", "bands", x.shape, x=x, y=0.25))
    recalled = linear("recalled", f.op("read_state", "before", memory.shape, input=memory))
    x = f.op("tanh", "after", memory.shape, x=f.op("add", "mixed", memory.shape, x=heard, y=recalled))
    f.write_state(memory, x)
    x = linear("logits", x)
    f.outputs = [f.op("softmax", "probabilities", x.shape, x=x, axis=-1)]
    model.save(HERE / "whistle.mlmodelc")


def write_recording(rng: np.random.Generator) -> None:
    sound, _ = record(rng, ["rising", "steady", "quiet", "falling", "rising"])
    with wave.open(str(HERE / "whistles.wav"), "wb") as file:
        file.setparams((1, 1, RATE, 0, "NONE", ""))
        file.writeframes(np.clip(np.rint(sound * 128 + 128), 0, 255).astype(np.uint8).tobytes())


def main() -> None:
    rng = np.random.default_rng(1)
    filters = make_filters()
    weights = {name: nn.random_weight(rng, *shape) for name, shape in LAYERS.items()}
    for name in ("heard", "logits"):
        weights[f"{name}_bias"] = Tensor(np.zeros(LAYERS[name][0], np.float32))

    def predict_batch() -> tuple[Tensor, Array]:
        spectra, labels = record_batch(rng, filters, 16, 44)
        return predict(weights, spectra), labels

    nn.train(weights, predict_batch, steps=1500, rate=0.006)
    palettized = {name: palettize(weights[name].data, 6) for name in LAYERS}
    write_model(filters, palettized, weights)
    write_recording(np.random.default_rng(2))

    spectra, labels = record_batch(np.random.default_rng(3), filters, 100, 200)
    rounded = weights | {name: Tensor(weight.dense()) for name, weight in palettized.items()}
    for label, tested in (("fp32", weights), ("6-bit palettes", rounded)):
        print(f"{label}: {nn.accuracy(predict(tested, spectra), labels):.1%} of 20000 new frames")


if __name__ == "__main__":
    main()
