#!/usr/bin/env python3
"""Pause to screen through a fleet of 50 supervisors with 10 agents each, beside the local figure.

Every agent sends a step and its spend each 10 s. The traffic is nats-server's own count.
"""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, build_opener

from children import child_job
from common import DOGWATCH, PAUSES_S, Result
from contestants import Job, Launch, dogwatch
from heat import delays, running
from processes import isolate, memory_mb, program

HOSTS, AGENTS = 50, 10
URL = "nats://127.0.0.1:4222"
TRAFFIC_S = 30
CHATTER = """sleep $(($$ % 10)); while n=$((n + 1)); do
echo '{"type":"step","tool":"read","input":"src/'$n'.rs","output":"ok"}'
echo '{"type":"spend","amount":0.01}'; sleep 10; done"""


def monitor(page: str) -> dict[str, Any]:
    return dict(json.load(build_opener(ProxyHandler({})).open(f"http://127.0.0.1:8222/{page}")))


def fleet(jobs: Sequence[Job], scratch: Path) -> Launch:
    """The jobs run on the first host."""
    server = [program("nats-server"), "-a", "127.0.0.1", "-m", "8222", "-js", "-sd", str(scratch)]
    nats = subprocess.Popen(server, stderr=subprocess.DEVNULL)
    for host in range(HOSTS):
        own = [*(jobs if host == 0 else []), *(Job(f"agent{n}", CHATTER) for n in range(AGENTS))][:AGENTS]
        agents = "".join(f"[agents.{job.name}]\ncommand = {json.dumps(job.command)}\n" for job in own)
        config = scratch / f"host{host}.toml"
        config.write_text(f'[fleet]\nurl = "{URL}"\nhost = "host{host}"\ncontrol = true\n{agents}')
        up = [DOGWATCH, "up", "--config", str(config), "--state-dir", str(scratch / f"host{host}")]
        subprocess.run(up, env={"PATH": os.defpath, "HOME": str(scratch)}, check=True, capture_output=True)
    return Launch([DOGWATCH, "--fleet", URL], extra_pids=lambda: [nats.pid])


def main() -> None:
    isolate()
    result: Result = {}
    with tempfile.TemporaryDirectory(prefix="fleet-") as work:
        for phase, contestant in (("local", dogwatch), ("fleet", fleet)):
            with running(contestant, [child_job("pauses", "pauses")], Path(work)) as heat:
                heat.settle(3)
                [sent] = heat.go(PAUSES_S)
                result |= delays(phase, sent, heat.terminal)
                if phase == "fleet":
                    before, start = monitor("varz") | monitor("jsz"), time.monotonic()
                    heat.terminal.drain(TRAFFIC_S)
                    after, elapsed = monitor("varz") | monitor("jsz"), time.monotonic() - start
                    for key in ("in_msgs", "in_bytes", "out_bytes", "bytes"):
                        result[f"{'stored_bytes' if key == 'bytes' else key}_s"] = (
                            after[key] - before[key]
                        ) / elapsed
                    result["connections"] = monitor("varz")["connections"]
                    result["nats_rss_mb"] = memory_mb(heat.terminal.launch.extra_pids(), "VmRSS")
    print(json.dumps({key: round(value, 2) for key, value in result.items()}))


if __name__ == "__main__":
    main()
