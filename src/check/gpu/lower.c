/* lower.c - makes one variant of a kernel: the same passes as on the CPU, then each of their operations as a little IR
 * and calls of the routines in device/. A variant is a module of its own, so it reaches the program's variables by
 * their addresses. */

#include "check/gpu/lowering.h"
#include "check/instrument/instrument.h"

#include "ir/liveness.h"
#include "ir/passes.h"
#include "ptx/write.h"

#include <string.h>

/* Turns of a loop between looks at whether to stop, less one. */
enum { WAITING_PERIOD = 0xff, WORKING_PERIOD = 0x3fff };

void raise_flag(const Lowering *l, Builder *builder, Operand guard, size_t offset) {
    Inst store = {.op = OP_ST, .type = TY_U32, .mods = MOD_GUARDED, .spaces = SPACE_GLOBAL, .text = "st.global.u32"};
    BUILD(builder, store, binary(builder, OP_ADD, TY_U64, l->results, immediate(offset)), immediate(1), guard);
}

static void load_address(Lowering *l, Builder *builder, Operand to, uint64_t address) {
    size_t index = 0;
    while (index < l->variables->count && l->variables->items[index] != address) index++;
    if (index == l->variables->count) VEC_ADD(*l->variables, address);
    char *text = format_string("ld.const.u64 #0, [heddle_variables+%zu]", index * sizeof address);
    Inst load = {
        .op = OP_OPAQUE, .place = builder->place, .text = arena_strndup(&l->module->arena, text, strlen(text))};
    inst_add_result(l->module, &load, to.reg);
    VEC_ADD(*builder->insts, load);
    free(text);
}

static void bind_function_addresses(Lowering *l, Builder *builder, Inst *inst) {
    for (unsigned i = 0; i < inst->source_count; i++) {
        uint64_t index = inst->sources[i].bits - FUNCTION_WINDOW;
        if (inst->sources[i].reg || index >= l->module->functions.count) continue;
        inst->sources[i] = new_value(builder, TY_U64);
        load_address(l, builder, inst->sources[i], l->kernel->module->functions[index]);
    }
}

/* Constant memory is read where it is kept, in global memory. */
static void leave_constant_space(Lowering *l, Inst *inst) {
    if (!(inst->named_spaces & SPACE_CONST)) return;
    if (inst->op == OP_CVTA || inst->op == OP_ISSPACEP) {
        if (inst->op == OP_ISSPACEP) inst->sources[0] = immediate(false);
        *inst = (Inst){.op = OP_MOV,
                       .type = inst_result_type(inst, 0),
                       .place = inst->place,
                       .result_count = 1,
                       .source_count = 1,
                       .results = inst->results,
                       .sources = inst->sources};
        return;
    }
    ptx_respell_constant_as_global(l->module, inst);
}

static void leave(const Lowering *l, Builder *builder) {
    if (!builder->function->is_kernel) return;
    converge_on_leaving(l, builder);
    report_suspects(l, builder);
    if (l->variant.proved != ALL_ORIGINS) CALL(l, builder, "report_written", l->results, l->written);
    if (l->variant.uses_slots) CALL(l, builder, "leave_slot", l->slot, immediate(dim3_volume(l->variant.block)));
}

static void stop(Lowering *l, Builder *builder, const Inst *inst) {
    enum { CONDITION, FILE_NAME, LINE, FUNCTION };
    bool asserts = inst->op == OP_SERVICE;
    uint32_t site = module_add_site(l->module, SITE_OTHER, inst);
    Operand strings[FUNCTION + 1] = {0};
    for (unsigned i = 0; asserts && i <= FUNCTION; i++) strings[i] = inst->sources[i];
    l->can_fault = true;
    CALL(l, builder, "record_stop", l->results, l->state, immediate(asserts ? FAULT_ASSERT : FAULT_TRAP),
         immediate(site), strings[CONDITION], strings[FILE_NAME], strings[FUNCTION]);
    leave(l, builder);
    build_call(l, builder, immediate(true), "end_thread", NULL, 0);
}

static void lower_service(Lowering *l, Builder *builder, const Inst *inst) {
    if (inst->index == SERVICE_ASSERT) {
        stop(l, builder, inst);
        return;
    }
    Operand size = inst->index == SERVICE_MALLOC ? widened(builder, inst->sources[0], 64) : immediate(0);
    if (inst->index == SERVICE_PRINTF) raise_flag(l, builder, truth(builder, true), offsetof(Setup, has_printed));
    VEC_ADD(*builder->insts, *inst);
    if (size.reg && inst->result_count && inst->results[0])
        CALL(l, builder, "note_heap", l->results, from_reg(inst->results[0]), size);
}

