#!/usr/bin/env python3
"""Runs every command of the first release under that release and under this checkout, and compares.

    scripts/compare_releases.py [OLD_BINARY NEW_BINARY]

With no arguments it builds both. Every old flag must still exist. Every command must exit alike, and
every JSON field of the old release must have the same value in the new. Then files pass between the
two, as they do when a team upgrades at different times.
"""

import csv
import io
import json
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

FIRST_RELEASE = "a00b84c"
ROOT = Path(__file__).resolve().parent.parent
CASES = 9

# Results that were wrong in the first release, by the path of their field. docs/upgrading.md has each.
CORRECTED = [".conclusion", ".more_items", ".draft.text"]

JUDGE = """case $(grep -m1 -oE 'A (sound|shaky) answer') in *sound*) s=left;; *) s=right;; esac
cat >/dev/null; echo "{\\"choice\\": \\"$s\\"}"
"""
GRADER = """if grep -q 'A sound'; then p=true; else p=false; fi; cat >/dev/null; echo "{\\"passed\\": $p}"
"""


@dataclass(frozen=True)
class Outcome:
    code: int
    output: str
    errors: str


@dataclass
class User:
    """One binary at work in one folder, with a record of all that it was asked."""

    binary: Path
    folder: Path
    outcomes: list[tuple[str, Outcome]] = field(default_factory=list)

    def run(self, line: str) -> Outcome:
        command = [str(self.binary), *shlex.split(line)]
        done = subprocess.run(
            command, cwd=self.folder, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
        )
        outcome = Outcome(done.returncode, done.stdout.replace(str(self.folder), "."), done.stderr)
        self.outcomes.append((line, outcome))
        return outcome

    def must(self, line: str) -> str:
        outcome = self.run(line)
        if outcome.code != 0:
            sys.exit(f"{self.binary} {line}: exit {outcome.code}\n{outcome.errors}")
        return outcome.output

    def review(self, session: str, reviewer: str) -> None:
        pairs = map(json.loads, self.must(f"pairs {session} --as {reviewer}").splitlines())
        answers = [marks(pair) if "assertions" in pair else verdict(pair, reviewer) for pair in pairs]
        write_lines(self.folder / "answers.jsonl", answers)
        self.must(f"submit {session} --as {reviewer} answers.jsonl")


def write_lines(path: Path, rows: list[Any]) -> None:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def sound_side(pair: Any) -> tuple[str, str]:
    """The treatment's side, then the other."""
    return ("left", "right") if "sound" in pair["left"][0]["text"] else ("right", "left")


def verdict(pair: Any, reviewer: str) -> Any:
    sound, shaky = sound_side(pair)
    dissents = reviewer == "ben" and "question 2" in pair["task"]
    flaws = [
        {"side": shaky, "quote": "shaky answer", "note": "Gives no reason at all", "serious": True},
        {"side": sound, "quote": "with more", "note": "Pads out the answer"},
    ]
    return {"pair": pair["pair"], "choice": shaky if dissents else sound, "guess": sound, "flaws": flaws}


def marks(pair: Any) -> Any:
    sound, shaky = sound_side(pair)
    given = [
        {"assertion": assertion["id"], "side": side, "passed": side == sound}
        for assertion in pair["assertions"]
        for side in (sound, shaky)
    ]
    return {"pair": pair["pair"], "marks": given}


def make_user(binary: Path, folder: Path) -> User:
    folder.mkdir()
    outputs = {"with_skill": "A sound answer to {}, with more detail.", "without_skill": "A shaky answer to {}."}
    runs = [
        {
            "case": f"case-{case}",
            "arm": arm,
            "prompt": f"Answer question {case}.",
            "output": output.format(case),
            "grades": [{"text": "Is right", "passed": arm == "with_skill" or case % 3 == 0}],
            "tokens": 100 + case * len(arm),
        }
        for case in range(CASES)
        for arm, output in outputs.items()
    ]
    write_lines(folder / "runs.jsonl", runs)
    write_lines(folder / "worse.jsonl", [{**run, "output": "A shaky answer."} for run in runs])
    cases = [{"id": f"case-{case}", "prompt": f"Answer question {case}.", "assertions": []} for case in range(CASES)]
    write_lines(folder / "evals.json", [{"skill_name": "answers", "evals": cases}])
    (folder / "judge.sh").write_text(JUDGE)
    (folder / "grader.sh").write_text(GRADER)
    (folder / "judge.csv").write_text("case,run,winner\ncase-0,1,with_skill\ncase-1,1,tie\n")
    (folder / "brief.md").write_text("Look for missing reasons.\n")
    shutil.copy(ROOT / "examples/labels.csv", folder)
    return User(binary, folder)


