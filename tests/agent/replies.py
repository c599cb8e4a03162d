"""Synthetic replies in each provider dialect, and what a test must know of them."""

import base64
import json
import struct
import zlib

ARGUMENTS = {"symbol": "EXRB"}
CALL_ID = "call_1"


def signature(dialect):
    return base64.b64encode(f"signed by {dialect:<11}".encode()).decode()


def reasoning(dialect):
    return f"Thought of {dialect}."


def sse(*frames):
    return "".join(f"data: {json.dumps(frame)}\n\n" for frame in frames).encode()


def anthropic(text, calls):
    blocks = [({"type": "text", "text": ""}, [{"type": "text_delta", "text": text}])]
    if calls:
        thought = [
            {"type": "thinking_delta", "thinking": reasoning("anthropic")},
            {"type": "signature_delta", "signature": signature("anthropic")},
        ]
        call = {"type": "tool_use", "id": CALL_ID, "name": "get_quote", "input": {}}
        arguments = [{"type": "input_json_delta", "partial_json": json.dumps(ARGUMENTS)}]
        blocks = [({"type": "thinking", "thinking": ""}, thought), *blocks, (call, arguments)]
    frames = [{"type": "message_start", "message": {"id": "msg_1", "role": "assistant"}}]
    for index, (block, deltas) in enumerate(blocks):
        frames.append({"type": "content_block_start", "index": index, "content_block": block})
        frames += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        frames.append({"type": "content_block_stop", "index": index})
    stop = {"stop_reason": "tool_use" if calls else "end_turn"}
    return sse(*frames, {"type": "message_delta", "delta": stop}, {"type": "message_stop"})


def openai(text, calls, name="get_quote", arguments=ARGUMENTS, finish_reason=None):
    deltas = [{"role": "assistant", "content": text}]
    if calls:
        call = {"index": 0, "id": CALL_ID, "function": {"name": name, "arguments": json.dumps(arguments)}}
        call["extra_content"] = {"google": {"thought_signature": signature("openai")}}
        deltas = [{"reasoning_content": reasoning("openai")}, *deltas, {"tool_calls": [call]}]
    choices = [{"index": 0, "delta": delta} for delta in deltas]
    choices.append({"index": 0, "delta": {}, "finish_reason": finish_reason or ("tool_calls" if calls else "stop")})
    return sse(*({"id": "chat_1", "choices": [choice]} for choice in choices)) + b"data: [DONE]\n\n"


def responses(text, calls):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    items = [{"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": content}]
    if calls:
        summary = [{"type": "summary_text", "text": reasoning("responses")}]
        thought = {"type": "reasoning", "id": "rs_1", "summary": summary, "encrypted_content": signature("responses")}
        call = {"type": "function_call", "id": "fc_1", "call_id": CALL_ID, "name": "get_quote"}
        items = [thought, *items, {**call, "arguments": json.dumps(ARGUMENTS), "status": "completed"}]
    frames = [{"type": "response.created", "response": {"id": "resp_1"}}]
    for index, item in enumerate(items):
        frames.append({"type": "response.output_item.added", "output_index": index, "item": item})
        if item["type"] == "message":
            frames.append({"type": "response.output_text.delta", "output_index": index, "delta": text})
        frames.append({"type": "response.output_item.done", "output_index": index, "item": item})
    return sse(*frames, {"type": "response.completed", "response": {"status": "completed", "output": items}})


def gemini(text, calls):
    parts = [{"text": text}]
    if calls:
        call = {"functionCall": {"name": "get_quote", "args": ARGUMENTS}, "thoughtSignature": signature("gemini")}
        parts = [{"text": reasoning("gemini"), "thought": True}, *parts, call]
    return sse({"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]})


def ollama(text, calls):
    messages = [{"content": text}]
    if calls:
        call = {"function": {"name": "get_quote", "arguments": ARGUMENTS}}
        messages = [{"content": "", "thinking": reasoning("ollama")}, *messages, {"content": "", "tool_calls": [call]}]
    lines = [{"model": "example", "message": {"role": "assistant", **message}, "done": False} for message in messages]
    lines.append({"model": "example", "message": {"content": ""}, "done": True, "done_reason": "stop"})
    return "".join(json.dumps(line) + "\n" for line in lines).encode()


def binary_frame(event_type, payload):
    headers = b""
    for name, value in [(":event-type", event_type), (":message-type", "event")]:
        headers += bytes([len(name)]) + name.encode() + struct.pack(">BH", 7, len(value)) + value.encode()
    body = json.dumps(payload).encode()
    prelude = struct.pack(">II", 16 + len(headers) + len(body), len(headers))
    frame = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + body
    return frame + struct.pack(">I", zlib.crc32(frame))


def bedrock(text, calls):
    blocks = [(None, [{"text": text}])]
    if calls:
        thought = [{"text": reasoning("bedrock")}, {"signature": signature("bedrock")}]
        call = {"toolUse": {"toolUseId": CALL_ID, "name": "get_quote"}}
        arguments = [{"toolUse": {"input": json.dumps(ARGUMENTS)}}]
        blocks = [(None, [{"reasoningContent": piece} for piece in thought]), *blocks, (call, arguments)]
    frames = [("messageStart", {"role": "assistant"})]
    for index, (start, deltas) in enumerate(blocks):
        if start:
            frames.append(("contentBlockStart", {"contentBlockIndex": index, "start": start}))
        frames += [("contentBlockDelta", {"contentBlockIndex": index, "delta": delta}) for delta in deltas]
        frames.append(("contentBlockStop", {"contentBlockIndex": index}))
    frames += [("messageStop", {"stopReason": "tool_use" if calls else "end_turn"}), ("metadata", {"usage": {}})]
    return b"".join(binary_frame(*frame) for frame in frames)


def ag_ui(text, calls):
    frames = [{"type": "TEXT_MESSAGE_CHUNK", "messageId": "m2" if calls else "m3", "delta": text}]
    if calls:
        blob = {"subtype": "message", "entityId": "m1", "encryptedValue": signature("ag-ui")}
        call = {"toolCallId": CALL_ID, "toolCallName": "get_quote", "parentMessageId": "m2"}
        frames = [
            {"type": "REASONING_MESSAGE_CHUNK", "messageId": "m1", "delta": reasoning("ag-ui")},
            {"type": "REASONING_ENCRYPTED_VALUE", **blob},
            *frames,
            {"type": "TOOL_CALL_CHUNK", **call, "delta": json.dumps(ARGUMENTS)},
        ]
    run = {"threadId": "thread_1", "runId": "run_1"}
    return sse({"type": "RUN_STARTED", **run}, *frames, {"type": "RUN_FINISHED", **run})


# Each takes the reply's text, and whether the model also thinks, signs and calls `get_quote`.
WRITERS = {
    "anthropic": anthropic,
    "openai": openai,
    "responses": responses,
    "gemini": gemini,
    "ollama": ollama,
    "bedrock": bedrock,
    "ag-ui": ag_ui,
}


def must_go_back(dialect):
    """What the provider wants to see again of its turn with a call."""
    return reasoning(dialect) if dialect == "ollama" else signature(dialect)
