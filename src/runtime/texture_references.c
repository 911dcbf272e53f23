#include "runtime/texture_references.h"

#include "os/i18n.h"
#include "runtime/arrays.h"
#include "runtime/registry.h"
#include "runtime/runtime.h"

#include <string.h>

typedef struct {
    const void *reference;
    bool is_surface;
    textureReference settings; /* as kernels now see them */
    int device;
    const Buffer *variable;
    cudaResourceDesc resource;
    uint64_t object;
} Binding;

size_t references_bound;
static VEC(Binding) bindings;

static cudaTextureDesc sampling_of(const textureReference *settings) {
    return (cudaTextureDesc){
        .addressMode = {settings->addressMode[0], settings->addressMode[1], settings->addressMode[2]},
        .filterMode = settings->filterMode,
        .readMode = settings->heddle_read_mode,
        .sRGB = settings->sRGB,
        .normalizedCoords = settings->normalized};
}

/* Gives the binding a new object, with the settings that its reference has now. */
static cudaError_t publish(Binding *binding) {
    const TextureUnit *unit = runtime.device->textures;
    if (!binding->is_surface) binding->settings = *(const textureReference *)binding->reference;
    cudaTextureDesc settings = sampling_of(&binding->settings);
    const cudaTextureDesc *sampling = binding->is_surface ? NULL : &settings;
    uint64_t replaced = binding->object;
    cudaError_t status = texture_validate(&binding->resource, sampling);
    if (!status) status = unit->create_object(&binding->object, &binding->resource, sampling, NULL);
    if (!status) status = unit->bind(binding->variable, binding->object);
    return status || !replaced ? status : unit->destroy_object(replaced, binding->is_surface);
}

void references_refresh(void) {
    for (size_t i = 0; i < bindings.count; i++) {
        Binding *binding = &bindings.items[i];
        /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-*): a needless refresh does no harm */
        if (!binding->is_surface && memcmp(binding->reference, &binding->settings, sizeof binding->settings) != 0)
            publish(binding);
    }
}

/* NULL: all of them. */
static void forget(const void *reference) {
    for (size_t i = bindings.count; i-- > 0;) {
        Binding binding = bindings.items[i];
        if (binding.device != api_thread.device || (reference && binding.reference != reference)) continue;
        bindings.items[i] = bindings.items[--bindings.count];
        runtime.device->textures->destroy_object(binding.object, binding.is_surface);
    }
    references_bound = bindings.count;
}

void references_reset(void) { forget(NULL); }

static cudaError_t find_variable(Buffer **variable, const void *reference) {
    if (!runtime.device->textures->bind)
        api_stop_unsupported(_("CUDA 12 removed texture references, so they run only on the CPU"));
    return registry_variable(variable, reference) ? cudaErrorInvalidTexture : cudaSuccess;
}

static cudaError_t bind(const void *reference, bool is_surface, cudaResourceDesc resource) {
    Buffer *variable;
    if (find_variable(&variable, reference)) return is_surface ? cudaErrorInvalidSurface : cudaErrorInvalidTexture;
    Binding binding = {reference, is_surface, .device = api_thread.device, .variable = variable, .resource = resource};
    cudaError_t status = publish(&binding);
    if (status) return status;
    forget(reference);
    VEC_ADD(bindings, binding);
    references_bound = bindings.count;
    return cudaSuccess;
}

static cudaError_t unbind(const textureReference *reference) {
    Buffer *variable;
    cudaError_t status = find_variable(&variable, reference);
    if (status) return status;
    forget(reference);
    return runtime.device->textures->bind(variable, 0);
}

static cudaResourceDesc array_resource(const cudaArray *array) {
    return (cudaResourceDesc){.resType = cudaResourceTypeArray, .res.array.array = (cudaArray *)array};
}

/* The default size stands for the rest of the allocation. */
static size_t bytes_to_bind(const void *pointer, size_t bytes) {
    uint64_t offset;
    const Buffer *buffer = bytes == UINT32_MAX ? buffer_find_whole((uintptr_t)pointer, &offset) : NULL;
    return buffer ? buffer->allocation.size - offset : bytes;
}

cudaError_t cudaBindTexture(size_t *offset, const textureReference *reference, const void *pointer,
                            const cudaChannelFormatDesc *format, size_t bytes) {
    if (offset) *offset = 0;
    return API(format
                   ? bind(reference, false,
                          (cudaResourceDesc){.resType = cudaResourceTypeLinear,
                                             .res.linear = {(void *)pointer, *format, bytes_to_bind(pointer, bytes)}})
                   : cudaErrorInvalidValue);
}

cudaError_t cudaBindTexture2D(size_t *offset, const textureReference *reference, const void *pointer,
                              const cudaChannelFormatDesc *format, size_t width, size_t height, size_t pitch) {
    if (offset) *offset = 0;
    return API(format ? bind(reference, false,
                             (cudaResourceDesc){.resType = cudaResourceTypePitch2D,
                                                .res.pitch2D = {(void *)pointer, *format, width, height, pitch}})
                      : cudaErrorInvalidValue);
}

/* An array knows its own format. */

cudaError_t cudaBindTextureToArray(const textureReference *reference, cudaArray_const_t array,
                                   const cudaChannelFormatDesc *format) {
    (void)format;
    return API(bind(reference, false, array_resource(array)));
}

cudaError_t cudaBindSurfaceToArray(const surfaceReference *reference, cudaArray_const_t array,
                                   const cudaChannelFormatDesc *format) {
    (void)format;
    return API(bind(reference, true, array_resource(array)));
}

cudaError_t cudaUnbindTexture(const textureReference *reference) { return API(unbind(reference)); }

cudaError_t cudaGetTextureReference(const textureReference **reference, const void *symbol) {
    Buffer *variable;
    return API(find_variable(&variable, symbol) ? cudaErrorInvalidTexture : ANSWER(reference, symbol));
}