static void lower_call(Lowering *l, Builder *builder, Inst call) {
    Operand passed[] = {l->results, l->state, l->slot, l->time};
    for (size_t i = 0; i < COUNT_OF(passed); i++) inst_add_source(l->module, &call, passed[i]);
    l->can_fault = true;
    VEC_ADD(*builder->insts, call);
}

/* Local arrays have no shadow. Each starts out filled with a pattern, and a load that finds it there notes a gap. That
 * is no finding, since the program may have stored the same bytes. */
static void poison(const Lowering *l, Builder *builder, const Inst *start) {
    const Variable *array = &l->module->local_arrays.items[start->index];
    unsigned bytes = array->align >= sizeof(uint32_t) && array->size % sizeof(uint32_t) == 0 ? sizeof(uint32_t) : 1;
    CALL(l, builder, "poison_array", from_reg(start->results[0]), immediate(array->size), immediate(bytes));
}

static void load_and_look(const Lowering *l, Builder *builder, const Inst *load) {
    unsigned bits = type_bits(load->type);
    Operand is_local = BUILD(builder, ((Inst){.op = OP_ISSPACEP, .spaces = SPACE_LOCAL}), load->sources[0]);
    VEC_ADD(*builder->insts, *load);
    for (unsigned i = 0; i < load->result_count; i++) {
        if (!load->results[i]) continue;
        Operand happens = build_compare(builder, MODE_EQ, TY_U64, widened(builder, from_reg(load->results[i]), bits),
                                        immediate(truncate_bits(POISON, bits)));
        if (load->spaces != SPACE_LOCAL) happens = BUILD(builder, typed(OP_AND, TY_PRED), happens, is_local);
        CALL_IF(l, builder, happens, "heddle_gap", l->results, immediate(GAP_LOCAL));
    }
}

static void lower_poll(const Lowering *l, Builder *builder, const Inst *poll) {
    if (l->module->sites.items[poll->site].flags & SITE_ENDS_ALONE) return;
    assign(builder, l->loop_turns, binary(builder, OP_ADD, TY_U32, l->loop_turns, immediate(1)));
    Operand phase = binary(builder, OP_AND, TY_B32, l->loop_turns,
                           immediate(poll->op == OP_YIELD ? WAITING_PERIOD : WORKING_PERIOD));
    CALL_IF(l, builder, negated(builder, is_nonzero(builder, phase)), "poll_for_end", l->results,
            immediate(poll->site));
}

/* Hazards and unassigned registers have taints of their own, which need no trace. */
static void lower_use(Lowering *l, Builder *builder, const Inst *use) {
    Op reached = l->module->sites.items[use->site].op;
    if (l->variant.tracks_taint || reached == OP_HAZARD || reached == OP_UNSET)
        lower_report(l, builder, reached == OP_HAZARD ? FAULT_ARITHMETIC : FAULT_UNDEFINED_USE, use->sources[0],
                     immediate(use->site));
    else if (use->sources[0].reg)
        raise_flag(l, builder, is_nonzero(builder, use->sources[0]), offsetof(Setup, wants_trace));
}

/* See mark_divisions. */
static void lower_division_test(Builder *builder, const Inst *test) {
    Type type = test->type;
    unsigned bits = type_bits(type);
    Operand dividend = test->sources[0], divisor = test->sources[1];
    Operand fails = build_compare(builder, MODE_EQ, type, divisor, immediate(0));
    if (type_is_signed(type) && dividend.reg)
        fails = binary(builder, OP_OR, TY_PRED, fails,
                       binary(builder, OP_AND, TY_PRED,
                              build_compare(builder, MODE_EQ, type, dividend, immediate(1ULL << (bits - 1))),
                              build_compare(builder, MODE_EQ, type, divisor, immediate(UINT64_MAX))));
    if (test->results[0]) build_move(builder, TY_PRED, test->results[0], fails);
}

