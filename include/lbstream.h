// lbstream: an AI agent's event stream as typed events.
// SPDX-License-Identifier: MIT OR Apache-2.0
// Generated from the Rust source. Do not edit; `make header` refreshes it.
//
// These rules hold throughout:
// - What a function gives through a pointer without `const` is yours until its one free call, unless its
//   comment names another owner.
//   What it gives through a `const` pointer is lent, for as long as its comment says.
// - Arguments are only read during the call, and copied where they are needed for longer.
// - Freeing NULL does nothing, and NULL with length 0 is empty input. Any other NULL gives
//   LB_STREAM_INVALID_ARGUMENT, or NULL, "" or 0 from a function that returns no status.
// - Text is UTF-8 and ends at its only NUL. In a payload it is never NULL, but "" where absent,
//   and a pointer to a struct is never NULL, unless the member's comment says "set only if".
// - A list is `name` with `num_name`. Do not read through `name` if the count is 0.
// - Pass only structs that the library made. Later versions may append enumerators, and members
//   to any struct that is not held by value in a list.
// - The functions for Longbridge's service, for coding agents and for the library's own HTTP exist only in a
//   library that was built with the client. CMake and pkg-config then define LB_STREAM_HAS_CLIENT. Those for MCP go with LB_STREAM_HAS_MCP.

#ifndef LB_STREAM_H
#define LB_STREAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The name of the `other` event after which a client delivers a run again from its start.
// Forget the text and steps that you have of it; a transcript does so by itself.
#define LB_STREAM_RESTARTED_EVENT "stream_restarted"

// The name of the `other` event that takes back the last reply, which is then asked for again.
#define LB_TURN_RESTARTED_EVENT "turn_restarted"

// The name of the `other` event in which a client tells a transcript the parent for the chat's next question.
#define LB_CHAT_PARENT_EVENT "chat_parent"

// A newer library may give an enumerator that this header lacks. In C++ that needs a fixed underlying type.
#ifdef __cplusplus
#define LB_STREAM_ENUM_TYPE : uint32_t
#else
#define LB_STREAM_ENUM_TYPE
#endif

// The version of this header. `lb_stream_version` gives the loaded library's.
#define LB_STREAM_VERSION "0.4.0"
#define LB_STREAM_VERSION_MAJOR 0
#define LB_STREAM_VERSION_MINOR 4
#define LB_STREAM_VERSION_PATCH 0

// The C++ types grow with each version, so each version has its own namespace for them.
#define LB_STREAM_VERSION_NAMESPACE lbstream_v0_4

// Which payload an agent event has. More kinds may be added.
typedef enum lb_agent_event_kind_t LB_STREAM_ENUM_TYPE {
    // A call to the model began.
    LB_AGENT_EVENT_TURN_START = 0,
    // A fragment of the answer.
    LB_AGENT_EVENT_TEXT_DELTA = 1,
    // A fragment of the reasoning, for a live preview.
    LB_AGENT_EVENT_THINKING_DELTA = 2,
    // The turn's reasoning blocks, to send back to the model.
    LB_AGENT_EVENT_REASONING_COMPLETE = 3,
    // The model began a tool call; its arguments are still streaming.
    LB_AGENT_EVENT_TOOL_CALL_STARTED = 4,
    // A fragment of a tool call's arguments.
    LB_AGENT_EVENT_TOOL_CALL_DELTA = 5,
    // A complete tool call, which the program may run.
    LB_AGENT_EVENT_TOOL_CALL = 6,
    // The framework or the provider is running a tool.
    LB_AGENT_EVENT_TOOL_EXECUTING = 7,
    // A tool ended.
    LB_AGENT_EVENT_TOOL_RESULT = 8,
    // The history was shortened.
    LB_AGENT_EVENT_CONTEXT_COMPACTED = 9,
    // A call to the model ended.
    LB_AGENT_EVENT_TURN_END = 10,
    // The whole run ended.
    LB_AGENT_EVENT_COMPLETE = 11,
    // The source reported an error.
    LB_AGENT_EVENT_ERROR = 12,
    // An event with no counterpart here.
    LB_AGENT_EVENT_OTHER = 13,
    // A source that the answer rests on.
    LB_AGENT_EVENT_CITATION = 14,
    // An image or another file that the model made.
    LB_AGENT_EVENT_MEDIA = 15,
    // The run waits for a person.
    LB_AGENT_EVENT_INPUT_REQUIRED = 16,
    // The agent made or changed its plan.
    LB_AGENT_EVENT_PLAN_UPDATED = 17,
    // An `input_required` has its answer, and the run goes on.
    LB_AGENT_EVENT_INPUT_ANSWERED = 18,
    // A tool that runs says how far it has come.
    LB_AGENT_EVENT_TOOL_PROGRESS = 19,
    // An event of an agent that works on a call.
    LB_AGENT_EVENT_SUBAGENT = 20,
    // A request failed, and will be tried again.
    LB_AGENT_EVENT_RETRYING = 21,
    // The history is being shortened.
    LB_AGENT_EVENT_CONTEXT_COMPACTING = 22,
    // A block of reasoning ended that has a signature, or is redacted.
    LB_AGENT_EVENT_THINKING_SIGNED = 23,
    // How full the context of a coding agent's session is, and what the session has cost.
    LB_AGENT_EVENT_CONTEXT_USED = 24,
    // The commands that a coding agent offers have changed.
    LB_AGENT_EVENT_COMMANDS_UPDATED = 25,
} lb_agent_event_kind_t;

// The form of a reasoning block. More kinds may be added.
typedef enum lb_reasoning_block_kind_t LB_STREAM_ENUM_TYPE {
    // Has `text`, and maybe a `signature`.
    LB_REASONING_BLOCK_THINKING = 0,
    // Has only `data`.
    LB_REASONING_BLOCK_REDACTED = 1,
    // Has only `text`.
    LB_REASONING_BLOCK_PLAIN = 2,
} lb_reasoning_block_kind_t;

// Where a tool comes from. More kinds may be added.
typedef enum lb_provenance_kind_t LB_STREAM_ENUM_TYPE {
    // The program itself.
    LB_PROVENANCE_NATIVE = 0,
    // A remote MCP server.
    LB_PROVENANCE_MCP_REMOTE = 1,
    // A plugin.
    LB_PROVENANCE_PLUGIN = 2,
    // Anywhere else; the event's raw JSON says where.
    LB_PROVENANCE_OTHER = 3,
} lb_provenance_kind_t;

// The kind of a tool's work. More may be added.
typedef enum lb_tool_kind_t LB_STREAM_ENUM_TYPE {
    // It reads a file.
    LB_TOOL_READ = 1,
    // It makes or changes a file.
    LB_TOOL_EDIT = 2,
    // It removes a file.
    LB_TOOL_DELETE = 3,
    // It moves a file.
    LB_TOOL_MOVE = 4,
    // It searches.
    LB_TOOL_SEARCH = 5,
    // It runs a command.
    LB_TOOL_EXECUTE = 6,
    // It reasons or plans.
    LB_TOOL_THINK = 7,
    // It gets something from the network.
    LB_TOOL_FETCH = 8,
    // Anything else, or the agent does not say.
    LB_TOOL_OTHER = 0,
} lb_tool_kind_t;

// Whether a call is handed to another agent. More kinds may be added.
typedef enum lb_delegate_kind_t LB_STREAM_ENUM_TYPE {
    // A model's run works on it.
    LB_DELEGATE_SUBAGENT = 1,
    // An agent of another kind works on it, such as a coding agent.
    LB_DELEGATE_AGENT = 2,
    // It is not, or not yet.
    LB_DELEGATE_PLAIN = 0,
} lb_delegate_kind_t;

// Why the model, or the run, stopped. More reasons may be added.
typedef enum lb_stop_reason_t LB_STREAM_ENUM_TYPE {
    // The answer is whole.
    LB_STOP_REASON_END_TURN = 0,
    // The model waits for the results of its tool calls.
    LB_STOP_REASON_TOOL_USE = 1,
    // The output or the context window ran out of tokens.
    LB_STOP_REASON_MAX_TOKENS = 2,
    // The model or a filter declined to answer.
    LB_STOP_REASON_REFUSAL = 3,
    // The run reached its limit of turns, time or tool calls.
    LB_STOP_REASON_LIMIT = 4,
    // The run was cancelled.
    LB_STOP_REASON_CANCELLED = 5,
    // The run failed.
    LB_STOP_REASON_ERROR = 6,
    // The run waits for a person; see the `input_required` events before it.
    LB_STOP_REASON_INTERRUPTED = 8,
    // Any other reason, or none.
    LB_STOP_REASON_OTHER = 7,
} lb_stop_reason_t;

// What kind of trouble an error is, for a program to act on. More may be added.
typedef enum lb_error_cause_t LB_STREAM_ENUM_TYPE {
    // Too many requests or tokens for now. Ask again after a wait.
    LB_ERROR_CAUSE_RATE_LIMIT = 1,
    // The service is overloaded, or has a fault of its own. Ask again after a wait.
    LB_ERROR_CAUSE_UNAVAILABLE = 2,
    // The credit or the allowance is spent, and waiting will not help.
    LB_ERROR_CAUSE_QUOTA = 3,
    // The request is too long for the model.
    LB_ERROR_CAUSE_CONTEXT_OVERFLOW = 4,
    // The key is missing or was refused, or does not allow this.
    LB_ERROR_CAUSE_AUTH = 5,
    // There is no such model or route.
    LB_ERROR_CAUSE_NOT_FOUND = 6,
    // The service will not take the request as it is.
    LB_ERROR_CAUSE_INVALID_REQUEST = 7,
    // There was no connection, or it timed out or was cut.
    LB_ERROR_CAUSE_NETWORK = 8,
    // Anything else, or the source does not say.
    LB_ERROR_CAUSE_OTHER = 0,
} lb_error_cause_t;

// What an option does to a tool that waits. More kinds may be added.
typedef enum lb_input_option_kind_t LB_STREAM_ENUM_TYPE {
    // It allows this call.
    LB_INPUT_OPTION_ALLOW_ONCE = 1,
    // It allows this call, and later ones like it.
    LB_INPUT_OPTION_ALLOW_ALWAYS = 2,
    // It refuses this call.
    LB_INPUT_OPTION_REJECT_ONCE = 3,
    // It refuses this call, and later ones like it.
    LB_INPUT_OPTION_REJECT_ALWAYS = 4,
    // Anything else, such as the answer to a question.
    LB_INPUT_OPTION_OTHER = 0,
} lb_input_option_kind_t;

// How far a task has come. More may be added.
typedef enum lb_plan_status_t LB_STREAM_ENUM_TYPE {
    // The agent is at it.
    LB_PLAN_STATUS_IN_PROGRESS = 1,
    // It is done.
    LB_PLAN_STATUS_COMPLETED = 2,
    // It has not begun, or the agent has another word for it.
    LB_PLAN_STATUS_PENDING = 0,
} lb_plan_status_t;

// What a function came to.
typedef enum lb_stream_status_t LB_STREAM_ENUM_TYPE {
    // It worked. From a `next` function: there is an event.
    LB_STREAM_OK = 0,
    // All input so far is used up.
    LB_STREAM_NEED_INPUT = 1,
    // The input is over, and its last run reported its end.
    LB_STREAM_END = 2,
    // A frame was skipped. Decoding goes on, so call again.
    LB_STREAM_BAD_FRAME = 3,
    // The input is over, but its last run never reported its end.
    LB_STREAM_TRUNCATED = 4,
    // A NULL, an unknown number, or a call that is not allowed now. Nothing was changed.
    LB_STREAM_INVALID_ARGUMENT = 5,
    // A fault inside the library. The handle can only be freed.
    LB_STREAM_INTERNAL = 6,
    // It failed, and the error says why.
    LB_STREAM_FAILED = 7,
    // The time to wait ran out.
    LB_STREAM_TIMED_OUT = 8,
} lb_stream_status_t;

// How a run ended.
typedef enum lb_conversation_status_t LB_STREAM_ENUM_TYPE {
    // The answer is whole.
    LB_CONVERSATION_STATUS_SUCCEEDED = 0,
    // The run waits for the user's answers.
    LB_CONVERSATION_STATUS_INTERRUPTED = 1,
    // The run failed; any answer is partial.
    LB_CONVERSATION_STATUS_FAILED = 2,
    // The run was stopped early; any answer is partial.
    LB_CONVERSATION_STATUS_STOPPED = 3,
} lb_conversation_status_t;

// Who wrote a message. More may be added.
typedef enum lb_chat_sender_t LB_STREAM_ENUM_TYPE {
    // The message is a question.
    LB_CHAT_SENDER_USER = 0,
    // The message is a run, and its text the answer.
    LB_CHAT_SENDER_ASSISTANT = 1,
    // The service named someone else.
    LB_CHAT_SENDER_UNKNOWN = 2,
} lb_chat_sender_t;

// Where a run stands.
typedef enum lb_transcript_status_t LB_STREAM_ENUM_TYPE {
    // It has not ended.
    LB_TRANSCRIPT_STATUS_RUNNING = 0,
    // The answer is whole.
    LB_TRANSCRIPT_STATUS_SUCCEEDED = 1,
    // It waits for answers to the open questions.
    LB_TRANSCRIPT_STATUS_INTERRUPTED = 2,
    // It failed; any answer is partial.
    LB_TRANSCRIPT_STATUS_FAILED = 3,
    // It was stopped early; any answer is partial.
    LB_TRANSCRIPT_STATUS_STOPPED = 4,
    // The stream ended before the run did; any answer is partial.
    LB_TRANSCRIPT_STATUS_INCOMPLETE = 5,
} lb_transcript_status_t;

// What a part of the answer is. More kinds may be added.
typedef enum lb_answer_part_kind_t LB_STREAM_ENUM_TYPE {
    // Markdown text.
    LB_ANSWER_PART_TEXT = 0,
    // A mark that points to a source.
    LB_ANSWER_PART_CITATION = 1,
    // A stock or another security.
    LB_ANSWER_PART_SECURITY = 2,
    // A chart.
    LB_ANSWER_PART_CHART = 3,
    // A live widget.
    LB_ANSWER_PART_WIDGET = 4,
} lb_answer_part_kind_t;

// How an open question is answered. More kinds may be added.
typedef enum lb_open_question_kind_t LB_STREAM_ENUM_TYPE {
    // With one or more of its options, or with free text.
    LB_OPEN_QUESTION_QUESTION = 0,
    // With the user's yes or no to running a tool.
    LB_OPEN_QUESTION_AUTHORIZATION = 1,
    // Only in an official Longbridge app, as a trade password is.
    LB_OPEN_QUESTION_OFFICIAL_APP = 2,
} lb_open_question_kind_t;

// What a call is doing, for a user interface to say. More may be added.
typedef enum lb_call_activity_t LB_STREAM_ENUM_TYPE {
    // Nothing out of the ordinary. A call that has ended says this too.
    LB_CALL_ACTIVITY_NORMAL = 0,
    // The stream broke, and the client is getting back to it.
    LB_CALL_ACTIVITY_RECONNECTING = 1,
    // There is no stream, and the client reads the chat until the run has ended.
    LB_CALL_ACTIVITY_POLLING = 2,
    // The service asked the client to slow down, and it waits.
    LB_CALL_ACTIVITY_RATE_LIMITED = 3,
} lb_call_activity_t;

// Which payload a conversation event has. More kinds may be added.
typedef enum lb_conversation_stream_event_type_t LB_STREAM_ENUM_TYPE {
    // A round of the chat opened.
    LB_CONVERSATION_EVENT_CHAT_STARTED = 0,
    // The run began.
    LB_CONVERSATION_EVENT_WORKFLOW_STARTED = 1,
    // A fragment of the answer or of the reasoning.
    LB_CONVERSATION_EVENT_MESSAGE = 2,
    // A heartbeat, with no payload.
    LB_CONVERSATION_EVENT_PING = 3,
    // The reasoning phase began.
    LB_CONVERSATION_EVENT_THINKING_STARTED = 4,
    // The reasoning phase is over.
    LB_CONVERSATION_EVENT_THINKING_FINISHED = 5,
    // A tool call began.
    LB_CONVERSATION_EVENT_NODE_TOOL_USE_STARTED = 6,
    // A tool call ended.
    LB_CONVERSATION_EVENT_NODE_TOOL_USE_FINISHED = 7,
    // The agent gave a task to a subagent.
    LB_CONVERSATION_EVENT_SUBAGENT_STARTED = 8,
    // A subagent called one of its tools.
    LB_CONVERSATION_EVENT_SUBAGENT_PROGRESS = 9,
    // A subagent ended.
    LB_CONVERSATION_EVENT_SUBAGENT_FINISHED = 10,
    // The agent called another agent as a tool.
    LB_CONVERSATION_EVENT_AGENT_TOOL_STARTED = 11,
    // A delegated agent called one of its tools.
    LB_CONVERSATION_EVENT_AGENT_TOOL_PROGRESS = 12,
    // A delegated agent ended.
    LB_CONVERSATION_EVENT_AGENT_TOOL_FINISHED = 13,
    // The outcome of a run that paused for the user's answers.
    LB_CONVERSATION_EVENT_HUMAN_INTERACTION_REQUIRED = 14,
    // The service hid sensitive parts of the question.
    LB_CONVERSATION_EVENT_QUERY_MASKED = 15,
    // The agent made or changed its plan.
    LB_CONVERSATION_EVENT_PLAN_CHANGED = 16,
    // The service began to compress the chat's history.
    LB_CONVERSATION_EVENT_CONTEXT_COMPRESS_STARTED = 17,
    // The chat's history was compressed.
    LB_CONVERSATION_EVENT_CONTEXT_COMPRESS_FINISHED = 18,
    // The round is over. The outcome may still follow.
    LB_CONVERSATION_EVENT_CHAT_FINISHED = 19,
    // The outcome of a run that succeeded, failed or was stopped.
    LB_CONVERSATION_EVENT_WORKFLOW_FINISHED = 20,
    // The chat got a title.
    LB_CONVERSATION_EVENT_CHAT_TITLE_UPDATED = 21,
    // An event of any other name.
    LB_CONVERSATION_EVENT_OTHER = 22,
} lb_conversation_stream_event_type_t;

// How grave a line of the log is. More levels may be added.
typedef enum lb_log_level_t LB_STREAM_ENUM_TYPE {
    // A call failed.
    LB_LOG_LEVEL_ERROR = 1,
    // Something went wrong, and the client tries again.
    LB_LOG_LEVEL_WARNING = 2,
    // A request, or its reply's status and request id.
    LB_LOG_LEVEL_INFO = 3,
    // All else, such as what a child process writes to its standard error.
    LB_LOG_LEVEL_DEBUG = 4,
} lb_log_level_t;

// What went wrong. More kinds may be added.
typedef enum lb_stream_error_kind_t LB_STREAM_ENUM_TYPE {
    // The caller passed a value that the function cannot take.
    LB_STREAM_ERROR_INVALID_ARGUMENT = 0,
    // A fault inside the library.
    LB_STREAM_ERROR_INTERNAL = 1,
    // The input is not JSON, or holds no frame.
    LB_STREAM_ERROR_NOT_JSON = 2,
    // The JSON is not of the dialect or format that was asked for.
    LB_STREAM_ERROR_WRONG_FORMAT = 3,
    // A field holds a value of the wrong type, or one out of range.
    LB_STREAM_ERROR_BAD_VALUE = 4,
    // A size limit was passed.
    LB_STREAM_ERROR_LIMIT = 5,
    // The service answered with an error code of its own.
    LB_STREAM_ERROR_SERVICE = 6,
    // The stream stopped before the run reported its end.
    LB_STREAM_ERROR_TRUNCATED = 7,
    // The reply has an HTTP error status and no service code, as a proxy's has.
    LB_STREAM_ERROR_HTTP = 8,
    // Connecting failed, TLS failed, or the connection broke.
    LB_STREAM_ERROR_NETWORK = 9,
    // The server did not answer in time.
    LB_STREAM_ERROR_TIMEOUT = 10,
    // Signing in, or refreshing or storing the token, failed.
    LB_STREAM_ERROR_SIGN_IN = 11,
    // The caller cancelled the call.
    LB_STREAM_ERROR_CANCELLED = 12,
    // A file could not be read or written.
    LB_STREAM_ERROR_FILE = 13,
} lb_stream_error_kind_t;

// What became of the last turn of a reply. More outcomes may be added.
typedef enum lb_history_outcome_t LB_STREAM_ENUM_TYPE {
    // It is whole, and was kept.
    LB_HISTORY_OUTCOME_WHOLE = 0,
    // The model stopped early, as when tokens run out. Its text and its whole calls were kept.
    LB_HISTORY_OUTCOME_STOPPED = 1,
    // The stream was empty, cut off or cancelled, or lost a frame. The turn was left out.
    LB_HISTORY_OUTCOME_INCOMPLETE = 2,
    // The provider reported an error, or refused. The turn was left out.
    LB_HISTORY_OUTCOME_FAILED = 3,
} lb_history_outcome_t;

