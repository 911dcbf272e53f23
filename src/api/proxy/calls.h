/* calls.h - the documented calls of NVIDIA's driver that the proxy stands in front of. Each goes on to the driver as it
 * came, except a launch that heddle checks. A row gives when its note is made (see hooks.c), the name and its version,
 * the parameters, the same as arguments, and the note. An S row also has a twin, for per-thread default streams. */
#ifndef HEDDLE_API_PROXY_CALLS_H
#define HEDDLE_API_PROXY_CALLS_H

#include "heddle/api/common.h"

typedef void DriverEntry(void);
/* What stands for the driver's function of that symbol. NULL if the driver has none. */
HEDDLE_API DriverEntry *heddle_proxy_entry(const char *symbol);

/* What only the proxy asks of the driver. */
#define PROXY_QUERIES(X) /* name, suffix of the symbol, parameters */                                                  \
    X(cuCtxGetCurrent, "", (void **context))                                                                           \
    X(cuCtxGetDevice, "", (int *device))                                                                               \
    X(cuDevicePrimaryCtxGetState, "", (int device, unsigned *flags, int *is_active))                                   \
    X(cuMemGetAddressRange, "_v2", (uint64_t *base, size_t *bytes, uint64_t address))                                  \
    X(cuStreamGetFlags, "", (void *stream, unsigned *flags))                                                           \
    X(cuFuncGetName, "", (const char **name, void *function))                                                          \
    X(cuFuncGetModule, "", (void **module, void *function))                                                            \
    X(cuKernelGetName, "", (const char **name, void *kernel))                                                          \
    X(cuKernelGetLibrary, "", (void **library, void *kernel))                                                          \
    X(cuKernelGetFunction, "", (void **function, void *kernel))                                                        \
    X(cuKernelGetParamInfo, "", (void *kernel, size_t index, size_t *offset, size_t *size))                            \
    X(cuLibraryGetModule, "", (void **module, void *library))

/* clang-format off */
#define LOADING_CALLS(X, S)                                                                                            \
    X(ALWAYS, cuGetProcAddress, , (const char *name, DriverEntry **entry, int version, uint64_t flags),                \
      (name, entry, version, flags), lead_to_hook(name, entry))                                                        \
    X(ALWAYS, cuGetProcAddress, _v2, (const char *name, DriverEntry **entry, int version, uint64_t flags, int *found), \
      (name, entry, version, flags, found), lead_to_hook(name, entry))                                                 \
    X(AFTER, cuModuleLoadData, , (void **module, const void *image), (module, image),                                  \
      note_loaded(*module, image, false, caller))                                                                      \
    X(AFTER, cuModuleLoadFatBinary, , (void **module, const void *image), (module, image),                             \
      note_loaded(*module, image, false, caller))                                                                      \
    X(AFTER, cuModuleLoadDataEx, , (void **module, const void *image, unsigned count, int *options, void **values),    \
      (module, image, count, options, values), note_loaded(*module, image, false, caller))                             \
    X(AFTER, cuModuleLoad, , (void **module, const char *path), (module, path), note_loaded_file(*module, path, false))\
    X(AFTER, cuLibraryLoadData, ,                                                                                      \
      (void **library, const void *image, int *jit, void **jits, unsigned jit_count, int *own, void **owns,            \
       unsigned own_count),                                                                                            \
      (library, image, jit, jits, jit_count, own, owns, own_count), note_loaded(*library, image, true, caller))        \
    X(AFTER, cuLibraryLoadFromFile, ,                                                                                  \
      (void **library, const char *path, int *jit, void **jits, unsigned jit_count, int *own, void **owns,             \
       unsigned own_count),                                                                                            \
      (library, path, jit, jits, jit_count, own, owns, own_count), note_loaded_file(*library, path, true))             \
    X(BEFORE, cuModuleUnload, , (void *module), (module), note_unloaded(module))                                       \
    X(BEFORE, cuLibraryUnload, , (void *library), (library), note_unloaded(library))                                   \
    X(BEFORE, cuCtxDestroy, _v2, (void *context), (context), note_context_ending(context))                             \
    X(BEFORE, cuCtxDetach, , (void *context), (context), note_context_ending(context))                                 \
    X(AROUND, cuDevicePrimaryCtxRelease, _v2, (int device), (device), note_primary_context_may_end(device))            \
    X(AROUND, cuDevicePrimaryCtxReset, _v2, (int device), (device), note_primary_context_may_end(device))

