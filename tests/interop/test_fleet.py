"""Several supervisors and a real nats-server."""

import json
import os
import shutil
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.request import urlopen

import pytest
from harness import DOGWATCH, Terminal, eventually, free_port, is_listening

ASKER = """echo thinking >&2
echo '{"type":"spend","amount":1.5}'; echo '{"type":"metric","name":"fixed","add":2}'
for n in 1 2; do
    echo '{"type":"pause","resume_token":'$n',"reason":"approval","message":"Ship '$n'?"}'
    read -r answer; echo "$answer" >> answers
done
sleep 600"""


class Nats:
    def __init__(self, home, *options):
        self.home, self.port, self.monitor, self.options = home, free_port(), free_port(), options
        self.url = f"nats://127.0.0.1:{self.port}"
        self.start()

    def start(self):
        where = ["-a", "127.0.0.1", "-p", str(self.port), "-m", str(self.monitor), "-n", f"n{self.port}"]
        store = ["-js", "-sd", str(self.home.path / str(self.port))]
        self.process = self.home.start(
            "nats-server", *where, *store, *self.options, stderr=subprocess.DEVNULL
        )
        eventually(lambda: is_listening(self.port))

    def kill(self):
        self.process.kill()
        self.process.wait()

    def leads_the_log(self):
        accounts = json.load(urlopen(f"http://127.0.0.1:{self.monitor}/jsz?streams=true"))["account_details"]
        [log] = [stream for stream in accounts[0]["stream_detail"] if stream["name"] == "DOGWATCH_LOG"]
        return log["cluster"].get("leader") == f"n{self.port}"


@pytest.fixture
def join(new_home):
    def host(name, url, settings="control = true", script=ASKER):
        home = new_home()
        agent = f"[agents.coder]\ncommand = {json.dumps(script)}\ncwd = '~/project'\n"
        home.said = home.up(f"[fleet]\nurl = '{url}'\nhost = '{name}'\n{settings}\n{agent}").stderr
        return home

    return host


def test_one_console_answers_for_three_hosts_and_one_racing_answer_wins(home, join):
    home.env["DOGWATCH_FLEET"] = url = Nats(home).url
    hosts = {name: join(name, url) for name in "abc"}
    assert [pause["id"] for pause in home.open_pauses(3)] == ["a/1", "b/1", "c/1"]
    assert home.status()["fleet"]["spend_today"] == {"usd": 4.5}
    assert json.loads(home.ok("report", "--json"))["total_change"] == {"fixed": 6}
    assert [agent["name"] for agent in json.loads(home.ok("report", "--json"))["agents"]] == [
        "a/coder",
        "b/coder",
        "c/coder",
    ]
    assert "**In all**: fixed +6; $4.50" in home.ok("report")
    assert home.ok("tail", "b/coder") == "thinking\n"

    console = Terminal(home, DOGWATCH)
    for text in ("a/coder: Ship 1?", "thinking", "today $4.50"):
        console.shows(text)
    console.press("r")
    console.shows("delivered")
    assert "fleet console" in hosts["a"].status()["pauses"][0]["by"]

    with ThreadPoolExecutor() as pool:
        racers = list(pool.map(lambda answer: home.run(answer, "b/1"), ["resume", "cancel"] * 2))
    assert sorted(racer.returncode for racer in racers) == [0, 1, 1, 1]
    hosts["b"].wait(lambda status: len(status["pauses"]) == 2)
    assert len((hosts["b"].project / "answers").read_text().splitlines()) == 1


def test_a_silent_host_is_offline_and_nothing_is_queued_for_it(home, join):
    home.env["DOGWATCH_FLEET"] = url = Nats(home).url
    host = join("a", url)
    console = Terminal(home, DOGWATCH)
    console.shows("Ship 1?")
    pid = host.status()["supervisor"]["pid"]
    os.kill(pid, signal.SIGSTOP)
    try:
        assert "offline" in home.run("resume", "a/1").stderr
        console.shows("its host is offline")
        [agent] = home.status()["agents"]
        assert (agent["verdict"], agent["doing"].startswith("was waiting")) == ("offline", True)
    finally:
        os.kill(pid, signal.SIGCONT)
    console.shows("r resume")
    assert host.status()["pauses"][0]["state"] == "open"


def test_refusals_give_their_reason(home, join):
    home.env["DOGWATCH_FLEET"] = url = Nats(home, "--auth", "open-sesame").url
    assert "authorization violation" in join("wrong", url, "token = 'guess-again'").said
    join("seen", url, "token = 'open-sesame'")
    assert "in use by another supervisor" in join("seen", url, "token = 'open-sesame'").said
    assert "token of [fleet] is empty" in join("unset", url, "token = '${UNSET}'").run("doctor").stdout
    commanded = join("commanded", url, "token = 'open-sesame'\ncontrol = true")
    commanded.ok("run", "--detach", "--", "true")

    assert "check the token" in home.run("status", "--fleet-token", "guess-again").stderr
    home.env["DOGWATCH_FLEET_TOKEN"] = "open-sesame"
    assert "control = true" in home.run("resume", "seen/1").stderr
    assert "only the agents in its config" in home.run("start", "commanded/true").stderr
    for spelling in ("1", "01", "+1"):
        assert "edit a tool call" in home.run("resume", f"commanded/{spelling}", "--input", "{}").stderr
    home.ok("hold", "commanded/coder", "--fleet-token=", "--fleet", url.replace("//", "//open-sesame@"))
    assert commanded.status()["agents"][0]["held"]


