"""Writes a small .mlmodelc folder: the program as text, its weights and its metadata."""

import json
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Sequence, Union

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

BLOB_ALIGNMENT = 64
BLOB_TYPE_CODES = {"fp16": 1, "uint4": 11, "uint6": 13}
METADATA_TYPES = {"fp16": "Float16", "fp32": "Float32", "int32": "Int32"}


@dataclass(frozen=True)
class Value:
    """A variable of the program."""

    name: str
    dtype: str
    shape: tuple[int, ...]
    is_state: bool = False

    def declaration(self) -> str:
        tensor = f"tensor<{self.dtype}, {list(self.shape)}>"
        return f"state<{tensor}> {self.name}" if self.is_state else f"{tensor} {self.name}"

    def feature(self) -> dict[str, str]:
        return {
            "name": self.name,
            "type": "State" if self.is_state else "MultiArray",
            "dataType": METADATA_TYPES[self.dtype],
            "shape": str(list(self.shape)),
            "isOptional": "0",
        }


@dataclass(frozen=True)
class Palettized:
    """A weight whose elements are positions in one small table of values."""

    indices: Array
    palette: Array

    def dense(self) -> Array:
        return self.palette[self.indices].astype(np.float32)


Argument = Union[Value, tuple[Value, ...], bool, int, float, str, list[int]]


def palettize(weight: Array, bits: int) -> Palettized:
    """Chooses the palette by k-means, starting from evenly spaced values."""
    palette = np.linspace(weight.min(), weight.max(), 1 << bits)
    for _ in range(30):
        indices = np.searchsorted((palette[:-1] + palette[1:]) / 2, weight)
        counts = np.bincount(indices.ravel(), minlength=len(palette))
        sums = np.bincount(indices.ravel(), weight.ravel(), len(palette))
        palette = np.where(counts > 0, sums / np.maximum(counts, 1), palette)
    return Palettized(indices.astype(np.uint8), palette.astype(np.float16))


def spell(argument: Argument) -> str:
    if isinstance(argument, Value):
        return argument.name
    if isinstance(argument, tuple):
        return "(" + ", ".join(value.name for value in argument) + ")"
    if isinstance(argument, bool):
        return f"bool({str(argument).lower()})"
    if isinstance(argument, int):
        return f"int32({argument})"
    if isinstance(argument, float):
        return f"fp16({float(np.float16(argument)).hex()})"
    if isinstance(argument, str):
        return f'string("{argument}")'
    return f"tensor<int32, [{len(argument)}]>({argument})"


def spell_call(op: str, arguments: dict[str, Argument]) -> str:
    bindings = (f"{name} = {spell(arguments[name])}" for name in sorted(arguments))
    return f"{op}({', '.join(bindings)})"


class Blobs:
    """The contents of weight.bin. Equal blobs are stored once, so functions share them."""

    def __init__(self) -> None:
        self.records = bytearray()
        self.offsets: dict[bytes, int] = {}

    def add(self, dtype: str, shape: Sequence[int], data: bytes) -> str:
        """Returns the MIL value that refers to the blob."""
        if data not in self.offsets:
            self.records += bytes(-len(self.records) % BLOB_ALIGNMENT)
            offset = self.offsets[data] = BLOB_ALIGNMENT + len(self.records)
            record = struct.pack(
                "<IIQQ", 0xDEADBEEF, BLOB_TYPE_CODES[dtype], len(data), offset + BLOB_ALIGNMENT
            )
            self.records += record.ljust(BLOB_ALIGNMENT, b"\0") + data
        path = 'string("@model_path/weights/weight.bin")'
        blob = f"BLOBFILE(path = {path}, offset = uint64({self.offsets[data]}))"
        return f"tensor<{dtype}, {list(shape)}>({blob})"

    def add_floats(self, values: Array) -> str:
        return self.add("fp16", values.shape, values.astype("<f2").tobytes())

    def add_indices(self, indices: Array, bits: int) -> str:
        fields = np.unpackbits(indices.reshape(-1, 1), axis=1, count=bits, bitorder="little")
        packed = np.packbits(fields, bitorder="little")
        return self.add(f"uint{bits}", indices.shape, packed.tobytes())

    def contents(self) -> bytes:
        header = struct.pack("<II", len(self.offsets), 2)
        return header.ljust(BLOB_ALIGNMENT, b"\0") + self.records


class Function:
    def __init__(self, name: str, inputs: Sequence[Value], blobs: Blobs) -> None:
        self.name = name
        self.inputs = inputs
        self.outputs: list[Value] = []
        self.blobs = blobs
        self.lines: list[str] = []

    def op(
        self, op: str, name: str, shape: Sequence[int], of: str = "fp16", /, **arguments: Argument
    ) -> Value:
        result = Value(name, of, tuple(shape))
        self.lines.append(f"{result.declaration()} = {spell_call(op, arguments)};")
        return result

    def write_state(self, state: Value, data: Value) -> None:
        self.lines.append(spell_call("write_state", {"input": state, "data": data}) + ";")

    def weight(self, name: str, values: Union[Array, Palettized]) -> Value:
        if isinstance(values, Palettized):
            shape = values.indices.shape
            indices = self.blobs.add_indices(values.indices, len(values.palette).bit_length() - 1)
            lut = self.blobs.add_floats(values.palette.reshape((1,) * len(shape) + (-1, 1)))
            source = f"constexpr_lut_to_dense(indices = {indices}, lut = {lut})"
        else:
            shape = values.shape
            source = f"const()[val = {self.blobs.add_floats(values)}]"
        result = Value(name, "fp16", shape)
        self.lines.append(f"{result.declaration()} = {source};")
        return result

    def text(self) -> str:
        inputs = ", ".join(value.declaration() for value in self.inputs)
        body = "".join(f"        {line}\n" for line in self.lines)
        outputs = ", ".join(value.name for value in self.outputs)
        return f"    func {self.name}<ios18>({inputs}) {{\n{body}    }} -> ({outputs});\n"

    def schemas(self) -> dict[str, Any]:
        return {
            "inputSchema": [value.feature() for value in self.inputs if not value.is_state],
            "stateSchema": [value.feature() for value in self.inputs if value.is_state],
            "outputSchema": [value.feature() for value in self.outputs],
        }


class Model:
    """The first function is the default one."""

    def __init__(self, description: str) -> None:
        self.description = description
        self.functions: list[Function] = []
        self.blobs = Blobs()

    def function(self, name: str, *inputs: Value) -> Function:
        self.functions.append(Function(name, inputs, self.blobs))
        return self.functions[-1]

    def metadata(self) -> dict[str, Any]:
        metadata = {
            "shortDescription": self.description,
            "specificationVersion": 9,
            "modelType": {"name": "MLModelType_mlProgram"},
            **self.functions[0].schemas(),
        }
        if len(self.functions) > 1:
            metadata["defaultFunctionName"] = self.functions[0].name
            metadata["functions"] = [{"name": f.name, **f.schemas()} for f in self.functions]
        return metadata

    def save(self, folder: Path) -> None:
        (folder / "weights").mkdir(parents=True, exist_ok=True)
        functions = "".join(function.text() for function in self.functions)
        (folder / "model.mil").write_text(f"program(1.3)\n{{\n{functions}}}\n")
        (folder / "metadata.json").write_text(json.dumps([self.metadata()], indent=2) + "\n")
        (folder / "weights" / "weight.bin").write_bytes(self.blobs.contents())
