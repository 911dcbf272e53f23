/* cpu_model.h - what the CPU says it is as a device. Its multiprocessors are an A100's. */
#ifndef HEDDLE_CORE_CPU_MODEL_H
#define HEDDLE_CORE_CPU_MODEL_H

#include "base/memory.h"

#include <stdint.h>

#define CPU_DEVICE_NAME "heddle CPU"

enum {
    CPU_COMPUTE_MAJOR = 8,
    CPU_DRIVER_VERSION = 13000,
    THREADS_PER_PROCESSOR = 2048,
    BLOCKS_PER_PROCESSOR = 32,
    SHARED_PER_PROCESSOR = 164 << 10,
    SHARED_RESERVED = 1 << 10,
};

/* How many blocks a multiprocessor holds at once. `lanes` is a block's threads, rounded up to whole warps. */
static inline uint64_t blocks_per_processor(uint64_t lanes, uint64_t shared_bytes) {
    uint64_t by_shared = SHARED_PER_PROCESSOR / ROUND_UP(shared_bytes + SHARED_RESERVED, 128);
    return MIN(BLOCKS_PER_PROCESSOR, MIN(THREADS_PER_PROCESSOR / lanes, by_shared));
}

#endif
