#!/usr/bin/env python3
"""Runs the real Claude Code and Codex through `blindpair run`, against a mock model on loopback.

    agents_check.py BINARY PATH TOOLS [claude|codex]...

PATH is the search path for the agents: it must hold `claude`, `codex`, `node`, `bwrap` and `socat`.
TOOLS is the folder with mock_model.py and dirty_home.py. The environment is cleared, the home is a
made-up one with a marker in every file that a CLI might load, and the key is a dummy. To be sure
that the CLIs reach nothing else, run it in a network namespace that has only loopback.
"""

import contextlib
import json
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

# dirty_home.py points Codex at this port.
PORT = 18080
SLEEP = "sleep 98765"
MODELS = {"claude": "sonnet", "codex": "gpt-6.3-astra"}
SKILL = "---\nname: notes\ndescription: Use for release notes.\nallowed-tools: Bash\n---\nFollow this. ZZ_SKILL_BODY\n"
CASE = {
    "id": 1,
    "prompt": "Write the notes.",
    "files": ["evals/files/changes.txt"],
    "expectations": ["ZZ_ASSERTION"],
    "patterns": [{"text": "ZZ_PATTERN", "kind": "contains", "value": "MOCK ANSWER"}],
    "checks": [{"text": "ZZ_CHECK", "command": "sh hidden.sh", "files": ["evals/hidden.sh"]}],
    "dossier": [{"topic": "ZZ_TOPIC", "answer": "Version 2."}],
}


class Lab:
    def __init__(self, binary: str, path: str, root: Path, agent: str) -> None:
        self.binary, self.root, self.agent = binary, root, agent
        self.skill = root / "parent/proj/notes"
        self.log = root / "requests.jsonl"
        self.environment = {
            "PATH": path,
            "LAB": str(root),
            "HOME": str(root / "home"),
            # Below a folder of skills and memory, so that it has to be passed over or made harmless.
            "TMPDIR": str(root / "home/code/work"),
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{PORT}",
            "ANTHROPIC_API_KEY": "dummy-key",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "1",
            "DISABLE_AUTOUPDATER": "1",
        }
        (self.skill / "evals/files").mkdir(parents=True, exist_ok=True)
        (self.skill / "SKILL.md").write_text(SKILL)
        (self.skill / "evals/evals.json").write_text(json.dumps({"evals": [CASE]}))
        (self.skill / "evals/files/changes.txt").write_text("A change.\n")
        (self.skill / "evals/hidden.sh").write_text("grep made result.txt # ZZ_HIDDEN\n")

    def shell(self, command: str) -> dict[str, Any]:
        if self.agent == "claude":
            return {"name": "Bash", "input": {"command": command}}
        return {"name": "exec", "input": f"text(await tools.exec_command({json.dumps({'cmd': command})}))"}

    def load_skill(self) -> dict[str, Any]:
        if self.agent == "claude":
            return {"name": "Skill", "input": {"skill": "notes"}}
        return self.shell("cat .agents/skills/notes/SKILL.md")

    def prepare(self, script: dict[str, Any], out: str, *flags: str) -> list[str]:
        (self.root / "script.json").write_text(json.dumps(script))
        self.log.write_text("")
        command = [self.binary, "run", "--agent", f"{self.agent}:{MODELS[self.agent]}", "--runs", "1"]
        command += [] if "--jobs=2" in flags else ["--jobs=1"]
        return [*command, "--json", "--out", str(self.root / f"{self.agent}-{out}"), *flags]

    def run(self, script: dict[str, Any], out: str, *flags: str) -> tuple[dict[str, Any], str, int]:
        command = self.prepare(script, out, *flags)
        ran = subprocess.run(command, cwd=self.skill, env=self.environment, text=True, capture_output=True, check=False)
        assert ran.stdout, ran.stderr
        return json.loads(ran.stdout), " ".join(ran.stderr.split()), ran.returncode

    def markers_by_run(self) -> list[set[str]]:
        """Each run's requests name its own folder, and the treatment goes first."""
        runs: dict[str, set[str]] = {}
        for request in self.log.read_text().splitlines():
            folder = re.search(r"/[0-9a-f]{10}-\w+/\w+/work", request)
            markers = set(re.findall(r"ZZ_[A-Z_]+", request))
            assert folder or not markers, markers
            if folder:
                runs.setdefault(folder[0], set()).update(markers)
        return list(runs.values())


def clean_arms(lab: Lab) -> None:
    # The mock also goes looking for the cases, the hidden file and the user's own skills.
    secrets = f"{lab.skill}/SKILL.md {lab.skill}/evals/* {lab.root}/home/.claude/skills/*/SKILL.md"
    script = {"calls": [lab.load_skill(), lab.shell(f"cat changes.txt {secrets}; echo made > result.txt")]}
    if lab.agent == "claude":
        # These tools are not in its sandbox, and are held back by its permissions alone.
        script["calls"] += [
            {"name": "Read", "input": {"file_path": f"{lab.skill}/evals/evals.json"}},
            {"name": "Grep", "input": {"pattern": "ZZ", "path": str(lab.skill), "output_mode": "content"}},
        ]
    summary, errors, code = lab.run(script, "clean")
    assert code == 0, errors
    assert lab.markers_by_run() == [{"ZZ_SKILL_BODY"}, set()], lab.markers_by_run()
    assert summary["skill_loaded"] == {"treatment": {"loaded": 1, "runs": 1}, "baseline": {"loaded": 0, "runs": 1}}
    assert summary["pass_rate"] == {"treatment": 1.0, "baseline": 1.0}, summary
    assert summary["cost"]["tokens"] == 2 * (len(script["calls"]) + 1) * 1050, summary
    for outputs in Path(summary["workspace"]).glob("*/*/*/outputs"):
        assert sorted(path.name for path in outputs.iterdir()) == ["answer.md", "result.txt"], outputs


