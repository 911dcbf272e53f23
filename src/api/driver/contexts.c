/* contexts.c - contexts. All those of one device share its memory, modules and default stream, so the device is reset
 * only when its last one goes. */
#include "api/driver/call.h"
#include "base/memory.h"
#include "options/options.h"

#include <pthread.h>
#include <stdatomic.h>

enum { API_VERSION = 3020, DEEPEST_STACK = 32 };

static const cudaError_t invalid_context = (cudaError_t)CUDA_ERROR_INVALID_CONTEXT;

typedef struct CUctx_st {
    int device;
    unsigned flags;
    atomic_int users; /* 0: it was destroyed */
} Context;

static atomic_bool is_initialised;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Context primaries[MAX_CPU_DEVICES];
static VEC(Context *) created; /* never freed, since another thread may have one current */

static _Thread_local struct {
    Context *items[DEEPEST_STACK];
    size_t count;
} stack;

bool driver_is_initialised(void) { return is_initialised || heddle_runtime_device() >= 0; }

static Context *primary(int device) {
    primaries[device].device = device;
    return &primaries[device];
}

/* The runtime makes a primary context current in a thread that has none, or when the program picks another device. */
CUcontext context_current(void) {
    int device = heddle_runtime_device();
    Context *top = stack.count ? VEC_LAST(stack) : NULL;
    return device < 0 || (top && top->device == device) ? top : primary(device);
}

static bool is_primary(const Context *context) { return context >= primaries && context < primaries + MAX_CPU_DEVICES; }

static bool exists(const Context *context) {
    bool is_live = is_primary(context);
    pthread_mutex_lock(&lock);
    FOR_EACH (entry, created) is_live |= *entry == context && context->users;
    pthread_mutex_unlock(&lock);
    return is_live;
}

int context_device(CUcontext context) { return exists(context) ? context->device : -1; }

/* A live one that the program created on that device, or NULL. */
static Context *created_on(int device) {
    Context *found = NULL;
    pthread_mutex_lock(&lock);
    FOR_EACH (entry, created)
        if ((*entry)->device == device && (*entry)->users) found = *entry;
    pthread_mutex_unlock(&lock);
    return found;
}

CUcontext context_of_device(int device) {
    Context *context = created_on(device);
    return context ? context : primary(device);
}

static cudaError_t check_device(CUdevice device) {
    return rt->cudaDeviceGetAttribute(&(int){0}, cudaDevAttrWarpSize, device);
}

static cudaError_t follow_stack(void) { return stack.count ? rt->cudaSetDevice(VEC_LAST(stack)->device) : cudaSuccess; }

static cudaError_t push(Context *context) {
    if (!exists(context)) return invalid_context;
    if (stack.count == DEEPEST_STACK) return cudaErrorMemoryAllocation;
    stack.items[stack.count++] = context;
    return follow_stack();
}

static cudaError_t pop(Context **popped) {
    if (popped) *popped = context_current();
    stack.count -= stack.count > 0;
    return follow_stack();
}

static cudaError_t set_current(Context *context) {
    if (!context) return pop(NULL);
    if (!exists(context)) return invalid_context;
    stack.count -= stack.count > 0;
    return push(context);
}

static cudaError_t create(Context **made, unsigned flags, CUdevice device) {
    cudaError_t status = made ? check_device(device) : cudaErrorInvalidValue;
    if (status) return status;
    *made = xcalloc(1, sizeof **made);
    **made = (Context){device, flags, 1};
    pthread_mutex_lock(&lock);
    VEC_ADD(created, *made);
    pthread_mutex_unlock(&lock);
    return push(*made);
}

static cudaError_t after_context_went(int device) {
    bool runtime_holds_primary = heddle_runtime_device() >= 0;
    return heddle_end_context(device, !created_on(device) && !primary(device)->users && !runtime_holds_primary);
}

static cudaError_t destroy(Context *context) {
    if (!exists(context) || is_primary(context)) return context ? invalid_context : cudaErrorInvalidValue;
    context->users = 0;
    cudaError_t status = after_context_went(context->device);
    return status || !stack.count || VEC_LAST(stack) != context ? status : pop(NULL);
}

static cudaError_t attach(Context **context) {
    *context = context_current();
    (*context)->users += !is_primary(*context);
    return cudaSuccess;
}

static cudaError_t detach(Context *context) {
    if (!exists(context)) return invalid_context;
    if (is_primary(context)) return cudaSuccess;
    if (context->users == 1) return destroy(context);
    context->users--;
    return cudaSuccess;
}

static Context *or_current(Context *context) { return context ? context : context_current(); }

static cudaError_t synchronise(Context *context) {
    cudaError_t status = push(context);
    if (status) return status;
    status = rt->cudaDeviceSynchronize();
    pop(NULL);
    return status;
}

static cudaError_t retain_primary(Context **context, CUdevice device) {
    cudaError_t status = context ? check_device(device) : cudaErrorInvalidValue;
    if (status) return status;
    *context = primary(device);
    (*context)->users++;
    return cudaSuccess;
}

static cudaError_t release_primary(CUdevice device, bool resets) {
    cudaError_t status = check_device(device);
    if (status || resets) return status ? status : heddle_end_context(device, !created_on(device));
    if (!primary(device)->users) return invalid_context;
    return --primary(device)->users ? cudaSuccess : after_context_went(device);
}

static cudaError_t primary_state(CUdevice device, const unsigned *new_flags, unsigned *flags, int *active) {
    cudaError_t status = check_device(device);
    if (status) return status;
    if (new_flags) primary(device)->flags = *new_flags;
    if (flags) *flags = primary(device)->flags;
    if (active) *active = primary(device)->users || heddle_runtime_device() == device;
    return cudaSuccess;
}

