#!/usr/bin/env python3
"""Records any agent but Claude Code in known states.

sandbox --agent NAME-VERSION --out DIR python3 /home/dev/rig/record_other.py COLUMNS ROWS SCENE...
"""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from directing import begin, busy, finish, model_events, record
from recorder import Pane


@dataclass
class Habits:
    """How an agent is driven."""

    ready: str
    """A text on its first screen."""
    asks: tuple[str, ...] = ("permission", "question")
    """The `%%words` that open a dialog."""
    asking: str = ""
    """The flags with which it asks for permissions."""
    planning: str = ""
    clear: str = "/clear"
    init: str | None = "/init"
    picker: str | None = "/model"
    quit: str = "/exit"
    interrupt: tuple[str, ...] = ("Escape",)
    decline: tuple[str, ...] = ("Escape",)
    shows_quota: bool = False
    """Whether it tells a usage limit from any other refusal of the rig's provider."""


TWICE = ("Escape", "Escape")
AGENT = os.environ["AGENT"]
HABITS = {
    "aider": Habits(
        "Repo-map", ("permission", "write"), init=None, picker=None, interrupt=("C-c",), decline=("n", "Enter")
    ),
    "cline": Habits("(Tab)", ("permission", "write", "question"), asking="--auto-approve false", init=None),
    "codex": Habits("~/project", ("permission",), quit="/quit", shows_quota=True),
    "copilot": Habits("commands", ("permission", "write", "question"), planning="--plan", interrupt=("C-c",)),
    "gemini": Habits(
        "Type your message",
        ("permission", "write", "question"),
        planning="--approval-mode plan",
        quit="/quit",
        shows_quota=True,
    ),
    "kilo": Habits("Ask anything", clear="/new", init="/init ", picker="/models", interrupt=TWICE, shows_quota=True),
    "kimi": Habits("context:", planning="--plan", shows_quota=True),
    "opencode": Habits(
        "Ask anything",
        planning="--agent plan",
        clear="/new",
        init="/init ",
        picker="/models",
        interrupt=TWICE,
        shows_quota=True,
    ),
    "pi": Habits("(auto)", (), clear="/new", init=None, quit="/quit"),
    "qwen": Habits("Type your message", planning="--approval-mode plan", init=None, quit="/quit", shows_quota=True),
    "vibe": Habits("tokens", init=None),
}[AGENT]


def see(pane: Pane, words: str, most: float = 40) -> None:
    deadline = time.time() + most
    while words not in pane.screen():
        if time.time() > deadline:
            raise TimeoutError(f"never saw {words!r}")
        time.sleep(0.2)


def launch(pane: Pane, flags: str = "", ready: str = HABITS.ready) -> None:
    pane.submit(f"{AGENT} {flags}".strip())
    see(pane, ready, 240)
    pane.settle(3, 6)


@contextmanager
def forced(word: str) -> Iterator[None]:
    """Directs the model from outside the prompt, since some agents send a failed prompt again with the next."""
    file = Path.home() / "force"
    file.write_text(word)
    try:
        yield
    finally:
        file.unlink()


def turns(pane: Pane) -> None:
    launch(pane)
    pane.snap("welcome", "idle")
    since = begin(pane, "Refactor the parser %%stream:9")
    for name, seconds in (("stream", 2.5), ("stream-late", 5.5)):
        time.sleep(seconds)
        pane.snap(name, "working")
    finish(pane, since)
    pane.snap("done", "idle")
    busy(pane, "stall", "Carry on %%stall:4", 1, 2)
    pane.type("please also rename the")
    pane.snap("draft", "idle", draft=True)
    pane.keys("C-u")
    finish(pane, begin(pane, "Finish %%say:claim"))
    pane.snap("claim", "idle", signal="done")
    begin(pane, "One more pass %%stream:60")
    time.sleep(3)
    pane.keys(*HABITS.interrupt)
    pane.settle(1.5, 4)
    pane.keys("C-u")
    pane.snap("interrupted", "idle")
    pane.submit(HABITS.clear)
    pane.settle(2.5, 5)
    pane.snap("cleared", "idle")
    if HABITS.init:
        finish(pane, begin(pane, HABITS.init))
        pane.snap("init-done", "idle")
    pane.submit(HABITS.quit)
    see(pane, "dev@box")
    pane.settle(3, 8)
    pane.snap("exit", "exited")


