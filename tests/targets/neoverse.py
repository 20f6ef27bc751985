#!/usr/bin/env python3
"""Prints what llvm-mca makes of the NEON contraction's inner loops on a Neoverse N1."""

import argparse
import re
import subprocess
from pathlib import Path

NEON_SOURCE = Path(__file__).resolve().parents[2] / "runtime/isa/neon.c"
LANES = 4
ITERATIONS = 200
LEAST_SHARE_OF_PEAK = 0.85

Loop = list[str]


def cycles(loop: Loop) -> float:
    command = ["llvm-mca-16", "-mtriple=aarch64", "-mcpu=neoverse-n1", f"-iterations={ITERATIONS}"]
    report = subprocess.check_output(command, input="\n".join(loop), text=True)
    return int(re.findall(r"Total Cycles: +(\d+)", report)[0]) / ITERATIONS


def products(loop: Loop) -> int:
    return LANES * sum(line.startswith("fmla") for line in loop)


def inner_loops(assembly: str, function: str) -> list[Loop]:
    """The runs of code that end by branching to their own start, and that multiply."""
    body = re.findall(rf"^{function}(?:\.\w+)*:.*?\.cfi_endproc", assembly, re.M | re.S)[0]
    loops = []
    label = ""
    loop: Loop = []
    for line in (line.partition("//")[0].strip() for line in body.splitlines()):
        if line.endswith(":"):
            label, loop = line[:-1], []
        elif line and not line.startswith("."):
            loop.append(line)
            if line.split()[-1] == label and products(loop) > 0:
                loops.append(loop.copy())
    return sorted(loops, key=products)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cc", default="aarch64-linux-gnu-gcc")
    compiler = parser.parse_args().cc.split()
    flags = ["-std=c11", "-O2", "-fPIC", "-ffp-contract=off", "-S", "-o", "-", str(NEON_SOURCE)]
    assembly = subprocess.check_output(compiler + flags, text=True)

    only_products = [f"fmla v{i}.4s, v30.4s, v31.s[0]" for i in range(24)]
    peak = products(only_products) / cycles(only_products)
    tile = inner_loops(assembly, "float_tile_4")[-1]
    share = products(tile) / cycles(tile) / peak
    print(f"many tokens: {share:.0%} of a peak of {peak:.1f} products a cycle")
    for bits in (4, 6):
        loops = inner_loops(assembly, f"palette{bits}_dots")
        for tokens, loop in ((1, loops[0]), (4, loops[-1])):
            per_weight = cycles(loop) / (products(loop) / tokens)
            print(f"{bits}-bit palette, {tokens} at a time: {per_weight:.2f} cycles a weight")
    if share < LEAST_SHARE_OF_PEAK:
        raise SystemExit("the tile is too far from the peak")


if __name__ == "__main__":
    main()
