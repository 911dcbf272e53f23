#include "rewriting.h"

#include "check/gpu/guarded_kernel.h"
#include "device/gpu/names.h"
#include "ir/passes.h"
#include "options/groups.h"
#include "ptx/parse.h"
#include "ptx/write.h"

/* Lowering needs none of the runtime, which the proofs would call. */
Prover *prover_new(const CheckedKernel *kernel, ProofBudget budget) {
    (void)kernel;
    (void)budget;
    return NULL;
}

static void hand_on(FormTaker *take, size_t index, const char *form, Text *ptx) {
    Text error = {0};
    Module *again = ptx_parse(ptx->data, &error);
    for (size_t i = 0; again && i < again->functions.count; i++)
        if (again->functions.items[i].problem) text_printf(&error, "%s", again->functions.items[i].problem);
    take(index, form, ptx->data, text_string(&error));
    module_free(again);
    text_free(&error);
    text_free(ptx);
}

static void lower(const GuardedKernel *kernel, const PreparedKernel *prepared, size_t index, FormTaker *take) {
    Dim3 block = prepared->block;
    Text ptx = {0};
    for (int tracks_taint = 0; tracks_taint < 2; tracks_taint++) {
        unsigned checks = CHECK_ALL & ~prepared->features.lost_checks;
        OriginSet shadowed = tracks_taint ? ALL_ORIGINS : origin_bit(0) | origin_bit(2); /* the others can be hoisted */
        Lowered lowered = {.variant = {.block = block,
                                       .checks = checks,
                                       .raced = checks & CHECK_RACE ? shadowed : 0,
                                       .unwritten = shadowed,
                                       .sampled = shadowed,
                                       .contested = shadowed,
                                       .copied = shadowed,
                                       .follows = FOLLOW_PARTIAL_MASKS | FOLLOW_WHOLE_MASKS | FOLLOW_NONFINITE,
                                       .tracks_taint = tracks_taint,
                                       .interruptible = tracks_taint,
                                       .uses_slots = true}};
        Addresses variables = {0};
        lower_kernel(kernel, prepared, &lowered, &ptx, &variables);
        hand_on(take, index, tracks_taint ? "traced" : "untraced", &ptx);
        VEC_FREE(variables);
        free(lowered.sites);
    }
}

/* The product keeps these for as long as it runs. */
static void guarded_kernel_free(GuardedKernel *kernel) {
    FOR_EACH (prepared, kernel->prepared) {
        FOR_EACH (message, (*prepared)->features.unchecked) free((void *)*message);
        VEC_FREE((*prepared)->features.unchecked);
        free((void *)(*prepared)->features.problem);
        module_free((*prepared)->module);
        free(*prepared);
    }
    VEC_FREE(kernel->prepared);
    arithmetic_prover_free(kernel->arithmetic_prover);
    free((void *)kernel->function->problem);
    kernel->function->problem = NULL;
    free(kernel->shared_objects);
    free((void *)kernel->checked.shared_offsets);
    free(kernel);
}

static void rewrite(const LoadedModule *module, size_t index, bool lowers, FormTaker *take, Text *gaps) {
    Function *function = &module->ir->functions.items[index];
    Text same = {0};
    name_kernel(module->ir, function);
    Module *unguarded = module_copy(module->ir, function);
    inline_calls(unguarded, &unguarded->functions.items[index]);
    GuardedKernel *kernel = guarded_kernel_new(module, function);
    const PreparedKernel *prepared = guarded_prepared(kernel, (Dim3){64, 2, 1});
    FOR_EACH (message, prepared->features.unchecked) text_printf(gaps, "%s\n", *message);
    if (prepared->features.problem) {
        text_printf(gaps, "%s, %s\n", function->name, prepared->features.problem);
    } else {
        ptx_write(unguarded, &unguarded->functions.items[index], "", &same);
        hand_on(take, index, "same", &same);
        if (lowers) lower(kernel, prepared, index, take);
    }
    module_free(unguarded);
    guarded_kernel_free(kernel);
}

static const uint64_t *some_addresses(size_t count) {
    uint64_t *addresses = xcalloc(count + 1, sizeof *addresses);
    for (size_t i = 0; i < count; i++) addresses[i] = (i + 1) << 40;
    return addresses;
}

void rewrite_kernels(Module *ir, bool lowers, FormTaker *take, Text *gaps) {
    LoadedModule module = {ir, some_addresses(ir->variables.count), some_addresses(ir->functions.count)};
    FOR_EACH (function, ir->functions)
        if (function->is_defined && !function->problem) split_depot(ir, function);
    for (size_t i = 0; i < ir->functions.count; i++)
        if (ir->functions.items[i].is_kernel && ir->functions.items[i].is_defined)
            rewrite(&module, i, lowers, take, gaps);
    free((void *)module.variables);
    free((void *)module.functions);
}
