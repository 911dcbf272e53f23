/* link.c - puts the routines of device/ into a variant. They are parsed as any PTX is, and lowering calls them by name.
 * Then a call that has a guard becomes a branch around it, and the fast paths are inlined. */
#include "base/embed.h"
#include "check/conflicts.h"
#include "check/gpu/lowering.h"
#include "ir/eval.h"
#include "ir/passes.h"
#include "ptx/parse.h"

#include <assert.h>
#include <string.h>

#define PREFIX "heddle_" /* of the names that are left in a variant */

EMBED(routines_ptx, INCLUDE_FILE(ROUTINES_PTX));

Module *import_routines(Lowering *l) {
    Text error = {0};
    Module *library = ptx_parse(routines_ptx, &error);
    assert(library && !library->variables.count);
    l->first_routine = (uint32_t)l->module->functions.count;
    FOR_EACH (routine, library->functions) {
        assert(!routine->problem);
        FOR_EACH_INST (inst, routine) inst->index += inst->op == OP_CALL ? l->first_routine : 0;
        if (routine->is_defined) simplify(l->module, routine, l->variant.block);
        VEC_ADD(l->module->functions, *routine);
    }
    library->functions.count = 0;
    return library;
}

static Function *find_routine(const Lowering *l, const char *name) {
    Function *routine = &l->module->functions.items[l->first_routine];
    while (strcmp(routine->symbol, name) != 0) routine++;
    return routine;
}

Operand build_call(const Lowering *l, Builder *builder, Operand guard, const char *name, const Operand *arguments,
                   size_t count) {
    const Function *routine = find_routine(l, name);
    assert(count == routine->parameters.count);
    Inst call = {.op = OP_CALL, .index = (uint32_t)(routine - l->module->functions.items), .place = builder->place};
    Operand result = routine->result ? new_value(builder, routine->registers.items[routine->result]) : immediate(0);
    if (result.reg) inst_add_result(l->module, &call, result.reg);
    if (result.reg && guard.reg) assign(builder, result, immediate(0));
    for (size_t i = 0; i < count; i++) inst_add_source(l->module, &call, arguments[i]);
    if (guard.reg) inst_add_source(l->module, &call, guard);
    call.mods = guard.reg ? MOD_GUARDED : 0;
    VEC_ADD(*builder->insts, call);
    return result;
}

/* Starts a new body for a routine. */
static Builder define(const Lowering *l, const char *name) {
    Function *routine = find_routine(l, name);
    FOR_EACH (block, routine->blocks) VEC_FREE(block->insts);
    routine->blocks.count = 0;
    uint32_t entry = function_new_block(routine);
    return (Builder){l->module, routine, &routine->blocks.items[entry].insts, {0}};
}

static void define_constant(const Lowering *l, const char *name, uint64_t value) {
    Builder builder = define(l, name);
    BUILD(&builder, (Inst){.op = OP_RETURN}, immediate(value));
}

static void define_table(const Lowering *l, const char *symbol, const void *items, size_t bytes) {
    Variable table = {.symbol = symbol,
                      .space = SPACE_GLOBAL,
                      .size = ROUND_UP(bytes + 1, sizeof(uint64_t)),
                      .align = sizeof(uint64_t)};
    for (size_t i = 0; i < bytes; i++) VEC_ADD(table.initial, ((const uint8_t *)items)[i]);
    VEC_ADD(l->module->variables, table);
    Builder builder = define(l, symbol + strlen(PREFIX));
    BUILD(&builder, (Inst){.op = OP_RETURN}, variable_address(&builder, (uint32_t)l->module->variables.count - 1, 0));
}

static void define_site_infos(const Lowering *l) {
    uint32_t *infos = first_alike_sites(l->module);
    FOR_EACH (site, l->module->sites)
        infos[site - l->module->sites.items] |= (site->kind == SITE_COLLECTIVE ? SITE_INFO_COLLECTIVE : 0) |
                                                (type_is(site->type, T_FLOAT | T_HALF) ? SITE_INFO_FLOAT : 0) |
                                                (site->flags & SITE_STORES_DOUBLES ? SITE_INFO_DOUBLE : 0) |
                                                (uint32_t)stored_half_exponent(site) << SITE_INFO_HALF_SHIFT;
    define_table(l, PREFIX "variant_site_infos", infos, l->module->sites.count * sizeof *infos);
    free(infos);
}

