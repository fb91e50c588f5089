"""One launch of a contestant."""

from __future__ import annotations

import json
import math
import os
import shlex
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from common import MARKERS, PATIENCE_S, Result, marker
from contestants import Contestant, Job
from processes import end_descendants
from terminal import Terminal


@dataclass(frozen=True)
class Heat:
    """One launch of a contestant on some jobs."""

    terminal: Terminal
    jobs: Sequence[Job]
    scratch: Path

    def settle(self, seconds: float) -> None:
        """Wait until every job runs, and this much longer."""
        self.terminal.drain_until(self._files("ready"), PATIENCE_S)
        self.terminal.drain(seconds)

    def go(self, seconds: float) -> list[dict[str, float]]:
        """Release the child jobs, and return their reports."""
        (self.scratch / "go").touch()
        self.terminal.drain_until(self._files("json"), seconds + PATIENCE_S)
        return [json.loads(file.read_text()) for file in self._files("json")]

    def _files(self, suffix: str) -> list[Path]:
        return [self.scratch / f"{job.name}.{suffix}" for job in self.jobs]


@contextmanager
def running(contestant: Contestant, jobs: Sequence[Job], work: Path) -> Iterator[Heat]:
    with tempfile.TemporaryDirectory(dir=work) as folder:
        scratch = Path(folder)
        jobs = [Job(name, f"cd {shlex.quote(folder)}; {command}") for name, command in jobs]
        terminal = Terminal(contestant(jobs, scratch), scratch)
        try:
            yield Heat(terminal, jobs, scratch)
        finally:
            end_descendants()
            os.close(terminal.fd)


def delays(phase: str, sent: Mapping[str, float], terminal: Terminal) -> Result:
    """A marker that never shows counts as infinitely late (null in the JSON)."""
    terminal.await_marker(marker(MARKERS - 1))
    late = sorted(1000 * (terminal.seen.get(token, math.inf) - at) for token, at in sent.items())
    result = {f"{phase}_p{percent}_ms": late[math.ceil(MARKERS * percent / 100) - 1] for percent in (50, 99)}
    return result | {f"{phase}_missed": late.count(math.inf)}
