/* rewrite_ptx.c - writes a module's kernels out again, with no GPU: rewrite_ptx PTX FOLDER
 * For kernel N it leaves N.same.ptx, as it was read, and with every shadow N.untraced.ptx and N.traced.ptx. Each is
 * then parsed again. It prints what would go unchecked. */
#include "check/gpu/guarded_kernel.h"
#include "device/gpu/names.h"
#include "ir/passes.h"
#include "options/groups.h"
#include "os/system.h"
#include "ptx/parse.h"
#include "ptx/write.h"

#include <stdio.h>

/* Lowering needs none of the runtime, which the proofs would call. */
Prover *prover_new(const CheckedKernel *kernel, ProofBudget budget) {
    (void)kernel;
    (void)budget;
    return NULL;
}

static bool save(const char *folder, size_t index, const char *form, Text *ptx) {
    char *path = format_string("%s/%zu.%s.ptx", folder, index, form);
    FILE *file = fopen(path, "w");
    bool is_saved = file && fputs(ptx->data, file) >= 0;
    if (file) is_saved &= fclose(file) == 0;
    Text error = {0};
    Module *again = ptx_parse(ptx->data, &error);
    for (size_t i = 0; again && i < again->functions.count; i++)
        if (again->functions.items[i].problem) text_printf(&error, "%s", again->functions.items[i].problem);
    if (!is_saved || error.length) fprintf(stderr, "%s: %s\n", path, is_saved ? error.data : "cannot be written");
    is_saved &= !error.length;
    module_free(again);
    text_free(&error);
    text_free(ptx);
    free(path);
    return is_saved;
}

static bool rewrite(const LoadedModule *module, size_t index, const char *folder) {
    const Dim3 block = {64, 2, 1};
    Function *function = &module->ir->functions.items[index];
    Text ptx = {0};
    name_kernel(module->ir, function);
    Module *unguarded = module_copy(module->ir, function);
    inline_calls(unguarded, &unguarded->functions.items[index]);
    ptx_write(unguarded, &unguarded->functions.items[index], "", &ptx);
    GuardedKernel *kernel = guarded_kernel_new(module, function);
    const PreparedKernel *prepared = guarded_prepared(kernel, block);
    FOR_EACH (message, prepared->features.unchecked) printf("%s\n", *message);
    if (prepared->features.problem) return printf("%s, %s\n", function->name, prepared->features.problem) > 0;
    bool is_saved = save(folder, index, "same", &ptx);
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
        is_saved &= save(folder, index, tracks_taint ? "traced" : "untraced", &ptx);
        VEC_FREE(variables);
        free(lowered.sites);
    }
    return is_saved;
}

static const uint64_t *some_addresses(size_t count) {
    uint64_t *addresses = xcalloc(count + 1, sizeof *addresses);
    for (size_t i = 0; i < count; i++) addresses[i] = (i + 1) << 40;
    return addresses;
}

int main(int argc, char **argv) {
    static LoadedModule module;
    Text text = {0}, error = {0};
    module.ir = argc == 3 && file_read(argv[1], &text) ? ptx_parse(text_string(&text), &error) : NULL;
    if (!module.ir) return fprintf(stderr, "usage: rewrite_ptx PTX FOLDER\n%s\n", text_string(&error)) > 0;
    module.variables = some_addresses(module.ir->variables.count);
    module.functions = some_addresses(module.ir->functions.count);
    FOR_EACH (function, module.ir->functions)
        if (function->is_defined && !function->problem) split_depot(module.ir, function);
    bool is_sound = true;
    for (size_t i = 0; i < module.ir->functions.count; i++)
        if (module.ir->functions.items[i].is_kernel && module.ir->functions.items[i].is_defined)
            is_sound &= rewrite(&module, i, argv[2]);
    return !is_sound;
}