// Who wrote a message. More roles may be added.
typedef enum lb_history_role_t LB_STREAM_ENUM_TYPE {
    // The user.
    LB_HISTORY_ROLE_USER = 0,
    // The model. Its message also has the results of its calls.
    LB_HISTORY_ROLE_MODEL = 1,
    // It has instructions that stood in mid-chat, in a request that was read.
    LB_HISTORY_ROLE_SYSTEM = 2,
    // A run, which tells the model what was wrong with its turn. It is sent as the user's.
    LB_HISTORY_ROLE_NOTE = 3,
} lb_history_role_t;

// What a part of a message is. More kinds may be added.
typedef enum lb_message_part_kind_t LB_STREAM_ENUM_TYPE {
    // It has `text`.
    LB_MESSAGE_PART_TEXT = 0,
    // It has `file`.
    LB_MESSAGE_PART_FILE = 1,
    // It has the model's reasoning as `text`.
    LB_MESSAGE_PART_REASONING = 2,
    // It has `call`.
    LB_MESSAGE_PART_CALL = 3,
    // It has the `call` that it answers, and the result's `text`, `files` and `is_error`.
    LB_MESSAGE_PART_RESULT = 4,
    // Only the format that it was read from knows it. `text` has its name.
    LB_MESSAGE_PART_OTHER = 5,
} lb_message_part_kind_t;

// How hard the model should think. It is a hint, which a format leaves out if it has no word for it.
typedef enum lb_effort_t LB_STREAM_ENUM_TYPE {
    // As the model does unless it is told.
    LB_EFFORT_DEFAULT = 0,
    // Not at all.
    LB_EFFORT_NONE = 1,
    // A little.
    LB_EFFORT_LOW = 2,
    // Between the two.
    LB_EFFORT_MEDIUM = 3,
    // A lot.
    LB_EFFORT_HIGH = 4,
} lb_effort_t;

// Whether the model must call a tool.
typedef enum lb_tool_choice_t LB_STREAM_ENUM_TYPE {
    // It decides.
    LB_TOOL_CHOICE_AUTO = 0,
    // It must not.
    LB_TOOL_CHOICE_NONE = 1,
    // It must call one of them.
    LB_TOOL_CHOICE_REQUIRED = 2,
    // It must call the one that is named.
    LB_TOOL_CHOICE_NAMED = 3,
} lb_tool_choice_t;

// What a look-up came to. In C it writes to its out-parameters only if the value is found or
// growing, so they can hold a default; each of them may be NULL.
typedef enum lb_lookup_t LB_STREAM_ENUM_TYPE {
    // The value is there.
    LB_LOOKUP_FOUND = 0,
    // Nothing is at the pointer; in partial JSON, nothing yet.
    LB_LOOKUP_ABSENT = 1,
    // A value of another type is there, which may be null.
    LB_LOOKUP_OTHER_TYPE = 2,
    // The number is too large for the type that was asked for.
    LB_LOOKUP_OUT_OF_RANGE = 3,
    // The JSON or the pointer is NULL or malformed.
    LB_LOOKUP_INVALID = 4,
    // Only in partial JSON: this is the text or the length so far, and more may come.
    LB_LOOKUP_GROWING = 5,
} lb_lookup_t;

// The type of a JSON value.
typedef enum lb_json_type_t LB_STREAM_ENUM_TYPE {
    // `null`.
    LB_JSON_TYPE_NULL = 0,
    // `true` or `false`.
    LB_JSON_TYPE_BOOLEAN = 1,
    // A number, with or without a fraction.
    LB_JSON_TYPE_NUMBER = 2,
    // A string.
    LB_JSON_TYPE_STRING = 3,
    // An array.
    LB_JSON_TYPE_ARRAY = 4,
    // An object.
    LB_JSON_TYPE_OBJECT = 5,
} lb_json_type_t;

// The kinds of stream that a decoder reads. More may be added.
typedef enum lb_dialect_t LB_STREAM_ENUM_TYPE {
    // The Longbridge AI Agent stream.
    LB_DIALECT_LONGBRIDGE = 0,
    // The `AgentEvent` of talos-core, as that crate serialises it.
    LB_DIALECT_TALOS = 1,
    // The `AgentEvent` of rskit-agent, as the adapter in the docs writes it.
    LB_DIALECT_RSKIT = 2,
    // Anthropic Messages.
    LB_DIALECT_ANTHROPIC = 3,
    // OpenAI Chat Completions, and the servers that imitate it.
    LB_DIALECT_OPENAI_CHAT = 4,
    // OpenAI Responses.
    LB_DIALECT_OPENAI_RESPONSES = 5,
    // Google Gemini's `streamGenerateContent`, as Server-Sent Events or as a JSON array.
    LB_DIALECT_GEMINI = 6,
    // Ollama's `/api/chat` and `/api/generate`.
    LB_DIALECT_OLLAMA = 7,
    // Amazon Bedrock ConverseStream.
    LB_DIALECT_BEDROCK = 8,
    // The AG-UI protocol of agent frameworks.
    LB_DIALECT_AG_UI = 9,
    // Claude Code, with `--output-format stream-json`.
    LB_DIALECT_CLAUDE_CODE = 10,
    // Codex, from `codex exec --json`.
    LB_DIALECT_CODEX = 11,
    // The agent's side of the Agent Client Protocol.
    LB_DIALECT_ACP = 12,
    // Whichever of the others the stream turns out to be.
    LB_DIALECT_AUTO = 255,
} lb_dialect_t;

// What a step is. More kinds may be added.
typedef enum lb_step_kind_t LB_STREAM_ENUM_TYPE {
    // A tool call.
    LB_STEP_TOOL = 0,
    // A subagent.
    LB_STEP_SUBAGENT = 1,
    // Another agent, called as a tool.
    LB_STEP_AGENT = 2,
} lb_step_kind_t;

// Where a step stands.
typedef enum lb_step_status_t LB_STREAM_ENUM_TYPE {
    // It has not ended.
    LB_STEP_STATUS_RUNNING = 0,
    // It ended well.
    LB_STEP_STATUS_SUCCEEDED = 1,
    // It failed.
    LB_STEP_STATUS_FAILED = 2,
    // The run or the stream ended before it did.
    LB_STEP_STATUS_UNFINISHED = 3,
} lb_step_status_t;

// The times that a client keeps to. Only the delays, the total and the time after the outcome may be 0.
// More may be added.
typedef enum lb_client_timeout_t LB_STREAM_ENUM_TYPE {
    // To connect, TLS included: 10 s.
    LB_CLIENT_TIMEOUT_CONNECT = 0,
    // For the whole reply to a request that starts no run: 30 s.
    LB_CLIENT_TIMEOUT_REQUEST = 1,
    // For the whole reply to a run that is not streamed: 15 min.
    LB_CLIENT_TIMEOUT_RUN = 2,
    // Without a byte, before a stream counts as broken: 60 s.
    LB_CLIENT_TIMEOUT_SILENCE = 3,
    // Before the first retry, and doubled for each further one: 0.5 s.
    LB_CLIENT_TIMEOUT_RETRY_DELAY = 4,
    // The longest wait before a retry. If the service asks for more, the call fails: 60 s.
    LB_CLIENT_TIMEOUT_LONGEST_RETRY_DELAY = 5,
    // Before the second try to reconnect, and twice that before the third: 1 s. Any two tries are
    // at least half of it apart.
    LB_CLIENT_TIMEOUT_RECONNECT_DELAY = 6,
    // Between two readings of the chat, once reconnecting has failed: 5 s.
    LB_CLIENT_TIMEOUT_POLL_INTERVAL = 7,
    // For how long the chat is read: 10 min.
    LB_CLIENT_TIMEOUT_POLL_TOTAL = 8,
    // For how long a stream is still read after the run's outcome, since a title may follow: 4 s.
    LB_CLIENT_TIMEOUT_AFTER_OUTCOME = 9,
    // Between two tries to reconnect, while the chat is read: 5 s.
    LB_CLIENT_TIMEOUT_RECONNECT_INTERVAL = 10,
} lb_client_timeout_t;

// The language of the service's answers and messages.
typedef enum lb_client_language_t LB_STREAM_ENUM_TYPE {
    // Simplified Chinese.
    LB_CLIENT_LANGUAGE_ZH_CN = 0,
    // Traditional Chinese.
    LB_CLIENT_LANGUAGE_ZH_HK = 1,
    // English.
    LB_CLIENT_LANGUAGE_EN = 2,
} lb_client_language_t;

// What a run does when the model calls a tool. More may be added.
typedef enum lb_tool_policy_t LB_STREAM_ENUM_TYPE {
    // It runs when the model calls it.
    LB_TOOL_POLICY_ALLOW = 0,
    // An `input_required` asks for an approval first.
    LB_TOOL_POLICY_ASK = 1,
    // The model is not told of it.
    LB_TOOL_POLICY_HIDE = 2,
} lb_tool_policy_t;

// One session of a coding agent. The program lives until this and all its streams are dropped.
typedef struct lb_acp_t lb_acp_t;

// Collects the user's answers under the keys that the service expects. It answers nothing by itself.
typedef struct lb_answers_t lb_answers_t;

// A call under way. Any thread may use it, also several at once.
typedef struct lb_call_t lb_call_t;

// A provider, a history and tools. Each question goes on from the last. One thread at a time may use it and its
// history, while any thread pulls its stream.
typedef struct lb_chat_agent_t lb_chat_agent_t;

// The client. Any thread may use it, also several at once.
//
// Each call returns at once with a handle, which the caller frees with `lb_call_free`. Every
// failure, even a NULL argument, is reported in the call's reply. `done` may be NULL.
typedef struct lb_client_t lb_client_t;

// The settings of an [`AgentContext`](super::AgentContext).
//
// Every constructor reads `LONGBRIDGE_HTTP_URL`, `LONGBRIDGE_REGION` and `LONGBRIDGE_LANGUAGE`,
// or the same with the prefix `LONGPORT_`, from the environment or else from a `.env` file.
// The setters override them.
typedef struct lb_client_config_t lb_client_config_t;

// Turns the bytes of one stream into events. One thread at a time may use it.
typedef struct lb_decoder_t lb_decoder_t;

// Writes the events of one reply or run in a model's format, or as AG-UI. What was not whole is written as the
// format's error. One thread at a time may use it.
typedef struct lb_encoder_t lb_encoder_t;

// A failure, with a message that names its cause. Details that do not apply are 0 or "".
typedef struct lb_stream_error_t lb_stream_error_t;

// A streamed run whose events the program pulls. One thread at a time may pull; any may cancel.
typedef struct lb_event_stream_t lb_event_stream_t;

// Keeps a conversation, and writes it as the next request to any provider. NUL, and bytes that
// are not UTF-8, become U+FFFD in its texts. One thread at a time may use it.
typedef struct lb_history_t lb_history_t;

// One call of a tool, which any thread may hold. If it is dropped unfinished, the model is told that the tool failed.
typedef struct lb_job_t lb_job_t;

// Writes JSON, such as a schema or a tool's result, with no escaping by hand.
//
// Each setter takes a JSON Pointer, and makes the objects on the way to it. The step `-` adds an item to an array.
typedef struct lb_json_builder_t lb_json_builder_t;

// One whole JSON value, read once for look-ups by JSON Pointer. Any number of threads may read it.
typedef struct lb_json_t lb_json_t;

// An MCP server of either era, for a run's settings. The first run that uses
// it shakes hands. Its program lives until this, its clones, and the settings and streams that use it are dropped.
// One that has died is started again at the next run.
typedef struct lb_mcp_t lb_mcp_t;

// A request that the program answers itself: as a model, or with its own HTTP. One thread at a time may fill it in.
typedef struct lb_model_reply_t lb_model_reply_t;

// A sign-in. Clones share its token, which is refreshed five minutes before it expires, and when
// the service refuses it.
typedef struct lb_client_oauth_t lb_client_oauth_t;

// The settings of a sign-in. The service's URL comes from the environment, as for a `Config`.
typedef struct lb_client_oauth_builder_t lb_client_oauth_builder_t;

// A tool call's arguments while they stream, for display only: it never says that they are whole.
// A text only grows, and a value that was given never changes. One thread at a time may use it.
typedef struct lb_partial_json_t lb_partial_json_t;

// A service that runs models, with its URL and key. A setting that cannot be used is reported by the request or
// the run. Many threads may use it at once, but none while another changes it.
typedef struct lb_provider_t lb_provider_t;

// A run's limits, and the tools that it runs for the program. A setting that cannot be used fails the run.
typedef struct lb_run_settings_t lb_run_settings_t;

// What a tool gave: texts and files, in order.
typedef struct lb_tool_output_t lb_tool_output_t;

// Folds the events of a run into what a user interface shows. One thread at a time may use it.
typedef struct lb_transcript_t lb_transcript_t;

// A call to the model began.
typedef struct lb_turn_start_payload_t {
    // The turn's number within the run, from 0.
    uint32_t turn;
    // The provider's id for the reply.
    const char *id;
    // The model that answers.
    const char *model;
    // The chat or thread that the run belongs to, where the source names one.
    const char *chat_uid;
    // Whether the turn's text is known to have none of Longbridge's markers.
    bool is_plain_text;
    // All the tokens that the model has read, where the source says so this early; else 0.
    uint64_t total_input_tokens;
} lb_turn_start_payload_t;

// A fragment of the answer or of the reasoning.
typedef struct lb_delta_payload_t {
    // The fragment, to append to those before it.
    const char *delta;
} lb_delta_payload_t;

// A piece of reasoning, exactly as the model sent it.
typedef struct lb_reasoning_block_t {
    // Says which of the other members are set.
    enum lb_reasoning_block_kind_t kind;
    // The reasoning.
    const char *text;
    // The provider's proof that the text is the model's; set only if there is one.
    const char *signature;
    // The encrypted reasoning.
    const char *data;
} lb_reasoning_block_t;

// The turn's reasoning blocks. It comes at most once, before the turn's end.
typedef struct lb_reasoning_complete_payload_t {
    // The blocks, in the order of the stream.
    const struct lb_reasoning_block_t *blocks;
    size_t num_blocks;
} lb_reasoning_complete_payload_t;

// The model began a tool call; its arguments are still streaming.
typedef struct lb_tool_call_started_payload_t {
    // The call's id as sent. "" identifies no call.
    const char *id;
    // The tool.
    const char *name;
    // The call's place among those that began in its turn, from 0. It tells calls without ids apart.
    // It is not the `call_index` of a result, which counts only the calls that were offered.
    uint32_t index;
} lb_tool_call_started_payload_t;

// A fragment of a tool call's arguments.
typedef struct lb_tool_call_delta_payload_t {
    // The call's id as sent.
    const char *id;
    // The fragment, which is not JSON by itself.
    const char *delta;
    // The call's place among those that began in its turn, from 0. It tells calls without ids apart.
    // It is not the `call_index` of a result, which counts only the calls that were offered.
    uint32_t index;
} lb_tool_call_delta_payload_t;

// A request to run a tool.
typedef struct lb_tool_call_t {
    // The id to return with the result.
    const char *id;
    // The tool.
    const char *name;
    // The arguments: always whole, valid JSON, and "{}" for none.
    const char *input_json;
} lb_tool_call_t;

// Where a tool comes from.
typedef struct lb_provenance_t {
    // Says which of the other members are set.
    enum lb_provenance_kind_t kind;
    // The MCP server.
    const char *server;
    // The plugin.
    const char *name;
    // The plugin's version.
    const char *version;
    // What runs the plugin.
    const char *carrier;
} lb_provenance_t;

// A complete tool call, which the program may run.
typedef struct lb_tool_call_payload_t {
    // The request.
    const struct lb_tool_call_t *call;
    // Where the tool comes from.
    const struct lb_provenance_t *provenance;
    // The arguments that are worth showing to the user.
    const char *const *summary_fields;
    size_t num_summary_fields;
    // The call's place among those that began in its turn, from 0. It tells calls without ids apart.
    // It is not the `call_index` of a result, which counts only the calls that were offered.
    uint32_t index;
    // The group that the tool belongs to: Anthropic's `toolset_name`, or the `namespace` of Responses. Else "".
    const char *toolset;
    // Whether the tool takes free text, which the arguments have as their member `input`.
    bool takes_free_text;
    // The signature of the reasoning that led to the call, as Gemini gives it; else "".
    const char *signature;
} lb_tool_call_payload_t;

// A place in a file.
typedef struct lb_file_location_t {
    // The file, as the agent names it.
    const char *path;
    // The line; 0 where the agent does not say.
    uint32_t line;
} lb_file_location_t;

// A change to a file. The texts are the whole file, or only the part that changes.
typedef struct lb_file_diff_t {
    // The file, as the agent names it.
    const char *path;
    // The text before; "" for a file that is new, or is written anew.
    const char *old_text;
    // The text after.
    const char *new_text;
} lb_file_diff_t;

// What a call does, for a screen to show.
typedef struct lb_tool_details_t {
    // What to call it; "" where only the tool's name is known.
    const char *title;
    // The kind of work, by which to pick an icon.
    enum lb_tool_kind_t kind;
    // The files that it reads or changes.
    const struct lb_file_location_t *const *locations;
    size_t num_locations;
    // The changes that it makes.
    const struct lb_file_diff_t *const *diffs;
    size_t num_diffs;
} lb_tool_details_t;

// The framework or the provider is running a tool. The program must not.
typedef struct lb_tool_executing_payload_t {
    // Pairs this event with the result.
    const char *tool_use_id;
    // The tool.
    const char *name;
    // The arguments, as JSON.
    const char *input_json;
    // What the call does; set only if a coding agent says so.
    const struct lb_tool_details_t *details;
    // Whether another agent works on it, whose events then come inside `subagent` events.
    enum lb_delegate_kind_t delegate;
} lb_tool_executing_payload_t;

// What a tool gave, as the model will read it.
typedef struct lb_tool_result_t {
    // The call's id.
    const char *tool_use_id;
    // The result, or the error.
    const char *content;
    // Whether the tool failed.
    bool is_error;
} lb_tool_result_t;

// A tool ended.
typedef struct lb_tool_result_payload_t {
    // What it gave.
    const struct lb_tool_result_t *result;
    // The tool, where the source names it.
    const char *name;
    // The result as JSON, where the source has it.
    const char *output_json;
    // What the call does; set only if a coding agent says so.
    const struct lb_tool_details_t *details;
    // What the tool's exception or panic said, which the model is not told; "" if there was none.
    const char *fault;
} lb_tool_result_payload_t;

// The history was shortened.
typedef struct lb_context_compacted_payload_t {
    // Its tokens before.
    uint64_t old_tokens;
    // Its tokens now.
    uint64_t new_tokens;
} lb_context_compacted_payload_t;

// Token counts as the source gives them; 0 where it gives none.
typedef struct lb_usage_t {
    // Tokens read. Anthropic leaves cached ones out; OpenAI includes them.
    uint64_t input_tokens;
    // Tokens written.
    uint64_t output_tokens;
    // Tokens read from the cache.
    uint64_t cache_read_tokens;
    // Tokens written to the cache.
    uint64_t cache_write_tokens;
    // Tokens spent on reasoning.
    uint64_t reasoning_tokens;
    // All tokens read, cached ones too. It means the same in every dialect.
    uint64_t total_input_tokens;
    // All tokens written, reasoning too. It means the same in every dialect.
    uint64_t total_output_tokens;
    // What the service charged, in US dollars; 0 where it does not say.
    double cost;
} lb_usage_t;

// A call to the model ended.
typedef struct lb_turn_end_payload_t {
    // The turn's number within the run, from 0.
    uint32_t turn;
    // Why it ended.
    enum lb_stop_reason_t stop_reason;
    // That reason in the source's own words.
    const char *raw_stop_reason;
    // What this turn used.
    const struct lb_usage_t *usage;
    // The model's turn as its provider wants it back, as JSON; "" if part of it may be missing.
    const char *message_json;
    // The name of the provider dialect that `message_json` is written in; "" for other sources.
    const char *dialect;
    // The id of the container in which Anthropic runs the turn's code; "" if there is none.
    const char *container;
} lb_turn_end_payload_t;

// What a whole run came to.
typedef struct lb_run_result_t {
    // The conversation, as JSON.
    const char *messages_json;
    // The last message of the model, as JSON.
    const char *final_message_json;
    // What all turns used.
    const struct lb_usage_t *total_usage;
    // How many turns there were.
    uint32_t turn_count;
    // Why the run ended.
    enum lb_stop_reason_t stop_reason;
    // The final answer, where the source restates it. If "", the streamed text stands.
    const char *answer;
    // How long the run took, in seconds; 0 where the source does not say.
    double elapsed_time;
    // If true, `answer` is only the model's last message, and the text that was streamed before it still stands.
    bool answer_is_last_message;
} lb_run_result_t;

