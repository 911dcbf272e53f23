/* idle_driver.c - a libcuda.so.1 for tests, with memory but no processor: it runs no kernel. Each module of PTX that it
 * is given is saved in the folder IDLE_DRIVER_LOG, where `launches` says which each launch was from, or 0 for the
 * program's own code. `graphs` has a line of those numbers for each launch of a graph. It refuses allocations of more
 * than IDLE_DRIVER_MOST_BYTES. `memory` there lists each allocation's address and size, and the address alone when it
 * is freed. */
#include "api/proxy/calls.h"
#include "device/gpu/driver/driver.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { INVALID_VALUE = 1, OUT_OF_MEMORY = 2, VARIABLE_BYTES = 1 << 16, HELPERS = 1 << 20, MAX_BLOCKS = 1024 };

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

typedef struct {
    uint64_t base, bytes;
} Block;

static Block blocks[MAX_BLOCKS]; /* of device memory */

static Block *block_at(uint64_t address) {
    for (Block *block = blocks; block < blocks + MAX_BLOCKS; block++)
        if (address ? address - block->base < block->bytes : !block->bytes) return block;
    return NULL;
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

static int allocate_on_device(uint64_t *address, size_t bytes) {
    int status = allocate(address, bytes);
    if (!status) *block_at(0) = (Block){*address, bytes};
    return status;
}

static int pointer_attribute(unsigned *value, int attribute, uint64_t address) {
    if (!address || !block_at(address)) return INVALID_VALUE;
    *value = attribute == DRIVER_POINTER_MEMORY_TYPE ? DRIVER_MEMORY_DEVICE : 0;
    return 0;
}

static int release(uint64_t address) {
    Block *block = block_at(address);
    if (!block) return INVALID_VALUE;
    block->bytes = 0;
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

/* A module, or one of its functions. */
typedef struct Code {
    size_t number;
    struct Code *module;
    const char *image, *name;
} Code;

static int make_code(Code **made, Code code) { return !memcpy(*made = malloc(sizeof code), &code, sizeof code); }

static int load_own(Code **module, const char *image) { return make_code(module, (Code){.image = strdup(image)}); }

static int load_text(Code **module, const char *ptx) {
    static size_t last;
    if (strstr(ptx, ".entry heddle_move(")) return make_code(module, (Code){.number = HELPERS, .image = ""});
    char name[32];
    snprintf(name, sizeof name, "%zu.ptx", ++last);
    FILE *file = open_log(name, "w");
    fputs(ptx, file);
    make_code(module, (Code){.number = last, .image = ""});
    return fclose(file);
}

static int get_function(Code **function, Code *module, const char *name) {
    return make_code(function, (Code){module->number, module, module->image, strdup(name)});
}

static int function_name(const char **name, const Code *function) { return !(*name = function->name); }

static int function_module(Code **module, const Code *function) { return !(*module = function->module); }

/* All are pointers. A kernel has as many as its PTX says, or else IDLE_DRIVER_POINTERS. */
static int parameter(const Code *function, size_t index, size_t *offset, size_t *size) {
    char heading[256];
    snprintf(heading, sizeof heading, ".entry %s(", function->name);
    const char *next = strstr(function->image, heading), *end = next ? strchr(next, ')') : NULL;
    const char *count = next || function->number == HELPERS ? NULL : getenv("IDLE_DRIVER_POINTERS");
    for (size_t i = 0; next && i <= index; i++) next = strstr(next + 1, ".param ");
    *offset = index * (*size = sizeof(void *));
    return (next && next < end) || (count && index < strtoull(count, NULL, 10)) ? 0 : INVALID_VALUE;
}

static int get_global(uint64_t *address, size_t *bytes) { return allocate(address, *bytes = VARIABLE_BYTES); }

static int launch(const Code *function) {
    if (function->number == HELPERS) return 0;
    FILE *file = open_log("launches", "a");
    fprintf(file, "%zu\n", function->number);
    return fclose(file);
}

typedef struct {
    const Code *functions[256];
    size_t count;
} Graph;

static int make_graph(Graph **graph) { return !(*graph = calloc(1, sizeof **graph)); }

static int add_node(void **node, Graph *graph, void **after, size_t count, const DriverKernel *kernel) {
    if (count != (graph->count != 0) || (count && *after != &graph->functions[graph->count - 1])) abort();
    *node = &graph->functions[graph->count];
    graph->functions[graph->count++] = kernel->function;
    return 0;
}

static int launch_graph(const Graph *graph) {
    FILE *file = open_log("graphs", "a");
    for (size_t i = 0; i < graph->count; i++) {
        if (graph->functions[i]->number != HELPERS) fprintf(file, "%zu ", graph->functions[i]->number);
        launch(graph->functions[i]);
    }
    fputc('\n', file);
    return fclose(file);
}

static _Thread_local void *context;

static int set_context(void *given) {
    context = given;
    return 0;
}

static int get_context(void **current) {
    *current = context;
    return 0;
}

static int primary_context(void **primary) { return !(*primary = blocks); }

static int stream_flags(void *stream, unsigned *flags) {
    *flags = stream != NULL; /* each that is made is non-blocking */
    return 0;
}

/* As NVIDIA's does, it gives its own functions, whoever else has their names. */
static int find_entry(const char *name, void **entry) {
    Dl_info self;
    dladdr(blocks, &self);
    void *library = dlopen(self.dli_fname, RTLD_NOW);
    char newer[256];
    snprintf(newer, sizeof newer, "%s_v2", name);
    *entry = dlsym(library, dlsym(library, newer) ? newer : name);
    return 0;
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
    ROW("cuDevicePrimaryCtxRetain", primary_context);
    ROW("cuCtxSetCurrent", set_context);
    ROW("cuCtxGetCurrent", get_context);
    ROW("cuStreamGetFlags", stream_flags);
    ROW("cuGetProcAddress", find_entry);
    ROW("cuStreamCreateWithPriority", make_handle);
    ROW("cuEventCreate", make_handle);
    ROW("cuMemAlloc", allocate_on_device);
    ROW("cuMemFree", release);
    ROW("cuMemAllocAsync", allocate_on_device);
    ROW("cuMemHostAlloc", allocate);
    ROW("cuMemHostGetDevicePointer", same_address);
    ROW("cuPointerGetAttribute", pointer_attribute);
    ROW("cuMemGetAddressRange", refuse);
    ROW("cuFuncGetParamInfo", parameter);
    ROW("cuFuncGetName", function_name);
    ROW("cuFuncGetModule", function_module);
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
PROXY_QUERIES(AS_EXPORT)
AS_EXPORT(cuGetProcAddress, "_v2", ())
