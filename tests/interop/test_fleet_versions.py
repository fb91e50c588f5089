"""This build and the first release in one fleet, on a real nats-server."""

import json
import os
import socket
import subprocess

import pytest
from harness import DOGWATCH, PATIENCE_S, Terminal, eventually
from test_fleet import ASKER, Nats, assert_whole

RELEASED = os.environ.get("DOGWATCH_RELEASED_BIN")
needs_release = pytest.mark.skipif(
    not RELEASED, reason="set DOGWATCH_RELEASED_BIN to a binary of the first release"
)


def use_binary(home, binary):
    """Makes every command in this home run `binary`."""

    def run(*args, **options):
        where = {"env": home.env, "cwd": home.project}
        return subprocess.run(
            [binary, *args], **where, text=True, capture_output=True, timeout=PATIENCE_S, **options
        )

    home.run = run


def join(host, url):
    """Starts host `a`, with an agent that asks twice and one that fails."""
    asker = f"[agents.coder]\ncommand = {json.dumps(ASKER)}\ncwd = '~/project'\n"
    broken = "[agents.broken]\ncommand = 'exit 3'\n"
    return host.up(f"[fleet]\nurl = '{url}'\nhost = 'a'\ncontrol = true\n{asker}{broken}")


def publish(nats, subject, version, payload):
    headers = f"NATS/1.0\r\nDogwatch-Version: {version}\r\n\r\n"
    message = f"HPUB {subject} {len(headers)} {len(headers) + len(payload)}\r\n{headers}{payload}\r\n"
    with socket.create_connection(("127.0.0.1", nats.port)) as server, server.makefile() as replies:
        server.sendall(f'CONNECT {{"headers":true,"verbose":false}}\r\n{message}PING\r\n'.encode())
        assert "PONG\n" in replies


@pytest.mark.parametrize(
    ("console_binary", "host_binary"),
    [
        pytest.param(DOGWATCH, DOGWATCH, id="both new"),
        pytest.param(DOGWATCH, RELEASED, id="released host", marks=needs_release),
        pytest.param(RELEASED, DOGWATCH, id="released console", marks=needs_release),
    ],
)
def test_a_host_is_visible_and_answerable(home, new_home, console_binary, host_binary):
    host = new_home()
    use_binary(home, console_binary)
    use_binary(host, host_binary)
    home.env["DOGWATCH_FLEET"] = url = Nats(home).url
    join(host, url)

    home.open_pauses()
    eventually(lambda: "See `dogwatch tail a/broken`." in home.ok("status"))
    assert home.status()["fleet"]["spend_today"] == {"usd": 1.5}
    assert json.loads(home.ok("report", "--json"))["total_change"] == {"fixed": 2}
    assert "a/coder fixed +2" in home.ok("report").splitlines()[0]
    assert home.ok("tail", "a/coder") == "thinking\n"
    eventually(lambda: any(event.get("agent") == "a/coder" for event in home.events()))

    refused = home.run("resume", "a/1", "--input", "{}")
    assert "edit a tool call\nhelp: cancel with a note" in refused.stderr
    assert "did you mean `coder`?" in home.run("hold", "a/codr").stderr

    console = Terminal(home, console_binary)
    for text in ("a/coder: Ship 1?", "thinking", "today $1.50", "r resume"):
        console.shows(text)
    console.press("r")
    console.shows("a/coder: Ship 2?")
    assert "fleet console" in host.status()["pauses"][0]["by"]

    home.ok("cancel", "a/2", "--note", "not today")
    eventually(lambda: "not today" in (host.project / "answers").read_text())
    home.ok("hold", "a/coder")
    assert host.status()["agents"][0]["held"]


@needs_release
def test_a_host_keeps_its_name_from_a_supervisor_of_another_version(home, new_home):
    for first_binary, second_binary in [(RELEASED, DOGWATCH), (DOGWATCH, RELEASED)]:
        url = Nats(home).url
        first, second = new_home(), new_home()
        use_binary(first, first_binary)
        use_binary(second, second_binary)

        join(first, url)
        first.wait(lambda status: not status["warnings"])
        join(second, url)
        second.wait(lambda status: "in use by another supervisor" in " ".join(status["warnings"]))


@needs_release
def test_an_upgraded_host_goes_on_with_its_log(home, new_home):
    host = new_home()
    home.env["DOGWATCH_FLEET"] = url = Nats(home).url

    for binary in (RELEASED, DOGWATCH):
        use_binary(host, binary)
        join(host, url)
        host.open_pauses()
        assert_whole(home, host)
        host.ok("down")


def test_a_summary_that_cannot_be_read_is_shown_as_that(home, new_home):
    nats = Nats(home)
    home.env["DOGWATCH_FLEET"] = nats.url
    new_home().up(f"[fleet]\nurl = '{nats.url}'\nhost = 'a'\n[agents.quiet]")
    eventually(lambda: home.run("status", "--check").returncode == 0)
    console = Terminal(home, DOGWATCH)
    console.shows("a/quiet")

    publish(nats, "dogwatch.host.later", 3, "{}")
    publish(nats, "dogwatch.host.mangled", 2, "nonsense")

    console.shows("the summary of host later cannot be read: it is of fleet version 3")
    status = home.wait(lambda status: len(status["warnings"]) == 2 and status)
    assert status["warnings"][1].startswith("the summary of host mangled cannot be read: ")
    assert [host["online"] for host in status["fleet"]["hosts"]] == [True, False, False]
    assert home.run("status", "--check").returncode == 1
