#!/usr/bin/env python3
"""Keeps the list of crates that `blindpair notices` prints, from the crates' own licence files."""

import argparse
import json
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LIST = ROOT / "src" / "notices" / "crates.md"
TARGETS = ["x86_64-unknown-linux-musl", "aarch64-apple-darwin", "x86_64-pc-windows-msvc"]
LICENCE_FILE = re.compile(r"(licen[cs]e|copying|copyright|notice)", re.IGNORECASE)
# A licence's own terms also use the word, but with no year or sign after it.
COPYRIGHT = re.compile(r"Copyright (\([cC]\)|©|\d{4}).*")
# The GPL, which some crates offer as a choice, has a notice of its own and a blank one to fill in.
NOT_AN_AUTHOR = re.compile(r"Free Software Foundation|name of author")


@dataclass(frozen=True, order=True)
class Crate:
    name: str
    version: str
    licence: str
    folder: Path

    def licence_files(self) -> list[Path]:
        """Those in subfolders too, which cover bundled C code and data."""
        files = (path for path in self.folder.rglob("*") if path.is_file() and path.suffix != ".rs")
        return sorted(path for path in files if LICENCE_FILE.match(path.name))

    def copyrights(self) -> list[str]:
        lines = (" ".join(line.split()) for path in self.licence_files() for line in read(path).splitlines())
        notices = (COPYRIGHT.search(line) for line in lines if not NOT_AN_AUTHOR.search(line))
        return sorted({notice[0] for notice in notices if notice})


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def cargo(*arguments: str) -> str:
    command = ["cargo", *arguments, "--locked", "--quiet"]
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def linked_crates() -> list[Crate]:
    """The crates in the binary of any system. Build scripts and macros leave no code of their own in it."""
    targets = [f"--target={target}" for target in TARGETS]
    tree = cargo("tree", "--edges=normal,no-proc-macro", "--prefix=none", *targets)
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    return sorted(
        Crate(package["name"], package["version"], package["license"], Path(package["manifest_path"]).parent)
        for package in json.loads(cargo("metadata", "--format-version=1"))["packages"]
        if package["source"] and (package["name"], "v" + package["version"]) in linked
    )


def listing(crates: list[Crate]) -> str:
    lines = []
    for crate in crates:
        lines.append(f"- {crate.name} {crate.version}: {crate.licence}\n")
        lines.extend(f"  - {line}\n" for line in crate.copyrights())
    return "".join(lines)


def full_texts(crates: list[Crate]) -> str:
    return "".join(
        f"===== {crate.name} {crate.version}: {path.relative_to(crate.folder).as_posix()}\n\n{read(path)}\n"
        for crate in crates
        for path in crate.licence_files()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if the list is out of date, and change nothing")
    parser.add_argument("--texts", type=Path, metavar="FILE", help="write every licence file, whole, to FILE")
    arguments = parser.parse_args()
    crates = linked_crates()
    if arguments.texts:
        arguments.texts.write_text(full_texts(crates), encoding="utf-8")
    elif not arguments.check:
        LIST.write_text(listing(crates), encoding="utf-8")
    elif read(LIST) != listing(crates):
        sys.exit(f"{LIST.relative_to(ROOT)} is out of date. Run scripts/notices.py.")


if __name__ == "__main__":
    main()
