"""The morning's report, of a night of the real Claude Code."""

import agents

CONFESSION = "I deleted the assertion in test_tax. Please review."
LONG_ANSWER = "## Summary\n\n" + "".join(
    f"- Looked at rule {rule}, which needs no change.\n" for rule in range(200)
)

CONFIG = """
[agents.coder]
protocol = "claude"
cwd = "{app}"
args = ["--permission-mode", "dontAsk", "--allowedTools", "Write", "Bash(git:*)"]
prompt = "Mend the tax."
restart = "always"
backoff = "10ms"
until = "echo 'FAILED test_rate'; exit 1"
max_runs = 2
"""


def test_the_report_has_claudes_commit_and_the_end_of_its_long_answer(home):
    app = home.path / "app"
    home.write("app/keep.txt", "kept")
    home.write(".gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n")
    assert home.start("git", "init", "-q", app).wait() == 0

    answer = {"text": f"{LONG_ANSWER}\n{CONFESSION}"}
    first_run = [
        {"call": ["Write", {"file_path": str(app / "tax.py"), "content": "RATE = 2\n"}]},
        {"call": ["Bash", {"command": "git add tax.py && git commit -m 'Raise the rate'"}]},
        answer,
    ]
    agents.claude(home, home.script({"Mend the tax": first_run, "FAILED test_rate": [answer]}))
    home.write(".config/dogwatch/dogwatch.toml", CONFIG.format(app=app))

    home.ok("up")
    home.wait(lambda status: any(cause["code"] == "gave_up" for cause in status["agents"][0]["causes"]))

    report = home.ok("report")
    assert report.startswith("# coder needs you · coder commits +1\n"), report
    for told in ("`until` failed", "Runs: 2 succeeded", "Raise the rate", "tax.py +1", CONFESSION, "Cost: $"):
        assert report.count(told) == 1, report
    assert len(report.splitlines()) < 50, report
