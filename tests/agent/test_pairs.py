"""Begins a tool loop in each dialect and goes on in each other. `.ci/vendor-types` runs it."""

import ctypes
import itertools
import json
import os
import unittest

import replies
from botocore.exceptions import ParamValidationError
from vendor_types import CHECKS

LIBRARY = ctypes.CDLL(os.environ["LBSTREAM_LIBRARY"])
LIBRARY.lb_history_new.restype = LIBRARY.lb_decoder_new.restype = ctypes.c_void_p
OK, END = 0, 2
SCHEMA = {"type": "object", "properties": {"symbol": {"type": "string"}}, "required": ["symbol"]}
# Where a request holds JSON of the program's or the model's, in which any key is right.
FREE_FORM = {"input_schema", "parameters", "parametersJsonSchema", "json", "args", "arguments", "response"}
FREE_FORM |= {"state", "forwardedProps", "payload"}


def number_of(dialect):
    number = ctypes.c_uint32()
    LIBRARY.lb_dialect_from_name(dialect.encode(), ctypes.byref(number))
    return number


class History:
    def __init__(self):
        self.handle = ctypes.c_void_p(LIBRARY.lb_history_new())
        self.call("set_model", b"example")
        self.call("set_instructions", b"Be brief.")
        self.call("add_tool", b"get_quote", b"The price of a share", json.dumps(SCHEMA).encode())
        self.call("add_user_text", b"What is this worth?")
        self.call("add_user_file", b"image/png", b"synthetic", ctypes.c_size_t(9), None)

    def call(self, name, *arguments):
        assert getattr(LIBRARY, f"lb_history_{name}")(self.handle, *arguments) == OK, name

    def read(self, dialect, stream):
        decoder, event = ctypes.c_void_p(LIBRARY.lb_decoder_new(number_of(dialect))), ctypes.c_void_p()
        LIBRARY.lb_decoder_feed(decoder, stream, ctypes.c_size_t(len(stream)))
        LIBRARY.lb_decoder_finish(decoder)
        while (status := LIBRARY.lb_decoder_next_agent_event(decoder, ctypes.byref(event))) == OK:
            self.call("push_agent_event", event)
            LIBRARY.lb_agent_event_free(event)
        assert status == END, f"the {dialect} reply ended with status {status}"
        LIBRARY.lb_decoder_free(decoder)
        self.call("finish")

    def run_tool(self, dialect, is_error=False):
        self.read(dialect, replies.WRITERS[dialect]("Looking.", True))
        self.call("add_tool_result", ctypes.c_size_t(0), b"48.20", is_error)

    def request(self, dialect):
        body = ctypes.c_char_p()
        self.call("request", number_of(dialect), None, ctypes.byref(body), None)
        request = json.loads(body.value)
        LIBRARY.lb_string_free(body)
        return request


def typed_objects(value):
    """Every object in a request whose keys the vendor fixes."""
    if isinstance(value, list):
        for item in value:
            yield from typed_objects(item)
    elif isinstance(value, dict):
        yield value
        for key, member in value.items():
            if key not in FREE_FORM and member != replies.ARGUMENTS:
                yield from typed_objects(member)


def without_extensions(request):
    """OpenAI's types do not know what DeepSeek and Google add to a Chat message, and want back."""
    for member in typed_objects(request):
        member.pop("reasoning_content", None)
        member.pop("extra_content", None)
    return request


class PairTest(unittest.TestCase):
    def assert_fits(self, history, target, sources):
        request = history.request(target)
        text = json.dumps(request)
        for source in sources:
            if source == target:
                self.assertIn(replies.must_go_back(source), text)
            else:
                self.assertNotIn(replies.signature(source), text)
                self.assertNotIn(replies.reasoning(source), text)
        self.assertEqual(text.count("Looking."), len(sources))
        self.assertIn("48.20", text)
        CHECKS[target](without_extensions(request) if target == "openai" and target in sources else request)

    def test_every_pair_and_the_way_back(self):
        for first, second in itertools.product(CHECKS, repeat=2):
            with self.subTest(first=first, second=second):
                history = History()
                history.run_tool(first)
                self.assert_fits(history, second, [first])
                history.run_tool(second, is_error=True)
                history.read(second, replies.WRITERS[second]("Done.", False))
                history.call("add_user_text", b"And now?")
                self.assert_fits(history, second, [first, second])
                self.assert_fits(history, first, [first, second])

    def test_the_checks_refuse_an_unknown_key_at_any_depth(self):
        for target, check in CHECKS.items():
            history = History()
            history.run_tool("ollama" if target == "gemini" else "gemini")
            request = history.request(target)
            for member in typed_objects(request):
                member["unknown"] = 1
                with self.subTest(target=target, keys=list(member)):
                    self.assertRaises((ValueError, ParamValidationError), check, request)
                del member["unknown"]


if __name__ == "__main__":
    unittest.main()
