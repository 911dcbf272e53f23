/* ptx.c - any text is refused with a reason, or goes through the parser, the verifier and every pass, and ends as code
 * that LLVM's verifier accepts. A first line such as `//3` picks the variant. The text also goes through the GPU's
 * lowering and the writer, whose output must be read back. */
#include "target.h"

#include "../gpu/rewriting.h"
#include "codegen/kernel.h"
#include "options/groups.h"
#include "ptx/parse.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <string.h>

static const Target avx2 = {.vector_bits = 256, .has_avx2_only = true, .sleef_suffix = "avx2", .sleef_bits = 256};
static const Target avx512 = {
    .vector_bits = 512, .has_masks = true, .has_avx512 = true, .sleef_suffix = "avx512f", .sleef_bits = 512};
static const Target neon = {.vector_bits = 128, .sleef_suffix = "advsimd", .sleef_bits = 128};

static const struct {
    Variant variant;
    const Target *target;
} choices[] = {
    {{{64, 1, 1}, 0, 0, .proved = 0}, &avx2},
    {{{16, 16, 1}, 0, VARIANT_INTERRUPTIBLE, .proved = 0}, &avx512},
    {{{5, 7, 2}, CHECK_ALL, VARIANT_INTERRUPTIBLE, .proved = 0}, &neon},
    {{{32, 1, 1}, CHECK_ALL, VARIANT_TAINT | VARIANT_BASELINE, .proved = 0}, &avx2},
    {{{8, 4, 3}, CHECK_ALL, 0, .proved = ALL_ORIGINS}, &avx512},
    {{{96, 1, 1}, CHECK_ALL, VARIANT_HUGE, .proved = 2}, &avx2},
    {{{33, 1, 1}, 0, VARIANT_PLAIN, .proved = 0}, &neon},
    {{{256, 1, 1}, CHECK_ALL, VARIANT_PROBED | VARIANT_PROFILED, .proved = 0}, &avx512},
};

/* For a text that is only statements. Registers 0 are uniform, registers 1 vary, and all are used afterwards. */
static const char opening[] =
    ".shared .align 16 .b8 tile[64]; .entry k(.param .u64 data) { .reg .pred p<2>; .reg .b8 b<2>; .reg .b16 h<2>;"
    ".reg .b32 r<2>; .reg .b64 l<2>, at; .reg .f32 f<2>; .reg .f64 d<2>;"
    "ld.param.u64 at, [data]; ld.b64 l0, [at]; ld.b8 b0, [at]; ld.b16 h0, [at]; ld.b32 r0, [at]; mov.b32 f0, r0;"
    "mov.b64 d0, l0; setp.eq.b32 p0, r0, 0; mov.u32 r1, %tid.x; cvt.u64.u32 l1, r1; cvt.u8.u32 b1, r1;"
    "cvt.u16.u32 h1, r1; mov.b32 f1, r1; mov.b64 d1, l1; setp.eq.b32 p1, r1, 0;\n";
static const char closing[] =
    "\naddc.u32 r0, r0, 0; selp.b32 r0, r0, 0, p0; selp.b32 r1, r1, 0, p1; st.v2.b8 [at], {b0, b1};"
    "st.v2.b16 [at], {h0, h1}; st.v4.b32 [at], {r0, r1, f0, f1}; st.v4.b64 [at], {l0, l1, d0, d1}; }";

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

static void expect_readable(size_t index, const char *form, const char *ptx, const char *problem) {
    (void)index, (void)form, (void)ptx;
    PROMISE(!*problem, problem);
}

/* Lowering reads all the checker's routines again, which takes long. So only one text in eight gets that far. */
static void rewrite_for_gpu(const char *text, size_t size) {
    Text said = {0};
    Module *module = ptx_parse(text, &said);
    if (module) rewrite_kernels(module, size % 8 == 0, expect_readable, &said);
    module_free(module);
    text_free(&said);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    bool is_module = memmem(data, size, ".entry", strlen(".entry"));
    char *text =
        format_string("%s%.*s%s", is_module ? "" : opening, (int)size, (const char *)data, is_module ? "" : closing);
    size_t choice = size > 2 ? data[2] % COUNT_OF(choices) : 0;
    rewrite_for_gpu(text, size);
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
