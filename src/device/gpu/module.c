/* module.c - the program's code on a GPU. The driver loads it untouched; with checks, heddle also reads its PTX. */
#include "device/gpu/gpu.h"
#include "device/gpu/image.h"
#include "device/gpu/names.h"
#include "diag/suppression.h"
#include "ir/passes.h"
#include "os/i18n.h"
#include "ptx/parse.h"

#include <string.h>

/* CUfunction_attribute */
enum {
    MAX_THREADS_PER_BLOCK,
    SHARED_BYTES,
    CONST_BYTES,
    LOCAL_BYTES,
    REGISTERS,
    PTX_VERSION,
    BINARY_VERSION,
    CACHE_MODE,
    MAX_DYNAMIC_SHARED,
    CARVEOUT,
    FUNCTION_ATTRIBUTES
};
enum { NOT_FOUND = 500 };

typedef struct {
    void *handle;
    LoadedModule loaded; /* without IR if its kernels run unchecked */
    const char *why_unchecked;
} GpuModule;

static Buffer *record_variable(uint64_t base, size_t size, MemoryKind kind, const char *name) {
    Buffer *buffer = buffer_of(allocation_find(base));
    if (buffer && !buffer->freed && buffer->allocation.base == base) return buffer;
    if (gpu_memory_type(base) == cudaMemoryTypeManaged) gpu_note_managed_memory();
    buffer = buffer_new(kind, size, (CallSite){0});
    buffer->allocation.base = base;
    buffer->allocation.name = name;
    buffer->device = gpu_client->current_device();
    buffer_publish(buffer);
    return buffer;
}

/* The driver gives no function's address, but a table of virtual functions holds some. */
static void learn_function_addresses(const Module *ir, const Variable *variable, uint64_t base, uint64_t *functions) {
    for (size_t at = 0; at + sizeof(uint64_t) <= variable->initial.count; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, variable->initial.items + at, sizeof word);
        if (word - FUNCTION_WINDOW < ir->functions.count)
            gpu_machine.download(&functions[word - FUNCTION_WINDOW], base + at, sizeof word);
    }
}

static void find_addresses(GpuModule *module) {
    Module *ir = module->loaded.ir;
    uint64_t *variables = xcalloc(ir->variables.count + 1, sizeof *variables),
             *functions = xcalloc(ir->functions.count + 1, sizeof *functions);
    for (size_t i = 0; i < ir->variables.count; i++) {
        Variable *variable = &ir->variables.items[i];
        size_t size = 0;
        if (!(variable->space & (SPACE_GLOBAL | SPACE_CONST)) ||
            cu->cuModuleGetGlobal(&variables[i], &size, module->handle, variable->symbol))
            continue;
        name_variable(ir, variable);
        record_variable(variables[i], size, variable->space == SPACE_CONST ? MEMORY_CONSTANT : MEMORY_VARIABLE,
                        variable->name);
        learn_function_addresses(ir, variable, variables[i], functions);
    }
    module->loaded.variables = variables;
    module->loaded.functions = functions;
}

const char *gpu_ptx_in(const void *image) {
    int major = 0, minor = 0;
    cu->cuDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, current_gpu()->handle);
    cu->cuDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, current_gpu()->handle);
    return image_ptx(image, (unsigned)(10 * major + minor));
}

static void read_ptx(GpuModule *module, const void *image) {
    const char *ptx = gpu_ptx_in(image);
    Text error = {0};
    Module *ir = module->loaded.ir = ptx ? ptx_parse(ptx, &error) : NULL;
    if (ptx && !ir) module->why_unchecked = format_string(_("whose PTX heddle cannot read (%s)"), text_string(&error));
    text_free(&error);
    if (!ir) return;
    FOR_EACH (file, ir->files)
        if (*file) suppression_note_source(*file);
    FOR_EACH (function, ir->functions)
        if (function->is_defined && !function->problem) split_depot(ir, function);
    find_addresses(module);
}

