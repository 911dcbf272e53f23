#include "device/cpu/gpu_emulation.h"

#include "check/gpu/gpu_checker.h"
#include "core/buffer.h"
#include "device/cpu/address_space.h"
#include "device/cpu/kernel.h"
#include "os/system.h"
#include "ptx/parse.h"

#include <string.h>

enum { PROCESSORS = 132 }; /* the scheduler keeps as many blocks as an H100 */

typedef struct {
    CpuKernel *kernel;
    const Launch *launch;
    LaunchResult *result;
} Job;

typedef struct {
    const CpuModule *module;
    LoadedModule loaded;
    GuardedKernel **kernels; /* by function index */
} EmulatedModule;

static Buffers owned;

bool gpu_emulation_is_asked(void) {
    static int is_asked = -1;
    if (is_asked < 0) is_asked = switch_is_on("HEDDLE_GPU_CHECKS");
    return is_asked;
}

/* As on a GPU, it is in no table of allocations. */
static uint64_t allocate(uint64_t bytes) {
    Buffer *buffer = buffer_new(MEMORY_DEVICE, bytes, (CallSite){0});
    if (!address_space_place(buffer)) {
        buffer_discard(buffer);
        return 0;
    }
    VEC_ADD(owned, buffer);
    return buffer->allocation.base;
}

static void release(uint64_t address) {
    for (size_t i = owned.count; i--;) {
        if (owned.items[i]->allocation.base != address) continue;
        address_space_release(owned.items[i]);
        owned.items[i] = owned.items[--owned.count];
    }
}

static void clear(uint64_t address, size_t bytes) { memset(device_bytes(address), 0, bytes); }

static void *map(size_t bytes, uint64_t *address) {
    *address = allocate(bytes);
    return *address ? memset(device_bytes(*address), 0, bytes) : NULL;
}

static void upload(uint64_t to, const void *from, size_t bytes) { memcpy(device_bytes(to), from, bytes); }

static bool download(void *to, uint64_t from, size_t bytes) { return memcpy(to, device_bytes(from), bytes); }

static void survey(uint64_t to, uint64_t from, size_t runs) {
    const uint8_t *bits = device_bytes(from);
    for (size_t i = 0; i < runs; i++, bits += SURVEYED_BYTES)
        device_bytes(to)[i] = bits[0] == UINT8_MAX && memcmp(bits, bits + 1, SURVEYED_BYTES - 1) == 0;
}

static bool is_untracked(uint64_t address) {
    (void)address;
    return false;
}

static unsigned processors(void) { return PROCESSORS; }

static void *load(const char *ptx, const char *symbol, const Addresses *variables, Text *error) {
    CpuModule *module = cpu_module_load(ptx, error);
    if (module && variables->count)
        upload(cpu_module_variable(module, "heddle_variables")->base, variables->items,
               variables->count * sizeof *variables->items);
    return module ? cpu_module_kernel(module, symbol) : NULL;
}

static bool widen_stack(bool may_wait) {
    (void)may_wait;
    return true;
}

static unsigned occupancy(void *job) {
    (void)job;
    return 0;
}

static void copy(void *stream, uint64_t to, uint64_t from, uint64_t bytes) {
    (void)stream;
    upload(to, device_bytes(from), bytes);
}

static void move(void *stream, const Move *moves, size_t count) {
    for (const Move *each = moves; each < moves + count; each++) {
        if (each->from)
            copy(stream, each->to, each->from, each->bytes);
        else
            clear(each->to, each->bytes);
    }
}

static int start(void *job, void *code, void *context) {
    const Job *given = job;
    CpuKernel *kernel = code ? code : given->kernel;
    Launch launch = *given->launch;
    uint8_t *arguments = xcalloc(kernel->traits.argument_bytes + 1, 1);
    memcpy(arguments, launch.arguments, given->kernel->traits.argument_bytes);
    ArgumentSlot last = code ? kernel->traits.arguments[kernel->traits.argument_count - 1] : (ArgumentSlot){0};
    if (code) memcpy(arguments + last.offset, context, last.size);
    launch.arguments = arguments;
    launch.checks = 0;
    cpu_kernel_run(kernel, &launch, given->result);
    free(arguments);
    return 0;
}

static void raise_signal(void *stream, uint64_t word) {
    (void)stream;
    upload(word, &(uint32_t){1}, sizeof(uint32_t));
}

static bool never(void) { return false; }

static void finish(void *job, LaunchResult *result) {
    (void)job;
    result->printed_elsewhere = false; /* here the result has the text */
}

static const Machine machine = {
    .allocate = allocate,
    .release = release,
    .map = map,
    .upload = upload,
    .clear = clear,
    .download = download,
    .survey = survey,
    .is_untracked = is_untracked,
    .processors = processors,
    .load = load,
    .widen_stack = widen_stack,
    .occupancy = occupancy,
    .copy = copy,
    .start = start,
    .signal = raise_signal,
    .move = move,
    .has_failed = never,
    .may_be_held_up = never,
    .finish = finish,
};

/* The CPU's own copy has been expanded, which numbers no variable or function anew. */
static EmulatedModule *emulated_module(const CpuModule *module) {
    static VEC(EmulatedModule *) modules;
    FOR_EACH (emulated, modules)
        if ((*emulated)->module == module) return *emulated;
    Text error = {0};
    Module *ir = ptx_parse(module->ptx, &error);
    uint64_t *functions = xcalloc(ir->functions.count, sizeof *functions);
    for (size_t i = 0; i < ir->functions.count; i++)
        functions[i] = ir->functions.items[i].is_kernel ? 0 : FUNCTION_WINDOW + i;
    uint32_t barriers = 0; /* heddle's front end copies none, and keeps no record of calls */
    FOR_EACH (function, ir->functions)
        FOR_EACH_INST (inst, function)
            if (inst->op == OP_BARRIER) inst->index = ++barriers;
    EmulatedModule *emulated = xcalloc(1, sizeof *emulated);
    *emulated = (EmulatedModule){module,
                                 {ir, module->addresses, functions},
                                 (GuardedKernel **)xcalloc(ir->functions.count, sizeof(GuardedKernel *))};
    VEC_ADD(modules, emulated);
    return emulated;
}

void gpu_emulation_run(CpuKernel *kernel, const Launch *launch, LaunchResult *result) {
    static GpuChecker *checker;
    if (!checker) checker = gpu_checker_new(&machine);
    EmulatedModule *emulated = emulated_module(kernel->module);
    size_t index = (size_t)(kernel->function - kernel->module->ir->functions.items);
    if (!emulated->kernels[index])
        emulated->kernels[index] = guarded_kernel_new(&emulated->loaded, &emulated->loaded.ir->functions.items[index]);
    Job job = {kernel, launch, result};
    gpu_checker_launch(checker, emulated->kernels[index], kernel->traits.name, NULL,
                       &(QueuedLaunch){.job = &job, .launch = launch, .result = result, .number = 1});
    gpu_checker_flush(checker);
    gpu_checker_settle(checker, UINT64_MAX);
    gpu_checker_tidy(checker, false);
}
