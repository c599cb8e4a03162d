// Which agents or chats to list.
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

/// Which chats to list.
struct GetChatsOptions {
    /// The page, from 1.
    std::int32_t page = 1;
    /// How many a page has.
    std::int32_t limit = 20;
    /// Leaves out the chats of these agents. The text is sent as it is.
    std::string exclude_agent_uids{};
};

LB_STREAM_END_AGENT_NAMESPACE

#endif
