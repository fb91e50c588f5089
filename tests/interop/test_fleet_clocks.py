"""Hosts, consoles and a real nats-server whose clocks are off, by libfaketime."""

import json
import os
import time
from datetime import datetime
from pathlib import Path

import pytest
from harness import DOGWATCH, Terminal, eventually
from test_fleet import ASKER, Nats
from test_fleet_versions import RELEASED, needs_release, use_binary

HOUR = 3_600
YEAR = 365 * 24 * HOUR
# Far above the time that a test takes, and far below any offset here.
SLACK = 600


def set_clock(home, seconds):
    """Sets the wall clock of every program in this home, those that are running included."""
    [library] = Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1")
    home.write("clock.new", f"{seconds:+}")
    os.replace(home.path / "clock.new", home.path / "clock")
    home.env |= {
        "LD_PRELOAD": str(library),
        "FAKETIME_TIMESTAMP_FILE": str(home.path / "clock"),
        "FAKETIME_NO_CACHE": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        "NO_FAKE_STAT": "1",
    }


def start_host(home, host, seconds):
    home.env["DOGWATCH_FLEET"] = url = Nats(home).url
    set_clock(host, seconds)
    agent = f"command = {json.dumps(ASKER)}\ncwd = '~/project'\npause_timeout = '50m'"
    host.up(f"[fleet]\nurl = '{url}'\nhost = 'a'\ncontrol = true\n[agents.coder]\n{agent}")
    host.open_pauses()


def from_now(text):
    return datetime.fromisoformat(text).timestamp() - time.time()


@pytest.mark.parametrize(
    ("binary", "seconds", "words"),
    [
        pytest.param(DOGWATCH, 2 * HOUR, "2h ahead of", id="ahead"),
        pytest.param(DOGWATCH, -YEAR, "365d behind", id="behind"),
        pytest.param(RELEASED, -2 * HOUR, "2h behind", id="released host", marks=needs_release),
    ],
)
def test_a_hosts_times_are_corrected_and_its_clock_is_named(home, new_home, binary, seconds, words):
    use_binary(host := new_home(), binary)
    start_host(home, host, seconds)
    warning = f"the clock of host a is {words}"

    [pause] = home.open_pauses()
    [entry] = home.status()["fleet"]["hosts"]
    assert entry["online"]
    assert entry["clock_offset_seconds"] == pytest.approx(seconds, abs=3)
    assert from_now(pause["opened_at"]) == pytest.approx(0, abs=SLACK)
    assert from_now(pause["expires_at"]) == pytest.approx(50 * 60, abs=SLACK)
    assert warning in home.ok("status")

    report = json.loads(home.ok("report", "--json", "--since", "30m"))
    assert report["total_spend"] == {"usd": 1.5}
    assert from_now(report["until"]) == pytest.approx(0, abs=SLACK)
    assert warning in home.ok("report")

    console = Terminal(home, DOGWATCH)
    console.shows(warning)
    console.shows("49m")
    home.ok("resume", "a/1")

    host.ok("down")
    status = home.status()
    assert from_now(status["fleet"]["hosts"][0]["seen_at"]) == pytest.approx(0, abs=SLACK)
    assert from_now(status["pauses"][0]["opened_at"]) == pytest.approx(0, abs=SLACK)
    assert warning in "".join(status["warnings"])


def test_a_console_follows_a_host_whose_clock_is_set(home, new_home):
    start_host(home, host := new_home(), 0)
    assert home.status()["warnings"] == []
    console = Terminal(home, DOGWATCH)
    console.shows("Ship 1?")

    set_clock(host, -3 * HOUR)
    console.shows("the clock of host a is 3h behind")
    assert "offline" not in console.text()

    set_clock(host, 0)
    eventually(lambda: "the clock of" not in console.text(), console.text)


def test_a_console_whose_own_clock_is_set_back_still_misses_a_host(home, new_home):
    start_host(home, host := new_home(), 0)
    set_clock(home, 0)
    console = Terminal(home, DOGWATCH)
    console.shows("Ship 1?")

    host.ok("down")
    set_clock(home, -3 * HOUR)
    console.shows("offline")
    console.shows("the clock of host a is 3h ahead of")
