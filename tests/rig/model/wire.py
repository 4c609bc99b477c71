"""Sends a reply by the API that the request came by: Messages, Responses, Chat Completions or Gemini."""

import json
import re
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler
from typing import Any

from . import quota
from .blocks import IDS, Block, calls_tool
from .quota import Usage
from .turn import Turn

THOUGHT = "**Weighing the options**\n\nBoth would work."


def paced(block: Block) -> Iterator[str]:
    """A text block word by word, over its seconds."""
    pieces = re.findall(r"\s*\S+\s*$|\s*\S+", block["text"])
    for piece in pieces:
        yield piece
        time.sleep(block["seconds"] / len(pieces))


def whole_text(blocks: list[Block]) -> str:
    return "".join(block.get("text", "") for block in blocks)


class Wire(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def send_head(self, status: int, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def send_json(self, status: int, body: Block, headers: dict[str, str]) -> None:
        payload = json.dumps(body).encode()
        self.send_head(status, {"content-type": "application/json", "content-length": str(len(payload)), **headers})
        self.wfile.write(payload)

    def send_whole(self, turn: Turn, blocks: list[Block], body: Block) -> None:
        time.sleep(sum(block.get("seconds", 0) for block in blocks))
        self.send_json(200, body, quota.headers(turn.agent))

    def open_stream(self, turn: Turn) -> None:
        self.send_head(200, {"content-type": "text/event-stream", "connection": "close", **quota.headers(turn.agent)})
        self.close_connection = True

    def emit(self, kind: str, **fields: Any) -> None:
        self.wfile.write(f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode())

    def emit_data(self, data: Block) -> None:
        self.wfile.write(f"data: {json.dumps(data)}\n\n".encode())

    def reply(self, turn: Turn, blocks: list[Block]) -> Usage:
        used = quota.usage(turn, blocks)
        senders = {
            "messages": self.send_messages,
            "responses": self.send_responses,
            "chat": self.send_chat,
            "gemini": self.send_gemini,
        }
        senders[turn.api](turn, blocks, used)
        return used

    def send_messages(self, turn: Turn, blocks: list[Block], used: Usage) -> None:
        stop = "tool_use" if calls_tool(blocks) else "end_turn"
        usage = {
            "input_tokens": used.context - used.cached,
            "cache_creation_input_tokens": 0,
            "cache_read_input_tokens": used.cached,
            "output_tokens": used.output,
        }
        head = {"id": f"msg_{next(IDS)}", "type": "message", "role": "assistant", "model": turn.body["model"]}
        if not turn.body.get("stream"):
            content = [{"type": "text", "text": block["text"]} for block in blocks if block["type"] == "text"]
            content += [{**block, "id": f"toolu_{next(IDS):06}"} for block in blocks if block["type"] == "tool_use"]
            return self.send_whole(turn, blocks, {**head, "usage": usage, "content": content, "stop_reason": stop})
        self.open_stream(turn)
        self.emit("message_start", message={**head, "usage": usage, "content": [], "stop_reason": None})
        index = 0
        for block in blocks:
            if block["type"] == "pause":
                time.sleep(block["seconds"])
            else:
                self.content_block(index, block)
                index += 1
        self.emit("message_delta", delta={"stop_reason": stop}, usage=usage)
        self.emit("message_stop")

    def content_block(self, index: int, block: Block) -> None:
        def start(content: Block) -> None:
            self.emit("content_block_start", index=index, content_block=content)

        def add(**delta: str) -> None:
            self.emit("content_block_delta", index=index, delta=delta)

        if block["type"] == "tool_use":
            start({**block, "id": f"toolu_{next(IDS):06}", "input": {}})
            add(type="input_json_delta", partial_json=json.dumps(block["input"]))
        elif block["type"] == "thinking":
            start({"type": "thinking", "thinking": "", "signature": ""})
            for piece in paced({**block, "text": "Weighing the options. " * 20}):
                add(type="thinking_delta", thinking=piece)
            add(type="signature_delta", signature="c2NyaXB0ZWQ=")
        else:
            start({"type": "text", "text": ""})
            for piece in paced(block):
                add(type="text_delta", text=piece)
        self.emit("content_block_stop", index=index)

    def send_responses(self, turn: Turn, blocks: list[Block], used: Usage) -> None:
        self.open_stream(turn)
        response = {"id": f"resp_{next(IDS)}"}
        self.emit("response.created", response=response)
        for block in blocks:
            if block["type"] == "pause":
                time.sleep(block["seconds"])
            else:
                self.emit("response.output_item.done", item=self.output_item(block))
        usage = {
            "input_tokens": used.context,
            "input_tokens_details": {"cached_tokens": used.cached},
            "output_tokens": used.output,
            "total_tokens": used.context + used.output,
        }
        self.emit("response.completed", response={**response, "usage": usage})

    def output_item(self, block: Block) -> Block:
        """Streams what there is to stream of a block, and gives the finished item."""
        key = f"item_{next(IDS)}"
        if "source" in block:
            return {"type": "custom_tool_call", "call_id": key, "name": block["name"], "input": block["source"]}
        if block["type"] == "tool_use":
            arguments = json.dumps(block["input"])
            return {"type": "function_call", "call_id": key, "name": block["name"], "arguments": arguments}
        if block["type"] == "thinking":
            item: Block = {"type": "reasoning", "id": key, "summary": []}
            self.emit("response.output_item.added", item=item)
            self.emit("response.reasoning_summary_text.delta", item_id=key, summary_index=0, delta=THOUGHT)
            time.sleep(block["seconds"])
            return {**item, "summary": [{"type": "summary_text", "text": THOUGHT}]}
        item = {"type": "message", "id": key, "role": "assistant", "content": []}
        self.emit("response.output_item.added", item=item)
        for piece in paced(block):
            self.emit("response.output_text.delta", item_id=key, delta=piece)
        return {**item, "content": [{"type": "output_text", "text": block["text"]}]}

    def send_chat(self, turn: Turn, blocks: list[Block], used: Usage) -> None:
        head = {"id": f"chat_{next(IDS)}", "created": int(time.time()), "model": turn.body["model"]}
        total = used.context + used.output
        usage = {"prompt_tokens": used.context, "completion_tokens": used.output, "total_tokens": total}

        def send(delta: Block, finish: str | None = None, **extra: Block) -> None:
            choice = {"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": finish}
            self.emit_data({**head, "object": "chat.completion.chunk", "choices": [choice], **extra})

        if not turn.body.get("stream"):
            message = {"role": "assistant", "content": whole_text(blocks)}
            choices = [{"index": 0, "message": message, "finish_reason": "stop"}]
            body = {**head, "object": "chat.completion", "choices": choices, "usage": usage}
            return self.send_whole(turn, blocks, body)
        self.open_stream(turn)
        for block in blocks:
            if block["type"] == "tool_use":
                call = {"name": block["name"], "arguments": json.dumps(block["input"])}
                send({"tool_calls": [{"index": 0, "id": f"call_{next(IDS)}", "type": "function", "function": call}]})
            elif block["type"] == "text":
                for piece in paced(block):
                    send({"content": piece})
            else:
                time.sleep(block["seconds"])
        send({}, "tool_calls" if calls_tool(blocks) else "stop", usage=usage)
        self.wfile.write(b"data: [DONE]\n\n")

    def send_gemini(self, turn: Turn, blocks: list[Block], used: Usage) -> None:
        total = used.context + used.output
        usage = {"promptTokenCount": used.context, "candidatesTokenCount": used.output, "totalTokenCount": total}

        def chunk(part: Block, **extra: str) -> Block:
            return {"candidates": [{"content": {"role": "model", "parts": [part]}, **extra}], "usageMetadata": usage}

        if "stream" not in turn.path:
            return self.send_whole(turn, blocks, chunk({"text": whole_text(blocks)}, finishReason="STOP"))
        self.open_stream(turn)
        for block in blocks:
            if block["type"] == "tool_use":
                self.emit_data(chunk({"functionCall": {"name": block["name"], "args": block["input"]}}))
            elif block["type"] == "text":
                for piece in paced(block):
                    self.emit_data(chunk({"text": piece}))
            else:
                if block["type"] == "thinking":
                    self.emit_data(chunk({"text": THOUGHT, "thought": True}))
                time.sleep(block["seconds"])
        self.emit_data(chunk({"text": ""}, finishReason="STOP"))
