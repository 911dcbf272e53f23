#include "api/sparse/entries.h"

#include <stdatomic.h>
#include <string.h>

static const struct {
    const char *outer, *inner, *values;
} names[] = {[CUSPARSE_FORMAT_CSR] = {"csrRowOffsets", "csrColInd", "csrValues"},
             [CUSPARSE_FORMAT_CSC] = {"cscColOffsets", "cscRowInd", "cscValues"},
             [CUSPARSE_FORMAT_COO] = {"cooRowInd", "cooColInd", "cooValues"},
             [CUSPARSE_FORMAT_VECTOR] = {"indices", NULL, "values"}};

static unsigned index_size(cusparseIndexType_t type) {
    return type == CUSPARSE_INDEX_64I ? sizeof(int64_t) : sizeof(int32_t);
}

static void *advance(const void *array, int64_t count, unsigned size) {
    return as_pointer((uintptr_t)array + ((uint64_t)count * size));
}

Descriptor batch_entry(const Descriptor *batch, int entry) {
    Descriptor one = *batch;
    if (batch->batch_count == 1) return one;
    one.values = advance(batch->values, entry * batch->batch_stride, element_size(batch->type));
    one.inner = advance(batch->inner, entry * batch->batch_stride, index_size(batch->inner_type));
    one.outer = advance(batch->outer, entry * batch->offsets_stride, index_size(batch->outer_type));
    return one;
}

void *reach_dense(const Descriptor *dense, const bool *used_rows, OperandUse use) {
    unsigned size = element_size(dense->type);
    int64_t row_step = dense_position(dense, 1, 0) * size;
    uint64_t run = dense->is_by_rows ? dense->columns * size : size;
    ByteRanges rows = {0};
    for (int64_t row = 0; row < dense->rows && dense->columns; row++) {
        uint64_t start = row * row_step;
        if (used_rows && !used_rows[row]) continue;
        if (!rows.count || VEC_LAST(rows).end != start) VEC_ADD(rows, (ByteRange){start, start});
        VEC_LAST(rows).end += run;
    }
    StridedSet bytes = {0};
    strided_set_add(&bytes, &rows, &(Repeat){dense->ld * size, dense->columns}, !dense->is_by_rows);
    VEC_FREE(rows);
    return reach_part(dense->name, dense->values, size, dense_position(dense, dense->rows - 1, dense->columns - 1) + 1,
                      bytes, use);
}

static Indices reach_indices(const Descriptor *sparse, Arrays which, int64_t count, OperandUse use) {
    Indices indices = which == ARRAY_OUTER ? (Indices){names[sparse->format].outer, sparse->outer,
                                                       index_size(sparse->outer_type), .base = sparse->base}
                                           : (Indices){names[sparse->format].inner, sparse->inner,
                                                       index_size(sparse->inner_type), .base = sparse->base};
    indices.data = reach_array(indices.name, indices.address, indices.size, count, use);
    return indices;
}

typedef struct {
    const Indices *indices;
    int64_t first, most;
    bool are_offsets; /* and so never fall */
    bool *used;
    _Atomic int64_t *first_bad;
} Inspection;

static int64_t least_at(const Inspection *inspection, int64_t at) {
    return inspection->are_offsets && at ? index_at(inspection->indices, at - 1) : 0;
}

static void inspect(const void *context, int64_t begin, int64_t end) {
    const Inspection *in = context;
    for (int64_t at = in->first + begin; at < in->first + end; at++) {
        int64_t index = index_at(in->indices, at);
        if (index < least_at(in, at) || index > in->most) {
            int64_t known = *in->first_bad;
            while (at < known && !atomic_compare_exchange_weak(in->first_bad, &known, at)) continue;
            return;
        }
        if (in->used && !__atomic_load_n(&in->used[index], __ATOMIC_RELAXED))
            __atomic_store_n(&in->used[index], true, __ATOMIC_RELAXED);
    }
}

/* Reports the first index before `end` that is out of range. */
static bool are_in_range(Inspection inspection, int64_t end) {
    const Indices *indices = inspection.indices;
    if (!indices->data) return false;
    _Atomic int64_t first_bad = end;
    inspection.first_bad = &first_bad;
    heddle_library_share(end - inspection.first, (double)(end - inspection.first), inspect, &inspection);
    int64_t at = first_bad;
    if (at < end)
        heddle_library_bad_index(
            &(BadIndex){indices->name, indices->address, at, (int64_t)((uint64_t)index_at(indices, at) + indices->base),
                        least_at(&inspection, at) + indices->base, inspection.most + indices->base});
    return at == end;
}

static void store_index(const Indices *indices, int64_t at, int64_t index) {
    if (indices->size == sizeof(int64_t))
        ((int64_t *)indices->data)[at] = index + indices->base;
    else
        ((int32_t *)indices->data)[at] = (int32_t)(index + indices->base);
}

static bool has_offsets(const Descriptor *sparse) {
    return sparse->format == CUSPARSE_FORMAT_CSR || sparse->format == CUSPARSE_FORMAT_CSC;
}
static bool is_by_columns(const Descriptor *sparse) { return sparse->format == CUSPARSE_FORMAT_CSC; }
static int64_t outer_count(const Descriptor *sparse) { return is_by_columns(sparse) ? sparse->columns : sparse->rows; }
static int64_t outer_of(const Descriptor *sparse, const Entry *entry) {
    return is_by_columns(sparse) ? entry->column : entry->row;
}

