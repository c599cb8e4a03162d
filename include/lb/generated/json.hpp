// Generated from the Rust source. Do not edit; `make header` refreshes it.
#ifndef LB_STREAM_GENERATED_JSON_HPP
#define LB_STREAM_GENERATED_JSON_HPP

#include "../support.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

/// What a look-up came to. In C it writes to its out-parameters only if the value is found or
/// growing, so they can hold a default; each of them may be NULL.
enum class Lookup {
    /// The value is there.
    Found = LB_LOOKUP_FOUND,
    /// Nothing is at the pointer; in partial JSON, nothing yet.
    Absent = LB_LOOKUP_ABSENT,
    /// A value of another type is there, which may be null.
    OtherType = LB_LOOKUP_OTHER_TYPE,
    /// The number is too large for the type that was asked for.
    OutOfRange = LB_LOOKUP_OUT_OF_RANGE,
    /// The JSON or the pointer is NULL or malformed.
    Invalid = LB_LOOKUP_INVALID,
    /// Only in partial JSON: this is the text or the length so far, and more may come.
    Growing = LB_LOOKUP_GROWING,
};

/// The type of a JSON value.
enum class JsonType {
    /// `null`.
    Null = LB_JSON_TYPE_NULL,
    /// `true` or `false`.
    Boolean = LB_JSON_TYPE_BOOLEAN,
    /// A number, with or without a fraction.
    Number = LB_JSON_TYPE_NUMBER,
    /// A string.
    String = LB_JSON_TYPE_STRING,
    /// An array.
    Array = LB_JSON_TYPE_ARRAY,
    /// An object.
    Object = LB_JSON_TYPE_OBJECT,
};

LB_STREAM_END_AGENT_NAMESPACE

#endif
