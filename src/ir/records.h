/* records.h - finds the accesses in a block that are to fields of one record: their addresses differ by constants.
 * A record's loads can all be made when the first is, and its stores when the last is, and no thread can tell. */
#ifndef HEDDLE_IR_RECORDS_H
#define HEDDLE_IR_RECORDS_H

#include "ir/linear.h"
#include "ir/provenance.h"
#include "ir/shapes.h"

typedef struct {
    uint32_t record; /* from 1 on; 0: it must stay as it is. A record has only loads or only stores */
    uint32_t next;   /* the position in the block of the record's next access, or 0 */
    int32_t offset;  /* from the address of its first */
} Field;

/* By position in the block; the caller frees the table. `is_huge` is as in WarpModel. `pointers` is given
 * if the kernel's pointer arguments all lead to different allocations. */
Field *find_records(const Module *module, const Function *function, const Block *block, const Shape *shapes,
                    const Provenance *pointers, bool is_huge);
/* By position in the block: each access's address, exactly. The caller frees the table. */
Linear *number_addresses(const Function *function, const Block *block);

#endif
