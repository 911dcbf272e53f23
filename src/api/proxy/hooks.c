/* hooks.c - makes a function of each row of calls.h, and hands those out in place of the driver's. */
#include "api/proxy/proxy.h"

#include <dlfcn.h>
#include <string.h>

ProxyQueries ask;

static void lead_to_hook(const char *name, DriverEntry **entry);

/* When a row's note is made. `forward` calls the driver. Only a call that succeeded can have started it. */
#define NOTED(may_start, ...)                                                                                          \
    if (proxy_enter(called, is_per_thread, may_start)) {                                                               \
        __VA_ARGS__;                                                                                                   \
        proxy_leave();                                                                                                 \
    }
#define ALWAYS(forward, note)                                                                                          \
    if (!(status = (forward))) note;
#define BEFORE(forward, note) NOTED(false, note) status = (forward);
#define AFTER(forward, note)                                                                                           \
    status = (forward);                                                                                                \
    if (!status) NOTED(true, note)
#define ANYHOW(forward, note)                                                                                          \
    status = (forward);                                                                                                \
    NOTED(!status, note)
#define AROUND(forward, note) BEFORE(forward, note) NOTED(false, note)
#define WAITS(forward, note) AFTER(forward, note; status = proxy_catch_up())
#define TRANSFERS(forward, note) ANYHOW(forward, note; if (!status) status = proxy_catch_up())
#define ALLOCATES(forward, note)                                                                                       \
    bool may_retry = false;                                                                                            \
    if ((status = (forward)) == cudaErrorMemoryAllocation) NOTED(false, may_retry = proxy_make_room())                 \
    AFTER(may_retry ? (forward) : status, note)
#define INSTEAD(forward, note)                                                                                         \
    status = NOT_TAKEN;                                                                                                \
    NOTED(false, status = (note))                                                                                      \
    if (status == NOT_TAKEN) status = (forward);

#define HOOK(symbol, per_thread, kind, name, parameters, arguments, note)                                              \
    static DriverEntry *real_##symbol;                                                                                 \
    static int hook_##symbol parameters {                                                                              \
        __attribute__((unused)) const char *called = #name, *caller = __builtin_return_address(0);                     \
        __attribute__((unused)) bool is_per_thread = per_thread;                                                       \
        int status;                                                                                                    \
        kind(((int(*) parameters)real_##symbol)arguments, note) return status;                                         \
    }
#define AS_HOOK(kind, name, version, ...) HOOK(name##version, false, kind, name, __VA_ARGS__)
#define AS_HOOKS(twin, kind, name, version, ...)                                                                       \
    AS_HOOK(kind, name, version, __VA_ARGS__) HOOK(name##version##twin, true, kind, name, __VA_ARGS__)
PROXIED_CALLS(AS_HOOK, AS_HOOKS)

typedef struct {
    const char *name, *symbol;
    DriverEntry **real, *hook;
} Hook;

#define ROW(name, symbol) {#name, #symbol, &real_##symbol, (DriverEntry *)hook_##symbol},
#define AS_ROW(kind, name, version, ...) ROW(name, name##version)
#define AS_ROWS(twin, kind, name, version, ...) ROW(name, name##version) ROW(name, name##version##twin)
static const Hook hooks[] = {PROXIED_CALLS(AS_ROW, AS_ROWS)};

static void lead_to_hook(const char *name, DriverEntry **entry) {
    for (const Hook *each = hooks; *entry && each < hooks + COUNT_OF(hooks); each++)
        if (*entry == *each->real && strcmp(each->name, name) == 0) *entry = each->hook;
}

static void find_query(void *place, void *driver, const char *symbol) {
    void *found = dlsym(driver, symbol);
    memcpy(place, (const void *)&found, sizeof found);
    gpu_has_proxy &= found != NULL;
}

/* For Python's hooks: loads the front from that path. false if the driver is too old, or is in use already. */
HEDDLE_API bool heddle_proxy_start(const char *front);
bool heddle_proxy_start(const char *front) {
    if (dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD) || !dlopen(front, RTLD_NOW)) return gpu_has_proxy;
    void *driver = dlopen(REAL_DRIVER, RTLD_NOW | RTLD_NOLOAD);
    for (size_t i = 0; i < COUNT_OF(hooks); i++) *hooks[i].real = (DriverEntry *)dlsym(driver, hooks[i].symbol);
    init_maps_expect_little_use(); /* a proof usually fills a tensor's at once */
    gpu_has_proxy = true;
#define AS_SEARCH(name, suffix, parameters) find_query((void *)&ask.name, driver, #name suffix);
    PROXY_QUERIES(AS_SEARCH)
    return gpu_has_proxy;
}

DriverEntry *heddle_proxy_entry(const char *symbol) {
    for (const Hook *each = hooks; each < hooks + COUNT_OF(hooks); each++)
        if (strcmp(each->symbol, symbol) == 0) return gpu_has_proxy && *each->real ? each->hook : *each->real;
    return NULL;
}
