#!/usr/bin/env python3
"""Checks that real promptfoo grades what `assertions write` wrote just as the back-test does, run by run.

    npm install --prefix DIR promptfoo     # needs Node 22.22 or later
    cargo build --release && scripts/promptfoo_check.py DIR/node_modules/.bin/promptfoo

promptfoo posts one event even with telemetry off, so it is run with no network, under Linux's `unshare`.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

BINARY = str(Path(__file__).resolve().parent.parent / "target/release/blindpair")
OUTPUTS = [
    "Dear {{name}}, your refund is due.",
    "Dear customer, {% if late %} and {# a note #} are shown.",
    'She said "don\'t" and left: C:\\temp',
    "First line\nSecond line\n",
    "First line Second line",
    "REFUND within 30 days",
    "See file://notes.txt or package:lib",
    "a😀b uses API를 on day ٣",
    "junit5 only",
    "junit4 # old",
]
PATTERNS = [
    ("contains", "{{name}}"),
    ("not-contains", "{{name}}"),
    ("contains", "{% if"),
    ("contains", "{# a note #}"),
    ("contains", '"don\'t"'),
    ("contains", "C:\\temp"),
    ("not-contains", "line\nSecond"),
    ("contains", "file://notes.txt"),
    ("contains", "package:lib"),
    ("contains", "30"),
    ("contains", " # old"),
    ("regex", "(?i)refund"),
    ("not-regex", r"(?i)\bRefund\s+\w+"),
    ("regex", r"(?m)^Second line$"),
    ("regex", r"line.Second"),
    ("regex", r"(?s)line.Second"),
    ("regex", r"^a.b"),
    ("regex", r"^a..b"),
    ("regex", r"API\b"),
    ("regex", r"day \d"),
    ("regex", r"junit(?!5)"),
    ("not-regex", r"\{{2}[a-z]{2,4}\}\}"),
]


def blindpair(*arguments: str) -> str:
    return subprocess.run([BINARY, *arguments], check=True, capture_output=True, text=True).stdout


def back_test() -> dict[tuple[int, int], bool]:
    """By output and pattern. Each output is the treatment of a case of its own, so a tally is one run's."""
    with open("runs.jsonl", "w") as runs:
        for case, output in enumerate(OUTPUTS):
            for arm, text in (("new", output), ("baseline", "-")):
                print(json.dumps({"case": case, "arm": arm, "prompt": f"case {case}", "output": text}), file=runs)
    blindpair("new", "runs.jsonl", "--name", "s")
    blindpair("unblind", "s", "--force")
    passes = {}
    for case in range(len(OUTPUTS)):
        for number, (kind, value) in enumerate(PATTERNS):
            added = blindpair("assertions", "add", "s", f"--case={case}", f"--text=Check {value}", f"--{kind}={value}", "--json")
            passes[case, number] = json.loads(added)["treatment"]["passed"] == 1
    return passes


def replay(promptfoo: str) -> dict[tuple[int, int], bool]:
    Path("config.yaml").write_text("prompts: ['{{question}}']\nproviders: ['file://stored.js']\ntests: file://tests.yaml\n")
    Path("tests.yaml").write_text("".join(f"- vars:\n    question: case {case}\n" for case in range(len(OUTPUTS))))
    Path("stored.js").write_text(
        f"const outputs = {json.dumps(OUTPUTS)};\n"
        "module.exports = class { id() { return 'stored'; }"
        " async callApi(prompt) { return { output: outputs[prompt.split(' ')[1]] }; } };\n"
    )
    blindpair("assertions", "write", "s", "--to", "config.yaml", "--yes")
    quiet = {"PROMPTFOO_DISABLE_TELEMETRY": "1", "PROMPTFOO_DISABLE_UPDATE": "1", "PROMPTFOO_CONFIG_DIR": os.getcwd()}
    command = ["unshare", "-rn", promptfoo, "eval", "-c", "config.yaml", "--no-cache", "--no-write", "-o", "out.json"]
    ran = subprocess.run(command, env=os.environ | quiet, capture_output=True, text=True)
    # 100 only says that some assertion failed, as some should.
    if ran.returncode not in (0, 100):
        sys.exit(ran.stdout + ran.stderr)
    rows = json.loads(Path("out.json").read_text())["results"]["results"]
    return {
        (row["testIdx"], number): result["pass"]
        for row in rows
        for number, result in enumerate(row["gradingResult"]["componentResults"])
    }


def main() -> None:
    promptfoo = os.path.abspath(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        ours, theirs = back_test(), replay(promptfoo)
    differing = [key for key in ours if theirs.get(key) != ours[key]]
    for case, number in differing:
        print(f"{PATTERNS[number]} on {OUTPUTS[case]!r}: the back-test says {ours[case, number]}, promptfoo does not")
    print(f"{len(ours) - len(differing)} of {len(ours)} grades agree; {sum(ours.values())} are passes.")
    sys.exit(bool(differing))


if __name__ == "__main__":
    main()
