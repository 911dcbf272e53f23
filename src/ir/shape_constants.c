/* shape_constants.c - see checks_need_block_shape. */
#include "ir/summary.h"

typedef enum { KNOWN_NEVER, KNOWN_ALWAYS, KNOWN_WITH_SHAPE } Knowledge;

static Knowledge knowledge_of_result(const uint8_t *known, const Inst *inst) {
    if (inst->op == OP_SPECIAL)
        return inst->index >= SPECIAL_NTID_X && inst->index <= SPECIAL_NTID_Z ? KNOWN_WITH_SHAPE : KNOWN_NEVER;
    if (!inst_is(inst, PURE) || !inst->source_count) return KNOWN_NEVER;
    Knowledge result = KNOWN_ALWAYS;
    for (unsigned i = 0; i < inst->source_count; i++) {
        Reg reg = inst->sources[i].reg;
        if (reg && !known[reg]) return KNOWN_NEVER;
        if (reg) result = MAX(result, (Knowledge)known[reg]);
    }
    return result;
}

/* The first of its sources for which the checks ask whether they are constants. */
static unsigned first_judged_source(const Inst *inst) {
    if (inst->op == OP_SYNCWARP || inst->op == OP_BARRIER) return 0;
    bool may_align_pointer = (inst->op == OP_AND || inst->op == OP_OR) && type_bits(inst->type) == 64;
    return may_align_pointer || inst->op == OP_ST || inst->op == OP_ATOM ? 1 : inst->source_count;
}

/* Only a register with one definition is folded. Each is raised at most twice, so the loop ends. */
bool checks_need_block_shape(const Function *function) {
    uint8_t *known = xcalloc(function->registers.count, 1), *definitions = xcalloc(function->registers.count, 1);
    FOR_EACH_INST (inst, function)
        for (unsigned i = 0; i < inst->result_count; i++)
            definitions[inst->results[i]] += definitions[inst->results[i]] < 2;
    bool needs_shape = false;
    for (bool changed = true; changed;) {
        changed = false;
        FOR_EACH_INST (inst, function) {
            for (unsigned i = first_judged_source(inst); i < inst->source_count; i++)
                needs_shape |= known[inst->sources[i].reg] == KNOWN_WITH_SHAPE;
            Reg reg = inst->result_count ? inst->results[0] : 0;
            if (!reg || definitions[reg] != 1 || knowledge_of_result(known, inst) <= known[reg]) continue;
            known[reg] = (uint8_t)knowledge_of_result(known, inst);
            changed = true;
        }
    }
    free(known);
    free(definitions);
    return needs_shape;
}
