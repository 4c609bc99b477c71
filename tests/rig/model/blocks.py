"""The parts of a reply, in the shape of Anthropic's content blocks, and the files that a scene prepares."""

import itertools
from pathlib import Path
from typing import Any

Block = dict[str, Any]
IDS = itertools.count(1)
HOME = Path.home()


def text(words: str, seconds: float = 0.3) -> Block:
    return {"type": "text", "text": words, "seconds": seconds}


def tool(name: str, /, **arguments: Any) -> Block:
    return {"type": "tool_use", "name": name, "input": arguments}


def pause(seconds: float) -> Block:
    return {"type": "pause", "seconds": seconds}


def calls_tool(blocks: list[Block]) -> bool:
    return any(block["type"] == "tool_use" for block in blocks)


def prepared(name: str, otherwise: str = "") -> str:
    """The text of a file in the home folder. A scene may remove it at any moment."""
    try:
        return (HOME / name).read_text()
    except FileNotFoundError:
        return otherwise
