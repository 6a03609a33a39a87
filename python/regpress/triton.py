"""Prunes the configurations of Triton's autotuner."""

import contextlib
import functools
import os
import sys
import tempfile
import warnings
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import _triton
from ._library import Error, flag, run


def _dropped(files: Iterable[Path], *flags: str) -> set[Path]:
    document = run("prune", *files, *flags)
    if "configurations" not in document or document["errors"]:
        raise Error("; ".join(document["errors"]))
    return {Path(it["file"]) for it in document["configurations"] if not it["keep"]}


@dataclass
class _Trial:
    """One configuration on its way through the compiler."""

    config: Any
    specialisation: _triton.Specialisation
    file: Path  # for its GPU IR, named after its position among the configurations
    siblings: list["_Trial"] = field(default_factory=list)  # that come before it, and differ only in num_stages
    code: Future[_triton.Code | None] = field(default_factory=Future)
    is_twin: bool = False  # a sibling has the same code

    @functools.cached_property
    def family(self) -> object:
        """Equal for siblings. A kernel's own parameter num_stages may decide its grid, so that one counts."""
        source = self.specialisation.source
        ignored = {} if "num_stages" in source.fn.arg_names else {"num_stages": None}
        return source.hash(), self.config.all_kwargs() | ignored, self.config.pre_hook

    def compile(self, compile_watched: _triton.WatchedCompiler, gpu: str | None) -> None:
        earlier = [it.code for it in self.siblings]

        def judge(code: _triton.Code) -> None:
            self.code.set_result(code)
            self.is_twin = any(it.result() == code for it in earlier)
            if not self.is_twin:
                self.file.write_text(code.gpu_ir, encoding="utf-8")
            if self.is_twin or _dropped([self.file], "--strict", *flag("gpu", gpu)):
                raise Error("it is dropped")

        try:
            # Stages are those of a loop's pipeline, so without a loop there is no need to compile.
            first = earlier[0].result() if earlier else None
            self.is_twin = first is not None and not first.has_loop
            if not self.is_twin:
                compile_watched(self.specialisation, judge)
        finally:
            if not self.code.done():
                self.code.set_result(None)


def _kept(function: Any, configs: Sequence[Any], given: Mapping[str, Any], gpu: str | None, jobs: int) -> list[Any]:
    """The autotuner would compile one configuration after another. After this it finds each in Triton's cache."""
    target = _triton.target_for(gpu)
    trials: list[_Trial] = []
    with tempfile.TemporaryDirectory(prefix="regpress-") as folder:
        for number, config in enumerate(configs):
            # No fault is raised here. The autotuner meets the same one, and knows which ones to pass over.
            with contextlib.suppress(Exception):
                ((jit, keywords),) = _triton.launches(function, (), {**given, **config.all_kwargs()})
                specialisation = _triton.Specialisation(jit, (), keywords, target)
                trial = _Trial(config, specialisation, Path(folder, f"{number}.ttgir"))
                trial.siblings = [it for it in trials if it.family == trial.family]
                trials.append(trial)
        with _triton.watching_gpu_ir(target) as compile_watched, ThreadPoolExecutor(jobs) as pool:
            # Each waits for its earlier siblings, so those start first.
            for trial in sorted(trials, key=lambda it: len(it.siblings)):
                pool.submit(trial.compile, compile_watched, gpu)
        files = [it.file for it in trials if it.file.exists()]
        if not files:
            raise Error("none of them compiles")
        dropped_files = _dropped(files, *flag("gpu", gpu))
    dropped = {int(it.file.stem) for it in trials if it.is_twin or it.file in dropped_files}
    # If none can launch, Triton's own error says why.
    return [it for number, it in enumerate(configs) if number not in dropped] or list(configs)


def prune(gpu: str | None = None, jobs: int | None = None) -> dict[str, Any]:
    """The value for `prune_configs_by`. It drops what cannot launch, must spill in its loop, or repeats other code.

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
