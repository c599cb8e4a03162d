// A call under way, and what its callbacks get.
#ifndef LB_STREAM_CALL_HPP
#define LB_STREAM_CALL_HPP

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <functional>

#include "generated/client.hpp"
#include "generated/stream.hpp"
#include "item.hpp"

LB_STREAM_BEGIN_NAMESPACE

/// The official SDK's classes of error. `Status::error` has the finer kind.
enum class ErrorKind {
    /// The network, TLS, a timeout, or an HTTP status without a service code.
    Http,
    /// The service answered with an error code of its own.
    OpenApi,
    /// Anything else, a cancellation included.
    Other,
    /// Signing in failed.
    OAuth,
};

/// Success, or an error.
class Status {
public:
    Status() = default;
    explicit Status(agent::StreamError error) : error_(std::move(error)) {}

    bool is_ok() const noexcept { return !error_; }
    bool is_err() const noexcept { return !is_ok(); }
    operator bool() const noexcept { return is_ok(); }

    /// The class of the error, if there is one.
    std::optional<ErrorKind> kind() const noexcept {
        if (!error_) return std::nullopt;
        switch (error_->kind) {
        case agent::StreamErrorKind::Http:
        case agent::StreamErrorKind::Network:
        case agent::StreamErrorKind::Timeout: return ErrorKind::Http;
        case agent::StreamErrorKind::Service: return ErrorKind::OpenApi;
        case agent::StreamErrorKind::SignIn: return ErrorKind::OAuth;
        default: return ErrorKind::Other;
        }
    }

    /// The service's code, or 0, if there is an error.
    std::optional<std::int64_t> code() const noexcept { return error_ ? std::optional(error_->code) : std::nullopt; }

    /// The message, if there is an error. It lives as long as this status.
    std::optional<const char *> message() const noexcept {
        return error_ ? std::optional(error_->message.c_str()) : std::nullopt;
    }

    /// All that is known of the error, such as its trace id.
    const std::optional<agent::StreamError> &error() const noexcept { return error_; }

private:
    std::optional<agent::StreamError> error_;
};

/// The context of a callback that belongs to no client.
struct NoContext {};

/// What a call came to. After a failure the value is an empty one.
template <class Ctx, class T>
class AsyncResult {
public:
    AsyncResult(Ctx context, Status status, T value)
        : context_(std::move(context)), status_(std::move(status)), value_(std::move(value)) {}

    bool is_ok() const noexcept { return status_.is_ok(); }
    bool is_err() const noexcept { return status_.is_err(); }
    operator bool() const noexcept { return is_ok(); }
    const T &operator*() const noexcept { return value_; }
    const T *operator->() const noexcept { return &value_; }
    const Status &status() const noexcept { return status_; }
    /// The client that made the call, for further calls.
    const Ctx &context() const noexcept { return context_; }

private:
    Ctx context_;
    Status status_;
    T value_;
};

/// One event of a streamed run, lent until the callback returns.
template <class Ctx, class T>
class PushEvent {
public:
    PushEvent(const Ctx &context, const agent::Item<T> &item, const lb_call_t *call)
        : context_(&context), item_(&item), call_(call) {}

    const T &operator*() const noexcept { return **item_; }
    const T *operator->() const noexcept { return &**item_; }
    /// The client that made the call, for further calls.
    const Ctx &context() const noexcept { return *context_; }
    /// The event with its raw JSON, to keep or to push onto a transcript; or a bad frame's error.
    const agent::Item<T> &item() const noexcept { return *item_; }
    /// Cancels the call. No further event comes.
    void cancel() const noexcept { lb_call_cancel(call_); }

private:
    const Ctx *context_;
    const agent::Item<T> *item_;
    const lb_call_t *call_;
};

/// Runs exactly once for each call, after the last event, on a library thread. `lb_done_callback_t`
/// says what happens where there is none, and once the process is exiting.
template <class Ctx, class T>
using AsyncCallback = std::function<void(AsyncResult<Ctx, T>)>;

/// Runs for each event in turn, on a library thread. If it throws, the call fails with that.
template <class Ctx, class T>
using PushCallback = std::function<void(PushEvent<Ctx, T>)>;

/// What a call is doing, for a user interface to say.
struct CallProgress {
    /// Whether it is reconnecting, polling, or waiting out a rate limit.
    agent::CallActivity activity{};
    /// How long it is until its next try.
    std::chrono::milliseconds wait{};

    /// From what the C API gives.
    static CallProgress from_c(lb_call_activity_t activity, std::uint64_t wait_ms) noexcept {
        return {static_cast<agent::CallActivity>(activity),
                std::chrono::milliseconds(static_cast<std::int64_t>(wait_ms))};
    }
};

namespace agent::detail {

/// Runs a user's callback. No exception may unwind into the library, so what it says is given back instead.
template <class Body>
std::optional<std::string> fault_of(Body &&body) noexcept {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    try {
        body();
    } catch (const std::exception &thrown) {
        return thrown.what();
    } catch (...) {
        return "an exception of an unknown type";
    }
#else
    body();
#endif
    return std::nullopt;
}

template <class Body>
std::optional<StreamError> catching(Body &&body) noexcept {
    const auto fault = fault_of(body);
    if (!fault) return std::nullopt;
    return StreamError::with_message(StreamErrorKind::Cancelled, "a callback threw: " + *fault);
}

inline std::uint64_t to_milliseconds(std::chrono::milliseconds time) {
    return static_cast<std::uint64_t>(std::max<std::int64_t>(time.count(), 0));
}

/// Shared by a call's handles and its callbacks, since either may outlive the other.
struct ActivityListener {
    std::atomic<bool> is_set{false};
    std::function<void(CallProgress)> tell;

