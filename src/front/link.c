/* link.c - joins the modules of files that were compiled with -rdc, so that calls between them can be inlined. */
#include "front/module.h"
#include "front/steps.h"
#include "os/i18n.h"

#include <llvm-c/Linker.h>

static bool is_strong(LLVMValueRef symbol) {
    return symbol && !LLVMIsDeclaration(symbol) && LLVMGetLinkage(symbol) == LLVMExternalLinkage;
}

static void resolve_duplicate(LLVMValueRef earlier, LLVMValueRef later, bool gives_way, Text *errors) {
    if (!is_strong(earlier) || !is_strong(later)) return;
    LLVMSetLinkage(later, LLVMLinkOnceAnyLinkage);
    if (gives_way) return;
    char *name = source_name(later);
    text_printf(errors, "heddle: error: ");
    text_printf(errors, _("multiple definition of '%s' in device code\n"), name);
    free(name);
}

static void collect_error(LLVMDiagnosticInfoRef diagnostic, void *errors) {
    if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError) return;
    char *description = LLVMGetDiagInfoDescription(diagnostic);
    text_printf(errors, "heddle: error: %s\n", description);
    LLVMDisposeMessage(description);
}

/* clang renames a static variable once it sees the host use it, and leaves earlier kernels with the old name. */
void link_renamed_statics(LLVMModuleRef module) {
    for (LLVMValueRef global = LLVMGetFirstGlobal(module); global; global = LLVMGetNextGlobal(global)) {
        const char *name = value_name(global), *ending = strstr(name, "__static__");
        if (!ending) continue;
        char *old_name = format_string("%.*s", (int)(ending - name), name);
        LLVMValueRef old = LLVMGetNamedGlobal(module, old_name);
        free(old_name);
        if (!old || !LLVMIsDeclaration(old)) continue;
        LLVMReplaceAllUsesWith(old, global);
        LLVMDeleteGlobal(old);
    }
}

void link_only_if_used(LLVMModuleRef library) {
    for (LLVMValueRef function = LLVMGetFirstFunction(library); function; function = LLVMGetNextFunction(function))
        if (is_strong(function)) LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
}

bool link_module(LLVMModuleRef whole, LLVMModuleRef part, bool gives_way, Text *errors) {
    for (LLVMValueRef function = LLVMGetFirstFunction(part); function; function = LLVMGetNextFunction(function))
        resolve_duplicate(LLVMGetNamedFunction(whole, value_name(function)), function, gives_way, errors);
    for (LLVMValueRef global = LLVMGetFirstGlobal(part); global; global = LLVMGetNextGlobal(global))
        resolve_duplicate(LLVMGetNamedGlobal(whole, value_name(global)), global, gives_way, errors);
    LLVMContextSetDiagnosticHandler(llvm_context, collect_error, errors);
    bool failed = LLVMLinkModules2(whole, part);
    LLVMContextSetDiagnosticHandler(llvm_context, NULL, NULL);
    return !failed && !errors->length;
}
