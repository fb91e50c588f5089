#!/usr/bin/env python3
"""dogwatch under bulk loads. Prints one JSON line per measure.

emit    300,000 events with UUID ids through `emit`, stored; beside `jq -c .` on the same file
open    `up` and `status` on 5 million stored events; beside an empty store
memory  the supervisor's RSS after a usual load, and after ten times that; the store after pruning
"""

from __future__ import annotations

import json
import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from common import DOGWATCH, MB, Result
from processes import memory_mb

RUNS = 5


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        (path / "dogwatch").symlink_to(DOGWATCH)
        self.env = {"PATH": f"{path}:{os.defpath}", "HOME": str(path)}
        self.env |= {"DOGWATCH_STATE_DIR": str(path), "DOGWATCH_CONFIG": str(path / "config.toml")}

    def sh(self, line: str) -> bytes:
        return subprocess.check_output(line, shell=True, env=self.env, cwd=self.path)

    def seconds(self, line: str) -> float:
        start = time.monotonic()
        self.sh(line)
        return time.monotonic() - start

    def write_events(self, count: int) -> None:
        with (self.path / "events").open("w") as file:
            for number in range(count):
                event = {"type": "step", "tool": "read", "input": f"src/{number}.rs", "output": "ok"}
                print(json.dumps(event | {"event_id": str(uuid.uuid4())}), file=file)

    def stored(self, sql: str) -> int:
        with closing(sqlite3.connect(f"file:{self.path}/dogwatch.db?mode=ro", uri=True)) as db:
            return int(db.execute(sql).fetchone()[0])


@contextmanager
def supervised(config: str = "") -> Iterator[Folder]:
    with tempfile.TemporaryDirectory(prefix="load-") as path:
        folder = Folder(Path(path))
        (folder.path / "config.toml").write_text(config)
        folder.sh("dogwatch up")
        try:
            yield folder
        finally:
            folder.sh("dogwatch down 2>&1 || true")


def measure_emit() -> Result:
    count = 300_000
    with supervised() as folder:
        folder.write_events(count)
        pairs = [
            (
                folder.seconds(f"dogwatch emit --agent a{run} <events"),
                folder.seconds("jq -c . <events >/dev/null"),
            )
            for run in range(RUNS)
        ]
        assert folder.stored("SELECT count(*) FROM events WHERE json LIKE '%\"step\"%'") == RUNS * count
    ours, jq = (statistics.median(times) for times in zip(*pairs, strict=True))
    return {"events_s": count / ours, "jq_events_s": count / jq}


def measure_open() -> Result:
    with supervised() as empty, supervised() as full:
        full.write_events(500_000)
        for _ in range(10):
            full.sh("dogwatch emit <events")
        times: list[list[float]] = [[], []]
        for _ in range(3 * RUNS):
            for folder, own in zip((empty, full), times, strict=True):
                folder.sh("dogwatch down")
                own.append(1000 * folder.seconds("dogwatch up && dogwatch status"))
        events = full.stored("SELECT count(*) FROM events")
    return {"events": events, "empty_ms": statistics.median(times[0]), "full_ms": statistics.median(times[1])}


def measure_memory() -> Result:
    result: Result = {}
    with supervised('retention = "5s"') as folder:
        pid = json.loads(folder.sh("dogwatch status --json"))["supervisor"]["pid"]
        folder.write_events(300_000)
        for tenth in range(1, 11):
            folder.sh(
                "dogwatch run --wait --name flood -- sh -c 'yes a line of stderr | head -c 100000000 >&2'"
            )
            folder.sh("dogwatch emit <events")
            folder.sh("for run in $(seq 1000); do dogwatch run --wait --name brief -- true || exit; done")
            if tenth in (1, 2, 5, 10):
                result[f"rss_{tenth}x_mb"] = memory_mb([pid], "VmRSS")
                result[f"heap_{tenth}x_mb"] = memory_mb([pid], "RssAnon")
                result[f"store_{tenth}x_mb"] = (folder.path / "dogwatch.db").stat().st_size / MB
    return result


MEASURES: dict[str, Callable[[], Result]] = {
    "emit": measure_emit,
    "open": measure_open,
    "memory": measure_memory,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or MEASURES:
        figures = {key: round(value, 1) for key, value in MEASURES[name]().items()}
        print(json.dumps({"measure": name} | figures), flush=True)
