#!/usr/bin/env python3
"""Takes the README's pictures from the real binary, on the demo study.

    cargo build --release && scripts/pictures.py

Needs tmux, chromium and the DejaVu fonts. BLINDPAIR_BINARY names another build.
"""

import html
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BINARY = os.path.abspath(os.environ.get("BLINDPAIR_BINARY", ROOT / "target/release/blindpair"))
COLUMNS, ROWS = 132, 24
INK, PAPER = "#d8dee9", "#1b1f27"
COLOURS = {1: "#ef7f85", 2: "#a3c98a", 3: "#ebcb8b", 5: "#d19ad6", 6: "#7fcfe0"}


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def tmux(*arguments: str) -> str:
    return output_of("tmux", "-u", "-S", "socket", *arguments)


def press(*keys: str) -> str:
    tmux("send-keys", *keys)
    time.sleep(0.5)
    return tmux("capture-pane", "-p")


def capture_review() -> str:
    output_of(BINARY, "demo")
    tmux("new-session", "-d", "-x", str(COLUMNS), "-y", str(ROWS), BINARY, "review", "demo", "--as", "you")
    time.sleep(1)
    screen = press("Enter")
    while "fetch.py" not in screen:
        screen = press(">")
    is_left = any("except:" in row[: COLUMNS // 2] for row in screen.splitlines())
    press(*([] if is_left else ["Tab"]), "/", "except:", "Enter", "Escape")
    press("f", "A bare except hides every error, even Ctrl+C", "Enter", "!", "Up", "Up")
    captured = tmux("capture-pane", "-p", "-e", "-N")
    tmux("kill-server")
    return captured


def as_page(captured: str) -> str:
    modes: set[int] = set()
    colour, spans = INK, []
    for codes, text in re.findall(r"(?:\x1b\[([\d;]*)m)?([^\x1b]*)", captured):
        for code in map(int, re.sub(r"38;5;(\d)", r"3\1", codes).split(";") if codes else []):
            modes = set() if code == 0 else modes - {code - 20} | {code}
            colour = COLOURS.get(code - 30, INK) if code == 0 or 30 <= code <= 39 else colour
        styles = {1: "font-weight:bold", 2: "opacity:.55", 3: "font-style:italic", 4: "text-decoration:underline"}
        paint = f"color:{PAPER};background:{colour}" if 7 in modes else f"color:{colour}"
        style = ";".join([paint, *(rule for mode, rule in styles.items() if mode in modes)])
        spans.append(f'<span style="{style}">{html.escape(text)}</span>')
    font = "font:14px/16px 'DejaVu Sans Mono';margin:12px"
    return f'<meta charset=utf-8><body style="margin:0;background:{PAPER}"><pre style="{font}">{"".join(spans)}</pre>'


def photograph(page: str, picture: str, width: int, height: int) -> None:
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--hide-scrollbars"]
    output_of(
        "chromium",
        *flags,
        f"--window-size={width},{height}",
        f"--screenshot={ROOT / 'docs' / picture}",
        os.path.abspath(page),
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("screen.html").write_text(as_page(capture_review()), encoding="utf-8")
        photograph("screen.html", "review.png", round(COLUMNS * 8.43) + 24, ROWS * 16 + 24)
        output_of(BINARY, "demo", "--auto")
        output_of(BINARY, "report", "demo-2", "--out", "report.html")
        photograph("report.html", "report.png", 1100, 900)


if __name__ == "__main__":
    main()
