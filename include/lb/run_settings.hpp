// A run's limits, and the tools that it runs for the program.
#ifndef LB_STREAM_RUN_SETTINGS_HPP
#define LB_STREAM_RUN_SETTINGS_HPP

#include "generated/run.hpp"
#include "job.hpp"
#include "mcp_server.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

class ChatAgent;
class Provider;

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

    /// Sets how long one call may take, from its start. After that the model gets an error result.
    RunSettings &set_tool_timeout(std::chrono::milliseconds time) {
        return checked(lb_run_settings_set_tool_timeout(get(), detail::to_milliseconds(time)), "the tool timeout");
    }

    /// Sets how many tokens a run may read and write, with its summaries and subagents.
    RunSettings &set_token_budget(std::uint64_t tokens) {
        return checked(lb_run_settings_set_token_budget(get(), tokens), "the token budget");
    }

    /// Has the chat summarised as soon as a request has had more tokens than this, and not only at an overflow.
    RunSettings &set_context_limit(std::uint64_t tokens) {
        return checked(lb_run_settings_set_context_limit(get(), tokens), "the context limit");
    }

    /// Has a copy of another provider make the summaries.
    inline RunSettings &set_summary_provider(const Provider &provider);

    /// Sets the model that makes summaries; "" for the chat's own.
    RunSettings &set_summary_model(std::string_view model) {
        return checked(lb_run_settings_set_summary_model(get(), CText(model)), "the summary's model");
    }

    /// Sets what that model is told to keep; "" for the library's own words.
    RunSettings &set_summary_instructions(std::string_view text) {
        return checked(lb_run_settings_set_summary_instructions(get(), CText(text)), "the summary's instructions");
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

    /// Sets whether a chat that has grown too long is summarised, as it is by default.
    RunSettings &set_trim_at_overflow(bool on = true) {
        return checked(lb_run_settings_set_trim_at_overflow(get(), on), "a switch");
    }

    /// Sets whether a `<think>…</think>` at the start of a turn's text is reasoning, as it is by default.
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
        return guarded(name, policy);
    }

    /// The same with `on_thread(function)`.
    template <class Function>
    RunSettings &add_tool(std::string_view name, std::string_view description, std::string_view schema_json,
                          OnThread<Function> tool, ToolPolicy policy = ToolPolicy::Allow) {
        const auto work = [tool](Job &job) {
            job.finish(with_job(tool.function, JsonDocument(job.call().input_json), job));
        };
        return add_jobs(lb_run_settings_add_blocking_tool, name, description, schema_json, work).guarded(name, policy);
    }

    /// Offers a tool whose arguments are a struct with `LB_FIELDS`. It may return a string, a `ToolOutput` or such a
    /// struct.
    template <class Arguments, class Function>
    RunSettings &add_tool(std::string_view name, std::string_view description, Function function,
                          ToolPolicy policy = ToolPolicy::Allow) {
        const auto run = [function](const JsonDocument &json) mutable {
            Arguments arguments{};
            const std::string fault = fields::read(json, "", arguments);
            return fault.empty() ? detail::to_output(function(arguments)) : unfit(fault);
        };
        return add_tool(name, description, schema_of<Arguments>(), run, policy);
    }

    /// The same with `on_thread(function)`.
    template <class Arguments, class Function>
    RunSettings &add_tool(std::string_view name, std::string_view description, OnThread<Function> tool,
                          ToolPolicy policy = ToolPolicy::Allow) {
        const auto work = typed<Arguments>(
            [tool](Arguments &arguments, Job &job) { job.finish(with_job(tool.function, arguments, job)); });
        return add_jobs(lb_run_settings_add_blocking_tool, name, description, schema_of<Arguments>(), work)
            .guarded(name, policy);
    }

    /// Offers a tool that works on after `start` has returned. `start` runs on the thread that pulls, and must not
    /// block.
    RunSettings &add_async_tool(std::string_view name, std::string_view description, std::string_view schema_json,
                                std::function<void(Job)> start, ToolPolicy policy = ToolPolicy::Allow) {
        if (!start) return checked(LB_STREAM_INVALID_ARGUMENT, "a tool");
        const auto hand_over = [start](Job &job) { start(std::move(job)); };
        return add_jobs(lb_run_settings_add_async_tool, name, description, schema_json, hand_over)
            .guarded(name, policy);
    }

    /// The same with a struct: `start` takes the arguments, and then the job.
    template <class Arguments, class Function>
    RunSettings &add_async_tool(std::string_view name, std::string_view description, Function start,
                                ToolPolicy policy = ToolPolicy::Allow) {
        const auto hand_over = typed<Arguments>(
            [start](Arguments &arguments, Job &job) mutable { start(std::move(arguments), std::move(job)); });
        return add_jobs(lb_run_settings_add_async_tool, name, description, schema_of<Arguments>(), hand_over)
            .guarded(name, policy);
    }

    /// Offers another agent as a tool. Each call asks a copy of it as it is now.
    inline RunSettings &add_subagent(std::string_view name, std::string_view description, ChatAgent &agent,
                                     ToolPolicy policy = ToolPolicy::Allow);

    /// Offers the tools of an MCP server, and keeps it alive. It needs a library that was built with MCP.
    RunSettings &add_mcp(const McpServer &server, bool needs_approval = false) {
        if (!error_) error_ = server.error();
        return checked(lb_run_settings_add_mcp(get(), server.get(), needs_approval), "an MCP server");
    }

private:
    using CText = detail::CText;

    using Starter = std::function<void(Job &)>;

    RunSettings &guarded(std::string_view name, ToolPolicy policy) {
        return policy == ToolPolicy::Allow ? *this : set_tool_policy(name, policy);
    }

    static ToolOutput unfit(const std::string &fault) { return ToolOutput::error("The call was not run: " + fault); }

    template <class Function, class Arguments>
    static auto with_job(const Function &function, const Arguments &arguments, const Job &job) {
        if constexpr (std::is_invocable_v<const Function &, const Arguments &, const Job &>) {
            return function(arguments, job);
        } else {
            return function(arguments);
        }
    }

    template <class Arguments, class Function>
    static Starter typed(Function function) {
        return [function](Job &job) mutable {
            std::string fault;
            auto arguments = from_json<Arguments>(job.call().input_json, &fault);
            arguments ? function(*arguments, job) : job.finish(unfit(fault));
        };
    }

    template <class Add>
    RunSettings &add_jobs(Add add, std::string_view name, std::string_view description, std::string_view schema,
                          Starter start) {
        const auto call = [](lb_job_t *handle, void *starter) {
            Job job(handle);
            if (const auto thrown = detail::fault_of([&] { (*static_cast<Starter *>(starter))(job); }))
                job.fail(*thrown);
        };
        return checked(add(get(), CText(name), CText(description), CText(schema), call, new Starter(std::move(start)),
                           detail::release<Starter>),
                       "a tool");
    }

    static lb_tool_output_t *call_tool(const lb_tool_call_t *call, void *tool) noexcept {
        lb_tool_output_t *output = nullptr;
        const auto thrown =
            detail::fault_of([&] { output = (*static_cast<Tool *>(tool))(JsonDocument(call->input_json)).release(); });
        return thrown ? lb_tool_output_of_fault(thrown->c_str()) : output;
    }
};

LB_STREAM_END_AGENT_NAMESPACE

#endif
