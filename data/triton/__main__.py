"""What regpress needs Python for: Triton's compiler, and Python's parser.

version
compile IR METADATA CACHE NAME=VALUE...    prints the new metadata, a NUL and the binary
edit FILE KERNEL NAME=VALUE... to NAME=VALUE...    prints the edits that take a launch from these settings to those
free-sizes FILE KERNEL    prints the names of the block sizes that its grid and its loops follow from
resize FILE KERNEL IR METADATA    prints those sizes, and the IR for others
inductor-resize FILE IR METADATA    the same for a kernel that Inductor generated, with its key in the lookup table
inductor-edit SCRIPT KEY LINE    prints the edit that puts the line into the script

All but the first two print JSON. Of a user's file, only `resize` runs anything: its imports of Triton, its literal
constants and its definitions under triton.jit.
"""

import json
import sys

import block_sizes
import compiler
import inductor
import launches
import resizing


def settings_in(words: list[str]) -> dict[str, int]:
    return {name: int(value) for name, value in (word.split("=") for word in words)}


def take_split(settings: dict[str, int]) -> dict[int, int]:
    names = [it for it in settings if it.startswith("worker_num_regs@")]
    return {int(it.partition("@")[2]): settings.pop(it) for it in names}


def edit(path: str, kernel: str, words: list[str]) -> list[launches.Edit]:
    now, settings = settings_in(words[: words.index("to")]), settings_in(words[words.index("to") + 1 :])
    found = launches.Kernel(path, kernel)
    split_now, split = take_split(now), take_split(settings)
    changes = launches.set_worker_registers(found, split_now, split) if split else []
    if settings and found.tuner:
        changes += launches.add_configs(found, now, settings)
    elif settings:
        sizes = {name: settings.pop(name) for name in now.keys() & settings.keys() - launches.CONFIG_DEFAULTS.keys()}
        changes += [*block_sizes.set_sizes(found, sizes), *launches.set_launch_keywords(found, settings)]
    return [{"offset": start, "length": end - start, "text": text} for start, end, text in changes]


def main() -> None:
    match sys.argv[1:]:
        case ["version"]:
            print(compiler.version())
        case ["compile", ir, metadata, cache, *words]:
            sys.stdout.buffer.write(compiler.compile_ir(ir, metadata, cache, settings_in(words)))
        case ["edit", path, kernel, *words]:
            print(json.dumps(edit(path, kernel, words)))
        case ["free-sizes", path, kernel]:
            print(json.dumps(list(block_sizes.free_sizes(launches.Kernel(path, kernel)))))
        case ["resize", path, kernel, ir, metadata]:
            print(json.dumps(resizing.describe(launches.Kernel(path, kernel), compiler.Cached(ir, metadata))))
        case ["inductor-resize", path, ir, metadata]:
            print(json.dumps(inductor.describe(path, compiler.Cached(ir, metadata))))
        case ["inductor-edit", path, key, line]:
            print(json.dumps([inductor.edit(path, key, line)]))
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
