#include "runtime/registry.h"

#include "diag/journal.h"
#include "os/i18n.h"
#include "runtime/handles.h"
#include "runtime/runtime.h"

#include <search.h>
#include <string.h>
#include <unistd.h>

typedef struct CUmod_st Module;

/* A symbol on one device. */
typedef struct {
    Kernel kernel;
    Buffer *variable;
    bool is_shared; /* with the host, as a __managed__ variable */
} Instance;

typedef struct {
    const void *host_address; /* first: the key */
    Module *module;
    const char *symbol;
    bool is_kernel, is_managed;
    Instance *instances; /* by device, once one is needed */
} Symbol;

struct CUmod_st {
    const void *image;
    bool is_skipped; /* code for a GPU, in a process that runs on the CPU */
    void *loaded[MAX_DEVICES];
    VEC(Symbol *) symbols;
};

/* What compilers hand to __cudaRegisterFatBinary. */
typedef struct {
    uint32_t magic, version;
    const void *image;
} ImageWrapper;

static const uint32_t nvidia_image_magic = 0xBA55ED50;

static VEC(Module *) modules;           /* that compilers registered */
static Handles requested;               /* that the program loaded */
static VEC(ByteRange) managed_sections; /* addresses; see heddle/api/managed.h */
static void *symbols;                   /* a tsearch tree */

static int compare_symbols(const void *a, const void *b) {
    uintptr_t first = (uintptr_t)((const Symbol *)a)->host_address;
    uintptr_t second = (uintptr_t)((const Symbol *)b)->host_address;
    return (first > second) - (first < second);
}

static Symbol *find_symbol(const void *host_address) {
    Symbol *const *node = (Symbol *const *)tfind((const void *)&host_address, &symbols, compare_symbols);
    return node ? *node : NULL;
}

/* One without a host address is known by its own. */
static void add_symbol(Symbol added) {
    Symbol *symbol = xcalloc(1, sizeof *symbol);
    *symbol = added;
    if (!symbol->host_address) symbol->host_address = symbol;
    runtime_lock();
    VEC_ADD(symbol->module->symbols, symbol);
    Symbol **node = (Symbol **)tsearch(symbol, &symbols, compare_symbols);
    if (!node) out_of_memory();
    if (!(*node)->module->image) *node = symbol; /* the address was that of a library since unloaded */
    runtime_unlock();
}

static bool is_in_managed_section(const Symbol *symbol) {
    uint64_t address = (uintptr_t)symbol->host_address;
    FOR_EACH (section, managed_sections)
        if (address >= section->begin && address < section->end) return true;
    return false;
}

static Instance *instance_of(Symbol *symbol) {
    if (!symbol->instances) symbol->instances = xcalloc((size_t)runtime.device_count, sizeof *symbol->instances);
    return &symbol->instances[api_thread.device];
}

static void *loaded(const Module *module) { return module->loaded[api_thread.device]; }

/* Objects built with -rdc enrol in one module, one after another, so this may run again. */
static cudaError_t share_managed_variables(Module *module) {
    cudaError_t status = cudaSuccess;
    FOR_EACH (symbol, module->symbols) {
        if (status || !is_in_managed_section(*symbol) || instance_of(*symbol)->is_shared) continue;
        instance_of(*symbol)->is_shared = true;
        status = runtime.device->share_variable(loaded(module), (*symbol)->symbol, (uintptr_t)(*symbol)->host_address);
        Buffer *variable = buffer_find_whole((uintptr_t)(*symbol)->host_address, &(uint64_t){0});
        if (variable && !variable->watch.area)
            runtime_notify((ProgramEvent){.kind = EVENT_ALLOCATED, .buffer = variable});
    }
    return status;
}

static cudaError_t load(Module *module) {
    if (loaded(module)) return cudaSuccess;
    if (module->is_skipped)
        return api_explain(cudaErrorNoKernelImageForDevice,
                           _("the kernel was compiled for a GPU; on the CPU, heddle runs only those that it compiled"));
    if (!module->image)
        return handles_hold(&requested, module) ? cudaErrorInvalidResourceHandle : cudaErrorCudartUnloading;
    Text why_not = {0};
    cudaError_t status = runtime.device->load_module(&module->loaded[api_thread.device], module->image, &why_not);
    if (why_not.length) runtime_cannot_run("%s", why_not.data);
    return status ? status : share_managed_variables(module);
}

cudaError_t registry_kernel(Kernel **kernel, const void *host_function) {
    Symbol *symbol = find_symbol(host_function);
    if (!symbol || !symbol->is_kernel)
        return host_function ? cudaErrorInvalidResourceHandle : cudaErrorInvalidDeviceFunction;
    *kernel = &instance_of(symbol)->kernel;
    if ((*kernel)->handle) return cudaSuccess;
    Kernel found = {.symbol = symbol->symbol};
    cudaError_t status = load(symbol->module);
    if (!status)
        status = runtime.device->find_kernel(&found.handle, &found.traits, loaded(symbol->module), symbol->symbol);
    if (!status) status = runtime.device->kernel_attributes(&found.attributes, found.handle);
    if (!status) **kernel = found;
    return status;
}

