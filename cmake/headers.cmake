# Puts the headers that users' programs include into the build folder. Only changed files are touched, since the cache
# of built programs goes by their times.

# NVIDIA's headers that heddle may have no counterpart of. Some systems keep them in /usr/include, where clang would find
# them, so each that include/ lacks gets a stand-in that refuses.
set(HEDDLE_NVIDIA_HEADERS
    channel_descriptor.h cublas.h cublasLt.h cublasXt.h cublas_api.h cublas_v2.h cuda/annotated_ptr cudaGL.h
    cudaProfiler.h cuda_awbarrier.h cuda_fp4.h cuda_fp8.h cuda_gl_interop.h cuda_occupancy.h cuda_pipeline.h
    cuda_pipeline_primitives.h cuda_surface_types.h cuda_texture_types.h cudnn.h cufft.h cufftXt.h cufile.h cupti.h
    curand.h curand_kernel.h curand_mtgp32_host.h cusolverDn.h cusolverSp.h cusolver_common.h cusparse.h cusparse_v2.h
    library_types.h mma.h nccl.h npp.h nvToolsExt.h nvfunctional nvjpeg.h nvml.h nvrtc.h surface_functions.h surface_types.h
    texture_fetch_functions.h texture_indirect_functions.h texture_types.h)

if(NOT CMAKE_SCRIPT_MODE_FILE)
  set(HEDDLE_CCCL ${PROJECT_BINARY_DIR}/cccl/include CACHE PATH
      "The folder with Thrust, CUB and libcu++; if they are not there, the system's are used")
  add_custom_target(heddle_headers ALL
    COMMAND ${CMAKE_COMMAND} -DFROM=${PROJECT_SOURCE_DIR}/include -DTO=${PROJECT_BINARY_DIR}/include
            -DCCCL=${HEDDLE_CCCL}
            -P ${CMAKE_CURRENT_LIST_FILE}
    COMMENT "Copying headers" VERBATIM)
  return()
endif()

cmake_minimum_required(VERSION 3.22)
include(${CMAKE_CURRENT_LIST_DIR}/cccl.cmake)
file(GLOB_RECURSE stale RELATIVE ${TO} ${TO}/*)
list(FILTER stale EXCLUDE REGEX "^(${cccl_folders})/")

function(write_header name text)
  file(CONFIGURE OUTPUT ${TO}/${name} CONTENT "${text}\n" @ONLY)
  list(REMOVE_ITEM stale ${name})
  set(stale ${stale} PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE headers RELATIVE ${FROM} ${FROM}/*)
foreach(header IN LISTS headers)
  configure_file(${FROM}/${header} ${TO}/${header} COPYONLY)
  list(REMOVE_ITEM stale ${header})
  # nvcc must find heddle's HIP headers but NVIDIA's CUDA headers, so it searches a folder with only the first.
  if(header MATCHES "^(hip|roc|heddle/pool)")
    string(REGEX REPLACE "[^/]+/" "../" up "heddle/nvcc/${header}")
    get_filename_component(up ${up} DIRECTORY)
    write_header(heddle/nvcc/${header} "#include \"${up}/${header}\"")
  endif()
endforeach()

foreach(header IN LISTS HEDDLE_NVIDIA_HEADERS)
  if(NOT header IN_LIST headers)
    # CUB includes some whether or not the program needs them.
    write_header(heddle/clang/${header}
                 "#ifndef HEDDLE_INSIDE_CCCL\n#error heddle does not support <${header}> on the CPU\n#endif")
  endif()
endforeach()

# The type of a pointer to each function of the driver, for use with cudaGetDriverEntryPoint.
file(GLOB driver_headers ${FROM}/heddle/api/driver*.h)
set(typedefs "#pragma once\n#include \"cuda.h\"")
foreach(header IN LISTS driver_headers)
  file(READ ${header} text)
  string(REGEX MATCHALL "API CUresult cu[^;]+" declarations "${text}")
  foreach(declaration IN LISTS declarations)
    string(REGEX MATCH "(cu[A-Za-z0-9_]+)(.*)" _ "${declaration}")
    set(type PFN_${CMAKE_MATCH_1})
    string(APPEND typedefs "\ntypedef CUresult (*${type})${CMAKE_MATCH_2};")
  endforeach()
endforeach()
# The commonest also go by the version that gave them their parameters.
foreach(word
    2000 Init DeviceGet DeviceGetAttribute DeviceGetCount DeviceGetName CtxGetDevice CtxSynchronize ModuleLoad
         ModuleLoadData ModuleUnload ModuleGetFunction MemFreeHost StreamCreate StreamSynchronize StreamQuery
         EventCreate EventRecord EventQuery EventSynchronize
    2010 ModuleLoadDataEx
    2020 DriverGetVersion FuncGetAttribute MemHostAlloc
    3000 FuncSetCacheConfig
    3020 DeviceTotalMem MemAlloc MemFree MemGetInfo MemGetAddressRange MemcpyHtoD MemcpyDtoH MemcpyDtoD MemsetD8
         MemsetD32 MemsetD32Async ModuleGetGlobal StreamWaitEvent CtxCreate
    4000 CtxDestroy CtxGetCurrent CtxSetCurrent CtxPushCurrent CtxPopCurrent LaunchKernel PointerGetAttribute
         StreamDestroy EventDestroy MemcpyAsync
    5050 LinkComplete LinkDestroy
    6000 GetErrorName GetErrorString
    6050 LinkCreate LinkAddData OccupancyMaxActiveBlocksPerMultiprocessor
    7000 DevicePrimaryCtxRetain DevicePrimaryCtxGetState PointerGetAttributes
    9000 FuncSetAttribute LaunchCooperativeKernel
    9020 StreamGetCtx
    10020 MemAddressReserve MemAddressFree MemCreate MemRelease MemMap MemUnmap MemSetAccess MemGetAccess
         MemGetAllocationGranularity MemGetAllocationPropertiesFromHandle MemExportToShareableHandle
         MemImportFromShareableHandle
    11000 DevicePrimaryCtxRelease MemRetainAllocationHandle
    11020 MemAllocAsync MemFreeAsync
    11060 LaunchKernelEx
    11070 StreamWaitValue32 StreamWriteValue32 OccupancyMaxActiveClusters OccupancyMaxPotentialClusterSize
    12000 TensorMapEncodeTiled TensorMapEncodeIm2col TensorMapReplaceAddress LibraryLoadData LibraryGetKernel
         LibraryUnload KernelGetFunction)
  if(word MATCHES "^[0-9]")
    set(since ${word})
  else()
    string(APPEND typedefs "\ntypedef PFN_cu${word} PFN_cu${word}_v${since};")
  endif()
endforeach()
write_header(cudaTypedefs.h "${typedefs}")

foreach(header IN LISTS stale)
  file(REMOVE ${TO}/${header})
endforeach()
