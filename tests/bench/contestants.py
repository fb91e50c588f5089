"""How each contestant is started."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from common import DOGWATCH, PEERS
from processes import pids_running, program


class Job(NamedTuple):
    """A named `sh` command. The first job of a list must be the one on screen."""

    name: str
    command: str


@dataclass(frozen=True)
class Launch:
    """How to start a contestant.

    The started process always counts toward CPU and memory. `extra_pids` is called
    once the jobs run, and names its other processes (a server, a daemon), never jobs.
    """

    argv: Sequence[str]
    env: Mapping[str, str] = field(default_factory=dict)
    extra_pids: Callable[[], Sequence[int]] = tuple


Contestant = Callable[[Sequence[Job], Path], Launch]


def dogwatch(jobs: Sequence[Job], scratch: Path) -> Launch:
    """An agent per job, default settings; the console starts its own supervisor."""
    binary = program(DOGWATCH)
    config = scratch / "dogwatch.toml"
    config.write_text("".join(f"[agents.{job.name}]\ncommand = {json.dumps(job.command)}\n" for job in jobs))
    return Launch(
        [binary, "--agent", jobs[0].name],
        env={"DOGWATCH_CONFIG": str(config), "DOGWATCH_STATE_DIR": str(scratch / "state")},
        extra_pids=partial(pids_running, binary),
    )


def bare(jobs: Sequence[Job], scratch: Path) -> Launch:
    """No supervisor: the floor set by the pty and this harness."""
    hidden = [f"({job.command}) 2>&1 | cat >/dev/null &" for job in jobs[1:]]
    return Launch(["sh", "-c", "\n".join([*hidden, f"({jobs[0].command}) &", "wait"])])


def tmux(jobs: Sequence[Job], scratch: Path) -> Launch:
    """A window per job."""
    binary = program("tmux")
    argv = [binary, "-S", str(scratch / "tmux.sock"), "-f", os.devnull]
    argv += ["new-session", "-n", jobs[0].name, jobs[0].command]
    for job in jobs[1:]:
        argv += [";", "new-window", "-d", "-n", job.name, job.command]
    return Launch(argv, extra_pids=partial(pids_running, binary))


def mprocs(jobs: Sequence[Job], scratch: Path) -> Launch:
    """The native binary from the npm package, without its Node launcher."""
    builds = sorted(PEERS.glob(f"npm/node_modules/mprocs/*linux-{os.uname().machine}*/mprocs"))
    binary = program(builds[-1] if builds else "mprocs")
    config = scratch / "mprocs.yaml"
    config.write_text(json.dumps({"procs": {job.name: {"shell": job.command} for job in jobs}}))
    return Launch([binary, "--config", str(config)], extra_pids=partial(pids_running, binary))


CONTESTANTS: dict[str, Contestant] = {
    "dogwatch": dogwatch,
    "bare": bare,
    "tmux": tmux,
    "mprocs": mprocs,
}
