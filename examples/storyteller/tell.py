"""Continues a prompt, through a shared library of the four parts: tell.py LIBRARY [PROMPT]"""

import ctypes
import sys
from ctypes import POINTER, c_char_p, c_float, c_int, c_int32, c_size_t, c_uint16, c_void_p
from pathlib import Path
from typing import Any

THREADS = 2
CONTEXT = 128
PREFILL = 16
WIDTH = 64
VOCABULARY = 128
CHUNKS = ("chunk1", "chunk2")


class Context(ctypes.Structure):
    """milrt_context, from milrt.h."""

    _fields_ = [
        ("weights", c_void_p),
        ("arena", c_void_p),
        ("arena_bytes", c_size_t),
        ("threads", c_int),
        ("parallel_for", c_void_p),
        ("pool", c_void_p),
        ("isa", c_int),
        ("observer", c_void_p),
        ("observer_user", c_void_p),
    ]


class Function(ctypes.Structure):
    """milrt_function, from milrt_model.h."""

    _fields_ = [
        ("name", c_char_p),
        ("tensor_count", c_int),
        ("tensors", c_void_p),
        ("arena_bytes", c_size_t),
        ("thread_bytes", c_size_t),
        ("call", c_void_p),
    ]


class Model(ctypes.Structure):
    """The start of milrt_model, from milrt_model.h."""

    _fields_ = [
        ("name", c_char_p),
        ("function_count", c_int),
        ("functions", POINTER(Function)),
        ("default_function", c_int),
        ("alignment", c_size_t),
    ]


class Library:
    """Several models that share one arena and one pool of threads."""

    def __init__(self, path: Path, names: tuple[str, ...]) -> None:
        self.dll = ctypes.CDLL(str(path.resolve()))
        self.dll.milrt_status_string.restype = c_char_p
        self.dll.milrt_pool_create.restype = c_void_p

        models = [Model.in_dll(self.dll, f"{name}_model") for name in names]
        functions = [f for model in models for f in model.functions[: model.function_count]]
        size = max(f.arena_bytes + (THREADS - 1) * f.thread_bytes for f in functions)
        alignment = max(model.alignment for model in models)
        self.memory = ctypes.create_string_buffer(size + alignment)
        start = ctypes.addressof(self.memory)
        self.context = Context(arena=start + -start % alignment, arena_bytes=size, threads=THREADS)
        self.context.pool = self.dll.milrt_pool_create(THREADS)
        if self.context.pool:
            self.context.parallel_for = self.address("milrt_pool_parallel_for")

    def address(self, symbol: str) -> int:
        return ctypes.addressof(ctypes.c_char.in_dll(self.dll, symbol))

    def call(self, model: str, function: str, *tensors: Any) -> None:
        """`tensors` are the states, then the inputs, then the outputs."""
        self.context.weights = self.address(f"{model}_weights")
        status = self.dll[f"{model}_{function}"](ctypes.byref(self.context), *tensors)
        if status != 0:
            raise RuntimeError(self.dll.milrt_status_string(status).decode())

    def close(self) -> None:
        self.dll.milrt_pool_destroy(c_void_p(self.context.pool))


def halves(tokens: int) -> "ctypes.Array[c_uint16]":
    """Zeroed room for fp16 numbers, which Python only passes on."""
    return (c_uint16 * (tokens * WIDTH))()


def tell(library: Library, text: bytes) -> bytes:
    caches = {chunk: (halves(CONTEXT), halves(CONTEXT)) for chunk in CHUNKS}
    logits = (c_float * VOCABULARY)()
    done = 0
    while len(text) < CONTEXT:
        function, count = ("prefill", PREFILL) if done + PREFILL < len(text) else ("infer", 1)
        tokens = (c_int32 * count)(*text[done : done + count])
        position = (c_int32 * 1)(done)
        hidden = halves(count)
        library.call("embeddings", function, tokens, position, hidden)
        for chunk in CHUNKS:
            before, hidden = hidden, halves(count)
            library.call(chunk, function, *caches[chunk], before, position, hidden)
        done += count
        if done == len(text):
            library.call("head", "main", hidden, logits)
            text += bytes([max(range(VOCABULARY), key=lambda code: logits[code])])
    return text


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    prompt = sys.argv[2] if len(sys.argv) == 3 else "The keeper of the lighthouse"
    if not (prompt.isascii() and 0 < len(prompt) < CONTEXT):
        sys.exit("tell.py: the prompt must be 1 to 127 ASCII characters")
    library = Library(Path(sys.argv[1]), ("embeddings", *CHUNKS, "head"))
    print(tell(library, prompt.encode()).decode())
    library.close()


if __name__ == "__main__":
    main()
