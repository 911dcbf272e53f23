/* fold.c - see fold_values. A source is "fixed" if it is a constant or a register with one definition: it then has the
 * same value at every use of what is computed from it. Floating-point arithmetic is only ever reused. */
#include "ir/eval.h"
#include "ir/hazards.h"
#include "ir/liveness.h"
#include "ir/optimise.h"

enum { CACHE_SIZE = 4096, DEEPEST_ADDRESS = 8 };

typedef struct {
    const Inst *inst;
    uint32_t block, time;
} Seen;

typedef struct {
    Module *module;
    Function *function;
    Inst **definitions;
    Seen *assignments; /* by Reg: the last */
    Seen *cache;       /* by hash */
    Reg *equals;       /* by Reg: one in an earlier block that has the same value, or 0 */
    bool *is_passed;   /* by block: every way to the current one comes from it, and enters no loop in between */
    uint32_t block, now;
    uint32_t last_change[SPACE_PARAM + 1]; /* by space */
} Folder;

static bool is_fixed(const Folder *f, Operand operand) { return !operand.reg || f->definitions[operand.reg]; }

static bool fills(const Folder *f, Reg reg, Type type) {
    return type_bits(f->function->registers.items[reg]) == type_bits(type);
}

/* The instruction whose one result the operand is, in all its bits. */
static const Inst *maker_of(const Folder *f, Operand operand) {
    const Inst *inst = f->definitions[operand.reg];
    if (!inst && operand.reg && f->is_passed[f->assignments[operand.reg].block])
        inst = f->assignments[operand.reg].inst;
    return inst && inst_is(inst, PURE) && inst->result_count == 1 && fills(f, operand.reg, inst_result_type(inst, 0))
               ? inst
               : NULL;
}

static Operand original_of(const Folder *f, Operand operand) {
    const Inst *copy = maker_of(f, operand);
    if (!copy || copy->op != OP_MOV || !is_fixed(f, copy->sources[0])) return operand;
    Operand from = copy->sources[0];
    if (!from.reg) return immediate(truncate_bits(from.bits, type_bits(copy->type)));
    return fills(f, from.reg, copy->type) ? from : operand;
}

static void become_copy(Folder *f, Inst *inst, Operand from) {
    Inst copy = inst_new(f->module, OP_MOV, inst_result_type(inst, 0), 1, 1);
    copy.results[0] = inst->results[0];
    copy.sources[0] = from;
    copy.place = inst->place;
    *inst = copy;
}

static bool fold_constant(Folder *f, Inst *inst) {
    uint64_t sources[MAX_COMPUTED_SOURCES] = {0}, value = 0;
    for (unsigned i = 0; i < inst->source_count; i++) {
        if (inst->sources[i].reg) return false;
        sources[i] = inst->sources[i].bits;
    }
    if (has_certain_hazard(inst) || !ir_eval(inst, sources, &value)) return false;
    become_copy(f, inst, immediate(value));
    return true;
}

/* Whether one sum of both constants overflows whenever either of these would. */
static bool keeps_hazards(const Inst *inner, const Inst *outer) {
    if (!inner->hazard.kind && !outer->hazard.kind) return true;
    int64_t a = sign_extend(inner->sources[1].bits, type_bits(outer->type)),
            b = sign_extend(outer->sources[1].bits, type_bits(outer->type));
    return inner->hazard.kind && outer->hazard.kind && (a < 0) == (b < 0) && MIN(a, b) > INT32_MIN / 2 &&
           MAX(a, b) < INT32_MAX / 2;
}

/* (x + a) + b is x + (a + b). */
static void join_sums(const Folder *f, Inst *inst) {
    const Inst *inner = maker_of(f, inst->sources[0]);
    if (!inner || inner == inst || inner->op != OP_ADD || !is_integer_computation(inner) || inner->source_count != 2 ||
        type_bits(inner->type) != type_bits(inst->type) || inner->sources[1].reg || !is_fixed(f, inner->sources[0]) ||
        !keeps_hazards(inner, inst))
        return;
    inst->sources[0] = inner->sources[0];
    inst->sources[1].bits = truncate_bits(inst->sources[1].bits + inner->sources[1].bits, type_bits(inst->type));
}

