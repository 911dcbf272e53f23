/* emit.c - instruction selection, with no optimisation. */
#include "front/steps.h"

#include <llvm-c/Core.h>
#include <llvm-c/Support.h>
#include <string.h>

static const char triple[] = "nvptx64-nvidia-cuda";

static char *architecture_of(LLVMModuleRef module) {
    static const char key[] = "target-cpu";
    char *latest = xstrdup("sm_80");
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function)) {
        LLVMAttributeRef attribute =
            LLVMGetStringAttributeAtIndex(function, (unsigned)LLVMAttributeFunctionIndex, key, sizeof key - 1);
        unsigned length = 0;
        const char *name = attribute ? LLVMGetStringAttributeValue(attribute, &length) : "";
        char *own = format_string("%.*s", (int)length, name);
        bool is_later = strverscmp(own, latest) > 0;
        free(is_later ? latest : own);
        if (is_later) latest = own;
    }
    return latest;
}

LLVMTargetMachineRef emit_target(LLVMModuleRef module, bool contract, Text *errors) {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    /* Without optimisation LLVM would write every sum and product as `.rn`, which forbids fusing them. */
    const char *const options[] = {"heddle-ptxgen", contract ? "-nvptx-fma-level=1" : "-nvptx-fma-level=0"};
    LLVMParseCommandLineOptions(2, options, NULL);

    LLVMTargetRef target = NULL;
    char *message = NULL;
    if (LLVMGetTargetFromTriple(triple, &target, &message)) {
        text_printf(errors, "heddle-ptxgen: %s\n", message);
        LLVMDisposeMessage(message);
        return NULL;
    }
    char *architecture = architecture_of(module);
    LLVMTargetMachineRef machine = LLVMCreateTargetMachine(target, triple, architecture, "+ptx80", LLVMCodeGenLevelNone,
                                                           LLVMRelocDefault, LLVMCodeModelDefault);
    free(architecture);
    return machine;
}

/* What the empty assembly statements and the line directives leave behind. */
static bool is_clutter(const char *line, size_t length) {
    static const char *const starts[] = {"// begin inline asm", "// end inline asm", ".section\t.debug_", "$L__tmp",
                                         "$L__func_"};
    size_t indent = strspn(line, " \t");
    if (indent && indent + 1 >= length) return true;
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (starts_with(line + indent, starts[i])) return true;
    return false;
}

bool emit_ptx(LLVMModuleRef module, LLVMTargetMachineRef target, Text *ptx, Text *errors) {
    char *message = NULL;
    LLVMMemoryBufferRef buffer = NULL;
    if (LLVMTargetMachineEmitToMemoryBuffer(target, module, LLVMAssemblyFile, &message, &buffer)) {
        text_printf(errors, "heddle-ptxgen: %s\n", message);
        LLVMDisposeMessage(message);
        return false;
    }
    const char *line = LLVMGetBufferStart(buffer), *end = line + LLVMGetBufferSize(buffer);
    while (line < end) {
        const char *newline = memchr(line, '\n', (size_t)(end - line));
        size_t length = (size_t)((newline ? newline + 1 : end) - line);
        if (!is_clutter(line, length)) text_append(ptx, line, length);
        line += length;
    }
    LLVMDisposeMemoryBuffer(buffer);
    return true;
}
