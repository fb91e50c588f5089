"""The real Codex: its sub-agents, prompts, sandbox, errors, flags and running totals."""

import json
import re
import subprocess
import sys
import time

import agents
import pytest
from harness import HERE

QUESTION = {
    "id": "colour",
    "header": "Colour",
    "question": "Which colour?",
    "options": [{"label": label, "description": label} for label in ("Red", "Blue")],
}


def prepare(home, script, settings="", tables=""):
    """Returns the user's config.toml, which has these settings and tables too."""
    agents.codex(home, home.script(script))
    config = home.path / ".codex/config.toml"
    config.write_text(f"{settings}\n{config.read_text()}\n{tables}")
    subprocess.run(["git", "init", "-q", home.project], env=home.env, check=True)
    return config


def start(home, *args):
    home.ok("run", "codex", "GO", "--detach", "--", *args)


def events_of(home, kind):
    return [event for event in home.events() if event["type"] == kind]


def test_exec_resume_books_each_runs_own_share(home):
    prepare(home, {})
    resume = ["run", "codex-exec", "GO", "--wait", "--", "resume", "--last", "--model", "other-model"]

    home.ok(*resume)
    home.ok(*resume)
    home.ok("down")
    home.ok(*resume)

    home.ended_run(2)
    runs = home.status()["runs"]
    assert [run["spend"]["tokens"] for run in runs] == [1250, 1250, 1250]
    assert len({run["session"] for run in runs}) == 1
    assert {spend["model"] for spend in events_of(home, "spend")} == {"other-model"}
