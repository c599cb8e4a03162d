// Generated from the Rust source. Do not edit; `make header` refreshes it.
#ifndef LB_STREAM_GENERATED_CONVERSATION_HPP
#define LB_STREAM_GENERATED_CONVERSATION_HPP

#include "../support.hpp"
#include "agent.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

/// One of the choices that a question offers.
struct QuestionOption {
    /// The choice, which is also the answer to send. In an open question it is never "" if there is a description.
    std::string label{};
    /// What choosing it means.
    std::string description{};

    /// Copies the C struct.
    static QuestionOption from_c(const lb_question_option_t &c) {
        return {
            c.label,
            c.description,
        };
    }
};

/// A question for the user.
struct Question {
    /// The question, which is also the key of its answer.
    std::string question{};
    /// The choices; none for a free answer.
    std::vector<QuestionOption> options{};
    /// Whether several may be chosen.
    bool multi_select{};

    /// Copies the C struct.
    static Question from_c(const lb_question_t &c) {
        return {
            c.question,
            detail::list<QuestionOption>(c.options, c.num_options),
            c.multi_select,
        };
    }
};

/// One thing that a paused run needs from the user.
struct HumanInteraction {
    /// The tool call that waits.
    std::string tool_call_id{};
    /// The key to answer under; if "", use `tool_call_id`.
    std::string interrupt_id{};
    /// What is needed, such as "authorization".
    std::string interaction_type{};
    /// The tool that waits: its name, or if the service sends none, its display name.
    std::string tool_name{};
    /// The questions; an authorization has none.
    std::vector<Question> questions{};
    /// The arguments that the tool would run with, as JSON.
    std::string tool_args_json{};

    /// Copies the C struct.
    static HumanInteraction from_c(const lb_human_interaction_t &c) {
        return {
            c.tool_call_id,
            c.interrupt_id,
            c.interaction_type,
            c.tool_name,
            detail::list<Question>(c.questions, c.num_questions),
            c.tool_args_json,
        };
    }
};

/// Why a run is paused.
struct Interrupt {
    /// The workflow node that waits.
    std::string node_id{};
    /// The key under which to answer `questions`.
    std::string tool_call_id{};
    /// The questions, unless there are `interactions`.
    std::vector<Question> questions{};
    /// What is needed. If there are any, they replace `questions`.
    std::vector<HumanInteraction> interactions{};
    /// The round's number.
    std::int64_t message_id{};
    /// The chat's number.
    std::int64_t chat_id{};
    /// Whether the run has not ended, and its stream takes the answers. Longbridge's own runs never do.
    bool goes_on{};
    /// What the call in question does; set only if the run goes on, and a coding agent says so.
    std::optional<ToolDetails> details{};

    /// Copies the C struct.
    static Interrupt from_c(const lb_interrupt_t &c) {
        return {
            c.node_id,
            c.tool_call_id,
            detail::list<Question>(c.questions, c.num_questions),
            detail::list<HumanInteraction>(c.interactions, c.num_interactions),
            c.message_id,
            c.chat_id,
            c.goes_on,
            detail::optional<ToolDetails>(c.details),
        };
    }
};

