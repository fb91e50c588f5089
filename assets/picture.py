#!/usr/bin/env python3
"""Draws the README's picture from the running demo: picture.py DOGWATCH > console.svg (needs pyte)."""

import os
import select
import subprocess
import sys
import termios
import time
from collections.abc import Iterator
from html import escape
from itertools import groupby

import pyte

COLUMNS: int = 124
ROWS: int = 36
WIDTH: int = 9
HEIGHT: int = 19
SECONDS: float = 6.0
BACKGROUND: str = "#16181d"
PALETTE: dict[str, str] = {
    "default": "#d7dae0",
    "cd0000": "#f07178",
    "00cd00": "#98c379",
    "cdcd00": "#e5c07b",
    "cd00cd": "#d19af5",
    "00cdcd": "#62c4d3",
}
# Borders and bars are drawn as shapes, so that they join up in any font. Each starts at its cell's centre.
STROKES: dict[str, str] = {
    "─": "m-4.5 0h9",
    "│": "m0 -9.5v19",
    "┃": "m-0.5 -9.5v19m1 0v-19",
    "╭": "m4.5 0q-4.5 0 -4.5 4.5v5",
    "╮": "m-4.5 0q4.5 0 4.5 4.5v5",
    "╰": "m4.5 0q-4.5 0 -4.5 -4.5v-5",
    "╯": "m-4.5 0q4.5 0 4.5 -4.5v-5",
}
BARS: str = "▁▂▃▄▅▆▇█"


class Screen(pyte.Screen):
    """pyte has no dim, so it is kept as italics, which the demo's first screen lacks."""

    def select_graphic_rendition(self, *attrs: int, private: bool = False) -> None:
        swaps: dict[tuple[int, ...], tuple[int, ...]] = {(2,): (3,), (22,): (22, 23)}
        super().select_graphic_rendition(*swaps.get(attrs, attrs))


def capture(binary: str) -> Screen:
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (ROWS, COLUMNS))
    screen = Screen(COLUMNS, ROWS)
    stream = pyte.ByteStream(screen)
    env = {"PATH": os.defpath, "LANG": "C.UTF-8", "TERM": "xterm-256color", "HOME": "/"}
    with subprocess.Popen(
        [binary, "demo"], stdin=theirs, stdout=theirs, env=env, start_new_session=True
    ) as demo:
        until = time.monotonic() + SECONDS
        while select.select([ours], [], [], max(0, until - time.monotonic()))[0]:
            stream.feed(os.read(ours, 1 << 16))
        demo.terminate()
    return screen


def draw_row(screen: Screen, y: int) -> Iterator[str]:
    cells = [(x, screen.buffer[y][x]) for x in range(COLUMNS)]
    looks = groupby(cells, key=lambda cell: (cell[1].fg, cell[1].bold, cell[1].italics, cell[1].reverse))
    for (fg, bold, dim, reverse), group in looks:
        run = list(group)
        colour = PALETTE.get(fg, PALETTE["default"])
        if reverse:
            box = f"M{run[0][0] * WIDTH} {y * HEIGHT + 1}h{len(run) * WIDTH}v17h-{len(run) * WIDTH}z"
            yield f'<path d="{box}" fill="{colour}"/>'
            colour = BACKGROUND
        marks = [(x * WIDTH, cell.data) for x, cell in run if cell.data.strip()]
        strokes = "".join(f"M{x + 4.5} {y * HEIGHT + 9.5}{STROKES[c]}" for x, c in marks if c in STROKES)
        letters = [(x, c) for x, c in marks if c not in STROKES and c not in BARS + "░"]
        yield (
            f'<g fill="{colour}" opacity="{0.5 if dim else 1}" font-weight="{700 if bold else 400}">'
            * bool(marks)
        )
        if strokes:
            yield f'<path d="{strokes}" stroke="{colour}" fill="none"/>'
        for x, c in marks:
            if c in BARS + "░":
                height = 2 * (BARS.find(c) + 1 or 8)
                fade = ' opacity="0.3"' * (c == "░")
                yield f'<path d="M{x} {y * HEIGHT + 17}h8v-{height}h-8z"{fade}/>'
        yield from (f'<text x="{x}" y="{y * HEIGHT + 14}">{escape(c)}</text>' for x, c in letters)
        yield "</g>" * bool(marks)


def main() -> None:
    screen = capture(sys.argv[1])
    size = f'width="{COLUMNS * WIDTH + 24}" height="{ROWS * HEIGHT + 24}"'
    font = 'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="14.5"'
    print(f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>')
    print(f'<rect {size} rx="8" fill="{BACKGROUND}"/><g transform="translate(12 12)">')
    for y in range(ROWS):
        print("".join(draw_row(screen, y)))
    print("</g></svg>")


if __name__ == "__main__":
    main()
