#include "ir/records.h"

#include "ir/eval.h"
#include "ir/linear.h"
#include "ir/passes.h"

/* These keep the time in proportion to a block's length. */
enum { MAX_RECALLED = 256, MAX_OPEN = 64, MAX_OFFSET = 1 << 16 };

typedef struct {
    Linear sum;
    /* A constant or a factor was taken out of a 32-bit index, so it may be off by a multiple of 2^32. But then it does
     * not point into the same allocation as its neighbours, so as an address it is right. */
    bool is_rough;
} Number;

/* What an unknown stands for. Those below the count of registers are the registers on entry to the block. */
typedef struct {
    const Inst *inst;
    Linear sources[2];
    uint32_t stores_before; /* if it is loaded */
} Computation;

typedef struct {
    int64_t begin, end;
} Extent;

typedef struct {
    const Inst *first;
    Linear address;
    uint32_t last;
    Extent stored; /* of its bytes, since it began. A load's record also has those that were waiting then */
} Record;

typedef struct {
    const Module *module;
    const Function *function;
    const Shape *shapes;
    const Provenance *pointers;
    bool is_huge;
    uint32_t *assigned; /* by Reg: one more than its place in `numbers`, or 0 */
    VEC(Number) numbers;
    VEC(Computation) computations;
    VEC(Record) open;
    uint32_t stores, records;
    Field *fields;
} Finder;

static Number number_of(const Finder *f, const Inst *inst, unsigned index) {
    Operand operand = inst->sources[index];
    if (!operand.reg)
        return (Number){linear_constant(sign_extend(operand.bits, type_bits(inst_source_type(inst, index)))), false};
    if (!f->assigned[operand.reg]) return (Number){linear_unknown(operand.reg), false};
    return f->numbers.items[f->assigned[operand.reg] - 1];
}

static bool computes_alike(const Computation *a, const Computation *b) {
    const Inst *x = a->inst, *y = b->inst;
    if (!x || x->op != y->op || x->type != y->type || x->source_type != y->source_type || x->mode != y->mode ||
        x->index != y->index || x->spaces != y->spaces || a->stores_before != b->stores_before)
        return false;
    for (unsigned i = 0; i < 2; i++)
        if (a->sources[i].constant != b->sources[i].constant || !linear_same_terms(&a->sources[i], &b->sources[i]))
            return false;
    return true;
}

/* With no instruction, it equals no other. */
static Linear unknown_for(Finder *f, Computation computation) {
    size_t count = f->computations.count, found = count;
    for (size_t i = count; computation.inst && found == count && i-- > count - MIN(count, MAX_RECALLED);)
        if (computes_alike(&f->computations.items[i], &computation)) found = i;
    if (found == count) VEC_ADD(f->computations, computation);
    return linear_unknown((uint32_t)(f->function->registers.count + found));
}

static bool is_ordinary(const Inst *inst) {
    return (inst->op == OP_LD || inst->op == OP_ST) && !inst->mods && !(inst->index & FOLLOWS_SUM) &&
           (inst->spaces == SPACE_GLOBAL || inst->spaces == SPACE_SHARED);
}

static uint64_t common_divisor(uint64_t a, uint64_t b) { return b ? common_divisor(b, a % b) : a; }

/* Divides an index's factors by all that they have in common, and returns that. */
static int64_t take_out_factor(Linear *index) {
    uint64_t common = 0;
    for (Term *term = index->terms; term < index->terms + index->count; term++)
        common = common_divisor(common, (uint64_t)llabs(sign_extend((uint64_t)term->factor, 32)));
    if (common <= 1) return 1;
    for (Term *term = index->terms; term < index->terms + index->count; term++)
        term->factor = sign_extend((uint64_t)term->factor, 32) / (int64_t)common;
    return (int64_t)common;
}