static uint8_t conflict_of(const Site *later, Site another) {
    const Site *earlier = &another; /* never the very same site */
    if (later->kind == SITE_LOAD && earlier->kind == SITE_LOAD) return 0;
    bool is_flag = earlier->kind == SITE_ATOMIC || (earlier->flags & SITE_SIGNALS && earlier->mods & MOD_VOLATILE);
    return (may_overlap(later, earlier, false) ? 0 : CONFLICT_ACROSS_BLOCKS) |
           (may_overlap(later, earlier, true) ? 0 : CONFLICT_IN_BLOCK) |
           (is_flag && !site_is_atomic(later) ? EARLIER_IS_FLAG : 0) |
           (later->flags & SITE_UNCONDITIONAL ? LATER_IS_UNCONDITIONAL : 0) |
           (may_overlap(later, later, false) ? SAME_CLASS_AGREES : 0);
}

static bool have_one_manner(const Site *a, const Site *b) {
    return a->kind == b->kind && a->mods == b->mods && a->flags == b->flags;
}

static void define_classes(const Lowering *l) {
    VEC(Site) manners = {0};
    VEC(uint32_t) classes = {0};
    VEC(uint8_t) conflicts = {0};
    FOR_EACH (number, l->classes) {
        const Site *site = &l->module->sites.items[*number];
        uint32_t manner = 0;
        while (manner < manners.count && !have_one_manner(&manners.items[manner], site)) manner++;
        if (manner == manners.count) VEC_ADD(manners, *site);
        VEC_ADD(classes, *number | manner << MANNER_SHIFT);
    }
    FOR_EACH (later, manners)
        FOR_EACH (earlier, manners) VEC_ADD(conflicts, conflict_of(later, *earlier));
    unsigned bits = MIN_CLASS_BITS;
    while (classes.count > 1U << bits) bits++;
    define_constant(l, "variant_class_bits", bits);
    define_constant(l, "variant_manner_count", manners.count);
    define_table(l, PREFIX "variant_classes", classes.items, classes.count * sizeof *classes.items);
    define_table(l, PREFIX "variant_conflicts", conflicts.items, conflicts.count);
    VEC_FREE(manners);
    VEC_FREE(classes);
    VEC_FREE(conflicts);
}

/* Only an instruction can know where a shared array is, so there is no table of them. */
static void define_shared_search(const Lowering *l, const char *name, bool looks_inside) {
    Builder builder = define(l, name), *b = &builder;
    Operand address = from_reg(b->function->parameters.items[0].reg), located = immediate(0), base, size;
    for (uint32_t i = 0; i < l->kernel->module->ir->variables.count; i++) {
        if (!l->kernel->shared_objects[i]) continue;
        shared_bounds(b, i, &base, &size);
        Operand offset = binary(b, OP_SUB, TY_U64, address, base), one = immediate(1);
        Operand is_in =
            build_compare(b, MODE_LT, TY_U64, offset, looks_inside ? binary(b, OP_MAX, TY_U64, size, one) : one);
        Operand found =
            binary(b, OP_OR, TY_B64, offset, immediate((uint64_t)l->kernel->shared_objects[i] << OFFSET_BITS));
        located = build_select(b, TY_U64, is_in, found, located);
    }
    BUILD(b, (Inst){.op = OP_RETURN}, located);
}

static void define_variant(const Lowering *l) {
    const GuardVariant *v = &l->variant;
    define_constant(l, "variant_flags",
                    (v->checks & CHECK_MEMORY ? VARIANT_PROTECTS : 0) |
                        (v->checks & CHECK_SYNC ? VARIANT_CHECKS_MASKS : 0) | (v->tracks_taint ? VARIANT_TAINT : 0) |
                        (v->interruptible ? VARIANT_INTERRUPTIBLE : 0));
    if (!l->features->summary.reads_activemask) define_constant(l, "take_turn", 0);
    if (!l->features->syncs_grid) define_constant(l, "is_in_grid_barrier", false);
    if (!l->features->summary.passes_parameters) define_constant(l, "is_in_parameters", false);
    define_site_infos(l);
    define_classes(l);
    define_shared_search(l, "variant_shared_at", false);
    define_shared_search(l, "variant_shared_around", true);
}

