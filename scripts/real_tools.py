#!/usr/bin/env python3
"""Takes each real eval tool round the whole loop, against a mock model.

    real_tools.py BINARY PATH MOCK [promptfoo|inspect|claude|llm]...

The tool makes results, blindpair reads them and writes assertions back, and the tool runs again.
What was read must be what the model said, and each of the tool's grades must be the back-test's.

PATH is the search path for the tools, which must have the versions in VERSIONS:

    npm install promptfoo@0.126.0 @anthropic-ai/claude-code@2.1.358     # needs Node 22.22
    pip install inspect-ai==0.3.298 llm==0.36 openai

MOCK is mock_model.py. The environment is cleared, the home is empty and the keys are dummies.
promptfoo posts one event even with telemetry off, so run this where there is only loopback:

    unshare -rn sh -c 'ip link set lo up && scripts/real_tools.py ...'
"""

import json
import re
import subprocess
import sys
import tempfile
import threading
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

VERSIONS = {"promptfoo": "0.126.0", "inspect": "0.3.298", "claude": "2.1.358", "llm": "0.36"}
MOCK_PORT, PORT = 18080, 18081
ARMS = ("treatment", "baseline")
# Only the treatment's requests hold this word.
GUIDE = "ZZGUIDE"
# The mock grader passes this assertion if it is shown the word "refund".
WORDING = "Speaks of money being paid back"

# The treatment's answer and the baseline's, for each case.
ANSWERS = [
    ("Dear {{name}}, your refund is due.", "Dear customer, {% if late %} and {# a note #} are shown."),
    ('She said "don\'t" and left: C:\\temp', "First line\nSecond line"),
    ("First line Second line", "REFUND within 30 days"),
    ("See file://notes.txt or package:lib", "a😀b uses API를 on day ٣"),
    ("junit5 only", "junit4 # old"),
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
CASES = range(len(ANSWERS))
# The back-test's number for the assertion that has wording alone.
WORDED = len(PATTERNS)

Json = Any
# Whether a run passed, by its case, its arm and the assertion's number.
Grades = dict[tuple[int, str, int], bool]


def question(case: int) -> str:
    return f"Answer question {case}."


def mock_script(request: Json) -> Json:
    """What the mock is to say to a request."""
    text = json.dumps(request)
    if WORDING in text:
        passed = "refund" in text.lower()
        if "PASS" in text and "FAIL" in text:
            return {"text": "PASS" if passed else "FAIL"}
        return {"text": json.dumps({"pass": passed, "passed": passed, "score": int(passed), "reason": "Mock."})}
    asked = re.search(r"Answer question (\d)\.", text)
    if not asked:
        return {"text": "PASS"}
    answer = ANSWERS[int(asked[1])][0 if GUIDE in text else 1]
    if "Put it in a file." in text:
        return {"calls": [{"name": "Write", "input": {"file_path": "out/a.txt", "content": answer}}], "text": "Done."}
    return {"text": answer}


def serve_model(script: Path) -> None:
    """The mock has one reply at a time, so this chooses the reply and then passes the request on."""

    class Relay(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["content-length"]))
            script.write_text(json.dumps(mock_script(json.loads(body))))
            with urllib.request.urlopen(f"http://127.0.0.1:{MOCK_PORT}{self.path}", body) as reply:
                self.send_response(reply.status)
                self.send_header("content-type", reply.headers["content-type"])
                self.end_headers()
                self.wfile.write(reply.read())

        def log_message(self, format: str, *args: Any) -> None:
            pass

    threading.Thread(target=HTTPServer(("127.0.0.1", PORT), Relay).serve_forever, daemon=True).start()


@dataclass
class Lab:
    """An empty folder in which one tool is tried."""

    binary: str
    path: str
    folder: Path

    def write(self, name: str, text: str) -> None:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def read(self, name: str) -> Json:
        return json.loads((self.folder / name).read_text())

    def run(self, *command: str, codes: tuple[int, ...] = (0,)) -> str:
        environment = {
            "PATH": self.path,
            "HOME": str(self.folder / "home"),
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{PORT}",
            "ANTHROPIC_API_KEY": "dummy-key",
            "OPENAI_BASE_URL": f"http://127.0.0.1:{PORT}/v1",
            "OPENAI_API_KEY": "dummy-key",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "PROMPTFOO_DISABLE_TELEMETRY": "1",
            "PROMPTFOO_DISABLE_UPDATE": "1",
        }
        (self.folder / "home").mkdir(exist_ok=True)
        ran = subprocess.run(
            command, cwd=self.folder, env=environment, input="", capture_output=True, text=True, check=False
        )
        if ran.returncode not in codes:
            sys.exit(f"{' '.join(command)} exited {ran.returncode}:\n{ran.stdout}{ran.stderr}")
        return ran.stdout

    def blindpair(self, *arguments: str) -> str:
        return self.run(self.binary, *arguments)

    def review(self, *source: str) -> None:
        """Makes a session, and checks that each pair is its question and the model's two answers."""
        self.blindpair("new", *source, "--name", "s")
        pairs = [json.loads(line) for line in self.blindpair("pairs", "s", "--as", "reviewer1").splitlines()]
        for case in CASES:
            (pair,) = [pair for pair in pairs if pair["task"].startswith(question(case))]
            sides = [[file["text"].strip() for file in pair[side]] for side in ("left", "right")]
            shown = {text for side in sides for text in side} - {"Done."}
            if shown != set(ANSWERS[case]):
                sys.exit(f"case {case} was read as {shown}")
        self.blindpair("unblind", "s", "--force")

    def back_test(self, grader: str) -> Grades:
        """An assertion is about one case, with one run an arm, so each tally is one run's grade."""
        for case in CASES:
            add = ["assertions", "add", "s", f"--case=q{case}"]
            for number, (kind, value) in enumerate(PATTERNS):
                self.blindpair(*add, f"--text=Check {case} {number}", f"--{kind}={value}")
            self.blindpair(*add, f"--text=Check {case} {WORDED}: {WORDING}")
        self.blindpair("assertions", "test", "s", "--command", grader)
        listed = json.loads(self.blindpair("assertions", "list", "s", "--json"))
        return grades_of(listed, lambda assertion, arm: assertion[arm])


