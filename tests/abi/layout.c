// The record of the ABI as static assertions, so that it holds under whichever compiler builds this.
#include <lbstream.h>

#define ASSERT(claim) _Static_assert(claim, #claim);
#define ASSERT_64(claim) _Static_assert(sizeof(void *) != 8 || (claim), #claim);

#define CONSTANT(name, value) ASSERT(name == value)
#define SIZE(type, size) ASSERT_64(sizeof(type) == size)
#define LEAST_SIZE(type, size) ASSERT_64(sizeof(type) >= size)
#define MEMBER(type, name, of_type, offset)                                                                            \
    ASSERT(_Generic(((type *)0)->name, of_type : 1, default : 0)) ASSERT_64(offsetof(type, name) == offset)
#define CALLBACK(result, name, parameters) ASSERT(_Generic((name)0, result(*) parameters : 1, default : 0))
#define FUNCTION(result, name, parameters) ASSERT(_Generic(&name, result(*) parameters : 1, default : 0))

#include "record.inc"
