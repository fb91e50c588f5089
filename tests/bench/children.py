"""The jobs that contestants run. Each child is this file, run as a script."""

from __future__ import annotations

import json
import os
import random
import select
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from common import CHILD_LIFE_S, FLOOD_BYTES, MARKER_GAP_S, MARKERS, marker
from contestants import Job


def child_flood(log: str, seconds: str, mode: str) -> dict[str, float]:
    """Cat the log to stderr ("once" or "loop") for at most `seconds`."""
    written, start = 0, time.monotonic()
    deadline = start + float(seconds)
    while (left := deadline - time.monotonic()) > 0:
        with open(log, "rb") as source:
            cat = subprocess.Popen(["cat"], stdin=source, stdout=sys.stderr)
            ended = os.pidfd_open(cat.pid)
            select.select([ended], [], [], left)
            os.close(ended)
            cat.kill()
            cat.wait()
            written += os.lseek(source.fileno(), 0, os.SEEK_CUR)
        if mode == "once":
            break
    end = time.monotonic()
    os.write(2, f"\n{marker(MARKERS)}\n".encode() if mode == "once" else b"")
    return {"bytes": written, "start": start, "end": end}


def child_markers() -> dict[str, float]:
    """Write the markers to stderr, and say when each was written."""
    sent = {}
    time.sleep(0.3)  # Let any floods get going.
    for token in map(marker, range(MARKERS)):
        time.sleep(random.uniform(*MARKER_GAP_S))
        sent[token] = time.monotonic()
        os.write(2, f"{token}\n".encode())
    return sent


def child_pauses() -> dict[str, float]:
    """Raise a pause for each marker, withdraw it, and say when each was raised."""
    sent = {}
    time.sleep(0.3)
    for token in map(marker, range(MARKERS)):
        time.sleep(random.uniform(0.01, 0.02))
        line = json.dumps({"type": "pause", "resume_token": token, "message": token})
        sent[token] = time.monotonic()
        print(line, flush=True)
        time.sleep(0.06)
        print(json.dumps({"type": "pause_closed", "resume_token": token}), flush=True)
    return sent


def child_storm(seconds: str) -> dict[str, float]:
    """Send events as fast as they are taken."""
    block = b'{"type":"metric","name":"storm","add":1}\n' * 1000
    events, start = 0, time.monotonic()
    while time.monotonic() < start + float(seconds):
        sys.stdout.buffer.write(block)
        events += 1000
    return {"events": events, "start": start, "end": time.monotonic()}


def run_child(name: str, role: str, *args: str) -> None:
    """Report ready, wait for "go", play the role, and save what it returns."""
    roles: dict[str, Callable[..., dict[str, float]]] = {
        "flood": child_flood,
        "markers": child_markers,
        "pauses": child_pauses,
        "storm": child_storm,
    }
    signal.alarm(CHILD_LIFE_S)
    Path(f"{name}.ready").touch()
    while not Path("go").exists():
        time.sleep(0.02)
    Path(f"{name}.part").write_text(json.dumps(roles[role](*args)))
    os.rename(f"{name}.part", f"{name}.json")
    signal.pause()


def child_job(name: str, *role: object) -> Job:
    argv = [sys.executable, os.path.abspath(__file__), name, *map(str, role)]
    return Job(name, f"exec {shlex.join(argv)}")


def sleeper_job(name: str, first_words: str) -> Job:
    return Job(name, f"echo {first_words} >&2; : >{name}.ready; exec sleep {CHILD_LIFE_S}")


def log_file(work: Path) -> Path:
    """100 MB of log lines of about 100 bytes, made on first use."""
    path = work / "flood.log"
    if path.exists():
        return path
    rng = random.Random(0)
    block = "".join(
        f"2026-01-15T10:{n // 600 % 60:02}:{n // 10 % 60:02}.{rng.randrange(1000):03}Z "
        f"{rng.choice(['INFO', 'INFO', 'DEBUG', 'WARN']):5} "
        f"agent::{rng.choice(['planner', 'tools', 'llm', 'http'])} "
        f"{rng.choice(['call finished', 'retrying request', 'read src/main.rs'])} "
        f"id={rng.getrandbits(48):012x} tokens={rng.randrange(9000)} took={rng.randrange(900)}ms\n"
        for n in range(20_000)
    ).encode()
    with path.open("wb") as file:
        for _ in range(FLOOD_BYTES // len(block) + 1):
            file.write(block)
        file.truncate(FLOOD_BYTES)
    return path


if __name__ == "__main__":
    run_child(*sys.argv[1:])
