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

SCRIPT = """\
/* Written by tests/bench/code_order.py. src/build.rs says what it is for. */
SECTIONS {{
.text.resident : {{
/* What runs while the agents are quiet. */
*(
{idle}
)
/* What runs once, such as the making of a static. */
*(.text.unlikely.* .text.startup .text.startup.*)
/* The rest of a start. */
*(
{start}
)
}}
}} INSERT BEFORE .text;"""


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


def called_within(seconds: float, heat: Heat) -> set[str]:
    """Returns the functions that any of our processes calls until this much later."""
    heat.terminal.drain(seconds)

    for pid in descendants():
        if "callgrind" in os.path.realpath(f"/proc/{pid}/exe"):
            dump = ["vgdb", f"--vgdb-prefix={heat.scratch}/vgdb", f"--pid={pid}", "dump"]
            subprocess.run(dump, check=True, capture_output=True)

    called: set[str] = set()
    for trace in heat.scratch.glob("trace.*.*"):
        called.update(re.findall(r"^fn=([^'\n]+)", trace.read_text(), re.MULTILINE))
        trace.unlink()

    return called


def section_patterns(called: set[str]) -> set[str]:
    own_symbols = subprocess.check_output(["nm", "--defined-only", "-j", DOGWATCH], text=True).split()
    symbols = called.intersection(own_symbols)
    assert symbols, "nothing was traced, or the binary is stripped"

    return {".text." + CRATE_HASH.sub("Cs*_", SYMBOL_HASH.sub("17h*", symbol)) for symbol in symbols}


def main() -> None:
    isolate()
    jobs = [Job(f"idle{number}", AGENT) for number in range(IDLE_CHILDREN)]

    with tempfile.TemporaryDirectory(prefix="order-") as work, running(traced, jobs, Path(work)) as heat:
        start = section_patterns(called_within(START_S, heat))
        idle = section_patterns(called_within(IDLE_S, heat))

    print(SCRIPT.format(idle="\n".join(sorted(idle)), start="\n".join(sorted(start - idle))))


if __name__ == "__main__":
    main()
