/* hazards.c - the `//@ hazard` notes. PTX defines what C++ leaves undefined, and has one sum for int and unsigned, so
 * only the front end can tell which instructions `bad-arithmetic` applies to. A note only names a result, and so the
 * instructions stay as they would be without it. */
#include "front/debug_info.h"
#include "front/steps.h"

enum { MAX_FOLLOWED = 64, DEEPEST_COMPARISON = 6 };

/* It holds the note's words. Inlining copies it. */
static const char waiting_note[] = "heddle.hazard";

static void tag(LLVMValueRef instruction, const char *kind, bool is_signed, unsigned bits) {
    if (bits != 8 && bits != 16 && bits != 32 && bits != 64) return;
    char *words = format_string("%s .%c%u", kind, is_signed ? 's' : 'u', bits);
    LLVMValueRef text = LLVMMDStringInContext(llvm_context, words, (unsigned)strlen(words));
    LLVMSetMetadata(instruction, metadata_kind(waiting_note), LLVMMDNodeInContext(llvm_context, &text, 1));
    free(words);
}

static const char *tag_of(LLVMValueRef instruction) {
    LLVMValueRef note = LLVMGetMetadata(instruction, metadata_kind(waiting_note));
    return note ? LLVMGetMDString(LLVMGetOperand(note, 0), &(unsigned){0}) : NULL;
}

/* The headers' intrinsics define every case. */
static bool is_users(LLVMValueRef instruction) {
    DebugNode subprogram = LLVMGetSubprogram(LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction)));
    return subprogram && file_is_users(LLVMDIScopeGetFile(subprogram));
}

static unsigned width_of(LLVMValueRef value) {
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(LLVMTypeOf(value)) : 0;
}

static LLVMOpcode opcode_of(LLVMValueRef value) {
    return LLVMIsAInstruction(value) ? LLVMGetInstructionOpcode(value) : LLVMUnreachable;
}

void hazards_tag_conversion(LLVMValueRef instruction, bool is_signed, unsigned bits) {
    if (LLVMIsAInstruction(instruction) && is_users(instruction)) tag(instruction, "conversion", is_signed, bits);
}

void hazards_tag(LLVMModuleRef module) {
    Values all = module_instructions(module);
    FOR_EACH (each, all) {
        if (!LLVMIsABinaryOperator(*each) || width_of(*each) < 32 || !is_users(*each)) continue;
        LLVMOpcode op = opcode_of(*each);
        unsigned bits = width_of(*each);
        if ((op == LLVMAdd || op == LLVMSub) && LLVMGetNSW(*each)) tag(*each, "sum", true, bits);
        if (op == LLVMMul && LLVMGetNSW(*each)) tag(*each, "product", true, bits);
        if (op == LLVMMul && !LLVMGetNSW(*each) && bits == 32) tag(*each, "offset", false, bits);
        if (op == LLVMSDiv || op == LLVMSRem) tag(*each, "division", true, bits);
        if (op == LLVMUDiv || op == LLVMURem) tag(*each, "division", false, bits);
        if (op == LLVMShl || op == LLVMLShr || op == LLVMAShr) tag(*each, "shift", false, bits);
    }
    VEC_FREE(all);
}

static bool keeps_offset(LLVMOpcode op) {
    return op == LLVMAdd || op == LLVMSub || op == LLVMMul || op == LLVMShl || op == LLVMZExt || op == LLVMSExt ||
           op == LLVMPHI || op == LLVMSelect;
}

static bool may_form_address(LLVMValueRef product) {
    LLVMValueRef reached[MAX_FOLLOWED] = {product};
    for (unsigned next = 0, count = 1; next < count; next++) {
        for (LLVMUseRef use = LLVMGetFirstUse(reached[next]); use; use = LLVMGetNextUse(use)) {
            LLVMValueRef user = LLVMGetUser(use);
            if (opcode_of(user) == LLVMGetElementPtr || opcode_of(user) == LLVMIntToPtr) return true;
            bool is_new = keeps_offset(opcode_of(user)) && count < MAX_FOLLOWED;
            for (unsigned i = 0; i < count; i++) is_new &= reached[i] != user;
            if (is_new) reached[count++] = user;
        }
    }
    return false;
}

/* As in a macro, which repeats its argument. */
static bool are_written_alike(LLVMValueRef a, LLVMValueRef b, unsigned depth) {
    if (a == b) return true;
    if (!depth || !LLVMIsAInstruction(a) || LLVMIsAPHINode(a) || opcode_of(a) != opcode_of(b) ||
        LLVMGetNumOperands(a) != LLVMGetNumOperands(b))
        return false;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(a); i++)
        if (!are_written_alike(LLVMGetOperand(a, i), LLVMGetOperand(b, i), depth - 1)) return false;
    return true;
}

