/* memory_pool.h - what a memory pool holds. All pools draw on the device's one allocator, so what one has reserved is
 * only counted, by CUDA's rules. Needs the runtime's lock. */
#ifndef HEDDLE_RUNTIME_MEMORY_POOL_H
#define HEDDLE_RUNTIME_MEMORY_POOL_H

#include "runtime/stream.h"

enum { CHUNK_BYTES = 32 << 20 }; /* what NVIDIA's driver reserves at a time */

typedef struct {
    uint64_t current, high;
} Gauge;

struct CUmemPoolHandle_st {
    int device;
    MemoryKind kind;
    bool is_open_to_peers, is_destroyed;
    int reuse[cudaMemPoolReuseAllowInternalDependencies + 1];
    uint64_t release_threshold, max_size;
    Gauge used, reserved;
    bool has_freed; /* since it last released memory */
    Clock frees;
};
typedef struct CUmemPoolHandle_st Pool;

void pool_trim(Pool *pool, uint64_t kept);
/* A wait that covers a pool's frees releases what it holds beyond its threshold. */
void pool_catch_up(Pool *pool);
/* Counts a stream-ordered buffer as free. `stream` is NULL if the call that frees it has waited. */
void pool_take_back(const Buffer *buffer, const Stream *stream);

#endif
