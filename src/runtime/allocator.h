/* allocator.h - makes and frees buffers on the current device. Needs the runtime's lock. */
#ifndef HEDDLE_RUNTIME_ALLOCATOR_H
#define HEDDLE_RUNTIME_ALLOCATOR_H

#include "runtime/stream.h"

/* `stream` is NULL unless the allocation is stream-ordered. */
cudaError_t memory_allocate(void **pointer, MemoryKind kind, size_t bytes, unsigned flags, const Stream *stream);
/* A record for virtual memory that is already mapped. */
Buffer *memory_adopt_mappings(uint64_t address, uint64_t bytes, CallSite made);
cudaError_t memory_register(const void *pointer, size_t bytes, unsigned flags);
/* `kind` is MEMORY_DEVICE for cudaFree, which also takes managed memory. */
cudaError_t memory_free(const void *pointer, MemoryKind kind, Stream *stream);
/* Frees a buffer of the runtime's own, after the work enqueued so far and without waiting for it. */
cudaError_t memory_release(Buffer *buffer);
/* Frees all that the current device has but what outlives a reset: variables, and stream-ordered memory. The device
 * must be idle. */
void memory_free_all(void);

#endif
