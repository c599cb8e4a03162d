"""The vendors' own SDKs as clients of the gateway example, in front of a provider of each format.

EXAMPLES names the folder that has the gateway, and LBSTREAM_LIBRARY the library whose decoder they must agree with.
"""

import ctypes
import json
import os
import unittest
from pathlib import Path

import anthropic
import ollama
import openai
import replies
from google import genai
from upstream import gateway

PROGRAM = os.environ["EXAMPLES"] + "/gateway"
SCHEMA = {"type": "object", "properties": {"symbol": {"type": "string"}}}
QUESTION = [{"role": "user", "content": "What does it cost?"}]
PROVIDERS = {
    "openai": "openai-chat",
    "responses": "openai",
    "anthropic": "anthropic",
    "gemini": "gemini",
    "ollama": "ollama",
}


def decoded(stream):
    """The text, the calls and the tokens of a stream."""
    library, event = ctypes.CDLL(os.environ["LBSTREAM_LIBRARY"]), ctypes.c_void_p()
    library.lb_decoder_new.restype, library.lb_agent_event_to_json.restype = ctypes.c_void_p, ctypes.c_char_p
    decoder, events = ctypes.c_void_p(library.lb_decoder_new(255)), []
    library.lb_decoder_feed(decoder, stream, ctypes.c_size_t(len(stream)))
    library.lb_decoder_finish(decoder)
    while library.lb_decoder_next_agent_event(decoder, ctypes.byref(event)) == 0:
        events.append(json.loads(library.lb_agent_event_to_json(event)))
    [usage] = [it["usage"] for it in events if it["type"] == "turn_end"]
    calls = [(it["call"]["name"], it["call"]["input"]) for it in events if it["type"] == "tool_call"]
    text = "".join(it["delta"] for it in events if it["type"] == "text_delta")
    return text, calls, (usage.get("total_input_tokens", 0), usage.get("total_output_tokens", 0))


# Each of these gives the same for one turn after another, and answers each call.


def with_chat(url):
    client, messages = openai.OpenAI(base_url=url + "/v1", api_key="made-up", max_retries=0), list(QUESTION)
    tools = [{"type": "function", "function": {"name": "get_quote", "parameters": SCHEMA}}]
    while True:
        with client.chat.completions.stream(
            model="m", messages=messages, tools=tools, stream_options={"include_usage": True}
        ) as stream:
            reply = stream.get_final_completion()
        message = reply.choices[0].message
        calls = message.tool_calls or []
        yield (
            message.content or "",
            [(it.function.name, json.loads(it.function.arguments)) for it in calls],
            (reply.usage.prompt_tokens, reply.usage.completion_tokens),
        )
        messages += [message, *({"role": "tool", "tool_call_id": it.id, "content": "48.20"} for it in calls)]


def with_responses(url):
    client, items = openai.OpenAI(base_url=url + "/v1", api_key="made-up", max_retries=0), list(QUESTION)
    while True:
        with client.responses.stream(
            model="m", input=items, tools=[{"type": "function", "name": "get_quote", "parameters": SCHEMA}]
        ) as stream:
            reply = stream.get_final_response()
        calls = [it for it in reply.output if it.type == "function_call"]
        yield (
            reply.output_text,
            [(it.name, json.loads(it.arguments)) for it in calls],
            (reply.usage.input_tokens, reply.usage.output_tokens),
        )
        items += [
            *reply.output,
            *({"type": "function_call_output", "call_id": it.call_id, "output": "48.20"} for it in calls),
        ]


def with_anthropic(url):
    client, messages = anthropic.Anthropic(base_url=url, api_key="made-up", max_retries=0), list(QUESTION)
    while True:
        with client.messages.stream(
            model="m", max_tokens=999, messages=messages, tools=[{"name": "get_quote", "input_schema": SCHEMA}]
        ) as stream:
            reply = stream.get_final_message()
        calls, usage = [it for it in reply.content if it.type == "tool_use"], reply.usage
        read = usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens
        yield (
            "".join(it.text for it in reply.content if it.type == "text"),
            [(it.name, it.input) for it in calls],
            (read, usage.output_tokens),
        )
        results = [{"type": "tool_result", "tool_use_id": it.id, "content": "48.20"} for it in calls]
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": results}]


