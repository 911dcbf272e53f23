/* members.c - bounds for the arrays inside the user's structs. A member counts as one flat array of its innermost
 * elements, and a pointer belongs to it until it is cast to another type. An array that comes last may be longer than
 * it says, so it has only the bounds of its object. */
#include "front/debug_info.h"
#include "front/derived.h"
#include "front/steps.h"

#include <llvm-c/Target.h>

static const char member_mark[] = MARK_PREFIX "member";

typedef struct {
    LLVMTypeRef element;
    uint64_t count;
    bool is_array;
} Flat;

typedef struct {
    const char *name;
    Flat flat;
    int64_t start; /* the element that the marked pointer is at */
} Member;

typedef VEC(DebugNode) Types;

static LLVMTargetDataRef layout;
static Types records; /* the user's */
static VEC(Member) members;

static bool is_struct(LLVMTypeRef type) { return LLVMGetTypeKind(type) == LLVMStructTypeKind; }
static bool is_array(LLVMTypeRef type) { return LLVMGetTypeKind(type) == LLVMArrayTypeKind; }
static uint64_t size_of(LLVMTypeRef type) { return LLVMABISizeOfType(layout, type); }

/* What an array holds, or a struct of one field, such as std::array. Else NULL. */
static LLVMTypeRef unwrapped(LLVMTypeRef type) {
    if (is_array(type)) return LLVMGetElementType(type);
    const char *name = is_struct(type) && LLVMCountStructElementTypes(type) == 1 ? LLVMGetStructName(type) : NULL;
    return name && !starts_with(name, "union.") ? LLVMStructGetTypeAtIndex(type, 0) : NULL;
}

static Flat flatten(LLVMTypeRef type) {
    Flat flat = {type, 1, false};
    for (; unwrapped(flat.element); flat.element = unwrapped(flat.element)) {
        flat.is_array |= is_array(flat.element);
        if (is_array(flat.element)) flat.count *= LLVMGetArrayLength2(flat.element);
    }
    return flat;
}

static void collect_records(DebugNode type) {
    while (type_kind(type) == KIND_POINTER || type_kind(type) == KIND_ARRAY) type = type_inner(type);
    if (type_kind(type) != KIND_RECORD || !type_is_users(type)) return;
    FOR_EACH (known, records)
        if (*known == type) return;
    VEC_ADD(records, type);
    Field field;
    for (unsigned cursor = 0; type_next_field(type, &cursor, &field);) collect_records(field.type);
}

static void find_records(LLVMModuleRef module, const Values *instructions) {
    records.count = 0;
    FOR_EACH (instruction, *instructions) {
        DebugNode variable = declared_variable(*instruction, &(LLVMValueRef){0});
        if (variable) collect_records(variable_type(variable));
    }
    for (LLVMValueRef global = LLVMGetFirstGlobal(module); global; global = LLVMGetNextGlobal(global))
        if (global_variable(global)) collect_records(variable_type(global_variable(global)));
}

/* LLVM's name is like "struct.outer::Name.3", and the source's like "Name<4>", or empty. */
static bool describes(DebugNode record, LLVMTypeRef type) {
    const char *name = LLVMGetStructName(type), *own = type_name(record);
    if (!name || starts_with(name, "union.") || !strchr(name, '.') || type_size(record) != size_of(type)) return false;
    name = (strrchr(name, ':') ? strrchr(name, ':') : strchr(name, '.')) + 1;
    size_t length = strcspn(own, "<");
    return !length || (length == strcspn(name, ".<") && strncmp(name, own, length) == 0);
}

/* The one field that holds this byte, and whether another comes after it. */
static bool field_at(DebugNode record, uint64_t offset, Field *found, bool *is_followed) {
    unsigned holders = 0;
    Field field;
    *is_followed = false;
    for (unsigned cursor = 0; type_next_field(record, &cursor, &field);) {
        *is_followed |= field.offset > offset;
        bool is_empty =
            type_kind(field.type) == KIND_RECORD && !type_next_field(field.type, &(unsigned){0}, &(Field){0});
        if (is_empty || offset - field.offset >= type_size(field.type)) continue;
        *found = field;
        holders++;
    }
    return holders == 1;
}

static bool is_step(LLVMValueRef value) {
    return LLVMIsAGetElementPtrInst(value) ||
           (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMGetElementPtr);
}

static bool starts_in_place(LLVMValueRef step) {
    return LLVMGetNumOperands(step) > 1 && LLVMIsNull(LLVMGetOperand(step, 1));
}

