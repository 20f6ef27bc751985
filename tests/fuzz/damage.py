#!/usr/bin/env python3
"""Gives milc damaged copies of models. Each must end in a clear error and no output, or in C.

    tests/fuzz/damage.py MILC MODEL... [--first-seed N] [--count N] [--run-every N] [--keep FOLDER]

A seed decides the model and its damage, so `--first-seed N --count 1` repeats a finding.
"""

import argparse
import collections
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Callable, Optional

SECONDS = 5
SANITIZED = "-O1 -fsanitize=address,undefined -fno-sanitize-recover=all"
ENVIRONMENT = {
    "ASAN_OPTIONS": "exitcode=99:detect_leaks=0:hard_rss_limit_mb=2048:allocator_may_return_null=1",
    "UBSAN_OPTIONS": "exitcode=99:print_stacktrace=1",
}
SMALL = [0, 0, -1, 1, 1, 2, -2, 3, 4, 5, 7, -7, 16, 33, 100]
HUGE = [1000, 46341, 65536, 2**24, 2**30, -(2**30), 2**31 - 2, 2**31 - 1, -(2**31)]
FLOATS = ["0", "-1", "1e-30", "0.5", "3", "60000", "1e30", "-1e30", "inf", "-inf", "nan"]
DTYPES = ["fp16", "fp32", "int32", "int16", "int8", "uint8", "uint16", "uint4", "bool"]
SHAPE = r"(tensor<\w+, \[)([^\]]*)\]"
INTEGER = r"(?<![\w.+?])-?\d+(?![\w.])"
VARIABLE = r"(?<== )[A-Za-z_]\w*(?=[,)])"

Lines = list[str]


def number(rng: random.Random) -> str:
    return str(rng.choice(HUGE if rng.random() < 0.4 else SMALL))


def replace_one(
    rng: random.Random, lines: Lines, pattern: str, make: Callable[[str], str], after: str = ""
) -> None:
    """Replaces one match of `pattern`, among those that follow a match of `after` in their line."""
    found = []
    for row, line in enumerate(lines):
        start = re.search(after, line)
        if start:
            matches = re.compile(pattern).finditer(line, start.end(), start.end() + 400)
            found += [(row, match) for match in matches]
    if found:
        row, match = rng.choice(found)
        lines[row] = lines[row][: match.start()] + make(match[0]) + lines[row][match.end() :]


def change_integer(rng: random.Random, lines: Lines) -> None:
    replace_one(rng, lines, INTEGER, lambda _: number(rng), r"val = (tensor<int32.*?>|int32)\(")


def change_float(rng: random.Random, lines: Lines) -> None:
    scalar = r"val = (tensor<fp\d+, \[\]>|fp\d+)\("
    replace_one(rng, lines, r"(?<=\()[-+.\w]+", lambda _: rng.choice(FLOATS), scalar)


def change_any_number(rng: random.Random, lines: Lines) -> None:
    replace_one(rng, lines, INTEGER, lambda _: number(rng))


def change_input_size(rng: random.Random, lines: Lines) -> None:
    """One size changes in all inputs alike, so that they still agree."""
    row = next((row for row, line in enumerate(lines) if "func " in line), 0)
    sizes = re.findall(INTEGER, lines[row])
    if sizes:
        new = rng.choice(["?", "0", number(rng).lstrip("-")])
        old = rf"(?<![\w.]){rng.choice(sizes)}(?![\w.])"
        lines[row] = re.sub(old, new, lines[row], count=rng.choice([0, 0, 1]))


def change_dtype(rng: random.Random, lines: Lines) -> None:
    old, new = rng.choice(DTYPES[:3]), rng.choice(DTYPES)
    if rng.random() < 0.5:
        lines[:] = [re.sub(rf"\b{old}\b", new, line) for line in lines]
    else:
        replace_one(rng, lines, rf"\b{old}\b", lambda _: new)


def flip_flag(rng: random.Random, lines: Lines) -> None:
    replace_one(rng, lines, r"\b(true|false)\b", lambda old: str(old == "false").lower())


def swap_operand(rng: random.Random, lines: Lines) -> None:
    names = re.findall(VARIABLE, "\n".join(lines))
    replace_one(rng, lines, VARIABLE, lambda _: rng.choice(names))


def drop_operand(rng: random.Random, lines: Lines) -> None:
    replace_one(rng, lines, r"\w+ = \w+, ", lambda _: "")


def drop_or_repeat_line(rng: random.Random, lines: Lines) -> None:
    row = rng.randrange(len(lines))
    lines[row : row + 1] = [lines[row]] * rng.choice([0, 2])


def hide_constant(rng: random.Random, lines: Lines) -> None:
    """Adds an input to an integer constant, which is then known only at run time."""
    constant = re.compile(r"\s*(tensor<int32, \[[^\]]*\]>|int32) (\w+) = const\(")
    found = [(row, match) for row, line in enumerate(lines) if (match := constant.match(line))]
    if not found:
        return
    row, match = rng.choice(found)
    kind, name = match.groups()
    known = lines[row].replace(f" {name} = ", f" {name}_known = ", 1)
    lines[row] = f"{known} {kind} {name} = add(x = {name}_known, y = {name}_zero);"
    zero = f"tensor<int32, []> {name}_zero, "
    lines[:] = [re.sub(r"(func \w+<\w+>\()", rf"\g<1>{zero}", line) for line in lines]


