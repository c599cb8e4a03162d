// Generated from the Rust source. Do not edit; `make header` refreshes it.
#ifndef LB_STREAM_GENERATED_AGENT_HPP
#define LB_STREAM_GENERATED_AGENT_HPP

#include "../support.hpp"
#include "event.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

/// A command of a coding agent. A prompt that starts with a slash and its name runs it.
struct AgentCommand {
    /// Its name, without the slash.
    std::string name{};
    /// What it does.
    std::string description{};
    /// What to type after it; "" if it takes nothing.
    std::string hint{};

    /// Copies the C struct.
    static AgentCommand from_c(const lb_agent_command_t &c) {
        return {
            c.name,
            c.description,
            c.hint,
        };
    }
};

/// How full the context of a coding agent's session is, and what the session has cost.
struct ContextUsedPayload {
    /// The tokens in the context now.
    std::uint64_t used_tokens{};
    /// The tokens that it can hold.
    std::uint64_t size_tokens{};
    /// The cost of the whole session; 0 where the agent does not say.
    double cost{};
    /// The cost's currency, such as "USD".
    std::string currency{};

    /// Copies the C struct.
    static ContextUsedPayload from_c(const lb_context_used_payload_t &c) {
        return {
            c.used_tokens,
            c.size_tokens,
            c.cost,
            c.currency,
        };
    }
};

/// The kind of a tool's work. More may be added.
enum class ToolKind {
    /// It reads a file.
    Read = LB_TOOL_READ,
    /// It makes or changes a file.
    Edit = LB_TOOL_EDIT,
    /// It removes a file.
    Delete = LB_TOOL_DELETE,
    /// It moves a file.
    Move = LB_TOOL_MOVE,
    /// It searches.
    Search = LB_TOOL_SEARCH,
    /// It runs a command.
    Execute = LB_TOOL_EXECUTE,
    /// It reasons or plans.
    Think = LB_TOOL_THINK,
    /// It gets something from the network.
    Fetch = LB_TOOL_FETCH,
    /// Anything else, or the agent does not say.
    Other = LB_TOOL_OTHER,
};

namespace detail {
inline ToolKind known_or_other(lb_tool_kind_t c) {
    switch (c) {
    case LB_TOOL_READ:
    case LB_TOOL_EDIT:
    case LB_TOOL_DELETE:
    case LB_TOOL_MOVE:
    case LB_TOOL_SEARCH:
    case LB_TOOL_EXECUTE:
    case LB_TOOL_THINK:
    case LB_TOOL_FETCH:
    case LB_TOOL_OTHER:
        return static_cast<ToolKind>(c);
    }
    return ToolKind::Other;
}
}

/// A place in a file.
struct FileLocation {
    /// The file, as the agent names it.
    std::string path{};
    /// The line; 0 where the agent does not say.
    std::uint32_t line{};

    /// Copies the C struct.
    static FileLocation from_c(const lb_file_location_t &c) {
        return {
            c.path,
            c.line,
        };
    }
};

/// A change to a file. The texts are the whole file, or only the part that changes.
struct FileDiff {
    /// The file, as the agent names it.
    std::string path{};
    /// The text before; "" for a file that is new, or is written anew.
    std::string old_text{};
    /// The text after.
    std::string new_text{};

    /// Copies the C struct.
    static FileDiff from_c(const lb_file_diff_t &c) {
        return {
            c.path,
            c.old_text,
            c.new_text,
        };
    }
};

/// What a call does, for a screen to show.
struct ToolDetails {
    /// What to call it; "" where only the tool's name is known.
    std::string title{};
    /// The kind of work, by which to pick an icon.
    ToolKind kind{ToolKind::Other};
    /// The files that it reads or changes.
    std::vector<FileLocation> locations{};
    /// The changes that it makes.
    std::vector<FileDiff> diffs{};

    /// Copies the C struct.
    static ToolDetails from_c(const lb_tool_details_t &c) {
        return {
            c.title,
            detail::known_or_other(c.kind),
            detail::list<FileLocation>(c.locations, c.num_locations),
            detail::list<FileDiff>(c.diffs, c.num_diffs),
        };
    }
};

/// A source that the answer rests on.
struct CitationPayload {
    /// Its address; "" for a document that came with the request.
    std::string url{};
    /// Its title.
    std::string title{};
    /// The passage of the source that is cited.
    std::string quote{};
    /// Where the text that rests on it starts, in UTF-8 bytes of the turn's text.
    std::uint64_t start{};
    /// Where that text ends. It equals `start` where the provider does not say.
    std::uint64_t end{};
    /// The citation as it was sent, as JSON.
    std::string data_json{};

    /// Copies the C struct.
    static CitationPayload from_c(const lb_citation_payload_t &c) {
        return {
            c.url,
            c.title,
            c.quote,
            c.start,
            c.end,
            c.data_json,
        };
    }
};

