#include "check/instrument/products.h"

#include "ir/passes.h"
#include "ir/provenance.h"
#include "ir/units.h"

/* What may be under way. */
enum { UNCOMMITTED = 1, COMMITTED = 2 };
enum { MAX_COPIES = 16 };

typedef struct {
    Inst definition; /* if it has only one */
    unsigned definitions;
    bool may_hold_sum, is_used;
    Reg flight; /* of the sum that it holds */
    Reg reader; /* the flight of the last wgmma that took it for A */
    RegisterEvent change;
} RegisterFacts;

typedef struct {
    Module *module;
    Function *function;
    Provenance *provenance;
    RegisterFacts *registers;
    uint8_t *entering; /* by block: what may be under way */
    OriginSet sum_arrays, factor_arrays;
    RegisterEvent array_change;
    Reg latest; /* the flight of the last wgmma */
    bool tests_sums, tests_factors;
} Products;

static bool is_product(const Inst *inst) { return unit_operation(inst->op, inst->index) == UNIT_PRODUCT; }
static bool is_local(const Inst *inst, Op op) { return inst->op == op && inst->spaces == SPACE_LOCAL; }

static bool acts_on_products(const Inst *inst, UnitOperation operation) {
    return unit_operation(inst->op, inst->index) == operation && inst->sources[0].bits == QUEUE_PRODUCTS;
}

static uint8_t under_way_after(const Inst *inst, uint8_t before) {
    if (is_product(inst)) return before | UNCOMMITTED;
    if (acts_on_products(inst, UNIT_COMMIT)) return before ? COMMITTED : 0;
    bool waits_for_all = acts_on_products(inst, UNIT_WAIT) && !inst->sources[1].reg && !inst->sources[1].bits;
    return waits_for_all ? before & UNCOMMITTED : before;
}

/* Bits are only ever set, here and in find_sums, so both end. */
static void find_flights(const Products *p) {
    for (bool changed = true; changed;) {
        changed = false;
        FOR_EACH (block, p->function->blocks) {
            uint8_t state = p->entering[block - p->function->blocks.items];
            FOR_EACH (inst, block->insts) state = under_way_after(inst, state);
            for (unsigned i = 0; i < block->next_count; i++) {
                changed |= (state & ~p->entering[block->next[i]]) != 0;
                p->entering[block->next[i]] |= state;
            }
        }
    }
}

/* A copy is no use, since nvcc's compiler gives both one register. */
static bool uses_source(const Inst *inst, unsigned i) {
    return inst->sources[i].reg && inst->op != OP_MOV && inst->op != OP_UNSET && !inst->accumulates &&
           inst_is_from_ptx(inst) && !(is_local(inst, OP_ST) && i);
}

static bool set(bool *fact, bool holds) {
    bool is_new = holds && !*fact;
    *fact |= holds;
    return is_new;
}

static void find_sums(const Products *p) {
    for (bool changed = true; changed;) {
        changed = false;
        FOR_EACH_INST (inst, p->function) {
            for (unsigned i = 0; i < inst->source_count; i++)
                changed |= set(&p->registers[inst->sources[i].reg].is_used, uses_source(inst, i));
            for (unsigned i = 0; i < inst->result_count; i++)
                changed |= set(&p->registers[inst->results[i]].may_hold_sum, inst->accumulates && inst->results[i]);
            if (inst->op != OP_MOV || inst->accumulates || !inst->results[0] || !inst->sources[0].reg) continue;
            RegisterFacts *to = &p->registers[inst->results[0]], *from = &p->registers[inst->sources[0].reg];
            changed |= set(&to->may_hold_sum, from->may_hold_sum);
            changed |= set(&from->is_used, to->is_used);
        }
    }
}

static OriginSet arrays_of(const Products *p, const Inst *access) {
    return origins_of(provenance_of(p->provenance, access->sources[0]));
}

static const Inst *definition_of(const Products *p, Operand value) {
    return value.reg && p->registers[value.reg].definitions == 1 ? &p->registers[value.reg].definition : NULL;
}

/* Where one of the four registers of A comes from, behind the copies that the parser and the compiler made. */
static Operand factor_of(const Products *p, const Inst *product, unsigned i) {
    const Inst *pair = definition_of(p, product->sources[2 + i / 2]);
    if (!(ProductForm){(uint32_t)product->sources[0].bits}.has_a_in_registers || !pair || pair->op != OP_PACK)
        return immediate(0);
    Operand value = pair->sources[i % 2];
    for (unsigned step = 0; step < MAX_COPIES; step++) {
        const Inst *copy = definition_of(p, value);
        if (!copy || !(copy->op == OP_MOV || (copy->op == OP_CVT && !inst_is_from_ptx(copy))) ||
            (copy->sources[0].reg && !definition_of(p, copy->sources[0])))
            break;
        value = copy->sources[0];
    }
    return value;
}

