"""Prunes the configurations of Triton's autotuner."""

import contextlib
import functools
import os
import sys
import tempfile
import warnings
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from . import _triton
from ._library import Error, flag, run


def _dropped(files: Iterable[Path], *flags: str) -> set[Path]:
    document = run("prune", *files, *flags)
    if "configurations" not in document or document["errors"]:
        raise Error("; ".join(document["errors"]))
    return {Path(it["file"]) for it in document["configurations"] if not it["keep"]}


def _kept(function: Any, configs: Sequence[Any], given: Mapping[str, Any], gpu: str | None, jobs: int) -> list[Any]:
    """The autotuner would compile one configuration after another. After this it finds each in Triton's cache."""
    target = _triton.target_for(gpu)

    def judge(file: Path, ir: str) -> None:
        file.write_text(ir, encoding="utf-8")
        if _dropped([file], "--strict", *flag("gpu", gpu)):
            raise Error("it is dropped")

    with tempfile.TemporaryDirectory(prefix="regpress-") as folder:
        files = [Path(folder, f"{number}.ttgir") for number in range(len(configs))]
        with _triton.watching_gpu_ir(target) as compile_watched, ThreadPoolExecutor(jobs) as pool:
            for file, config in zip(files, configs, strict=True):
                # No fault is raised here. The autotuner meets the same one, and knows which ones to pass over.
                with contextlib.suppress(Exception):
                    ((jit, keywords),) = _triton.launches(function, (), {**given, **config.all_kwargs()})
                    specialisation = _triton.Specialisation(jit, (), keywords, target)
                    pool.submit(compile_watched, specialisation, functools.partial(judge, file))
        if not any(map(Path.exists, files)):
            raise Error("none of them compiles")
        dropped = _dropped(filter(Path.exists, files), *flag("gpu", gpu))
    # If none can launch, Triton's own error says why.
    return [it for file, it in zip(files, configs, strict=True) if file not in dropped] or list(configs)


def prune(gpu: str | None = None, jobs: int | None = None) -> dict[str, Any]:
    """The value for `prune_configs_by`. It drops what cannot launch, and what must spill in its loop.

    It compiles the rest ahead of the autotuner, `jobs` at a time, or else one on each core.
    """

    def early_config_prune(configs: Sequence[Any], named_args: Mapping[str, Any], **keywords: Any) -> list[Any]:
        # Triton tells a pruner everything but the kernel, which only its caller has.
        autotuner = sys._getframe(1).f_locals.get("self")
        given = {name: value for name, value in {**named_args, **keywords}.items() if name not in ("grid", "warmup")}
        try:
            if autotuner is None or not _triton.is_function(autotuner):
                raise Error("the pruner was not called by Triton's autotuner")
            return _kept(autotuner.fn, configs, given, gpu, jobs or len(os.sched_getaffinity(0)))
        except Error as error:
            warnings.warn(f"regpress keeps every configuration: {error}", stacklevel=2)
            return list(configs)

    return {"early_config_prune": early_config_prune}
