/* guard.h - one guard that is being lowered. */
#ifndef HEDDLE_CHECK_GPU_GUARD_H
#define HEDDLE_CHECK_GPU_GUARD_H

#include "check/gpu/lowering.h"

typedef struct {
    Lowering *lowering;
    Builder *builder;
    const Inst *guard, *access;
    Site site;
    uint32_t size;    /* of an element */
    OriginSet origin; /* its bit in the variant's sets; 0 if its object has no shadows */
    Operand address, object, offset, inside;
} Guard;

/* lower_access.c */
ByteRange bytes_that_matter(const Guard *g);
Operand offset_plus(const Guard *g, uint64_t bytes);
/* The lanes that are inside their object, unless it is a shared array that is known to be all written. */
Operand may_be_unwritten(const Guard *g);

/* lower_read_back.c. A thread knows of some of the bytes that it has stored since it last synchronised. These two give
 * the lanes that are inside their object, and whose bytes are not among those. */
Operand outside_last_run(const Guard *g, ByteRange bytes);
Operand outside_own_stores(const Guard *g, ByteRange bytes);
void remember_store(const Guard *g, ByteRange bytes);

/* lower_filter.c: in place of access records, and of a shared array's written bits. */
void filter_access(const Guard *g);

#endif
