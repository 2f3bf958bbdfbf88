#!/usr/bin/env python3
"""Checks the tasks of `blindpair run --harbor` with Harbor itself, and with no container.

    harbor_check.py BINARY HARBOR

HARBOR is the `harbor` command, with its Python beside it. Harbor's loader must accept every task, its
command line must accept the two jobs, and a task's verifier must give the grades that `run` gives.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

AGENT = "echo 'import *' > made.py; echo Done."
CASE = {
    "id": 1,
    "prompt": "Write the code.",
    "files": ["evals/input.txt"],
    "expectations": ["Only a grader can tell"],
    "patterns": [
        {"text": "The answer is read", "kind": "contains", "value": "Done."},
        {"text": "An untouched input is not", "kind": "contains", "value": "given"},
        {"text": "A file is read", "kind": "not-regex", "value": r"import \*", "files": "*.py"},
        {"text": "Other files are not", "kind": "not-regex", "value": r"import \*", "files": "*.md"},
    ],
    "checks": [
        {"text": "Has its hidden file", "command": "sh hidden.sh", "files": ["evals/hidden.sh"]},
        {"text": "Fails", "command": "test -f hidden.sh"},
        {"text": "Cannot start", "command": "no-such-program"},
    ],
}
LOAD = """
import asyncio, pathlib
from harbor.models.job.config import DatasetConfig
from harbor.models.task.task import Task
for config in asyncio.run(DatasetConfig(path=pathlib.Path("tasks")).get_task_configs()):
    print(Task(config.path).instruction, end="")
"""
PASSED = {"passed": True, "failed": False, "skipped": None}


def output(*command: str | Path) -> str:
    environment = os.environ | {"HARBOR_TELEMETRY": "0"}
    return subprocess.run(command, env=environment, text=True, stdout=subprocess.PIPE, check=True).stdout


def write(name: str, text: str) -> None:
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def grades_of_verifier() -> dict[str, bool | None]:
    shutil.copytree("tasks/eval-1/environment/inputs", "app")
    answer = output("sh", "-c", f"cd app; {AGENT}")
    write("logs/agent/trajectory.json", json.dumps({"steps": [{"source": "agent", "message": answer}]}))
    output(sys.executable, "tasks/eval-1/tests/grade.py", "app", "tasks/eval-1/tests", "logs")
    tests = json.loads(Path("logs/verifier/ctrf.json").read_text())["results"]["tests"]
    return {test["name"]: PASSED[test["status"]] for test in tests}


def grades_of_run(binary: Path) -> dict[str, bool | None]:
    output(binary, "run", "skill", "--agent", AGENT, "--runs", "1", "--out", "local")
    grading = json.loads(Path("local/eval-1/with_skill/run-1/grading.json").read_text())
    return {grade["text"]: grade["passed"] for grade in grading["expectations"]}


def check(binary: Path, harbor: Path) -> None:
    write("skill/SKILL.md", "---\nname: skill\ndescription: Use for code.\n---\nName each import.\n")
    write("skill/evals/evals.json", json.dumps({"evals": [CASE, {"id": 2, "prompt": "Say it again."}]}))
    write("skill/evals/input.txt", "given\n")
    write("skill/evals/hidden.sh", "test -f made.py -a -f input.txt && grep Done answer.md\n")
    printed = output(binary, "run", "skill", "--harbor", "tasks", "--agent", "claude:sonnet")

    assert output(harbor.with_name("python"), "-c", LOAD) == "Write the code.\nSay it again.\n"
    jobs = [shlex.split(line)[1:] for line in printed.splitlines() if line.startswith("  harbor run ")]
    agents = [json.loads(output(harbor, *job, "--print-config"))["agents"][0] for job in jobs]
    assert [len(agent.get("skills", [])) for agent in agents] == [1, 0], agents
    grades = grades_of_verifier()
    assert grades == grades_of_run(binary) and set(grades.values()) == {True, False, None}, grades
    print("Harbor loads the tasks and takes both jobs, and the verifier grades as `run` does.")


def main() -> None:
    binary, harbor = (Path(argument).absolute() for argument in sys.argv[1:])
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        check(binary, harbor)


if __name__ == "__main__":
    main()
