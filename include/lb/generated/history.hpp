// Generated from the Rust source. Do not edit; `make header` refreshes it.
#ifndef LB_STREAM_GENERATED_HISTORY_HPP
#define LB_STREAM_GENERATED_HISTORY_HPP

#include "../support.hpp"
#include "agent.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

/// Who wrote a message. More roles may be added.
enum class HistoryRole {
    /// The user.
    User = LB_HISTORY_ROLE_USER,
    /// The model. Its message also has the results of its calls.
    Model = LB_HISTORY_ROLE_MODEL,
    /// It has instructions that stood in mid-chat, in a request that was read.
    System = LB_HISTORY_ROLE_SYSTEM,
    /// A run, which tells the model what was wrong with its turn. It is sent as the user's.
    Note = LB_HISTORY_ROLE_NOTE,
};

/// A file, as bytes or by its URL.
struct MessageFile {
    /// Its type, such as "application/pdf". For an image at a URL it may be only "image/*".
    std::string mime_type{};
    /// Its name; "" if it has none.
    std::string name{};
    /// Its bytes in base64; "" if it is at a URL.
    std::string base64{};
    /// Where it is; "" if it came as bytes.
    std::string url{};

    /// Copies the C struct.
    static MessageFile from_c(const lb_message_file_t &c) {
        return {
            c.mime_type,
            c.name,
            c.base64,
            c.url,
        };
    }
};

/// How hard the model should think. It is a hint, which a format leaves out if it has no word for it.
#pragma push_macro("None")
#undef None
enum class Effort {
    /// As the model does unless it is told.
    Default = LB_EFFORT_DEFAULT,
    /// Not at all.
    None = LB_EFFORT_NONE,
    /// A little.
    Low = LB_EFFORT_LOW,
    /// Between the two.
    Medium = LB_EFFORT_MEDIUM,
    /// A lot.
    High = LB_EFFORT_HIGH,
};
#pragma pop_macro("None")

/// Whether the model must call a tool.
#pragma push_macro("None")
#undef None
enum class ToolChoice {
    /// It decides.
    Auto = LB_TOOL_CHOICE_AUTO,
    /// It must not.
    None = LB_TOOL_CHOICE_NONE,
    /// It must call one of them.
    Required = LB_TOOL_CHOICE_REQUIRED,
    /// It must call the one that is named.
    Named = LB_TOOL_CHOICE_NAMED,
};
#pragma pop_macro("None")

/// What a part of a message is. More kinds may be added.
enum class MessagePartKind {
    /// It has `text`.
    Text = LB_MESSAGE_PART_TEXT,
    /// It has `file`.
    File = LB_MESSAGE_PART_FILE,
    /// It has the model's reasoning as `text`.
    Reasoning = LB_MESSAGE_PART_REASONING,
    /// It has `call`.
    Call = LB_MESSAGE_PART_CALL,
    /// It has the `call` that it answers, and the result's `text`, `files` and `is_error`.
    Result = LB_MESSAGE_PART_RESULT,
    /// Only the format that it was read from knows it. `text` has its name.
    Other = LB_MESSAGE_PART_OTHER,
};

namespace detail {
inline MessagePartKind known_or_other(lb_message_part_kind_t c) {
    switch (c) {
    case LB_MESSAGE_PART_TEXT:
    case LB_MESSAGE_PART_FILE:
    case LB_MESSAGE_PART_REASONING:
    case LB_MESSAGE_PART_CALL:
    case LB_MESSAGE_PART_RESULT:
    case LB_MESSAGE_PART_OTHER:
        return static_cast<MessagePartKind>(c);
    }
    return MessagePartKind::Other;
}
}

/// One part of a message.
struct MessagePart {
    /// Says which of the other members are set.
    MessagePartKind kind{MessagePartKind::Text};
    /// The text, the reasoning, or the text of a result.
    std::string text{};
    /// The file.
    std::optional<MessageFile> file{};
    /// The call, with the id that it has in the history.
    std::optional<ToolCall> call{};
    /// The files of a result.
    std::vector<MessageFile> files{};
    /// Whether the result says that the tool failed.
    bool is_error{};

    /// Copies the C struct.
    static MessagePart from_c(const lb_message_part_t &c) {
        return {
            detail::known_or_other(c.kind),
            c.text,
            detail::optional<MessageFile>(c.file),
            detail::optional<ToolCall>(c.call),
            detail::list<MessageFile>(c.files, c.num_files),
            c.is_error,
        };
    }
};