static void fold_identity(Folder *f, Inst *inst) {
    Op op = inst->op;
    Operand *s = inst->sources;
    bool is_product = op == OP_MUL && inst->mode == MODE_LO;
    if (!s[0].reg && (is_product || op == OP_ADD || op == OP_AND || op == OP_OR || op == OP_XOR)) {
        Operand constant = s[0];
        s[0] = s[1];
        s[1] = constant;
    }
    if (s[1].reg) return;
    if (op == OP_ADD) join_sums(f, inst);
    uint64_t constant = truncate_bits(s[1].bits, type_bits(inst_source_type(inst, 1)));
    bool is_ones = constant == truncate_bits(UINT64_MAX, type_bits(inst->type));
    bool ignores_zero = op == OP_ADD || op == OP_SUB || op == OP_OR || op == OP_XOR || op == OP_SHL || op == OP_SHR;
    if ((ignores_zero && !constant) || ((is_product || op == OP_DIV) && constant == 1) || (op == OP_AND && is_ones))
        become_copy(f, inst, s[0]);
    else if (((is_product || op == OP_AND) && !constant) || (op == OP_OR && is_ones))
        become_copy(f, inst, immediate(constant));
}

static void fold_initial_value(Folder *f, Inst *load) {
    const Inst *inst = maker_of(f, load->sources[0]);
    uint64_t offset = 0, value = 0;
    for (unsigned depth = 0; inst && inst->op != OP_ADDRESS; inst = maker_of(f, inst->sources[0])) {
        bool adds = inst->op == OP_ADD && inst->source_count == 2 && !inst->sources[1].reg;
        if ((!adds && inst->op != OP_CVTA) || !is_fixed(f, inst->sources[0]) || ++depth > DEEPEST_ADDRESS) return;
        if (adds) offset += inst->sources[1].bits;
    }
    const Variable *variable = inst ? &f->module->variables.items[inst->index] : NULL;
    unsigned bytes = type_bytes(load->type);
    if (!variable || !is_initialiser(variable) || offset % bytes || offset >= variable->size ||
        variable->size - offset < bytes)
        return;
    for (unsigned i = 0; i < bytes && offset + i < variable->initial.count; i++)
        value |= (uint64_t)variable->initial.items[offset + i] << 8 * i;
    become_copy(f, load, immediate(value));
}

static Reg first_equal(const Folder *f, Operand operand) {
    return f->equals[operand.reg] ? f->equals[operand.reg] : operand.reg;
}

static bool are_alike(const Folder *f, const Inst *a, const Inst *b) {
    if (a->op != b->op || a->type != b->type || a->source_type != b->source_type || a->mode != b->mode ||
        a->combine != b->combine || a->rounding != b->rounding || a->mods != b->mods || a->spaces != b->spaces ||
        a->index != b->index || a->source_count != b->source_count)
        return false;
    for (unsigned i = 0; i < a->source_count; i++)
        if (first_equal(f, a->sources[i]) != first_equal(f, b->sources[i]) ||
            (!a->sources[i].reg && a->sources[i].bits != b->sources[i].bits))
            return false;
    return true;
}

static bool is_current(const Folder *f, Seen seen) {
    for (unsigned space = 1; space <= SPACE_PARAM && seen.inst && seen.inst->op == OP_LD; space *= 2)
        if (seen.inst->spaces & space && f->last_change[space] > seen.time) return false;
    return seen.inst && f->is_passed[seen.block];
}

