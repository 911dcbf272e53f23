#include "check/cpu/epochs.h"

#include "check/cpu/conflict_filter.h"

void epochs_begin(Checker *c) {
    c->has_epochs = c->launch->cooperative && !c->is_irrevocable && !c->splits_grid_barrier;
    c->grid_arrivals = c->epoch = 0;
    c->grid_counter = 0;
}

bool is_grid_counter(BlockChecker *b, uint64_t address) {
    if (b->is_arriving) b->checker->grid_counter = address;
    b->is_arriving = false;
    return address == b->checker->grid_counter;
}

void epoch_clear(WorkerChecker *worker) {
    FOR_EACH (tile, worker->epoch_tiles)
        for (Touch touch = 0; touch < TOUCH_COUNT; touch++)
            atomic_store_explicit(&(*tile)[touch], 0, memory_order_relaxed);
    worker->epoch_tiles.count = 0;
}

static void catch_up(const Checker *c, WorkerChecker *worker) {
    uint64_t epoch = c->epoch;
    if (worker->epoch != epoch) epoch_clear(worker);
    worker->epoch = epoch;
}

_Atomic uint64_t *epoch_tile(const Checker *c, WorkerChecker *worker, const Allocation *allocation, uint64_t number) {
    catch_up(c, worker);
    _Atomic uint64_t *tile = allocation->shadow->epoch_tiles[worker->epoch % 2][number];
    if (!(tile[TOUCH_READ] | tile[TOUCH_WRITE] | tile[TOUCH_ATOMIC])) VEC_ADD(worker->epoch_tiles, tile);
    return tile;
}

/* This comes before the block tells the others, so no block is in the next epoch until the last has been here. */
void check_grid_arrival(BlockChecker *block, bool waits_at_once) {
    Checker *c = block->checker;
    WorkerChecker *worker = block->worker;
    if (c->has_epochs && !waits_at_once) c->splits_grid_barrier = c->is_superseded = true;
    if (c->has_epochs) {
        catch_up(c, worker);
        conflict_filter_flush(c, worker);
        block->is_arriving = c->attempt.exact;
    }
    if (++c->grid_arrivals % dim3_volume(c->launch->grid)) return;
    c->epoch++;
    if (c->attempt.exact) worker->grid_time = ++worker->now;
}
