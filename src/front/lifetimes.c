/* lifetimes.c - finds the accesses to a local of a function that has returned. Once the function is inlined, those are
 * the ones that did not come from inside that call, which their locations tell. */
#include "front/debug_info.h"
#include "front/derived.h"
#include "front/steps.h"

enum { MAX_POINTERS_FOLLOWED = 64, MAX_NESTING = 16 };

static const char local_mark[] = MARK_PREFIX "local", name_kind[] = "heddle.name";

static VEC(char *) notes;

void lifetimes_keep_names(LLVMModuleRef module) {
    Values all = module_instructions(module);
    FOR_EACH (instruction, all) {
        LLVMValueRef storage = NULL;
        DebugNode variable = declared_variable(*instruction, &storage);
        if (variable && LLVMIsAAllocaInst(storage))
            LLVMSetMetadata(storage, metadata_kind(name_kind),
                            node_value(LLVMMDNodeInContext2(llvm_context, &variable, 1)));
    }
    VEC_FREE(all);
}

static bool holds_pointer(LLVMTypeRef type) {
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind) return holds_pointer(LLVMGetElementType(type));
    for (unsigned i = 0; LLVMGetTypeKind(type) == LLVMStructTypeKind && i < LLVMCountStructElementTypes(type); i++)
        if (holds_pointer(LLVMStructGetTypeAtIndex(type, i))) return true;
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind;
}

typedef enum { STAYS = 0, IS_RETURNED = 1, IS_STORED = 2 } Escape;

static unsigned escapes_of(LLVMValueRef pointer, Values *seen);

static unsigned escapes_by_call(LLVMValueRef call, LLVMValueRef pointer, Values *seen) {
    LLVMValueRef callee = LLVMGetCalledValue(call);
    unsigned escapes = STAYS;
    for (unsigned i = 0; i < MIN(LLVMGetNumArgOperands(call), LLVMCountParams(callee)); i++)
        if (LLVMGetOperand(call, i) == pointer) escapes |= escapes_of(LLVMGetParam(callee, i), seen);
    return (escapes & IS_STORED) | (LLVMTypeOf(call) == pointer_type() ? escapes_of(call, seen) : STAYS);
}

static unsigned escapes_of(LLVMValueRef pointer, Values *seen) {
    FOR_EACH (known, *seen)
        if (*known == pointer) return STAYS;
    VEC_ADD(*seen, pointer);
    unsigned escapes = seen->count > MAX_POINTERS_FOLLOWED ? IS_STORED : STAYS;
    for (LLVMUseRef use = LLVMGetFirstUse(pointer); use && !(escapes & IS_STORED); use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAReturnInst(user))
            escapes |= IS_RETURNED;
        else if (LLVMIsAStoreInst(user))
            escapes |= LLVMGetOperand(user, 0) == pointer ? IS_STORED : STAYS;
        else if (LLVMIsAGetElementPtrInst(user) || LLVMIsAPHINode(user) || LLVMIsASelectInst(user) ||
                 passes_pointer_on(user))
            escapes |= escapes_of(user, seen);
        else if (*callee_name(user) && !LLVMIsDeclaration(LLVMGetCalledValue(user)))
            escapes |= escapes_by_call(user, pointer, seen);
    }
    return escapes;
}

/* A mark keeps its local in memory for a while. One that holds pointers gets none, so that those can be followed. */
static bool may_outlive(LLVMValueRef storage) {
    if (LLVMTypeOf(storage) != pointer_type() || holds_pointer(LLVMGetAllocatedType(storage))) return false;
    Values seen = {0};
    bool escapes = escapes_of(storage, &seen);
    VEC_FREE(seen);
    return escapes;
}

