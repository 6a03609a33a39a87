#!/usr/bin/env python3
"""Runs each program of a folder alone and under `regpress capture`, and writes the rows that score.py reads.

docs/benchmarks.md describes the manifest, programs.toml.
"""

import argparse
import shlex
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from programs import Program, parse_with_programs
from rows import CAPTURE_COLUMNS, write_rows
from steps import Json, Runner


def logged_command(program: Program, log: Path) -> list[str]:
    """Saves the program's output in `log`, with its status on the last line."""
    return ["sh", "-c", f'{{ ({program.run}\n); echo "status $?"; }} >{shlex.quote(str(log))}']


def result_in(program: Program, log: Path) -> bytes | None:
    """The status, and the lines that the program's check prints. None if the program did not end or fails its check."""
    output, _, status = log.read_bytes().rpartition(b"status ")
    check = subprocess.run(["sh", "-c", program.check or "cat"], input=output, capture_output=True)
    return check.stdout + status if status.strip().isdigit() and check.returncode == 0 else None


def share_cells(capture: Json) -> Json:
    """A kernel counts by its main launch shape, which is the one that `tune` works on."""
    rebuildable = [kernel for kernel in capture["kernels"] if kernel["has_ptx"] and not kernel["library"]]
    shares = {"exact": 0.0, "near": 0.0, "varies": 0.0}
    for kernel in rebuildable:
        recorded = [shape for shape in kernel["launches"] if shape["recorded"]]
        if recorded and not kernel["obstacle"]:
            main = max(recorded, key=lambda shape: shape["count"] * (shape["median_us"] or 0))
            shares[main["reproduction"]] += kernel["share"] or 0
    return {
        "kernels": len(capture["kernels"]),
        "rebuildable_share": round(sum(kernel["share"] or 0 for kernel in rebuildable), 4),
        "exact_share": round(shares["exact"], 4),
        "near_share": round(shares["near"] + shares["varies"], 4),
        "megabytes": round(capture["bytes"] / 1e6, 1),
        "obstacle": next((kernel["obstacle"] for kernel in rebuildable if kernel["obstacle"]), None),
    }


def measure(program: Program, runner: Runner, output: Path) -> Json:
    work = output / program.name
    work.mkdir()
    alone, captured = work / "alone.txt", work / "captured.txt"
    limit = ["timeout", str(runner.step_seconds)]
    subprocess.run([*limit, *logged_command(program, alone)], cwd=program.folder, stderr=subprocess.DEVNULL)
    arguments = ["capture", "--output", str(work / "capture"), "--run", *logged_command(program, captured)]
    capture = runner.step(work / "capture.json", arguments, Path(program.folder), uses_gpu=False)
    row: Json = {"program": program.name}
    if (expected := result_in(program, alone)) is not None and captured.exists():
        row["same_result"] = "yes" if result_in(program, captured) == expected else "no"
    # A capture that was over its time limit has left a folder of another name.
    for memory in work.glob("capture*/memory"):
        shutil.rmtree(memory)
    return row | (share_cells(capture) if capture and capture.get("kernels") else {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--jobs", type=int, default=1, help="programs at a time, which then slow each other down")
    options, programs = parse_with_programs(parser)
    if options.output.exists():
        parser.error(f"{options.output} exists already")
    options.output.mkdir(parents=True)
    runner = Runner(options.regpress, options.step_limit)
    with ThreadPoolExecutor(options.jobs) as pool:
        rows = pool.map(lambda program: measure(program, runner, options.output.resolve()), programs)
        write_rows(options.output / "capture.tsv", CAPTURE_COLUMNS, rows)


if __name__ == "__main__":
    main()
