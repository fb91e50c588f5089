"""What the card shows of real agents' tool calls."""

import json

import agents
import pytest
from harness import DOGWATCH, Terminal
from test_fleet import Nats

LINES = "".join(f"line {number}\n" for number in range(1, 201))


@pytest.fixture
def notes(home):
    (home.project / "notes.txt").write_text(LINES)
    return str(home.project / "notes.txt")


def start(home, protocol, *calls):
    url = home.script({"tidy": [{"call": call} for call in calls]})
    args = getattr(agents, protocol)(home, url)
    home.ok("run", protocol, "tidy", "--name", "coder", "--detach", "--", *args)


def cancel_and_take_next(home, pause):
    home.ok("cancel", pause["id"])
    return home.open_pauses()[0]


def test_claudes_edit_overwrite_and_command_are_shown_whole(home, notes):
    start(
        home,
        "claude",
        ["Read", {"file_path": notes}],
        ["Edit", {"file_path": notes, "old_string": "line 120\n", "new_string": "changed\n"}],
        ["Write", {"file_path": notes, "content": "gone\n"}],
        ["Bash", {"command": "touch a", "dangerouslyDisableSandbox": True}],
    )
    [edit] = home.open_pauses()
    assert "@@ -117,7 +117,7 @@\n line 117\n line 118\n line 119\n-line 120\n+changed\n" in edit["detail"]
    assert (edit["tool"], edit["risky"]) == ("Edit", False)
    console = Terminal(home, DOGWATCH)
    console.shows("120 + changed")

    write = cancel_and_take_next(home, edit)
    assert "200 of 200 lines lost" in write["message"]
    assert "-line 200\n+gone\n" in write["detail"]
    assert write["risky"]

    command = cancel_and_take_next(home, write)
    assert (command["command"], command["cwd"], command["risky"]) == ("touch a", str(home.project), True)
    console.shows("dangerouslyDisableSandbox: true")


def test_pis_write_to_a_relative_path_shows_what_is_lost(home, notes):
    start(home, "pi", ["write", {"path": "notes.txt", "content": "gone\n"}])
    [write] = home.open_pauses()
    assert "-line 200\n+gone\n" in write["detail"]


def test_several_options_cross_the_fleet(home, new_home):
    home.env["DOGWATCH_FLEET"] = url = Nats(home).url
    asked = {"type": "pause", "resume_token": 1, "options": ["lint", "test", "docs"], "multiple": True}
    script = f"echo '{json.dumps(asked)}'; head -n 1 > answer"
    host = new_home()
    agent = f"[agents.coder]\ncommand = {json.dumps(script)}\ncwd = '~/project'\n"
    host.up(f"[fleet]\nurl = '{url}'\nhost = 'a'\ncontrol = true\n{agent}")

    [pause] = home.open_pauses()
    assert pause["multiple"]
    home.ok("resume", pause["id"], "--option", "docs", "--option", "lint")
    host.ended_run()
    assert json.loads((host.project / "answer").read_text())["options"] == ["lint", "docs"]
