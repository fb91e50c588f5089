#!/usr/bin/env python3
"""Gives the processor time and peak memory of `dogwatch replay` on made-up logs, under a 1 GiB cap.

Each kind of log is replayed at its usual size and at ten times that. Linear work takes ten times as long.

replay.py [KIND...]
"""

from __future__ import annotations

import json
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from typing import Any

from common import DOGWATCH, MB

MEMORY_CAP = 1 << 30
FIRST_EVENT_AT = 1_768_471_200
EVENT_GAP_S = 5

Events = Iterator[dict[str, Any]]


def findings(count: int) -> Events:
    """A queue that fills, and is then worked off."""
    for number in range(count):
        yield {"type": "finding", "id": f"f{number}", "action": "fix", "priority": number % 7}

    for number in range(count):
        yield {"type": "finding", "id": f"f{number}", "state": "failed" if number % 9 == 0 else "done"}


def reports(count: int) -> Events:
    """Findings that go round and round, and are only ever reported."""
    for _ in range(4):
        for number in range(count):
            yield {"type": "finding", "id": f"f{number}", "state": "reported"}
        yield {"type": "result", "ok": True}


def agents(count: int) -> Events:
    for number in range(count * 10):
        agent = f"agent-{number % count}"
        yield {"type": "step", "agent": agent, "tool": "shell", "input": f"make {number}"}
        yield {"type": "metric", "agent": agent, "name": "built", "value": number}


def pauses(count: int) -> Events:
    """Each pause stays open for the next 200."""
    for number in range(count):
        yield {"type": "pause", "resume_token": number, "message": "Deploy?"}
        yield {"type": "pause_closed", "resume_token": number - 200}


def runs(count: int) -> Events:
    for number in range(count):
        yield {"type": "step", "tool": "shell", "input": f"make {number}"}
        yield {"type": "spend", "amount": 0.01, "unit": "usd"}
        yield {"type": "result", "ok": number % 5 != 0}


def metrics(count: int) -> Events:
    for number in range(count):
        yield {"type": "metric", "name": f"m{number % 200}", "value": number}


def steps(count: int) -> Events:
    """A long log, of 4 KB to a line."""
    for number in range(count):
        yield {"type": "step", "tool": "shell", "input": f"make {number}", "output": "a line\n" * 500}


USUAL_SIZES: dict[Callable[[int], Events], int] = {
    findings: 2_000,
    reports: 1_000,
    agents: 200,
    pauses: 2_000,
    runs: 2_000,
    metrics: 5_000,
    steps: 2_000,
}


def write_log(path: str, events: Events) -> None:
    with open(path, "w") as log:
        for place, event in enumerate(events):
            print(json.dumps({"ts": FIRST_EVENT_AT + place * EVENT_GAP_S, **event}), file=log)


def cap_memory() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))


def measure(events: Events) -> str:
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "log.jsonl")
        write_log(path, events)

        replay = subprocess.Popen(
            [DOGWATCH, "replay", path, "--json"],
            stdout=subprocess.DEVNULL,
            env={"HOME": folder},
            preexec_fn=cap_memory,
        )
        _, status, usage = os.wait4(replay.pid, 0)
        log_bytes = os.path.getsize(path)

    if status != 0:
        return "failed"

    seconds = usage.ru_utime + usage.ru_stime
    return f"{log_bytes / MB:5.1f} MB of log in {seconds:6.2f} s and {usage.ru_maxrss / 1000:4.0f} MB"


def main() -> None:
    wanted = sys.argv[1:]

    for kind, usual in USUAL_SIZES.items():
        if wanted and kind.__name__ not in wanted:
            continue

        for count in (usual, usual * 10):
            print(f"{count:6} {kind.__name__:8} {measure(kind(count))}", flush=True)


if __name__ == "__main__":
    main()
