#!/usr/bin/env python3
"""Captures, predicts and tunes each program of a folder, and writes the rows that score.py reads.

docs/benchmarks.md describes the manifest, programs.toml. The status is 0 when every program is finished, and 3 if the
deadline came first; the same command then resumes.
"""

import argparse
import json
import math
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from pathlib import Path

from programs import CHECK_FAILED_STATUS, Program, parse_with_programs
from rows import PREDICT_COLUMNS, SAME_SPEED, TUNE_COLUMNS, write_rows
from steps import Json, OutOfTimeError, Runner

UNFINISHED_STATUS = 3


@dataclass(frozen=True)
class Selection:
    min_registers: int
    min_us: float


@dataclass(frozen=True)
class Kernel:
    symbol: str
    cubin: Path
    shape: Json  # the main launch, from capture.json
    prediction: Json  # from the counted capture
    uncounted: Json  # from the capture's arguments alone

    @property
    def threads(self) -> int:
        return int(math.prod(self.shape["block"]))


@dataclass
class Rows:
    tune: list[Json] = field(default_factory=list)
    predict: list[Json] = field(default_factory=list)
    is_finished: bool = False


def row_of(document: Json | None, symbol: str) -> Json:
    """Empty if the command gave no row for the kernel."""
    return next((row for row in (document or {}).get("kernels", []) if row["symbol"] == symbol), {})


def kernel_flags(symbols: Iterable[str]) -> list[str]:
    return [word for symbol in symbols for word in ("--kernel", symbol)]


def effect_of(speedup: float) -> str:
    return "gain" if speedup >= SAME_SPEED else "loss" if speedup <= 1 / SAME_SPEED else "no_gain"


def program_check(program: Program, tuning: Json) -> str:
    """One of the keys of PROGRAM_CHECKS in score.py."""
    if not tuning["patch"]:
        return "no_patch"
    dry_run = ["patch", "--dry-run", "--force", "--fuzz=0", "--strip=1"]
    if subprocess.run(dry_run, cwd=program.folder, input=tuning["patch"].encode(), capture_output=True).returncode:
        return "does_not_apply"
    check = tuning["program_check"]
    if check is None:
        return "not_built"
    if check["failure"]:
        return "no_patched_run"
    if program.check and check["status_before"] == CHECK_FAILED_STATUS:
        return "failed_before"
    if not check["passes"]:
        return "fails"
    return "passes" if program.check else "same_checksum" if program.prints_results else "has_none"


def tune_cells(row: Json, *, is_tried: bool) -> Json:
    """Empty for a kernel that could not be timed. A change of --try takes the place of the best one."""
    if row.get("time_us") is None or row["obstacle"]:
        return {}
    best = row["variants"][0] if is_tried and row["variants"] else row["best"] or row
    interval = best["speedup_interval"] or {}
    patched = row["patched"]
    return {
        "time_us": row["time_us"],
        "change": best["change"],
        "best_registers": best["registers"],
        "speedup": best["speedup"],
        "low": interval.get("low"),
        "high": interval.get("high"),
        "verification": best["verification"],
        "patched_change": patched["change"] if patched else "none",
        "patched_speedup": patched["speedup"] if patched else 1.0,
        "patched_class": patched["hand_over"]["class"] if patched else None,
    }


def known_cells(row: Json) -> Json:
    if row.get("time_us") is None:
        return {}
    low, high = row["time_range_us"]
    return {
        "known_us": row["time_us"],
        "known_low_us": low,
        "known_high_us": high,
        "known_step_predicted": row["more_occupancy"],
    }


