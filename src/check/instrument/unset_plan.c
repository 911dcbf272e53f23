#include "check/instrument/unset_plan.h"

#include "ir/eval.h"
#include "ir/liveness.h"

enum { MAX_CLEARED_BYTES = 256 };

size_t variable_number(const UnsetPlan *plan, const Inst *unset) {
    size_t number = 0;
    while (number < plan->variables.count && plan->variables.items[number] != unset->index) number++;
    return number;
}

const Variable *array_filled_by(const UnsetPlan *plan, const Inst *inst) {
    if (inst->op != OP_ST) return NULL;
    const Origin *origin = &plan->module->origins.items[provenance_of(plan->provenance, inst->sources[0]).origin];
    if (origin->kind != ORIGIN_LOCAL) return NULL;
    const Variable *variables = plan->module->local_arrays.items;
    for (unsigned i = 1; i <= access_elements(inst); i++) {
        uint32_t piece = plan->piece_of[inst->sources[i].reg];
        if (!piece || !same_declaration(&variables[piece - 1], &variables[origin->index])) return NULL;
    }
    return &variables[origin->index];
}

static uint64_t arrays_chosen_among(const UnsetPlan *plan, Provenance pointer) {
    return pointer.points == POINTS_ANYWHERE && !(pointer.origins & ~plan->local_origins) ? pointer.origins : 0;
}

static uint32_t leader_of(const UnsetPlan *plan, Operand address) {
    Provenance pointer = provenance_of(plan->provenance, address);
    uint64_t among = arrays_chosen_among(plan, pointer);
    return plan->arrays[among ? (uint32_t)__builtin_ctzll(among) : pointer.origin].leader;
}

LocalArray *followed_array(const UnsetPlan *plan, Operand address) {
    LocalArray *array = &plan->arrays[leader_of(plan, address)];
    return array->is_followed ? array : NULL;
}

/* Masks and shifts put a field into a record, or take one out. In a plain word, only `(w & ~mask) | field` does, and it
 * takes a trace to tell. */
bool computes_with_bits(const UnsetPlan *plan, const Inst *pure) {
    bool is_record = false;
    for (unsigned i = 0; i < pure->source_count; i++) is_record |= plan->registers[pure->sources[i].reg].is_record;
    switch (pure->op) {
    case OP_MOV:
    case OP_PACK:
    case OP_UNPACK:
    case OP_PRMT:
    case OP_BFI: return false;
    case OP_SELP: return plan->registers[pure->sources[2].reg].is_reached && !plan->is_trace;
    case OP_CVT: return !is_integer_computation(pure);
    case OP_AND: return !is_record && !(plan->is_trace && plan->traits[pure->results[0]] & FEEDS_OR);
    case OP_OR:
        for (unsigned i = 0; i < 2; i++)
            if (plan->registers[pure->sources[i].reg].is_reached && plan->traits[pure->sources[i].reg] & MADE_BY_AND)
                return !is_record && !plan->is_trace;
        return !is_record;
    case OP_SHL:
    case OP_SHR:
    case OP_BFE: return !is_record;
    default: return true;
    }
}

/* Whether every access to the array is known to be to it. Other checks compare its addresses, which does no harm. */
static bool stays_in_sight(const UnsetPlan *plan, uint32_t leader) {
    bool *is_derived = xcalloc(plan->function->registers.count, sizeof(bool)), stays = true;
    for (bool changed = true; changed && stays;) {
        changed = false;
        FOR_EACH_INST (inst, plan->function) {
            if (inst->op == OP_GUARD || inst->op == OP_USE || inst->op == OP_SETP || inst->op == OP_PROBE) continue;
            for (unsigned i = 0; i < inst->source_count; i++) {
                bool is_known = leader_of(plan, inst->sources[i]) == leader;
                if (!is_known && !is_derived[inst->sources[i].reg]) continue;
                if (!inst_is(inst, PURE)) stays &= is_known && i == 0 && (inst->op == OP_LD || inst->op == OP_ST);
                for (unsigned r = 0; inst_is(inst, PURE) && r < inst->result_count; r++) {
                    changed |= inst->results[r] && !is_derived[inst->results[r]];
                    is_derived[inst->results[r]] = inst->results[r] != 0;
                }
            }
        }
    }
    free(is_derived);
    return stays;
}

