#!/usr/bin/env python3
"""Links one function of a model alone for a Cortex-M at -Os, and prints the bytes that it takes."""

import argparse
import json
import re
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Union

FLAGS = {
    "cortex-m0": "-mcpu=cortex-m0",
    "cortex-m4": "-mcpu=cortex-m4 -mfpu=fpv4-sp-d16 -mfloat-abi=hard",
    "cortex-m7": "-mcpu=cortex-m7 -mfpu=fpv5-sp-d16 -mfloat-abi=hard",
    "cortex-m55": "-mcpu=cortex-m55 -mfloat-abi=hard",
}
COMMON_FLAGS = "-mthumb -std=c11 -Os -ffp-contract=off -ffunction-sections -fdata-sections"

# A call through a pointer of this name may reach any function whose address is taken and whose
# parameters match. The caller's own functions are not counted.
POINTERS = {
    "task": r"const void \*, int32_t, int$",
    "job->task": r"const tensor_job \*, milrt_strips",
    "evaluate": r"const milrt_strips \*$",
    "format": r"const milrt_run \*, milrt_decoder",
    "floats": r"const milrt_decoder \*, milrt_tile, float",
    "column": r"const milrt_decoder \*, milrt_tile, float",
    "measure": r"const void \*, const row_line \*, row_summary",
    "rescale": r"const void \*, const row_line \*, const row_summary",
    "run_pass": r"const window_pass",
    "function": r"int32_t, int32_t$",
    "parallel_for": "the caller's",
    "observer": "the caller's",
}

# gcc reports no frames for memcpy, software floats and the like, so each is given this much.
LIBRARY_FRAME = 48

Chain = list[tuple[str, int]]


def run(*words: Union[str, Path], folder: Path = Path(".")) -> str:
    return subprocess.check_output(words, cwd=folder, text=True)


@dataclass
class CallGraph:
    frames: dict[str, int] = field(default_factory=dict)
    callees: dict[str, set[str]] = field(default_factory=dict)


def plain_name(title: str) -> str:
    """gcc puts the file before the name of a static function."""
    return title.rpartition(":")[2]


def pointer_targets(folder: Path) -> dict[str, str]:
    """The linked functions whose address is taken, with the types of their parameters."""
    relocations = run("arm-none-eabi-readelf", "-rW", folder / "image")
    taken = set(re.findall(r"R_ARM_ABS32 +\w+ +(\w+)", relocations))
    text = "".join(file.read_text() for file in folder.glob("*.prototypes"))
    return {
        name: re.sub(r" ?\w+(,|$)", r"\1", parameters)
        for name, parameters in re.findall(r"(\w+) \(([^()]*)\); /\* \(", text)
        if name in taken
    }


def parameters_at(folder: Path, place: str) -> str:
    """The row of POINTERS for the call at FILE:LINE:COLUMN."""
    file, line, column = place.rsplit(":", 2)
    text = (folder / file).read_text().splitlines()[int(line) - 1][int(column) - 1 :]
    pointer = text.partition("(")[0]
    return POINTERS.get(pointer, POINTERS.get(re.split(r"\W", pointer)[-1], ""))


def read_call_graph(folder: Path) -> CallGraph:
    text = "".join(file.read_text() for file in folder.glob("*.ci"))
    graph = CallGraph()
    for title, size, kind in re.findall(r'title: "([^"]*)".*?(\d+) bytes \(([^)]*)\)', text):
        if kind == "dynamic":
            raise SystemExit(f"{title} has a frame of no fixed size")
        graph.frames[title] = int(size)
    targets = pointer_targets(folder)
    edges = r'sourcename: "([^"]*)" targetname: "([^"]*)"(?: label: "([^"]*)")?'
    for caller, callee, place in re.findall(edges, text):
        callees = {callee}
        if callee == "__indirect_call" and (parameters := parameters_at(folder, place)):
            names = {name for name, types in targets.items() if re.match(parameters, types)}
            callees = {title for title in graph.frames if plain_name(title) in names}
        graph.callees.setdefault(caller, set()).update(callees)
    return graph


def deepest_chain(graph: CallGraph, title: str, callers: frozenset[str] = frozenset()) -> Chain:
    """The runtime has no recursion, so a pointer never leads back to a caller."""
    callees = graph.callees.get(title, set()) - callers - {title}
    if "__indirect_call" in callees:
        raise SystemExit(f"{title} calls through a pointer that POINTERS lacks")
    chains = [deepest_chain(graph, callee, callers | {title}) for callee in sorted(callees)]
    deepest = max(chains, key=lambda chain: sum(size for _, size in chain), default=[])
    return [(plain_name(title), graph.frames.get(title, LIBRARY_FRAME)), *deepest]


def link(folder: Path, target: str, entry: str) -> None:
    gcc = ["arm-none-eabi-gcc", *COMMON_FLAGS.split(), *FLAGS[target].split()]
    for source in folder.glob("*.c"):
        reports = ["-fcallgraph-info=su", "-aux-info", f"{source.stem}.prototypes"]
        run(*gcc, *reports, "-c", source.name, folder=folder)
    keep = f"-Wl,--gc-sections,--emit-relocs,--entry={entry},--undefined=model_weights"
    objects = sorted(folder.glob("*.o"))
    run(*gcc, "--specs=nano.specs", "-nostartfiles", keep, *objects, "-lm", "-o", folder / "image")


def section_sizes(folder: Path) -> dict[str, int]:
    listing = run("arm-none-eabi-size", "-A", folder / "image")
    return {name: int(size) for name, size in re.findall(r"^(\.\S+) +(\d+)", listing, re.M)}


def measure(arguments: argparse.Namespace, folder: Path) -> None:
    model = [arguments.model, "--target", arguments.target, "--function", arguments.function]
    entry = f"model_{arguments.function}"
    run(arguments.milc, "compile", *model, "--name", "model", "--with-runtime", "-o", folder)
    plan = json.loads(run(arguments.milc, "inspect", *model, "--json"))
    link(folder, arguments.target, entry)
    sections = section_sizes(folder)
    chain = deepest_chain(read_call_graph(folder), entry)
    print("code", sections[".text"])
    print("descriptors", sections[".rodata"] - plan["weight_bytes"])
    print("weights", plan["weight_bytes"])
    print("arena", plan["functions"][0]["arena_bytes"])
    print("state", plan["state_bytes"])
    print("variables", sections.get(".data", 0) + sections.get(".bss", 0))
    print("stack", sum(size for _, size in chain))
    print("chain", " > ".join(f"{name} {size}" for name, size in chain))
    if arguments.symbols:
        print(run("arm-none-eabi-nm", "--size-sort", "-S", "-td", folder / "image"), end="")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("target", choices=FLAGS)
    parser.add_argument("--function", default="main")
    parser.add_argument("--milc", default="build/milc")
    parser.add_argument("--symbols", action="store_true", help="also list each symbol's size")
    with tempfile.TemporaryDirectory() as folder:
        measure(parser.parse_args(), Path(folder))


if __name__ == "__main__":
    main()
