"""Finds the constants of a Triton kernel that its grid or its loops follow from, and that one edit can change."""

import ast
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field

from launches import Kernel, Replacement, constants_of, name_of


@dataclass
class Size:
    axis: int | None = None  # of the grid; none for the step of a loop
    may_grow: bool = True
    literals: list[ast.expr] = field(default_factory=list)  # that hold its value; none under an autotuner


@dataclass
class Division:
    """One factor of an axis of the grid."""

    axis: int
    dividend: ast.expr
    divisor: ast.expr
    rounds_up: bool


def is_size(node: ast.AST | None) -> bool:
    value = getattr(node, "value", None)
    return isinstance(node, ast.Constant) and type(value) is int and value > 1 and value.bit_count() == 1


def constexprs_of(function: ast.FunctionDef) -> list[str]:
    return [it.arg for it in function.args.args if it.annotation and "constexpr" in ast.unparse(it.annotation)]


def arguments_of(kernel: Kernel) -> dict[str, ast.expr]:
    """What the launch or a default gives to each parameter. Positions after a * are not known."""
    launch, parameters = kernel.launch(), [it.arg for it in kernel.function.args.args]
    given = dict(zip(reversed(parameters), reversed(kernel.function.args.defaults), strict=False))
    for name, argument in zip(parameters, launch.args, strict=False):
        if isinstance(argument, ast.Starred):
            given.clear()
            break
        given[name] = argument
    return given | {it.arg: it.value for it in launch.keywords if it.arg}


class Scope:
    """The variables that a launch sees: those of the functions around it, and then the module's."""

    def __init__(self, kernel: Kernel) -> None:
        launch, tree = kernel.launch(), kernel.source.tree
        functions = [it for it in ast.walk(tree) if isinstance(it, ast.FunctionDef) and launch in ast.walk(it)]
        self.scopes: list[ast.FunctionDef | ast.Module] = [*reversed(functions), tree]

    def definition(self, node: ast.expr) -> tuple[ast.AST, list[ast.Name]]:
        """The value of a variable that is set once, and its uses. Any other expression stands for itself."""
        for scope in self.scopes if isinstance(node, ast.Name) else []:
            nodes = list(nodes_that_see(scope, name_of(node)))
            bindings = [it for it in nodes if binds(it, name_of(node))]
            if not bindings:
                continue
            values = [value for it in nodes for target, value in assignments_in(it) if [target] == bindings]
            uses = [it for it in nodes if isinstance(it, ast.Name) and it.id == name_of(node) and it not in bindings]
            return next(iter(values), node), uses
        return node, []


