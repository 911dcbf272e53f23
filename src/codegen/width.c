/* width.c - how many lanes a vector has. */
#include "codegen/emitter.h"
#include "ir/independence.h"

enum { WORD_BITS = 32 };

static void take_width(Emitter *e, const Function *kernel, unsigned lanes) {
    divergence_free(&e->divergence);
    e->model.lanes = lanes;
    e->model.longest_run = 0;
    e->divergence = analyse_in_best_runs(&e->model, kernel);
}

void choose_width(Emitter *e, const Function *kernel) {
    e->divergence = is_baseline(e) ? analyse_divergence(&e->model, kernel) : analyse_in_best_runs(&e->model, kernel);
    unsigned fewest = MAX(SHORTEST_RUN, e->target->vector_bits / WORD_BITS);
    if (e->model.plain || !(e->variant.flags & VARIANT_STRESSED) ||
        !lanes_are_independent(e->module, kernel, &e->model, &e->divergence, e->variant.proved))
        return;
    take_width(e, kernel, kernel->blocks.count % 3 ? fewest : WARP_SIZE / 2);
}
