"""Finds a Triton kernel's launch and its autotuner's configurations in a file, and sets their keywords."""

import ast
import sys
from pathlib import Path

CONFIG_DEFAULTS = {"num_warps": 4, "num_stages": 3}

Edit = dict[str, int | str]
Replacement = tuple[int, int, str]


class Source:
    def __init__(self, path: str) -> None:
        self.text = Path(path).read_bytes()
        self.tree = ast.parse(self.text.decode("utf-8-sig"))
        # Columns count the bytes of a line, without a byte-order mark.
        lines = self.text.decode("utf-8-sig").encode().splitlines(keepends=True)
        self.starts = [len(self.text) - sum(map(len, lines))]
        for line in lines:
            self.starts.append(self.starts[-1] + len(line))

    def start(self, node: ast.expr | ast.keyword) -> int:
        return self.starts[node.lineno - 1] + node.col_offset

    def end(self, node: ast.expr | ast.keyword) -> int:
        return self.starts[(node.end_lineno or node.lineno) - 1] + (node.end_col_offset or 0)

    def separator_before(self, node: ast.expr | ast.keyword) -> str:
        """An item that starts its line is followed by one that does so too."""
        indent = self.text[self.starts[node.lineno - 1] : self.start(node)].decode()
        newline = "\r\n" if b"\r\n" in self.text else "\n"
        return ", " if indent.strip() else f",{newline}{indent}"

    def set_keywords(self, call: ast.Call, settings: dict[str, int]) -> list[Replacement]:
        given = {keyword.arg: keyword.value for keyword in call.keywords}
        if None in given:
            sys.exit(f"line {call.lineno} passes ** arguments, which may set the same keywords")
        edits = []
        for name in sorted(settings.keys() & given.keys()):
            if not isinstance(given[name], ast.Constant):
                sys.exit(f"line {call.lineno} computes {name}, so other launches may need other values")
            edits.append((self.start(given[name]), self.end(given[name]), str(settings[name])))
        items: list[ast.expr | ast.keyword] = [*call.args, *call.keywords]
        last = max(items, key=self.end, default=None)
        # Brackets around the last argument are no part of its node.
        if last is None or self.text[self.end(last) : self.end(call) - 1].split(b"#")[0].strip() not in (b"", b","):
            sys.exit(f"no keyword can be added to the call on line {call.lineno}")
        separator = self.separator_before(last)
        added = "".join(f"{separator}{name}={value}" for name, value in settings.items() if name not in given)
        return [*edits, (self.end(last), self.end(last), added)] if added else edits


def name_of(node: ast.expr) -> str:
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def is_renamed(function: ast.FunctionDef) -> bool:
    """With `repr`, triton.jit lets a function compute the kernel's name."""
    calls = (it for it in function.decorator_list if isinstance(it, ast.Call) and name_of(it.func) == "jit")
    return any(keyword.arg == "repr" for it in calls for keyword in it.keywords)


class Kernel:
    def __init__(self, path: str, place: str) -> None:
        """`place` is the kernel's name, and may go on with a colon and the line of its definition."""
        self.path, self.source = path, Source(path)
        name, _, line = place.partition(":")
        nodes = list(ast.walk(self.source.tree))
        definitions = [it for it in nodes if isinstance(it, ast.FunctionDef)]
        functions = [it for it in definitions if (str(it.lineno) == line if is_renamed(it) else it.name == name)]
        if len(functions) != 1:
            sys.exit(f"{path} does not define one function {name}")
        self.function = functions[0]
        self.decorators = {name_of(it.func): it for it in self.function.decorator_list if isinstance(it, ast.Call)}
        self.tuner = self.decorators.get("autotune")
        calls = [it for it in nodes if isinstance(it, ast.Call)]
        self.launches = [
            it for it in calls if isinstance(it.func, ast.Subscript) and name_of(it.func.value) == self.function.name
        ]

    def launch(self) -> ast.Call:
        if len(self.launches) != 1:
            sys.exit(f"its own file launches it in {len(self.launches)} places, and not in one")
        return self.launches[0]

    def configs(self) -> list[ast.Call]:
        """Those of its autotuner that are written out in a list."""
        if self.tuner is None:
            return []
        lists = [*(it.value for it in self.tuner.keywords if it.arg == "configs"), *self.tuner.args]
        items = lists[0].elts if lists and isinstance(lists[0], ast.List) else []
        return [it for it in items if isinstance(it, ast.Call) and name_of(it.func) == "Config" and len(it.args) < 2]


