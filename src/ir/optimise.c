#include "ir/optimise.h"

#include "ir/passes.h"

enum { MAX_OPTIMISED_INSTRUCTIONS = 20000, MAX_GROWTH = 3000, MAX_ROUNDS = 24 };

static void tidy(Module *module, Function *function) {
    join_blocks(function);
    do {
        split_webs(function);
        fold_values(module, function);
        remove_dead_code(function);
    } while (join_blocks(function));
}

void optimise(Module *module, Function *function, Dim3 block) {
    size_t size = 0, budget = MAX_GROWTH;
    FOR_EACH (each, function->blocks) size += each->insts.count;
    if (size > MAX_OPTIMISED_INSTRUCTIONS) return;
    uint32_t *tables = find_tables(module, function);
    unsigned rounds = 0;
    do tidy(module, function);
    while (++rounds < MAX_ROUNDS &&
           (promote_locals(module, function) || unroll_loops(module, function, block, &budget) ||
            read_tables_in_place(module, function, block, tables) || make_selects(module, function, block) ||
            hoist_gathers(module, function, block)));
    free(tables);
    if (unroll_row_walks(module, function, block)) tidy(module, function);
    add_sums_in_place(module, function);
    mark_frame_spans(module, function);
    separate_loop_results(module, function); /* its earlier copies were folded */
}