/* Computing it again in a later block costs less than keeping it, and shows the back end what an address is made of. */
static void reuse(Folder *f, Inst *inst) {
    uint64_t hash = inst->op * 31 + inst->index;
    for (unsigned i = 0; i < inst->source_count; i++) {
        if (!is_fixed(f, inst->sources[i])) return;
        hash = (hash + (inst->sources[i].reg ? first_equal(f, inst->sources[i]) : ~inst->sources[i].bits)) *
               0x9e3779b97f4a7c15;
    }
    Seen *seen = &f->cache[(hash ^ hash >> 40) % CACHE_SIZE];
    const Type *types = f->function->registers.items;
    Reg result = inst->results[0], earlier = is_current(f, *seen) ? seen->inst->results[0] : 0;
    bool repeats = earlier && are_alike(f, seen->inst, inst) &&
                   (!inst->hazard.kind ||
                    (inst->hazard.kind == seen->inst->hazard.kind && inst->hazard.type == seen->inst->hazard.type)) &&
                   type_bits(types[earlier]) == type_bits(types[result]);
    if (repeats && (seen->block == f->block || inst->op == OP_LD)) {
        become_copy(f, inst, from_reg(earlier));
        inst->type = type_of_bits(type_bits(types[result]));
    } else if (f->definitions[result]) {
        if (repeats) f->equals[result] = first_equal(f, from_reg(earlier));
        *seen = (Seen){inst, f->block, f->now};
    }
}

static void note_changes(Folder *f, const Inst *inst) {
    if (inst_is(inst, PURE | ENDS_BLOCK) || is_plain_load(inst)) return;
    bool is_private = inst->op == OP_ST && !inst->mods && !(inst->spaces & ~(SPACE_LOCAL | SPACE_SHARED));
    for (unsigned space = 1; space <= SPACE_PARAM; space *= 2)
        if (!is_private || inst->spaces & space) f->last_change[space] = f->now;
}

static void fold_inst(Folder *f, Inst *inst) {
    for (unsigned i = 0; i < inst->source_count; i++) inst->sources[i] = original_of(f, inst->sources[i]);
    if (inst->result_count != 1 || !inst->results[0] || inst->op == OP_MOV) return;
    if (inst->op == OP_SELP && !inst->sources[2].reg)
        become_copy(f, inst, inst->sources[!(inst->sources[2].bits & 1)]);
    else if (is_integer_computation(inst) && !fold_constant(f, inst) && inst->source_count == 2)
        fold_identity(f, inst);
    else if (is_plain_load(inst))
        fold_initial_value(f, inst);
    if (inst->op != OP_MOV && (inst_is(inst, PURE) || is_plain_load(inst))) reuse(f, inst);
}

/* By block: one more than its immediate dominator, or 0 if it heads a loop or has none short of such a block. */
static uint32_t *find_parents(const Function *function) {
    uint32_t count = (uint32_t)function->blocks.count, *parents = xcalloc(count, sizeof *parents);
    bool *is_reached = xcalloc(count, sizeof(bool));
    FOR_EACH (loop, function->loops) is_reached[loop->header] = true;
    for (uint32_t b = 0; b < count; b++) {
        const Block *block = &function->blocks.items[b];
        for (unsigned i = 0; i < block->next_count; i++) {
            uint32_t next = block->next[i], one = b + 1, other = is_reached[next] ? parents[next] : one;
            while (one != other) *(one > other ? &one : &other) = parents[MAX(one, other) - 1];
            parents[next] = one;
            is_reached[next] = true;
        }
    }
    free(is_reached);
    return parents;
}

void fold_values(Module *module, Function *function) {
    uint32_t *parents = find_parents(function);
    Folder f = {.module = module,
                .function = function,
                .definitions = sole_definitions(function),
                .assignments = xcalloc(function->registers.count, sizeof(Seen)),
                .cache = xcalloc(CACHE_SIZE, sizeof(Seen)),
                .equals = xcalloc(function->registers.count, sizeof(Reg)),
                .is_passed = xcalloc(function->blocks.count, sizeof(bool))};
    for (; f.block < function->blocks.count; f.block++) {
        for (uint32_t b = f.block + 1; b; b = parents[b - 1]) f.is_passed[b - 1] = true;
        FOR_EACH (inst, function->blocks.items[f.block].insts) {
            f.now++;
            fold_inst(&f, inst);
            note_changes(&f, inst);
            for (unsigned i = 0; i < inst->result_count; i++)
                f.assignments[inst->results[i]] = (Seen){inst, f.block, f.now};
        }
        for (uint32_t b = f.block + 1; b; b = parents[b - 1]) f.is_passed[b - 1] = false;
    }
    void *tables[] = {(void *)f.definitions, f.assignments, f.cache, f.equals, f.is_passed, parents};
    for (size_t i = 0; i < COUNT_OF(tables); i++) free(tables[i]);
}
