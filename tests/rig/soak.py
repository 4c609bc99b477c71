#!/usr/bin/env python3
"""Inside the sandbox: many cycles of `codeman run` with faults mixed in, judged by the model's log: soak.py CYCLES

Exits 0 only if every prompt arrived once and in order.
"""

import itertools
import json
import random
import re
import statistics
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

OUT = Path.home() / "out"
WORK = "%%run:work"
# What the kickstart asks for, and the prompts that must follow it: hand-off, init, kickstart, continue.
FAULTS = {
    "none": (WORK, "HI"),
    "API error": ("%%error", "CHI"),
    "overload": ("%%overload:3", "K*C?HI"),  # the agent's own retries repeat its request
    "usage limit": ("%%limit:5", "CHI"),
    "full context": ("%%toolong", ""),
    "permission": ("%%permission", "HI"),
    "draft": (WORK, "HI"),
    "kill -9": (WORK, "HI"),
}
LETTERS = {"Your context is": "H", "Please analyze": "I", "Continue with": "C", "Kick": "K"}


def call(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True, timeout=120).stdout


def log() -> list[dict[str, Any]]:
    path = OUT / "model.jsonl"
    lines = path.read_text().split("\n")[:-1] if path.exists() else []
    return [line for line in map(json.loads, lines) if line["event"] != "toolless"]


def kickstart(number: int, fault: str) -> str:
    return f"Kick {number} {FAULTS[fault][0]}"


def await_prompt(prompt: str) -> None:
    deadline = time.monotonic() + 300
    while not any(line.get("prompt") == prompt for line in log()):
        if time.monotonic() > deadline:
            sys.exit(f"{prompt!r} has not arrived; see run.txt")
        time.sleep(0.2)


def start_run(cycles: int, first: str) -> subprocess.Popen[bytes]:
    settings = [f"max_cycles={cycles}", f"kickstart_prompt={first}", "error_backoff=3s", "interrupt_hold=3s"]
    with (OUT / "run.txt").open("a") as progress:
        command = ["codeman", "run", "--tmux", "agent", *(f"--set={setting}" for setting in settings)]
        return subprocess.Popen(command, stdout=progress, stderr=progress)


def act_as_person(fault: str) -> None:
    if fault == "permission":
        call("codeman", "wait", "--tmux", "agent", "--until", "blocked")
        time.sleep(6)
        call("tmux", "send-keys", "-t", "agent", "Escape")
    elif fault == "draft":
        call("tmux", "send-keys", "-t", "agent", "-l", "my own words")
        time.sleep(8)
        call("tmux", "send-keys", "-t", "agent", "C-u")


def resident_mb(pid: int) -> float:
    return int(call("ps", "-o", "rss=", "-p", str(pid))) * 1024 / 1e6


def judge(faults: list[str]) -> bool:
    lines = log()
    prompts = [line["prompt"] for line in lines if line.get("round") == 0]
    letters = "".join(next((v for k, v in LETTERS.items() if prompt.startswith(k)), "?") for prompt in prompts)
    is_right = bool(re.fullmatch("HI" + "".join("K" + FAULTS[fault][1] for fault in faults[:-1]) + "K", letters))
    pairs = itertools.pairwise(lines)
    gaps = [b["time"] - a["time"] for a, b in pairs if a.get("final") and b.get("round") == 0]
    print(f"{len(prompts)} prompts, {'each once and in order' if is_right else 'WRONG: ' + letters}")
    print(f"turn's end to the next prompt at the model: median {statistics.median(gaps):.2f} s of {len(gaps)}")
    return is_right


def main() -> int:
    cycles, chance = int(sys.argv[1]), random.Random(1)
    # No kill in the second half, which shows one process's memory over time.
    kinds = itertools.cycle(list(FAULTS)[1:])
    faults = [next(kinds) if n % 2 and n < cycles - 1 else "none" for n in range(cycles)]
    faults = ["none" if fault == "kill -9" and n >= cycles // 2 else fault for n, fault in enumerate(faults)]
    (Path.home() / "work").write_text("date +%s%N >>notes.txt\n")
    call("tmux", "-u", "new", "-d", "-s", "agent", "-x", "100", "-y", "30", "claude --permission-mode default")
    began, run, memory = time.monotonic(), start_run(cycles, kickstart(0, faults[0])), []
    for number, fault in enumerate(faults):
        await_prompt(kickstart(number, fault))
        memory.append(resident_mb(run.pid))
        if number + 1 < cycles:
            call("codeman", "ctl", "set", f"kickstart_prompt={kickstart(number + 1, faults[number + 1])}")
        act_as_person(fault)
        if fault == "kill -9":
            # The kill must come before the next kickstart, and a cycle takes some six seconds.
            time.sleep(chance.uniform(0, 4.5))
            run.kill()
            run.wait()
            run = start_run(cycles, "unused")
    code = run.wait(timeout=120)
    print(f"exit {code} after {(time.monotonic() - began) / 60:.1f} min; faults: {dict(Counter(faults))}")
    print(f"resident memory: {memory[cycles // 2]:.1f} MB half-way, {memory[-1]:.1f} MB at the end")
    print(call("codeman", "report"))
    return 0 if judge(faults) and code == 0 else 1


if __name__ == "__main__":
    sys.exit(main())