    static void on_activity(lb_call_activity_t activity, std::uint64_t wait_ms, void *user_data) noexcept {
        catching([&] { static_cast<ActivityListener *>(user_data)->tell(CallProgress::from_c(activity, wait_ms)); });
    }
};

}

/// A call under way. Copies share it, and dropping them all leaves it running.
class Call {
public:
    Call() = default;
    /// Takes over a C handle.
    explicit Call(lb_call_t *handle, std::shared_ptr<agent::detail::ActivityListener> listener = nullptr)
        : handle_(handle, lb_call_free), listener_(std::move(listener)) {}

    /// Stops the call, from any thread or callback, even while the server is silent.
    void cancel() const noexcept { lb_call_cancel(get()); }

    /// Waits until `done` has returned. False from one of the call's own callbacks.
    bool wait() const noexcept { return lb_call_wait(get(), -1, nullptr) == LB_STREAM_OK; }

    /// As `wait`; false too if the time runs out first. A negative time is 0.
    bool wait_timeout(std::chrono::milliseconds timeout) const noexcept {
        return lb_call_wait(get(), std::max<std::int64_t>(timeout.count(), 0), nullptr) == LB_STREAM_OK;
    }

    /// What the call is doing.
    CallProgress activity() const noexcept {
        std::uint64_t wait_ms = 0;
        const lb_call_activity_t now = lb_call_activity(get(), &wait_ms);
        return CallProgress::from_c(now, wait_ms);
    }

    /// Has `tell` told of each change of `activity`, and of the present one unless that is normal. It runs
    /// in turn with the call's other callbacks, and an exception from it is dropped. False if the call has
    /// one already, or was started in C.
    bool on_activity(std::function<void(CallProgress)> tell) const {
        if (!tell || !listener_ || listener_->is_set.exchange(true)) return false;
        listener_->tell = std::move(tell);
        return lb_call_on_activity(get(), agent::detail::ActivityListener::on_activity, listener_.get()) ==
               LB_STREAM_OK;
    }

    /// The C handle, which this object keeps.
    lb_call_t *get() const noexcept { return handle_.get(); }

private:
    std::shared_ptr<lb_call_t> handle_;
    std::shared_ptr<agent::detail::ActivityListener> listener_;
};

/// The value of a call that gives nothing but its status.
struct NoValue {};

namespace agent::detail {

/// The callbacks of one call, whose value is the reply's `Member`. It is the call's `user_data`, and
/// `on_done` deletes it.
template <class Ctx, class T, auto Member>
struct Callbacks {
    Ctx context;
    AsyncCallback<Ctx, T> done;
    PushCallback<Ctx, ConversationStreamEvent> push{};
    std::function<void(const std::string &)> open_url{};
    std::function<void(const DeviceCode &)> show_code{};
    std::shared_ptr<ActivityListener> listener = std::make_shared<ActivityListener>();
    std::optional<StreamError> thrown{};

    /// Calls a C function that starts a call, with `arguments`, then `done` and `user_data`.
    template <class Function, class... Arguments>
    Call start(Function function, const Arguments &...arguments) && {
        auto shared = listener;
        lb_call_t *handle = function(arguments..., on_done, new Callbacks(std::move(*this)));
        return Call(handle, std::move(shared));
    }

    static void on_event(lb_conversation_stream_event_t *event, const lb_stream_error_t *bad_frame,
                         const lb_call_t *call, void *user_data) noexcept {
        cancel_if_throws(call, user_data, [&](Callbacks &self) {
            using EventItem = Item<ConversationStreamEvent>;
            const EventItem item = event ? EventItem(event) : EventItem(StreamError::from_c(bad_frame));
            if (self.push) self.push({self.context, item, call});
        });
    }

    static void on_open_url(const char *url, const lb_call_t *call, void *user_data) noexcept {
        cancel_if_throws(call, user_data, [&](Callbacks &self) {
            if (self.open_url) self.open_url(url);
        });
    }

    static void on_device_code(const lb_device_code_t *code, const lb_call_t *call, void *user_data) noexcept {
        cancel_if_throws(call, user_data, [&](Callbacks &self) {
            if (self.show_code) self.show_code(DeviceCode::from_c(*code));
        });
    }

    /// An exception from `done` has nowhere to go, and is dropped.
    static void on_done(const lb_reply_t *reply, void *user_data) noexcept {
        const std::unique_ptr<Callbacks> self(static_cast<Callbacks *>(user_data));
        if (!self->done) return;
        catching([&] {
            Status status;
            if (reply->error) status = Status(StreamError::from_c(reply->error));
            if (self->thrown) status = Status(*self->thrown);
            T value{};
            if constexpr (!std::is_same_v<T, NoValue>) {
                if (status) value = T::from_c(*(reply->*Member));
            }
            self->done({self->context, std::move(status), std::move(value)});
        });
    }

    template <class Body>
    static void cancel_if_throws(const lb_call_t *call, void *user_data, Body body) noexcept {
        auto &self = *static_cast<Callbacks *>(user_data);
        self.thrown = catching([&] { body(self); });
        if (self.thrown) lb_call_cancel(call);
    }
};

}

LB_STREAM_END_NAMESPACE

#endif