static void lower_inst(Lowering *l, Builder *builder, Inst *inst) {
    bind_function_addresses(l, builder, inst);
    leave_constant_space(l, inst);
    converge_before(l, builder, inst);
    if (inst_is(inst, COLLECTIVE)) {
        lower_collective(l, builder, *inst);
        return;
    }
    if ((inst->mods & (MOD_ASYNC | MOD_MBARRIER)) == MOD_ASYNC || inst_is(inst, ORDERS_COPIES)) {
        lower_copy(l, builder, inst);
        return;
    }
    bool poisons = l->variant.checks & CHECK_INIT && l->features->summary.has_local_arrays;
    switch (inst->op) {
    case OP_GUARD: lower_guard(l, builder, inst); return;
    case OP_USE: lower_use(l, builder, inst); return;
    case OP_HAZARD: lower_division_test(builder, inst); return;
    case OP_BARRIER: lower_barrier(l, builder, *inst); return;
    case OP_ACTIVEMASK: lower_activemask(l, builder, inst); return;
    case OP_SERVICE: lower_service(l, builder, inst); return;
    case OP_CALL: lower_call(l, builder, *inst); return;
    case OP_YIELD:
    case OP_POLL: lower_poll(l, builder, inst); return;
    case OP_ADDRESS:
        if (!(l->module->variables.items[inst->index].space & (SPACE_GLOBAL | SPACE_CONST))) break;
        load_address(l, builder, from_reg(inst->results[0]), l->kernel->module->variables[inst->index]);
        return;
    case OP_TRAP:
        stop(l, builder, inst);
        *inst = (Inst){.op = OP_RETURN};
        break;
    case OP_JUMP: limit_skipping(l, builder); break;
    case OP_RETURN: leave(l, builder); break;
    case OP_FENCE: lower_fence(l, builder, inst->mods); break;
    case OP_OPAQUE:
        if (inst->effects & EFFECT_JOINS_WARP) join_times(l, builder, immediate(UINT32_MAX));
        break;
    case OP_UNSET: /* only in emulation, where the front end fills an array after the poison has */
        if (poisons) inst->sources[0] = immediate(truncate_bits(POISON, type_bits(inst->type)));
        break;
    case OP_LD:
        if (!poisons || !(inst->spaces & SPACE_LOCAL)) break;
        load_and_look(l, builder, inst);
        return;
    default: break;
    }
    VEC_ADD(*builder->insts, *inst);
    if (poisons && inst->op == OP_LOCAL && l->module->local_arrays.items[inst->index].size) poison(l, builder, inst);
}

static void enter_kernel(const Lowering *l, Builder *builder) {
    Operand threads = immediate(dim3_volume(l->variant.block)),
            zeroed[] = {l->written, l->filled, l->joined, l->passed};
    for (size_t i = 0; i < COUNT_OF(zeroed); i++) assign(builder, zeroed[i], immediate(0));
    unsigned owns = (unsigned)__builtin_popcount(l->read_back);
    VEC_ADD(l->module->variables,
            (Variable){.space = SPACE_LOCAL, .size = sizeof(ThreadState) + owns * sizeof(OwnStores), .align = 16});
    assign(builder, l->results, hidden_word(l, builder, 0));
    assign(builder, l->state, variable_address(builder, (uint32_t)l->module->variables.count - 1, 0));
    assign(builder, l->time, immediate(1)); /* no access record may be all zeroes */
    forget_stores(l, builder);
    start_filters(l, builder);
    if (l->can_fault) CALL(l, builder, "clear_state", l->state, immediate(owns));
    assign(builder, l->slot, l->variant.uses_slots ? CALL(l, builder, "take_slot", l->results, threads) : immediate(0));
}

static void enter(const Lowering *l, Builder *builder) {
    Function *function = builder->function;
    Operand passed[] = {l->results, l->state, l->slot, l->time};
    for (size_t i = 0; i < COUNT_OF(passed) && !function->is_kernel; i++)
        VEC_ADD(function->parameters, (Parameter){.reg = passed[i].reg});
    if (function->is_kernel) enter_kernel(l, builder);
    assign(builder, l->objects, CALL(l, builder, "find_objects", l->results));
    assign(builder, l->loop_turns, immediate(0));
    start_copies(l, builder);
}

/* A taint or an anchor may be read on a path that never assigned it. */
static void clear_added_registers(Builder *builder) {
    Bitset live = live_registers(builder->function);
    FOR_EACH_BIT (reg, bitset_row(live, 0))
        if (reg >= builder->function->first_check_register)
            build_move(builder, builder->function->registers.items[reg], reg, immediate(0));
    free(live.words);
}

/* The first block may be a loop's, so what comes before it needs one of its own. */
static void prepend_block(Function *function, Insts insts) {
    VEC_ADD(insts, (Inst){.op = OP_JUMP});
    function_new_block(function);
    memmove(function->blocks.items + 1, function->blocks.items, (function->blocks.count - 1) * sizeof(Block));
    function->blocks.items[0] = (Block){.insts = insts, .next_count = 1};
    FOR_EACH (block, function->blocks)
        for (unsigned i = 0; i < block->next_count; i++) block->next[i]++;
}

