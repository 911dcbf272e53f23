/* independence.c - lanes depend on each other through warp functions, and through the order of what they do. Old
 * programs pass values within a warp through memory with no __syncwarp. That is a race, but it works on a GPU, so an
 * object that is both read and written between two barriers counts too, unless each lane keeps to its own bytes. */
#include "ir/independence.h"

#include "ir/liveness.h"
#include "ir/passes.h"
#include "ir/provenance.h"

typedef struct {
    const Inst *inst;
    uint32_t block, stretch;
    uint32_t origin; /* 0: any */
    bool repeats;
} Touch;

typedef struct {
    const Divergence *whole;
    Inst **definitions;
    OriginSet race_free;
    bool has_one_run;
} Analysis;

static bool needs_whole_warp(const Inst *inst) {
    switch (inst->op) {
    case OP_LD:
    case OP_ST:
    case OP_ATOM: return inst->mods & (MOD_VOLATILE | MOD_MBARRIER | (inst->op == OP_ATOM ? 0 : MOD_ATOMIC));
    case OP_BARRIER:
    case OP_GUARD:
    case OP_USE:
    case OP_EXTREME:
    case OP_LEADER:
    case OP_POLL: return false;
    default: return inst->op == OP_TRAP || !inst_is(inst, PURE | ENDS_BLOCK);
    }
}

static bool has_barrier(const Block *block) { return block_pause(block) && block_pause(block)->op == OP_BARRIER; }

static uint32_t root_of(uint32_t *parents, uint32_t block) {
    while (parents[block] != block) block = parents[block] = parents[parents[block]];
    return block;
}

/* A forest, in which blocks have one root if only barriers part them from the rest. The caller frees it. */
static uint32_t *find_stretches(const Function *kernel) {
    uint32_t *parents = xcalloc(kernel->blocks.count, sizeof *parents);
    for (uint32_t b = 0; b < kernel->blocks.count; b++) parents[b] = b;
    for (uint32_t b = 0; b < kernel->blocks.count; b++) {
        const Block *block = &kernel->blocks.items[b];
        for (unsigned i = 0; i < block->next_count && !has_barrier(block); i++)
            if (!block_only_returns(&kernel->blocks.items[block->next[i]]))
                parents[root_of(parents, b)] = root_of(parents, block->next[i]);
    }
    return parents;
}

/* An address as `array[index].field`. */
typedef struct {
    Reg array;
    uint64_t size, field; /* a size of 0: it is not of that form */
} Field;

static Field field_of(Inst *const *definitions, Operand address) {
    uint64_t offset = 0;
    const Inst *sum = definitions[address.reg];
    for (; sum && sum->op == OP_ADD && !sum->sources[1].reg; sum = definitions[sum->sources[0].reg])
        offset += sum->sources[1].bits;
    const Inst *scaled = sum && sum->op == OP_ADD ? definitions[sum->sources[1].reg] : NULL;
    if (!scaled || (scaled->op != OP_SHL && scaled->op != OP_MUL) || scaled->sources[1].reg ||
        scaled->mode == MODE_HI || !definitions[sum->sources[0].reg])
        return (Field){0};
    uint64_t factor = scaled->sources[1].bits;
    return (Field){sum->sources[0].reg, scaled->op == OP_SHL ? 1ULL << factor % 64 : factor, offset};
}

static bool are_different_fields(const Analysis *a, const Inst *x, const Inst *y) {
    Field p = field_of(a->definitions, x->sources[0]), q = field_of(a->definitions, y->sources[0]);
    return p.array == q.array && p.size == q.size && p.field < p.size && q.field < q.size &&
           (p.field + access_bytes(x) <= q.field || q.field + access_bytes(y) <= p.field);
}

static bool has_stride(const Analysis *a, const Inst *access) {
    return shape_of_operand(a->whole->shapes, access->sources[0]).stride != 0;
}

/* Under different masks, one row of a block may store what the others load. */
static bool are_own_bytes(const Analysis *a, const Touch *x, const Touch *y) {
    return has_stride(a, x->inst) && (x->block == y->block || a->has_one_run || !(x->inst->spaces & SPACE_SHARED)) &&
           access_same_bytes(a->definitions, x->inst, y->inst);
}

static bool commutes(const Inst *atomic) {
    Mode mode = atomic->mode;
    return !(atomic->result_count && atomic->results[0]) && !type_is(atomic->type, T_FLOAT) && mode != MODE_CAS &&
           mode != MODE_EXCH && mode != MODE_INC && mode != MODE_DEC;
}

/* `x` writes. Which of two lanes' plain stores comes last is open on a GPU too, so only a checker can tell. */
static bool order_matters(const Analysis *a, const Touch *x, const Touch *y) {
    const Inst *p = x->inst, *q = y->inst;
    if (x->stretch != y->stretch || !(p->spaces & q->spaces & ~SPACE_LOCAL) ||
        (x->origin && y->origin && x->origin != y->origin))
        return false;
    bool is_race_free = a->race_free & origin_bit(x->origin) && a->race_free & origin_bit(y->origin);
    if (p->op == OP_ST && q->op == OP_ST)
        return p->mods & MOD_GUARDED && !is_race_free && !(has_stride(a, p) && has_stride(a, q));
    if (p == q) return x->repeats && !commutes(p);
    if (are_different_fields(a, p, q)) return false;
    if (p->op == OP_ATOM && q->op == OP_ATOM) return !commutes(p) || !commutes(q) || p->mode != q->mode;
    return !is_race_free && (p->op == OP_ATOM || q->op == OP_ATOM || !are_own_bytes(a, x, y));
}

/* All dynamic shared arrays are one. */
static uint32_t sole_origin(const Module *module, Provenance pointer) {
    if (pointer.points != POINTS_INTO) return 0;
    Origin origin = module->origins.items[pointer.origin];
    return origin.kind == ORIGIN_VARIABLE && module->variables.items[origin.index].is_extern ? 0 : pointer.origin;
}

bool lanes_are_independent(Module *module, const Function *kernel, const WarpModel *model, const Divergence *whole,
                           OriginSet race_free) {
    if (whole->splits) return false;
    FOR_EACH_INST (inst, kernel)
        if (needs_whole_warp(inst)) return false;
    Analysis a = {whole, sole_definitions(kernel), race_free, warp_run_length(model) == WARP_SIZE};
    Provenance *pointers = trace_provenance(module, kernel);
    uint32_t *stretches = find_stretches(kernel);
    VEC(Touch) touches = {0};
    FOR_EACH (block, kernel->blocks) {
        uint32_t b = (uint32_t)(block - kernel->blocks.items);
        FOR_EACH (inst, block->insts)
            if (inst_is(inst, ACCESS) && inst->spaces & (SPACE_GLOBAL | SPACE_SHARED))
                VEC_ADD(touches, ((Touch){inst, b, root_of(stretches, b),
                                          sole_origin(module, provenance_of(pointers, inst->sources[0])),
                                          innermost_loop(kernel, b) != NULL}));
    }
    bool are_independent = true;
    FOR_EACH (writer, touches) {
        if (writer->inst->op == OP_LD || !are_independent) continue;
        FOR_EACH (other, touches) are_independent = are_independent && !order_matters(&a, writer, other);
    }
    VEC_FREE(touches);
    free(stretches);
    free(pointers);
    free((void *)a.definitions);
    return are_independent;
}
