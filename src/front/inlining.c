/* inlining.c - the order of inlining. LLVM copies a function into all its callers, even those that it is about to
 * delete, so a chain of N calls costs N * N. Cut into stretches that are inlined first, it costs about N log N. */
#include "front/module.h"
#include "front/steps.h"

#include <stdio.h>
#include <string.h>

enum { STRETCH = 16, MIN_DEEP_HEIGHT = 48, MANY_LOCALS = 8192 };

/* The longest chain of calls that starts in a function, itself included; and its locals once all is inlined. */
static const char height_key[] = "heddle-height", locals_key[] = "heddle-locals";

static unsigned known(LLVMValueRef function, const char *key) {
    LLVMAttributeRef number =
        LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, key, (unsigned)strlen(key));
    return number ? (unsigned)strtoul(LLVMGetStringAttributeValue(number, &(unsigned){0}), NULL, 10) : 0;
}

static void remember(LLVMValueRef function, const char *key, unsigned number) {
    char digits[16];
    snprintf(digits, sizeof digits, "%u", number);
    LLVMAddTargetDependentFunctionAttr(function, key, digits);
}

static unsigned height_of(LLVMValueRef function) {
    if (LLVMIsDeclaration(function) || known(function, height_key)) return known(function, height_key);
    unsigned height = 1, locals = 0;
    remember(function, height_key, height); /* which a recursive call sees */
    for (LLVMValueRef at = NULL; (at = next_instruction(function, at));) {
        locals += LLVMIsAAllocaInst(at) != NULL;
        if (!*callee_name(at)) continue;
        unsigned below = height_of(LLVMGetCalledValue(at));
        height = MAX(height, below + 1);
        locals = MIN(locals + known(LLVMGetCalledValue(at), locals_key), MANY_LOCALS);
    }
    remember(function, height_key, height);
    remember(function, locals_key, locals);
    return height;
}

/* Promoting N locals in one function costs N * N as well, and a template library brings tens of thousands. Then each
 * function's are promoted before it is copied. */
const char *inlining_passes(LLVMModuleRef module) {
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function))
        if (height_of(function) && known(function, locals_key) >= MANY_LOCALS)
            return "cgscc(inline<only-mandatory>,function(sroa<preserve-cfg>)),always-inline,globaldce";
    return "always-inline,globaldce";
}

bool inlining_plan_round(LLVMModuleRef module, unsigned round) {
    unsigned period = STRETCH, tallest = 0;
    while (round--) period *= STRETCH;
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function)) {
        unsigned height = height_of(function);
        tallest = MAX(tallest, height);
    }
    bool is_deep = tallest >= MAX(period, MIN_DEEP_HEIGHT);
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function)) {
        if (LLVMIsDeclaration(function) || is_kernel(function)) continue;
        if (is_deep && known(function, height_key) % period == 0)
            LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute_kind("alwaysinline"));
        else
            add_attribute(function, "alwaysinline"); /* LLVM leaves a recursive function alone */
    }
    return is_deep;
}
