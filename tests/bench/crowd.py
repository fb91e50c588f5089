#!/usr/bin/env python3
"""The supervisor's processor time for 100 agents, and for 1,000. Prints one JSON line per measure.

roomy    each runs three times, on one budget that has room for all
line     the same, on a budget that has room for five runs at a time, so that the rest wait in line
open     each starts a run on one budget, and then all report spend three times
paused   each raises a pause with a timeout, and then all send three metrics
"""

from __future__ import annotations

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

from common import Result
from load import Folder, supervised

SIZES = (100, 1000)
RUNS_EACH = 3
EVENTS_EACH = 3
PATIENCE_S = 600


def config(agents: int, settings: str, limit: float) -> str:
    tables = (f"[agents.a{number}]\nbudgets = ['b']\n{settings}\n" for number in range(agents))
    return f"[budgets.b]\nper_day = {limit}\n" + "".join(tables)


def cpu_seconds(folder: Folder) -> float:
    """What the supervisor has used so far, without its children."""
    pid = json.loads(folder.sh("dogwatch status --json"))["supervisor"]["pid"]
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def run_all(agents: int, limit: float) -> float:
    """Each run reserves a dollar, and spends a millionth."""
    command = json.dumps(["echo", json.dumps({"type": "spend", "amount": 0.000001})])
    settings = f"command = {command}\ncost = 1\nmax_runs = {RUNS_EACH}\nbackoff = '1ms'"
    deadline = time.monotonic() + PATIENCE_S

    with supervised(config(agents, settings, limit)) as folder:
        while folder.stored("SELECT count(*) FROM runs WHERE ended_at NOT NULL") < RUNS_EACH * agents:
            assert time.monotonic() < deadline, "the runs did not end"
            time.sleep(0.2)
        return cpu_seconds(folder)


def emit_singly(agents: int, first: dict[str, object], then: dict[str, object]) -> float:
    """Each event has an `emit` of its own, as it has from agents that know nothing of each other."""
    with supervised(config(agents, "pause_timeout = '1h'", 1e6)) as folder:
        for event in [first] + [then] * EVENTS_EACH:
            folder.sh(
                f"for n in $(seq 0 {agents - 1}); do dogwatch emit --agent a$n '{json.dumps(event)}'; done"
            )
        return cpu_seconds(folder)


MEASURES: dict[str, Callable[[int], float]] = {
    "roomy": lambda agents: run_all(agents, limit=1e6),
    "line": lambda agents: run_all(agents, limit=5.5),
    "open": lambda agents: emit_singly(
        agents, {"type": "step", "tool": "read"}, {"type": "spend", "amount": 0.01}
    ),
    "paused": lambda agents: emit_singly(
        agents, {"type": "pause", "resume_token": "t"}, {"type": "metric", "name": "m", "add": 1}
    ),
}


def measure(name: str) -> Result:
    few, many = (MEASURES[name](agents) for agents in SIZES)
    return {f"cpu_{SIZES[0]}_s": few, f"cpu_{SIZES[1]}_s": many, "ratio": many / few}


if __name__ == "__main__":
    for name in sys.argv[1:] or MEASURES:
        figures = {key: round(value, 2) for key, value in measure(name).items()}
        print(json.dumps({"measure": name} | figures), flush=True)
