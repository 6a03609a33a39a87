#!/usr/bin/env python3
"""Times whole programs before and after the patches that measure.py found, and writes the rows that score.py reads."""

import argparse
import json
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from programs import Program, parse_with_programs
from rows import PATCHED_COLUMNS, SLOWER, write_rows
from steps import Json, Runner


@dataclass
class Comparison:
    program: Program
    run: str
    work: Path  # has the patched copy, and takes the results
    number: int
    rounds: int = 0
    before_us: float | None = None
    after_us: float | None = None

    def gpu_time(self, runner: Runner, folder: Path, name: str, least: float | None) -> float | None:
        """Medians are robust to another program's turn on the GPU. A pattern that matches no kernel records none."""
        stem = f"{name}-{self.number}-{self.rounds}"
        arguments = ["capture", "--output", str(self.work / stem), "--kernel", "?!", "--run", "sh", "-c", self.run]
        capture = runner.step(self.work / f"{stem}.json", arguments, folder, uses_gpu=False) or {}
        shutil.rmtree(self.work / stem, ignore_errors=True)
        shapes = [shape for kernel in capture.get("kernels", []) for shape in kernel["launches"]]
        if capture.get("program_status") != 0 or any(shape["median_us"] is None for shape in shapes):
            return least
        total = round(sum(shape["count"] * shape["median_us"] for shape in shapes), 1)
        return float(total if least is None else min(total, least))

    def add_round(self, runner: Runner) -> None:
        self.rounds += 1
        self.before_us = self.gpu_time(runner, Path(self.program.folder), "before", self.before_us)
        self.after_us = self.gpu_time(runner, self.work / "patched", "after", self.after_us)

    def row(self) -> Json:
        return {
            "program": self.program.name,
            "run": self.run,
            "is_tuned_input": int(self.run == self.program.run),
            "before_us": self.before_us,
            "after_us": self.after_us,
        }


def comparisons_for(program: Program, work: Path) -> list[Comparison]:
    """Builds a patched copy. Empty unless the program has a patch that applies and builds."""
    tuning = work / "tune.json"
    patch = (json.loads(tuning.read_bytes()) or {}).get("patch") if tuning.exists() else None
    if not (patch and program.build and program.timed_runs):
        return []
    copy = work / "patched"
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(program.folder, copy)
    if subprocess.run(["patch", "--strip=1"], cwd=copy, input=patch.encode(), capture_output=True).returncode:
        return []
    # Many Makefiles do not track headers.
    for source in copy.rglob("*.c*"):
        source.touch()
    if subprocess.run(program.build, shell=True, cwd=copy, capture_output=True).returncode:
        return []
    return [Comparison(program, run, work, number) for number, run in enumerate(program.timed_runs)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--jobs", type=int, default=1, help="programs at a time")
    options, programs = parse_with_programs(parser)
    runner = Runner(options.regpress, options.step_limit)
    output = options.output.resolve()
    with ThreadPoolExecutor() as pool:
        comparisons = [
            it for each in pool.map(lambda it: comparisons_for(it, output / it.name), programs) for it in each
        ]
    with ThreadPoolExecutor(options.jobs) as pool:
        list(pool.map(lambda it: it.add_round(runner), comparisons))
    write_rows(output / "patched.tsv", PATCHED_COLUMNS, (it.row() for it in comparisons))
    # What looks slower is timed again, both before and after, with the GPU to itself.
    for it in comparisons:
        if it.before_us and it.after_us and it.after_us > SLOWER * it.before_us:
            it.add_round(runner)
            write_rows(output / "patched.tsv", PATCHED_COLUMNS, (it.row() for it in comparisons))


if __name__ == "__main__":
    main()
