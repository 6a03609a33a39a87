"""Runs the installed command and files of kernels, and makes captures for its mock replay."""

import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path


def import_file(file):
    specification = importlib.util.spec_from_file_location(file.stem, file)
    module = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    return module


def regpress_command(*words):
    return subprocess.run([sys.executable, "-m", "regpress", *map(str, words)], capture_output=True, text=True)


def mock_capture(folder, monkeypatch, kernel, blocks, others="50", threads=128):
    """Captures the one kernel of this name in Triton's cache. `others` is what the mock says of another launch shape.

    The mock notes each such launch in the file `blocks`.
    """
    capture, mocks = folder / "capture", Path(os.environ["MOCKS"])
    (folder / "k.cu").write_text(f'extern "C" __global__ void {kernel}() {{}}')
    subprocess.run([mocks / "make-capture", capture, folder / "k.cu", kernel, str(blocks), str(threads)], check=True)
    for extension in ("cubin", "ptx"):
        (file,) = Path(os.environ["TRITON_CACHE_DIR"]).glob(f"*/{kernel}.{extension}")
        shutil.copy(file, capture / f"code/k.{extension}")
    monkeypatch.setenv("REGPRESS_RUNTIME", str(mocks))
    monkeypatch.setenv("RESHAPED", str(folder / "blocks"))
    monkeypatch.setenv("WITH_OTHERS", others)
    return capture
