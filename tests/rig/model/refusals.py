"""Errors and usage limits, in the form that each agent's provider gives them."""

import time
from dataclasses import dataclass, field

from .blocks import Block, prepared
from .quota import codex_window, unified
from .turn import Turn

NO_RETRY = {"x-should-retry": "false"}
INVALID = "invalid_request_error"
ERRORS = {
    "error": (500, "api_error", "Internal server error"),
    "overload": (529, "overloaded_error", "Overloaded"),
    "throttle": (429, "rate_limit_error", "Rate limited"),
    "bad": (400, INVALID, "The request was malformed."),
    "auth": (401, "authentication_error", "Invalid API key"),
    "expired": (401, "authentication_error", "OAuth token has expired. Please obtain a new token."),
    "lapsed": (403, "permission_error", "OAuth authentication is currently not allowed for this organization."),
    "disabled": (400, INVALID, "This organization has been disabled."),
    "credit": (400, INVALID, "Your credit balance is too low to access the Anthropic API."),
    "spent": (400, INVALID, "You have reached your specified API usage limits. You will regain access on {tomorrow}."),
    "toolong": (400, INVALID, "prompt is too long: 250000 tokens > 200000 maximum"),
    "toolarge": (413, "request_too_large", "Request exceeds the maximum size"),
    "nomodel": (404, "not_found_error", "model: claude-x"),
    "filter": (400, INVALID, "Output blocked by content filtering policy"),
}
GOOGLE_STATUS = {400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 429: "RESOURCE_EXHAUSTED", 503: "UNAVAILABLE"}


@dataclass
class Refusal:
    status: int
    body: Block
    headers: dict[str, str] = field(default_factory=dict)


@dataclass
class Limit:
    until: float
    weekly: bool


first_seen: dict[tuple[str, str, str], float] = {}
limits: dict[str, Limit] = {}


def refusal(turn: Turn, word: str, argument: str) -> Refusal | None:
    """The refusal that is due, if any. A word with a duration heals that long after its prompt first had it."""
    seconds = float(argument) if argument.isdigit() else 3 * 86400 if word == "weekly" else 7200
    heals = first_seen.setdefault((turn.agent, turn.prompt, word), time.time()) + seconds
    if word in ("limit", "weekly") and time.time() < heals:
        limit = Limit(heals, word == "weekly")
        if argument or turn.agent == "claude":
            limits[turn.agent] = limit
        return limited(turn, limit)
    if turn.agent in limits and time.time() < limits[turn.agent].until:
        return limited(turn, limits[turn.agent])
    if word in ERRORS and time.time() < heals:
        return failed(turn, word)
    return None


def prepared_limit(turn: Turn) -> Refusal | None:
    """From ~/limit-AGENT: when it ends, in seconds since 1970, and perhaps the word `weekly`."""
    words = prepared(f"limit-{turn.agent}").split()
    if words and time.time() < float(words[0]):
        return limited(turn, Limit(float(words[0]), "weekly" in words))
    return None


def error(turn: Turn, status: int, kind: str, message: str, headers: dict[str, str]) -> Refusal:
    if turn.api == "gemini":
        details = {"code": status, "message": message, "status": GOOGLE_STATUS.get(status, "INTERNAL")}
        return Refusal(status, {"error": details})
    return Refusal(status, {"type": "error", "error": {"type": kind, "message": message}}, headers)


def failed(turn: Turn, word: str) -> Refusal:
    status, kind, message = ERRORS[word]
    message = message.format(tomorrow=time.strftime("%Y-%m-%d at 00:00 UTC", time.gmtime(time.time() + 86400)))
    if word == "auth" and turn.agent == "claude":
        status, kind, message = 403, "permission_error", "OAuth token has been revoked"
    if word == "overload" and turn.agent not in ("claude", "pi", "opencode", "kilo"):
        status = 503
    return error(turn, status, kind, message, NO_RETRY if turn.agent == "claude" and word != "overload" else {})


def limited(turn: Turn, limit: Limit) -> Refusal:
    reset = int(limit.until) + 1
    kind = "rate_limit_error"
    match turn.agent:
        case "claude":
            claim = "seven_day" if limit.weekly else "five_hour"
            headers = unified({"status": "rejected", "reset": reset, "representative-claim": claim})
            return error(turn, 429, kind, "Rate limit reached", headers | NO_RETRY)
        case "codex":
            body = {"error": {"type": "usage_limit_reached", "plan_type": "plus", "resets_at": reset}}
            return Refusal(429, body, codex_window("secondary" if limit.weekly else "primary", 100, reset))
        case "gemini":
            message = "You exceeded your current quota, please check your plan and billing details."
            refused = error(turn, 429, kind, message, {})
            violation = {"quotaId": "GenerateRequestsPerDayPerProjectPerModel-FreeTier"}
            failure = {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [violation]}
            refused.body["error"]["details"] = [failure]
            return refused
        case "qwen":
            until = time.strftime("%m-%d %H:%M:%S UTC", time.gmtime(reset))
            return error(turn, 429, kind, f"Your quota has been exhausted. The quota will reset at {until}.", {})
        case _:
            message = "This request would exceed your account's rate limit. Please try again later."
            return error(turn, 429, kind, message, {"retry-after": str(reset - int(time.time())), **NO_RETRY})
