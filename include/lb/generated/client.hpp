// Generated from the Rust source. Do not edit; `make header` refreshes it.
#ifndef LB_STREAM_GENERATED_CLIENT_HPP
#define LB_STREAM_GENERATED_CLIENT_HPP

#include "../support.hpp"
#include "agent.hpp"
#include "conversation.hpp"
#include "event.hpp"
#include "transcript.hpp"

LB_STREAM_BEGIN_NAMESPACE

/// The times that a client keeps to. Only the delays, the total and the time after the outcome may be 0.
/// More may be added.
enum class Timeout {
    /// To connect, TLS included: 10 s.
    Connect = LB_CLIENT_TIMEOUT_CONNECT,
    /// For the whole reply to a request that starts no run: 30 s.
    Request = LB_CLIENT_TIMEOUT_REQUEST,
    /// For the whole reply to a run that is not streamed: 15 min.
    Run = LB_CLIENT_TIMEOUT_RUN,
    /// Without a byte, before a stream counts as broken: 60 s.
    Silence = LB_CLIENT_TIMEOUT_SILENCE,
    /// Before the first retry, and doubled for each further one: 0.5 s.
    RetryDelay = LB_CLIENT_TIMEOUT_RETRY_DELAY,
    /// The longest wait before a retry. If the service asks for more, the call fails: 60 s.
    LongestRetryDelay = LB_CLIENT_TIMEOUT_LONGEST_RETRY_DELAY,
    /// Before the second try to reconnect, and twice that before the third: 1 s. Any two tries are
    /// at least half of it apart.
    ReconnectDelay = LB_CLIENT_TIMEOUT_RECONNECT_DELAY,
    /// Between two readings of the chat, once reconnecting has failed: 5 s.
    PollInterval = LB_CLIENT_TIMEOUT_POLL_INTERVAL,
    /// For how long the chat is read: 10 min.
    PollTotal = LB_CLIENT_TIMEOUT_POLL_TOTAL,
    /// For how long a stream is still read after the run's outcome, since a title may follow: 4 s.
    AfterOutcome = LB_CLIENT_TIMEOUT_AFTER_OUTCOME,
    /// Between two tries to reconnect, while the chat is read: 5 s.
    ReconnectInterval = LB_CLIENT_TIMEOUT_RECONNECT_INTERVAL,
};

/// The language of the service's answers and messages.
enum class Language {
    /// Simplified Chinese.
    ZH_CN = LB_CLIENT_LANGUAGE_ZH_CN,
    /// Traditional Chinese.
    ZH_HK = LB_CLIENT_LANGUAGE_ZH_HK,
    /// English.
    EN = LB_CLIENT_LANGUAGE_EN,
};

LB_STREAM_END_NAMESPACE

LB_STREAM_BEGIN_AGENT_NAMESPACE

/// One of several things to choose from.
struct AcpChoice {
    /// What to choose it by.
    std::string id{};
    /// What to show.
    std::string name{};
    /// More about it, if anything.
    std::string description{};

    /// Copies the C struct.
    static AcpChoice from_c(const lb_acp_choice_t &c) {
        return {
            c.id,
            c.name,
            c.description,
        };
    }
};

/// A setting of a coding agent's session.
struct AcpOption {
    /// What to set it by.
    std::string id{};
    /// What to show.
    std::string name{};
    /// More about it, if anything.
    std::string description{};
    /// What it is about, such as "mode", "model" or "thought_level"; "" if the agent does not say.
    std::string category{};
    /// Whether it is only on or off. Its choices are then "true" and "false".
    bool is_switch{};
    /// The id of the present choice.
    std::string value{};
    /// What it can be set to.
    std::vector<AcpChoice> choices{};

    /// Copies the C struct.
    static AcpOption from_c(const lb_acp_option_t &c) {
        return {
            c.id,
            c.name,
            c.description,
            c.category,
            c.is_switch,
            c.value,
            detail::list<AcpChoice>(c.choices, c.num_choices),
        };
    }
};

