#!/usr/bin/env python3
"""Times `blindpair run` against `xargs -P`, on 200 runs of an agent that sleeps for a second.

run_overhead.py BINARY [JOBS]...
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

AGENT = "sleep 1; echo done"
CASES, ARMS, RUNS = 20, 2, 5
MOST_RATIO = 1.1


def timed(command: list[str], stdin: str = "") -> tuple[float, str]:
    started = time.perf_counter()
    output = subprocess.run(command, input=stdin, text=True, capture_output=True, check=True).stdout
    return time.perf_counter() - started, output


def write_skill(skill: Path) -> None:
    (skill / "evals").mkdir(parents=True)
    (skill / "SKILL.md").write_text("---\nname: sleeper\n---\nSleep well.\n")
    pattern = {"text": "Says that it is done", "kind": "contains", "value": "done"}
    cases = [{"id": number, "prompt": f"Task {number}", "patterns": [pattern]} for number in range(CASES)]
    (skill / "evals" / "evals.json").write_text(json.dumps({"evals": cases}))


def main() -> int:
    binary, *job_counts = sys.argv[1:]
    total = CASES * ARMS * RUNS
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        skill = Path(folder, "sleeper")
        write_skill(skill)
        for jobs in job_counts or ["8"]:
            bare, _ = timed(["xargs", "-P", jobs, "-n", "1", "sh", "-c", AGENT], "x\n" * total)
            flags = ["--agent", AGENT, "--runs", str(RUNS), "--jobs", jobs, "--json"]
            ours, summary = timed([binary, "run", str(skill), *flags])
            assert json.loads(summary)["runs"]["done"] == total
            ratios.append(ours / bare)
            print(f"{jobs} jobs: xargs {bare:.2f} s, blindpair {ours:.2f} s, ratio {ours / bare:.3f}")
    return int(max(ratios) > MOST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
