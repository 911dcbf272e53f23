/* gpu_checker.h - runs launches with their checks on one GPU. Calls need the runtime's lock, and that device current.
 *
 * A launch is only queued. If the access history must learn from its guards what it did, it stays pending, with all
 * that follows it, until it has ended. The host waits only when it cannot go on without those results; and never
 * without end, since the launch may itself be waiting for the host. A large one first runs untraced, and runs again
 * from a copy of its input if that finds anything odd. */
#ifndef HEDDLE_CHECK_GPU_GPU_CHECKER_H
#define HEDDLE_CHECK_GPU_GPU_CHECKER_H

#include "check/gpu/machine.h"

typedef struct GpuChecker GpuChecker;

GpuChecker *gpu_checker_new(const Machine *machine);

/* One of the program's launches. What it points to lasts until the machine takes the job back. */
typedef struct {
    void *job;
    const Launch *launch;
    LaunchResult *result;
    uint64_t number; /* of its operation */
    void *stream;
    bool stream_is_per_thread; /* so its handle means another stream to any other thread */
    bool may_be_held_up;       /* by a host function, which may be waiting for the host */
} QueuedLaunch;

/* Before the device is given any work: waits for a launch that may yet be repeated, or leave a sticky error. */
void gpu_checker_make_way(GpuChecker *checker);
/* Without `kernel` it runs unchecked, and `why` is a clause that says so. The status is CUDA's. */
int gpu_checker_launch(GpuChecker *checker, GuardedKernel *kernel, const char *name, const char *why,
                       const QueuedLaunch *queued);
/* Safe without the lock. */
bool gpu_checker_has_pending(const GpuChecker *checker);
/* Keeps an operation that is no launch behind those that are pending. It must not change which bytes are written. */
void gpu_checker_defer(GpuChecker *checker, void *job, uint64_t number);
/* Before other work follows the launches so far, or the host waits for them: has the device signal their end. */
void gpu_checker_flush(GpuChecker *checker);
bool gpu_checker_needs_flush(const GpuChecker *checker);
/* Submits the findings of the launches that have ended, and waits for those that are pending up to this number. */
void gpu_checker_settle(GpuChecker *checker, uint64_t number);
/* Before a stream is destroyed, whose handle may then come back as another's. */
void gpu_checker_forget_streams(GpuChecker *checker);
LaunchStatus gpu_checker_failure(const GpuChecker *checker); /* of the first launch to fail */
/* Lets go of the memory that is no longer needed, or with `all` that can be had again. It may wait for the device. */
void gpu_checker_tidy(GpuChecker *checker, bool all);
/* From now on some library may have memory that heddle does not know of, and queue work unseen. */
void gpu_checker_expect_untracked(GpuChecker *checker);
/* After a reset, which took its memory. */
void gpu_checker_abandon(GpuChecker *checker);
/* These are for a signal handler, without the lock. See Device.interrupt. */
bool gpu_checker_is_busy(const GpuChecker *checker); /* some thread is in the midst of another call */
bool gpu_checker_interrupt(GpuChecker *checker, const char *cause);

#endif
