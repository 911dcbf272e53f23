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

static bool is_too_long(const Function *function) {
    size_t size = 0;
    FOR_EACH (each, function->blocks) size += each->insts.count;
    return size > MAX_OPTIMISED_INSTRUCTIONS;
}

void shorten(Module *module, Function *function) {
    if (is_too_long(function)) return;
    tidy(module, function);
    separate_loop_results(module, function);
}

void optimise(Module *module, Function *function, Dim3 block) {
    if (is_too_long(function)) return;
    size_t budget = MAX_GROWTH;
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