/// An image or another file that the model made. It has either `base64` or `url`.
struct MediaPayload {
    /// Its type, such as "image/png"; "" where the provider does not say.
    std::string mime_type{};
    /// Its bytes, in base64.
    std::string base64{};
    /// Where to fetch it.
    std::string url{};

    /// Copies the C struct.
    static MediaPayload from_c(const lb_media_payload_t &c) {
        return {
            c.mime_type,
            c.base64,
            c.url,
        };
    }
};

/// What an option does to a tool that waits. More kinds may be added.
enum class InputOptionKind {
    /// It allows this call.
    AllowOnce = LB_INPUT_OPTION_ALLOW_ONCE,
    /// It allows this call, and later ones like it.
    AllowAlways = LB_INPUT_OPTION_ALLOW_ALWAYS,
    /// It refuses this call.
    RejectOnce = LB_INPUT_OPTION_REJECT_ONCE,
    /// It refuses this call, and later ones like it.
    RejectAlways = LB_INPUT_OPTION_REJECT_ALWAYS,
    /// Anything else, such as the answer to a question.
    Other = LB_INPUT_OPTION_OTHER,
};

namespace detail {
inline InputOptionKind known_or_other(lb_input_option_kind_t c) {
    switch (c) {
    case LB_INPUT_OPTION_ALLOW_ONCE:
    case LB_INPUT_OPTION_ALLOW_ALWAYS:
    case LB_INPUT_OPTION_REJECT_ONCE:
    case LB_INPUT_OPTION_REJECT_ALWAYS:
    case LB_INPUT_OPTION_OTHER:
        return static_cast<InputOptionKind>(c);
    }
    return InputOptionKind::Other;
}
}

/// One answer that a person may give.
struct InputOption {
    /// What to answer with.
    std::string id{};
    /// What to show.
    std::string label{};
    /// More about it, if anything.
    std::string description{};
    /// What it does to a tool that waits.
    InputOptionKind kind{InputOptionKind::Other};

    /// Copies the C struct.
    static InputOption from_c(const lb_input_option_t &c) {
        return {
            c.id,
            c.label,
            c.description,
            detail::known_or_other(c.kind),
        };
    }
};

/// The run waits for a person, usually to approve a tool call.
struct InputRequiredPayload {
    /// The id under which to answer.
    std::string id{};
    /// What to ask.
    std::string message{};
    /// The tool that waits; "" if none does.
    std::string tool_name{};
    /// The arguments that it would run with, as JSON.
    std::string input_json{};
    /// The request as it was sent, as JSON.
    std::string data_json{};
    /// The answers to choose from; none for a free answer, or a plain yes or no.
    std::vector<InputOption> options{};
    /// Whether several may be chosen.
    bool multi_select{};
    /// The id of the call that waits, as its `tool_executing` and `tool_result` have it; "" if that is not known.
    std::string tool_use_id{};
    /// What the call does; set only if a coding agent says so.
    std::optional<ToolDetails> details{};

    /// Copies the C struct.
    static InputRequiredPayload from_c(const lb_input_required_payload_t &c) {
        return {
            c.id,
            c.message,
            c.tool_name,
            c.input_json,
            c.data_json,
            detail::list<InputOption>(c.options, c.num_options),
            c.multi_select,
            c.tool_use_id,
            detail::optional<ToolDetails>(c.details),
        };
    }
};

/// An `input_required` has its answer, and the run goes on.
struct InputAnsweredPayload {
    /// The question's id.
    std::string id{};

    /// Copies the C struct.
    static InputAnsweredPayload from_c(const lb_input_answered_payload_t &c) {
        return {
            c.id,
        };
    }
};

/// What kind of trouble an error is, for a program to act on. More may be added.
enum class ErrorCause {
    /// Too many requests or tokens for now. Ask again after a wait.
    RateLimit = LB_ERROR_CAUSE_RATE_LIMIT,
    /// The service is overloaded, or has a fault of its own. Ask again after a wait.
    Unavailable = LB_ERROR_CAUSE_UNAVAILABLE,
    /// The credit or the allowance is spent, and waiting will not help.
    Quota = LB_ERROR_CAUSE_QUOTA,
    /// The request is too long for the model.
    ContextOverflow = LB_ERROR_CAUSE_CONTEXT_OVERFLOW,
    /// The key is missing or was refused, or does not allow this.
    Auth = LB_ERROR_CAUSE_AUTH,
    /// There is no such model or route.
    NotFound = LB_ERROR_CAUSE_NOT_FOUND,
    /// The service will not take the request as it is.
    InvalidRequest = LB_ERROR_CAUSE_INVALID_REQUEST,
    /// There was no connection, or it timed out or was cut.
    Network = LB_ERROR_CAUSE_NETWORK,
    /// Anything else, or the source does not say.
    Other = LB_ERROR_CAUSE_OTHER,
};