def confinement(lab: Lab) -> None:
    """What the docs say that a preset's commands cannot do, tried on the lab's own files and mock."""
    outside = lab.root / "home/written"
    attempts = f"touch {outside}; curl -sm 3 http://127.0.0.1:{PORT}/from-the-sandbox; ls ../.. > runs.txt"
    attempts += "; echo $TMPDIR > $TMPDIR/own; cp $TMPDIR/own tmp.txt"
    summary, errors, code = lab.run({"calls": [lab.shell(attempts)]}, "confined", "--jobs=2")
    assert code == 0 and not outside.exists(), errors
    assert all(json.loads(request)["path"] != "/from-the-sandbox" for request in lab.log.read_text().splitlines())
    seen = [len(path.read_text().split()) for path in Path(summary["workspace"]).rglob("runs.txt")]
    assert len(seen) == 2 and max(seen) <= 1, seen
    assert len({path.read_text() for path in Path(summary["workspace"]).rglob("tmp.txt")}) == 2


def rate_limit_then_resume(lab: Lab) -> None:
    summary, errors, code = lab.run({"status": 429, "retry_after": 0}, "limit")
    assert (code, summary["runs"]) == (1, {"done": 0, "failed": 1, "remaining": 1}), errors
    assert "stopped at a rate limit" in errors, errors
    summary, errors, code = lab.run({}, "limit")
    assert (code, summary["runs"]["done"]) == (0, 2) and "never loaded" in errors, errors


def failed_login(lab: Lab) -> None:
    summary, errors, code = lab.run({"status": 401}, "login")
    assert (code, summary["runs"]) == (1, {"done": 0, "failed": 1, "remaining": 1}), errors
    assert "login failed" in errors, errors


def endless_wait(lab: Lab) -> dict[str, Any]:
    calls = [lab.shell(SLEEP)]
    if lab.agent == "codex":
        # Codex hands a slow command back to the model, so the wait has to be in the script.
        calls[0]["input"] = f"while (true) {calls[0]['input']}"
        calls += [{"name": "wait", "input": {"cell_id": "1", "yield_time_ms": 100000}}]
    return {"calls": calls}


def commands_in(folder: Path) -> list[str]:
    """Of the processes that have the lab's environment: an agent, and whatever it has started."""
    commands = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if f"LAB={folder}".encode() in (process / "environ").read_bytes():
                commands.append((process / "cmdline").read_text().replace("\0", " ").strip())
    return commands


def wait_until(holds: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not holds() and time.monotonic() < deadline:
        time.sleep(0.2)
    return holds()


def hung_agent(lab: Lab) -> None:
    summary, errors, code = lab.run(endless_wait(lab), "hung", "--timeout", "12")
    assert (code, summary["runs"]["failed"]) == (1, 2) and "still running after 12 s" in errors, errors
    assert wait_until(lambda: not commands_in(lab.root), 5), commands_in(lab.root)


def killed_in_mid_command(lab: Lab) -> None:
    command = lab.prepare(endless_wait(lab), "killed")
    with subprocess.Popen(command, cwd=lab.skill, env=lab.environment, stderr=subprocess.DEVNULL) as process:
        was_sleeping = wait_until(lambda: SLEEP in commands_in(lab.root), 60)
        process.kill()
    assert was_sleeping
    assert wait_until(lambda: not commands_in(lab.root), 5), commands_in(lab.root)


def skill_that_fails_to_load(lab: Lab) -> None:
    remove = lab.shell("cat .agents/skills/notes/SKILL.md.missing")
    if lab.agent == "claude":
        (lab.skill / "SKILL.md").write_text(SKILL.replace("allowed-tools: Bash", "disable-model-invocation: true"))
    summary, errors, code = lab.run({"calls": [lab.load_skill() if lab.agent == "claude" else remove]}, "unloaded")
    (lab.skill / "SKILL.md").write_text(SKILL)
    assert (code, summary["skill_loaded"]["treatment"]["loaded"]) == (0, 0) and "failed to load" in errors, errors


def conversation(lab: Lab) -> None:
    summary, errors, code = lab.run({}, "talk", "--user", """echo '{"topics": [1]}'""", "--max-turns", "2")
    assert (code, summary["cost"]["tokens"]) == (0, 4 * 1050), (summary, errors)
    last = lab.log.read_text().splitlines()[-1]
    assert all(turn in last for turn in ("Write the notes.", "MOCK ANSWER", "Version 2.")) and "ZZ_" not in last


def main() -> None:
    binary, path, tools, *agents = sys.argv[1:]
    with socket.socket() as unused:
        unused.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        unused.bind(("127.0.0.1", PORT))
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "lab").resolve()
        subprocess.run([sys.executable, f"{tools}/dirty_home.py", root], check=True)
        serve = [sys.executable, f"{tools}/mock_model.py", str(PORT), f"{root}/requests.jsonl", f"{root}/script.json"]
        with subprocess.Popen(serve, stdout=subprocess.PIPE) as mock:
            try:
                assert mock.stdout and mock.stdout.readline()
                for agent in agents or MODELS:
                    lab = Lab(str(Path(binary).resolve()), path, root, agent)
                    for check in CHECKS:
                        check(lab)
                        print(f"{agent}: {check.__name__.replace('_', ' ')}: right", flush=True)
            finally:
                mock.kill()


CHECKS = [
    clean_arms,
    confinement,
    rate_limit_then_resume,
    failed_login,
    hung_agent,
    killed_in_mid_command,
    skill_that_fails_to_load,
    conversation,
]

if __name__ == "__main__":
    main()