// The whole run ended.
typedef struct lb_complete_payload_t {
    // What it came to.
    const struct lb_run_result_t *result;
} lb_complete_payload_t;

// The source reported an error.
typedef struct lb_agent_error_payload_t {
    // What went wrong, in words.
    const char *message;
    // The source's code or class for it.
    const char *code;
    // The class of error, such as "overloaded_error", where the source names one.
    const char *error_type;
    // What kind of trouble it is. This means the same for every source.
    enum lb_error_cause_t cause;
    // The reply's HTTP status; 0 where it is not known.
    uint32_t http_status;
    // How many milliseconds the service asks you to wait; 0 where it does not say.
    uint64_t retry_after_ms;
    // The id under which the service logged the request.
    const char *request_id;
    // What the run had used before it failed.
    const struct lb_usage_t *usage;
} lb_agent_error_payload_t;

// An event that the model has no kind for.
typedef struct lb_other_payload_t {
    // The event's own name.
    const char *name;
    // What it carries, as JSON.
    const char *data_json;
} lb_other_payload_t;

// A source that the answer rests on.
typedef struct lb_citation_payload_t {
    // Its address; "" for a document that came with the request.
    const char *url;
    // Its title.
    const char *title;
    // The passage of the source that is cited.
    const char *quote;
    // Where the text that rests on it starts, in UTF-8 bytes of the turn's text.
    uint64_t start;
    // Where that text ends. It equals `start` where the provider does not say.
    uint64_t end;
    // The citation as it was sent, as JSON.
    const char *data_json;
} lb_citation_payload_t;

// An image or another file that the model made. It has either `base64` or `url`.
typedef struct lb_media_payload_t {
    // Its type, such as "image/png"; "" where the provider does not say.
    const char *mime_type;
    // Its bytes, in base64.
    const char *base64;
    // Where to fetch it.
    const char *url;
} lb_media_payload_t;

// One answer that a person may give.
typedef struct lb_input_option_t {
    // What to answer with.
    const char *id;
    // What to show.
    const char *label;
    // More about it, if anything.
    const char *description;
    // What it does to a tool that waits.
    enum lb_input_option_kind_t kind;
} lb_input_option_t;

// The run waits for a person, usually to approve a tool call.
typedef struct lb_input_required_payload_t {
    // The id under which to answer.
    const char *id;
    // What to ask.
    const char *message;
    // The tool that waits; "" if none does.
    const char *tool_name;
    // The arguments that it would run with, as JSON.
    const char *input_json;
    // The request as it was sent, as JSON.
    const char *data_json;
    // The answers to choose from; none for a free answer, or a plain yes or no.
    const struct lb_input_option_t *const *options;
    size_t num_options;
    // Whether several may be chosen.
    bool multi_select;
    // The id of the call that waits, as its `tool_executing` and `tool_result` have it; "" if that is not known.
    const char *tool_use_id;
    // What the call does; set only if a coding agent says so.
    const struct lb_tool_details_t *details;
} lb_input_required_payload_t;

// One task of a plan.
typedef struct lb_plan_entry_t {
    // What is to be done.
    const char *content;
    // How far it has come.
    enum lb_plan_status_t status;
} lb_plan_entry_t;

// The agent made or changed its plan.
typedef struct lb_plan_updated_payload_t {
    // The whole plan, which replaces the last.
    const struct lb_plan_entry_t *const *entries;
    size_t num_entries;
} lb_plan_updated_payload_t;

// An `input_required` has its answer, and the run goes on.
typedef struct lb_input_answered_payload_t {
    // The question's id.
    const char *id;
} lb_input_answered_payload_t;

// A tool that runs says how far it has come.
typedef struct lb_tool_progress_payload_t {
    // The call's id.
    const char *tool_use_id;
    // What to show, in place of the last.
    const char *text;
} lb_tool_progress_payload_t;

// An event of an agent that works on a call.
typedef struct lb_subagent_payload_t {
    // The id of that call.
    const char *tool_use_id;
    // The agent's event, which may itself be a `subagent`. The outer event owns it.
    const struct lb_agent_event_t *event;
} lb_subagent_payload_t;

// A request failed, and will be tried again.
typedef struct lb_retrying_payload_t {
    // Which retry of its request this is, from 1.
    uint32_t attempt;
    // About how many milliseconds it is until then.
    uint64_t delay_ms;
    // What kind of trouble it was.
    enum lb_error_cause_t cause;
    // What went wrong, in words.
    const char *message;
    // What the service refused, and this chat now does without; "" for nothing.
    const char *left_out;
} lb_retrying_payload_t;

// A block of reasoning ended that has a signature, or is redacted.
// `reasoning_complete` has it again, with all the others.
typedef struct lb_thinking_signed_payload_t {
    // The block.
    const struct lb_reasoning_block_t *block;
    // The name of the provider dialect that it came in, which alone takes it back.
    const char *dialect;
} lb_thinking_signed_payload_t;

// How full the context of a coding agent's session is, and what the session has cost.
typedef struct lb_context_used_payload_t {
    // The tokens in the context now.
    uint64_t used_tokens;
    // The tokens that it can hold.
    uint64_t size_tokens;
    // The cost of the whole session; 0 where the agent does not say.
    double cost;
    // The cost's currency, such as "USD".
    const char *currency;
} lb_context_used_payload_t;

// A command of a coding agent. A prompt that starts with a slash and its name runs it.
typedef struct lb_agent_command_t {
    // Its name, without the slash.
    const char *name;
    // What it does.
    const char *description;
    // What to type after it; "" if it takes nothing.
    const char *hint;
} lb_agent_command_t;

// The commands that a coding agent offers have changed.
typedef struct lb_commands_updated_payload_t {
    // All of them.
    const struct lb_agent_command_t *const *commands;
    size_t num_commands;
} lb_commands_updated_payload_t;

// One event of a run, in the provider-neutral model. Only the member that `kind` names is not NULL.
// A `context_compacting` has none.
//
// Only the library makes one. It is yours until `lb_agent_event_free`: it owns all that
// it points to, outlives its decoder, never changes, and may be read or freed on any thread.
typedef struct lb_agent_event_t {
    // Says which of the other members is set.
    enum lb_agent_event_kind_t kind;
    // A call to the model began.
    const struct lb_turn_start_payload_t *turn_start;
    // A fragment of the answer.
    const struct lb_delta_payload_t *text_delta;
    // A fragment of the reasoning, for a live preview.
    const struct lb_delta_payload_t *thinking_delta;
    // The turn's reasoning blocks, to send back to the model.
    const struct lb_reasoning_complete_payload_t *reasoning_complete;
    // The model began a tool call; its arguments are still streaming.
    const struct lb_tool_call_started_payload_t *tool_call_started;
    // A fragment of a tool call's arguments.
    const struct lb_tool_call_delta_payload_t *tool_call_delta;
    // A complete tool call, which the program may run.
    const struct lb_tool_call_payload_t *tool_call;
    // The framework or the provider is running a tool.
    const struct lb_tool_executing_payload_t *tool_executing;
    // A tool ended.
    const struct lb_tool_result_payload_t *tool_result;
    // The history was shortened.
    const struct lb_context_compacted_payload_t *context_compacted;
    // A call to the model ended.
    const struct lb_turn_end_payload_t *turn_end;
    // The whole run ended.
    const struct lb_complete_payload_t *complete;
    // The source reported an error.
    const struct lb_agent_error_payload_t *error;
    // An event with no counterpart here.
    const struct lb_other_payload_t *other;
    // A source that the answer rests on.
    const struct lb_citation_payload_t *citation;
    // An image or another file that the model made.
    const struct lb_media_payload_t *media;
    // The run waits for a person.
    const struct lb_input_required_payload_t *input_required;
    // The agent made or changed its plan.
    const struct lb_plan_updated_payload_t *plan_updated;
    // An `input_required` has its answer, and the run goes on.
    const struct lb_input_answered_payload_t *input_answered;
    // A tool that runs says how far it has come.
    const struct lb_tool_progress_payload_t *tool_progress;
    // An event of an agent that works on a call.
    const struct lb_subagent_payload_t *subagent;
    // A request failed, and will be tried again.
    const struct lb_retrying_payload_t *retrying;
    // A block of reasoning ended that has a signature, or is redacted.
    const struct lb_thinking_signed_payload_t *thinking_signed;
    // How full the context of a coding agent's session is, and what the session has cost.
    const struct lb_context_used_payload_t *context_used;
    // The commands that a coding agent offers have changed.
    const struct lb_commands_updated_payload_t *commands_updated;
} lb_agent_event_t;

// Gives the bytes of the file at an absolute path, and their number in `*len`; NULL if there is no such file. They
// are copied before the next call. It runs on a library thread, one call at a time.
typedef const char *(*lb_read_file_callback_t)(const char *path, size_t *len, void *user_data);

// Says that the library will not use this `user_data` again. It runs once, on any thread, unless the process is exiting.
typedef void (*lb_release_callback_t)(void *user_data);

// Makes these `len` bytes of UTF-8 the file at an absolute path, and gives whether it did. It runs as the above.
typedef bool (*lb_write_file_callback_t)(const char *path, const char *content, size_t len, void *user_data);

// One of several things to choose from.
typedef struct lb_acp_choice_t {
    // What to choose it by.
    const char *id;
    // What to show.
    const char *name;
    // More about it, if anything.
    const char *description;
} lb_acp_choice_t;

// A setting of a coding agent's session.
typedef struct lb_acp_option_t {
    // What to set it by.
    const char *id;
    // What to show.
    const char *name;
    // More about it, if anything.
    const char *description;
    // What it is about, such as "mode", "model" or "thought_level"; "" if the agent does not say.
    const char *category;
    // Whether it is only on or off. Its choices are then "true" and "false".
    bool is_switch;
    // The id of the present choice.
    const char *value;
    // What it can be set to.
    const struct lb_acp_choice_t *const *choices;
    size_t num_choices;
} lb_acp_option_t;

// What a coding agent has said of itself and of its session so far.
typedef struct lb_acp_state_t {
    // What it calls itself; "" if it does not say.
    const char *agent_name;
    // Its version.
    const char *agent_version;
    // The ways in which it can sign in.
    const struct lb_acp_choice_t *const *sign_ins;
    size_t num_sign_ins;
    // Whether it can go on with an earlier session.
    bool can_load_session;
    // Whether it can list its earlier sessions.
    bool can_list_sessions;
    // Whether it takes MCP servers at a URL, beside those that are programs.
    bool takes_mcp_urls;
    // The id of its session; "" until that is open. The members below are of the session.
    const char *session_id;
    // The title that the agent gave it.
    const char *title;
    // The modes to choose from, such as one that asks before each edit.
    const struct lb_acp_choice_t *const *modes;
    size_t num_modes;
    // The id of the present mode.
    const char *mode;
    // The models to choose from.
    const struct lb_acp_choice_t *const *models;
    size_t num_models;
    // The id of the present model.
    const char *model;
    // Its settings. The mode and the model may be among them.
    const struct lb_acp_option_t *const *options;
    size_t num_options;
    // The commands that it offers.
    const struct lb_agent_command_t *const *commands;
    size_t num_commands;
    // How full its context is, and what it has cost.
    const struct lb_context_used_payload_t *context;
} lb_acp_state_t;

// A workspace, which holds agents.
typedef struct lb_workspace_t {
    // Identifies it when its agents are listed.
    const char *id;
    // Its name.
    const char *name;
    // When it was made, in Unix seconds.
    int64_t created_at;
    // When it last changed, in Unix seconds.
    int64_t updated_at;
} lb_workspace_t;

// The account's workspaces.
typedef struct lb_workspaces_response_t {
    // All of them.
    const struct lb_workspace_t *workspaces;
    size_t num_workspaces;
} lb_workspaces_response_t;

// An agent that can be asked.
typedef struct lb_agent_t {
    // Identifies it in a conversation.
    const char *uid;
    // Its name.
    const char *name;
    // What it is for.
    const char *description;
    // How it works, such as "chat".
    const char *mode;
    // Its icon's address.
    const char *icon;
    // Whether it is published.
    bool is_published;
    // When it was published, in Unix seconds.
    int64_t published_at;
    // When it was made, in Unix seconds.
    int64_t created_at;
    // When it last changed, in Unix seconds.
    int64_t updated_at;
} lb_agent_t;

// One page of agents.
typedef struct lb_agents_response_t {
    // The agents on this page.
    const struct lb_agent_t *agents;
    size_t num_agents;
    // How many there are on all pages.
    int32_t total;
} lb_agents_response_t;

// A source that the answer cites.
typedef struct lb_reference_t {
    // The number by which the answer cites it.
    int32_t index;
    // Its number among all that the tools found.
    int32_t original_index;
    // The class of source, such as "NewsArticle".
    const char *ref_type;
    // Identifies it within that class.
    const char *id;
    // Its title. Usually "", with the title in `content_json`.
    const char *title;
    // Its address. Usually "", with the address in `content_json`.
    const char *url;
    // The source's own record, as JSON.
    const char *content_json;
} lb_reference_t;

// One of the choices that a question offers.
typedef struct lb_question_option_t {
    // The choice, which is also the answer to send. In an open question it is never "" if there is a description.
    const char *label;
    // What choosing it means.
    const char *description;
} lb_question_option_t;

// A question for the user.
typedef struct lb_question_t {
    // The question, which is also the key of its answer.
    const char *question;
    // The choices; none for a free answer.
    const struct lb_question_option_t *options;
    size_t num_options;
    // Whether several may be chosen.
    bool multi_select;
} lb_question_t;

// One thing that a paused run needs from the user.
typedef struct lb_human_interaction_t {
    // The tool call that waits.
    const char *tool_call_id;
    // The key to answer under; if "", use `tool_call_id`.
    const char *interrupt_id;
    // What is needed, such as "authorization".
    const char *interaction_type;
    // The tool that waits: its name, or if the service sends none, its display name.
    const char *tool_name;
    // The questions; an authorization has none.
    const struct lb_question_t *questions;
    size_t num_questions;
    // The arguments that the tool would run with, as JSON.
    const char *tool_args_json;
} lb_human_interaction_t;

// Why a run is paused.
typedef struct lb_interrupt_t {
    // The workflow node that waits.
    const char *node_id;
    // The key under which to answer `questions`.
    const char *tool_call_id;
    // The questions, unless there are `interactions`.
    const struct lb_question_t *questions;
    size_t num_questions;
    // What is needed. If there are any, they replace `questions`.
    const struct lb_human_interaction_t *interactions;
    size_t num_interactions;
    // The round's number.
    int64_t message_id;
    // The chat's number.
    int64_t chat_id;
    // Whether the run has not ended, and its stream takes the answers. Longbridge's own runs never do.
    bool goes_on;
    // What the call in question does; set only if the run goes on, and a coding agent says so.
    const struct lb_tool_details_t *details;
} lb_interrupt_t;

// Why a run failed.
typedef struct lb_agent_error_t {
    // The service's error code, or 0.
    int32_t code;
    // The cause.
    const char *message;
} lb_agent_error_t;

// The outcome of a run.
typedef struct lb_conversation_response_t {
    // Addresses the chat in follow-up questions.
    const char *chat_uid;
    // Identifies this round.
    const char *message_id;
    // How the run ended.
    enum lb_conversation_status_t status;
    // The whole answer. If "", the streamed text stands.
    const char *answer;
    // The sources that the answer cites.
    const struct lb_reference_t *references;
    size_t num_references;
    // Questions that the user might ask next.
    const char *const *further_questions;
    size_t num_further_questions;
    // How long the run took, in seconds.
    double elapsed_time;
    // What the run waits for; set only if it was interrupted.
    const struct lb_interrupt_t *interrupt;
    // Why the run failed; set only if it did.
    const struct lb_agent_error_t *error;
} lb_conversation_response_t;

// A chat, as the list shows it.
typedef struct lb_chat_summary_t {
    // Addresses the chat: the `chat_uid` of other calls.
    const char *uid;
    // The chat's number.
    const char *id;
    // Its title.
    const char *name;
    // The agent that it is held with: the `agent_id` of other calls.
    const char *agent_uid;
    // That agent's name.
    const char *agent_name;
    // Whether it has a message that the user has not seen.
    bool has_unread;
    // When it began, in Unix seconds.
    int64_t created_at;
    // When it last changed, in Unix seconds.
    int64_t updated_at;
} lb_chat_summary_t;

// One page of chats.
typedef struct lb_chats_response_t {
    // The chats on this page.
    const struct lb_chat_summary_t *const *chats;
    size_t num_chats;
    // Whether the page is full. The service gives no total, so the next one may yet be empty.
    bool has_more;
} lb_chats_response_t;

// A stretch of the answer, in UTF-8 bytes.
typedef struct lb_answer_span_t {
    // Its first byte.
    uint64_t start;
    // The byte after its last.
    uint64_t end;
} lb_answer_span_t;

// A source that the answer cites: a Longbridge reference, or a provider's citations of one page.
typedef struct lb_source_t {
    // The number by which the answer cites it.
    int32_t index;
    // The class of source, such as "NewsArticle".
    const char *ref_type;
    // Identifies it within that class.
    const char *id;
    // Its title. News flashes have none, so show `description` then.
    const char *title;
    // Its address.
    const char *url;
    // Its summary.
    const char *description;
    // Who published it.
    const char *publisher;
    // The stretches of the answer that rest on it, where a provider says so.
    const struct lb_answer_span_t *const *spans;
    size_t num_spans;
} lb_source_t;

// A piece of the answer, with its markup read.
typedef struct lb_answer_part_t {
    // Says which of the other members are set.
    enum lb_answer_part_kind_t kind;
    // The text; a security's name; or a citation's marker as it was written.
    const char *text;
    // A citation's number.
    int32_t index;
    // A citation's source, without its spans; set only if the run has named it.
    const struct lb_source_t *source;
    // A security's symbol, such as "TSLA.US"; "" if the answer gives none.
    const char *symbol;
    // A chart, as JSON.
    const char *chart_json;
    // A widget's address, which starts with "widget://".
    const char *url;
    // Where it starts in `answer`, in UTF-8 bytes, with its markup.
    uint64_t start;
    // Where it ends there. The next part starts at this byte.
    uint64_t end;
} lb_answer_part_t;

// One thing to ask the user before a run can go on.
typedef struct lb_open_question_t {
    // How it is answered.
    enum lb_open_question_kind_t kind;
    // The key to answer under.
    const char *key;
    // The question; for an authorization, what the provider asks, if anything.
    const char *question;
    // The choices; none for a free answer.
    const struct lb_question_option_t *options;
    size_t num_options;
    // Whether several may be chosen.
    bool multi_select;
    // The service's word for what is needed.
    const char *interaction_type;
    // The tool that waits.
    const char *tool_name;
    // The arguments that it would run with, as JSON; "" for a question.
    const char *tool_args_json;
} lb_open_question_t;

// One piece of a stored message.
typedef struct lb_chat_chunk_t {
    // "text" for the answer, "process" for reasoning, "tool_use" or "interrupt".
    const char *chunk_type;
    // The text. For the last two types it is JSON.
    const char *content;
    // The service's number for it.
    int64_t index;
    // When it began, in Unix seconds.
    int64_t started_at;
    // When it ended, in Unix seconds.
    int64_t stopped_at;
} lb_chat_chunk_t;

// A question, or the run that answers it.
typedef struct lb_chat_message_t {
    // Identifies it: the `message_id` with which to attach or continue.
    const char *id;
    // Who wrote it.
    enum lb_chat_sender_t sender;
    // Where the run stands. Unless it succeeded, the text may be partial.
    enum lb_transcript_status_t status;
    // The question, or the answer with its markup.
    const char *text;
    // The answer as parts to draw; none for a question.
    const struct lb_answer_part_t *const *parts;
    size_t num_parts;
    // The sources that the answer cites.
    const struct lb_source_t *const *sources;
    size_t num_sources;
    // Questions that the user might ask next.
    const char *const *further_questions;
    size_t num_further_questions;
    // What the run waits for; set only if it can still be answered, as the chat's last message can.
    const struct lb_interrupt_t *interrupt;
    // The same as a list of things to ask.
    const struct lb_open_question_t *const *open_questions;
    size_t num_open_questions;
    // The message that it follows; "" for the first.
    const char *parent_message_id;
    // The agent that was asked.
    const char *agent_uid;
    // The run's `workflow_run_id`.
    const char *run_id;
    // The service's code for a failure, or 0.
    int32_t error_code;
    // How long the agent reasoned, in seconds.
    double thinking_seconds;
    // When it was written, in Unix seconds.
    int64_t created_at;
    // All that the service kept of it, in order: its text, and also its reasoning and its tool calls.
    const struct lb_chat_chunk_t *const *chunks;
    size_t num_chunks;
    // The message as it was sent.
    const char *raw_json;
} lb_chat_message_t;

