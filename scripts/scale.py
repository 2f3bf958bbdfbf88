#!/usr/bin/env python3
"""Times each command on made-up studies of 1,000 and 10,000 pairs, beside merely reading them.

    cargo build --release && scripts/scale.py [PAIRS...]

BLINDPAIR_BINARY names another binary to time, such as an earlier release.
Needs Linux or macOS, and about 1.5 GB in the temporary folder.
"""

import fcntl
import json
import os
import pty
import random
import shutil
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

BINARY = os.environ.get("BLINDPAIR_BINARY", str(Path(__file__).resolve().parent.parent / "target/release/blindpair"))
OUTPUT_BYTES = 4096
REPEATS = 5
VOCABULARY = """invoice ledger refund customer order total tax rate discount currency payment report column
    row filter export import archive monthly yearly rounds sums stores loads checks sends the a each
    every before after unless with from into"""
WORDS = VOCABULARY.split()
CHECKS = ["Rounds to whole cents", "Rejects a negative total", "Names the currency"]
DEFECTS = ["total = float(amount)", "except: pass", "rate = 0.2  # everywhere"]
LEAKS = ["Following the ledger-helper skill, I began with the totals.", "I read SKILL.md first."]


@dataclass(frozen=True)
class Timing:
    seconds: float
    mebibytes: float


def make_output(draw: random.Random, treated: bool) -> str:
    def sentence() -> str:
        return " ".join(draw.choices(WORDS, k=draw.randint(6, 16))).capitalize() + "."

    opening = draw.choice(LEAKS) if treated and draw.random() < 0.4 else sentence()
    code = [line if draw.random() < (0.2 if treated else 0.7) else "check(total)" for line in DEFECTS]
    text = f"# Answer\n\n{opening}\n\n```python\n" + "\n".join(code) + "\n```\n\n"
    while len(text) < OUTPUT_BYTES:
        heading = f"## {' '.join(draw.choices(WORDS, k=3)).title()}"
        text += draw.choice([heading, f"- {sentence()}\n- {sentence()}", f"{sentence()} {sentence()}"]) + "\n\n"
    return text[: OUTPUT_BYTES - 2] + ".\n"


def make_study(root: Path, pairs: int) -> None:
    """In skill-creator's layout, with 11 files a pair."""

    def write(path: Path, content: object) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))

    draw = random.Random(1)
    cases = []
    for case in range(pairs):
        prompt = f"Write the billing step for customer {case}."
        cases.append({"id": case, "prompt": prompt, "expectations": CHECKS})
        metadata = {"eval_id": case, "prompt": prompt, "assertions": CHECKS}
        write(root / f"eval-{case}/eval_metadata.json", metadata)
        for arm in ("with_skill", "without_skill"):
            run = root / f"eval-{case}/{arm}/run-1"
            write(run.parent / "eval_metadata.json", metadata)
            write(run / "outputs/answer.md", make_output(draw, arm == "with_skill"))
            grades = [{"text": text, "passed": draw.random() < 0.7, "evidence": "See the code."} for text in CHECKS]
            write(run / "grading.json", {"expectations": grades})
            write(
                run / "timing.json",
                {"total_tokens": draw.randint(9000, 20000), "duration_ms": draw.randint(9000, 60000)},
            )
            write(run / "transcript.md", f"# Transcript\n\n{prompt}\n\nWrite(answer.md)\n")
    write(root / "evals/evals.json", {"skill_name": "ledger-helper", "evals": cases})


def write_verdicts(reviewer: str) -> None:
    """Two flaws a verdict: a planted defect in one of a few wordings, and a remark of its own."""
    draw = random.Random(reviewer)
    command = [BINARY, "pairs", "s", "--as", reviewer]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as pairs, open(f"{reviewer}.jsonl", "w") as verdicts:
        for line in pairs.stdout or []:
            pair = json.loads(line)
            left, right = pair["left"][0]["text"], pair["right"][0]["text"]
            defect = next((defect for defect in DEFECTS if defect in left), "check(total)")
            start = draw.randrange(1000, 3000)
            flaws = [
                {"side": "left", "quote": defect, "note": f"{draw.choice(['Unsafe', 'Wrong', 'Careless'])}: {defect}"},
                {"side": "right", "quote": right[start : start + 60], "note": " ".join(draw.choices(WORDS, k=8))},
            ]
            verdict = {"pair": pair["pair"], "choice": draw.choice(["left", "right", "tie"]), "flaws": flaws}
            print(json.dumps(verdict), file=verdicts)


