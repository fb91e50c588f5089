"""A real nats-server that is full, sets limits, or grants no more than docs/fleet.md lists."""

import json
import re
import socket
from urllib.request import urlopen

import pytest
from harness import DOGWATCH, HERE, Terminal, eventually
from test_fleet import Nats, assert_whole, fleet_log, join  # noqa: F401
from test_fleet_versions import RELEASED, needs_release, use_binary

SERVER_OF_1_MB = "jetstream { max_file_store: 1MB }"
ACCOUNT = "accounts {{ A {{ jetstream {{ {} }}, users [{{user: u, password: p}}] }} }}\nno_auth_user: u"


def server(home, config):
    home.write("nats.conf", config)
    nats = Nats(home, "-c", str(home.path / "nats.conf"))
    home.env["DOGWATCH_FLEET"] = nats.url
    return nats


def request(nats, subject, payload=""):
    with socket.create_connection(("127.0.0.1", nats.port)) as link, link.makefile() as replies:
        ask = f"SUB reply 1\r\nPUB {subject} reply {len(payload)}\r\n{payload}\r\n"
        link.sendall(f'CONNECT {{"verbose":false}}\r\n{ask}'.encode())
        assert any(line.startswith("MSG") for line in replies)
        return json.loads(replies.readline())


def make_stream(nats, name, subject, **config):
    config |= {"name": name, "subjects": [subject]}
    assert "error" not in request(nats, f"$JS.API.STREAM.CREATE.{name}", json.dumps(config))


def fill(nats):
    """Another user of the server takes all its room."""
    make_stream(nats, "OTHER", "other")
    eventually(lambda: "error" in request(nats, "other", "x" * 200_000))


def streams(nats):
    page = json.load(urlopen(f"http://127.0.0.1:{nats.monitor}/jsz?streams=true&config=true"))
    return {stream["name"]: stream for stream in page["account_details"][0]["stream_detail"]}


def test_a_new_host_is_seen_and_answered_while_jetstream_is_full(home, join):  # noqa: F811
    nats = server(home, SERVER_OF_1_MB)
    join("old", nats.url, script="sleep 600")
    fill(nats)

    host = join("new", nats.url)
    assert "its summary is not stored" in host.said
    assert [pause["id"] for pause in home.open_pauses()] == ["new/1"]

    console = Terminal(home, DOGWATCH)
    console.shows("new/coder: Ship 1?")
    home.ok("resume", "new/1")
    console.shows("new/coder: Ship 2?")
    home.ok("resume", "new/2")
    host.wait(lambda status: status["agents"][0]["verdict"] != "waiting")

    check = home.run("status", "--check")
    assert check.returncode == 1
    assert "new: [fleet] its summary is not stored" in check.stdout
    assert "insufficient resources" in check.stdout

    request(nats, "$JS.API.STREAM.DELETE.OTHER")
    eventually(lambda: home.run("status", "--check").returncode == 0)
    host.wait(lambda status: status["warnings"] == [])


def test_a_host_that_cannot_make_the_streams_is_seen(home, join):  # noqa: F811
    nats = server(home, SERVER_OF_1_MB)
    make_stream(nats, "OTHER", "other", max_bytes=1 << 20)

    assert "insufficient storage" in join("a", nats.url).said
    home.open_pauses()
    assert home.status()["fleet"]["hosts"][0]["unstored"]


@needs_release
def test_a_released_host_that_is_not_stored_fails_the_check(home, new_home, join):  # noqa: F811
    nats = server(home, SERVER_OF_1_MB)
    join("old", nats.url, script="sleep 600").ok("down")
    request(nats, "$JS.API.STREAM.PURGE.DOGWATCH_HOSTS")
    fill(nats)

    use_binary(host := new_home(), RELEASED)
    host.up(f"[fleet]\nurl = '{nats.url}'\nhost = 'a'")
    check = home.run("status", "--check")
    assert check.returncode == 1
    assert "the host is up, but the server has not stored it" in check.stdout


