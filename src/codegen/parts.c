/* parts.c - runs a warp as a loop over parts with fewer lanes. The runtime still sees one group of lanes, so all the
 * parts that do not return must stop at the same barrier. */
#include "codegen/emitter.h"

void emit_parts(Emitter *e, Value part, Value mask) {
    if (e->info.has_pauses && (!e->lockstep.applies || e->lockstep.keeps_groups))
        store(e, like(mask, 0), GROUP_FIELD(e, mask), REGION_STATE); /* each part that stops adds its lanes */
    CountedLoop loop = begin_count(e);
    e->part_start = binary_with(e, LLVMMul, loop.index, e->lanes);
    /* Spelled out, so that LLVM drops the test where every warp is whole. */
    Value own = choose(e, compare_with(e, LLVMIntEQ, mask, UINT32_MAX), constant(e, e->lanes, UINT32_MAX),
                       mask_in_part(e, mask));
    Label next = begin_if(e, compare_with(e, LLVMIntNE, own, 0));
    call_function(e, part,
                  (Value[]){e->block_context, e->warp_index, e->warp, e->group, e->neighbour,
                            resize(e, own, WARP_SIZE, false), e->site, e->lockstep.before, e->lockstep.after,
                            e->part_start});
    fall_into(e, next);
    end_count(e, loop, constant(e, 32, WARP_SIZE / e->lanes));
    forbid_unrolling(e, next);
    LLVMBuildRetVoid(e->builder);
}
