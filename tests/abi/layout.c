// The record of the ABI as static assertions, so that it holds under whichever compiler builds this.
#include <lbstream.h>

#define ASSERT(claim) _Static_assert(claim, #claim);

// 64-bit Windows has the layout of every other 64-bit target, and 32-bit Windows that of 32-bit Arm.
#if UINTPTR_MAX == UINT64_MAX
#define ASSERT_LAYOUT(comparison, wide, narrow) ASSERT(comparison wide)
#elif defined(__arm__) || defined(_WIN32)
#define ASSERT_LAYOUT(comparison, wide, narrow) ASSERT(comparison narrow)
#else
#define ASSERT_LAYOUT(comparison, wide, narrow)
#endif

#define CONSTANT(name, value) ASSERT(name == value)
#define SIZE(type, wide, narrow) ASSERT_LAYOUT(sizeof(type) ==, wide, narrow)
#define LEAST_SIZE(type, wide, narrow) ASSERT_LAYOUT(sizeof(type) >=, wide, narrow)
#define MEMBER(type, name, of_type, wide, narrow)                                                                      \
    ASSERT(_Generic(((type *)0)->name, of_type : 1, default : 0)) ASSERT_LAYOUT(offsetof(type, name) ==, wide, narrow)
#define CALLBACK(result, name, parameters) ASSERT(_Generic((name)0, result(*) parameters : 1, default : 0))
#define FUNCTION(result, name, parameters) ASSERT(_Generic(&name, result(*) parameters : 1, default : 0))

#include "record.inc"
