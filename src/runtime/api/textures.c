/* textures.c - texture and surface objects. */
#include "base/i18n.h"
#include "runtime/array.h"
#include "runtime/state.h"

enum { PITCH_ALIGNMENT = 32 };

typedef struct {
    uint64_t handle;
    bool is_surface;
    cudaResourceDesc resource;
    cudaTextureDesc sampling;
} Object;

static VEC(Object) objects;

static Object *find_object(uint64_t handle, bool is_surface) {
    for (size_t i = objects.count; i-- > 0;)
        if (objects.items[i].handle == handle && objects.items[i].is_surface == is_surface) return &objects.items[i];
    return NULL;
}

cudaChannelFormatDesc resource_format(const cudaResourceDesc *resource) {
    switch (resource->resType) {
    case cudaResourceTypeArray: return resource->res.array.array->format;
    case cudaResourceTypeMipmappedArray: return resource->res.mipmap.mipmap->levels[0].format;
    case cudaResourceTypeLinear: return resource->res.linear.desc;
    default: return resource->res.pitch2D.desc;
    }
}

static cudaError_t check_memory(const cudaResourceDesc *resource) {
    cudaChannelFormatDesc format = resource_format(resource);
    if (!format_is_valid(format)) return cudaErrorInvalidChannelDescriptor;
    uint64_t address = (uintptr_t)resource->res.linear.devPtr;
    uint64_t offset;
    const Buffer *buffer = buffer_find_whole(address, &offset);
    if (!address || (!runtime.device->foreign_memory && (!buffer || buffer->freed)))
        return api_explain(cudaErrorInvalidValue, _("its pointer leads to no device memory"));
    if (resource->resType == cudaResourceTypeLinear) return cudaSuccess;
    size_t pitch = resource->res.pitch2D.pitchInBytes;
    if (pitch % PITCH_ALIGNMENT || pitch / format_bytes(format) < resource->res.pitch2D.width)
        return api_explain(cudaErrorInvalidValue, _("the pitch must be a multiple of 32 bytes, and at least a row"));
    return resource->res.pitch2D.width && resource->res.pitch2D.height ? cudaSuccess : cudaErrorInvalidValue;
}

static cudaError_t check_resource(const cudaResourceDesc *resource) {
    switch (resource->resType) {
    case cudaResourceTypeArray:
        return array_exists(resource->res.array.array) ? cudaSuccess : cudaErrorInvalidResourceHandle;
    case cudaResourceTypeMipmappedArray:
        return mipmap_exists(resource->res.mipmap.mipmap) ? cudaSuccess : cudaErrorInvalidResourceHandle;
    case cudaResourceTypeLinear:
    case cudaResourceTypePitch2D: return check_memory(resource);
    default: return cudaErrorInvalidValue;
    }
}

cudaError_t texture_validate(const cudaResourceDesc *resource, const cudaTextureDesc *sampling) {
    cudaError_t status = resource ? check_resource(resource) : cudaErrorInvalidValue;
    if (status) return status;
    if (!sampling) return resource->resType == cudaResourceTypeArray ? cudaSuccess : cudaErrorInvalidValue;
    cudaChannelFormatDesc format = resource_format(resource);
    bool is_integer = format.f != cudaChannelFormatKindFloat;
    if (sampling->readMode == cudaReadModeNormalizedFloat)
        return format.x == 32 ? cudaErrorInvalidNormSetting : cudaSuccess;
    return is_integer && sampling->filterMode == cudaFilterModeLinear && resource->resType != cudaResourceTypeLinear
               ? cudaErrorInvalidFilterSetting
               : cudaSuccess;
}

static cudaError_t create(unsigned long long *handle, const cudaResourceDesc *resource, const cudaTextureDesc *sampling,
                          const cudaResourceViewDesc *view) {
    cudaError_t status = handle ? texture_validate(resource, sampling) : cudaErrorInvalidValue;
    if (status) return status;
    Object object = {.is_surface = !sampling, .resource = *resource};
    if (sampling) object.sampling = *sampling;
    status = runtime.device->textures->create_object(&object.handle, resource, sampling, view);
    if (status) return status;
    VEC_ADD(objects, object);
    *handle = object.handle;
    return cudaSuccess;
}

static cudaError_t destroy(uint64_t handle, bool is_surface) {
    Object *object = find_object(handle, is_surface);
    if (!object) return handle ? cudaErrorInvalidValue : cudaSuccess;
    *object = objects.items[--objects.count];
    return runtime.device->textures->destroy_object(handle, is_surface);
}

static cudaError_t describe(uint64_t handle, bool is_surface, cudaResourceDesc *resource, cudaTextureDesc *sampling) {
    const Object *object = find_object(handle, is_surface);
    if (!object) return cudaErrorInvalidValue;
    if (sampling) *sampling = object->sampling;
    return sampling ? cudaSuccess : ANSWER(resource, object->resource);
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *object, const cudaResourceDesc *resource,
                                    const cudaTextureDesc *sampling, const cudaResourceViewDesc *view) {
    return API(sampling ? create(object, resource, sampling, view) : cudaErrorInvalidValue);
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *object, const cudaResourceDesc *resource) {
    return API(create(object, resource, NULL, NULL));
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object) { return API(destroy(object, false)); }

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t object) { return API(destroy(object, true)); }

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc *resource, cudaTextureObject_t object) {
    return API(describe(object, false, resource, NULL));
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc *sampling, cudaTextureObject_t object) {
    return API(describe(object, false, NULL, sampling));
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc *resource, cudaSurfaceObject_t object) {
    return API(describe(object, true, resource, NULL));
}
