/* overloads.h - the C++ forms of the runtime's calls. It is included once for CUDA and once for HIP, with
 * HEDDLE_NAME(Malloc) defined as cudaMalloc or hipMalloc and HEDDLE_PROPERTIES as the type of a device's properties. */

#include "inline.h"

#define HEDDLE_WRAPPER static HEDDLE_INLINE HEDDLE_NAME(Error_t)
#define HEDDLE_STREAM HEDDLE_NAME(Stream_t)
#define HEDDLE_KIND HEDDLE_NAME(MemcpyKind)

extern "C++" {
template <class _T> HEDDLE_WRAPPER HEDDLE_NAME(Malloc)(_T **pointer, size_t bytes) {
    return ::HEDDLE_NAME(Malloc)((void **)(void *)pointer, bytes);
}
template <class _T>
HEDDLE_WRAPPER HEDDLE_NAME(MallocManaged)(_T **pointer, size_t bytes, unsigned flags = HEDDLE_NAME(MemAttachGlobal)) {
    return ::HEDDLE_NAME(MallocManaged)((void **)(void *)pointer, bytes, flags);
}
template <class _T> HEDDLE_WRAPPER HEDDLE_NAME(MallocPitch)(_T **pointer, size_t *pitch, size_t width, size_t height) {
    return ::HEDDLE_NAME(MallocPitch)((void **)(void *)pointer, pitch, width, height);
}
template <class _T> HEDDLE_WRAPPER HEDDLE_NAME(HostAlloc)(_T **pointer, size_t bytes, unsigned flags) {
    return ::HEDDLE_NAME(HostAlloc)((void **)(void *)pointer, bytes, flags);
}
template <class _T> HEDDLE_WRAPPER HEDDLE_NAME(MallocHost)(_T **pointer, size_t bytes) {
    return ::HEDDLE_NAME(MallocHost)((void **)(void *)pointer, bytes);
}
template <class _T> HEDDLE_WRAPPER HEDDLE_NAME(MallocHost)(_T **pointer, size_t bytes, unsigned flags) {
    return ::HEDDLE_NAME(HostAlloc)((void **)(void *)pointer, bytes, flags);
}
template <class _T> HEDDLE_WRAPPER HEDDLE_NAME(HostGetDevicePointer)(_T **on_device, void *on_host, unsigned flags) {
    return ::HEDDLE_NAME(HostGetDevicePointer)((void **)(void *)on_device, on_host, flags);
}
template <class _T> HEDDLE_WRAPPER HEDDLE_NAME(MallocAsync)(_T **pointer, size_t bytes, HEDDLE_STREAM stream) {
    return ::HEDDLE_NAME(MallocAsync)((void **)(void *)pointer, bytes, stream);
}
template <class _T>
HEDDLE_WRAPPER HEDDLE_NAME(MallocAsync)(_T **pointer, size_t bytes, HEDDLE_NAME(MemPool_t) pool, HEDDLE_STREAM stream) {
    return ::HEDDLE_NAME(MallocFromPoolAsync)((void **)(void *)pointer, bytes, pool, stream);
}
template <class _T>
HEDDLE_WRAPPER HEDDLE_NAME(MallocFromPoolAsync)(_T **pointer, size_t bytes, HEDDLE_NAME(MemPool_t) pool,
                                                HEDDLE_STREAM stream) {
    return ::HEDDLE_NAME(MallocFromPoolAsync)((void **)(void *)pointer, bytes, pool, stream);
}

HEDDLE_WRAPPER HEDDLE_NAME(EventCreate)(HEDDLE_NAME(Event_t) * event, unsigned flags) {
    return ::HEDDLE_NAME(EventCreateWithFlags)(event, flags);
}

template <class _T>
HEDDLE_WRAPPER HEDDLE_NAME(MemcpyToSymbol)(const _T &symbol, const void *src, size_t bytes, size_t offset = 0,
                                           HEDDLE_KIND kind = HEDDLE_NAME(MemcpyHostToDevice)) {
    return ::HEDDLE_NAME(MemcpyToSymbol)((const void *)&symbol, src, bytes, offset, kind);
}
template <class _T>
HEDDLE_WRAPPER HEDDLE_NAME(MemcpyFromSymbol)(void *dst, const _T &symbol, size_t bytes, size_t offset = 0,
                                             HEDDLE_KIND kind = HEDDLE_NAME(MemcpyDeviceToHost)) {
    return ::HEDDLE_NAME(MemcpyFromSymbol)(dst, (const void *)&symbol, bytes, offset, kind);
}
template <class _T>
HEDDLE_WRAPPER HEDDLE_NAME(MemcpyToSymbolAsync)(const _T &symbol, const void *src, size_t bytes, size_t offset = 0,
                                                HEDDLE_KIND kind = HEDDLE_NAME(MemcpyHostToDevice),
                                                HEDDLE_STREAM stream = 0) {
    return ::HEDDLE_NAME(MemcpyToSymbolAsync)((const void *)&symbol, src, bytes, offset, kind, stream);
}
template <class _T>
HEDDLE_WRAPPER HEDDLE_NAME(MemcpyFromSymbolAsync)(void *dst, const _T &symbol, size_t bytes, size_t offset = 0,
                                                  HEDDLE_KIND kind = HEDDLE_NAME(MemcpyDeviceToHost),
                                                  HEDDLE_STREAM stream = 0) {
    return ::HEDDLE_NAME(MemcpyFromSymbolAsync)(dst, (const void *)&symbol, bytes, offset, kind, stream);
}
template <class _T> HEDDLE_WRAPPER HEDDLE_NAME(GetSymbolAddress)(void **pointer, const _T &symbol) {
    return ::HEDDLE_NAME(GetSymbolAddress)(pointer, (const void *)&symbol);
}
template <class _T> HEDDLE_WRAPPER HEDDLE_NAME(GetSymbolSize)(size_t *bytes, const _T &symbol) {
    return ::HEDDLE_NAME(GetSymbolSize)(bytes, (const void *)&symbol);
}

template <class _T>
HEDDLE_WRAPPER HEDDLE_NAME(LaunchKernel)(_T *kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes = 0,
                                         HEDDLE_STREAM stream = 0) {
    return ::HEDDLE_NAME(LaunchKernel)((const void *)kernel, grid, block, arguments, shared_bytes, stream);
}
template <class _T>
HEDDLE_WRAPPER HEDDLE_NAME(LaunchCooperativeKernel)(_T *kernel, dim3 grid, dim3 block, void **arguments,
                                                    size_t shared_bytes = 0, HEDDLE_STREAM stream = 0) {
    return ::HEDDLE_NAME(LaunchCooperativeKernel)((const void *)kernel, grid, block, arguments, shared_bytes, stream);
}
template <class _T>
HEDDLE_WRAPPER HEDDLE_NAME(FuncGetAttributes)(HEDDLE_NAME(FuncAttributes) * attributes, _T *kernel) {
    return ::HEDDLE_NAME(FuncGetAttributes)(attributes, (const void *)kernel);
}
template <class _T>
HEDDLE_WRAPPER HEDDLE_NAME(FuncSetAttribute)(_T *kernel, HEDDLE_NAME(FuncAttribute) attribute, int value) {
    return ::HEDDLE_NAME(FuncSetAttribute)((const void *)kernel, attribute, value);
}
template <class _T, class _Preference>
HEDDLE_WRAPPER HEDDLE_NAME(FuncSetCacheConfig)(_T *kernel, _Preference preference) {
    return ::HEDDLE_NAME(FuncSetCacheConfig)((const void *)kernel, preference);
}
template <class _T> HEDDLE_WRAPPER HEDDLE_NAME(FuncSetSharedMemConfig)(_T *kernel, HEDDLE_NAME(SharedMemConfig) banks) {
    return ::HEDDLE_NAME(FuncSetSharedMemConfig)((const void *)kernel, banks);
}

template <class _T>
HEDDLE_WRAPPER HEDDLE_NAME(OccupancyMaxActiveBlocksPerMultiprocessor)(int *blocks, _T *kernel, int block_size,
                                                                      size_t shared_bytes) {
    return ::HEDDLE_NAME(OccupancyMaxActiveBlocksPerMultiprocessor)(blocks, (const void *)kernel, block_size,
                                                                    shared_bytes);
}
template <class _T>
HEDDLE_WRAPPER HEDDLE_NAME(OccupancyMaxActiveBlocksPerMultiprocessorWithFlags)(int *blocks, _T *kernel, int block_size,
                                                                               size_t shared_bytes, unsigned flags) {
    return ::HEDDLE_NAME(OccupancyMaxActiveBlocksPerMultiprocessorWithFlags)(blocks, (const void *)kernel, block_size,
                                                                             shared_bytes, flags);
}

/* The largest block that keeps the most threads resident, and the grid that fills the device with such blocks. */
template <class _SharedBytes, class _T>
static HEDDLE_NAME(Error_t)
    HEDDLE_NAME(OccupancyMaxPotentialBlockSizeVariableSMem)(int *grid_size, int *block_size, _T *kernel,
                                                            _SharedBytes shared_bytes_for, int size_limit = 0) {
    if (!grid_size || !block_size) return HEDDLE_NAME(ErrorInvalidValue);
    HEDDLE_NAME(FuncAttributes) attributes;
    HEDDLE_PROPERTIES properties;
    int device = 0, best_threads = 0;
    HEDDLE_NAME(Error_t) status = ::HEDDLE_NAME(FuncGetAttributes)(&attributes, (const void *)kernel);
    if (!status) status = ::HEDDLE_NAME(GetDevice)(&device);
    if (!status) status = ::HEDDLE_NAME(GetDeviceProperties)(&properties, device);
    if (status) return status;

    int size =
        size_limit > 0 && size_limit < attributes.maxThreadsPerBlock ? size_limit : attributes.maxThreadsPerBlock;
    *grid_size = *block_size = 0;
    for (; size > 0 && !status; size = (size - 1) / properties.warpSize * properties.warpSize) {
        int blocks = 0;
        status = ::HEDDLE_NAME(OccupancyMaxActiveBlocksPerMultiprocessor)(&blocks, (const void *)kernel, size,
                                                                          shared_bytes_for(size));
        if (blocks * size <= best_threads) continue;
        best_threads = blocks * size;
        *block_size = size;
        *grid_size = blocks * properties.multiProcessorCount;
    }
    return status;
}
template <class _T>
static HEDDLE_NAME(Error_t) HEDDLE_NAME(OccupancyMaxPotentialBlockSize)(int *grid_size, int *block_size, _T *kernel,
                                                                        size_t shared_bytes = 0, int size_limit = 0) {
    return HEDDLE_NAME(OccupancyMaxPotentialBlockSizeVariableSMem)(
        grid_size, block_size, kernel, [=](int) { return shared_bytes; }, size_limit);
}

/* The one flag is about a GPU's caches. */
template <class _SharedBytes, class _T>
HEDDLE_WRAPPER HEDDLE_NAME(OccupancyMaxPotentialBlockSizeVariableSMemWithFlags)(int *grid_size, int *block_size,
                                                                                _T *kernel,
                                                                                _SharedBytes shared_bytes_for,
                                                                                int size_limit = 0, unsigned = 0) {
    return HEDDLE_NAME(OccupancyMaxPotentialBlockSizeVariableSMem)(grid_size, block_size, kernel, shared_bytes_for,
                                                                   size_limit);
}
template <class _T>
HEDDLE_WRAPPER HEDDLE_NAME(OccupancyMaxPotentialBlockSizeWithFlags)(int *grid_size, int *block_size, _T *kernel,
                                                                    size_t shared_bytes = 0, int size_limit = 0,
                                                                    unsigned = 0) {
    return HEDDLE_NAME(OccupancyMaxPotentialBlockSize)(grid_size, block_size, kernel, shared_bytes, size_limit);
}
}

#undef HEDDLE_WRAPPER
#undef HEDDLE_STREAM
#undef HEDDLE_KIND
#undef HEDDLE_NAME
#undef HEDDLE_PROPERTIES