// A chat with its messages.
typedef struct lb_chat_t {
    // Addresses the chat.
    const char *uid;
    // The chat's number.
    const char *id;
    // Its title.
    const char *name;
    // Its messages, in the service's order.
    const struct lb_chat_message_t *const *messages;
    size_t num_messages;
    // What a follow-up question passes under this name: the last run that succeeded; "" if none did.
    const char *parent_message_id;
} lb_chat_t;

// A newly registered OAuth client. Keep it, rather than register on each start.
typedef struct lb_client_registration_t {
    // The id with which to sign in.
    const char *client_id;
    // The secret with which the registration can be changed or deleted.
    const char *registration_access_token;
    // Where that is done.
    const char *registration_client_uri;
} lb_client_registration_t;

// One model that a provider has.
typedef struct lb_listed_model_t {
    // What to give a history as its model.
    const char *id;
    // What to show. It is the id where the provider has no other name.
    const char *name;
    // All that the provider says of it, as JSON.
    const char *data_json;
} lb_listed_model_t;

// The models that a provider has.
typedef struct lb_models_response_t {
    // In the provider's order.
    const struct lb_listed_model_t *const *models;
    size_t num_models;
} lb_models_response_t;

// An earlier session of a coding agent.
typedef struct lb_acp_session_t {
    // What to load it by.
    const char *id;
    // The folder that it worked in.
    const char *folder;
    // Its title; "" if it has none.
    const char *title;
    // When it last changed, in ISO 8601; "" if the agent does not say.
    const char *updated_at;
} lb_acp_session_t;

// A coding agent's earlier sessions in the host's folder.
typedef struct lb_acp_sessions_t {
    // In the agent's order.
    const struct lb_acp_session_t *const *sessions;
    size_t num_sessions;
} lb_acp_sessions_t;

// What a call came to. Exactly one member is not NULL, but none after a sign-out that worked.
typedef struct lb_reply_t {
    // Why the call failed. A run that failed on the server is in `conversation` instead.
    const struct lb_stream_error_t *error;
    // The reply of `lb_client_workspaces`.
    const struct lb_workspaces_response_t *workspaces;
    // The reply of the two calls that list agents.
    const struct lb_agents_response_t *agents;
    // The outcome of a conversation.
    const struct lb_conversation_response_t *conversation;
    // The sign-in that `lb_client_oauth_builder_build` made.
    const struct lb_client_oauth_t *oauth;
    // The reply of `lb_client_chats`.
    const struct lb_chats_response_t *chats;
    // The reply of `lb_client_chat`.
    const struct lb_chat_t *chat;
    // The reply of `lb_client_oauth_builder_register`.
    const struct lb_client_registration_t *registration;
    // The reply of `lb_provider_models`.
    const struct lb_models_response_t *models;
    // The reply of `lb_acp_connect`, and of each call that changes a coding agent.
    const struct lb_acp_state_t *acp_state;
    // The reply of `lb_acp_sessions`.
    const struct lb_acp_sessions_t *acp_sessions;
} lb_reply_t;

// Runs exactly once for each call, after every other callback of that call. `reply` is lent until
// it returns, and for as long as the call's handle is not freed.
//
// It runs on a library thread. Where there is none, the call fails at once, and this runs on the
// calling thread before the call's function returns: if the system gives no thread, in the child
// of a `fork`, and after `lb_client_shutdown`. Once the process is exiting, it does not run.
typedef void (*lb_done_callback_t)(const struct lb_reply_t *reply, void *user_data);

// Says what a call is doing now, and how many milliseconds it waits before its next try. It runs on
// a library thread, in turn with the call's other callbacks, and never after `done`.
typedef void (*lb_activity_callback_t)(enum lb_call_activity_t activity, uint64_t wait_ms, void *user_data);

// A round of the chat opened.
typedef struct lb_chat_started_payload_t {
    // Addresses the chat in follow-up questions.
    const char *chat_uid;
    // The chat's number.
    int64_t chat_id;
    // Identifies this round.
    const char *message_id;
    // Detail of a failure to start.
    const char *error;
    // That failure, worded for the user.
    const char *error_message;
    // Whether the answer is known to have none of Longbridge's markers, since it is another agent's.
    bool is_plain_text;
} lb_chat_started_payload_t;

// What a run was given.
typedef struct lb_workflow_started_inputs_t {
    // The chat's number.
    int64_t chat_id;
    // Addresses the chat in follow-up questions.
    const char *chat_uid;
    // Identifies this round.
    const char *message_id;
    // The user's question.
    const char *query;
} lb_workflow_started_inputs_t;

// The run began. A resumed run does not repeat this.
typedef struct lb_workflow_started_payload_t {
    // Whether the answer comes from a cache.
    bool hit_cache;
    // What the run was given.
    const struct lb_workflow_started_inputs_t *inputs;
    // When it began, in Unix seconds.
    int64_t started_at;
    // The workflow that runs.
    int64_t workflow_id;
} lb_workflow_started_payload_t;

// A fragment of the answer or of the reasoning.
typedef struct lb_message_payload_t {
    // The fragment, to append to those before it.
    const char *text;
    // "answer" or "" for the answer; "think" or "process" for reasoning.
    const char *message_type;
    // Fragments with one key form a block.
    const char *key;
    // When it was written, in Unix seconds.
    int64_t started_at;
    // The stage that it belongs to, such as "think".
    const char *stage;
    // If set on reasoning, the message announces a stage with this title.
    const char *stage_title;
    // The title to show once the stage is over.
    const char *stage_finished_title;
    // Data that comes with the fragment, as JSON.
    const char *outputs_json;
} lb_message_payload_t;

// The reasoning phase began.
typedef struct lb_thinking_started_payload_t {
    // When it began, in Unix seconds.
    int64_t started_at;
} lb_thinking_started_payload_t;

// The reasoning phase is over.
typedef struct lb_thinking_finished_payload_t {
    // When it ended, in Unix seconds.
    int64_t finished_at;
    // How long it took, in whole seconds.
    int32_t elapsed_time;
} lb_thinking_finished_payload_t;

// A tool call began.
typedef struct lb_node_tool_use_started_payload_t {
    // Pairs this event with the call's end.
    const char *tool_use_id;
    // The tool's name in the user's language.
    const char *tool_name;
    // The tool's stable name.
    const char *tool_func_name;
    // The arguments, usually as JSON.
    const char *tool_args;
    // A line that tells the user what is going on.
    const char *tips;
    // Short labels to show beside that line.
    const char *const *tip_chips;
    size_t num_tip_chips;
    // Calls of one iteration run in parallel.
    int32_t iteration;
    // When it began, in Unix seconds.
    int64_t started_at;
    // For a call that the model leaves to your program, its place among the turn's, counted from 1.
    // 0 where the server runs it, as Longbridge always does.
    uint32_t call_number;
    // What the call does; set only if a coding agent says so.
    const struct lb_tool_details_t *details;
} lb_node_tool_use_started_payload_t;

// What a tool call gave.
typedef struct lb_node_tool_use_outputs_t {
    // The sources that it found.
    const struct lb_reference_t *references;
    size_t num_references;
    // The sites of those sources.
    const char *const *reference_domains;
    size_t num_reference_domains;
    // What it looked up.
    const char *query;
    // The result as text.
    const char *text;
    // The arguments that it ran with, as JSON.
    const char *tool_args_json;
    // The result as JSON.
    const char *data_json;
} lb_node_tool_use_outputs_t;

// A tool call ended.
typedef struct lb_node_tool_use_finished_payload_t {
    // Pairs this event with the call's start.
    const char *tool_use_id;
    // "succeeded" or "failed".
    const char *status;
    // Why it failed.
    const char *error;
    // How long it took, in seconds.
    double elapsed_time;
    // When it began, in Unix seconds.
    int64_t started_at;
    // The tool's name in the user's language.
    const char *tool_name;
    // The tool's stable name.
    const char *tool_func_name;
    // The arguments, usually as JSON.
    const char *tool_args;
    // The service's class of tool.
    const char *tool_type;
    // A line that tells the user what was done.
    const char *tips;
    // Short labels to show beside that line.
    const char *const *tip_chips;
    size_t num_tip_chips;
    // Calls of one iteration run in parallel.
    int32_t iteration;
    // Whether it ran during the reasoning phase.
    bool is_thinking;
    // What it gave.
    const struct lb_node_tool_use_outputs_t *outputs;
    // What the call does; set only if a coding agent says so.
    const struct lb_tool_details_t *details;
} lb_node_tool_use_finished_payload_t;

// The agent gave a task to a subagent.
typedef struct lb_subagent_started_payload_t {
    // The workflow node that spawned it.
    const char *node_id;
    // Pairs this event with the subagent's progress and end.
    const char *tool_use_id;
    // When it began, in Unix seconds.
    int64_t started_at;
    // The task in short.
    const char *goal;
    // The task in full.
    const char *prompt;
    // Identifies the subagent.
    const char *subagent_id;
    // The tools that it may use, as a JSON list; "[]" for none.
    const char *tools_json;
} lb_subagent_started_payload_t;

// A subagent called one of its tools.
typedef struct lb_subagent_progress_payload_t {
    // The workflow node that spawned the subagent.
    const char *node_id;
    // The subagent's `tool_use_id`.
    const char *parent_tool_call_id;
    // The tool that it called.
    const char *subagent_tool_name;
    // That call's arguments, usually as JSON.
    const char *subagent_tool_args;
    // That call's status: "running", "succeeded" or "failed".
    const char *subagent_status;
    // How long that call took, in milliseconds.
    int64_t subagent_duration_ms;
    // The subagent's own iteration.
    int32_t subagent_iteration;
    // When that call began, in Unix seconds.
    int64_t started_at;
} lb_subagent_progress_payload_t;

// What a subagent gave.
typedef struct lb_subagent_outputs_t {
    // Its task in short.
    const char *goal;
    // Its answer.
    const char *result;
    // The tool calls that it made, as JSON.
    const char *subagent_tools_json;
} lb_subagent_outputs_t;

// A subagent ended.
typedef struct lb_subagent_finished_payload_t {
    // The workflow node that spawned it.
    const char *node_id;
    // Pairs this event with the subagent's start.
    const char *tool_use_id;
    // "succeeded" or "failed".
    const char *status;
    // When it began, in Unix seconds.
    int64_t started_at;
    // How long it took, in seconds.
    double elapsed_time;
    // Why it failed.
    const char *error;
    // What it gave.
    const struct lb_subagent_outputs_t *outputs;
} lb_subagent_finished_payload_t;

// The agent called another agent as a tool.
typedef struct lb_agent_tool_started_payload_t {
    // The workflow node that calls.
    const char *node_id;
    // Pairs this event with the call's progress and end.
    const char *tool_use_id;
    // The other agent's stable name.
    const char *agent_tool_name;
    // A heading for the call.
    const char *title;
    // When it began, in Unix seconds.
    int64_t started_at;
    // The arguments, usually as JSON.
    const char *tool_args;
    // The other agent's name in the user's language.
    const char *tool_name;
    // A line that tells the user what is going on.
    const char *tips;
    // Short labels to show beside that line.
    const char *const *tip_chips;
    size_t num_tip_chips;
    // Whether it runs during the reasoning phase.
    bool is_thinking;
} lb_agent_tool_started_payload_t;

// A delegated agent called one of its tools.
typedef struct lb_agent_tool_progress_payload_t {
    // The workflow node that called the agent.
    const char *node_id;
    // The delegated agent's `tool_use_id`.
    const char *parent_tool_call_id;
    // The delegated agent's stable name.
    const char *agent_tool_name;
    // The tool that it called.
    const char *inner_tool_name;
    // That call's arguments, usually as JSON.
    const char *inner_tool_args;
    // That call's status: "running", "succeeded" or "failed".
    const char *status;
    // How long that call took, in milliseconds.
    int64_t duration_ms;
    // When that call began, in Unix seconds.
    int64_t started_at;
    // Whether it runs during the reasoning phase.
    bool is_thinking;
} lb_agent_tool_progress_payload_t;

// A delegated agent ended.
typedef struct lb_agent_tool_finished_payload_t {
    // The workflow node that called it.
    const char *node_id;
    // Pairs this event with the call's start.
    const char *tool_use_id;
    // The delegated agent's stable name.
    const char *agent_tool_name;
    // "succeeded" or "failed".
    const char *status;
    // When it began, in Unix seconds.
    int64_t started_at;
    // How long it took, in seconds.
    double elapsed_time;
    // Why it failed.
    const char *error;
    // The arguments, usually as JSON.
    const char *tool_args;
    // What it gave, as JSON.
    const char *outputs_json;
    // The service's class of tool.
    const char *tool_type;
    // A line that tells the user what was done.
    const char *tips;
    // Short labels to show beside that line.
    const char *const *tip_chips;
    size_t num_tip_chips;
    // Whether it ran during the reasoning phase.
    bool is_thinking;
} lb_agent_tool_finished_payload_t;

// The service hid sensitive parts of the question.
typedef struct lb_query_masked_payload_t {
    // The question as it was asked.
    const char *raw_query;
    // What to show in its place.
    const char *masked_query;
} lb_query_masked_payload_t;

// The agent made or changed its plan.
typedef struct lb_plan_changed_payload_t {
    // The workflow node that plans.
    const char *node_id;
    // When the plan changed, in Unix seconds.
    int64_t started_at;
    // The plan, as JSON of no fixed shape.
    const char *outputs_json;
    // The tool that changed it.
    const char *tool_name;
} lb_plan_changed_payload_t;

// The service began to compress the chat's history.
typedef struct lb_context_compress_started_payload_t {
    // When it began, as an RFC 3339 time.
    const char *started_at;
    // What is being compressed, as JSON.
    const char *inputs_json;
} lb_context_compress_started_payload_t;

// The chat's history was compressed.
typedef struct lb_context_compress_finished_payload_t {
    // When it was done, as an RFC 3339 time.
    const char *created_at;
    // What was compressed, as JSON.
    const char *inputs_json;
    // What came of it, as JSON.
    const char *outputs_json;
} lb_context_compress_finished_payload_t;

// The round is over. The outcome may still follow.
typedef struct lb_chat_finished_payload_t {
    // The chat's number.
    int64_t chat_id;
    // Addresses the chat in follow-up questions.
    const char *chat_uid;
    // Identifies this round.
    const char *message_id;
    // Detail of a failure.
    const char *error;
    // That failure, worded for the user. No other event may have it.
    const char *error_message;
} lb_chat_finished_payload_t;

// The chat got a title, before or after the outcome.
typedef struct lb_chat_title_updated_payload_t {
    // The chat's number.
    int64_t chat_id;
    // Addresses the chat in follow-up questions.
    const char *chat_uid;
    // Where the title comes from, such as "ai_generated".
    const char *source;
    // The title.
    const char *title;
    // When it was set, in Unix seconds.
    int64_t updated_at;
} lb_chat_title_updated_payload_t;

// One event of a run, in the Longbridge model. Only the member that `kind` names is not NULL;
// a ping sets none, and `other` sets the last two.
//
// Only the library makes one. It is yours until `lb_conversation_stream_event_free`: it owns all that
// it points to, outlives its decoder, never changes, and may be read or freed on any thread.
typedef struct lb_conversation_stream_event_t {
    // Says which of the other members is set.
    enum lb_conversation_stream_event_type_t kind;
    // A round of the chat opened.
    const struct lb_chat_started_payload_t *chat_started;
    // The run began.
    const struct lb_workflow_started_payload_t *workflow_started;
    // A fragment of the answer or of the reasoning.
    const struct lb_message_payload_t *message;
    // The reasoning phase began.
    const struct lb_thinking_started_payload_t *thinking_started;
    // The reasoning phase is over.
    const struct lb_thinking_finished_payload_t *thinking_finished;
    // A tool call began.
    const struct lb_node_tool_use_started_payload_t *node_tool_use_started;
    // A tool call ended.
    const struct lb_node_tool_use_finished_payload_t *node_tool_use_finished;
    // The agent gave a task to a subagent.
    const struct lb_subagent_started_payload_t *subagent_started;
    // A subagent called one of its tools.
    const struct lb_subagent_progress_payload_t *subagent_progress;
    // A subagent ended.
    const struct lb_subagent_finished_payload_t *subagent_finished;
    // The agent called another agent as a tool.
    const struct lb_agent_tool_started_payload_t *agent_tool_started;
    // A delegated agent called one of its tools.
    const struct lb_agent_tool_progress_payload_t *agent_tool_progress;
    // A delegated agent ended.
    const struct lb_agent_tool_finished_payload_t *agent_tool_finished;
    // The outcome of a run that paused for the user's answers.
    const struct lb_conversation_response_t *human_interaction_required;
    // The service hid sensitive parts of the question.
    const struct lb_query_masked_payload_t *query_masked;
    // The agent made or changed its plan.
    const struct lb_plan_changed_payload_t *plan_changed;
    // The service began to compress the chat's history.
    const struct lb_context_compress_started_payload_t *context_compress_started;
    // The chat's history was compressed.
    const struct lb_context_compress_finished_payload_t *context_compress_finished;
    // The round is over. The outcome may still follow.
    const struct lb_chat_finished_payload_t *chat_finished;
    // The outcome of a run that succeeded, failed or was stopped.
    const struct lb_conversation_response_t *workflow_finished;
    // The chat got a title.
    const struct lb_chat_title_updated_payload_t *chat_title_updated;
    // The name of an event of any other kind.
    const char *other_event;
    // That event's `data`, as JSON; "" if it has none.
    const char *other_json;
} lb_conversation_stream_event_t;

// Gets each event of a run in turn, on a library thread; the download waits for it.
//
// Either `event` is set, and is the callback's to free, or `bad_frame` is, and is lent until it
// returns. `call` is lent too, so that the callback can cancel. See `LB_STREAM_RESTARTED_EVENT` too.
typedef void (*lb_event_callback_t)(struct lb_conversation_stream_event_t *event,
                                    const struct lb_stream_error_t *bad_frame,
                                    const struct lb_call_t *call,
                                    void *user_data);

// Takes one line of the log, which is lent. It runs on any thread, but never on two at once. It must not
// block, or call the library.
typedef void (*lb_log_callback_t)(enum lb_log_level_t level, const char *line, void *user_data);

// Shows the user the page at `url`, which is lent until it returns. It runs on a library thread.
// `call` is lent too, so that it can cancel.
typedef void (*lb_open_url_callback_t)(const char *url, const struct lb_call_t *call, void *user_data);

// What to show a user who signs in on another machine.
typedef struct lb_device_code_t {
    // The page to visit.
    const char *verification_uri;
    // The code to enter there.
    const char *user_code;
    // The page with the code filled in, as for a QR code; "" if the service has none.
    const char *verification_uri_complete;
    // For how many seconds the code works.
    uint64_t expires_in;
} lb_device_code_t;

// Shows the user the page and the code for a sign-in on another machine. It runs on a library thread.
// `code` is lent until it returns, and so is `call`, so that it can cancel.
typedef void (*lb_device_code_callback_t)(const struct lb_device_code_t *code,
                                          const struct lb_call_t *call,
                                          void *user_data);

// Gives the key for the next request, or NULL to fail it with the cause `auth`. `was_refused` says that the service
// has just refused the last key. It runs on a library thread, never on two at once, and may block. The text must
// last until the callback next runs. One that is running outlives a cancel or a free, so free its data in `release`.
typedef const char *(*lb_key_callback_t)(bool was_refused, void *user_data);

// A file, as bytes or by its URL.
typedef struct lb_message_file_t {
    // Its type, such as "application/pdf". For an image at a URL it may be only "image/*".
    const char *mime_type;
    // Its name; "" if it has none.
    const char *name;
    // Its bytes in base64; "" if it is at a URL.
    const char *base64;
    // Where it is; "" if it came as bytes.
    const char *url;
} lb_message_file_t;

// One part of a message.
typedef struct lb_message_part_t {
    // Says which of the other members are set.
    enum lb_message_part_kind_t kind;
    // The text, the reasoning, or the text of a result.
    const char *text;
    // The file.
    const struct lb_message_file_t *file;
    // The call, with the id that it has in the history.
    const struct lb_tool_call_t *call;
    // The files of a result.
    const struct lb_message_file_t *const *files;
    size_t num_files;
    // Whether the result says that the tool failed.
    bool is_error;
} lb_message_part_t;

// One message of a history.
typedef struct lb_history_message_t {
    // Who wrote it.
    enum lb_history_role_t role;
    // Its parts in order. The results of a turn's calls come last.
    const struct lb_message_part_t *const *parts;
    size_t num_parts;
    // Whether the next request has it. If not, it is only there to be read.
    bool is_sent;
    // The provider that a turn came from; "" if that is not known.
    const char *provider;
    // The model that made a turn; "" if that is not known.
    const char *model;
    // What a turn used and cost.
    const struct lb_usage_t *usage;
    // Why a turn ended. It is `cancelled` for one that the user stopped.
    enum lb_stop_reason_t stop_reason;
    // The provider's own word for that.
    const char *raw_stop_reason;
    // The program's own JSON on this message; "" if it set none.
    const char *data_json;
    // Whether the view's `summary` is sent in its place.
    bool is_summarised;
} lb_history_message_t;