/// Which payload a conversation event has. More kinds may be added.
enum class ConversationStreamEventKind {
    /// A round of the chat opened.
    ChatStarted = LB_CONVERSATION_EVENT_CHAT_STARTED,
    /// The run began.
    WorkflowStarted = LB_CONVERSATION_EVENT_WORKFLOW_STARTED,
    /// A fragment of the answer or of the reasoning.
    Message = LB_CONVERSATION_EVENT_MESSAGE,
    /// A heartbeat, with no payload.
    Ping = LB_CONVERSATION_EVENT_PING,
    /// The reasoning phase began.
    ThinkingStarted = LB_CONVERSATION_EVENT_THINKING_STARTED,
    /// The reasoning phase is over.
    ThinkingFinished = LB_CONVERSATION_EVENT_THINKING_FINISHED,
    /// A tool call began.
    NodeToolUseStarted = LB_CONVERSATION_EVENT_NODE_TOOL_USE_STARTED,
    /// A tool call ended.
    NodeToolUseFinished = LB_CONVERSATION_EVENT_NODE_TOOL_USE_FINISHED,
    /// The agent gave a task to a subagent.
    SubagentStarted = LB_CONVERSATION_EVENT_SUBAGENT_STARTED,
    /// A subagent called one of its tools.
    SubagentProgress = LB_CONVERSATION_EVENT_SUBAGENT_PROGRESS,
    /// A subagent ended.
    SubagentFinished = LB_CONVERSATION_EVENT_SUBAGENT_FINISHED,
    /// The agent called another agent as a tool.
    AgentToolStarted = LB_CONVERSATION_EVENT_AGENT_TOOL_STARTED,
    /// A delegated agent called one of its tools.
    AgentToolProgress = LB_CONVERSATION_EVENT_AGENT_TOOL_PROGRESS,
    /// A delegated agent ended.
    AgentToolFinished = LB_CONVERSATION_EVENT_AGENT_TOOL_FINISHED,
    /// The outcome of a run that paused for the user's answers.
    HumanInteractionRequired = LB_CONVERSATION_EVENT_HUMAN_INTERACTION_REQUIRED,
    /// The service hid sensitive parts of the question.
    QueryMasked = LB_CONVERSATION_EVENT_QUERY_MASKED,
    /// The agent made or changed its plan.
    PlanChanged = LB_CONVERSATION_EVENT_PLAN_CHANGED,
    /// The service began to compress the chat's history.
    ContextCompressStarted = LB_CONVERSATION_EVENT_CONTEXT_COMPRESS_STARTED,
    /// The chat's history was compressed.
    ContextCompressFinished = LB_CONVERSATION_EVENT_CONTEXT_COMPRESS_FINISHED,
    /// The round is over. The outcome may still follow.
    ChatFinished = LB_CONVERSATION_EVENT_CHAT_FINISHED,
    /// The outcome of a run that succeeded, failed or was stopped.
    WorkflowFinished = LB_CONVERSATION_EVENT_WORKFLOW_FINISHED,
    /// The chat got a title.
    ChatTitleUpdated = LB_CONVERSATION_EVENT_CHAT_TITLE_UPDATED,
    /// An event of any other name.
    Other = LB_CONVERSATION_EVENT_OTHER,
};

namespace detail {
inline ConversationStreamEventKind known_or_other(lb_conversation_stream_event_type_t c) {
    switch (c) {
    case LB_CONVERSATION_EVENT_CHAT_STARTED:
    case LB_CONVERSATION_EVENT_WORKFLOW_STARTED:
    case LB_CONVERSATION_EVENT_MESSAGE:
    case LB_CONVERSATION_EVENT_PING:
    case LB_CONVERSATION_EVENT_THINKING_STARTED:
    case LB_CONVERSATION_EVENT_THINKING_FINISHED:
    case LB_CONVERSATION_EVENT_NODE_TOOL_USE_STARTED:
    case LB_CONVERSATION_EVENT_NODE_TOOL_USE_FINISHED:
    case LB_CONVERSATION_EVENT_SUBAGENT_STARTED:
    case LB_CONVERSATION_EVENT_SUBAGENT_PROGRESS:
    case LB_CONVERSATION_EVENT_SUBAGENT_FINISHED:
    case LB_CONVERSATION_EVENT_AGENT_TOOL_STARTED:
    case LB_CONVERSATION_EVENT_AGENT_TOOL_PROGRESS:
    case LB_CONVERSATION_EVENT_AGENT_TOOL_FINISHED:
    case LB_CONVERSATION_EVENT_HUMAN_INTERACTION_REQUIRED:
    case LB_CONVERSATION_EVENT_QUERY_MASKED:
    case LB_CONVERSATION_EVENT_PLAN_CHANGED:
    case LB_CONVERSATION_EVENT_CONTEXT_COMPRESS_STARTED:
    case LB_CONVERSATION_EVENT_CONTEXT_COMPRESS_FINISHED:
    case LB_CONVERSATION_EVENT_CHAT_FINISHED:
    case LB_CONVERSATION_EVENT_WORKFLOW_FINISHED:
    case LB_CONVERSATION_EVENT_CHAT_TITLE_UPDATED:
    case LB_CONVERSATION_EVENT_OTHER:
        return static_cast<ConversationStreamEventKind>(c);
    }
    return ConversationStreamEventKind::Other;
}
}

