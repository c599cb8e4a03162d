// The record of the ABI as static assertions, so that it holds under whichever compiler builds this.
#include <lbstream.h>

#define ASSERT(claim) _Static_assert(claim, #claim);

// 64-bit Windows has the layout of every other 64-bit target, and 32-bit Windows that of 32-bit Arm.
#if UINTPTR_MAX == UINT64_MAX
#define RECORD "record.inc"
#define ASSERT_LAYOUT ASSERT
#elif defined(__arm__) || defined(_WIN32)
#define RECORD "record32.inc"
#define ASSERT_LAYOUT ASSERT
#else
#define RECORD "record32.inc"
#define ASSERT_LAYOUT(claim)
#endif

#define CONSTANT(name, value) ASSERT(name == value)
#define SIZE(type, size) ASSERT_LAYOUT(sizeof(type) == size)
#define LEAST_SIZE(type, size) ASSERT_LAYOUT(sizeof(type) >= size)
#define MEMBER(type, name, of_type, offset)                                                                            \
    ASSERT(_Generic(((type *)0)->name, of_type : 1, default : 0)) ASSERT_LAYOUT(offsetof(type, name) == offset)
#define CALLBACK(result, name, parameters) ASSERT(_Generic((name)0, result(*) parameters : 1, default : 0))
#define FUNCTION(result, name, parameters) ASSERT(_Generic(&name, result(*) parameters : 1, default : 0))

#include RECORD
