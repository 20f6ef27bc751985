"""Draws digits from strokes, trains a small network to read them, and writes digits.mlmodelc."""

import sys
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tools"))

import training as nn
from mil_writer import Model, Palettized, Value, palettize
from training import Array, Tensor, Weights

SIDE = 16
BITS = 4
CONVOLUTIONS = {"conv1": (16, 1, 3, 3), "conv2": (32, 16, 3, 3)}
LAYERS = {**CONVOLUTIONS, "hidden": (64, 32 * (SIDE // 4) ** 2), "logits": (10, 64)}

# Some ways to write each digit. A stroke is a run of points "xy" on a 9 x 9 grid, from the top
# left; commas lift the pen.
STYLES = [
    ["40 21 13 15 27 48 67 75 73 61 40", "20 60 71 77 68 28 17 11 20"],
    ["40 48", "22 50 58", "22 40 48, 28 68"],
    ["12 21 40 61 72 64 18 78", "11 20 60 71 73 64 25 16 18 78"],
    ["11 30 50 71 63 34 65 76 67 48 17", "10 70 43 64 76 67 48 17", "10 70 78 18, 34 74"],
    ["50 15 85, 50 58", "10 14 74, 60 68", "30 15 75, 63 68"],
    ["70 20 14 43 64 76 67 48 17", "70 10 14 64 75 77 68 18"],
    ["60 31 14 16 27 48 67 76 65 44 15", "71 60 20 11 17 28 68 77 75 64 14"],
    ["10 70 38", "10 70 38, 34 74", "12 10 70 72 45 48"],
    ["44 23 11 30 50 71 63 44 25 17 38 58 77 65 44", "20 60 72 64 24 12 20, 24 16 28 68 76 64"],
    ["73 44 23 12 21 40 61 73 66 38", "74 24 13 11 20 60 71 77 68 28 17", "73 34 12 30 71 78"],
]


def draw(rng: np.random.Generator, digit: int) -> Array:
    """One style, with a shaky hand, slanted, scaled and moved, in a pen of random width."""
    style = STYLES[digit][rng.integers(len(STYLES[digit]))]
    warp = np.diag(rng.uniform((0.9, 1.1), (1.8, 1.7))) + rng.normal(0, (0.18, 0.1), (2, 2))
    centre = (SIDE - 1) / 2 + rng.normal(0, (1.2, 0.7))
    strokes = []
    for stroke in style.split(","):
        points = np.array([[int(x), int(y)] for x, y in map(tuple, stroke.split())]) - 4.0
        points = (points + rng.normal(0, 0.25, points.shape)) @ warp + centre
        strokes.append(points[:, 0] + 1j * points[:, 1])
    starts = np.concatenate([points[:-1] for points in strokes])
    spans = np.concatenate([np.diff(points) for points in strokes])
    pixels = (np.arange(SIDE) + 1j * np.arange(SIDE)[:, None])[..., None] - starts
    distances = np.abs(pixels - spans * np.clip((pixels / spans).real, 0, 1))
    return distances.min(-1) < rng.uniform(0.5, 1.3)


def draw_batch(rng: np.random.Generator, count: int) -> tuple[Array, Array]:
    digits = rng.integers(10, size=count)
    return np.array([draw(rng, digit) for digit in digits], np.float32), digits


def predict(weights: Weights, images: Array) -> Tensor:
    x = Tensor(images[..., None])
    for name in CONVOLUTIONS:
        x = nn.relu(nn.max_pool(nn.add(nn.convolve(x, weights[name]), weights[f"{name}_bias"])))
    x = nn.reshape(nn.transpose(x, 0, 3, 1, 2), len(images), -1)
    x = nn.relu(nn.add(nn.linear(x, weights["hidden"]), weights["hidden_bias"]))
    return nn.add(nn.linear(x, weights["logits"]), weights["logits_bias"])


def write_model(palettized: dict[str, Palettized], weights: Weights) -> None:
    model = Model("Reads a digit drawn in 16 x 16 pixels, where 1 is ink.")
    image = Value("image", "fp32", (1, 1, SIDE, SIDE))
    f = model.function("main", image)

    def parameters(name: str) -> dict[str, Value]:
        return {
            "weight": f.weight(f"{name}_weight", palettized[name]),
            "bias": f.weight(f"{name}_bias", weights[f"{name}_bias"].data),
        }

    x = f.op("cast", "pixels", image.shape, x=image, dtype="fp16")
    for name, (channels, *_) in CONVOLUTIONS.items():
        side = x.shape[-1]
        x = f.op("conv", name, (1, channels, side, side), x=x, pad_type="same", **parameters(name))
        x = f.op("relu", f"{name}_relu", x.shape, x=x)
        pooled = (1, channels, side // 2, side // 2)
        x = f.op(
            "max_pool", f"{name}_pool", pooled, x=x,
            kernel_sizes=[2, 2], strides=[2, 2], pad_type="valid",
        )
    units, features = LAYERS["hidden"]
    x = f.op("reshape", "features", (1, features), x=x, shape=[1, features])
    x = f.op("linear", "hidden", (1, units), x=x, **parameters("hidden"))
    x = f.op("relu", "hidden_relu", x.shape, x=x)
    x = f.op("linear", "logits", (1, 10), x=x, **parameters("logits"))
    x = f.op("softmax", "shares", x.shape, x=x, axis=-1)
    f.outputs = [f.op("cast", "probabilities", x.shape, "fp32", x=x, dtype="fp32")]
    model.save(HERE / "digits.mlmodelc")


def main() -> None:
    rng = np.random.default_rng(1)
    weights = {name: nn.random_weight(rng, *shape) for name, shape in LAYERS.items()}
    for name, shape in LAYERS.items():
        weights[f"{name}_bias"] = Tensor(np.zeros(shape[0], np.float32))

    def predict_batch() -> tuple[Tensor, Array]:
        images, digits = draw_batch(rng, 32)
        return predict(weights, images), digits

    nn.train(weights, predict_batch, steps=1200, rate=0.004)

    palettized = {name: palettize(weights[name].data, BITS) for name in LAYERS}
    write_model(palettized, weights)

    images, digits = draw_batch(np.random.default_rng(2), 2000)
    rounded = weights | {name: Tensor(weight.dense()) for name, weight in palettized.items()}
    for label, tested in (("fp32", weights), (f"{BITS}-bit palettes", rounded)):
        print(f"{label}: {nn.accuracy(predict(tested, images), digits):.1%} of 2000 new drawings")


if __name__ == "__main__":
    main()