namespace detail {
inline ErrorCause known_or_other(lb_error_cause_t c) {
    switch (c) {
    case LB_ERROR_CAUSE_RATE_LIMIT:
    case LB_ERROR_CAUSE_UNAVAILABLE:
    case LB_ERROR_CAUSE_QUOTA:
    case LB_ERROR_CAUSE_CONTEXT_OVERFLOW:
    case LB_ERROR_CAUSE_AUTH:
    case LB_ERROR_CAUSE_NOT_FOUND:
    case LB_ERROR_CAUSE_INVALID_REQUEST:
    case LB_ERROR_CAUSE_NETWORK:
    case LB_ERROR_CAUSE_OTHER:
        return static_cast<ErrorCause>(c);
    }
    return ErrorCause::Other;
}
}

/// Token counts as the source gives them; 0 where it gives none.
struct Usage {
    /// Tokens read. Anthropic leaves cached ones out; OpenAI includes them.
    std::uint64_t input_tokens{};
    /// Tokens written.
    std::uint64_t output_tokens{};
    /// Tokens read from the cache.
    std::uint64_t cache_read_tokens{};
    /// Tokens written to the cache.
    std::uint64_t cache_write_tokens{};
    /// Tokens spent on reasoning.
    std::uint64_t reasoning_tokens{};
    /// All tokens read, cached ones too. It means the same in every dialect.
    std::uint64_t total_input_tokens{};
    /// All tokens written, reasoning too. It means the same in every dialect.
    std::uint64_t total_output_tokens{};
    /// What the service charged, in US dollars; 0 where it does not say.
    double cost{};

    /// Copies the C struct.
    static Usage from_c(const lb_usage_t &c) {
        return {
            c.input_tokens,
            c.output_tokens,
            c.cache_read_tokens,
            c.cache_write_tokens,
            c.reasoning_tokens,
            c.total_input_tokens,
            c.total_output_tokens,
            c.cost,
        };
    }
};

/// The source reported an error.
struct AgentErrorPayload {
    /// What went wrong, in words.
    std::string message{};
    /// The source's code or class for it.
    std::string code{};
    /// The class of error, such as "overloaded_error", where the source names one.
    std::string error_type{};
    /// What kind of trouble it is. This means the same for every source.
    ErrorCause cause{ErrorCause::Other};
    /// The reply's HTTP status; 0 where it is not known.
    std::uint32_t http_status{};
    /// How many milliseconds the service asks you to wait; 0 where it does not say.
    std::uint64_t retry_after_ms{};
    /// The id under which the service logged the request.
    std::string request_id{};
    /// What the run had used before it failed.
    Usage usage{};

    /// Copies the C struct.
    static AgentErrorPayload from_c(const lb_agent_error_payload_t &c) {
        return {
            c.message,
            c.code,
            c.error_type,
            detail::known_or_other(c.cause),
            c.http_status,
            c.retry_after_ms,
            c.request_id,
            Usage::from_c(*c.usage),
        };
    }
};

/// A request failed, and will be tried again.
struct RetryingPayload {
    /// Which retry of its request this is, from 1.
    std::uint32_t attempt{};
    /// About how many milliseconds it is until then.
    std::uint64_t delay_ms{};
    /// What kind of trouble it was.
    ErrorCause cause{ErrorCause::Other};
    /// What went wrong, in words.
    std::string message{};
    /// What the service refused, and this chat now does without; "" for nothing.
    std::string left_out{};

    /// Copies the C struct.
    static RetryingPayload from_c(const lb_retrying_payload_t &c) {
        return {
            c.attempt,
            c.delay_ms,
            detail::known_or_other(c.cause),
            c.message,
            c.left_out,
        };
    }
};