CUresult cuInit(unsigned int flags) {
    if (flags) return CUDA_ERROR_INVALID_VALUE;
    is_initialised = true;
    return AFTER_INIT(check_device(0));
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    return AFTER_INIT(retain_primary(context, device));
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) { return AFTER_INIT(release_primary(device, false)); }

CUresult cuDevicePrimaryCtxReset(CUdevice device) { return AFTER_INIT(release_primary(device, true)); }

CUresult cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned int flags) {
    return AFTER_INIT(primary_state(device, &flags, NULL, NULL));
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned int *flags, int *active) {
    return AFTER_INIT(primary_state(device, NULL, flags, active));
}

CUresult cuCtxCreate(CUcontext *context, unsigned int flags, CUdevice device) {
    return AFTER_INIT(create(context, flags, device));
}

CUresult cuCtxCreate_v4(CUcontext *context, CUctxCreateParams *params, unsigned int flags, CUdevice device) {
    return AFTER_INIT(params && (params->numExecAffinityParams || params->cigParams) ? cudaErrorNotSupported
                                                                                     : create(context, flags, device));
}

CUresult cuCtxCreate_v3(CUcontext *context, void *affinities, int count, unsigned int flags, CUdevice device) {
    return cuCtxCreate_v4(context, &(CUctxCreateParams){affinities, count, NULL}, flags, device);
}

CUresult cuCtxAttach(CUcontext *context, unsigned int flags) {
    return IN_CONTEXT(context && !flags ? attach(context) : cudaErrorInvalidValue);
}

CUresult cuCtxDetach(CUcontext context) { return AFTER_INIT(detach(context)); }

CUresult cuCtxDestroy(CUcontext context) { return AFTER_INIT(destroy(context)); }

CUresult cuCtxPushCurrent(CUcontext context) { return AFTER_INIT(push(context)); }

CUresult cuCtxPopCurrent(CUcontext *context) { return IN_CONTEXT(pop(context)); }

CUresult cuCtxSetCurrent(CUcontext context) { return AFTER_INIT(set_current(context)); }

CUresult cuCtxGetCurrent(CUcontext *context) { return AFTER_INIT(ANSWER(context, context_current())); }

CUresult cuCtxGetDevice(CUdevice *device) { return IN_CONTEXT(ANSWER(device, context_current()->device)); }

CUresult cuCtxGetFlags(unsigned int *flags) { return IN_CONTEXT(ANSWER(flags, context_current()->flags)); }

CUresult cuCtxGetApiVersion(CUcontext context, unsigned int *version) {
    return AFTER_INIT(exists(or_current(context)) ? ANSWER(version, API_VERSION) : invalid_context);
}

CUresult cuCtxSynchronize(void) { return IN_CONTEXT(rt->cudaDeviceSynchronize()); }

CUresult cuCtxSynchronize_v2(CUcontext context) { return AFTER_INIT(synchronise(or_current(context))); }

CUresult cuCtxGetDevice_v2(CUdevice *device, CUcontext context) {
    return AFTER_INIT(exists(or_current(context)) ? ANSWER(device, or_current(context)->device) : invalid_context);
}

/* No address is used twice. */
CUresult cuCtxGetId(CUcontext context, unsigned long long *id) {
    return AFTER_INIT(exists(or_current(context)) ? ANSWER(id, (uintptr_t)or_current(context)) : invalid_context);
}

CUresult cuCtxSetFlags(unsigned int flags) { return IN_CONTEXT((context_current()->flags = flags, cudaSuccess)); }

CUresult cuCtxResetPersistingL2Cache(void) { return IN_CONTEXT(rt->cudaCtxResetPersistingL2Cache()); }

FORWARD(cuCtxGetSharedMemConfig, cudaDeviceGetSharedMemConfig((cudaSharedMemConfig *)banks), CUsharedconfig *banks)
FORWARD(cuCtxSetSharedMemConfig, cudaDeviceSetSharedMemConfig((cudaSharedMemConfig)banks), CUsharedconfig banks)

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
    return IN_CONTEXT(rt->cudaDeviceSetLimit((cudaLimit)limit, value));
}

CUresult cuCtxGetLimit(size_t *value, CUlimit limit) {
    return IN_CONTEXT(rt->cudaDeviceGetLimit(value, (cudaLimit)limit));
}

CUresult cuCtxSetCacheConfig(CUfunc_cache preference) {
    return IN_CONTEXT(rt->cudaDeviceSetCacheConfig((cudaFuncCache)preference));
}

CUresult cuCtxGetCacheConfig(CUfunc_cache *preference) {
    return IN_CONTEXT(rt->cudaDeviceGetCacheConfig((cudaFuncCache *)preference));
}

CUresult cuCtxGetStreamPriorityRange(int *least, int *greatest) {
    return IN_CONTEXT(rt->cudaDeviceGetStreamPriorityRange(least, greatest));
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned int flags) {
    return IN_CONTEXT(exists(peer) ? rt->cudaDeviceEnablePeerAccess(peer->device, flags) : invalid_context);
}

CUresult cuCtxDisablePeerAccess(CUcontext peer) {
    return IN_CONTEXT(exists(peer) ? rt->cudaDeviceDisablePeerAccess(peer->device) : invalid_context);
}

ALSO_V2(cuDevicePrimaryCtxRelease);
ALSO_V2(cuDevicePrimaryCtxReset);
ALSO_V2(cuDevicePrimaryCtxSetFlags);
ALSO_V2(cuCtxCreate);
ALSO_V2(cuCtxDestroy);
ALSO_V2(cuCtxPushCurrent);
ALSO_V2(cuCtxPopCurrent);
