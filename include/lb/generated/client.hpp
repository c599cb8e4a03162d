// Generated from the Rust source. Do not edit; `make header` refreshes it.
#ifndef LB_STREAM_GENERATED_CLIENT_HPP
#define LB_STREAM_GENERATED_CLIENT_HPP

#include "../support.hpp"

LB_STREAM_BEGIN_NAMESPACE

/// The language of the service's answers and messages.
enum class Language {
    /// Simplified Chinese.
    ZH_CN = LB_CLIENT_LANGUAGE_ZH_CN,
    /// Traditional Chinese.
    ZH_HK = LB_CLIENT_LANGUAGE_ZH_HK,
    /// English.
    EN = LB_CLIENT_LANGUAGE_EN,
};

/// The times that a client keeps to. Only the delays and the total may be 0. More may be added.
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
    /// Before the second try to reconnect, and twice that before the third: 1 s.
    ReconnectDelay = LB_CLIENT_TIMEOUT_RECONNECT_DELAY,
    /// Between two readings of the chat, once reconnecting has failed: 5 s.
    PollInterval = LB_CLIENT_TIMEOUT_POLL_INTERVAL,
    /// For how long the chat is read: 10 min.
    PollTotal = LB_CLIENT_TIMEOUT_POLL_TOTAL,
};

LB_STREAM_END_NAMESPACE

LB_STREAM_BEGIN_AGENT_NAMESPACE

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

LB_STREAM_END_AGENT_NAMESPACE

#endif
