/* storage.c - labels, functions, stack slots, plain loads and stores, and calls into the runtime. */
#include "codegen/routines.h"

enum { USUAL_WEIGHT = 2000 };

Label new_label(Emitter *e) {
    return LLVMAppendBasicBlockInContext(e->context, LLVMGetBasicBlockParent(LLVMGetInsertBlock(e->builder)), "");
}

void start_at(Emitter *e, Label label) { LLVMPositionBuilderAtEnd(e->builder, label); }

void set_metadata(Emitter *e, Value inst, const char *kind, Value node) {
    if (LLVMIsAInstruction(inst))
        LLVMSetMetadata(inst, LLVMGetMDKindIDInContext(e->context, kind, (unsigned)strlen(kind)), node);
}

void branch_mostly(Emitter *e, Value condition, Label usual, Label rare) {
    static const char title[] = "branch_weights";
    Value weights[] = {LLVMMDStringInContext(e->context, title, sizeof title - 1), constant(e, 32, USUAL_WEIGHT),
                       constant(e, 32, 1)};
    set_metadata(e, LLVMBuildCondBr(e->builder, condition, usual, rare), "prof",
                 LLVMMDNodeInContext(e->context, weights, COUNT_OF(weights)));
}

void fall_into(Emitter *e, Label label) {
    LLVMBuildBr(e->builder, label);
    start_at(e, label);
}

Label begin_if(Emitter *e, Value condition) {
    Label then = new_label(e), otherwise = new_label(e);
    LLVMBuildCondBr(e->builder, condition, then, otherwise);
    start_at(e, then);
    return otherwise;
}

Label begin_rare(Emitter *e, Value is_usual) {
    Label rare = new_label(e), usual = new_label(e);
    branch_mostly(e, is_usual, usual, rare);
    start_at(e, rare);
    return usual;
}

Value join_values(Emitter *e, Value a, Label from_a, Value b, Label from_b) {
    Value phi = LLVMBuildPhi(e->builder, LLVMTypeOf(a), "");
    LLVMAddIncoming(phi, (Value[]){a, b}, (Label[]){from_a, from_b}, 2);
    return phi;
}

Value stack_slot(Emitter *e, LLVMTypeRef type) {
    Label here = LLVMGetInsertBlock(e->builder);
    start_at(e, e->allocations);
    Value slot = LLVMBuildAlloca(e->builder, type, "");
    LLVMSetAlignment(slot, LLVMGetTypeKind(type) == LLVMIntegerTypeKind ? 8 : 64);
    start_at(e, here);
    return slot;
}

Value spill(Emitter *e, Value value) {
    Value slot = stack_slot(e, LLVMTypeOf(value));
    store(e, value, slot, REGION_ANY);
    return slot;
}

Value element_at(Emitter *e, Value array, LLVMTypeRef type, Value index) {
    return LLVMBuildGEP2(e->builder, type, array, &index, 1, "");
}

Value byte_offset(Emitter *e, Value pointer, Value offset) { return element_at(e, pointer, int_type(e, 8), offset); }

Value field_at(Emitter *e, Value pointer, size_t offset) { return byte_offset(e, pointer, constant(e, 64, offset)); }

static Value alias_class(Emitter *e, const char *name, Value parent) {
    Value parts[] = {LLVMMDStringInContext(e->context, name, (unsigned)strlen(name)), parent, constant(e, 64, 0)};
    return LLVMMDNodeInContext(e->context, parts, parent ? COUNT_OF(parts) : 1);
}

/* Each argument's buffer is a part of global memory, so that a loop can keep `sum[i]` in a register beside `in[k]`. */
Value in_region(Emitter *e, Value access, Region region) {
    static const char *const names[REGION_COUNT] = {"global", "shared", "local", "state"};
    if (region >= REGION_COUNT || is_baseline(e)) return access;
    Value type = alias_class(e, names[region], alias_class(e, "heddle", NULL));
    if (region == REGION_GLOBAL && e->buffer) {
        char *name = format_string("buffer %u", e->buffer);
        type = alias_class(e, name, type);
        free(name);
    }
    set_metadata(e, access, "tbaa", LLVMMDNodeInContext(e->context, (Value[]){type, type, constant(e, 64, 0)}, 3));
    return access;
}

/* Nothing is promised about alignment, so that a program's misaligned address is no worse than wrong. */
Value load(Emitter *e, LLVMTypeRef type, Value pointer, Region region) {
    Value value = LLVMBuildLoad2(e->builder, type, pointer, "");
    LLVMSetAlignment(value, 1);
    return in_region(e, value, region);
}

Value store(Emitter *e, Value value, Value pointer, Region region) {
    Value inst = LLVMBuildStore(e->builder, value, pointer);
    LLVMSetAlignment(inst, 1);
    return in_region(e, inst, region);
}

Value load_constant(Emitter *e, LLVMTypeRef type, Value pointer) {
    Value value = load(e, type, pointer, REGION_ANY);
    set_metadata(e, value, "invariant.load", LLVMMDNodeInContext(e->context, NULL, 0));
    return value;
}

Value exchange_values(Emitter *e, unsigned index) {
    return field_at(e, EXCHANGE_FIELD(e, values), index * sizeof(LaneValues));
}

