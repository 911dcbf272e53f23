/* context.c - cuSOLVER's handles, its objects of options, and the sizes of its workspaces. */
#include "api/solver/call.h"

/* The options choose among a GPU's algorithms, and a workspace has one size. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

static cusolverStatus_t status_of(bool is_live, bool is_valid) {
    if (!is_live) return CUSOLVER_STATUS_NOT_INITIALIZED;
    return is_valid ? CUSOLVER_STATUS_SUCCESS : CUSOLVER_STATUS_INVALID_VALUE;
}

/* Defines a function that stores `value` where `pointer` points. */
#define GIVE(name, parameters, is_live, pointer, value)                                                                \
    cusolverStatus_t cusolver##name parameters {                                                                       \
        cusolverStatus_t status = status_of(is_live, pointer);                                                         \
        if (!status) *(pointer) = (value);                                                                             \
        return status;                                                                                                 \
    }
#define OBJECT(Name, Type, parameter)                                                                                  \
    GIVE(DnCreate##Name, (Type * parameter), true, parameter, handle_new(sizeof(struct cusolverDnContext)))            \
    cusolverStatus_t cusolverDnDestroy##Name(Type parameter) { return status_of(handle_free(parameter), true); }
#define OPTION(name, parameters, object)                                                                               \
    cusolverStatus_t cusolverDn##name parameters { return status_of(true, handle_is_live(object)); }

OBJECT(, cusolverDnHandle_t, handle)
OBJECT(Params, cusolverDnParams_t, params)
OPTION(SetAdvOptions, (cusolverDnParams_t params, cusolverDnFunction_t function, cusolverAlgMode_t algo), params)
GIVE(GetVersion, (int *version), true, version, CUSOLVER_VERSION)
GIVE(DnGetStream, (cusolverDnHandle_t handle, cudaStream_t *stream), handle_is_live(handle), stream, handle->stream)

cusolverStatus_t cusolverDnSetStream(cusolverDnHandle_t handle, cudaStream_t stream) {
    if (!handle_is_live(handle)) return CUSOLVER_STATUS_NOT_INITIALIZED;
    handle->stream = stream;
    return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverGetProperty(libraryPropertyType type, int *value) {
    return status_of(true, give_version_part(type, value, CUSOLVER_VER_MAJOR, CUSOLVER_VER_MINOR, CUSOLVER_VER_PATCH));
}

/* LAPACK's methods always go on to the full precision, and sort their values. */
#define JACOBI_OPTIONS(name)                                                                                           \
    OPTION(X##name##SetTolerance, (name##Info_t info, double tolerance), info)                                         \
    OPTION(X##name##SetMaxSweeps, (name##Info_t info, int sweeps), info)                                               \
    OPTION(X##name##SetSortEig, (name##Info_t info, int sorts), info)

JACOBI_OPTIONS(syevj)
JACOBI_OPTIONS(gesvdj)

#define SIZE(name, ...) GIVE(Dn##name##_bufferSize, (__VA_ARGS__), handle_is_live(handle), lwork, WORKSPACE_SIZE)
#define SIZES(...) HEDDLE_SOLVER_SIZES(SIZE, __VA_ARGS__)
HEDDLE_SOLVER_EACH(SIZES)

#define X_SIZE(name, ...)                                                                                              \
    cusolverStatus_t cusolverDn##name##_bufferSize(__VA_ARGS__) {                                                      \
        if (bytesOnDevice) *bytesOnDevice = WORKSPACE_SIZE;                                                            \
        if (bytesOnHost) *bytesOnHost = 0;                                                                             \
        return status_of(handle_is_live(handle), bytesOnDevice && bytesOnHost);                                        \
    }
HEDDLE_SOLVER_X_SIZES(X_SIZE)
/* NOLINTEND(misc-unused-parameters) */

#define LACKS_IN_SOLVER(name) LIBRARY_LACKS(cusolverDn##name, CUSOLVER_STATUS_NOT_SUPPORTED)
HEDDLE_SOLVER_LACKING(LACKS_IN_SOLVER)
