/* prefetch.c - asks for lines that the processor's own prefetcher cannot foresee. */
#include "codegen/emitter.h"
#include "ir/passes.h"

enum { LINE_BYTES = 64, WARPS_AHEAD = 2, INTO_EVERY_LEVEL = 3, DATA_CACHE = 1 };

static void prefetch(Emitter *e, Value pointer, bool for_writing) {
    INTRINSIC(e, "llvm.prefetch", pointer, constant(e, 32, for_writing), constant(e, 32, INTO_EVERY_LEVEL),
              constant(e, 32, DATA_CACHE));
}

static bool is_worth_prefetching(const Emitter *e, const Inst *access) {
    return !is_baseline(e) && e->lanes > 1 && access_region(access) == REGION_GLOBAL;
}

/* A loop whose lanes read side by side goes down a column, so each turn is on another page. The warps that follow will
 * read the lines beside these. */
void prefetch_for_later_warps(Emitter *e, const Inst *access) {
    if (!is_worth_prefetching(e, access) || e->runs > 1 || !innermost_loop(e->function, e->block)) return;
    Value first = host_pointer(e, access, run_address(e, access, 0, e->mask));
    unsigned bytes = access_bytes(access);
    for (unsigned at = 0; at < e->lanes * bytes; at += LINE_BYTES)
        prefetch(e, field_at(e, first, WARPS_AHEAD * WARP_SIZE * bytes + at), false);
}

/* Locked instructions wait for each other, so their misses would not overlap. */
void prefetch_for_atomics(Emitter *e, const Inst *atomic, Value pointers, bool for_writing) {
    if (!is_worth_prefetching(e, atomic) || shape_has_bases(source_shape(e, atomic, 0))) return;
    LaneLoop loop = begin_lanes(e, e->mask);
    prefetch(e, load(e, pointer_type(e), element_at(e, pointers, pointer_type(e), loop.lane), REGION_ANY), for_writing);
    end_lanes(e, &loop);
}