/// How a run ended.
enum class ConversationStatus {
    /// The answer is whole.
    Succeeded = LB_CONVERSATION_STATUS_SUCCEEDED,
    /// The run waits for the user's answers.
    Interrupted = LB_CONVERSATION_STATUS_INTERRUPTED,
    /// The run failed; any answer is partial.
    Failed = LB_CONVERSATION_STATUS_FAILED,
    /// The run was stopped early; any answer is partial.
    Stopped = LB_CONVERSATION_STATUS_STOPPED,
};

/// A source that the answer cites.
struct Reference {
    /// The number by which the answer cites it.
    std::int32_t index{};
    /// Its number among all that the tools found.
    std::int32_t original_index{};
    /// The class of source, such as "NewsArticle".
    std::string ref_type{};
    /// Identifies it within that class.
    std::string id{};
    /// Its title. Usually "", with the title in `content_json`.
    std::string title{};
    /// Its address. Usually "", with the address in `content_json`.
    std::string url{};
    /// The source's own record, as JSON.
    std::string content_json{};

    /// Copies the C struct.
    static Reference from_c(const lb_reference_t &c) {
        return {
            c.index,
            c.original_index,
            c.ref_type,
            c.id,
            c.title,
            c.url,
            c.content_json,
        };
    }
};

/// Why a run failed.
struct AgentError {
    /// The service's error code, or 0.
    std::int32_t code{};
    /// The cause.
    std::string message{};

    /// Copies the C struct.
    static AgentError from_c(const lb_agent_error_t &c) {
        return {
            c.code,
            c.message,
        };
    }
};

/// The outcome of a run.
struct ConversationResponse {
    /// Addresses the chat in follow-up questions.
    std::string chat_uid{};
    /// Identifies this round.
    std::string message_id{};
    /// How the run ended.
    ConversationStatus status{ConversationStatus::Failed};
    /// The whole answer. If "", the streamed text stands.
    std::string answer{};
    /// The sources that the answer cites.
    std::vector<Reference> references{};
    /// Questions that the user might ask next.
    std::vector<std::string> further_questions{};
    /// How long the run took, in seconds.
    double elapsed_time{};
    /// What the run waits for; set only if it was interrupted.
    std::optional<Interrupt> interrupt{};
    /// Why the run failed; set only if it did.
    std::optional<AgentError> error{};

    /// Copies the C struct.
    static ConversationResponse from_c(const lb_conversation_response_t &c) {
        return {
            c.chat_uid,
            c.message_id,
            static_cast<ConversationStatus>(c.status),
            c.answer,
            detail::list<Reference>(c.references, c.num_references),
            detail::texts(c.further_questions, c.num_further_questions),
            c.elapsed_time,
            detail::optional<Interrupt>(c.interrupt),
            detail::optional<AgentError>(c.error),
        };
    }
};

/// A round of the chat opened.
struct ChatStartedPayload {
    /// Addresses the chat in follow-up questions.
    std::string chat_uid{};
    /// The chat's number.
    std::int64_t chat_id{};
    /// Identifies this round.
    std::string message_id{};
    /// Detail of a failure to start.
    std::string error{};
    /// That failure, worded for the user.
    std::string error_message{};
    /// Whether the answer is known to have none of Longbridge's markers, since it is another agent's.
    bool is_plain_text{};

    /// Copies the C struct.
    static ChatStartedPayload from_c(const lb_chat_started_payload_t &c) {
        return {
            c.chat_uid,
            c.chat_id,
            c.message_id,
            c.error,
            c.error_message,
            c.is_plain_text,
        };
    }
};

/// What a run was given.
struct WorkflowStartedInputs {
    /// The chat's number.
    std::int64_t chat_id{};
    /// Addresses the chat in follow-up questions.
    std::string chat_uid{};
    /// Identifies this round.
    std::string message_id{};
    /// The user's question.
    std::string query{};

    /// Copies the C struct.
    static WorkflowStartedInputs from_c(const lb_workflow_started_inputs_t &c) {
        return {
            c.chat_id,
            c.chat_uid,
            c.message_id,
            c.query,
        };
    }
};

