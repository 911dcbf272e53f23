/* guard.h - one guard that is being lowered. */
#ifndef HEDDLE_CHECK_GPU_GUARD_H
#define HEDDLE_CHECK_GPU_GUARD_H

#include "check/gpu/lowering.h"

typedef struct {
    Lowering *lowering;
    Builder *builder;
    const Inst *guard, *access;
    Site site;
    uint32_t size;              /* of an element */
    OriginSet origin;           /* its bit in the variant's sets; 0 if its object has no shadows */
    Operand number, site_class; /* of its site */
    Operand address, object, offset, inside;
    Operand base, extent; /* of its object */
    bool is_looked_up;    /* then `base` is its anchor, and until the lookup `object` is the first of all */
    bool is_in_kernel;
} Guard;

/* lower_access.c */
void build_guard(Guard *g); /* once its object's bounds are known */
ByteRange bytes_that_matter(const Guard *g);
Operand offset_after_guard(const Guard *g, uint64_t bytes); /* even if the guard was outlined */
Operand offset_plus(const Guard *g, uint64_t bytes);
/* The lanes that are inside their object, unless it is a shared array that is known to be all written. */
Operand may_be_unwritten(const Guard *g);

/* lower_read_back.c */
Operand own_stores(const Guard *g);                        /* an offset in the thread's state, or 0 */
Operand outside_last_run(const Guard *g, ByteRange bytes); /* of the lanes that are inside their object */
void extend_last_run(const Guard *g, ByteRange bytes);

/* lower_copies.c */
void watch_copies(const Guard *g);

/* lower_outline.c: does as build_guard. */
void call_outlined_guard(Guard *g);

/* lower_filter.c: in place of access records, and of a shared array's written bits. */
void filter_access(const Guard *g);

#endif
