#!/usr/bin/env python3
"""Prints the linker script that keeps together the code of a start and of an idle console (needs valgrind).

    CARGO_PROFILE_RELEASE_STRIP=false cargo build --release
    tests/bench/code_order.py > order.ld && mv order.ld assets/code-order.ld

It runs the console on some quiet agents under callgrind, and lists each function that was called.
"""

from __future__ import annotations

import os
import re
import select
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from common import DOGWATCH
from contestants import Job, Launch, dogwatch
from heat import running
from processes import descendants, isolate, program

# Long enough for all that an idle supervisor does once a minute.
TRACE_S = 70
AGENTS = 20

# Callgrind starts a new trace after this function, which each process calls once its start is over.
END_OF_START = "*release_start_up_code17h*"

# The end of a symbol changes with the compiler and with every dependency, so it is left out.
UNSTEADY_END = re.compile(r"17h[0-9a-f]{16}E.*|\.\d+$")
UNSTEADY_CRATE = re.compile(r"Cs[0-9A-Za-z]{8,11}_")

HEADER = """\
/* Written by tests/bench/code_order.py. src/build.rs says what it is for. */
SECTIONS {
.text.resident : {
"""
FOOTER = """\
/* What runs once, such as the making of a static. */
*(.text.unlikely.* .text.startup .text.startup.*)
}
} INSERT BEFORE .text;
"""


def traced(jobs: Sequence[Job], scratch: Path) -> Launch:
    launch = dogwatch(jobs, scratch)
    callgrind = [program("valgrind"), "--quiet", "--tool=callgrind", "--demangle=no", "--compress-strings=no"]
    callgrind += [f"--dump-after={END_OF_START}"]
    callgrind += ["--trace-children=yes", "--trace-children-skip=*/sh", f"--callgrind-out-file={scratch}/trace.%p"]

    return replace(launch, argv=[*callgrind, *launch.argv])


def record_traces(work: Path) -> list[str]:
    """Returns what callgrind wrote for each of our processes."""
    jobs = [Job(f"idle{n}", "echo waiting >&2; sleep 9; echo again >&2; exec sleep 600") for n in range(AGENTS)]

    with running(traced, jobs, work) as heat:
        heat.terminal.drain(TRACE_S)

        # Nothing handles this signal, so each writes its trace and ends without shutting down.
        ours = [pid for pid in descendants() if "callgrind" in os.path.realpath(f"/proc/{pid}/exe")]
        ends = [os.pidfd_open(pid) for pid in ours]
        for pid in ours:
            os.kill(pid, signal.SIGUSR1)
        for end in ends:
            select.select([end], [], [])

        return [path.read_text() for path in heat.scratch.glob("trace.*")]


def own_symbols() -> set[str]:
    return set(subprocess.check_output(["nm", "--defined-only", "-j", DOGWATCH], text=True).split())


def called_in(trace: str) -> set[str]:
    return set(re.findall(r"^fn=([^'\n]+)", trace, re.MULTILINE))


def section_pattern(symbol: str) -> str:
    steady = UNSTEADY_CRATE.sub("Cs*_", UNSTEADY_END.sub("17h*", symbol) if symbol.startswith("_Z") else symbol)

    return f".text.{steady}"


def main() -> None:
    isolate()
    symbols = own_symbols()

    with tempfile.TemporaryDirectory(prefix="order-") as work:
        traces = record_traces(Path(work))

    print(HEADER, end="")
    listed: set[str] = set()

    for process, argument in PROCESSES.items():
        own_traces = [trace for trace in traces if f"{DOGWATCH} {argument}" in trace]
        called = called_in("".join(own_traces)) & symbols
        assert called, f"{process} left no trace, or the binary is stripped"

        patterns = set(map(section_pattern, called)) - listed
        listed |= patterns
        print(f"/* {process} */", "*(", *sorted(patterns), ")", sep="\n")

    print(FOOTER, end="")


if __name__ == "__main__":
    main()