/// The run began. A resumed run does not repeat this.
struct WorkflowStartedPayload {
    /// Whether the answer comes from a cache.
    bool hit_cache{};
    /// What the run was given.
    WorkflowStartedInputs inputs{};
    /// When it began, in Unix seconds.
    std::int64_t started_at{};
    /// The workflow that runs.
    std::int64_t workflow_id{};

    /// Copies the C struct.
    static WorkflowStartedPayload from_c(const lb_workflow_started_payload_t &c) {
        return {
            c.hit_cache,
            WorkflowStartedInputs::from_c(*c.inputs),
            c.started_at,
            c.workflow_id,
        };
    }
};

/// A fragment of the answer or of the reasoning.
struct MessagePayload {
    /// The fragment, to append to those before it.
    std::string text{};
    /// "answer" or "" for the answer; "think" or "process" for reasoning.
    std::string message_type{};
    /// Fragments with one key form a block.
    std::string key{};
    /// When it was written, in Unix seconds.
    std::int64_t started_at{};
    /// The stage that it belongs to, such as "think".
    std::string stage{};
    /// If set on reasoning, the message announces a stage with this title.
    std::string stage_title{};
    /// The title to show once the stage is over.
    std::string stage_finished_title{};
    /// Data that comes with the fragment, as JSON.
    std::string outputs_json{};

    /// Copies the C struct.
    static MessagePayload from_c(const lb_message_payload_t &c) {
        return {
            c.text,
            c.message_type,
            c.key,
            c.started_at,
            c.stage,
            c.stage_title,
            c.stage_finished_title,
            c.outputs_json,
        };
    }
};

/// The reasoning phase began.
struct ThinkingStartedPayload {
    /// When it began, in Unix seconds.
    std::int64_t started_at{};

    /// Copies the C struct.
    static ThinkingStartedPayload from_c(const lb_thinking_started_payload_t &c) {
        return {
            c.started_at,
        };
    }
};

/// The reasoning phase is over.
struct ThinkingFinishedPayload {
    /// When it ended, in Unix seconds.
    std::int64_t finished_at{};
    /// How long it took, in whole seconds.
    std::int32_t elapsed_time{};

    /// Copies the C struct.
    static ThinkingFinishedPayload from_c(const lb_thinking_finished_payload_t &c) {
        return {
            c.finished_at,
            c.elapsed_time,
        };
    }
};

/// The service hid sensitive parts of the question.
struct QueryMaskedPayload {
    /// The question as it was asked.
    std::string raw_query{};
    /// What to show in its place.
    std::string masked_query{};

    /// Copies the C struct.
    static QueryMaskedPayload from_c(const lb_query_masked_payload_t &c) {
        return {
            c.raw_query,
            c.masked_query,
        };
    }
};

/// The agent made or changed its plan.
struct PlanChangedPayload {
    /// The workflow node that plans.
    std::string node_id{};
    /// When the plan changed, in Unix seconds.
    std::int64_t started_at{};
    /// The plan, as JSON of no fixed shape.
    std::string outputs_json{};
    /// The tool that changed it.
    std::string tool_name{};

    /// Copies the C struct.
    static PlanChangedPayload from_c(const lb_plan_changed_payload_t &c) {
        return {
            c.node_id,
            c.started_at,
            c.outputs_json,
            c.tool_name,
        };
    }
};

/// The service began to compress the chat's history.
struct ContextCompressStartedPayload {
    /// When it began, as an RFC 3339 time.
    std::string started_at{};
    /// What is being compressed, as JSON.
    std::string inputs_json{};

    /// Copies the C struct.
    static ContextCompressStartedPayload from_c(const lb_context_compress_started_payload_t &c) {
        return {
            c.started_at,
            c.inputs_json,
        };
    }
};

/// The chat's history was compressed.
struct ContextCompressFinishedPayload {
    /// When it was done, as an RFC 3339 time.
    std::string created_at{};
    /// What was compressed, as JSON.
    std::string inputs_json{};
    /// What came of it, as JSON.
    std::string outputs_json{};

    /// Copies the C struct.
    static ContextCompressFinishedPayload from_c(const lb_context_compress_finished_payload_t &c) {
        return {
            c.created_at,
            c.inputs_json,
            c.outputs_json,
        };
    }
};

