"""Drives Triton's compiler for a named GPU. All use of Triton's internals is here."""

import contextlib
import importlib
import inspect
import json
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

from ._library import Error, architecture_of, compute_capability, is_nvidia

SUPPORTED = ("3.5", "3.6")

_watch_lock = threading.Lock()


def module(name: str = "") -> Any:
    version = importlib.import_module("triton").__version__
    if ".".join(version.split(".")[:2]) not in SUPPORTED:
        raise Error(f"Triton {version} is not supported, only {' and '.join(SUPPORTED)}")
    return importlib.import_module(f"triton{name}")


def is_function(function: object) -> bool:
    """True also for another package's subclass of Triton's decorators."""
    jit = sys.modules.get("triton.runtime.jit")
    return jit is not None and isinstance(function, jit.KernelInterface)


def flags() -> list[str]:
    return [f"--compiler={sys.executable}"]


def target_for(gpu: str | None) -> Any:
    if gpu is None:
        try:
            return module().runtime.driver.active.get_current_target()
        except (RuntimeError, ImportError) as error:
            raise Error('Triton found no GPU, so name one, as in gpu="h100"') from error
    architecture = architecture_of(gpu)
    target = module(".backends.compiler").GPUTarget
    if is_nvidia(architecture):
        return target("cuda", compute_capability(architecture), 32)
    return target("hip", architecture, 64 if architecture.startswith("gfx9") else 32)


def launches(function: Any, args: Sequence[Any], keywords: Mapping[str, Any]) -> Iterator[tuple[Any, dict[str, Any]]]:
    """The @triton.jit function inside the decorators, with the keywords that it gets for each configuration."""
    runtime = module(".runtime")
    if isinstance(function, runtime.Autotuner):
        for config in function.configs:
            yield from launches(function.fn, args, {**keywords, **config.all_kwargs()})
    elif isinstance(function, runtime.Heuristics):
        keywords = dict(keywords)
        for name, heuristic in function.values.items():
            keywords[name] = heuristic({**dict(zip(function.arg_names, args, strict=False)), **keywords})
        yield from launches(function.fn, args, keywords)
    elif isinstance(function, runtime.JITFunction):
        yield function, dict(keywords)
    else:
        raise TypeError(f"{function!r} is no @triton.jit function")


class Specialisation:
    """A function as Triton would compile it for one launch. The name of a type, such as "*fp16", may be an argument."""

    def __init__(self, function: Any, args: Sequence[Any], keywords: Mapping[str, Any], target: Any) -> None:
        jit, compiler = module(".runtime.jit"), module(".compiler")
        self.target = target
        self.backend = compiler.make_backend(target)
        if twice := keywords.keys() & set(function.arg_names[: len(args)]) or len(args) > len(function.arg_names):
            raise TypeError(f"{function.__name__} got too many arguments, or one of them twice: {twice}")
        given = {**dict(zip(function.arg_names, args, strict=False)), **keywords}
        given["debug"] = given.get("debug", function.debug) or module().knobs.runtime.debug
        named_types = {}
        for parameter in function.params:
            value = given.get(parameter.name, parameter.default)
            is_type = isinstance(value, str) and not parameter.is_constexpr
            given[parameter.name] = None if is_type else jit.MockTensor.wrap_dtype(value)
            if is_type:
                named_types[parameter.num] = value
        if missing := [name for name, value in given.items() if value is inspect.Parameter.empty]:
            raise TypeError(f"{function.__name__} needs a value or a type for {', '.join(missing)}")
        binder = jit.create_function_from_signature(function.signature, function.params, self.backend)
        bound, types, options = binder(**given)
        # A pointer is taken to be that of a usual tensor: aligned to 16 bytes, and on AMD of under 2 GiB.
        usual = "DS" if target.backend == "hip" else "D"
        for position, name in named_types.items():
            types[position] = (name, usual if name.startswith("*") else None)
        self.options, signature, constants, attributes = function._pack_args(self.backend, given, bound, types, options)
        kind = module(".experimental.gluon._runtime").GluonASTSource if function.is_gluon() else compiler.ASTSource
        self.source = kind(function, signature, constants, attributes)

    def compile(self) -> Any:
        return module().compile(self.source, target=self.target, options=self.options.__dict__)

    def ir(self) -> str:
        """Stops after the first stage, whose IR has layouts only in Gluon."""
        ir = module("._C.libtriton").ir
        context = ir.context()
        ir.load_dialects(context)
        self.backend.load_dialects(context)
        functions = self.backend.get_codegen_implementation(self.options)
        code = self.source.make_ir(self.target, self.options, functions, self.backend.get_module_map(), context)
        stages: dict[str, Any] = {}
        self.backend.add_stages(stages, self.options, self.source.language)
        return str(stages[self.source.ext](code, {"target": self.target, **self.options.__dict__}))


