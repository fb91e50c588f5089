"""A pseudo-terminal that stamps its output, and emulates it afterwards."""

from __future__ import annotations

import math
import os
import re
import select
import signal
import termios
import time
from collections.abc import Sequence
from contextlib import chdir
from pathlib import Path

import pyte
from common import COLUMNS, MARKER_LETTERS, MB, PATIENCE_S, REPLAY_LIMIT_S, ROWS, RaceError
from contestants import Launch

# Programs wait for these answers at start-up; silence would be timed as slowness.
REPLIES = {
    b"\x1b[c": b"\x1b[?62;22c",
    b"\x1b[0c": b"\x1b[?62;22c",
    b"\x1b[>c": b"\x1b[>1;10;0c",
    b"\x1b[5n": b"\x1b[0n",
    b"\x1b[6n": b"\x1b[1;1R",
    b"\x1b]10;?": b"\x1b]10;rgb:ffff/ffff/ffff\x1b\\",
    b"\x1b]11;?": b"\x1b]11;rgb:0000/0000/0000\x1b\\",
}
QUERY = re.compile(b"|".join(map(re.escape, REPLIES)))
# Colours, private modes, queries and strings: they place no text, and some confuse pyte.
INERT = re.compile(
    rb"\x1b(?:\[[\d;:]*m|\[[<=>?][0-?]*[ -/]*[@-~]|\[[\d;]*[ -/]+[@-~]"
    rb"|[\]P_][^\a\x1b]*(?:\a|\x1b\\))"
)
CUT_ESCAPE = re.compile(rb"\x1b(?:\[[ -?]*|[\]P_][^\a\x1b]*\x1b?)?\Z")
MARKER = re.compile(f"@[{MARKER_LETTERS}]{{8}}@")
MARKER_PART = re.compile(f"[@{MARKER_LETTERS}]")


class Screen(pyte.Screen):
    """pyte's screen, without colours: faster, and with the scroll sequences it lacks."""

    CELLS = tuple(pyte.screens.Char(chr(code)) for code in range(128))
    worth_reading = False  # Set when part of a marker may have been drawn.

    def draw(self, data: str) -> None:
        if MARKER_PART.search(data):
            self.worth_reading = True
        start, end = self.cursor.x, self.cursor.x + len(data)
        if end > self.columns or not data.isascii():
            super().draw(data)
            return
        cells = map(self.CELLS.__getitem__, data.encode())
        self.buffer[self.cursor.y].update(zip(range(start, end), cells, strict=True))
        self.cursor.x = end
        self.dirty.add(self.cursor.y)

    def scroll(self, count: int, *, up: bool) -> None:
        top, bottom = self.margins or (0, self.lines - 1)
        rows = [self.buffer[y] for y in range(top, bottom + 1)]
        count = min(count or 1, len(rows))
        for row in rows[:count] if up else rows[-count:]:
            row.clear()
        cut = count if up else -count
        self.buffer.update(enumerate(rows[cut:] + rows[:cut], top))
        self.dirty.update(range(top, bottom + 1))

    def scroll_up(self, count: int = 1, *_: int) -> None:
        self.scroll(count, up=True)

    def scroll_down(self, count: int = 1, *_: int) -> None:
        self.scroll(count, up=False)

    def index(self) -> None:
        if self.cursor.y == (self.margins.bottom if self.margins else self.lines - 1):
            self.scroll_up()
        else:
            self.cursor_down()

    def erase_in_line(self, how: int = 0, private: bool = False) -> None:
        x = self.cursor.x
        self._blank((range(x, self.columns), range(x + 1), range(self.columns))[how])

    def erase_characters(self, count: int | None = None) -> None:
        self._blank(range(self.cursor.x, self.cursor.x + (count or 1)))

    def _blank(self, columns: range) -> None:
        self.buffer[self.cursor.y].update(dict.fromkeys(columns, self.CELLS[ord(" ")]))

    def new_markers(self) -> list[str]:
        """The markers on the rows changed since the last call."""
        text = "\n".join(map(self.row, self.dirty)) if self.worth_reading else ""
        self.worth_reading = False
        self.dirty.clear()
        return MARKER.findall(text)

    def row(self, y: int) -> str:
        cells = self.buffer[y]
        return "".join([cells[x].data for x in range(self.columns)])