/// The round is over. The outcome may still follow.
struct ChatFinishedPayload {
    /// The chat's number.
    std::int64_t chat_id{};
    /// Addresses the chat in follow-up questions.
    std::string chat_uid{};
    /// Identifies this round.
    std::string message_id{};
    /// Detail of a failure.
    std::string error{};
    /// That failure, worded for the user. No other event may have it.
    std::string error_message{};

    /// Copies the C struct.
    static ChatFinishedPayload from_c(const lb_chat_finished_payload_t &c) {
        return {
            c.chat_id,
            c.chat_uid,
            c.message_id,
            c.error,
            c.error_message,
        };
    }
};

/// The chat got a title, before or after the outcome.
struct ChatTitleUpdatedPayload {
    /// The chat's number.
    std::int64_t chat_id{};
    /// Addresses the chat in follow-up questions.
    std::string chat_uid{};
    /// Where the title comes from, such as "ai_generated".
    std::string source{};
    /// The title.
    std::string title{};
    /// When it was set, in Unix seconds.
    std::int64_t updated_at{};

    /// Copies the C struct.
    static ChatTitleUpdatedPayload from_c(const lb_chat_title_updated_payload_t &c) {
        return {
            c.chat_id,
            c.chat_uid,
            c.source,
            c.title,
            c.updated_at,
        };
    }
};

/// A tool call began.
struct NodeToolUseStartedPayload {
    /// Pairs this event with the call's end.
    std::string tool_use_id{};
    /// The tool's name in the user's language.
    std::string tool_name{};
    /// The tool's stable name.
    std::string tool_func_name{};
    /// The arguments, usually as JSON.
    std::string tool_args{};
    /// A line that tells the user what is going on.
    std::string tips{};
    /// Short labels to show beside that line.
    std::vector<std::string> tip_chips{};
    /// Calls of one iteration run in parallel.
    std::int32_t iteration{};
    /// When it began, in Unix seconds.
    std::int64_t started_at{};
    /// For a call that the model leaves to your program, its place among the turn's, counted from 1.
    /// 0 where the server runs it, as Longbridge always does.
    std::uint32_t call_number{};
    /// What the call does; set only if a coding agent says so.
    std::optional<ToolDetails> details{};

    /// Copies the C struct.
    static NodeToolUseStartedPayload from_c(const lb_node_tool_use_started_payload_t &c) {
        return {
            c.tool_use_id,
            c.tool_name,
            c.tool_func_name,
            c.tool_args,
            c.tips,
            detail::texts(c.tip_chips, c.num_tip_chips),
            c.iteration,
            c.started_at,
            c.call_number,
            detail::optional<ToolDetails>(c.details),
        };
    }
};

/// What a tool call gave.
struct NodeToolUseOutputs {
    /// The sources that it found.
    std::vector<Reference> references{};
    /// The sites of those sources.
    std::vector<std::string> reference_domains{};
    /// What it looked up.
    std::string query{};
    /// The result as text.
    std::string text{};
    /// The arguments that it ran with, as JSON.
    std::string tool_args_json{};
    /// The result as JSON.
    std::string data_json{};

    /// Copies the C struct.
    static NodeToolUseOutputs from_c(const lb_node_tool_use_outputs_t &c) {
        return {
            detail::list<Reference>(c.references, c.num_references),
            detail::texts(c.reference_domains, c.num_reference_domains),
            c.query,
            c.text,
            c.tool_args_json,
            c.data_json,
        };
    }
};

/// A tool call ended.
struct NodeToolUseFinishedPayload {
    /// Pairs this event with the call's start.
    std::string tool_use_id{};
    /// "succeeded" or "failed".
    std::string status{};
    /// Why it failed.
    std::string error{};
    /// How long it took, in seconds.
    double elapsed_time{};
    /// When it began, in Unix seconds.
    std::int64_t started_at{};
    /// The tool's name in the user's language.
    std::string tool_name{};
    /// The tool's stable name.
    std::string tool_func_name{};
    /// The arguments, usually as JSON.
    std::string tool_args{};
    /// The service's class of tool.
    std::string tool_type{};
    /// A line that tells the user what was done.
    std::string tips{};
    /// Short labels to show beside that line.
    std::vector<std::string> tip_chips{};
    /// Calls of one iteration run in parallel.
    std::int32_t iteration{};
    /// Whether it ran during the reasoning phase.
    bool is_thinking{};
    /// What it gave.
    NodeToolUseOutputs outputs{};
    /// What the call does; set only if a coding agent says so.
    std::optional<ToolDetails> details{};

