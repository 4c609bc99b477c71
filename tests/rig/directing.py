"""What the recorders share: they prompt an agent, and follow its turn in the model's log."""

import json
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from recorder import Pane

OUT = Path.home() / "out"


def model_events() -> list[dict[str, Any]]:
    log = OUT / "model.jsonl"
    events = [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []
    return [e for e in events if e["event"] != "toolless"]


def wait_for(condition: Callable[[list[dict[str, Any]]], bool], since: int, most: float = 90) -> None:
    deadline = time.time() + most
    while not condition(model_events()[since:]):
        if time.time() > deadline:
            raise TimeoutError("the agent never reached the scripted state")
        time.sleep(0.1)


def begin(pane: Pane, prompt: str) -> int:
    """Submits a prompt and returns once the model has received it."""
    since = len(model_events())
    pane.submit(prompt)
    wait_for(bool, since)
    return since


def finish(pane: Pane, since: int) -> None:
    wait_for(lambda events: bool(events) and (events[-1].get("final") or events[-1]["event"] == "refused"), since)
    pane.settle(1.5, 8)


def busy(pane: Pane, name: str, prompt: str, snaps: int = 2, lead: float = 1.0) -> None:
    since = begin(pane, prompt)
    time.sleep(lead)
    for n in range(snaps):
        pane.snap(f"{name}-{n}", "working")
        if model_events()[-1].get("final"):
            raise TimeoutError(f"the turn ended before the screen {name}-{n} was saved, so its label is wrong")
        time.sleep(1.1)
    finish(pane, since)


def record(scenes: Mapping[str, Callable[[Pane], None]]) -> None:
    for scene in sys.argv[3:] or scenes:
        with Pane(OUT, scene, int(sys.argv[1]), int(sys.argv[2])) as pane:
            try:
                scenes[scene](pane)
            except TimeoutError as error:
                print(f"{scene}: {error}\n{pane.screen()}", file=sys.stderr)
