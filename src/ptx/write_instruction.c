/* write_instruction.c - writes one instruction: with the spelling that it was read with, which keeps its hints about
 * caches and scopes, or if a pass made it with one from its fields. */
#include "ptx/writer.h"

#include <ctype.h>
#include <string.h>

enum { MAX_STEPS_BACK = 64 };

#define ADD(w, ...) text_printf(&(w)->line, __VA_ARGS__)

static void write_spelling(PtxWriter *w, const Inst *inst) {
    if (inst->text) {
        ADD(w, "%s ", inst->text);
        return;
    }
    ADD(w, "%s", op_info[inst->op].spelling);
    if (inst->mode) ADD(w, ".%s", mode_name(inst->mode));
    if (inst->op == OP_CVTA || inst->op == OP_ISSPACEP) ADD(w, ".%s", space_name(inst->spaces));
    bool is_untyped = inst->op == OP_SHL;
    if (inst->type) ADD(w, ".%s", type_name(is_untyped ? type_of_bits(type_bits(inst->type)) : inst->type));
    ADD(w, inst->source_type ? ".%s " : " ", type_name(inst->source_type));
}

static bool takes_constants(const Inst *inst, Type type) {
    if (inst->op == OP_LOP3 || inst->op == OP_BARRIER) return type != TY_PRED;
    bool is_plain = (inst->op >= OP_ADD && inst->op <= OP_MAD) || (inst->op >= OP_AND && inst->op <= OP_XOR) ||
                    inst->op == OP_SHL || inst->op == OP_SHR || inst->op == OP_SETP || inst->op == OP_SELP;
    return is_plain && type_is(type, T_BITS | T_INT);
}

static const char *source(PtxWriter *w, const Inst *inst, unsigned i) {
    Type type = inst_source_type(inst, i);
    Operand value = inst->sources[i];
    if (value.reg || !takes_constants(inst, type) || value.bits - FUNCTION_WINDOW < w->module->functions.count)
        return source_name(w, value, type);
    return source_name(w, immediate(truncate_bits(value.bits, type_bits(type))), TY_NONE);
}

static const char *result(PtxWriter *w, const Inst *inst, unsigned i) {
    return result_name(w, inst->results[i], inst_result_type(inst, i));
}

static void write_sources(PtxWriter *w, const Inst *inst, unsigned first, unsigned end) {
    for (unsigned i = first; i < end; i++) ADD(w, "%s%s", i > first ? ", " : "", source(w, inst, i));
}

static void write_results(PtxWriter *w, const Inst *inst, unsigned end, const char *separator) {
    for (unsigned i = 0; i < end; i++) ADD(w, "%s%s", i ? separator : "", result(w, inst, i));
}

/* In PTX the carry is no operand. */
static void write_computation(PtxWriter *w, const Inst *inst) {
    bool may_carry = inst->op == OP_ADD || inst->op == OP_SUB || inst->op == OP_MAD;
    write_spelling(w, inst);
    write_results(w, inst, may_carry ? 1 : inst->result_count, "|");
    if (inst->result_count && inst->source_count) ADD(w, ", ");
    write_sources(w, inst, 0, may_carry ? 2U + (inst->op == OP_MAD) : inst->source_count);
}

static void write_move(PtxWriter *w, const Inst *inst) {
    unsigned bits = type_bits(inst->type);
    ADD(w, bits == 1 ? "mov.pred " : bits == 8 ? "cvt.u8.u8 " : "mov.b%u ", bits);
    ADD(w, "%s, ", result(w, inst, 0));
    ADD(w, "%s", source_name(w, inst->sources[0], inst->type));
}

static void write_packing(PtxWriter *w, const Inst *inst) {
    bool packs = inst->op == OP_PACK;
    ADD(w, "mov.b%u %s", type_bits(packs ? inst->type : inst->source_type), packs ? "" : "{");
    write_results(w, inst, inst->result_count, ", ");
    ADD(w, packs ? ", {" : "}, ");
    write_sources(w, inst, 0, inst->source_count);
    if (packs) ADD(w, "}");
}

static void write_argument(PtxWriter *w, const Inst *inst) {
    const Parameter *holder = NULL;
    FOR_EACH (parameter, w->function->parameters)
        if (parameter->offset <= inst->index) holder = parameter;
    if (holder)
        ADD(w, "ld.param.%s %s, [%s+%u]", type_name(inst->type), result(w, inst, 0), variable_name(w, holder->variable),
            inst->index - holder->offset);
}

