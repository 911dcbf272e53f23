/* idle_driver.c - a libcuda.so.1 for tests, with memory but no processor: it runs no kernel. Each module of PTX that it
 * is given is saved in the folder IDLE_DRIVER_LOG, where `launches` says which each launch was from, or 0 for the
 * program's own code. `graphs` has a line of those numbers for each launch of a graph. It refuses allocations of more
 * than IDLE_DRIVER_MOST_BYTES. `memory` there lists each allocation's address and size, and the address alone when it
 * is freed. */
#include "device/gpu/driver/driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { INVALID_VALUE = 1, OUT_OF_MEMORY = 2, VARIABLE_BYTES = 1 << 16, HELPERS = 1 << 20 };

static FILE *open_log(const char *name, const char *mode) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", getenv("IDLE_DRIVER_LOG"), name);
    FILE *file = fopen(path, mode);
    if (!file) abort();
    return file;
}

static void *at(uint64_t address) { return (void *)(uintptr_t)address; }

static int succeed(void) { return 0; }

static int refuse(void) { return INVALID_VALUE; }

static int count_one(int *count) { return !(*count = 1); }

static int get_device(int *device) { return *device = 0; }

static int get_name(char *name) { return !strcpy(name, "idle"); }

static int make_handle(uintptr_t *handle) {
    static uintptr_t last = 1 << 20;
    return !(*handle = last += 8);
}

static int device_attribute(int *value, int attribute) {
    enum { PROCESSORS = 16, MAJOR = 75, MINOR = 76 };
    *value = attribute == PROCESSORS ? 132 : attribute == MAJOR ? 9 : attribute == MINOR ? 0 : 1024;
    return 0;
}

static int function_attribute(int *value, int attribute) {
    enum { MAX_THREADS = 0, PTX_VERSION = 5, BINARY_VERSION, MAX_DYNAMIC_SHARED = 8, COUNT };
    static const int values[COUNT] = {
        [MAX_THREADS] = 1024, [PTX_VERSION] = 90, [BINARY_VERSION] = 90, [MAX_DYNAMIC_SHARED] = 48 << 10};
    *value = attribute < COUNT ? values[attribute] : 0;
    return 0;
}

static int allocate(uint64_t *address, size_t bytes) {
    const char *most = getenv("IDLE_DRIVER_MOST_BYTES");
    if (most && bytes > strtoull(most, NULL, 10)) return OUT_OF_MEMORY;
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    *address = (uintptr_t)memory;
    if (memory == MAP_FAILED) return OUT_OF_MEMORY;
    FILE *file = open_log("memory", "a");
    fprintf(file, "%zu %zu\n", (size_t)*address, bytes);
    return fclose(file);
}

static int release(uint64_t address) {
    FILE *file = open_log("memory", "a");
    fprintf(file, "%zu\n", (size_t)address);
    return fclose(file);
}

static int same_address(uint64_t *address, uint64_t pointer) { return !(*address = pointer); }

static int copy(uint64_t to, uint64_t from, size_t bytes) { return !memcpy(at(to), at(from), bytes); }

static int set(uint64_t address, unsigned char byte, size_t count) { return !memset(at(address), byte, count); }

static int write_word(void *stream, uint64_t address, uint32_t value) {
    (void)stream;
    return !memcpy(at(address), &value, sizeof value);
}

static int load_own(uintptr_t *module) { return !(*module = 1); }

static int load_text(uintptr_t *module, const char *ptx) {
    static uintptr_t last;
    if (strstr(ptx, ".entry heddle_move(")) return !(*module = HELPERS);
    char name[32];
    snprintf(name, sizeof name, "%zu.ptx", (size_t)++last);
    FILE *file = open_log(name, "w");
    fputs(ptx, file);
    *module = last + 1;
    return fclose(file);
}

static int get_function(uintptr_t *function, uintptr_t module) { return !(*function = module); }

static int get_global(uint64_t *address, size_t *bytes) { return allocate(address, *bytes = VARIABLE_BYTES); }