    /// Copies the C struct.
    static NodeToolUseFinishedPayload from_c(const lb_node_tool_use_finished_payload_t &c) {
        return {
            c.tool_use_id,
            c.status,
            c.error,
            c.elapsed_time,
            c.started_at,
            c.tool_name,
            c.tool_func_name,
            c.tool_args,
            c.tool_type,
            c.tips,
            detail::texts(c.tip_chips, c.num_tip_chips),
            c.iteration,
            c.is_thinking,
            NodeToolUseOutputs::from_c(*c.outputs),
            detail::optional<ToolDetails>(c.details),
        };
    }
};

/// The agent gave a task to a subagent.
struct SubagentStartedPayload {
    /// The workflow node that spawned it.
    std::string node_id{};
    /// Pairs this event with the subagent's progress and end.
    std::string tool_use_id{};
    /// When it began, in Unix seconds.
    std::int64_t started_at{};
    /// The task in short.
    std::string goal{};
    /// The task in full.
    std::string prompt{};
    /// Identifies the subagent.
    std::string subagent_id{};
    /// The tools that it may use, as a JSON list; "[]" for none.
    std::string tools_json{};

    /// Copies the C struct.
    static SubagentStartedPayload from_c(const lb_subagent_started_payload_t &c) {
        return {
            c.node_id,
            c.tool_use_id,
            c.started_at,
            c.goal,
            c.prompt,
            c.subagent_id,
            c.tools_json,
        };
    }
};

/// A subagent called one of its tools.
struct SubagentProgressPayload {
    /// The workflow node that spawned the subagent.
    std::string node_id{};
    /// The subagent's `tool_use_id`.
    std::string parent_tool_call_id{};
    /// The tool that it called.
    std::string subagent_tool_name{};
    /// That call's arguments, usually as JSON.
    std::string subagent_tool_args{};
    /// That call's status: "running", "succeeded" or "failed".
    std::string subagent_status{};
    /// How long that call took, in milliseconds.
    std::int64_t subagent_duration_ms{};
    /// The subagent's own iteration.
    std::int32_t subagent_iteration{};
    /// When that call began, in Unix seconds.
    std::int64_t started_at{};

    /// Copies the C struct.
    static SubagentProgressPayload from_c(const lb_subagent_progress_payload_t &c) {
        return {
            c.node_id,
            c.parent_tool_call_id,
            c.subagent_tool_name,
            c.subagent_tool_args,
            c.subagent_status,
            c.subagent_duration_ms,
            c.subagent_iteration,
            c.started_at,
        };
    }
};

/// What a subagent gave.
struct SubagentOutputs {
    /// Its task in short.
    std::string goal{};
    /// Its answer.
    std::string result{};
    /// The tool calls that it made, as JSON.
    std::string subagent_tools_json{};

    /// Copies the C struct.
    static SubagentOutputs from_c(const lb_subagent_outputs_t &c) {
        return {
            c.goal,
            c.result,
            c.subagent_tools_json,
        };
    }
};

/// A subagent ended.
struct SubagentFinishedPayload {
    /// The workflow node that spawned it.
    std::string node_id{};
    /// Pairs this event with the subagent's start.
    std::string tool_use_id{};
    /// "succeeded" or "failed".
    std::string status{};
    /// When it began, in Unix seconds.
    std::int64_t started_at{};
    /// How long it took, in seconds.
    double elapsed_time{};
    /// Why it failed.
    std::string error{};
    /// What it gave.
    SubagentOutputs outputs{};

    /// Copies the C struct.
    static SubagentFinishedPayload from_c(const lb_subagent_finished_payload_t &c) {
        return {
            c.node_id,
            c.tool_use_id,
            c.status,
            c.started_at,
            c.elapsed_time,
            c.error,
            SubagentOutputs::from_c(*c.outputs),
        };
    }
};

