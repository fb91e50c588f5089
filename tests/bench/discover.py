#!/usr/bin/env python3
"""Measures `discover` and `replay` on usage.py's 300 MB of logs, ten of whose sessions are live."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

from common import DOGWATCH, MB
from processes import (
    cpu_ms,
    end_descendants,
    isolate,
    memory_mb,
    pids_running,
    switches_by_thread,
)

from usage import run, write_logs

LIVE_SESSIONS = 10
SETTLE_S = 65.0  # The store has its first upkeep after a minute.
QUIET_S = 30.0


def go_live(home: Path) -> None:
    """Gives each of the first of Claude Code's sessions a process, and an entry in its list."""
    registry = home / ".claude/sessions"
    registry.mkdir()

    for log in sorted(home.glob(".claude/projects/app/*.jsonl"))[:LIVE_SESSIONS]:
        pid = subprocess.Popen(["sleep", "600"]).pid
        entry = {"pid": pid, "sessionId": log.stem, "status": "idle"}

        (registry / f"{pid}.json").write_text(json.dumps(entry))


def report_quiet(label: str) -> None:
    time.sleep(SETTLE_S)
    pids = pids_running(os.path.realpath(DOGWATCH))

    cpu_before = cpu_ms(pids)
    wakes_before = sum(switches_by_thread(pids).values())
    time.sleep(QUIET_S)
    share = (cpu_ms(pids) - cpu_before) / (QUIET_S * 1000)
    wakes = (sum(switches_by_thread(pids).values()) - wakes_before) / QUIET_S

    memory = f"{memory_mb(pids, 'VmRSS'):.0f} MB, at most {memory_mb(pids, 'VmHWM'):.0f}"
    print(f"{label:14} {share:.3%} of a core, {wakes:.1f} wake-ups a second, {memory}")


def measure(home: Path) -> None:
    env = {"HOME": str(home), "PATH": os.environ["PATH"], "TZ": "UTC"}

    def dogwatch(*args: str) -> None:
        subprocess.run([DOGWATCH, *args], env=env, cwd=home, check=True, stdout=subprocess.DEVNULL)

    dogwatch("up")
    report_quiet("discover off")

    began = time.perf_counter()
    dogwatch("discover")
    print(f"first look     {time.perf_counter() - began:.2f} s")

    report_quiet("discover on")
    dogwatch("down")

    replay = run([DOGWATCH, "replay", str(home), "--json"], env)
    print(f"replay of all  {replay.seconds:.1f} s, {replay.peak_bytes / MB:.0f} MB")


def main() -> None:
    isolate()

    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        write_logs(home)

        try:
            go_live(home)
            measure(home)
        finally:
            end_descendants()


if __name__ == "__main__":
    main()
