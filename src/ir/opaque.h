/* opaque.h - instructions that pass through heddle as they were written, because the IR has no operation for them.
 * The text of an OP_OPAQUE is all of it but the semicolon, with #N for its Nth operand, counting the results first. The
 * bits of its `index` say which of its sources stand in brackets. */
#ifndef HEDDLE_IR_OPAQUE_H
#define HEDDLE_IR_OPAQUE_H

#include "ir/ir.h"

/* What one may do beyond computing its results. Of a name that heddle has never heard of, all is assumed. */
enum {
    OPAQUE_READS = 1, /* where its addresses point */
    OPAQUE_WRITES = 2,
    OPAQUE_ANYWHERE = 4, /* by a descriptor or a handle, so not only there */
    OPAQUE_ORDERS = 8,   /* the accesses of several threads */
    OPAQUE_JOINS_WARP = 16,
    OPAQUE_EFFECTS = OPAQUE_READS | OPAQUE_WRITES | OPAQUE_ORDERS,
};

unsigned opaque_effects(const Inst *inst);
/* Whether its first operand is only assigned. Else it may be read too. */
bool opaque_only_assigns(const char *text);
/* How much of the text names its family, such as `wmma.store`. */
int opaque_name_length(const Inst *inst);

#endif
