"""Tool calls, spelled the way each agent wants them."""

import json
import re
from pathlib import Path

from .blocks import Block, text, tool
from .turn import Turn

PLAN = "# Plan\n\n1. Add a `--dry-run` flag\n2. Cover it with a test\n3. Describe it in the README\n"
QUESTION: Block = {
    "question": "Which database should the service use?",
    "header": "Database",
    "options": [
        {"label": "Yes, keep SQLite", "description": "No server to run"},
        {"label": "Move to PostgreSQL", "description": "Drops the local data"},
    ],
}
# For each agent: its tool for reading, its tool for writing, and what both call the path.
FILE_TOOLS = {
    "claude": ("Read", "Write", "file_path"),
    "gemini": ("read_file", "write_file", "file_path"),
    "qwen": ("read_file", "write_file", "file_path"),
    "vibe": ("read_file", "write_file", "path"),
    "opencode": ("read", "write", "filePath"),
    "kilo": ("read", "write", "filePath"),
    "pi": ("read", "write", "path"),
    "kimi": ("Read", "Write", "path"),
}


def in_codex_exec(name: str, argument: str | Block) -> Block:
    return {"type": "tool_use", "name": "exec", "source": f"text(await tools.{name}({json.dumps(argument)}))"}


def shell(turn: Turn, command: str, why: str, escalate: bool = False) -> Block:
    match turn.agent:
        case "claude":
            return tool("Bash", command=command, description=why)
        case "codex":
            extra = {"sandbox_permissions": "require_escalated", "justification": why} if escalate else {}
            arguments = {"cmd": command, "yield_time_ms": 30000, **extra}
            if "exec_command" in turn.tools:
                return tool("exec_command", **arguments)
            return in_codex_exec("exec_command", arguments)
        case "kimi":
            return tool("Bash", command=command)
        case "cline":
            return tool("run_commands", commands=[command])
        case "aider":  # It has no tools, and offers to run a fenced command.
            return text(f"{why}:\n\n```bash\n{command}\n```\n")
        case "pi" | "vibe":
            return tool("bash", command=command)
        case "qwen" | "gemini":
            if turn.agent == "qwen" and command.startswith("sleep"):
                command += " # intentional-sleep: a slow test"  # It refuses a bare sleep.
            return tool("run_shell_command", command=command, description=why)
        case _:
            return tool("bash", command=command, description=why)


def run_script(turn: Turn, name: str) -> Block:
    return shell(turn, f"sh ~/{name}", "Run a script")


def read_file(turn: Turn, name: str) -> Block:
    path = str(Path(turn.folder, name))
    if turn.agent not in FILE_TOOLS:
        return shell(turn, f"cat '{path}'", "Read a file")
    reader, _, key = FILE_TOOLS[turn.agent]
    return tool(reader, **{key: path})


def write_file(turn: Turn, name: str, content: str) -> list[Block]:
    """One reply that writes a file, and reads it first where the agent would refuse to overwrite it unread."""
    path = Path(turn.folder, name)
    before = path.read_text() if path.exists() else ""
    if turn.agent == "copilot":
        edit = tool("edit", path=str(path), old_str=before, new_str=content)
        return [edit if path.exists() else tool("create", path=str(path), file_text=content)]
    if turn.agent == "cline":
        return [tool("editor", path=str(path), new_text=content, **({"old_text": before} if before else {}))]
    if turn.agent == "aider":
        return [text(f"{name}\n```\n<<<<<<< SEARCH\n{before}=======\n{content}>>>>>>> REPLACE\n```\n")]
    if turn.agent == "codex":
        added = "".join(f"+{line}\n" for line in content.splitlines())
        patch = f"*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch\n"
        if "exec" in turn.tools and "apply_patch" not in turn.tools:
            return [in_codex_exec("apply_patch", patch)]
        return [{"type": "tool_use", "name": "apply_patch", "source": patch}]
    _, writer, key = FILE_TOOLS[turn.agent]
    write = tool(writer, **{key: str(path)}, content=content)
    must_read = path.exists() and turn.agent in ("claude", "qwen", "kimi")
    return [read_file(turn, name), write] if must_read else [write]


def ask(turn: Turn) -> Block:
    labels = [option["label"] for option in QUESTION["options"]]
    if turn.agent == "cline":
        return tool("ask_question", question=QUESTION["question"], options=labels)
    if turn.agent == "copilot":
        form = {"properties": {"database": {"type": "string", "title": "Database", "enum": labels}}}
        return tool("ask_user", message=QUESTION["question"], requestedSchema=form)
    spellings: dict[str, tuple[str, Block]] = {
        "claude": ("AskUserQuestion", {"multiSelect": False}),
        "kimi": ("AskUserQuestion", {}),
        "vibe": ("ask_user_question", {}),
        "codex": ("request_user_input", {"id": "database"}),
        "gemini": ("ask_user", {"type": "choice"}),
        "qwen": ("ask_user_question", {"multiSelect": False}),
    }
    name, extra = spellings.get(turn.agent, ("question", {}))
    return tool(name, questions=[QUESTION | extra])


def propose_plan(turn: Turn) -> list[list[Block]]:
    """The replies that lead to the agent's plan dialog."""
    match turn.agent:
        case "claude" | "kimi":
            file = re.search(r"/home/[\w./-]*/plans/[\w-]+\.md", turn.raw)
            written = [[tool("Write", **{FILE_TOOLS[turn.agent][2]: file[0]}, content=PLAN)]] if file else []
            return [*written, [tool("ExitPlanMode", plan=PLAN) if turn.agent == "claude" else tool("ExitPlanMode")]]
        case "codex":
            return [[text(f"Here is the plan.\n\n<proposed_plan>\n{PLAN}</proposed_plan>")]]
        case "gemini":
            folder = re.search(r"/home/dev/[\w./-]*/plans", turn.raw)
            return [
                [tool("write_file", file_path=f"{folder[0] if folder else '.'}/dry-run.md", content=PLAN)],
                [tool("exit_plan_mode", plan_filename="dry-run.md")],
            ]
        case "qwen":
            return [[tool("exit_plan_mode", plan=PLAN)]]
        case "copilot":
            return [[tool("exit_plan_mode", summary=PLAN)]]
        case _:
            return [[text(PLAN), tool("plan_exit")]]
