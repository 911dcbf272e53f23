/* sums_in_place.c - see add_sums_in_place. The accumulators of one wgmma are distinct, so their accesses may pass each
 * other. */
#include "ir/optimise.h"

#include "ir/passes.h"
#include "ir/units.h"

typedef struct {
    unsigned definitions, uses;
    Operand base; /* if it is this plus a constant; else the register itself */
    uint64_t offset;
    Inst load;   /* that sets it, if that may move */
    Inst store;  /* of it, if that is to move */
    Reg summand; /* the loaded register that it comes from */
    bool moves;
} Value;

static Value *survey(const Function *function) {
    Value *values = xcalloc(function->registers.count, sizeof *values);
    FOR_EACH_INST (inst, function) {
        for (unsigned i = 0; i < inst->source_count; i++) values[inst->sources[i].reg].uses++;
        for (unsigned i = 0; i < inst->result_count; i++) {
            Value *value = &values[inst->results[i]];
            bool adds = inst->op == OP_ADD && type_bits(inst->type) == 64 && inst->source_count == 2 &&
                        !inst->sources[1].reg && !i;
            value->definitions++;
            value->base = adds ? inst->sources[0] : from_reg(inst->results[i]);
            value->offset = adds ? inst->sources[1].bits : 0;
        }
    }
    return values;
}

/* NULL unless it is a plain access to one local element, whose address can be worked out again. */
static const Value *address_of(const Value *values, const Inst *inst, Op op) {
    if (inst->op != op || inst->mods || inst->spaces != SPACE_LOCAL || access_elements(inst) != 1) return NULL;
    const Value *address = &values[inst->sources[0].reg];
    return address->definitions == 1 && address->base.reg && values[address->base.reg].definitions == 1 ? address
                                                                                                        : NULL;
}

static void find_loads(Value *values, const Block *block) {
    for (size_t i = block->insts.count - 1; i--;) {
        const Inst *inst = &block->insts.items[i];
        if (!inst_is(inst, PURE) && inst->op != OP_LD && inst->op != OP_SYNCWARP) return;
        Value *loaded = address_of(values, inst, OP_LD) && inst->results[0] ? &values[inst->results[0]] : NULL;
        if (loaded && loaded->definitions == 1 && loaded->uses == 1) loaded->load = *inst;
    }
}

/* Marks the stores that put a sum back where it came from, up to the first access that does anything else. */
static void find_stores(Value *values, Block *block, size_t first) {
    for (Inst *inst = block->insts.items + first; !inst_is(inst, ENDS_BLOCK); inst++) {
        Reg summand = 0;
        for (unsigned i = 0; inst->accumulates && i < inst->source_count; i++) {
            const Value *source = &values[inst->sources[i].reg];
            summand = source->load.op ? inst->sources[i].reg : MAX(summand, source->summand);
        }
        for (unsigned i = 0; summand && i < inst->result_count; i++)
            if (inst->results[i] && values[inst->results[i]].definitions == 1)
                values[inst->results[i]].summand = summand;
        if (inst->accumulates || inst_is(inst, PURE)) continue;
        const Value *to = address_of(values, inst, OP_ST);
        Value *sum = to ? &values[inst->sources[1].reg] : NULL;
        if (!sum || !sum->summand || sum->store.op) return;
        Value *loaded = &values[sum->summand];
        const Value *from = address_of(values, &loaded->load, OP_LD);
        if (from->base.reg != to->base.reg || from->offset != to->offset) return;
        sum->store = *inst;
        loaded->moves = true;
        inst->op = OP_UNKNOWN;
    }
}

static void append_access(Builder *builder, const Value *values, const Inst *access) {
    const Value *address = &values[access->sources[0].reg];
    Inst moved = inst_copy(builder->module, access);
    builder->place = access->place;
    moved.sources[0] = BUILD(builder, typed(OP_ADD, TY_U64), address->base, immediate(address->offset));
    VEC_ADD(*builder->insts, moved);
}

static void move_accesses(Module *module, Function *function, const Value *values, Block *block) {
    Block *before = block - 1;
    size_t kept = 0;
    FOR_EACH (inst, before->insts)
        if (inst->op != OP_LD || !values[inst->results[0]].moves) before->insts.items[kept++] = *inst;
    before->insts.count = kept;
    Insts insts = {0};
    Builder builder = {module, function, &insts, {0}};
    FOR_EACH (inst, block->insts) {
        if (inst->op == OP_UNKNOWN) continue;
        for (unsigned i = 0; i < inst->source_count; i++)
            if (values[inst->sources[i].reg].moves) append_access(&builder, values, &values[inst->sources[i].reg].load);
        VEC_ADD(insts, *inst);
        for (unsigned i = 0; i < inst->result_count; i++)
            if (values[inst->results[i]].store.op) append_access(&builder, values, &values[inst->results[i]].store);
    }
    VEC_FREE(block->insts);
    block->insts = insts;
}

/* The warp meets just before, so the loads are in the block before, and nothing else leads here. */
static size_t position_after_product(const Block *block) {
    const Inst *pause = block_pause(block - 1);
    size_t i = 0;
    while (inst_is(&block->insts.items[i], PURE)) i++;
    const Inst *inst = &block->insts.items[i];
    return pause && pause->op == OP_SYNCWARP && unit_operation(inst->op, inst->index) == UNIT_PRODUCT ? i + 1 : 0;
}

void add_sums_in_place(Module *module, Function *function) {
    bool changed = false;
    for (size_t b = 1; b < function->blocks.count; b++) {
        Block *block = &function->blocks.items[b];
        size_t first = position_after_product(block);
        if (!first || block[-1].next[0] != b) continue;
        Value *values = survey(function);
        find_loads(values, block - 1);
        find_stores(values, block, first);
        move_accesses(module, function, values, block);
        free(values);
        changed = true;
    }
    if (changed) remove_dead_code(function);
}