NEW = "new runs.jsonl --name s --reviewers ana,ben --seed 1"
RESULTS = [
    "report s --format json",
    "export s verdicts --format jsonl",
    "export s flaws --format jsonl",
    "export s lift --format jsonl",
    "export s verdicts",
    "export s flaws",
    "export s lift",
    "findings s --json",
]


def whole_loop(user: User) -> None:
    user.must("new runs.jsonl --dry-run --seed 1 --json")
    user.must(f"{NEW} --json")
    user.must(
        "new runs.jsonl --name t --treatment with_skill --baseline without_skill --cases evals.json --hide detail "
        "--show-expected --brief brief.md --attach brief.md --sample 3 --min-flaws 3 --no-guess --seed 2 --json"
    )
    for refused in [NEW, "new", "new missing.jsonl", "report s", "unblind s", "pairs s --as nobody", "review s"]:
        user.run(refused)
    user.review("s", "ana")
    user.must("status s --json")
    user.must("pack s --for ben --out ben.blindpair")
    user.review("ben.blindpair", "ben")
    user.must("collect s ben.blindpair")
    user.must("invite s cy --splits")
    user.review("s", "cy")
    user.must("judge s --name j --command 'sh judge.sh' --jobs 2 --timeout 60 --max-reply 1000")
    user.must("judge s --name k --from judge.csv")
    user.must("checklist s")
    user.review("s", "ana")
    user.review("s", "ben")
    user.must("unblind s --force")
    for line in [
        *RESULTS,
        "report s --all",
        "report s --format markdown",
        "report s --out report.html",
        "assertions add s --text Sound --contains sound --json",
        "assertions add s --text Firm --not-regex 'shak(y|ing)' --case case-1 --files '*' --json",
        "assertions add s --text 'Gives a reason' --json",
        "assertions test s --command 'sh grader.sh'",
        "assertions list s --json",
        "assertions check s runs.jsonl --command 'sh grader.sh' --json",
        "assertions write s --to evals.json --only 1 --yes",
        "assertions remove s 3",
        "agree labels.csv --humans first,second --judges judge --case case --threshold 0.8 --json",
        "demo --auto",
        "completions bash",
        "notices",
    ]:
        user.must(line)
    for gated in ["assertions check s worse.jsonl --json", "report s --gate j", "report s --gate j --threshold 0.5"]:
        user.run(gated)


def parse(line: str, output: str) -> Any:
    """What a script would read from this output. Text for people is not compared."""
    if "json" in line.replace(".json", "") or line.startswith("pairs"):
        return json.loads(output) if output.startswith("{\n") else [json.loads(row) for row in output.splitlines()]
    if line.startswith("export"):
        return list(csv.DictReader(io.StringIO(output)))
    return None


def differences(path: str, old: Any, new: Any) -> Iterator[str]:
    if any(path.endswith(corrected) for corrected in CORRECTED):
        return
    if isinstance(old, dict) and (old.get("reviewer") == "cy" or "--as cy" in path):
        # A tie-breaker's sides are drawn without the session's seed.
        old = {name: value for name, value in old.items() if name not in ("left", "right")}
    if isinstance(old, dict) and isinstance(new, dict):
        for name, value in old.items():
            yield from differences(f"{path}.{name}", value, new.get(name, "(missing)"))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for old_item, new_item in zip(old, new, strict=True):
            yield from differences(path, old_item, new_item)
    elif old != new and not is_time(old):
        yield f"{path}: {old!r:.200} is now {new!r:.200}"


def is_time(value: Any) -> bool:
    return isinstance(value, str) and re.match(r"\d{4}-\d\d-\d\d[T ]\d\d:", value) is not None


def compare(line: str, old: Outcome, new: Outcome) -> Iterator[str]:
    if old.code != new.code:
        yield f"{line}: exit {old.code} is now {new.code}"
    else:
        yield from dict.fromkeys(differences(f"{line}: ", parse(line, old.output), parse(line, new.output)))


def lost_flags(old: User, new: User, command: str = "") -> Iterator[str]:
    old_help, new_help = old.must(f"{command} --help"), new.must(f"{command} --help")
    for flag in re.findall(r"(?m)^ +(?:-\w, )?(--[\w-]+)", old_help):
        if not re.search(rf"{flag}\s", new_help):
            yield f"{command} has lost {flag}"
    for name in re.findall(r"(?m)^  ([a-z]+)  ", old_help):
        if name != "help":
            yield from lost_flags(old, new, f"{command} {name}")


