#include "libheddle/listeners.h"

#include "check/watch/watch.h"
#include "core/output.h"
#include "device/cpu/queue.h"
#include "observe/activity.h"
#include "observe/timeline.h"
#include "runtime/handlers.h"
#include "runtime/registry.h"
#include "runtime/runtime.h"
#include "runtime/stream.h"

#include <unistd.h>

enum { FIRST_PATIENCE_NANOSECONDS = 100000000, MIN_PATIENCE_NANOSECONDS = 200000 };

/* A program whose kernels do wait for the host should not pay for finding that out each time. */
static bool catch_up(uint64_t *last_waiter) {
    static uint64_t patience = FIRST_PATIENCE_NANOSECONDS;
    if (runtime.device->kind != DEVICE_CPU) return true;
    if (queue_query((Milestone){.number = *last_waiter}) == cudaErrorNotReady) return false;
    if (queue_settle_within(patience)) return true;
    patience = MAX(patience / 2, MIN_PATIENCE_NANOSECONDS);
    Goal idle = device_goal();
    *last_waiter = idle.milestone.number;
    clock_free(&idle.clock);
    return false;
}

static bool is_devices_thread(void) {
    if (runtime.device->kind == DEVICE_CPU) return queue_is_this_thread();
    return api_thread.in_host_function || api_thread.in_driver;
}

void listeners_start(const Device *device) {
    if (runtime.settings.wants_page) VEC_ADD(runtime.listeners, (Listener){timeline_notify, NULL});
    if (runtime.settings.wants_profile) VEC_ADD(runtime.listeners, (Listener){activity_notify, NULL});
    VEC_ADD(runtime.listeners, (Listener){output_notify, NULL});
    runtime.checker = host_checker_new((CheckerClient){.listeners = &runtime.listeners,
                                                       .checks = runtime.checks,
                                                       .device_count = runtime.device_count,
                                                       .is_gpu = device->kind == DEVICE_GPU,
                                                       .api_prefix = api_prefix,
                                                       .submit = host_submit,
                                                       .settle = device->settle,
                                                       .pending_output = output_pending,
                                                       .current_call = api_call,
                                                       .error_string = cudaGetErrorString,
                                                       .find_variable = registry_variable});
    watcher = (WatchClient){runtime.checker, getpid(), runtime_lock,      runtime_unlock,
                            host_clock,      catch_up, is_devices_thread, handlers_stay_in_front};
}
