/* calls.h - findings about what the host asks for. The runtime decides what is refused; these say why. Each does
 * nothing when its check is off. They need the runtime's lock, unless noted. */
#ifndef HEDDLE_CHECK_HOST_CALLS_H
#define HEDDLE_CHECK_HOST_CALLS_H

#include "check/host/checker.h"
#include "core/array.h"
#include "core/host_object.h"

/* The same on every GPU that CUDA 13 supports. */
static const Dim3 largest_block = {1024, 1024, 64};
static const Dim3 largest_grid = {INT32_MAX, 65535, 65535};

typedef enum {
    LAUNCH_ACCEPTED,
    LAUNCH_EMPTY_BLOCK,
    LAUNCH_EMPTY_GRID,
    LAUNCH_LARGE_BLOCK,
    LAUNCH_LARGE_GRID,
    LAUNCH_ABOVE_BOUNDS,
    LAUNCH_MANY_REGISTERS,
    LAUNCH_MUCH_SHARED
} LaunchFault;

typedef struct {
    const char *kernel;
    const cudaFuncAttributes *attributes;
    Dim3 grid, block;
    size_t shared_bytes;
    int max_shared_bytes; /* that a kernel may ask the device for */
} LaunchRequest;

void check_bad_launch(HostChecker *c, const LaunchRequest *request, LaunchFault fault, const Operation *launch);

/* For a launch that packs `given` bytes of arguments, where the kernel takes `taken`. */
void check_packed_arguments(HostChecker *c, const char *kernel, size_t given, size_t taken, const Operation *launch);

/* `blocks` fit on each of the device's `processors` at once. */
void check_large_cooperative_grid(HostChecker *c, const LaunchRequest *request, int blocks, int processors,
                                  const Operation *launch);

typedef struct {
    Region destination, source; /* the caller sets addresses and pitches; a buffer only for a variable */
    Extent extent;
    cudaMemcpyKind direction;
    bool is_set, is_async;
    bool is_replayed; /* by a graph, which reads pageable memory only when it gets there */
    uint32_t pattern;
    int value; /* that a memset of bytes was given */
    cudaStream_t stream;
    HostObject kept[2]; /* of a graph's node: what its destination and source lay in when it was made */
} TransferRequest;

typedef enum { SIDE_EITHER, SIDE_HOST, SIDE_DEVICE } Side;
typedef enum {
    FAULT_NONE,
    FAULT_NOT_ON_HOST,
    FAULT_NOT_ON_DEVICE,
    FAULT_OVERRUN,
    FAULT_WILD,
    FAULT_STALE
} TransferFault;

/* Index 0 is the destination, 1 the source. */
typedef struct {
    TransferFault faults[2];
    bool on_device[2];
    bool refused;
} TransferProblem;

void check_bad_transfer(HostChecker *c, const TransferRequest *request, const TransferProblem *problem);
/* For a side in ordinary host memory, whose object is gone or too small. `is_mapped`: all of the side can be touched.
 */
void check_bad_host_side(HostChecker *c, const TransferRequest *request, unsigned side, const HostObject *object,
                         bool is_mapped);
/* For the thread that frees a block which that queued copy has yet to use. */
void check_early_host_free(HostChecker *c, CallSite copy);
void check_memset_value(HostChecker *c, const TransferRequest *request);
/* For a call that asks for the time of an event which the host has not waited for; `index` is its argument. */
void check_early_elapsed_time(HostChecker *c, unsigned index);
/* For a copy whose variable or direction is refused with that status, which is returned. */
cudaError_t check_bad_variable_copy(HostChecker *c, const TransferRequest *request, bool is_source, cudaError_t status);
/* Likewise for rows that are wider than their pitch. */
cudaError_t check_bad_pitch(HostChecker *c, const TransferRequest *request, cudaError_t status);

/* And for a box that leaves the rows or the slices of pitched memory. */
cudaError_t check_box_overrun(HostChecker *c, const TransferRequest *request, cudaPitchedPtr memory, cudaPos corner,
                              cudaError_t status);

/* The corner's x and the width are in bytes. */
void check_array_overrun(HostChecker *c, const struct cudaArray *array, cudaPos corner, Extent extent);
void check_bad_array_free(HostChecker *c);

/* `family` is the kind that the call frees; `buffer` is what the address lies in, if anything. */
void check_bad_free(HostChecker *c, uint64_t address, MemoryKind family, Buffer *buffer, uint64_t offset);

/* For a call to cuBLAS or cuRAND with these arguments. */
void check_refused_library_call(HostChecker *c, const void *arguments, size_t bytes, const char *status,
                                const char *why);
/* These two are for the device's thread. `buffer` is NULL if the operand lies in none. */
void check_bad_operand(HostChecker *c, CallSite call, const LibraryOperand *operand, OperandFault fault,
                       const Buffer *buffer, uint64_t offset);
void check_bad_index(HostChecker *c, CallSite call, const BadIndex *index, const Buffer *buffer);
void check_skipped_library_call(const void *arguments, size_t bytes);

/* For the fault handler. true if the address is device memory, and that was reported. */
bool check_host_fault(const HostChecker *c, uint64_t address, bool is_write);

#endif
