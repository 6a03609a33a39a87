"""Turns each kind of kernel into files that the commands read."""

import importlib
import inspect
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import _inductor, _triton
from ._library import Error, architecture_of, compute_capability, is_nvidia


class Call:
    """A kernel with the arguments of one launch, such as Call(product, a, b, c, 4096, BLOCK=64, num_warps=8)."""

    def __init__(self, function: object, /, *args: Any, **keywords: Any) -> None:
        self.function = function
        self.args = args
        self.keywords = keywords


@dataclass
class Input:
    path: Path
    flags: list[str] = field(default_factory=list)
    compiler_flags: list[str] = field(default_factory=list)
    source_files: list[str] = field(default_factory=list)


def package_of(function: object) -> str:
    return type(function).__module__.partition(".")[0].removesuffix("_cuda")


def from_cupy(kernel: Any, folder: Path) -> Input:
    if not all(hasattr(kernel, it) for it in ("code", "options")) or kernel.code is None:
        raise Error("of CuPy's kernels, only a RawKernel and a RawModule with code have their source")
    path = folder / "kernel.cu"
    path.write_text(kernel.code, encoding="utf-8")
    headers = Path(inspect.getfile(importlib.import_module("cupy"))).parent / "_core/include"
    # CuPy itself adds -ftz=true.
    return Input(path, compiler_flags=[f"-I{headers}", "-ftz=true", *kernel.options])


def from_numba(call: Call, signature: object, gpu: str | None, folder: Path) -> Input:
    kernel: Any = call.function
    cuda = importlib.import_module("numba.cuda")
    signatures = [tuple(map(kernel.typeof_pyval, call.args))] if call.args else list(kernel.signatures)
    if signature is None and len(signatures) != 1:
        raise Error(f"give the arguments or the signature of {kernel.__name__}")
    architecture = architecture_of(gpu) if gpu else "sm_{}{}".format(*cuda.get_current_device().compute_capability)
    if not is_nvidia(architecture):
        raise Error("Numba compiles only for NVIDIA's GPUs")
    known = inspect.signature(cuda.compile_ptx).parameters
    options = {name: value for name, value in kernel.targetoptions.items() if name in known and value is not None}
    options |= {"lineinfo": not options.get("debug"), "cc": divmod(compute_capability(architecture), 10)}
    path = folder / f"{kernel.__name__}.ptx"
    path.write_text(cuda.compile_ptx(kernel.py_func, signature or signatures[0], **options)[0], encoding="utf-8")
    cap = kernel.targetoptions.get("max_registers")
    return Input(path, [], [f"-maxrregcount={cap}"] if cap else [], [inspect.getfile(kernel.py_func)])


def input_for(call: Call, folder: Path, gpu: str | None, signature: object, sizes: Sequence[str] | None) -> Input:
    """`sizes` names the block sizes whose halves are tried. None is for a command that tries no edits."""
    function = call.function
    package = package_of(function)
    folder.mkdir()
    if package == "triton" or _triton.is_function(function):
        keywords = {**signature, **call.keywords} if isinstance(signature, Mapping) else call.keywords
        return Input(folder, _triton.flags(), [], _triton.write(function, call.args, keywords, folder, gpu, sizes))
    if hasattr(function, "_torchdynamo_orig_callable") or package == "torch":
        return Input(folder, _triton.flags(), [], _inductor.write(function, call.args, call.keywords, folder))
    if call.keywords:
        raise TypeError(f"only a Triton function takes the keywords {', '.join(call.keywords)}")
    if package == "numba":
        return from_numba(call, signature, gpu, folder)
    if package == "cupy":
        return from_cupy(function, folder)
    if not isinstance(function, str | os.PathLike):
        raise TypeError(f"{function!r} is no path, and no kernel of Triton, CuPy or Numba")
    if call.args:
        raise TypeError("a path takes no arguments")
    return Input(Path(function).absolute())