// A tool that a history offers.
typedef struct lb_history_tool_t {
    // What the model calls it.
    const char *name;
    // What it does.
    const char *description;
    // The JSON Schema of its arguments; "" if a request that was read had none.
    const char *schema_json;
} lb_history_tool_t;

// The options of a history. What is 0 or "" is not set.
typedef struct lb_history_options_t {
    // How many tokens a reply may have.
    uint32_t max_tokens;
    // Whether `temperature` is set, since it may be 0.
    bool has_temperature;
    // How freely the model picks its words.
    double temperature;
    // Whether `top_p` is set.
    bool has_top_p;
    // The share of likely tokens that the model picks from.
    double top_p;
    // The texts at which the model stops.
    const char *const *stop_sequences;
    size_t num_stop_sequences;
    // How hard the model should think.
    enum lb_effort_t effort;
    // How many tokens it may think for.
    uint32_t thinking_budget;
    // Whether it must call a tool.
    enum lb_tool_choice_t tool_choice;
    // The tool of a named choice.
    const char *chosen_tool;
    // Whether one turn may have several calls.
    bool allows_parallel_calls;
    // The JSON Schema that the answer must fit.
    const char *output_schema_json;
    // False if the request that was read wants its reply in one piece.
    bool is_streamed;
} lb_history_options_t;

// What a history holds.
typedef struct lb_history_view_t {
    // The messages, oldest first. A turn that is still streaming is not among them.
    const struct lb_history_message_t *const *messages;
    size_t num_messages;
    // The model that requests name.
    const char *model;
    // The system prompt.
    const char *instructions;
    // What is sent in place of the oldest exchanges; "" if nothing is.
    const char *summary;
    // What all turns have used and cost, also those that failed or were dropped.
    const struct lb_usage_t *usage;
    // The program's own JSON on the chat; "" if it set none.
    const char *data_json;
    // The tools that it offers, without those that only one provider has.
    const struct lb_history_tool_t *const *tools;
    size_t num_tools;
    // What its requests ask for.
    const struct lb_history_options_t *options;
} lb_history_view_t;

// One header of a request.
typedef struct lb_request_header_t {
    // Its name, in lower case.
    const char *name;
    // Its value, which may be the key.
    const char *value;
} lb_request_header_t;

// What to post, for a program that has its own HTTP. Follow no redirect, since that would carry the key elsewhere.
typedef struct lb_provider_request_t {
    // Where to.
    const char *url;
    // The headers.
    const struct lb_request_header_t *const *headers;
    size_t num_headers;
    // The body.
    const char *body;
    // The dialect of the reply.
    enum lb_dialect_t dialect;
} lb_provider_request_t;

// Says that a stream has something new. It runs on a library thread and must not block: post a
// message to your loop. Where there is no library thread (see `lb_done_callback_t`), it runs once,
// inside `lb_event_stream_set_waker`.
typedef void (*lb_wake_callback_t)(void *user_data);

// Is given a job. It is yours, on any thread, until `lb_job_finish` or `lb_job_delegate` takes it.
typedef void (*lb_job_callback_t)(struct lb_job_t *job, void *user_data);

// Is given a request to answer. It runs inside a pull, and must not block. The reply is yours, on any thread,
// until `lb_model_reply_finish` or `lb_model_reply_fail` takes it.
typedef void (*lb_model_reply_callback_t)(struct lb_model_reply_t *reply, void *user_data);

// Runs a tool, inside `lb_event_stream_next_agent_event` and on its thread. `call` is lent. It gives an output from
// `lb_tool_output_new`, which the library frees, or NULL if the tool failed.
typedef struct lb_tool_output_t *(*lb_tool_callback_t)(const struct lb_tool_call_t *call, void *user_data);

// A tool call, a subagent or a delegated agent.
typedef struct lb_step_t {
    // Which of the three it is.
    enum lb_step_kind_t kind;
    // Where it stands.
    enum lb_step_status_t status;
    // Its `tool_use_id`; "" for a child step.
    const char *id;
    // The tool's stable name.
    const char *name;
    // What to call it on screen; at least its name.
    const char *title;
    // Its arguments, usually as JSON; for a subagent, its prompt.
    const char *arguments;
    // How long it took, in seconds; 0 where the source does not say.
    double elapsed_time;
    // What it gave, as text or JSON.
    const char *result;
    // Why it failed.
    const char *error;
    // The tool calls that a subagent or delegated agent made.
    const struct lb_step_t *const *children;
    size_t num_children;
    // What the call does; set only if a coding agent says so.
    const struct lb_tool_details_t *details;
    // What it last said of how far it has come; "" once it has ended.
    const char *progress;
} lb_step_t;

// All that there is to draw of a run.
typedef struct lb_transcript_view_t {
    // Where the run stands.
    enum lb_transcript_status_t status;
    // Addresses the chat in follow-up questions.
    const char *chat_uid;
    // Identifies this round.
    const char *message_id;
    // The chat's title.
    const char *title;
    // The question to show: as it was asked, or masked.
    const char *query;
    // The masked question, if the service masked it.
    const char *masked_query;
    // The answer so far.
    const char *answer;
    // The length of `answer` in bytes.
    size_t answer_len;
    // The reasoning so far: a live preview, which is not saved.
    const char *reasoning;
    // The length of `reasoning` in bytes.
    size_t reasoning_len;
    // Whether the reasoning phase is under way.
    bool is_thinking;
    // The stage that was last announced.
    const char *stage_title;
    // The steps, in the order in which they appeared.
    const struct lb_step_t *const *steps;
    size_t num_steps;
    // The latest plan, as JSON of no fixed shape.
    const char *plan_json;
    // The sources that the answer cites.
    const struct lb_source_t *const *sources;
    size_t num_sources;
    // Questions that the user might ask next.
    const char *const *further_questions;
    size_t num_further_questions;
    // What an interrupted run waits for.
    const struct lb_open_question_t *const *open_questions;
    size_t num_open_questions;
    // The tokens of all turns so far.
    const struct lb_usage_t *usage;
    // Blocks to send back to the model. They are saved, and never shown.
    const struct lb_reasoning_block_t *reasoning_blocks;
    size_t num_reasoning_blocks;
    // How long the run took, in seconds; 0 where the source does not say.
    double elapsed_time;
    // How many frames were skipped.
    uint64_t bad_frames;
    // The error that the run reported; set only if it did.
    const struct lb_agent_error_t *error;
    // The answer so far as typed parts. A marker that is only half there is held back.
    const struct lb_answer_part_t *const *parts;
    size_t num_parts;
    // The parent of a follow-up question: this chat's last run that succeeded; "" if none did.
    const char *parent_message_id;
    // The images and other files that the model made.
    const struct lb_media_payload_t *const *files;
    size_t num_files;
    // The tasks of the latest plan, where it is a list of them, as a coding agent's is.
    const struct lb_plan_entry_t *const *plan_entries;
    size_t num_plan_entries;
} lb_transcript_view_t;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The version of the library that is loaded, as "MAJOR.MINOR.PATCH". The text is static.
const char *lb_stream_version(void);

// Frees any string that the library gave as `char *`. You may have changed or shortened it.
void lb_string_free(char *string);

// Frees an event, and all that it points to.
void lb_agent_event_free(struct lb_agent_event_t *event);

// An equal event, which the caller frees too. NULL if `event` is NULL.
struct lb_agent_event_t *lb_agent_event_clone(const struct lb_agent_event_t *event);

// The frame that caused the event, as it was sent; "" if no JSON did. The event owns it.
const char *lb_agent_event_raw_json(const struct lb_agent_event_t *event);

// The envelope's `workflow_run_id`; "" where there is none. The event owns it.
const char *lb_agent_event_run_id(const struct lb_agent_event_t *event);

// Whether the run reported its end with this event. Events may still follow.
bool lb_agent_event_ends_run(const struct lb_agent_event_t *event);

// The event as one line of JSON. Free it with `lb_string_free`. NULL if `event` is NULL.
char *lb_agent_event_to_json(const struct lb_agent_event_t *event);

// Reads one event in its JSON form, without a decoder.
//
// The caller frees `*out`; or on failure `*error`, unless `error` is NULL.
enum lb_stream_status_t lb_agent_event_from_json(const char *json,
                                                 size_t len,
                                                 struct lb_agent_event_t **out,
                                                 struct lb_stream_error_t **error);

// A kind's name in JSON; "" for an unknown number. The text is static.
const char *lb_agent_event_kind_name(uint32_t kind);

// Starts a coding agent that speaks ACP, for one session in the folder `cwd`, which may be NULL for the host's own.
// `argv` ends in NULL, and no shell reads it. Of the host's environment the agent gets only a small safe set.
//
// It fails only if the program cannot be started. A handshake that fails is the first prompt's `error`.
// Any thread may use the handle.
enum lb_stream_status_t lb_acp_start(const char *const *argv,
                                     const char *cwd,
                                     struct lb_acp_t **out,
                                     struct lb_stream_error_t **error);

// The same with these variables too, in a list that ends in NULL. Each is `NAME=VALUE`, or `NAME` to pass the host's
// own on, or `*` to pass on all. Any program gets the path, the home, the user, the locale and the like.
enum lb_stream_status_t lb_acp_start_with_environment(const char *const *argv,
                                                      const char *cwd,
                                                      const char *const *environment,
                                                      struct lb_acp_t **out,
                                                      struct lb_stream_error_t **error);

// Frees the handle. With the last of it and its streams, the program's input is closed. This does not wait: in the
// background the program is asked to end after 1 s, and after 4 s it is killed with its process group or job.
void lb_acp_free(struct lb_acp_t *acp);

// Goes on with an earlier session, whose id was the `chat_uid` of its `turn_start`. It is refused once a
// session has been asked for.
enum lb_stream_status_t lb_acp_load_session(const struct lb_acp_t *acp, const char *id);

// Sets how long the agent may take to answer a call, or to end a cancelled prompt. It is 60 s at first.
enum lb_stream_status_t lb_acp_set_timeout(const struct lb_acp_t *acp, uint64_t milliseconds);

// Adds a file to the next prompt, which fails if the agent takes none of that kind. `name` may be NULL.
enum lb_stream_status_t lb_acp_add_file(const struct lb_acp_t *acp,
                                        const char *mime_type,
                                        const void *bytes,
                                        size_t len,
                                        const char *name);

// Adds a link to the next prompt, such as a `file://` URL, which the agent reads itself.
enum lb_stream_status_t lb_acp_add_file_url(const struct lb_acp_t *acp,
                                            const char *mime_type,
                                            const char *url,
                                            const char *name);

// Sends a prompt, once those before it have ended. Pull the events with `lb_event_stream_next_agent_event`, and
// answer each `input_required`. Every failure, a NULL argument too, is the stream's last event.
struct lb_event_stream_t *lb_acp_prompt(struct lb_acp_t *acp,
                                        const char *text);

// Has the agent start this MCP server for its session, which must not have been asked for yet. `argv` and
// `environment`, which may be NULL, are as for `lb_acp_start_with_environment`.
enum lb_stream_status_t lb_acp_add_mcp_program(const struct lb_acp_t *acp,
                                               const char *name,
                                               const char *const *argv,
                                               const char *const *environment);

// The same for a server of streamable HTTP. `headers` is NULL, or a list of "Name: value" that ends in NULL.
enum lb_stream_status_t lb_acp_add_mcp_url(const struct lb_acp_t *acp,
                                           const char *name,
                                           const char *url,
                                           const char *const *headers);

// Lets the agent read files through `read`, so that it sees unsaved buffers. It is refused after the first call or
// prompt. `release`, unless it is NULL, also runs then.
enum lb_stream_status_t lb_acp_set_file_reader(const struct lb_acp_t *acp,
                                               lb_read_file_callback_t read,
                                               void *user_data,
                                               lb_release_callback_t release);

// The same for writing.
enum lb_stream_status_t lb_acp_set_file_writer(const struct lb_acp_t *acp,
                                               lb_write_file_callback_t write,
                                               void *user_data,
                                               lb_release_callback_t release);

// A copy of what the agent has said so far, which is up to date before the event that tells of a change is given.
// Free it with `lb_acp_state_free`. NULL if `acp` is NULL.
struct lb_acp_state_t *lb_acp_state(const struct lb_acp_t *acp);

// Frees what `lb_acp_state` gave.
void lb_acp_state_free(struct lb_acp_state_t *state);

// Shakes hands, which shows how the agent can sign in. Each other call, and a prompt, does so first if need be.
// The reply has `acp_state`. An agent that wants a sign-in gives an error of the kind `SIGN_IN`.
struct lb_call_t *lb_acp_connect(const struct lb_acp_t *acp,
                                 lb_done_callback_t done,
                                 void *user_data);

// Signs in by the id of one of the state's `sign_ins`. The agent may open a browser, so this has no limit of time.
struct lb_call_t *lb_acp_authenticate(const struct lb_acp_t *acp,
                                      const char *id,
                                      lb_done_callback_t done,
                                      void *user_data);

// Opens the session, which shows its modes, models and options. The setters and a prompt do so first if need be.
struct lb_call_t *lb_acp_open_session(const struct lb_acp_t *acp,
                                      lb_done_callback_t done,
                                      void *user_data);

// Chooses one of the state's `modes`, also while a prompt is under way.
struct lb_call_t *lb_acp_set_mode(const struct lb_acp_t *acp,
                                  const char *id,
                                  lb_done_callback_t done,
                                  void *user_data);

// Chooses one of the state's `models`.
struct lb_call_t *lb_acp_set_model(const struct lb_acp_t *acp,
                                   const char *id,
                                   lb_done_callback_t done,
                                   void *user_data);

// Sets one of the state's `options` to the id of one of its choices.
struct lb_call_t *lb_acp_set_option(const struct lb_acp_t *acp,
                                    const char *id,
                                    const char *value,
                                    lb_done_callback_t done,
                                    void *user_data);

// Lists the agent's earlier sessions in its folder, through all the pages. The reply has `acp_sessions`.
struct lb_call_t *lb_acp_sessions(const struct lb_acp_t *acp, lb_done_callback_t done, void *user_data);

// No answers yet to what `interrupt` asks. It is that of an event or reply, or NULL for use with
// `lb_answers_set` alone. Free the answers with `lb_answers_free`.
struct lb_answers_t *lb_answers_new(const struct lb_interrupt_t *interrupt);

// No answers yet to the open questions of a transcript. NULL if `transcript` is NULL.
struct lb_answers_t *lb_answers_from_transcript(const struct lb_transcript_t *transcript);

// Frees answers. A call that was given them has its own copy.
void lb_answers_free(struct lb_answers_t *answers);

// What to ask the user: `*count` questions, lent until `lb_answers_free`.
const struct lb_open_question_t *const *lb_answers_questions(const struct lb_answers_t *answers,
                                                             size_t *count);

// Answers the question at `index` with option labels or free text. It is refused for another kind
// of question, for no choice, and for several without `multi_select`.
enum lb_stream_status_t lb_answers_choose(struct lb_answers_t *answers,
                                          size_t index,
                                          const char *const *choices,
                                          size_t num_choices);

// Passes on the user's yes or no to the authorization at `index`.
enum lb_stream_status_t lb_answers_authorize(struct lb_answers_t *answers, size_t index, bool allowed);

// Sets one answer directly.
enum lb_stream_status_t lb_answers_set(struct lb_answers_t *answers,
                                       const char *key,
                                       const char *question,
                                       const char *answer);

// Stops a call, from any thread or callback, even while the server is silent. No further event
// is delivered, and unless the call had already ended, its reply is a cancellation. The run on
// the server goes on.
enum lb_stream_status_t lb_call_cancel(const struct lb_call_t *call);

// Waits until the call has ended and its `done` callback has returned. A negative time has no limit.
//
// Gives `LB_STREAM_OK` if it has ended, even in failure, and `LB_STREAM_TIMED_OUT` if not. From
// one of the call's own callbacks it is refused. `*reply` is lent until `lb_call_free`; `reply`
// may be NULL.
enum lb_stream_status_t lb_call_wait(const struct lb_call_t *call,
                                     int64_t timeout_ms,
                                     const struct lb_reply_t **reply);

// What the call is doing. `*wait_ms` is the time until its next try; `wait_ms` may be NULL.
enum lb_call_activity_t lb_call_activity(const struct lb_call_t *call, uint64_t *wait_ms);

// Has `on_activity` told of each change of the call's activity, and of the present one unless that
// is normal. A call takes one such callback, and a second is refused.
enum lb_stream_status_t lb_call_on_activity(const struct lb_call_t *call,
                                            lb_activity_callback_t on_activity,
                                            void *user_data);

// Frees the handle, at any time. The call goes on, and its callbacks still run.
void lb_call_free(struct lb_call_t *call);

// Cancels every call of every client, and waits until their `done` callbacks have returned. Call it
// before the program exits, while all that the callbacks use is still there. A negative time has no limit.
//
// After `LB_STREAM_OK`, no callback of those calls runs, and every new call fails until `lb_client_restart`. Handles
// are still yours to free. After `LB_STREAM_TIMED_OUT` a callback may yet run, and you may call it
// again. From inside a callback it is refused.
enum lb_stream_status_t lb_client_shutdown(int64_t timeout_ms);

// Lets calls start again after `lb_client_shutdown`, as a plug-in needs that is loaded for a second time.
// It is refused while a shutdown has not finished. Without one, it does nothing.
enum lb_stream_status_t lb_client_restart(void);

// Lists the account's chats. A `page` of 0 means the first, and a `limit` of 0 means 20.
// `exclude_agent_uids` is sent as it is, and may be NULL. The route is undocumented.
struct lb_call_t *lb_client_chats(const struct lb_client_t *client,
                                  int32_t page,
                                  int32_t limit,
                                  const char *exclude_agent_uids,
                                  lb_done_callback_t done,
                                  void *user_data);

// Reads a chat's messages. The route is undocumented.
struct lb_call_t *lb_client_chat(const struct lb_client_t *client,
                                 const char *chat_uid,
                                 lb_done_callback_t done,
                                 void *user_data);

// Follows a run that another call started, whether it is going, paused or over. `on_event` gets it
// from its beginning, and nothing is asked or billed again. The routes are undocumented.
struct lb_call_t *lb_client_attach_streamed(const struct lb_client_t *client,
                                            const char *agent_id,
                                            const char *chat_uid,
                                            const char *message_id,
                                            lb_event_callback_t on_event,
                                            lb_done_callback_t done,
                                            void *user_data);

// As `lb_client_attach_streamed`, for a program that pulls the events.
struct lb_event_stream_t *lb_client_attach_events(const struct lb_client_t *client,
                                                  const char *agent_id,
                                                  const char *chat_uid,
                                                  const char *message_id);

// Settings that sign each request with an API key. Free them with `lb_client_config_free`.
// A token that starts with "Bearer " is an OAuth token instead, and is sent unsigned.
// NULL if an argument is NULL or not UTF-8.
struct lb_client_config_t *lb_client_config_from_apikey(const char *app_key,
                                                        const char *app_secret,
                                                        const char *access_token);

// The same from `LONGBRIDGE_APP_KEY`, `LONGBRIDGE_APP_SECRET` and `LONGBRIDGE_ACCESS_TOKEN`,
// in the environment or else in a `.env` file.
//
// The caller frees `*out`; or on failure `*error`, unless `error` is NULL.
enum lb_stream_status_t lb_client_config_from_apikey_env(struct lb_client_config_t **out,
                                                         struct lb_stream_error_t **error);

// Settings that use an OAuth token which the program gets by itself, and renews with
// `lb_client_set_bearer_token`.
// NULL if an argument is NULL or not UTF-8.
struct lb_client_config_t *lb_client_config_from_bearer_token(const char *client_id, const char *token);

// Settings that use a sign-in, whose token is refreshed as needed. They keep a share of it, and
// take over its URL, CA file and proxy. NULL if `oauth` is NULL.
struct lb_client_config_t *lb_client_config_from_oauth(const struct lb_client_oauth_t *oauth);

// Frees settings. A client that was made from them has its own copy.
void lb_client_config_free(struct lb_client_config_t *config);

// Sets the service's base URL.
enum lb_stream_status_t lb_client_config_set_http_url(struct lb_client_config_t *config, const char *url);

// Sets the `lb_client_language_t`. The default is English.
enum lb_stream_status_t lb_client_config_set_language(struct lb_client_config_t *config, uint32_t language);

// Trusts the certificates in a PEM file, beside the system's.
enum lb_stream_status_t lb_client_config_set_ca_file(struct lb_client_config_t *config, const char *path);

// Sends every request through a proxy, in place of those that the environment names; "" means none.
// The scheme is `http`, `https`, `socks5`, `socks5h`, `socks4` or `socks4a`, and `user:password@` may
// stand before the host.
enum lb_stream_status_t lb_client_config_set_proxy(struct lb_client_config_t *config, const char *url);

