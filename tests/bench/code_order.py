#!/usr/bin/env python3
"""Prints the linker script that keeps together the code of a start and of an idle console (needs valgrind).

    CARGO_PROFILE_RELEASE_STRIP=false cargo build --release
    tests/bench/code_order.py > order.ld && mv order.ld assets/code-order.ld

It runs the console on some quiet agents under callgrind, and lists each function that was called.
"""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from common import DOGWATCH, IDLE_CHILDREN
from contestants import Job, Launch, dogwatch
from heat import Heat, running
from processes import descendants, isolate, program

START_S = 15
# Long enough for all that an idle supervisor does once a minute.
IDLE_S = 65
AGENT = f"echo waiting >&2; sleep {2 * START_S}; echo again >&2; exec sleep 600"

# The hashes in a symbol change with the compiler and with every dependency, so they are left open.
SYMBOL_HASH = re.compile(r"17h[0-9a-f]{16}E.*")
CRATE_HASH = re.compile(r"Cs[0-9A-Za-z]{8,11}_")

HEADER = """\
/* Written by tests/bench/code_order.py. src/build.rs says what it is for. */
SECTIONS {
.text.resident : {"""

FOOTER = """\
/* What runs once, such as the making of a static. */
*(.text.unlikely.* .text.startup .text.startup.*)
}
} INSERT BEFORE .text;"""


def traced(jobs: Sequence[Job], scratch: Path) -> Launch:
    launch = dogwatch(jobs, scratch)
    callgrind = [
        program("valgrind"),
        "--quiet",
        "--tool=callgrind",
        "--demangle=no",
        "--compress-strings=no",
        "--trace-children=yes",
        "--trace-children-skip=*/sh",
        f"--callgrind-out-file={scratch}/trace.%p",
        f"--vgdb-prefix={scratch}/vgdb",
    ]

    return replace(launch, argv=[*callgrind, *launch.argv])


def traces_after(seconds: float, heat: Heat) -> list[str]:
    """Returns what each of our processes does until this much later."""
    heat.terminal.drain(seconds)

    for pid in descendants():
        if "callgrind" in os.path.realpath(f"/proc/{pid}/exe"):
            dump = ["vgdb", f"--vgdb-prefix={heat.scratch}/vgdb", f"--pid={pid}", "dump"]
            subprocess.run(dump, check=True, capture_output=True)

    traces = []
    for path in heat.scratch.glob("trace.*.*"):
        traces.append(path.read_text())
        path.unlink()

    return traces


def symbols_called(traces: Sequence[str], argument: str) -> set[str]:
    """Returns the functions of ours that the process with this argument called, by all their names."""
    trace = "".join(trace for trace in traces if f"{DOGWATCH} {argument}" in trace)
    called = set(re.findall(r"^fn=([^'\n]+)", trace, re.MULTILINE))

    listing = subprocess.check_output(["nm", "--defined-only", DOGWATCH], text=True)
    symbols = [line.split() for line in listing.splitlines()]
    assert symbols, "the binary is stripped"

    # Functions that compile alike are merged, and their section has only one of their names.
    addresses = {address for address, _, name in symbols if name in called}

    return {name for address, _, name in symbols if address in addresses}


def section_pattern(symbol: str) -> str:
    return ".text." + CRATE_HASH.sub("Cs*_", SYMBOL_HASH.sub("17h*", symbol))


def main() -> None:
    isolate()
    jobs = [Job(f"idle{number}", AGENT) for number in range(IDLE_CHILDREN)]

    with tempfile.TemporaryDirectory(prefix="order-") as work, running(traced, jobs, Path(work)) as heat:
        start = traces_after(START_S, heat)
        idle = traces_after(IDLE_S, heat)

    groups = {
        "An idle supervisor": symbols_called(idle, "__supervisor"),
        "An idle console": symbols_called(idle, "--agent"),
        "The keeper": symbols_called(start, "__keeper"),
        "The console's start": symbols_called(start, "--agent"),
        "The supervisor's start": symbols_called(start, "__supervisor"),
    }

    print(HEADER)
    listed: set[str] = set()

    for title, symbols in groups.items():
        patterns = set(map(section_pattern, symbols)) - listed
        listed |= patterns
        print(f"/* {title}. */", "*(", *sorted(patterns), ")", sep="\n")

    print(FOOTER)


if __name__ == "__main__":
    main()
