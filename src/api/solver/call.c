#include "api/solver/call.h"

#include "os/i18n.h"

#include <inttypes.h>
#include <limits.h>

static void *reach(const SolverCall *call, const Array *array, int entry) {
    uint64_t step = array->is_shared ? 0 : (uint64_t)array->ld * array->columns * array->element_size;
    LibraryOperand whole = {
        .name = array->name,
        .stride_name = array->ld_name,
        .address =
            array->is_list ? ((void *const *)array->data)[entry] : as_pointer((uintptr_t)array->data + (entry * step)),
        .element_size = array->element_size,
        .run_length = array->rows,
        .runs = array->columns,
        .stride = array->ld,
        .part = array->written_part,
        .use = OPERAND_WRITTEN,
        .batch = call->is_batched ? entry + 1 : 0,
    };
    LibraryOperand read = whole;
    read.use = OPERAND_READ;
    read.part = array->reads_reflectors ? PART_LOWER : array->read_part;
    read.skips_diagonal = array->reads_reflectors;
    if (array->reads_reflectors) read.runs = call->k;
    void *data = array->use & OPERAND_READ ? heddle_library_operand(&read) : NULL;
    return array->use & OPERAND_WRITTEN ? heddle_library_operand(&whole) : data;
}

static void work(const void *arguments) {
    SolverCall whole = *(const SolverCall *)arguments;
    for (Array *array = whole.arrays; array < whole.arrays + MAX_ARRAYS; array++)
        if (array->is_list &&
            !(array->data = reach_array(array->name, array->data, sizeof(void *), whole.batch_count, OPERAND_READ)))
            return;
    for (int entry = 0; entry < (whole.is_batched ? whole.batch_count : 1); entry++) {
        SolverCall call = whole;
        for (Array *array = call.arrays; array < call.arrays + MAX_ARRAYS; array++)
            if (array->name && !(array->data = reach(&call, array, entry))) return;
        int info = (call.compute ? call.compute : solver_lapack)(&call);
        if (call.info.name) *(int *)call.info.data = info;
    }
}

#define REFUSE(status, ...)                                                                                            \
    (report_refusal(name, call, sizeof *call, "CUSOLVER_STATUS_" #status, __VA_ARGS__), CUSOLVER_STATUS_##status)

static cusolverStatus_t validate(const char *name, const SolverCall *call) {
    if (call->has_odd_types) return REFUSE(INVALID_VALUE, "%s", _("the types of its operands do not go together"));
    int64_t least = MIN(MIN(call->m, call->n), MIN(MIN(call->k, call->batch_count), call->work.rows));
    if (least < 0) return REFUSE(INVALID_VALUE, _("a size is %d"), (int)least);
    if (call->options[0] == BAD_OPTION || call->options[1] == BAD_OPTION)
        return REFUSE(INVALID_VALUE, "%s",
                      _("a mode is not one that it takes, or the matrix has fewer rows than it needs"));
    for (const Array *array = call->arrays; array < call->arrays + MAX_ARRAYS; array++) {
        if (!array->ld_name) continue;
        if (array->ld < MAX(array->rows, 1))
            return REFUSE(INVALID_VALUE,
                          _("`%s` is %" PRId64 ", but each column of `%s` has %" PRId64
                            " elements; matrices are stored by columns"),
                          array->ld_name, array->ld, array->name, array->rows);
        if (MAX(array->ld, array->columns) > INT_MAX)
            heddle_library_unsupported(name, _("a size that needs more than 32 bits"));
    }
    return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t solver_submit(cusolverDnHandle_t handle, const char *name, const SolverCall *call) {
    if (!handle_is_live(handle)) return REFUSE(NOT_INITIALIZED, "%s", DEAD_HANDLE);
    cusolverStatus_t status = validate(name, call);
    if (status) return status;
    LibraryCall queued = {name, handle->stream, work, call, .argument_bytes = sizeof *call};
    return heddle_library_submit(&queued) ? CUSOLVER_STATUS_EXECUTION_FAILED : CUSOLVER_STATUS_SUCCESS;
}
