"""Drives a program in a tmux pane and saves labelled screens and an asciicast."""

import codecs
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any


def tmux(*arguments: str) -> str:
    return subprocess.run(["tmux", "-u", *arguments], check=True, capture_output=True, text=True).stdout


class Pane:
    """A shell in a fresh pane. Use as a context manager; the cast is written on exit."""

    def __init__(self, out: Path, name: str, columns: int, rows: int) -> None:
        self.out, self.name, self.size = out, name, (columns, rows)
        self.chunks = Path(f"/tmp/{name}.chunks")
        self.events: list[list[Any]] = []

    def __enter__(self) -> "Pane":
        self.forget_earlier_take()
        shell = r"sleep 0.6; PS1='dev@box:\w$ ' exec bash --norc"
        tmux("new-session", "-d", "-s", self.name, "-x", str(self.size[0]), "-y", str(self.size[1]), shell)
        tmux("set-option", "-s", "exit-empty", "off")
        tmux("pipe-pane", "-t", self.name, f"python3 {__file__} {self.chunks}")
        self.start = time.time()
        time.sleep(1.2)
        return self

    def __exit__(self, *_: Any) -> None:
        time.sleep(0.3)
        events = [json.loads(line) for line in self.chunks.read_text().splitlines()] + self.events
        tmux("kill-session", "-t", self.name)
        header = {"version": 2, "width": self.size[0], "height": self.size[1], "timestamp": int(self.start)}
        lines = [header] + [[round(t - self.start, 4), *rest] for t, *rest in sorted(events, key=lambda e: e[0])]
        cast = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
        (self.out / f"{self.name}.cast").write_text(cast)

    def forget_earlier_take(self) -> None:
        labels = self.out / "labels.jsonl"
        lines = labels.read_text().splitlines(keepends=True) if labels.exists() else []
        labels.write_text("".join(line for line in lines if not json.loads(line)["screen"].startswith(f"{self.name}-")))
        for screen in self.out.glob(f"{self.name}-*"):
            screen.unlink()

    def screen(self, *flags: str) -> str:
        return tmux("capture-pane", "-p", "-t", self.name, *flags)

    def keys(self, *names: str) -> None:
        for name in names:
            tmux("send-keys", "-t", self.name, name)
            time.sleep(0.5)

    def type(self, words: str) -> None:
        self.events.append([time.time(), "i", words])
        before = self.screen()
        tmux("send-keys", "-t", self.name, "-l", words)
        deadline = time.time() + 20
        while self.screen() == before and time.time() < deadline:
            time.sleep(0.2)
        time.sleep(0.8)

    def submit(self, words: str) -> None:
        self.type(words)
        self.events.append([time.time(), "i", "\r"])
        tmux("send-keys", "-t", self.name, "Enter")

    def settle(self, quiet: float = 2.0, most: float = 30.0) -> None:
        """Waits until the screen has not changed for `quiet` seconds."""
        deadline, since, shown = time.time() + most, time.time(), ""
        while time.time() < deadline and time.time() - since < quiet:
            if (now := self.screen()) != shown:
                since, shown = time.time(), now
            time.sleep(0.15)

    def snap(self, name: str, state: str, **facts: Any) -> None:
        """Saves the screen, plain and with colours, under the state that the script put it in."""
        stem = f"{self.name}-{name}"
        self.events.append([time.time(), "m", f"{name}={state}"])
        (self.out / f"{stem}.txt").write_text(self.screen())
        (self.out / f"{stem}.ansi").write_text(self.screen("-e"))
        with open(self.out / "labels.jsonl", "a") as labels:
            print(json.dumps({"screen": stem, "state": state, **facts}, ensure_ascii=False), file=labels)


def stamp_chunks(path: str) -> None:
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    with open(path, "w", buffering=1) as out:
        while chunk := os.read(0, 65536):
            print(json.dumps([time.time(), "o", decoder.decode(chunk)]), file=out)


if __name__ == "__main__":
    stamp_chunks(sys.argv[1])
