"""Writes a synthetic stream to standard output.

usage: synthetic.py longbridge|anthropic|openai [DELTAS]

The Longbridge one has the mix of a real run: 500 short deltas whose time changes every 14, seven
tool calls with 45 kB of results, and an outcome that repeats the answer and the reasoning.
"""

import json
import random
import string
import sys
from collections.abc import Iterator

WORDS = ["股价", "成交量", "均线", "上涨", "，", "。", " the", " price", " rose", " 3.2%", " volume", "**", "\n\n"]
WEIGHTS = [6] * (len(WORDS) - 1) + [3]
Frame = dict[str, object]


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def words(count: int) -> str:
    return "".join(random.choices(WORDS, WEIGHTS, k=count))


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
        padding = "".join(random.choices(string.ascii_letters, k=random.randrange(16)))
        yield f"data: {compact({**common, 'choices': [choice], 'usage': None, 'obfuscation': padding})}"
    yield "data: [DONE]"


def main(dialect: str, deltas: str = "500") -> None:
    random.seed(1)
    texts = [words(random.randint(1, 2)) for _ in range(int(deltas))]
    for frame in {"longbridge": longbridge, "anthropic": anthropic, "openai": openai}[dialect](texts):
        sys.stdout.buffer.write(f"{frame}\n\n".encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
