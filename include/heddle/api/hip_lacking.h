/* hip_lacking.h - calls of HIP that programs can be built with, but that heddle lacks. Each says so, and returns
 * hipErrorNotSupported. */
#ifndef HEDDLE_API_HIP_LACKING_H
#define HEDDLE_API_HIP_LACKING_H

#include "hip_types.h"
#include "lacking.h"

#define hipIpcMemHandle_t cudaIpcMemHandle_t
#define hipIpcEventHandle_t cudaIpcEventHandle_t
#define hipIpcMemLazyEnablePeerAccess cudaIpcMemLazyEnablePeerAccess
#define hipGraphicsResource cudaGraphicsResource
#define hipGraphicsResource_t cudaGraphicsResource_t
#define hipExternalMemory_t cudaExternalMemory_t
#define hipExternalSemaphore_t cudaExternalSemaphore_t
#define hipMemPoolPtrExportData cudaMemPoolPtrExportData
#define hipMemRangeAttribute cudaMemRangeAttribute
#define hipMemRangeAttributeReadMostly cudaMemRangeAttributeReadMostly
#define hipMemRangeAttributePreferredLocation cudaMemRangeAttributePreferredLocation
#define hipMemRangeAttributeAccessedBy cudaMemRangeAttributeAccessedBy
#define hipMemRangeAttributeLastPrefetchLocation cudaMemRangeAttributeLastPrefetchLocation

// clang-format off
#define HEDDLE_LACKING_IN_HIP(X)                                                                                       \
    X(Array3DCreate) X(Array3DGetDescriptor) X(ArrayCreate) X(ArrayGetDescriptor) X(BindTextureToMipmappedArray)       \
    X(ConfigureCall) X(DrvGraphAddMemFreeNode) X(DrvGraphAddMemcpyNode) X(DrvGraphAddMemsetNode)                       \
    X(DrvGraphExecMemcpyNodeSetParams) X(DrvGraphExecMemsetNodeSetParams) X(DrvGraphMemcpyNodeGetParams)               \
    X(DrvGraphMemcpyNodeSetParams) X(DrvLaunchKernelEx) X(DrvMemcpy2DUnaligned) X(DrvMemcpy3D) X(DrvMemcpy3DAsync)     \
    X(DrvPointerGetAttributes) X(ExtGetLinkTypeAndHopCount) X(ExtLaunchMultiKernelMultiDevice)                         \
    X(ExtStreamCreateWithCUMask) X(ExtStreamGetCUMask) X(GetDriverEntryPoint) X(GetProcAddress)                        \
    X(GetTextureAlignmentOffset) X(GraphAddBatchMemOpNode) X(GraphBatchMemOpNodeGetParams)                             \
    X(GraphBatchMemOpNodeSetParams) X(GraphExecBatchMemOpNodeSetParams) X(IpcCloseMemHandle) X(IpcGetEventHandle)      \
    X(IpcGetMemHandle) X(IpcOpenEventHandle) X(IpcOpenMemHandle) X(LaunchByPtr) X(LibraryGetKernel)                    \
    X(LibraryGetKernelCount) X(LibraryLoadData) X(LibraryLoadFromFile) X(LibraryUnload) X(LinkAddData) X(LinkAddFile)  \
    X(LinkComplete) X(LinkCreate) X(LinkDestroy) X(MemExportToShareableHandle) X(MemGetHandleForAddressRange)          \
    X(MemImportFromShareableHandle) X(MemMapArrayAsync) X(MemcpyAtoA) X(MemcpyAtoD) X(MemcpyAtoH) X(MemcpyAtoHAsync)   \
    X(MemcpyBatchAsync) X(MemcpyDtoA) X(MemcpyHtoA) X(MemcpyHtoAAsync) X(MemcpyParam2D) X(MemcpyParam2DAsync)          \
    X(MipmappedArrayCreate) X(MipmappedArrayDestroy) X(MipmappedArrayGetLevel) X(ModuleGetTexRef)                      \
    X(ModuleLaunchCooperativeKernelMultiDevice) X(PointerGetAttribute) X(PointerSetAttribute) X(SetupArgument)         \
    X(StreamBatchMemOp) X(StreamWaitValue32) X(StreamWaitValue64) X(StreamWriteValue32) X(StreamWriteValue64)          \
    X(TexObjectCreate) X(TexObjectDestroy) X(TexObjectGetResourceDesc) X(TexObjectGetResourceViewDesc)                 \
    X(TexObjectGetTextureDesc) X(TexRefGetAddress) X(TexRefGetAddressMode) X(TexRefGetArray) X(TexRefGetBorderColor)   \
    X(TexRefGetFilterMode) X(TexRefGetFlags) X(TexRefGetFormat) X(TexRefGetMaxAnisotropy) X(TexRefGetMipMappedArray)   \
    X(TexRefGetMipmapFilterMode) X(TexRefGetMipmapLevelBias) X(TexRefGetMipmapLevelClamp) X(TexRefSetAddress)          \
    X(TexRefSetAddress2D) X(TexRefSetAddressMode) X(TexRefSetArray) X(TexRefSetBorderColor) X(TexRefSetFilterMode)     \
    X(TexRefSetFlags) X(TexRefSetFormat) X(TexRefSetMaxAnisotropy) X(TexRefSetMipmapFilterMode)                        \
    X(TexRefSetMipmapLevelBias) X(TexRefSetMipmapLevelClamp) X(TexRefSetMipmappedArray)
// clang-format on

#pragma GCC diagnostic push
#ifndef __cplusplus
#pragma GCC diagnostic ignored "-Wstrict-prototypes"
#endif
#define HEDDLE_AS_DECLARATION(name) HEDDLE_API hipError_t hip##name(HEDDLE_UNREAD);
HEDDLE_LACKING_IN_BOTH(HEDDLE_AS_DECLARATION)
HEDDLE_LACKING_IN_HIP(HEDDLE_AS_DECLARATION)
#undef HEDDLE_AS_DECLARATION
#pragma GCC diagnostic pop

#endif
