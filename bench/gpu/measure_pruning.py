#!/usr/bin/env python3
"""Times Triton's autotuner with and without regpress's pruner, on each autotuned kernel that a script launches.

The script's own launches are skipped, and each floating-point tensor is filled with small random values. So it suits
only kernels whose indices do not come from other kernels.
"""

import argparse
import fcntl
import importlib
import json
import os
import runpy
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest import mock

from rows import PRUNING_COLUMNS, write_rows
from steps import Json


@dataclass
class Launch:
    tuner: Any
    args: Sequence[Any]
    keywords: dict[str, Any]


def launches_of(script: Path, least_configurations: int) -> dict[str, Launch]:
    runtime = importlib.import_module("triton.runtime")
    launches: dict[str, Launch] = {}

    def note(tuner: Any, /, *args: Any, **keywords: Any) -> None:
        if len(tuner.configs) >= least_configurations and not tuner.early_config_prune and not tuner.perf_model:
            launches.setdefault(tuner.base_fn.__name__, Launch(tuner, args, keywords))

    with mock.patch.object(runtime.Autotuner, "run", note), mock.patch.object(runtime.JITFunction, "run"):
        runpy.run_path(str(script))
    return launches


def autotune(launch: Launch, lock: Path, *, prunes: bool) -> Json:
    """Returns the seconds in all, and the seconds and the time of each configuration. No wait for the GPU counts."""
    tuner = launch.tuner
    for it in (*launch.args, *launch.keywords.values()):
        if hasattr(it, "is_floating_point") and it.is_floating_point():
            it.data.uniform_(-0.1, 0)
    waits, each = [], {}
    do_bench, bench = tuner.do_bench, tuner._bench

    def in_turn(kernel: Callable[[], None], **options: Any) -> Any:
        kernel()
        with lock.open("w") as file:
            start = time.monotonic()
            fcntl.flock(file, fcntl.LOCK_EX)
            waits.append(time.monotonic() - start)
            return do_bench(kernel, **options)

    def noting_bench(*args: Any, config: Any, **keywords: Any) -> Any:
        start = time.monotonic() - sum(waits)
        times = bench(*args, config=config, **keywords)
        each[str(config)] = {"seconds": time.monotonic() - sum(waits) - start, "ms": times[0]}
        return times

    tuner.do_bench, tuner._bench, tuner.cache_results = in_turn, noting_bench, False
    if prunes:
        tuner.early_config_prune = importlib.import_module("regpress").triton.prune()["early_config_prune"]
    start = time.monotonic()
    tuner.run(*launch.args, **launch.keywords)
    return {"seconds": time.monotonic() - sum(waits) - start, "configurations": each}


def work(options: argparse.Namespace) -> None:
    """Workers take the kernels in turn, by being the first to create a kernel's file."""
    for name, launch in launches_of(options.script, options.least_configurations).items():
        try:
            file = (options.output / f"{name}.{options.worker}.json").open("x")
        except FileExistsError:
            continue
        with file:
            json.dump(autotune(launch, options.output / "lock", prunes=options.worker == "pruned"), file)


def row_of(name: str, full: Json, pruned: Json) -> Json:
    """The winners are compared by the times of the full run, so that noise cannot tell one from itself."""
    every = full["configurations"]
    kept = [every[it] for it in pruned["configurations"]]
    return {
        "kernel": name,
        "configurations": len(every),
        "kept": len(kept),
        "full_s": round(full["seconds"], 2),
        "kept_alone_s": round(sum(it["seconds"] for it in kept), 2),
        "pruned_s": round(pruned["seconds"], 2),
        "best_ms": round(min(it["ms"] for it in every.values()), 5),
        "best_kept_ms": round(min(it["ms"] for it in kept), 5),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("script", type=Path)
    parser.add_argument("output", type=Path, help="the folder for the rows and each kernel's results")
    parser.add_argument("--least-configurations", type=int, default=6, help="skip kernels with fewer")
    parser.add_argument("--jobs", type=int, default=1, help="kernels at a time without the pruner")
    parser.add_argument("--pruned-jobs", type=int, default=1, help="kernels at a time with it")
    parser.add_argument("--worker", choices=("full", "pruned"), help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.worker:
        return work(options)
    options.output.mkdir(parents=True, exist_ok=True)
    for worker, jobs in (("full", options.jobs), ("pruned", options.pruned_jobs)):
        with tempfile.TemporaryDirectory() as cache:
            command = [sys.executable, *sys.argv, "--worker", worker]
            for it in [subprocess.Popen(command, env=os.environ | {"TRITON_CACHE_DIR": cache}) for _ in range(jobs)]:
                it.wait()
    results = {it.stem: json.loads(it.read_bytes()) for it in options.output.glob("*.json") if it.stat().st_size}
    names = sorted(it.removesuffix(".pruned") for it in results if it.endswith(".pruned"))
    rows = (row_of(it, results[f"{it}.full"], results[f"{it}.pruned"]) for it in names if f"{it}.full" in results)
    return write_rows(options.output / "pruning.tsv", PRUNING_COLUMNS, rows)


if __name__ == "__main__":
    main()
