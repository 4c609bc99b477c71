"""The server: `python3 -m model AGENT:PORT...`. The port that a request comes to says which agent asks."""

import json
import subprocess
import sys
import threading
import time
from dataclasses import asdict
from http.server import ThreadingHTTPServer
from typing import Any

from . import refusals, script
from .blocks import HOME, calls_tool, prepared, text
from .refusals import Refusal
from .turn import DIRECTIVE, Turn, read
from .wire import Wire

LOG_LOCK = threading.Lock()
AGENTS = {int(port): agent for agent, port in (argument.split(":") for argument in sys.argv[1:])}


class Handler(Wire):
    @property
    def agent(self) -> str:
        return AGENTS[self.connection.getsockname()[1]]

    def note(self, event: str, **fields: Any) -> None:
        line = {"time": time.time(), "agent": self.agent, "event": event, **fields}
        with LOG_LOCK, (HOME / "out/model.jsonl").open("a") as log:
            log.write(json.dumps(line, ensure_ascii=False) + "\n")

    def note_turn(self, event: str, turn: Turn) -> None:
        fields = {"prompt": turn.prompt, "round": turn.round, "messages": turn.messages, "cwd": turn.folder}
        if turn.results:
            fields["result"] = turn.results[-1][:2000]
        body = {"body": turn.body} if event == "verifier" or (HOME / "log-bodies").exists() else {}
        self.note(event, **fields, tools=sorted(turn.tools), **body)

    def refuse(self, refusal: Refusal, word: str) -> None:
        self.send_json(refusal.status, refusal.body, refusal.headers)
        self.note("refused", directive=word)

    def do_GET(self) -> None:
        self.send_json(404, {"type": "error", "error": {"type": "not_found_error", "message": "not scripted"}}, {})

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        if "count" in self.path:
            return self.send_json(200, {"totalTokens": len(raw) // 4, "input_tokens": len(raw) // 4}, {})
        if not any(api in self.path for api in ("/messages", "/responses", "/completions", "enerateContent")):
            return self.do_GET()
        turn = read(self.agent, self.path, raw)
        if turn.is_suggestion():
            self.note("toolless", prompt=turn.prompt, tools=sorted(turn.tools))
            self.reply(turn, [text("run the tests", 0)])
        elif turn.is_verifier():
            self.note_turn("verifier", turn)
            if limit := refusals.prepared_limit(turn):
                return self.refuse(limit, "limit")
            self.reply(turn, script.verdict(turn))
        elif turn.is_aside():
            self.note("toolless", prompt=turn.prompt, tools=sorted(turn.tools))
            self.reply(turn, [text(script.aside(turn), 0)])
        else:
            self.note_turn("request", turn)
            try:
                self.answer(turn)
            except ConnectionError:
                self.note("interrupted")

    def answer(self, turn: Turn) -> None:
        if limit := refusals.prepared_limit(turn):
            return self.refuse(limit, "limit")
        try:
            order = script.ask_director(turn)
        except (OSError, ValueError, subprocess.SubprocessError) as error:
            message = f"~/director failed: {error}"
            return self.refuse(refusals.error(turn, 400, refusals.INVALID, message, {}), message)
        blocks = script.ordered(turn, order)
        found = None if blocks else DIRECTIVE.search(prepared("force") or order.get("as", turn.prompt))
        word, argument = (found[1], found[2] or "") if found else ("", "")
        if refusal := refusals.refusal(turn, word, argument):
            return self.refuse(refusal, word)
        blocks = blocks or script.scripted(turn, word, argument)
        used = self.reply(turn, blocks)
        self.note("reply", final=not calls_tool(blocks), usage=asdict(used))


for server in [ThreadingHTTPServer(("127.0.0.1", port), Handler) for port in AGENTS]:
    threading.Thread(target=server.serve_forever).start()
# A server starts no thread for a request once the main thread has ended.
threading.Event().wait()
