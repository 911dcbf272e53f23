/* front.c - a libcuda.so.1 that leads each call of calls.h to its hook. */
#include "api/proxy/calls.h"
#include "device/gpu/driver/driver.h"

#include <dlfcn.h>

HEDDLE_API const char heddle_driver_is_proxy;
const char heddle_driver_is_proxy = 1;

/* The loader remembers each name that a file was found by. So this one, too, will lead here from anywhere. */
__attribute__((constructor)) static void take_other_name(void) {
    void *self = dlopen(DRIVER_LINK_NAME, RTLD_NOW | RTLD_NOLOAD);
    if (self) dlclose(self);
}

#define EXPORT(function, symbol)                                                                                       \
    __attribute__((used)) static DriverEntry *find_##function(void) { return heddle_proxy_entry(symbol); }             \
    __attribute__((visibility("default"), ifunc("find_" #function))) void export_##function(void) __asm__(symbol);
#define AS_EXPORT(kind, name, version, ...) EXPORT(name##version, #name #version)
#define AS_EXPORTS(twin, kind, name, version, ...)                                                                     \
    AS_EXPORT(kind, name, version) EXPORT(name##version##twin, #name #version #twin)
PROXIED_CALLS(AS_EXPORT, AS_EXPORTS)