/// Which payload an agent event has. More kinds may be added.
enum class AgentEventKind {
    /// A call to the model began.
    TurnStart = LB_AGENT_EVENT_TURN_START,
    /// A fragment of the answer.
    TextDelta = LB_AGENT_EVENT_TEXT_DELTA,
    /// A fragment of the reasoning, for a live preview.
    ThinkingDelta = LB_AGENT_EVENT_THINKING_DELTA,
    /// The turn's reasoning blocks, to send back to the model.
    ReasoningComplete = LB_AGENT_EVENT_REASONING_COMPLETE,
    /// The model began a tool call; its arguments are still streaming.
    ToolCallStarted = LB_AGENT_EVENT_TOOL_CALL_STARTED,
    /// A fragment of a tool call's arguments.
    ToolCallDelta = LB_AGENT_EVENT_TOOL_CALL_DELTA,
    /// A complete tool call, which the program may run.
    ToolCall = LB_AGENT_EVENT_TOOL_CALL,
    /// The framework or the provider is running a tool.
    ToolExecuting = LB_AGENT_EVENT_TOOL_EXECUTING,
    /// A tool ended.
    ToolResult = LB_AGENT_EVENT_TOOL_RESULT,
    /// The history was shortened.
    ContextCompacted = LB_AGENT_EVENT_CONTEXT_COMPACTED,
    /// A call to the model ended.
    TurnEnd = LB_AGENT_EVENT_TURN_END,
    /// The whole run ended.
    Complete = LB_AGENT_EVENT_COMPLETE,
    /// The source reported an error.
    Error = LB_AGENT_EVENT_ERROR,
    /// An event with no counterpart here.
    Other = LB_AGENT_EVENT_OTHER,
    /// A source that the answer rests on.
    Citation = LB_AGENT_EVENT_CITATION,
    /// An image or another file that the model made.
    Media = LB_AGENT_EVENT_MEDIA,
    /// The run waits for a person.
    InputRequired = LB_AGENT_EVENT_INPUT_REQUIRED,
    /// The agent made or changed its plan.
    PlanUpdated = LB_AGENT_EVENT_PLAN_UPDATED,
    /// An `input_required` has its answer, and the run goes on.
    InputAnswered = LB_AGENT_EVENT_INPUT_ANSWERED,
    /// A tool that runs says how far it has come.
    ToolProgress = LB_AGENT_EVENT_TOOL_PROGRESS,
    /// An event of an agent that works on a call.
    Subagent = LB_AGENT_EVENT_SUBAGENT,
    /// A request failed, and will be tried again.
    Retrying = LB_AGENT_EVENT_RETRYING,
    /// The history is being shortened.
    ContextCompacting = LB_AGENT_EVENT_CONTEXT_COMPACTING,
    /// A block of reasoning ended that has a signature, or is redacted.
    ThinkingSigned = LB_AGENT_EVENT_THINKING_SIGNED,
    /// How full the context of a coding agent's session is, and what the session has cost.
    ContextUsed = LB_AGENT_EVENT_CONTEXT_USED,
    /// The commands that a coding agent offers have changed.
    CommandsUpdated = LB_AGENT_EVENT_COMMANDS_UPDATED,
};

namespace detail {
inline AgentEventKind known_or_other(lb_agent_event_kind_t c) {
    switch (c) {
    case LB_AGENT_EVENT_TURN_START:
    case LB_AGENT_EVENT_TEXT_DELTA:
    case LB_AGENT_EVENT_THINKING_DELTA:
    case LB_AGENT_EVENT_REASONING_COMPLETE:
    case LB_AGENT_EVENT_TOOL_CALL_STARTED:
    case LB_AGENT_EVENT_TOOL_CALL_DELTA:
    case LB_AGENT_EVENT_TOOL_CALL:
    case LB_AGENT_EVENT_TOOL_EXECUTING:
    case LB_AGENT_EVENT_TOOL_RESULT:
    case LB_AGENT_EVENT_CONTEXT_COMPACTED:
    case LB_AGENT_EVENT_TURN_END:
    case LB_AGENT_EVENT_COMPLETE:
    case LB_AGENT_EVENT_ERROR:
    case LB_AGENT_EVENT_OTHER:
    case LB_AGENT_EVENT_CITATION:
    case LB_AGENT_EVENT_MEDIA:
    case LB_AGENT_EVENT_INPUT_REQUIRED:
    case LB_AGENT_EVENT_PLAN_UPDATED:
    case LB_AGENT_EVENT_INPUT_ANSWERED:
    case LB_AGENT_EVENT_TOOL_PROGRESS:
    case LB_AGENT_EVENT_SUBAGENT:
    case LB_AGENT_EVENT_RETRYING:
    case LB_AGENT_EVENT_CONTEXT_COMPACTING:
    case LB_AGENT_EVENT_THINKING_SIGNED:
    case LB_AGENT_EVENT_CONTEXT_USED:
    case LB_AGENT_EVENT_COMMANDS_UPDATED:
        return static_cast<AgentEventKind>(c);
    }
    return AgentEventKind::Other;
}
}

/// The form of a reasoning block. More kinds may be added.
enum class ReasoningBlockKind {
    /// Has `text`, and maybe a `signature`.
    Thinking = LB_REASONING_BLOCK_THINKING,
    /// Has only `data`.
    Redacted = LB_REASONING_BLOCK_REDACTED,
    /// Has only `text`.
    Plain = LB_REASONING_BLOCK_PLAIN,
};

/// A piece of reasoning, exactly as the model sent it.
struct ReasoningBlock {
    /// Says which of the other members are set.
    ReasoningBlockKind kind{ReasoningBlockKind::Thinking};
    /// The reasoning.
    std::string text{};
    /// The provider's proof that the text is the model's; set only if there is one.
    std::optional<std::string> signature{};
    /// The encrypted reasoning.
    std::string data{};

    /// Copies the C struct.
    static ReasoningBlock from_c(const lb_reasoning_block_t &c) {
        return {
            static_cast<ReasoningBlockKind>(c.kind),
            c.text,
            detail::optional_text(c.signature),
            c.data,
        };
    }
};

/// The turn's reasoning blocks. It comes at most once, before the turn's end.
struct ReasoningCompletePayload {
    /// The blocks, in the order of the stream.
    std::vector<ReasoningBlock> blocks{};