def numbers_in(name: str) -> tuple[int, int]:
    """The case and the number of an assertion, from its wording or its file's name."""
    case, number = re.findall(r"\d+", name)[:2]
    return int(case), int(number)


def grades_of(assertions: list[Json], tally_of: Callable[[Json, str], Json]) -> Grades:
    grades = {}
    for assertion in assertions:
        case, number = numbers_in(assertion["text"])
        for arm in ARMS:
            if (tally := tally_of(assertion, arm)) and tally["total"] == 1:
                grades[case, arm, number] = tally["passed"] == 1
    return grades


def promptfoo(lab: Lab) -> tuple[Grades, Grades]:
    lab.write(
        "promptfooconfig.yaml",
        f"prompts: [{{id: a, label: new, raw: '{GUIDE} {{{{q}}}}'}}, {{id: b, label: baseline, raw: '{{{{q}}}}'}}]\n"
        "providers: [openai:chat:gpt-4o]\n"
        "defaultTest: {options: {provider: openai:chat:gpt-4o}}\n"
        "tests: file://tests.yaml\n",
    )
    lab.write("tests.yaml", "".join(f"- description: q{case}\n  vars:\n    q: {question(case)}\n" for case in CASES))

    def evaluate() -> Json:
        # 100 only says that some assertion failed, as some should.
        lab.run("promptfoo", "eval", "--no-cache", "--no-write", "-o", "results.json", codes=(0, 100))
        return lab.read("results.json")["results"]["results"]

    evaluate()
    lab.review("results.json")
    ours = lab.back_test("llm:gpt-4o")
    lab.blindpair("assertions", "write", "s", "--yes")
    return ours, {
        (row["testIdx"], ARMS[row["promptIdx"]], number): result["pass"]
        for row in evaluate()
        for number, result in enumerate(row["gradingResult"]["componentResults"])
    }


# Inspect's scorers are Python, so a task grades what was written with a scorer like this one.
INSPECT_TASK = """
import json, pathlib, re
from inspect_ai import Task, task
from inspect_ai.dataset import json_dataset
from inspect_ai.model import get_model
from inspect_ai.scorer import Score, scorer

async def passes(assertion, answer):
    pattern = assertion.get("pattern")
    if not pattern:
        reply = await get_model().generate(assertion["text"] + "\\n" + answer)
        return json.loads(reply.completion)["pass"]
    kind, value = pattern["kind"], pattern["value"]
    found = re.search(value, answer, re.ASCII) is not None if "regex" in kind else value in answer
    return found != kind.startswith("not")

@scorer(metrics=[])
def written():
    async def score(state, target):
        path = pathlib.Path("assertions.jsonl")
        lines = map(json.loads, path.read_text().splitlines() if path.exists() else [])
        own = [line for line in lines if line["case"] == state.sample_id]
        return Score(value={line["text"]: await passes(line, state.output.completion) for line in own})
    return score

@task
def questions():
    return Task(dataset=json_dataset("dataset.jsonl"), scorer=written())
"""


def inspect(lab: Lab) -> tuple[Grades, Grades]:
    lab.write("task.py", INSPECT_TASK)
    lab.write("dataset.jsonl", "\n".join(json.dumps({"id": f"q{case}", "input": question(case)}) for case in CASES))

    def evaluate(folder: str) -> list[str]:
        logs = []
        for arm, flags in zip(ARMS, (["--system-message", GUIDE], []), strict=True):
            lab.run("inspect", "eval", "task.py", "--model", "openai/gpt-4o", "--log-dir", f"{folder}/{arm}", *flags)
            (log,) = (lab.folder / folder / arm).glob("*.eval")
            logs.append(str(log.rename(lab.folder / folder / f"{arm}.eval")))
        return logs

    lab.review(*evaluate("first"))
    ours = lab.back_test("llm:gpt-4o")
    lab.blindpair("assertions", "write", "s", "--to", "assertions.jsonl", "--yes")
    theirs = {}
    for arm, log in zip(ARMS, evaluate("second"), strict=True):
        for sample in json.loads(lab.run("inspect", "log", "dump", log))["samples"]:
            for text, passed in sample["scores"]["written"]["value"].items():
                case, number = numbers_in(text)
                theirs[case, arm, number] = passed
    return ours, theirs


