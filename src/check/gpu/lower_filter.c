/* lower_filter.c - what an optimistic variant has in place of the checks that report; see device/filter.c. */
#include "check/conflicts.h"
#include "check/gpu/guard.h"

/* With more guards than this, the filters stay calls. */
enum { MAX_INLINED_FILTERS = 48 };

static Operand member_mask(const Lowering *l) {
    return immediate(((1U << filter_member_bits(l->variant.block)) - 1) << FILTER_MEMBER_SHIFT);
}

static Operand filter_at(const Lowering *l, Builder *builder, uint32_t offset) {
    return binary(builder, OP_ADD, TY_U32, variable_address(builder, l->filters.variable, 0), immediate(offset));
}

void plan_filters(Lowering *l, Function *kernel) {
    Filters *f = &l->filters;
    Operand *words[] = {&f->times, &f->global_stamp, &f->shared_stamp, &f->skipped, &f->suspects, &f->barrier_word};
    for (size_t i = 0; i < COUNT_OF(words); i++) words[i]->reg = function_new_reg(kernel, TY_U32);
    size_t count = 0;
    FOR_EACH_INST (inst, kernel) {
        if (inst->op != OP_GUARD) continue;
        const Site *site = &l->module->sites.items[inst->site];
        count +=
            l->variant.filtering.origins & origin_bit(site->origin) && (site->kind != SITE_LOAD || site_may_race(site));
    }
    f->stay_calls = count > MAX_INLINED_FILTERS;
    f->variable = (uint32_t)l->module->variables.count;
    if (l->variant.filtering.shared_bytes)
        VEC_ADD(l->module->variables, (Variable){.symbol = "heddle_filters",
                                                 .space = SPACE_SHARED,
                                                 .size = l->variant.filtering.shared_bytes,
                                                 .align = 16});
}

void update_stamps(const Lowering *l, Builder *builder) {
    const Filters *f = &l->filters;
    OriginSet judged = l->variant.filtering.origins & l->variant.raced, shared = shared_origins(l->module);
    if (judged & ~shared & ~l->variant.filtering.marked)
        assign(builder, f->global_stamp, CALL(l, builder, "global_stamp", l->time, member_mask(l), f->times));
    if (judged & shared) assign(builder, f->shared_stamp, CALL(l, builder, "shared_stamp", l->time));
}

void start_filters(const Lowering *l, Builder *builder) {
    const Filters *f = &l->filters;
    if (!l->variant.filtering.is_optimistic) return;
    assign(builder, f->skipped, immediate(0));
    assign(builder, f->suspects, immediate(0));
    assign(builder, f->barrier_word, immediate(0));
    if (l->variant.filtering.origins) assign(builder, f->times, CALL(l, builder, "filter_times", member_mask(l)));
    update_stamps(l, builder);
    if (l->variant.filtering.shared_bytes > BARRIER_WORD_BYTES)
        CALL(l, builder, "clear_filters", filter_at(l, builder, 0), immediate(l->variant.filtering.shared_bytes),
             immediate(dim3_volume(l->variant.block)));
}

void count_unless(const Lowering *l, Builder *builder, Operand is_sound) {
    Operand skipped = l->filters.skipped;
    assign(builder, skipped,
           build_select(builder, TY_U32, is_sound, skipped, binary(builder, OP_ADD, TY_U32, skipped, immediate(1))));
}

void limit_skipping(const Lowering *l, Builder *builder) {
    const Block *blocks = builder->function->blocks.items;
    bool has_guards = false;
    for (const Block *block = &blocks[l->block->next[0]]; is_optimistic(l, builder) && block <= l->block; block++)
        FOR_EACH (inst, block->insts)
            has_guards |= inst->op == OP_GUARD && !(l->module->sites.items[inst->site].flags & SITE_IS_PROVED);
    if (has_guards)
        CALL_IF(l, builder, is_nonzero(builder, l->filters.skipped), "limit_skipping", l->results, l->filters.skipped);
}

static void suspect_if(const Lowering *l, Builder *builder, Operand word, OriginSet origins) {
    Operand known = l->filters.suspects, more = binary(builder, OP_OR, TY_B32, known, immediate(origins));
    assign(builder, known, build_select(builder, TY_U32, is_nonzero(builder, word), more, known));
}

void report_suspects(const Lowering *l, Builder *builder) {
    if (!is_optimistic(l, builder)) return;
    suspect_if(l, builder, l->filters.skipped, ALL_ORIGINS);
    CALL_IF(l, builder, is_nonzero(builder, l->filters.suspects), "suspect", l->results, l->filters.suspects);
}

void filter_barrier(const Lowering *l, Builder *builder, uint32_t number) {
    Operand word = l->filters.barrier_word;
    assign(builder, word, binary(builder, OP_XOR, TY_B32, word, immediate(sizeof(uint32_t))));
    Operand at = binary(builder, OP_ADD, TY_U32, filter_at(l, builder, 0), word);
    suspect_if(l, builder, CALL(l, builder, "meets_other_barrier", at, immediate(number)), ALL_ORIGINS);
}