static cudaError_t resolve_variable(Buffer **variable, Symbol *symbol) {
    Instance *instance = instance_of(symbol);
    cudaError_t status = load(symbol->module);
    if (!status && !instance->variable)
        status = runtime.device->find_variable(&instance->variable, loaded(symbol->module), symbol->symbol);
    *variable = instance->variable;
    return status;
}

cudaError_t registry_variable(Buffer **variable, const void *host_variable) {
    Symbol *symbol = find_symbol(host_variable);
    if (!symbol) { /* a __managed__ variable's address is that of its memory */
        *variable = buffer_of(allocation_find((uintptr_t)host_variable));
        bool is_managed = *variable && (*variable)->allocation.kind == MEMORY_MANAGED && !(*variable)->made.name;
        return is_managed ? cudaSuccess : cudaErrorInvalidSymbol;
    }
    *variable = NULL;
    return symbol->is_kernel ? cudaErrorInvalidSymbol : resolve_variable(variable, symbol);
}

Module *registry_adopt(void *handle) {
    Module *made = xcalloc(1, sizeof *made);
    made->loaded[api_thread.device] = handle;
    handles_add(&requested, made);
    return made;
}

cudaError_t registry_load(Module **made, const void *image, Text *why_not) {
    void *handle;
    cudaError_t status = runtime.device->load_module(&handle, image, why_not);
    if (status) return status;
    if (runtime.device->is_valid_module && !runtime.device->is_valid_module(handle, why_not))
        return cudaErrorInvalidPtx;
    *made = registry_adopt(handle);
    return cudaSuccess;
}

void registry_share(Module *module, const char *image) { module->image = xstrdup(image); }

static bool is_in_graph(const Module *module) {
    FOR_EACH (symbol, module->symbols)
        for (int device = 0; (*symbol)->instances && device < runtime.device_count; device++)
            if ((*symbol)->instances[device].kernel.is_in_graph) return true;
    return false;
}

/* Its records stay, so that a stale handle is never taken for a new one. */
cudaError_t registry_unload(Module *module) {
    if (!handles_hold(&requested, module)) return cudaErrorInvalidResourceHandle;
    handles_remove(&requested, module);
    free((void *)module->image);
    module->image = NULL;
    FOR_EACH (symbol, module->symbols) tdelete(*symbol, &symbols, compare_symbols);
    if (!runtime.device->unload_module || is_in_graph(module)) return cudaSuccess;
    for (int device = 0; device < runtime.device_count; device++)
        if (module->loaded[device]) runtime.device->unload_module(module->loaded[device]);
    return cudaSuccess;
}

cudaError_t registry_name(const void **address, Module *module, const char *name, bool is_kernel) {
    if (!handles_hold(&requested, module)) return cudaErrorInvalidResourceHandle;
    if (!name) return cudaErrorInvalidValue;
    *address = NULL;
    FOR_EACH (symbol, module->symbols)
        if ((*symbol)->is_kernel == is_kernel && strcmp((*symbol)->symbol, name) == 0) *address = *symbol;
    if (!*address) {
        add_symbol((Symbol){.module = module, .symbol = xstrdup(name), .is_kernel = is_kernel});
        *address = VEC_LAST(module->symbols);
    }
    cudaError_t status =
        is_kernel ? registry_kernel(&(Kernel *){0}, *address) : registry_variable(&(Buffer *){0}, *address);
    return status == cudaErrorInvalidDeviceFunction || status == cudaErrorInvalidSymbol ? cudaErrorSymbolNotFound
                                                                                        : status;
}

cudaError_t registry_module_of(Module **module, const void *kernel) {
    const Symbol *symbol = find_symbol(kernel);
    return symbol && symbol->is_kernel ? ANSWER(module, symbol->module) : cudaErrorInvalidResourceHandle;
}

cudaError_t registry_kernel_symbol(const char **symbol, Module *module, size_t index) {
    if (!handles_hold(&requested, module)) return cudaErrorInvalidResourceHandle;
    if (!runtime.device->kernel_symbol) return api_lacks(_("heddle lists a module's kernels only on the CPU"));
    cudaError_t status = load(module);
    return status ? status : ANSWER(symbol, runtime.device->kernel_symbol(loaded(module), index));
}

void registry_reset(void) {
    FOR_EACH (module, modules) {
        if (!loaded(*module)) continue;
        (*module)->loaded[api_thread.device] = runtime.device->reset_module(loaded(*module));
        FOR_EACH (symbol, (*module)->symbols) {
            instance_of(*symbol)->kernel.handle = NULL;
            instance_of(*symbol)->variable = NULL;
        }
    }
}