/* It says that the program's kernels take IDLE_DRIVER_POINTERS pointers. */
static int find_parameter(uintptr_t function, size_t index, size_t *offset, size_t *size) {
    const char *count = getenv("IDLE_DRIVER_POINTERS");
    if (!count || function == HELPERS || index >= strtoull(count, NULL, 10)) return INVALID_VALUE;
    *offset = index * (*size = sizeof(void *));
    return 0;
}

static int launch(uintptr_t function) {
    if (function == HELPERS) return 0;
    FILE *file = open_log("launches", "a");
    fprintf(file, "%zu\n", (size_t)function - 1);
    return fclose(file);
}

typedef struct {
    uintptr_t functions[256];
    size_t count;
} Graph;

static int make_graph(Graph **graph) { return !(*graph = calloc(1, sizeof **graph)); }

static int add_node(void **node, Graph *graph, void **after, size_t count, const DriverKernel *kernel) {
    if (count != (graph->count != 0) || (count && *after != &graph->functions[graph->count - 1])) abort();
    *node = &graph->functions[graph->count];
    graph->functions[graph->count++] = (uintptr_t)kernel->function;
    return 0;
}

static int launch_graph(const Graph *graph) {
    FILE *file = open_log("graphs", "a");
    for (size_t i = 0; i < graph->count; i++) {
        if (graph->functions[i] != HELPERS) fprintf(file, "%zu ", (size_t)graph->functions[i] - 1);
        launch(graph->functions[i]);
    }
    fputc('\n', file);
    return fclose(file);
}

typedef void Entry(void);

/* Each takes only as many of its arguments as it needs. */
static Entry *choose(const char *name) {
#define ROW(name, function)                                                                                            \
    if (strcmp(name, wanted) == 0) return (Entry *)(function)
    const char *wanted = name;
    ROW("cuDeviceGetCount", count_one);
    ROW("cuDeviceGet", get_device);
    ROW("cuDeviceGetName", get_name);
    ROW("cuDeviceGetAttribute", device_attribute);
    ROW("cuDevicePrimaryCtxRetain", make_handle);
    ROW("cuStreamCreateWithPriority", make_handle);
    ROW("cuEventCreate", make_handle);
    ROW("cuMemAlloc", allocate);
    ROW("cuMemFree", release);
    ROW("cuMemAllocAsync", allocate);
    ROW("cuMemHostAlloc", allocate);
    ROW("cuMemHostGetDevicePointer", same_address);
    ROW("cuPointerGetAttribute", refuse);
    ROW("cuFuncGetParamInfo", find_parameter);
    ROW("cuMemcpy", copy);
    ROW("cuMemcpyAsync", copy);
    ROW("cuMemcpyHtoDAsync", copy);
    ROW("cuMemcpyDtoHAsync", copy);
    ROW("cuMemsetD8Async", set);
    ROW("cuStreamWriteValue32", write_word);
    ROW("cuModuleLoadData", load_own);
    ROW("cuModuleLoadDataEx", load_text);
    ROW("cuModuleGetFunction", get_function);
    ROW("cuModuleGetGlobal", get_global);
    ROW("cuFuncGetAttribute", function_attribute);
    ROW("cuOccupancyMaxActiveBlocksPerMultiprocessor", count_one);
    ROW("cuLaunchKernel", launch);
    ROW("cuGraphCreate", make_graph);
    ROW("cuGraphAddKernelNode", add_node);
    ROW("cuGraphInstantiateWithFlags", same_address);
    ROW("cuGraphLaunch", launch_graph);
    return (Entry *)succeed;
}

#define AS_EXPORT(name, suffix, parameters)                                                                            \
    __attribute__((used)) static Entry *choose_##name(void) { return choose(#name); }                                  \
    __attribute__((visibility("default"), ifunc("choose_" #name))) void export_##name(void) __asm__(#name suffix);
DRIVER_FUNCTIONS(AS_EXPORT)