def assignments_in(node: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
    match node:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
            yield from zip(targets, values, strict=True)
        case ast.Assign([target], value) | ast.AnnAssign(target, _, value) if value:
            yield target, value
        case ast.FunctionDef():
            yield node, node


def binds(node: ast.AST, name: str) -> bool:
    if isinstance(node, ast.Name):
        return node.id == name and not isinstance(node.ctx, ast.Load)
    if isinstance(node, ast.Global | ast.Nonlocal):
        return name in node.names
    return name in (
        getattr(node, "asname", None) or getattr(node, "name", None),
        isinstance(node, ast.arg) and node.arg,
    )


def nodes_that_see(scope: ast.AST, name: str) -> Iterator[ast.AST]:
    """Leaves out the inner functions that have a parameter of this name, such as the kernel itself."""
    for child in ast.iter_child_nodes(scope):
        yield child
        if not isinstance(child, ast.FunctionDef) or all(it.arg != name for it in child.args.args):
            yield from nodes_that_see(child, name)


class Grid:
    def __init__(self, kernel: Kernel, scope: Scope) -> None:
        callee = kernel.launch().func
        grid, uses = scope.definition(callee.slice if isinstance(callee, ast.Subscript) else callee)
        self.is_shared = len(uses) > 1
        self.meta = grid.args.args[0].arg if isinstance(grid, ast.Lambda | ast.FunctionDef) and grid.args.args else ""
        if isinstance(grid, ast.FunctionDef) and len(grid.body) == 1 and isinstance(grid.body[0], ast.Return):
            grid = grid.body[0].value or grid
        grid = grid.body if isinstance(grid, ast.Lambda) else grid
        if not isinstance(grid, ast.Tuple | ast.List):
            sys.exit("its grid is not written out as a tuple, or as a function that returns one")
        self.nodes = list(ast.walk(grid))
        self.divisions = [it for axis, node in enumerate(grid.elts) for it in divisions_in(axis, node)]
        lookups = [it for it in self.nodes if isinstance(it, ast.Subscript) and name_of(it.value) == self.meta]
        self.lookups = [it for it in lookups if self.meta and isinstance(it.slice, ast.Constant)]
        if sum(isinstance(it, ast.Name) and it.id == self.meta for it in self.nodes) != len(self.lookups):
            sys.exit("its grid passes the kernel's constants on")

    def size_for(self, mentions: list[ast.expr]) -> Size | None:
        """None unless the mentions of a size in the grid only divide one axis by it."""
        for it in (it for it in self.divisions if it.divisor in mentions):
            adds_size = ast.unparse(it.dividend).endswith(f" + {ast.unparse(it.divisor)} - 1") and not it.rounds_up
            if len(mentions) == 1 + adds_size:
                # A division that rounds down would drop the elements that a larger size leaves over.
                return Size(it.axis, it.rounds_up or adds_size)
        return None


def divisions_in(axis: int, node: ast.expr) -> Iterator[Division]:
    match node:
        case ast.BinOp(left, ast.Mult(), right):
            yield from divisions_in(axis, left)
            yield from divisions_in(axis, right)
        case ast.BinOp(left, ast.FloorDiv(), right):
            yield Division(axis, left, right, rounds_up=False)
        case ast.Call(function, [left, right]) if name_of(function) == "cdiv":
            yield Division(axis, left, right, rounds_up=True)


def loop_steps(function: ast.FunctionDef) -> set[str]:
    """The names in range(0, n, STEP) and in range(0, cdiv(n, STEP))."""
    ranges = [it.iter for it in ast.walk(function) if isinstance(it, ast.For) and isinstance(it.iter, ast.Call)]
    divisors = [division.divisor for it in ranges for bound in it.args[:2] for division in divisions_in(0, bound)]
    return {name_of(it) for it in (*divisors, *(step for it in ranges for step in it.args[2:]))}


def literal_divisors(grid: Grid, literal: ast.expr, arguments: dict[str, ast.expr]) -> list[ast.expr]:
    """A number in the grid is taken for the one argument that equals it. Only a replay confirms that."""
    equal = [it for it in (*grid.nodes, *arguments.values()) if ast.dump(it) == ast.dump(literal)]
    plain = (it for it in grid.divisions if not any(isinstance(node, ast.Constant) for node in ast.walk(it.dividend)))
    return [it.divisor for it in plain if it.divisor in equal and len(equal) == 2]


def free_sizes(kernel: Kernel) -> dict[str, Size]:
    if kernel.decorators.keys() - {"jit", "autotune"} or any(it.arg is None for it in kernel.launch().keywords):
        sys.exit("a decorator or the ** arguments of its launch may depend on them")
    scope, arguments, steps = Scope(kernel), arguments_of(kernel), loop_steps(kernel.function)
    grid = Grid(kernel, scope)
    sizes = {}
    for name in constexprs_of(kernel.function):
        mentions: list[ast.expr] = [it for it in grid.lookups if getattr(it.slice, "value", None) == name]
        literals: list[ast.expr] = []
        if kernel.tuner:
            if not any(is_size(constants_of(it).get(name)) for it in kernel.configs()):
                continue
        else:
            value, uses = scope.definition(arguments.get(name, ast.Constant(None)))
            others = [it for it in uses if it is not arguments[name]]
            if not is_size(value) or not isinstance(value, ast.expr) or any(it not in grid.nodes for it in others):
                continue
            divisors = [] if uses or mentions else literal_divisors(grid, value, arguments)
            if (others or divisors) and grid.is_shared:
                continue
            mentions, literals = [*mentions, *others, *divisors], [value, *divisors]
        if size := grid.size_for(mentions) if mentions else Size() if name in steps else None:
            size.literals = literals
            sizes[name] = size
    return sizes


def set_sizes(kernel: Kernel, values: dict[str, int]) -> list[Replacement]:
    sizes, source = free_sizes(kernel) if values else {}, kernel.source
    return [
        (source.start(it), source.end(it), str(value)) for name, value in values.items() for it in sizes[name].literals
    ]