// Sets one `lb_client_timeout_t`.
enum lb_stream_status_t lb_client_config_set_timeout(struct lb_client_config_t *config,
                                                     uint32_t which,
                                                     uint64_t milliseconds);

// Sets how often a request is repeated after a rate limit. The default is 5.
// A failure to connect is retried too, but at most twice.
enum lb_stream_status_t lb_client_config_set_retries(struct lb_client_config_t *config, uint32_t retries);

// Switches the recovery of broken streams, which is on by default.
enum lb_stream_status_t lb_client_config_set_recovery(struct lb_client_config_t *config, bool on);

// Sets how many bytes a reply, or one frame of a stream, may have. The default is 16 MiB.
enum lb_stream_status_t lb_client_config_set_reply_limit(struct lb_client_config_t *config, size_t bytes);

// Appends every request and reply to a file, which `lbstream-replay --recording` plays back.
// It holds what was said, but no credentials.
enum lb_stream_status_t lb_client_config_set_recording(struct lb_client_config_t *config, const char *path);

// A client with a copy of the settings. Free it with `lb_client_free`. It is never NULL: if it
// cannot work, `lb_client_error` says why, and so does each of its calls.
struct lb_client_t *lb_client_new(const struct lb_client_config_t *config);

// Why the client cannot work, such as a bad URL; NULL if it can. The client owns it.
const struct lb_stream_error_t *lb_client_error(const struct lb_client_t *client);

// Frees a client. Its calls go on.
void lb_client_free(struct lb_client_t *client);

// Replaces the token of a client that was made with a bearer token; any other refuses. Calls under
// way use it from their next request on.
enum lb_stream_status_t lb_client_set_bearer_token(const struct lb_client_t *client, const char *token);

// Lists the account's workspaces.
struct lb_call_t *lb_client_workspaces(const struct lb_client_t *client,
                                       lb_done_callback_t done,
                                       void *user_data);

// Lists a workspace's agents. A `page` or `limit` of 0, and a NULL `name`, are left to the service.
struct lb_call_t *lb_client_agents(const struct lb_client_t *client,
                                   const char *workspace_id,
                                   int32_t page,
                                   int32_t limit,
                                   const char *name,
                                   lb_done_callback_t done,
                                   void *user_data);

// Lists the agents that anyone may ask, with the same options.
struct lb_call_t *lb_client_public_agents(const struct lb_client_t *client,
                                          int32_t page,
                                          int32_t limit,
                                          const char *name,
                                          lb_done_callback_t done,
                                          void *user_data);

// Asks a question, and gives only the outcome. `chat_uid` is NULL for a new chat, and
// `parent_message_id` may be NULL. Without a stream, a broken connection cannot be recovered.
struct lb_call_t *lb_client_conversation(const struct lb_client_t *client,
                                         const char *agent_id,
                                         const char *query,
                                         const char *chat_uid,
                                         const char *parent_message_id,
                                         lb_done_callback_t done,
                                         void *user_data);

// Resumes an interrupted run, and gives only the outcome.
struct lb_call_t *lb_client_continue_conversation(const struct lb_client_t *client,
                                                  const char *agent_id,
                                                  const char *chat_uid,
                                                  const char *message_id,
                                                  const struct lb_answers_t *answers,
                                                  lb_done_callback_t done,
                                                  void *user_data);

// Asks a question, and passes each event to `on_event`.
struct lb_call_t *lb_client_conversation_streamed(const struct lb_client_t *client,
                                                  const char *agent_id,
                                                  const char *query,
                                                  const char *chat_uid,
                                                  const char *parent_message_id,
                                                  lb_event_callback_t on_event,
                                                  lb_done_callback_t done,
                                                  void *user_data);

// Resumes an interrupted run, and passes each event to `on_event`.
struct lb_call_t *lb_client_continue_conversation_streamed(const struct lb_client_t *client,
                                                           const char *agent_id,
                                                           const char *chat_uid,
                                                           const char *message_id,
                                                           const struct lb_answers_t *answers,
                                                           lb_event_callback_t on_event,
                                                           lb_done_callback_t done,
                                                           void *user_data);

// Asks a question, for a program that pulls the events. Free the stream with
// `lb_event_stream_free`. Every failure, even a NULL argument, is reported by the stream.
struct lb_event_stream_t *lb_client_conversation_events(const struct lb_client_t *client,
                                                        const char *agent_id,
                                                        const char *query,
                                                        const char *chat_uid,
                                                        const char *parent_message_id);

// Resumes an interrupted run, for a program that pulls the events.
struct lb_event_stream_t *lb_client_continue_conversation_events(const struct lb_client_t *client,
                                                                 const char *agent_id,
                                                                 const char *chat_uid,
                                                                 const char *message_id,
                                                                 const struct lb_answers_t *answers);

// Has `callback` take the lines of the log up to this `lb_log_level_t`, for all clients. NULL ends that.
// Once this returns, the earlier callback runs no more. It is refused from inside a callback.
// No line has a key, a token or what was said.
enum lb_stream_status_t lb_client_set_log_callback(uint32_t level,
                                                   lb_log_callback_t callback,
                                                   void *user_data);

// Starts an MCP server of either era, as `lb_acp_start` starts an agent. The first run that uses it shakes hands.
// Any thread may use the handle.
enum lb_stream_status_t lb_mcp_start(const char *const *argv,
                                     struct lb_mcp_t **out,
                                     struct lb_stream_error_t **error);

// The same with further variables, as for `lb_acp_start_with_environment`.
enum lb_stream_status_t lb_mcp_start_with_environment(const char *const *argv,
                                                      const char *const *environment,
                                                      struct lb_mcp_t **out,
                                                      struct lb_stream_error_t **error);

// A server of streamable HTTP. It fails only for a URL that cannot be used.
enum lb_stream_status_t lb_mcp_at_url(const char *url,
                                      struct lb_mcp_t **out,
                                      struct lb_stream_error_t **error);

// Frees the handle. With the last of it and the settings and streams that use it, its program ends as for `lb_acp_free`.
void lb_mcp_free(struct lb_mcp_t *mcp);

// Sets how long the handshake and the list of tools may take, and a call may go without progress: 60 s at first.
enum lb_stream_status_t lb_mcp_set_timeout(const struct lb_mcp_t *mcp,
                                           uint64_t milliseconds);

// Sends a header with each request to a server at a URL, such as `Authorization`. Its value is treated as a credential.
enum lb_stream_status_t lb_mcp_set_header(const struct lb_mcp_t *mcp,
                                          const char *name,
                                          const char *value);

// As `lb_client_config_set_ca_file`, for a server at a URL.
enum lb_stream_status_t lb_mcp_set_ca_file(const struct lb_mcp_t *mcp, const char *path);

// As `lb_client_config_set_proxy`, for a server at a URL.
enum lb_stream_status_t lb_mcp_set_proxy(const struct lb_mcp_t *mcp, const char *url);

// Offers the server's tools. A run lists them when it starts, and calls them side by side. A tool whose name is taken,
// or is one that providers refuse, is offered under another. `lb_run_settings_set_tool_policy` takes either name.
enum lb_stream_status_t lb_run_settings_add_mcp(struct lb_run_settings_t *settings,
                                                const struct lb_mcp_t *mcp,
                                                bool needs_approval);

// The settings of a sign-in. `port` is that of the registered redirect,
// `http://localhost:PORT/callback`; 0 means 60355. Free them with `lb_client_oauth_builder_free`.
// NULL if `client_id` is NULL or not UTF-8.
struct lb_client_oauth_builder_t *lb_client_oauth_builder_new(const char *client_id, uint16_t port);

// Frees the settings. A sign-in that is under way has its own copy.
void lb_client_oauth_builder_free(struct lb_client_oauth_builder_t *builder);

// Sets the service's base URL.
enum lb_stream_status_t lb_client_oauth_builder_set_http_url(struct lb_client_oauth_builder_t *builder,
                                                             const char *url);

// Trusts the certificates in a PEM file, beside the system's.
enum lb_stream_status_t lb_client_oauth_builder_set_ca_file(struct lb_client_oauth_builder_t *builder,
                                                            const char *path);

// Sets a proxy, as `lb_client_config_set_proxy` does.
enum lb_stream_status_t lb_client_oauth_builder_set_proxy(struct lb_client_oauth_builder_t *builder,
                                                          const char *url);

// Sets where the token file is kept. The default is `~/.longbridge/openapi/tokens`.
enum lb_stream_status_t lb_client_oauth_builder_set_token_folder(struct lb_client_oauth_builder_t *builder,
                                                                 const char *path);

// Sets how long the user has in the browser (5 min), and a request for a token may take (30 s).
enum lb_stream_status_t lb_client_oauth_builder_set_timeouts(struct lb_client_oauth_builder_t *builder,
                                                             uint64_t browser_ms,
                                                             uint64_t request_ms);

// Signs in, as a call whose reply has `oauth`. `open_url` runs only if no stored token can be
// used or refreshed. Free the handle with `lb_call_free`.
struct lb_call_t *lb_client_oauth_builder_build(const struct lb_client_oauth_builder_t *builder,
                                                lb_open_url_callback_t open_url,
                                                lb_done_callback_t done,
                                                void *user_data);

// As `lb_client_oauth_builder_build`, for a machine without a browser: `show_code` gets a page and a
// code, which the user enters on any other machine. The routes are undocumented.
struct lb_call_t *lb_client_oauth_builder_build_with_device_code(const struct lb_client_oauth_builder_t *builder,
                                                                 lb_device_code_callback_t show_code,
                                                                 lb_done_callback_t done,
                                                                 void *user_data);

// Registers a new OAuth client that redirects to the builder's port, as a call whose reply has
// `registration`. The builder's own client id is not used, and may be "".
struct lb_call_t *lb_client_oauth_builder_register(const struct lb_client_oauth_builder_t *builder,
                                                   const char *client_name,
                                                   lb_done_callback_t done,
                                                   void *user_data);

// As `lb_client_oauth_sign_out`, for the stored token. With none, it succeeds.
struct lb_call_t *lb_client_oauth_builder_sign_out(const struct lb_client_oauth_builder_t *builder,
                                                   lb_done_callback_t done,
                                                   void *user_data);

// Removes the token file and revokes the token. Calls of every client that shares this sign-in then
// fail. If revoking fails, the reply says so, and the file is gone all the same. The route is undocumented.
struct lb_call_t *lb_client_oauth_sign_out(const struct lb_client_oauth_t *oauth,
                                           lb_done_callback_t done,
                                           void *user_data);

// A share of a sign-in that outlives the reply. Free it with `lb_client_oauth_free`. NULL for NULL.
struct lb_client_oauth_t *lb_client_oauth_clone(const struct lb_client_oauth_t *oauth);

// Frees what `lb_client_oauth_clone` gave. The token file stays.
void lb_client_oauth_free(struct lb_client_oauth_t *oauth);

// Lists the provider's models, through all the pages. The reply has `models`.
struct lb_call_t *lb_provider_models(const struct lb_provider_t *provider,
                                     lb_done_callback_t done,
                                     void *user_data);

// As `lb_client_config_set_ca_file`.
enum lb_stream_status_t lb_provider_set_ca_file(struct lb_provider_t *provider, const char *path);

// As `lb_client_config_set_proxy`.
enum lb_stream_status_t lb_provider_set_proxy(struct lb_provider_t *provider, const char *url);

// As `lb_client_config_set_recording`.
enum lb_stream_status_t lb_provider_set_recording(struct lb_provider_t *provider, const char *path);

// Sets one `lb_client_timeout_t`: that to connect; that of silence, which is 10 minutes here; one of the two delays
// of a retry; or that of a request, for the list of models.
enum lb_stream_status_t lb_provider_set_timeout(struct lb_provider_t *provider,
                                                uint32_t which,
                                                uint64_t milliseconds);

// Has `get_key` give the key before each request, for one that expires. A refused key then earns a turn one more try.
// `release` may be NULL. It runs also if this is refused.
enum lb_stream_status_t lb_provider_set_key_callback(struct lb_provider_t *provider,
                                                     lb_key_callback_t get_key,
                                                     void *user_data,
                                                     lb_release_callback_t release);

// Frees an event, and all that it points to.
void lb_conversation_stream_event_free(struct lb_conversation_stream_event_t *event);

// An equal event, which the caller frees too. NULL if `event` is NULL.
struct lb_conversation_stream_event_t *lb_conversation_stream_event_clone(const struct lb_conversation_stream_event_t *event);

// The frame that caused the event, as it was sent; "" if no JSON did. The event owns it.
const char *lb_conversation_stream_event_raw_json(const struct lb_conversation_stream_event_t *event);

// The envelope's `workflow_run_id`; "" where there is none. The event owns it.
const char *lb_conversation_stream_event_run_id(const struct lb_conversation_stream_event_t *event);

// Whether the run reported its end with this event. Events may still follow.
bool lb_conversation_stream_event_ends_run(const struct lb_conversation_stream_event_t *event);

// The event as one line of JSON. Free it with `lb_string_free`. NULL if `event` is NULL.
char *lb_conversation_stream_event_to_json(const struct lb_conversation_stream_event_t *event);

// Reads one JSON envelope, without a decoder.
//
// The caller frees `*out`; or on failure `*error`, unless `error` is NULL.
enum lb_stream_status_t lb_conversation_stream_event_from_json(const char *json,
                                                               size_t len,
                                                               struct lb_conversation_stream_event_t **out,
                                                               struct lb_stream_error_t **error);

// A kind's name in JSON; "" for an unknown number. The text is static.
const char *lb_conversation_stream_event_kind_name(uint32_t kind);

// A decoder for one stream of an `lb_dialect_t`; NULL if there is no such dialect.
// Free it with `lb_decoder_free`.
struct lb_decoder_t *lb_decoder_new(uint32_t dialect);

// The stream's `lb_dialect_t`. A decoder that was made with `LB_DIALECT_AUTO` gives that until it
// has read a frame that tells, and so does NULL.
uint32_t lb_decoder_dialect(const struct lb_decoder_t *decoder);

// The short name of an `lb_dialect_t`, such as "anthropic"; "" for an unknown number. The text is
// static. The dialects are numbered from 0 without a gap, but for `LB_DIALECT_AUTO`.
const char *lb_dialect_name(uint32_t dialect);

// Writes the `lb_dialect_t` with this short name to `*out`. False if there is none.
bool lb_dialect_from_name(const char *name, uint32_t *out);

// Frees a decoder. The events that it gave stay valid.
void lb_decoder_free(struct lb_decoder_t *decoder);

// Sets how many bytes of data one frame may have. The default is 16 MiB; 0 is refused.
enum lb_stream_status_t lb_decoder_set_frame_limit(struct lb_decoder_t *decoder, size_t bytes);

// Sets how many bytes may be gathered across frames: of a turn's calls, reasoning and message, and
// of answer text and open calls in a run that is read through a bridge. The default is 16 MiB;
// 0 is refused.
enum lb_stream_status_t lb_decoder_set_gather_limit(struct lb_decoder_t *decoder, size_t bytes);

// Has a `<think>…</think>` at the start of a turn's text read as reasoning, as local models send it.
// It is off by default, and is refused once the decoder has been fed.
enum lb_stream_status_t lb_decoder_set_think_tags(struct lb_decoder_t *decoder, bool on);

// Tells the reply's HTTP status, before its body is fed. From 300 on, the body is read as one `error`
// event, whatever it holds. A further status forgets the headers so far, as after a redirect.
enum lb_stream_status_t lb_decoder_set_http_status(struct lb_decoder_t *decoder, uint16_t status);

// Tells one of the reply's headers. An `error` event takes its request id and its wait from them.
enum lb_stream_status_t lb_decoder_add_http_header(struct lb_decoder_t *decoder,
                                                   const char *name,
                                                   const char *value);

// Copies `len` more bytes of the stream, cut anywhere. The copy is held until `next` reads it.
enum lb_stream_status_t lb_decoder_feed(struct lb_decoder_t *decoder, const void *bytes, size_t len);

// Says that no more input will come. Drain the decoder once more afterwards.
enum lb_stream_status_t lb_decoder_finish(struct lb_decoder_t *decoder);

// Gives the next conversation event, which the caller frees.
//
// After each `feed`, and after `finish`, call it until it returns neither `LB_STREAM_OK` nor
// `LB_STREAM_BAD_FRAME`. `*out` is NULL unless the status is `LB_STREAM_OK`.
enum lb_stream_status_t lb_decoder_next(struct lb_decoder_t *decoder,
                                        struct lb_conversation_stream_event_t **out);

// As `lb_decoder_next`, for agent events. A decoder keeps to the one of the two that is called first.
enum lb_stream_status_t lb_decoder_next_agent_event(struct lb_decoder_t *decoder,
                                                    struct lb_agent_event_t **out);

// Why the last call gave a bad frame, a truncated run or a failure; NULL if it gave none.
// The decoder owns it, until the next other call on the decoder.
const struct lb_stream_error_t *lb_decoder_error(const struct lb_decoder_t *decoder);

// An encoder for one reply in this `lb_dialect_t`; NULL if there is none for it. `request` is what
// `lb_history_from_request` has read, or NULL, and is not kept. Free it with `lb_encoder_free`.
struct lb_encoder_t *lb_encoder_new(uint32_t dialect, const struct lb_history_t *request);

// Frees an encoder, and with it all that it lent.
void lb_encoder_free(struct lb_encoder_t *encoder);

// Sets whether the reply is a stream or one JSON object, before its first content. By default it is as the request
// asks, and a stream without one. AG-UI is always a stream.
enum lb_stream_status_t lb_encoder_set_streaming(struct lb_encoder_t *encoder,
                                                 bool is_streamed);

// Writes what this event adds; nothing after an error or `lb_encoder_finish`. The event stays the caller's.
enum lb_stream_status_t lb_encoder_push(struct lb_encoder_t *encoder, const struct lb_agent_event_t *event);

// Takes note of a skipped frame. The reply may have a hole, and so fails.
enum lb_stream_status_t lb_encoder_push_bad_frame(struct lb_encoder_t *encoder);

// Ends the reply with an error of the program's own. `cause` is an `lb_error_cause_t`.
enum lb_stream_status_t lb_encoder_fail(struct lb_encoder_t *encoder, uint32_t cause, const char *message);

// Writes something that keeps a client waiting; Gemini and Ollama have no such thing. That starts the stream, so a
// later error is no HTTP status.
enum lb_stream_status_t lb_encoder_ping(struct lb_encoder_t *encoder);

// Says that no more events will come, and writes the end. Only now is a reply written as whole.
enum lb_stream_status_t lb_encoder_finish(struct lb_encoder_t *encoder);

// The bytes that are new since the last call, with a NUL after them, and their number in `*len` unless `len` is NULL.
// They are lent until the next call of this function. Send the HTTP head when the first have come.
const char *lb_encoder_take(struct lb_encoder_t *encoder,
                            size_t *len);

// 200, unless the reply failed before anything was written.
uint32_t lb_encoder_http_status(const struct lb_encoder_t *encoder);

// The `Content-Type` of the bytes. The text is static.
const char *lb_encoder_content_type(const struct lb_encoder_t *encoder);

// The seconds to send as `Retry-After` with an error's status; 0 if the source has asked for no wait.
uint64_t lb_encoder_retry_after(const struct lb_encoder_t *encoder);

// The kind of failure; for NULL, an invalid argument.
enum lb_stream_error_kind_t lb_stream_error_kind(const struct lb_stream_error_t *error);

// The cause, on one line and with no control characters. The error owns it.
const char *lb_stream_error_message(const struct lb_stream_error_t *error);

// Which frame was bad, counted from 1; else 0.
uint64_t lb_stream_error_frame_number(const struct lb_stream_error_t *error);

// Where in the input the bad frame's first data line starts; else 0.
uint64_t lb_stream_error_byte_offset(const struct lb_stream_error_t *error);

// The first bytes of the bad frame or reply, with control characters escaped. The error owns it.
const char *lb_stream_error_excerpt(const struct lb_stream_error_t *error);

// The service's own error code; else 0.
int64_t lb_stream_error_code(const struct lb_stream_error_t *error);

// The reply's HTTP status; else 0.
uint16_t lb_stream_error_http_status(const struct lb_stream_error_t *error);

// The id under which the service logged the request; else "". The error owns it.
const char *lb_stream_error_trace_id(const struct lb_stream_error_t *error);

// The chat of a run that could not be followed to its end; else "". The error owns it.
const char *lb_stream_error_chat_uid(const struct lb_stream_error_t *error);

// The message of that run; else "". The error owns it.
const char *lb_stream_error_message_id(const struct lb_stream_error_t *error);

// How many milliseconds the reply's `Retry-After` asks the client to wait; else 0.
uint64_t lb_stream_error_retry_after_ms(const struct lb_stream_error_t *error);

// Frees an error that a function wrote to its `error` parameter. A `const` error is only lent.
void lb_stream_error_free(struct lb_stream_error_t *error);

