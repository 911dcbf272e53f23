/* context.c - cuSPARSE's handles and statuses, and the way of a call into its stream. */
#include "api/sparse/call.h"

static cusparseStatus_t valid_if(bool is_valid) {
    return is_valid ? CUSPARSE_STATUS_SUCCESS : CUSPARSE_STATUS_INVALID_VALUE;
}

static cusparseStatus_t usable(const void *handle, bool is_valid) {
    return !handle || handle_is_live(handle) ? valid_if(handle && is_valid) : CUSPARSE_STATUS_NOT_INITIALIZED;
}

cusparseStatus_t cusparseCreate(cusparseHandle_t *handle) {
    if (handle) *handle = handle_new(sizeof **handle);
    return valid_if(handle);
}

cusparseStatus_t cusparseDestroy(cusparseHandle_t handle) {
    return !handle || handle_free(handle) ? CUSPARSE_STATUS_SUCCESS : CUSPARSE_STATUS_NOT_INITIALIZED;
}

#define SETTING(Name, Type, member, parameter, is_valid)                                                               \
    cusparseStatus_t cusparseGet##Name(cusparseHandle_t handle, Type *parameter) {                                     \
        if (!usable(handle, parameter)) *parameter = handle->member;                                                   \
        return usable(handle, parameter);                                                                              \
    }                                                                                                                  \
    cusparseStatus_t cusparseSet##Name(cusparseHandle_t handle, Type parameter) {                                      \
        if (!usable(handle, is_valid)) handle->member = parameter;                                                     \
        return usable(handle, is_valid);                                                                               \
    }

SETTING(Stream, cudaStream_t, stream, stream, true)
SETTING(PointerMode, cusparsePointerMode_t, pointer_mode, mode, mode <= CUSPARSE_POINTER_MODE_DEVICE)

cusparseStatus_t cusparseGetVersion(cusparseHandle_t handle, int *version) {
    if (version) *version = CUSPARSE_VERSION;
    return usable(handle, version);
}

cusparseStatus_t cusparseGetProperty(libraryPropertyType type, int *value) {
    return valid_if(give_version_part(type, value, CUSPARSE_VER_MAJOR, CUSPARSE_VER_MINOR, CUSPARSE_VER_PATCH));
}

struct cusparseMatDescr {
    unsigned Type, FillMode, DiagType, IndexBase;
};

cusparseStatus_t cusparseCreateMatDescr(cusparseMatDescr_t *descr) {
    if (descr) *descr = handle_new(sizeof **descr);
    return valid_if(descr);
}

cusparseStatus_t cusparseDestroyMatDescr(cusparseMatDescr_t descr) { return valid_if(!descr || handle_free(descr)); }

#define TRAIT(Name, Enumeration, last)                                                                                 \
    cusparseStatus_t cusparseSetMat##Name(cusparseMatDescr_t descr, Enumeration value) {                               \
        if (!handle_is_live(descr) || value > (last)) return CUSPARSE_STATUS_INVALID_VALUE;                            \
        descr->Name = value;                                                                                           \
        return CUSPARSE_STATUS_SUCCESS;                                                                                \
    }                                                                                                                  \
    Enumeration cusparseGetMat##Name(cusparseMatDescr_t descr) { return handle_is_live(descr) ? descr->Name : 0; }

TRAIT(Type, cusparseMatrixType_t, CUSPARSE_MATRIX_TYPE_TRIANGULAR)
TRAIT(FillMode, cusparseFillMode_t, CUSPARSE_FILL_MODE_UPPER)
TRAIT(DiagType, cusparseDiagType_t, CUSPARSE_DIAG_TYPE_UNIT)
TRAIT(IndexBase, cusparseIndexBase_t, CUSPARSE_INDEX_BASE_ONE)

/* The last step does all the work, so the earlier ones keep nothing. */
typedef struct {
    bool is_prepared;
} Plan;

cusparseStatus_t plan_create(void **plan) {
    if (plan) *plan = handle_new(sizeof(Plan));
    return valid_if(plan);
}

cusparseStatus_t plan_destroy(void *plan) { return valid_if(!plan || handle_free(plan)); }