static Value own_lanes(Emitter *e, Value array, LLVMTypeRef vector) {
    return element_at(e, array, LLVMGetElementType(vector), e->part_start);
}

void store_lanes(Emitter *e, Value vector, Value array) {
    store(e, vector, own_lanes(e, array, LLVMTypeOf(vector)), REGION_ANY);
}

Value load_lanes(Emitter *e, LLVMTypeRef element, Value array) {
    return load(e, lanes_of(e, element), own_lanes(e, array, lanes_of(e, element)), REGION_ANY);
}

Value mask_in_warp(Emitter *e, Value mask) {
    return bits_of(mask) == WARP_SIZE ? mask : binary(e, LLVMShl, resize(e, mask, WARP_SIZE, false), e->part_start);
}

Value mask_in_part(Emitter *e, Value warps_mask) {
    return resize(e, binary(e, LLVMLShr, resize(e, warps_mask, WARP_SIZE, false), e->part_start), e->lanes, false);
}

Value call_hook(Emitter *e, Hook hook, uint32_t site, Value mask, Value extra) {
    e->names_its_block |= hook != HOOK_ROUNDED && hook != HOOK_PRIVATE_SUM && hook != HOOK_SETTLE &&
                          hook != HOOK_CLOCK && hook != HOOK_RETRY && hook != HOOK_FLUSH &&
                          (hook != HOOK_COLLECTIVE || e->variant.checks);
    LLVMTypeRef word = int_type(e, 32), parameters[] = {pointer_type(e), word, word, word, word};
    Value table = CONTEXT_VALUE(e, pointer_type(e), hooks);
    Value function = load_constant(e, pointer_type(e), field_at(e, table, hook * sizeof(HookFunction *)));
    Value arguments[] = {e->block_context, e->warp_index, passed_constant(e, 32, site), mask_in_warp(e, mask),
                         extra ? extra : constant(e, 32, 0)};
    return LLVMBuildCall2(e->builder, LLVMFunctionType(int_type(e, 64), parameters, COUNT_OF(parameters), false),
                          function, arguments, COUNT_OF(arguments), "");
}

void add_attribute(Emitter *e, Value function, const char *name) {
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    LLVMAddAttributeAtIndex(function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(e->context, kind, 0));
}

Value new_function(Emitter *e, const char *name, LLVMTypeRef type, LLVMLinkage linkage) {
    Value function = LLVMAddFunction(e->output, name, type);
    LLVMSetLinkage(function, linkage);
    add_attribute(e, function, "nounwind");
    add_attribute(e, function, "null_pointer_is_valid"); /* or LLVM drops the accesses that are offsets from null */
    LLVMAddTargetDependentFunctionAttr(function, "prefer-vector-width", "512");
    LLVMAddTargetDependentFunctionAttr(function, "min-legal-vector-width", "512");
    return function;
}

Value call_function(Emitter *e, Value function, Value *arguments) {
    return LLVMBuildCall2(e->builder, LLVMGlobalGetValueType(function), function, arguments, LLVMCountParams(function),
                          "");
}

CountedLoop begin_count(Emitter *e) {
    CountedLoop loop = {new_label(e), spill(e, constant(e, 32, 0)), NULL};
    fall_into(e, loop.head);
    loop.index = load(e, int_type(e, 32), loop.counter, REGION_ANY);
    return loop;
}

void end_count(Emitter *e, CountedLoop loop, Value count) {
    Value next = binary_with(e, LLVMAdd, loop.index, 1);
    store(e, next, loop.counter, REGION_ANY);
    Label done = new_label(e);
    LLVMBuildCondBr(e->builder, compare(e, LLVMIntULT, next, count), loop.head, done);
    start_at(e, done);
}

/* With every lane on it counts instead, which LLVM can unroll. */
LaneLoop begin_lanes(Emitter *e, Value mask) {
    if (is_all_ones(mask)) {
        CountedLoop counted = begin_count(e);
        return (LaneLoop){.lane = resize(e, counted.index, 64, false), .counted = counted, .count = bits_of(mask)};
    }
    LaneLoop loop = {.head = new_label(e), .done = new_label(e)};
    Label before = LLVMGetInsertBlock(e->builder);
    LLVMBuildCondBr(e->builder, compare_with(e, LLVMIntNE, mask, 0), loop.head, loop.done);
    start_at(e, loop.head);
    loop.remaining = LLVMBuildPhi(e->builder, LLVMTypeOf(mask), "");
    LLVMAddIncoming(loop.remaining, &mask, &before, 1);
    loop.lane = resize(e, first_lane(e, loop.remaining), 64, false);
    return loop;
}

void end_lanes(Emitter *e, const LaneLoop *loop) {
    if (loop->count) {
        end_count(e, loop->counted, constant(e, 32, loop->count));
        return;
    }
    Value rest = binary(e, LLVMAnd, loop->remaining, binary_with(e, LLVMSub, loop->remaining, 1));
    Label here = LLVMGetInsertBlock(e->builder);
    LLVMAddIncoming(loop->remaining, &rest, &here, 1);
    LLVMBuildCondBr(e->builder, compare_with(e, LLVMIntNE, rest, 0), loop->head, loop->done);
    start_at(e, loop->done);
}
