// Hosts a coding agent that speaks the Agent Client Protocol. It needs a library that was built with the client.
#ifndef LB_STREAM_ACP_AGENT_HPP
#define LB_STREAM_ACP_AGENT_HPP

#include "lb/configured.hpp"
#include "lb/log.hpp"
#include "visit.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

/// One session of a coding agent; move-only. The program lives until this and all its streams are destroyed.
class AcpAgent : public detail::Configured<AcpAgent, lb_acp_t, lb_acp_free> {
public:
    /// Starts the program in a folder, with no shell. Of your environment it gets only a small safe set.
    static AcpAgent start(const std::vector<std::string> &argv, std::string_view folder = ".") {
        AcpAgent agent;
        agent.make(lb_acp_start, detail::CTexts(argv), CText(folder));
        return agent;
    }

    /// The same with these variables too: "NAME=VALUE", or "NAME" to pass the host's own on, or "*" to pass on all.
    static AcpAgent start(const std::vector<std::string> &argv, std::string_view folder,
                          const std::vector<std::string> &environment) {
        AcpAgent agent;
        agent.make(lb_acp_start_with_environment, detail::CTexts(argv), CText(folder), detail::CTexts(environment));
        return agent;
    }

    /// Goes on with an earlier session, whose id was the `chat_uid` of its `turn_start`. Call it before the first
    /// prompt.
    AcpAgent &load_session(std::string_view id) {
        return checked(lb_acp_load_session(get(), CText(id)), "a session's id that is empty or late");
    }

    /// Sets how long the agent may take to open its session, or to end a cancelled prompt. It is 60 s at first.
    AcpAgent &set_timeout(std::chrono::milliseconds time) {
        return checked(lb_acp_set_timeout(get(), detail::to_milliseconds(time)), "the timeout");
    }

    /// Adds a file to the next prompt. False if it is empty, or its type is no MIME type.
    LB_STREAM_MUST_USE bool add_file(std::string_view mime_type, std::string_view bytes, std::string_view name = "") {
        return detail::ok(lb_acp_add_file(get(), CText(mime_type), bytes.data(), bytes.size(), CText(name)));
    }

    /// Adds a link to the next prompt, such as a `file://` URL, which the agent reads itself.
    LB_STREAM_MUST_USE bool add_file_url(std::string_view mime_type, std::string_view url, std::string_view name = "") {
        return detail::ok(lb_acp_add_file_url(get(), CText(mime_type), CText(url), CText(name)));
    }

    /// Sends a prompt, once those before it have ended. The stream takes the answers to the agent's questions.
    [[nodiscard]] AgentEventStream prompt(std::string_view text) {
        return error_ ? detail::refused(*error_) : AgentEventStream(lb_acp_prompt(get(), CText(text)));
    }

private:
    using CText = detail::CText;

    AcpAgent() = default;
};

LB_STREAM_END_AGENT_NAMESPACE

#endif
