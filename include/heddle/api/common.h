/* common.h - what the CUDA and HIP runtime declarations share. Plain C; C++ also gets default arguments. */
#ifndef HEDDLE_API_COMMON_H
#define HEDDLE_API_COMMON_H

#include <stddef.h>

#ifdef __cplusplus
#define HEDDLE_API extern "C" __attribute__((visibility("default")))
#define HEDDLE_DEFAULT(value) = value
#define HEDDLE_UNREAD ... /* the parameters of a call that heddle lacks */
#else
#define HEDDLE_API extern __attribute__((visibility("default")))
#define HEDDLE_DEFAULT(value)
#define HEDDLE_UNREAD
#endif

#if defined(__CUDA__) || defined(__CUDACC__)
#define HEDDLE_ANYWHERE __attribute__((host)) __attribute__((device))
#else
#define HEDDLE_ANYWHERE
#endif

#if defined(__cplusplus) && __cplusplus >= 201103L
#define HEDDLE_API_CONSTEXPR constexpr
#else
#define HEDDLE_API_CONSTEXPR
#endif

/* Makes the null stream the per-thread stream, in the whole program. */
HEDDLE_API void heddle_use_per_thread_streams(void);
#if (defined(CUDA_API_PER_THREAD_DEFAULT_STREAM) || defined(HIP_API_PER_THREAD_DEFAULT_STREAM)) &&                     \
    !defined(__CUDA_ARCH__)
__attribute__((constructor(101))) static void heddle_announce_per_thread_streams(void) {
    heddle_use_per_thread_streams();
}
#endif

#ifndef __VECTOR_TYPES_H__ /* under nvcc, NVIDIA's headers have defined these two */
typedef struct uint3 {
    unsigned int x, y, z;
} uint3;

typedef struct dim3 {
    unsigned int x, y, z;
#ifdef __cplusplus
    HEDDLE_ANYWHERE HEDDLE_API_CONSTEXPR dim3(unsigned int x_ = 1, unsigned int y_ = 1, unsigned int z_ = 1)
        : x(x_), y(y_), z(z_) {}
    HEDDLE_ANYWHERE HEDDLE_API_CONSTEXPR dim3(uint3 from) : x(from.x), y(from.y), z(from.z) {}
#if __cplusplus >= 201103L
    HEDDLE_ANYWHERE constexpr operator uint3() const { return uint3{x, y, z}; }
#endif
#endif
} dim3;
#endif

/* The members of cudaDeviceProp, which also open hipDeviceProp_t. The order is CUDA 13's. The last rows were removed
 * from CUDA but are still taught; they sit in the space that CUDA 13 reserves. */
#define HEDDLE_DEVICE_PROPERTIES(Uuid)                                                                                 \
    char name[256];                                                                                                    \
    Uuid uuid;                                                                                                         \
    char luid[8];                                                                                                      \
    unsigned int luidDeviceNodeMask;                                                                                   \
    size_t totalGlobalMem, sharedMemPerBlock;                                                                          \
    int regsPerBlock, warpSize;                                                                                        \
    size_t memPitch;                                                                                                   \
    int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3];                                                          \
    size_t totalConstMem;                                                                                              \
    int major, minor;                                                                                                  \
    size_t textureAlignment, texturePitchAlignment;                                                                    \
    int multiProcessorCount, integrated, canMapHostMemory;                                                             \
    int maxTexture1D, maxTexture1DMipmap, maxTexture2D[2], maxTexture2DMipmap[2], maxTexture2DLinear[3];               \
    int maxTexture2DGather[2], maxTexture3D[3], maxTexture3DAlt[3], maxTextureCubemap;                                 \
    int maxTexture1DLayered[2], maxTexture2DLayered[3], maxTextureCubemapLayered[2];                                   \
    int maxSurface1D, maxSurface2D[2], maxSurface3D[3], maxSurface1DLayered[2], maxSurface2DLayered[3];                \
    int maxSurfaceCubemap, maxSurfaceCubemapLayered[2];                                                                \
    size_t surfaceAlignment;                                                                                           \
    int concurrentKernels, ECCEnabled, pciBusID, pciDeviceID, pciDomainID, tccDriver, asyncEngineCount;                \
    int unifiedAddressing, memoryBusWidth, l2CacheSize, persistingL2CacheMaxSize, maxThreadsPerMultiProcessor;         \
    int streamPrioritiesSupported, globalL1CacheSupported, localL1CacheSupported;                                      \
    size_t sharedMemPerMultiprocessor;                                                                                 \
    int regsPerMultiprocessor, managedMemory, isMultiGpuBoard, multiGpuBoardGroupID, hostNativeAtomicSupported;        \
    int pageableMemoryAccess, concurrentManagedAccess, computePreemptionSupported;                                     \
    int canUseHostPointerForRegisteredMem, cooperativeLaunch;                                                          \
    size_t sharedMemPerBlockOptin;                                                                                     \
    int pageableMemoryAccessUsesHostPageTables, directManagedMemAccessFromHost, maxBlocksPerMultiProcessor;            \
    int accessPolicyMaxWindowSize;                                                                                     \
    size_t reservedSharedMemPerBlock;                                                                                  \
    int hostRegisterSupported, sparseCudaArraySupported, hostRegisterReadOnlySupported;                                \
    int timelineSemaphoreInteropSupported, memoryPoolsSupported, gpuDirectRDMASupported;                               \
    unsigned int gpuDirectRDMAFlushWritesOptions;                                                                      \
    int gpuDirectRDMAWritesOrdering;                                                                                   \
    unsigned int memoryPoolSupportedHandleTypes;                                                                       \
    int deferredMappingCudaArraySupported, ipcEventSupported, clusterLaunch, unifiedFunctionPointers;                  \
    int deviceNumaConfig, deviceNumaId, mpsEnabled, hostNumaId;                                                        \
    unsigned int gpuPciDeviceID, gpuPciSubsystemID;                                                                    \
    int hostNumaMultinodeIpcSupported;                                                                                 \
    int clockRate, memoryClockRate, deviceOverlap, kernelExecTimeoutEnabled, computeMode, maxTexture1DLinear;          \
    int singleToDoublePrecisionPerfRatio, cooperativeMultiDeviceLaunch;                                                \
    int reserved[48]

#endif
