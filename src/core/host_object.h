/* host_object.h - the block or variable that an address in ordinary host memory lies in. */
#ifndef HEDDLE_CORE_HOST_OBJECT_H
#define HEDDLE_CORE_HOST_OBJECT_H

#include "base/location.h"
#include "core/frame_variables.h"

typedef enum {
    HOST_UNKNOWN,
    HOST_BLOCK,
    HOST_STATIC,
    HOST_LOCAL,
    HOST_FRAME, /* somewhere in a function's frame, which nothing can extend beyond */
} HostObjectKind;

/* One call of a function. */
typedef struct {
    uintptr_t stack, cfa, return_address; /* a stack is known by its outermost frame */
} Activation;

typedef struct {
    HostObjectKind kind;
    uint64_t base, size;
    const char *name; /* of a variable; a static one's is mangled */
    VariableShape shape;
    SrcLoc declared;
    uintptr_t caller; /* of a block's allocator */
    bool is_gone;     /* freed, or its function has returned */
    Activation activation;
} HostObject;

/* For a copy of `span` bytes, by this thread. A local is named only if the copy leaves it, and has its activation
 * only if the copy `is_kept` for later. */
HostObject host_object_at(uint64_t address, uint64_t span, bool is_kept);
/* Whether what was found for a kept copy has certainly ended since. A block must have been watched. */
bool host_object_has_ended(const HostObject *object, uint64_t address);
/* Whether a variable on this thread's stack points there, with a type such as `char *`. */
bool host_calls_it_bytes(uint64_t target);

#endif
