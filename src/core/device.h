/* device.h - what the runtime asks of the CPU or a GPU. Calls are made with the runtime's lock held, unless noted;
 * the runtime has already checked their arguments. Where there are several devices, a call is about the calling
 * thread's current one. */
#ifndef HEDDLE_CORE_DEVICE_H
#define HEDDLE_CORE_DEVICE_H

#include "core/events.h"
#include "diag/journal.h"
#include "heddle/api/cuda_launch.h"
#include "options/options.h"

enum { MAX_DEVICES = MAX_CPU_DEVICES };
enum { HOST_ALLOC_FLAGS = 7, HOST_REGISTER_FLAGS = 15 }; /* all that there are */

/* The status of a call that stores one value. */
#define ANSWER(place, value) ((place) ? (*(place) = (value), cudaSuccess) : cudaErrorInvalidValue)

/* What a wait is for: an event, else a stream, else all of the current device. */
typedef struct {
    void *event, *stream;
    uint64_t number; /* of the last operation that this covers */
} Milestone;

typedef struct {
    char name[256];
    cudaUUID_t uuid;
    size_t memory;
    int driver_version;
    int least_priority, greatest_priority;
} DeviceIdentity;

/* Work that other libraries put in a stream, straight through a GPU's driver, while heddle captures it. */
typedef struct {
    void (*begin)(void *stream);
    void *(*end)(void *stream); /* NULL: there was none */
    cudaError_t (*launch)(void *work, void *stream);
    void (*destroy)(void *work);
} UntrackedCapture;

/* What a device is given by whoever drives it. */
typedef struct {
    RunSettings *settings;    /* the CPU fills in the number of threads, if none was asked for */
    DeviceIdentity *identity; /* of device 0. A GPU fills in the priorities once it has a context */
    const Listeners *listeners;
    int (*current_device)(void);
    void (*set_current_device)(int ordinal);
    void (*lock)(void), (*unlock)(void);
    void (*set_in_driver)(bool is_inside); /* meanwhile, this thread's accesses are not the program's */
    void (*note_failure)(void);            /* a kernel failed, and no call is left to return that */
    /* Says why the call now running fails, and returns the status. */
    cudaError_t (*explain)(cudaError_t status, const char *why);
    /* These end the program. The first names the call now running. */
    void (*unsupported)(const char *why);
    void (*cannot_run)(const char *format, ...) PRINTF_LIKE(1);
    void (*end)(int status);
    /* For a device that keeps arrays and textures in ordinary buffers; see runtime/allocator.h. */
    cudaError_t (*allocate)(void **pointer, size_t bytes);
    cudaError_t (*free)(const void *pointer);
    cudaError_t (*release)(Buffer *buffer);
    cudaError_t (*submit)(Operation *operation);            /* in no stream */
    cudaError_t (*run_library)(const Operation *operation); /* the result is a sticky error */
} DeviceClient;

/* Addresses and memory apart from each other. Sizes are multiples of the granularity. */
typedef struct {
    uint64_t granularity;
    /* These three return false if there is no room. */
    bool (*reserve)(uint64_t *address, uint64_t size, uint64_t alignment);
    bool (*create)(uint64_t *memory, uint64_t size);
    bool (*map)(uint64_t address, uint64_t size, uint64_t memory);
    void (*unmap)(uint64_t address, uint64_t size);
    void (*release)(uint64_t memory, uint64_t size);
    void (*unreserve)(uint64_t address);
} VirtualMemory;