/// What a coding agent has said of itself and of its session so far.
struct AcpState {
    /// What it calls itself; "" if it does not say.
    std::string agent_name{};
    /// Its version.
    std::string agent_version{};
    /// The ways in which it can sign in.
    std::vector<AcpChoice> sign_ins{};
    /// Whether it can go on with an earlier session.
    bool can_load_session{};
    /// Whether it can list its earlier sessions.
    bool can_list_sessions{};
    /// Whether it takes MCP servers at a URL, beside those that are programs.
    bool takes_mcp_urls{};
    /// The id of its session; "" until that is open. The members below are of the session.
    std::string session_id{};
    /// The title that the agent gave it.
    std::string title{};
    /// The modes to choose from, such as one that asks before each edit.
    std::vector<AcpChoice> modes{};
    /// The id of the present mode.
    std::string mode{};
    /// The models to choose from.
    std::vector<AcpChoice> models{};
    /// The id of the present model.
    std::string model{};
    /// Its settings. The mode and the model may be among them.
    std::vector<AcpOption> options{};
    /// The commands that it offers.
    std::vector<AgentCommand> commands{};
    /// How full its context is, and what it has cost.
    ContextUsedPayload context{};

    /// Copies the C struct.
    static AcpState from_c(const lb_acp_state_t &c) {
        return {
            c.agent_name,
            c.agent_version,
            detail::list<AcpChoice>(c.sign_ins, c.num_sign_ins),
            c.can_load_session,
            c.can_list_sessions,
            c.takes_mcp_urls,
            c.session_id,
            c.title,
            detail::list<AcpChoice>(c.modes, c.num_modes),
            c.mode,
            detail::list<AcpChoice>(c.models, c.num_models),
            c.model,
            detail::list<AcpOption>(c.options, c.num_options),
            detail::list<AgentCommand>(c.commands, c.num_commands),
            ContextUsedPayload::from_c(*c.context),
        };
    }
};

/// An earlier session of a coding agent.
struct AcpSession {
    /// What to load it by.
    std::string id{};
    /// The folder that it worked in.
    std::string folder{};
    /// Its title; "" if it has none.
    std::string title{};
    /// When it last changed, in ISO 8601; "" if the agent does not say.
    std::string updated_at{};

    /// Copies the C struct.
    static AcpSession from_c(const lb_acp_session_t &c) {
        return {
            c.id,
            c.folder,
            c.title,
            c.updated_at,
        };
    }
};

/// A coding agent's earlier sessions in the host's folder.
struct AcpSessions {
    /// In the agent's order.
    std::vector<AcpSession> sessions{};

    /// Copies the C struct.
    static AcpSessions from_c(const lb_acp_sessions_t &c) {
        return {
            detail::list<AcpSession>(c.sessions, c.num_sessions),
        };
    }
};

/// What to show a user who signs in on another machine.
struct DeviceCode {
    /// The page to visit.
    std::string verification_uri{};
    /// The code to enter there.
    std::string user_code{};
    /// The page with the code filled in, as for a QR code; "" if the service has none.
    std::string verification_uri_complete{};
    /// For how many seconds the code works.
    std::uint64_t expires_in{};

    /// Copies the C struct.
    static DeviceCode from_c(const lb_device_code_t &c) {
        return {
            c.verification_uri,
            c.user_code,
            c.verification_uri_complete,
            c.expires_in,
        };
    }
};

/// A newly registered OAuth client. Keep it, rather than register on each start.
struct ClientRegistration {
    /// The id with which to sign in.
    std::string client_id{};
    /// The secret with which the registration can be changed or deleted.
    std::string registration_access_token{};
    /// Where that is done.
    std::string registration_client_uri{};

    /// Copies the C struct.
    static ClientRegistration from_c(const lb_client_registration_t &c) {
        return {
            c.client_id,
            c.registration_access_token,
            c.registration_client_uri,
        };
    }
};