bool entries_reach(const Descriptor *sparse, Arrays arrays, Stored *stored, bool *used) {
    *stored = (Stored){0};
    if (!sparse->nnz) return true;
    bool is_compressed = has_offsets(sparse);
    int64_t lines = outer_count(sparse), count = is_compressed ? lines + 1 : sparse->nnz;
    *stored = (Stored){reach_indices(sparse, ARRAY_OUTER, count, OPERAND_READ), .lines = lines,
                       .is_compressed = is_compressed};
    Inspection outer = {&stored->outer, .most = is_compressed ? sparse->nnz : lines - 1, .are_offsets = is_compressed};
    if (!are_in_range(outer, count)) return false;
    stored->begin = is_compressed ? index_at(&stored->outer, 0) : 0;
    stored->end = is_compressed ? index_at(&stored->outer, lines) : sparse->nnz;
    int64_t reached = stored->begin < stored->end ? stored->end : 0;
    if (arrays & ARRAY_INNER) {
        stored->inner = reach_indices(sparse, ARRAY_INNER, reached, OPERAND_READ);
        int64_t most = (is_by_columns(sparse) ? sparse->rows : sparse->columns) - 1;
        if (!are_in_range((Inspection){&stored->inner, stored->begin, most, .used = used}, stored->end)) return false;
    }
    stored->values = reach_array(names[sparse->format].values, sparse->values, element_size(sparse->type),
                                 arrays & ARRAY_VALUES ? reached : 0, OPERAND_READ);
    return stored->values;
}

static int64_t used_positions(const Entries *entries) {
    return entries->list.count ? VEC_LAST(entries->list).position + 1 : 0;
}

void *reach_values(const Descriptor *sparse, const Entries *entries, OperandUse use) {
    return reach_array(names[sparse->format].values, sparse->values, element_size(sparse->type),
                       used_positions(entries), use);
}

bool entries_read(const Descriptor *sparse, Arrays arrays, Entries *entries) {
    Stored stored;
    *entries = (Entries){0};
    if (!entries_reach(sparse, arrays, &stored, NULL)) return false;
    entries->values = stored.values;
    for (int64_t at = stored.begin, line = 0; at < stored.end; at++) {
        line = line_of_entry(&stored, at, line);
        int64_t inner = arrays & ARRAY_INNER ? index_at(&stored.inner, at) : 0;
        VEC_ADD(entries->list, is_by_columns(sparse) ? (Entry){inner, line, at} : (Entry){line, inner, at});
    }
    return true;
}

int64_t *entries_offsets(const Descriptor *sparse, const Entries *entries) {
    int64_t *offsets = xcalloc(outer_count(sparse) + 1, sizeof *offsets);
    FOR_EACH (entry, entries->list) offsets[outer_of(sparse, entry) + 1]++;
    for (int64_t line = 0; line < outer_count(sparse); line++) offsets[line + 1] += offsets[line];
    return offsets;
}

void entries_write(const Descriptor *sparse, Arrays arrays, const Entries *entries) {
    int64_t count = (int64_t)entries->list.count, outers = has_offsets(sparse) ? outer_count(sparse) + 1 : count;
    unsigned size = element_size(sparse->type);
    Indices outer = reach_indices(sparse, ARRAY_OUTER, arrays & ARRAY_OUTER ? outers : 0, OPERAND_WRITTEN);
    Indices inner = reach_indices(sparse, ARRAY_INNER, arrays & ARRAY_INNER ? count : 0, OPERAND_WRITTEN);
    void *values = reach_array(names[sparse->format].values, sparse->values, size, arrays & ARRAY_VALUES ? count : 0,
                               OPERAND_WRITTEN);
    if (!values) return;
    int64_t *next = has_offsets(sparse) ? entries_offsets(sparse, entries) : NULL; /* a counting sort */
    for (int64_t i = 0; (arrays & ARRAY_OUTER) && i < outers; i++)
        store_index(&outer, i, next ? next[i] : entries->list.items[i].row);
    FOR_EACH (entry, entries->list) {
        int64_t at = next ? next[outer_of(sparse, entry)]++ : entry - entries->list.items;
        if (arrays & ARRAY_INNER) store_index(&inner, at, is_by_columns(sparse) ? entry->row : entry->column);
        if (arrays & ARRAY_VALUES)
            memcpy(advance(values, at, size), advance(entries->values, entry->position, size), size);
    }
    free(next);
}

void entries_transpose(Entries *entries) {
    FOR_EACH (entry, entries->list) *entry = (Entry){entry->column, entry->row, entry->position};
}

static int compare_entries(const void *left, const void *right) {
    const Entry *a = left, *b = right;
    int64_t difference = a->row != b->row         ? a->row - b->row
                         : a->column != b->column ? a->column - b->column
                                                  : a->position - b->position;
    return (difference > 0) - (difference < 0);
}

void entries_sort(Entries *entries) {
    if (entries->list.count) qsort(entries->list.items, entries->list.count, sizeof(Entry), compare_entries);
}

bool *entries_used_rows(const Entries *entries, int64_t count) {
    bool *is_used = xcalloc(count + 1, sizeof *is_used);
    FOR_EACH (entry, entries->list) is_used[entry->row] = true;
    return is_used;
}

bool *entries_used_columns(const Entries *entries, int64_t count) {
    bool *is_used = xcalloc(count + 1, sizeof *is_used);
    FOR_EACH (entry, entries->list) is_used[entry->column] = true;
    return is_used;
}
