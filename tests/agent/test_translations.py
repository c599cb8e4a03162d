"""Translates each request in a folder into each other format. `.ci/vendor-types` runs it.

LBSTREAM_REQUESTS names the folder, which has a folder of accepted requests for each format.
"""

import ctypes
import json
import os
import unittest
from pathlib import Path

from test_pairs import LIBRARY, OK, number_of
from vendor_types import CHECKS

LIBRARY.lb_stream_error_message.restype = ctypes.c_char_p
FORMATS = [name for name in CHECKS if name != "ag-ui"]


def translate(path, target):
    """The request, or the words with which the library refuses it."""
    text, history, body, error = path.read_bytes(), ctypes.c_void_p(), ctypes.c_char_p(), ctypes.c_void_p()
    source = number_of(path.parent.name)
    assert LIBRARY.lb_history_from_request(source, text, ctypes.c_size_t(len(text)), ctypes.byref(history), None) == OK
    LIBRARY.lb_history_set_model(history, b"example")
    if LIBRARY.lb_history_request(history, number_of(target), None, ctypes.byref(body), ctypes.byref(error)) != OK:
        return LIBRARY.lb_stream_error_message(error).decode()
    return json.loads(body.value)


def without_exceptions(request, target):
    if target == "anthropic":
        # The SDK is for the API's newest version, which has dropped these. Older versions take them.
        request.pop("temperature", None)
        request.pop("top_p", None)
    if target == "ollama":
        # The SDK describes only a part of JSON Schema. The server ignores the rest.
        for tool in request.get("tools", []):
            tool["function"].pop("parameters", None)
    return request


class TranslationTest(unittest.TestCase):
    def test_each_translation_fits_or_is_refused_by_name(self):
        fitting, refusals = 0, []
        for path in sorted(Path(os.environ["LBSTREAM_REQUESTS"]).glob("*/*.json")):
            for target in [name for name in FORMATS if name != path.parent.name]:
                with self.subTest(source=f"{path.parent.name}/{path.name}", target=target):
                    request = translate(path, target)
                    if isinstance(request, str):
                        self.assertIn("cannot carry", request)
                        refusals.append(request)
                    else:
                        CHECKS[target](without_exceptions(request, target))
                        fitting += 1
        print(f"{fitting} translations fit, and {len(refusals)} are refused:", *sorted(set(refusals)), sep="\n  ")
        self.assertGreater(fitting, len(refusals))


if __name__ == "__main__":
    unittest.main()