/* `x << n | x >> (32 - n)` is x for an n of 0, whether the processor clamps the count or wraps it. */
static bool is_half_of_rotation(LLVMValueRef shift) {
    LLVMUseRef use = LLVMGetFirstUse(shift);
    LLVMValueRef whole = use && !LLVMGetNextUse(use) ? LLVMGetUser(use) : NULL;
    if (!whole || opcode_of(whole) != LLVMOr) return false;
    LLVMValueRef other = LLVMGetOperand(whole, LLVMGetOperand(whole, 0) == shift);
    return opcode_of(other) == (opcode_of(shift) == LLVMShl ? LLVMLShr : LLVMShl) &&
           are_written_alike(LLVMGetOperand(shift, 0), LLVMGetOperand(other, 0), DEEPEST_COMPARISON);
}

static bool is_constant(LLVMValueRef value, long long number) {
    return LLVMIsAConstantInt(value) && LLVMConstIntGetSExtValue(value) == number;
}

/* `bits & (bits - 1)`, `bits & -bits` and `votes & ((1 << lane) - 1)` mean to wrap when the top bit is the only one. */
static bool only_makes_mask(LLVMValueRef sum) {
    if (opcode_of(sum) != LLVMSub ||
        !(is_constant(LLVMGetOperand(sum, 1), 1) || is_constant(LLVMGetOperand(sum, 0), 0)))
        return false;
    for (LLVMUseRef use = LLVMGetFirstUse(sum); use; use = LLVMGetNextUse(use)) {
        LLVMOpcode op = opcode_of(LLVMGetUser(use));
        if (op != LLVMAnd && op != LLVMOr && op != LLVMXor) return false;
    }
    return true;
}

/* Instruction selection would fold it, and make anything of the result. */
static bool is_certainly_bad(LLVMValueRef instruction) {
    if (!LLVMIsABinaryOperator(instruction) || !LLVMIsAConstantInt(LLVMGetOperand(instruction, 1))) return false;
    LLVMValueRef first = LLVMIsAConstantInt(LLVMGetOperand(instruction, 0));
    __int128 a = first ? LLVMConstIntGetSExtValue(first) : 0,
             b = LLVMConstIntGetSExtValue(LLVMGetOperand(instruction, 1));
    LLVMOpcode op = opcode_of(instruction);
    if (op == LLVMShl || op == LLVMLShr || op == LLVMAShr) return b < 0 || b >= width_of(instruction);
    if (op != LLVMAdd && op != LLVMSub && op != LLVMMul) return !b;
    __int128 exact = op == LLVMMul   ? a * b
                     : op == LLVMAdd ? a + b
                                     : a - b,
             limit = ((__int128)1 << width_of(instruction)) / 2;
    return first && (exact < -limit || exact >= limit);
}

static bool needs_note(LLVMValueRef instruction, const char *words) {
    if (starts_with(words, "offset")) return may_form_address(instruction);
    if (starts_with(words, "sum")) return !only_makes_mask(instruction);
    if (starts_with(words, "shift") && is_half_of_rotation(instruction)) return false;
    if (!starts_with(words, "shift") && !starts_with(words, "division")) return true;
    return !LLVMIsConstant(LLVMGetOperand(instruction, 1)) || is_certainly_bad(instruction);
}

/* Instruction selection joins the constants of `(int)(hash + A) + B`, and the one sum that is left may overflow. */
static bool may_be_merged(LLVMValueRef operand) {
    LLVMOpcode op = opcode_of(operand);
    return (op == LLVMAdd || op == LLVMSub || op == LLVMMul || op == LLVMShl) && !LLVMGetNSW(operand) &&
           (LLVMIsConstant(LLVMGetOperand(operand, 0)) || LLVMIsConstant(LLVMGetOperand(operand, 1)));
}

static void add_note(LLVMValueRef instruction, const char *words) {
    bool is_wide = width_of(instruction) == 64;
    for (unsigned i = 0; i < 2 && LLVMIsABinaryOperator(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (!may_be_merged(operand) && !(i == 1 && is_certainly_bad(instruction))) continue;
        LLVMSetOperand(instruction, i,
                       build_assembly(builder_before(instruction), LLVMTypeOf(operand),
                                      is_wide ? "mov.b64 $0, $1;" : "mov.b32 $0, $1;", is_wide ? "=l,l" : "=r,r",
                                      operand));
    }
    LLVMBuilderRef builder = builder_before(LLVMGetNextInstruction(instruction));
    LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(instruction));
    char *note = format_string("//@ hazard %s $0", words);
    build_assembly(builder, void_type(), note, is_wide ? "l" : "r", instruction);
    free(note);
}

void hazards_add_notes(LLVMModuleRef module) {
    Values all = module_instructions(module), noted = {0};
    FOR_EACH (each, all)
        if (tag_of(*each) && LLVMGetFirstUse(*each) && needs_note(*each, tag_of(*each))) VEC_ADD(noted, *each);
    FOR_EACH (each, noted) add_note(*each, tag_of(*each));
    VEC_FREE(noted);
    VEC_FREE(all);
}
