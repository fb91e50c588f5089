#!/usr/bin/env python3
"""Races `dogwatch usage` against ccusage, on 300 MB of made-up logs or on those of a home folder.

Cold is with no index. The logs are in the page cache for every contestant, and are never written to.
CCUSAGE_BIN names ccusage's own binary, so that the time of its Node launcher is not counted.

usage.py [HOME]
"""

from __future__ import annotations

import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from common import DOGWATCH, MB, RaceError

CCUSAGE = os.environ.get("CCUSAGE_BIN", "ccusage")
LOG_BYTES = 300 * MB
ROUNDS = 7
REPLIES_PER_SESSION = 150
FIRST_SESSION_AT = datetime.fromisoformat("2026-01-15T10:00:00+00:00")
CODE = 'fn main() {\n    let name = std::env::args().nth(1);\n    println!("Hello, {name:?}");\n}\n' * 100
TOKEN_KINDS = ("input", "output", "cache_read", "cache_write")

Records = Iterator[dict[str, Any]]


@dataclass
class Reply:
    """One call to a model, and the output of the tool that it ran."""

    id: str
    at: str
    fresh: int
    cached: int
    output: int
    printed: str


@dataclass
class Run:
    seconds: float
    peak_bytes: int
    printed: Any


def replies(session: int) -> Iterator[Reply]:
    dice = random.Random(session)

    for number in range(REPLIES_PER_SESSION):
        at = FIRST_SESSION_AT + timedelta(hours=session, seconds=number * 20)

        yield Reply(
            id=f"{session:05}-{number:03}",
            at=at.strftime("%Y-%m-%dT%H:%M:%S.000Z"),
            fresh=dice.randrange(1, 3_000),
            cached=10_000 + number * 1_000,
            output=dice.randrange(1, 900),
            printed=CODE[: dice.choice([80, 300, 1_500, 6_000])],
        )


def claude_log(session: int, cwd: str) -> Records:
    """A record for each of a reply's three blocks, and one for the tool's result."""
    for reply in replies(session):
        common = {"parentUuid": reply.id, "isSidechain": False, "cwd": cwd, "sessionId": f"s{session}"}
        common |= {"version": "2.1.199", "timestamp": reply.at, "requestId": f"req_{reply.id}"}
        usage = {
            "input_tokens": reply.fresh,
            "cache_read_input_tokens": reply.cached,
            "output_tokens": reply.output,
        }
        message = {"id": f"msg_{reply.id}", "role": "assistant", "model": "claude-opus-4-7", "usage": usage}

        for kind in ("thinking", "text", "tool_use"):
            content = [{"type": kind, "text": reply.printed[:200]}]
            yield {**common, "type": "assistant", "message": {**message, "content": content}}

        result = [{"type": "tool_result", "content": reply.printed}]
        yield {**common, "type": "user", "message": {"role": "user", "content": result}}


def codex_log(session: int, cwd: str) -> Records:
    began = next(replies(session)).at
    yield {"timestamp": began, "type": "session_meta", "payload": {"id": f"s{session}", "cwd": cwd}}
    yield {"timestamp": began, "type": "turn_context", "payload": {"model": "gpt-5.4"}}

    total = {"input_tokens": 0, "cached_input_tokens": 0, "output_tokens": 0, "total_tokens": 0}

    for reply in replies(session):
        prompt = reply.fresh + reply.cached
        last = dict(zip(total, (prompt, reply.cached, reply.output, prompt + reply.output), strict=True))
        total = {kind: total[kind] + last[kind] for kind in total}

        output = {"type": "function_call_output", "call_id": reply.id, "output": reply.printed}
        count = {"type": "token_count", "info": {"total_token_usage": total, "last_token_usage": last}}
        yield {"timestamp": reply.at, "type": "response_item", "payload": output}
        yield {"timestamp": reply.at, "type": "event_msg", "payload": count}


LOGS: dict[str, Callable[[int, str], Records]] = {
    ".claude/projects/app/s{}.jsonl": claude_log,
    ".codex/sessions/2026/01/15/rollout-s{}.jsonl": codex_log,
}


def write_logs(home: Path) -> None:
    written = 0
    session = 0

    while written < LOG_BYTES:
        for name, log in LOGS.items():
            session += 1
            records = log(session, f"/work/app-{session % 9}")
            lines = (json.dumps(record, separators=(",", ":")) + "\n" for record in records)

            path = home / name.format(session)
            path.parent.mkdir(parents=True, exist_ok=True)
            written += path.write_text("".join(lines))


def run(command: list[str], env: dict[str, str]) -> Run:
    with tempfile.TemporaryFile() as output:
        began = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL, env=env)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began

        if status != 0:
            raise RaceError(f"{command[0]} failed")

        output.seek(0)
        return Run(seconds, usage.ru_maxrss * 1024, json.load(output))


def race(home: Path, state: Path) -> dict[str, list[Run]]:
    env = {"HOME": str(home), "PATH": os.environ["PATH"], "TZ": "UTC", "DOGWATCH_STATE_DIR": str(state)}
    ours = [DOGWATCH, "usage", "--by", "day", "--json"]

    # ccusage has a command for Claude Code alone, and it is raced in that form too.
    commands = {"ccusage": [CCUSAGE, "daily", "--json", "--offline"], "cold": ours, "indexed": ours}
    if [folder.name for folder in home.iterdir()] == [".claude"]:
        commands["ccusage claude"] = [CCUSAGE, "claude", "daily", "--json", "--offline"]

    runs: dict[str, list[Run]] = {name: [] for name in commands}

    for _ in range(ROUNDS):
        shutil.rmtree(state, ignore_errors=True)

        for name, command in commands.items():
            runs[name].append(run(command, env))

    return runs


def report(runs: dict[str, list[Run]]) -> None:
    medians = {name: statistics.median(it.seconds for it in its_runs) for name, its_runs in runs.items()}
    to_beat = min(seconds for name, seconds in medians.items() if name.startswith("ccusage"))

    for name, seconds in medians.items():
        peak = max(it.peak_bytes for it in runs[name])
        print(f"{name:14} {seconds:6.3f} s {to_beat / seconds:5.1f} times as fast {peak / MB:5.0f} MB")

    days = runs["indexed"][0].printed
    totals = runs["ccusage"][0].printed["totals"]
    tokens = sum(day[kind] for day in days for kind in TOKEN_KINDS)
    dollars = sum(day["usd"] or day.get("usd_known", 0) for day in days)

    print(f"dogwatch counts {tokens:,} tokens and ${dollars:,.2f}")
    print(f"ccusage counts  {totals['totalTokens']:,} tokens and ${totals['totalCost']:,.2f}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        if len(sys.argv) > 1:
            home = Path(sys.argv[1]).absolute()
        else:
            home = Path(folder, "home")
            write_logs(home)

        report(race(home, Path(folder, "state")))


if __name__ == "__main__":
    main()
