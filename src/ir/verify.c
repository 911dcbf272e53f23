/* verify.c - checks each instruction against its row of OPCODES, so that later passes can trust its operands. */
#include "ir/passes.h"

#include <ctype.h>
#include <string.h>

#define MODE_BIT(id) (1ULL << MODE_##id)
#define MODE_RANGE(first, last) (2 * MODE_BIT(last) - MODE_BIT(first))

static bool count_fits(const char *letters, unsigned count) {
    unsigned least = 0;
    for (const char *letter = letters; *letter; letter++) least += islower((unsigned char)*letter) != 0;
    return count >= least && (strchr(letters, '*') || count <= strlen(letters));
}

static uint64_t modes_of(const Inst *inst) {
    bool is_float = type_is(inst->op == OP_SET ? inst->source_type : inst->type, T_FLOAT);
    switch (inst->op) {
    case OP_MUL:
    case OP_MAD:
        if (is_float) return MODE_BIT(NONE);
        return MODE_BIT(LO) | MODE_BIT(HI) | (type_bits(inst->type) < 64 ? MODE_BIT(WIDE) : 0);
    case OP_MUL24:
    case OP_MAD24:
    case OP_DP2A: return MODE_BIT(LO) | MODE_BIT(HI);
    case OP_SETP:
    case OP_SET: return MODE_RANGE(EQ, GE) | (is_float ? MODE_RANGE(EQU, NAN) : MODE_RANGE(LO, HS));
    case OP_TESTP: return MODE_RANGE(FINITE, SUBNORMAL);
    case OP_BFIND: return MODE_BIT(NONE) | MODE_BIT(SHIFTAMT);
    case OP_SHF: return MODE_RANGE(LEFT, RIGHT);
    case OP_CVTA: return MODE_BIT(NONE) | MODE_BIT(TO);
    case OP_ATOM: return is_float ? MODE_BIT(ADD) : MODE_RANGE(AND, MAX);
    case OP_BARRIER: return inst->type ? MODE_BIT(POPC) | MODE_RANGE(AND, OR) : MODE_BIT(NONE) | MODE_BIT(ARRIVE);
    case OP_SHFL: return MODE_RANGE(UP, IDX);
    case OP_VOTE: return inst->type == TY_PRED ? MODE_RANGE(ALL, UNI) : MODE_BIT(BALLOT);
    case OP_MATCH: return MODE_RANGE(ALL, ANY);
    case OP_REDUX: return MODE_RANGE(AND, XOR) | MODE_BIT(ADD) | MODE_RANGE(MIN, MAX);
    case OP_EXTREME: return MODE_RANGE(MIN, MAX);
    case OP_RETURN: return MODE_BIT(NONE) | MODE_BIT(UNI);
    default: return MODE_BIT(NONE);
    }
}

static bool register_fits(const Function *function, Reg reg, Type type) {
    if (!reg) return true;
    if (reg >= function->registers.count || !type) return false;
    Type declared = function->registers.items[reg];
    return (declared == TY_PRED) == (type == TY_PRED) && type_bits(declared) >= type_bits(type);
}

static bool operands_fit(const Function *function, const Inst *inst) {
    if (inst->op == OP_CALL || inst->op == OP_DISPATCH || inst->op == OP_SERVICE) return inst->result_count <= 1;
    if (inst->op == OP_OPAQUE) return true;
    if (inst->op == OP_GUARD) return inst->result_count >= 1;
    if (inst->op == OP_RETURN) return inst->source_count <= (function->result != 0);
    const OpInfo *info = &op_info[inst->op];
    if (!count_fits(info->results, inst->result_count)) return false;
    if (!count_fits(info->sources, inst->source_count - !!(inst->mods & MOD_GUARDED))) return false;
    for (unsigned i = 0; i < inst->result_count; i++)
        if (!register_fits(function, inst->results[i], inst_result_type(inst, i))) return false;
    for (unsigned i = 0; i < inst->source_count; i++)
        if (!inst_source_type(inst, i) || !register_fits(function, inst->sources[i].reg, inst_source_type(inst, i)))
            return false;
    return true;
}

