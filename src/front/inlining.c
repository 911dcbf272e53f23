/* inlining.c - the order of inlining. LLVM copies a function into all its callers, even those that it is about to
 * delete, so a chain of N calls costs N * N. Cut into stretches that are inlined first, it costs about N log N. */
#include "front/module.h"
#include "front/steps.h"

#include <stdio.h>

enum { STRETCH = 16, MIN_DEEP_HEIGHT = 48 };

/* The longest chain of calls that starts in a function, itself included. */
static const char height_key[] = "heddle-height";

static unsigned known_height(LLVMValueRef function) {
    LLVMAttributeRef height =
        LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, height_key, sizeof height_key - 1);
    return height ? (unsigned)strtoul(LLVMGetStringAttributeValue(height, &(unsigned){0}), NULL, 10) : 0;
}

static void set_height(LLVMValueRef function, unsigned height) {
    char digits[16];
    snprintf(digits, sizeof digits, "%u", height);
    LLVMAddTargetDependentFunctionAttr(function, height_key, digits);
}

static unsigned height_of(LLVMValueRef function) {
    if (LLVMIsDeclaration(function) || known_height(function)) return known_height(function);
    unsigned height = 1;
    set_height(function, height); /* which a recursive call sees */
    for (LLVMValueRef at = NULL; (at = next_instruction(function, at));) {
        unsigned below = *callee_name(at) ? height_of(LLVMGetCalledValue(at)) : 0;
        height = MAX(height, below + 1);
    }
    set_height(function, height);
    return height;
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
        if (is_deep && known_height(function) % period == 0)
            LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute_kind("alwaysinline"));
        else
            add_attribute(function, "alwaysinline"); /* LLVM leaves a recursive function alone */
    }
    return is_deep;
}
