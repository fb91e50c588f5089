#!/usr/bin/env python3
"""What an `emit` costs the supervisor, by how many tokens earlier callers have brought.

Prints one JSON line for each count: the supervisor's processor time for a call that brings a new token,
and for one that does not, and its memory. The arguments are the counts. It needs Linux.
"""

from __future__ import annotations

import json
import secrets
import subprocess
import sys

from load import Folder, supervised
from processes import cpu_ms, memory_mb

COUNTS = [0, 100, 1_000, 10_000, 30_000]
CALLS = 40
TOKENS_IN_A_CALL = 100  # Only on the way to a count.
EVENT = b'{"type":"message","text":"one more lesson is \\"done\\""}\n'


def new_tokens(count: int) -> dict[str, str]:
    return {f"JOB{number}_TOKEN": secrets.token_urlsafe(30) for number in range(count)}


def emit(folder: Folder, tokens: dict[str, str]) -> None:
    subprocess.run(["dogwatch", "emit"], input=EVENT, env=folder.env | tokens, check=True)


def ms_for_each_call(folder: Folder, pid: int, tokens_in_each: int) -> float:
    before = cpu_ms([pid])
    for _ in range(CALLS):
        emit(folder, new_tokens(tokens_in_each))
    return round((cpu_ms([pid]) - before) / CALLS, 2)


def measure(count: int) -> dict[str, float]:
    with supervised() as folder:
        pid = json.loads(folder.sh("dogwatch status --json"))["supervisor"]["pid"]

        for brought in range(0, count, TOKENS_IN_A_CALL):
            emit(folder, new_tokens(min(TOKENS_IN_A_CALL, count - brought)))

        return {
            "tokens": count,
            "ms_with_none_new": ms_for_each_call(folder, pid, 0),
            "ms_with_a_new_one": ms_for_each_call(folder, pid, 1),
            "rss_mb": round(memory_mb([pid], "VmRSS"), 1),
        }


if __name__ == "__main__":
    for count in [int(argument) for argument in sys.argv[1:]] or COUNTS:
        print(json.dumps(measure(count)), flush=True)
