"""docs/guide.md, followed as it is printed, on the real Claude Code and Codex."""

import re
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import agents
import guide_projects
import pytest
from harness import DOGWATCH, HERE, PATIENCE_S, eventually

GUIDE = (HERE.parent.parent / "docs/guide.md").read_text()
DAY, NIGHT, SYSTEM = "A day with several agents", "A night's loop", "A system that you only watch"

# These change nothing, so they are repeated until the agents have got as far as the guide has.
READING = ("status", "pauses", "runs", "diff", "explain", "report")

# All that may differ from the page, apart from its cuts and the home folder.
VARYING = {
    "<pid>": r"(?<=supervisor )\d+",
    "<hash>": r"\b[0-9a-f]{7}\b",
    "<date>": r"\b\w{3} \d{4}-\d\d-\d\d\b",
    "<time>": r"\b\d\d:\d\d\b",
    "<duration>": r"\b\d+(s|m( ?\d+s)?)\b",
    "<gap between columns>": r"(?<=\S)  +",
}


def section(title):
    """Up to the next job. Headings in a block are a command's output."""
    later = GUIDE.split(f"\n## {title}\n")[1]
    return re.split(f"\n## (?:{DAY}|{NIGHT}|{SYSTEM})\n", later)[0]


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.S | re.M)


def commands(text):
    """Each command, with the output that is printed under it."""
    entries = re.split(r"^\$ ", "".join(blocks(text, "console")), flags=re.M)
    return [entry.split("\n", 1) for entry in entries[1:]]


def steady(text):
    for name, pattern in VARYING.items():
        text = re.sub(pattern, name, text)
    return text


def line_pattern(line):
    """A `…` stands for any lines if it is alone, and otherwise for a part of its line."""
    if line == "…":
        return r"(.*\n)*"
    return ".*".join(map(re.escape, line.split("…"))) + "\n"


def matches(printed, output):
    pattern = "".join(map(line_pattern, steady(printed).splitlines()))
    return re.fullmatch(pattern, steady(output))


class Reader:
    """Types the commands of one section, in order."""

    def __init__(self, home, title):
        self.home, self.folder, self.output = home, home.path, ""
        self.text = section(title)
        self.left = commands(self.text)

    def write_config(self):
        """A block's first line is a comment that names its file."""
        for block in blocks(self.text, "toml"):
            self.home.write(re.match(r"# ~/(\S+)\n", block)[1], block)

    def follow(self, up_to=None):
        """Runs all that are left, or stops before the command that begins with `up_to`."""
        while self.left and not (up_to and self.left[0][0].startswith(up_to)):
            self.check(*self.left.pop(0))

        assert self.left or not up_to, f"the guide has no `{up_to}`"

    def check(self, command, printed):
        def is_as_printed():
            return matches(printed, self.run(command))

        def difference():
            return f"$ {command}\nThe guide has:\n{printed}\nIt printed:\n{self.output}"

        if command.startswith("cd ~/"):
            self.folder = self.home.path / command.removeprefix("cd ~/")
        elif command.split()[1] in READING:
            eventually(is_as_printed, difference)
        else:
            assert is_as_printed(), difference()

    def run(self, command):
        ran = subprocess.run(
            ["sh", "-c", command],
            env=self.home.env,
            cwd=self.folder,
            text=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=PATIENCE_S,
        )
        assert ran.returncode == 0, ran

        self.output = ran.stdout.replace(str(self.home.path), "/home/you")
        return self.output


def morning_zone():
    """A zone where it is past seven in the morning, so that no day ends during a test."""
    hours_behind = (datetime.now(UTC).hour - 7 + 12) % 24 - 12
    return f"Etc/GMT{hours_behind:+}"


@pytest.fixture
def home(home):
    """With dogwatch and pytest on its PATH."""
    folders = [Path(DOGWATCH).parent, Path(sys.executable).parent, home.env["PATH"]]
    home.env |= {"PATH": ":".join(map(str, folders)), "TZ": morning_zone()}
    return home


def test_a_day_with_several_agents(home):
    url = home.script(guide_projects.make_day(home))
    agents.claude(home, url)
    agents.codex(home, url)
    reader = Reader(home, DAY)

    # Pauses are numbered as they come, so Claude Code's must be open before Codex starts.
    reader.follow(up_to="dogwatch run codex")
    home.open_pauses()

    reader.follow()


def test_a_nights_loop(home):
    agents.claude(home, home.script(guide_projects.make_night(home)))
    reader = Reader(home, NIGHT)
    reader.write_config()

    # The night is over when the last run, which never ends, has begun.
    reader.follow(up_to="dogwatch status")
    for count in range(1, guide_projects.NIGHTS_RUNS + 1):
        home.wait(lambda status, count=count: len(status["runs"]) >= count)

    reader.follow()


def test_a_system_that_you_only_watch(home):
    guide_projects.make_cron_job(home)
    reader = Reader(home, SYSTEM)
    reader.write_config()

    reader.follow(up_to="dogwatch exec")
    guide_projects.raise_cron_jobs_limit(home)

    reader.follow()


def test_the_guide_has_no_command_or_block_that_is_not_followed():
    followed = [command for title in (DAY, NIGHT, SYSTEM) for command, _ in commands(section(title))]
    assert followed == re.findall(r"^\s*\$ (.*)", GUIDE, re.M)

    written = blocks(section(NIGHT) + section(SYSTEM), "toml")
    typed = [block for block in blocks(GUIDE, "console") if block.startswith("$ ")]
    assert GUIDE.count("```") == 2 * len(written + typed)