def with_gemini(url):
    client = genai.Client(api_key="made-up", http_options={"base_url": url})
    chat = client.chats.create(
        model="m",
        config={"tools": [{"function_declarations": [{"name": "get_quote", "parameters_json_schema": SCHEMA}]}]},
    )
    message = QUESTION[0]["content"]
    while True:
        chunks = list(chat.send_message_stream(message))
        parts, usage = [part for chunk in chunks for part in chunk.parts], chunks[-1].usage_metadata
        calls = [it.function_call for it in parts if it.function_call]
        written = usage.candidates_token_count + usage.thoughts_token_count
        yield (
            "".join(it.text or "" for it in parts if not it.thought),
            [(it.name, it.args) for it in calls],
            (usage.prompt_token_count, written),
        )
        message = [genai.types.Part.from_function_response(name=it.name, response={"output": "48.20"}) for it in calls]


def with_ollama(url):
    client, messages = ollama.Client(host=url), list(QUESTION)
    while True:
        lines = list(
            client.chat(
                "m",
                messages,
                stream=True,
                tools=[{"type": "function", "function": {"name": "get_quote", "parameters": SCHEMA}}],
            )
        )
        text, calls = (
            "".join(it.message.content for it in lines),
            [call for it in lines for call in it.message.tool_calls or []],
        )
        yield (
            text,
            [(it.function.name, it.function.arguments) for it in calls],
            (lines[-1].prompt_eval_count, lines[-1].eval_count),
        )
        messages.append({"role": "assistant", "content": text, "tool_calls": calls})
        messages += [{"role": "tool", "tool_name": it.function.name, "content": "48.20"} for it in calls]


CLIENTS = [with_chat, with_responses, with_anthropic, with_gemini, with_ollama]
SDK_ERRORS = (openai.APIError, anthropic.APIError, genai.errors.APIError, ollama.ResponseError)


class SdkTest(unittest.TestCase):
    def for_each_pair(self, check):
        for dialect, provider in PROVIDERS.items():
            script, requests = [], []

            def answer(request, _, script=script, requests=requests):
                requests.append(json.dumps(request))
                return 200, script.pop(0)

            with gateway(PROGRAM, provider, answer) as url:
                for client in CLIENTS:
                    with self.subTest(provider=dialect, client=client.__name__):
                        check(dialect, client(url), script, requests)

    def test_each_closes_a_tool_loop_and_agrees_with_the_decoder(self):
        def check(dialect, turns, script, requests):
            sample = next(Path("samples").glob(dialect + ".*")).read_bytes()
            script[:] = streams = [sample, replies.WRITERS[dialect]("It is 48.20.", False)]
            self.assertEqual([next(turns), next(turns)], [decoded(it) for it in streams])
            self.assertTrue(decoded(sample)[1] and "48.20" in requests[-1])

        self.for_each_pair(check)

    def test_a_signature_comes_back_where_the_clients_format_has_a_place_for_it(self):
        def check(dialect, turns, script, requests):
            script[:] = [replies.WRITERS[dialect]("So.", has_call) for has_call in (True, False)]
            next(turns), next(turns)
            has_place = turns.__name__ not in ("with_chat", "with_ollama") and dialect not in ("openai", "ollama")
            self.assertEqual(replies.signature(dialect) in requests[-1], has_place)

        self.for_each_pair(check)

    def test_each_raises_on_a_cut(self):
        def check(dialect, turns, script, _):
            lines = next(Path("samples").glob(dialect + ".*")).read_bytes().splitlines(keepends=True)
            script[:] = [b"".join(lines[: len(lines) // 2])]
            self.assertRaisesRegex(SDK_ERRORS, "stopped before", next, turns)

        self.for_each_pair(check)


if __name__ == "__main__":
    unittest.main()
