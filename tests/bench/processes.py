"""Finding, measuring and ending the processes that the benchmark started."""

from __future__ import annotations

import ctypes
import os
import re
import shutil
import signal
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from common import MB, RaceError


def program(path: str | Path) -> str:
    """The real path of an executable."""
    found = shutil.which(path)
    if found is None:
        raise RaceError(f"{path} is not installed")
    return os.path.realpath(found)


def descendants() -> list[int]:
    """Every process this one started, adopted daemons included."""
    children: dict[int, list[int]] = {}
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        with suppress(OSError):
            children.setdefault(int(stat_fields(pid)[1]), []).append(pid)
    family = [os.getpid()]
    for pid in family:
        family.extend(children.get(pid, ()))
    return family[1:]


def pids_running(binary: str) -> list[int]:
    """Those of our descendants that run `binary`."""
    return [pid for pid in descendants() if os.path.realpath(f"/proc/{pid}/exe") == binary]


def end_descendants() -> None:
    while pids := descendants():
        for pid in pids:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        for pid in pids:
            with suppress(ChildProcessError):
                os.waitpid(pid, 0)


def stat_fields(pid: int) -> list[str]:
    """/proc/PID/stat from the state field on."""
    return Path(f"/proc/{pid}/stat").read_text(errors="replace").rpartition(")")[2].split()


def status_sum(folder: Path, key: str) -> int:
    """The sum of the fields of `folder`/status whose name ends in `key`."""
    return sum(map(int, re.findall(rf"{key}:\s+(\d+)", (folder / "status").read_text())))


def memory_mb(pids: Sequence[int], key: str) -> float:
    return sum(status_sum(Path(f"/proc/{pid}"), key) for pid in pids) * 1024 / MB


def proportional_mb(pids: Sequence[int]) -> float:
    """PSS: a page that several processes share is counted once in all."""
    rollups = "".join(Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in pids)
    return sum(map(int, re.findall(r"^Pss:\s+(\d+)", rollups, re.MULTILINE))) * 1024 / MB


def cpu_ms(pids: Sequence[int]) -> float:
    """CPU time of all threads, past and present, and of helpers that ran and ended."""
    own = sum(time.clock_gettime(~pid << 3 | 2) for pid in pids)  # clock_getcpuclockid(3)
    reaped_ticks = sum(int(ticks) for pid in pids for ticks in stat_fields(pid)[13:15])
    return 1000 * (own + reaped_ticks / os.sysconf("SC_CLK_TCK"))


def switches_by_thread(pids: Sequence[int]) -> dict[str, int]:
    counts = {}
    for pid in pids:
        for task in Path(f"/proc/{pid}/task").iterdir():
            with suppress(OSError):
                counts[task.name] = status_sum(task, "voluntary_ctxt_switches")
    return counts


def isolate() -> None:
    """Restart in a loopback-only network namespace, and adopt orphaned descendants."""
    if os.environ.get("RACE_ISOLATED") != str(os.getpid()):
        os.environ["RACE_ISOLATED"] = str(os.getpid())
        unshare = ["unshare", "-n" if os.geteuid() == 0 else "-rn"]
        shell = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
        os.execvp("unshare", [*unshare, *shell, sys.executable, *sys.argv])
    pr_set_child_subreaper = 36
    if ctypes.CDLL(None, use_errno=True).prctl(pr_set_child_subreaper, 1, 0, 0, 0):
        raise OSError(ctypes.get_errno(), "cannot become a subreaper")
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: sys.exit(128 + received))
