"""Judges a request by its vendor's own Python types. Each check raises on a request that they do not describe."""

import json
import types
from collections import abc
from typing import Literal, NotRequired, Required, Union, get_args, get_origin

import botocore.session
import ollama
from ag_ui.core import RunAgentInput
from anthropic.types.message_create_params import MessageCreateParamsStreaming
from botocore.validate import validate_parameters
from google.genai import types as genai
from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsStreaming
from pydantic import BaseModel, Field
from typing_extensions import get_type_hints, is_typeddict


def conform(value, expected, place="request"):
    """Checks against a TypedDict and all within it. pydantic would leave each `Iterable` unread."""
    origin, arguments = get_origin(expected), get_args(expected)
    if origin in (Required, NotRequired) or hasattr(expected, "__metadata__"):
        conform(value, arguments[0], place)
    elif hasattr(expected, "__value__"):
        conform(value, expected.__value__, place)
    elif origin in (Union, types.UnionType):
        faults = []
        for choice in arguments:
            try:
                return conform(value, choice, place)
            except ValueError as fault:
                faults.append(fault)
        raise max(faults, key=lambda fault: len(fault.args[0]))
    elif origin is Literal:
        require(value in arguments, place, f"is none of {arguments}")
    elif is_typeddict(expected):
        hints = get_type_hints(expected, include_extras=True)
        require(isinstance(value, dict), place, "is no object")
        for key, member in value.items():
            require(key in hints, place, f"has the unknown key {key}")
            conform(member, hints[key], f"{place}.{key}")
        for key, hint in hints.items():
            require(key in value or get_origin(hint) is not Required, place, f"lacks {key}")
    elif origin in (dict, abc.Mapping):
        require(isinstance(value, dict), place, "is no object")
        for key, member in value.items():
            conform(member, arguments[1], f"{place}.{key}")
    elif origin is not None:
        require(isinstance(value, list), place, "is no list")
        for index, item in enumerate(value):
            conform(item, arguments[0], f"{place}[{index}]")
    else:
        require(
            expected is object or type(value) is expected or (expected, type(value)) == (float, int),
            place,
            f"is no {expected}",
        )


def require(holds, place, fault):
    if not holds:
        raise ValueError(place, fault)


def strictly(model, request):
    model.model_validate_json(json.dumps(request), extra="forbid", by_name=False, by_alias=True)


class GeminiRequest(BaseModel):
    """The SDK has types for the members of the body, but none for the whole."""

    contents: list[genai.Content]
    tools: list[genai.Tool] = []
    instruction: genai.Content | None = Field(None, alias="systemInstruction")
    generation: genai.GenerationConfig | None = Field(None, alias="generationConfig")
    calling: genai.ToolConfig | None = Field(None, alias="toolConfig")


def check_ollama(request):
    # ChatRequest would take any mapping as a message, and the SDK wraps each image.
    strictly(ollama._types.ChatRequest, request)
    for message in request["messages"]:
        strictly(ollama.Message, {**message, "images": [{"value": image} for image in message.get("images", [])]})


BEDROCK = botocore.session.Session().get_service_model("bedrock-runtime").operation_model("ConverseStream")

CHECKS = {
    "anthropic": lambda request: conform(request, MessageCreateParamsStreaming),
    "openai": lambda request: conform(request, CompletionCreateParamsStreaming),
    "responses": lambda request: conform(request, ResponseCreateParamsStreaming),
    "gemini": lambda request: strictly(GeminiRequest, request),
    "ollama": check_ollama,
    "bedrock": lambda request: validate_parameters({"modelId": "example", **request}, BEDROCK.input_shape),
    "ag-ui": lambda request: strictly(RunAgentInput, request),
}
