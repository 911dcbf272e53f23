/* shadows.c - hands an access to the checker as runs of lanes, where its shape allows. That takes one scalar for each
 * run, instead of a vector of addresses and one of values. */
#include "check/instrument/instrument.h"
#include "codegen/emitter.h"

Value pass_runs(Emitter *e, const Inst *guard, const Site *site) {
    Shape shape = source_shape(e, guard, GUARD_ADDRESS);
    if (e->variant.flags & (VARIANT_TAINT | VARIANT_PLAIN) || !(site->spaces & (SPACE_GLOBAL | SPACE_SHARED)) ||
        !shape_has_bases(shape) || (shape.stride && shape.stride != site->bytes))
        return NULL;
    unsigned runs = base_count(e, shape), length = e->lanes / runs;
    Value addresses = element_at(e, EXCHANGE_FIELD(e, addresses), int_type(e, 64), e->part_start), mask = e->mask;
    for (unsigned run = 0; run < runs; run++) {
        store(e, read_source(e, guard, GUARD_ADDRESS, (int)run),
              field_at(e, addresses, sizeof(uint64_t) * run * length), REGION_ANY);
        if (shape.kind != SHAPE_HINTED) continue;
        Value wrap = last_before_wrap(e, guard->sources[GUARD_ADDRESS], run);
        mask = choose(e, compare_with(e, LLVMIntUGE, wrap, length - 1), mask, like(mask, 0)); /* none: it declines */
    }
    if (site->flags & SITE_HAS_ANCHOR)
        store_lanes(e, read_source(e, guard, GUARD_ANCHOR, ALL_LANES), EXCHANGE_FIELD(e, anchors));
    Value extra = constant(e, 32, length | (shape.stride ? 0 : RUNS_REPEAT));
    return compare_with(e, LLVMIntNE, call_hook(e, HOOK_GUARD, guard->site, mask, extra), 0);
}
