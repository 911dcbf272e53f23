/* calls.h - what the calls of cuBLAS, cuFFT, cuSPARSE and cuSOLVER have in common. */
#ifndef HEDDLE_SRC_API_MATHS_CALLS_H
#define HEDDLE_SRC_API_MATHS_CALLS_H

#include "api/handles/handles.h"
#include "api/maths/elements.h"
#include "runtime/library.h"

/* heddle computes in memory of its own. It asks for this much all the same, so that a workspace can be checked. */
enum { WORKSPACE_SIZE = 256 };
#define MAX_SPAN 0x1p56 /* elements, so that no count of bytes overflows */

typedef struct {
    const char *name;
    const void *address; /* on the device, or NULL once `bytes` holds it */
    cudaDataType type;
    _Alignas(16) uint8_t bytes[16];
} Scalar;

#define SCALAR(pointer, element) {.name = #pointer, .address = (pointer), .type = (element)}
/* clang-format off */
#define TYPE_OF(T) _Generic((T *)0, float *: CUDA_R_32F, double *: CUDA_R_64F, cuComplex *: CUDA_C_32F, \
                            cuDoubleComplex *: CUDA_C_64F, struct __half *: CUDA_R_16F, int *: CUDA_R_32I)
/* clang-format on */

static inline Number scalar_value(const Scalar *scalar) { return element_load(scalar->type, scalar->bytes, 0); }
void scalar_take_from_host(Scalar *scalar);

/* These three are for a call's work, and fail as heddle_library_operand does. */
bool scalar_fetch(Scalar *scalar);
void *reach_array(const char *name, const void *address, unsigned size, uint64_t count, OperandUse use);
/* An array of `span` elements, of which only the `bytes` are used. Frees that set. */
void *reach_part(const char *name, const void *address, unsigned size, uint64_t span, StridedSet bytes, OperandUse use);

/* Reports that the call is refused with the status so named. Buffers that `given` points to count as written. */
void report_refusal(const char *name, const void *given, size_t bytes, const char *status, const char *why, ...)
    __attribute__((format(printf, 5, 6)));
#define DEAD_HANDLE _("its handle was never created, or was destroyed")

/* false if there is no such property, or nowhere to put it. */
bool give_version_part(libraryPropertyType type, int *value, int major, int minor, int patch);

/* Defines a function that the library lacks. Its C name differs, since the header declares another type. */
#define LIBRARY_LACKS(name, status)                                                                                    \
    HEDDLE_API int lacking_##name(void) __asm__(#name);                                                                \
    int lacking_##name(void) { return heddle_library_lacks(#name), status; }

#endif