/* If the step is `pointer->field`: the field's type. */
static LLVMTypeRef type_selected(LLVMValueRef step) {
    if (!is_step(step) || LLVMGetNumOperands(step) != 3 || !is_struct(LLVMGetGEPSourceElementType(step))) return NULL;
    return LLVMStructGetTypeAtIndex(LLVMGetGEPSourceElementType(step),
                                    (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(step, 2)));
}

/* The name of the field that a step selects, if another follows it in its struct or in one around that. */
static const char *followed_field(LLVMValueRef step) {
    if (!type_selected(step)) return NULL;
    LLVMTypeRef type = LLVMGetGEPSourceElementType(step);
    uint64_t offset = LLVMOffsetOfElement(layout, type, (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(step, 2)));
    FOR_EACH (record, records) {
        Field field;
        bool is_followed = false;
        if (!describes(*record, type) || !field_at(*record, offset, &field, &is_followed) || field.offset != offset ||
            type_size(field.type) != size_of(type_selected(step)))
            continue;
        if (is_followed) return field.name;
        bool may_be_header = flatten(type_selected(step)).is_array && flatten(type_selected(step)).count == 1;
        LLVMValueRef outer = LLVMGetOperand(step, 0);
        return !may_be_header && type_selected(outer) == type && followed_field(outer) ? field.name : NULL;
    }
    return NULL;
}

static bool selects_member(LLVMValueRef step, Member *member) {
    if (!type_selected(step) || unwrapped(LLVMGetGEPSourceElementType(step))) return false;
    *member = (Member){.flat = flatten(type_selected(step))};
    return member->flat.is_array && member->flat.count && (member->name = followed_field(step)) && *member->name;
}

static bool keeps_type(const Member *member, LLVMValueRef step) {
    return flatten(LLVMGetGEPSourceElementType(step)).element == member->flat.element;
}

static LLVMValueRef add_elements(LLVMBuilderRef builder, LLVMValueRef step, LLVMValueRef sum) {
    LLVMTypeRef type = LLVMGetGEPSourceElementType(step);
    for (unsigned i = 1; type && i < (unsigned)LLVMGetNumOperands(step); i++, type = unwrapped(type)) {
        LLVMValueRef term = LLVMBuildIntCast2(builder, LLVMGetOperand(step, i), int_type(64), true, "");
        if (flatten(type).count != 1) term = LLVMBuildMul(builder, term, constant(64, flatten(type).count), "");
        if (!LLVMIsNull(term)) sum = LLVMIsNull(sum) ? term : LLVMBuildAdd(builder, sum, term, "");
    }
    return sum;
}

/* The variable that a constant points into, and how far. */
static LLVMValueRef variable_behind(LLVMValueRef pointer, uint64_t *offset) {
    for (; LLVMIsAConstantExpr(pointer); pointer = LLVMGetOperand(pointer, 0)) {
        if (LLVMGetConstOpcode(pointer) == LLVMAddrSpaceCast) continue;
        if (!is_step(pointer)) return NULL;
        LLVMTypeRef type = NULL;
        for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(pointer); i++) {
            if (!LLVMIsAConstantInt(LLVMGetOperand(pointer, i))) return NULL;
            uint64_t index = (uint64_t)LLVMConstIntGetSExtValue(LLVMGetOperand(pointer, i));
            if (type && is_struct(type)) {
                *offset += LLVMOffsetOfElement(layout, type, (unsigned)index);
                type = LLVMStructGetTypeAtIndex(type, (unsigned)index);
            } else {
                type = type ? LLVMGetElementType(type) : LLVMGetGEPSourceElementType(pointer);
                *offset += index * size_of(type);
            }
        }
    }
    return LLVMIsAGlobalVariable(pointer);
}

/* A variable's first member has the variable's own address, so only the type that a step indexes it as tells them
 * apart. */
