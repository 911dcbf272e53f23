/* products.c - SpMV, SpMM and SDDMM. Sums are kept in double precision. */
#include "api/sparse/products.h"

#include <inttypes.h>

/* One of a batch. */
typedef struct {
    const SparseCall *call;
    Stored a;
    bool has_rows_as_lines; /* op(A) has */
    Descriptor b, c;        /* with their values where the host can reach them */
} Product;

/* Where the rows' entries do not lie together, it looks through all. */
static void add_products(const Product *p, int64_t begin, int64_t end, Number *restrict sums) {
    const Stored *a = &p->a;
    bool are_together = a->is_compressed && p->has_rows_as_lines;
    int64_t first = are_together ? index_at(&a->outer, begin) : a->begin,
            past = are_together ? index_at(&a->outer, end) : a->end;
    for (int64_t at = first, line = are_together ? begin : 0; at < past; at++) {
        line = line_of_entry(a, at, line);
        int64_t inner = index_at(&a->inner, at);
        int64_t row = p->has_rows_as_lines ? line : inner, depth = p->has_rows_as_lines ? inner : line;
        if (row < begin || row >= end) continue;
        Number value = load_factor(p->call->a.type, a->values, at, p->call->op_a);
        for (int64_t column = 0; column < p->c.columns; column++)
            sums[((row - begin) * p->c.columns) + column] +=
                times(p->call, value,
                      load_factor(p->b.type, p->b.values, dense_position(&p->b, depth, column), p->call->op_b));
    }
}

/* Each sum is made in the order of the entries, so no result depends on the workers. */
static void make_rows(const void *context, int64_t begin, int64_t end) {
    const Product *p = context;
    const Descriptor *c = &p->c;
    Number *sums = xcalloc(((end - begin) * c->columns) + 1, sizeof *sums), *sum = sums;
    add_products(p, begin, end, sums);
    for (int64_t row = begin; row < end; row++)
        for (int64_t column = 0; column < c->columns; column++)
            store_result(p->call, c->values, dense_position(c, row, column), *sum++);
    free(sums);
}

/* Only the rows of B that an entry meets are operands, and with an `alpha` of 0 neither factor is. */
static bool reach_operands(Product *p, const Descriptor *a) {
    bool *is_used = xcalloc(p->b.rows + 1, sizeof *is_used);
    bool is_sound = scalar_value(&p->call->alpha) != 0 &&
                    entries_reach(a, ARRAYS_ALL, &p->a, p->has_rows_as_lines ? is_used : NULL);
    for (int64_t at = p->a.begin, line = 0; is_sound && !p->has_rows_as_lines && at < p->a.end; at++) {
        line = line_of_entry(&p->a, at, line);
        is_used[line] = true;
    }
    p->b.values = reach_dense(&p->b, is_used, OPERAND_READ);
    p->c.values = reach_dense(&p->c, NULL, result_use(p->call));
    free(is_used);
    return p->c.values;
}

static void multiply(SparseCall *call) {
    for (int i = 0; i < call->c.batch_count; i++) {
        Descriptor a = batch_entry(&call->a, i);
        Product p = {call, .has_rows_as_lines = (a.format == CUSPARSE_FORMAT_CSC) == (call->op_a != 0),
                     .b = batch_entry(&call->b, i), .c = batch_entry(&call->c, i)};
        if (reach_operands(&p, &a))
            heddle_library_share(p.c.rows, (double)(a.nnz + p.c.rows) * (double)p.c.columns, make_rows, &p);
    }
}

