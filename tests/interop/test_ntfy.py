"""Notices and their buttons, through the real ntfy server. A tap is the request that its button describes."""

import base64
import json
import os
import signal
import subprocess
import urllib.request

import agents
import pytest
from harness import DOGWATCH, eventually, free_port, is_listening

LOGIN = "Basic " + base64.b64encode(b"ada:correct-horse").decode()


class Ntfy:
    def __init__(self, home):
        self.home, self.port, self.headers = home, free_port(), {}
        self.url = f"http://127.0.0.1:{self.port}"
        self.settings = {"listen-http": f"127.0.0.1:{self.port}", "cache-file": str(home.path / "cache.db")}
        self.settings["visitor-request-limit-exempt-hosts"] = "127.0.0.1"
        self.start()

    def start(self):
        self.home.write("ntfy.yml", self.settings)
        self.process = self.home.start("ntfy", "serve", "--config", self.home.path / "ntfy.yml")
        eventually(lambda: is_listening(self.port))

    def stop(self):
        self.process.kill()
        self.process.wait()

    def require_login(self):
        self.stop()
        self.settings |= {"auth-file": str(self.home.path / "auth.db"), "auth-default-access": "deny-all"}
        self.start()

        add = ["ntfy", "user", "--config", self.home.path / "ntfy.yml", "add", "--role=admin"]
        for user in ["ada", "bob"]:
            subprocess.run([*add, user], env=self.home.env | {"NTFY_PASSWORD": "correct-horse"}, check=True)
        self.headers = {"Authorization": LOGIN}

    def config(self, more="", url=None):
        url = url or f"{self.url}/ask"
        return f"[notify]\nformat = 'ntfy'\nurl = '{url}'\nreply_url = '{self.url}/replies'\n{more}"

    def events(self, kind):
        request = urllib.request.Request(f"{self.url}/ask/json?poll=1", headers=self.headers)
        with urllib.request.urlopen(request) as reply:
            return [event for event in map(json.loads, reply) if event["event"] == kind]

    def notice(self, saying):
        return eventually(lambda: [it for it in self.events("message") if saying in it["message"]])[0]

    def wait_until_withdrawn(self, notice):
        eventually(
            lambda: notice["sequence_id"] in [it["sequence_id"] for it in self.events("message_delete")]
        )


@pytest.fixture
def ntfy(home):
    return Ntfy(home)


def labels(notice):
    return [action["label"] for action in notice.get("actions", [])]


def tap(notice, label, body=None):
    action = notice["actions"][labels(notice).index(label)]
    data = (body or action["body"]).encode()
    request = urllib.request.Request(action["url"], data, action.get("headers", {}), method=action["method"])
    urllib.request.urlopen(request).close()


def ask(home, *words):
    return home.start(DOGWATCH, "ask", *words)


def test_a_tap_answers_once_and_its_secret_is_kept_nowhere(home, ntfy):
    home.up(ntfy.config())
    asker = ask(home, "Deploy?")
    first = ntfy.notice("Deploy?")
    assert labels(first) == ["Resume", "Cancel"]

    tap(first, "Resume")
    assert asker.wait(60) == 0
    assert home.status()["pauses"][0]["by"] == "phone"
    ntfy.wait_until_withdrawn(first)

    # Taps are read in order, so the last one shows that the others did nothing.
    asker = ask(home, "Again?")
    second = ntfy.notice("Again?")
    tap(first, "Resume")
    tap(second, "Resume", body="0" * 32)
    tap(second, "Cancel")
    assert asker.wait(60) == 1

    files = [path for path in (home.path / ".local/state").rglob("*") if path.is_file()]
    kept = b"".join(path.read_bytes() for path in files)
    assert b"Deploy?" in kept
    for action in first["actions"] + second["actions"]:
        assert action["body"].encode() not in kept