/// The agent called another agent as a tool.
struct AgentToolStartedPayload {
    /// The workflow node that calls.
    std::string node_id{};
    /// Pairs this event with the call's progress and end.
    std::string tool_use_id{};
    /// The other agent's stable name.
    std::string agent_tool_name{};
    /// A heading for the call.
    std::string title{};
    /// When it began, in Unix seconds.
    std::int64_t started_at{};
    /// The arguments, usually as JSON.
    std::string tool_args{};
    /// The other agent's name in the user's language.
    std::string tool_name{};
    /// A line that tells the user what is going on.
    std::string tips{};
    /// Short labels to show beside that line.
    std::vector<std::string> tip_chips{};
    /// Whether it runs during the reasoning phase.
    bool is_thinking{};

    /// Copies the C struct.
    static AgentToolStartedPayload from_c(const lb_agent_tool_started_payload_t &c) {
        return {
            c.node_id,
            c.tool_use_id,
            c.agent_tool_name,
            c.title,
            c.started_at,
            c.tool_args,
            c.tool_name,
            c.tips,
            detail::texts(c.tip_chips, c.num_tip_chips),
            c.is_thinking,
        };
    }
};

/// A delegated agent called one of its tools.
struct AgentToolProgressPayload {
    /// The workflow node that called the agent.
    std::string node_id{};
    /// The delegated agent's `tool_use_id`.
    std::string parent_tool_call_id{};
    /// The delegated agent's stable name.
    std::string agent_tool_name{};
    /// The tool that it called.
    std::string inner_tool_name{};
    /// That call's arguments, usually as JSON.
    std::string inner_tool_args{};
    /// That call's status: "running", "succeeded" or "failed".
    std::string status{};
    /// How long that call took, in milliseconds.
    std::int64_t duration_ms{};
    /// When that call began, in Unix seconds.
    std::int64_t started_at{};
    /// Whether it runs during the reasoning phase.
    bool is_thinking{};

    /// Copies the C struct.
    static AgentToolProgressPayload from_c(const lb_agent_tool_progress_payload_t &c) {
        return {
            c.node_id,
            c.parent_tool_call_id,
            c.agent_tool_name,
            c.inner_tool_name,
            c.inner_tool_args,
            c.status,
            c.duration_ms,
            c.started_at,
            c.is_thinking,
        };
    }
};

/// A delegated agent ended.
struct AgentToolFinishedPayload {
    /// The workflow node that called it.
    std::string node_id{};
    /// Pairs this event with the call's start.
    std::string tool_use_id{};
    /// The delegated agent's stable name.
    std::string agent_tool_name{};
    /// "succeeded" or "failed".
    std::string status{};
    /// When it began, in Unix seconds.
    std::int64_t started_at{};
    /// How long it took, in seconds.
    double elapsed_time{};
    /// Why it failed.
    std::string error{};
    /// The arguments, usually as JSON.
    std::string tool_args{};
    /// What it gave, as JSON.
    std::string outputs_json{};
    /// The service's class of tool.
    std::string tool_type{};
    /// A line that tells the user what was done.
    std::string tips{};
    /// Short labels to show beside that line.
    std::vector<std::string> tip_chips{};
    /// Whether it ran during the reasoning phase.
    bool is_thinking{};

    /// Copies the C struct.
    static AgentToolFinishedPayload from_c(const lb_agent_tool_finished_payload_t &c) {
        return {
            c.node_id,
            c.tool_use_id,
            c.agent_tool_name,
            c.status,
            c.started_at,
            c.elapsed_time,
            c.error,
            c.tool_args,
            c.outputs_json,
            c.tool_type,
            c.tips,
            detail::texts(c.tip_chips, c.num_tip_chips),
            c.is_thinking,
        };
    }
};

