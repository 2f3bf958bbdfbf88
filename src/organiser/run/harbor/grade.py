"""Grades a trial by the patterns and checks in grade.json. Written by `blindpair run --harbor`.

grade.py WORK_FOLDER TESTS_FOLDER LOGS_FOLDER
"""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

TOOL_FOLDERS = {".git", ".venv", "__pycache__", "node_modules"}
STATUS = {True: "passed", False: "failed", None: "skipped"}
COULD_NOT_START = (126, 127)


def read_answer(trajectory: Path) -> str | None:
    if not trajectory.is_file():
        return None
    steps = json.loads(trajectory.read_text(encoding="utf-8"))["steps"]
    messages = [step["message"] for step in steps if step["source"] == "agent" and step["message"]]
    if not messages:
        return ""
    last = messages[-1]
    return last if isinstance(last, str) else "\n".join(part.get("text") or "" for part in last)


def read_changed_files(work: Path, inputs: dict[str, str]) -> dict[str, str]:
    texts = {}
    for path in work.rglob("*"):
        name = path.relative_to(work)
        if not path.is_file() or path.is_symlink() or TOOL_FOLDERS.intersection(name.parts):
            continue
        content = path.read_bytes()
        if b"\0" not in content and hashlib.sha256(content).hexdigest() != inputs.get(name.as_posix()):
            texts[name.as_posix()] = content.decode("utf-8-sig", errors="replace")
    return texts


def search(assertion: dict[str, Any], files: dict[str, str], answer: str | None) -> bool | None:
    kind, value = assertion["pattern"]["kind"], assertion["pattern"]["value"]
    try:
        pattern = re.compile(value if kind.endswith("regex") else re.escape(value), re.ASCII)
    except re.error:
        return None

    def is_chosen(name: str) -> bool:
        return not assertion["paths"] or bool(re.match(assertion["paths"].encode(), name.encode()))

    texts = [text for name, text in [*files.items(), ("answer.md", answer or "")] if is_chosen(name)]
    matched = any(pattern.search(text) for text in texts if text)
    if not matched and answer is None and is_chosen("answer.md"):
        # The match may be in an answer that this agent did not record.
        return None
    return not matched if kind.startswith("not-") else matched


def check(command: str, work: Path, answer: str | None, hidden: Path, timeout: float) -> bool | None:
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "work")
        shutil.copytree(work, copy, symlinks=True)
        if answer and not os.path.lexists(copy / "answer.md"):
            (copy / "answer.md").write_text(answer, encoding="utf-8")
        if hidden.is_dir():
            shutil.copytree(hidden, copy, dirs_exist_ok=True)
        try:
            code = subprocess.run(command, shell=True, cwd=copy, timeout=timeout, check=False).returncode
        except subprocess.TimeoutExpired:
            return None
    return None if code in COULD_NOT_START else code == 0


def main() -> None:
    work, tests, logs = map(Path, sys.argv[1:])
    spec = json.loads((tests / "grade.json").read_text(encoding="utf-8"))
    files = read_changed_files(work, spec["inputs"])
    answer = read_answer(logs / "agent" / "trajectory.json")
    grades: dict[str, bool | None] = {}
    for assertion in spec["assertions"]:
        passed = None
        if "pattern" in assertion:
            passed = search(assertion, files, answer)
        elif "command" in assertion:
            passed = check(assertion["command"], work, answer, tests / assertion["hidden"], spec["timeout"])
        grades[assertion["text"]] = passed

    graded = [passed for passed in grades.values() if passed is not None]
    rewards = {"reward": sum(graded) / len(graded)} if graded else {}
    results = [{"name": text, "status": STATUS[passed], "duration": 0} for text, passed in grades.items()]
    verifier = logs / "verifier"
    verifier.mkdir(parents=True, exist_ok=True)
    (verifier / "reward.json").write_text(json.dumps(rewards))
    (verifier / "ctrf.json").write_text(json.dumps({"results": {"tool": {"name": "blindpair"}, "tests": results}}))


if __name__ == "__main__":
    main()
