/* ptx.c - any text is refused with a reason, or goes through the parser, the verifier and every pass, and ends as code
 * that LLVM's verifier accepts. A first line such as `//3` picks the variant. */
#include "target.h"

#include "cpu/compiler/kernel.h"
#include "ptx/parse.h"
#include "report/groups.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>

static const Target avx2 = {.vector_bits = 256, .has_avx2_only = true, .sleef_suffix = "avx2"},
                    avx512 = {.vector_bits = 512, .has_masks = true, .sleef_suffix = "avx512f"},
                    neon = {.vector_bits = 128, .sleef_suffix = "advsimd"};

static const struct {
    Variant variant;
    const Target *target;
} choices[] = {
    {{{64, 1, 1}, 0, 0, 0}, &avx2},
    {{{16, 16, 1}, 0, VARIANT_INTERRUPTIBLE, 0}, &avx512},
    {{{5, 7, 2}, CHECK_ALL, VARIANT_INTERRUPTIBLE, 0}, &neon},
    {{{32, 1, 1}, CHECK_ALL, VARIANT_TRACED | VARIANT_HASTY, 0}, &avx2},
    {{{8, 4, 3}, CHECK_ALL, 0, ALL_ORIGINS}, &avx512},
    {{{96, 1, 1}, CHECK_ALL, VARIANT_HUGE, 2}, &avx2},
    {{{33, 1, 1}, 0, VARIANT_PLAIN, 0}, &neon},
    {{{256, 1, 1}, CHECK_ALL, VARIANT_PROBED | VARIANT_PROFILED, 0}, &avx512},
};

/* The linker puts this in the place of LLVM's optimiser and code generator, which would take all the time. */
bool __wrap_target_write(const Target *target, LLVMModuleRef module, const char *path, Text *error);
bool __wrap_target_write(const Target *target, LLVMModuleRef module, const char *path, Text *error) {
    (void)target, (void)path, (void)error;
    char *problem = NULL;
    bool is_valid = !LLVMVerifyModule(module, LLVMReturnStatusAction, &problem);
    PROMISE(is_valid, problem);
    LLVMDisposeMessage(problem);
    return true;
}

static Function *last_kernel(const Module *module) {
    Function *kernel = NULL;
    FOR_EACH (function, module->functions)
        if (function->is_kernel && function->is_defined) kernel = function;
    return kernel;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = format_string("%.*s", (int)size, (const char *)data);
    size_t choice = size > 2 ? data[2] % COUNT_OF(choices) : 0;
    Text error = {0};
    Module *module = ptx_parse(text, &error);
    free(text);
    Function *kernel = module ? last_kernel(module) : NULL;
    bool is_accepted = kernel
                           ? compile_kernel(module, kernel, choices[choice].variant, choices[choice].target, "", &error)
                           : module != NULL;
    PROMISE(is_accepted == !error.length, text_string(&error));
    module_free(module);
    text_free(&error);
    return 0;
}
