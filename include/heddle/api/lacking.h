/* lacking.h - the calls that CUDA's runtime and HIP's both have, and heddle lacks. */
#ifndef HEDDLE_API_LACKING_H
#define HEDDLE_API_LACKING_H

// clang-format off
#define HEDDLE_LACKING_IN_BOTH(X)                                                                                      \
    X(DestroyExternalMemory) X(DestroyExternalSemaphore) X(ExternalMemoryGetMappedBuffer)                              \
    X(ExternalMemoryGetMappedMipmappedArray) X(GraphAddExternalSemaphoresSignalNode)                                   \
    X(GraphAddExternalSemaphoresWaitNode) X(GraphExecExternalSemaphoresSignalNodeSetParams)                            \
    X(GraphExecExternalSemaphoresWaitNodeSetParams) X(GraphExternalSemaphoresSignalNodeGetParams)                      \
    X(GraphExternalSemaphoresSignalNodeSetParams) X(GraphExternalSemaphoresWaitNodeGetParams)                          \
    X(GraphExternalSemaphoresWaitNodeSetParams) X(GetTextureObjectResourceViewDesc) X(GraphKernelNodeCopyAttributes)   \
    X(GraphicsMapResources) X(GraphicsResourceGetMappedPointer) X(GraphicsSubResourceGetMappedArray)                   \
    X(GraphicsUnmapResources) X(GraphicsUnregisterResource) X(ImportExternalMemory) X(ImportExternalSemaphore)         \
    X(LaunchCooperativeKernelMultiDevice) X(MemPoolExportPointer) X(MemPoolExportToShareableHandle)                    \
    X(MemPoolImportFromShareableHandle) X(MemPoolImportPointer) X(MemRangeGetAttribute) X(MemRangeGetAttributes)       \
    X(Memcpy3DBatchAsync) X(SignalExternalSemaphoresAsync) X(WaitExternalSemaphoresAsync)
// clang-format on

#endif
