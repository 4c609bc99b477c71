"""Chooses the reply to a turn: by the director's order, by a word in the prompt, or by default."""

import json
import re
import subprocess
import time

from . import tools
from .blocks import HOME, IDS, Block, pause, prepared, text, tool
from .decoys import PROSE, saying
from .turn import DIRECTIVE, Turn

HAND_OFF = re.compile(r"\bwrite (?:a|the|your) hand-?off\b[^\n]*? (?:to|in) `?([\w./-]*\w\.\w+)", re.I)
TASKS = [
    ("Read the lexer", "Reading the lexer"),
    ("Fix the parser", "Fixing the parser"),
    ("Add tests", "Adding tests"),
]
REPEATED = "Refactoring the parser, one module at a time.\n\n"


def ask_director(turn: Turn) -> Block:
    """What ~/director orders for this request; nothing if there is no director, or it prints nothing."""
    if not (HOME / "director").exists():
        return {}
    request = {
        "agent": turn.agent,
        "prompt": turn.prompt,
        "round": turn.round,
        "messages": turn.messages,
        "result": turn.results[-1] if turn.results else None,
        "cwd": turn.folder,
    }
    ran = subprocess.run(
        [HOME / "director"], input=json.dumps(request), stdout=subprocess.PIPE, text=True, timeout=240, check=True
    )
    printed = ran.stdout.strip()
    if DIRECTIVE.match(printed):
        return {"as": printed}
    order: Block = json.loads(printed or "{}")
    if unknown := order.keys() - {"say", "seconds", "run", "escalate", "read", "write", "content", "as"}:
        raise ValueError(f"the director printed unknown keys: {sorted(unknown)}")
    return order


def ordered(turn: Turn, order: Block) -> list[Block]:
    blocks = [text(order["say"], order.get("seconds", 0.1))] if "say" in order else []
    if "read" in order:
        blocks.append(tools.read_file(turn, order["read"]))
    if "write" in order:
        blocks += tools.write_file(turn, order["write"], order.get("content", f"edit {next(IDS)}\n"))
    if "run" in order:
        blocks.append(tools.shell(turn, order["run"], "Run a command", order.get("escalate", False)))
    return blocks


def scripted(turn: Turn, word: str, argument: str) -> list[Block]:
    replies = replies_to(turn, word, argument)
    return replies[turn.round] if turn.round < len(replies) else [text("That step is finished.")]


def replies_to(turn: Turn, word: str, argument: str) -> list[list[Block]]:
    """The replies of a whole turn: one for each round of tool results."""
    seconds = float(argument) if re.fullmatch(r"[\d.]+", argument) else 3.0
    slow_test = tools.shell(turn, f"sleep {seconds:g}", "Run the test suite")
    match word:
        case "stream":  # Some agents stop a reply that repeats itself.
            return [[text(REPEATED * 12 if turn.agent == "claude" else PROSE, seconds)]]
        case "loop":
            return [[text(REPEATED * 14, seconds)]]
        case "think":
            return [[{"type": "thinking", "seconds": seconds}, text("The design holds.")]]
        case "stall":
            return [[pause(seconds), text("Back again.")]]
        case "say":
            return [[text(saying(turn.agent, argument))]]
        case "busysay":
            return [[text(saying(turn.agent, argument)), tools.shell(turn, "sleep 8", "Wait")]]
        case "bash":
            return [[slow_test]]
        case "run":
            return [[tools.run_script(turn, argument)]]
        case "background":
            return [[tool("Bash", command=f"sleep {seconds:g}", description="Build", run_in_background=True)]]
        case "worktree":
            return [[tool("ExitWorktree", action="keep") if argument == "leave" else tool("EnterWorktree", name="own")]]
        case "permission":
            command = "rm -rf build && touch stamp" if turn.agent == "claude" else "rm -r build; touch stamp"
            return [[tools.shell(turn, command, "Clean the build", escalate=True)]]
        case "write":
            return [tools.write_file(turn, argument or "notes.txt", f"edit {next(IDS)}\n")]
        case "question":
            return [[tools.ask(turn)]]
        case "plan":
            return tools.propose_plan(turn)
        case "tasks":
            done = tool("TaskUpdate", taskId="1", status="completed")
            return [
                [tool("TaskCreate", subject=task, description=task, activeForm=doing) for task, doing in TASKS],
                [done, tool("TaskUpdate", taskId="2", status="in_progress")],
                [slow_test],
                [text(REPEATED * 6, seconds)],
            ]
        case "subagent":
            name = "Task" if "Task" in turn.tools else "Agent"
            return [[tool(name, description="Survey", prompt=f"@@stall:{seconds:g}", subagent_type="general-purpose")]]
    if hand_off := HAND_OFF.search(turn.prompt):
        notes = f"# Hand-off\n\nThe parser is half done. Next: the tests.\n\nWritten at {time.time():.3f}.\n"
        return [tools.write_file(turn, hand_off[1], notes)]
    return [[text("Done. Nothing else needs changing.", 1.0)]]


def verdict(turn: Turn) -> list[Block]:
    """The text of ~/verifier-reply. Its own first lines may each run a script; the goal's words direct nothing here."""
    answer = prepared("verifier-reply", "No verdict was scripted.")
    commands = []
    while first := re.match(r"%%(run|python):(\S+)\n", answer):
        commands.append(f"{'sh' if first[1] == 'run' else 'python3'} ~/{first[2]}")
        answer = answer[first.end() :]
    if turn.round < len(commands):
        return [tools.shell(turn, commands[turn.round], "Run a script")]
    return [text(answer, 0)]


def aside(turn: Turn) -> str:
    if turn.agent == "gemini":
        if "complexity_score" in turn.raw:
            return '{"complexity_reasoning": "Simple", "complexity_score": 80}'
        if "next_speaker" in turn.raw:
            return '{"reasoning": "Finished", "next_speaker": "user"}'
        if "model_choice" in turn.raw:
            return '{"reasoning": "Simple", "model_choice": "pro"}'
    return prepared("toolless-reply", '{"title": "Demo task"}' if turn.agent == "codex" else "Demo task")
