"""The gateway example's own guards. EXAMPLES names the folder that has it."""

import json
import os
import threading
import unittest
from http.client import HTTPConnection

import replies
from upstream import gateway, say_and_stall

PROGRAM = os.environ["EXAMPLES"] + "/gateway"
REQUEST = json.dumps({"model": "m", "stream": True, "messages": [{"role": "user", "content": "Hi"}]})


def post(url, body=REQUEST, **headers):
    connection = HTTPConnection(url.removeprefix("http://"), timeout=60)
    connection.request("POST", "/v1/chat/completions", body, headers)
    return connection.getresponse()


class GatewayTest(unittest.TestCase):
    def test_it_refuses_web_pages_and_bad_bodies_without_asking_upstream(self):
        asked = []
        with gateway(PROGRAM, "anthropic", lambda *request: asked.append(request)) as url:
            self.assertEqual(post(url, Origin="https://example.com").status, 403)
            self.assertEqual(post(url, Host="rebound.example.com").status, 403)
            self.assertIn("`messages` is missing", post(url, "{}").read().decode())
            self.assertEqual(post(url, b" " * ((32 << 20) + 1)).status, 413)
        self.assertEqual(asked, [])

    def test_an_early_error_is_a_status(self):
        with gateway(PROGRAM, "anthropic", lambda *_: (429, b"Slow down")) as url:
            self.assertEqual(json.load(reply := post(url))["error"]["code"], "rate_limit_exceeded")
            self.assertEqual(reply.status, 429)

    def test_upstream_is_stopped_when_the_client_leaves(self):
        stopped = threading.Event()

        def answer(_, handler):
            outcome = say_and_stall(
                handler, replies.anthropic("Low tide", False).split(b'data: {"type": "content_block_stop')[0]
            )
            stopped.set()
            return outcome

        with gateway(PROGRAM, "anthropic", answer) as url:
            with post(url) as reply:
                self.assertTrue(any(b"Low tide" in line for line in reply))
            # A ping would show it too, but only after ten seconds.
            self.assertTrue(stopped.wait(60))


if __name__ == "__main__":
    unittest.main()
