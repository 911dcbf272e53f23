/* kernel_launch.h - checks a launch and enqueues it. Needs the runtime's lock. */
#ifndef HEDDLE_RUNTIME_KERNEL_LAUNCH_H
#define HEDDLE_RUNTIME_KERNEL_LAUNCH_H

#include "heddle/api/cuda_graphs.h"
#include "runtime/registry.h"
#include "runtime/stream.h"

typedef struct {
    const void *function; /* the program's name for it */
    Dim3 grid, block;
    size_t shared_bytes;
    bool is_cooperative;
    void **arguments;
    Dim3 cluster;      /* zeroes if it names none */
    bool is_dependent; /* it may start before the kernel ahead of it has ended */
} KernelRequest;

static inline Dim3 extent_of_dim3(dim3 extent) { return (Dim3){extent.x, extent.y, extent.z}; }

/* Those that only tune a kernel change no result and are left out. */
void kernel_take_attribute(KernelRequest *request, cudaLaunchAttributeID id, const cudaLaunchAttributeValue *value);
/* Reports a launch that CUDA refuses. */
cudaError_t kernel_validate(const KernelRequest *request, Kernel **kernel);
/* Enqueues it, or captures it. */
cudaError_t kernel_request(const KernelRequest *request, Stream *stream);
/* The request that a node's parameters make. With `extra`, its arguments are valid until the next call. */
cudaError_t kernel_unpack(KernelRequest *request, const cudaKernelNodeParams *params);
/* Pointers to copies of the arguments, all in one block that the caller frees. */
void **kernel_copy_arguments(const Kernel *kernel, void *const *arguments);
/* false past the last one. */
bool kernel_argument(const Kernel *kernel, size_t index, ArgumentSlot *slot);
/* The cluster that the launch would have, or zeroes. It may be one that the kernel does not allow. */
Dim3 kernel_cluster(const Kernel *kernel, Dim3 asked);
static inline unsigned kernel_largest_cluster(const Kernel *kernel) {
    return kernel->attributes.nonPortableClusterSizeAllowed ? 16 : 8;
}
cudaError_t kernel_occupancy(int *blocks, const Kernel *kernel, int block_size, size_t shared_bytes);

#endif