def constants_of(config: ast.Call) -> dict[str, ast.expr]:
    """The values that a configuration gives to the kernel's parameters."""
    given = config.args[0] if config.args else None
    pairs = zip(given.keys, given.values, strict=True) if isinstance(given, ast.Dict) else ()
    return {str(name.value): value for name, value in pairs if isinstance(name, ast.Constant)}


def has_settings(config: ast.Call, settings: dict[str, int]) -> bool:
    nodes = {it.arg: it.value for it in config.keywords} | constants_of(config)
    given = {name: getattr(node, "value", None) for name, node in nodes.items()}
    return all(given.get(name, CONFIG_DEFAULTS.get(name)) == value for name, value in settings.items())


def add_configs(kernel: Kernel, now: dict[str, int], settings: dict[str, int]) -> list[Replacement]:
    """The IR does not say which entry it came from, so each one with the settings `now` gets a changed copy."""
    source = kernel.source
    edits: list[Replacement] = []
    for config in {ast.dump(it): it for it in kernel.configs() if has_settings(it, now)}.values():
        sizes = {name: node for name, node in constants_of(config).items() if name in settings and name in now}
        changes = source.set_keywords(config, {name: it for name, it in settings.items() if name not in sizes})
        changes += [(source.start(node), source.end(node), str(settings[name])) for name, node in sizes.items()]
        copy = source.text[: source.end(config)]
        for start, end, text in sorted(changes, reverse=True):
            copy = copy[:start] + text.encode() + copy[end:]
        text = source.separator_before(config) + copy[source.start(config) :].decode()
        edits.append((source.end(config), source.end(config), text))
    if not edits:
        sys.exit("its autotuner's configurations are not written out as a list; add one with these keywords")
    return edits


def set_worker_registers(kernel: Kernel, now: dict[int, int], split: dict[int, int]) -> list[Replacement]:
    """Changes entries of worker_num_regs, if the kernel's own call of warp_specialize spells out the present ones."""
    calls = [
        it for it in ast.walk(kernel.function) if isinstance(it, ast.Call) and name_of(it.func) == "warp_specialize"
    ]
    if len(calls) != 1:
        sys.exit(f"its own function calls warp_specialize in {len(calls)} places, and not in one")
    given = [*calls[0].args[-1:], *(it.value for it in calls[0].keywords if it.arg == "worker_num_regs")]
    entries = given[-1].elts if given and isinstance(given[-1], ast.List | ast.Tuple) else []
    literals = {at: it.value for at, it in enumerate(entries) if isinstance(it, ast.Constant)}
    if len(entries) != len(now) or not split.keys() <= literals.keys():
        sys.exit(f"line {calls[0].lineno} computes worker_num_regs, so other launches may need other values")
    if not literals.items() <= now.items():
        sys.exit(f"line {calls[0].lineno} has other registers than the kernel was compiled with")
    return [(kernel.source.start(entries[at]), kernel.source.end(entries[at]), str(it)) for at, it in split.items()]


def set_launch_keywords(kernel: Kernel, settings: dict[str, int]) -> list[Replacement]:
    if kernel.decorators.keys() - {"jit"} or any(it.arg in settings for it in kernel.function.args.args):
        sys.exit("a decorator or a parameter of the kernel may depend on these keywords")
    return kernel.source.set_keywords(kernel.launch(), settings)
