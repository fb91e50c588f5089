#!/usr/bin/env python3
"""Gives the peak memory that one bulky input takes, by each way in, under a cap of 1 GiB. Linux only.

bulk.py [--ways WAY...] [--shapes SHAPE...] [--mib SIZE...]
"""

from __future__ import annotations

import argparse
import base64
import hashlib
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

from common import DOGWATCH, MB, RaceError

MIB = 1 << 20
CAP_KIB = 1 << 20
PATIENCE_S = 300
WEBSOCKET_GUID = b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
SEEN = '{"type":"metric","name":"seen","value":1}'
CLAUDE_CALL = (
    '{"type":"assistant","message":{"content":[{"type":"tool_use","id":"NUMBER","name":"q","input":BULK}]}}'
)

# A child's peak starts at its parent's, so each command is the child of a small new process.
METER = """
import resource, subprocess, sys
code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(code, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def repeated(item: str, size: int) -> str:
    return ",".join([item] * (size // (len(item) + 1)))


SHAPES: dict[str, Callable[[int], str]] = {
    "text": lambda size: '"' + "x" * size + '"',
    "objects": lambda size: "[" + repeated('{"a":1}', size) + "]",
    "zeros": lambda size: "[" + repeated("0", size) + "]",
    "arrays": lambda size: "[" + repeated("[]", size) + "]",
    "keys": lambda size: "{" + ",".join(f'"k{key:07}":0' for key in range(size // 13)) + "}",
    "lines": lambda size: '"' + "a\\n" * (size // 3) + '"',
    "escapes": lambda size: '"' + "\\u0001" * (size // 6) + '"',
}


class Home:
    """A throw-away folder, and the highest peak of any process of dogwatch's in it."""

    def __init__(self, folder: str) -> None:
        self.folder = Path(folder)
        self.peak_kib = 0
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": folder,
            "DOGWATCH_STATE_DIR": f"{folder}/state",
            "DOGWATCH_CONFIG": f"{folder}/dogwatch.toml",
        }
        self.write("dogwatch.toml", "")

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text)

    def capture(self, command: list[str]) -> str:
        return subprocess.run(command, cwd=self.folder, env=self.env, capture_output=True, text=True).stdout

    def run(self, arguments: str) -> None:
        line = f'ulimit -v {CAP_KIB}; exec "$0" {arguments}'
        code, peak = self.capture([sys.executable, "-c", METER, "sh", "-c", line, DOGWATCH]).split()
        if code != "0":
            raise RaceError(f"`{arguments}` ended with {code}")

        self.peak_kib = max(self.peak_kib, int(peak))

    def up(self, config: str = "") -> None:
        self.write("dogwatch.toml", config)
        self.run("up")

    def wait(self, is_ready: Callable[[dict], object]) -> None:
        """Waits for the supervisor to show something, and notes its peak."""
        deadline = time.monotonic() + PATIENCE_S

        while time.monotonic() < deadline:
            status = json.loads(self.capture([DOGWATCH, "status", "--json"]) or "null")
            if status and not status["supervisor"]:
                raise RaceError("the supervisor died")

            if status and is_ready(status):
                figures = Path(f"/proc/{status['supervisor']['pid']}/status").read_text()
                self.peak_kib = max(self.peak_kib, int(re.findall(r"VmHWM:\s*(\d+)", figures)[0]))
                return

            time.sleep(0.5)

        raise RaceError("it was never taken in")

    def wait_for_metric(self) -> None:
        self.wait(lambda status: any(metric["value"] is not None for metric in status["metrics"]))


def step(bulk: str) -> str:
    return '{"type":"step","tool":"query","output":' + bulk + "}"


def serve_once(respond: Callable[[socket.socket, bytes], None]) -> str:
    """Answers one request on a loopback port, and returns its address."""
    listener = socket.create_server(("127.0.0.1", 0))

    def serve() -> None:
        with listener, listener.accept()[0] as client:
            respond(client, client.recv(1 << 16))
            while client.recv(1 << 16):
                pass

    threading.Thread(target=serve, daemon=True).start()
    return f"127.0.0.1:{listener.getsockname()[1]}"


