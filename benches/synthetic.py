"""Writes a synthetic stream to standard output.

usage: synthetic.py DIALECT [DELTAS]    or, for the dialects that it can write: synthetic.py

The Longbridge one has the mix of a real run: 500 short deltas whose time changes every 14, seven
tool calls with 45 kB of results, and an outcome that repeats the answer and the reasoning.
"""

import json
import random
import string
import struct
import sys
import zlib
from collections.abc import Callable, Iterator

WORDS = ["股价", "成交量", "均线", "上涨", "，", "。", " the", " price", " rose", " 3.2%", " volume", "**", "\n\n"]
WEIGHTS = [6] * (len(WORDS) - 1) + [3]
Frame = dict[str, object]


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def words(count: int) -> str:
    return "".join(random.choices(WORDS, WEIGHTS, k=count))


def padding() -> str:
    return "".join(random.choices(string.ascii_letters, k=random.randrange(16)))


def tool_call(number: int) -> Iterator[tuple[str, Frame]]:
    call: Frame = {
        "tips": "获取 K 线数据: EXRB.US",
        "tip_chips": ["EXRB.US"],
        "started_at": 1790000000,
        "tool_name": "获取 K 线数据",
        "tool_func_name": "GetCandlesticks",
        "tool_args": compact({"symbol": "EXRB.US", "period": "day"}),
        "tool_use_id": f"{number:036}",
    }
    rows = [{key: f"{random.uniform(1, 500):.3f}" for key in ("open", "close", "low", "high")} for _ in range(65)]
    outputs = {"text": json.dumps(rows)} if number % 2 else {"data": {"content": words(1100)}}
    yield "node_tool_use_started", call
    yield "node_tool_use_finished", {**call, "status": "succeeded", "elapsed_time": 0.054773566, "outputs": outputs}


def longbridge_events(texts: list[str]) -> Iterator[tuple[str, Frame]]:
    ids: Frame = {"chat_id": 1000001, "chat_uid": "synthetic", "message_id": 10000001}
    yield "chat_started", ids
    for number in range(7):
        yield from tool_call(number)
    for number, text in enumerate(texts):
        stages = dict.fromkeys(("stage", "stage_title", "stage_finished_title"), "")
        when = 1790000000 + number // 14
        yield (
            "message",
            {"text": text, "type": "answer", "started_at": when, **stages, "key": "1" * 15, "outputs": None},
        )
    yield "chat_finished", ids
    outputs = {"answer": "".join(texts), "further_questions": [words(9) for _ in range(3)]}
    yield "workflow_finished", {"status": "succeeded", "outputs": outputs, "process_data": [{"message": words(1600)}]}


def longbridge(texts: list[str]) -> Iterator[str]:
    for name, data in longbridge_events(texts):
        yield f"event:message\ndata:{compact({'event': name, 'workflow_run_id': '1' * 18, 'data': data})}"


def anthropic(texts: list[str]) -> Iterator[str]:
    frames: list[Frame] = [
        {"type": "message_start", "message": {"id": "msg_synthetic", "model": "synthetic"}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        *({"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": t}} for t in texts),
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}},
        {"type": "message_stop"},
    ]
    for frame in frames:
        yield f"event: {frame['type']}\ndata: {compact(frame)[:-1]}{' ' * random.randrange(16)}}}"


def openai(texts: list[str]) -> Iterator[str]:
    common = {"id": "chatcmpl-" + "x" * 29, "object": "chat.completion.chunk", "created": 1790000000, "model": "model"}
    for text in [*texts, ""]:
        choice = {"index": 0, "delta": {"content": text}, "finish_reason": None if text else "stop"}
        yield f"data: {compact({**common, 'choices': [choice], 'usage': None, 'obfuscation': padding()})}"
    yield "data: [DONE]"


