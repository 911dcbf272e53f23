/* floats.c - the few operations on floats that sizes go through, as in `threadIdx.x < blockDim.x / 32.f`. Sums are left
 * out, since a GPU may fuse them with products, and so are subnormals, which either device may flush. */
#include "check/prove/symbolic.h"

#include <math.h>
#include <string.h>

bool is_float_computation(const Inst *inst) {
    bool is_nearest = inst->rounding == ROUND_NEAREST || inst->rounding == ROUND_DEFAULT;
    if (inst->result_count != 1 || inst->mods & ~(unsigned)MOD_INTEGRAL) return false;
    if (inst->op == OP_CVT)
        return type_is(inst->type, T_NUMBER) && type_is(inst->source_type, T_NUMBER) &&
               (type_is(inst->type, T_FLOAT) || type_is(inst->source_type, T_FLOAT)) &&
               (is_nearest || inst->mods || type_is(inst->type, T_INT));
    if (!type_is(inst->type, T_FLOAT)) return false;
    if (inst->op == OP_SETP) return !inst->combine && inst->mode >= MODE_EQ && inst->mode <= MODE_GEU;
    return (inst->op == OP_MUL && is_nearest) || (inst->op == OP_DIV && inst->rounding == ROUND_NEAREST);
}

/* NaN if it is not to be reckoned with. */
static double number_of(int64_t bits, Type type) {
    union {
        int64_t bits;
        float single;
        double whole;
    } value = {bits};
    if (type == TY_F32) return isnormal(value.single) || !(bits & INT32_MAX) ? value.single : NAN;
    if (type == TY_F64) return isnormal(value.whole) || !(bits & INT64_MAX) ? value.whole : NAN;
    return llabs(bits) < 1LL << 52 ? (double)bits : NAN;
}

static bool compares_true(Mode mode, double x, double y) {
    if (mode == MODE_EQ || mode == MODE_EQU || mode == MODE_NE || mode == MODE_NEU)
        return (x == y) == (mode == MODE_EQ || mode == MODE_EQU);
    if (mode == MODE_LT || mode == MODE_LTU) return x < y;
    if (mode == MODE_LE || mode == MODE_LEU) return x <= y;
    return mode == MODE_GT || mode == MODE_GTU ? x > y : x >= y;
}

/* A double has bits enough that a product or quotient of floats may be rounded twice. */
static bool compute(const Inst *inst, double x, double y, int64_t *result) {
    if (isnan(x) || isnan(y)) return false;
    if (inst->op == OP_SETP) {
        *result = compares_true(inst->mode, x, y);
        return true;
    }
    double value = inst->op == OP_MUL ? x * y : inst->op == OP_DIV ? x / y : x;
    if (inst->mods & MOD_INTEGRAL || type_is(inst->type, T_INT))
        value = inst->rounding == ROUND_ZERO   ? trunc(value)
                : inst->rounding == ROUND_DOWN ? floor(value)
                : inst->rounding == ROUND_UP   ? ceil(value)
                                               : nearbyint(value);
    float single = (float)value;
    *result = 0;
    if (type_is(inst->type, T_FLOAT)) {
        memcpy(result, inst->type == TY_F32 ? (void *)&single : &value, type_bytes(inst->type));
        return (inst->type == TY_F32 ? isnormal(single) : isnormal(value)) || (x == 0 && value == 0);
    }
    if (value < 0 || value >= ldexp(1, (int)type_bits(inst->type) - 1)) return false;
    *result = (int64_t)value;
    return true;
}

bool symbolic_apply_to_floats(const Scope *s, const Inst *inst, Symbolic *sources) {
    Symbolic *a = &sources[0], *b = &sources[inst->source_count - 1];
    Type type = inst_source_type(inst, 0);
    if (!symbolic_is_fixed(a) || !symbolic_is_fixed(b)) return false;
    if (type_is(type, T_INT)) symbolic_interpret(s, a, type);
    if (!a->is_known) return false;
    if (b->varies) symbolic_vary(s, a);
    a->origin = 0;
    for (unsigned t = 0; t < symbolic_count(s, a); t++)
        if ((!a->varies || s->active[t]) &&
            !compute(inst, number_of(a->at[t], type), number_of(symbolic_at(b, t), type), &a->at[t]))
            return false;
    return true;
}
