// Turns the bytes of a stream into events. It throws nothing of its own.
#ifndef LB_STREAM_DECODER_HPP
#define LB_STREAM_DECODER_HPP

#include "lb/generated/dialect.hpp"
#include "lb/item.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

/// A dialect's short name, such as "anthropic"; "" for a number that is no dialect.
inline const char *dialect_name(Dialect dialect) { return lb_dialect_name(static_cast<std::uint32_t>(dialect)); }

/// The dialect that has this short name, if any.
inline std::optional<Dialect> dialect_from_name(std::string_view name) {
    std::uint32_t number = 0;
    if (!lb_dialect_from_name(detail::without_nul(name).c_str(), &number)) return std::nullopt;
    return static_cast<Dialect>(number);
}

/// A move-only decoder for one stream. One thread at a time may use it.
///
///     for (const auto &item : decoder.feed(bytes)) show(item);   // as bytes arrive
///     for (const auto &item : decoder.finish()) show(item);      // once they stop
///     bool whole = decoder.state() == StreamState::End;
template <class Event>
class BasicDecoder {
public:
    explicit BasicDecoder(Dialect dialect = Dialect::Longbridge)
        : handle_(lb_decoder_new(static_cast<std::uint32_t>(dialect))) {}

    /// Sets how many bytes of data one frame may have. False for 0.
    LB_STREAM_MUST_USE bool set_frame_limit(std::size_t bytes) {
        return lb_decoder_set_frame_limit(get(), bytes) == LB_STREAM_OK;
    }

    /// Sets how many bytes may be gathered across frames. False for 0.
    LB_STREAM_MUST_USE bool set_gather_limit(std::size_t bytes) {
        return lb_decoder_set_gather_limit(get(), bytes) == LB_STREAM_OK;
    }

    /// Has a `<think>…</think>` at the start of a turn's text read as reasoning. False once the decoder was fed.
    LB_STREAM_MUST_USE bool set_think_tags(bool on) { return lb_decoder_set_think_tags(get(), on) == LB_STREAM_OK; }

    /// Tells the reply's HTTP status, before its body is fed. From 300 on, the body is read as one `error` event.
    LB_STREAM_MUST_USE bool set_http_status(std::uint16_t status) {
        return lb_decoder_set_http_status(get(), status) == LB_STREAM_OK;
    }

    /// Tells one of the reply's headers. An `error` event takes its request id and its wait from them.
    void add_http_header(std::string_view name, std::string_view value) {
        lb_decoder_add_http_header(get(), detail::without_nul(name).c_str(), detail::without_nul(value).c_str());
    }

    /// Takes more bytes, cut anywhere, and gives the items that they complete.
    /// If the bytes are refused, as after `finish`, the first item says why.
    Items<BasicDecoder> feed(std::string_view bytes) & {
        return checked(lb_decoder_feed(get(), bytes.data(), bytes.size()));
    }

    /// Says that no more bytes will come, and gives the last items.
    Items<BasicDecoder> finish() & { return checked(lb_decoder_finish(get())); }

    /// As `feed` and then `finish`, for a body that is already whole in memory.
    Items<BasicDecoder> finish(std::string_view last_bytes) & {
        (void)feed(last_bytes); // Its items stay in the decoder until a loop reads them.
        return finish();
    }

    /// The next item, if one is ready.
    LB_STREAM_MUST_USE std::optional<Item<Event>> next() {
        std::optional<Item<Event>> item;
        advance(item);
        return item;
    }

    /// The stream's dialect. A decoder that was made with `Dialect::Auto` gives that until a frame has told.
    Dialect dialect() const noexcept { return static_cast<Dialect>(lb_decoder_dialect(get())); }

    /// Where the decoder stood when it last ran out of items.
    StreamState state() const noexcept { return state_; }

    /// The C decoder, which this object keeps.
    lb_decoder_t *get() const noexcept { return handle_.get(); }

private:
    friend class Items<BasicDecoder>;

    void advance(std::optional<Item<Event>> &item) {
        if (refusal_) {
            item.emplace(*std::exchange(refusal_, std::nullopt));
            return;
        }
        typename detail::Model<Event>::C *event = nullptr;
        const lb_stream_status_t status = detail::Model<Event>::next(get(), &event);
        if (event && item && item->become(event)) return;
        item = detail::to_item<Event>(status, event, event ? nullptr : lb_decoder_error(get()), state_);
    }

    Items<BasicDecoder> checked(lb_stream_status_t status) {
        if (status != LB_STREAM_OK) {
            refusal_ = handle_ ? StreamError::from_c(lb_decoder_error(get()))
                               : StreamError::with_message(StreamErrorKind::InvalidArgument,
                                                           "the decoder was moved from, or has no such dialect");
        }
        return Items<BasicDecoder>(*this);
    }

    detail::Owner<lb_decoder_t, lb_decoder_free> handle_;
    std::optional<StreamError> refusal_;
    StreamState state_ = StreamState::NeedInput;
};

/// Reads any dialect as conversation events.
using Decoder = BasicDecoder<ConversationStreamEvent>;
/// Reads any dialect as agent events.
using AgentDecoder = BasicDecoder<AgentEvent>;

LB_STREAM_END_AGENT_NAMESPACE

#endif
