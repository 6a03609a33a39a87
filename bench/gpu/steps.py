"""Runs regpress under a time limit and saves each result, so that an interrupted measurement can resume."""

import contextlib
import json
import math
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = dict[str, Any]


class OutOfTimeError(Exception):
    """The whole run must stop. Nothing was saved for the step, so the next run starts it again."""


@dataclass
class Runner:
    regpress: str
    step_seconds: float
    deadline: float = math.inf  # by time.monotonic(); setting it to 0 stops the running steps
    overlaps: bool = False  # only the replays take turns then, as regpress itself sees to
    # Two steps on the GPU at once would disturb each other's times.
    gpu: threading.Lock = field(default_factory=threading.Lock)

    def step(self, result: Path, arguments: Sequence[str], folder: Path, *, uses_gpu: bool) -> Json | None:
        """The JSON of a command, from the file `result` if that exists. None if the command gave none."""
        if not result.exists():
            with self.gpu if uses_gpu and not self.overlaps else contextlib.nullcontext():
                self._run(result, [self.regpress, arguments[0], "--format", "json", *arguments[1:]], folder)
        document: Json | None = json.loads(result.read_text(encoding="utf-8"))
        return document

    def _run(self, result: Path, command: Sequence[str], folder: Path) -> None:
        start = time.monotonic()
        if start >= self.deadline:
            raise OutOfTimeError
        partial, log = result.with_suffix(".partial"), result.with_suffix(".log")
        with partial.open("wb") as output, log.open("wb") as messages:
            process = subprocess.Popen(
                command, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=messages, start_new_session=True
            )
            while process.poll() is None and time.monotonic() < min(self.deadline, start + self.step_seconds):
                time.sleep(0.02)
        outcome = f"status {process.returncode}"
        if process.returncode is None:
            _stop(process)
            if time.monotonic() >= self.deadline:
                raise OutOfTimeError
            outcome = "over its time limit"
            partial.write_bytes(b"")
        try:
            json.loads(partial.read_bytes())
        except ValueError:
            partial.write_bytes(b"null")
            outcome += f", no result; see {log}"
        partial.replace(result)
        sys.stderr.write(f"{result.parent.name}: {result.stem}: {time.monotonic() - start:.1f} s, {outcome}\n")


def _stop(process: "subprocess.Popen[bytes]") -> None:
    """SIGTERM lets regpress end its children and remove its scratch files."""
    with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
        os.killpg(process.pid, signal.SIGTERM)
        process.wait(5)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