/// One message of a history.
struct HistoryMessage {
    /// Who wrote it.
    HistoryRole role{HistoryRole::User};
    /// Its parts in order. The results of a turn's calls come last.
    std::vector<MessagePart> parts{};
    /// Whether the next request has it. If not, it is only there to be read.
    bool is_sent{};
    /// The provider that a turn came from; "" if that is not known.
    std::string provider{};
    /// The model that made a turn; "" if that is not known.
    std::string model{};
    /// What a turn used and cost.
    Usage usage{};
    /// Why a turn ended. It is `cancelled` for one that the user stopped.
    StopReason stop_reason{StopReason::Other};
    /// The provider's own word for that.
    std::string raw_stop_reason{};
    /// The program's own JSON on this message; "" if it set none.
    std::string data_json{};
    /// Whether the view's `summary` is sent in its place.
    bool is_summarised{};

    /// Copies the C struct.
    static HistoryMessage from_c(const lb_history_message_t &c) {
        return {
            static_cast<HistoryRole>(c.role),
            detail::list<MessagePart>(c.parts, c.num_parts),
            c.is_sent,
            c.provider,
            c.model,
            Usage::from_c(*c.usage),
            detail::known_or_other(c.stop_reason),
            c.raw_stop_reason,
            c.data_json,
            c.is_summarised,
        };
    }
};

/// A tool that a history offers.
struct HistoryTool {
    /// What the model calls it.
    std::string name{};
    /// What it does.
    std::string description{};
    /// The JSON Schema of its arguments; "" if a request that was read had none.
    std::string schema_json{};

    /// Copies the C struct.
    static HistoryTool from_c(const lb_history_tool_t &c) {
        return {
            c.name,
            c.description,
            c.schema_json,
        };
    }
};

/// The options of a history. What is 0 or "" is not set.
struct HistoryOptions {
    /// How many tokens a reply may have.
    std::uint32_t max_tokens{};
    /// Whether `temperature` is set, since it may be 0.
    bool has_temperature{};
    /// How freely the model picks its words.
    double temperature{};
    /// Whether `top_p` is set.
    bool has_top_p{};
    /// The share of likely tokens that the model picks from.
    double top_p{};
    /// The texts at which the model stops.
    std::vector<std::string> stop_sequences{};
    /// How hard the model should think.
    Effort effort{Effort::Default};
    /// How many tokens it may think for.
    std::uint32_t thinking_budget{};
    /// Whether it must call a tool.
    ToolChoice tool_choice{ToolChoice::Auto};
    /// The tool of a named choice.
    std::string chosen_tool{};
    /// Whether one turn may have several calls.
    bool allows_parallel_calls{};
    /// The JSON Schema that the answer must fit.
    std::string output_schema_json{};
    /// False if the request that was read wants its reply in one piece.
    bool is_streamed{};

    /// Copies the C struct.
    static HistoryOptions from_c(const lb_history_options_t &c) {
        return {
            c.max_tokens,
            c.has_temperature,
            c.temperature,
            c.has_top_p,
            c.top_p,
            detail::texts(c.stop_sequences, c.num_stop_sequences),
            static_cast<Effort>(c.effort),
            c.thinking_budget,
            static_cast<ToolChoice>(c.tool_choice),
            c.chosen_tool,
            c.allows_parallel_calls,
            c.output_schema_json,
            c.is_streamed,
        };
    }
};

/// What a history holds.
struct HistoryView {
    /// The messages, oldest first. A turn that is still streaming is not among them.
    std::vector<HistoryMessage> messages{};
    /// The model that requests name.
    std::string model{};
    /// The system prompt.
    std::string instructions{};
    /// What is sent in place of the oldest exchanges; "" if nothing is.
    std::string summary{};
    /// What all turns have used and cost, also those that failed or were dropped.
    Usage usage{};
    /// The program's own JSON on the chat; "" if it set none.
    std::string data_json{};
    /// The tools that it offers, without those that only one provider has.
    std::vector<HistoryTool> tools{};
    /// What its requests ask for.
    HistoryOptions options{};

    /// Copies the C struct.
    static HistoryView from_c(const lb_history_view_t &c) {
        return {
            detail::list<HistoryMessage>(c.messages, c.num_messages),
            c.model,
            c.instructions,
            c.summary,
            Usage::from_c(*c.usage),
            c.data_json,
            detail::list<HistoryTool>(c.tools, c.num_tools),
            HistoryOptions::from_c(*c.options),
        };
    }
};

LB_STREAM_END_AGENT_NAMESPACE

#endif
