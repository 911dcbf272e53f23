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

typedef struct {
    const char *name;
    const void *address;
    unsigned size;
    int64_t base;
    void *data;
} Indices;

/* Counted from 0. */
static inline int64_t index_at(const Indices *indices, int64_t at) {
    int64_t given =
        indices->size == sizeof(int64_t) ? ((const int64_t *)indices->data)[at] : ((const int32_t *)indices->data)[at];
    return (int64_t)((uint64_t)given - indices->base);
}

/* A sparse matrix's own arrays. A line is a row, or in CSC a column. */
typedef struct {
    Indices outer, inner;
    const void *values;
    int64_t lines, begin, end; /* the last two are positions */
    bool is_compressed;
} Stored;

/* `earlier` is the line of some earlier entry, or 0. */
static inline int64_t line_of_entry(const Stored *stored, int64_t position, int64_t earlier) {
    if (!stored->is_compressed) return index_at(&stored->outer, position);
    while (index_at(&stored->outer, earlier + 1) <= position) earlier++;
    return earlier;
}

/* Checks every index in those arrays. If `used` is given, it gets a flag for each inner index that occurs. */
bool entries_reach(const Descriptor *sparse, Arrays arrays, Stored *stored, bool *used);
/* The same as a list, which the caller frees even after a failure. An array that is left out reads as zeroes. */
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
