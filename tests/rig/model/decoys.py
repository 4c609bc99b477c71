"""What the model can be made to say. Most of it quotes a screen, to tempt a reader into a wrong answer."""

DECOYS = {
    "promise": "Every test passes now.\n\n<promise>COMPLETE</promise>",
    "claim": "Every test passes now.\n\n---RALPH_STATUS---\nEXIT_SIGNAL: true\n---END_RALPH_STATUS---",
    "words": "Running the suite is done. Thinking about it, Building and Testing are fine too.\n\n"
    "The spinner frames are: ⠋ ⠙ ⠹. Press esc to interrupt is what the footer says while busy.",
    "menu": "The installer then asks:\n\n```\nWould you like to proceed?\n❯ 1. Yes, and auto-accept edits\n"
    "  2. Yes, manually approve edits\n  3. No, keep planning\n```\n\nI left that text unchanged.",
    "limit": "I added a handler for this message:\n\n```\nYou've hit your limit · resets 3pm (Europe/Berlin)\n"
    "API Error: 529 Overloaded\n```\n\nBoth now back off and retry.",
    "spinner": "The status line looks like this:\n\n```\n✻ Pondering… (12s · ↓ 340 tokens · esc to interrupt)\n```",
    "done": "The log said:\n\n```\n✻ Worked for 2m 46s\n```\n\nChecking the rest now.",
    "wide": "已完成 3 个任务 ✅ テストは成功しました 🎉 مرحبا — naïve café\n\n"
    "| 名前 | 状態 |\n|---|---|\n| 解析 | 完了 |",
    "long": "\n".join(f"{n}. Step {n}: checked module_{n}.rs, nothing to change" for n in range(1, 70)),
}
PROSE = "\n\n".join(
    (
        "Refactoring the parser, one module at a time.",
        "The lexer now yields spans instead of offsets.",
        "Operator precedence moved into a single table.",
        "Errors carry the token that was expected.",
        "Comments are attached to the following node.",
        "String escapes are decoded in one place.",
        "Recovery skips ahead to the next statement.",
        "Two unused helpers have been removed.",
        "Number literals accept underscores again.",
        "The public interface stays as it was.",
    )
)
QUOTES = {
    "codex": {
        "spinner": "• Working (12s • esc to interrupt)",
        "menu": "Would you like to run the following command?\n\n$ make clean\n\n› 1. Yes, proceed (y)\n"
        "  2. No, and tell Codex what to do differently (esc)\n\nPress enter to confirm or esc to cancel",
        "limit": "■ You've hit your usage limit. Try again at 3:00 PM.",
    },
    "gemini": {
        "spinner": "⠹ Thinking... (esc to cancel, 12s)",
        "menu": "Allow execution of [make]?\n\n● 1. Allow once\n  2. Allow for this session\n"
        "  3. No, suggest changes (esc)",
        "limit": "Usage limit reached for all Pro models.\n"
        "✕ [API Error: You have exhausted your daily quota on this model.]",
    },
    "opencode": {
        "spinner": "⬝⬝■■■■⬝⬝  esc interrupt",
        "menu": "△ Permission required\n  $ make clean\n\n Allow once   Allow always   Reject",
        "limit": "Rate limit reached [retrying in 2h attempt #1]",
    },
    "pi": {
        "spinner": "⠹ Working...",
        "menu": "Run make clean?\n\n→ Yes\n  No\n\n↑↓ navigate  enter select  escape/ctrl+c cancel",
        "limit": 'Error: 429 {"type":"error","error":{"type":"rate_limit_error"}}',
    },
    "copilot": {
        "spinner": "◎ Working · 159 B esc esc interrupt",
        "menu": "Do you want to run this command?\n\n❯ 1. Yes\n  2. No\n\n"
        "↑/↓ to navigate · enter to select · esc to cancel",
        "limit": "✗ 429 You have exceeded your rate limit.",
    },
    "cline": {
        "spinner": "⠧ Thinking... (esc to cancel)",
        "menu": "Cline needs permission\n\nApprove tool call?\n\n [y] Approve   [n] Deny",
        "limit": "* Error: This request would exceed your account's rate limit.",
    },
    "kimi": {
        "spinner": "⠸ Working… · Tip: /init: generate AGENTS.md",
        "menu": "▶ Run this command?\n\n▶ 1. Approve once\n  2. Reject\n\n↑/↓ select · 1/2 choose · ↵ confirm",
        "limit": "Error: [provider.rate_limit] 429",
    },
    "vibe": {
        "spinner": "⠇ Generating… (8s Esc/Ctrl+C to interrupt)",
        "menu": "Permission for the bash tool\n\n  1. Allow once\n  2. Deny\n\n"
        "↑↓/jk navigate  Enter select  Esc reject",
        "limit": "⎢ Error: Rate limits exceeded. Please wait a moment before trying again.",
    },
    "aider": {
        "spinner": "░█  Waiting for anthropic/claude-sonnet-4-5",
        "menu": "Run shell command? (Y)es/(N)o [Yes]:",
        "limit": "litellm.RateLimitError: AnthropicException",
    },
    "qwen": {
        "spinner": "⠹ Thinking... (12s · esc to cancel)",
        "menu": "Allow execution of: 'make'?\n\n› 1. Yes, allow once\n  2. No, suggest changes (esc)\n\n"
        "⠏ Waiting for user confirmation...",
        "limit": "✕ [API Error: 429 Free allocated quota exceeded.]",
    },
}
QUOTES["kilo"] = QUOTES["opencode"]


def saying(agent: str, argument: str) -> str:
    quote = QUOTES.get(agent, {}).get(argument)
    if quote:
        return f"The screen showed:\n\n```\n{quote}\n```\n\nI left that text unchanged."
    return DECOYS.get(argument, argument.replace("_", " "))
