#include "device/gpu/driver/driver.h"

#include "base/memory.h"
#include "device/gpu/driver/probe.h"
#include "os/i18n.h"

#include <dlfcn.h>
#include <string.h>

enum { STUB_LIBRARY = 34, NO_DEVICE = 100, CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76 };

#define AS_SYMBOL(name, suffix, parameters) {#name suffix, offsetof(Driver, name)},
static const struct {
    const char *name;
    size_t offset;
} symbols[] = {DRIVER_FUNCTIONS(AS_SYMBOL)};

const Driver *driver_open(Text *why_not) {
    static Driver driver;
    static bool is_open;
    if (is_open) return &driver;
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (library && dlsym(library, "heddle_driver_is_proxy")) library = dlopen(REAL_DRIVER, RTLD_NOW | RTLD_LOCAL);
    /* Under `heddle exec` that name may lead to heddle's own library, which is for the CPU. */
    if (!library || dlsym(library, "heddle_driver_is_stand_in")) {
        text_printf(why_not, _("no NVIDIA driver is installed"));
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        void *function = dlsym(library, symbols[i].name);
        if (!function) {
            text_printf(why_not, _("the NVIDIA driver is too old (it lacks %s)"), symbols[i].name);
            return NULL;
        }
        memcpy((char *)&driver + symbols[i].offset, (const void *)&function, sizeof function);
    }
    int status = driver.cuInit(0);
    if (!status) status = driver.cuDeviceGet(&driver.device, 0);
    if (status == NO_DEVICE) {
        text_printf(why_not, _("the NVIDIA driver sees no GPU"));
    } else if (status == STUB_LIBRARY) {
        text_printf(why_not, _("libcuda is the toolkit's stub, not an NVIDIA driver"));
    } else if (status) {
        const char *reason = NULL;
        driver.cuGetErrorString(status, &reason);
        text_printf(why_not, _("the NVIDIA driver does not start (%s)"), reason ? reason : _("unknown error"));
    }
    is_open = !status;
    return is_open ? &driver : NULL;
}

const char *gpu_driver_path(void) {
    Text ignored = {0};
    const Driver *driver = driver_open(&ignored);
    text_free(&ignored);
    Dl_info library;
    return driver && dladdr((void *)driver->cuInit, &library) ? library.dli_fname : NULL;
}

bool gpu_probe(GpuInfo *info, Text *why_not) {
    const Driver *driver = driver_open(why_not);
    if (!driver) return false;
    *info = (GpuInfo){0};
    driver->cuDeviceGetName(info->name, sizeof info->name, driver->device);
    driver->cuDeviceGetAttribute(&info->major, CAPABILITY_MAJOR, driver->device);
    driver->cuDeviceGetAttribute(&info->minor, CAPABILITY_MINOR, driver->device);
    driver->cuDriverGetVersion(&info->driver_version);
    return true;
}