static void mark(LLVMValueRef storage, DebugNode subprogram) {
    LLVMValueRef named = LLVMGetMetadata(storage, metadata_kind(name_kind)), after = storage;
    DebugNode variable = named ? node_child(LLVMValueAsMetadata(named), 0) : NULL;
    unsigned line = variable ? LLVMDIVariableGetLine(variable) : LLVMDISubprogramGetLine(subprogram);
    Text note = {0};
    text_printf(&note, "returned");
    note_string(&note, variable ? variable_name(variable) : "");
    note_string(&note, subprogram_name(subprogram));
    note_string(&note, file_name(LLVMDIScopeGetFile(subprogram)));
    text_printf(&note, " %u", line);
    VEC_ADD(notes, text_take(&note));
    while (LLVMIsAAllocaInst(after)) after = LLVMGetNextInstruction(after);
    LLVMValueRef marked = mark_before(after, local_mark, storage, notes.count - 1);
    LLVMInstructionSetDebugLoc(marked, LLVMDIBuilderCreateDebugLocation(llvm_context, line, 0, subprogram, NULL));
    mark_all_uses(storage, marked);
}

void lifetimes_mark(LLVMModuleRef module) {
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function)) {
        DebugNode subprogram = LLVMIsDeclaration(function) ? NULL : LLVMGetSubprogram(function);
        if (!subprogram || !file_is_users(LLVMDIScopeGetFile(subprogram)) || is_kernel(function)) continue;
        for (LLVMValueRef at = NULL; (at = next_instruction(function, at));)
            if (LLVMIsAAllocaInst(at) && may_outlive(at)) mark(at, subprogram);
    }
}

static bool is_outside_call(const Tracking *tracking, LLVMValueRef access, uint64_t bytes) {
    DebugNode location = LLVMInstructionGetDebugLoc(access);
    if (!location || !bytes) return false;
    while (location && location != tracking->subject) location = LLVMDILocationGetInlinedAt(location);
    return !location;
}

static void test_local(LLVMValueRef marked, size_t number) {
    DebugNode call = LLVMDILocationGetInlinedAt(LLVMInstructionGetDebugLoc(marked));
    if (call)
        test_derived_accesses(marked, &(Tracking){call, notes.items[number], .start = 1, .count = 1,
                                                  .takes_joins = true, .judges = is_outside_call});
}

/* What was put into an aggregate at this path, or NULL. The path has room in front of it, back to `room`. */
static LLVMValueRef inserted_at(LLVMValueRef aggregate, const unsigned *room, unsigned *path, unsigned length) {
    bool extracts = LLVMIsAExtractValueInst(aggregate);
    if (!extracts && (!length || !LLVMIsAInsertValueInst(aggregate))) return length ? NULL : aggregate;
    unsigned own = LLVMGetNumIndices(aggregate);
    const unsigned *indices = LLVMGetIndices(aggregate);
    if (extracts ? own > path - room : own > length && memcmp(indices, path, length * sizeof *path) == 0) return NULL;
    if (extracts)
        return inserted_at(LLVMGetOperand(aggregate, 0), room, memcpy(path - own, indices, own * sizeof *path),
                           length + own);
    bool is_here = own <= length && memcmp(indices, path, own * sizeof *path) == 0;
    return inserted_at(LLVMGetOperand(aggregate, is_here), room, path + is_here * (size_t)own, length - is_here * own);
}

/* A struct that an inlined function returns is packed and unpacked again. */
static void unpack_pointers(LLVMModuleRef module) {
    Values all = module_instructions(module);
    FOR_EACH (instruction, all) {
        if (!LLVMIsAExtractValueInst(*instruction) || LLVMTypeOf(*instruction) != pointer_type()) continue;
        unsigned path[MAX_NESTING];
        LLVMValueRef pointer = inserted_at(*instruction, path, path + MAX_NESTING, 0);
        if (pointer) LLVMReplaceAllUsesWith(*instruction, pointer);
    }
    VEC_FREE(all);
}

bool lifetimes_test(LLVMModuleRef module) {
    if (LLVMGetNamedFunction(module, local_mark)) unpack_pointers(module);
    return resolve_marks(module, local_mark, test_local);
}
