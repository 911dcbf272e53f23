/* integers.c - integer and bit operations, with the results that PTX defines where LLVM's are undefined. */
#include "codegen/emitter.h"

static Value at_most(Emitter *e, Value value, uint64_t limit) {
    return INTRINSIC(e, "llvm.umin", value, like(value, limit));
}

/* A count of the whole width or more shifts everything out. */
static Value shifted(Emitter *e, LLVMOpcode op, Value value, Value count) {
    unsigned bits = bits_of(value);
    Value result = binary(e, op, value, resize(e, at_most(e, count, bits - 1), bits, false));
    return op == LLVMAShr ? result : choose(e, compare_with(e, LLVMIntULT, count, bits), result, like(value, 0));
}

static Value low_ones(Emitter *e, Value model, Value count) {
    return invert(e, shifted(e, LLVMShl, like(model, UINT64_MAX), count));
}

static Value saturated(Emitter *e, Value wide, unsigned bits) {
    uint64_t top = (1ULL << (bits - 1)) - 1;
    Value capped = INTRINSIC(e, "llvm.smin", wide, like(wide, top));
    return resize(e, INTRINSIC(e, "llvm.smax", capped, like(wide, ~top)), bits, true);
}

static Value sum(Emitter *e, const Inst *inst, Value a, Value b, Value carry_in, Value *carry_out) {
    LLVMOpcode op = inst->op == OP_SUB ? LLVMSub : LLVMAdd;
    unsigned bits = bits_of(a);
    if (inst->mods & MOD_SAT) return saturated(e, binary(e, op, resize(e, a, 64, true), resize(e, b, 64, true)), bits);
    Value plain = binary(e, op, a, b),
          result = carry_in ? binary(e, op, plain, resize(e, carry_in, bits, false)) : plain;
    LLVMIntPredicate wrapped = op == LLVMSub ? LLVMIntUGT : LLVMIntULT;
    if (inst->result_count > 1)
        *carry_out = binary(e, LLVMOr, compare(e, wrapped, plain, a), compare(e, wrapped, result, plain));
    return result;
}

/* From products of halves, since LLVM would take a vector of 128-bit numbers apart. */
static Value high_product(Emitter *e, Value a, Value b, bool is_signed) {
    Value a_low = binary_with(e, LLVMAnd, a, UINT32_MAX), a_high = binary_with(e, LLVMLShr, a, 32);
    Value b_low = binary_with(e, LLVMAnd, b, UINT32_MAX), b_high = binary_with(e, LLVMLShr, b, 32);
    Value first = binary(e, LLVMAdd, binary(e, LLVMMul, a_high, b_low),
                         binary_with(e, LLVMLShr, binary(e, LLVMMul, a_low, b_low), 32));
    Value second = binary(e, LLVMAdd, binary(e, LLVMMul, a_low, b_high), binary_with(e, LLVMAnd, first, UINT32_MAX));
    Value high = binary(e, LLVMAdd, binary(e, LLVMMul, a_high, b_high),
                        binary(e, LLVMAdd, binary_with(e, LLVMLShr, first, 32), binary_with(e, LLVMLShr, second, 32)));
    if (!is_signed) return high;
    return binary(e, LLVMSub, high,
                  binary(e, LLVMAdd, binary(e, LLVMAnd, binary_with(e, LLVMAShr, a, 63), b),
                         binary(e, LLVMAnd, binary_with(e, LLVMAShr, b, 63), a)));
}

static Value product(Emitter *e, const Inst *inst, Value a, Value b) {
    bool is_signed = type_is_signed(inst->type), is_24 = inst->op == OP_MUL24 || inst->op == OP_MAD24;
    unsigned bits = bits_of(a);
    if (is_24) {
        a = resize(e, resize(e, a, 24, false), bits, is_signed);
        b = resize(e, resize(e, b, 24, false), bits, is_signed);
    }
    if (inst->mode == MODE_LO) return binary(e, LLVMMul, a, b);
    if (bits == 64 && is_vector(a)) return high_product(e, a, b, is_signed);
    Value wide = binary(e, LLVMMul, resize(e, a, 2 * bits, is_signed), resize(e, b, 2 * bits, is_signed));
    return inst->mode == MODE_WIDE ? wide : resize(e, binary_with(e, LLVMLShr, wide, is_24 ? 16 : bits), bits, false);
}

