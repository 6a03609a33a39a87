#!/usr/bin/env python3
"""Prints the tables of docs/benchmarks.md from the rows that the measuring scripts wrote."""

import argparse
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import geometric_mean, median

from rows import SAME_SPEED, SLOWER, Row, read_rows

FLAG_KNOBS = {"usage-level", "ptxas-level", "file-registers", "bypass-l1"}
EDIT_KNOBS = {
    "launch bounds": {"threads", "blocks"},
    "a register cap": {"registers"},
    "another unroll factor": {"unroll"},
    "a second body for their block size": {"exact"},
    "a second body with restricted pointers": {"restrict"},
    "spills to shared memory": {"shared-spills"},
    "a change of inlining": {"inline", "noinline"},
    "a second body for their arguments": {"value"},
    "another block size": {"reshape"},
    "a second kernel with merged blocks": {"merge"},
    "a second kernel with split blocks": {"split"},
    "a second kernel with coarser threads": {"coarsen"},
    "a rewrite": {"recompute", "sink", "park", "select"},
    "a padded or swizzled array": {"pad", "swizzle"},
}
PROGRAM_CHECKS = {
    "no_patch": "Got no patch",
    "passes": "Pass their own check after the patch",
    "same_checksum": "Have no check, and print the same results after the patch",
    "has_none": "Print no results, and end with the same status after the patch",
    "not_built": "Have a patch that applies, and no build command to try it",
    "does_not_apply": "Have a patch that does not apply",
    "no_patched_run": "Could not be built or run with the patch",
    "failed_before": "Fail their own check without the patch",
    "fails": "Change their status or output, or fail their check, after the patch",
}


def print_table(head: Sequence[str], lines: Iterable[Sequence[object]]) -> None:
    body = ["| " + " | ".join(map(str, line)) + " |" for line in lines]
    if body:
        print("| " + " | ".join(head) + " |", "|---|" + "--:|" * (len(head) - 1), *body, "", sep="\n")


def having(rows: Iterable[Row], *columns: str) -> list[Row]:
    return [row for row in rows if all(row.get(column) for column in columns)]


def numbers(rows: Iterable[Row], column: str) -> list[float]:
    return [float(row[column]) for row in rows]


def knobs_of(change: str) -> set[str]:
    return {part.split("=")[0].split("@")[0] for part in change.split(",")}


def speedup_line(name: str, speedups: Sequence[float]) -> list[object]:
    without_largest = sorted(speedups)[:-1]
    return [
        name,
        f"{geometric_mean(speedups):.3f}×",
        f"{geometric_mean(without_largest):.3f}×" if without_largest else "",
        f"{median(speedups):.2f}×",
        f"{max(speedups):.1f}×",
        speedups.count(1),
        sum(speedup < 1 for speedup in speedups),
    ]


def score_tune(rows: Sequence[Row]) -> None:
    tuned = having(rows, "speedup", "patched_speedup")
    patched = [row for row in tuned if row["patched_change"] != "none"]
    print_table(
        ["Speed-up", "Geometric mean", "Without the largest", "Median", "Largest", "No gain", "Slower"],
        (
            speedup_line(name, numbers(tuned, column))
            for name, column in (("The best change", "speedup"), ("What the patch holds", "patched_speedup"))
            if tuned
        ),
    )
    edits = {
        name: sum(bool(knobs & knobs_of(row["patched_change"])) for row in patched)
        for name, knobs in EDIT_KNOBS.items()
    }
    classes = Counter(row["patched_class"] for row in patched)
    print_table(
        ["Kernels", "Count"],
        [
            ("Selected", len(rows)),
            ("Tuned", len(tuned)),
            ("With output that is identical bit for bit", sum(row["verification"] == "identical" for row in tuned)),
            (
                "With a compiler flag in the best change",
                sum(bool(FLAG_KNOBS & knobs_of(row["change"])) for row in tuned),
            ),
            ("Patched", len(patched)),
            *((f"Patched with {name}", count) for name, count in edits.items() if count),
            *((f"Patched with edits whose worst class is {name}", count) for name, count in sorted(classes.items())),
        ],
    )
    checks = Counter({row["program"]: row["program_check"] for row in rows}.values())
    print_table(
        ["Programs", "Count"],
        [
            ("Selected", checks.total()),
            *((text, checks[check]) for check, text in PROGRAM_CHECKS.items() if checks[check]),
            *([("Could not be tuned", checks[""])] if checks[""] else []),
        ],
    )


def share_text(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.0%})" if whole else ""


def time_line(name: str, rows: Sequence[Row], column: str) -> list[object]:
    ratios = [float(row[column]) / float(row["measured_us"]) for row in rows]
    far_off = (sum(max(ratio, 1 / ratio) > factor for ratio in ratios) for factor in (2, 5))
    return [name, len(ratios), f"{median(abs(ratio - 1) for ratio in ratios):.0%}", *far_off]


def range_line(rows: Sequence[Row]) -> list[object]:
    bounds = [[float(row[name]) for name in ("known_low_us", "measured_us", "known_high_us")] for row in rows]
    inside = sum(low <= time <= high for low, time, high in bounds)
    width = median(high / low for low, _, high in bounds)
    return ["Known arguments", share_text(inside, len(rows)), f"{width:.1f}×"]


def step_line(name: str, rows: Sequence[Row], guess: Callable[[Row], str]) -> list[object]:
    verdicts = sum(guess(row) != "unsure" for row in rows)
    right = sum(guess(row) == row["step_measured"] for row in rows)
    return [name, share_text(verdicts, len(rows)), share_text(right, verdicts)]


