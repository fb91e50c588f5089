#!/usr/bin/env python3
"""Prints the linker script that keeps together the code of a start and of an idle console (needs valgrind).

    cargo rustc --release --bin dogwatch -- -C strip=none
    tests/bench/code_order.py > order.ld && mv order.ld assets/code-order.ld

It runs the console on some quiet agents under callgrind, and lists each function that was called.
"""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from common import DOGWATCH, IDLE_CHILDREN
from contestants import Job, Launch, dogwatch
from heat import Heat, running
from processes import descendants, isolate, program

START_S = 15
# Long enough for all that an idle supervisor does once a minute.
IDLE_S = 65
AGENT = f"echo waiting >&2; sleep {2 * START_S}; echo again >&2; exec sleep 600"
# The console shows a command as the agent's task only if it is short.
SHORT_AGENT = "sleep 600"

# The hashes in a symbol change with the compiler and with every dependency.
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

    # Functions that compile alike are merged, and their section has only one of their names.
    addresses = {address for name, address in all_symbols().items() if name in called}

    return {name for name, address in all_symbols().items() if address in addresses}


@cache
def all_symbols() -> dict[str, str]:
    """Returns the address of each of the binary's symbols."""
    listing = subprocess.check_output(["nm", "--defined-only", DOGWATCH], text=True)
    symbols = {name: address for address, _, name in map(str.split, listing.splitlines())}
    assert symbols, "the binary is stripped"

    return symbols


def without_hashes(symbol: str) -> str:
    return CRATE_HASH.sub("Cs*_", SYMBOL_HASH.sub("17h*", symbol))


def print_script(groups: dict[str, set[str]]) -> None:
    """Only its hash tells the instance of a generic function that ran from the many that did not."""
    instances = Counter(map(without_hashes, all_symbols()))

    def closest_pattern(symbol: str) -> str:
        pattern = without_hashes(symbol)

        return pattern if instances[pattern] == 1 else symbol

    close = {title: set(map(closest_pattern, symbols)) for title, symbols in groups.items()}
    loose = {
        f"{title}, if the hashes have changed": set(map(without_hashes, symbols))
        for title, symbols in groups.items()
    }

    print(HEADER)
    listed: set[str] = set()

    for title, patterns in (close | loose).items():
        sections = [f".text.{pattern}" for pattern in sorted(patterns - listed)]
        listed |= patterns

        if sections:
            print(f"/* {title}. */", "*(", *sections, ")", sep="\n")

    print(FOOTER)


def main() -> None:
    isolate()
    jobs = [Job(f"idle{number}", AGENT) for number in range(IDLE_CHILDREN)]
    jobs.insert(1, Job("brief", SHORT_AGENT))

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

    print_script(groups)


if __name__ == "__main__":
    main()