/* Members marked optional are NULL where there is nothing to do. */
typedef struct {
    DeviceChoice kind;
    /* false: `why_not` says why. */
    bool (*start)(const DeviceClient *client, int *count, Text *why_not);
    void (*identify)(DeviceIdentity *identity, int ordinal);
    cudaError_t (*enter)(void); /* optional: at the start of each call, on the calling thread */
    void (*reset)(void);        /* after every buffer, stream and event was released */
    cudaError_t (*attribute)(int *value, cudaDeviceAttr attribute);
    cudaError_t (*peer_attribute)(int *value, cudaDeviceP2PAttr attribute, int device, int peer);
    cudaError_t (*set_peer_access)(int peer, bool enabled); /* optional */
    cudaError_t (*set_flags)(unsigned flags);               /* optional */
    cudaError_t (*set_limit)(cudaLimit limit, size_t value);
    cudaError_t (*get_limit)(size_t *value, cudaLimit limit);

    cudaError_t (*available_memory)(size_t *bytes);
    /* Gives the buffer its base. Registered memory comes with its host_base. */
    cudaError_t (*allocate)(Buffer *buffer, void *stream);
    const VirtualMemory *virtual_memory;                                    /* optional */
    cudaError_t (*mapped_address)(uint64_t *address, const Buffer *buffer); /* where kernels see host memory */
    /* Optional: the type of memory that some other library allocated. */
    cudaMemoryType (*untracked_memory)(uint64_t address);
    cudaError_t (*prefetch)(uint64_t address, size_t bytes, cudaMemLocation to, void *stream); /* optional */
    cudaError_t (*advise)(uint64_t address, size_t bytes, cudaMemoryAdvise advice,
                          cudaMemLocation where);                              /* optional */
    cudaError_t (*set_pool_attribute)(cudaMemPoolAttr attribute, void *value); /* optional */

    cudaError_t (*load_module)(void **module, const void *image, Text *why_not); /* it may say why */
    /* Optional, for a module that the program loads itself: whether a GPU's driver would take all of its code. */
    bool (*is_valid_module)(void *module, Text *why_not);
    void *(*reset_module)(void *module); /* after a reset: the module, or NULL if it must be loaded again */
    void (*unload_module)(void *module); /* optional: frees it, after the work that is now queued */
    cudaError_t (*find_variable)(Buffer **variable, void *module, const char *symbol);
    /* On the CPU: moves a variable, before any launch, into the host's memory at that address. */
    cudaError_t (*share_variable)(void *module, const char *symbol, uint64_t host_address);
    const char *(*kernel_symbol)(void *module, size_t index); /* optional: lists them, until NULL */
    cudaError_t (*find_kernel)(void **kernel, const KernelTraits **traits, void *module, const char *symbol);
    bool (*find_argument)(ArgumentSlot *slot, void *kernel, size_t index); /* optional: if the traits list none */
    cudaError_t (*kernel_attributes)(cudaFuncAttributes *attributes, void *kernel);
    cudaError_t (*set_kernel_attribute)(void *kernel, cudaFuncAttribute attribute, int value); /* optional */
    cudaError_t (*set_cache_preference)(void *kernel, cudaFuncCache preference);               /* optional */
    cudaError_t (*occupancy)(int *blocks, void *kernel, int block_size, size_t shared_bytes);

    cudaError_t (*create_stream)(void **stream, unsigned flags, int priority);
    cudaError_t (*destroy_stream)(void *stream); /* optional */
    cudaError_t (*set_stream_attribute)(void *stream, cudaLaunchAttributeID attribute,
                                        const cudaLaunchAttributeValue *value); /* optional */
    cudaError_t (*create_event)(void **event, unsigned flags);
    cudaError_t (*elapsed)(float *milliseconds, void *start, void *end); /* both are over */

    /* Optional: between these, this thread's operations are the nodes of that graph. The second may give the status
     * of one of them. */
    void (*begin_replay)(const void *graph);
    cudaError_t (*end_replay)(void);
    /* Takes the operation. It may let go of the runtime's lock meanwhile. Pageable memory that a copy reads may be
     * changed as soon as it returns. */
    cudaError_t (*submit)(Operation *operation);
    cudaError_t (*wait)(Milestone milestone); /* without the lock */
    cudaError_t (*query)(Milestone milestone);
    /* Optional: lets queued work finish, for a bounded time, with no effect that the program can rely on. false if it
     * did not. Safe in a signal handler. */
    bool (*settle)(void);
    /* Optional, for a signal handler that is about to end the program: stops any running kernel, and says where it
     * stood. false if none was running. */
    bool (*interrupt)(const char *cause);
    /* Optional, for the handler of SIGSEGV and SIGBUS (SA_ONSTACK | SA_NODEFER) to call first. It does not return if
     * this thread was running a kernel. */
    void (*claim_fault)(void);

    const struct TextureUnit *textures;
    const UntrackedCapture *untracked_work; /* optional */
} Device;

/* The sticky error that a launch leaves. */
static inline cudaError_t error_of_launch(LaunchStatus status) {
    static const cudaError_t errors[] = {[LAUNCH_ILLEGAL_ADDRESS] = cudaErrorIllegalAddress,
                                         [LAUNCH_MISALIGNED] = cudaErrorMisalignedAddress,
                                         [LAUNCH_ASSERT] = cudaErrorAssert,
                                         [LAUNCH_TRAP] = cudaErrorLaunchFailure};
    return status < COUNT_OF(errors) ? errors[status] : cudaErrorLaunchFailure;
}

#endif
