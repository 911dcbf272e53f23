/* lower_outline.c - the assembler's time grows much faster than a function's branches and calls. So in a large kernel,
 * guards that are alike share one function, and each is a single call. */
#include "check/gpu/guard.h"
#include "check/instrument/instrument.h"

#include <string.h>

enum { MAX_INLINED_GUARDS = 96, MAX_PASSED = 13 + 2 * MAX_ELEMENTS };

/* All that the code of a guard depends on. */
typedef struct {
    Site site;
    uint32_t sources, loaded, tainted; /* a bit for each that is a register */
} GuardShape;

struct OutlinedGuard {
    GuardShape shape;
    Function function;
};

void plan_outlining(Lowering *l, const Function *kernel) {
    size_t count = 0;
    FOR_EACH_INST (inst, kernel)
        count += inst->op == OP_GUARD && !(l->module->sites.items[inst->site].flags & SITE_IS_PROVED);
    l->outlines = !l->variant.filtering.is_optimistic && (count > MAX_INLINED_GUARDS || stress_is_asked());
}

static GuardShape shape_of(const Guard *g) {
    GuardShape shape = {.site = g->site};
    shape.site.place = (Place){0};
    for (unsigned i = GUARD_ADDRESS_TAINT; i < g->guard->source_count; i += 2)
        shape.sources |= (uint32_t)(g->guard->sources[i].reg != 0) << i;
    for (unsigned i = 0; i < g->access->result_count; i++) shape.loaded |= (uint32_t)(g->access->results[i] != 0) << i;
    for (unsigned i = 1; i < g->guard->result_count; i++) shape.tainted |= (uint32_t)(g->guard->results[i] != 0) << i;
    return shape;
}

typedef struct {
    Operand *operand;
    Type type;
} Passed;

/* The operands that differ between the guards of one shape, or that are the kernel's. */
static size_t list_passed(Guard *g, Inst *guard, Passed *passed) {
    Lowering *l = g->lowering;
    Passed always[] = {{&l->results, TY_U64}, {&l->state, TY_U64},      {&l->slot, TY_U64},  {&l->time, TY_U32},
                       {&l->filled, TY_U32},  {&g->address, TY_U64},    {&g->base, TY_U64},  {&g->extent, TY_U64},
                       {&g->object, TY_U64},  {&g->site_class, TY_U32}, {&g->number, TY_U32}};
    size_t count = COUNT_OF(always);
    memcpy(passed, always, sizeof always);
    for (unsigned i = GUARD_ADDRESS_TAINT; i < guard->source_count; i++) {
        bool is_taint = (i - GUARD_ADDRESS_TAINT) % 2 == 0;
        if (!is_taint || guard->sources[i].reg)
            passed[count++] = (Passed){&guard->sources[i], is_taint ? TY_U32 : TY_U64};
    }
    return count;
}

/* It returns whether the lane may go on, and leaves the loaded taints in the thread's state. */
static Function outline(Guard g) {
    Lowering *l = g.lowering;
    char *name = format_string("heddle_guard_%zu", l->outlined.count);
    Function function = {.symbol = arena_strndup(&l->module->arena, name, strlen(name)), .is_defined = true};
    free(name);
    VEC_ADD(function.registers, TY_NONE);
    function_new_block(&function);
    Builder builder = {l->module, &function, &function.blocks.items[0].insts, {0}};
    Inst guard = inst_copy(l->module, g.guard);
    Passed passed[MAX_PASSED];
    Operand callers[MAX_PASSED];
    g.builder = &builder;
    g.guard = &guard;
    size_t count = list_passed(&g, &guard, passed);
    for (size_t i = 0; i < count; i++) {
        callers[i] = *passed[i].operand;
        *passed[i].operand = new_value(&builder, passed[i].type);
        VEC_ADD(function.parameters, (Parameter){.reg = passed[i].operand->reg});
    }
    for (unsigned i = 0; i < guard.result_count; i++)
        if (guard.results[i]) guard.results[i] = function_new_reg(&function, i ? TY_U32 : TY_PRED);
    build_guard(&g);
    CALL(l, &builder, "may_part_lanes", l->results);
    for (unsigned i = 1; i < guard.result_count; i++)
        if (guard.results[i]) CALL(l, &builder, "leave_taint", l->state, immediate(i - 1), from_reg(guard.results[i]));
    function.result = function_new_reg(&function, TY_U32);
    BUILD(&builder, (Inst){.op = OP_RETURN},
          build_select(&builder, TY_U32, from_reg(guard.results[0]), immediate(1), immediate(0)));
    for (size_t i = 0; i < count; i++) *passed[i].operand = callers[i];
    return function;
}

void call_outlined_guard(Guard *g) {
    Lowering *l = g->lowering;
    Builder *b = g->builder;
    GuardShape shape = shape_of(g);
    size_t index = 0;
    while (index < l->outlined.count && memcmp(&l->outlined.items[index].shape, &shape, sizeof shape) != 0) index++;
    if (index == l->outlined.count) {
        Function function = outline(*g);
        VEC_ADD(l->outlined, ((struct OutlinedGuard){shape, function}));
    }
    Inst guard = inst_copy(l->module, g->guard);
    for (unsigned i = GUARD_VALUES; i < guard.source_count; i += 2)
        guard.sources[i] = widened(b, guard.sources[i], 8 * g->size);
    Passed passed[MAX_PASSED];
    Operand result = new_value(b, TY_U32);
    Inst call = {.op = OP_CALL, .index = (uint32_t)(l->module->functions.count + index), .place = b->place};
    inst_add_result(l->module, &call, result.reg);
    for (size_t i = 0, count = list_passed(g, &guard, passed); i < count; i++)
        inst_add_source(l->module, &call, *passed[i].operand);
    VEC_ADD(*b->insts, call);
    build_move(b, TY_PRED, guard.results[0], g->inside = is_nonzero(b, result));
    for (unsigned i = 1; i < guard.result_count; i++)
        if (guard.results[i])
            build_move(b, TY_U32, guard.results[i], CALL(l, b, "take_taint", l->state, immediate(i - 1)));
}

void add_outlined_guards(Lowering *l) {
    FOR_EACH (outlined, l->outlined) VEC_ADD(l->module->functions, outlined->function);
    VEC_FREE(l->outlined);
}