/// A chat, as the list shows it.
struct ChatSummary {
    /// Addresses the chat: the `chat_uid` of other calls.
    std::string uid{};
    /// The chat's number.
    std::string id{};
    /// Its title.
    std::string name{};
    /// The agent that it is held with: the `agent_id` of other calls.
    std::string agent_uid{};
    /// That agent's name.
    std::string agent_name{};
    /// Whether it has a message that the user has not seen.
    bool has_unread{};
    /// When it began, in Unix seconds.
    std::int64_t created_at{};
    /// When it last changed, in Unix seconds.
    std::int64_t updated_at{};

    /// Copies the C struct.
    static ChatSummary from_c(const lb_chat_summary_t &c) {
        return {
            c.uid,
            c.id,
            c.name,
            c.agent_uid,
            c.agent_name,
            c.has_unread,
            c.created_at,
            c.updated_at,
        };
    }
};

/// One page of chats.
struct ChatsResponse {
    /// The chats on this page.
    std::vector<ChatSummary> chats{};
    /// Whether the page is full. The service gives no total, so the next one may yet be empty.
    bool has_more{};

    /// Copies the C struct.
    static ChatsResponse from_c(const lb_chats_response_t &c) {
        return {
            detail::list<ChatSummary>(c.chats, c.num_chats),
            c.has_more,
        };
    }
};

/// Who wrote a message. More may be added.
enum class ChatSender {
    /// The message is a question.
    User = LB_CHAT_SENDER_USER,
    /// The message is a run, and its text the answer.
    Assistant = LB_CHAT_SENDER_ASSISTANT,
    /// The service named someone else.
    Unknown = LB_CHAT_SENDER_UNKNOWN,
};

/// One piece of a stored message.
struct ChatChunk {
    /// "text" for the answer, "process" for reasoning, "tool_use" or "interrupt".
    std::string chunk_type{};
    /// The text. For the last two types it is JSON.
    std::string content{};
    /// The service's number for it.
    std::int64_t index{};
    /// When it began, in Unix seconds.
    std::int64_t started_at{};
    /// When it ended, in Unix seconds.
    std::int64_t stopped_at{};

    /// Copies the C struct.
    static ChatChunk from_c(const lb_chat_chunk_t &c) {
        return {
            c.chunk_type,
            c.content,
            c.index,
            c.started_at,
            c.stopped_at,
        };
    }
};

/// A question, or the run that answers it.
struct ChatMessage {
    /// Identifies it: the `message_id` with which to attach or continue.
    std::string id{};
    /// Who wrote it.
    ChatSender sender{ChatSender::Assistant};
    /// Where the run stands. Unless it succeeded, the text may be partial.
    TranscriptStatus status{TranscriptStatus::Running};
    /// The question, or the answer with its markup.
    std::string text{};
    /// The answer as parts to draw; none for a question.
    std::vector<AnswerPart> parts{};
    /// The sources that the answer cites.
    std::vector<Source> sources{};
    /// Questions that the user might ask next.
    std::vector<std::string> further_questions{};
    /// What the run waits for; set only if it can still be answered, as the chat's last message can.
    std::optional<Interrupt> interrupt{};
    /// The same as a list of things to ask.
    std::vector<OpenQuestion> open_questions{};
    /// The message that it follows; "" for the first.
    std::string parent_message_id{};
    /// The agent that was asked.
    std::string agent_uid{};
    /// The run's `workflow_run_id`.
    std::string run_id{};
    /// The service's code for a failure, or 0.
    std::int32_t error_code{};
    /// How long the agent reasoned, in seconds.
    double thinking_seconds{};
    /// When it was written, in Unix seconds.
    std::int64_t created_at{};
    /// All that the service kept of it, in order: its text, and also its reasoning and its tool calls.
    std::vector<ChatChunk> chunks{};
    /// The message as it was sent.
    std::string raw_json{};