def score_predict(rows: Sequence[Row]) -> None:
    times = (
        ("Counted capture", "counted_us"),
        ("Known arguments", "known_us"),
        ("Cubin, block and grid", "predicted_us"),
        ("Baseline: the largest of the ALU, fetch and memory limits", "largest_classic_limit_us"),
    )
    print_table(
        ["Time predicted from", "Kernels", "Median error", "Off by 2×", "Off by 5×"],
        (time_line(name, known, column) for name, column in times if (known := having(rows, "measured_us", column))),
    )
    if ranged := having(rows, "measured_us", "known_us"):
        print_table(["Range predicted from", "Holds the measured time", "Median width"], [range_line(ranged)])
    guesses: Sequence[tuple[str, str, Callable[[Row], str]]] = (
        ("Counted capture", "counted_step_predicted", lambda row: row["counted_step_predicted"]),
        ("Known arguments", "known_step_predicted", lambda row: row["known_step_predicted"]),
        ("Cubin, block and grid", "step_predicted", lambda row: row["step_predicted"]),
        ("Baseline: always the same", "step_measured", lambda _: "no_gain"),
        (
            "Baseline: slower if it spills",
            "step_spills",
            lambda row: "loss" if row["step_spills"] == "yes" else "no_gain",
        ),
    )
    print_table(
        ["Next step predicted from", "Has a verdict", "The verdict is right"],
        (
            step_line(name, known, guess)
            for name, column, guess in guesses
            if (known := having(rows, "step_measured", column))
        ),
    )
    if picked := having(rows, "picked_speedup", "best_speedup"):
        speedups = numbers(picked, "picked_speedup")
        slower = sum(speedup <= 1 / SAME_SPEED for speedup in speedups)
        best = geometric_mean(numbers(picked, "best_speedup"))
        print_table(
            ["Variant picked with no timing", "Speed-up", "The measured best", "3% slower or more"],
            [("Counted capture", f"{geometric_mean(speedups):.3f}×", f"{best:.3f}×", f"{slower} of {len(picked)}")],
        )


def score_tried(rows: Sequence[Row]) -> None:
    timed = having(rows, "speedup")
    faster = [row for row in having(timed, "low") if float(row["low"]) > 1]
    slower = [row for row in having(timed, "high") if float(row["high"]) < 1]
    identical = sum(row["verification"] == "identical" for row in timed)
    extremes = [f"{pick(numbers(timed, 'speedup')):.2f}×" for pick in (max, min)] if timed else ["", ""]
    print_table(
        ["Kernels", "The same output", "Faster", "Slower", "Best", "Worst"],
        [(len(timed), identical, len(faster), len(slower), *extremes)],
    )


def score_patched(rows: Sequence[Row]) -> None:
    lines = []
    for name, flag in (("The one that was tuned", "1"), ("Another", "0")):
        timed = [row for row in having(rows, "before_us", "after_us") if row["is_tuned_input"] == flag]
        if speedups := [float(row["before_us"]) / float(row["after_us"]) for row in timed]:
            slower = sum(speedup < 1 / SLOWER for speedup in speedups)
            lines.append((name, len(speedups), f"{geometric_mean(speedups):.3f}×", f"{min(speedups):.2f}×", slower))
    print_table(["Input", "Runs", "Geometric mean", "Worst", "Over 2% slower"], lines)


def score_capture(rows: Sequence[Row]) -> None:
    """A program's name may start with its group and a slash."""

    def line(group: str) -> Sequence[object]:
        members = [row for row in rows if row["program"].rpartition("/")[0] == group]
        rebuildable = [row for row in having(members, "rebuildable_share") if float(row["rebuildable_share"]) > 0]

        def covered(*columns: str) -> int:
            return sum(
                sum(float(it[c]) for c in columns) >= 0.95 * float(it["rebuildable_share"]) for it in rebuildable
            )

        same = sum(row["same_result"] == "yes" for row in members)
        shares = covered("exact_share"), covered("exact_share", "near_share")
        return group or "All", len(members), same, len(rebuildable), *shares

    print_table(
        ["Programs", "Count", "The same result", "With PTX", "95% replay exactly", "Exactly or nearly"],
        map(line, dict.fromkeys(row["program"].rpartition("/")[0] for row in rows)),
    )


def score_pruning(rows: Sequence[Row]) -> None:
    timed = having(rows, "full_s", "pruned_s")

    def time_share(column: str) -> str:
        return f"{sum(numbers(timed, column)) / sum(numbers(timed, 'full_s')):.0%}" if timed else ""

    close = sum(float(row["best_kept_ms"]) <= SLOWER * float(row["best_ms"]) for row in timed)
    kept = share_text(int(sum(numbers(timed, "kept"))), int(sum(numbers(timed, "configurations"))))
    print_table(
        ["Kernels", "Configurations kept", "Time with the pruner", "By dropping alone", "Winner within 2%"],
        [(len(timed), kept, time_share("pruned_s"), time_share("kept_alone_s"), share_text(close, len(timed)))],
    )


def main() -> None:
    scorers = {
        "tune": (score_tune, "speedup"),
        "tried": (score_tried, "speedup"),
        "patched": (score_patched, "before_us"),
        "predict": (score_predict, "predicted_us"),
        "capture": (score_capture, "same_result"),
        "pruning": (score_pruning, "pruned_s"),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=scorers)
    parser.add_argument("rows", type=Path, help="a table that a measuring script wrote, or one of bench/results")
    options = parser.parse_args()
    try:
        rows = read_rows(options.rows)
    except OSError as error:
        parser.error(str(error))
    score, column = scorers[options.command]
    if not rows or column not in rows[0]:
        parser.error(f"{options.rows} has no rows of {options.command}")
    score(rows)


if __name__ == "__main__":
    main()
