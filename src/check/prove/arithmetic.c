#include "check/prove/arithmetic.h"

#include "ir/passes.h"
#include "ir/ranges.h"

#include <string.h>

struct ArithmeticProver {
    Module *module; /* a copy, unless the kernel has no hazards */
    RangeAnalysis *analysis;
    VEC(Range) inputs; /* what the launches have had, rounded outwards */
    VEC(const Inst *) arguments;
    HazardSet safe;
};

ArithmeticProver *arithmetic_prover_new(const Module *module, Function *kernel) {
    ArithmeticProver *p = xcalloc(1, sizeof *p);
    if (!has_hazards(kernel)) return p;
    p->module = module_copy(module, kernel);
    Function *function = &p->module->functions.items[kernel - module->functions.items];
    simplify(p->module, function, (Dim3){0});
    order_blocks(function);
    function = module_keep_only(p->module, function);
    p->analysis = range_analysis_new(function);
    FOR_EACH_INST (inst, function) {
        if (inst->op != OP_ARGUMENT || !type_is(inst->type, T_BITS | T_INT)) continue;
        inst->site = FIRST_ARGUMENT + (uint32_t)p->arguments.count;
        VEC_ADD(p->arguments, inst);
    }
    while (p->inputs.count < FIRST_ARGUMENT + p->arguments.count) VEC_ADD(p->inputs, EMPTY_RANGE);
    return p;
}

/* Between powers of two. A number as large as an address may be anything. */
static Range rounded_outwards(int64_t value) {
    uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;
    if (size <= 1 || size >> 36) return size <= 1 ? (Range){value, value} : signed_range(64);
    int64_t above = 1LL << (64 - __builtin_clzll(size - 1)), below = above / 2;
    return value < 0 ? (Range){-above, -below} : (Range){below, above};
}

static int64_t value_of(const Inst *argument, const Launch *launch) {
    uint64_t bits = 0;
    memcpy(&bits, launch->arguments + argument->index, type_bytes(argument->type));
    return sign_extend(bits, type_bits(argument->type));
}

HazardSet prove_arithmetic(ArithmeticProver *prover, const Launch *launch) {
    uint32_t extents[] = {launch->block.x, launch->block.y, launch->block.z,
                          launch->grid.x,  launch->grid.y,  launch->grid.z};
    bool has_grown = false;
    for (size_t i = 0; i < prover->inputs.count; i++) {
        Range *seen = &prover->inputs.items[i];
        int64_t value = i < FIRST_ARGUMENT ? extents[i] : value_of(prover->arguments.items[i - FIRST_ARGUMENT], launch);
        if (range_holds(*seen, (Range){value, value})) continue;
        *seen = range_join(*seen, rounded_outwards(value));
        has_grown = true;
    }
    if (has_grown) prover->safe = find_safe_hazards(prover->analysis, prover->inputs.items);
    return prover->safe;
}

void arithmetic_prover_free(ArithmeticProver *p) {
    if (!p) return;
    if (p->analysis) range_analysis_free(p->analysis);
    module_free(p->module);
    VEC_FREE(p->inputs);
    VEC_FREE(p->arguments);
    free(p);
}
