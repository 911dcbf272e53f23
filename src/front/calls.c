/* calls.c - what is inlined, and which calls may be left for the back end. */
#include "front/module.h"
#include "front/steps.h"
#include "ir/gdb_abi.h"
#include "os/i18n.h"

static const char *const supplied_functions[] = {"vprintf", "__assertfail", "malloc", "free", MARK_FUNCTION};

/* The back end has __nv_X, __nv_Xf and __nv_ftz_Xf for each. */
static const char *const supplied_maths[] = {
    "sin",       "cos",  "tan",    "asin",   "acos",  "atan",      "atan2",         "sinh",
    "cosh",      "tanh", "asinh",  "acosh",  "atanh", "exp",       "exp2",          "exp10",
    "expm1",     "log",  "log2",   "log10",  "log1p", "pow",       "cbrt",          "hypot",
    "erf",       "erfc", "tgamma", "lgamma", "fmod",  "remainder", "reduced_sinpi", "reduced_cospi",
    "nextafter", "j0",   "j1",     "y0",     "y1",    "fast_exp",  "fast_exp10",    "fast_pow",
};

/* The entry that `name` is, without the prefix and one of the endings. */
static const char *find_maths(const char *name, const char *prefix, const char *single_ending,
                              const char *double_ending) {
    if (!starts_with(name, prefix)) return NULL;
    name += strlen(prefix);
    for (size_t i = 0; i < COUNT_OF(supplied_maths); i++) {
        if (!starts_with(name, supplied_maths[i])) continue;
        const char *ending = name + strlen(supplied_maths[i]);
        if (strcmp(ending, single_ending) == 0 || strcmp(ending, double_ending) == 0) return supplied_maths[i];
    }
    return NULL;
}

void calls_prepare_inlining(LLVMModuleRef module, bool keeps_exported) {
    static const char no_tables[] = "no-jump-tables";
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function)) {
        if (LLVMIsDeclaration(function)) continue;
        LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute_kind("optnone"));
        LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute_kind("noinline"));
        /* This keeps a division by a constant a division, which the analyses can follow. */
        add_attribute(function, "minsize");
        LLVMAddTargetDependentFunctionAttr(function, no_tables, "true");
        bool is_exported = keeps_exported && LLVMGetLinkage(function) == LLVMExternalLinkage;
        if (!is_kernel(function) && !is_exported) LLVMSetLinkage(function, LLVMInternalLinkage);
    }
}

static const char *maths_of(LLVMValueRef instruction) {
    if (LLVMGetInstructionOpcode(instruction) == LLVMFRem) return "fmod";
    const char *callee = callee_name(instruction);
    if (!*callee || !LLVMIsDeclaration(LLVMGetCalledValue(instruction))) return NULL;
    return starts_with(callee, "llvm.") ? find_maths(callee, "llvm.", ".f32", ".f64")
                                        : find_maths(callee, starts_with(callee, "__nv_") ? "__nv_" : "", "f", "");
}

static void redirect(LLVMModuleRef module, LLVMValueRef instruction, const char *maths) {
    LLVMTypeRef real = LLVMTypeOf(instruction), parameters[] = {real, real};
    unsigned count = LLVMIsACallInst(instruction) ? LLVMGetNumArgOperands(instruction) : 2;
    if ((real != float_type() && real != double_type()) || count < 1 || count > 2) return;
    LLVMValueRef arguments[] = {LLVMGetOperand(instruction, 0), LLVMGetOperand(instruction, count - 1)};
    if (LLVMTypeOf(arguments[0]) != real || LLVMTypeOf(arguments[1]) != real) return;

    char *name = format_string(real != float_type()   ? "__nv_%s"
                               : flushes(instruction) ? "__nv_ftz_%sf"
                                                      : "__nv_%sf",
                               maths);
    LLVMTypeRef type = LLVMFunctionType(real, parameters, count, false);
    LLVMValueRef function = LLVMGetNamedFunction(module, name);
    if (!function) function = LLVMAddFunction(module, name, type);
    free(name);
    LLVMValueRef call = LLVMBuildCall2(builder_before(instruction), type, function, arguments, count, "");
    LLVMReplaceAllUsesWith(instruction, call);
    LLVMInstructionEraseFromParent(instruction);
}

void calls_redirect_maths(LLVMModuleRef module) {
    Values all = module_instructions(module);
    FOR_EACH (instruction, all) {
        const char *maths = maths_of(*instruction);
        if (maths) redirect(module, *instruction, maths);
    }
    VEC_FREE(all);
}

static bool is_supplied(LLVMValueRef function) {
    const char *name = value_name(function);
    for (size_t i = 0; i < COUNT_OF(supplied_functions); i++)
        if (strcmp(name, supplied_functions[i]) == 0) return true;
    return LLVMGetIntrinsicID(function) || find_maths(name, "__nv_", "f", "") ||
           find_maths(name, "__nv_ftz_", "f", "f");
}

static void complain(Text *errors, LLVMValueRef symbol) {
    SrcLoc at = first_use(symbol);
    char *name = source_name(symbol);
    if (at.file) text_printf(errors, "%s:%u:%u: ", at.file, at.line, at.column);
    text_printf(errors, "error: ");
    text_printf(errors,
                LLVMIsAFunction(symbol) ? _("device function '%s' is used here but not defined; if another file has "
                                            "it, build both with -rdc=true\n")
                                        : _("device variable '%s' is used here but not defined; if another file has "
                                            "it, build both with -rdc=true\n"),
                name);
    free(name);
}

bool calls_all_resolve(LLVMModuleRef module, Text *errors) {
    size_t before = errors->length;
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function))
        if (LLVMIsDeclaration(function) && LLVMGetFirstUse(function) && !is_supplied(function))
            complain(errors, function);
    for (LLVMValueRef global = LLVMGetFirstGlobal(module); global; global = LLVMGetNextGlobal(global)) {
        bool dynamic_shared = LLVMGetPointerAddressSpace(LLVMTypeOf(global)) == SPACE_SHARED;
        if (LLVMIsDeclaration(global) && !dynamic_shared && first_use(global).file) complain(errors, global);
    }
    return errors->length == before;
}
