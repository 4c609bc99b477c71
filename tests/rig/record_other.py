#!/usr/bin/env python3
"""Records an agent in known states.

sandbox --agent NAME-VERSION --out DIR python3 /home/dev/rig/record_other.py COLUMNS ROWS SCENE...
"""

import os
import time

from record_claude import begin, busy, finish, model_events, record
from recorder import Pane

AGENT = os.environ["AGENT"]
READY, CLEAR, QUIT = {
    "codex": ("for shortcuts", "/clear", "/quit"),
    "gemini": ("Type your message", "/clear", "/quit"),
    "opencode": ("Ask anything", "/new", "/exit"),
    "pi": ("(auto)", "/new", "/quit"),
}[AGENT]


def see(pane: Pane, words: str, most: float = 40) -> None:
    deadline = time.time() + most
    while words not in pane.screen():
        if time.time() > deadline:
            raise TimeoutError(f"never saw {words!r}")
        time.sleep(0.2)


def launch(pane: Pane, flags: str = "", ready: str = READY) -> None:
    pane.submit(f"{AGENT} {flags}".strip())
    see(pane, ready, 60)
    pane.settle(2, 8)


def turns(pane: Pane) -> None:
    launch(pane)
    pane.snap("welcome", "idle")
    if AGENT == "codex":
        time.sleep(5)
        pane.snap("welcome-later", "idle")
    busy(pane, "stream", "Refactor the parser %%stream:6", lead=2)
    pane.snap("done", "idle")
    busy(pane, "stall", "Carry on %%stall:4")
    busy(pane, "think", "Review the design %%think:3", 1, 1.5)
    busy(pane, "tool", "Run the tests %%bash:6", lead=2.5)
    pane.snap("tool-done", "idle")
    pane.type("please also rename the")
    pane.snap("draft", "idle", draft=True)
    pane.keys("C-u")
    begin(pane, "One more pass %%stall:90")
    time.sleep(0.5)
    pane.keys(*["Escape"] * (2 if AGENT == "opencode" else 1))
    pane.settle(1.5, 6)
    pane.snap("interrupted", "idle")
    pane.keys("C-u")
    if AGENT == "codex":
        pane.submit("/new")
        pane.settle(1.5, 5)
        pane.snap("new-menu", "blocked", kind="menu")
        pane.keys("Escape")
    pane.submit(CLEAR)
    pane.settle(2.5, 8)
    pane.snap("cleared", "idle")
    if AGENT != "pi":
        finish(pane, begin(pane, "/init " if AGENT == "opencode" else "/init"))
        pane.snap("init-done", "idle")
    pane.submit(QUIT)
    pane.settle(3)
    pane.snap("exit", "exited")


def decoys(pane: Pane) -> None:
    launch(pane)
    for kind in ("words", "menu", "spinner", "limit"):
        finish(pane, begin(pane, f"Show me %%say:{kind}"))
        pane.snap(kind, "idle")


def dialogs(pane: Pane) -> None:
    launch(pane)
    asks = {
        "codex": ["permission"],
        "gemini": ["permission", "write", "question"],
        "opencode": ["permission", "question"],
    }.get(AGENT, [])
    for name in asks:
        begin(pane, f"Go ahead %%{name}")
        time.sleep(1)
        pane.settle(2, 5)
        pane.snap(name, "blocked", kind="question" if name == "question" else "permission")
        pane.keys("Escape")
        pane.settle(2, 6)
        pane.snap(f"{name}-declined", "idle")
    pane.submit("/models" if AGENT == "opencode" else "/model")
    pane.settle(1.5, 5)
    pane.snap("picker", "blocked", kind="menu")


def plan(pane: Pane) -> None:
    launch(pane, {"gemini": "--approval-mode plan", "opencode": "--agent plan"}.get(AGENT, ""))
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
    time.sleep(1.5)
    pane.settle(2, 6)
    pane.snap("approval", "blocked", kind="plan")
    since = len(model_events())
    pane.keys("Enter")
    finish(pane, since)
    pane.snap("accepted", "idle")


def faults(pane: Pane) -> None:
    launch(pane)
    finish(pane, begin(pane, "Try it %%bad"))
    pane.snap("bad-request", "error", kind="api")
    if AGENT == "opencode":
        time.sleep(6)
        pane.snap("bad-request-later", "error", kind="api")
    finish(pane, begin(pane, "Try once more"))
    pane.snap("recovered", "idle")
    begin(pane, "Try it %%error")
    time.sleep(7)
    pane.snap("retry", "working")
    if AGENT in ("codex", "pi"):
        pane.settle(3, 60)
        pane.snap("error", "error", kind="api")


def limit(pane: Pane) -> None:
    launch(pane)
    finish(pane, begin(pane, "Warm up"))
    finish(pane, begin(pane, "Keep going %%limit"))
    pane.settle(3, 25 if AGENT == "pi" else 4)
    pane.snap("hit", "limited")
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
    pane.submit("git init -q -b main ../fresh && cd ../fresh")
    launch(pane, ready="rust")
    pane.snap("dialog", "blocked", kind="trust")


SCENES = {scene.__name__: scene for scene in (turns, decoys, dialogs, plan, faults, limit, loop, trust)}

if __name__ == "__main__":
    record(SCENES)
