#include "front/derived.h"

#include "base/text.h"

#include <llvm-c/Target.h>

typedef struct {
    LLVMValueRef pointer, index; /* the latter once an access needs it */
} Derived;
typedef VEC(Derived) Family; /* the first is the mark */

static LLVMModuleRef module_of(LLVMValueRef instruction) {
    return LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction)));
}

LLVMValueRef mark_before(LLVMValueRef instruction, const char *kind, LLVMValueRef pointer, size_t number) {
    LLVMTypeRef type = LLVMFunctionType(pointer_type(), (LLVMTypeRef[]){pointer_type(), int_type(64)}, 2, false);
    LLVMValueRef function = LLVMGetNamedFunction(module_of(instruction), kind);
    if (!function) function = LLVMAddFunction(module_of(instruction), kind, type);
    return LLVMBuildCall2(builder_before(instruction), type, function, (LLVMValueRef[]){pointer, constant(64, number)},
                          2, "");
}

void mark_all_uses(LLVMValueRef pointer, LLVMValueRef mark) {
    LLVMReplaceAllUsesWith(pointer, mark);
    LLVMSetOperand(mark, 0, pointer);
}

bool resolve_marks(LLVMModuleRef module, const char *kind, void (*resolve)(LLVMValueRef mark, size_t number)) {
    LLVMValueRef function = LLVMGetNamedFunction(module, kind);
    if (!function) return false;
    for (LLVMUseRef use; (use = LLVMGetFirstUse(function));) {
        LLVMValueRef mark = LLVMGetUser(use);
        resolve(mark, LLVMConstIntGetZExtValue(LLVMGetOperand(mark, 1)));
        LLVMReplaceAllUsesWith(mark, LLVMGetOperand(mark, 0));
        LLVMInstructionEraseFromParent(mark);
    }
    LLVMDeleteFunction(function);
    return true;
}

static const char *assembly_text(LLVMValueRef instruction) {
    LLVMValueRef callee = LLVMIsACallInst(instruction) ? LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)) : NULL;
    return callee ? LLVMGetInlineAsmAsmString(callee, &(size_t){0}) : "";
}

bool passes_pointer_on(LLVMValueRef instruction) {
    return starts_with(callee_name(instruction), MARK_PREFIX) || strstr(assembly_text(instruction), "//@ local");
}

static Derived *find(const Family *family, LLVMValueRef pointer) {
    FOR_EACH (known, *family)
        if (known->pointer == pointer) return known;
    return NULL;
}

static bool is_join(LLVMValueRef value) { return LLVMIsAPHINode(value) || LLVMIsASelectInst(value); }

static bool has_stranger(const Family *family, LLVMValueRef pointer) {
    int end = is_join(pointer) ? LLVMGetNumOperands(pointer) : 1;
    for (int i = LLVMIsASelectInst(pointer) != NULL; i < end; i++)
        if (!find(family, LLVMGetOperand(pointer, (unsigned)i))) return true;
    return false;
}

static Family gather(LLVMValueRef mark, const Tracking *t) {
    Family family = {0};
    VEC_ADD(family, (Derived){mark, constant(64, (uint64_t)t->start)});
    for (size_t i = 0; i < family.count; i++) {
        for (LLVMUseRef use = LLVMGetFirstUse(family.items[i].pointer); use; use = LLVMGetNextUse(use)) {
            LLVMValueRef user = LLVMGetUser(use);
            bool is_derived = LLVMIsAGetElementPtrInst(user) ? !t->follows || t->follows(t, user)
                                                             : is_join(user) || passes_pointer_on(user);
            if (is_derived && !find(&family, user)) VEC_ADD(family, (Derived){user, NULL});
        }
    }
    for (size_t i = 1; i < family.count && !t->takes_joins; i++) {
        if (!has_stranger(&family, family.items[i].pointer)) continue;
        family.items[i] = family.items[--family.count];
        i = 0; /* what came from it must go too */
    }
    return family;
}

static LLVMValueRef index_of(const Family *family, const Tracking *t, LLVMValueRef pointer) {
    Derived *own = find(family, pointer);
    if (!own || own->index) return own ? own->index : constant(64, 0);
    if (LLVMIsAPHINode(pointer)) {
        own->index = LLVMBuildPhi(builder_before(pointer), int_type(64), "");
        for (unsigned i = 0; i < LLVMCountIncoming(pointer); i++)
            LLVMAddIncoming(own->index, &(LLVMValueRef){index_of(family, t, LLVMGetIncomingValue(pointer, i))},
                            &(LLVMBasicBlockRef){LLVMGetIncomingBlock(pointer, i)}, 1);
        return own->index;
    }
    bool is_choice = LLVMIsASelectInst(pointer);
    LLVMValueRef first = index_of(family, t, LLVMGetOperand(pointer, is_choice));
    LLVMValueRef second = is_choice ? index_of(family, t, LLVMGetOperand(pointer, 2)) : NULL;
    if (own->index) return own->index; /* by way of a loop */
    if (is_choice)
        return own->index = LLVMBuildSelect(builder_before(pointer), LLVMGetOperand(pointer, 0), first, second, "");
    return own->index = t->advance && LLVMIsAGetElementPtrInst(pointer) ? t->advance(t, pointer, first) : first;
}

/* Whether the instruction reads or writes where the pointer leads. */
static bool accesses(LLVMValueRef user, LLVMValueRef pointer, uint64_t *bytes) {
    LLVMTypeRef type = LLVMTypeOf(user);
    if (LLVMIsAMemIntrinsic(user)) {
        LLVMValueRef length = LLVMIsAConstantInt(LLVMGetOperand(user, 2));
        *bytes = length ? LLVMConstIntGetZExtValue(length) : 0;
        return true;
    }
    bool is_store = LLVMIsAStoreInst(user), is_atomic = LLVMIsAAtomicRMWInst(user) || LLVMIsAAtomicCmpXchgInst(user);
    if (!is_store && !is_atomic && !LLVMIsALoadInst(user) && !starts_with(assembly_text(user), "atom")) return false;
    if (is_store || is_atomic) type = LLVMTypeOf(LLVMGetOperand(user, is_atomic));
    *bytes = LLVMTypeIsSized(type) ? LLVMABISizeOfType(LLVMGetModuleDataLayout(module_of(user)), type) : 0;
    return LLVMGetOperand(user, is_store) == pointer;
}

void test_derived_accesses(LLVMValueRef mark, const Tracking *tracking) {
    Family family = gather(mark, tracking);
    char *text = format_string("mov.u64 $0, $1; //@ %s", tracking->note);
    for (char *c = strstr(text, "//@"); (c = strchr(c, '$'));) *c = '_'; /* or it would name an operand */
    FOR_EACH (derived, family) {
        for (LLVMUseRef use = LLVMGetFirstUse(derived->pointer); use; use = LLVMGetNextUse(use)) {
            LLVMValueRef access = LLVMGetUser(use);
            uint64_t bytes = 0;
            if (!accesses(access, derived->pointer, &bytes) || !tracking->judges(tracking, access, bytes)) continue;
            LLVMValueRef index = index_of(&family, tracking, derived->pointer);
            if (!LLVMIsAConstantInt(index) || LLVMConstIntGetZExtValue(index) >= tracking->count)
                build_assembly(builder_before(access), int_type(64), text, "=l,l", index);
        }
    }
    free(text);
    VEC_FREE(family);
}
