"""Saves the source of a kernel that Numba or CuPy compiled, since they give the driver only machine code.

The capture library runs this inside the watched program, and calls `save`. It imports no framework and calls no driver.
"""

from __future__ import annotations

import contextlib
import gc
import json
import os
import re
import signal
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def instances_of(module: str, *names: str) -> list[Any]:
    # isinstance would ask each object for its class, which wakes lazy proxies.
    found = vars(sys.modules[module]) if module in sys.modules else {}
    classes = {id(found[name]) for name in names if name in found}
    return [it for it in gc.get_objects() if id(type(it)) in classes] if classes else []


def numba_ptx(symbol: str, capability: int) -> Iterator[str]:
    for dispatcher in instances_of("numba.cuda.dispatcher", "CUDADispatcher"):
        for kernel in list(dispatcher.overloads.values()):
            if getattr(kernel, "entry_name", None) == symbol:
                yield kernel.inspect_asm(divmod(capability, 10))


def file_holding(code: str) -> str:
    """The one file of the program that has the code as it is. Installed packages are not the user's to edit."""
    found = set()
    for module in list(sys.modules.values()):
        file = vars(module).get("__file__") if type(module) is type(sys) else None
        if not isinstance(file, str) or not file.endswith(".py") or re.search(r"/lib/python3|-packages/", file):
            continue
        with contextlib.suppress(OSError):
            if code.encode() in Path(file).read_bytes():
                found.add(os.path.realpath(file))
    return found.pop() if len(found) == 1 else ""


def cupy_sources(symbol: str) -> Iterator[str]:
    def described(code: str, options: Any, file: str, generated: bool) -> str:
        headers = Path(vars(sys.modules["cupy"])["__file__"]).parent / "_core/include"
        # CuPy itself adds -ftz=true.
        flags = [f"-I{headers}", "-ftz=true", *options]
        return json.dumps({"code": code, "flags": flags, "file": file, "generated": generated})

    for kernel in instances_of("cupy", "RawKernel", "RawModule", "ElementwiseKernel"):
        if hasattr(kernel, "_cached_codes"):
            includes = "".join(f"#include <{it}>\n" for it in sys.modules["cupy._core.core"]._cupy_header_list)
            for code in list(kernel._cached_codes.values()) if kernel.name == symbol else []:
                yield described(includes + code, kernel.kwargs.get("options", ()), "", generated=True)
        elif kernel.code and re.search(rf"\b{re.escape(symbol)}\s*\(", kernel.code):
            yield described(kernel.code, kernel.options, file_holding(kernel.code), generated=False)


def is_from_signal_handler(error: Exception) -> bool:
    handlers = [getattr(signal.getsignal(it), "__code__", None) for it in signal.valid_signals()]
    return any(frame.f_code in handlers for frame, _ in traceback.walk_tb(error.__traceback__))


def save(stem: str, symbol: str, capability: int) -> None:
    """The first two are in hexadecimal. Nothing is saved if two sources could be the kernel's."""
    stem, symbol = (os.fsdecode(bytes.fromhex(it)) for it in (stem, symbol))
    for extension, sources in ((".ptx", numba_ptx(symbol, capability)), (".cupy", cupy_sources(symbol))):
        try:
            (text,) = set(sources)
            part = Path(f"{stem}.{os.getpid()}")
            part.write_text(text, encoding="utf-8")
            part.replace(stem + extension)
        except Exception as error:
            # The program must see its own errors, and none of ours.
            if is_from_signal_handler(error):
                raise
