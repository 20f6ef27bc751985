"""Trains a two-layer transformer on the characters of story.txt, and writes it in four parts."""

import sys
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tools"))

import training as nn
from mil_writer import Function, Model, Palettized, Value, palettize
from training import Array, Tensor, Weights

VOCABULARY = 128  # a token is an ASCII code
CONTEXT = 128
WIDTH = 64
HEADS = 4
DEPTH = WIDTH // HEADS
BITS = 4
CHUNKS = ("chunk1", "chunk2")
FUNCTIONS = {"infer": 1, "prefill": 16}  # the tokens that each takes
LAYER = {
    **{name: (WIDTH, WIDTH) for name in ("query", "key", "value", "mix")},
    "up": (2 * WIDTH, WIDTH),
    "down": (WIDTH, 2 * WIDTH),
}
SHAPES = {
    "characters": (VOCABULARY, WIDTH),
    "places": (CONTEXT, WIDTH),
    **{f"{chunk}_{name}": shape for chunk in CHUNKS for name, shape in LAYER.items()},
    "head": (VOCABULARY, WIDTH),
}
POSITION = Value("position", "int32", (1,))

Palettes = dict[str, Palettized]


def predict(weights: Weights, tokens: Array) -> Tensor:
    def heads(x: Tensor, name: str) -> Tensor:
        split = nn.reshape(nn.linear(x, weights[name]), -1, CONTEXT, HEADS, DEPTH)
        return nn.transpose(split, 0, 2, 1, 3)

    x = nn.add(nn.gather(weights["characters"], tokens), weights["places"])
    for chunk in CHUNKS:
        y = nn.layer_norm(x)
        y = nn.causal_attention(*(heads(y, f"{chunk}_{n}") for n in ("query", "key", "value")))
        y = nn.reshape(nn.transpose(y, 0, 2, 1, 3), -1, CONTEXT, WIDTH)
        x = nn.add(x, nn.linear(y, weights[f"{chunk}_mix"]))
        y = nn.relu(nn.linear(nn.layer_norm(x), weights[f"{chunk}_up"]))
        x = nn.add(x, nn.linear(y, weights[f"{chunk}_down"]))
    return nn.linear(nn.layer_norm(x), weights["head"])


def write_positions(f: Function, count: int) -> Value:
    return f.op("add", "positions", (count,), "int32", x=POSITION, y=list(range(count)))


def write_linear(f: Function, name: str, x: Value, weight: Palettized) -> Value:
    shape = (*x.shape[:-1], len(weight.indices))
    return f.op("linear", name, shape, x=x, weight=f.weight(f"{name}_weight", weight))


def write_norm(f: Function, name: str, x: Value) -> Value:
    return f.op("layer_norm", name, x.shape, x=x, axes=[-1], epsilon=nn.NORM_EPSILON)


def write_cache(f: Function, cache: Value, new: Value, begin: Value, end: Value) -> Value:
    old = f.op("read_state", f"{cache.name}_before", cache.shape, input=cache)
    name = f"{cache.name}_updated"
    updated = f.op("slice_update", name, cache.shape, x=old, update=new, begin=begin, end=end)
    f.write_state(cache, updated)
    return f.op("read_state", f"{cache.name}_after", cache.shape, input=cache)


def write_attention(f: Function, x: Value, caches: list[Value], layer: Palettes) -> Value:
    count = x.shape[1]

    def heads(name: str) -> Value:
        y = write_linear(f, name, x, layer[name])
        split = [1, count, HEADS, DEPTH]
        y = f.op("reshape", f"{name}_split", split, x=y, shape=split)
        return f.op("transpose", f"{name}_heads", (1, HEADS, count, DEPTH), x=y, perm=[0, 2, 1, 3])

    begin = f.op("mul", "begin", (4,), "int32", x=POSITION, y=[0, 0, 1, 0])
    end = f.op("add", "end", (4,), "int32", x=begin, y=[1, HEADS, count, DEPTH])
    keys = write_cache(f, caches[0], heads("key"), begin, end)
    values = write_cache(f, caches[1], heads("value"), begin, end)

    rows = f.op("expand_dims", "rows", (count, 1), "int32", x=write_positions(f, count), axes=[1])
    columns = f.op("range_1d", "columns", (CONTEXT,), "int32", start=0, end=CONTEXT, step=1)
    visible = f.op("less_equal", "visible", (count, CONTEXT), "bool", x=columns, y=rows)

    query = heads("query")
    y = f.op(
        "scaled_dot_product_attention", "attention", query.shape,
        query=query, key=keys, value=values, attn_mask=visible,
    )
    y = f.op("transpose", "attention_tokens", (1, count, HEADS, DEPTH), x=y, perm=[0, 2, 1, 3])
    y = f.op("reshape", "attention_merged", x.shape, x=y, shape=list(x.shape))
    return write_linear(f, "mix", y, layer["mix"])


