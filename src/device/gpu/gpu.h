/* gpu.h - what the files of the GPU device share. Where a status is an int, it is the driver's. */
#ifndef HEDDLE_DEVICE_GPU_GPU_H
#define HEDDLE_DEVICE_GPU_GPU_H

#include "check/gpu/gpu_checker.h"
#include "core/array.h"
#include "core/device.h"
#include "device/gpu/driver/driver.h"

typedef struct {
    uint64_t address, bytes;
} Quarantined;

/* A reset ends all but the handle. */
typedef struct {
    int handle;
    void *context;
    unsigned serial; /* of that context */
    GpuChecker *checker;
    void *own_stream, *own_event; /* for the checks' copies */
    void *follower;               /* the last stream that waited for those */
    void *mover, *surveyor;       /* the kernels of helpers.ptx */
    bool own_stream_has_work, has_host_functions;
    VEC(Quarantined) quarantine; /* freed, oldest first, but kept from the driver */
    uint64_t quarantined_bytes;
    size_t programs_stack; /* the limit that the program knows, while the checks have raised it; or 0 */
} Gpu;

/* gpu_device.c. The driver is NULL until the device has started. Use `cu`, unless a call only asks what no launch can
 * change. */
extern const Device gpu_device;
extern const DeviceClient *gpu_client;
extern const Driver *gpu_driver;
#define cu gpu_driver_in_order()
bool gpu_find_argument(ArgumentSlot *slot, void *kernel, size_t index);
Gpu *current_gpu(void);
/* Accounts for the pending launches of the other GPUs, since listeners take all operations in one order. */
void gpu_settle_others(uint64_t number);
/* For the current GPU, and a context that someone else made. false: it has another already. */
bool gpu_adopt_context(void *context);
void gpu_forget_context(void); /* it is gone, with all that the checks had in it */

/* buffers.c */
cudaError_t gpu_available_memory(size_t *bytes);
cudaError_t gpu_allocate(Buffer *buffer, void *stream);
void gpu_note_managed_memory(void);
int gpu_free(const Operation *operation);

/* module.c */
typedef struct {
    KernelTraits traits; /* first, so that an operation's lead here */
    GuardedKernel *guarded;
    const char *why_unchecked; /* a clause, if that is NULL */
} GpuKernel;
cudaError_t gpu_load_module(void **module, const void *image, Text *why_not);
void *gpu_adopt_module(void *handle, const void *image); /* one that the driver has loaded */
const char *gpu_ptx_in(const void *image);               /* the best for the current GPU, or NULL */
cudaError_t gpu_find_variable(Buffer **variable, void *module, const char *symbol);
cudaError_t gpu_find_kernel(void **kernel, const KernelTraits **traits, void *module, const char *symbol);
cudaError_t gpu_kernel_attributes(cudaFuncAttributes *attributes, void *kernel);

/* submit.c */
cudaError_t gpu_submit(Operation *operation);
cudaError_t gpu_wait(Milestone milestone);
cudaError_t gpu_query(Milestone milestone);
void gpu_finish(void *operation, LaunchResult *result); /* see Machine */

/* replay.c */
int gpu_launch(DriverKernel kernel, void *stream); /* during a replay it may only be gathered */
const Driver *gpu_driver_in_order(void);           /* first launches what this thread has gathered */
void gpu_begin_replay(const void *graph);
cudaError_t gpu_end_replay(void);

/* machine.c. A job is an Operation. */
extern const Machine gpu_machine;

/* textures.c */
extern const TextureUnit gpu_textures;

/* transfer.c */
int gpu_copy(const Operation *copy);
int gpu_set(const Operation *set);

/* nvidia_libraries.c */
/* The driver's proxy tells of their work, so it makes no check unsound. No launch is left pending. */
extern bool gpu_has_proxy;
/* Whether one of NVIDIA's libraries is, or was, in the process. */
bool gpu_has_nvidia_library(void);
/* Drops the checks that one would make unsound, and says so. */
void gpu_allow_for_libraries(void);
/* As the program ends, even if the device never started: says what went past heddle to NVIDIA's runtime. */
void gpu_note_unseen_work(void);
cudaMemoryType gpu_memory_type(uint64_t address);
extern const UntrackedCapture gpu_untracked_capture;

#endif
