/* tensor_maps.c - describes a tensor for the bulk copies of sm_90. */
#include "api/driver/call.h"
#include "base/tensor_map.h"
#include "os/i18n.h"

#include <string.h>

enum { ALIGNMENT = 16, MAX_BOX = 256, MAX_STEP = 8, STRIDE_BITS = 40 };

static TensorType type_of(CUtensorMapDataType type) {
    return type == CU_TENSOR_MAP_DATA_TYPE_FLOAT64       ? TENSOR_F64
           : type == CU_TENSOR_MAP_DATA_TYPE_BFLOAT16    ? TENSOR_BF16
           : type == CU_TENSOR_MAP_DATA_TYPE_FLOAT32_FTZ ? TENSOR_F32_FTZ
                                                         : (TensorType)type;
}

static cudaError_t require_hopper(void) {
    int device = 0, major = 0;
    rt->cudaGetDevice(&device);
    rt->cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device);
    return major >= 9 ? cudaSuccess : heddle_lacks(_("clusters of blocks and tensor maps need -arch=sm_90"));
}

static bool take_shape(TensorMap *map, const cuuint64_t *extents, const cuuint64_t *strides, const cuuint32_t *box,
                       const cuuint32_t *steps) {
    if (!extents || !box || !steps || (map->last_dimension && !strides)) return false;
    for (unsigned i = 0; i <= map->last_dimension; i++) {
        if (!extents[i] || extents[i] > 1ULL << 32 || !box[i] || box[i] > MAX_BOX || !steps[i] || steps[i] > MAX_STEP ||
            (i && (strides[i - 1] % ALIGNMENT || strides[i - 1] >> STRIDE_BITS)))
            return false;
        map->extents[i] = (uint32_t)extents[i];
        map->box[i] = box[i];
        map->steps[i] = steps[i];
        if (i) map->strides[i - 1] = strides[i - 1];
    }
    uint32_t row = box[0] * tensor_element_bytes(map->type);
    return row % ALIGNMENT == 0 && (!map->swizzle || row <= swizzle_bytes(map->swizzle));
}

static cudaError_t encode(CUtensorMap *to, TensorMap map, const cuuint64_t *extents, const cuuint64_t *strides,
                          const cuuint32_t *box, const cuuint32_t *steps) {
    cudaError_t status = require_hopper();
    if (status) return status;
    if (map.interleave == CU_TENSOR_MAP_INTERLEAVE_16B || map.interleave == CU_TENSOR_MAP_INTERLEAVE_32B)
        return heddle_lacks(_("heddle has only tiled tensor maps, with no interleaving"));
    if (!to || map.address % ALIGNMENT || map.last_dimension >= MAX_TENSOR_RANK || map.type >= TENSOR_TYPE_COUNT ||
        map.interleave || map.swizzle > CU_TENSOR_MAP_SWIZZLE_128B || map.fills_nan > (map.type >= TENSOR_F16) ||
        !take_shape(&map, extents, strides, box, steps))
        return cudaErrorInvalidValue;
    memcpy(to, &map, sizeof map);
    return cudaSuccess;
}

static cudaError_t replace_address(CUtensorMap *map, uint64_t address) {
    if (!map || address % ALIGNMENT) return cudaErrorInvalidValue;
    memcpy((char *)map + offsetof(TensorMap, address), &address, sizeof address);
    return cudaSuccess;
}

CUresult cuTensorMapEncodeTiled(CUtensorMap *map, CUtensorMapDataType type, cuuint32_t rank, void *address,
                                const cuuint64_t *extents, const cuuint64_t *strides, const cuuint32_t *box,
                                const cuuint32_t *steps, CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
    TensorMap made = {.address = (uintptr_t)address,
                      .last_dimension = rank - 1,
                      .type = type_of(type),
                      .interleave = interleave,
                      .swizzle = swizzle,
                      .fills_nan = fill,
                      .magic = TENSOR_MAP_MAGIC};
    return AFTER_INIT(promotion > CU_TENSOR_MAP_L2_PROMOTION_L2_256B ? cudaErrorInvalidValue
                                                                     : encode(map, made, extents, strides, box, steps));
}

CUresult cuTensorMapReplaceAddress(CUtensorMap *map, void *address) {
    return AFTER_INIT(replace_address(map, (uintptr_t)address));
}
