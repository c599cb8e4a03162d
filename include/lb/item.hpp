// What a decoder or a stream gives: events and bad frames, in one range.
#ifndef LB_STREAM_ITEM_HPP
#define LB_STREAM_ITEM_HPP

#include <iterator>

#include "../agent_event.hpp"
#include "../types.hpp"
#include "stream_error.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

namespace detail {

/// The C functions of each event model.
template <class Event>
struct Model;

template <>
struct Model<ConversationStreamEvent> {
    using C = lb_conversation_stream_event_t;
    static constexpr auto next = lb_decoder_next;
    static constexpr auto destroy = lb_conversation_stream_event_free;
    static constexpr auto raw_json = lb_conversation_stream_event_raw_json;
    static constexpr auto run_id = lb_conversation_stream_event_run_id;
    static constexpr auto ends_run = lb_conversation_stream_event_ends_run;
    static constexpr auto to_json = lb_conversation_stream_event_to_json;
    static constexpr auto from_json = lb_conversation_stream_event_from_json;

    static void mark_bad(ConversationStreamEvent &event) {
        event.other_event = "bad_frame";
        event.other_json = "";
    }

    /// Copies a fragment over another of its kind. False for any other two events.
    static bool overwrite(ConversationStreamEvent &event, const C &c) {
        if (!event.message || !c.message) return false;
        *event.message = MessagePayload::from_c(*c.message);
        return true;
    }
};

template <>
struct Model<AgentEvent> {
    using C = lb_agent_event_t;
    static constexpr auto next = lb_decoder_next_agent_event;
    static constexpr auto destroy = lb_agent_event_free;
    static constexpr auto raw_json = lb_agent_event_raw_json;
    static constexpr auto run_id = lb_agent_event_run_id;
    static constexpr auto ends_run = lb_agent_event_ends_run;
    static constexpr auto to_json = lb_agent_event_to_json;
    static constexpr auto from_json = lb_agent_event_from_json;

    static void mark_bad(AgentEvent &event) { event.other = OtherPayload{"bad_frame", ""}; }

    static bool overwrite(AgentEvent &event, const C &c) {
        auto &old = c.text_delta ? event.text_delta : event.thinking_delta;
        const auto *piece = c.text_delta ? c.text_delta : c.thinking_delta;
        if (!old || !piece) return false;
        old->delta = piece->delta;
        return true;
    }
};

}

/// An event, or the error of a frame that was skipped. It outlives its source, and copies share what it holds.
template <class Event>
class Item {
    template <class>
    friend class BasicDecoder;
    using Model = detail::Model<Event>;

public:
    /// Takes over a C event, which must not be NULL.
    explicit Item(typename Model::C *event) : held_(std::make_shared<Held>(CEvent(event))) {}

    /// A bad frame. Read as an event, it is of the kind `Other` and is named "bad_frame".
    explicit Item(StreamError error) : held_(std::make_shared<Held>(std::move(error))) {}

    /// Reads one event from its JSON form, without a decoder.
    static Item from_json(std::string_view json) {
        typename Model::C *event = nullptr;
        lb_stream_error_t *error = nullptr;
        Model::from_json(json.data(), json.size(), &event, &error);
        return event ? Item(event) : Item(detail::take_error(error));
    }

    /// Whether this is an event.
    explicit operator bool() const noexcept { return get() != nullptr; }
    /// The event.
    const Event &operator*() const noexcept { return held().event; }
    /// The event.
    const Event *operator->() const noexcept { return &held().event; }
    /// Why the frame was skipped, if this is no event.
    const StreamError &error() const noexcept { return held().error ? *held().error : *nothing().error; }