/* Only the entries that `c` has are computed. */
static void sample_entries(const SparseCall *call, const Descriptor *a, const Descriptor *b_transposed,
                           const Descriptor *c, const Entries *entries) {
    bool *used_rows = entries_used_rows(entries, c->rows), *used_columns = entries_used_columns(entries, c->columns);
    const void *left = reach_dense(a, used_rows, OPERAND_READ);
    const void *right = reach_dense(b_transposed, used_columns, OPERAND_READ);
    void *result = reach_values(c, entries, result_use(call));
    free(used_rows);
    free(used_columns);
    if (!result) return;
    FOR_EACH (entry, entries->list) {
        Number sum = 0;
        for (int64_t k = 0; k < a->columns; k++)
            sum += times(
                call, load_factor(a->type, left, dense_position(a, entry->row, k), call->op_a),
                load_factor(b_transposed->type, right, dense_position(b_transposed, entry->column, k), call->op_b));
        store_result(call, result, entry->position, sum);
    }
}

static void sample(SparseCall *call) {
    if (call->op_a) transpose_dense(&call->a);
    transpose_dense(&call->b);
    for (int i = 0; i < call->c.batch_count; i++) {
        Descriptor a = batch_entry(&call->a, i), b = batch_entry(&call->b, i), c = batch_entry(&call->c, i);
        Entries entries;
        if (entries_read(&c, ARRAY_OUTER | ARRAY_INNER, &entries)) sample_entries(call, &a, &b, &c, &entries);
        VEC_FREE(entries.list);
    }
}

/* Narrow factors go with wide sums, and a narrower matrix with wider vectors. */
static bool has_fitting_types(const SparseCall *call) {
    cudaDataType a = call->a.type, b = call->b.type, c = call->c.type, sums = call->alpha.type;
    if (element_size(b) < sizeof(float))
        return a == b && element_size(sums) && element_size(sums) <= sizeof(float) && (c == b || c == sums);
    return b == sums && c == sums && (a == b || element_size(a) < element_size(b));
}

static bool fits_batch(const Descriptor *factor, const Descriptor *result) {
    return factor->batch_count == 1 || factor->batch_count == result->batch_count;
}

cusparseStatus_t describe_product(const char *name, SparseCall *call, const void *a, const void *b, const void *c) {
    if (!descriptor_copy(c, call->c.name, &call->c) || !descriptor_copy(b, call->b.name, &call->b) ||
        !descriptor_copy(a, "matA", &call->a))
        return REFUSE_DESCRIPTOR();
    if (!call->alpha.address || (call->beta.name && !call->beta.address))
        return REFUSE(INVALID_VALUE, _("`%s` is a null pointer"), call->alpha.address ? "beta" : "alpha");
    if (MAX(call->op_a, call->op_b) > CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE)
        return REFUSE(INVALID_VALUE, _("`%s` is not one that it takes"), call->op_a > call->op_b ? "opA" : "opB");
    if (!has_fitting_types(call)) return REFUSE_TYPES();
    if (call->op_b) transpose_dense(&call->b);
    int64_t rows = call->op_a ? call->a.columns : call->a.rows, depth = call->op_a ? call->a.rows : call->a.columns;
    if (rows != call->c.rows || depth != call->b.rows || call->b.columns != call->c.columns)
        return REFUSE(INVALID_VALUE,
                      _("the factors are %" PRId64 " by %" PRId64 " and %" PRId64 " by %" PRId64
                        ", and the result is %" PRId64 " by %" PRId64),
                      rows, depth, call->b.rows, call->b.columns, call->c.rows, call->c.columns);
    if (!fits_batch(&call->a, &call->c) || !fits_batch(&call->b, &call->c)) return REFUSE_SIZES();
    return CUSPARSE_STATUS_SUCCESS;
}

/* Each format has its own, though all give the same here. */
typedef struct {
    unsigned chosen;
    uint32_t for_coo, for_compressed; /* sets */
    bool is_by_vector;
} Algorithms;

