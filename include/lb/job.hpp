// One call of a tool that works on after its start.
#ifndef LB_STREAM_JOB_HPP
#define LB_STREAM_JOB_HPP

#include "../fields.hpp"
#include "event_stream.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

namespace detail {

/// A struct becomes its JSON.
template <class Result>
ToolOutput to_output(Result &&result) {
    if constexpr (std::is_convertible_v<Result, ToolOutput>) {
        return std::forward<Result>(result);
    } else {
        return agent::json_of<std::decay_t<Result>>(result);
    }
}

inline void abandon(lb_job_t *job) { lb_job_finish(job, lb_tool_output_of_fault("its job was destroyed unfinished")); }

}

/// Move-only, and any thread may hold it. If it is destroyed unfinished, the model is told that the tool failed.
class Job {
public:
    /// Takes over a C job.
    explicit Job(lb_job_t *handle) : handle_(handle) {}

    /// What the model asked for. The arguments fit the tool's schema.
    ToolCall call() const { return handle_ ? ToolCall::from_c(*lb_job_call(handle_.get())) : ToolCall(); }

    /// Whether the run has stopped waiting, after a cancel, a limit or the tool timeout.
    bool is_cancelled() const noexcept { return lb_job_is_cancelled(handle_.get()); }

    /// Gives a `tool_progress` event. The model does not see it.
    void report(std::string_view text) const { lb_job_report(handle_.get(), detail::CText(text)); }

    /// Gives the result: a string, a `ToolOutput`, or a struct with `LB_FIELDS`.
    template <class Result>
    void finish(Result &&result) {
        ToolOutput output = detail::to_output(std::forward<Result>(result));
        lb_job_finish(handle_.release(), output.release());
    }

    /// Says that the tool broke. `cause` goes only to the `fault` of the `tool_result`.
    void fail(std::string_view cause) {
        lb_job_finish(handle_.release(), lb_tool_output_of_fault(detail::CText(cause)));
    }

    /// Hands the call to another agent. Its events come inside `subagent` events, and its answer is the result.
    template <class Event>
    void delegate(BasicEventStream<Event> child) {
        if (child.handle_.get_deleter().waker)
            lb_event_stream_set_waker(
                child.get(), [](void *) {}, nullptr);
        lb_job_delegate(handle_.release(), child.handle_.release());
    }

private:
    detail::Owner<lb_job_t, detail::abandon> handle_;
};

/// A function that may block. `on_thread` makes one.
template <class Function>
struct OnThread {
    Function function;
};

/// Has a tool's function run on a thread, beside the other tools and the thread that pulls. It may take a
/// `const Job &` after its arguments, to report and to learn of a cancel.
template <class Function>
OnThread<Function> on_thread(Function function) {
    return {std::move(function)};
}

LB_STREAM_END_AGENT_NAMESPACE

#endif
