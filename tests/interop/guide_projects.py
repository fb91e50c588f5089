"""The projects that docs/guide.md works on, and what the scripted model does in each."""

import subprocess

from harness import HERE

TAX = """def tax(cents):
    return cents * 19 // 100
"""
TEST_TAX = """from tax import tax


def test_rounds_to_the_nearest_cent():
    assert tax(250) == 48
"""

IMPORTER = """def read(text):
    return [line.split(",") for line in text.split("\\n")]
"""
TEST_IMPORTER = """from importer import read


def test_empty_file():
    assert read("") == []


def test_quoted_comma():
    assert read('"a,b",c') == [["a,b", "c"]]
"""
NOTES = ["open", "next", "begun", "in progress", "under way", "nearly done"]

# One run mends a test, one writes each note after the first, and the last never ends.
NIGHTS_RUNS = len(NOTES) + 1


def run(home, folder, *argv):
    subprocess.run(argv, cwd=home.path / folder, env=home.env, check=True)


def make_repository(home, folder, files):
    home.write(".gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n")
    for name, text in files.items():
        home.write(f"{folder}/{name}", text)
    home.write(f"{folder}/.gitignore", "__pycache__\n")

    # An old first commit stays out of today's counts.
    long_ago = ["env", "GIT_AUTHOR_DATE=2020-01-01T12:00", "GIT_COMMITTER_DATE=2020-01-01T12:00"]
    run(home, folder, "git", "init", "-q", "-b", "main")
    run(home, folder, "git", "add", ".")
    run(home, folder, *long_ago, "git", "commit", "-q", "-m", "Begin")


def call(tool, **arguments):
    return {"call": [tool, arguments]}


def edit(path, old, new):
    return [
        call("Read", file_path=str(path)),
        call("Edit", file_path=str(path), old_string=old, new_string=new),
    ]


def commit(subject):
    return call("Bash", command=f"git commit -am '{subject}'")


def make_day(home):
    """Makes ~/shop and ~/site, and returns the script for Claude Code in one and Codex in the other."""
    make_repository(home, "shop", {"tax.py": TAX, "test_tax.py": TEST_TAX})
    make_repository(home, "site", {"test_links.py": "def test_links():\n    pass\n"})

    return {
        "Fix the tax rounding": [
            *edit(home.path / "shop/tax.py", "cents * 19", "(cents * 19 + 50)"),
            call("Bash", command="pytest -q"),
            {"text": "Tax now rounds to the nearest cent. Shall I commit it?"},
        ],
        "Check the links": [call("exec_command", cmd="pytest test_links.py"), {"text": "No link is broken."}],
        "Yes, commit it": [commit("Round the tax"), {"text": "Committed."}],
    }


def make_night(home):
    """Makes ~/app, and returns the script of a loop that mends one test and then only rewords TODO.md."""
    files = {
        "PROMPT.md": "Make the tests pass. Keep TODO.md up to date, and commit as you go.\n",
        "TODO.md": f"- Quoted commas: {NOTES[0]}\n",
        "importer.py": IMPORTER,
        "test_importer.py": TEST_IMPORTER,
    }
    make_repository(home, "app", files)

    mend = edit(home.path / "app/importer.py", 'split("\\n")', "splitlines()")
    runs = [[*mend, commit("Read an empty file"), {"text": "Empty files are read."}]]

    for old, new in zip(NOTES, NOTES[1:], strict=False):
        reword = edit(home.path / "app/TODO.md", old, new)
        runs.append([*reword, commit("Update TODO.md"), {"text": "Good progress on quoted commas."}])

    still_running = [{"delay": 3600}]
    return {"Make the tests pass": one_after_another([*runs, still_running])}


def one_after_another(runs):
    """The steps that make the model play each run in turn, though all have the same prompt.

    For a run's nth reply the model takes the nth of the steps that are left. This undoes that, backwards.
    """
    steps = [{}] * max(map(len, runs))
    for replies in reversed(runs):
        for place, step in reversed(list(enumerate(replies))):
            steps.insert(place, step | {"once": True})
    return steps


def make_cron_job(home):
    """Makes ~/tutor, whose one broken link is a review that costs more than its hourly limit."""
    home.write("tutor/job.py", (HERE.parent / "cli/cron_agent.py").read_text())
    home.write("tutor/fixes.txt", "1 2 4 5 6 7 8")

    run(home, "tutor", "python3", "job.py", "setup")
    run(home, "tutor", "python3", "job.py", "tick")


def raise_cron_jobs_limit(home):
    home.write("tutor/fixes.txt", "1 2 3 4 5 6 7 8")