def mixed_versions(old: User, new: User) -> Iterator[str]:
    """Both work in one folder."""
    old.must(NEW)
    old.must("pack s --for ana --out ana.blindpair")
    old.must("pack s --for ben --out ben.blindpair")
    new.must("status s --json")
    new.review("ana.blindpair", "ana")
    old.must("collect s ana.blindpair")
    old.review("ben.blindpair", "ben")
    new.must("collect s ben.blindpair")
    new.must("unblind s")
    verdicts = new.must("export s verdicts --format jsonl").splitlines()
    if len(verdicts) != 2 * CASES:
        yield f"{len(verdicts)} verdicts came through both releases, not {2 * CASES}"

    new.must("new runs.jsonl --name newer --reviewers ana")
    new.must("pack newer --out newer.blindpair")
    old.review("newer.blindpair", "ana")
    new.must("collect newer newer.blindpair")
    new.must("unblind newer")
    yield from advises_upgrade(old, "status newer")

    old.must("new runs.jsonl --name marked --reviewers ana")
    old.must("pack marked --for ana --out marked.blindpair")
    pair = json.loads(new.must("pairs marked.blindpair").splitlines()[0])
    write_lines(new.folder / "leak.jsonl", [{**verdict(pair, "ana"), "leak": True}])
    if "Tell the organiser" not in new.run("submit marked.blindpair leak.jsonl").errors:
        yield "a reviewer is not told that their packet has outgrown the old release"
    yield from advises_upgrade(old, "collect marked marked.blindpair")
    new.must("collect marked marked.blindpair")


def advises_upgrade(old: User, line: str) -> Iterator[str]:
    refusal = old.run(line)
    if refusal.code != 1 or "upgrade" not in refusal.errors.lower():
        yield f"{line}: the old release does not advise an upgrade: {refusal.errors}"


def carried_on(old: User, new: User) -> Iterator[str]:
    """A session is begun by the old release, and taken over by the new after each step in turn."""
    steps: list[Callable[[User], object]] = [
        lambda user: user.must(NEW),
        lambda user: user.review("s", "ana"),
        lambda user: user.must("pack s --for ben --out sessions/ben.blindpair"),
        lambda user: user.review("sessions/ben.blindpair", "ben"),
        lambda user: user.must("collect s sessions/ben.blindpair"),
        lambda user: user.must("judge s --name j --command 'sh judge.sh'"),
        lambda user: user.must("checklist s"),
        lambda user: user.review("s", "ana"),
        lambda user: user.review("s", "ben"),
        lambda user: user.must("unblind s"),
        lambda user: user.must("assertions add s --text Sound --contains sound"),
        lambda user: user.must("assertions add s --text 'Gives a reason'"),
        lambda user: user.must("assertions test s --command 'sh grader.sh'"),
    ]
    results: dict[int, list[Outcome]] = {}
    for taken_over in range(1, len(steps) + 1):
        shutil.rmtree(old.folder / "sessions", ignore_errors=True)
        for number, step in enumerate(steps):
            step(old if number < taken_over else new)
        results[taken_over] = [new.run(line) for line in RESULTS]
    for taken_over, outcomes in results.items():
        for line, expected, found in zip(RESULTS, results[len(steps)], outcomes, strict=True):
            yield from compare(f"{line}, taken over after step {taken_over}", expected, found)


def build(source: Path, binary: Path) -> Path:
    target = ROOT / "target"
    subprocess.run(["cargo", "build", "--locked", "--target-dir", str(target)], cwd=source, check=True)
    return Path(shutil.copy(target / "debug/blindpair", binary))


def build_both(scratch: Path) -> tuple[Path, Path]:
    archive = scratch / "old.tar"
    subprocess.run(["git", "archive", "--output", str(archive), FIRST_RELEASE], cwd=ROOT, check=True)
    shutil.unpack_archive(archive, scratch / "old-source")
    return build(scratch / "old-source", scratch / "old-binary"), build(ROOT, scratch / "new-binary")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        old_binary, new_binary = [Path(path).resolve() for path in sys.argv[1:]] or build_both(scratch)
        old, new = make_user(old_binary, scratch / "old"), make_user(new_binary, scratch / "new")
        whole_loop(old)
        whole_loop(new)
        faults: list[str] = []
        for (line, before), (_, after) in zip(old.outcomes, new.outcomes, strict=True):
            faults += compare(line, before, after)
        compared = len(old.outcomes)

        upgraded = User(new_binary, old.folder)
        for line in RESULTS:
            faults += compare(f"{line}, on the old session", old.run(line), upgraded.run(line))
        faults += lost_flags(old, new)
        team = make_user(old_binary, scratch / "team")
        faults += mixed_versions(team, User(new_binary, team.folder))
        faults += carried_on(team, User(new_binary, team.folder))
    if faults:
        sys.exit("\n".join(faults))
    print(f"{compared} commands agree, old sessions read the same and can be carried on, and packets pass both ways.")


if __name__ == "__main__":
    main()