Operand filter_is_full(const Lowering *l, Builder *builder, uint32_t origin) {
    FilterLayout layout = l->variant.filtering.layouts[origin];
    Operand base, size, count = CALL(l, builder, "granules_written", filter_at(l, builder, layout.offset));
    shared_bounds(builder, l->module->origins.items[origin].index, &base, &size);
    return build_compare(builder, MODE_EQ, TY_U32,
                         binary(builder, OP_SHL, TY_B32, count, immediate(layout.granule_shift)), size);
}

static unsigned use_in_filter(const Site *site) {
    if (site_is_atomic(site) && (site->spaces == SPACE_SHARED || !(site->mods & MOD_BLOCK_SCOPE)))
        return FILTER_UPDATES;
    return site->kind == SITE_LOAD && !site_is_atomic(site) ? FILTER_LOADS : FILTER_STORES;
}

static Operand enter_words(const Guard *g, Operand lanes, Operand granule, uint32_t count, unsigned use) {
    const Lowering *l = g->lowering;
    Builder *b = g->builder;
    Operand me = binary(b, OP_OR, TY_B32, l->filters.global_stamp, immediate(use));
    Operand members = member_mask(l), times = l->filters.times;
    return count > 1 || l->filters.stay_calls
               ? CALL_IF(l, b, lanes, "heddle_filter_global", g->object, granule, immediate(count), me, members, times)
               : CALL_IF(l, b, lanes, "filter_global", g->object, granule, me, members, times,
                         immediate(use == FILTER_STORES));
}

static Operand enter_marks(const Guard *g, Operand lanes, Operand granule, uint32_t count, unsigned use) {
    const Lowering *l = g->lowering;
    return count > 1 || l->filters.stay_calls
               ? CALL_IF(l, g->builder, lanes, "heddle_mark_global", g->object, granule, immediate(count),
                         immediate(use))
               : CALL_IF(l, g->builder, lanes, "mark_global", g->object, granule, immediate(use));
}

static void filter_in_global(const Guard *g, ByteRange bytes, uint32_t count) {
    const Filtering *filtering = &g->lowering->variant.filtering;
    unsigned use = use_in_filter(&g->site);
    /* The load of a `+=` stands for its store too, which is then within the thread's last run. */
    if (use == FILTER_LOADS && g->site.flags & SITE_UPDATES) use = FILTER_STORES;
    Operand is_new = outside_last_run(g, bytes);
    Operand granule = binary(g->builder, OP_SHR, TY_U64, offset_plus(g, bytes.begin),
                             immediate(filtering->layouts[g->site.origin].granule_shift));
    if (use == FILTER_STORES) extend_last_run(g, bytes);
    Operand may_race = (filtering->marked & g->origin ? enter_marks : enter_words)(g, is_new, granule, count, use);
    suspect_if(g->lowering, g->builder, may_race, g->origin);
}

static void filter_in_shared(const Guard *g, ByteRange bytes, uint32_t count, bool judges) {
    const Lowering *l = g->lowering;
    Builder *b = g->builder;
    FilterLayout layout = l->variant.filtering.layouts[g->site.origin];
    unsigned steps = !judges                                                   ? 0
                     : g->site.kind == SITE_STORE && !site_is_atomic(&g->site) ? FILTER_REPLACES
                                                                               : FILTER_JUDGES;
    if (l->variant.unwritten & g->origin) {
        bool replaces = g->site.kind == SITE_STORE || g->site.mode == MODE_EXCH;
        steps |= (replaces ? FILTER_MARKS : 0) | (!replaces || g->site.flags & SITE_OBSERVES ? FILTER_READS : 0);
    }
    if (!steps) return;
    Operand lanes = judges ? g->inside : may_be_unwritten(g), filter = filter_at(l, b, layout.offset);
    Operand granule = binary(b, OP_SHR, TY_U32, offset_plus(g, bytes.begin), immediate(layout.granule_shift));
    Operand me =
        judges ? binary(b, OP_OR, TY_B32, l->filters.shared_stamp, immediate(use_in_filter(&g->site))) : immediate(0);
    Operand may_race = count > 1 || (l->filters.stay_calls && steps != FILTER_READS)
                           ? CALL_IF(l, b, lanes, "heddle_filter_shared", l->results, filter, granule, immediate(count),
                                     me, immediate(steps))
                           : CALL_IF(l, b, lanes, "filter_shared", l->results, filter, granule, me, immediate(steps));
    if (judges) suspect_if(l, b, may_race, g->origin);
}

void filter_access(const Guard *g) {
    const GuardVariant *variant = &g->lowering->variant;
    ByteRange bytes = bytes_that_matter(g);
    unsigned shift = variant->filtering.layouts[g->site.origin].granule_shift;
    uint32_t count = (uint32_t)(((bytes.end - 1) >> shift) - (bytes.begin >> shift) + 1);
    bool judges = variant->raced & g->origin && site_may_race(&g->site);
    if (g->site.spaces == SPACE_SHARED)
        filter_in_shared(g, bytes, count, judges);
    else if (judges)
        filter_in_global(g, bytes, count);
}