/* Whether the innermost loop around the block ends by a comparison with a constant. */
static bool may_be_unrolled(const Products *p, uint32_t block) {
    const Loop *loop = innermost_loop(p->function, block);
    for (uint32_t b = loop ? loop->header : 0; loop && b <= loop->latch; b++) {
        const Block *inside = &p->function->blocks.items[b];
        if (block_end(inside)->op != OP_BRANCH || MAX(inside->next[0], inside->next[1]) <= loop->latch) continue;
        const Inst *test = definition_of(p, block_end(inside)->sources[0]);
        if (!test || test->op != OP_SETP || !test->sources[0].reg || !test->sources[1].reg) return true;
    }
    return !loop;
}

static void find_homes(Products *p, const Inst *inst, uint32_t block) {
    for (unsigned i = 1; is_local(inst, OP_ST) && i <= access_elements(inst); i++)
        if (p->registers[inst->sources[i].reg].may_hold_sum) p->sum_arrays |= arrays_of(p, inst);
    for (unsigned i = 0; is_product(inst) && i < 4; i++) {
        Operand factor = factor_of(p, inst, i);
        const Inst *definition = definition_of(p, factor);
        RegisterEvent change = may_be_unrolled(p, block) ? CHANGES_FACTOR : CHANGES_FACTOR_AGAIN;
        if (definition && is_local(definition, OP_LD)) {
            p->array_change = p->factor_arrays ? MIN(p->array_change, change) : change;
            p->factor_arrays |= arrays_of(p, definition);
        } else if (definition && !p->registers[factor.reg].reader) {
            p->registers[factor.reg].reader = function_new_reg(p->function, TY_U32);
            p->registers[factor.reg].change = change;
        }
    }
}

static Operand element_address(Builder *builder, const Inst *access, unsigned i) {
    return BUILD(builder, typed(OP_ADD, TY_U64), access->sources[0], immediate((uint64_t)i * type_bytes(access->type)));
}

/* Nothing is told where the flight is 0. */
static void tell(Builder *builder, RegisterEvent event, unsigned space, Operand flight, Operand value,
                 Operand address) {
    Inst site = {.op = OP_MATRIX, .mods = MOD_UNIT, .index = event, .spaces = space, .place = builder->place};
    Inst use = {.op = OP_USE, .type = TY_B32, .site = module_add_site(builder->module, SITE_OTHER, &site)};
    BUILD(builder, use, flight, value, address);
}

/* With no builder, these two only say whether there is anything to test. */
static bool test_sums(const Products *p, Builder *builder, const Inst *inst) {
    bool tests = false;
    for (unsigned i = 0; i < inst->source_count; i++) {
        if (!uses_source(inst, i) || !p->registers[inst->sources[i].reg].may_hold_sum) continue;
        tests = true;
        if (builder)
            tell(builder, USES_SUM, 0, from_reg(p->registers[inst->sources[i].reg].flight), immediate(0), immediate(0));
    }
    for (unsigned i = 0; is_local(inst, OP_LD) && arrays_of(p, inst) & p->sum_arrays && i < inst->result_count; i++) {
        if (!p->registers[inst->results[i]].is_used) continue;
        tests = true;
        if (builder)
            tell(builder, USES_SUM, SPACE_LOCAL, immediate(1), immediate(0), element_address(builder, inst, i));
    }
    return tests;
}

static bool test_factors(const Products *p, Builder *builder, const Inst *inst) {
    bool tests = is_local(inst, OP_ST) && arrays_of(p, inst) & p->factor_arrays;
    for (unsigned i = 0; builder && tests && i < access_elements(inst); i++)
        tell(builder, p->array_change, SPACE_LOCAL, immediate(1),
             type_bits(inst->type) == 32 ? inst->sources[1 + i] : immediate(1), element_address(builder, inst, i));
    for (unsigned i = 0; i < inst->result_count; i++) {
        const RegisterFacts *result = &p->registers[inst->results[i]];
        tests |= result->reader != 0;
        if (builder && result->reader)
            tell(builder, result->change, 0, from_reg(result->reader), immediate(0), immediate(0));
    }
    return tests;
}

