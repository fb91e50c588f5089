#!/usr/bin/env python3
"""Times the end of many runs, each of which has left a child in a session of its own.

endings.py [RUNS...]
"""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from common import DOGWATCH
from processes import end_descendants, isolate, pids_running, stat_fields

AGENT = """[agents.a{number}]
protocol = "text"
command = "(setsid sleep 600 >/dev/null 2>&1 & echo $! >> strays); echo $$ >> roots; exec sleep 600"
"""
POLL_S = 0.02
ONE_BY_ONE_GAP_S = 0.01


class Crowd:
    """A supervisor with so many agents, all of them running."""

    def __init__(self, folder: Path, runs: int) -> None:
        config = folder / "dogwatch.toml"
        config.write_text("".join(AGENT.format(number=number) for number in range(runs)))
        self.places = ["--config", str(config), "--state-dir", str(folder / "state")]
        self.dogwatch("up").wait()

        roots = folder / "roots"
        while not roots.exists() or len(roots.read_text().split()) < runs:
            time.sleep(POLL_S)

        self.roots = list(map(int, roots.read_text().split()))
        self.strays = list(map(int, (folder / "strays").read_text().split()))
        self.supervisor, self.keeper = pids_running(os.path.realpath(DOGWATCH))

    def dogwatch(self, command: str) -> subprocess.Popen[bytes]:
        quiet = subprocess.DEVNULL
        return subprocess.Popen([DOGWATCH, *self.places, command], stdout=quiet, stderr=quiet)

    def down(self) -> None:
        self.dogwatch("down")

    def kill_supervisor(self) -> None:
        os.kill(self.supervisor, signal.SIGKILL)

    def end_at_once(self) -> None:
        for pid in self.roots:
            os.kill(pid, signal.SIGTERM)

    def end_one_by_one(self) -> None:
        for pid in self.roots:
            os.kill(pid, signal.SIGTERM)
            time.sleep(ONE_BY_ONE_GAP_S)


def is_alive(pid: int) -> bool:
    try:
        return stat_fields(pid)[0] != "Z"
    except OSError:
        return False


def read_cpu(seconds: dict[int, float]) -> None:
    """Updates each process's own CPU time. One that has gone keeps its last reading."""
    for pid in seconds:
        with suppress(OSError):
            seconds[pid] = time.clock_gettime(~pid << 3 | 2)  # clock_getcpuclockid(3)


def wait_until_idle(seconds: dict[int, float]) -> None:
    last = None
    while seconds != last:
        last = dict(seconds)
        time.sleep(POLL_S)
        read_cpu(seconds)


def measure(runs: int, end: Callable[[Crowd], None]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        try:
            crowd = Crowd(Path(folder), runs)
            cpu = {crowd.supervisor: 0.0, crowd.keeper: 0.0}
            wait_until_idle(cpu)
            before = dict(cpu)

            began = time.monotonic()
            end(crowd)
            for pid in crowd.roots + crowd.strays:
                while is_alive(pid):
                    time.sleep(POLL_S)
                    read_cpu(cpu)
            took = time.monotonic() - began
            wait_until_idle(cpu)
        finally:
            end_descendants()

    supervisor, keeper = (cpu[pid] - before[pid] for pid in cpu)
    return f"gone in {took:.2f} s; CPU of the supervisor {supervisor:.2f} s, of the keeper {keeper:.2f} s"


def main() -> None:
    isolate()

    for end in (Crowd.down, Crowd.kill_supervisor, Crowd.end_at_once, Crowd.end_one_by_one):
        for runs in map(int, sys.argv[1:] or (100, 1_000)):
            print(f"{end.__name__:16}{runs:6} runs: {measure(runs, end)}", flush=True)


if __name__ == "__main__":
    main()
