/* simplify.c - the little optimisation that the analyses need. It never moves or removes an access; LLVM does the
 * rest once the checks are in. */
#include "ir/eval.h"
#include "ir/hazards.h"
#include "ir/liveness.h"
#include "ir/passes.h"

/* Leaves only plain products and sums for the affine analysis to follow. */
static void split_product(Builder *builder, Inst inst) {
    Type type = inst_result_type(&inst, 0);
    Operand factors[2] = {inst.sources[0], inst.sources[1]};
    for (unsigned i = 0; i < 2 && inst.mode == MODE_WIDE; i++)
        factors[i] = BUILD(builder, ((Inst){.op = OP_CVT, .type = type, .source_type = inst.type}), factors[i]);
    Operand value = BUILD(builder, ((Inst){.op = OP_MUL, .type = type, .mode = MODE_LO}), factors[0], factors[1]);
    if (inst.op == OP_MAD) value = BUILD(builder, typed(OP_ADD, type), value, inst.sources[2]);
    build_move(builder, type, inst.results[0], value);
}

static void canonicalise(Builder *builder, Inst *inst, void *context) {
    const Dim3 *block = context;
    bool is_plain_mad =
        inst->op == OP_MAD && inst->mode != MODE_HI && inst->result_count == 1 && inst->source_count == 3;
    uint32_t extents[] = {block->x, block->y, block->z};
    if (inst->op == OP_SPECIAL && inst->index >= SPECIAL_NTID_X && inst->index <= SPECIAL_NTID_Z &&
        extents[inst->index - SPECIAL_NTID_X]) {
        build_move(builder, TY_U32, inst->results[0], immediate(extents[inst->index - SPECIAL_NTID_X]));
    } else if (is_plain_mad || (inst->op == OP_MUL && inst->mode == MODE_WIDE)) {
        split_product(builder, *inst);
    } else {
        if (inst->op == OP_RETURN && builder->function->result)
            inst_add_source(builder->module, inst, from_reg(builder->function->result));
        VEC_ADD(*builder->insts, *inst);
    }
}

/* Predicates stay, so that branches do. */
static bool fold(const Inst *inst, uint64_t *value) {
    uint64_t sources[MAX_COMPUTED_SOURCES] = {0};
    if (inst->op == OP_MOV || !is_integer_computation(inst) || inst_result_type(inst, 0) == TY_PRED) return false;
    for (unsigned i = 0; i < inst->source_count; i++) {
        if (inst->sources[i].reg) return false;
        sources[i] = inst->sources[i].bits;
    }
    return !has_certain_hazard(inst) && ir_eval(inst, sources, value);
}

/* A register with one definition can stand for its copy, since the definition then comes before the copy's uses. */
static bool is_copy(const Function *function, Inst *const *definitions, const Inst *inst) {
    if (!inst || inst->op != OP_MOV) return false;
    const Type *types = function->registers.items;
    Reg from = inst->sources[0].reg;
    if (type_bits(types[inst->results[0]]) != type_bits(inst->type)) return false;
    return !from || (definitions[from] && type_bits(types[from]) == type_bits(inst->type));
}

static void propagate(Function *function) {
    Inst **definitions = sole_definitions(function);
    for (bool changed = true; changed;) {
        changed = false;
        FOR_EACH_INST (inst, function) {
            for (unsigned i = 0; i < inst->source_count && inst->op != OP_OPAQUE; i++) {
                const Inst *definition = definitions[inst->sources[i].reg];
                if (definition == inst || !is_copy(function, definitions, definition)) continue;
                changed |= inst->sources[i].reg != definition->sources[0].reg;
                inst->sources[i] = definition->sources[0];
            }
            uint64_t value = 0;
            if (!fold(inst, &value)) continue;
            inst->op = OP_MOV;
            inst->text = NULL;
            inst->mode = MODE_NONE;
            inst->source_type = TY_NONE;
            inst->sources[0] = immediate(value);
            inst->source_count = 1;
            changed = true;
        }
    }
    free((void *)definitions);
}

static bool is_needed(const Inst *inst, Bitset used) {
    for (unsigned i = 0; i < inst->result_count; i++)
        if (inst->results[i] && bitset_has(used, inst->results[i])) return true;
    return !inst_is(inst, PURE);
}

void remove_dead_code(Function *function) {
    Bitset used = bitsets_new(1, function->registers.count);
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t b = function->blocks.count; b--;) {
            const Insts *insts = &function->blocks.items[b].insts;
            for (size_t n = insts->count; n--;)
                for (unsigned i = 0; i < insts->items[n].source_count && is_needed(&insts->items[n], used); i++)
                    changed |= bitset_add(used, insts->items[n].sources[i].reg);
        }
    }
    FOR_EACH (block, function->blocks) {
        size_t kept = 0;
        FOR_EACH (inst, block->insts) {
            if (!is_needed(inst, used)) continue;
            for (unsigned i = 0; i < inst->result_count && inst->op != OP_OPAQUE; i++)
                if (!bitset_has(used, inst->results[i])) inst->results[i] = 0;
            block->insts.items[kept++] = *inst;
        }
        block->insts.count = kept;
    }
    free(used.words);
}

void simplify(Module *module, Function *function, Dim3 block) {
    function_rewrite(module, function, canonicalise, &block);
    propagate(function);
    remove_dead_code(function);
}