// An empty history. Free it with `lb_history_free`.
struct lb_history_t *lb_history_new(void);

// Frees a history, and with it all that it lent. An agent's is left alone.
void lb_history_free(struct lb_history_t *history);

// Why the last call that could change the history was refused; NULL if it was not. The history
// owns it, until the next such call.
const struct lb_stream_error_t *lb_history_error(const struct lb_history_t *history);

// Sets the model that requests name; "" for none. Gemini, Bedrock and AG-UI take none in the body.
enum lb_stream_status_t lb_history_set_model(struct lb_history_t *history, const char *name);

// Sets the system prompt; "" for none.
enum lb_stream_status_t lb_history_set_instructions(struct lb_history_t *history, const char *text);

// Offers a tool to the model, in place of any of that name. `schema_json` is a JSON Schema of its
// arguments, or NULL if it takes none. `description` may be NULL too.
enum lb_stream_status_t lb_history_add_tool(struct lb_history_t *history,
                                            const char *name,
                                            const char *description,
                                            const char *schema_json);

// Offers a tool that only one `lb_dialect_t` has, such as a web search. `definition_json` goes into
// that dialect's list of tools as it is, and to no other.
enum lb_stream_status_t lb_history_add_provider_tool(struct lb_history_t *history,
                                                     uint32_t dialect,
                                                     const char *definition_json);

// Withdraws all tools. Their earlier calls and results stay.
enum lb_stream_status_t lb_history_clear_tools(struct lb_history_t *history);

// Takes note of an event of the reply. The event stays the caller's.
enum lb_stream_status_t lb_history_push_agent_event(struct lb_history_t *history,
                                                    const struct lb_agent_event_t *event);

// Takes note of a skipped frame. Its turn may have a hole, and is left out.
enum lb_stream_status_t lb_history_push_bad_frame(struct lb_history_t *history);

// Says that the reply's stream ended. `lb_history_outcome` then tells whether its turn was kept.
enum lb_stream_status_t lb_history_finish(struct lb_history_t *history);

// In place of `lb_history_finish`, when the user has pressed Stop. It keeps the text that was pushed, as a
// stopped turn. If there was none, the question is not sent with a newer one. Results that were given stay;
// the model is told that a call which still waits may have taken effect, and questions are declined.
enum lb_stream_status_t lb_history_keep_partial(struct lb_history_t *history);

// What became of the last turn at the latest `lb_history_finish`; incomplete before the first.
enum lb_history_outcome_t lb_history_outcome(const struct lb_history_t *history);

// The last turn's first call without a result, at or after `*call_index`, which is set to its
// index. NULL if there is none, as while the turn streams or if it was left out. The call is lent
// until the history next changes, other than by a result or an answer.
//
// `for (size_t i = 0; (call = lb_history_next_call(history, &i)); i++)` visits all that wait.
const struct lb_tool_call_t *lb_history_next_call(const struct lb_history_t *history, size_t *call_index);

// Gives the result of the last turn's `tool_call` number `call_index`, from 0, in any order.
enum lb_stream_status_t lb_history_add_tool_result(struct lb_history_t *history,
                                                   size_t call_index,
                                                   const char *content,
                                                   bool is_error);

// As `lb_history_next_call`, for the last turn's `input_required` events without an answer.
const struct lb_input_required_payload_t *lb_history_next_question(const struct lb_history_t *history,
                                                                   size_t *question_index);

// Answers the last turn's `input_required` number `question_index`, from 0, with yes or no.
enum lb_stream_status_t lb_history_add_approval(struct lb_history_t *history,
                                                size_t question_index,
                                                bool approved);

// Answers it with any JSON, as an AG-UI interrupt may ask; NULL declines to answer.
enum lb_stream_status_t lb_history_add_answer(struct lb_history_t *history,
                                              size_t question_index,
                                              const char *answer_json);

// Writes the whole body of the next request in an `lb_dialect_t`. `settings_json` is an object
// whose members win over the history's own, such as `{"temperature":0}`, or NULL.
//
// It gives `LB_STREAM_INVALID_ARGUMENT` while a turn is streaming, a call has no result or a
// question has no answer. The caller frees `*out` with `lb_string_free`; or on failure `*error`,
// unless `error` is NULL.
enum lb_stream_status_t lb_history_request(const struct lb_history_t *history,
                                           uint32_t dialect,
                                           const char *settings_json,
                                           char **out,
                                           struct lb_stream_error_t **error);

// The saved form, with a format version and without a turn that is still streaming. Free it with
// `lb_string_free`. NULL if `history` is NULL or met an internal fault.
char *lb_history_to_json(const struct lb_history_t *history);

// Loads a saved history.
//
// The caller frees `*out`; or on failure `*error`, unless `error` is NULL.
enum lb_stream_status_t lb_history_from_json(const char *json,
                                             size_t len,
                                             struct lb_history_t **out,
                                             struct lb_stream_error_t **error);

// Writes the saved form to a file, which is replaced in one step: after a crash or on a full disk, the old one is
// still whole. A new file is private to the user, and an old one keeps its mode. On Windows the path is UTF-8.
//
// On failure the caller frees `*error`, unless `error` is NULL.
enum lb_stream_status_t lb_history_save(const struct lb_history_t *history,
                                        const char *path,
                                        struct lb_stream_error_t **error);

// Reads what `lb_history_save` wrote. A file that cannot be read gives an error of the kind `FILE`.
//
// The caller frees `*out`; or on failure `*error`, unless `error` is NULL.
enum lb_stream_status_t lb_history_open(const char *path,
                                        struct lb_history_t **out,
                                        struct lb_stream_error_t **error);

// Reads the body of a request in the `lb_dialect_t` of a model format or of AG-UI, so that it can be read,
// continued, or written in another. In its own format it goes back as it was.
//
// The caller frees `*out`; or on failure `*error`, unless `error` is NULL.
enum lb_stream_status_t lb_history_from_request(uint32_t dialect,
                                                const char *json,
                                                size_t len,
                                                struct lb_history_t **out,
                                                struct lb_stream_error_t **error);

// Names what the request that `history` was read from has, and a request in this `lb_dialect_t` would not, as in
// "seed, tools.web_search"; "" for nothing. Free it with `lb_string_free`. NULL if the dialect has no requests.
char *lb_history_left_out(const struct lb_history_t *history,
                          uint32_t dialect);

// A copy, which the caller frees. It shares the texts and files, and so costs little. NULL if `history` is NULL.
struct lb_history_t *lb_history_clone(const struct lb_history_t *history);

// The messages and the totals, to draw. It is lent until the history next changes. NULL if `history` is NULL.
const struct lb_history_view_t *lb_history_view(const struct lb_history_t *history);

// Makes `history` a copy of `other`. If it is an agent's, that agent's run is stopped first.
enum lb_stream_status_t lb_history_assign(struct lb_history_t *history, const struct lb_history_t *other);

// Gives how many bytes the `base64` of a file or a `media` event stands for, and writes them to `buffer` if `size`
// is enough. It gives 0 for a text that is not base64.
size_t lb_base64_decode(const char *base64,
                        void *buffer,
                        size_t size);

// The id of the last turn's `tool_call` number `call_index`, from 0; NULL past the last. It is the provider's where
// that is new, and else made up. No other call of this history has it, or has lately had. It is lent as the call is.
const char *lb_history_call_id(const struct lb_history_t *history,
                               size_t call_index);

// Adds text to the user's next message. Blank text is refused, as providers refuse it.
enum lb_stream_status_t lb_history_add_user_text(struct lb_history_t *history, const char *text);

// Forgets the signatures and reasoning of all turns so far. Call it before going on with another
// provider of the same dialect, unless an `lb_provider_t` writes the requests. A change of dialect needs no call.
enum lb_stream_status_t lb_history_change_provider(struct lb_history_t *history);

// How many exchanges there are. Each is a message of the user and all that follows until the next.
size_t lb_history_num_exchanges(const struct lb_history_t *history);

// Drops the `count` oldest exchanges, but never the newest, and says how many went.
size_t lb_history_drop_oldest(struct lb_history_t *history, size_t count);

// Takes back the newest exchange, as after a message that no provider will accept.
enum lb_stream_status_t lb_history_drop_newest(struct lb_history_t *history);

// Adds a file to the user's next message: an image, a PDF, a text document in UTF-8, audio or video. `name` may
// be NULL. A format that cannot carry the file says so in `lb_history_request`.
enum lb_stream_status_t lb_history_add_user_file(struct lb_history_t *history,
                                                 const char *mime_type,
                                                 const void *bytes,
                                                 size_t len,
                                                 const char *name);

// Adds a file that the provider fetches. The library never does.
enum lb_stream_status_t lb_history_add_user_file_url(struct lb_history_t *history,
                                                     const char *mime_type,
                                                     const char *url,
                                                     const char *name);

// Adds text as if the model had said it, as for an example.
enum lb_stream_status_t lb_history_add_model_text(struct lb_history_t *history, const char *text);

// Adds a call as if the model had made it. It then waits for its result, as any other does. `arguments_json` may be NULL.
enum lb_stream_status_t lb_history_add_model_call(struct lb_history_t *history,
                                                  const char *name,
                                                  const char *arguments_json);

// Replaces the text of the user's message with this index in the view, and drops all that follows it. Its files stay.
enum lb_stream_status_t lb_history_edit_user_text(struct lb_history_t *history,
                                                  size_t message_index,
                                                  const char *text);

// Drops all that follows the user's last message, so that the next request asks again.
enum lb_stream_status_t lb_history_drop_reply(struct lb_history_t *history);

// Leaves the `count` oldest exchanges out of requests, but never the newest, and says how many that is. They stay
// readable. `summary` is sent in their place, unless it is NULL. A count of 0 sends all again.
size_t lb_history_leave_out_oldest(struct lb_history_t *history,
                                   size_t count,
                                   const char *summary);

// Keeps JSON of your own with the chat, such as its title; NULL for none. It is saved, but never sent.
enum lb_stream_status_t lb_history_set_data(struct lb_history_t *history, const char *json);

// The same for the message with this index in the view.
enum lb_stream_status_t lb_history_set_message_data(struct lb_history_t *history,
                                                    size_t message_index,
                                                    const char *json);

// Sets how many tokens a reply may have; 0 leaves it to the service. Each option is written as it was set,
// and the service judges it. Where a format cannot carry one, `lb_history_request` refuses and names it.
enum lb_stream_status_t lb_history_set_max_tokens(struct lb_history_t *history, uint32_t tokens);

// Sets how freely the model picks its words.
enum lb_stream_status_t lb_history_set_temperature(struct lb_history_t *history, double temperature);

// Sets the share of likely tokens that the model picks from.
enum lb_stream_status_t lb_history_set_top_p(struct lb_history_t *history, double top_p);

// Adds a text at which the model stops.
enum lb_stream_status_t lb_history_add_stop_sequence(struct lb_history_t *history, const char *text);

// Sets the `lb_effort_t`, in place of any thinking budget.
enum lb_stream_status_t lb_history_set_effort(struct lb_history_t *history, uint32_t effort);

// Sets how many tokens the model may think for, in place of any effort; 0 sets neither. It too is a hint.
enum lb_stream_status_t lb_history_set_thinking_budget(struct lb_history_t *history, uint32_t tokens);

// Sets the `lb_tool_choice_t`. `name` is that of a named choice, and may otherwise be NULL.
enum lb_stream_status_t lb_history_set_tool_choice(struct lb_history_t *history,
                                                   uint32_t choice,
                                                   const char *name);

// Sets whether one turn may have several calls, as it may by default.
enum lb_stream_status_t lb_history_set_parallel_calls(struct lb_history_t *history, bool are_allowed);

// Has the service hold each call's arguments to its tool's schema.
enum lb_stream_status_t lb_history_set_strict_tools(struct lb_history_t *history, bool are_strict);

// Has the answer be JSON that fits this JSON Schema; NULL for free text.
enum lb_stream_status_t lb_history_set_output_schema(struct lb_history_t *history, const char *schema_json);

// Asks the service to cache the prompt, so that each turn of a loop pays only for what is new. It is a hint.
enum lb_stream_status_t lb_history_set_caching(struct lb_history_t *history, bool is_on);

// Asks OpenAI for a summary of the reasoning, which it gives only to verified organisations. It is a hint.
enum lb_stream_status_t lb_history_set_reasoning_summary(struct lb_history_t *history, bool is_on);

// Takes back every option.
enum lb_stream_status_t lb_history_clear_options(struct lb_history_t *history);

// An output with nothing in it yet. `is_error` tells the model that the tool failed. Free it with `lb_tool_output_free`.
struct lb_tool_output_t *lb_tool_output_new(bool is_error);

// The output of a tool that broke. The model hears only that it failed, and `cause` goes to your program, as the
// `fault` of the `tool_result`.
struct lb_tool_output_t *lb_tool_output_of_fault(const char *cause);

// Frees an output. Whoever was given it has a copy.
void lb_tool_output_free(struct lb_tool_output_t *output);

// Adds text.
enum lb_stream_status_t lb_tool_output_add_text(struct lb_tool_output_t *output, const char *text);

// Adds a file, as `lb_history_add_user_file` does.
enum lb_stream_status_t lb_tool_output_add_file(struct lb_tool_output_t *output,
                                                const char *mime_type,
                                                const void *bytes,
                                                size_t len,
                                                const char *name);

// Adds a file that the provider fetches.
enum lb_stream_status_t lb_tool_output_add_file_url(struct lb_tool_output_t *output,
                                                    const char *mime_type,
                                                    const char *url,
                                                    const char *name);

// Sets whether the tool failed.
enum lb_stream_status_t lb_tool_output_set_error(struct lb_tool_output_t *output, bool is_error);

// Says that the user has seen and accepted the `pending_safety_checks` in the arguments of a `computer_call`.
enum lb_stream_status_t lb_tool_output_acknowledge_safety_checks(struct lb_tool_output_t *output);

// Gives the result of the last turn's call with this id, from `lb_history_call_id`. One that comes too late, when
// the chat has gone on without its call, is refused.
enum lb_stream_status_t lb_history_add_tool_output(struct lb_history_t *history,
                                                   const char *call_id,
                                                   const struct lb_tool_output_t *output);

// Reads JSON, such as any `_json` member of an event; NULL if it is not JSON. "" stands for no
// value, so all is absent in it. Free it with `lb_json_free`.
struct lb_json_t *lb_json_new(const char *json);

// Frees the JSON, and with it every text that it lent.
void lb_json_free(struct lb_json_t *json);

// The type of the value at `pointer`, which is a JSON Pointer such as "/files/0/path", or "" for
// the outermost value.
enum lb_lookup_t lb_json_type(const struct lb_json_t *json, const char *pointer, enum lb_json_type_t *out);

// A string, with its escapes undone, lent until `json` is freed.
enum lb_lookup_t lb_json_text(const struct lb_json_t *json, const char *pointer, const char **out);

// A number without a fraction, exactly. `3.0` and `1e3` are integers too.
enum lb_lookup_t lb_json_integer(const struct lb_json_t *json, const char *pointer, int64_t *out);

// Any number, rounded to the nearest double.
enum lb_lookup_t lb_json_number(const struct lb_json_t *json, const char *pointer, double *out);

// Any number as it was written, for one that must not be rounded. It is lent until `json` is freed.
enum lb_lookup_t lb_json_digits(const struct lb_json_t *json, const char *pointer, const char **out);

// `true` or `false`.
enum lb_lookup_t lb_json_boolean(const struct lb_json_t *json, const char *pointer, bool *out);

// How many items an array has, or how many keys an object has.
enum lb_lookup_t lb_json_length(const struct lb_json_t *json, const char *pointer, size_t *out);

// An object's key number `index`, from 0, in the order written. It is lent until `json` is freed.
enum lb_lookup_t lb_json_key(const struct lb_json_t *json,
                             const char *pointer,
                             size_t index,
                             const char **out);

// The value at `pointer`, with all that is in it, as JSON text. Numbers keep their digits. Free it with `lb_string_free`.
enum lb_lookup_t lb_json_subtree(const struct lb_json_t *json,
                                 const char *pointer,
                                 char **out);

// A builder with nothing set, which writes `{}`. Free it with `lb_json_builder_free`.
struct lb_json_builder_t *lb_json_builder_new(void);

// Frees a builder.
void lb_json_builder_free(struct lb_json_builder_t *builder);

// Sets a string. A pointer that is malformed, or that leads into a value which was set whole, is refused.
enum lb_stream_status_t lb_json_builder_set_text(struct lb_json_builder_t *builder,
                                                 const char *pointer,
                                                 const char *text);

// Sets a whole number.
enum lb_stream_status_t lb_json_builder_set_integer(struct lb_json_builder_t *builder,
                                                    const char *pointer,
                                                    int64_t value);

// Sets any number that is finite.
enum lb_stream_status_t lb_json_builder_set_number(struct lb_json_builder_t *builder,
                                                   const char *pointer,
                                                   double value);

// Sets `true` or `false`.
enum lb_stream_status_t lb_json_builder_set_boolean(struct lb_json_builder_t *builder,
                                                    const char *pointer,
                                                    bool value);

// Sets a value that is JSON already, such as `null`, `[]` or `0.10`. Nothing can be set inside it.
enum lb_stream_status_t lb_json_builder_set_json(struct lb_json_builder_t *builder,
                                                 const char *pointer,
                                                 const char *json);

// The value so far, on one line. Free it with `lb_string_free`. NULL if `builder` is NULL.
char *lb_json_builder_to_json(const struct lb_json_builder_t *builder);

// Arguments of which nothing has come. Free them with `lb_partial_json_free`.
struct lb_partial_json_t *lb_partial_json_new(void);

// Frees the arguments, and with them every text that they lent.
void lb_partial_json_free(struct lb_partial_json_t *json);

// Reads the `delta` of the call's next `tool_call_delta`, in time that depends on it alone.
// Once the fragments are no JSON, or repeat a key, every look-up gives `LB_LOOKUP_INVALID`.
enum lb_stream_status_t lb_partial_json_push(struct lb_partial_json_t *json, const char *fragment);

// A string as far as it has come, and its length in bytes, lent until the next push. It is never
// cut inside a character, and is `LB_LOOKUP_GROWING` until its closing quote.
enum lb_lookup_t lb_partial_json_text(const struct lb_partial_json_t *json,
                                      const char *pointer,
                                      const char **out,
                                      size_t *len);

// As `lb_json_type`.
enum lb_lookup_t lb_partial_json_type(const struct lb_partial_json_t *json,
                                      const char *pointer,
                                      enum lb_json_type_t *out);

// As `lb_json_integer`. A number is absent until its last digit is known.
enum lb_lookup_t lb_partial_json_integer(const struct lb_partial_json_t *json,
                                         const char *pointer,
                                         int64_t *out);

// As `lb_json_number`.
enum lb_lookup_t lb_partial_json_number(const struct lb_partial_json_t *json,
                                        const char *pointer,
                                        double *out);

// As `lb_json_digits`, lent until the next push.
enum lb_lookup_t lb_partial_json_digits(const struct lb_partial_json_t *json,
                                        const char *pointer,
                                        const char **out);

// As `lb_json_boolean`.
enum lb_lookup_t lb_partial_json_boolean(const struct lb_partial_json_t *json,
                                         const char *pointer,
                                         bool *out);

// How many items or members have begun: `LB_LOOKUP_GROWING` until the closing bracket, and always
// for the outermost value.
enum lb_lookup_t lb_partial_json_length(const struct lb_partial_json_t *json,
                                        const char *pointer,
                                        size_t *out);

// As `lb_json_key`, lent until the next push. A key is absent until its value is there.
enum lb_lookup_t lb_partial_json_key(const struct lb_partial_json_t *json,
                                     const char *pointer,
                                     size_t index,
                                     const char **out);

// The name of the provider with this index, for a list to pick from; NULL past the last. The text is static.
const char *lb_provider_name_at(size_t index);

// The provider of this name, such as "anthropic" or "ollama", with the URL and key that its variables in the
// environment give. It fails only for an unknown name.
//
// The caller frees `*out`; or on failure `*error`, unless `error` is NULL.
enum lb_stream_status_t lb_provider_new(const char *name,
                                        struct lb_provider_t **out,
                                        struct lb_stream_error_t **error);

// Any other service that speaks the `lb_dialect_t` of one of the six model formats. A history knows its turns by `name`.
enum lb_stream_status_t lb_provider_custom(const char *name,
                                           uint32_t dialect,
                                           const char *base_url,
                                           struct lb_provider_t **out,
                                           struct lb_stream_error_t **error);

// A copy, which shares the connections. NULL if `provider` is NULL.
struct lb_provider_t *lb_provider_clone(const struct lb_provider_t *provider);

// Frees a provider. A run has its own copy.
void lb_provider_free(struct lb_provider_t *provider);

// The dialect of its requests and replies.
enum lb_dialect_t lb_provider_dialect(const struct lb_provider_t *provider);