    /// Copies the C struct.
    static ReasoningCompletePayload from_c(const lb_reasoning_complete_payload_t &c) {
        return {
            detail::list<ReasoningBlock>(c.blocks, c.num_blocks),
        };
    }
};

/// A block of reasoning ended that has a signature, or is redacted.
/// `reasoning_complete` has it again, with all the others.
struct ThinkingSignedPayload {
    /// The block.
    ReasoningBlock block{};
    /// The name of the provider dialect that it came in, which alone takes it back.
    std::string dialect{};

    /// Copies the C struct.
    static ThinkingSignedPayload from_c(const lb_thinking_signed_payload_t &c) {
        return {
            ReasoningBlock::from_c(*c.block),
            c.dialect,
        };
    }
};

/// The model began a tool call; its arguments are still streaming.
struct ToolCallStartedPayload {
    /// The call's id as sent. "" identifies no call.
    std::string id{};
    /// The tool.
    std::string name{};
    /// The call's place among those that began in its turn, from 0. It tells calls without ids apart.
    /// It is not the `call_index` of a result, which counts only the calls that were offered.
    std::uint32_t index{};

    /// Copies the C struct.
    static ToolCallStartedPayload from_c(const lb_tool_call_started_payload_t &c) {
        return {
            c.id,
            c.name,
            c.index,
        };
    }
};

/// A fragment of a tool call's arguments.
struct ToolCallDeltaPayload {
    /// The call's id as sent.
    std::string id{};
    /// The fragment, which is not JSON by itself.
    std::string delta{};
    /// The call's place among those that began in its turn, from 0. It tells calls without ids apart.
    /// It is not the `call_index` of a result, which counts only the calls that were offered.
    std::uint32_t index{};

    /// Copies the C struct.
    static ToolCallDeltaPayload from_c(const lb_tool_call_delta_payload_t &c) {
        return {
            c.id,
            c.delta,
            c.index,
        };
    }
};

/// A request to run a tool.
struct ToolCall {
    /// The id to return with the result.
    std::string id{};
    /// The tool.
    std::string name{};
    /// The arguments: always whole, valid JSON, and "{}" for none.
    std::string input_json{};

    /// Copies the C struct.
    static ToolCall from_c(const lb_tool_call_t &c) {
        return {
            c.id,
            c.name,
            c.input_json,
        };
    }
};

/// Where a tool comes from. More kinds may be added.
enum class ProvenanceKind {
    /// The program itself.
    Native = LB_PROVENANCE_NATIVE,
    /// A remote MCP server.
    McpRemote = LB_PROVENANCE_MCP_REMOTE,
    /// A plugin.
    Plugin = LB_PROVENANCE_PLUGIN,
    /// Anywhere else; the event's raw JSON says where.
    Other = LB_PROVENANCE_OTHER,
};

namespace detail {
inline ProvenanceKind known_or_other(lb_provenance_kind_t c) {
    switch (c) {
    case LB_PROVENANCE_NATIVE:
    case LB_PROVENANCE_MCP_REMOTE:
    case LB_PROVENANCE_PLUGIN:
    case LB_PROVENANCE_OTHER:
        return static_cast<ProvenanceKind>(c);
    }
    return ProvenanceKind::Other;
}
}

/// Where a tool comes from.
struct Provenance {
    /// Says which of the other members are set.
    ProvenanceKind kind{ProvenanceKind::Native};
    /// The MCP server.
    std::string server{};
    /// The plugin.
    std::string name{};
    /// The plugin's version.
    std::string version{};
    /// What runs the plugin.
    std::string carrier{};

    /// Copies the C struct.
    static Provenance from_c(const lb_provenance_t &c) {
        return {
            detail::known_or_other(c.kind),
            c.server,
            c.name,
            c.version,
            c.carrier,
        };
    }
};

/// A complete tool call, which the program may run.
struct ToolCallPayload {
    /// The request.
    ToolCall call{};
    /// Where the tool comes from.
    Provenance provenance{};
    /// The arguments that are worth showing to the user.
    std::vector<std::string> summary_fields{};
    /// The call's place among those that began in its turn, from 0. It tells calls without ids apart.
    /// It is not the `call_index` of a result, which counts only the calls that were offered.
    std::uint32_t index{};
    /// The group that the tool belongs to: Anthropic's `toolset_name`, or the `namespace` of Responses. Else "".
    std::string toolset{};
    /// Whether the tool takes free text, which the arguments have as their member `input`.
    bool takes_free_text{};
    /// The signature of the reasoning that led to the call, as Gemini gives it; else "".
    std::string signature{};

    /// Copies the C struct.
    static ToolCallPayload from_c(const lb_tool_call_payload_t &c) {
        return {
            ToolCall::from_c(*c.call),
            Provenance::from_c(*c.provenance),
            detail::texts(c.summary_fields, c.num_summary_fields),
            c.index,
            c.toolset,
            c.takes_free_text,
            c.signature,
        };
    }
};

