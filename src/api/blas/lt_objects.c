#include "api/blas/lt_objects.h"

#include "api/handles/handles.h"
#include "base/memory.h"
#include "os/system.h"

#include <string.h>

typedef struct {
    size_t offset, size; /* no size: no such attribute */
} Member;

#define MEMBER(Name, member) {offsetof(Lt##Name, member), sizeof((Lt##Name *)0)->member}
#define LAYOUT(attribute, member) [CUBLASLT_MATRIX_LAYOUT_##attribute] = MEMBER(MatrixLayout, member)
#define DESC(attribute, member) [CUBLASLT_MATMUL_DESC_##attribute] = MEMBER(MatmulDesc, member)
#define PREFERENCE(attribute, member) [CUBLASLT_MATMUL_PREF_##attribute] = MEMBER(MatmulPreference, member)

static const Member layout_members[] = {
    LAYOUT(TYPE, type),
    LAYOUT(ORDER, order),
    LAYOUT(ROWS, rows),
    LAYOUT(COLS, columns),
    LAYOUT(LD, ld),
    LAYOUT(BATCH_COUNT, batch_count),
    LAYOUT(STRIDED_BATCH_OFFSET, batch_stride),
};

static const Member desc_members[] = {
    DESC(COMPUTE_TYPE, compute_type),
    DESC(SCALE_TYPE, scale_type),
    DESC(POINTER_MODE, pointer_mode),
    DESC(TRANSA, transa),
    DESC(TRANSB, transb),
    DESC(TRANSC, transc),
    DESC(EPILOGUE, epilogue),
    DESC(BIAS_POINTER, bias),
    DESC(BIAS_BATCH_STRIDE, bias_stride),
    DESC(BIAS_DATA_TYPE, bias_type),
    DESC(EPILOGUE_AUX_POINTER, auxiliary),
    DESC(EPILOGUE_AUX_LD, auxiliary_ld),
    DESC(EPILOGUE_AUX_BATCH_STRIDE, auxiliary_stride),
    DESC(EPILOGUE_AUX_DATA_TYPE, auxiliary_type),
    DESC(SM_COUNT_TARGET, multiprocessors),
    DESC(FAST_ACCUM, accumulates_fast),
};

static const Member preference_members[] = {
    PREFERENCE(SEARCH_MODE, search_mode),
    PREFERENCE(MAX_WORKSPACE_BYTES, workspace_bytes),
    PREFERENCE(REDUCTION_SCHEME_MASK, reduction_schemes),
    PREFERENCE(MIN_ALIGNMENT_A_BYTES, alignments[0]),
    PREFERENCE(MIN_ALIGNMENT_B_BYTES, alignments[1]),
    PREFERENCE(MIN_ALIGNMENT_C_BYTES, alignments[2]),
    PREFERENCE(MIN_ALIGNMENT_D_BYTES, alignments[3]),
    PREFERENCE(MAX_WAVES_COUNT, waves),
    PREFERENCE(IMPL_MASK, implementations),
};

enum { SEAL = 0x4c744f62 };

void *lt_object(void *given) {
    return handle_is_live(given) || (address_is_mapped((uintptr_t)given) && *(uint32_t *)given == SEAL) ? given : NULL;
}

static cublasStatus_t set_member(void *object, Member member, const void *value, size_t bytes) {
    if (!lt_object(object) || !value || !member.size || bytes != member.size) return CUBLAS_STATUS_INVALID_VALUE;
    memcpy((char *)object + member.offset, value, bytes);
    return CUBLAS_STATUS_SUCCESS;
}

/* With no bytes, it says how many are needed. */
static cublasStatus_t get_member(void *object, Member member, void *value, size_t bytes, size_t *written) {
    bool has_room = bytes ? value && bytes == member.size : written != NULL;
    if (!lt_object(object) || !member.size || !has_room) return CUBLAS_STATUS_INVALID_VALUE;
    if (bytes) memcpy(value, (const char *)object + member.offset, bytes);
    if (written) *written = member.size;
    return CUBLAS_STATUS_SUCCESS;
}

#define FIND(members, attribute) ((attribute) < COUNT_OF(members) ? (members)[attribute] : (Member){0})
#define OBJECT(Name, Attribute, members)                                                                               \
    cublasStatus_t cublasLt##Name##Destroy(cublasLt##Name##_t object) {                                                \
        handle_free(object);                                                                                           \
        return CUBLAS_STATUS_SUCCESS;                                                                                  \
    }                                                                                                                  \
    cublasStatus_t cublasLt##Name##SetAttribute(cublasLt##Name##_t object, Attribute attribute, const void *value,     \
                                                size_t bytes) {                                                        \
        return set_member(object, FIND(members, attribute), value, bytes);                                             \
    }                                                                                                                  \
    cublasStatus_t cublasLt##Name##GetAttribute(cublasLt##Name##_t object, Attribute attribute, void *value,           \
                                                size_t bytes, size_t *written) {                                       \
        return get_member(object, FIND(members, attribute), value, bytes, written);                                    \
    }

OBJECT(MatrixLayout, cublasLtMatrixLayoutAttribute_t, layout_members)
OBJECT(MatmulDesc, cublasLtMatmulDescAttributes_t, desc_members)
OBJECT(MatmulPreference, cublasLtMatmulPreferenceAttributes_t, preference_members)

#define ALL(...) __VA_ARGS__
#define MAKERS(Name, object, parameters, ...)                                                                          \
    _Static_assert(sizeof(Lt##Name) <= sizeof(cublasLt##Name##Opaque_t), "it fits the program's memory");              \
    cublasStatus_t cublasLt##Name##Create(cublasLt##Name##_t *object ALL parameters) {                                 \
        if (!object) return CUBLAS_STATUS_INVALID_VALUE;                                                               \
        *object = handle_new(sizeof **object);                                                                         \
        *(Lt##Name *)*object = (Lt##Name){.seal = 0, __VA_ARGS__};                                                     \
        return CUBLAS_STATUS_SUCCESS;                                                                                  \
    }                                                                                                                  \
    cublasStatus_t cublasLt##Name##Init(cublasLt##Name##_t object ALL parameters) {                                    \
        if (!object) return CUBLAS_STATUS_INVALID_VALUE;                                                               \
        *(Lt##Name *)object = (Lt##Name){.seal = SEAL, __VA_ARGS__};                                                   \
        return CUBLAS_STATUS_SUCCESS;                                                                                  \
    }

MAKERS(MatrixLayout, layout, (, cudaDataType type, uint64_t rows, uint64_t cols, int64_t ld), .type = type,
       .rows = rows, .columns = cols, .ld = ld, .batch_count = 1)
MAKERS(MatmulDesc, desc, (, cublasComputeType_t computeType, cudaDataType scaleType), .compute_type = computeType,
       .scale_type = scaleType, .epilogue = CUBLASLT_EPILOGUE_DEFAULT, .bias_type = TYPE_OF_OUTPUT,
       .auxiliary_type = TYPE_OF_OUTPUT)
MAKERS(MatmulPreference, preference, (), )
