"""Packs the tarball's programs and the Python module into a wheel. pip calls it as a PEP 517 backend.

Usage: wheel_backend.py TARBALL FOLDER
"""

import base64
import hashlib
import platform
import subprocess
import sys
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PLAIN = 0o100644

METADATA = """\
Metadata-Version: 2.1
Name: regpress
Version: {version}
Summary: Tells what limits a GPU kernel
License: MIT
Requires-Python: >=3.10
Description-Content-Type: text/markdown

{readme}"""


def native_files(tarball: Path) -> Iterator[tuple[str, bytes, int]]:
    """A wheel holds no links, so each becomes a copy of its file."""
    wanted = ("bin/", "lib/regpress/", "share/doc/regpress/LICENSE", "share/doc/regpress/third-party/")
    with tarfile.open(tarball) as archive:
        for member in archive:
            name = member.name.partition("/")[2]
            is_library = name.endswith("/libregpress.so.1")
            if member.isdir() or not (is_library or name.startswith(wanted)):
                continue
            if content := archive.extractfile(member):
                yield f"regpress/native/{name}", content.read(), 0o100000 | (member.mode & 0o755)


def pack(tarball: Path, folder: Path) -> str:
    version = tarball.name.split("-")[1]
    tag = f"py3-none-linux_{platform.machine()}"
    info = f"regpress-{version}.dist-info"
    texts = {
        "METADATA": METADATA.format(version=version, readme=(ROOT / "README.md").read_text(encoding="utf-8")),
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: regpress\nRoot-Is-Purelib: false\nTag: {tag}\n",
        "entry_points.txt": "[console_scripts]\nregpress = regpress.__main__:main\n",
    }
    sources = sorted(it for it in (ROOT / "python/regpress").iterdir() if it.is_file())
    files = [(f"regpress/{it.name}", it.read_bytes(), PLAIN) for it in sources]
    files += native_files(tarball)
    files += [(f"{info}/{name}", text.encode(), PLAIN) for name, text in texts.items()]
    record = ""
    for name, content, _ in files:
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
        record += f"{name},sha256={digest},{len(content)}\n"
    files.append((f"{info}/RECORD", f"{record}{info}/RECORD,,\n".encode(), PLAIN))

    path = folder / f"regpress-{version}-{tag}.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for name, content, mode in files:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = mode << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return path.name


def build_wheel(
    wheel_directory: str, config_settings: dict[str, str] | None = None, metadata_directory: str | None = None
) -> str:
    """`pip install --config-settings build=FOLDER` names the folder to build in."""
    build = ROOT / (config_settings or {}).get("build", "build")
    subprocess.run(["make", "tarball", f"BUILD={build}"], cwd=ROOT, check=True)
    newest = max((build / "packages").glob("regpress-*.tar.gz"), key=lambda it: it.stat().st_mtime)
    return pack(newest, Path(wheel_directory))


if __name__ == "__main__":
    print(Path(sys.argv[2]) / pack(Path(sys.argv[1]), Path(sys.argv[2])))