/// Whether a call is handed to another agent. More kinds may be added.
enum class DelegateKind {
    /// A model's run works on it.
    Subagent = LB_DELEGATE_SUBAGENT,
    /// An agent of another kind works on it, such as a coding agent.
    Agent = LB_DELEGATE_AGENT,
    /// It is not, or not yet.
    Plain = LB_DELEGATE_PLAIN,
};

/// The framework or the provider is running a tool. The program must not.
struct ToolExecutingPayload {
    /// Pairs this event with the result.
    std::string tool_use_id{};
    /// The tool.
    std::string name{};
    /// The arguments, as JSON.
    std::string input_json{};
    /// What the call does; set only if a coding agent says so.
    std::optional<ToolDetails> details{};
    /// Whether another agent works on it, whose events then come inside `subagent` events.
    DelegateKind delegate{DelegateKind::Plain};

    /// Copies the C struct.
    static ToolExecutingPayload from_c(const lb_tool_executing_payload_t &c) {
        return {
            c.tool_use_id,
            c.name,
            c.input_json,
            detail::optional<ToolDetails>(c.details),
            static_cast<DelegateKind>(c.delegate),
        };
    }
};

/// What a tool gave, as the model will read it.
struct ToolResult {
    /// The call's id.
    std::string tool_use_id{};
    /// The result, or the error.
    std::string content{};
    /// Whether the tool failed.
    bool is_error{};

    /// Copies the C struct.
    static ToolResult from_c(const lb_tool_result_t &c) {
        return {
            c.tool_use_id,
            c.content,
            c.is_error,
        };
    }
};

/// A tool ended.
struct ToolResultPayload {
    /// What it gave.
    ToolResult result{};
    /// The tool, where the source names it.
    std::string name{};
    /// The result as JSON, where the source has it.
    std::string output_json{};
    /// What the call does; set only if a coding agent says so.
    std::optional<ToolDetails> details{};
    /// What the tool's exception or panic said, which the model is not told; "" if there was none.
    std::string fault{};

    /// Copies the C struct.
    static ToolResultPayload from_c(const lb_tool_result_payload_t &c) {
        return {
            ToolResult::from_c(*c.result),
            c.name,
            c.output_json,
            detail::optional<ToolDetails>(c.details),
            c.fault,
        };
    }
};

/// A tool that runs says how far it has come.
struct ToolProgressPayload {
    /// The call's id.
    std::string tool_use_id{};
    /// What to show, in place of the last.
    std::string text{};

    /// Copies the C struct.
    static ToolProgressPayload from_c(const lb_tool_progress_payload_t &c) {
        return {
            c.tool_use_id,
            c.text,
        };
    }
};

/// A call to the model began.
struct TurnStartPayload {
    /// The turn's number within the run, from 0.
    std::uint32_t turn{};
    /// The provider's id for the reply.
    std::string id{};
    /// The model that answers.
    std::string model{};
    /// The chat or thread that the run belongs to, where the source names one.
    std::string chat_uid{};
    /// Whether the turn's text is known to have none of Longbridge's markers.
    bool is_plain_text{};
    /// All the tokens that the model has read, where the source says so this early; else 0.
    std::uint64_t total_input_tokens{};

    /// Copies the C struct.
    static TurnStartPayload from_c(const lb_turn_start_payload_t &c) {
        return {
            c.turn,
            c.id,
            c.model,
            c.chat_uid,
            c.is_plain_text,
            c.total_input_tokens,
        };
    }
};

/// A fragment of the answer or of the reasoning.
struct DeltaPayload {
    /// The fragment, to append to those before it.
    std::string delta{};

    /// Copies the C struct.
    static DeltaPayload from_c(const lb_delta_payload_t &c) {
        return {
            c.delta,
        };
    }
};

/// The history was shortened.
struct ContextCompactedPayload {
    /// Its tokens before.
    std::uint64_t old_tokens{};
    /// Its tokens now.
    std::uint64_t new_tokens{};

    /// Copies the C struct.
    static ContextCompactedPayload from_c(const lb_context_compacted_payload_t &c) {
        return {
            c.old_tokens,
            c.new_tokens,
        };
    }
};

/// Why the model, or the run, stopped. More reasons may be added.
enum class StopReason {
    /// The answer is whole.
    EndTurn = LB_STOP_REASON_END_TURN,
    /// The model waits for the results of its tool calls.
    ToolUse = LB_STOP_REASON_TOOL_USE,
    /// The output or the context window ran out of tokens.
    MaxTokens = LB_STOP_REASON_MAX_TOKENS,
    /// The model or a filter declined to answer.
    Refusal = LB_STOP_REASON_REFUSAL,
    /// The run reached its limit of turns, time or tool calls.
    Limit = LB_STOP_REASON_LIMIT,
    /// The run was cancelled.
    Cancelled = LB_STOP_REASON_CANCELLED,
    /// The run failed.
    Error = LB_STOP_REASON_ERROR,
    /// The run waits for a person; see the `input_required` events before it.
    Interrupted = LB_STOP_REASON_INTERRUPTED,
    /// Any other reason, or none.
    Other = LB_STOP_REASON_OTHER,
};

