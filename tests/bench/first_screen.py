#!/usr/bin/env python3
"""Times a fresh clone from the README's first command to the demo's first screen. Downloads are not timed.

first_screen.py HEAD 3796131
"""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import tempfile
import termios
import time
from pathlib import Path

from common import COLUMNS, ROWS

REPOSITORY = Path(__file__).resolve().parents[2]
FIRST_PANE = re.compile(rb"\x1b\[\?1049h.*Agents", re.DOTALL)


def first_command(clone: Path) -> list[str]:
    block = (clone / "README.md").read_text().split("```sh\n")[1]

    return block.split("#")[0].split()


def seconds_to_first_screen(command: list[str], clone: Path) -> float:
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (ROWS, COLUMNS))

    started = time.monotonic()
    demo = subprocess.Popen(command, cwd=clone, stdin=theirs, stdout=theirs, start_new_session=True)
    os.close(theirs)

    screen = b""
    while not FIRST_PANE.search(screen):
        screen += os.read(ours, 1 << 16)
    seconds = time.monotonic() - started

    os.close(ours)
    demo.wait()

    return seconds


def measure(commit: str, clone: Path) -> dict[str, object]:
    subprocess.run(["git", "clone", "--quiet", REPOSITORY, clone], check=True)
    subprocess.run(["git", "checkout", "--quiet", commit], cwd=clone, check=True)
    subprocess.run(["cargo", "fetch", "--quiet"], cwd=clone, check=True)

    command = first_command(clone)

    return {
        "commit": commit,
        "command": " ".join(command),
        "seconds": round(seconds_to_first_screen(command, clone)),
    }


if __name__ == "__main__":
    for commit in sys.argv[1:]:
        with tempfile.TemporaryDirectory(prefix="clone-") as folder:
            print(json.dumps(measure(commit, Path(folder))), flush=True)
