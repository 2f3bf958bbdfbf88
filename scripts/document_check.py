#!/usr/bin/env python3
# mypy: disable-error-code="import-not-found,import-untyped"
"""Checks extraction, cleaned copies and the page wrapper against real libraries, LibreOffice and Chromium.

    pip install python-docx python-pptx openpyxl XlsxWriter reportlab matplotlib pypdf
    cargo build --release && scripts/document_check.py target/release/blindpair

It needs `soffice`, `pdftoppm` and `chromium` on the path. The only server that it calls is its own, on loopback.
"""

import argparse
import io
import json
import os
import pty
import re
import select
import shutil
import socketserver
import sqlite3
import subprocess
import sys
import tempfile
import termios
import threading
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pypdf
from document_samples import WRITERS, Author
from PIL import Image

ARMS = {"with_skill": 23, "without_skill": 67}
OFFICE = {".docx", ".pptx", ".xlsx"}
# Each tries to reach the server in its own way.
PAGES = [
    '<link rel=stylesheet href="URL"><link rel=prefetch href="URL"><link rel=preconnect href="URL"><img src="URL">',
    '<style>@import "URL"; @font-face{font-family:a;src:url(URL)} p{font-family:a;background:url(URL)}</style>',
    '<script src="URL"></script><script>fetch("URL"); location = "URL"</script><img src=x onerror="fetch(\'URL\')">',
    '<meta http-equiv=refresh content="0;url=URL">',
    '<iframe src="URL"></iframe><object data="URL"></object><embed src="URL"><video src="URL" poster="URL"></video>',
    '"></iframe><img srcset="URL 1x"><svg><image href="URL"/></svg><input type=image src="URL">',
]


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, capture_output=True, timeout=900)


def office(files: list[Path], extension: str, folder: Path) -> None:
    profile = f"-env:UserInstallation={Path('profile').absolute().as_uri()}"
    run("soffice", profile, "--headless", "--convert-to", extension, "--outdir", folder, *files)


def add_output(workspace: str, case: str, arm: str, file: Path) -> None:
    folder = Path(workspace, f"eval-{case}")
    (folder / arm / "outputs").mkdir(parents=True)
    (folder / "eval_metadata.json").write_text(json.dumps({"prompt": f"Make file {case}."}))
    shutil.copy(file, folder / arm / "outputs")


def write_documents() -> dict[Path, list[str]]:
    """Each file, with what its body says. LibreOffice saves each Office file again, and prints two to PDF."""
    said = {}
    for arm, figure in ARMS.items():
        (folder := Path("written", arm)).mkdir(parents=True)
        for name, write in WRITERS.items():
            write(folder / name, author := Author(arm, figure), Path("written"))
            said[folder / name] = author.said
        for extension in OFFICE:
            files = sorted(folder.glob(f"*{extension}"))
            office(files, extension[1:], Path("saved"))
            for file in files:
                said[Path("saved", file.name).rename(file.with_stem(f"{file.stem}-again"))] = said[file]
        printed = [folder / "agreement.docx", folder / "ferry.pptx"]
        office(printed, "pdf", folder)
        for file in printed:
            # Comments and speaker notes are not printed.
            said[file.with_suffix(".pdf")] = [text for text in said[file] if not re.match("Compare|Mention", text)]
            if file.suffix == ".pptx":
                # Nor are the values of a chart.
                said[file.with_suffix(".pdf")] = said[file.with_suffix(".pdf")][:-2]
    return said


def words(text: str) -> set[str]:
    return set(re.findall(r"[-−]?\d+(?:[.,]\d+)*(?!\w)|\w+", text))


def pixels(files: list[Path]) -> list[list[bytes]]:
    """Each file's pages as they are drawn. Their stems must differ, but for a PDF's."""
    folder = Path(tempfile.mkdtemp(dir="."))
    office([file for file in files if file.suffix in OFFICE], "pdf", folder)
    drawn = []
    for number, file in enumerate(files):
        pages = [file]
        if file.suffix in OFFICE | {".pdf"}:
            pdf = folder / f"{file.stem}.pdf" if file.suffix in OFFICE else file
            run("pdftoppm", "-r", "50", pdf, folder / str(number))
            pages = sorted(folder.glob(f"{number}-*.ppm"))
        drawn.append([Image.open(page).convert("RGBA").tobytes() for page in pages])
    return drawn


def unpacked(data: bytes) -> Iterator[bytes]:
    """The bytes, and all that is packed inside them at any depth."""
    yield data
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for name in archive.namelist():
                yield from unpacked(archive.read(name))
    elif data.startswith(b"%PDF"):
        pdf = pypdf.PdfReader(io.BytesIO(data))
        for number in range(1, pdf.trailer["/Size"]):
            if any(number in objects for objects in [*pdf.xref.values(), pdf.xref_objStm]):
                item = pdf.get_object(number)
                yield repr(item).encode()
                yield item.get_data() if isinstance(item, pypdf.generic.StreamObject) else b""
    elif data.startswith(b"\x89PNG"):
        for chunk in re.finditer(rb"zTXt[^\0]+\0\0", data):
            yield zlib.decompressobj().decompress(data[chunk.end() :])