/* The parser makes each address generic just before its access. */
static const Inst *made_generic(const PtxWriter *w, const Inst *access, unsigned space) {
    for (const Inst *inst = access; inst != w->block->insts.items && access - inst < MAX_STEPS_BACK;) {
        inst--;
        if (!inst->result_count || inst->results[0] != access->sources[0].reg) continue;
        if (inst->op != OP_CVTA || inst_is_from_ptx(inst) || inst->spaces != space) return NULL;
        for (const Inst *between = inst; between < access; between++)
            for (unsigned i = 0; i < between->result_count; i++)
                if (between->results[i] == inst->sources[0].reg) return NULL;
        return inst;
    }
    return NULL;
}

static const char *address_in(PtxWriter *w, const Inst *access, unsigned space) {
    const Inst *conversion = space ? made_generic(w, access, space) : NULL;
    const char *address = source_name(w, (conversion ? conversion : access)->sources[0], TY_U64);
    if (conversion || !space) return address;
    const char *converted = result_name(w, 0, TY_U64);
    text_printf(&w->body, "\tcvta.to.%s.u64 %s, %s;\n", space_name(space), converted, address);
    return converted;
}

static const char *loaded_name(PtxWriter *w, const Inst *access, unsigned i) {
    Type declared = w->registers.items[access->results[i]];
    bool may_extend = access->op == OP_LD && type_is(access->type, T_BITS | T_INT) && access->result_count == 1;
    return result_name(w, access->results[i], may_extend && declared ? declared : access->type);
}

/* A skipped load gives zero. */
static void write_access(PtxWriter *w, const Inst *inst) {
    unsigned elements = access_elements(inst), is_guarded = (inst->mods & MOD_GUARDED) != 0;
    const char *spelling = inst->text, *parameter = strstr(spelling, ".param");
    if (parameter && inst->spaces == SPACE_LOCAL)
        spelling =
            writer_phrase(w, "%.*s.local%s", (int)(parameter - spelling), spelling, parameter + strlen(".param"));
    unsigned space = spelling == inst->text ? inst->named_spaces & (SPACE_SHARED | SPACE_LOCAL) : SPACE_LOCAL;
    const char *address = address_in(w, inst, space);
    const char *allowed = is_guarded ? source(w, inst, inst->source_count - 1) : NULL;
    if (allowed) ADD(w, "@%s ", allowed);
    ADD(w, "%s %s", spelling, inst->result_count > 1 ? "{" : "");
    for (unsigned i = 0; i < inst->result_count; i++) {
        const char *name = loaded_name(w, inst, i);
        unsigned bits = name[1] == 'c' ? 8 : name[1] == 'h' ? 16 : name[1] == 'r' ? 32 : 64;
        if (is_guarded)
            text_printf(&w->body, bits == 8 ? "\t@!%s cvt.u%u.u32 %s, 0;\n" : "\t@!%s mov.b%u %s, 0;\n", allowed, bits,
                        name);
        ADD(w, "%s%s", name, i && i + 1 == inst->result_count ? "}, " : ", ");
    }
    ADD(w, "[%s]", address);
    if (inst->op == OP_LD) return;
    ADD(w, elements > 1 ? ", {" : ", ");
    write_sources(w, inst, 1, inst->source_count - is_guarded);
    if (elements > 1) ADD(w, "}");
}

static void write_barrier(PtxWriter *w, const Inst *inst) {
    write_spelling(w, inst);
    if (inst->result_count) ADD(w, "%s, ", result(w, inst, 0));
    write_sources(w, inst, 0, inst->sources[1].reg || inst->sources[1].bits ? 2 : 1);
    if (inst->result_count) ADD(w, ", %s", source(w, inst, 2));
}

/* The mask goes last. */
static void write_collective(PtxWriter *w, const Inst *inst) {
    const char *mode = mode_name(inst->mode), *type = type_name(inst->type);
    if (inst->op == OP_SYNCWARP)
        ADD(w, "bar.warp.sync ");
    else
        ADD(w, inst->op == OP_MATCH ? "%s.%s.sync.%s " : "%s.sync.%s.%s ", op_info[inst->op].spelling, mode, type);
    write_results(w, inst, inst->result_count, "|");
    for (unsigned i = 1; i < inst->source_count; i++) ADD(w, ", %s", source(w, inst, i));
    ADD(w, "%s%s", inst->result_count ? ", " : "", source(w, inst, 0));
}