def chunk_model(layer: Palettes) -> Model:
    model = Model("One transformer layer, which remembers the keys and values of earlier tokens.")
    shape = (1, HEADS, CONTEXT, DEPTH)
    caches = [Value(name, "fp16", shape, is_state=True) for name in ("key_cache", "value_cache")]
    for name, count in FUNCTIONS.items():
        x = Value("hidden", "fp16", (1, count, WIDTH))
        f = model.function(name, *caches, x, POSITION)
        y = write_attention(f, write_norm(f, "attention_norm", x), caches, layer)
        x = f.op("add", "attended", x.shape, x=x, y=y)
        y = write_linear(f, "up", write_norm(f, "up_norm", x), layer["up"])
        y = write_linear(f, "down", f.op("relu", "up_relu", y.shape, x=y), layer["down"])
        f.outputs = [f.op("add", "next_hidden", x.shape, x=x, y=y)]
    return model


def embeddings_model(palettes: Palettes) -> Model:
    model = Model("Turns ASCII codes, from a given position on, into hidden states.")
    for name, count in FUNCTIONS.items():
        tokens = Value("tokens", "int32", (1, count))
        f = model.function(name, tokens, POSITION)
        characters = f.weight("characters", palettes["characters"])
        what = f.op("gather", "what", (1, count, WIDTH), x=characters, indices=tokens)
        places = f.weight("places", palettes["places"])
        where = f.op("gather", "where", (count, WIDTH), x=places, indices=write_positions(f, count))
        f.outputs = [f.op("add", "hidden", what.shape, x=what, y=where)]
    return model


def head_model(palettes: Palettes) -> Model:
    model = Model("Scores each ASCII code as the next one.")
    x = Value("hidden", "fp16", (1, 1, WIDTH))
    f = model.function("main", x)
    scores = write_linear(f, "scores", write_norm(f, "norm", x), palettes["head"])
    f.outputs = [f.op("cast", "logits", scores.shape, "fp32", x=scores, dtype="fp32")]
    return model


def main() -> None:
    rng = np.random.default_rng(1)
    story = np.frombuffer((HERE / "story.txt").read_bytes().strip() + b" ", np.uint8)
    weights = {name: nn.random_weight(rng, *shape) for name, shape in SHAPES.items()}

    def predict_passages(tested: Weights, starts: Array) -> tuple[Tensor, Array]:
        passages = story.take(starts[:, None] + np.arange(CONTEXT + 1), mode="wrap")
        return predict(tested, passages[:, :-1]), passages[:, 1:]

    def predict_batch() -> tuple[Tensor, Array]:
        return predict_passages(weights, rng.integers(len(story), size=4))

    nn.train(weights, predict_batch, steps=2500, rate=0.005)

    palettes = {name: palettize(weight.data, BITS) for name, weight in weights.items()}
    embeddings_model(palettes).save(HERE / "embeddings.mlmodelc")
    for chunk in CHUNKS:
        layer = {name: palettes[f"{chunk}_{name}"] for name in LAYER}
        chunk_model(layer).save(HERE / f"{chunk}.mlmodelc")
    head_model(palettes).save(HERE / "head.mlmodelc")

    rounded = {name: Tensor(weight.dense()) for name, weight in palettes.items()}
    for label, tested in (("fp32", weights), (f"{BITS}-bit palettes", rounded)):
        recalled = nn.accuracy(*predict_passages(tested, np.arange(0, len(story), 8)))
        print(f"{label}: recalls {recalled:.1%} of the story's next characters")


if __name__ == "__main__":
    main()