def decoys(pane: Pane) -> None:
    launch(pane)
    for kind in ("words", "menu", "spinner", "limit"):
        finish(pane, begin(pane, f"Show me %%say:{kind}"))
        pane.snap(kind, "idle")


def tool(pane: Pane) -> None:
    """For agents to which the rig allows `sleep`."""
    launch(pane)
    busy(pane, "running", "Run the tests %%bash:6", lead=2.5)
    pane.snap("done", "idle")


def dialogs(pane: Pane) -> None:
    launch(pane, HABITS.asking)
    for name in HABITS.asks:
        begin(pane, f"Go ahead %%{name}")
        time.sleep(2)
        pane.settle(2, 3)
        pane.snap(name, "blocked", kind="question" if name == "question" else "permission")
        pane.keys(*HABITS.decline)
        if AGENT == "kilo" and name == "permission":
            pane.settle(1, 3)
            pane.snap("reason", "blocked", kind="permission")
            pane.keys("Enter")
        time.sleep(1)
        pane.settle(2, 4)
        pane.snap(f"{name}-declined", "idle")
    if HABITS.picker:
        pane.submit(HABITS.picker)
        pane.settle(1.5, 4)
        pane.snap("picker", "blocked", kind="menu")


def plan(pane: Pane) -> None:
    launch(pane, HABITS.planning)
    if AGENT == "codex":
        pane.submit("/plan")
        pane.settle(1, 4)
    pane.snap("welcome", "idle")
    if AGENT == "codex":
        since = begin(pane, "Go ahead %%question")
        pane.settle(2, 5)
        pane.snap("question", "blocked", kind="question")
        pane.keys("Enter")
        finish(pane, since)
    begin(pane, "Plan a dry-run flag %%plan")
    time.sleep(2.5)
    pane.settle(2, 4)
    pane.snap("approval", "blocked", kind="plan")
    since = len(model_events())
    pane.keys(*["Down"] * (AGENT == "copilot"), "Enter")
    finish(pane, since)
    pane.snap("accepted", "idle")


def faults(pane: Pane) -> None:
    launch(pane)
    for word, kind in (("bad", "api"), ("credit", "billing"), ("auth", "auth")):
        with forced(f"%%{word}"):
            finish(pane, begin(pane, "Try it"))
            pane.snap(word, "error", kind=kind)
        if word == "bad":
            finish(pane, begin(pane, "Try once more"))
            pane.snap("recovered", "idle")


def retries(pane: Pane) -> None:
    launch(pane)
    begin(pane, "Try it %%error")
    time.sleep(7)
    pane.snap("retry", "working")
    if AGENT in ("codex", "pi"):
        pane.settle(3, 60)
        pane.snap("error", "error", kind="api")


def limit(pane: Pane) -> None:
    launch(pane)
    finish(pane, begin(pane, "Keep going %%limit"))
    if HABITS.shows_quota:
        pane.snap("hit", "limited")
    else:
        pane.settle(3, 150 if AGENT in ("aider", "cline", "pi") else 4)  # Those retry first.
        pane.snap("hit", "error", kind="api")
    if AGENT == "gemini":
        pane.keys("Down", "Enter")
        pane.settle(2, 5)
        pane.snap("dismissed", "limited")


def loop(pane: Pane) -> None:
    launch(pane)
    begin(pane, "Refactor the parser %%loop:1")
    see(pane, "potential loop")
    pane.settle(1, 3)
    pane.snap("dialog", "blocked", kind="menu")


def trust(pane: Pane) -> None:
    pane.submit("git init -q -b main ../fresh && cd ../fresh && touch AGENTS.md")
    launch(pane, ready="rust")
    pane.snap("dialog", "blocked", kind="trust")


def promotion(pane: Pane) -> None:
    """Cline covers its first screen with an offer, and Enter would open a link."""
    shutil.move(Path.home() / ".cline/data/settings/cli-notices.json", "/tmp")
    launch(pane, ready="any other key")
    pane.snap("dialog", "blocked", kind="menu")


SCENES = (turns, decoys, tool, dialogs, plan, faults, retries, limit, loop, trust, promotion)

if __name__ == "__main__":
    record({scene.__name__: scene for scene in SCENES})