static void write_call(PtxWriter *w, const Inst *inst) {
    const Function *callee =
        inst->op == OP_CALL ? &w->module->functions.items[inst->index] : module_function(w->module, inst->text);
    w->mentions[callee - w->module->functions.items] = true;
    ADD(w, "{");
    for (unsigned i = 0; i < inst->source_count; i++) {
        Type type = callee->registers.items[callee->parameters.items[i].reg];
        ADD(w, " .param .b%u passed%u; st.param.b%u [passed%u], %s;", MAX(type_bits(type), 32), i, type_bits(type), i,
            source_name(w, inst->sources[i], type));
    }
    Type returned = callee->registers.items[callee->result];
    ADD(w, callee->result ? " .param .b%u returned; call (returned), " : " call ", MAX(type_bits(returned), 32));
    ADD(w, "%s, (", callee->symbol);
    for (unsigned i = 0; i < inst->source_count; i++) ADD(w, "%spassed%u", i ? ", " : "", i);
    ADD(w, ");");
    if (inst->result_count && callee->result)
        ADD(w, " ld.param.b%u %s, [returned];", type_bits(returned), result_name(w, inst->results[0], returned));
    ADD(w, " }");
}

static void write_opaque(PtxWriter *w, const Inst *inst) {
    for (const char *rest = inst->text; *rest;) {
        size_t length = strcspn(rest, "#");
        text_append(&w->line, rest, length);
        rest += length;
        if (!*rest) return;
        char *end = NULL;
        unsigned long n = strtoul(rest + 1, &end, 10);
        rest = end;
        ADD(w, "%s",
            source_name(w, n < inst->result_count ? from_reg(inst->results[n]) : inst->sources[n - inst->result_count],
                        TY_NONE));
    }
}

static void write_ending(PtxWriter *w, const Inst *inst) {
    const Block *block = w->block;
    uint32_t following = (uint32_t)(block - w->function->blocks.items) + 1;
    if (inst->op == OP_BRANCH) {
        bool is_inverted = block->next[0] == following;
        ADD(w, "@%s%s bra $B%u", is_inverted ? "!" : "", source(w, inst, 0), block->next[is_inverted]);
        if (block->next[!is_inverted] != following) ADD(w, "; bra $B%u", block->next[1]);
    } else if (inst->op == OP_JUMP) {
        if (block->next[0] != following) ADD(w, "bra $B%u", block->next[0]);
    } else if (inst->op == OP_TRAP || inst->mods & MOD_EXIT) {
        ADD(w, inst->op == OP_TRAP ? "trap" : "exit");
    } else {
        Type type = w->registers.items[w->function->result];
        Operand value = inst->source_count ? inst->sources[0] : from_reg(w->function->result);
        if (w->function->result)
            ADD(w, "st.param.b%u [heddle_result], %s; ", type_bits(type), source_name(w, value, type));
        ADD(w, "ret");
    }
}

static void write_line(PtxWriter *w, const Inst *inst) {
    const char *type = type_name(inst->type);
    switch (inst->op) {
    case OP_OPAQUE: write_opaque(w, inst); break;
    case OP_MOV:
    case OP_UNSET:
    case OP_LOCAL: write_move(w, inst); break;
    case OP_PACK:
    case OP_UNPACK: write_packing(w, inst); break;
    case OP_SPECIAL: ADD(w, "mov.%s %s, %s", type, result(w, inst, 0), special_name(inst->index)); break;
    case OP_CLOCK: ADD(w, "mov.%s %s, %s", type, result(w, inst, 0), inst->text); break;
    case OP_ADDRESS: ADD(w, "mov.u64 %s, %s", result(w, inst, 0), variable_name(w, inst->index)); break;
    case OP_ARGUMENT: write_argument(w, inst); break;
    case OP_BARRIER: write_barrier(w, inst); break;
    case OP_CALL:
    case OP_SERVICE: write_call(w, inst); break;
    case OP_MATH: (starts_with(inst->text, "__nv_") ? write_call : write_computation)(w, inst); break;
    default:
        (inst_is(inst, ACCESS)       ? write_access
         : inst_is(inst, COLLECTIVE) ? write_collective
         : inst_is(inst, ENDS_BLOCK) ? write_ending
                                     : write_computation)(w, inst);
    }
}

void write_instruction(PtxWriter *w, const Inst *inst) {
    w->line.length = w->after.length = 0;
    write_line(w, inst);
    while (w->line.length && isspace((unsigned char)w->line.data[w->line.length - 1])) w->line.length--;
    if (!w->line.length) return;
    const char *last = &w->line.data[w->line.length - 1];
    bool is_closed = *last == ';' || (*w->line.data == '{' && *last == '}');
    text_printf(&w->body, "\t%.*s%s\n%.*s", (int)w->line.length, w->line.data, is_closed ? "" : ";",
                (int)w->after.length, text_string(&w->after));
}

void ptx_respell_constant_as_global(Module *module, Inst *inst) {
    const char *space = strstr(inst->text, ".const");
    char *text = format_string("%.*s.global.nc%s", (int)(space - inst->text), inst->text, space + strlen(".const"));
    inst->text = arena_strndup(&module->arena, text, strlen(text));
    inst->named_spaces = SPACE_GLOBAL;
    free(text);
}