static cudaError_t bind_managed_variables(Module *module) {
    FOR_EACH (entry, module->symbols) {
        Symbol *symbol = *entry;
        if (!symbol->is_managed) continue;
        Buffer *variable;
        cudaError_t status = resolve_variable(&variable, symbol);
        if (status) return status;
        variable->allocation.kind = MEMORY_MANAGED;
        *(void **)symbol->host_address = as_pointer(variable->allocation.base);
    }
    return cudaSuccess;
}

void heddle_note_managed_section(const char *begin, const char *end) {
    runtime_lock();
    VEC_ADD(managed_sections, (ByteRange){(uintptr_t)begin, (uintptr_t)end});
    ByteRange section = VEC_LAST(managed_sections);
    runtime_notify(
        (ProgramEvent){.kind = EVENT_MODULE_LOADED, .address = section.begin, .bytes = section.end - section.begin});
    runtime_unlock();
}

/* What compilers call from each object's constructor. Where a definition has fewer parameters than its callers pass,
 * the rest say nothing that the module does not. */
HEDDLE_API Module *__cudaRegisterFatBinary(const ImageWrapper *wrapper);
HEDDLE_API void __cudaRegisterFatBinaryEnd(Module *module);
HEDDLE_API void __cudaUnregisterFatBinary(Module *module);
HEDDLE_API void __cudaRegisterFunction(Module *module, const void *host_function, const char *unused, const char *name);
HEDDLE_API void __cudaRegisterVar(Module *module, const void *host_variable, const char *unused, const char *name);
HEDDLE_API void __cudaRegisterManagedVar(Module *module, void **host_pointer, const char *unused, const char *name);
HEDDLE_API void __cudaRegisterTexture(Module *module, const void *reference, const char *unused, const char *name);
HEDDLE_API void __cudaRegisterSurface(Module *module, const void *reference, const char *unused, const char *name);
HEDDLE_API char __cudaInitModule(Module *module);

Module *__cudaRegisterFatBinary(const ImageWrapper *wrapper) {
    Module *module = xcalloc(1, sizeof *module);
    bool is_nvidias = strncmp(wrapper->image, (const char *)&nvidia_image_magic, sizeof nvidia_image_magic) == 0;
    module->is_skipped = is_nvidias && runtime.skips_gpu_code;
    if (module->is_skipped) return module;
    module->image = runtime.parts.module_image(wrapper->image);
    DeviceChoice built_for = is_nvidias ? DEVICE_GPU : DEVICE_CPU;
    runtime_lock();
    DeviceChoice so_far = runtime.device ? runtime.device->kind : runtime.built_for;
    if (so_far != DEVICE_AUTO && so_far != built_for)
        runtime_cannot_run(
            _("this program mixes code for the CPU with code for the GPU; build all of it for one device"));
    if (so_far == DEVICE_AUTO && is_nvidias) journal_add("built-for-gpu", json_true()); /* it may never start one */
    runtime.built_for = built_for;
    VEC_ADD(modules, module);
    runtime_unlock();
    return module;
}

void __cudaRegisterFatBinaryEnd(Module *module) {
    bool has_managed = false; /* the host may read these before any call, so their module cannot wait */
    runtime_lock();
    FOR_EACH (symbol, module->symbols) has_managed |= is_in_managed_section(*symbol);
    runtime_unlock();
    if (has_managed && API(loaded(module) ? share_managed_variables(module) : load(module)))
        runtime_cannot_run(_("cannot set up the program's __managed__ variables"));
}

void __cudaUnregisterFatBinary(Module *module) {
    if (module->is_skipped || (runtime.process && runtime.process != getpid())) return;
    /* The object may be about to leave memory, with the host functions and variables that queued work uses. */
    if (runtime.process && runtime.device->settle) runtime.device->settle();
    runtime_lock();
    module->image = NULL;
    FOR_EACH (symbol, module->symbols)
        runtime_notify((ProgramEvent){.kind = EVENT_MODULE_UNLOADED, .address = (uintptr_t)(*symbol)->host_address});
    runtime_unlock();
}

void __cudaRegisterFunction(Module *module, const void *host_function, const char *unused, const char *name) {
    (void)unused;
    add_symbol((Symbol){.host_address = host_function, .module = module, .symbol = name, .is_kernel = true});
}

void __cudaRegisterVar(Module *module, const void *host_variable, const char *unused, const char *name) {
    (void)unused;
    add_symbol((Symbol){.host_address = host_variable, .module = module, .symbol = name});
}

void __cudaRegisterTexture(Module *module, const void *reference, const char *unused, const char *name) {
    __cudaRegisterVar(module, reference, unused, name);
}

void __cudaRegisterSurface(Module *module, const void *reference, const char *unused, const char *name) {
    __cudaRegisterVar(module, reference, unused, name);
}

void __cudaRegisterManagedVar(Module *module, void **host_pointer, const char *unused, const char *name) {
    (void)unused;
    add_symbol(
        (Symbol){.host_address = (const void *)host_pointer, .module = module, .symbol = name, .is_managed = true});
}

char __cudaInitModule(Module *module) { return (char)(API(bind_managed_variables(module)) == cudaSuccess); }