cusparseStatus_t plan_advance(cusparseStatus_t status, void *plan, Step step, const char *preparation, const char *name,
                              const SparseCall *call) {
    if (status) return status;
    if (!handle_is_live(plan)) return REFUSE_DESCRIPTOR();
    Plan *it = plan;
    it->is_prepared |= step == STEP_PREPARE;
    if (step == STEP_LAST && !it->is_prepared) return REFUSE(INVALID_VALUE, _("`%s` must come first"), preparation);
    return CUSPARSE_STATUS_SUCCESS;
}

/* Programs print these, so they are not translated. */
#define WORDS(id, meaning) [CUSPARSE_STATUS_##id] = {"CUSPARSE_STATUS_" #id, meaning}
static const char *const words[][2] = {
    WORDS(SUCCESS, "success"),
    WORDS(NOT_INITIALIZED, "initialization error"),
    WORDS(ALLOC_FAILED, "out of memory"),
    WORDS(INVALID_VALUE, "invalid value"),
    WORDS(ARCH_MISMATCH, "architecture mismatch"),
    WORDS(MAPPING_ERROR, "texture memory mapping error"),
    WORDS(EXECUTION_FAILED, "kernel launch failure"),
    WORDS(INTERNAL_ERROR, "internal error"),
    WORDS(MATRIX_TYPE_NOT_SUPPORTED, "matrix type not supported"),
    WORDS(ZERO_PIVOT, "zero pivot"),
    WORDS(NOT_SUPPORTED, "operation not supported"),
    WORDS(INSUFFICIENT_RESOURCES, "insufficient resources"),
};

const char *cusparseGetErrorName(cusparseStatus_t status) {
    return status < COUNT_OF(words) ? words[status][0] : "unrecognized error code";
}
const char *cusparseGetErrorString(cusparseStatus_t status) {
    return status < COUNT_OF(words) ? words[status][1] : "unrecognized error code";
}

static void work(const void *arguments) {
    SparseCall call = *(const SparseCall *)arguments;
    /* A GPU often needs no buffer, and programs rely on that. */
    if (call.buffer && !reach_array("externalBuffer", call.buffer, 1, WORKSPACE_SIZE, OPERAND_WRITTEN)) return;
    if (call.compute && scalar_fetch(&call.alpha) && scalar_fetch(&call.beta)) call.compute(&call);
}

cusparseStatus_t sparse_submit(cusparseStatus_t status, cusparseHandle_t handle, const char *name, SparseCall *call) {
    if (status) return status;
    if (!handle) return REFUSE(INVALID_VALUE, _("`%s` is a null pointer"), "handle");
    if (!handle_is_live(handle)) return REFUSE(NOT_INITIALIZED, "%s", DEAD_HANDLE);
    if (handle->pointer_mode == CUSPARSE_POINTER_MODE_HOST) {
        scalar_take_from_host(&call->alpha);
        scalar_take_from_host(&call->beta);
    }
    LibraryCall queued = {name, handle->stream, work, call, sizeof *call, .waits = call->waits};
    return heddle_library_submit(&queued) ? CUSPARSE_STATUS_EXECUTION_FAILED : CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t sparse_submit_count(cusparseStatus_t status, cusparseHandle_t handle, const char *name,
                                     const SparseCall *call, void *counted) {
    int64_t count = 0;
    SparseCall counting = *call;
    counting.count = &count;
    counting.waits = true;
    status = sparse_submit(status, handle, name, &counting);
    if (!status) ((Descriptor *)counted)->nnz = count;
    return status;
}

cusparseStatus_t sparse_buffer_size(cusparseStatus_t status, cusparseHandle_t handle, size_t *bytes) {
    if (bytes) *bytes = WORKSPACE_SIZE;
    return status ? status : usable(handle, bytes);
}

cusparseStatus_t sparse_use_buffer(cusparseStatus_t status, cusparseHandle_t handle, const char *name, void *buffer) {
    return sparse_submit(status, handle, name, &(SparseCall){.buffer = buffer});
}

#define LACKS_IN_SPARSE(name) LIBRARY_LACKS(cusparse##name, CUSPARSE_STATUS_NOT_SUPPORTED)
HEDDLE_SPARSE_LACKING(LACKS_IN_SPARSE)
