#include "check/gpu/guarded_kernel.h"

#include "check/gpu/device/layout.h"
#include "check/instrument/pipeline.h"
#include "ir/passes.h"
#include "options/groups.h"
#include "os/i18n.h"
#include "ptx/parse.h"

#include <string.h>

/* A GPU runs a block far sooner than the host can follow one, but takes longer to compile a kernel again. */
static const ProofBudget budget = {
    .blocks_per_interpretation = 256, .credit = 1 << 19, .steps_before_skipping = 1 << 18, .takes_no_leftovers = true};

/* All dynamic shared arrays are one object. */
static void number_shared_objects(GuardedKernel *kernel) {
    const Module *ir = kernel->module->ir;
    uint32_t *offsets = xcalloc(ir->variables.count + 1, sizeof *offsets), dynamic = 0;
    kernel->shared_objects = xcalloc(ir->variables.count + 1, sizeof *kernel->shared_objects);
    kernel->first_allocation = FIRST_SHARED;
    for (size_t i = 0; i < ir->variables.count; i++) {
        const Variable *variable = &ir->variables.items[i];
        offsets[i] = variable->space == SPACE_SHARED ? variable->offset : UINT32_MAX;
        if (offsets[i] == UINT32_MAX) continue;
        kernel->shared_objects[i] = variable->is_extern && dynamic ? dynamic : kernel->first_allocation++;
        if (variable->is_extern) dynamic = kernel->shared_objects[i];
    }
    kernel->checked.shared_offsets = offsets;
}

/* Returns why it, or a function that it calls, cannot be read. */
static const char *admit(Module *ir, Function *function) {
    Text problem = {0};
    Functions reachable = module_reachable(ir, function);
    FOR_EACH (each, reachable)
        if (!problem.length && drop_cache_policies(ir, *each, &problem)) describe_async_copies(ir, *each, &problem);
    VEC_FREE(reachable);
    return problem.data;
}

static void find_hazards(GuardedKernel *kernel) {
    Functions reachable = module_reachable(kernel->module->ir, kernel->function);
    FOR_EACH (each, reachable) {
        mark_divisions(*each);
        kernel->callees_have_hazards |= *each != kernel->function && has_hazards(*each);
    }
    VEC_FREE(reachable);
    kernel->hazards = hazards_of(kernel->function);
    kernel->arithmetic_prover = arithmetic_prover_new(kernel->module->ir, kernel->function);
}

GuardedKernel *guarded_kernel_new(const LoadedModule *module, Function *function) {
    Module *ir = module->ir;
    GuardedKernel *kernel = xcalloc(1, sizeof *kernel);
    *kernel = (GuardedKernel){.module = module,
                              .function = function,
                              .checked = {.module = ir, .function = function, .variables = module->variables}};
    function->problem = admit(ir, function);
    if (function->problem) return kernel;
    inline_calls(ir, function);
    kernel->checked.dynamic_offset = module_lay_out_shared(ir, function, &(uint32_t){0});
    number_shared_objects(kernel);
    kernel->is_library_kernel = function_is_cccls(function);
    kernel->prover = prover_new(&kernel->checked, budget);
    find_hazards(kernel);
    return kernel;
}

Module *guarded_copy(const GuardedKernel *kernel, GuardVariant variant, Function **function) {
    const Module *ir = kernel->module->ir;
    Module *module = module_copy(ir, kernel->function);
    *function = &module->functions.items[kernel->function - ir->functions.items];
    drop_hazards(*function, variant.safe_hazards);
    if (!(variant.checks & CHECK_NUMERIC) || kernel->is_library_kernel)
        FOR_EACH (each, module->functions) drop_hazards(each, UINT64_MAX);
    PassOptions options = {.consumer = FOR_GPU,
                           .block = variant.block,
                           .checks = variant.checks,
                           .proved = variant.proved,
                           .partly = variant.partly,
                           .follows = variant.follows,
                           .tracks_taint = variant.tracks_taint,
                           .is_interruptible = variant.interruptible};
    run_passes(module, *function, &options, NULL);
    return module;
}

const PreparedKernel *guarded_prepared(GuardedKernel *kernel, Dim3 block) {
    FOR_EACH (known, kernel->prepared)
        if (memcmp(&(*known)->block, &block, sizeof block) == 0) return *known;
    PreparedKernel *prepared = xcalloc(1, sizeof *prepared);
    VEC_ADD(kernel->prepared, prepared);
    prepared->block = block;
    if (kernel->function->problem) {
        prepared->features.problem = format_string(_("whose PTX heddle cannot read (%s)"), kernel->function->problem);
        return prepared;
    }
    Function *function = NULL;
    prepared->module = guarded_copy(
        kernel, (GuardVariant){.block = block, .checks = CHECK_ALL, .safe_hazards = UINT64_MAX}, &function);
    analyse_features(kernel, prepared, function);
    return prepared;
}
