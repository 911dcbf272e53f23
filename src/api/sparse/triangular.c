/* triangular.c - SpSV and SpSM, which solve op(a) c = alpha op(b). Entries outside the triangle are ignored. */
#include "api/sparse/products.h"

/* The entries are those of op(A), sorted. `x` has the right sides, row by row, and then the solution. */
static void substitute(const SparseCall *call, const Entries *a, Number *x) {
    bool is_upper = call->a.attributes[CUSPARSE_SPMAT_FILL_MODE] != (call->op_a != 0);
    bool is_unit = call->a.attributes[CUSPARSE_SPMAT_DIAG_TYPE];
    int64_t size = call->c.rows, sides = call->c.columns;
    int64_t *offsets = entries_offsets(&(Descriptor){.format = CUSPARSE_FORMAT_CSR, .rows = size}, a);
    for (int64_t step = 0; step < size; step++) {
        int64_t row = is_upper ? size - 1 - step : step;
        Number diagonal = 0, *solved = x + (row * sides);
        for (int64_t i = offsets[row]; i < offsets[row + 1]; i++) {
            const Entry *entry = &a->list.items[i];
            Number value = load_factor(call->a.type, a->values, entry->position, call->op_a);
            if (entry->column == row) diagonal += value;
            if (is_upper ? entry->column <= row : entry->column >= row) continue;
            for (int64_t side = 0; side < sides; side++)
                solved[side] -= times(call, value, x[(entry->column * sides) + side]);
        }
        for (int64_t side = 0; !is_unit && side < sides; side++)
            solved[side] =
                element_is_complex(call->c.type) ? solved[side] / diagonal : creal(solved[side]) / creal(diagonal);
    }
    free(offsets);
}

static void solve_entries(const SparseCall *call, const Entries *a) {
    const Descriptor *b = &call->b, *c = &call->c;
    const void *given = reach_dense(b, NULL, OPERAND_READ);
    void *result = reach_dense(c, NULL, OPERAND_WRITTEN);
    if (!result) return;
    int64_t count = c->rows * c->columns;
    Number *x = xcalloc(count + 1, sizeof *x);
    for (int64_t i = 0; i < count; i++)
        x[i] = times(call, scalar_value(&call->alpha),
                     load_factor(b->type, given, dense_position(b, i / c->columns, i % c->columns), call->op_b));
    substitute(call, a, x);
    for (int64_t i = 0; i < count; i++)
        element_store(c->type, result, dense_position(c, i / c->columns, i % c->columns), x[i]);
    free(x);
}

static void solve(SparseCall *call) {
    Entries entries;
    if (entries_read(&call->a, ARRAYS_ALL, &entries)) {
        if (call->op_a) entries_transpose(&entries);
        entries_sort(&entries);
        solve_entries(call, &entries);
    }
    VEC_FREE(entries.list);
}

static cusparseStatus_t describe(const char *name, SparseCall *call, const void *a, const void *b, const void *c) {
    cusparseStatus_t status = describe_product(name, call, a, b, c);
    if (status) return status;
    return call->a.rows == call->a.columns && call->c.batch_count == 1 ? CUSPARSE_STATUS_SUCCESS : REFUSE_SIZES();
}

#define STEP(Name, suffix, parameters, step, result, B, C, op)                                                         \
    cusparseStatus_t cusparse##Name##suffix parameters {                                                               \
        (void)alg;                                                                                                     \
        SparseCall call = {solve,       .b.name = #B, .c.name = #C,                                                    \
                           .op_a = opA, .op_b = op,   .alpha = SCALAR(alpha, computeType)};                            \
        cusparseStatus_t status =                                                                                      \
            plan_advance(describe(__func__, &call, matA, B, C), descr, step, #Name "_analysis", __func__, &call);      \
        return result;                                                                                                 \
    }
#define SOLVER(Name, ...)                                                                                              \
    PLAN(Name)                                                                                                         \
    STEP(Name, _bufferSize, (HEDDLE_SPARSE_##Name, size_t *bufferSize), STEP_QUERY,                                    \
         sparse_buffer_size(status, handle, bufferSize), __VA_ARGS__)                                                  \
    STEP(Name, _analysis, (HEDDLE_SPARSE_##Name, void *externalBuffer), STEP_PREPARE,                                  \
         sparse_use_buffer(status, handle, __func__, externalBuffer), __VA_ARGS__)                                     \
    STEP(Name, _solve, (HEDDLE_SPARSE_##Name), STEP_LAST, sparse_submit(status, handle, __func__, &call), __VA_ARGS__)

SOLVER(SpSV, vecX, vecY, CUSPARSE_OPERATION_NON_TRANSPOSE)
SOLVER(SpSM, matB, matC, opB)
