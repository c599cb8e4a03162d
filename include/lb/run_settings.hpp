// A run's limits, and the tools that it runs for the program.
#ifndef LB_STREAM_RUN_SETTINGS_HPP
#define LB_STREAM_RUN_SETTINGS_HPP

#include "generated/run.hpp"
#include "mcp_server.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

/// Move-only. At first a run has at most 25 turns, two retries for each, and no other limit.
class RunSettings : public detail::Configured<RunSettings, lb_run_settings_t, lb_run_settings_free> {
public:
    /// A tool takes the call's arguments. It may return a string. What an exception says goes only to the
    /// `fault` of the `tool_result`; `ToolOutput::error` is how a tool tells the model.
    using Tool = std::function<ToolOutput(const JsonDocument &arguments)>;

    RunSettings() { handle_.reset(lb_run_settings_new()); }

    /// Sets how many turns a run may have. The calls of the last are not offered.
    RunSettings &set_max_turns(std::uint32_t turns) {
        return checked(lb_run_settings_set_max_turns(get(), turns), "the limit of turns");
    }

    /// Sets how many calls a run may make. A turn that would pass the limit has none of its calls offered.
    RunSettings &set_max_tool_calls(std::uint32_t calls) {
        return checked(lb_run_settings_set_max_tool_calls(get(), calls), "the limit of calls");
    }

    /// Sets how long a run may take, with its tools and questions.
    RunSettings &set_time_limit(std::chrono::milliseconds time) {
        return checked(lb_run_settings_set_time_limit(get(), detail::to_milliseconds(time)), "the limit of time");
    }

    /// Sets how often a turn is tried again after a rate limit, an outage or a broken connection.
    RunSettings &set_retries(std::uint32_t retries) {
        return checked(lb_run_settings_set_retries(get(), retries), "the number of retries");
    }

    /// Sets an object whose members go into each request, and win over the history's own.
    RunSettings &set_request_json(std::string_view json) {
        return checked(lb_run_settings_set_request_json(get(), CText(json)), "the request's JSON");
    }

    /// Has a turn tried again also when a part of it was shown, after an `Other` named "turn_restarted".
    RunSettings &set_restart_turns(bool on = true) {
        return checked(lb_run_settings_set_restart_turns(get(), on), "a switch");
    }

    /// Has the oldest exchanges left out of the request when the context overflows.
    RunSettings &set_trim_at_overflow(bool on = true) {
        return checked(lb_run_settings_set_trim_at_overflow(get(), on), "a switch");
    }

    /// Has a `<think>…</think>` at the start of a turn's text read as reasoning.
    RunSettings &set_think_tags(bool on = true) {
        return checked(lb_run_settings_set_think_tags(get(), on), "a switch");
    }

    /// Sets the policy of a tool of these settings or of the history. A name that no tool has fails the run.
    RunSettings &set_tool_policy(std::string_view name, ToolPolicy policy) {
        return checked(lb_run_settings_set_tool_policy(get(), CText(name), static_cast<std::uint32_t>(policy)),
                       "a tool's policy");
    }

    /// Offers a tool. It runs on the thread that pulls, between a `tool_executing` and its `tool_result`.
    RunSettings &add_tool(std::string_view name, std::string_view description, std::string_view schema_json, Tool run,
                          ToolPolicy policy = ToolPolicy::Allow) {
        checked(lb_run_settings_add_tool(get(), CText(name), CText(description), CText(schema_json),
                                         run ? call_tool : nullptr, new Tool(run), detail::release<Tool>),
                "a tool");
        return policy == ToolPolicy::Allow ? *this : set_tool_policy(name, policy);
    }

    /// Offers the tools of an MCP server, and keeps it alive. It needs a library that was built with MCP.
    RunSettings &add_mcp(const McpServer &server, bool needs_approval = false) {
        if (!error_) error_ = server.error();
        return checked(lb_run_settings_add_mcp(get(), server.get(), needs_approval), "an MCP server");
    }

private:
    using CText = detail::CText;

    static lb_tool_output_t *call_tool(const lb_tool_call_t *call, void *tool) noexcept {
        lb_tool_output_t *output = nullptr;
        const auto thrown =
            detail::catching([&] { output = (*static_cast<Tool *>(tool))(JsonDocument(call->input_json)).release(); });
        return thrown ? lb_tool_output_of_fault(thrown->message.c_str()) : output;
    }
};

LB_STREAM_END_AGENT_NAMESPACE

#endif
