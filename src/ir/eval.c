#include "ir/eval.h"

static bool compares(Mode mode, __int128 a, __int128 b) {
    switch (mode) {
    case MODE_EQ: return a == b;
    case MODE_NE: return a != b;
    case MODE_LT:
    case MODE_LO: return a < b;
    case MODE_LE:
    case MODE_LS: return a <= b;
    case MODE_GT:
    case MODE_HI: return a > b;
    default: return a >= b;
    }
}

/* The sources are the numbers that their types make of them, so only the result can wrap. */
static bool compute(const Inst *inst, const __int128 *s, __int128 *value) {
    unsigned bits = type_bits(inst->type);
    switch (inst->op) {
    case OP_MOV:
    case OP_CVT: *value = s[0]; return true;
    case OP_ADD: *value = s[0] + s[1]; return inst->source_count == 2;
    case OP_SUB: *value = s[0] - s[1]; return inst->source_count == 2;
    case OP_MUL:
        *value = (uint64_t)((unsigned __int128)s[0] * (unsigned __int128)s[1] >> (inst->mode == MODE_HI ? bits : 0));
        return true;
    case OP_DIV: *value = s[1] ? s[0] / s[1] : 0; return s[1] != 0;
    case OP_REM: *value = s[1] ? s[0] % s[1] : 0; return s[1] != 0;
    case OP_NEG: *value = -s[0]; return true;
    case OP_NOT: *value = ~s[0]; return true;
    case OP_MIN: *value = MIN(s[0], s[1]); return true;
    case OP_MAX: *value = MAX(s[0], s[1]); return true;
    case OP_AND: *value = s[0] & s[1]; return true;
    case OP_OR: *value = s[0] | s[1]; return true;
    case OP_XOR: *value = s[0] ^ s[1]; return true;
    case OP_SHL: *value = (uint64_t)((unsigned __int128)s[0] << (unsigned)MIN(s[1], bits)); return true;
    case OP_SHR: *value = s[0] >> MIN(s[1], bits); return true;
    case OP_BFE:
        *value = truncate_bits(s[0] >> MIN(s[1] & 0xff, bits), s[2] & 0xff);
        if (type_is_signed(inst->type) && s[2] & 0xff) *value = sign_extend(*value, MIN(s[2] & 0xff, bits));
        return true;
    case OP_SHF: {
        uint64_t pair = (uint64_t)s[1] << 32 | (uint64_t)s[0], by = (uint64_t)s[2] % 32;
        *value = inst->mode == MODE_LEFT ? pair << by >> 32 : pair >> by;
        return true;
    }
    case OP_SELP: *value = s[2] ? s[0] : s[1]; return true;
    case OP_SETP:
        *value = compares(inst->mode, s[0], s[1]);
        return !inst->combine && (inst->mode < MODE_LO || !type_is_signed(inst->type));
    default: return false;
    }
}

bool ir_eval(const Inst *inst, const uint64_t *sources, uint64_t *result) {
    if (!is_integer_computation(inst)) return false;
    __int128 numbers[MAX_COMPUTED_SOURCES] = {0}, value = 0;
    for (unsigned i = 0; i < inst->source_count; i++) {
        Type type = inst_source_type(inst, i);
        numbers[i] = type_is_signed(type) ? (__int128)sign_extend(sources[i], type_bits(type))
                                          : (__int128)truncate_bits(sources[i], type_bits(type));
    }
    if (!compute(inst, numbers, &value)) return false;
    *result = truncate_bits((uint64_t)value, type_bits(inst_result_type(inst, 0)));
    return true;
}
