/* unobserved.c - quicker ways to change a buffer that the kernel never reads.
 * An ordinary store first fetches the line that it overwrites, so whole lines of a large buffer go past the caches
 * instead. Atomic sums wait in the worker's own table. Neither is seen at once, so a kernel whose threads signal each
 * other uses neither. Two pointers may yet lead to one buffer: a worker sees its own stores anyway, and an access that
 * can follow a sum tests whether it goes there. */
#include "codegen/emitter.h"
#include "ir/passes.h"

enum { LINE_BYTES = 64 };

static Value has_bit(Emitter *e, Value buffers, const Inst *inst) {
    return compare_with(e, LLVMIntNE, binary_with(e, LLVMAnd, buffers, argument_bit(argument_mark(inst) - 1)), 0);
}

/* Whether any of these addresses lies within `reach` of the sums that wait. */
static Value is_near_private_sums(Emitter *e, Value address, uint64_t reach) {
    Value from =
        binary_with(e, LLVMSub, load(e, int_type(e, 64), EXCHANGE_FIELD(e, private_sums_from), REGION_STATE), reach);
    Value bytes = binary_with(e, LLVMAdd, load(e, int_type(e, 64), EXCHANGE_FIELD(e, private_sums_bytes), REGION_STATE),
                              2 * reach);
    if (!is_vector(address)) return compare(e, LLVMIntULT, binary(e, LLVMSub, address, from), bytes);
    Value lanes =
        compare(e, LLVMIntULT, binary(e, LLVMSub, address, splat(e, from, e->lanes)), splat(e, bytes, e->lanes));
    return compare_with(e, LLVMIntNE, lanes_to_mask(e, lanes), 0);
}

void merge_private_sums_for(Emitter *e, const Inst *access) {
    if (!(access->index & FOLLOWS_SUM)) return;
    Shape shape = source_shape(e, access, 0);
    unsigned bytes = access_bytes(access), runs = llabs(shape.stride) <= LINE_BYTES ? base_count(e, shape) : 0;
    Value mask = access_mask(e, access);
    Value is_near = runs ? constant(e, 1, false) : is_near_private_sums(e, read_source(e, access, 0, ALL_LANES), bytes);
    for (unsigned run = 0; run < runs; run++) {
        uint64_t reach = (uint64_t)llabs(shape.stride) * (e->run_length - 1) + bytes;
        is_near = binary(e, LLVMOr, is_near, is_near_private_sums(e, run_address(e, access, run, mask), reach));
    }
    Label done = begin_rare(e, invert(e, is_near));
    store_lanes(e, read_source(e, access, 0, ALL_LANES), EXCHANGE_FIELD(e, addresses));
    call_hook(e, HOOK_SETTLE, 0, mask, constant(e, 32, bytes));
    fall_into(e, done);
}

void emit_privatisable_atomic(Emitter *e, const Inst *inst) {
    Label done = new_label(e);
    if (is_privatised(inst)) {
        Label at_once = begin_if(e, has_bit(e, CONTEXT_VALUE(e, int_type(e, 64), privatised_buffers), inst));
        Value mask = access_mask(e, inst);
        note_misalignment(e, inst, mask);
        store_lanes(e, read_source(e, inst, 0, ALL_LANES), EXCHANGE_FIELD(e, addresses));
        store_lanes(e, resize(e, read_source(e, inst, 1, ALL_LANES), 64, false), exchange_values(e, 0));
        call_hook(e, HOOK_PRIVATE_SUM, 0, mask, constant(e, 32, type_bits(inst->type) == 64));
        LLVMBuildBr(e->builder, done);
        start_at(e, at_once);
    }
    emit_atomic(e, inst);
    fall_into(e, done);
}

void store_run(Emitter *e, const Inst *inst, Value value, Value pointer, Value mask) {
    if (!argument_mark(inst) || bits_of(value) * bits_of(mask) / 8 % LINE_BYTES) {
        store_masked(e, value, pointer, mask, access_region(inst));
        return;
    }
    Value is_large = has_bit(e, CONTEXT_VALUE(e, int_type(e, 64), large_buffers), inst);
    Value low_bits =
        binary_with(e, LLVMAnd, LLVMBuildPtrToInt(e->builder, pointer, int_type(e, 64), ""), LINE_BYTES - 1);
    Value is_whole = compare(e, LLVMIntEQ, mask, LLVMConstAllOnes(LLVMTypeOf(mask)));
    Value streams = binary(e, LLVMAnd, is_large, compare_with(e, LLVMIntEQ, low_bits, 0));
    Label cached = begin_if(e, binary(e, LLVMAnd, streams, is_whole)), done = new_label(e);
    Value streamed = store(e, value, pointer, REGION_GLOBAL), one = constant(e, 32, 1);
    LLVMSetAlignment(streamed, LINE_BYTES);
    set_metadata(e, streamed, "nontemporal", LLVMMDNodeInContext(e->context, &one, 1));
    LLVMBuildBr(e->builder, done);
    start_at(e, cached);
    store_masked(e, value, pointer, mask, REGION_GLOBAL);
    /* Or LLVM would join the two stores, and drop the hint. */
    LLVMBuildFence(e->builder, LLVMAtomicOrderingRelease, true, "");
    fall_into(e, done);
}