def responses(texts: list[str]) -> Iterator[str]:
    place = {"item_id": "msg_" + "x" * 48, "output_index": 0, "content_index": 0}
    item = {"type": "message", "id": place["item_id"], "content": [{"type": "output_text", "text": "".join(texts)}]}
    frames: list[Frame] = [
        {"type": "response.created", "response": {"id": "resp_synthetic", "model": "synthetic"}},
        {"type": "response.output_item.added", "output_index": 0, "item": {**item, "content": []}},
        *({"type": "response.output_text.delta", **place, "delta": t, "obfuscation": padding()} for t in texts),
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": {"status": "completed", "output": [item]}},
    ]
    for number, frame in enumerate(frames):
        yield f"event: {frame['type']}\ndata: {compact({**frame, 'sequence_number': number})}"


def gemini(texts: list[str]) -> Iterator[str]:
    """Gemini sends about twenty words a frame, each with the counts so far."""
    for start in range(0, len(texts), 15):
        content = {"parts": [{"text": "".join(texts[start : start + 15])}], "role": "model"}
        ending = {"finishReason": "STOP"} if start + 15 >= len(texts) else {}
        usage = {"promptTokenCount": 12, "candidatesTokenCount": start + 15, "totalTokenCount": start + 27}
        names = {"modelVersion": "synthetic", "responseId": "x" * 23}
        candidate = {"content": content, **ending, "index": 0}
        yield f"data: {compact({'candidates': [candidate], 'usageMetadata': usage, **names})}"


def ollama(texts: list[str]) -> Iterator[bytes]:
    for number, text in enumerate([*texts, ""]):
        line = {"model": "synthetic", "created_at": f"2026-01-01T00:00:00.{number * 1237}Z"}
        ending = {"done": False} if text else {"done": True, "done_reason": "stop"}
        yield f"{compact({**line, 'message': {'role': 'assistant', 'content': text}, **ending})}\n".encode()


def bedrock(texts: list[str]) -> Iterator[bytes]:
    frames: list[tuple[str, Frame]] = [
        ("messageStart", {"role": "assistant"}),
        *(("contentBlockDelta", {"contentBlockIndex": 0, "delta": {"text": text}}) for text in texts),
        ("contentBlockStop", {"contentBlockIndex": 0}),
        ("messageStop", {"stopReason": "end_turn"}),
        ("metadata", {"usage": {"inputTokens": 12, "outputTokens": len(texts)}}),
    ]
    for name, frame in frames:
        pairs = {":event-type": name, ":content-type": "application/json", ":message-type": "event"}
        headers = b"".join(
            bytes([len(key)]) + key.encode() + struct.pack(">BH", 7, len(value)) + value.encode()
            for key, value in pairs.items()
        )
        payload = compact({**frame, "p": padding()}).encode()
        yield with_checksum(
            with_checksum(struct.pack(">II", len(headers) + len(payload) + 16, len(headers))) + headers + payload
        )


def with_checksum(data: bytes) -> bytes:
    return data + struct.pack(">I", zlib.crc32(data))


def ag_ui(texts: list[str]) -> Iterator[str]:
    run = {"threadId": "thread", "runId": "run"}
    message: Frame = {"messageId": "x" * 36}
    frames: list[Frame] = [
        {"type": "RUN_STARTED", **run},
        {"type": "TEXT_MESSAGE_START", **message, "role": "assistant"},
        *({"type": "TEXT_MESSAGE_CONTENT", **message, "delta": text} for text in texts),
        {"type": "TEXT_MESSAGE_END", **message},
        {"type": "RUN_FINISHED", **run},
    ]
    for number, frame in enumerate(frames):
        yield f"data: {compact({**frame, 'timestamp': 1790000000000 + 7 * number})}"


WRITERS: dict[str, Callable[[list[str]], Iterator[str | bytes]]] = {
    "longbridge": longbridge,
    "anthropic": anthropic,
    "openai": openai,
    "responses": responses,
    "gemini": gemini,
    "ollama": ollama,
    "bedrock": bedrock,
    "ag-ui": ag_ui,
}


def main(dialect: str = "", deltas: str = "500") -> None:
    if not dialect:
        print(*WRITERS)
        return
    random.seed(1)
    texts = [words(random.randint(1, 2)) for _ in range(int(deltas))]
    for frame in WRITERS[dialect](texts):
        sys.stdout.buffer.write(frame if isinstance(frame, bytes) else f"{frame}\n\n".encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
