"""The manifest of the programs to measure, programs.toml, which docs/benchmarks.md describes."""

import argparse
import re
import shutil
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

CHECK_FAILED_STATUS = 113


@dataclass(frozen=True)
class Program:
    """One table of programs.toml."""

    name: str
    folder: str
    run: str
    build: str = ""
    check: str = ""
    prints_results: bool = False
    sources: Sequence[str] = ()
    kernels: Sequence[str] | None = None
    tune_flags: Sequence[str] = ()
    timed_runs: Sequence[str] = ()

    def command(self, *, with_check: bool) -> list[str]:
        """With its check, the program's status tells whether the check passed, and `tune --build` compares that."""
        if not (with_check and self.check):
            return ["sh", "-c", self.run]
        script = f"""output=$({self.run}
); status=$?
printf '%s\\n' "$output"
printf '%s\\n' "$output" | ({self.check}
) >/dev/null || exit {CHECK_FAILED_STATUS}
exit $status"""
        return ["sh", "-c", script]


def read_manifest(folder: Path) -> list[Program]:
    programs = []
    for name, entry in tomllib.loads((folder / "programs.toml").read_text(encoding="utf-8")).items():
        if not re.fullmatch(r"\w[\w.+-]*", name) or not isinstance(entry, dict):
            raise ValueError(f"{name} must be a table whose name can be a file's")
        program = Program(name, **(entry | {"folder": str(folder / entry.get("folder", name))}))
        if not all(isinstance(text, str) for text in (program.run, program.build, program.check)):
            raise ValueError(f"{name}: run, build and check must be strings")
        if any(
            isinstance(it, str) for it in (program.sources, program.kernels, program.tune_flags, program.timed_runs)
        ):
            raise ValueError(f"{name}: sources, kernels, tune_flags and timed_runs must be lists")
        if not Path(program.folder).is_dir():
            raise ValueError(f"{name}: {program.folder} is no folder")
        programs.append(program)
    return programs


def parse_with_programs(parser: argparse.ArgumentParser) -> tuple[argparse.Namespace, list[Program]]:
    """Adds the arguments that all measuring scripts take, and reads the manifest."""
    parser.add_argument("programs", type=Path, help="the folder with programs.toml and the built programs")
    parser.add_argument("output", type=Path, help="the folder for the rows and each step's result")
    parser.add_argument("--regpress", default="regpress", help="the program to measure")
    parser.add_argument("--step-limit", type=float, default=300, metavar="SECONDS", help="give up a longer step")
    options = parser.parse_args()
    regpress = shutil.which(options.regpress)
    if regpress is None:
        parser.error(f"{options.regpress} is no program")
    if options.jobs < 1:
        parser.error("--jobs starts at 1")
    options.regpress = str(Path(regpress).absolute())
    try:
        return options, read_manifest(options.programs.resolve())
    except (OSError, TypeError, ValueError) as error:
        parser.error(f"programs.toml: {error}")
