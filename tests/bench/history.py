#!/usr/bin/env python3
"""Times `dogwatch replay` on a made-up history, and gives the peak memory of it or of a git that it ran.

history.py [COMMITS]
"""

from __future__ import annotations

import json
import os
import random
import string
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

from common import DOGWATCH

FILES = 300
FILES_PER_COMMIT = 3
LINES_PER_FILE = 400
LINES_PER_EDIT = 30
FIRST_COMMIT_AT = 1_700_000_000
COMMIT_GAP_S = 600


def commits(count: int) -> Iterator[bytes]:
    """Each commit, for `git fast-import`. It rewrites some lines in each of a few files."""
    chance = random.Random(0)
    words = ["".join(chance.choices(string.ascii_lowercase, k=6)) for _ in range(5_000)]
    files: dict[str, list[str]] = {}

    for number in range(count):
        at = FIRST_COMMIT_AT + number * COMMIT_GAP_S
        commit = f"commit refs/heads/main\ncommitter A <a@example.com> {at} +0000\ndata 4\nEdit\n"

        for file in chance.sample(range(FILES), FILES_PER_COMMIT):
            path = f"src/part{file % 20}/file{file}.py"
            lines = files.setdefault(path, [])
            start = chance.randrange(len(lines) + 1)
            lines[start:start] = [" ".join(chance.choices(words, k=8)) for _ in range(LINES_PER_EDIT)]
            del lines[LINES_PER_FILE:]

            text = "\n".join(lines) + "\n"
            commit += f"M 644 inline {path}\ndata {len(text)}\n{text}\n"

        yield commit.encode()


def make_repository(folder: str, count: int) -> None:
    subprocess.run(["git", "init", "-q", "--bare", "-b", "main", folder], check=True)

    with subprocess.Popen(["git", "-C", folder, "fast-import", "--quiet"], stdin=subprocess.PIPE) as git:
        assert git.stdin is not None
        git.stdin.writelines(commits(count))


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 5_000

    with tempfile.TemporaryDirectory() as folder:
        make_repository(folder, count)

        began = time.monotonic()
        with subprocess.Popen([DOGWATCH, "replay", folder, "--json"], stdout=subprocess.PIPE) as replay:
            assert replay.stdout is not None
            replayed = json.load(replay.stdout)
            _, _, usage = os.wait4(replay.pid, 0)
        seconds = time.monotonic() - began

    counted = replayed["metrics"][0]["value"]
    print(f"{counted} commits in {seconds:.1f} s and {usage.ru_maxrss / 1000:.0f} MB")


if __name__ == "__main__":
    main()