class Measurement:
    """The steps for one program. Their results are kept in its own folder of the output."""

    def __init__(self, program: Program, selection: Selection, runner: Runner, output: Path) -> None:
        self.program = program
        self.selection = selection
        self.runner = runner
        self.work = output / program.name
        self.capture = self.work / "capture"

    def run(self, commands: Sequence[str]) -> Rows:
        rows = Rows()
        self._discard_stale_results(commands)
        try:
            is_named = self.program.kernels is not None and "predict" not in commands
            kernels = [] if is_named else self._selected_kernels()
            if kernels and "predict" in commands:
                rows.predict = self._predict_rows(kernels)
            if is_named or (kernels and "tune" in commands):
                rows.tune = self._tune_rows([it.symbol for it in kernels] or self.program.kernels or ())
        except OutOfTimeError:
            return rows
        # The recorded memory is nearly all of a capture's size, and only a replay needs it.
        shutil.rmtree(self.capture / "memory", ignore_errors=True)
        rows.is_finished = True
        return rows

    def _discard_stale_results(self, commands: Sequence[str]) -> None:
        settings = json.dumps([asdict(self.program), asdict(self.selection), commands])
        saved = self.work / "measure-settings.json"
        if saved.exists() and saved.read_text(encoding="utf-8") != settings:
            shutil.rmtree(self.work)
        self.work.mkdir(parents=True, exist_ok=True)
        saved.write_text(settings, encoding="utf-8")

    def _step(self, name: str, *arguments: str, uses_gpu: bool = False, in_program: bool = False) -> Json | None:
        folder = Path(self.program.folder) if in_program else self.work
        return self.runner.step(self.work / f"{name}.json", arguments, folder, uses_gpu=uses_gpu)

    def _selected_kernels(self) -> list[Kernel]:
        command = self.program.command(with_check=False)
        capture = ("capture", "--output", str(self.capture))
        recorded = self._step("capture", *capture, "--run", *command, uses_gpu=True, in_program=True)
        if not (recorded or {}).get("kernels"):
            return []
        uncounted = self._step("predict-uncounted", "predict", str(self.capture))
        self._step("count", *capture, "--count", uses_gpu=True)
        predictions = self._step("predict", "predict", str(self.capture))
        kernels: dict[str, Kernel] = {}
        for entry in json.loads((self.capture / "capture.json").read_text(encoding="utf-8"))["kernels"]:
            prediction = row_of(predictions, entry["symbol"])
            shape = max(entry["shapes"], key=lambda it: (it["taken"] > 0, it["total_us"], it["launches"]))
            if (
                shape["taken"] > 0
                and (prediction.get("registers") or 0) >= self.selection.min_registers
                and (shape["median_us"] or 0) >= self.selection.min_us
            ):
                cubin = self.capture / "code" / entry["cubin"]
                kernel = Kernel(entry["symbol"], cubin, shape, prediction, row_of(uncounted, entry["symbol"]))
                kernels.setdefault(kernel.symbol, kernel)
        return list(kernels.values())

    def _predict_rows(self, kernels: Sequence[Kernel]) -> list[Json]:
        # These run outside the program's folder and name no source, so the variants are edits of the captured PTX.
        search = ("tune", str(self.capture), *kernel_flags(it.symbol for it in kernels))
        picks = self._step("pick", *search, "--no-gpu")
        timings = self._step("time-variants", *search, uses_gpu=True)
        rows = []
        for index, kernel in enumerate(kernels):
            timed = row_of(timings, kernel.symbol)
            is_counted = kernel.prediction.get("model", {}).get("counted")
            row = {
                "program": self.program.name,
                "kernel": kernel.symbol,
                "threads": kernel.threads,
                "blocks": math.prod(kernel.shape["grid"]),
                "registers": kernel.prediction["registers"],
                "measured_us": kernel.prediction.get("measured_us") or timed.get("time_us"),
                "best_speedup": (timed.get("best") or {}).get("speedup"),
            }
            row |= known_cells(kernel.uncounted) | self._cubin_cells(index, kernel) | self._step_cells(index, kernel)
            if is_counted:
                row["counted_us"] = kernel.prediction["time_us"]
                row["counted_step_predicted"] = kernel.prediction["more_occupancy"]
                row |= self._pick_cells(index, kernel, row_of(picks, kernel.symbol))
            rows.append(row)
        return rows

    def _cubin_cells(self, index: int, kernel: Kernel) -> Json:
        launch = {
            "--kernel": kernel.symbol,
            "--gpu": kernel.prediction["gpu"],
            "--block": "x".join(map(str, kernel.shape["block"])),
            "--grid": "x".join(map(str, kernel.shape["grid"])),
            "--dynamic-shared": str(kernel.shape["dynamic_shared_bytes"]),
        }
        flags = [word for pair in launch.items() for word in pair]
        row = row_of(self._step(f"predict-cubin-{index}", "predict", str(kernel.cubin), *flags), kernel.symbol)
        if row.get("time_us") is None:
            return {}
        return {
            "predicted_us": row["time_us"],
            "largest_classic_limit_us": max(row["limits_us"][limit] for limit in ("alu", "fetch", "memory")),
            "bottleneck": row["bottleneck"],
            "step_predicted": row["more_occupancy"],
        }

    def _timed_variant(self, name: str, kernel: Kernel, change: str) -> Json:
        """Empty if the variant did not compile to new code, or was not timed."""
        arguments = ("tune", str(self.capture), "--kernel", kernel.symbol, "--try", change)
        variants = row_of(self._step(name, *arguments, uses_gpu=True), kernel.symbol).get("variants", [])
        return next((it for it in variants if it["change"] != "none" and it["speedup"] is not None), {})

    def _step_cells(self, index: int, kernel: Kernel) -> Json:
        occupancy = kernel.prediction["occupancy"]
        if not occupancy or not occupancy["next_step"]:
            return {}
        change = f"threads={kernel.threads},blocks={occupancy['next_step']['blocks']}"
        variant = self._timed_variant(f"time-step-{index}", kernel, change)
        # Launch bounds cannot reach a step that needs less shared memory.
        if not variant or variant["occupancy"]["blocks"] <= occupancy["blocks"]:
            return {}
        return {
            "step_measured": effect_of(variant["speedup"]),
            "step_speedup": variant["speedup"],
            "step_spills": "yes" if variant["stack_bytes"] > kernel.prediction["stack_bytes"] else "no",
        }

    def _pick_cells(self, index: int, kernel: Kernel, ranking: Json) -> Json:
        if not ranking or ranking["obstacle"]:
            return {}
        change = (ranking["best"] or ranking)["change"]
        speedup = 1.0 if change == "none" else self._timed_variant(f"time-pick-{index}", kernel, change).get("speedup")
        return {"picked_change": change, "picked_speedup": speedup}

    def _tune_rows(self, symbols: Sequence[str]) -> list[Json]:
        """Without symbols, `tune` chooses the kernels."""
        program = self.program
        search = ["tune", *program.sources, *kernel_flags(symbols), *program.tune_flags]
        has_sources = program.sources or (Path(program.folder) / "compile_commands.json").exists()
        # Compiling the variants into regpress's cache beforehand keeps most of that work out of the GPU's turn.
        if has_sources and self.capture.exists():
            self._step("precompile", *search, "--no-gpu", str(self.capture), in_program=True)
        if program.build:
            search += ["--build", program.build]
        if program.build or not self.capture.exists():
            search += ["--run", *program.command(with_check=True)]
        else:
            search.append(str(self.capture))
        tuning = self._step("tune", *search, uses_gpu=True, in_program=True) or {}
        check = program_check(program, tuning) if tuning.get("measured") else None
        rows: dict[str, Json] = {symbol: {} for symbol in symbols}
        rows |= {row["symbol"]: row for row in tuning.get("kernels", [])}
        return [
            {
                "program": program.name,
                "kernel": symbol,
                "registers": row.get("registers"),
                "share": row.get("share"),
                "program_check": check,
            }
            | tune_cells(row, is_tried="--try" in program.tune_flags)
            for symbol, row in rows.items()
        ]


