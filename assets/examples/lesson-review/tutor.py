"""Two scanners and an action. Put your own model calls in `review`."""

import json
import sys
from pathlib import Path

LESSONS: list[str] = [f"lesson-{number:02}" for number in range(1, 58)]
PROGRESS: Path = Path("progress.json")


def reviewed() -> list[str]:
    return list(json.loads(PROGRESS.read_text())["reviewed"])


def coverage() -> None:
    missing = sorted(set(LESSONS) - set(reviewed()))
    print(f"{len(missing)} lessons have no review", file=sys.stderr)
    for lesson in missing:
        print(json.dumps({"id": f"review-{lesson}", "action": "review_lesson", "target": lesson}))


def lint() -> None:
    """A finding with no action is only reported, once in each cooldown."""
    for lesson in LESSONS[:31]:
        print(json.dumps({"id": f"quiz-{lesson}", "title": f"{lesson} has no quiz"}))


def review(lesson: str) -> None:
    print(json.dumps({"type": "spend", "amount": 6, "unit": "calls"}))
    draft = PROGRESS.with_suffix(".new")
    draft.write_text(json.dumps({"reviewed": [*reviewed(), lesson]}))
    draft.replace(PROGRESS)
    print(json.dumps({"type": "result", "summary": f"reviewed {lesson}"}))


match sys.argv[1:]:
    case ["coverage"]:
        coverage()
    case ["lint"]:
        lint()
    case ["review", target]:
        review(target)
    case _:
        sys.exit("usage: tutor.py coverage | lint | review LESSON")
