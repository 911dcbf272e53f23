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
/* Those of one row, or of one column in CSC, keep their order. In COO all do. */
void entries_write(const Descriptor *sparse, Arrays arrays, const Entries *entries);
/* The values that entries_read found a place for. */
void *reach_values(const Descriptor *sparse, const Entries *entries, OperandUse use);
/* Where each row would start, or each column in CSC, and the last end. The caller frees them. */
int64_t *entries_offsets(const Descriptor *sparse, const Entries *entries);
void entries_transpose(Entries *entries);
/* By rows, then columns, then positions. */
void entries_sort(Entries *entries);
/* A flag for each of `count` rows or columns, set if it has an entry. The caller frees them. */
bool *entries_used_rows(const Entries *entries, int64_t count);
bool *entries_used_columns(const Entries *entries, int64_t count);
/* `used_rows` has a flag for each row, or is NULL for all. */
void *reach_dense(const Descriptor *dense, const bool *used_rows, OperandUse use);
Descriptor batch_entry(const Descriptor *batch, int entry);

#endif