static bool is_inlined(const Lowering *l, uint32_t function) {
    return function >= l->first_routine && !starts_with(l->module->functions.items[function].symbol, PREFIX);
}

/* What a routine's registers are in its caller. */
static Operand *name_registers(Function *caller, const Function *routine, const Inst *call) {
    Operand *names = xcalloc(routine->registers.count, sizeof *names);
    FOR_EACH_INST (inst, routine)
        for (unsigned i = 0; i < inst->result_count; i++) {
            Reg result = inst->results[i];
            if (result && !names[result].reg)
                names[result].reg = function_new_reg(caller, routine->registers.items[result]);
        }
    for (size_t i = 0; i < routine->parameters.count; i++) names[routine->parameters.items[i].reg] = call->sources[i];
    return names;
}

static Inst renamed(Module *module, const Inst *inst, const Operand *names, Place place) {
    Inst copy = inst_copy(module, inst);
    for (unsigned i = 0; i < copy.result_count; i++) copy.results[i] = names[copy.results[i]].reg;
    for (unsigned i = 0; i < copy.source_count; i++)
        if (copy.sources[i].reg) copy.sources[i] = names[copy.sources[i].reg];
    copy.place = place;
    return copy;
}

static Builder at_end_of(const Lowering *l, Function *function, size_t block, Place place) {
    return (Builder){l->module, function, &function->blocks.items[block].insts, place};
}

static void append_inst(const Lowering *l, Function *to, Inst inst);

/* Appends a function's blocks, in their order. With `call` it is inlined, and returns to the block that follows. */
static void append_blocks(const Lowering *l, Function *to, const Function *from, const Inst *call) {
    Operand *names = call ? name_registers(to, from, call) : NULL;
    uint32_t *starts = xcalloc(from->blocks.count + 1, sizeof *starts);
    for (size_t b = 0; b < from->blocks.count; b++) {
        starts[b] = function_new_block(to);
        FOR_EACH (inst, from->blocks.items[b].insts)
            append_inst(l, to, call ? renamed(l->module, inst, names, call->place) : *inst);
    }
    starts[from->blocks.count] = (uint32_t)to->blocks.count;
    for (size_t b = 0; b < from->blocks.count; b++) {
        Block *block = &to->blocks.items[starts[b + 1] - 1];
        block->next_count = from->blocks.items[b].next_count;
        for (unsigned i = 0; i < block->next_count; i++) block->next[i] = starts[from->blocks.items[b].next[i]];
        Inst end = *block_end(block);
        if (!call || end.op != OP_RETURN || end.mods & MOD_EXIT) continue;
        Builder builder = at_end_of(l, to, starts[b + 1] - 1, end.place);
        block->insts.count--;
        if (call->result_count && call->results[0]) assign(&builder, from_reg(call->results[0]), end.sources[0]);
        build_jump(&builder, starts[b + 1] - 1, (uint32_t)to->blocks.count);
    }
    free(starts);
    free(names);
}

static void free_blocks(Function *function) {
    FOR_EACH (block, function->blocks) VEC_FREE(block->insts);
    VEC_FREE(function->blocks);
}

/* `simplify` leaves these to the back end. */
static bool fold_comparisons(Function *function) {
    bool has_folded = false;
    FOR_EACH_INST (inst, function) {
        if (inst->op != OP_SETP || inst->source_count != 2 || inst->sources[0].reg || inst->sources[1].reg) continue;
        uint64_t sources[MAX_COMPUTED_SOURCES] = {inst->sources[0].bits, inst->sources[1].bits};
        if (!ir_eval(inst, sources, &inst->sources[0].bits)) continue;
        *inst = (Inst){.op = OP_MOV,
                       .type = TY_PRED,
                       .result_count = 1,
                       .source_count = 1,
                       .results = inst->results,
                       .sources = inst->sources};
        has_folded = true;
    }
    return has_folded;
}