class Code(NamedTuple):
    gpu_ir: str
    has_loop: bool  # before the pipeliner, which can unroll one

    @classmethod
    def of(cls, ir: str, gpu_ir: str) -> "Code":
        return cls(gpu_ir, "scf.for" in ir or "scf.while" in ir)


WatchedCompiler = Callable[[Specialisation, Callable[[Code], None]], None]


@contextlib.contextmanager
def watching_gpu_ir(target: Any) -> Iterator[WatchedCompiler]:
    """Gives a function that compiles into Triton's cache, on any thread.

    It shows the GPU IR to its second argument, which may raise to spare the slow stages. No other compile is watched.
    """
    backend = type(module(".compiler").make_backend(target))
    own = threading.local()

    def add_watched_stages(self: Any, stages: dict[str, Any], *args: Any) -> None:
        add_stages(self, stages, *args)
        if not hasattr(own, "watch"):
            return
        stage = stages["ttgir"]

        def watched_stage(code: Any, metadata: Any) -> Any:
            ir = str(code)
            code = stage(code, metadata)
            vars(own).pop("watch")(Code.of(ir, str(code)))
            return code

        stages["ttgir"] = watched_stage

    def compile_watched(specialisation: Specialisation, watch: Callable[[Code], None]) -> None:
        own.watch = watch
        kernel = specialisation.compile()
        # No stage has run for a kernel that the cache had.
        if vars(own).pop("watch", None):
            watch(Code.of(kernel.asm["ttir" if "ttir" in kernel.asm else "source"], kernel.asm["ttgir"]))

    with _watch_lock:
        add_stages = backend.add_stages
        with mock.patch.object(backend, "add_stages", add_watched_stages):
            yield compile_watched


def write_compiled(kernel: Any, folder: Path) -> Path:
    """Leaves the files as they lie in Triton's cache, and returns their common stem."""
    folder.mkdir(exist_ok=True)
    stem = folder / str(kernel.name)[:150]
    for extension in ("cubin", "hsaco", "source", "ttir", "ttgir"):
        if extension in kernel.asm:
            content = kernel.asm[extension]
            Path(f"{stem}.{extension}").write_bytes(content if isinstance(content, bytes) else content.encode())
    Path(f"{stem}.json").write_text(json.dumps(kernel.metadata._asdict(), default=vars), encoding="utf-8")
    return stem


def free_sizes(function: Any) -> list[str]:
    """A constant that the autotuner's configurations set to several values cannot matter to the result."""
    while not hasattr(function, "configs") and hasattr(function, "values"):
        function = function.fn
    configs = [it.kwargs for it in getattr(function, "configs", [])]
    first = configs[0] if configs else {}
    return [
        name for name, value in first.items() if type(value) is int and any(it.get(name) != value for it in configs)
    ]


def write_halves(
    function: Any, args: Sequence[Any], keywords: Mapping[str, Any], name: str, stem: Path, target: Any
) -> None:
    given = {**dict(zip(function.arg_names, args, strict=False)), **keywords}
    if type(given.get(name)) is not int:
        raise TypeError(f"{name} is no integer argument of {function.__name__}")
    half = given[name] // 2
    try:
        if half:
            smaller = Specialisation(function, (), given | {name: half}, target)
            Path(f"{stem}.{name}={half}.{smaller.source.ext}").write_text(smaller.ir(), encoding="utf-8")
    except module(".compiler.errors").CompilationError:
        # The tile has become too small for one of its operations.
        return


def write(
    function: Any,
    args: Sequence[Any],
    keywords: Mapping[str, Any],
    folder: Path,
    gpu: str | None,
    sizes: Sequence[str] | None,
) -> list[str]:
    """Compiles the function into the folder, unless it is compiled. Returns the files that define it."""
    if isinstance(function, module(".compiler").CompiledKernel):
        if args or keywords or sizes:
            raise TypeError("a compiled kernel takes no arguments, and has no block size left to change")
        write_compiled(function, folder)
        return [inspect.getfile(function.src.fn.fn)] if hasattr(function.src, "fn") else []
    target = target_for(gpu)
    each = list(launches(function, args, keywords))
    for number, (jit, own) in enumerate(each):
        settings = ",".join(f"{name}={value}" for name, value in own.items() if name not in keywords)
        place = folder / f"{number}-{settings.replace('/', '')}"[:200] if len(each) > 1 else folder
        stem = write_compiled(Specialisation(jit, args, own, target).compile(), place)
        for name in () if sizes is None else sizes or free_sizes(function):
            write_halves(jit, args, own, name, stem, target)
    return [inspect.getfile(each[0][0].fn)]
