"""Compiles a user's Triton kernel with other block sizes, from its definition alone."""

import ast
import contextlib
import functools
import importlib
import itertools
import re
import sys
from collections.abc import Iterator
from typing import Any

from block_sizes import Scope, arguments_of, constexprs_of, free_sizes
from compiler import Cached, function_in, neighbours
from launches import Kernel, constants_of, name_of

MOST_GUESSES = 200
TYPES = {"f16": "fp16", "f32": "fp32", "f64": "fp64", "f8E4M3FN": "fp8e4nv", "f8E5M2": "fp8e5"}


def literals_in(node: ast.AST | None) -> list[Any]:
    """The value of a literal, or nothing."""
    if isinstance(node, ast.Call) and name_of(node.func) == "constexpr" and len(node.args) == 1:
        node = node.args[0]
    with contextlib.suppress(ValueError, TypeError):
        return [ast.literal_eval(node)] if node else []
    return []


def definitions_in(path: str, text: bytes) -> ast.Module:
    """Keeps the imports of Triton, the constants and the functions of triton.jit, so nothing else of the file runs."""
    tree = ast.parse(text, path)
    kept: list[ast.stmt] = []
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            node.decorator_list = [it for it in node.decorator_list if name_of(getattr(it, "func", it)) == "jit"]
            kept += [node] if node.decorator_list else []
        elif isinstance(node, ast.Import):
            node.names = [it for it in node.names if it.name.partition(".")[0] in ("triton", "math")]
            kept += [node] if node.names else []
        elif isinstance(node, ast.ImportFrom) and not node.level and (node.module or "").partition(".")[0] == "triton":
            kept.append(node)
        elif isinstance(node, ast.Assign | ast.AnnAssign) and literals_in(node.value):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            kept += [node] if all(isinstance(it, ast.Name) for it in targets) else []
    tree.body = kept
    return tree


def signature_of(kernel: Kernel, ir: str) -> tuple[dict[str, str], dict[tuple[int], Any]]:
    """The types and the attributes in the IR. A parameter that is not there was a constant."""
    head = next(it for it in ir.splitlines() if "tt.func public" in it)
    found = {it[3]: it for it in re.findall(r'%\w+: (!tt\.ptr<)?(\w+)>?( \{[^}]*\})? loc\("(\w+)"', head)}
    signature, attributes = {}, {}
    for at, parameter in enumerate(kernel.function.args.args):
        pointer, element, facts, _ = found.get(parameter.arg, ("", "constexpr", "", ""))
        signature[parameter.arg] = ("*" if pointer else "") + TYPES.get(element, element)
        attributes[at,] = [[name, int(value)] for name, value in re.findall(r"([\w.]+) = (\d+)", facts)]
    return signature, attributes


def extents_of(function: ast.FunctionDef) -> set[str]:
    calls = (it for it in ast.walk(function) if isinstance(it, ast.Call) and name_of(it.func) == "arange")
    return {it.args[1].id for it in calls if len(it.args) == 2 and isinstance(it.args[1], ast.Name)}


def likely_values(name: str, function: ast.FunctionDef, cached: Cached) -> list[Any]:
    """For a constant that the launch computes. They follow from how the kernel uses it, and from the IR's numbers."""
    if name in extents_of(function):
        return cached.extents[::-1]
    for node in ast.walk(function):
        match node:
            case ast.Call(callee, [ast.Name(first), *_]) if first == name and name_of(callee) == "to":
                language = importlib.import_module("triton.language")
                return [language.float16, language.bfloat16, language.float32]
            case ast.If(ast.Name(test)) | ast.If(ast.UnaryOp(ast.Not(), ast.Name(test))) if test == name:
                return [False, True]
    comparisons = (it for it in ast.walk(function) if isinstance(it, ast.Compare) and name_of(it.left) == name)
    compared = [value for it in comparisons for value in literals_in(it.comparators[0])]
    numbers = map(ast.literal_eval, re.findall(r"arith\.constant (?:dense<)?(\d[\d.eE+-]*)>? :", cached.ir))
    return list(dict.fromkeys([*compared, *numbers, *cached.extents, 0, ""]))


def guesses(kernel: Kernel, cached: Cached, signature: dict[str, str]) -> Iterator[dict[str, Any]]:
    scope, arguments = Scope(kernel), arguments_of(kernel)
    kinds = list(signature.values())

    @functools.cache
    def values(name: str, given: ast.expr | None) -> list[Any]:
        if literals := literals_in(scope.definition(given)[0]) if given else []:
            return literals
        if name in constexprs_of(kernel.function):
            return likely_values(name, kernel.function, cached)
        # Triton also makes a constant of an argument that is 1 or None. A missing tensor usually precedes the numbers.
        follows_number = any(it[0] in "iuf" for it in kinds[: list(signature).index(name)])
        return [1, None] if follows_number else [None, 1]

    def with_config(config: dict[str, ast.expr]) -> Iterator[tuple[int, dict[str, Any]]]:
        given = arguments | config
        choices = {name: values(name, given.get(name)) for name, kind in signature.items() if kind == "constexpr"}
        ranked = itertools.product(*map(enumerate, choices.values()))
        for chosen in itertools.islice(ranked, 100 * MOST_GUESSES):
            yield sum(rank for rank, _ in chosen), dict(zip(choices, (value for _, value in chosen), strict=True))

    configs = map(constants_of, kernel.configs()) if kernel.tuner else [{}]
    tiles = extents_of(kernel.function)
    ranked = (it for config in configs for it in with_config(config))
    possible = (it for it in ranked if all(it[1].get(name, 1) in cached.extents for name in tiles))
    return (constants for _, constants in sorted(possible, key=lambda it: it[0])[:MOST_GUESSES])


def describe(kernel: Kernel, cached: Cached) -> dict[str, Any]:
    free = free_sizes(kernel)
    if not free:
        sys.exit("neither its grid nor its loops follow from a constant that its launch alone sets")
    function = function_in(definitions_in(kernel.path, kernel.source.text), kernel.path, kernel.function.name)
    signature, attributes = signature_of(kernel, cached.ir)

    def ir_with(constants: dict[str, Any]) -> str:
        # A wrong guess, or a tile that is too small for its operations, fails in many ways.
        with contextlib.suppress(Exception):
            return cached.ir_of(function, signature, constants, attributes)
        return ""

    constants = next((it for it in guesses(kernel, cached, signature) if cached.has_code_of(ir_with(it))), None)
    if constants is None:
        sys.exit("its definition alone does not give the IR that is in the cache")
    sizes = {name: constants[name] for name in free}
    allowed = (
        it
        for it in neighbours(sizes)
        if all(size > 0 and (free[name].may_grow or size < sizes[name]) for name, size in it.items())
    )
    return {
        "sizes": sizes,
        "axes": {name: it.axis for name, it in free.items() if it.axis is not None},
        "others": [{"sizes": it, "ir": ir} for it in allowed if (ir := ir_with(constants | it))],
    }