    /// Copies the C struct.
    static ChatMessage from_c(const lb_chat_message_t &c) {
        return {
            c.id,
            static_cast<ChatSender>(c.sender),
            static_cast<TranscriptStatus>(c.status),
            c.text,
            detail::list<AnswerPart>(c.parts, c.num_parts),
            detail::list<Source>(c.sources, c.num_sources),
            detail::texts(c.further_questions, c.num_further_questions),
            detail::optional<Interrupt>(c.interrupt),
            detail::list<OpenQuestion>(c.open_questions, c.num_open_questions),
            c.parent_message_id,
            c.agent_uid,
            c.run_id,
            c.error_code,
            c.thinking_seconds,
            c.created_at,
            detail::list<ChatChunk>(c.chunks, c.num_chunks),
            c.raw_json,
        };
    }
};

/// A chat with its messages.
struct Chat {
    /// Addresses the chat.
    std::string uid{};
    /// The chat's number.
    std::string id{};
    /// Its title.
    std::string name{};
    /// Its messages, in the service's order.
    std::vector<ChatMessage> messages{};
    /// What a follow-up question passes under this name: the last run that succeeded; "" if none did.
    std::string parent_message_id{};

    /// Copies the C struct.
    static Chat from_c(const lb_chat_t &c) {
        return {
            c.uid,
            c.id,
            c.name,
            detail::list<ChatMessage>(c.messages, c.num_messages),
            c.parent_message_id,
        };
    }
};

/// A workspace, which holds agents.
struct Workspace {
    /// Identifies it when its agents are listed.
    std::string id{};
    /// Its name.
    std::string name{};
    /// When it was made, in Unix seconds.
    std::int64_t created_at{};
    /// When it last changed, in Unix seconds.
    std::int64_t updated_at{};

    /// Copies the C struct.
    static Workspace from_c(const lb_workspace_t &c) {
        return {
            c.id,
            c.name,
            c.created_at,
            c.updated_at,
        };
    }
};

/// The account's workspaces.
struct WorkspacesResponse {
    /// All of them.
    std::vector<Workspace> workspaces{};

    /// Copies the C struct.
    static WorkspacesResponse from_c(const lb_workspaces_response_t &c) {
        return {
            detail::list<Workspace>(c.workspaces, c.num_workspaces),
        };
    }
};

/// An agent that can be asked.
struct Agent {
    /// Identifies it in a conversation.
    std::string uid{};
    /// Its name.
    std::string name{};
    /// What it is for.
    std::string description{};
    /// How it works, such as "chat".
    std::string mode{};
    /// Its icon's address.
    std::string icon{};
    /// Whether it is published.
    bool is_published{};
    /// When it was published, in Unix seconds.
    std::int64_t published_at{};
    /// When it was made, in Unix seconds.
    std::int64_t created_at{};
    /// When it last changed, in Unix seconds.
    std::int64_t updated_at{};

    /// Copies the C struct.
    static Agent from_c(const lb_agent_t &c) {
        return {
            c.uid,
            c.name,
            c.description,
            c.mode,
            c.icon,
            c.is_published,
            c.published_at,
            c.created_at,
            c.updated_at,
        };
    }
};

/// One page of agents.
struct AgentsResponse {
    /// The agents on this page.
    std::vector<Agent> agents{};
    /// How many there are on all pages.
    std::int32_t total{};

    /// Copies the C struct.
    static AgentsResponse from_c(const lb_agents_response_t &c) {
        return {
            detail::list<Agent>(c.agents, c.num_agents),
            c.total,
        };
    }
};

/// How grave a line of the log is. More levels may be added.
enum class LogLevel {
    /// A call failed.
    Error = LB_LOG_LEVEL_ERROR,
    /// Something went wrong, and the client tries again.
    Warning = LB_LOG_LEVEL_WARNING,
    /// A request, or its reply's status and request id.
    Info = LB_LOG_LEVEL_INFO,
    /// All else, such as what a child process writes to its standard error.
    Debug = LB_LOG_LEVEL_DEBUG,
};

LB_STREAM_END_AGENT_NAMESPACE

#endif
