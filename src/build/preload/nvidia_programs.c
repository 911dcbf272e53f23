/* nvidia_programs.c - tells the supervisor of kernels that go to NVIDIA's own runtime, in a process that never loads
 * heddle's. It is part of the preloaded library, so it writes to the journal by itself. */
#include "os/fatbin.h"
#include "os/journal_address.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void tell(const char *path, bool is_program) {
    JournalAddress address;
    int journal = journal_address_find(&address) ? journal_address_open(&address) : -1;
    if (journal < 0) return;
    char name[NAME_MAX + 1], line[2 * NAME_MAX];
    snprintf(name, sizeof name, "%s", basename(path));
    for (unsigned char *c = (unsigned char *)name; *c; c++)
        if (*c < ' ' || *c > '~' || *c == '"' || *c == '\\') *c = '?';
    int length = snprintf(line, sizeof line, "[\"foreign\",{\"name\":\"%s\",\"is_program\":%s}]\n", name,
                          is_program ? "true" : "false");
    ssize_t written = write(journal, line, (size_t)length);
    (void)written;
    close(journal);
}

static int is_named(struct dl_phdr_info *object, size_t size, void *prefix) {
    (void)size;
    return strncmp(basename(object->dlpi_name), prefix, strlen(prefix)) == 0;
}

static int tell_of_library(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)unused;
    bool has_kernels = !is_named(object, size, "libcuda.so") && file_has_fatbin(object->dlpi_name);
    if (has_kernels) tell(object->dlpi_name, false);
    return has_kernels;
}

static bool has_heddles_runtime(void) {
    void *runtime = dlopen("libheddle.so", RTLD_LAZY | RTLD_NOLOAD);
    return runtime && dlclose(runtime) == 0;
}

__attribute__((constructor)) static void look_at_program(void) {
    int error = errno;
    if (file_has_fatbin("/proc/self/exe") && !has_heddles_runtime()) tell(program_invocation_name, true);
    errno = error;
}

/* heddle's commands and nvcc's helper start the driver only to ask what the GPU is. */
static bool uses_driver(void) {
    enum { NOT_INITIALISED = 3 };
    char path[PATH_MAX] = "";
    if (readlink("/proc/self/exe", path, sizeof path - 1) < 0) return false;
    const char *name = basename(path);
    if (!strcmp(name, "heddle") || strstr(path, "/libexec/heddle/") || !strcmp(name, "__nvcc_device_query"))
        return false;
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    int (*count_devices)(int *) = driver ? (int (*)(int *))dlsym(driver, "cuDeviceGetCount") : NULL;
    return count_devices && count_devices(&(int){0}) != NOT_INITIALISED;
}

/* A library that was loaded has done nothing on a GPU unless the driver was loaded too. */
__attribute__((destructor)) static void look_at_libraries(void) {
    if (!dl_iterate_phdr(is_named, "libcuda.so") || has_heddles_runtime()) return;
    if (!dl_iterate_phdr(tell_of_library, NULL) && uses_driver()) tell(program_invocation_name, false);
}
