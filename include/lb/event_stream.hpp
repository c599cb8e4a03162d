// A streamed run whose events the program pulls in its own loop.
#ifndef LB_STREAM_EVENT_STREAM_HPP
#define LB_STREAM_EVENT_STREAM_HPP

#include "../history.hpp"
#include "call.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

namespace detail {

/// The waker lives in the deleter, so that it always outlives the C stream that calls it.
struct StreamCloser {
    std::shared_ptr<std::function<void()>> waker;

    void operator()(lb_event_stream_t *stream) const noexcept { lb_event_stream_free(stream); }
};

inline lb_stream_status_t pull(lb_event_stream_t *stream, std::int64_t wait_ms, lb_conversation_stream_event_t **out) {
    return lb_event_stream_next(stream, wait_ms, out);
}

inline lb_stream_status_t pull(lb_event_stream_t *stream, std::int64_t wait_ms, lb_agent_event_t **out) {
    return lb_event_stream_next_agent_event(stream, wait_ms, out);
}

}

class Job;

/// Move-only. One thread at a time may pull; any may cancel or answer. Destroying it cancels the call.
///
///     for (const auto &item : stream) show(item);         // waits for each, to the end
///     for (const auto &item : stream.poll()) show(item);  // only what is ready, for an event loop
template <class Event>
class BasicEventStream {
    template <class>
    friend class BasicEventStream;
    friend class Items<BasicEventStream>;
    friend class Job;
    using Waker = std::function<void()>;

public:
    /// Takes over a C stream.
    explicit BasicEventStream(lb_event_stream_t *handle) : handle_(handle, detail::StreamCloser()) {}

    /// The same run as agent events, so that one loop serves every agent. The last is `complete` or `error`.
    BasicEventStream<AgentEvent> agent_events() && {
        BasicEventStream<AgentEvent> other(nullptr);
        other.handle_ = std::move(handle_);
        return other;
    }

    /// The same run as Longbridge's events, so that a terminal which draws those draws any agent.
    BasicEventStream<ConversationStreamEvent> conversation_events() && {
        BasicEventStream<ConversationStreamEvent> other(nullptr);
        other.handle_ = std::move(handle_);
        return other;
    }

    /// Waits up to `timeout` for an item, and gives all that are ready then. A negative time is 0.
    Items<BasicEventStream> poll(std::chrono::milliseconds timeout = {}) & {
        patience_ = timeout;
        return Items<BasicEventStream>(*this);
    }

    /// The next item, if one is ready.
    std::optional<Item<Event>> next() { return pull(std::max<std::int64_t>(std::exchange(patience_, {}).count(), 0)); }

    /// Waits for the next item. There is none once the stream has ended.
    std::optional<Item<Event>> wait_for_next() {
        for (;;) {
            auto item = pull(-1);
            if (item || state_ != StreamState::NeedInput) return item;
        }
    }

    /// The stream is a range that waits for each item.
    auto begin() { return detail::ItemIterator<BasicEventStream, &BasicEventStream::wait_and_advance>(*this); }
    detail::ItemsEnd end() const noexcept { return {}; }

    /// Gives the result of a `tool_call`, in any order. False if its id is unknown or was answered.
    LB_STREAM_MUST_USE bool add_tool_output(std::string_view call_id, const ToolOutput &output) const {
        return detail::ok(lb_event_stream_add_tool_output(get(), detail::CText(call_id), output.get()));
    }

    /// Answers the `input_required` with this id with yes or no. False if the id is unknown or was answered.
    LB_STREAM_MUST_USE bool add_approval(std::string_view id, bool is_approved) const {
        return detail::ok(lb_event_stream_add_approval(get(), detail::CText(id), is_approved));
    }

    /// Answers it with the id or the label of one of its options. An approval without options is denied, with this
    /// reason.
    LB_STREAM_MUST_USE bool add_answer(std::string_view id, std::string_view option) const {
        return detail::ok(lb_event_stream_add_answer(get(), detail::CText(id), detail::CText(option)));
    }

    /// Adds the user's text to a provider's run, for its next request. False once the run has ended.
    LB_STREAM_MUST_USE bool add_user_text(std::string_view text) const {
        return detail::ok(lb_event_stream_add_user_text(get(), detail::CText(text)));
    }

    /// A provider run's chat so far. Once the run has ended, in whatever way, it can take the next message.
    /// There is none for any other stream, or for a run whose arguments were refused.
    std::optional<History> history() const {
        lb_history_t *history = lb_event_stream_history(get());
        return history ? std::optional(History::adopt(history)) : std::nullopt;
    }

    /// Whether what was pulled ends in a whole answer, and not in one that was cut, stopped or refused.
    bool is_answered() const noexcept { return lb_event_stream_is_answered(get()); }

    /// Where the stream stood when it last ran out of items.
    StreamState state() const noexcept { return state_; }

    /// Why the state is `Truncated`: the call failed or was cancelled.
    StreamError error() const { return StreamError::from_c(lb_event_stream_error(get())); }

    /// Has `wake` called on a library thread whenever there is something new, also if there is
    /// already, and when the activity changes. It must not block, set a waker, or destroy this stream.
    /// An empty one removes the last.
    void set_waker(Waker wake) {
        auto waker = std::make_shared<Waker>(wake ? std::move(wake) : Waker([] {}));
        const auto call = [](void *user_data) { detail::catching(*static_cast<Waker *>(user_data)); };
        if (lb_event_stream_set_waker(get(), call, waker.get()) == LB_STREAM_OK) {
            handle_.get_deleter().waker = std::move(waker);
        }
    }

    /// A descriptor that is readable for as long as there is an item, or the stream has ended; on Windows a
    /// socket. Only watch it, and stop before the stream is destroyed. -1 if the system gives none.
    int fd() noexcept { return lb_event_stream_fd(get()); }

    /// Has a change of the activity make the descriptor readable, and end a `poll` that waits.
    void watch_activity(bool on = true) noexcept { lb_event_stream_watch_activity(get(), on); }

    /// What the call is doing.
    CallProgress activity() const noexcept {
        std::uint64_t wait_ms = 0;
        const lb_call_activity_t now = lb_event_stream_activity(get(), &wait_ms);
        return CallProgress::from_c(now, wait_ms);
    }

    /// Stops the call. Events that were not pulled yet are dropped.
    void cancel() const noexcept { lb_event_stream_cancel(get()); }

    /// The C stream, which this object keeps.
    lb_event_stream_t *get() const noexcept { return handle_.get(); }

private:
    void advance(std::optional<Item<Event>> &item) { item = next(); }
    void wait_and_advance(std::optional<Item<Event>> &item) { item = wait_for_next(); }

    std::optional<Item<Event>> pull(std::int64_t wait_ms) {
        typename detail::Model<Event>::C *event = nullptr;
        const lb_stream_status_t status = detail::pull(get(), wait_ms, &event);
        return detail::to_item<Event>(status, event, event ? nullptr : lb_event_stream_error(get()), state_);
    }

    std::unique_ptr<lb_event_stream_t, detail::StreamCloser> handle_;
    std::chrono::milliseconds patience_{};
    StreamState state_ = StreamState::NeedInput;
};

/// Gives Longbridge's own events.
using EventStream = BasicEventStream<ConversationStreamEvent>;
/// Gives agent events.
using AgentEventStream = BasicEventStream<AgentEvent>;

LB_STREAM_END_AGENT_NAMESPACE

#endif