#define LAUNCH_SHAPE unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz, unsigned shared
#define LAUNCHING_CALLS(X, S)                                                                                          \
    S(_ptsz, INSTEAD, cuLaunchKernel, , (void *kernel, LAUNCH_SHAPE, void *stream, void **arguments, void **extra),    \
      (kernel, gx, gy, gz, bx, by, bz, shared, stream, arguments, extra),                                              \
      take_launch(&(DriverLaunch){{gx, gy, gz}, {bx, by, bz}, shared, stream, NULL, 0}, kernel, arguments, extra))     \
    S(_ptsz, INSTEAD, cuLaunchCooperativeKernel, , (void *kernel, LAUNCH_SHAPE, void *stream, void **arguments),       \
      (kernel, gx, gy, gz, bx, by, bz, shared, stream, arguments),                                                     \
      take_launch(&(DriverLaunch){{gx, gy, gz}, {bx, by, bz}, shared, stream, &cooperative_launch, 1}, kernel,         \
                  arguments, NULL))                                                                                    \
    S(_ptsz, INSTEAD, cuLaunchKernelEx, , (const DriverLaunch *launch, void *kernel, void **arguments, void **extra),  \
      (launch, kernel, arguments, extra), take_launch(launch, kernel, arguments, extra))                               \
    X(AFTER, cuLaunch, , (void *kernel), (kernel), note_unknown_launch())                                              \
    X(AFTER, cuLaunchGrid, , (void *kernel, int x, int y), (kernel, x, y), note_unknown_launch())                      \
    X(AFTER, cuLaunchGridAsync, , (void *kernel, int x, int y, void *stream), (kernel, x, y, stream),                  \
      note_unknown_launch())                                                                                           \
    X(AFTER, cuLaunchCooperativeKernelMultiDevice, , (void *launches, unsigned count, unsigned flags),                 \
      (launches, count, flags), note_unknown_launch())                                                                 \
    S(_ptsz, AFTER, cuGraphLaunch, , (void *graph, void *stream), (graph, stream), note_graph_launch())                \
    S(_ptsz, AFTER, cuStreamBeginCapture, _v2, (void *stream, int mode), (stream, mode), note_capture(stream, true))   \
    S(_ptsz, AFTER, cuStreamBeginCaptureToGraph, ,                                                                     \
      (void *stream, void *graph, void *nodes, void *edges, size_t count, int mode),                                   \
      (stream, graph, nodes, edges, count, mode), note_capture(stream, true))                                          \
    S(_ptsz, ANYHOW, cuStreamEndCapture, , (void *stream, void **graph), (stream, graph), note_capture(stream, false))

#define MEMORY_CALLS(X, S)                                                                                             \
    X(ALLOCATES, cuMemAlloc, _v2, (uint64_t *at, size_t bytes), (at, bytes),                                           \
      note_allocated(*at, bytes, MEMORY_DEVICE, 0, 0))                                                                 \
    X(ALLOCATES, cuMemAllocPitch, _v2, (uint64_t *at, size_t *pitch, size_t width, size_t height, unsigned unit),      \
      (at, pitch, width, height, unit), note_allocated(*at, *pitch * height, MEMORY_DEVICE, *pitch, width))            \
    X(ALLOCATES, cuMemAllocManaged, , (uint64_t *at, size_t bytes, unsigned flags), (at, bytes, flags),                \
      note_allocated(*at, bytes, MEMORY_MANAGED, 0, 0))                                                                \
    S(_ptsz, ALLOCATES, cuMemAllocAsync, , (uint64_t *at, size_t bytes, void *stream), (at, bytes, stream),            \
      note_allocated_in_stream(*at, bytes, stream))                                                                    \
    S(_ptsz, ALLOCATES, cuMemAllocFromPoolAsync, , (uint64_t *at, size_t bytes, void *pool, void *stream),             \
      (at, bytes, pool, stream), note_allocated_in_stream(*at, bytes, stream))                                         \
    X(BEFORE, cuMemFree, _v2, (uint64_t at), (at), note_freed(at))                                                     \
    S(_ptsz, BEFORE, cuMemFreeAsync, , (uint64_t at, void *stream), (at, stream), note_freed_in_stream(at, stream))    \
    X(BEFORE, cuMemUnmap, , (uint64_t at, size_t bytes), (at, bytes), forget_memory(at, bytes))                        \
    X(AFTER, cuMemFreeHost, , (void *pointer), (pointer), note_device_wait())                                          \
    X(AFTER, cuIpcGetMemHandle, , (void *handle, uint64_t at), (handle, at), note_escape_of_all())                     \
    X(AFTER, cuTensorMapReplaceAddress, , (void *map, uint64_t at), (map, at), note_escape(at))                        \
    X(AFTER, cuTensorMapEncodeTiled, ,                                                                                 \
      (void *map, int type, unsigned rank, uint64_t at, void *sizes, void *strides, void *box, void *steps,            \
       int interleave, int swizzle, int promotion, int fill),                                                          \
      (map, type, rank, at, sizes, strides, box, steps, interleave, swizzle, promotion, fill), note_escape(at))