namespace detail {
inline StopReason known_or_other(lb_stop_reason_t c) {
    switch (c) {
    case LB_STOP_REASON_END_TURN:
    case LB_STOP_REASON_TOOL_USE:
    case LB_STOP_REASON_MAX_TOKENS:
    case LB_STOP_REASON_REFUSAL:
    case LB_STOP_REASON_LIMIT:
    case LB_STOP_REASON_CANCELLED:
    case LB_STOP_REASON_ERROR:
    case LB_STOP_REASON_INTERRUPTED:
    case LB_STOP_REASON_OTHER:
        return static_cast<StopReason>(c);
    }
    return StopReason::Other;
}
}

/// A call to the model ended.
struct TurnEndPayload {
    /// The turn's number within the run, from 0.
    std::uint32_t turn{};
    /// Why it ended.
    StopReason stop_reason{StopReason::Other};
    /// That reason in the source's own words.
    std::string raw_stop_reason{};
    /// What this turn used.
    Usage usage{};
    /// The model's turn as its provider wants it back, as JSON; "" if part of it may be missing.
    std::string message_json{};
    /// The name of the provider dialect that `message_json` is written in; "" for other sources.
    std::string dialect{};
    /// The id of the container in which Anthropic runs the turn's code; "" if there is none.
    std::string container{};

    /// Copies the C struct.
    static TurnEndPayload from_c(const lb_turn_end_payload_t &c) {
        return {
            c.turn,
            detail::known_or_other(c.stop_reason),
            c.raw_stop_reason,
            Usage::from_c(*c.usage),
            c.message_json,
            c.dialect,
            c.container,
        };
    }
};

/// What a whole run came to.
struct RunResult {
    /// The conversation, as JSON.
    std::string messages_json{};
    /// The last message of the model, as JSON.
    std::string final_message_json{};
    /// What all turns used.
    Usage total_usage{};
    /// How many turns there were.
    std::uint32_t turn_count{};
    /// Why the run ended.
    StopReason stop_reason{StopReason::Other};
    /// The final answer, where the source restates it. If "", the streamed text stands.
    std::string answer{};
    /// How long the run took, in seconds; 0 where the source does not say.
    double elapsed_time{};
    /// If true, `answer` is only the model's last message, and the text that was streamed before it still stands.
    bool answer_is_last_message{};

    /// Copies the C struct.
    static RunResult from_c(const lb_run_result_t &c) {
        return {
            c.messages_json,
            c.final_message_json,
            Usage::from_c(*c.total_usage),
            c.turn_count,
            detail::known_or_other(c.stop_reason),
            c.answer,
            c.elapsed_time,
            c.answer_is_last_message,
        };
    }
};

/// The whole run ended.
struct CompletePayload {
    /// What it came to.
    RunResult result{};

    /// Copies the C struct.
    static CompletePayload from_c(const lb_complete_payload_t &c) {
        return {
            RunResult::from_c(*c.result),
        };
    }
};

/// How far a task has come. More may be added.
enum class PlanStatus {
    /// The agent is at it.
    InProgress = LB_PLAN_STATUS_IN_PROGRESS,
    /// It is done.
    Completed = LB_PLAN_STATUS_COMPLETED,
    /// It has not begun, or the agent has another word for it.
    Pending = LB_PLAN_STATUS_PENDING,
};

/// One task of a plan.
struct PlanEntry {
    /// What is to be done.
    std::string content{};
    /// How far it has come.
    PlanStatus status{PlanStatus::Pending};

    /// Copies the C struct.
    static PlanEntry from_c(const lb_plan_entry_t &c) {
        return {
            c.content,
            static_cast<PlanStatus>(c.status),
        };
    }
};

/// The agent made or changed its plan.
struct PlanUpdatedPayload {
    /// The whole plan, which replaces the last.
    std::vector<PlanEntry> entries{};

    /// Copies the C struct.
    static PlanUpdatedPayload from_c(const lb_plan_updated_payload_t &c) {
        return {
            detail::list<PlanEntry>(c.entries, c.num_entries),
        };
    }
};

/// The commands that a coding agent offers have changed.
struct CommandsUpdatedPayload {
    /// All of them.
    std::vector<AgentCommand> commands{};

    /// Copies the C struct.
    static CommandsUpdatedPayload from_c(const lb_commands_updated_payload_t &c) {
        return {
            detail::list<AgentCommand>(c.commands, c.num_commands),
        };
    }
};

/// An event of an agent that works on a call.
struct SubagentPayload {
    /// The id of that call.
    std::string tool_use_id{};
    /// The agent's event, which may itself be a `subagent`. The outer event owns it.
    std::shared_ptr<const struct AgentEvent> event{};

