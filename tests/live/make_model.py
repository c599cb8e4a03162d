"""Downloads SmolLM2-135M-Instruct, and writes it as the GGUF file that llama.cpp loads.

usage: make_model.py OUTPUT
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
Weights = NDArray[np.float32]


def download(name: str) -> bytes:
    return Path(hf_hub_download(MODEL, name)).read_bytes()


def tensors(safetensors: bytes) -> Iterator[tuple[str, Weights]]:
    """The file is a length, a JSON index of that length, and the data."""
    data_start = 8 + int.from_bytes(safetensors[:8], "little")
    index = json.loads(safetensors[8:data_start])
    index.pop("__metadata__", None)
    for name, entry in index.items():
        if entry["dtype"] != "BF16":
            sys.exit(f"{name} is {entry['dtype']}, not BF16")
        start, end = (data_start + offset for offset in entry["data_offsets"])
        # numpy has no bfloat16, which is the upper half of a float32.
        upper_halves = np.frombuffer(safetensors[start:end], "<u2").astype(np.uint32)
        yield name, np.left_shift(upper_halves, 16).view(np.float32).reshape(entry["shape"])


def interleave_rows(weights: Weights, heads: int) -> Weights:
    """transformers rotates the two halves of a head against each other, and llama.cpp neighbouring rows."""
    order = np.arange(len(weights)).reshape(heads, 2, -1).transpose(0, 2, 1).ravel()
    return weights[order]


def describe_network(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])


def describe_tokenizer(writer: gguf.GGUFWriter, tokenizer: dict[str, Any]) -> None:
    numbers = tokenizer["model"]["vocab"]
    tokens = sorted(numbers, key=numbers.get)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_add_bos_token(False)
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if it in special else gguf.TokenType.NORMAL for it in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])


def main(output: str) -> None:
    config = json.loads(download("config.json"))
    writer = gguf.GGUFWriter(output, "llama")
    describe_network(writer, config)
    describe_tokenizer(writer, json.loads(download("tokenizer.json")))

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in tensors(download("model.safetensors")):
        if "q_proj" in name:
            weights = interleave_rows(weights, config["num_attention_heads"])
        if "k_proj" in name:
            weights = interleave_rows(weights, config["num_key_value_heads"])
        kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(
            f"{names.get_name(name.removesuffix('.weight'))}.weight", gguf.quantize(weights, kind), raw_dtype=kind
        )

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(sys.argv[1])