static void join_arrays(UnsetPlan *plan) {
    const size_t count = plan->module->origins.count;
    for (uint32_t id = 1; id < count; id++) {
        if (plan->module->origins.items[id].kind != ORIGIN_LOCAL) continue;
        plan->arrays[id].leader = id;
        plan->arrays[id].is_watched = plan->watches_arrays;
        if (id < 64) plan->local_origins |= 1ULL << id;
    }
    FOR_EACH_INST (inst, plan->function) {
        if (!inst_is(inst, ACCESS)) continue;
        uint32_t leader = leader_of(plan, inst->sources[0]);
        uint64_t among = arrays_chosen_among(plan, provenance_of(plan->provenance, inst->sources[0]));
        if (among) plan->arrays[leader].is_watched = false;
        for (; among; among &= among - 1) {
            uint32_t old = plan->arrays[__builtin_ctzll(among)].leader;
            for (uint32_t id = 1; id < count; id++)
                if (plan->arrays[id].leader == old) plan->arrays[id].leader = leader;
        }
    }
}

static void choose_arrays(UnsetPlan *plan) {
    const Module *module = plan->module;
    join_arrays(plan);
    for (uint32_t id = 1; id < module->origins.count; id++)
        plan->arrays[id].is_followed = plan->arrays[id].leader == id && stays_in_sight(plan, id);
    for (uint32_t id = 1; id < module->origins.count; id++) {
        LocalArray *array = &plan->arrays[id];
        if (!array->leader) continue;
        const Variable *declared = &module->local_arrays.items[module->origins.items[id].index];
        FOR_EACH (variable, plan->variables)
            array->is_filled |= same_declaration(declared, &module->local_arrays.items[*variable]);
        plan->arrays[array->leader].is_followed &= array->is_filled || declared->size <= MAX_CLEARED_BYTES;
    }
}

static bool spread(Garbage *to, Garbage from) {
    Garbage before = *to;
    to->is_reached |= from.is_reached;
    to->is_computed |= from.is_computed;
    to->is_record |= from.is_record;
    to->unused |= from.unused;
    return to->is_reached != before.is_reached || to->is_computed != before.is_computed ||
           to->is_record != before.is_record || to->unused != before.unused;
}

static Garbage computed_from(Garbage source) {
    return (Garbage){.is_reached = source.is_reached, .is_computed = source.is_reached};
}

static Garbage result_of(const UnsetPlan *plan, const Inst *inst) {
    Garbage result = {0};
    if (inst->op == OP_UNSET) {
        size_t number = variable_number(plan, inst);
        return (Garbage){.is_reached = true,
                         .is_record = plan->module->local_arrays.items[inst->index].element.has_padding,
                         .unused = number < 64 ? 1ULL << number : 0};
    }
    if (inst->op == OP_SHFL) return plan->registers[inst->sources[1].reg];
    const LocalArray *array = inst->op == OP_LD ? followed_array(plan, inst->sources[0]) : NULL;
    if (array && !array->is_watched) {
        result = array->garbage;
        if (!result.is_record) result.unused = 0;
        return result;
    }
    if (inst->op == OP_HAZARD) return result;
    if (!inst_is(inst, PURE) && !is_product(inst) && !is_ballot(inst)) return result;
    for (unsigned i = 0; i < inst->source_count; i++) spread(&result, plan->registers[inst->sources[i].reg]);
    if (inst->op == OP_SELP) spread(&result, computed_from(plan->registers[inst->sources[2].reg]));
    return result.is_reached && computes_with_bits(plan, inst) ? computed_from(result) : result;
}

static void list_chosen(const UnsetPlan *plan, uint32_t block, Fork *fork) {
    for (uint64_t rest = fork->role.blocks; rest; rest &= rest - 1)
        FOR_EACH (inst, plan->function->blocks.items[block + (uint32_t)__builtin_ctzll(rest)].insts)
            for (unsigned i = 0; i < inst->result_count; i++)
                if (inst->results[i] && !(plan->traits[inst->results[i]] & ASSIGNED_ONCE) &&
                    (!plan->is_trace || inst->results[i] < plan->function->first_check_register))
                    VEC_ADD(fork->chosen, inst->results[i]);
}

static bool spread_from_branch(UnsetPlan *plan, uint32_t block, const Inst *branch) {
    Fork *fork = &plan->forks[block];
    bool changed = spread(&fork->condition, plan->registers[branch->sources[0].reg]);
    if (!fork->condition.is_reached) return changed;
    if (!fork->role.end) {
        fork->role = role_of_branch(plan->function, block);
        list_chosen(plan, block, fork);
    }
    Garbage outcome = computed_from(fork->condition);
    if (fork->role.kind == BRANCH_SHORTCUTS) changed |= spread(&plan->forks[fork->role.end].condition, outcome);
    FOR_EACH (reg, fork->chosen) changed |= spread(&plan->registers[*reg], outcome);
    return changed;
}