    /// Copies the C struct.
    static SubagentPayload from_c(const lb_subagent_payload_t &c) {
        return {
            c.tool_use_id,
            detail::shared<AgentEvent>(c.event),
        };
    }
};

/// One event of a run, in the provider-neutral model. Only the member that `kind` names has a value.
/// A `context_compacting` has none.
struct AgentEvent {
    /// Says which of the other members is set.
    AgentEventKind kind{AgentEventKind::Other};
    /// A call to the model began.
    std::optional<TurnStartPayload> turn_start{};
    /// A fragment of the answer.
    std::optional<DeltaPayload> text_delta{};
    /// A fragment of the reasoning, for a live preview.
    std::optional<DeltaPayload> thinking_delta{};
    /// The turn's reasoning blocks, to send back to the model.
    std::optional<ReasoningCompletePayload> reasoning_complete{};
    /// The model began a tool call; its arguments are still streaming.
    std::optional<ToolCallStartedPayload> tool_call_started{};
    /// A fragment of a tool call's arguments.
    std::optional<ToolCallDeltaPayload> tool_call_delta{};
    /// A complete tool call, which the program may run.
    std::optional<ToolCallPayload> tool_call{};
    /// The framework or the provider is running a tool.
    std::optional<ToolExecutingPayload> tool_executing{};
    /// A tool ended.
    std::optional<ToolResultPayload> tool_result{};
    /// The history was shortened.
    std::optional<ContextCompactedPayload> context_compacted{};
    /// A call to the model ended.
    std::optional<TurnEndPayload> turn_end{};
    /// The whole run ended.
    std::optional<CompletePayload> complete{};
    /// The source reported an error.
    std::optional<AgentErrorPayload> error{};
    /// An event with no counterpart here.
    std::optional<OtherPayload> other{};
    /// A source that the answer rests on.
    std::optional<CitationPayload> citation{};
    /// An image or another file that the model made.
    std::optional<MediaPayload> media{};
    /// The run waits for a person.
    std::optional<InputRequiredPayload> input_required{};
    /// The agent made or changed its plan.
    std::optional<PlanUpdatedPayload> plan_updated{};
    /// An `input_required` has its answer, and the run goes on.
    std::optional<InputAnsweredPayload> input_answered{};
    /// A tool that runs says how far it has come.
    std::optional<ToolProgressPayload> tool_progress{};
    /// An event of an agent that works on a call.
    std::optional<SubagentPayload> subagent{};
    /// A request failed, and will be tried again.
    std::optional<RetryingPayload> retrying{};
    /// A block of reasoning ended that has a signature, or is redacted.
    std::optional<ThinkingSignedPayload> thinking_signed{};
    /// How full the context of a coding agent's session is, and what the session has cost.
    std::optional<ContextUsedPayload> context_used{};
    /// The commands that a coding agent offers have changed.
    std::optional<CommandsUpdatedPayload> commands_updated{};

    /// Copies the C struct.
    static AgentEvent from_c(const lb_agent_event_t &c) {
        AgentEvent event{
            detail::known_or_other(c.kind),
            detail::optional<TurnStartPayload>(c.turn_start),
            detail::optional<DeltaPayload>(c.text_delta),
            detail::optional<DeltaPayload>(c.thinking_delta),
            detail::optional<ReasoningCompletePayload>(c.reasoning_complete),
            detail::optional<ToolCallStartedPayload>(c.tool_call_started),
            detail::optional<ToolCallDeltaPayload>(c.tool_call_delta),
            detail::optional<ToolCallPayload>(c.tool_call),
            detail::optional<ToolExecutingPayload>(c.tool_executing),
            detail::optional<ToolResultPayload>(c.tool_result),
            detail::optional<ContextCompactedPayload>(c.context_compacted),
            detail::optional<TurnEndPayload>(c.turn_end),
            detail::optional<CompletePayload>(c.complete),
            detail::optional<AgentErrorPayload>(c.error),
            detail::optional<OtherPayload>(c.other),
            detail::optional<CitationPayload>(c.citation),
            detail::optional<MediaPayload>(c.media),
            detail::optional<InputRequiredPayload>(c.input_required),
            detail::optional<PlanUpdatedPayload>(c.plan_updated),
            detail::optional<InputAnsweredPayload>(c.input_answered),
            detail::optional<ToolProgressPayload>(c.tool_progress),
            detail::optional<SubagentPayload>(c.subagent),
            detail::optional<RetryingPayload>(c.retrying),
            detail::optional<ThinkingSignedPayload>(c.thinking_signed),
            detail::optional<ContextUsedPayload>(c.context_used),
            detail::optional<CommandsUpdatedPayload>(c.commands_updated),
        };
        if (event.kind != static_cast<AgentEventKind>(c.kind)) {
            event.other = OtherPayload{lb_agent_event_kind_name(c.kind), ""};
        }
        return event;
    }
};

LB_STREAM_END_AGENT_NAMESPACE

#endif