static Value leading_zeros(Emitter *e, Value value) {
    return resize(e, INTRINSIC(e, "llvm.ctlz", value, constant(e, 1, false)), 32, false);
}

static Value found_bit(Emitter *e, const Inst *inst, Value a) {
    if (type_is_signed(inst->type)) a = binary(e, LLVMXor, a, binary_with(e, LLVMAShr, a, bits_of(a) - 1));
    Value zeros = leading_zeros(e, a);
    Value found = inst->mode == MODE_SHIFTAMT ? zeros : binary(e, LLVMSub, like(zeros, bits_of(a) - 1), zeros);
    return choose(e, compare_with(e, LLVMIntEQ, a, 0), like(zeros, UINT32_MAX), found);
}

static Value extracted_field(Emitter *e, const Inst *inst, Value a, Value position, Value length) {
    bool is_signed = type_is_signed(inst->type);
    Value ones = low_ones(e, a, length),
          field = binary(e, LLVMAnd, shifted(e, is_signed ? LLVMAShr : LLVMLShr, a, position), ones);
    if (!is_signed) return field;
    Value sign = binary(e, LLVMXor, ones, binary_with(e, LLVMLShr, ones, 1));
    return binary(e, LLVMSub, binary(e, LLVMXor, field, sign), sign);
}

static Value inserted_field(Emitter *e, Value field, Value into, Value position, Value length) {
    Value place = shifted(e, LLVMShl, low_ones(e, into, length), position);
    return binary(e, LLVMOr, binary(e, LLVMAnd, into, invert(e, place)),
                  binary(e, LLVMAnd, shifted(e, LLVMShl, field, position), place));
}

static Value joined(Emitter *e, Value low, Value high) {
    return binary(e, LLVMOr, resize(e, low, 64, false), binary_with(e, LLVMShl, resize(e, high, 64, false), 32));
}

static Value funnel_shift(Emitter *e, const Inst *inst, Value *s) {
    bool is_left = inst->mode == MODE_LEFT;
    Value wrapped = INTRINSIC(e, is_left ? "llvm.fshl" : "llvm.fshr", s[1], s[0], s[2]);
    return inst->mods & MOD_CLAMP ? choose(e, compare_with(e, LLVMIntULT, s[2], 32), wrapped, s[!is_left]) : wrapped;
}

static Value permuted_bytes(Emitter *e, Value *s) {
    Value bytes = joined(e, s[0], s[1]), result = like(s[0], 0);
    for (uint64_t i = 0; i < 4; i++) {
        Value selector = binary_with(e, LLVMLShr, s[2], 4 * i);
        Value position = resize(e, binary_with(e, LLVMMul, binary_with(e, LLVMAnd, selector, 7), 8), 64, false);
        Value byte = resize(e, binary(e, LLVMLShr, bytes, position), 8, false);
        byte = choose(e, compare_with(e, LLVMIntNE, binary_with(e, LLVMAnd, selector, 8), 0),
                      binary_with(e, LLVMAShr, byte, 7), byte);
        result = binary(e, LLVMOr, result, binary_with(e, LLVMShl, resize(e, byte, 32, false), 8 * i));
    }
    return result;
}

static Value truth_table(Emitter *e, Value *s, uint64_t table) {
    Value result = like(s[0], 0);
    for (unsigned row = 0; row < 8; row++) {
        if (!(table >> row & 1)) continue;
        Value term = like(s[0], UINT64_MAX);
        for (unsigned i = 0; i < 3; i++) term = binary(e, LLVMAnd, term, row >> (2 - i) & 1 ? s[i] : invert(e, s[i]));
        result = binary(e, LLVMOr, result, term);
    }
    return result;
}