static bool spread_to_array(UnsetPlan *plan, uint32_t block, const Inst *store, LocalArray *array) {
    Garbage stored = {0};
    for (unsigned i = 1; i <= access_elements(store); i++) spread(&stored, plan->registers[store->sources[i].reg]);
    for (const Fork *fork = plan->forks; fork < plan->forks + block; fork++)
        if (fork_chooses_block(plan, fork, block)) spread(&stored, computed_from(fork->condition));
    bool needs_shadow = array->is_watched && stored.is_reached && !array_filled_by(plan, store);
    if (needs_shadow) array->is_watched = false;
    return spread(&array->garbage, stored) || needs_shadow;
}

static bool spread_from(UnsetPlan *plan, uint32_t block, const Inst *inst) {
    if (inst->op == OP_BRANCH) return spread_from_branch(plan, block, inst);
    LocalArray *array = inst->op == OP_ST ? followed_array(plan, inst->sources[0]) : NULL;
    bool changed = array && spread_to_array(plan, block, inst, array);
    Garbage result = result_of(plan, inst);
    for (unsigned i = 0; i < inst->result_count && (inst->op != OP_SHFL || !i); i++)
        if (inst->results[i]) changed |= spread(&plan->registers[inst->results[i]], result);
    return changed;
}

static void find_traits(UnsetPlan *plan) {
    Inst **definitions = sole_definitions(plan->function);
    for (Reg reg = 1; reg < plan->function->registers.count; reg++) {
        if (!definitions[reg]) continue;
        plan->traits[reg] = ASSIGNED_ONCE | (definitions[reg]->op == OP_AND ? MADE_BY_AND : 0);
        if (definitions[reg]->op == OP_UNSET) plan->piece_of[reg] = 1 + definitions[reg]->index;
    }
    free((void *)definitions);
    FOR_EACH_INST (inst, plan->function) {
        for (unsigned i = 0; inst->op == OP_OR && i < 2; i++) plan->traits[inst->sources[i].reg] |= FEEDS_OR;
        plan->prints |= inst->op == OP_SERVICE && inst->index == SERVICE_PRINTF;
    }
    for (bool changed = true; changed;) {
        changed = false;
        FOR_EACH_INST (inst, plan->function) {
            bool feeds = inst->op == OP_BRANCH ||
                         (inst_is(inst, PURE) && inst->results[0] && plan->traits[inst->results[0]] & FEEDS_BRANCH);
            for (unsigned i = 0; feeds && i < inst->source_count; i++) {
                changed |= !(plan->traits[inst->sources[i].reg] & FEEDS_BRANCH);
                plan->traits[inst->sources[i].reg] |= FEEDS_BRANCH;
            }
        }
    }
}

/* Marks are only added, so the loop ends. */
bool plan_unset(UnsetPlan *plan) {
    Function *function = plan->function;
    FOR_EACH_INST (inst, function)
        if (inst->op == OP_UNSET && variable_number(plan, inst) == plan->variables.count)
            VEC_ADD(plan->variables, inst->index);
    if (!plan->variables.count) return false;
    plan->provenance = trace_provenance(plan->module, function);
    plan->piece_of = xcalloc(function->registers.count, sizeof(uint32_t));
    plan->traits = xcalloc(function->registers.count, 1);
    plan->registers = xcalloc(function->registers.count, sizeof(Garbage));
    plan->arrays = xcalloc(plan->module->origins.count, sizeof(LocalArray));
    plan->forks = xcalloc(function->blocks.count, sizeof(Fork));
    find_traits(plan);
    if (function->is_kernel) choose_arrays(plan);
    for (bool changed = true; changed;) {
        changed = false;
        FOR_EACH_INST (inst, function)
            changed |= spread_from(plan, (uint32_t)(block_of_inst - function->blocks.items), inst);
    }
    for (size_t id = 0; id < plan->module->origins.count; id++)
        plan->arrays[id].is_followed &= plan->arrays[id].garbage.is_reached;
    return true;
}

void unset_plan_free(UnsetPlan *plan) {
    for (size_t b = 0; b < plan->function->blocks.count; b++) VEC_FREE(plan->forks[b].chosen);
    VEC_FREE(plan->variables);
    void *tables[] = {plan->provenance, plan->piece_of, plan->traits, plan->registers, plan->arrays, plan->forks};
    for (size_t i = 0; i < COUNT_OF(tables); i++) free(tables[i]);
}
