#!/usr/bin/env python3
"""Checks that ten times the hits in an output, or the pairs in a case, take at most 15 times as long.

    cargo build --release && scripts/growth.py [KILOBYTES]

The smaller output has KILOBYTES, 200 by default. BLINDPAIR_BINARY names another binary to time.
The times are processor time. Needs Linux or macOS.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

BINARY = os.environ.get("BLINDPAIR_BINARY", str(Path(__file__).resolve().parent.parent / "target/release/blindpair"))
MOST_GROWTH = 15
PAIRS = 500
# What opens each output, and the text that is repeated to fill it.
OUTPUTS = {
    "the skill's name": ("", "The garden-planner says to dig. "),
    "a path into the skill": ("", "See references/x.md for more.\n"),
    "headings with a label": ("", "## Plan (baseline)\n\nDig.\n\n"),
    "script lines in one fence": ("```sh\n", "python skills/garden-planner/scripts/a.py\n"),
    "unclosed reasoning": ("Dig. ", "Sow <think> now. "),
    "lead-ins": ("", "According to the skill, dig. "),
    "short sentences": ("", "I read SKILL.md first.\n\nDig.\n\n"),
    "paths of the workspace": ("", "See ws/eval-1/with_skill/outputs/a.md and "),
}


def seconds(folder: Path, *arguments: str) -> float:
    process = subprocess.Popen([BINARY, *arguments], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{process.args!r} failed")
    return usage.ru_utime + usage.ru_stime


def measure(answers: list[str]) -> tuple[float, float]:
    """Times `new` and then `vet --cut-all`, on one case with these answers of the treatment."""
    rows = [
        {"case": "c", "arm": arm, "run": run, "prompt": "Plan it.", "output": output}
        for run, answer in enumerate(answers)
        for arm, output in (("with_skill", answer), ("without_skill", "No."))
    ]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "runs.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        (folder / "skill").mkdir()
        (folder / "skill/SKILL.md").write_text("---\nname: garden-planner\n---\nPlan by month.\n")
        made = seconds(folder, "new", "runs.jsonl", "--name", "s", "--skill", "skill")
        return made, seconds(folder, "vet", "s", "--cut-all")


def main() -> None:
    size = 1000 * int(sys.argv[1] if len(sys.argv) > 1 else 200)
    studies = {
        name: [[opening + piece * (size * times // len(piece))] for times in (1, 10)]
        for name, (opening, piece) in OUTPUTS.items()
    }
    studies["pairs in one case"] = [["Dig. The skill says so."] * (PAIRS * times) for times in (1, 10)]
    print("| Ten times the | new | Growth | vet --cut-all | Growth |\n|---|--:|--:|--:|--:|")
    worst = 0.0
    for name, (small, large) in studies.items():
        times = list(zip(measure(small), measure(large), strict=True))
        worst = max(worst, *(after / before for before, after in times))
        cells = " | ".join(f"{after * 1000:,.0f} ms | {after / before:.1f}×" for before, after in times)
        print(f"| {name} | {cells} |", flush=True)
    sys.exit(worst > MOST_GROWTH)


if __name__ == "__main__":
    main()