@pytest.mark.parametrize(
    ("config", "limit"),
    [
        ("jetstream { max_file_store: 10GB }", 1 << 30),
        (SERVER_OF_1_MB, 1 << 20),
        (ACCOUNT.format("max_file: 64MB, max_bytes_required: true"), 64 << 20),
        (ACCOUNT.format("max_bytes_required: true, disk_max_stream_bytes: 8MB"), 8 << 20),
    ],
)
def test_the_streams_are_bounded_by_what_the_server_grants(home, join, config, limit):  # noqa: F811
    nats = server(home, config)
    host = join("a", nats.url)
    assert "[fleet]" not in host.said
    home.open_pauses()
    assert_whole(home, host)

    sizes = [stream["config"]["max_bytes"] for stream in streams(nats).values()]
    assert [size > 0 for size in sizes] == [True, True]
    assert limit / 4 < sum(sizes) <= limit


def test_streams_with_no_bound_are_used_as_they_are(home, join):  # noqa: F811
    nats = server(home, "")
    make_stream(nats, "DOGWATCH_HOSTS", "dogwatch.host.*", max_msgs_per_subject=1)
    make_stream(nats, "DOGWATCH_LOG", "dogwatch.log.*")

    host = join("a", nats.url)
    home.open_pauses()
    assert_whole(home, host)
    assert [stream["config"]["max_bytes"] for stream in streams(nats).values()] == [-1, -1]


def test_a_host_whose_lines_were_pushed_out_does_not_send_them_again(home, join):  # noqa: F811
    nats = server(home, "")
    make_stream(nats, "DOGWATCH_LOG", "dogwatch.log.*", max_bytes=100_000)
    host = join("a", nats.url)
    home.open_pauses()
    assert_whole(home, host)
    sent = fleet_log(home)

    for _ in range(3):
        request(nats, "dogwatch.log.other", "x" * 40_000)
    host.ok("resume", "1")

    assert eventually(lambda: fleet_log(home))[0] > sent[-1]


def documented_users():
    """The block of nats.conf in docs/fleet.md, with a password for each user."""
    page = (HERE / "../../docs/fleet.md").read_text()
    [block] = re.findall(r"```text\n(authorization.*?)```", page, re.DOTALL)
    return re.sub(r"\$\w+_PASSWORD", '"p@ss/w,rd%"', block)


def login(nats, user):
    return nats.url.replace("//", f"//{user}:p%40ss%2Fw%2Crd%25@")


def test_the_documented_permissions_are_enough(home, join):  # noqa: F811
    nats = server(home, documented_users())
    home.env["DOGWATCH_FLEET"] = login(nats, "console")
    host = join("build-1", login(nats, "build-1"))

    home.open_pauses()
    assert home.ok("tail", "build-1/coder") == "thinking\n"
    assert "build-1/coder" in home.ok("report")
    home.ok("resume", "build-1/1")
    assert_whole(home, host)
    assert home.status()["warnings"] == []

    assert "in use by another" in join("build-1", login(nats, "build-1")).said
    stranger = join("build-2", login(nats, "build-1"))
    stranger.wait(lambda status: "Permissions Violation" in "".join(status["warnings"]))


def test_the_documented_permissions_are_enough_when_jetstream_is_full(home, join):  # noqa: F811
    nats = server(home, documented_users() + "jetstream { max_file_store: 1 }")
    home.env["DOGWATCH_FLEET"] = login(nats, "console")
    join("build-1", login(nats, "build-1"))

    home.open_pauses()
    [warning] = home.status()["warnings"]
    assert "insufficient storage" in warning


def test_a_missing_permission_is_named(home, join):  # noqa: F811
    users = documented_users().replace('"dogwatch.beat.build-1",', "", 1).replace('"dogwatch.call.*",', "")
    nats = server(home, users)
    home.env["DOGWATCH_FLEET"] = login(nats, "console")

    host = join("build-1", login(nats, "build-1"))
    host.wait(lambda status: 'Publish to "dogwatch.beat.build-1"' in "".join(status["warnings"]))
    assert 'Publish to "dogwatch.call.' in home.ok("status")


def test_a_percent_encoded_token_in_any_url_is_sent(home, join):  # noqa: F811
    url = Nats(home, "--auth", "open/ses@me").url
    home.env["DOGWATCH_FLEET"] = urls = f"{url},{url.replace('//', '//open%2Fses%40me@')}"
    join("a", urls)
    home.open_pauses()