/* Inlines a copy of the routine in which the call's constants are folded. Left to ptxas, that doubles its time. */
static void append_specialised(const Lowering *l, Function *to, const Inst *call) {
    const Function *routine = &l->module->functions.items[call->index];
    Function copy = {0};
    Inst inner = inst_copy(l->module, call);
    for (unsigned i = 0; i < call->source_count; i++) {
        Reg parameter = function_new_reg(&copy, routine->registers.items[routine->parameters.items[i].reg]);
        VEC_ADD(copy.parameters, (Parameter){.reg = parameter});
        if (inner.sources[i].reg) inner.sources[i].reg = parameter;
    }
    if (call->result_count)
        inner.results[0] = copy.result = function_new_reg(&copy, routine->registers.items[routine->result]);
    append_blocks(l, &copy, routine, &inner);
    Builder builder = at_end_of(l, &copy, function_new_block(&copy), call->place);
    VEC_ADD(*builder.insts, (Inst){.op = OP_RETURN});
    do {
        simplify(l->module, &copy, l->variant.block);
        order_blocks(&copy);
    } while (fold_comparisons(&copy));
    append_blocks(l, to, &copy, call);
    free_blocks(&copy);
    VEC_FREE(copy.loops);
    VEC_FREE(copy.registers);
    VEC_FREE(copy.parameters);
}

/* The assembler tests a mask that is in a register, at several times the cost of the operation. So a collective whose
 * last source is the constant that its mask is likely to be gets a copy with that. */
static void append_with_likely_mask(const Lowering *l, Function *to, Inst inst) {
    uint32_t before = (uint32_t)to->blocks.count - 1;
    Operand masks[] = {inst.sources[--inst.source_count], inst.sources[0]};
    Builder builder = at_end_of(l, to, before, inst.place);
    BUILD(&builder, typed(OP_BRANCH, TY_NONE), build_compare(&builder, MODE_EQ, TY_U32, masks[1], masks[0]));
    inst.mods &= ~(unsigned)MOD_GUARDED;
    for (unsigned i = 0; i < COUNT_OF(masks); i++) {
        uint32_t block = function_new_block(to);
        to->blocks.items[before].next[to->blocks.items[before].next_count++] = block;
        builder = at_end_of(l, to, block, inst.place);
        VEC_PUSH(*builder.insts, inst_copy(l->module, &inst))->sources[0] = masks[i];
        build_jump(&builder, block, before + 3);
    }
    function_new_block(to);
}

static void append_inst(const Lowering *l, Function *to, Inst inst) {
    if (inst_is(&inst, COLLECTIVE) && inst.mods & MOD_GUARDED) {
        append_with_likely_mask(l, to, inst);
        return;
    }
    uint32_t before = (uint32_t)to->blocks.count - 1;
    bool is_guarded = inst.op == OP_CALL && inst.mods & MOD_GUARDED;
    if (!is_guarded && (inst.op != OP_CALL || !is_inlined(l, inst.index))) {
        VEC_ADD(to->blocks.items[before].insts, inst);
        return;
    }
    inst.mods = 0;
    inst.source_count -= is_guarded;
    Builder builder = at_end_of(l, to, before, inst.place);
    build_jump(&builder, before, before + 1);
    if (is_inlined(l, inst.index)) {
        append_specialised(l, to, &inst);
    } else {
        builder = at_end_of(l, to, function_new_block(to), inst.place);
        VEC_ADD(*builder.insts, inst);
        build_jump(&builder, before + 1, before + 2);
    }
    uint32_t after = function_new_block(to);
    if (!is_guarded) return;
    Block *test = &to->blocks.items[before];
    block_end(test)->op = OP_BRANCH;
    inst_add_source(l->module, block_end(test), inst.sources[inst.source_count]);
    test->next[test->next_count++] = after;
}

void link_routines(const Lowering *l) {
    define_variant(l);
    FOR_EACH (function, l->module->functions) {
        if (!function->blocks.count || is_inlined(l, (uint32_t)(function - l->module->functions.items))) continue;
        Function old = *function;
        function->blocks = (__typeof__(function->blocks)){0};
        append_blocks(l, function, &old, NULL);
        remove_dead_code(function);
        free_blocks(&old);
    }
}
