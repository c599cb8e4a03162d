// Look-ups by JSON Pointer, in JSON that is whole or that is still arriving.
#ifndef LB_STREAM_JSON_LOOKUP_HPP
#define LB_STREAM_JSON_LOOKUP_HPP

#include "lb/generated/json.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

/// What a look-up gave. It is no `bool`, so that "found" cannot be taken for "true".
template <class T>
struct LookedUp {
    /// Whether there is a value, and if not, why.
    Lookup status = Lookup::Invalid;
    /// The value if it is found or growing; else 0, false or "".
    T value{};

    /// Whether the value is there, and will not grow.
    bool found() const noexcept { return status == Lookup::Found; }
    /// The value if it is found, and else `fallback`.
    T value_or(T fallback) const { return found() ? value : fallback; }
};

namespace detail {

/// Calls a C look-up that writes a `C`, and gives that as a `T`.
template <class T, class C = T, class Function, class Handle, class... More>
LookedUp<T> look_up(Function function, const Handle *json, std::string_view pointer, More... more) {
    C value{};
    const auto status = static_cast<Lookup>(function(json, without_nul(pointer).c_str(), more..., &value));
    if (status != Lookup::Found && status != Lookup::Growing) return {status, T{}};
    return {status, static_cast<T>(value)};
}

}

/// One whole JSON value, read once for any number of look-ups. It is move-only.
///
/// A pointer is a JSON Pointer such as "/files/0/path", or "" for the outermost value.
class JsonDocument {
public:
    /// Reads JSON, such as any `_json` member of an event. If it is none, every look-up is `Invalid`.
    explicit JsonDocument(std::string_view json) : handle_(lb_json_new(detail::without_nul(json).c_str())) {}

    /// The type of the value.
    LookedUp<JsonType> type(std::string_view pointer) const {
        return detail::look_up<JsonType, lb_json_type_t>(lb_json_type, get(), pointer);
    }

    /// A string, with its escapes undone.
    LookedUp<std::string> text(std::string_view pointer) const {
        return detail::look_up<std::string, const char *>(lb_json_text, get(), pointer);
    }

    /// A number without a fraction, exactly.
    LookedUp<std::int64_t> integer(std::string_view pointer) const {
        return detail::look_up<std::int64_t>(lb_json_integer, get(), pointer);
    }

    /// Any number, rounded to the nearest double.
    LookedUp<double> number(std::string_view pointer) const {
        return detail::look_up<double>(lb_json_number, get(), pointer);
    }

    /// Any number as it was written.
    LookedUp<std::string> digits(std::string_view pointer) const {
        return detail::look_up<std::string, const char *>(lb_json_digits, get(), pointer);
    }

    /// `true` or `false`.
    LookedUp<bool> boolean(std::string_view pointer) const {
        return detail::look_up<bool>(lb_json_boolean, get(), pointer);
    }

    /// How many items an array has, or how many keys an object has.
    LookedUp<std::size_t> length(std::string_view pointer) const {
        return detail::look_up<std::size_t>(lb_json_length, get(), pointer);
    }

    /// An object's key number `index`, from 0, in the order written.
    LookedUp<std::string> key(std::string_view pointer, std::size_t index) const {
        return detail::look_up<std::string, const char *>(lb_json_key, get(), pointer, index);
    }

    /// The value, with all that is in it, as JSON text. Numbers keep their digits.
    LookedUp<std::string> subtree(std::string_view pointer) const {
        const auto json = detail::look_up<char *>(lb_json_subtree, get(), pointer);
        return {json.status, detail::take_string(json.value)};
    }

    /// The C document, which this object keeps; NULL if the text was not JSON.
    const lb_json_t *get() const noexcept { return handle_.get(); }

private:
    detail::Owner<lb_json_t, lb_json_free> handle_;
};

/// A tool call's arguments while they stream, for display only: it never says that they are whole.
/// It is move-only, and one thread at a time may use it.
class PartialJson {
public:
    PartialJson() : handle_(lb_partial_json_new()) {}

    /// Reads the `delta` of the call's next `tool_call_delta`.
    void push(std::string_view fragment) { lb_partial_json_push(get(), detail::without_nul(fragment).c_str()); }

    /// A string as far as it has come, at no cost. It only grows, and is lent until the next push.
    LookedUp<std::string_view> text(std::string_view pointer) const {
        const char *start = "";
        std::size_t len = 0;
        const lb_lookup_t status = lb_partial_json_text(get(), detail::without_nul(pointer).c_str(), &start, &len);
        return {static_cast<Lookup>(status), std::string_view(start, len)};
    }

    /// The type of the value.
    LookedUp<JsonType> type(std::string_view pointer) const {
        return detail::look_up<JsonType, lb_json_type_t>(lb_partial_json_type, get(), pointer);
    }

    /// A number without a fraction. A number is absent until its last digit is known.
    LookedUp<std::int64_t> integer(std::string_view pointer) const {
        return detail::look_up<std::int64_t>(lb_partial_json_integer, get(), pointer);
    }

    /// Any number, rounded to the nearest double.
    LookedUp<double> number(std::string_view pointer) const {
        return detail::look_up<double>(lb_partial_json_number, get(), pointer);
    }

    /// Any number as it was written.
    LookedUp<std::string> digits(std::string_view pointer) const {
        return detail::look_up<std::string, const char *>(lb_partial_json_digits, get(), pointer);
    }

    /// `true` or `false`.
    LookedUp<bool> boolean(std::string_view pointer) const {
        return detail::look_up<bool>(lb_partial_json_boolean, get(), pointer);
    }

    /// How many items or members have begun. The outermost value is always growing.
    LookedUp<std::size_t> length(std::string_view pointer) const {
        return detail::look_up<std::size_t>(lb_partial_json_length, get(), pointer);
    }

    /// An object's key number `index`. A key is absent until its value is there.
    LookedUp<std::string> key(std::string_view pointer, std::size_t index) const {
        return detail::look_up<std::string, const char *>(lb_partial_json_key, get(), pointer, index);
    }

    /// The C object, which this one keeps.
    lb_partial_json_t *get() const noexcept { return handle_.get(); }

private:
    detail::Owner<lb_partial_json_t, lb_partial_json_free> handle_;
};

LB_STREAM_END_AGENT_NAMESPACE

#endif