static void follow_sums(const Products *p, Builder *builder, const Inst *inst) {
    for (unsigned i = 0; is_local(inst, OP_ST) && i < access_elements(inst); i++)
        if (p->registers[inst->sources[1 + i].reg].flight)
            tell(builder, KEEPS_SUM, SPACE_LOCAL, from_reg(p->registers[inst->sources[1 + i].reg].flight), immediate(0),
                 element_address(builder, inst, i));
    Reg flight = inst->accumulates ? p->latest : inst->op == OP_MOV ? p->registers[inst->sources[0].reg].flight : 0;
    for (unsigned i = 0; i < inst->result_count; i++)
        if (p->registers[inst->results[i]].flight)
            build_move(builder, TY_U32, p->registers[inst->results[i]].flight, from_reg(flight));
}

static void start_product(const Products *p, Builder *builder, Inst product) {
    Reg flight = function_new_reg(p->function, TY_U64);
    product.result_count = 0;
    inst_add_result(p->module, &product, flight);
    VEC_ADD(*builder->insts, product);
    build_move(builder, TY_U32, p->latest,
               BUILD(builder, ((Inst){.op = OP_CVT, .type = TY_U32, .source_type = TY_U64}), from_reg(flight)));
    for (unsigned i = 0; p->tests_factors && i < 4; i++) {
        Operand factor = factor_of(p, &product, i);
        const Inst *load = definition_of(p, factor);
        if (p->registers[factor.reg].reader)
            build_move(builder, TY_U32, p->registers[factor.reg].reader, from_reg(p->latest));
        for (unsigned n = 0; load && is_local(load, OP_LD) && n < load->result_count; n++)
            if (load->results[n] == factor.reg && definition_of(p, load->sources[0]))
                tell(builder, KEEPS_FACTOR, SPACE_LOCAL, from_reg(p->latest), factor,
                     element_address(builder, load, n));
    }
}

static void rewrite_block(Products *p, Block *block, size_t registers) {
    Insts insts = {0};
    Builder builder = {p->module, p->function, &insts, block->insts.items[0].place};
    for (Reg reg = 1; block == p->function->blocks.items && reg < registers; reg++) {
        if (p->registers[reg].flight) build_move(&builder, TY_U32, p->registers[reg].flight, immediate(0));
        if (p->registers[reg].reader) build_move(&builder, TY_U32, p->registers[reg].reader, immediate(0));
    }
    uint8_t under_way = p->entering[block - p->function->blocks.items];
    FOR_EACH (inst, block->insts) {
        builder.place = inst->place;
        if (under_way) test_sums(p, &builder, inst);
        if (under_way) test_factors(p, &builder, inst);
        follow_sums(p, &builder, inst);
        if (is_product(inst))
            start_product(p, &builder, *inst);
        else
            VEC_ADD(insts, *inst);
        under_way = under_way_after(inst, under_way);
    }
    VEC_FREE(block->insts);
    block->insts = insts;
}

static void analyse(Products *p) {
    find_flights(p);
    find_sums(p);
    FOR_EACH (block, p->function->blocks)
        FOR_EACH (inst, block->insts) find_homes(p, inst, (uint32_t)(block - p->function->blocks.items));
    FOR_EACH (block, p->function->blocks) {
        uint8_t under_way = p->entering[block - p->function->blocks.items];
        FOR_EACH (inst, block->insts) {
            p->tests_sums |= under_way && test_sums(p, NULL, inst);
            p->tests_factors |= under_way && test_factors(p, NULL, inst);
            under_way = under_way_after(inst, under_way);
        }
    }
}

void follow_products(Module *module, Function *function) {
    bool has_products = false;
    FOR_EACH_INST (inst, function) has_products |= is_product(inst);
    if (!has_products) return;
    size_t count = function->registers.count;
    Products p = {module, function, trace_provenance(module, function), xcalloc(count, sizeof *p.registers),
                  .entering = xcalloc(function->blocks.count, 1)};
    FOR_EACH_INST (inst, function)
        for (unsigned i = 0; i < inst->result_count; i++) {
            p.registers[inst->results[i]].definitions++;
            p.registers[inst->results[i]].definition = *inst;
        }
    analyse(&p);
    for (Reg reg = 1; p.tests_sums && reg < count; reg++)
        if (p.registers[reg].may_hold_sum) p.registers[reg].flight = function_new_reg(function, TY_U32);
    if (p.tests_sums || p.tests_factors) {
        p.latest = function_new_reg(function, TY_U32);
        FOR_EACH (block, function->blocks) rewrite_block(&p, block, count);
        remove_dead_code(function);
    }
    free(p.entering);
    free(p.registers);
    free(p.provenance);
}
