#include "codegen/target.h"

#include "base/memory.h"
#include "base/path.h"
#include "base/words.h"
#include "os/i18n.h"
#include "os/system.h"

#include <errno.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/Object.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The code is already vector code, so this is -O2's scalar clean-up without its costlier parts. Slots are promoted
 * before a step is inlined, or what one warp left in them would count as live in the next. */
static const char pipeline[] =
    "function(sroa),always-inline,globaldce,function(sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,sccp,"
    "jump-threading,"
    "simplifycfg,reassociate,loop-mssa(loop-rotate,licm),simplifycfg,instcombine<no-verify-fixpoint>,"
    "loop(indvars,loop-deletion,loop-unroll-full),sroa,gvn,instcombine<no-verify-fixpoint>,loop-mssa(licm),dse,adce,"
    "simplifycfg,loop-unroll<O2>,instcombine<no-verify-fixpoint>,simplifycfg)";

/* Code for one thread at a time is like any C. */
static const char scalar_pipeline[] = "function(sroa),default<O3>", scalar_mark[] = "heddle.scalar";

/* It starts by merging the routines of routines.h. */
static const char baseline_pipeline[] =
    "mergefunc,function(simplifycfg,sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)";

#define CROSS_TRIPLE "aarch64-linux-gnu"

static bool x86_level_has(const char *cpu, const char *features, const char *feature, const char *least_level) {
    return cpu ? starts_with(cpu, "x86-64-v") && strcmp(cpu, least_level) >= 0 : strstr(features, feature) != NULL;
}

bool target_open(Target *target, const char *cpu, bool is_baseline, Text *error) {
    bool is_cross = cpu && strcmp(cpu, "aarch64") == 0;
    bool is_like_avx512 = cpu && strcmp(cpu, "like-avx512") == 0;
    if (is_like_avx512) cpu = NULL;
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    if (is_cross) {
        LLVMInitializeAllTargetInfos();
        LLVMInitializeAllTargets();
        LLVMInitializeAllTargetMCs();
        LLVMInitializeAllAsmPrinters();
        cpu = "generic";
    }
    char *triple = is_cross ? LLVMCreateMessage(CROSS_TRIPLE) : LLVMGetDefaultTargetTriple(),
         *host = LLVMGetHostCPUName(), *features = LLVMGetHostCPUFeatures();
    char *problem = NULL;
    LLVMTargetRef backend = NULL;
    bool found = !LLVMGetTargetFromTriple(triple, &backend, &problem);
    if (found) {
        *target = (Target){.vector_bits = 128, .sleef_suffix = starts_with(triple, "x86") ? "sse2" : "advsimd"};
        if (x86_level_has(cpu, features, "+avx512bw", "x86-64-v4"))
            *target = (Target){.vector_bits = 512, .has_masks = true, .has_avx512 = true, .sleef_suffix = "avx512f"};
        else if (x86_level_has(cpu, features, "+avx2", "x86-64-v3"))
            *target = (Target){.vector_bits = 256, .has_avx2_only = true, .sleef_suffix = "avx2"};
        target->sleef_bits = target->vector_bits;
        if (is_like_avx512) {
            target->vector_bits = 512;
            target->has_masks = true;
            target->has_avx2_only = false;
        }
        target->has_fast_gathers = target->has_masks && !strstr(features, "+sse4a"); /* only AMD has that */
        target->is_cross = is_cross;
        target->is_baseline = is_baseline;
        target->machine = LLVMCreateTargetMachine(backend, triple, cpu ? cpu : host, cpu ? "" : features,
                                                  is_baseline ? LLVMCodeGenLevelNone : LLVMCodeGenLevelDefault,
                                                  LLVMRelocPIC, LLVMCodeModelDefault);
    } else {
        text_printf(error, _("LLVM cannot compile for this processor: %s"), problem);
    }
    LLVMDisposeMessage(problem);
    LLVMDisposeMessage(features);
    LLVMDisposeMessage(host);
    LLVMDisposeMessage(triple);
    return found;
}

void target_note_scalar_code(LLVMModuleRef module) {
    LLVMGetOrInsertNamedMetadata(module, scalar_mark, sizeof scalar_mark - 1);
}

