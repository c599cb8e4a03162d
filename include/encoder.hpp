// Writes events as the stream of any format. It throws nothing of its own.
#ifndef LB_STREAM_ENCODER_HPP
#define LB_STREAM_ENCODER_HPP

#include "history.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

/// A move-only encoder for one reply or run. One thread at a time may use it.
///
///     for (const auto &item : provider.turn(request)) send(encoder.push(item));
///     send(encoder.finish());
///
/// Each function that writes gives the bytes that are new, which are lent until the next such call. Send the HTTP
/// head when the first have come.
class Encoder {
public:
    explicit Encoder(Dialect dialect) : handle_(lb_encoder_new(static_cast<std::uint32_t>(dialect), nullptr)) {}

    /// For the reply to what `History::from_request` has read.
    Encoder(Dialect dialect, const History &request)
        : handle_(lb_encoder_new(static_cast<std::uint32_t>(dialect), request.get())) {}

    /// False if the dialect has no encoder.
    explicit operator bool() const noexcept { return get() != nullptr; }

    /// Sets whether the reply is a stream or one JSON object. False once it has begun. AG-UI is always a stream.
    LB_STREAM_MUST_USE bool set_streaming(bool on) { return detail::ok(lb_encoder_set_streaming(get(), on)); }

    /// Takes an event, or a bad frame, which fails the reply.
    [[nodiscard]] std::string_view push(const Item<AgentEvent> &item) {
        item ? lb_encoder_push(get(), item.get()) : lb_encoder_push_bad_frame(get());
        return take();
    }

    /// Keeps a client waiting; Gemini and Ollama have no way to. After this an error is no HTTP status.
    [[nodiscard]] std::string_view ping() {
        lb_encoder_ping(get());
        return take();
    }

    /// Ends the reply with an error of your own.
    [[nodiscard]] std::string_view fail(ErrorCause cause, std::string_view message) {
        lb_encoder_fail(get(), static_cast<std::uint32_t>(cause), detail::CText(message));
        return take();
    }

    /// Says that no more events will come. Only now is a reply written as whole.
    [[nodiscard]] std::string_view finish() {
        lb_encoder_finish(get());
        return take();
    }

    /// 200, unless the reply failed before anything was written.
    int http_status() const noexcept { return static_cast<int>(lb_encoder_http_status(get())); }

    /// The `Content-Type` of the bytes.
    const char *content_type() const noexcept { return lb_encoder_content_type(get()); }

    /// The `Retry-After` to send with an error's status; 0 if the source has asked for no wait.
    std::chrono::seconds retry_after() const noexcept {
        return std::chrono::seconds(static_cast<std::int64_t>(lb_encoder_retry_after(get())));
    }

    /// The C encoder, which this object keeps.
    lb_encoder_t *get() const noexcept { return handle_.get(); }

private:
    std::string_view take() {
        std::size_t len = 0;
        const char *bytes = lb_encoder_take(get(), &len);
        return {bytes, len};
    }

    detail::Owner<lb_encoder_t, lb_encoder_free> handle_;
};

LB_STREAM_END_AGENT_NAMESPACE

#endif
