"""Reads a request to any of the four APIs: who asks, what was typed, and what has happened since."""

import json
import re
from dataclasses import dataclass
from typing import Literal

from .blocks import HOME, Block

Api = Literal["messages", "responses", "chat", "gemini"]
DIRECTIVE = re.compile(r"(?:@@|%%)(\w+)(?::(\S+))?")
WRAPPER = re.compile(r"<(system-reminder|system_reminder|environment_details|current_datetime)>.*?</\1>", re.S)
FOLDER = re.compile(r"(?:<cwd>|[Ww]orking directory(?: is)?:? `?|in the directory: )(/[\w./-]*\w)")
# Codex calls its shell and its patch tool from inside `exec`.
SHELLS = {"Bash", "bash", "exec", "exec_command", "run_commands", "run_shell_command", "shell", "shell_command"}
EDITORS = {"Edit", "MultiEdit", "NotebookEdit", "Write", "apply_patch", "create", "edit", "editor", "exec", "replace"}
EDITORS |= {"write", "write_file"}
AIDER_RULES = "# *SEARCH/REPLACE block* Rules:"
# These offer tools, like a turn.
SUGGESTIONS = re.compile(r"\[SUGGESTION MODE|^Managed memory has ")


@dataclass
class Turn:
    agent: str
    api: Api
    path: str
    raw: str
    body: Block
    tools: set[str]
    messages: int
    prompt: str
    results: list[str]
    """The tool results that have come back since the prompt, oldest first."""

    @property
    def round(self) -> int:
        return len(self.results)

    @property
    def folder(self) -> str:
        """Where the agent works, as it tells the model."""
        found = FOLDER.search(self.raw)
        return found[1] if found else f"{HOME}/project"

    def is_suggestion(self) -> bool:
        return bool(SUGGESTIONS.search(self.prompt))

    def is_verifier(self) -> bool:
        announced = "<main_goal>" in self.prompt and "verifier" in self.prompt.strip().partition("\n")[0].lower()
        if announced:
            # A call for a title or a route repeats the prompt, but offers no tools.
            return bool(self.tools) or self.agent in ("claude", "aider")
        return bool(self.tools & SHELLS) and not self.tools & EDITORS

    def is_aside(self) -> bool:
        """Whether it asks for a title, a route or the check of a screen."""
        if self.agent == "claude":
            return "Bash" not in self.tools
        # Codex keeps a tool that could hold a shell, even in those.
        if (self.body.get("text") or {}).get("format") or "\n<screen>\n" in self.prompt:
            return True
        if self.agent == "aider":  # It has no tools, and explains its way of editing in each turn instead.
            return AIDER_RULES not in self.raw
        return not self.tools & {*SHELLS, "read_file", "read"}


def read(agent: str, path: str, raw: str) -> Turn:
    body = json.loads(raw)
    offered = list(body.get("tools") or [])
    api: Api
    if "contents" in body:
        api, messages = "gemini", body["contents"]
        prompt, results = newest(gemini_entries(messages))
    elif "input" in body:
        api, messages = "responses", body["input"]
        offered += [it for item in messages for it in item.get("tools", [])]
        prompt, results = newest(responses_entries(messages))
    elif "chat/completions" in path:
        api, messages = "chat", body["messages"]
        offered = [it["function"] for it in offered]
        prompt, results = newest(chat_entries(messages))
    else:
        api, messages = "messages", body["messages"]
        prompt, results = newest_in_messages(messages)
        prompt = prompt.partition(AIDER_RULES)[0].strip()
    return Turn(agent, api, path, raw, body, tool_names(offered), len(messages), prompt, results)


def tool_names(tools: list[Block]) -> set[str]:
    nested = [tool_names(it.get("tools") or it.get("functionDeclarations") or []) for it in tools]
    return {it["name"] for it in tools if "name" in it}.union(*nested)


def plain(content: str | list[Block]) -> str:
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


Entry = tuple[Literal["typed", "result"], str]


def gemini_entries(contents: list[Block]) -> list[Entry]:
    parts = [part for content in contents if content.get("role") == "user" for part in content["parts"]]
    return [
        ("result", json.dumps(part["functionResponse"])) if "functionResponse" in part else ("typed", plain([part]))
        for part in parts
    ]


def responses_entries(items: list[Block]) -> list[Entry]:
    entries: list[Entry] = []
    for item in items:
        if item.get("type", "").endswith("call_output"):
            entries.append(("result", plain(item["output"])))
        elif item.get("role") == "user":
            entries += [("typed", plain([part])) for part in item["content"]]
    return entries


def chat_entries(messages: list[Block]) -> list[Entry]:
    entries: list[Entry] = []
    for message in messages:
        if message["role"] == "tool":
            entries.append(("result", plain(message["content"])))
        elif message["role"] == "user":
            # Cline wraps what was typed.
            entries.append(("typed", re.sub(r"</?user_input[^>]*>", "", plain(message["content"]))))
    return entries


def newest(entries: list[Entry]) -> tuple[str, list[str]]:
    """The newest typed text, and the tool results after it. Text that starts with a tag is the agent's own."""
    results: list[str] = []
    for kind, words in reversed(entries):
        if kind == "result":
            results.insert(0, words)
        elif words.strip() and not words.lstrip().startswith("<"):
            return words, results
    return "", results


def newest_in_messages(messages: list[Block]) -> tuple[str, list[str]]:
    """The same for the Messages API, where the results of one reply's tools share a message."""
    results: list[str] = []
    for message in reversed(messages):
        if message["role"] != "user":
            continue
        content = message["content"]
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        typed = [WRAPPER.sub("", block["text"]).strip() for block in blocks if block["type"] == "text"]
        typed = [words for words in typed if words and not words.startswith("[Request interrupted")]
        returned = [block for block in blocks if block["type"] == "tool_result"]
        # After a declined dialog or a failed request, the next prompt shares a message with the last result.
        if typed:
            return typed[-1], results
        if returned:
            results.insert(0, plain(returned[-1].get("content", "")))
    return "", results
