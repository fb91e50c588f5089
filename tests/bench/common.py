"""What the benchmark's parts share."""

from __future__ import annotations

import os
import random
from pathlib import Path

COLUMNS, ROWS = 160, 48
MB = 1_000_000
FLOOD_BYTES = 100 * MB
FLOOD_LIMIT_S = 14.0  # A slower contestant is rated on what it took in this time.
MARKERS = 100
MARKER_LETTERS = "CHJKMPQVXY"  # None of them is in the flood's lines.
MARKER_GAP_S = (0.025, 0.055)  # Jittered, so as not to lock on to a frame rate.
LOAD_CHILDREN, LOAD_S = 4, 5.5
PAUSES_S = 8.0
IDLE_CHILDREN, IDLE_S = 20, 10.0
START_LAUNCHES = 5
PATIENCE_S = 5.0  # For start-up, and for late output to reach the screen.
REPLAY_LIMIT_S = 9.0
CHILD_LIFE_S = 60  # Children end by themselves even if the harness is killed.
DOGWATCH = os.path.abspath(os.environ.get("DOGWATCH_BIN", "target/release/dogwatch"))
PEERS = Path(os.environ.get("RACE_PEERS", "peers")).absolute()

Result = dict[str, float]


class RaceError(Exception):
    """A contestant could not be measured."""


def marker(number: int) -> str:
    """A token that looks like nothing else on the screen."""
    return "@" + "".join(random.Random(number).choices(MARKER_LETTERS, k=8)) + "@"
