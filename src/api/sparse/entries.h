/* entries.h - a sparse matrix of any format as a list of its entries. For a call's work: each function asks for the
 * operands that it touches, and fails if one is at fault. */
#ifndef HEDDLE_SRC_API_SPARSE_ENTRIES_H
#define HEDDLE_SRC_API_SPARSE_ENTRIES_H

#include "api/sparse/call.h"

typedef struct {
    int64_t row, column;
    int64_t position; /* in `values` */
} Entry;

typedef struct {
    VEC(Entry) list;
    const void *values;
} Entries;

/* Checks every index. An array that is left out reads as zeroes. The caller frees the list, even after a failure. */
bool entries_read(const Descriptor *sparse, Arrays arrays, Entries *entries);
/* Those of one row, or of one column in CSC, keep their order. */
void entries_write(const Descriptor *sparse, Arrays arrays, const Entries *entries);
/* `used_rows` has a flag for each row, or is NULL for all. */
void *reach_dense(const Descriptor *dense, const bool *used_rows, OperandUse use);
Descriptor batch_entry(const Descriptor *batch, int entry);

#endif