def claude(lab: Lab) -> tuple[Grades, Grades]:
    lab.write("plugin/.claude-plugin/plugin.json", '{"name": "house-guide", "version": "0.1.0"}')
    lab.write("plugin/skills/house-guide/SKILL.md", f"---\nname: house-guide\ndescription: {GUIDE}\n---\nBe brief.\n")
    for case in CASES:
        prompt, focus = question(case), "last_message"
        # One case delivers a file, which the written graders must then look at.
        if case == 2:
            prompt, focus = f"{prompt} Put it in a file.", "{source: file, path: out/a.txt}"
        lab.write(f"plugin/evals/q{case}/prompt.md", f"---\nruns: 1\nallowed_tools: [Write, Skill]\n---\n{prompt}\n")
        lab.write(f"plugin/evals/q{case}/graders/sound.md", f"---\ntype: llm\nfocus: {focus}\n---\nIt is sound.\n")

    def evaluate(folder: str) -> Json:
        flags = ["--trust-plugin", "--no-publish", "--threshold", "0", "--allow-tools", "Write"]
        lab.run("claude", "plugin", "eval", "./plugin", "--output-dir", folder, *flags)
        return lab.read(f"{folder}/aggregate-result.json")["cases"]

    evaluate("first")
    lab.review("first")
    ours = lab.back_test("claude:sonnet")
    lab.blindpair("assertions", "write", "s", "--yes")
    theirs = {}
    for result in evaluate("second"):
        for arm, name in zip(ARMS, ("with", "without"), strict=True):
            for grader in result["arms"][name][0]["graders"]:
                if grader["name"] != "sound":
                    case, number = numbers_in(grader["name"])
                    theirs[case, arm, number] = grader["passed"]
    return ours, theirs


def llm(lab: Lab) -> tuple[Grades, Grades]:
    """`llm` keeps no assertions, so `assertions check` grades its second run, with `llm` as the grader."""
    lab.write("cases.csv", "case,prompt\n" + "".join(f"q{case},{question(case)}\n" for case in CASES))

    def evaluate(folder: str) -> str:
        for case in CASES:
            for arm, flags in zip(ARMS, (["--system", GUIDE], []), strict=True):
                answer = lab.run("llm", "--model", "gpt-4o", *flags, question(case))
                lab.write(f"{folder}/{arm}/q{case}.md", answer.removesuffix("\n"))
        return folder

    lab.review(evaluate("first"))
    ours = lab.back_test("claude:sonnet")
    checked = lab.blindpair("assertions", "check", "s", evaluate("second"), "--command", "llm:gpt-4o", "--json")
    return ours, grades_of(json.loads(checked), lambda assertion, arm: assertion["now"][arm])


TOOLS = {"promptfoo": promptfoo, "inspect": inspect, "claude": claude, "llm": llm}


def agrees(name: str, lab: Lab) -> bool:
    if VERSIONS[name] not in (version := lab.run(name, "--version")):
        sys.exit(f"{name} must be version {VERSIONS[name]}, and is {version}")
    ours, theirs = TOOLS[name](lab)
    wanted = [(case, arm, number) for case in CASES for arm in ARMS for number in range(WORDED + 1)]
    differing = [key for key in wanted if key not in ours or ours[key] != theirs.get(key)]
    for key in differing:
        case, arm, number = key
        assertion, answer = [*PATTERNS, WORDING][number], ANSWERS[case][ARMS.index(arm)]
        print(f"{assertion} on {answer!r}: the back-test says {ours.get(key)}, and {name} {theirs.get(key)}")
    agreeing, passes = len(wanted) - len(differing), sum(ours.values())
    print(f"{name} {VERSIONS[name]}: {agreeing} of {len(wanted)} grades agree; {passes} are passes.", flush=True)
    return not differing


def main() -> None:
    if len(sys.argv) < 4 or not set(sys.argv[4:]) <= set(TOOLS):
        sys.exit(__doc__)
    binary, path, mock, *names = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        script = Path(scratch, "script.json")
        command = [sys.executable, mock, str(MOCK_PORT), str(Path(scratch, "requests.jsonl")), str(script)]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
            try:
                assert server.stdout and server.stdout.readline(), "the mock did not start"
                serve_model(script)
                results = [
                    agrees(name, Lab(str(Path(binary).resolve()), path, Path(tempfile.mkdtemp(dir=scratch))))
                    for name in names or TOOLS
                ]
            finally:
                server.terminate()
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