def wait_for(process: subprocess.Popen[bytes]) -> float:
    """Returns its peak memory."""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{process.args!r} failed")
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def run(*command: str) -> Timing:
    started = time.perf_counter()
    memory = wait_for(subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
    return Timing(time.perf_counter() - started, memory)


def first_frame(*arguments: str) -> Timing:
    ours, theirs = pty.openpty()
    fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("HHHH", 50, 200, 0, 0))
    started = time.perf_counter()
    process = subprocess.Popen([BINARY, *arguments], stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True)
    os.close(theirs)
    shown = b""
    while b"\x1b[?2026l" not in shown:
        shown += os.read(ours, 1 << 16)
    seconds = time.perf_counter() - started
    os.write(ours, b"q")
    timing = Timing(seconds, wait_for(process))
    os.close(ours)
    return timing


def median(measure: Callable[[], Timing], start_from: str | None = None) -> Timing:
    """After one run to warm up. Each run of a command that writes starts from a copy of the same sessions."""
    timings = []
    for _ in range(REPEATS + 1):
        if start_from is not None:
            shutil.rmtree("sessions", ignore_errors=True)
            shutil.copytree(start_from, "sessions")
            os.sync()
        timings.append(measure())
    return Timing(statistics.median(it.seconds for it in timings[1:]), max(it.mebibytes for it in timings))


def keep(name: str) -> str:
    return str(shutil.copytree("sessions", name))


def pack_afresh() -> Timing:
    Path("b.packet").unlink(missing_ok=True)
    return run(BINARY, "pack", "s", "--for", "b", "--out", "b.packet")


def measure_all(pairs: int) -> dict[str, Timing]:
    def command(*arguments: str) -> Callable[[], Timing]:
        return lambda: run(BINARY, *arguments)

    make_study(Path("study"), pairs)
    os.mkdir("sessions")
    os.sync()
    timings = {
        "reading the study": median(lambda: run("sh", "-c", "find study -type f -print0 | xargs -0 cat >/dev/null"))
    }
    timings["new"] = median(command("new", "study", "--name", "s", "--reviewers", "a,b"), keep("empty"))
    timings["review, first frame"] = median(lambda: first_frame("review", "s", "--as", "a"))
    timings["pairs"] = median(command("pairs", "s", "--as", "a"))
    write_verdicts("a")
    write_verdicts("b")
    timings["submit"] = median(command("submit", "s", "--as", "a", "a.jsonl"), keep("made"))
    timings["pack"] = median(pack_afresh)
    run(BINARY, "submit", "b.packet", "--as", "b", "b.jsonl")
    timings["collect"] = median(command("collect", "s", "b.packet"), keep("half"))
    timings["status"] = median(command("status", "s"))
    timings["unblind"] = median(command("unblind", "s"), keep("reviewed"))
    timings["report"] = median(command("report", "s"))
    timings["report, as HTML"] = median(command("report", "s", "--format", "html"))
    timings["export flaws"] = median(command("export", "s", "flaws"))
    timings["findings, first frame"] = median(lambda: first_frame("findings", "s"))
    timings["assertions add"] = median(
        command("assertions", "add", "s", "--text", "No floats", "--not-contains", "float(")
    )
    timings["assertions write, preview"] = median(command("assertions", "write", "s"))
    timings["assertions check"] = median(command("assertions", "check", "s", "study"))
    return timings


def main() -> None:
    sizes = [int(size) for size in sys.argv[1:]] or [1000, 10000]
    results = []
    for pairs in sizes:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            results.append(measure_all(pairs))
    smallest, largest = results[0], results[-1]
    print(f"| Command | {sizes[0]:,} pairs | {sizes[-1]:,} pairs | Growth | Against reading | Peak memory |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, timing in largest.items():
        small, share = smallest[name].seconds, timing.seconds / largest["reading the study"].seconds
        print(
            f"| {name} | {small * 1000:,.0f} ms | {timing.seconds * 1000:,.0f} ms | {timing.seconds / small:.1f}× "
            f"| {share:.2f}× | {timing.mebibytes:.0f} MiB |"
        )


if __name__ == "__main__":
    main()