#define OF_MV(name) (1U << CUSPARSE_SPMV_##name)
#define OF_MM(name) (1U << CUSPARSE_SPMM_##name)
#define ALGORITHMS_OF_SpMV OF_MV(COO_ALG1) | OF_MV(COO_ALG2), OF_MV(CSR_ALG1) | OF_MV(CSR_ALG2), true
#define ALGORITHMS_OF_SpMM                                                                                             \
    OF_MM(COO_ALG1) | OF_MM(COO_ALG2) | OF_MM(COO_ALG3) | OF_MM(COO_ALG4),                                             \
        OF_MM(CSR_ALG1) | OF_MM(CSR_ALG2) | OF_MM(CSR_ALG3), false
#define ALGORITHMS_OF_SDDMM 0, 0, false

static bool fits_format(Algorithms algorithms, cusparseFormat_t format) {
    uint32_t set = format == CUSPARSE_FORMAT_COO ? algorithms.for_coo : algorithms.for_compressed;
    return !algorithms.chosen || (algorithms.chosen < 32 && set >> algorithms.chosen & 1);
}

static bool fits_type(cusparseOperation_t op, const Descriptor *factor) {
    return op <=
           (element_is_complex(factor->type) ? CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE : CUSPARSE_OPERATION_TRANSPOSE);
}

/* What only SpMV and SpMM ask. Passes on a `status` that is a failure. */
static cusparseStatus_t fit_routine(cusparseStatus_t status, const char *name, const SparseCall *call,
                                    Algorithms algorithms) {
    if (status || call->compute != multiply) return status;
    if (!fits_type(call->op_a, &call->a) || !fits_type(call->op_b, &call->b))
        return REFUSE(INVALID_VALUE, _("`%s` is not one that it takes"),
                      fits_type(call->op_a, &call->a) ? "opB" : "opA");
    if (!fits_format(algorithms, call->a.format))
        return REFUSE(INVALID_VALUE, _("`%s` is not one that it takes"), "alg");
    if (algorithms.is_by_vector) return CUSPARSE_STATUS_SUCCESS;
    if (call->a.type != call->b.type) return REFUSE_TYPES();
    if (call->a.batch_count != call->c.batch_count || call->b.batch_count != call->c.batch_count)
        return REFUSE(INVALID_VALUE, "%s",
                      _("its matrices must have the same batch count; give a shared one a stride of 0"));
    return CUSPARSE_STATUS_SUCCESS;
}

/* No algorithm has anything to prepare. */
#define STEP(Name, Routine, last, result, work, B, C, op, ...)                                                         \
    cusparseStatus_t cusparse##Name(HEDDLE_SPARSE_##Routine, last) {                                                   \
        SparseCall call = {work,                                                                                       \
                           .b.name = #B,                                                                               \
                           .c.name = #C,                                                                               \
                           .op_a = opA,                                                                                \
                           .op_b = op,                                                                                 \
                           .alpha = SCALAR(alpha, computeType),                                                        \
                           .beta = SCALAR(beta, computeType),                                                          \
                           __VA_ARGS__};                                                                               \
        cusparseStatus_t status = describe_product(__func__, &call, matA, B, C);                                       \
        status = fit_routine(status, __func__, &call, (Algorithms){alg, ALGORITHMS_OF_##Routine});                     \
        return result;                                                                                                 \
    }
#define PRODUCT(Name, work, B, C, op)                                                                                  \
    STEP(Name##_bufferSize, Name, size_t *bufferSize, sparse_buffer_size(status, handle, bufferSize), work, B, C,      \
         op, )                                                                                                         \
    STEP(Name##_preprocess, Name, void *externalBuffer, sparse_buffer_size(status, handle, &(size_t){0}), work, B, C,  \
         op, .buffer = externalBuffer)                                                                                 \
    STEP(Name, Name, void *externalBuffer, sparse_submit(status, handle, __func__, &call), work, B, C, op,             \
         .buffer = externalBuffer)

PRODUCT(SpMV, multiply, vecX, vecY, CUSPARSE_OPERATION_NON_TRANSPOSE)
PRODUCT(SpMM, multiply, matB, matC, opB)
PRODUCT(SDDMM, sample, matB, matC, opB)
