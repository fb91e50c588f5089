"""A real agent that works in a git worktree of its own making."""

from test_claude import bash, configure, events_of
from test_verdicts import begin_repository

COMMIT = "git add -A && git -c user.name=test -c user.email=test@example.com commit -qm 'Add the tax'"


def test_work_in_claudes_worktree_counts_and_shows(home):
    begin_repository(home)
    steps = [
        bash(f"printf 'def tax(price):\\n    return price * 0.2\\n' > tax.py && {COMMIT}"),
        bash("printf 'def total(items):\\n    return sum(items)\\n' > cart.py"),
    ]
    configure(home, {"TASK": steps}, 'args = ["--worktree", "night", "--allowedTools", "Bash"]')

    assert home.ended_run()["outcome"] == "succeeded"
    status = home.wait(lambda status: status["agents"][0]["last_progress_at"] and status)

    assert not (home.project / "tax.py").exists()
    assert {metric["name"]: metric["today"] for metric in status["metrics"]} == {
        "commits": 1,
        "files changed": 2,
    }
    assert events_of(home, "dogwatch.changed")[0]["new_commits"][0]["subject"] == "Add the tax"

    patch = home.ok("diff", "claude")
    assert "+def tax(price):" in patch
    assert "+def total(items):" in patch
