/* main.c - heddle-kernelc, the kernel compiler. It is a program of its own so that LLVM stays out of users' processes.
 *     heddle-kernelc PTX KERNEL BLOCK_X BLOCK_Y BLOCK_Z CHECKS FLAGS PROVED PROCESSOR OUTPUT
 * PROCESSOR is `native` or LLVM's name for one. */
#include "codegen/kernel.h"
#include "os/system.h"
#include "ptx/excerpt.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    ARG_PTX = 1,
    ARG_KERNEL,
    ARG_X,
    ARG_Y,
    ARG_Z,
    ARG_CHECKS,
    ARG_FLAGS,
    ARG_PROVED,
    ARG_IN_BOUNDS,
    ARG_RACE_FREE,
    ARG_READS_WRITTEN,
    ARG_ACCOUNTED,
    ARG_SAFE_HAZARDS,
    ARG_PROCESSOR,
    ARG_OUTPUT,
    ARG_COUNT
};

static uint32_t number(const char *text) { return (uint32_t)strtoul(text, NULL, 10); }

static bool compile(char **argv, Module *module, Text *error) {
    Variant variant = {{number(argv[ARG_X]), number(argv[ARG_Y]), number(argv[ARG_Z])},
                       number(argv[ARG_CHECKS]),
                       number(argv[ARG_FLAGS]),
                       number(argv[ARG_PROVED]),
                       {number(argv[ARG_IN_BOUNDS]), number(argv[ARG_RACE_FREE]), number(argv[ARG_READS_WRITTEN]),
                        number(argv[ARG_ACCOUNTED])},
                       strtoull(argv[ARG_SAFE_HAZARDS], NULL, 10)};
    Function *kernel = module_function(module, argv[ARG_KERNEL]);
    if (!kernel || !kernel->is_kernel || !kernel->is_defined)
        return module_error(module, (Place){0}, error, "there is no kernel `%s`", argv[ARG_KERNEL]);
    if (dim3_volume(variant.block) > MAX_BLOCK_THREADS)
        return module_error(module, (Place){0}, error, "a block has at most 1024 threads");
    Target target;
    if (!target_open(&target, strcmp(argv[ARG_PROCESSOR], "native") == 0 ? NULL : argv[ARG_PROCESSOR],
                     variant.flags & VARIANT_BASELINE, error))
        return false;
    bool compiled = compile_kernel(module, kernel, variant, &target, argv[ARG_OUTPUT], error);
    LLVMDisposeTargetMachine(target.machine);
    return compiled;
}

int main(int argc, char **argv) {
    Text ptx = {0}, error = {0};
    Module *module = NULL;
    if (argc != ARG_COUNT)
        text_printf(&error, "this program is for heddle's runtime to call");
    else if (!file_read(argv[ARG_PTX], &ptx))
        text_printf(&error, "cannot read %s: %s", argv[ARG_PTX], strerror(errno));
    else
        module = ptx_parse_excerpt(text_string(&ptx), &error);
    bool compiled = module && compile(argv, module, &error);
    if (!compiled) fprintf(stderr, "%s\n", text_string(&error));
    _exit(!compiled); /* taking LLVM apart would only cost time */
}