// Sets the base URL. For OpenAI and its imitators that is what precedes `/chat/completions`, and for the others
// the bare host. Azure takes its endpoint here.
enum lb_stream_status_t lb_provider_set_url(struct lb_provider_t *provider,
                                            const char *base_url);

// Sets the API key, or Vertex's token; "" for none.
enum lb_stream_status_t lb_provider_set_key(struct lb_provider_t *provider, const char *key);

// As `lb_provider_set_key`, for a token that goes as a bearer's, such as one of Microsoft Entra.
enum lb_stream_status_t lb_provider_set_bearer_token(struct lb_provider_t *provider, const char *token);

// Has Bedrock's requests signed, in place of a key. `session_token` may be NULL.
enum lb_stream_status_t lb_provider_set_aws_credentials(struct lb_provider_t *provider,
                                                        const char *key_id,
                                                        const char *secret,
                                                        const char *session_token);

// Sends this header with each request, in place of any of that name. With an empty value it is not sent.
enum lb_stream_status_t lb_provider_set_header(struct lb_provider_t *provider,
                                               const char *name,
                                               const char *value);

// Sets the version of the API, for Azure, Anthropic, Gemini or Vertex.
enum lb_stream_status_t lb_provider_set_api_version(struct lb_provider_t *provider, const char *version);

// Sets Azure's deployment, which is otherwise named like the model.
enum lb_stream_status_t lb_provider_set_deployment(struct lb_provider_t *provider, const char *deployment);

// Sets Vertex's project.
enum lb_stream_status_t lb_provider_set_project(struct lb_provider_t *provider, const char *project);

// Sets Bedrock's region, or Vertex's location.
enum lb_stream_status_t lb_provider_set_region(struct lb_provider_t *provider, const char *region);

// The URL, headers and body of the history's next request, for a program that has its own HTTP. The history notes
// that the reply will be this provider's. `settings_json` is as for `lb_history_request`.
//
// The caller frees `*out` with `lb_provider_request_free`; or on failure `*error`, unless `error` is NULL.
enum lb_stream_status_t lb_provider_request(const struct lb_provider_t *provider,
                                            struct lb_history_t *history,
                                            const char *settings_json,
                                            struct lb_provider_request_t **out,
                                            struct lb_stream_error_t **error);

// Frees a request.
void lb_provider_request_free(struct lb_provider_request_t *request);

// An agent with an empty chat, a copy of the provider and the usual settings. Free it with `lb_chat_agent_free`.
struct lb_chat_agent_t *lb_chat_agent_new(const struct lb_provider_t *provider,
                                          const char *model);

// Frees an agent and its history. A run that is under way goes on until its stream is freed.
void lb_chat_agent_free(struct lb_chat_agent_t *agent);

// The agent's chat, which the agent owns. It always has what was pulled.
//
// Until a run is cancelled or its last event is pulled, a change to the messages is refused, and what the history
// lends lasts only until the next call on it. Settings and your own data can be changed at any time.
struct lb_history_t *lb_chat_agent_history(struct lb_chat_agent_t *agent);

// Has the next runs use a copy of this provider.
enum lb_stream_status_t lb_chat_agent_set_provider(struct lb_chat_agent_t *agent,
                                                   const struct lb_provider_t *provider);

// Has the next runs use a copy of these limits and tools.
enum lb_stream_status_t lb_chat_agent_set_settings(struct lb_chat_agent_t *agent,
                                                   const struct lb_run_settings_t *settings);

// Adds the user's message, and runs until the model has answered. A run that is still going is cancelled first.
// Every failure, a NULL argument too, is the stream's last event.
struct lb_event_stream_t *lb_chat_agent_ask(struct lb_chat_agent_t *agent,
                                            const char *text);

// The same on the history as it stands, as after a failure or an edit.
struct lb_event_stream_t *lb_chat_agent_run(struct lb_chat_agent_t *agent);

// Summarises all but the newest question and turn. The model is asked nothing else.
struct lb_event_stream_t *lb_chat_agent_summarise(struct lb_chat_agent_t *agent);

// Offers another agent as a tool. Each call asks a copy of it as it is now, so calls know nothing of each other.
enum lb_stream_status_t lb_run_settings_add_subagent(struct lb_run_settings_t *settings,
                                                     const char *name,
                                                     const char *description,
                                                     struct lb_chat_agent_t *agent);

// As `lb_decoder_next`, but waits up to `timeout_ms` for an event; a negative time has no limit.
//
// `LB_STREAM_NEED_INPUT` means that nothing came in time, `LB_STREAM_END` that the outcome was
// delivered, and `LB_STREAM_TRUNCATED` that the call failed or was cancelled. See
// `LB_STREAM_RESTARTED_EVENT` too.
enum lb_stream_status_t lb_event_stream_next(struct lb_event_stream_t *stream,
                                             int64_t timeout_ms,
                                             struct lb_conversation_stream_event_t **out);

// As `lb_event_stream_next`, for agent events. Every stream gives either kind, but only the one that is pulled first.
//
// The last event is `complete` or `error`, and there are no bad frames: they too end in an `error`.
// After it comes `LB_STREAM_END`, or `LB_STREAM_TRUNCATED` if the run failed or was cancelled.
enum lb_stream_status_t lb_event_stream_next_agent_event(struct lb_event_stream_t *stream,
                                                         int64_t timeout_ms,
                                                         struct lb_agent_event_t **out);

// Why the last `next` gave a bad frame or a truncated run; NULL if it gave neither.
// The stream owns it, until the next `next`.
const struct lb_stream_error_t *lb_event_stream_error(const struct lb_event_stream_t *stream);

// Whether what was pulled ends in a whole answer, and not in one that was cut, stopped or refused.
bool lb_event_stream_is_answered(const struct lb_event_stream_t *stream);

// A descriptor for `poll`, `epoll`, libuv, Qt or GLib. It is readable for as long as
// `lb_event_stream_next` has anything but `LB_STREAM_NEED_INPUT`, and so for good once the stream
// has ended. On Windows it is a socket, for `WSAPoll` or `select`. -1 if the system gives none.
//
// The stream owns it: never read, write or close it, and stop watching before `lb_event_stream_free`.
int lb_event_stream_fd(struct lb_event_stream_t *stream);

// Has a change of the activity count as news: the descriptor becomes readable, and a pull that waits
// returns with `LB_STREAM_NEED_INPUT`. Read the activity after each such pull. It is off by default.
enum lb_stream_status_t lb_event_stream_watch_activity(struct lb_event_stream_t *stream, bool on);

// As `lb_call_activity`. A change calls the waker; see `lb_event_stream_watch_activity` for the descriptor.
enum lb_call_activity_t lb_event_stream_activity(const struct lb_event_stream_t *stream, uint64_t *wait_ms);

// Has `wake` called whenever the stream has something new, also if it has already, and when its
// activity changes. Then pull with a timeout of 0 until there is nothing more.
enum lb_stream_status_t lb_event_stream_set_waker(struct lb_event_stream_t *stream,
                                                  lb_wake_callback_t wake,
                                                  void *user_data);

// Gives the result of a `tool_call`, from any thread and in any order. An unknown or answered id is refused.
// The history keeps a result even if the run has stopped waiting for it.
enum lb_stream_status_t lb_event_stream_add_tool_result(const struct lb_event_stream_t *stream,
                                                        const char *call_id,
                                                        const char *content,
                                                        bool is_error);

// The same with texts and files.
enum lb_stream_status_t lb_event_stream_add_tool_output(const struct lb_event_stream_t *stream,
                                                        const char *call_id,
                                                        const struct lb_tool_output_t *output);

// Answers the `input_required` with this id with yes or no, from any thread. An unknown or answered id is refused.
enum lb_stream_status_t lb_event_stream_add_approval(const struct lb_event_stream_t *stream,
                                                     const char *id,
                                                     bool is_approved);

// Answers it with the id or the label of one of its options. An approval without options is denied, with this reason.
enum lb_stream_status_t lb_event_stream_add_answer(const struct lb_event_stream_t *stream,
                                                   const char *id,
                                                   const char *text);

// Adds the user's text to a provider's run, from any thread. It joins the next request, and a model that was about to
// end gets one more turn. It is refused after the run's end.
enum lb_stream_status_t lb_event_stream_add_user_text(const struct lb_event_stream_t *stream,
                                                      const char *text);

// A provider run's chat so far, from any thread; the caller frees it. Once the run has ended, in whatever way, it
// can take the next message. NULL for any other stream, and for a run whose arguments were refused.
struct lb_history_t *lb_event_stream_history(const struct lb_event_stream_t *stream);

// Stops the call, from any thread. Events that were not pulled yet are dropped.
enum lb_stream_status_t lb_event_stream_cancel(const struct lb_event_stream_t *stream);

// Cancels the call and frees the stream. Once it returns, the wake callback runs no more.
void lb_event_stream_free(struct lb_event_stream_t *stream);

// As `lb_run_settings_add_tool`, for a tool that works on after `start` has returned. `start` runs inside a pull, and
// must not block. `release` runs once the settings, their runs and all their jobs are gone.
enum lb_stream_status_t lb_run_settings_add_async_tool(struct lb_run_settings_t *settings,
                                                       const char *name,
                                                       const char *description,
                                                       const char *schema_json,
                                                       lb_job_callback_t start,
                                                       void *user_data,
                                                       lb_release_callback_t release);

// The same for `work` that may block, since it runs on one of at most 32 threads of the library's.
enum lb_stream_status_t lb_run_settings_add_blocking_tool(struct lb_run_settings_t *settings,
                                                          const char *name,
                                                          const char *description,
                                                          const char *schema_json,
                                                          lb_job_callback_t work,
                                                          void *user_data,
                                                          lb_release_callback_t release);

// What the model asked for. The arguments fit the tool's schema. The job owns it.
const struct lb_tool_call_t *lb_job_call(const struct lb_job_t *job);

// Whether the run has stopped waiting, after a cancel, a limit or the tool timeout. Finish the job all the same.
bool lb_job_is_cancelled(const struct lb_job_t *job);

// Gives a `tool_progress` event. The model does not see it.
enum lb_stream_status_t lb_job_report(const struct lb_job_t *job, const char *text);

// Gives the result, or NULL if the tool failed, and takes both. The history keeps a result even if the run has
// stopped waiting for it.
enum lb_stream_status_t lb_job_finish(struct lb_job_t *job,
                                      struct lb_tool_output_t *output);

// Hands the call to another agent, and takes both. The child's events come inside `subagent` events, its questions
// are the run's own, and its answer is the result. With a NULL child the tool has failed.
enum lb_stream_status_t lb_job_delegate(struct lb_job_t *job,
                                        struct lb_event_stream_t *child);

// A provider whose model is your own. A history knows its turns by `name`. `release` may be NULL, and runs once the
// provider, its runs and all their replies are gone.
struct lb_provider_t *lb_provider_from_callback(const char *name,
                                                lb_model_reply_callback_t answer,
                                                void *user_data,
                                                lb_release_callback_t release);

// Has your own HTTP post each request of the provider's runs.
enum lb_stream_status_t lb_provider_set_transport(struct lb_provider_t *provider,
                                                  lb_model_reply_callback_t send,
                                                  void *user_data,
                                                  lb_release_callback_t release);

// The chat as it is to be sent, with the run's tools. The reply owns it.
const struct lb_history_t *lb_model_reply_history(const struct lb_model_reply_t *reply);

// What a transport is to post; NULL for a model of your own. The reply owns it.
const struct lb_provider_request_t *lb_model_reply_request(const struct lb_model_reply_t *reply);

// Whether the run wants no more of the reply. Finish it all the same.
bool lb_model_reply_is_cancelled(const struct lb_model_reply_t *reply);

// Adds to your model's answer. A piece may end inside a character, as a token does.
enum lb_stream_status_t lb_model_reply_add_text(struct lb_model_reply_t *reply, const char *text);

// Adds to its reasoning.
enum lb_stream_status_t lb_model_reply_add_reasoning(struct lb_model_reply_t *reply, const char *text);

// Adds a whole call. If its arguments are no JSON object, the model is told so.
enum lb_stream_status_t lb_model_reply_add_call(struct lb_model_reply_t *reply,
                                                const char *name,
                                                const char *arguments_json);

// Tells how many tokens your model has read and written.
enum lb_stream_status_t lb_model_reply_set_usage(struct lb_model_reply_t *reply,
                                                 uint64_t input_tokens,
                                                 uint64_t output_tokens);

// Tells the `lb_stop_reason_t`, if your model did not stop at the end of its answer or of its calls.
enum lb_stream_status_t lb_model_reply_set_stop_reason(struct lb_model_reply_t *reply, uint32_t reason);

// Tells the status that your HTTP got, before the body.
enum lb_stream_status_t lb_model_reply_set_http_status(struct lb_model_reply_t *reply, uint32_t status);

// Tells one of the headers, from which the run takes a request id and a wait.
enum lb_stream_status_t lb_model_reply_add_http_header(struct lb_model_reply_t *reply,
                                                       const char *name,
                                                       const char *value);

// Gives more of the body, cut anywhere.
enum lb_stream_status_t lb_model_reply_feed(struct lb_model_reply_t *reply, const void *bytes, size_t len);

// Ends the reply, and takes it: your model has said all, or the body has ended.
enum lb_stream_status_t lb_model_reply_finish(struct lb_model_reply_t *reply);

// Ends the reply as failed, and takes it. The run tries again, or makes room, as it would for a service with this
// `lb_error_cause_t`.
enum lb_stream_status_t lb_model_reply_fail(struct lb_model_reply_t *reply,
                                            uint32_t cause,
                                            const char *message);

// Goes on with a copy of the history until the model has answered. `settings` may be NULL.
//
// Pull the events with `lb_event_stream_next_agent_event`, answer each `tool_call`, and then take
// `lb_event_stream_history`. Every failure, a NULL argument too, is the stream's last event.
struct lb_event_stream_t *lb_provider_run(const struct lb_provider_t *provider,
                                          const struct lb_history_t *history,
                                          const struct lb_run_settings_t *settings);

// Asks once, with retries, as a gateway does. It offers every whole call, checks and runs none, never summarises,
// and completes with the turn's own stop reason.
struct lb_event_stream_t *lb_provider_turn(const struct lb_provider_t *provider,
                                           const struct lb_history_t *history,
                                           const struct lb_run_settings_t *settings);

// Summarises all but the newest question and turn, in a copy of the history. The model is asked nothing else.
struct lb_event_stream_t *lb_provider_summarise(const struct lb_provider_t *provider,
                                                const struct lb_history_t *history,
                                                const struct lb_run_settings_t *settings);

// Settings with at most 25 turns, two retries for each, and no other limit. Free them with `lb_run_settings_free`.
struct lb_run_settings_t *lb_run_settings_new(void);

// Frees settings. A run has its own copy.
void lb_run_settings_free(struct lb_run_settings_t *settings);

// Sets how many turns a run may have. The calls of the last are not offered, and the run completes with `limit`.
enum lb_stream_status_t lb_run_settings_set_max_turns(struct lb_run_settings_t *settings,
                                                      uint32_t turns);

// Sets how many calls a run may make. A turn that would pass the limit has none of its calls offered.
enum lb_stream_status_t lb_run_settings_set_max_tool_calls(struct lb_run_settings_t *settings,
                                                           uint32_t calls);

// Sets how long a run may take, with its tools and questions.
enum lb_stream_status_t lb_run_settings_set_time_limit(struct lb_run_settings_t *settings,
                                                       uint64_t milliseconds);

// Sets how often a turn is tried again after a rate limit, an outage or a broken connection.
enum lb_stream_status_t lb_run_settings_set_retries(struct lb_run_settings_t *settings, uint32_t retries);

// Sets an object whose members go into each request, and win over the history's own; NULL for none.
enum lb_stream_status_t lb_run_settings_set_request_json(struct lb_run_settings_t *settings,
                                                         const char *json);

// Has a turn tried again also when a part of it was shown. See `LB_TURN_RESTARTED_EVENT`.
enum lb_stream_status_t lb_run_settings_set_restart_turns(struct lb_run_settings_t *settings, bool on);

// Sets whether a chat that has grown too long is summarised, as it is by default.
enum lb_stream_status_t lb_run_settings_set_trim_at_overflow(struct lb_run_settings_t *settings, bool on);

// As `lb_decoder_set_think_tags`, but it is on by default.
enum lb_stream_status_t lb_run_settings_set_think_tags(struct lb_run_settings_t *settings, bool on);

// Offers a tool as `lb_history_add_tool` does, and has the run call it: it gives `tool_executing` and `tool_result`,
// and no `tool_call`. A name or schema that cannot be used fails the run. `release` may be NULL.
enum lb_stream_status_t lb_run_settings_add_tool(struct lb_run_settings_t *settings,
                                                 const char *name,
                                                 const char *description,
                                                 const char *schema_json,
                                                 lb_tool_callback_t run,
                                                 void *user_data,
                                                 lb_release_callback_t release);

// Sets the `lb_tool_policy_t` of a tool of these settings or of the history. A name that no tool has fails the run.
enum lb_stream_status_t lb_run_settings_set_tool_policy(struct lb_run_settings_t *settings,
                                                        const char *name,
                                                        uint32_t policy);

// Sets how long one call may take, from its start. After that the model gets an error result, and the run goes on.
enum lb_stream_status_t lb_run_settings_set_tool_timeout(struct lb_run_settings_t *settings,
                                                         uint64_t milliseconds);

// Sets how many tokens a run may read and write, with its summaries and subagents. It then sends no further request,
// and completes with `limit`.
enum lb_stream_status_t lb_run_settings_set_token_budget(struct lb_run_settings_t *settings,
                                                         uint64_t tokens);

// Has the chat summarised as soon as a request has had more tokens than this, and not only at an overflow.
enum lb_stream_status_t lb_run_settings_set_context_limit(struct lb_run_settings_t *settings,
                                                          uint64_t tokens);

// Has a copy of another provider make the summaries.
enum lb_stream_status_t lb_run_settings_set_summary_provider(struct lb_run_settings_t *settings,
                                                             const struct lb_provider_t *provider);

// Sets the model that makes summaries; NULL for the chat's own.
enum lb_stream_status_t lb_run_settings_set_summary_model(struct lb_run_settings_t *settings,
                                                          const char *model);

// Sets what that model is told to keep; NULL for the library's own words.
enum lb_stream_status_t lb_run_settings_set_summary_instructions(struct lb_run_settings_t *settings,
                                                                 const char *text);

// An empty transcript. Free it with `lb_transcript_free`.
struct lb_transcript_t *lb_transcript_new(void);

// Frees a transcript, and with it its view.
void lb_transcript_free(struct lb_transcript_t *transcript);

// Takes note of a conversation event. The event stays the caller's.
enum lb_stream_status_t lb_transcript_push(struct lb_transcript_t *transcript,
                                           const struct lb_conversation_stream_event_t *event);

// Takes note of an agent event. The event stays the caller's.
enum lb_stream_status_t lb_transcript_push_agent_event(struct lb_transcript_t *transcript,
                                                       const struct lb_agent_event_t *event);

// Takes what a tool that your program ran gave. `call_index` counts the last turn's calls from 0.
//
// The call's step is finished, and the next reply continues this run. Bytes of `content` that
// are not UTF-8 become U+FFFD.
enum lb_stream_status_t lb_transcript_add_tool_result(struct lb_transcript_t *transcript,
                                                      size_t call_index,
                                                      const char *content,
                                                      bool is_error);

// Sets the question to show, which a provider's events do not carry. Set it before or while its run streams.
enum lb_stream_status_t lb_transcript_set_query(struct lb_transcript_t *transcript, const char *text);

// Takes back the last reply, as after a cut, so that the next one takes its place in this run.
// Earlier replies, their steps, and all usage stay.
enum lb_stream_status_t lb_transcript_restart_turn(struct lb_transcript_t *transcript);

// Counts a skipped frame. It fails a run of agent events, whose text may then have a hole.
enum lb_stream_status_t lb_transcript_push_bad_frame(struct lb_transcript_t *transcript);

// Says that the stream ended. A run that is still going becomes incomplete.
enum lb_stream_status_t lb_transcript_finish(struct lb_transcript_t *transcript);

// What to draw, at no cost. The transcript owns it and all that it points to, until the next
// call that changes it. NULL if `transcript` is NULL or met an internal fault.
const struct lb_transcript_view_t *lb_transcript_view(const struct lb_transcript_t *transcript);

// The saved form: all but the live reasoning, with a format version. Free it with
// `lb_string_free`. NULL if `transcript` is NULL or met an internal fault.
char *lb_transcript_to_json(const struct lb_transcript_t *transcript);

// Loads a saved transcript. Events may be pushed onto it.
//
// The caller frees `*out`; or on failure `*error`, unless `error` is NULL.
enum lb_stream_status_t lb_transcript_from_json(const char *json,
                                                size_t len,
                                                struct lb_transcript_t **out,
                                                struct lb_stream_error_t **error);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* LB_STREAM_H */
