"""The results as dataclasses. Each member means what the JSON field of its name does, and None is unknown."""

import html
import types
import typing
from collections.abc import Callable
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, Generic, TypeVar


@dataclass(frozen=True)
class Step:
    registers: int
    shared_bytes: int
    percent: float


@dataclass(frozen=True)
class Occupancy:
    block: int
    launches: bool
    blocks: int
    percent: float
    limiters: list[str]
    dynamic_shared_bytes: int | None
    is_upper_bound: bool
    next_step: Step | None


@dataclass(frozen=True)
class Kernel:
    name: str
    symbol: str
    file: str
    target: str | None
    registers: int | None
    scalar_registers: int | None
    accumulator_registers: int | None
    shared_bytes: int | None
    stack_bytes: int | None
    spills_to_memory: bool | None
    max_block: int | None
    occupancy: Occupancy | None


@dataclass(frozen=True)
class Holder:
    name: str | None
    kind: str
    registers: int
    file: str | None
    line: int | None


@dataclass(frozen=True)
class Tile:
    name: str | None
    shape: list[int]
    type: str
    registers: int
    loop_carried: bool
    file: str | None
    line: int | None


@dataclass(frozen=True)
class TilePeak:
    warps: int
    tiles: list[Tile]
    file: str | None
    line: int | None


@dataclass(frozen=True)
class RegisterUse:
    registers: int
    peak_live: int
    spill_instructions: int
    is_starved: bool
    file: str | None
    line: int | None


@dataclass(frozen=True)
class Partition:
    worker: int | None
    warps: int
    requested_registers: int | None
    use: RegisterUse | None
    tiles: list[Tile]


@dataclass(frozen=True)
class TriedEdit:
    edits: list[str]
    patch: str
    after: Kernel
    objection: str | None


@dataclass(frozen=True)
class Finding:
    id: str
    title: str
    evidence: str
    fix: str
    file: str | None
    line: int | None
    tried: TriedEdit | None


@dataclass(frozen=True)
class ExplainedKernel(Kernel):
    peak_live: int | None
    holders: list[Holder] | None
    tile_peak: TilePeak | None
    partitions: list[Partition] | None
    findings: list[Finding] | None


@dataclass(frozen=True)
class PredictedKernel(Kernel):
    time_us: float | None
    limits_us: dict[str, float | None] | None
    bottleneck: str | None
    more_occupancy: str | None


@dataclass(frozen=True)
class KernelChange:
    name: str
    status: str
    old: Kernel | None
    new: Kernel | None


Row = TypeVar("Row")


@dataclass(frozen=True, repr=False)
class Result(Generic[Row]):
    """It prints as the terminal does, and shows the page in a notebook. `json` is the whole document."""

    kernels: list[Row]
    warnings: list[str]
    errors: list[str]
    json: dict[str, Any]
    text: str
    _page: Callable[[], str] = field(compare=False)

    def __repr__(self) -> str:
        messages = [f"warning: {it}" for it in self.warnings] + [f"error: {it}" for it in self.errors]
        return "\n".join([self.text.rstrip("\n"), *messages])

    def html(self) -> str:
        """The page, as one self-contained file. The command runs again to make it."""
        return self._page()

    def _repr_html_(self) -> str:
        page = html.escape(self.html())
        return f'<iframe sandbox="allow-scripts" style="width:100%;height:720px;border:0" srcdoc="{page}"></iframe>'


def from_json(kind: Any, value: Any) -> Any:
    if value is None:
        return None
    if isinstance(kind, types.UnionType) or typing.get_origin(kind) is typing.Union:
        return from_json(typing.get_args(kind)[0], value)
    if typing.get_origin(kind) is list:
        return [from_json(typing.get_args(kind)[0], it) for it in value]
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(**{it.name: from_json(it.type, value.get(it.name)) for it in fields(kind)})
    return value
