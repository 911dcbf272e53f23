/* textures.c - the driver's arrays, textures and surfaces, translated into the runtime's. */
#include "api/driver/call.h"

#include <string.h>

static cudaChannelFormatDesc channel_format(CUarray_format format, unsigned channels) {
    cudaChannelFormatKind kind = cudaChannelFormatKindNone;
    int bits = 0;
    if (format == CU_AD_FORMAT_HALF || format == CU_AD_FORMAT_FLOAT) {
        kind = cudaChannelFormatKindFloat;
        bits = format == CU_AD_FORMAT_HALF ? 16 : 32;
    } else if (format >= CU_AD_FORMAT_SIGNED_INT8 && format <= CU_AD_FORMAT_SIGNED_INT32) {
        kind = cudaChannelFormatKindSigned;
        bits = 8 << (format - CU_AD_FORMAT_SIGNED_INT8);
    } else if (format >= CU_AD_FORMAT_UNSIGNED_INT8 && format <= CU_AD_FORMAT_UNSIGNED_INT32) {
        kind = cudaChannelFormatKindUnsigned;
        bits = 8 << (format - CU_AD_FORMAT_UNSIGNED_INT8);
    }
    if (channels > 4) bits = 0;
    return rt->cudaCreateChannelDesc(channels > 0 ? bits : 0, channels > 1 ? bits : 0, channels > 2 ? bits : 0,
                                     channels > 3 ? bits : 0, kind);
}

static cudaError_t create_array(CUarray *array, const CUDA_ARRAY3D_DESCRIPTOR *shape) {
    if (!shape) return cudaErrorInvalidValue;
    cudaChannelFormatDesc format = channel_format(shape->Format, shape->NumChannels);
    return rt->cudaMalloc3DArray(array, &format, make_cudaExtent(shape->Width, shape->Height, shape->Depth),
                                 shape->Flags);
}

static cudaError_t create_mipmap(CUmipmappedArray *mipmap, const CUDA_ARRAY3D_DESCRIPTOR *shape, unsigned levels) {
    cudaChannelFormatDesc format = channel_format(shape->Format, shape->NumChannels);
    return rt->cudaMallocMipmappedArray(mipmap, &format, make_cudaExtent(shape->Width, shape->Height, shape->Depth),
                                        levels, shape->Flags);
}

/* `format` is left alone if the resource is no live one. */
static cudaResourceDesc translate(const CUDA_RESOURCE_DESC *resource, cudaChannelFormatDesc *format) {
    cudaResourceDesc made = {.resType = (cudaResourceType)resource->resType};
    if (resource->resType <= CU_RESOURCE_TYPE_MIPMAPPED_ARRAY) {
        made.res.array.array = resource->res.array.hArray;
        CUarray first = made.res.array.array;
        if (made.resType == cudaResourceTypeMipmappedArray)
            rt->cudaGetMipmappedArrayLevel(&first, made.res.mipmap.mipmap, 0);
        rt->cudaGetChannelDesc(format, first);
        return made;
    }
    *format = channel_format(resource->res.linear.format, resource->res.linear.numChannels);
    made.res.pitch2D.devPtr = as_pointer(resource->res.pitch2D.devPtr);
    made.res.pitch2D.desc = *format;
    made.res.pitch2D.width = resource->res.pitch2D.width; /* or, in the same place, the size of linear memory */
    made.res.pitch2D.height = resource->res.pitch2D.height;
    made.res.pitch2D.pitchInBytes = resource->res.pitch2D.pitchInBytes;
    return made;
}

static cudaError_t create_texture(CUtexObject *object, const CUDA_RESOURCE_DESC *resource,
                                  const CUDA_TEXTURE_DESC *sampling, const CUDA_RESOURCE_VIEW_DESC *view) {
    cudaChannelFormatDesc format = {0};
    cudaResourceDesc its_resource = translate(resource, &format);
    bool promotes =
        format.f != cudaChannelFormatKindFloat && format.x < 32 && !(sampling->flags & CU_TRSF_READ_AS_INTEGER);
    cudaTextureDesc its_sampling = {.filterMode = (cudaTextureFilterMode)sampling->filterMode,
                                    .readMode = promotes ? cudaReadModeNormalizedFloat : cudaReadModeElementType,
                                    .sRGB = (sampling->flags & CU_TRSF_SRGB) != 0,
                                    .normalizedCoords = (sampling->flags & CU_TRSF_NORMALIZED_COORDINATES) != 0,
                                    .mipmapFilterMode = (cudaTextureFilterMode)sampling->mipmapFilterMode,
                                    .mipmapLevelBias = sampling->mipmapLevelBias,
                                    .minMipmapLevelClamp = sampling->minMipmapLevelClamp,
                                    .maxMipmapLevelClamp = sampling->maxMipmapLevelClamp};
    memcpy(its_sampling.addressMode, sampling->addressMode, sizeof its_sampling.addressMode);
    memcpy(its_sampling.borderColor, sampling->borderColor, sizeof its_sampling.borderColor);
    return rt->cudaCreateTextureObject(object, &its_resource, &its_sampling, view);
}

