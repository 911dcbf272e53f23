/* proxy.h - what the files of the driver's proxy share.
 * Python's clients call NVIDIA's driver themselves, and the proxy tells the runtime what they did. It takes over only
 * the launches of kernels whose PTX it has. Unless noted, a function here is for use between proxy_enter and
 * proxy_leave. */
#ifndef HEDDLE_API_PROXY_PROXY_H
#define HEDDLE_API_PROXY_PROXY_H

#include "api/proxy/calls.h"
#include "device/gpu/gpu.h"
#include "runtime/kernel_launch.h"
#include "runtime/runtime.h"

#define AS_MEMBER(name, suffix, parameters) int(*name) parameters;
typedef struct {
    PROXY_QUERIES(AS_MEMBER)
} ProxyQueries;
#undef AS_MEMBER

/* hooks.c */
extern ProxyQueries ask;

/* session.c */

/* Takes the runtime's lock, with the device of the thread's context current. false: the call is to go unnoted, since
 * this is a child of fork, or the runtime has not started and `may_start` is false. */
bool proxy_enter(const char *name, bool is_per_thread, bool may_start);
void proxy_leave(void);
/* The call now running, at the user's line of Python. That is quicker to find than a native frame. */
CallSite proxy_call(void);
/* Whether the thread's context is the one that the checks use on this GPU, as the first to be asked about becomes. */
bool proxy_use_context(void);
/* Reports the launches that have ended. Returns the sticky error that a checked kernel would have left. */
int proxy_catch_up(void);
/* Gives up the checks' own memory. false if there is none. */
bool proxy_make_room(void);
void note_context_ending(const void *context);
void note_primary_context_may_end(int device);

/* images.c: the modules and libraries that the driver has loaded. */

typedef struct Image Image;
void note_loaded(void *handle, const void *bytes, bool is_library, const void *caller);
void note_loaded_file(void *handle, const char *path, bool is_library);
void note_unloaded(void *handle);
/* NULL if the proxy did not see it loaded. */
Image *image_of_library(void *library);
Image *image_of_module(void *module, const char *kernel);
bool image_is_frameworks(const Image *image);
bool image_has_ptx(Image *image);
/* The runtime's record of it on the current GPU, where the driver knows it as `module`. */
struct CUmod_st *image_adopt(Image *image, void *module);
void images_forget_context(void);

/* launches.c */

/* CUlaunchConfig */
typedef struct {
    Dim3 grid, block;
    unsigned shared_bytes;
    void *stream;
    const cudaLaunchAttribute *attributes;
    unsigned attribute_count;
} DriverLaunch;

extern const cudaLaunchAttribute cooperative_launch;
enum { NOT_TAKEN = -1 };
/* The status of a launch that it has checked, or else NOT_TAKEN. */
int take_launch(const DriverLaunch *launch, void *handle, void **arguments, void **extra);
void note_graph_launch(void);
void note_unknown_launch(void);
/* Those of that image, or with NULL all. */
void kernels_forget(const Image *image);

/* memory.c */

void memory_start(void);
void note_allocated(uint64_t base, uint64_t size, MemoryKind kind, uint64_t pitch, uint64_t row_bytes);
void note_allocated_in_stream(uint64_t base, uint64_t size, void *stream);
void note_freed(uint64_t base);
void note_freed_in_stream(uint64_t base, void *stream);
void forget_memory(uint64_t base, uint64_t size);
void memory_forget_context(void);
/* The buffer, live or freed, that holds the address; or NULL. */
Buffer *tracked_buffer(uint64_t address);
/* Before the checks follow a buffer's bytes. */
void spell_out_blank(Buffer *buffer);
/* Work that heddle cannot see has the address, and so may write its buffer at any time from now on. */
void note_escape(uint64_t address);
void note_escapes_in(const void *words, size_t bytes);
void note_escape_of_all(void);
/* Queued work uses some. */
void note_untracked_memory(void);

/* transfers.c. `status` is the driver's. */

/* CUDA_MEMCPY2D */
typedef struct {
    struct {
        size_t x, y;
        unsigned memory_type;
        void *host;
        uint64_t device;
        void *array;
        size_t pitch;
    } sides[2]; /* the source first */
    size_t width, height;
} DriverCopy2D;

void note_copy(uint64_t to, uint64_t from, uint64_t bytes, void *stream, bool is_async, int status);
void note_copy_2d(const DriverCopy2D *copy, void *stream, bool is_async);
void note_copy_3d(const DriverCopy *copy, void *stream, bool is_async);
void note_peer_copy_3d(const DriverCopy *copy, void *stream, bool is_async);
void note_memset(uint64_t to, uint64_t pitch, uint64_t width, uint64_t height, void *stream, int status);

/* order.c */

/* The stream's record, which is made at its first use. NULL during a capture, when nothing is checked. */
Stream *proxy_stream(void *handle);
bool is_capturing(void);
void note_capture(void *stream, bool begins);
void note_unseen_work(void *stream);
void note_record(void *event, void *stream);
void note_await(void *stream, void *event);
/* Also for a host function, which may tell any thread that its stream got this far. */
void note_stream_wait(void *stream);
void note_event_wait(void *event);
void note_device_wait(void);
void note_stream_destroyed(void *stream);
void note_event_destroyed(void *event);
/* For calls that may order any work so far before any that follows; and write that buffer, or any. */
void note_unknown_order(void);
void note_unknown_write(uint64_t address);
void note_unknown_work(void);

/* kept_ptx.c. Safe from any thread. */

/* The PTX that was given for this cubin, or in place of this PTX; or NULL. */
const char *kept_ptx(const void *image);
/* A compiler's inputs that are no files. */
typedef struct {
    size_t count;
    const char *const *names, *const *texts;
} Sources;
void keep_ptx(const void *image, const char *ptx, Sources sources);

#endif