#define COPY(S, name, version)                                                                                         \
    S(_ptds, TRANSFERS, name, version, (uint64_t to, uint64_t from, size_t bytes), (to, from, bytes),                  \
      note_copy(to, from, bytes, NULL, false, status))                                                                 \
    S(_ptsz, TRANSFERS, name##Async, version, (uint64_t to, uint64_t from, size_t bytes, void *stream),                \
      (to, from, bytes, stream), note_copy(to, from, bytes, stream, true, status))
#define SHAPED_COPY(S, name, version, Type, note)                                                                      \
    S(_ptds, WAITS, name, version, (const Type *copy), (copy), note(copy, NULL, false))                                \
    S(_ptsz, AFTER, name##Async, version, (const Type *copy, void *stream), (copy, stream), note(copy, stream, true))
#define MEMSET(S, bits, Type)                                                                                          \
    S(_ptds, TRANSFERS, cuMemsetD##bits, _v2, (uint64_t to, Type value, size_t count), (to, value, count),             \
      note_memset(to, 0, count * sizeof value, 1, NULL, status))                                                       \
    S(_ptsz, TRANSFERS, cuMemsetD##bits##Async, , (uint64_t to, Type value, size_t count, void *stream),               \
      (to, value, count, stream), note_memset(to, 0, count * sizeof value, 1, stream, status))                         \
    S(_ptds, TRANSFERS, cuMemsetD2D##bits, _v2, (uint64_t to, size_t pitch, Type value, size_t width, size_t height),  \
      (to, pitch, value, width, height), note_memset(to, pitch, width * sizeof value, height, NULL, status))           \
    S(_ptsz, TRANSFERS, cuMemsetD2D##bits##Async, ,                                                                    \
      (uint64_t to, size_t pitch, Type value, size_t width, size_t height, void *stream),                              \
      (to, pitch, value, width, height, stream), note_memset(to, pitch, width * sizeof value, height, stream, status))
#define TRANSFER_CALLS(X, S)                                                                                           \
    COPY(S, cuMemcpy, ) COPY(S, cuMemcpyHtoD, _v2) COPY(S, cuMemcpyDtoH, _v2) COPY(S, cuMemcpyDtoD, _v2)               \
    SHAPED_COPY(S, cuMemcpy2D, _v2, DriverCopy2D, note_copy_2d)                                                        \
    SHAPED_COPY(S, cuMemcpy3D, _v2, DriverCopy, note_copy_3d)                                                          \
    SHAPED_COPY(S, cuMemcpy3DPeer, , DriverCopy, note_peer_copy_3d)                                                    \
    MEMSET(S, 8, uint8_t) MEMSET(S, 16, uint16_t) MEMSET(S, 32, uint32_t)                                              \
    S(_ptds, WAITS, cuMemcpy2DUnaligned, _v2, (const DriverCopy2D *copy), (copy), note_copy_2d(copy, NULL, false))     \
    S(_ptds, AFTER, cuMemcpyPeer, , (uint64_t to, void *its, uint64_t from, void *other, size_t bytes),                \
      (to, its, from, other, bytes), note_unknown_write(to))                                                           \
    S(_ptsz, TRANSFERS, cuMemcpyPeerAsync, ,                                                                           \
      (uint64_t to, void *its, uint64_t from, void *other, size_t bytes, void *stream),                                \
      (to, its, from, other, bytes, stream), note_copy(to, from, bytes, stream, true, status))                         \
    S(_ptds, AFTER, cuMemcpyAtoD, _v2, (uint64_t to, void *array, size_t offset, size_t bytes),                        \
      (to, array, offset, bytes), note_unknown_write(to))                                                              \
    S(_ptsz, AFTER, cuMemcpyBatchAsync, ,                                                                              \
      (void *to, void *from, void *sizes, size_t count, void *hints, void *places, size_t hint_count, void *failed,    \
       void *stream), (to, from, sizes, count, hints, places, hint_count, failed, stream), note_unknown_work())        \
    S(_ptsz, AFTER, cuMemcpyBatchAsync, _v2,                                                                           \
      (void *to, void *from, void *sizes, size_t count, void *hints, void *places, size_t hint_count, void *stream),   \
      (to, from, sizes, count, hints, places, hint_count, stream), note_unknown_work())                                \
    S(_ptsz, AFTER, cuMemcpy3DBatchAsync, , (size_t count, void *copies, void *failed, uint64_t flags, void *stream),  \
      (count, copies, failed, flags, stream), note_unknown_work())                                                     \
    S(_ptsz, AFTER, cuMemcpy3DBatchAsync, _v2, (size_t count, void *copies, uint64_t flags, void *stream),             \
      (count, copies, flags, stream), note_unknown_work())

#define STREAM_VALUE(S, name, Type, note)                                                                              \
    S(_ptsz, AFTER, name, _v2, (void *stream, uint64_t at, Type value, unsigned flags), (stream, at, value, flags), note)
#define ORDERING_CALLS(X, S)                                                                                           \
    X(BEFORE, cuStreamDestroy, _v2, (void *stream), (stream), note_stream_destroyed(stream))                           \
    X(BEFORE, cuEventDestroy, _v2, (void *event), (event), note_event_destroyed(event))                                \
    S(_ptsz, AFTER, cuEventRecord, , (void *event, void *stream), (event, stream), note_record(event, stream))         \
    S(_ptsz, AFTER, cuEventRecordWithFlags, , (void *event, void *stream, unsigned flags), (event, stream, flags),     \
      note_record(event, stream))                                                                                      \
    S(_ptsz, AFTER, cuStreamWaitEvent, , (void *stream, void *event, unsigned flags), (stream, event, flags),          \
      note_await(stream, event))                                                                                       \
    S(_ptsz, WAITS, cuStreamSynchronize, , (void *stream), (stream), note_stream_wait(stream))                         \
    S(_ptsz, WAITS, cuStreamQuery, , (void *stream), (stream), note_stream_wait(stream))                               \
    X(WAITS, cuEventSynchronize, , (void *event), (event), note_event_wait(event))                                     \
    X(WAITS, cuEventQuery, , (void *event), (event), note_event_wait(event))                                           \
    X(WAITS, cuCtxSynchronize, , (void), (), note_device_wait())                                                       \
    X(WAITS, cuCtxSynchronize, _v2, (void *context), (context), context ? note_unknown_order() : note_device_wait())   \
    S(_ptsz, AFTER, cuLaunchHostFunc, , (void *stream, void *function, void *data), (stream, function, data),          \
      note_stream_wait(stream))                                                                                        \
    S(_ptsz, AFTER, cuStreamAddCallback, , (void *stream, void *function, void *data, unsigned flags),                 \
      (stream, function, data, flags), note_stream_wait(stream))                                                       \
    STREAM_VALUE(S, cuStreamWriteValue32, uint32_t, note_unknown_write(at))                                            \
    STREAM_VALUE(S, cuStreamWriteValue64, uint64_t, note_unknown_write(at))                                            \
    STREAM_VALUE(S, cuStreamWaitValue32, uint32_t, note_unknown_order())                                               \
    STREAM_VALUE(S, cuStreamWaitValue64, uint64_t, note_unknown_order())                                               \
    S(_ptsz, AFTER, cuStreamBatchMemOp, _v2, (void *stream, unsigned count, void *steps, unsigned flags),              \
      (stream, count, steps, flags), note_unknown_work())                                                              \
    S(_ptsz, AFTER, cuWaitExternalSemaphoresAsync, , (void *semaphores, void *values, unsigned count, void *stream),   \
      (semaphores, values, count, stream), note_unknown_work())                                                        \
    X(AFTER, cuCtxRecordEvent, , (void *context, void *event), (context, event), note_unknown_order())                 \
    X(AFTER, cuCtxWaitEvent, , (void *context, void *event), (context, event), note_unknown_order())                   \
    X(AFTER, cuGreenCtxRecordEvent, , (void *context, void *event), (context, event), note_unknown_order())            \
    X(AFTER, cuGreenCtxWaitEvent, , (void *context, void *event), (context, event), note_unknown_order())

#define PROXIED_CALLS(X, S)                                                                                            \
    LOADING_CALLS(X, S) LAUNCHING_CALLS(X, S) MEMORY_CALLS(X, S) TRANSFER_CALLS(X, S) ORDERING_CALLS(X, S)
/* clang-format on */

#endif