def test_tls(home, join):
    key, certificate = home.certify()
    home.env["DOGWATCH_FLEET"] = url = Nats(home, "--tls", "--tlscert", certificate, "--tlskey", key).url
    join("a", url, f"tls_ca = '{certificate}'")
    assert "certificate" in home.run("status").stderr
    home.env["DOGWATCH_FLEET_TLS_CA"] = certificate
    home.open_pauses()


def test_client_certificates(home, join):
    key, certificate = home.certify()
    tls = ["--tlscert", certificate, "--tlskey", key, "--tlscacert", certificate]
    home.env["DOGWATCH_FLEET"] = url = Nats(home, "--tlsverify", *tls).url
    join("a", url, f"tls_ca = '{certificate}'\ntls_cert = '{certificate}'\ntls_key = '{key}'")
    home.env["DOGWATCH_FLEET_TLS_CA"] = certificate
    assert "cannot connect" in home.run("status").stderr
    home.env |= {"DOGWATCH_FLEET_TLS_CERT": certificate, "DOGWATCH_FLEET_TLS_KEY": key}
    home.open_pauses()


def test_nothing_exceeds_the_payload_limit(home, join):
    home.write("nats.conf", "max_payload: 16384")
    home.env["DOGWATCH_FLEET"] = url = Nats(home, "-c", str(home.path / "nats.conf")).url
    host = join("a", url)
    host.ok("emit", input=json.dumps({"type": "pause", "resume_token": 1, "detail": "x" * 100_000}))
    assert len(home.open_pauses(2)[1]["detail"]) == 100_000
    eventually(lambda: any(event.get("truncated") for event in home.events()))


@contextmanager
def steady_events(host):
    stop = threading.Event()

    def emit():
        while not stop.is_set():
            host.ok("emit", input='{"type":"heartbeat"}\n' * 20)

    with ThreadPoolExecutor() as pool:
        emitter = pool.submit(emit)
        try:
            yield
        finally:
            stop.set()
        emitter.result()


def fleet_log(home):
    return [json.loads(line)["seq"] for line in home.run("events").stdout.splitlines()]


def grows(log):
    before = len(log())
    eventually(lambda: len(log()) > before + 200)


def assert_whole(home, host):
    local = [event["seq"] for event in host.events()]
    assert eventually(lambda: len(log := fleet_log(home)) >= len(local) and log)[: len(local)] == local


def test_killing_the_server_loses_and_doubles_nothing(home, join):
    nats = Nats(home)
    home.env["DOGWATCH_FLEET"] = nats.url
    host = join("a", nats.url)
    with steady_events(host):
        for _ in range(3):
            grows(lambda: fleet_log(home))
            nats.kill()
            grows(host.events)
            nats.start()
    host.ok("resume", "1")
    assert_whole(home, host)


def test_a_server_that_lost_its_storage_is_filled_again_by_quiet_hosts(home, join):
    nats = Nats(home)
    home.env["DOGWATCH_FLEET"] = nats.url
    assert home.run("status", "--check").returncode == 1
    host = join("a", nats.url)
    home.open_pauses()
    assert_whole(home, host)
    tail = home.start(DOGWATCH, "tail", "a/coder", "-f", stdout=subprocess.PIPE)
    assert tail.stdout.readline() == "thinking\n"

    nats.kill()
    shutil.rmtree(home.path / str(nats.port))
    nats.start()
    home.open_pauses()
    host.ok("emit", "--agent", "coder", '{"type":"stderr","text":"for onlookers only"}')
    assert tail.stdout.readline() == "for onlookers only\n"
    assert_whole(home, host)
    assert "onlookers" not in home.ok("events")


def test_killing_the_leader_of_three_nodes_loses_and_doubles_nothing(home, join):
    routes = [f"nats://127.0.0.1:{free_port()}" for _ in range(3)]
    nodes = [
        Nats(home, "--cluster_name", "c", "--cluster", route, "--routes", ",".join(routes))
        for route in routes
    ]
    home.env["DOGWATCH_FLEET"] = url = ",".join(node.url for node in nodes)
    host = join("a", url, "replicas = 3\ncontrol = true")
    with steady_events(host):
        grows(lambda: fleet_log(home))
        eventually(lambda: [node for node in nodes if node.leads_the_log()])[0].kill()
        grows(host.events)
        eventually(lambda: home.run("resume", "a/1").returncode == 0)
    assert_whole(home, host)
