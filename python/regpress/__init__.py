"""What limits a GPU kernel. docs/python.md is the manual.

Each function takes a path, a compiled Triton kernel, a CuPy RawKernel, or a function of Triton, Numba or
torch.compile. The arguments of a function follow it, as in a launch.
"""

import shutil
import tempfile
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

from . import testing, triton
from ._inputs import Call, input_for
from ._library import Error, flag, run
from .results import ExplainedKernel, Kernel, KernelChange, PredictedKernel, Result, from_json

__all__ = ["Call", "Error", "Result", "diff", "explain", "predict", "report", "run", "testing", "triton"]

_Row = TypeVar("_Row")
_Size = int | Sequence[int] | None


class _Command:
    """Its folder lasts as long as its result, which may yet be asked for the page."""

    def __init__(self, name: str, gpu: str | None, flags: Sequence[str]) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="regpress-"))
        weakref.finalize(self, shutil.rmtree, self.folder, ignore_errors=True)
        self.gpu = gpu
        self.name = name
        self.paths: list[Path] = []
        self.flags = [*flag("gpu", gpu)]
        self.own_flags = flags
        self.compiler_flags: list[str] = []

    def add(self, call: Call, signature: object = None, sizes: Sequence[str] | None = None) -> None:
        if isinstance(call.function, Call):
            call = Call(
                call.function.function, *call.function.args, *call.args, **call.function.keywords | call.keywords
            )
        found = input_for(call, self.folder / str(len(self.paths)), self.gpu, signature, sizes)
        if self.paths and found.compiler_flags != self.compiler_flags:
            raise Error("the two kernels are compiled with different options, which one comparison cannot take")
        self.paths.append(found.path)
        self.compiler_flags = found.compiler_flags
        roots = [f"--source-root={Path(it).absolute().parent}" for it in found.source_files]
        self.flags += [it for it in (*found.flags, *roots) if it not in self.flags]

    def run(self, *output: str) -> dict[str, Any]:
        divider = [] if "--" in self.own_flags or not self.compiler_flags else ["--"]
        return run(self.name, *self.paths, *output, *self.flags, *self.own_flags, *divider, *self.compiler_flags)

    def page(self) -> str:
        file = self.folder / "page.html"
        errors = self.run(f"--output={file}")["errors"]
        if not file.exists():
            raise Error("\n".join(errors))
        return file.read_text(encoding="utf-8")

    def result(self, row: type[_Row]) -> Result[_Row]:
        text = self.folder / "result.txt"
        document = self.run(f"--also={text}")
        if document["errors"] and not document["kernels"]:
            raise Error("\n".join(document["errors"]))
        rows = [from_json(row, it) for it in document["kernels"]]
        shown = text.read_text(encoding="utf-8", errors="replace")
        return Result(rows, document["warnings"], document["errors"], document, shown, self.page)


def _size(name: str, size: _Size) -> Sequence[str]:
    return flag(name, "x".join(map(str, size)) if isinstance(size, Sequence) else size)


def report(
    kernel: object,
    /,
    *args: Any,
    gpu: str | None = None,
    signature: object = None,
    block: _Size = None,
    flags: Sequence[str] = (),
    **keywords: Any,
) -> Result[Kernel]:
    """Registers, spills, shared memory and occupancy. `flags` are those of the command."""
    command = _Command("report", gpu, [*_size("block", block), *flags])
    command.add(Call(kernel, *args, **keywords), signature)
    return command.result(Kernel)


def explain(
    kernel: object,
    /,
    *args: Any,
    gpu: str | None = None,
    signature: object = None,
    block: _Size = None,
    edits: bool = False,
    sizes: Sequence[str] = (),
    flags: Sequence[str] = (),
    **keywords: Any,
) -> Result[ExplainedKernel]:
    """What holds the registers. `edits` compiles each fix, and `sizes` names the block sizes that it may halve."""
    command = _Command("explain", gpu, [*_size("block", block), *(["--edits"] if edits or sizes else []), *flags])
    command.add(Call(kernel, *args, **keywords), signature, sizes if edits or sizes else None)
    return command.result(ExplainedKernel)


def predict(
    kernel: object,
    /,
    *args: Any,
    gpu: str | None = None,
    signature: object = None,
    block: _Size = None,
    grid: _Size = None,
    flags: Sequence[str] = (),
    **keywords: Any,
) -> Result[PredictedKernel]:
    """The predicted time and bottleneck. `grid` counts blocks."""
    command = _Command("predict", gpu, [*_size("block", block), *_size("grid", grid), *flags])
    command.add(Call(kernel, *args, **keywords), signature)
    return command.result(PredictedKernel)


def diff(
    old: object, new: object, /, *, gpu: str | None = None, block: _Size = None, flags: Sequence[str] = ()
) -> Result[KernelChange]:
    """What has changed between two kernels or builds. A function is given with its arguments, as a Call."""
    command = _Command("diff", gpu, [*_size("block", block), *flags])
    command.add(Call(old))
    command.add(Call(new))
    return command.result(KernelChange)