/// One event of a run, in the Longbridge model. Only the member that `kind` names has a value;
/// a ping sets none, and `other` sets the last two.
struct ConversationStreamEvent {
    /// Says which of the other members is set.
    ConversationStreamEventKind kind{ConversationStreamEventKind::Other};
    /// A round of the chat opened.
    std::optional<ChatStartedPayload> chat_started{};
    /// The run began.
    std::optional<WorkflowStartedPayload> workflow_started{};
    /// A fragment of the answer or of the reasoning.
    std::optional<MessagePayload> message{};
    /// The reasoning phase began.
    std::optional<ThinkingStartedPayload> thinking_started{};
    /// The reasoning phase is over.
    std::optional<ThinkingFinishedPayload> thinking_finished{};
    /// A tool call began.
    std::optional<NodeToolUseStartedPayload> node_tool_use_started{};
    /// A tool call ended.
    std::optional<NodeToolUseFinishedPayload> node_tool_use_finished{};
    /// The agent gave a task to a subagent.
    std::optional<SubagentStartedPayload> subagent_started{};
    /// A subagent called one of its tools.
    std::optional<SubagentProgressPayload> subagent_progress{};
    /// A subagent ended.
    std::optional<SubagentFinishedPayload> subagent_finished{};
    /// The agent called another agent as a tool.
    std::optional<AgentToolStartedPayload> agent_tool_started{};
    /// A delegated agent called one of its tools.
    std::optional<AgentToolProgressPayload> agent_tool_progress{};
    /// A delegated agent ended.
    std::optional<AgentToolFinishedPayload> agent_tool_finished{};
    /// The outcome of a run that paused for the user's answers.
    std::optional<ConversationResponse> human_interaction_required{};
    /// The service hid sensitive parts of the question.
    std::optional<QueryMaskedPayload> query_masked{};
    /// The agent made or changed its plan.
    std::optional<PlanChangedPayload> plan_changed{};
    /// The service began to compress the chat's history.
    std::optional<ContextCompressStartedPayload> context_compress_started{};
    /// The chat's history was compressed.
    std::optional<ContextCompressFinishedPayload> context_compress_finished{};
    /// The round is over. The outcome may still follow.
    std::optional<ChatFinishedPayload> chat_finished{};
    /// The outcome of a run that succeeded, failed or was stopped.
    std::optional<ConversationResponse> workflow_finished{};
    /// The chat got a title.
    std::optional<ChatTitleUpdatedPayload> chat_title_updated{};
    /// The name of an event of any other kind.
    std::optional<std::string> other_event{};
    /// That event's `data`, as JSON; "" if it has none.
    std::optional<std::string> other_json{};

    /// Copies the C struct.
    static ConversationStreamEvent from_c(const lb_conversation_stream_event_t &c) {
        ConversationStreamEvent event{
            detail::known_or_other(c.kind),
            detail::optional<ChatStartedPayload>(c.chat_started),
            detail::optional<WorkflowStartedPayload>(c.workflow_started),
            detail::optional<MessagePayload>(c.message),
            detail::optional<ThinkingStartedPayload>(c.thinking_started),
            detail::optional<ThinkingFinishedPayload>(c.thinking_finished),
            detail::optional<NodeToolUseStartedPayload>(c.node_tool_use_started),
            detail::optional<NodeToolUseFinishedPayload>(c.node_tool_use_finished),
            detail::optional<SubagentStartedPayload>(c.subagent_started),
            detail::optional<SubagentProgressPayload>(c.subagent_progress),
            detail::optional<SubagentFinishedPayload>(c.subagent_finished),
            detail::optional<AgentToolStartedPayload>(c.agent_tool_started),
            detail::optional<AgentToolProgressPayload>(c.agent_tool_progress),
            detail::optional<AgentToolFinishedPayload>(c.agent_tool_finished),
            detail::optional<ConversationResponse>(c.human_interaction_required),
            detail::optional<QueryMaskedPayload>(c.query_masked),
            detail::optional<PlanChangedPayload>(c.plan_changed),
            detail::optional<ContextCompressStartedPayload>(c.context_compress_started),
            detail::optional<ContextCompressFinishedPayload>(c.context_compress_finished),
            detail::optional<ChatFinishedPayload>(c.chat_finished),
            detail::optional<ConversationResponse>(c.workflow_finished),
            detail::optional<ChatTitleUpdatedPayload>(c.chat_title_updated),
            detail::optional_text(c.other_event),
            detail::optional_text(c.other_json),
        };
        if (event.kind != static_cast<ConversationStreamEventKind>(c.kind)) {
            event.other_event = lb_conversation_stream_event_kind_name(c.kind);
            event.other_json = "";
        }
        return event;
    }
};

LB_STREAM_END_AGENT_NAMESPACE

#endif
