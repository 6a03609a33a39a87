"""Drives the user's own Triton, as a kernel in its cache was compiled."""

import ast
import contextlib
import functools
import importlib
import itertools
import json
import os
import re
import sys
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any

SUPPORTED = ("3.5", "3.6")

Sizes = dict[str, int]


def version() -> str:
    try:
        found = str(importlib.import_module("triton").__version__)
    except ImportError:
        sys.exit(f"{sys.executable} has no Triton; --compiler names another interpreter")
    if ".".join(found.split(".")[:2]) not in SUPPORTED:
        sys.exit(f"Triton {found} is not supported, only {' and '.join(SUPPORTED)}")
    return found


def as_tuples(value: Any) -> Any:
    return tuple(map(as_tuples, value)) if isinstance(value, list) else value


def compile_ir(ir: str, metadata_file: str, cache: str, settings: dict[str, int]) -> bytes:
    # The variants must not end up in the user's own cache.
    os.environ["TRITON_CACHE_DIR"] = cache
    metadata = json.loads(Path(metadata_file).read_text())
    target = importlib.import_module("triton.backends.compiler").GPUTarget(**metadata["target"])
    # A cache may come from another machine, whose paths and flags for ptxas mean nothing here.
    foreign = ("extern_libs", "ir_override", "ptx_options")
    options = {name: as_tuples(value) for name, value in metadata.items() if name not in foreign}
    # The key of Triton's own files takes a third of the time, and an empty cache has no use for it.
    vars(importlib.import_module("triton.runtime.cache"))["triton_key"] = str
    with contextlib.redirect_stdout(sys.stderr):
        kernel = importlib.import_module("triton").compile(ir, target=target, options=options | settings)
    return json.dumps(kernel.metadata._asdict(), default=vars).encode() + b"\0" + bytes(kernel.kernel)


def function_in(tree: ast.Module, path: str, name: str) -> Any:
    """Runs the statements, and returns the function that they define."""
    module = sys.modules["kernels"] = types.ModuleType("kernels")
    exec(compile(tree, path, "exec"), vars(module))
    return getattr(module, name)


def neighbours(sizes: Sizes) -> Iterator[Sizes]:
    """One size changes, or two change against each other."""
    for factor in (0.5, 2, 0.25, 4):
        yield from ({name: int(value * factor)} for name, value in sizes.items())
        for one, other in itertools.combinations(sizes, 2):
            yield {one: int(sizes[one] * factor), other: int(sizes[other] / factor)}


class Cached:
    """A compiled kernel. No file records its constants, so they are tried until the same IR comes out."""

    def __init__(self, ir: str, metadata: str) -> None:
        self.ir = Path(ir).read_text(encoding="utf-8")
        self.metadata = json.loads(Path(metadata).read_bytes())
        self.extents = sorted({1, *map(int, re.findall(r"make_range \{end = (\d+)", self.ir))})

    @functools.cached_property
    def backend(self) -> Any:
        target = importlib.import_module("triton.backends.compiler").GPUTarget(**self.metadata["target"])
        return importlib.import_module("triton.compiler").make_backend(target)

    def ir_of(self, function: Any, signature: dict[str, str], constants: dict[str, Any], attributes: Any) -> str:
        """The IR of the first stage, with this kernel's target and options."""
        backend, target = self.backend, self.backend.target
        kept = ("debug", "sanitize_overflow", "enable_fp_fusion", "default_dot_input_precision")
        options = backend.parse_options({name: self.metadata[name] for name in kept})
        source = importlib.import_module("triton.compiler").ASTSource(function, signature, constants, attributes)
        ir = importlib.import_module("triton._C.libtriton").ir
        context = ir.context()
        ir.load_dialects(context)
        backend.load_dialects(context)
        functions = backend.get_codegen_implementation(options)
        code = source.make_ir(target, options, functions, backend.get_module_map(), context)
        stages: dict[str, Any] = {}
        backend.add_stages(stages, options, source.language)
        return str(stages["ttir"](code, {"target": target, **options.__dict__}))

    def has_code_of(self, ir: str) -> bool:
        def code_in(text: str) -> list[str]:
            return [re.sub(r" loc\(\S*\)", "", it) for it in text.strip().splitlines() if not it.startswith("#loc")]

        return code_in(ir) == code_in(self.ir)
