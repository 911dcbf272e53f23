/* tables.c - local arrays that never change. clang has each thread copy such an array from a variable of its own
 * making, where the thread could as well read it. */
#include "ir/liveness.h"
#include "ir/optimise.h"
#include "ir/provenance.h"

enum { MAX_SELECTED_BYTES = 48 }; /* among so few words the back end selects, which is quicker than a gather */
#define NO_TABLE UINT32_MAX

bool is_initialiser(const Variable *variable) {
    return starts_with(variable->symbol, "__const_$") && !variable->relocations.count;
}

/* The index of the local array or variable that the address points into, if it is of that kind; else NO_TABLE. */
static uint32_t target_of(const Module *module, const Provenance *provenance, Operand address, OriginKind kind) {
    Origin origin = module->origins.items[provenance_of(provenance, address).origin];
    return origin.kind == kind ? origin.index : NO_TABLE;
}

/* Takes `start + offset` apart, where the start is an object's. false if the address is anything else. */
static bool find_offset(Inst *const *definitions, Operand address, Operand *offset) {
    const Inst *inst = definitions[address.reg];
    bool adds = inst && inst->op == OP_ADD && inst->source_count == 2;
    *offset = adds ? inst->sources[1] : immediate(0);
    if (adds) inst = definitions[inst->sources[0].reg];
    if (inst && inst->op == OP_CVTA) inst = definitions[inst->sources[0].reg];
    return inst && (inst->op == OP_LOCAL || inst->op == OP_ADDRESS);
}

/* The variable whose bytes the store copies to the same place in an array, or NO_TABLE. */
static uint32_t copied_from(const Module *module, const Provenance *provenance, Inst *const *definitions,
                            const Inst *store) {
    const Inst *load = store->op == OP_ST && !store->mods ? definitions[store->sources[1].reg] : NULL;
    Operand from, to;
    if (!load || load->op != OP_LD || load->type != store->type || load->result_count != access_elements(store) ||
        !find_offset(definitions, load->sources[0], &from) || !find_offset(definitions, store->sources[0], &to) ||
        !same_value(definitions, from, to))
        return NO_TABLE;
    for (unsigned i = 0; i < load->result_count; i++)
        if (store->sources[1 + i].reg != load->results[i]) return NO_TABLE;
    uint32_t variable = target_of(module, provenance, load->sources[0], ORIGIN_VARIABLE);
    return variable != NO_TABLE && is_initialiser(&module->variables.items[variable]) ? variable : NO_TABLE;
}

uint32_t *find_tables(Module *module, const Function *function) {
    size_t count = module->local_arrays.count;
    uint32_t *tables = xcalloc(count, sizeof *tables);
    if (!count) return tables;
    Provenance *provenance = trace_provenance(module, function);
    Inst **definitions = sole_definitions(function);
    bool is_lost = false; /* something may reach any of them */
    FOR_EACH_INST (inst, function) {
        is_lost |= inst->op == OP_CALL || inst->op == OP_ISSPACEP;
        if (!inst_is(inst, ACCESS) || !(inst->spaces & SPACE_LOCAL)) continue;
        is_lost |= provenance_of(provenance, inst->sources[0]).points != POINTS_INTO;
        uint32_t array = target_of(module, provenance, inst->sources[0], ORIGIN_LOCAL);
        if (array == NO_TABLE || (inst->op == OP_LD && !inst->mods)) continue;
        uint32_t variable = copied_from(module, provenance, definitions, inst);
        bool fits =
            variable != NO_TABLE && module->variables.items[variable].size == module->local_arrays.items[array].size;
        tables[array] = fits && (!tables[array] || tables[array] == variable + 1) ? variable + 1 : NO_TABLE;
    }
    for (size_t i = 0; i < count; i++)
        if (is_lost || tables[i] == NO_TABLE) tables[i] = 0;
    free((void *)definitions);
    free(provenance);
    return tables;
}

typedef struct {
    const Provenance *provenance;
    uint32_t *tables;
    bool changed;
} Redirection;

static void redirect(Builder *builder, Inst *inst, void *context) {
    Redirection *r = context;
    uint32_t array = inst->op == OP_LOCAL    ? inst->index
                     : inst_is(inst, ACCESS) ? target_of(builder->module, r->provenance, inst->sources[0], ORIGIN_LOCAL)
                                             : NO_TABLE;
    bool is_table = array != NO_TABLE && r->tables[array];
    r->changed |= is_table;
    if (is_table && inst->op == OP_LOCAL) {
        Inst address = {.op = OP_ADDRESS, .type = TY_U64, .index = r->tables[array] - 1};
        build_move(builder, TY_U64, inst->results[0], build_inst(builder, address, 0, NULL));
    } else if (!is_table || inst->op == OP_LD) {
        if (is_table) inst->spaces = SPACE_GLOBAL;
        VEC_ADD(*builder->insts, *inst);
    }
}

bool read_tables_in_place(Module *module, Function *function, Dim3 block, uint32_t *tables) {
    bool has_any = false;
    for (size_t i = 0; i < module->local_arrays.count; i++) has_any |= tables[i] != 0;
    if (!has_any) return false;
    Provenance *provenance = trace_provenance(module, function);
    Divergence divergence = analyse_divergence(&(WarpModel){.block = block}, function);
    FOR_EACH_INST (inst, function) {
        uint32_t array = inst->op == OP_LD ? target_of(module, provenance, inst->sources[0], ORIGIN_LOCAL) : NO_TABLE;
        if (array != NO_TABLE && module->local_arrays.items[array].size <= MAX_SELECTED_BYTES &&
            !shape_has_bases(shape_of_operand(divergence.shapes, inst->sources[0])))
            tables[array] = 0;
    }
    Redirection r = {provenance, tables, false};
    function_rewrite(module, function, redirect, &r);
    memset(tables, 0, module->local_arrays.count * sizeof *tables);
    divergence_free(&divergence);
    free(provenance);
    return r.changed;
}