def test_buttons_with_a_long_credential_still_fit_the_request(home, ntfy):
    home.up(ntfy.config(f"headers = {{ X-Auth-Token = '{'Ab1x' * 600}' }}"))
    ask(home, "Long " + "x" * 3300)

    assert labels(ntfy.notice("Long")) == ["Cancel"]


def test_a_choice_or_a_shortened_pause_can_only_be_cancelled(home, ntfy):
    home.up(ntfy.config())

    for start, words in [
        ("Where", ["Where?", "--option", "a", "--option", "b"]),
        ("Long", ['Long "界' * 2000]),
    ]:
        asker = ask(home, *words)
        notice = ntfy.notice(start)
        assert labels(notice) == ["Cancel"]
        assert "attachment" not in notice

        tap(notice, "Cancel")
        assert asker.wait(60) == 1


def ask_to_run(home, call):
    request = {"hook_event_name": "PermissionRequest", "session_id": "s", "cwd": str(home.project)}
    hook = home.start(DOGWATCH, "hook", "claude", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    hook.stdin.write(json.dumps(request | {"tool_name": "Bash", "tool_input": call}))
    hook.stdin.close()
    return hook


def test_a_tool_call_is_shown_whole_and_resumed(home, ntfy):
    home.up(ntfy.config())
    call = {"command": "touch made\n\techo 'two\\n'", "timeout": 5000}
    hook = ask_to_run(home, call)

    notice = ntfy.notice(call["command"])
    assert f"folder: {home.project}\n" in notice["message"]
    assert "timeout: 5000\n" in notice["message"]

    tap(notice, "Resume")
    assert '"allow"' in hook.stdout.read()


def test_claudes_edit_is_resumed_only_if_all_of_its_diff_is_shown(home, ntfy):
    notes = home.project / "notes.txt"
    notes.write_text("".join(f"line {number}\n" for number in range(1000)))
    calls = [
        ["Read", {"file_path": str(notes)}],
        ["Edit", {"file_path": str(notes), "old_string": "line 120\n", "new_string": "changed\n"}],
        ["Write", {"file_path": str(notes), "content": "gone\n"}],
    ]
    agents.claude(home, home.script({"tidy": [{"call": call} for call in calls]}))
    home.up(ntfy.config())
    home.ok("run", "claude", "tidy", "--detach")

    tap(ntfy.notice("-line 120\n+changed\n"), "Resume")

    overwrite = ntfy.notice("(shortened;")
    assert labels(overwrite) == ["Cancel"]
    tap(overwrite, "Cancel")

    home.ended_run()
    assert "line 119\nchanged\n" in notes.read_text()


def test_a_risky_call_can_only_be_cancelled(home, ntfy):
    home.up(ntfy.config())
    hook = ask_to_run(home, {"command": "git push --force"})

    notice = ntfy.notice("git push --force")
    assert labels(notice) == ["Cancel"]

    tap(notice, "Cancel")
    assert '"deny"' in hook.stdout.read()


def test_a_pause_that_down_loses_is_withdrawn(home, ntfy):
    pause = json.dumps({"type": "pause", "resume_token": 1, "message": "Go on?"})
    home.write("agent.sh", f"echo '{pause}'; read answer")
    home.up(ntfy.config("[agents.a]\ncommand = 'sh ~/agent.sh'"))
    notice = ntfy.notice("Go on?")

    home.ok("down")
    ntfy.wait_until_withdrawn(notice)


def test_a_notice_waits_for_the_server_and_so_does_its_withdrawal(home, ntfy):
    ntfy.stop()
    home.up(ntfy.config())
    ask(home, "Deploy?")
    home.wait(lambda status: len(status["warnings"]) == 2)

    ntfy.start()
    notice = ntfy.notice("Deploy?")
    home.wait(lambda status: not status["warnings"])

    ntfy.stop()
    home.ok("resume", "1")
    home.ok("down")
    ntfy.start()
    home.ok("up")

    ntfy.wait_until_withdrawn(notice)
    assert len(ntfy.events("message")) == 1


@pytest.mark.parametrize("cursor", ["none", "kept", "dropped"])
def test_a_tap_that_came_while_we_were_offline_counts_once(home, ntfy, cursor):
    home.up(ntfy.config())
    waiting = ask(home, "Deploy?")
    notice = ntfy.notice("Deploy?")

    if cursor != "none":
        asker = ask(home, "Earlier?")
        tap(ntfy.notice("Earlier?"), "Cancel")
        assert asker.wait(60) == 1

    os.kill(home.status()["supervisor"]["pid"], signal.SIGKILL)
    if cursor == "dropped":
        ntfy.stop()
        ntfy.settings["cache-file"] = str(home.path / "empty.db")
        ntfy.start()

    tap(notice, "Resume")
    tap(notice, "Resume")
    eventually(lambda: home.run("up").returncode == 0)
    assert waiting.wait(60) == 0

    home.ok("down")
    home.ok("up")
    asker = ask(home, "Later?")
    tap(ntfy.notice("Later?"), "Cancel")
    assert asker.wait(60) == 1

    answers = [event["decision"] for event in home.events() if event.get("state") == "answered"]
    assert answers.count("resume") == 1


def test_a_button_does_not_answer_the_same_pause_in_a_new_store(home, ntfy):
    home.up(ntfy.config())
    ask(home, "Deploy?")
    old = ntfy.notice("Deploy?")
    home.ok("down")

    home.env["DOGWATCH_STATE_DIR"] = str(home.path / "new")
    home.ok("up")
    asker = ask(home, "Deploy?")
    [new] = eventually(lambda: [it for it in ntfy.events("message") if it["id"] != old["id"]])
    assert new["message"] == old["message"]

    tap(old, "Resume")
    tap(new, "Cancel")
    assert asker.wait(60) == 1


def test_a_pause_that_is_answered_soon_never_reaches_the_phone(home, ntfy):
    home.up(ntfy.config("after = '4s'"))
    ask(home, "Soon?")
    home.ok("resume", home.open_pauses()[0]["id"])

    ask(home, "Late?")
    late = ntfy.notice("Late?")
    assert ntfy.events("message") == [late]
    assert ntfy.events("message_delete") == []


@pytest.mark.parametrize("way", ["header", "login", "query", "own"])
def test_one_credential_serves_the_notice_the_buttons_and_the_listener(home, ntfy, way):
    ntfy.require_login()
    parameter = base64.urlsafe_b64encode(LOGIN.encode()).decode().rstrip("=")
    configs = {
        "header": ntfy.config(f"headers = {{ Authorization = '{LOGIN}', Tags = 'dog' }}"),
        "login": ntfy.config(url=f"http://ada:correct-horse@127.0.0.1:{ntfy.port}/ask"),
        "query": ntfy.config(url=f"{ntfy.url}/ask?auth={parameter}"),
        "own": ntfy.config(f"headers = {{ Authorization = '{LOGIN}' }}").replace(
            f"{ntfy.url}/replies", f"http://bob:correct-horse@127.0.0.1:{ntfy.port}/replies"
        ),
    }
    home.up(configs[way])

    asker = ask(home, "Deploy?")
    notice = ntfy.notice("Deploy?")
    tap(notice, "Resume")

    assert (LOGIN in json.dumps(notice)) == (way in ["header", "login"])
    assert asker.wait(60) == 0
    ntfy.wait_until_withdrawn(notice)


def test_a_test_notice_shows_what_the_server_said(home, ntfy):
    home.write(".config/dogwatch/dogwatch.toml", ntfy.config())
    shown = home.ok("notify", "--test")
    assert ntfy.notice("This is a test")["id"] in shown
    assert "can be listened to" in shown

    ntfy.require_login()
    refused = home.run("notify", "--test")
    assert refused.returncode == 1
    assert "403 Forbidden" in refused.stderr
