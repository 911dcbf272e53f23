/* session.c - starts the runtime behind a client's back, and keeps it in the client's contexts. */
#include "api/proxy/proxy.h"
#include "core/call_site.h"
#include "core/changes.h"

#include <pthread.h>

static atomic_bool is_started, is_forked_child;
static _Thread_local int runtimes_device; /* for a thread that also calls heddle's own runtime */

static void note_fork(void) { is_forked_child = true; }

static void start(void) {
    if (pthread_atfork(NULL, NULL, note_fork)) out_of_memory();
    if (!api_begin("cuInit", false)) return;
    changes_lose_track(NULL);
    streams_expect_concurrency();
    memory_start();
    is_started = true;
    api_end(cudaSuccess);
}

bool proxy_enter(const char *name, bool is_per_thread, bool may_start) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (may_start) pthread_once(&once, start);
    if (!is_started || is_forked_child) return false;
    runtime_lock();
    int device = runtimes_device = api_thread.device;
    if (runtime.device_count > 1 && !ask.cuCtxGetDevice(&device) && !device_exists(device)) {
        runtime_unlock();
        return false;
    }
    api_thread.device = device;
    api_thread.name = name;
    api_thread.default_is_per_thread = is_per_thread;
    return true;
}

void proxy_leave(void) {
    api_thread.device = runtimes_device;
    api_thread.located = api_thread.default_is_per_thread = false;
    runtime_unlock();
}

CallSite proxy_call(void) {
    if (!api_thread.located) api_thread.at = runtime.checks ? python_location() : (SrcLoc){0};
    api_thread.located = true;
    return api_call();
}

static void *current_context(void) {
    void *context = NULL;
    ask.cuCtxGetCurrent(&context);
    return context;
}

bool proxy_use_context(void) {
    void *context = current_context();
    return context && gpu_adopt_context(context) && !runtime.device->enter();
}

static GpuChecker *usable_checker(void) {
    Gpu *gpu = current_gpu();
    return gpu->checker && !is_capturing() && gpu->context == current_context() ? gpu->checker : NULL;
}

int proxy_catch_up(void) {
    GpuChecker *checker = usable_checker();
    if (!checker) return 0;
    gpu_checker_settle(checker, UINT64_MAX);
    gpu_checker_tidy(checker, false);
    return (int)error_of_launch(gpu_checker_failure(checker));
}

bool proxy_make_room(void) {
    GpuChecker *checker = usable_checker();
    if (checker) gpu_checker_tidy(checker, true);
    return checker;
}

/* While they can still be read back. */
static void await_launches(void) {
    void *own = current_context();
    if (!is_capturing() && !cu->cuCtxSetCurrent(current_gpu()->context)) gpu_wait((Milestone){0});
    cu->cuCtxSetCurrent(own);
}

static void forget_context(void) {
    note_unknown_order();
    gpu_forget_context();
    images_forget_context();
    kernels_forget(NULL);
    memory_forget_context();
}

void note_context_ending(const void *context) {
    for (api_thread.device = 0; context && api_thread.device < runtime.device_count; api_thread.device++) {
        if (current_gpu()->context != context) continue;
        await_launches();
        forget_context();
    }
}

static bool primary_is_active(int device) {
    int is_active = false;
    ask.cuDevicePrimaryCtxGetState(device, &(unsigned){0}, &is_active);
    return is_active;
}

void note_primary_context_may_end(int device) {
    static bool had_primary[MAX_DEVICES]; /* as the checks' context, before this call */
    if (!device_exists(device)) return;
    api_thread.device = device;
    void *primary = NULL;
    bool is_active = primary_is_active(device);
    if (is_active && current_gpu()->context && !cu->cuDevicePrimaryCtxRetain(&primary, device))
        cu->cuDevicePrimaryCtxRelease(device);
    if (had_primary[device] && !is_active) forget_context();
    had_primary[device] = primary && primary == current_gpu()->context;
    if (had_primary[device]) await_launches();
}