static bool optimise(const Target *target, LLVMModuleRef module, Text *error) {
    char *triple = LLVMGetTargetMachineTriple(target->machine), *problem = NULL;
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(target->machine);
    LLVMSetTarget(module, triple);
    LLVMSetModuleDataLayout(module, layout);
    LLVMDisposeTargetData(layout);
    LLVMDisposeMessage(triple);
    bool is_valid = !LLVMVerifyModule(module, LLVMReturnStatusAction, &problem);
    if (!is_valid) text_printf(error, _("heddle made invalid code, which is a bug in heddle: %s"), problem);
    LLVMDisposeMessage(problem);
    if (!is_valid) return false;

    if (target->is_baseline) pin_costly_slots(module);
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    bool is_scalar = LLVMGetNamedMetadata(module, scalar_mark, sizeof scalar_mark - 1);
    LLVMPassBuilderOptionsSetSLPVectorization(options, is_scalar);
    const char *passes = target->is_baseline ? baseline_pipeline : is_scalar ? scalar_pipeline : pipeline;
    LLVMErrorRef failure = LLVMRunPasses(module, passes, target->machine, options);
    LLVMDisposePassBuilderOptions(options);
    if (!failure) return true;
    problem = LLVMGetErrorMessage(failure);
    text_printf(error, _("LLVM could not optimise the kernel: %s"), problem);
    LLVMDisposeErrorMessage(problem);
    return false;
}

/* Reading the libraries takes two thirds of the linker's time. */
static bool has_undefined_symbols(const char *path) {
    LLVMMemoryBufferRef bytes = NULL;
    char *problem = NULL;
    LLVMBinaryRef object = LLVMCreateMemoryBufferWithContentsOfFile(path, &bytes, &problem)
                               ? NULL
                               : LLVMCreateBinary(bytes, NULL, &problem);
    bool found = !object;
    if (object) {
        LLVMSymbolIteratorRef symbol = LLVMObjectFileCopySymbolIterator(object);
        LLVMSectionIteratorRef section = LLVMObjectFileCopySectionIterator(object);
        /* The first names the source file, and has no section either. */
        for (LLVMMoveToNextSymbol(symbol); !LLVMObjectFileIsSymbolIteratorAtEnd(object, symbol);
             LLVMMoveToNextSymbol(symbol)) {
            LLVMMoveToContainingSection(section, symbol);
            found |= LLVMObjectFileIsSectionIteratorAtEnd(object, section);
        }
        LLVMDisposeSectionIterator(section);
        LLVMDisposeSymbolIterator(symbol);
        LLVMDisposeBinary(object);
    }
    if (bytes) LLVMDisposeMemoryBuffer(bytes);
    LLVMDisposeMessage(problem);
    return found;
}

static void add_maths_libraries(Words *command) {
    char *sleef = install_path(SLEEF_LIBRARY), *folder = path_folder(sleef);
    WORDS_ADD(command, sleef, "-rpath", folder, "-l:libm.so.6");
    free(folder);
    free(sleef);
}

/* For another processor the libraries are not here, so whatever loads the kernel must have loaded them. */
static bool link_shared(const Target *target, const char *object, const char *path, Text *error) {
    const char *linker = target->is_cross ? CROSS_TRIPLE "-ld" : "ld";
    Words command = {0};
    WORDS_ADD(&command, linker, "-shared", "--eh-frame-hdr", "-z", "noexecstack", "--as-needed", "-o", path, object);
    if (!target->is_cross && has_undefined_symbols(object)) add_maths_libraries(&command);
    Text output = {0};
    int status = process_run(words_argv(&command), &output);
    words_free(&command);
    if (status < 0) text_printf(error, _("cannot run ld (%s): install binutils"), strerror(errno));
    if (status > 0) text_printf(error, _("cannot link the kernel: %s"), text_string(&output));
    text_free(&output);
    return status == 0;
}

bool target_write(const Target *target, LLVMModuleRef module, const char *path, Text *error) {
    if (!optimise(target, module, error)) return false;
    char *object = format_string("%s.%ld.o", path, (long)getpid()), *partial = format_string("%s.part", object);
    char *problem = NULL;
    bool written = !LLVMTargetMachineEmitToFile(target->machine, module, object, LLVMObjectFile, &problem);
    if (!written) text_printf(error, _("cannot write %s: %s"), object, problem);
    written = written && link_shared(target, object, partial, error);
    if (written && rename(partial, path) != 0) {
        text_printf(error, _("cannot write %s: %s"), path, strerror(errno));
        written = false;
    }
    unlink(object);
    unlink(partial);
    LLVMDisposeMessage(problem);
    free(partial);
    free(object);
    return written;
}
