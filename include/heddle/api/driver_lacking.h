/* driver_lacking.h - calls of the driver API that programs can be built with, but that heddle lacks. Each says so, and
 * returns CUDA_ERROR_NOT_SUPPORTED. */
#ifndef HEDDLE_API_DRIVER_LACKING_H
#define HEDDLE_API_DRIVER_LACKING_H

#include "driver_types.h"

/* Sharing between processes */
#define CU_IPC_HANDLE_SIZE 64
typedef cudaIpcMemHandle_t CUipcMemHandle;
typedef cudaIpcEventHandle_t CUipcEventHandle;
typedef enum { CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS = 1 } CUipcMem_flags;

HEDDLE_API CUresult cuMemExportToShareableHandle(void *shared, CUmemGenericAllocationHandle handle,
                                                 CUmemAllocationHandleType type, unsigned long long flags);
HEDDLE_API CUresult cuMemImportFromShareableHandle(CUmemGenericAllocationHandle *handle, void *shared,
                                                   CUmemAllocationHandleType type);
HEDDLE_API CUresult cuIpcGetMemHandle(CUipcMemHandle *handle, CUdeviceptr address);
HEDDLE_API CUresult cuIpcOpenMemHandle(CUdeviceptr *address, CUipcMemHandle handle, unsigned int flags);
HEDDLE_API CUresult cuIpcCloseMemHandle(CUdeviceptr address);
HEDDLE_API CUresult cuIpcGetEventHandle(CUipcEventHandle *handle, CUevent event);
HEDDLE_API CUresult cuIpcOpenEventHandle(CUevent *event, CUipcEventHandle handle);

/* Texture and surface references */
#define CU_TRSA_OVERRIDE_FORMAT 1
#define CU_PARAM_TR_DEFAULT (-1)
typedef struct CUtexref_st *CUtexref;
typedef struct CUsurfref_st *CUsurfref;

HEDDLE_API CUresult cuModuleGetTexRef(CUtexref *reference, CUmodule module, const char *name);
HEDDLE_API CUresult cuModuleGetSurfRef(CUsurfref *reference, CUmodule module, const char *name);
HEDDLE_API CUresult cuParamSetTexRef(CUfunction function, int unit, CUtexref reference);
HEDDLE_API CUresult cuTexRefCreate(CUtexref *reference);
HEDDLE_API CUresult cuTexRefDestroy(CUtexref reference);
HEDDLE_API CUresult cuTexRefGetAddress(CUdeviceptr *address, CUtexref reference);
HEDDLE_API CUresult cuTexRefGetAddressMode(CUaddress_mode *mode, CUtexref reference, int axis);
HEDDLE_API CUresult cuTexRefGetArray(CUarray *array, CUtexref reference);
HEDDLE_API CUresult cuTexRefGetFilterMode(CUfilter_mode *mode, CUtexref reference);
HEDDLE_API CUresult cuTexRefGetFlags(unsigned int *flags, CUtexref reference);
HEDDLE_API CUresult cuTexRefGetFormat(CUarray_format *format, int *channels, CUtexref reference);
HEDDLE_API CUresult cuTexRefSetAddress(size_t *offset, CUtexref reference, CUdeviceptr address, size_t bytes);
HEDDLE_API CUresult cuTexRefSetAddress2D(CUtexref reference, const CUDA_ARRAY_DESCRIPTOR *shape, CUdeviceptr address,
                                         size_t pitch);
HEDDLE_API CUresult cuTexRefSetAddressMode(CUtexref reference, int axis, CUaddress_mode mode);
HEDDLE_API CUresult cuTexRefSetArray(CUtexref reference, CUarray array, unsigned int flags);
HEDDLE_API CUresult cuTexRefSetFilterMode(CUtexref reference, CUfilter_mode mode);
HEDDLE_API CUresult cuTexRefSetFlags(CUtexref reference, unsigned int flags);
HEDDLE_API CUresult cuTexRefSetFormat(CUtexref reference, CUarray_format format, int channels);
HEDDLE_API CUresult cuSurfRefGetArray(CUarray *array, CUsurfref reference);
HEDDLE_API CUresult cuSurfRefSetArray(CUsurfref reference, CUarray array, unsigned int flags);

/* Graphics */
typedef struct CUgraphicsResource_st *CUgraphicsResource;
typedef enum {
    CU_GRAPHICS_REGISTER_FLAGS_NONE,
    CU_GRAPHICS_REGISTER_FLAGS_READ_ONLY,
    CU_GRAPHICS_REGISTER_FLAGS_WRITE_DISCARD,
    CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST = 4,
    CU_GRAPHICS_REGISTER_FLAGS_TEXTURE_GATHER = 8
} CUgraphicsRegisterFlags;

HEDDLE_API CUresult cuGraphicsMapResources(unsigned int count, CUgraphicsResource *resources, CUstream stream);
HEDDLE_API CUresult cuGraphicsUnmapResources(unsigned int count, CUgraphicsResource *resources, CUstream stream);
HEDDLE_API CUresult cuGraphicsResourceGetMappedPointer(CUdeviceptr *address, size_t *bytes,
                                                       CUgraphicsResource resource);
HEDDLE_API CUresult cuGraphicsUnregisterResource(CUgraphicsResource resource);

/* Others */
typedef enum { CU_OUT_KEY_VALUE_PAIR, CU_OUT_CSV } CUoutput_mode;

HEDDLE_API CUresult cuProfilerInitialize(const char *settings, const char *output, CUoutput_mode mode);
HEDDLE_API CUresult cuStreamWaitValue32(CUstream stream, CUdeviceptr address, cuuint32_t value, unsigned int flags);
HEDDLE_API CUresult cuStreamWaitValue64(CUstream stream, CUdeviceptr address, cuuint64_t value, unsigned int flags);
HEDDLE_API CUresult cuStreamWriteValue32(CUstream stream, CUdeviceptr address, cuuint32_t value, unsigned int flags);
HEDDLE_API CUresult cuStreamWriteValue64(CUstream stream, CUdeviceptr address, cuuint64_t value, unsigned int flags);

#endif
