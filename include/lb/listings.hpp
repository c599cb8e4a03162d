// Workspaces and agents, as the service lists them.
#ifndef LB_STREAM_LISTINGS_HPP
#define LB_STREAM_LISTINGS_HPP

#include "support.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

/// A workspace, which holds agents.
struct Workspace {
    /// Identifies it when its agents are listed.
    std::string id;
    /// Its name.
    std::string name;
    /// When it was made, in Unix seconds.
    std::int64_t created_at = 0;
    /// When it last changed, in Unix seconds.
    std::int64_t updated_at = 0;

    /// Copies the C struct.
    static Workspace from_c(const lb_workspace_t &c) { return {c.id, c.name, c.created_at, c.updated_at}; }
};

/// The account's workspaces.
struct WorkspacesResponse {
    /// All of them.
    std::vector<Workspace> workspaces;

    /// Copies the C struct.
    static WorkspacesResponse from_c(const lb_workspaces_response_t &c) {
        return {detail::list<Workspace>(c.workspaces, c.num_workspaces)};
    }
};

/// An agent that can be asked.
struct Agent {
    /// Identifies it in a conversation.
    std::string uid;
    /// Its name.
    std::string name;
    /// What it is for.
    std::string description;
    /// How it works, such as "chat".
    std::string mode;
    /// Its icon's address.
    std::string icon;
    /// Whether it is published.
    bool is_published = false;
    /// When it was published, in Unix seconds.
    std::int64_t published_at = 0;
    /// When it was made, in Unix seconds.
    std::int64_t created_at = 0;
    /// When it last changed, in Unix seconds.
    std::int64_t updated_at = 0;

    /// Copies the C struct.
    static Agent from_c(const lb_agent_t &c) {
        return {
            c.uid, c.name, c.description, c.mode, c.icon, c.is_published, c.published_at, c.created_at, c.updated_at,
        };
    }
};

/// One page of agents.
struct AgentsResponse {
    /// The agents on this page.
    std::vector<Agent> agents;
    /// How many there are on all pages.
    std::int32_t total = 0;

    /// Copies the C struct.
    static AgentsResponse from_c(const lb_agents_response_t &c) {
        return {detail::list<Agent>(c.agents, c.num_agents), c.total};
    }
};

/// Which agents to list. What has no value is left to the service.
struct GetAgentsOptions {
    /// The page, from 1.
    std::optional<std::int32_t> page;
    /// How many a page has; the service takes 20.
    std::optional<std::int32_t> limit;
    /// Only agents whose name matches this.
    std::optional<std::string> name;
};

LB_STREAM_END_AGENT_NAMESPACE

#endif