def parse_options() -> tuple[argparse.Namespace, list[Program]]:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--only", choices=("tune", "predict"), help="write the rows of only this command")
    parser.add_argument("--deadline", type=float, default=math.inf, metavar="SECONDS", help="stop after this long")
    parser.add_argument("--jobs", type=int, default=max(1, (os.cpu_count() or 1) // 2), help="programs at a time")
    parser.add_argument("--overlap", action="store_true", help="let programs run while others are replayed")
    parser.add_argument("--min-registers", type=int, default=33, help="skip kernels with fewer registers")
    parser.add_argument("--min-us", type=float, default=50, help="skip kernels whose median launch is shorter")
    options, programs = parse_with_programs(parser)
    if shutil.which("patch") is None:
        parser.error("patch is no program")
    if options.output.resolve().is_relative_to(options.programs.resolve()):
        parser.error("the output must lie outside the programs' folder, which `tune --build` copies")
    for work in (options.output / program.name for program in programs):
        if work.exists() and not (work / "measure-settings.json").exists():
            parser.error(f"{work} exists, and is not from this script")
    return options, programs


def main() -> int:
    options, programs = parse_options()
    runner = Runner(options.regpress, options.step_limit, time.monotonic() + options.deadline, options.overlap)
    selection = Selection(options.min_registers, options.min_us)
    commands = [options.only] if options.only else ["predict", "tune"]
    output = options.output.resolve()
    output.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(options.jobs) as pool:
        try:
            results = list(pool.map(lambda it: Measurement(it, selection, runner, output).run(commands), programs))
        finally:
            runner.deadline = 0
    if "tune" in commands:
        write_rows(output / "tune.tsv", TUNE_COLUMNS, (row for rows in results for row in rows.tune))
    if "predict" in commands:
        write_rows(output / "predict.tsv", PREDICT_COLUMNS, (row for rows in results for row in rows.predict))
    for program, rows in zip(programs, results, strict=True):
        if not rows.is_finished:
            print(f"{program.name}: not finished")
        elif not rows.tune and not rows.predict:
            print(f"{program.name}: no kernel was captured and selected; see {output / program.name}")
    finished = sum(rows.is_finished for rows in results)
    print(f"{finished} of {len(programs)} programs are finished")
    return 0 if finished == len(programs) else UNFINISHED_STATUS


if __name__ == "__main__":
    sys.exit(main())
