// A server of the Model Context Protocol. It needs a library that was built with MCP.
#ifndef LB_STREAM_MCP_SERVER_HPP
#define LB_STREAM_MCP_SERVER_HPP

#include "configured.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

/// Move-only. Its program lives until this, and the settings and streams that use it, are destroyed.
class McpServer : public detail::Configured<McpServer, lb_mcp_t, lb_mcp_free> {
public:
    /// Starts a program, with no shell. Of your environment it gets only a small safe set.
    static McpServer start(const std::vector<std::string> &argv) {
        return McpServer(lb_mcp_start, detail::CTexts(argv));
    }

    /// The same with further variables: "NAME=VALUE", "NAME" to pass on your own, or "*" for all of yours.
    static McpServer start(const std::vector<std::string> &argv, const std::vector<std::string> &environment) {
        return McpServer(lb_mcp_start_with_environment, detail::CTexts(argv), detail::CTexts(environment));
    }

    /// A server of streamable HTTP.
    static McpServer at_url(std::string_view url) { return McpServer(lb_mcp_at_url, CText(url)); }

    /// Sets how long the handshake and the list of tools may take, and a call may go without progress: 60 s at first.
    McpServer &set_timeout(std::chrono::milliseconds time) {
        return checked(lb_mcp_set_timeout(get(), detail::to_milliseconds(time)), "the MCP server's timeout");
    }

    /// Sends a header with each request to a server at a URL. Its value is treated as a credential.
    McpServer &set_header(std::string_view name, std::string_view value) {
        return checked(lb_mcp_set_header(get(), CText(name), CText(value)), "the MCP server's header");
    }

    /// Trusts the certificates in a PEM file, beside the system's.
    McpServer &set_ca_file(std::string_view path) {
        return checked(lb_mcp_set_ca_file(get(), CText(path)), "the MCP server's CA file");
    }

    /// Sends every request through a proxy, in place of those that the environment names; "" means none.
    McpServer &set_proxy(std::string_view url) {
        return checked(lb_mcp_set_proxy(get(), CText(url)), "the MCP server's proxy");
    }

private:
    using CText = detail::CText;

    template <class Result, class... Parameters, class... Arguments>
    explicit McpServer(Result (*function)(Parameters...), const Arguments &...arguments) {
        make(function, arguments...);
    }
};

LB_STREAM_END_AGENT_NAMESPACE

#endif
