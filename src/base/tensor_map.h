/* tensor_map.h - what a CUtensorMap holds on the CPU. The driver's library writes it, and kernels read and change it.
 */
#ifndef HEDDLE_BASE_TENSOR_MAP_H
#define HEDDLE_BASE_TENSOR_MAP_H

#include <stdint.h>

enum { MAX_TENSOR_RANK = 5, TENSOR_MAP_BYTES = 128, TENSOR_MAP_MAGIC = 0x70616d74 };

/* As `tensormap.replace` numbers them. */
typedef enum {
    TENSOR_U8,
    TENSOR_U16,
    TENSOR_U32,
    TENSOR_S32,
    TENSOR_U64,
    TENSOR_S64,
    TENSOR_F16,
    TENSOR_F32,
    TENSOR_F32_FTZ,
    TENSOR_F64,
    TENSOR_BF16,
    TENSOR_TF32,
    TENSOR_TF32_FTZ,
    TENSOR_TYPE_COUNT,
} TensorType;

typedef struct {
    uint64_t address, strides[MAX_TENSOR_RANK - 1]; /* in bytes, from the second dimension on */
    uint32_t extents[MAX_TENSOR_RANK];              /* 0 stands for 2^32 */
    uint32_t box[MAX_TENSOR_RANK], steps[MAX_TENSOR_RANK];
    uint32_t last_dimension, type, interleave, swizzle, fills_nan, magic;
} TensorMap;
_Static_assert(sizeof(TensorMap) == TENSOR_MAP_BYTES, "a map is a CUtensorMap");

static inline unsigned tensor_element_bytes(TensorType type) {
    static const uint8_t table[TENSOR_TYPE_COUNT] = {1, 2, 4, 4, 8, 8, 2, 4, 4, 8, 2, 4, 4};
    return table[type];
}

/* Of a row in shared memory; 16 without a swizzle. */
static inline uint32_t swizzle_bytes(uint32_t swizzle) { return 16U << swizzle; }

#endif
