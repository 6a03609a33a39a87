"""The tables that the measuring scripts write, and that score.py reads. An empty cell is not known."""

import csv
from collections.abc import Iterable, Mapping
from pathlib import Path

Row = Mapping[str, str]

TUNE_COLUMNS = (
    "program",
    "kernel",
    "registers",
    "time_us",
    "change",
    "best_registers",
    "speedup",
    "low",
    "high",
    "verification",
    "patched_change",
    "patched_speedup",
    "patched_class",
    "program_check",
    "share",
)

PATCHED_COLUMNS = ("program", "run", "is_tuned_input", "before_us", "after_us")

PREDICT_COLUMNS = (
    "program",
    "kernel",
    "threads",
    "blocks",
    "registers",
    "measured_us",
    "predicted_us",
    "largest_classic_limit_us",
    "bottleneck",
    "step_measured",
    "step_predicted",
    "step_spills",
    "known_us",
    "known_low_us",
    "known_high_us",
    "known_step_predicted",
    "step_speedup",
    "counted_us",
    "counted_step_predicted",
    "picked_change",
    "picked_speedup",
    "best_speedup",
)

CAPTURE_COLUMNS = (
    "program",
    "same_result",
    "kernels",
    "rebuildable_share",
    "exact_share",
    "near_share",
    "megabytes",
    "obstacle",
)

PRUNING_COLUMNS = (
    "kernel",
    "configurations",
    "kept",
    "full_s",
    "kept_alone_s",
    "pruned_s",
    "best_ms",
    "best_kept_ms",
)

# A variant within this factor of the original counts as equally fast, as in `more_occupancy` of `regpress predict`.
SAME_SPEED = 1.03
# A patched program counts as slower if it takes this many times as long.
SLOWER = 1.02


def read_rows(path: Path) -> list[Row]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", restval=""))


def write_rows(path: Path, columns: Iterable[str], rows: Iterable[Mapping[str, object]]) -> None:
    with path.open("w", buffering=1, newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(columns), delimiter="\t", lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
