#!/usr/bin/env python3
# mypy: disable-error-code="import-not-found"
"""Writes tests/sources/harbor with Harbor's own models, so that every record has Harbor's shape.

    pip install harbor==0.26.0     # needs Python 3.12
    scripts/harbor_job.py

No agent is run: the answers and figures are made up. The jobs' names do not tell which has the skill.
"""

import json
import shutil
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from uuid import UUID

from harbor.models.job.result import JobResult, JobStats
from harbor.models.trajectories import Trajectory
from harbor.models.trial.artifact_manifest import ArtifactManifest
from harbor.models.trial.paths import TrialPaths
from harbor.models.trial.result import TrialResult

ROOT = Path(__file__).resolve().parent.parent / "tests/sources/harbor"
START = datetime(2026, 1, 5, 9, tzinfo=UTC)
USAGE = {"n_input_tokens": 1000, "n_cache_tokens": 200, "n_output_tokens": 50, "cost_usd": 0.25}

Json = dict[str, Any]


def after(seconds: int) -> datetime:
    return START + timedelta(seconds=seconds)


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text + "\n")


def failure(kind: str) -> Json:
    details = {"exception_message": "after 60 seconds", "exception_traceback": "", "occurred_at": after(90)}
    return {"exception_type": kind, **details}


def write_trajectory(agent: Path, question: str, answer: str) -> None:
    call = {"tool_call_id": "c1", "function_name": "Bash", "arguments": {"command": "WITHHELD"}}
    seen = {"results": [{"source_call_id": "c1", "content": "WITHHELD"}]}
    steps: list[Json] = [
        {"source": "system", "message": "WITHHELD"},
        {"source": "user", "message": question},
        {"source": "agent", "message": "WITHHELD", "tool_calls": [call], "observation": seen},
        {"source": "agent", "message": [{"type": "text", "text": answer}], "reasoning_content": "WITHHELD"},
    ]
    trajectory = Trajectory(
        agent={"name": "claude-code", "version": "2"},
        steps=[{"step_id": number, **step} for number, step in enumerate(steps, 1)],
        final_metrics={"total_prompt_tokens": 1000, "total_completion_tokens": 50},
    )
    write(agent / "trajectory.json", json.dumps(trajectory.to_json_dict()))


@dataclass(frozen=True)
class Job:
    name: str
    has_skill: bool

    def trial(self, task: str, **fields: Any) -> Any:
        """Writes a trial's records, and gives its paths."""
        name = f"{task}__{self.name[0] * 7}"
        skills = ["skills/ledger-style"] if self.has_skill else []
        agent = {"name": "claude-code", "model_name": "anthropic/model-1", "skills": skills}
        usual = {
            "id": UUID(int=0),
            "task_name": task,
            "trial_name": name,
            "trial_uri": f"jobs/{self.name}/{name}",
            "task_id": {"path": f"tasks/{task}"},
            "task_checksum": self.name,
            "config": {"task": {"path": f"tasks/{task}"}, "trial_name": name, "agent": agent},
            "agent_info": {"name": "claude-code", "version": "2"},
            "agent_result": USAGE,
            "verifier_result": {"rewards": {"reward": int(self.has_skill)}},
            "started_at": START,
            "agent_execution": {"started_at": after(30), "finished_at": after(42)},
            "finished_at": after(100),
        }
        result = TrialResult(**(usual | fields))
        paths = TrialPaths(ROOT / "jobs" / self.name / name)
        write(paths.result_path, result.model_dump_json())
        return paths

    def write(self) -> None:
        total = 12 if self.has_skill else 21
        paths = self.trial("sum-column")
        write_trajectory(paths.agent_dir, "Sum the column.", f"It is {total}.")
        write(paths.artifacts_dir / "app/total.txt", str(total))
        collected = {"source": "/app/total.txt", "destination": "artifacts/app/total.txt"}
        manifest = ArtifactManifest(entries=[{**collected, "type": "file", "status": "ok"}])
        write(paths.artifacts_dir / "manifest.json", manifest.model_dump_json())

        # A raw stream has no prompt, so that comes from the task's own folder.
        stream = {"type": "result", "subtype": "success", "result": "Lima." if self.has_skill else "Cusco."}
        write(self.trial("raw-stream").agent_dir / "claude-code.txt", f"A line of stderr\n{json.dumps(stream)}")
        write(ROOT / "tasks/raw-stream/instruction.md", "Name Peru's capital.")

        error = failure("VerifierTimeoutError" if self.has_skill else "AgentTimeoutError")
        paths = self.trial("timeout", exception_info=error, verifier_result={"rewards": {"reward": 0}})
        write_trajectory(paths.agent_dir, "Take your time.", "Done.")

        steps = [{"step_name": name, "agent_result": USAGE} for name in ("pick", "describe")]
        paths = self.trial("two-steps", step_results=steps, agent_result=None, agent_execution=None)
        write_trajectory(paths.step_agent_dir("pick"), "Pick a fruit.", "Plum.")
        write_trajectory(paths.step_agent_dir("describe"), "Describe it.", "Sweet." if self.has_skill else "Round.")

        result = JobResult(id=UUID(int=0), started_at=START, n_total_trials=4, stats=JobStats())
        write(ROOT / "jobs" / self.name / "result.json", result.model_dump_json())


if __name__ == "__main__":
    shutil.rmtree(ROOT, ignore_errors=True)
    Job("monday", has_skill=True).write()
    Job("tuesday", has_skill=False).write()