def printed(line: Callable[[str], str]) -> Callable[[Home, str], None]:
    def way(home: Home, bulk: str) -> None:
        home.write("in", f"{line(bulk)}\n{SEEN}\n")
        home.up('[agents.a]\ncommand = "cat in; read answer"')
        home.wait_for_metric()

    return way


def replayed(protocol: str, frame: str) -> Callable[[Home, str], None]:
    def way(home: Home, bulk: str) -> None:
        home.write("in", frame.replace("BULK", bulk) + "\n")
        home.run(f"replay in --protocol {protocol} --json")

    return way


def emitted(home: Home, bulk: str) -> None:
    home.write("in", f"{step(bulk)}\n{SEEN}\n")
    home.up()
    home.run("emit --agent a < in")
    home.wait_for_metric()


def spooled_and_read_back(home: Home, bulk: str) -> None:
    home.write("in", f"{step(bulk)}\n{SEEN}\n")
    home.run("emit --agent a < in")

    for _ in ("the spool", "a restart"):
        home.up()
        home.wait_for_metric()
        home.run("down")

    home.run("events > log")
    home.run("replay log --json")


def spread(line: str, bulk: str) -> list[str]:
    """Returns lines of 32 KiB that come to as much as `bulk`. Their shape is always `objects`."""
    part = SHAPES["objects"](32 << 10)
    numbers = range(len(bulk) // len(part))

    return [line.replace("NUMBER", str(number)).replace("BULK", part) + "\n" for number in numbers]


def open_pauses(home: Home, bulk: str) -> None:
    pauses = spread('{"type":"pause","agent":"aNUMBER","resume_token":1,"input":BULK}', bulk)
    home.write("in", "".join(pauses))

    home.up()
    home.run("emit --agent a < in")
    home.run("status --json")
    home.wait(lambda status: len(status["pauses"]) == len(pauses))


def open_calls(home: Home, bulk: str) -> None:
    home.write("in", "".join(spread(CLAUDE_CALL, bulk)))
    home.run("replay in --protocol claude --json")


def hooked(home: Home, bulk: str) -> None:
    call = '{"hook_event_name":"PostToolUse","session_id":"s","cwd":"/","tool_name":"query","tool_response":'
    home.write("in", call + bulk + "}")
    home.up()
    home.run("hook claude < in")
    home.wait(lambda status: status["agents"])


def followed(home: Home, bulk: str) -> None:
    home.write("in", f"{step(bulk)}\n{SEEN}\n")
    home.up('[agents.a]\nfile = "in"')
    home.wait_for_metric()


def streamed(home: Home, bulk: str) -> None:
    def respond(client: socket.socket, _request: bytes) -> None:
        head = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n"
        events = f'event: step\ndata: {{"tool":"query","output":{bulk}}}\n\ndata: {SEEN}\n\n'
        client.sendall((head + events).encode())

    home.up(f'[agents.a]\nurl = "http://{serve_once(respond)}"')
    home.wait_for_metric()


def over_websocket(message: Callable[[str], str]) -> Callable[[Home, str], None]:
    def way(home: Home, bulk: str) -> None:
        def respond(client: socket.socket, request: bytes) -> None:
            key = re.findall(rb"(?i)Sec-WebSocket-Key: *(\S+)", request)[0]
            accept = base64.b64encode(hashlib.sha1(key + WEBSOCKET_GUID).digest())
            head = b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: "
            text = message(bulk).encode()
            client.sendall(head + accept + b"\r\n\r\n\x81\x7f" + len(text).to_bytes(8, "big") + text)

        home.up(f'[agents.a]\nurl = "ws://{serve_once(respond)}"')
        home.wait_for_metric()

    return way


def scanned(output: Callable[[str], str]) -> Callable[[Home, str], None]:
    def way(home: Home, bulk: str) -> None:
        home.write("in", f"{SEEN}\n{output(bulk)}")
        home.up('[agents.a]\nevery = "1h"\nscanners.all.command = "cat in"')
        home.wait_for_metric()

    return way


def in_file(config: str, content: str) -> Callable[[Home, str], None]:
    def way(home: Home, bulk: str) -> None:
        home.write("in.json", content.replace("BULK", bulk))
        home.up(config)
        home.wait_for_metric()

    return way


WAYS: dict[str, Callable[[Home, str], None]] = {
    "step": printed(step),
    "step-input": printed(lambda bulk: '{"type":"step","tool":"query","input":' + bulk + "}"),
    "message": printed(lambda bulk: '{"type":"message","text":' + bulk + "}"),
    "stderr": printed(lambda bulk: '{"type":"stderr","text":' + bulk + "}"),
    "result": printed(lambda bulk: '{"type":"result","output":' + bulk + "}"),
    "unknown-event": printed(lambda bulk: '{"type":"rows","data":' + bulk + "}"),
    "oversized-pause": printed(lambda bulk: '{"type":"pause","resume_token":1,"input":' + bulk + "}"),
    "open-pauses": open_pauses,
    "emit": emitted,
    "spool-restart-events-replay": spooled_and_read_back,
    "hook": hooked,
    "followed-file": followed,
    "server-sent-events": streamed,
    "websocket": over_websocket(lambda bulk: f"[{step(bulk)},{SEEN}]"),
    "websocket-many-events": over_websocket(
        lambda bulk: "[" + repeated('{"type":"heartbeat"}', len(bulk)) + f",{SEEN}]"
    ),
    "scanner": scanned(lambda bulk: '{"id":1,"rows":' + bulk + "}"),
    "scanner-many-findings": scanned(lambda bulk: '{"id":1}\n' * (len(bulk) // 9)),
    "metric-file": in_file(
        '[agents.a.metrics]\nn = { file = "in.json", pointer = "/n" }', '{"rows":BULK,"n":1}'
    ),
    "task-file": in_file('[agents.a]\ntasks = "in.json"', '{"rows":BULK,"tasks":[{"id":1,"done":false}]}'),
    "document": in_file('[[agents.a.documents]]\nfile = "in.json"', f"{step('BULK')}\n{SEEN}"),
    "claude": replayed("claude", CLAUDE_CALL),
    "claude-open-calls": open_calls,
    "codex": replayed(
        "codex",
        '{"method":"item/completed","params":{"item":{"type":"mcpToolCall","id":"1","result":BULK}}}',
    ),
    "acp": replayed(
        "acp",
        '{"method":"session/update","params":{"update":'
        '{"sessionUpdate":"tool_call","toolCallId":"1","status":"completed","rawOutput":BULK}}}',
    ),
    "pi": replayed("pi", '{"type":"tool_execution_start","toolCallId":"1","toolName":"q","args":BULK}'),
    "ag-ui": replayed(
        "ag-ui",
        '{"type":"STATE_SNAPSHOT","snapshot":{"rows":BULK}}\n'
        '{"type":"STATE_DELTA","delta":[{"op":"add","path":"/n","value":1}]}',
    ),
}


def measure(way: str, shape: str, mib: float) -> str:
    with tempfile.TemporaryDirectory() as folder:
        home = Home(folder)

        try:
            WAYS[way](home, SHAPES[shape](int(mib * MIB)))
            return f"{home.peak_kib * 1024 / MB:.0f} MB"
        except RaceError as error:
            return str(error)
        finally:
            home.capture([DOGWATCH, "down"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=list(WAYS), metavar="WAY")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=["objects"])
    parser.add_argument("--mib", nargs="+", type=float, default=[1.5, 15])
    options = parser.parse_args()

    for way in options.ways:
        for shape in options.shapes:
            peaks = [f"{mib:g} MiB: {measure(way, shape, mib)}" for mib in options.mib]
            print(f"{way:28} {shape:8}", *(f"{peak:20}" for peak in peaks), flush=True)


if __name__ == "__main__":
    main()
