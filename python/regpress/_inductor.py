"""Finds the Triton kernels of a function of torch.compile. All use of Inductor's internals is here."""

import importlib
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from unittest import mock

from ._library import Error


def write(function: Any, args: Sequence[Any], keywords: Mapping[str, Any], folder: Path) -> list[str]:
    """Calls the function once, and copies the kernels that it launched from the cache. Returns their Python files."""
    if not args and not keywords:
        raise TypeError("a function of torch.compile needs its arguments, since it is compiled when it is called")
    tuner_class = importlib.import_module("torch._inductor.runtime.triton_heuristics").CachingAutotuner
    cache_of = importlib.import_module("torch._inductor.runtime.runtime_utils").triton_cache_dir
    launch = tuner_class.run
    tuners = {}

    def noting_launch(tuner: Any, /, *launch_args: Any, **launch_keywords: Any) -> Any:
        tuners[id(tuner)] = tuner
        return launch(tuner, *launch_args, **launch_keywords)

    with mock.patch.object(tuner_class, "run", noting_launch):
        function(*args, **keywords)
    if not tuners:
        raise Error("it launched no kernel of Inductor's; it needs tensors on a GPU, and a mode without CUDA graphs")
    for tuner in tuners.values():
        name = tuner.launchers[0].cache_hash
        shutil.copytree(Path(cache_of(tuner.triton_meta.get("device", 0)), name), folder / name, dirs_exist_ok=True)
    return [it.filename for it in tuners.values() if it.filename]
