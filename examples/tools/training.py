"""Just enough to train the examples with numpy: layers that know their gradients, and Adam."""

import math
from typing import Any, Callable, Iterator, Optional

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Array = NDArray[Any]
Gradients = Callable[[Array], tuple[Array, ...]]

NORM_EPSILON = 1e-4


class Tensor:
    """An array, the tensors that it came from, and how its gradient passes back to them."""

    def __init__(
        self, data: Array, sources: tuple["Tensor", ...] = (), back: Optional[Gradients] = None
    ) -> None:
        self.data = data
        self.sources = sources
        self.back = back


Weights = dict[str, Tensor]


def random_weight(rng: np.random.Generator, *shape: int) -> Tensor:
    deviation = 1 / math.sqrt(math.prod(shape[1:]))
    return Tensor(rng.normal(0, deviation, shape).astype(np.float32))


def add(a: Tensor, b: Tensor) -> Tensor:
    """`b` may lack leading axes of `a`."""
    return Tensor(a.data + b.data, (a, b), lambda g: (g, g.reshape(-1, *b.data.shape).sum(0)))


def relu(x: Tensor) -> Tensor:
    return Tensor(np.maximum(x.data, 0), (x,), lambda g: (g * (x.data > 0),))


def reshape(x: Tensor, *shape: int) -> Tensor:
    return Tensor(x.data.reshape(shape), (x,), lambda g: (g.reshape(x.data.shape),))


def transpose(x: Tensor, *order: int) -> Tensor:
    return Tensor(x.data.transpose(order), (x,), lambda g: (g.transpose(np.argsort(order)),))


def linear(x: Tensor, weight: Tensor) -> Tensor:
    rows = x.data.reshape(-1, x.data.shape[-1])

    def back(g: Array) -> tuple[Array, ...]:
        g = g.reshape(len(rows), -1)
        return (g @ weight.data).reshape(x.data.shape), g.T @ rows

    return Tensor((rows @ weight.data.T).reshape(*x.data.shape[:-1], -1), (x, weight), back)


def gather(table: Tensor, indices: Array) -> Tensor:
    one_hot = np.eye(len(table.data), dtype=np.float32)[indices]
    return linear(Tensor(one_hot), transpose(table, 1, 0))


def convolve(x: Tensor, weight: Tensor) -> Tensor:
    """3x3 with zero padding, on [images, height, width, channels]."""
    images, height, width, channels = x.data.shape
    padded = np.pad(x.data, ((0, 0), (1, 1), (1, 1), (0, 0)))

    def back(g: Array) -> tuple[Array, ...]:
        total = np.zeros_like(padded)
        for row, column in np.ndindex(3, 3):
            total[:, row : row + height, column : column + width] += g[..., row, column]
        return (total[:, 1:-1, 1:-1],)

    windows = Tensor(sliding_window_view(padded, (3, 3), (1, 2)), (x,), back)
    return linear(reshape(windows, images, height, width, -1), reshape(weight, -1, channels * 9))


def max_pool(x: Tensor) -> Tensor:
    """2x2, on [images, height, width, channels]."""
    images, height, width, channels = x.data.shape
    cells = x.data.reshape(images, height // 2, 2, width // 2, 2, channels)
    largest = cells.max((2, 4), keepdims=True)

    def back(g: Array) -> tuple[Array, ...]:
        return ((g.reshape(largest.shape) * (cells == largest)).reshape(x.data.shape),)

    return Tensor(largest.squeeze((2, 4)), (x,), back)


def layer_norm(x: Tensor) -> Tensor:
    deviation = np.sqrt(x.data.var(-1, keepdims=True) + NORM_EPSILON)
    y = (x.data - x.data.mean(-1, keepdims=True)) / deviation

    def back(g: Array) -> tuple[Array, ...]:
        return ((g - g.mean(-1, keepdims=True) - y * (g * y).mean(-1, keepdims=True)) / deviation,)

    return Tensor(y, (x,), back)


def softmax(scores: Array) -> Array:
    powers = np.exp(scores - scores.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def causal_attention(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    """On [batch, heads, tokens, depth]."""
    tokens, depth = query.data.shape[-2:]
    scale = 1 / math.sqrt(depth)
    mask = np.triu(np.full((tokens, tokens), -np.inf, np.float32), 1)
    shares = softmax(query.data * scale @ key.data.swapaxes(-1, -2) + mask)
    y = shares @ value.data

    def back(g: Array) -> tuple[Array, ...]:
        scores = shares * (g @ value.data.swapaxes(-1, -2) - (g * y).sum(-1, keepdims=True))
        return (
            scores @ key.data * scale,
            scores.swapaxes(-1, -2) @ query.data * scale,
            shares.swapaxes(-1, -2) @ g,
        )

    return Tensor(y, (query, key, value), back)


def sources_first(tensor: Tensor, seen: set[Tensor]) -> Iterator[Tensor]:
    if tensor not in seen:
        seen.add(tensor)
        for source in tensor.sources:
            yield from sources_first(source, seen)
        yield tensor


def cross_entropy_gradients(logits: Tensor, labels: Array) -> dict[Tensor, Array]:
    wanted = np.eye(logits.data.shape[-1], dtype=np.float32)[labels]
    gradients = {logits: (softmax(logits.data) - wanted) / np.float32(labels.size)}
    for tensor in reversed(list(sources_first(logits, set()))):
        if tensor.back:
            for source, gradient in zip(tensor.sources, tensor.back(gradients.pop(tensor))):
                gradients[source] = gradients.get(source, 0) + gradient
    return gradients


def train(
    weights: Weights, predict_batch: Callable[[], tuple[Tensor, Array]], steps: int, rate: float
) -> None:
    """Adam with a decaying rate. `predict_batch` gives logits and labels for new examples."""
    means = {weight: np.zeros_like(weight.data) for weight in weights.values()}
    squares = {weight: np.zeros_like(weight.data) for weight in weights.values()}
    for step in range(1, steps + 1):
        gradients = cross_entropy_gradients(*predict_batch())
        step_size = rate * (1 - step / steps) * math.sqrt(1 - 0.99**step) / (1 - 0.9**step)
        for weight in weights.values():
            means[weight] += 0.1 * (gradients[weight] - means[weight])
            squares[weight] += 0.01 * (gradients[weight] ** 2 - squares[weight])
            weight.data -= step_size * means[weight] / (np.sqrt(squares[weight]) + 1e-8)


def accuracy(logits: Tensor, labels: Array) -> float:
    return float((logits.data.argmax(-1) == labels).mean())
