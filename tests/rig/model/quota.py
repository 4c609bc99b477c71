"""Tokens and quota, as each provider reports them."""

import json
import time
from dataclasses import dataclass

from .blocks import HOME, Block, prepared
from .turn import Turn

STARTED = int(time.time())


@dataclass
class Usage:
    context: int
    """All input tokens, the cached ones included."""
    cached: int
    output: int


def usage(turn: Turn, blocks: list[Block]) -> Usage:
    """About four characters make a token. ~/tokens sets the context's size instead."""
    context = int(prepared("tokens").strip() or len(turn.raw) // 4)
    return Usage(context, cached=context * 4 // 5, output=20 + len(json.dumps(blocks)) // 4)


def unified(fields: Block) -> dict[str, str]:
    return {f"anthropic-ratelimit-unified-{name}": str(value) for name, value in fields.items()}


def codex_window(name: str, percent: float, reset: int) -> dict[str, str]:
    minutes = 300 if name == "primary" else 10080
    fields = {"used-percent": percent, "window-minutes": minutes, "reset-at": reset}
    return {f"x-codex-{name}-{field}": str(value) for field, value in fields.items()}


def headers(agent: str) -> dict[str, str]:
    """From ~/quota: the percentage used and the reset time of the five-hour window, then those of the week."""
    given = [float(number) for number in prepared(f"quota-{agent}", prepared("quota")).split()]
    if not given:
        return {}
    short, short_reset, week, week_reset = given + [0, STARTED + 7200, 0, STARTED + 3 * 86400][len(given) :]
    # A window that has reset is empty again.
    if time.time() >= short_reset:
        short, short_reset = 0, short_reset + 5 * 3600
    if time.time() >= week_reset:
        week, week_reset = 0, week_reset + 7 * 86400
    has_credits = (HOME / "credits").exists()
    if agent == "codex":
        credits = {"x-codex-credits-has-credits": str(has_credits).lower(), "x-codex-credits-unlimited": "false"}
        five_hours = codex_window("primary", short, int(short_reset))
        return five_hours | codex_window("secondary", week, int(week_reset)) | credits
    windows = {"5h-utilization": short / 100, "5h-reset": int(short_reset)}
    warning = {"status": "allowed_warning", "representative-claim": "five_hour", "5h-surpassed-threshold": 0.9}
    status = {**warning, "reset": int(short_reset)} if short >= 90 else {"status": "allowed"}
    if has_credits and short >= 100:
        status = {**status, "status": "rejected", "overage-status": "allowed", "overage-in-use": "true"}
    return unified({**status, **windows, "7d-utilization": week / 100, "7d-reset": int(week_reset)})