/* What the table of operands cannot say. */
static bool details_fit(const Inst *inst) {
    unsigned bits = type_bits(inst->type), sources = inst->source_count - !!(inst->mods & MOD_GUARDED);
    switch (inst->op) {
    case OP_ADD:
    case OP_SUB:
    case OP_MAD: {
        bool carries = inst->result_count > 1 || sources > 2U + (inst->op == OP_MAD);
        return !carries || (type_is(inst->type, T_INT) && !(inst->mods & MOD_SAT));
    }
    case OP_PACK: return inst->source_type != TY_PRED && sources * type_bits(inst->source_type) == bits;
    case OP_UNPACK: return inst->result_count * bits == type_bits(inst->source_type);
    case OP_SETP:
    case OP_SET:
        return inst->combine ? sources == 3 && inst->combine >= MODE_AND && inst->combine <= MODE_XOR : sources == 2;
    case OP_CVT: return type_is(inst->source_type, T_NUMBER | T_HALF);
    case OP_SLCT: return inst->source_type == TY_S32 || inst->source_type == TY_F32;
    case OP_MATH: return sources == math_functions[inst->index].arity;
    case OP_CVTA:
    case OP_ISSPACEP: return inst->spaces != 0;
    case OP_ATOM: return sources == 2U + (inst->mode == MODE_CAS) && bits >= 16;
    case OP_BARRIER: return !inst->sources[0].reg && inst->sources[0].bits < 16 && sources == 2 + inst->result_count;
    case OP_DP4A:
    case OP_DP2A: return bits == 32 && type_bits(inst->source_type) == 32;
    case OP_MUL24:
    case OP_MAD24:
    case OP_SHF:
    case OP_PRMT:
    case OP_SHFL:
    case OP_REDUX:
    case OP_ACTIVEMASK: return bits == 32;
    case OP_VOTE: return bits == 32 || bits == 1;
    case OP_POPC:
    case OP_CLZ:
    case OP_BFIND:
    case OP_BFE:
    case OP_BFI:
    case OP_MATCH: return bits >= 32;
    case OP_LOP3: return !inst->sources[3].reg;
    default: return !inst_is(inst, ACCESS) || access_elements(inst) <= MAX_ELEMENTS;
    }
}

bool inst_is_valid(const Function *function, const Inst *inst) {
    return inst->op != OP_UNKNOWN && modes_of(inst) >> inst->mode & 1 && operands_fit(function, inst) &&
           details_fit(inst);
}

static bool verify_call(const Module *module, const Inst *call, Text *error) {
    const Function *callee = &module->functions.items[call->index];
    if (!callee->is_defined)
        return module_error(module, call->place, error, "heddle has no device function `%s`", callee->symbol);
    if (callee->is_kernel || call->source_count != callee->parameters.count ||
        call->result_count > (callee->result != 0))
        return module_error(module, call->place, error, "this call does not match `%s`", callee->symbol);
    return true;
}

static bool verify_inst(const Module *module, const Function *function, const Inst *inst, Text *error) {
    const char *text = inst->text ? inst->text : op_info[inst->op].spelling;
    if (inst->op == OP_UNKNOWN)
        return module_error(module, inst->place, error, "heddle does not support the PTX %s `%s`",
                            *text == '%' ? "register" : "instruction", text);
    if (!inst_is_valid(function, inst))
        return module_error(module, inst->place, error,
                            "heddle does not support the PTX instruction `%s` with these operands", text);
    if (inst->op == OP_BARRIER && !function->is_kernel)
        return module_error(
            module, inst->place, error,
            "heddle does not support a barrier in a recursive function or one called through a pointer");
    const Variable *variable = inst->op == OP_ADDRESS ? &module->variables.items[inst->index] : NULL;
    if (variable && variable->is_extern && variable->space != SPACE_SHARED)
        return module_error(module, inst->place, error, "heddle does not support `%s`, a variable of another file",
                            variable->symbol);
    return inst->op != OP_CALL || verify_call(module, inst, error);
}

static bool is_well_formed(const Function *function, const Block *block) {
    if (!block->insts.count) return false;
    FOR_EACH (inst, block->insts)
        if (inst_is(inst, ENDS_BLOCK) != (inst == block_end(block))) return false;
    for (unsigned i = 0; i < block->next_count; i++)
        if (block->next[i] >= function->blocks.count) return false;
    Op end = block_end(block)->op;
    return block->next_count == (end == OP_BRANCH ? 2U : end == OP_JUMP);
}

bool function_is_well_formed(const Function *function) {
    FOR_EACH (block, function->blocks)
        if (!is_well_formed(function, block)) return false;
    FOR_EACH_INST (inst, function)
        if (!inst_is_valid(function, inst)) return false;
    return true;
}

bool verify_function(const Module *module, const Function *function, Text *error) {
    FOR_EACH_INST (inst, function)
        if (!verify_inst(module, function, inst, error)) return false;
    return true;
}