static Number number_result(Finder *f, const Inst *inst) {
    bool is_known = (is_integer_computation(inst) || (is_ordinary(inst) && inst->result_count == 1)) &&
                    inst->source_count <= 2 && inst->result_count == 1 && fills_its_registers(f->function, inst);
    if (!is_known) return (Number){unknown_for(f, (Computation){0}), false};
    Computation computation = {inst, .stores_before = inst->op == OP_LD ? f->stores : 0};
    Number result = {0};
    for (unsigned i = 0; i < inst->source_count; i++) {
        Number source = number_of(f, inst, i);
        computation.sources[i] = source.sum;
        result.is_rough |= source.is_rough;
    }
    if (linear_result(inst, computation.sources, &result.sum)) return result;
    if (inst->op == OP_CVTA && inst->mode != MODE_TO && inst->spaces == SPACE_GLOBAL) return number_of(f, inst, 0);
    int64_t constant = 0, factor = 1;
    bool extends =
        !f->is_huge && inst->op == OP_CVT && type_bits(inst->source_type) == 32 && type_bits(inst->type) == 64;
    if (extends || inst->op == OP_CVTA) {
        constant = sign_extend((uint64_t)computation.sources[0].constant, extends ? 32 : 64);
        computation.sources[0].constant = 0;
        if (extends) factor = take_out_factor(&computation.sources[0]);
    } else if (result.is_rough && inst->op != OP_LD) {
        computation.inst = NULL;
    }
    result = (Number){unknown_for(f, computation),
                      (extends && (constant || factor != 1)) || (inst->op == OP_CVTA && result.is_rough)};
    result.sum.constant = constant;
    result.sum.terms[0].factor = factor;
    return result;
}

static void number_results(Finder *f, const Inst *inst) {
    for (unsigned i = 0; i < inst->result_count; i++) {
        if (!inst->results[i]) continue;
        Number number = number_result(f, inst);
        VEC_ADD(f->numbers, number);
        f->assigned[inst->results[i]] = (uint32_t)f->numbers.count;
    }
}

static bool are_apart(const Finder *f, const Inst *a, const Inst *b) {
    if (!(a->spaces & b->spaces)) return true;
    uint32_t first = argument_accessed(f->module, f->function, f->pointers, a),
             second = argument_accessed(f->module, f->function, f->pointers, b);
    return first && second && first != second;
}

static Extent joined(Extent a, Extent b) {
    return a.begin == a.end ? b : (Extent){MIN(a.begin, b.begin), MAX(a.end, b.end)};
}

static bool overlap(Extent a, Extent b) { return a.begin < b.end && b.begin < a.end; }

static int64_t distance(const Linear *from, const Linear *to) {
    return (int64_t)((uint64_t)to->constant - (uint64_t)from->constant);
}

static bool is_near(const Linear *from, const Linear *to) {
    return linear_same_terms(from, to) && distance(from, to) > -MAX_OFFSET && distance(from, to) < MAX_OFFSET;
}

/* How far apart two lanes' records are at least, unless they are the same. A term with no factor is the pointer. */
static int64_t pitch_of(const Finder *f, const Inst *access, const Linear *address) {
    Shape shape = shape_of_operand(f->shapes, access->sources[0]);
    if (shape_has_bases(shape)) return shape.stride > -MAX_OFFSET ? llabs(shape.stride) : MAX_OFFSET;
    uint64_t pitch = 0;
    for (unsigned i = 0; i < address->count; i++)
        if (address->terms[i].factor > 1) pitch = common_divisor(pitch, (uint64_t)address->terms[i].factor);
    return pitch ? (int64_t)pitch : MAX_OFFSET;
}

