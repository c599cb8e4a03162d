// Workspaces and agents, as the service lists them.
#ifndef LB_STREAM_LISTINGS_HPP
#define LB_STREAM_LISTINGS_HPP

#include "generated/client.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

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