static void lower_function(Lowering *l, Function *function) {
    Insts start = {0}, cleared = {0};
    clear_added_registers(&(Builder){l->module, function, &cleared, function->place});
    Operand *addresses[] = {&l->results, &l->state, &l->slot, &l->objects};
    for (size_t i = 0; i < COUNT_OF(addresses); i++) addresses[i]->reg = function_new_reg(function, TY_U64);
    l->time.reg = function_new_reg(function, TY_U32);
    l->loop_turns.reg = function_new_reg(function, TY_U32);
    plan_convergence(l, function);
    plan_copies_in(l, function);
    Insts *lowered = xcalloc(function->blocks.count, sizeof *lowered);
    FOR_EACH (block, function->blocks) {
        Builder builder = {l->module, function, &lowered[block - function->blocks.items], {0}};
        l->block = block;
        FOR_EACH (inst, block->insts) {
            builder.place = inst->place;
            lower_inst(l, &builder, inst);
        }
    }
    FOR_EACH (block, function->blocks) {
        VEC_FREE(block->insts);
        block->insts = lowered[block - function->blocks.items];
    }
    enter(l, &(Builder){l->module, function, &start, function->place});
    FOR_EACH (inst, cleared) VEC_ADD(start, *inst);
    prepend_block(function, start);
    VEC_FREE(cleared);
    free(lowered);
}

static void add_context(Lowering *l, Function *kernel) {
    size_t bounds = l->variant.proved == ALL_ORIGINS ? 0 : MIN(l->module->origins.count, MAX_BOUNDS);
    uint32_t bytes = (uint32_t)(sizeof(uint64_t) + bounds * sizeof(Bounds));
    Operand *sets[] = {&l->written, &l->filled, &l->joined, &l->passed};
    for (size_t i = 0; i < COUNT_OF(sets); i++) sets[i]->reg = function_new_reg(kernel, TY_U32);
    l->context = ROUND_UP(kernel->argument_bytes, sizeof(uint64_t));
    VEC_ADD(kernel->parameters,
            (Parameter){.offset = l->context, .size = bytes, .variable = (uint32_t)l->module->variables.count});
    VEC_ADD(l->module->variables, (Variable){.space = SPACE_PARAM, .size = bytes, .align = sizeof(uint64_t)});
}

/* A launch that fitted must still fit, so the assembler is told of the block. */
static void limit_registers(const Lowering *l, Function *kernel) {
    const char *tuning = kernel->tuning ? kernel->tuning : "";
    Text text = {0};
    text_printf(&text, "%s", tuning);
    if (!kernel->max_threads && !strstr(tuning, ".maxnreg"))
        text_printf(&text, "\n.maxntid %u", (unsigned)dim3_volume(l->variant.block));
    if (l->variant.least_blocks && !strstr(tuning, ".minnctapersm") && !strstr(tuning, ".maxnreg"))
        text_printf(&text, "\n.minnctapersm %u", l->variant.least_blocks);
    kernel->tuning = arena_strndup(&l->module->arena, text.data, text.length);
    text_free(&text);
}

void lower_kernel(const GuardedKernel *kernel, const PreparedKernel *prepared, Lowered *lowered, Text *ptx,
                  Addresses *variables) {
    Function *function = NULL;
    GuardVariant variant = lowered->variant;
    Module *module = guarded_copy(kernel, variant, &function);
    Lowering l = {.kernel = kernel,
                  .features = &prepared->features,
                  .variant = variant,
                  .module = module,
                  .variables = variables};
    size_t index = (size_t)(function - module->functions.items);
    Module *library = import_routines(&l);
    function = &module->functions.items[index];
    Functions functions = module_reachable(module, function);
    add_context(&l, function);
    hoist_kernels_guards(&l, function);
    plan_filters(&l, function);
    plan_reads_back(&l, function);
    plan_outlining(&l, function);
    l.first_alike = first_alike_sites(module);
    for (size_t i = functions.count; i--;) lower_function(&l, functions.items[i]);
    limit_registers(&l, function);
    add_outlined_guards(&l);
    function = &module->functions.items[index];
    link_routines(&l);

    char *table = format_string(".visible .const .align 8 .u64 heddle_variables[%zu];\n", MAX(variables->count, 1));
    ptx_write(module, function, table, ptx);
    lowered->sites = module->sites.items;
    lowered->site_count = (uint32_t)module->sites.count;
    module->sites.items = NULL;

    free(table);
    VEC_FREE(l.classes);
    VEC_FREE(l.barriers);
    VEC_FREE(l.collectives);
    VEC_FREE(functions);
    free(l.passable);
    free(l.first_alike);
    module_free(module);
    module_free(library);
}
