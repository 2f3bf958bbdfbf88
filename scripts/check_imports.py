#!/usr/bin/env python3
"""Fails if modules import each other in a circle, or if the four top folders import the wrong way.

The compiler allows both. Modules are compared with their siblings at every level, and a name that a
`mod.rs` exports counts as coming from the file that defines it. Test code may import anything.
"""

import graphlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

Module = tuple[str, ...]

SOURCE = Path(__file__).resolve().parent.parent / "src"
LAYERS = ["base", "terminal", "reviewer", "organiser"]


def read_modules() -> dict[Module, str]:
    """Each module's code, without its comments and tests."""
    modules = {}
    for path in SOURCE.rglob("*.rs"):
        module = tuple(part for part in path.relative_to(SOURCE).with_suffix("").parts if part != "mod")
        if not any(part in ("tests", "testing") or part.endswith("_tests") for part in module):
            code = re.split(r"#\[cfg\(test\)\]\s*(?:#\[.*\]\s*)*mod \w+ \{", path.read_text(encoding="utf-8"))[0]
            modules[module] = re.sub(r"(?m)^\s*//.*", "", code)
    return modules


def paths_in(use_tree: str) -> Iterator[Module]:
    """`a::{b, c::d}` gives `(a, b)` and `(a, c, d)`."""
    prefixes: list[Module] = [()]
    path: Module = ()
    for token in re.findall(r"\w+|[{},]", re.sub(r"\bas \w+", "", use_tree) + ","):
        if token == "{":
            prefixes.append(prefixes[-1] + path)
            path = ()
        elif token in ",}":
            if path:
                yield prefixes[-1] + path
            path = ()
            if token == "}":
                prefixes.pop()
        else:
            path += (token,)


def absolute(path: Module, inside: Module) -> Module:
    if path[0] == "crate":
        return path[1:]
    if path[0] == "super":
        return absolute(path[1:] or ("self",), inside[:-1])
    return inside + tuple(part for part in path if part != "self")


def imports_of(module: Module, code: str) -> Iterator[Module]:
    declared = re.findall(r"(?m)^\s*(?:pub\S* )?use ([\w:{},*\s]+);", code)
    inline = re.findall(r"(?<!use )\b(?:crate|super)(?:::\w+)+", code)
    for tree in declared + inline:
        for path in paths_in(tree):
            yield absolute(path, module)


def home_of(path: Module, modules: dict[Module, str]) -> Module:
    """The module that defines what a path names."""
    module = path
    while module and module not in modules:
        module = module[:-1]
    if module and module != path:
        for tree in re.findall(r"\bpub(?:\([^)]*\))? use ([^;]+);", modules[module]):
            for exported in paths_in(tree):
                origin = absolute(exported, module)
                if exported[-1] == path[len(module)] and origin != path:
                    return home_of(origin, modules)
    return module


def find_faults(modules: dict[Module, str]) -> Iterator[str]:
    siblings: dict[Module, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for module, code in modules.items():
        for imported in {home_of(path, modules) for path in imports_of(module, code)}:
            for depth, (ours, theirs) in enumerate(zip(module, imported, strict=False)):
                if ours != theirs:
                    siblings[module[:depth]][ours].add(theirs)
                    break
    for index, layer in enumerate(LAYERS):
        for above in sorted(siblings[()][layer].intersection(LAYERS[index + 1 :])):
            yield f"{layer} imports {above}"
    for parent, graph in sorted(siblings.items()):
        try:
            graphlib.TopologicalSorter(graph).prepare()
        except graphlib.CycleError as circle:
            yield f"a circle in src/{'/'.join(parent)}: {' -> '.join(reversed(circle.args[1]))}"


if __name__ == "__main__":
    sys.exit("\n".join(find_faults(read_modules())) or None)