class Stream(pyte.ByteStream):
    csi = pyte.ByteStream.csi | {"S": "scroll_up", "T": "scroll_down"}
    events = pyte.ByteStream.events | {"scroll_up", "scroll_down"}


class Terminal:
    """A contestant running in a pty. All times are time.monotonic()."""

    def __init__(self, launch: Launch, scratch: Path) -> None:
        self.launch = launch
        self.bytes_read = 0
        self.seen: dict[str, float] = {}  # Marker -> when it was first on the screen.
        self._chunks: list[tuple[float, bytes]] = []
        self._cut = b""
        self._screen = Screen(COLUMNS, ROWS)
        self._stream = Stream(self._screen)
        self.fd, tty = os.openpty()
        termios.tcsetwinsize(tty, (ROWS, COLUMNS))
        env = {"PATH": os.defpath, "TERM": "xterm-256color", "LANG": "C.UTF-8"}
        env |= {"SHELL": "/bin/sh", "HOME": str(scratch), "TMPDIR": str(scratch), **launch.env}
        # Not fork: exec would spend milliseconds of the contestant's time freeing our heap.
        with chdir(scratch):
            self.started = time.monotonic()
            self.pid = os.posix_spawnp(
                launch.argv[0],
                list(launch.argv),
                env,
                file_actions=[
                    (os.POSIX_SPAWN_OPEN, 0, os.ttyname(tty), os.O_RDWR, 0),
                    (os.POSIX_SPAWN_DUP2, 0, 1),
                    (os.POSIX_SPAWN_DUP2, 0, 2),
                ],
                setsid=True,
                setsigdef=[signal.SIGPIPE],
            )
        os.close(tty)

    def pids(self) -> list[int]:
        return sorted({self.pid, *self.launch.extra_pids()})

    def drain(self, seconds: float) -> None:
        """Record output for this long, without emulating it."""
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            if not select.select([self.fd], [], [], left)[0]:
                return
            try:
                data = os.read(self.fd, 1 << 16)
            except OSError:
                raise self.error("it exited") from None
            self._chunks.append((time.monotonic(), data))
            self.bytes_read += len(data)
            for query in QUERY.findall(data):
                os.write(self.fd, REPLIES[query])

    def drain_until(self, files: Sequence[Path], seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while missing := [file.name for file in files if not file.exists()]:
            if time.monotonic() > deadline:
                raise self.error(f"no {missing[0]} after {seconds} s")
            self.drain(0.05)

    def forget_before(self, moment: float) -> None:
        """Spare pyte the output up to `moment`, and start from a blank screen."""
        self._chunks = [chunk for chunk in self._chunks if chunk[0] >= moment]
        self._screen.erase_in_display(2)

    def await_marker(self, wanted: str) -> float:
        """When `wanted` reached the screen, or infinity if it does not."""
        deadline = time.monotonic() + PATIENCE_S
        while wanted not in self.seen and time.monotonic() < deadline:
            self.drain(0.4)  # Long, so that few chunks are stamped late by a replay.
            self._replay(wanted, time.monotonic() + REPLAY_LIMIT_S)
        return self.seen.get(wanted, math.inf)

    def _replay(self, until_marker: str, deadline: float) -> None:
        chunks, self._chunks = self._chunks, []
        for moment, data in chunks:
            self._feed(data)
            for found in self._screen.new_markers():
                self.seen.setdefault(found, moment)
            if until_marker in self.seen:
                return
            if time.monotonic() > deadline:
                raise RaceError(f"too much output to emulate ({self.bytes_read / MB:.1f} MB)")

    def _feed(self, data: bytes) -> None:
        data = INERT.sub(b"", self._cut + data)
        cut = CUT_ESCAPE.search(data)
        self._cut = cut.group() if cut else b""
        self._stream.feed(data.removesuffix(self._cut))

    def error(self, reason: str) -> RaceError:
        self._feed(b"".join(data for _, data in self._chunks[-20:]))
        text = " ".join(" ".join(map(self._screen.row, range(ROWS))).split())
        return RaceError(f"{reason}; screen: {text[:400]}")