void *gpu_adopt_module(void *handle, const void *image) {
    GpuModule *made = xcalloc(1, sizeof *made);
    *made = (GpuModule){.handle = handle, .why_unchecked = _("which has no PTX")};
    if (gpu_client->settings->checks) read_ptx(made, image);
    return made;
}

cudaError_t gpu_load_module(void **module, const void *image, Text *why_not) {
    (void)why_not;
    void *handle = NULL;
    int status = cu->cuModuleLoadData(&handle, image);
    if (!status) *module = gpu_adopt_module(handle, image);
    return status;
}

cudaError_t gpu_find_variable(Buffer **variable, void *module, const char *symbol) {
    uint64_t base = 0;
    size_t size = 0;
    int status = cu->cuModuleGetGlobal(&base, &size, ((GpuModule *)module)->handle, symbol);
    if (status) return status == NOT_FOUND ? cudaErrorInvalidSymbol : status;
    *variable = record_variable(base, size, MEMORY_VARIABLE, starts_with(symbol, "_Z") ? NULL : symbol);
    return cudaSuccess;
}

static void describe_guarded(GpuKernel *kernel, GpuModule *module, Function *function) {
    if (function->name == function->symbol) name_kernel(module->loaded.ir, function);
    ArgumentSlot *slots = xcalloc(function->parameters.count + 1, sizeof *slots);
    for (size_t i = 0; i < function->parameters.count; i++)
        slots[i] = (ArgumentSlot){function->parameters.items[i].offset, function->parameters.items[i].size};
    kernel->guarded = guarded_kernel_new(&module->loaded, function);
    kernel->traits = (KernelTraits){.name = function->name,
                                    .function = function,
                                    .arguments = slots,
                                    .argument_count = (uint32_t)function->parameters.count,
                                    .argument_bytes = function->argument_bytes,
                                    .is_library_kernel = kernel->guarded->is_library_kernel};
}

cudaError_t gpu_find_kernel(void **kernel, const KernelTraits **traits, void *module, const char *symbol) {
    GpuModule *owner = module;
    int status = cu->cuModuleGetFunction(kernel, owner->handle, symbol);
    if (status) return status == NOT_FOUND ? cudaErrorInvalidDeviceFunction : status;
    Function *function = owner->loaded.ir ? module_function(owner->loaded.ir, symbol) : NULL;
    GpuKernel *made = xcalloc(1, sizeof *made);
    made->why_unchecked = owner->why_unchecked;
    if (function && function->is_kernel && function->is_defined)
        describe_guarded(made, owner, function);
    else
        made->traits.name = kernel_source_name(symbol); /* the driver lays out the arguments */
    *traits = &made->traits;
    return cudaSuccess;
}

cudaError_t gpu_kernel_attributes(cudaFuncAttributes *attributes, void *kernel) {
    int values[FUNCTION_ATTRIBUTES];
    for (int which = 0; which < FUNCTION_ATTRIBUTES; which++) {
        int status = cu->cuFuncGetAttribute(&values[which], which, kernel);
        if (status) return status;
    }
    *attributes = (cudaFuncAttributes){
        .sharedSizeBytes = (size_t)values[SHARED_BYTES],
        .constSizeBytes = (size_t)values[CONST_BYTES],
        .localSizeBytes = (size_t)values[LOCAL_BYTES],
        .maxThreadsPerBlock = values[MAX_THREADS_PER_BLOCK],
        .numRegs = values[REGISTERS],
        .ptxVersion = values[PTX_VERSION],
        .binaryVersion = values[BINARY_VERSION],
        .cacheModeCA = values[CACHE_MODE],
        .maxDynamicSharedSizeBytes = values[MAX_DYNAMIC_SHARED],
        .preferredShmemCarveout = values[CARVEOUT],
    };
    return cudaSuccess;
}
