/* context.c - cuBLAS's handles and their settings, and its copies between the host and the device. */
#include "api/blas/call.h"
#include "os/i18n.h"

cublasStatus_t cublasCreate_v2(cublasHandle_t *handle) {
    int device;
    if (!handle) return CUBLAS_STATUS_INVALID_VALUE;
    if (cudaGetDevice(&device)) return CUBLAS_STATUS_NOT_INITIALIZED;
    *handle = handle_new(sizeof **handle);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
    if (!handle_free(handle)) return CUBLAS_STATUS_NOT_INITIALIZED;
    cudaDeviceSynchronize(); /* as cuBLAS's manual says it does */
    return CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t usable(cublasHandle_t handle, bool is_valid) {
    if (!handle_is_live(handle)) return CUBLAS_STATUS_NOT_INITIALIZED;
    return is_valid ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

#define SETTING(Name, Type, parameter, member, is_valid)                                                               \
    cublasStatus_t cublasSet##Name(cublasHandle_t handle, Type parameter) {                                            \
        cublasStatus_t status = usable(handle, is_valid);                                                              \
        if (!status) handle->member = parameter;                                                                       \
        return status;                                                                                                 \
    }                                                                                                                  \
    cublasStatus_t cublasGet##Name(cublasHandle_t handle, Type *parameter) {                                           \
        cublasStatus_t status = usable(handle, parameter != NULL);                                                     \
        if (!status) *parameter = handle->member;                                                                      \
        return status;                                                                                                 \
    }

SETTING(Stream_v2, cudaStream_t, stream, stream, true)
SETTING(PointerMode_v2, cublasPointerMode_t, mode, pointer_mode, mode <= CUBLAS_POINTER_MODE_DEVICE)
SETTING(AtomicsMode, cublasAtomicsMode_t, mode, atomics_mode, mode <= CUBLAS_ATOMICS_ALLOWED)
SETTING(MathMode, cublasMath_t, mode, math_mode,
        (mode & ~CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION) <= CUBLAS_TF32_TENSOR_OP_MATH)

cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void *workspace, size_t bytes) {
    enum { ALIGNMENT = 256 };
    (void)bytes;
    return usable(handle, (uintptr_t)workspace % ALIGNMENT == 0);
}

cublasStatus_t cublasGetVersion_v2(cublasHandle_t handle, int *version) {
    (void)handle;
    if (version) *version = CUBLAS_VERSION;
    return version ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t cublasGetProperty(libraryPropertyType type, int *value) {
    bool exists = give_version_part(type, value, CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_PATCH);
    return exists ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

/* Programs print these, so they are cuBLAS's own and are not translated. */
static const struct {
    const char *name, *meaning;
} statuses[] = {
#define STATUS(id, meaning) [CUBLAS_STATUS_##id] = {"CUBLAS_STATUS_" #id, meaning}
    STATUS(SUCCESS, "success"),
    STATUS(NOT_INITIALIZED, "the library was not initialized"),
    STATUS(ALLOC_FAILED, "the resource allocation failed"),
    STATUS(INVALID_VALUE, "an unsupported value or parameter was passed to the function"),
    STATUS(ARCH_MISMATCH, "the function requires an architectural feature absent from the device"),
    STATUS(MAPPING_ERROR, "an access to GPU memory space failed"),
    STATUS(EXECUTION_FAILED, "the function failed to launch on the GPU"),
    STATUS(INTERNAL_ERROR, "an internal operation failed"),
    STATUS(NOT_SUPPORTED, "the requested functionality is not supported"),
    STATUS(LICENSE_ERROR, "the license check failed"),
};

static bool is_known(cublasStatus_t status) { return status <= CUBLAS_STATUS_LICENSE_ERROR && statuses[status].name; }

const char *cublasGetStatusName(cublasStatus_t status) {
    return is_known(status) ? statuses[status].name : "<unknown>";
}

const char *cublasGetStatusString(cublasStatus_t status) {
    return is_known(status) ? statuses[status].meaning : "<unknown>";
}

/* `stream` is NULL for a copy that waits. */
static cublasStatus_t move(const char *name, cudaMemcpyKind kind, const cudaStream_t *stream, HEDDLE_BLAS_MOVE_MATRIX) {
    if (rows < 0 || cols < 0 || elemSize <= 0 || lda <= 0 || ldb <= 0)
        return blas_refuse(name, &(BlasCall){.a.data = (void *)A, .b.data = B}, CUBLAS_STATUS_INVALID_VALUE, "%s",
                           _("a size is negative, or the size of an element or a stride is not positive"));
    size_t size = (size_t)elemSize;
    size_t width = rows * size;
    heddle_library_alias(name);
    cudaError_t failure;
    if (cols <= 1 || (lda == rows && ldb == rows))
        failure = stream ? cudaMemcpyAsync(B, A, width * cols, kind, *stream) : cudaMemcpy(B, A, width * cols, kind);
    else if (stream)
        failure = cudaMemcpy2DAsync(B, ldb * size, A, lda * size, width, cols, kind, *stream);
    else
        failure = cudaMemcpy2D(B, ldb * size, A, lda * size, width, cols, kind);
    return failure ? CUBLAS_STATUS_MAPPING_ERROR : CUBLAS_STATUS_SUCCESS;
}

#define MOVES(Verb, kind)                                                                                              \
    cublasStatus_t cublas##Verb##Vector(HEDDLE_BLAS_MOVE_VECTOR) {                                                     \
        return move(__func__, kind, NULL, 1, n, elemSize, x, incx, y, incy);                                           \
    }                                                                                                                  \
    cublasStatus_t cublas##Verb##VectorAsync(HEDDLE_BLAS_MOVE_VECTOR, cudaStream_t stream) {                           \
        return move(__func__, kind, &stream, 1, n, elemSize, x, incx, y, incy);                                        \
    }                                                                                                                  \
    cublasStatus_t cublas##Verb##Matrix(HEDDLE_BLAS_MOVE_MATRIX) {                                                     \
        return move(__func__, kind, NULL, rows, cols, elemSize, A, lda, B, ldb);                                       \
    }                                                                                                                  \
    cublasStatus_t cublas##Verb##MatrixAsync(HEDDLE_BLAS_MOVE_MATRIX, cudaStream_t stream) {                           \
        return move(__func__, kind, &stream, rows, cols, elemSize, A, lda, B, ldb);                                    \
    }

MOVES(Set, cudaMemcpyHostToDevice)
MOVES(Get, cudaMemcpyDeviceToHost)

#define LACKS_IN_BLAS(name) LIBRARY_LACKS(cublas##name, CUBLAS_STATUS_NOT_SUPPORTED)
HEDDLE_BLAS_LACKING(LACKS_IN_BLAS)
HEDDLE_BLAS_LACKING_ALONE(LACKS_IN_BLAS)
