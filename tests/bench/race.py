#!/usr/bin/env python3
"""Race terminal process supervisors in a 160x48 pty (Linux, Python 3.11, pyte, unshare, ip).

    race.py -c dogwatch tmux -m flood idle --runs 3

Prints one JSON line per contestant, measure and run. MB is 10**6 bytes.

  flood    the watched child cats 100 MB to stderr, timed inside the child
  latency  a child's write to stderr -> on the screen; quiet, then beside 4 floods
  pause    the same for a pause; quiet, then beside 4 floods and an event storm
  idle     CPU, context switches, RSS, PSS and terminal bytes over 10 s, 20 sleeping children
  start    exec -> the child's first output on the screen, median of 5 launches

While a clock runs, the harness only reads the pty, stamps each chunk and answers
terminal queries. Chunks are replayed through pyte afterwards, so emulation is never timed.

The script moves itself to a loopback-only network namespace, gives each launch a
throw-away HOME, and adopts daemons as a subreaper, so that it can end them all by pid.

DOGWATCH_BIN names our binary. Peers are looked for on PATH; mprocs (npm prefix `npm`)
first under the folder RACE_PEERS. A contestant is one function.
"""

from __future__ import annotations

import argparse
import json
import math
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from children import child_job, log_file, sleeper_job
from common import (
    FLOOD_LIMIT_S,
    IDLE_CHILDREN,
    IDLE_S,
    LOAD_CHILDREN,
    LOAD_S,
    MARKERS,
    MB,
    PAUSES_S,
    START_LAUNCHES,
    RaceError,
    Result,
    marker,
)
from contestants import CONTESTANTS, Contestant, Job, Launch
from heat import delays, running
from processes import cpu_ms, isolate, memory_mb, proportional_mb, switches_by_thread


def pipe(jobs: Sequence[Job], scratch: Path) -> Launch:
    """The flood's floor: stderr through a pipe to `cat >/dev/null`."""
    return Launch(["sh", "-c", f"({jobs[0].command}) 2>&1 | cat >/dev/null"])


def mb_per_s(report: Mapping[str, float]) -> float:
    return report["bytes"] / MB / (report["end"] - report["start"])


def measure_flood(contestant: Contestant, work: Path) -> Result:
    jobs = [child_job("flood", "flood", log_file(work), FLOOD_LIMIT_S, "once")]
    with running(pipe, jobs, work) as heat:
        heat.settle(0)
        [floor] = heat.go(FLOOD_LIMIT_S)
    with running(contestant, jobs, work) as heat:
        heat.settle(0.5)
        terminal, pids = heat.terminal, heat.terminal.pids()
        cpu_before = cpu_ms(pids)
        [report] = heat.go(FLOOD_LIMIT_S)
        terminal.forget_before(report["end"])
        shown = terminal.await_marker(marker(MARKERS))
        return {
            "mb_s": mb_per_s(report),
            "floor_mb_s": mb_per_s(floor),
            "written_mb": report["bytes"] / MB,
            "last_line_lag_ms": 1000 * (shown - report["end"]),  # Exposes a hidden backlog.
            "cpu_ms": cpu_ms(pids) - cpu_before,
            "peak_rss_mb": memory_mb(pids, "VmHWM"),
            "terminal_mb": terminal.bytes_read / MB,
        }


def measure_latency(contestant: Contestant, work: Path) -> Result:
    floods = [child_job(f"noise{n}", "flood", log_file(work), LOAD_S, "loop") for n in range(LOAD_CHILDREN)]
    result: Result = {}
    for phase, others in (("quiet", []), ("loaded", floods)):
        with running(contestant, [child_job("markers", "markers"), *others], work) as heat:
            heat.settle(0.5)
            sent, *reports = heat.go(LOAD_S)
            result |= delays(phase, sent, heat.terminal)
        if reports:  # Low latency is cheap if the floods are simply left unread.
            result["load_mb_s"] = sum(map(mb_per_s, reports))
    return result


