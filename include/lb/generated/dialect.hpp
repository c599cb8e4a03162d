// Generated from the Rust source. Do not edit; `make header` refreshes it.
#ifndef LB_STREAM_GENERATED_DIALECT_HPP
#define LB_STREAM_GENERATED_DIALECT_HPP

#include "../support.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

/// The kinds of stream that a decoder reads. More may be added.
enum class Dialect {
    /// The Longbridge AI Agent stream.
    Longbridge = LB_DIALECT_LONGBRIDGE,
    /// The `AgentEvent` of talos-core, as that crate serialises it.
    Talos = LB_DIALECT_TALOS,
    /// The `AgentEvent` of rskit-agent, as the adapter in the docs writes it.
    Rskit = LB_DIALECT_RSKIT,
    /// Anthropic Messages.
    Anthropic = LB_DIALECT_ANTHROPIC,
    /// OpenAI Chat Completions, and the servers that imitate it.
    OpenaiChat = LB_DIALECT_OPENAI_CHAT,
    /// OpenAI Responses.
    OpenaiResponses = LB_DIALECT_OPENAI_RESPONSES,
    /// Google Gemini's `streamGenerateContent`, as Server-Sent Events or as a JSON array.
    Gemini = LB_DIALECT_GEMINI,
    /// Ollama's `/api/chat` and `/api/generate`.
    Ollama = LB_DIALECT_OLLAMA,
    /// Amazon Bedrock ConverseStream.
    Bedrock = LB_DIALECT_BEDROCK,
    /// The AG-UI protocol of agent frameworks.
    AgUi = LB_DIALECT_AG_UI,
    /// Claude Code, with `--output-format stream-json`.
    ClaudeCode = LB_DIALECT_CLAUDE_CODE,
    /// Codex, from `codex exec --json`.
    Codex = LB_DIALECT_CODEX,
    /// The agent's side of the Agent Client Protocol.
    Acp = LB_DIALECT_ACP,
    /// Whichever of the others the stream turns out to be.
    Auto = LB_DIALECT_AUTO,
};

LB_STREAM_END_AGENT_NAMESPACE

#endif
