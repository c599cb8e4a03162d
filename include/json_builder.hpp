// Writes JSON, such as a schema or a tool's result, with no escaping by hand.
#ifndef LB_STREAM_JSON_BUILDER_HPP
#define LB_STREAM_JSON_BUILDER_HPP

#include "lb/support.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

/// Each setter takes a JSON Pointer, and makes the objects on the way to it. The step `-` adds an item to an array.
///
/// Calls can be chained. Once one is refused, `to_json` has no value. It is move-only.
class JsonBuilder {
public:
    JsonBuilder() : handle_(lb_json_builder_new()) {}

    /// Sets a string.
    JsonBuilder &set_text(std::string_view pointer, std::string_view text) {
        return set(lb_json_builder_set_text, pointer, detail::CText(text));
    }

    /// Sets a whole number.
    JsonBuilder &set_integer(std::string_view pointer, std::int64_t value) {
        return set(lb_json_builder_set_integer, pointer, value);
    }

    /// Sets any number that is finite.
    JsonBuilder &set_number(std::string_view pointer, double value) {
        return set(lb_json_builder_set_number, pointer, value);
    }

    /// Sets `true` or `false`.
    JsonBuilder &set_boolean(std::string_view pointer, bool value) {
        return set(lb_json_builder_set_boolean, pointer, value);
    }

    /// Sets a value that is JSON already, such as `null`, `[]` or `0.10`. Nothing can be set inside it.
    JsonBuilder &set_json(std::string_view pointer, std::string_view json) {
        return set(lb_json_builder_set_json, pointer, detail::CText(json));
    }

    /// The value, on one line.
    LB_STREAM_MUST_USE std::optional<std::string> to_json() const {
        if (!is_whole_) return std::nullopt;
        return detail::take_string(lb_json_builder_to_json(get()));
    }

    /// The C builder, which this object keeps.
    lb_json_builder_t *get() const noexcept { return handle_.get(); }

private:
    template <class Setter, class Value>
    JsonBuilder &set(Setter setter, std::string_view pointer, const Value &value) {
        if (!detail::ok(setter(get(), detail::CText(pointer), value))) is_whole_ = false;
        return *this;
    }

    detail::Owner<lb_json_builder_t, lb_json_builder_free> handle_;
    bool is_whole_ = true;
};

LB_STREAM_END_AGENT_NAMESPACE

#endif
