#include "api/solver/call.h"

#include "os/i18n.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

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

/* From 1, of the argument with that letter in the signature; 0 if there is none. An array's letter stands for its `ld`.
 */
static int place_of(const SolverCall *call, char letter) {
    int place = 0;
    for (const char *at = call->signature; *at; at++) {
        place += (*at >= 'A' && *at <= 'D') || *at == 'w' ? 2 : !(*at == '2' && call->lacks_second_option);
        if (*at == letter) return place;
    }
    return 0;
}

static char first_bad_mode(const SolverCall *call) {
    if (strchr(call->signature, 'p') && (call->problem < CUSOLVER_EIG_TYPE_1 || call->problem > CUSOLVER_EIG_TYPE_3))
        return 'p';
    return (char)(call->options[0] == BAD_OPTION ? '1' : call->options[1] == BAD_OPTION ? '2' : 0);
}

/* Sets `letter` to that of a bad argument, if it has one. */
static cusolverStatus_t validate(const char *name, const SolverCall *call, char *letter) {
    if (call->has_odd_types) return REFUSE(INVALID_VALUE, "%s", _("the types of its operands do not go together"));
    const int64_t sizes[] = {call->m, call->n, call->k, call->work.rows, call->batch_count};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        *letter = "mnkw"[i];
        if (sizes[i] < 0) return REFUSE(INVALID_VALUE, _("a size is %d"), (int)sizes[i]);
    }
    *letter = first_bad_mode(call);
    if (*letter) return REFUSE(INVALID_VALUE, "%s", _("a mode is not one that it takes"));
    *letter = call->misfit;
    if (*letter) return REFUSE(INVALID_VALUE, "%s", _("it takes no matrix of that shape"));
    for (const Array *array = call->arrays; array < call->arrays + MAX_ARRAYS; array++) {
        if (!array->ld_name) continue;
        if (array->ld < MAX(array->rows, 1)) {
            bool is_told = call->telling != LD_BY_INFO_ALONE;
            *letter = (char)('A' + (array - call->arrays));
            report_refusal(name, call, sizeof *call, is_told ? "CUSOLVER_STATUS_INVALID_VALUE" : "`devInfo` = -4",
                           _("`%s` is %" PRId64 ", but each column of `%s` has %" PRId64
                             " elements; matrices are stored by columns"),
                           array->ld_name, array->ld, array->name, array->rows);
            return is_told ? CUSOLVER_STATUS_INVALID_VALUE : CUSOLVER_STATUS_SUCCESS;
        }
        if (MAX(array->ld, array->columns) > INT_MAX)
            heddle_library_unsupported(name, _("a size that needs more than 32 bits"));
    }
    return CUSOLVER_STATUS_SUCCESS;
}

static int blame_argument(SolverCall *call) { return (int)-call->k; }

cusolverStatus_t solver_submit(cusolverDnHandle_t handle, const char *name, const SolverCall *call) {
    if (!handle_is_live(handle)) return REFUSE(NOT_INITIALIZED, "%s", DEAD_HANDLE);
    char letter = 0;
    cusolverStatus_t status = validate(name, call, &letter);
    if (status && call->telling == BY_STATUS_ALONE) return status;
    const SolverCall blame = {blame_argument, .k = place_of(call, letter), .info = call->info};
    LibraryCall queued = {name, handle->stream, work, status || letter ? &blame : call, .argument_bytes = sizeof *call};
    return heddle_library_submit(&queued) && !status ? CUSOLVER_STATUS_EXECUTION_FAILED : status;
}
