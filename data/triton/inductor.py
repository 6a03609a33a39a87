"""Reads a kernel that Inductor generated, and writes its settings into a script, for Inductor's lookup table."""

import ast
import hashlib
import itertools
import sys
from pathlib import Path
from typing import Any

from compiler import Cached, Sizes, function_in, neighbours

# Inductor leaves out masks that no block up to these sizes needs.
LARGEST = {"XBLOCK": 4096, "YBLOCK": 1024, "R0_BLOCK": 65536}
GRIDS = ("Grid1D", "Grid2D", "Grid2DWithYZOverflow")
HEURISTICS = ("pointwise", "reduction", "persistent_reduction")


def literal_in(dictionary: ast.expr, key: str) -> Any:
    """The dictionary's other values need not be literals."""
    pairs = zip(dictionary.keys, dictionary.values, strict=True) if isinstance(dictionary, ast.Dict) else ()
    return next((ast.literal_eval(value) for name, value in pairs if getattr(name, "value", None) == key), None)


class Kernel:
    def __init__(self, path: str, cached: Cached) -> None:
        self.cached = cached
        tree = ast.parse(Path(path).read_bytes())
        node = next(it for it in tree.body if isinstance(it, ast.FunctionDef) and it.name == cached.metadata["name"])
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
        self.function = function_in(tree, path, node.name)
        if "_fused_" not in self.function.src:
            sys.exit("Inductor reads back settings only for fused kernels")

    def key(self) -> str:
        unnamed = self.function.src.strip().removeprefix(f"def {self.function.__name__}")
        return hashlib.sha256(f"{self.hints}{unnamed}".encode()).hexdigest()

    def ir(self, sizes: Sizes) -> str:
        return self.cached.ir_of(self.function, self.signature, self.constants | sizes, self.attributes)

    def sizes(self) -> Sizes:
        for values in itertools.product(self.cached.extents, repeat=len(self.names)):
            sizes = dict(zip(self.names, values, strict=True))
            if self.allows(sizes, {}) and self.cached.has_code_of(self.ir(sizes)):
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


def describe(path: str, cached: Cached) -> dict[str, Any]:
    kernel = Kernel(path, cached)
    sizes = kernel.sizes()
    others = [{"sizes": it, "ir": kernel.ir(sizes | it)} for it in neighbours(sizes) if kernel.allows(sizes, it)]
    return {"key": kernel.key(), "sizes": sizes, "axes": {"XBLOCK": 0, "YBLOCK": 1}, "others": others}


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