    /// The frame that caused the event, as it was sent. It lives as long as this item.
    std::string_view raw_json() const noexcept { return Model::raw_json(get()); }
    /// The envelope's `workflow_run_id`, or "". It lives as long as this item.
    std::string_view run_id() const noexcept { return Model::run_id(get()); }
    /// Whether the run reported its end with this event. Events may still follow.
    bool ends_run() const noexcept { return Model::ends_run(get()); }
    /// The event as one line of JSON, which `from_json` reads back.
    std::string to_json() const { return detail::take_string(Model::to_json(get())); }
    /// The C event, which this item keeps; NULL for a bad frame.
    const typename Model::C *get() const noexcept { return held().c_event.get(); }

private:
    using CEvent = detail::Owner<typename Model::C, Model::destroy>;

    /// The C++ event is large, so it is made in its place and never moves.
    struct Held {
        explicit Held(CEvent owned) : c_event(std::move(owned)), event(Event::from_c(*c_event)) {}
        explicit Held(StreamError cause) : error(std::make_unique<StreamError>(std::move(cause))) {
            Model::mark_bad(event);
        }

        CEvent c_event;
        Event event;
        std::unique_ptr<StreamError> error;
    };

    /// What an item holds that was moved from.
    static const Held &nothing() noexcept {
        static const Held held{StreamError()};
        return held;
    }

    /// Takes over the event in this item's own memory, if no copy shares that. Most of an item's cost is that memory.
    bool become(typename Model::C *event) {
        if (held_.use_count() != 1) return false;
        // Another thread may just have dropped its copy. Dropping one here orders our writes after its reads.
        std::shared_ptr<Held>(held_).reset();
        if (!Model::overwrite(held_->event, *event)) return false;
        held_->c_event.reset(event);
        return true;
    }

    const Held &held() const noexcept { return held_ ? *held_ : nothing(); }

    std::shared_ptr<Held> held_;
};

/// Where a decoder or a stream stands, once all that it had was read.
enum class StreamState {
    /// More may come.
    NeedInput,
    /// It is over, and the run reported its end.
    End,
    /// It is over, but the run did not report its end.
    Truncated,
};

namespace detail {

struct ItemsEnd {};

/// An input iterator over what `Advance` puts into its slot, until that is nothing.
template <class Source, auto Advance>
class ItemIterator {
    using Slot = decltype(std::declval<Source &>().next());

public:
    using value_type = typename Slot::value_type;
    using difference_type = std::ptrdiff_t;

    explicit ItemIterator(Source &source) : source_(&source) { ++*this; }
    value_type &operator*() const { return *item_; }
    ItemIterator &operator++() {
        (source_->*Advance)(item_);
        return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(ItemsEnd) const { return !item_.has_value(); }
    bool operator!=(ItemsEnd) const { return item_.has_value(); }
    // C++20 does not reverse an `==` that has an `!=` beside it.
    friend bool operator==(ItemsEnd end, const ItemIterator &it) { return it == end; }
    friend bool operator!=(ItemsEnd end, const ItemIterator &it) { return it != end; }

private:
    Source *source_;
    mutable Slot item_;
};

}

/// All that a decoder or stream has ready, for a range-based `for`; in C++20 it is an input range. It lends its
/// source. What a loop leaves unread comes first in the next one.
template <class Source>
class [[nodiscard]] Items {
public:
    using End = detail::ItemsEnd;
    using Iterator = detail::ItemIterator<Source, &Source::advance>;

    explicit Items(Source &source) : source_(&source) {}
    Iterator begin() const { return Iterator(*source_); }
    End end() const { return {}; }

private:
    Source *source_;
};

namespace detail {

/// Turns what a C `next` gave into an item, or else into the state that it leaves.
template <class Event>
std::optional<Item<Event>> to_item(lb_stream_status_t status, typename Model<Event>::C *event,
                                   const lb_stream_error_t *error, StreamState &state) {
    switch (status) {
    case LB_STREAM_OK: return Item<Event>(event);
    case LB_STREAM_BAD_FRAME: return Item<Event>(StreamError::from_c(error));
    case LB_STREAM_NEED_INPUT: state = StreamState::NeedInput; break;
    case LB_STREAM_END: state = StreamState::End; break;
    default: state = StreamState::Truncated; break;
    }
    return std::nullopt;
}

}

LB_STREAM_END_AGENT_NAMESPACE

#endif