def measure_pause(contestant: Contestant, work: Path) -> Result:
    """For dogwatch alone: from an agent's write to the card on the screen."""
    load = [child_job(f"noise{n}", "flood", log_file(work), PAUSES_S, "loop") for n in range(LOAD_CHILDREN)]
    result: Result = {}
    for phase, others in (("quiet", []), ("loaded", [*load, child_job("storm", "storm", PAUSES_S)])):
        with running(contestant, [child_job("pauses", "pauses"), *others], work) as heat:
            heat.settle(0.5)
            sent, *reports = heat.go(PAUSES_S)
            result |= delays(phase, sent, heat.terminal)
        if reports:
            storm = reports.pop()
            result["events_s"] = storm["events"] / (storm["end"] - storm["start"])
            result["load_mb_s"] = sum(map(mb_per_s, reports))
    return result


def measure_idle(contestant: Contestant, work: Path) -> Result:
    jobs = [sleeper_job(f"idle{n:02}", "waiting") for n in range(IDLE_CHILDREN)]
    with running(contestant, jobs, work) as heat:
        heat.settle(2.0)
        terminal, pids = heat.terminal, heat.terminal.pids()
        cpu, switches, written = cpu_ms(pids), switches_by_thread(pids), terminal.bytes_read
        terminal.drain(IDLE_S)
        return {
            "cpu_ms": cpu_ms(pids) - cpu,
            "context_switches": sum(
                count - switches.get(tid, 0) for tid, count in switches_by_thread(pids).items()
            ),
            "rss_mb": memory_mb(pids, "VmRSS"),
            "pss_mb": proportional_mb(pids),
            "terminal_bytes": terminal.bytes_read - written,
            "processes": len(pids),
        }


def measure_start(contestant: Contestant, work: Path) -> Result:
    times = []
    for _ in range(START_LAUNCHES):
        with running(contestant, [sleeper_job("hello", marker(0))], work) as heat:
            shown = heat.terminal.await_marker(marker(0))
            if shown == math.inf:
                raise heat.terminal.error("the child's output never showed")
            times.append(1000 * (shown - heat.terminal.started))
    return {"ms": statistics.median(times), "min_ms": min(times), "max_ms": max(times)}


MEASURES: dict[str, Callable[[Contestant, Path], Result]] = {
    "flood": measure_flood,
    "latency": measure_latency,
    "pause": measure_pause,
    "idle": measure_idle,
    "start": measure_start,
}


def machine_busy_s() -> float:
    """CPU seconds used on this machine by anything but us and our ended children."""
    user, nice, system, _, _, irq, softirq, steal = map(int, Path("/proc/stat").read_text().split()[1:9])
    busy = (user + nice + system + irq + softirq + steal) / os.sysconf("SC_CLK_TCK")
    return busy - sum(os.times()[:4])


def record(name: str, measure: str, work: Path) -> dict[str, Any]:
    line: dict[str, Any] = {"contestant": name, "measure": measure}
    started, busy = time.monotonic(), machine_busy_s()
    try:
        for key, value in MEASURES[measure](CONTESTANTS[name], work).items():
            line[key] = None if math.isinf(value) else round(value, 2)
    except (RaceError, OSError) as error:
        line["error"] = str(error)
    wall = time.monotonic() - started
    other_cores = max(0.0, machine_busy_s() - busy) / wall
    return line | {"wall_s": round(wall, 1), "other_load_cores": round(other_cores, 2)}


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("-c", "--contestants", nargs="+", choices=CONTESTANTS, required=True)
    parser.add_argument("-m", "--measures", nargs="+", choices=MEASURES, default=list(MEASURES))
    parser.add_argument("--runs", type=int, default=1)
    args = parser.parse_args()
    isolate()
    failed = False
    with tempfile.TemporaryDirectory(prefix="race-") as work:
        for run in range(1, args.runs + 1):  # Interleaved, so that drift hits all alike.
            for measure in args.measures:
                for name in args.contestants:
                    if measure == "pause" and name != "dogwatch":
                        continue
                    line = record(name, measure, Path(work)) | {"run": run}
                    failed |= "error" in line
                    print(json.dumps(line), flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