static cudaError_t create_surface(CUsurfObject *object, const CUDA_RESOURCE_DESC *resource) {
    cudaResourceDesc its_resource = translate(resource, &(cudaChannelFormatDesc){0});
    return rt->cudaCreateSurfaceObject(object, &its_resource);
}

static cudaError_t describe_array(CUDA_ARRAY3D_DESCRIPTOR *shape, CUarray array) {
    cudaChannelFormatDesc format;
    cudaExtent extent;
    unsigned flags;
    cudaError_t status = shape ? rt->cudaArrayGetInfo(&format, &extent, &flags, array) : cudaErrorInvalidValue;
    if (status) return status;
    unsigned channels = (unsigned)((format.x + format.y + format.z + format.w) / format.x);
    *shape = (CUDA_ARRAY3D_DESCRIPTOR){extent.width, extent.height, extent.depth, 0, channels, flags};
    for (unsigned tried = CU_AD_FORMAT_UNSIGNED_INT8; tried <= CU_AD_FORMAT_FLOAT; tried++) {
        cudaChannelFormatDesc its = channel_format((CUarray_format)tried, 1);
        if (its.f == format.f && its.x == format.x) shape->Format = (CUarray_format)tried;
    }
    return cudaSuccess;
}

static cudaError_t describe_flat_array(CUDA_ARRAY_DESCRIPTOR *shape, CUarray array) {
    CUDA_ARRAY3D_DESCRIPTOR all;
    cudaError_t status = describe_array(&all, array);
    return status ? status
                  : ANSWER(shape, ((CUDA_ARRAY_DESCRIPTOR){all.Width, all.Height, all.Format, all.NumChannels}));
}

CUresult cuArrayGetDescriptor(CUDA_ARRAY_DESCRIPTOR *shape, CUarray array) {
    return IN_CONTEXT(describe_flat_array(shape, array));
}

CUresult cuArray3DGetDescriptor(CUDA_ARRAY3D_DESCRIPTOR *shape, CUarray array) {
    return IN_CONTEXT(describe_array(shape, array));
}

CUresult cuArrayCreate(CUarray *array, const CUDA_ARRAY_DESCRIPTOR *shape) {
    return IN_CONTEXT(create_array(
        array, shape ? &(CUDA_ARRAY3D_DESCRIPTOR){shape->Width, shape->Height, 0, shape->Format, shape->NumChannels, 0}
                     : NULL));
}

CUresult cuArray3DCreate(CUarray *array, const CUDA_ARRAY3D_DESCRIPTOR *shape) {
    return IN_CONTEXT(create_array(array, shape));
}

CUresult cuArrayDestroy(CUarray array) {
    return IN_CONTEXT(array ? rt->cudaFreeArray(array) : cudaErrorInvalidResourceHandle);
}

CUresult cuMipmappedArrayCreate(CUmipmappedArray *mipmap, const CUDA_ARRAY3D_DESCRIPTOR *shape, unsigned int levels) {
    return IN_CONTEXT(shape ? create_mipmap(mipmap, shape, levels) : cudaErrorInvalidValue);
}

CUresult cuMipmappedArrayGetLevel(CUarray *array, CUmipmappedArray mipmap, unsigned int level) {
    return IN_CONTEXT(rt->cudaGetMipmappedArrayLevel(array, mipmap, level));
}

CUresult cuMipmappedArrayDestroy(CUmipmappedArray mipmap) { return IN_CONTEXT(rt->cudaFreeMipmappedArray(mipmap)); }

CUresult cuTexObjectCreate(CUtexObject *object, const CUDA_RESOURCE_DESC *resource, const CUDA_TEXTURE_DESC *sampling,
                           const CUDA_RESOURCE_VIEW_DESC *view) {
    return IN_CONTEXT(resource && sampling ? create_texture(object, resource, sampling, view) : cudaErrorInvalidValue);
}

CUresult cuTexObjectDestroy(CUtexObject object) { return IN_CONTEXT(rt->cudaDestroyTextureObject(object)); }

CUresult cuSurfObjectCreate(CUsurfObject *object, const CUDA_RESOURCE_DESC *resource) {
    return IN_CONTEXT(resource ? create_surface(object, resource) : cudaErrorInvalidValue);
}

CUresult cuSurfObjectDestroy(CUsurfObject object) { return IN_CONTEXT(rt->cudaDestroySurfaceObject(object)); }

ALSO_V2(cuArrayCreate);
ALSO_V2(cuArray3DCreate);
ALSO_V2(cuArrayGetDescriptor);
ALSO_V2(cuArray3DGetDescriptor);
