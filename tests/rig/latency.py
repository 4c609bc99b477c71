#!/usr/bin/python3
"""Measures the time from the end of a turn to the next prompt, by the model's log, with default settings.

    latency.py CODEMAN [CYCLES]

It plays scenes/latency.sh for Claude Code and Codex, in codeman's PTY and in tmux, and exits 1 if a median is over the
limit. A gap with a clear in it is listed apart, because two things are typed in it.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

RELEASES = ("claude-2.1.358", "codex-0.177.3")
LIMIT_SECONDS = 2.0


def gaps(log: Path) -> tuple[list[float], list[float]]:
    """The seconds between turns: those with no clear in them, and those with one."""
    plain: list[float] = []
    cleared: list[float] = []
    ended, messages = None, 0
    for line in map(json.loads, log.read_text().splitlines()):
        if line["event"] == "reply" and line["final"]:
            ended = line["time"]
        elif line["event"] == "request":
            if ended is not None and line["round"] == 0:
                (cleared if line["messages"] <= messages else plain).append(line["time"] - ended)
            ended, messages = None, line["messages"]
    return plain, cleared


def play(codeman: str, release: str, place: str, cycles: str) -> tuple[list[float], list[float]]:
    sandbox = str(Path(__file__).with_name("sandbox"))
    with tempfile.TemporaryDirectory() as folder:
        out = os.path.join(folder, "out")
        scene = ["bash", "/home/dev/rig/play", "600", "latency.sh", place, cycles]
        subprocess.run([sandbox, "--agent", release, "--bin", codeman, "--out", out, *scene], check=True)
        return gaps(Path(out, "model.jsonl"))


def main() -> int:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    codeman, cycles = sys.argv[1], (sys.argv[2:] or ["8"])[0]
    print(f"{'agent':16} {'place':6} {'median':>7} {'slowest':>8} {'gaps':>5} {'with a clear':>13}")
    worst = 0.0
    for release in RELEASES:
        for place in ("pty", "tmux"):
            plain, cleared = play(codeman, release, place, cycles)
            median, with_clear = statistics.median(plain), statistics.median(cleared)
            print(
                f"{release:16} {place:6} {median:6.2f}s {max(plain):7.2f}s {len(plain):5} {with_clear:12.2f}s",
                flush=True,
            )
            worst = max(worst, median)
    return int(worst > LIMIT_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
