/* heddle-ptxgen [OPTIONS] OUTPUT.ptx INPUT.bc... [--members INPUT.bc...]
 * Turns the device bitcode that clang made, or Numba's NVVM IR as text, into PTX. Members of archives give way to
 * earlier definitions. --relocatable keeps the inputs' functions, and lets them call undefined ones. Exits with 65 if
 * the program is at fault, and with 125 if heddle is. */
#include "base/exit_status.h"
#include "front/steps.h"
#include "front/twins.h"
#include "os/system.h"

#include <errno.h>
#include <llvm-c/Core.h>
#include <llvm-c/ErrorHandling.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static struct {
    const char *twins, *library;
    bool no_fmad, hip, relaxed_constexpr, quiet, relocatable;
} options;

static _Noreturn void give_up(const char *reason) {
    fprintf(stderr, "heddle-ptxgen: %s\n", reason);
    _exit(EXIT_CANNOT_RUN);
}

static LLVMModuleRef read_module(const char *path) {
    LLVMMemoryBufferRef bitcode = NULL;
    LLVMModuleRef module = NULL;
    char *message = NULL;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &bitcode, &message)) give_up(message);
    bool is_text = !starts_with(LLVMGetBufferStart(bitcode), "BC");
    if (LLVMParseIRInContext(llvm_context, bitcode, &module, &message)) give_up(message);
    if (is_text) nvvm_adapt(module);
    declare_by_calls(module);
    link_renamed_statics(module);
    return module;
}

/* NULL if the modules do not agree. */
static LLVMModuleRef read_modules(char **paths, Text *errors) {
    LLVMModuleRef whole = NULL;
    for (bool members = false; *paths; paths++) {
        if (strcmp(*paths, "--members") == 0)
            members = true;
        else if (!whole)
            whole = read_module(*paths);
        else if (!link_module(whole, read_module(*paths), members, errors))
            return NULL;
    }
    if (!whole || !options.library) return whole;
    LLVMModuleRef library = read_module(options.library);
    link_only_if_used(library);
    return link_module(whole, library, true, errors) ? whole : NULL;
}

static void run_passes(LLVMModuleRef module, LLVMTargetMachineRef target, const char *passes) {
    LLVMPassBuilderOptionsRef settings = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(module, passes, target, settings);
    if (error) give_up(LLVMGetErrorMessage(error));
    LLVMDisposePassBuilderOptions(settings);
}

static int translate(LLVMModuleRef module, LLVMTargetMachineRef target, Text *ptx, Text *errors) {
    Text notes = {0};
    Words clusters = {0};
    clusters_collect(module, &clusters);
    notes_collect(module, &notes);
    layouts_collect(module, &notes);
    members_mark(module);
    lifetimes_keep_names(module);
    accesses_widen_copies(module);
    atomics_keep_order(module);
    unset_declare(module);
    locals_mark_arrays(module);
    accesses_tag_loads(module);
    hazards_tag(module);
    floats_follow_cuda(module);
    calls_redirect_maths(module);
    calls_prepare_inlining(module, options.relocatable);
    run_passes(module, target, "globaldce");
    if (!options.quiet) rules_warn(module, options.relaxed_constexpr, errors);
    options.quiet = true; /* under --twins there is a second round */
    /* Inlining folds the branches on constant arguments once the callee's variables are in registers. */
    run_passes(module, target, "function(lower-expect,lower-constant-intrinsics,mem2reg)");
    lifetimes_mark(module);
    const char *inlining = inlining_passes(module);
    for (unsigned round = 0; inlining_plan_round(module, round); round++) run_passes(module, target, inlining);
    run_passes(module, target, inlining);
    members_test(module);
    run_passes(module, target, "function(sroa<preserve-cfg>)");
    if (lifetimes_test(module)) run_passes(module, target, "function(sroa<preserve-cfg>)");
    locals_mark_structs(module);
    unset_mark(module);
    copy_loops_insert(module);
    run_passes(module, target, "always-inline,globaldce,function(infer-address-spaces)");
    powers_shorten(module);
    hazards_add_notes(module);
    accesses_pin_loads(module);
    bool within_limits = rules_check_limits(module, !options.hip, errors);
    lines_move_to_user(module);
    notes_collect_dynamic_shared(module, &notes);

    int status = 0;
    if (!(options.relocatable || calls_all_resolve(module, errors)) || !within_limits)
        status = EXIT_COMPILE_ERROR;
    else if (!emit_ptx(module, target, ptx, errors))
        status = EXIT_CANNOT_RUN;
    clusters_insert(ptx, &clusters);
    words_free(&clusters);
    text_append(ptx, notes.data, notes.length);
    text_free(&notes);
    return status;
}

/* Returns the index of the output. */
static int take_options(int argc, char **argv) {
    int index = 1;
    for (; index + 1 < argc && starts_with(argv[index], "--"); index++) {
        const char *word = argv[index];
        if (strcmp(word, "--twins") == 0) options.twins = argv[++index];
        if (strcmp(word, "--library") == 0) options.library = argv[++index];
        options.no_fmad |= strcmp(word, "--no-fmad") == 0;
        options.hip |= strcmp(word, "--hip") == 0;
        options.relaxed_constexpr |= strcmp(word, "--relaxed-constexpr") == 0;
        options.relocatable |= strcmp(word, "--relocatable") == 0;
        options.quiet |= strcmp(word, "--quiet") == 0;
    }
    if (argc < index + 2) give_up("usage: heddle-ptxgen [OPTIONS] OUTPUT.ptx INPUT.bc... [--members INPUT.bc...]");
    return index;
}

int main(int argc, char **argv) {
    int output = take_options(argc, argv);
    llvm_context = LLVMContextCreate();
    LLVMInstallFatalErrorHandler(give_up);

    Text ptx = {0}, errors = {0};
    LLVMModuleRef module = read_modules(argv + output + 1, &errors);
    LLVMTargetMachineRef target = module ? emit_target(module, !options.no_fmad, &errors) : NULL;
    int status = module ? EXIT_CANNOT_RUN : EXIT_COMPILE_ERROR;
    if (target)
        status = options.twins ? twins_translate(translate, options.twins, module, target, &ptx, &errors)
                               : translate(module, target, &ptx, &errors);
    if (status == 0 && !file_write_whole(argv[output], ptx.data, ptx.length)) give_up(strerror(errno));
    fputs(text_string(&errors), stderr);
    _exit(status); /* taking LLVM apart would only cost time */
}