static bool indexes_member_of_variable(LLVMValueRef step, Member *member) {
    LLVMTypeRef row = LLVMGetGEPSourceElementType(step);
    uint64_t offset = 0;
    LLVMValueRef global =
        is_array(row) && starts_in_place(step) ? variable_behind(LLVMGetOperand(step, 0), &offset) : NULL;
    DebugNode variable = global && size_of(row) ? global_variable(global) : NULL;
    Field field = {.type = variable ? variable_type(variable) : NULL};
    for (bool is_followed = false; type_kind(type_element(field.type)) == KIND_RECORD;) {
        DebugNode record = type_element(field.type);
        bool is_inside_followed = is_followed && record == field.type;
        if (!type_size(record) || !type_is_users(record) ||
            !field_at(record, offset %= type_size(record), &field, &is_followed))
            return false;
        offset -= field.offset;
        uint64_t bytes = type_size(field.type), element = size_of(flatten(row).element);
        is_followed |= is_inside_followed && bytes > element;
        if (type_kind(field.type) != KIND_ARRAY || bytes % size_of(row) || offset % size_of(row) ||
            type_size(type_element(field.type)) != element)
            continue;
        *member = (Member){field.name, {flatten(row).element, bytes / element, true}, (int64_t)(offset / element)};
        return is_followed;
    }
    return false;
}

static bool constant_is_in_member(LLVMBuilderRef folder, LLVMValueRef pointer, Member *member) {
    if (!LLVMIsAConstantExpr(pointer) || !is_step(pointer) || !variable_behind(pointer, &(uint64_t){0})) return false;
    if (selects_member(pointer, member)) return true;
    if (!constant_is_in_member(folder, LLVMGetOperand(pointer, 0), member) &&
        !indexes_member_of_variable(pointer, member))
        return false;
    if (!keeps_type(member, pointer)) return false;
    member->start = LLVMConstIntGetSExtValue(add_elements(folder, pointer, constant(64, (uint64_t)member->start)));
    return true;
}

static LLVMValueRef mark(LLVMValueRef before, LLVMValueRef pointer, Member member) {
    VEC_ADD(members, member);
    return mark_before(before, member_mark, pointer, members.count - 1);
}

static void mark_constants(LLVMValueRef instruction) {
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(instruction) && !LLVMIsAPHINode(instruction); i++) {
        LLVMValueRef pointer = LLVMGetOperand(instruction, i);
        Member member;
        if (!LLVMIsAConstant(pointer) || LLVMTypeOf(pointer) != pointer_type()) continue;
        if (constant_is_in_member(builder_before(instruction), pointer, &member) ||
            (is_step(instruction) && indexes_member_of_variable(instruction, &member)))
            LLVMSetOperand(instruction, i, mark(instruction, pointer, member));
    }
}

void members_mark(LLVMModuleRef module) {
    Values all = module_instructions(module), steps = {0};
    layout = LLVMGetModuleDataLayout(module);
    find_records(module, &all);
    size_t first = members.count;
    /* All are found before any is marked, since a mark hides the struct around a member. */
    FOR_EACH (instruction, all) {
        Member member;
        if (!records.count || LLVMTypeOf(*instruction) != pointer_type() || !selects_member(*instruction, &member))
            continue;
        VEC_ADD(steps, *instruction);
        VEC_ADD(members, member);
    }
    FOR_EACH (step, steps)
        mark_all_uses(*step, mark_before(LLVMGetNextInstruction(*step), member_mark, *step, first++));
    FOR_EACH (instruction, all)
        if (records.count) mark_constants(*instruction);
    VEC_FREE(steps);
    VEC_FREE(all);
}

/* A step to a part of an element that is a struct stays at that element. */
static bool follows(const Tracking *tracking, LLVMValueRef step) {
    const Member *member = tracking->subject;
    return keeps_type(member, step) || (is_struct(member->flat.element) && starts_in_place(step) &&
                                        size_of(LLVMGetGEPSourceElementType(step)) <= size_of(member->flat.element));
}

static LLVMValueRef advance(const Tracking *tracking, LLVMValueRef step, LLVMValueRef index) {
    return keeps_type(tracking->subject, step) ? add_elements(builder_before(step), step, index) : index;
}

/* A wider access, as of a float4 or by memset, may be meant to cover the next members too. */
static bool judges(const Tracking *tracking, LLVMValueRef access, uint64_t bytes) {
    (void)access;
    LLVMTypeRef element = ((const Member *)tracking->subject)->flat.element;
    return is_struct(element) ? bytes && bytes <= size_of(element) : bytes == size_of(element);
}

static void test_member(LLVMValueRef marked, size_t number) {
    const Member *member = &members.items[number];
    Text note = {0};
    text_printf(&note, "member %llu", (unsigned long long)member->flat.count);
    note_string(&note, member->name);
    if (member->flat.count <= INT32_MAX)
        test_derived_accesses(marked, &(Tracking){member, text_string(&note), member->start, member->flat.count, false,
                                                  follows, advance, judges});
    text_free(&note);
}

void members_test(LLVMModuleRef module) { resolve_marks(module, member_mark, test_member); }
