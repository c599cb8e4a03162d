"""Times litellm, in this process, at turning a stream of Chat Completions into Anthropic's.

usage: with_litellm.py FILE
"""

import json
import os
import sys
import time
from importlib import import_module
from pathlib import Path

# Or it would fetch its table of prices.
os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
types = import_module("litellm.types.utils")
adapter = import_module("litellm.llms.anthropic.messages.adapters.streaming_iterator")

lines = [line[6:] for line in Path(sys.argv[1]).read_text().splitlines() if line.startswith("data: {")]
start = time.process_time()
chunks = (types.ModelResponseStream(**json.loads(line)) for line in lines)
written = sum(1 for _ in adapter.AnthropicStreamWrapper(chunks, "synthetic").anthropic_sse_wrapper())
print(f"litellm: {written} events, {(time.process_time() - start) * 1e9 / written:.0f} ns of CPU each")
