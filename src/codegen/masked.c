/* masked.c - loads and stores in which some lanes take no part. Where the processor has no instruction for one, LLVM
 * would expand it into hundreds, with a branch for each lane. A loop over the lanes is smaller and mostly faster. */
#include "codegen/emitter.h"
#include "os/llvm_versions.h"

typedef struct {
    LLVMTypeRef type;
    LanePointers pointers; /* with no offsets, the elements are consecutive */
    Value mask;
    Value stored; /* NULL for a load */
    Region region;
} MaskedAccess;

static Value access_natively(Emitter *e, MaskedAccess a) {
    LanePointers at = a.pointers;
    Value pointer = at.offsets ? element_at(e, at.base, int_type(e, 8 * at.scale), at.offsets) : at.base;
    LLVMTypeRef overloads[] = {a.type, LLVMTypeOf(pointer)};
    Value arguments[4];
    unsigned count = 0;
    if (a.stored) arguments[count++] = a.stored;
    arguments[count++] = pointer;
    if (MASKED_ACCESS_TAKES_ALIGNMENT) arguments[count++] = constant(e, 32, 1);
    arguments[count++] = mask_to_lanes(e, a.mask);
    if (!a.stored) arguments[count++] = LLVMConstNull(a.type);
    const char *name = a.stored ? (at.offsets ? "llvm.masked.scatter" : "llvm.masked.store")
                                : (at.offsets ? "llvm.masked.gather" : "llvm.masked.load");
    return in_region(e, call_intrinsic(e, name, overloads, 2, arguments, count), a.region);
}

static Value access_by_lane(Emitter *e, MaskedAccess a) {
    LLVMTypeRef element = LLVMGetElementType(a.type);
    Value offsets = a.pointers.offsets ? spill(e, a.pointers.offsets) : NULL;
    Value values = spill(e, a.stored ? a.stored : LLVMConstNull(a.type));
    LaneLoop loop = begin_lanes(e, a.mask);
    Value pointer = element_at(e, a.pointers.base, element, loop.lane), own = element_at(e, values, element, loop.lane);
    if (offsets) {
        LLVMTypeRef offset = int_type(e, bits_of(a.pointers.offsets));
        pointer = element_at(e, a.pointers.base, int_type(e, 8 * a.pointers.scale),
                             load(e, offset, element_at(e, offsets, offset, loop.lane), REGION_ANY));
    }
    if (a.stored)
        store(e, load(e, element, own, REGION_ANY), pointer, a.region);
    else
        store(e, load(e, element, pointer, a.region), own, REGION_ANY);
    end_lanes(e, &loop);
    return a.stored ? NULL : load(e, a.type, values, REGION_ANY);
}

static bool is_narrow(MaskedAccess a) { return LLVMGetIntTypeWidth(LLVMGetElementType(a.type)) < 32; }

static Value access_in_part(Emitter *e, MaskedAccess a) {
    bool is_scattered = a.pointers.offsets;
    bool scatters_slowly = a.stored && is_all_ones(a.mask) && !e->target->has_fast_gathers;
    if (e->target->has_masks && !(is_scattered && (is_narrow(a) || scatters_slowly))) return access_natively(e, a);
    if (!e->target->has_avx2_only || is_narrow(a) || (is_scattered && a.stored)) return access_by_lane(e, a);
    if (is_scattered) return avx2_gather(e, a.type, a.pointers, a.mask, a.region);
    if (!a.stored) return avx2_load(e, a.type, a.pointers.base, a.mask, a.region);
    avx2_store(e, a.stored, a.pointers.base, a.mask, a.region);
    return NULL;
}

static Value access_whole(Emitter *e, MaskedAccess a) {
    return a.stored ? store(e, a.stored, a.pointers.base, a.region) : load(e, a.type, a.pointers.base, a.region);
}

static Value access_consecutive(Emitter *e, MaskedAccess a) {
    if (is_all_ones(a.mask)) return access_whole(e, a);
    if (e->target->has_masks || (e->target->has_avx2_only && !a.stored && !is_narrow(a))) return access_in_part(e, a);
    Label whole = new_label(e), partial = new_label(e), done = new_label(e);
    branch_mostly(e, compare(e, LLVMIntEQ, a.mask, LLVMConstAllOnes(LLVMTypeOf(a.mask))), whole, partial);
    start_at(e, whole);
    Value all = access_whole(e, a);
    LLVMBuildBr(e->builder, done);
    start_at(e, partial);
    Value some = access_in_part(e, a);
    partial = LLVMGetInsertBlock(e->builder);
    fall_into(e, done);
    return a.stored ? NULL : join_values(e, all, whole, some, partial);
}

Value load_masked(Emitter *e, LLVMTypeRef type, Value pointer, Value mask, Region region) {
    return access_consecutive(e, (MaskedAccess){type, {.base = pointer}, mask, NULL, region});
}

void store_masked(Emitter *e, Value value, Value pointer, Value mask, Region region) {
    access_consecutive(e, (MaskedAccess){LLVMTypeOf(value), {.base = pointer}, mask, value, region});
}

Value gather(Emitter *e, LLVMTypeRef type, LanePointers pointers, Value mask, Region region) {
    return access_in_part(e, (MaskedAccess){type, pointers, mask, NULL, region});
}

void scatter(Emitter *e, Value value, LanePointers pointers, Value mask, Region region) {
    access_in_part(e, (MaskedAccess){LLVMTypeOf(value), pointers, mask, value, region});
}