def forget_result_sizes(lines: Lines) -> None:
    """Declares every computed size as `?`, so that damage is not caught as a mere mismatch."""

    def unknown(match: re.Match[str]) -> str:
        return match[1] + re.sub(r"\d+", "?", match[2]) + "]"

    for row, line in enumerate(lines):
        results, equals, op = line.partition(" = ")
        if equals and "func " not in results and not op.startswith(("const", "read_state")):
            lines[row] = re.sub(SHAPE, unknown, results) + equals + op


EDITS = {
    change_integer: 10,
    change_input_size: 7,
    hide_constant: 3,
    change_float: 2,
    flip_flag: 2,
    swap_operand: 2,
    change_any_number: 1,
    change_dtype: 1,
    drop_operand: 1,
    drop_or_repeat_line: 1,
}


def damage_text(rng: random.Random, model: Path) -> None:
    lines = (model / "model.mil").read_text().splitlines()
    if rng.random() < 0.85:
        forget_result_sizes(lines)
    for edit in rng.choices(list(EDITS), list(EDITS.values()), k=rng.choice([1, 1, 2, 2, 3])):
        edit(rng, lines)
    (model / "model.mil").write_text("\n".join(lines))
    for description in ("metadata.json", "coremldata.bin"):
        (model / description).unlink(missing_ok=True)


def damage_bytes(rng: random.Random, model: Path) -> None:
    path = rng.choice(sorted(path for path in model.rglob("*") if path.is_file()))
    data = bytearray(path.read_bytes() or b"\0")
    for _ in range(rng.choice([1, 1, 2, 8])):
        at = rng.randrange(min(len(data), rng.choice([256, len(data)])))
        data[at] = rng.choice([0, 1, 127, 255, data[at] ^ 1, rng.randrange(256)])
    path.write_bytes(data[: rng.randrange(len(data))] if rng.random() < 0.1 else data)


def copy_model(source: Path, copy: Path) -> None:
    for path in source.rglob("*"):
        inner = path.relative_to(source)
        if path.is_file() and inner.parts[0] != "calls":
            (copy / inner).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy / inner)


def run(*words: object, seconds: Optional[int]) -> tuple[Optional[int], str]:
    """The exit status, or None if time ran out, and the messages."""
    try:
        done = subprocess.run(
            [str(word) for word in words],
            capture_output=True,
            timeout=seconds,
            env={**os.environ, **ENVIRONMENT},
            check=False,
        )
    except subprocess.TimeoutExpired:
        return None, ""
    return done.returncode, done.stderr.decode(errors="replace")


def judge(milc: str, model: Path, folder: Path, also_run: bool) -> tuple[str, str]:
    """What became of the model, in capitals if that is a fault, and the messages."""
    output = folder / "c"
    status, messages = run(milc, "compile", model, "-o", output, seconds=SECONDS)
    if status == 1 and "error: " in messages and not any(output.glob("*")):
        return "refused", messages
    if status != 0:
        return "TOO SLOW" if status is None else "CRASHED", messages
    if not also_run:
        return "compiled", messages
    program = folder / "program"
    options = ["--target", "x86-64-v3", "--cflags", SANITIZED]
    status, messages = run(milc, "build", model, "-o", program, *options, seconds=None)
    if status != 0:
        return "DID NOT BUILD", messages
    status, messages = run(program, "--threads", 1, seconds=SECONDS)
    if status is None or "hard rss limit" in messages:
        return "asked for much work", messages  # an endless loop is the model's own meaning
    return {0: "ran", 1: "returned an error"}.get(status, "CRASHED WHEN RUN"), messages


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("milc")
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--run-every", type=int, default=0, help="build and run under sanitizers")
    parser.add_argument("--keep", type=Path, help="where to keep the models that show a fault")
    options = parser.parse_args()
    tally: collections.Counter[str] = collections.Counter()
    for seed in range(options.first_seed, options.first_seed + options.count):
        rng = random.Random(seed)
        source = rng.choice(options.models)
        with tempfile.TemporaryDirectory() as folder:
            model = Path(folder) / source.name
            copy_model(source, model)
            as_text = (model / "model.mil").exists() and rng.random() < 0.92
            (damage_text if as_text else damage_bytes)(rng, model)
            also_run = options.run_every > 0 and seed % options.run_every == 0
            verdict, messages = judge(options.milc, model, Path(folder), also_run)
            tally[verdict] += 1
            if verdict.isupper():
                print(f"seed {seed}, {source.name}: {verdict}", flush=True)
                print(*messages.splitlines()[:8], sep="\n", flush=True)
                if options.keep:
                    copy_model(model, options.keep / f"{seed}-{source.name}")
    print(", ".join(f"{count} {verdict}" for verdict, count in tally.most_common()))
    return int(any(verdict.isupper() for verdict in tally))


if __name__ == "__main__":
    sys.exit(main())