/* Whether the record can take more accesses after this one. `waiting` gathers the stores to come around its address. */
static bool survives(const Finder *f, Record *record, const Inst *access, const Linear *address, Extent *waiting) {
    bool loads = record->first->op == OP_LD, is_load = access->op == OP_LD;
    if (!is_near(&record->address, address)) return (loads && is_load) || are_apart(f, record->first, access);
    int64_t offset = distance(&record->address, address);
    Extent bytes = {offset, offset + access_bytes(access)};
    if (loads && !is_load) {
        record->stored = joined(record->stored, bytes);
        return true;
    }
    /* Old code counts on a warp's lanes keeping in step, so it also matters what the next lane stores. */
    Extent both = joined(record->stored, bytes);
    bool meets_others =
        record->stored.begin < record->stored.end && both.end - both.begin > pitch_of(f, access, address);
    if (overlap(record->stored, bytes) || meets_others) return false;
    if (!loads) *waiting = joined(*waiting, (Extent){record->stored.begin - offset, record->stored.end - offset});
    return true;
}

static void add_access(Finder *f, const Inst *access, uint32_t position) {
    Linear address = number_of(f, access, 0).sum;
    Extent waiting = {0};
    Record *own = NULL;
    size_t kept = 0;
    FOR_EACH (record, f->open) {
        bool is_oldest = f->open.count == MAX_OPEN && record == f->open.items;
        if (is_oldest || !survives(f, record, access, &address, &waiting)) continue;
        f->open.items[kept] = *record;
        if (record->first->op == access->op && record->first->spaces == access->spaces &&
            is_near(&record->address, &address))
            own = &f->open.items[kept];
        kept++;
    }
    f->open.count = kept;
    if (!is_ordinary(access)) return;
    if (own) {
        f->fields[own->last].next = position;
    } else {
        VEC_ADD(f->open, (Record){access, address, position, access->op == OP_LD ? waiting : (Extent){0}});
        own = &VEC_LAST(f->open);
        f->fields[position].record = ++f->records;
    }
    int64_t offset = distance(&own->address, &address);
    f->fields[position] = (Field){f->fields[own->last].record, 0, (int32_t)offset};
    own->last = position;
    if (access->op == OP_ST) own->stored = joined(own->stored, (Extent){offset, offset + access_bytes(access)});
}

Field *find_records(const Module *module, const Function *function, const Block *block, const Shape *shapes,
                    const Provenance *pointers, bool is_huge) {
    Finder f = {module,
                function,
                shapes,
                pointers,
                is_huge,
                xcalloc(function->registers.count, sizeof(uint32_t)),
                .fields = xcalloc(block->insts.count, sizeof(Field))};
    FOR_EACH (inst, block->insts) {
        bool is_access =
            (inst->op == OP_LD || inst->op == OP_ST) && !(inst->mods & ~(unsigned)MOD_GUARDED) && !inst->tests_index;
        bool is_inert = inst_is(inst, PURE) || inst->tests_index || inst->op == OP_GUARD || inst->op == OP_USE;
        if (is_access) add_access(&f, inst, (uint32_t)(inst - block->insts.items));
        if (!is_access && !is_inert) f.open.count = 0;
        f.stores += !is_inert && !(is_access && (inst->op == OP_LD || inst->spaces == SPACE_LOCAL));
        number_results(&f, inst);
    }
    free(f.assigned);
    VEC_FREE(f.numbers);
    VEC_FREE(f.computations);
    VEC_FREE(f.open);
    return f.fields;
}

Linear *number_addresses(const Function *function, const Block *block) {
    Finder f = {
        .function = function, .is_huge = true, .assigned = xcalloc(function->registers.count, sizeof(uint32_t))};
    Linear *addresses = xcalloc(block->insts.count, sizeof *addresses);
    FOR_EACH (inst, block->insts) {
        if (inst_is(inst, ACCESS)) addresses[inst - block->insts.items] = number_of(&f, inst, 0).sum;
        f.stores++; /* another thread may be racing, so no two loads are alike */
        number_results(&f, inst);
    }
    free(f.assigned);
    VEC_FREE(f.numbers);
    VEC_FREE(f.computations);
    return addresses;
}