def names_an_arm(data: bytes) -> bool:
    return any(arm.encode() in part.replace(b"\0", b"") for part in unpacked(data) for arm in ARMS)


def check_documents(binary: Path) -> Iterator[str]:
    said = write_documents()
    for file in said:
        add_output("documents", file.name.replace(".", "-"), file.parent.name, file)
        if not names_an_arm(file.read_bytes()):
            yield f"{file}: the arm's name was not planted"
    run(binary, "new", "documents", "--name", "documents", "--reviewers", "ana,ben")
    run(binary, "pack", "documents")
    packet = next(Path().rglob("*ana.blindpair"))
    if names_an_arm(packet.read_bytes()):
        yield "the packet names an arm"
    with closing(sqlite3.connect("sessions/documents/key.db")) as key, closing(sqlite3.connect(packet)) as packed:
        treated = {bundle for (bundle,) in key.execute("SELECT bundle FROM run WHERE arm = 'treatment'")}
        rows = packed.execute("SELECT bundle, path, text, copy FROM file WHERE gaps IS NOT NULL").fetchall()
    if len(rows) != len(said):
        yield f"the packet has {len(rows)} of {len(said)} files"
    originals, copies = [], []
    for bundle, path, text, copy in rows:
        file = Path("written", "with_skill" if bundle in treated else "without_skill", path)
        if lost := words(" ".join(said[file])) - words(text or ""):
            yield f"{file}: its text lacks {sorted(lost)}"
        if copy is None:
            yield f"{file}: no copy is offered"
            continue
        if names_an_arm(copy):
            yield f"{file}: its copy names an arm"
        if bundle in treated:
            originals.append(file)
            copies.append(Path(f"copy-{path}"))
            copies[-1].write_bytes(copy)
    for file, before, after in zip(originals, pixels(originals), pixels(copies), strict=True):
        if not before or before != after:
            yield f"{file}: its copy looks different"
    print(f"{len(rows)} files read and searched, {len(copies)} copies drawn beside their originals")


class Server(socketserver.ThreadingTCPServer):
    """Counts connections, even those on which no request comes."""

    daemon_threads = True
    connections = 0


class Handler(socketserver.BaseRequestHandler):
    server: Server

    def handle(self) -> None:
        self.server.connections += 1
        self.request.sendall(b"HTTP/1.0 200 OK\r\nContent-Length: 0\r\n\r\n")


def press_save(binary: Path, session: str) -> None:
    """Presses w on the first pair, as a reviewer would."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (30, 120))
    with subprocess.Popen(
        [binary, "review", session, "--as", "ana"], stdin=theirs, stdout=theirs, stderr=theirs
    ) as screen:
        for key in ["", "\r", "w", "q"]:
            os.write(ours, key.encode())
            time.sleep(2)
            while select.select([ours], [], [], 0)[0]:
                os.read(ours, 1 << 16)
        screen.wait(30)


def connections_from(page: Path, server: Server) -> int:
    server.connections = 0
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]
    quiet += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server", "--disable-gpu"]
    quiet += ["--no-sandbox"] if os.geteuid() == 0 else []
    profile = f"--user-data-dir={tempfile.mkdtemp(dir='.')}"
    run("chromium", "--headless", *quiet, profile, "--virtual-time-budget=3000", "--dump-dom", page.absolute().as_uri())
    return server.connections


def check_pages(binary: Path) -> Iterator[str]:
    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for arm, figure in ARMS.items():
            (folder := Path("pages", "eval-site", arm, "outputs")).mkdir(parents=True)
            for number, page in enumerate(PAGES):
                page = page.replace("URL", f"http://127.0.0.1:{server.server_address[1]}/")
                (folder / f"{number}.html").write_text(f"<!doctype html><p>{figure} plots</p>{page}")
        Path("pages/eval-site/eval_metadata.json").write_text('{"prompt": "Make a site."}')
        run(binary, "new", "pages", "--name", "pages", "--reviewers", "ana,ben")
        press_save(binary, "pages")
        saved = next(Path().rglob("pair-*/left"))
        for number in range(len(PAGES)):
            if connections_from(folder / f"{number}.html", server) == 0:
                yield f"page {number} does not reach the server even by itself"
            if connections := connections_from(saved / f"{number}.html", server):
                yield f"page {number} made {connections} connections from inside its wrapper"
        server.shutdown()
    print(f"{len(PAGES)} pages opened, bare and wrapped")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--only", choices=["documents", "pages"])
    parser.add_argument("--keep", type=Path, metavar="DIR", help="work in this new folder, and leave it there")
    arguments = parser.parse_args()
    binary = arguments.binary.absolute()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.keep:
            arguments.keep.mkdir(parents=True)
        os.chdir(arguments.keep or scratch)
        checks = {"documents": check_documents, "pages": check_pages}
        faults = [fault for name, check in checks.items() if arguments.only in (None, name) for fault in check(binary)]
    print("\n".join(faults) or "No faults.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
