"""Reads a kernel that Inductor generated, and writes its settings into a script, for Inductor's lookup table.

inductor.py sizes FILE IR METADATA    prints, as JSON, the table's key, the IR's block sizes and the IR for others
inductor.py edit SCRIPT KEY LINE    prints the edit of SCRIPT as JSON
"""

import ast
import hashlib
import importlib
import itertools
import json
import re
import sys
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# Inductor leaves out masks that no block up to these sizes needs.
LARGEST = {"XBLOCK": 4096, "YBLOCK": 1024, "R0_BLOCK": 65536}
GRIDS = ("Grid1D", "Grid2D", "Grid2DWithYZOverflow")
HEURISTICS = ("pointwise", "reduction", "persistent_reduction")

Sizes = dict[str, int]


def literal_in(dictionary: ast.expr, key: str) -> Any:
    """The dictionary's other values need not be literals."""
    pairs = zip(dictionary.keys, dictionary.values, strict=True) if isinstance(dictionary, ast.Dict) else ()
    return next((ast.literal_eval(value) for name, value in pairs if getattr(name, "value", None) == key), None)


class Kernel:
    def __init__(self, path: str, metadata: dict[str, Any]) -> None:
        tree = ast.parse(Path(path).read_bytes())
        node = next(it for it in tree.body if isinstance(it, ast.FunctionDef) and it.name == metadata["name"])
        heuristic = node.decorator_list.pop(0)
        if not isinstance(heuristic, ast.Call) or getattr(heuristic.func, "attr", "") not in HEURISTICS:
            sys.exit("Inductor reads back settings only for its pointwise kernels and reductions")
        given = {it.arg: it.value for it in heuristic.keywords}
        self.hints = ast.literal_eval(given["size_hints"])
        self.signature, self.constants, (self.attributes,) = (
            literal_in(given["triton_meta"], it) for it in ("signature", "constants", "configs")
        )
        self.names = [it for it, kind in self.signature.items() if kind == "constexpr" and it not in self.constants]
        if literal_in(given["inductor_meta"], "grid_type") not in GRIDS or not set(self.names) <= LARGEST.keys():
            sys.exit("its launch has settings that Inductor's lookup table cannot hold")
        # Without the heuristic and the statement that picks a driver, the file needs no GPU.
        tree.body = [it for it in tree.body if not isinstance(it, ast.Expr)]
        module = sys.modules["generated"] = types.ModuleType("generated")
        exec(compile(tree, path, "exec"), vars(module))
        self.function = getattr(module, node.name)
        if "_fused_" not in self.function.src:
            sys.exit("Inductor reads back settings only for fused kernels")
        self.target = importlib.import_module("triton.backends.compiler").GPUTarget(**metadata["target"])
        self.backend = importlib.import_module("triton.compiler").make_backend(self.target)
        kept = ("debug", "sanitize_overflow", "enable_fp_fusion")
        self.options = self.backend.parse_options({name: metadata[name] for name in kept})

    def key(self) -> str:
        unnamed = self.function.src.strip().removeprefix(f"def {self.function.__name__}")
        return hashlib.sha256(f"{self.hints}{unnamed}".encode()).hexdigest()

    def ir(self, sizes: Sizes) -> str:
        source = importlib.import_module("triton.compiler").ASTSource(
            self.function, self.signature, self.constants | sizes, self.attributes
        )
        ir = importlib.import_module("triton._C.libtriton").ir
        context = ir.context()
        ir.load_dialects(context)
        self.backend.load_dialects(context)
        functions = self.backend.get_codegen_implementation(self.options)
        code = source.make_ir(self.target, self.options, functions, self.backend.get_module_map(), context)
        stages: dict[str, Any] = {}
        self.backend.add_stages(stages, self.options, source.language)
        return str(stages["ttir"](code, {"target": self.target, **self.options.__dict__}))

    def sizes_of(self, ir: str) -> Sizes:
        """No file records them, so the extents of the IR's ranges are tried until the same IR comes out."""

        def code_in(text: str) -> list[str]:
            return [re.sub(r" loc\(\S*\)", "", it) for it in text.strip().splitlines() if not it.startswith("#loc")]

        extents = {1, *map(int, re.findall(r"make_range \{end = (\d+)", ir))}
        for values in itertools.product(sorted(extents), repeat=len(self.names)):
            sizes = dict(zip(self.names, values, strict=True))
            if self.allows(sizes, {}) and code_in(self.ir(sizes)) == code_in(ir):
                return sizes
        sys.exit("its generated file does not give the IR that is in the cache")

    def allows(self, sizes: Sizes, changed: Sizes) -> bool:
        most_elements = 1 << 20
        all_sizes = sizes | changed
        return (
            all(1 <= value <= LARGEST[name] for name, value in all_sizes.items())
            and all(value <= self.hints[name.removesuffix("BLOCK").lower()] for name, value in changed.items())
            and all(one * other <= most_elements for one, other in itertools.combinations(all_sizes.values(), 2))
        )


def neighbours(sizes: Sizes) -> Iterator[Sizes]:
    """One size changes, or two change against each other."""
    for factor in (0.5, 2, 0.25, 4):
        yield from ({name: int(value * factor)} for name, value in sizes.items())
        for one, other in itertools.combinations(sizes, 2):
            yield {one: int(sizes[one] * factor), other: int(sizes[other] / factor)}


def describe(path: str, ir: str, metadata: str) -> dict[str, Any]:
    kernel = Kernel(path, json.loads(Path(metadata).read_bytes()))
    sizes = kernel.sizes_of(Path(ir).read_text(encoding="utf-8"))
    others = [{"sizes": it, "ir": kernel.ir(sizes | it)} for it in neighbours(sizes) if kernel.allows(sizes, it)]
    return {"key": kernel.key(), "sizes": sizes, "others": others}


def edit(path: str, key: str, line: str) -> dict[str, int | str]:
    """The line replaces the one that has this key, or else follows the import of torch."""
    text = Path(path).read_bytes()
    lines = text.splitlines(keepends=True)
    body = ast.parse(text).body
    for node in body:
        if isinstance(node, ast.Assign) and key in ast.dump(node.targets[0]):
            old = lines[node.lineno - 1].rstrip(b"\r\n")
            if node.end_lineno != node.lineno or node.col_offset > 0 or b";" in old:
                sys.exit(f"line {node.lineno} of {path} sets this kernel already")
            return {"offset": sum(map(len, lines[: node.lineno - 1])), "length": len(old), "text": line}

    def binds_torch(node: ast.stmt) -> bool:
        return isinstance(node, ast.Import) and any(
            it.name.partition(".")[0] == "torch" and not it.asname for it in node.names
        )

    # It goes after the whole run of imports, where linters want other statements.
    rest = list(itertools.dropwhile(lambda it: not binds_torch(it), body))
    imports = list(itertools.takewhile(lambda it: isinstance(it, ast.Import | ast.ImportFrom), rest))
    if not imports or len(imports) == len(rest) or rest[len(imports)].lineno == imports[-1].end_lineno:
        sys.exit(f"{path} has no line `import torch` that the setting could follow")
    newline = "\r\n" if b"\r\n" in text else "\n"
    return {"offset": sum(map(len, lines[: imports[-1].end_lineno])), "length": 0, "text": line + newline}


def main() -> None:
    match sys.argv[1:]:
        case ["sizes", path, ir, metadata]:
            print(json.dumps(describe(path, ir, metadata)))
        case ["edit", path, key, line]:
            print(json.dumps([edit(path, key, line)]))
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
