// Applies a macro to each of up to 32 arguments, which C++17 can do only by counting them.
#ifndef LB_STREAM_FOR_EACH_HPP
#define LB_STREAM_FOR_EACH_HPP

// clang-format off
// MSVC's older preprocessor takes `__VA_ARGS__` for one argument until it is scanned again.
#define LB_DETAIL_ID(...) __VA_ARGS__
#define LB_DETAIL_APPLY(f, ...) LB_DETAIL_ID(f(__VA_ARGS__))
#define LB_DETAIL_JOIN(a, ...) a##__VA_ARGS__

// Gives `x` without its parentheses, if it has any.
#define LB_DETAIL_BARE(x) LB_DETAIL_APPLY(LB_DETAIL_JOIN, LB_DETAIL_NO_, LB_DETAIL_MARK x)
#define LB_DETAIL_MARK(...) LB_DETAIL_MARK __VA_ARGS__
#define LB_DETAIL_NO_LB_DETAIL_MARK

#define LB_DETAIL_EACH(f, ...) LB_DETAIL_ID(LB_DETAIL_EACH_OF(LB_DETAIL_COUNT(__VA_ARGS__))(f, __VA_ARGS__))
#define LB_DETAIL_EACH_OF(count) LB_DETAIL_JOIN(LB_DETAIL_EACH_, count)
#define LB_DETAIL_COUNT(...) LB_DETAIL_ID(LB_DETAIL_LAST(__VA_ARGS__, \
    32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, \
    6, 5, 4, 3, 2, 1, 0))
#define LB_DETAIL_LAST( \
    _1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14, _15, _16, _17, _18, _19, _20, _21, _22, \
    _23, _24, _25, _26, _27, _28, _29, _30, _31, _32, count, ...) count
#define LB_DETAIL_EACH_1(f, x) f(x)
#define LB_DETAIL_EACH_2(f, x, ...) f(x), LB_DETAIL_ID(LB_DETAIL_EACH_1(f, __VA_ARGS__))
#define LB_DETAIL_EACH_3(f, x, ...) f(x), LB_DETAIL_ID(LB_DETAIL_EACH_2(f, __VA_ARGS__))
#define LB_DETAIL_EACH_4(f, x, ...) f(x), LB_DETAIL_ID(LB_DETAIL_EACH_3(f, __VA_ARGS__))
#define LB_DETAIL_EACH_5(f, x, ...) f(x), LB_DETAIL_ID(LB_DETAIL_EACH_4(f, __VA_ARGS__))
#define LB_DETAIL_EACH_6(f, x, ...) f(x), LB_DETAIL_ID(LB_DETAIL_EACH_5(f, __VA_ARGS__))
#define LB_DETAIL_EACH_7(f, x, ...) f(x), LB_DETAIL_ID(LB_DETAIL_EACH_6(f, __VA_ARGS__))
#define LB_DETAIL_EACH_8(f, x, ...) f(x), LB_DETAIL_ID(LB_DETAIL_EACH_7(f, __VA_ARGS__))
#define LB_DETAIL_EACH_9(f, x, ...) f(x), LB_DETAIL_ID(LB_DETAIL_EACH_8(f, __VA_ARGS__))
#define LB_DETAIL_EACH_10(f, x, ...) f(x), LB_DETAIL_ID(LB_DETAIL_EACH_9(f, __VA_ARGS__))
#define LB_DETAIL_EACH_11(f, x, ...) f(x), LB_DETAIL_ID(LB_DETAIL_EACH_10(f, __VA_ARGS__))
#define LB_DETAIL_EACH_12(f, x, ...) f(x), LB_DETAIL_ID(LB_DETAIL_EACH_11(f, __VA_ARGS__))
#define LB_DETAIL_EACH_13(f, x, ...) f(x), LB_DETAIL_ID(LB_DETAIL_EACH_12(f, __VA_ARGS__))
#define LB_DETAIL_EACH_14(f, x, ...) f(x), LB_DETAIL_ID(LB_DETAIL_EACH_13(f, __VA_ARGS__))
#define LB_DETAIL_EACH_15(f, x, ...) f(x), LB_DETAIL_ID(LB_DETAIL_EACH_14(f, __VA_ARGS__))
#define LB_DETAIL_EACH_16(f, x, ...) f(x), LB_DETAIL_ID(LB_DETAIL_EACH_15(f, __VA_ARGS__))
#define LB_DETAIL_EACH_17(f, x, ...) f(x), LB_DETAIL_ID(LB_DETAIL_EACH_16(f, __VA_ARGS__))
#define LB_DETAIL_EACH_18(f, x, ...) f(x), LB_DETAIL_ID(LB_DETAIL_EACH_17(f, __VA_ARGS__))
#define LB_DETAIL_EACH_19(f, x, ...) f(x), LB_DETAIL_ID(LB_DETAIL_EACH_18(f, __VA_ARGS__))
#define LB_DETAIL_EACH_20(f, x, ...) f(x), LB_DETAIL_ID(LB_DETAIL_EACH_19(f, __VA_ARGS__))
#define LB_DETAIL_EACH_21(f, x, ...) f(x), LB_DETAIL_ID(LB_DETAIL_EACH_20(f, __VA_ARGS__))
#define LB_DETAIL_EACH_22(f, x, ...) f(x), LB_DETAIL_ID(LB_DETAIL_EACH_21(f, __VA_ARGS__))
#define LB_DETAIL_EACH_23(f, x, ...) f(x), LB_DETAIL_ID(LB_DETAIL_EACH_22(f, __VA_ARGS__))
#define LB_DETAIL_EACH_24(f, x, ...) f(x), LB_DETAIL_ID(LB_DETAIL_EACH_23(f, __VA_ARGS__))
#define LB_DETAIL_EACH_25(f, x, ...) f(x), LB_DETAIL_ID(LB_DETAIL_EACH_24(f, __VA_ARGS__))
#define LB_DETAIL_EACH_26(f, x, ...) f(x), LB_DETAIL_ID(LB_DETAIL_EACH_25(f, __VA_ARGS__))
#define LB_DETAIL_EACH_27(f, x, ...) f(x), LB_DETAIL_ID(LB_DETAIL_EACH_26(f, __VA_ARGS__))
#define LB_DETAIL_EACH_28(f, x, ...) f(x), LB_DETAIL_ID(LB_DETAIL_EACH_27(f, __VA_ARGS__))
#define LB_DETAIL_EACH_29(f, x, ...) f(x), LB_DETAIL_ID(LB_DETAIL_EACH_28(f, __VA_ARGS__))
#define LB_DETAIL_EACH_30(f, x, ...) f(x), LB_DETAIL_ID(LB_DETAIL_EACH_29(f, __VA_ARGS__))
#define LB_DETAIL_EACH_31(f, x, ...) f(x), LB_DETAIL_ID(LB_DETAIL_EACH_30(f, __VA_ARGS__))
#define LB_DETAIL_EACH_32(f, x, ...) f(x), LB_DETAIL_ID(LB_DETAIL_EACH_31(f, __VA_ARGS__))
// clang-format on

#endif
