/* runtime.h - the runtime's state in this process, and what every API call does first and last.
 * One recursive lock guards it; a call holds the lock except while it waits for the device. */
#ifndef HEDDLE_RUNTIME_RUNTIME_H
#define HEDDLE_RUNTIME_RUNTIME_H

#include "check/host/checker.h"
#include "core/device.h"
#include "diag/journal.h"
#include "heddle/api/cuda.h"

/* What the runtime is handed when the library is loaded. */
typedef struct {
    const Device *(*find_device)(DeviceChoice choice); /* DEVICE_AUTO: the best that the machine has */
    /* The device to use in place of one that has just started: observers stand between it and the runtime. */
    const Device *(*observe)(const Device *device);
    const void *(*module_image)(const void *registered); /* the one to load */
} RuntimeParts;

typedef struct {
    RuntimeParts parts;
    Listeners listeners;
    HostChecker *checker; /* once there is a device */
    RunSettings settings;
    bool supervised;
    unsigned checks;         /* the groups that this device runs */
    const Device *device;    /* NULL until the first call that needs one */
    DeviceIdentity identity; /* of device 0 */
    int device_count;
    uint32_t peers[MAX_DEVICES]; /* for each device, a bit for each other whose memory its kernels may use */
    DeviceChoice built_for;      /* by the device code registered so far */
    bool skips_gpu_code;         /* a framework's libraries bring some to the CPU, where it must never be read */
    cudaError_t sticky;
    bool ever_failed; /* there was a sticky error, even if a reset cleared it */
    atomic_bool speaks_hip;
    bool default_is_per_thread;
    _Atomic pid_t process; /* a child of fork has no device */
} Runtime;

extern Runtime runtime;

static inline void runtime_notify(ProgramEvent event) { listeners_notify(&runtime.listeners, event); }

void runtime_lock(void);
void runtime_unlock(void);
/* Says why, and ends the program with status 125. */
_Noreturn void runtime_cannot_run(const char *format, ...) PRINTF_LIKE(1);
/* Ends the program at once, keeping what it has printed. */
_Noreturn void runtime_end(int status);

/* The body of an API function: `status` is evaluated under the lock, unless the device cannot be used. */
#define API(status) (api_begin(__func__, true) ? api_end(status) : api_refuse())
/* For the few calls that work even after a sticky error. */
#define API_DESPITE_FAULT(status) (api_begin(__func__, false) ? api_end(status) : api_refuse())

bool api_begin(const char *name, bool fails_after_fault);
cudaError_t api_end(cudaError_t status);
cudaError_t api_refuse(void);
/* For a call that fails for a reason which its status hardly tells: with the `api` checks, says why. Returns `status`.
 */
cudaError_t api_explain(cudaError_t status, const char *why);
/* Ends the program, naming the call now running and its line. */
_Noreturn void api_stop_unsupported(const char *why);
/* For a call that heddle lacks: names it and its line, notes the gap, and returns cudaErrorNotSupported. */
cudaError_t api_lacks(const char *why);
/* For a use of a call that heddle lacks. A C program seldom tests such a status, so it is ended. Python always does. */
cudaError_t api_unsupported(const char *why);

static inline bool device_exists(int ordinal) { return ordinal >= 0 && ordinal < runtime.device_count; }
/* Makes it this thread's current device. */
cudaError_t device_select(int ordinal);
/* Evaluates `status` with another device current. It does not nest. */
#define ON_DEVICE(ordinal, status)                                                                                     \
    (api_thread.home = api_thread.device,                                                                              \
     device_select(ordinal) ? device_return(cudaErrorInvalidDevice) : device_return(status))
cudaError_t device_return(cudaError_t status);

/* What this thread's API calls share. */
typedef struct {
    cudaError_t last_error, refusal;
    const char *name;
    const char *alias;       /* the name that the program used, if the next call is made on its behalf */
    const char *driver_call; /* of the driver API, on whose behalf calls are now made */
    SrcLoc at;
    bool located, by_framework;
    int device, home;
    bool default_is_per_thread;
    bool in_host_function, uses_runtime;
    bool in_driver;                 /* a GPU's */
    unsigned depth;                 /* of the lock */
    uint64_t first_unseen_function; /* of the host functions, as this call began; 0 outside one */
} ApiThread;

extern _Thread_local ApiThread api_thread;

/* The call now running. Its place is looked up only if something may report it. */
CallSite api_call(void);
bool api_wants_places(void);
/* "cuda" or "hip", for naming functions in advice. */
const char *api_prefix(void);

#endif