static Value part_of(Emitter *e, Value word, unsigned index, unsigned bits, Type type) {
    return resize(e, resize(e, binary_with(e, LLVMLShr, word, (uint64_t)index * bits), bits, false), 32,
                  type_is_signed(type));
}

static Value dot_product(Emitter *e, const Inst *inst, Value *s) {
    unsigned terms = inst->op == OP_DP4A ? 4 : 2, first_byte = inst->mode == MODE_HI ? 2 : 0;
    Value result = s[2];
    for (unsigned i = 0; i < terms; i++)
        result = binary(e, LLVMAdd, result,
                        binary(e, LLVMMul, part_of(e, s[0], i, 32 / terms, inst->type),
                               part_of(e, s[1], first_byte + i, 8, inst->source_type)));
    return result;
}

Value compute_integer(Emitter *e, const Inst *inst, Value *s, Value *carry) {
    bool is_signed = type_is_signed(inst->type);
    const char *least = is_signed ? "llvm.smin" : "llvm.umin", *greatest = is_signed ? "llvm.smax" : "llvm.umax";
    switch (inst->op) {
    case OP_ADD:
    case OP_SUB: return sum(e, inst, s[0], s[1], s[2], carry);
    case OP_MUL:
    case OP_MUL24: return product(e, inst, s[0], s[1]);
    case OP_MAD:
    case OP_MAD24: return sum(e, inst, product(e, inst, s[0], s[1]), s[2], s[3], carry);
    case OP_SAD:
        return binary(e, LLVMAdd, s[2],
                      binary(e, LLVMSub, INTRINSIC(e, greatest, s[0], s[1]), INTRINSIC(e, least, s[0], s[1])));
    case OP_DIV:
    case OP_REM: return compute_division(e, inst, s[0], s[1]);
    case OP_ABS: return INTRINSIC(e, "llvm.abs", s[0], constant(e, 1, false));
    case OP_NEG: return binary(e, LLVMSub, like(s[0], 0), s[0]);
    case OP_MIN: return INTRINSIC(e, least, s[0], s[1]);
    case OP_MAX: return INTRINSIC(e, greatest, s[0], s[1]);
    case OP_POPC: return resize(e, call_on_first(e, "llvm.ctpop", s, 1), 32, false);
    case OP_CLZ: return leading_zeros(e, s[0]);
    case OP_BFIND: return found_bit(e, inst, s[0]);
    case OP_BREV: return call_on_first(e, "llvm.bitreverse", s, 1);
    case OP_BFE:
        return extracted_field(e, inst, s[0], binary_with(e, LLVMAnd, s[1], 0xff), binary_with(e, LLVMAnd, s[2], 0xff));
    case OP_BFI:
        return inserted_field(e, s[0], s[1], binary_with(e, LLVMAnd, s[2], 0xff), binary_with(e, LLVMAnd, s[3], 0xff));
    case OP_DP4A:
    case OP_DP2A: return dot_product(e, inst, s);
    case OP_AND: return binary(e, LLVMAnd, s[0], s[1]);
    case OP_OR: return binary(e, LLVMOr, s[0], s[1]);
    case OP_XOR: return binary(e, LLVMXor, s[0], s[1]);
    case OP_NOT: return invert(e, s[0]);
    case OP_CNOT: return resize(e, compare_with(e, LLVMIntEQ, s[0], 0), bits_of(s[0]), false);
    case OP_LOP3: return truth_table(e, s, inst->sources[3].bits);
    case OP_SHL: return shifted(e, LLVMShl, s[0], s[1]);
    case OP_SHR: return shifted(e, is_signed ? LLVMAShr : LLVMLShr, s[0], s[1]);
    case OP_SHF: return funnel_shift(e, inst, s);
    default: return permuted_bytes(e, s);
    }
}
