/* instruction.c - parses one instruction. In the IR, operands are only registers and constants, every address is
 * generic and nothing is predicated, so one PTX instruction may become several. */
#include "ir/passes.h"
#include "ptx/parser.h"

#include <string.h>

static Operand build_indexed(Parser *p, Op op, Type type, uint32_t index) {
    return build_inst(&p->build, (Inst){.op = op, .type = type, .index = index}, 0, NULL);
}

static Operand parse_special(Parser *p, Token name) {
    if (p->token.kind == TOKEN_DIRECTIVE && p->token.text == name.text + name.length + 1)
        name.length += 1 + parser_take(p).length;
    for (Special special = 0; special < SPECIAL_COUNT; special++)
        if (token_is(name, special_name(special))) return build_indexed(p, OP_SPECIAL, TY_U32, special);
    if (token_is(name, "WARP_SZ")) return immediate(WARP_SIZE);
    const char *text = arena_strndup(&p->build.module->code, name.text, name.length);
    Type clock = token_is(name, "%clock") || token_is(name, "%globaltimer_lo")  ? TY_U32
                 : token_is(name, "%clock64") || token_is(name, "%globaltimer") ? TY_U64
                                                                                : TY_NONE;
    if (clock) return build_inst(&p->build, (Inst){.op = OP_CLOCK, .type = clock, .text = text}, 0, NULL);
    build_inst(&p->build, (Inst){.op = OP_UNKNOWN, .text = text}, 0, NULL);
    return immediate(0);
}

Operand parser_value_of(Parser *p, Name name) {
    if (name.kind == NAME_VARIABLE) return build_indexed(p, OP_ADDRESS, TY_U64, name.index);
    if (name.kind == NAME_LABEL) parser_fail(p, _("a label is no value"));
    if (name.kind != NAME_FUNCTION) return p->failed ? immediate(0) : from_reg(name.index);
    p->build.module->functions.items[name.index].address_taken = true;
    return immediate(FUNCTION_WINDOW + name.index);
}

/* With `index`, one term may be a register: compound instructions need that, though PTX has no such form. */
static uint64_t parse_offset(Parser *p, Operand *index) {
    uint64_t offset = 0;
    while (parser_accept(p, '+') || token_is(p->token, "-")) {
        if (index && p->token.kind == TOKEN_NAME)
            *index = parse_source(p, TY_U64);
        else
            offset += parser_constant(p, TY_U64);
    }
    return offset;
}

/* `array[N]` is the address of that element. */
static uint64_t parse_subscript(Parser *p, Name name) {
    if (name.kind != NAME_VARIABLE || !parser_accept(p, '[')) return 0;
    uint64_t element = parser_constant(p, TY_U64);
    parser_expect(p, ']');
    return element * name.count;
}

static Operand offset_by(Parser *p, Operand base, Type type, uint64_t offset) {
    return offset ? BUILD(&p->build, typed(OP_ADD, type), base, immediate(truncate_bits(offset, type_bits(type))))
                  : base;
}

/* source := constant | '!'? register | special | symbol ('[' N ']')? ('+' N)? */
Operand parse_source(Parser *p, Type type) {
    bool negated = parser_accept(p, '!');
    Operand value;
    Name name = {0};
    if (p->token.kind != TOKEN_NAME) {
        value = immediate(parser_constant(p, type));
    } else if (parser_find(p, p->token, p->scope, &name)) {
        parser_take(p);
        value = parser_value_of(p, name);
        uint64_t start = parse_subscript(p, name);
        if (name.kind == NAME_VARIABLE) value = offset_by(p, value, TY_U64, start + parse_offset(p, NULL));
    } else {
        value = parse_special(p, parser_take(p));
    }
    return negated ? BUILD(&p->build, typed(OP_NOT, TY_PRED), value) : value;
}

/* results := register | '_' | '{' results,* '}' | register '|' register */
static void parse_results(Parser *p, Inst *inst) {
    bool is_list = parser_accept(p, '{');
    do {
        Token token = parser_expect_token(p, TOKEN_NAME, _("a register"));
        Name name = {0};
        if (!token_is(token, "_") && !(parser_find(p, token, p->scope, &name) && name.kind == NAME_REGISTER))
            parser_fail(p, _("`%.*s` is no register"), (int)token.length, token.text);
        inst_add_result(p->build.module, inst, name.index);
    } while (parser_accept(p, is_list ? ',' : '|'));
    if (is_list) parser_expect(p, '}');
}

/* sources := (source | '{' source,* '}'),* */
static void parse_sources(Parser *p, Inst *inst, unsigned first) {
    do {
        bool is_list = parser_accept(p, '{');
        do {
            Type type = inst_source_type(inst, first + inst->source_count);
            inst_add_source(p->build.module, inst, parse_source(p, type ? type : TY_U64));
        } while (is_list && parser_accept(p, ','));
        if (is_list) parser_expect(p, '}');
    } while (parser_accept(p, ','));
}

static Operand generic_address(Parser *p, Inst *access, Operand base, uint64_t offset) {
    bool is_narrow = base.reg && type_bits(p->build.function->registers.items[base.reg]) == 32;
    Operand address = offset_by(p, base, is_narrow ? TY_U32 : TY_U64, offset);
    if (is_narrow) address = BUILD(&p->build, ((Inst){.op = OP_CVT, .type = TY_U64, .source_type = TY_U32}), address);
    if (access->spaces == SPACE_CONST) access->spaces = SPACE_GLOBAL;
    if (!(access->spaces & (SPACE_SHARED | SPACE_LOCAL))) return address;
    return BUILD(&p->build, ((Inst){.op = OP_CVTA, .type = TY_U64, .spaces = access->spaces}), address);
}

static void load_arguments(Parser *p, const Inst *load, const Variable *parameter, uint64_t offset) {
    if (offset > parameter->size || offset + access_bytes(load) > parameter->size)
        parser_fail(p, _("this load is outside its parameter"));
    build_arguments(&p->build, load, parameter->offset + (uint32_t)offset);
}

/* access := (results ',')? ('[' (register | symbol | N) ('+' N)? ']' | symbol '[' N ']') (',' sources)? */
static void parse_access(Parser *p, Spelling *s) {
    Inst *inst = &s->inst;
    if (s->has_result) parse_results(p, inst);
    if (s->has_result) parser_expect(p, ',');
    bool is_element = p->token.kind == TOKEN_NAME;
    if (!is_element) parser_expect(p, '[');
    Name name = {0};
    bool is_named = p->token.kind == TOKEN_NAME;
    if (is_named && !parser_find(p, p->token, p->scope, &name))
        parser_fail(p, _("`%.*s` is not declared"), (int)p->token.length, p->token.text);
    if (is_named) parser_take(p);
    Operand index = {0};
    if (is_element && (name.kind != NAME_VARIABLE || !token_is(p->token, "["))) parser_expect(p, '[');
    uint64_t offset = is_element ? parse_subscript(p, name)
                      : is_named ? parse_offset(p, &index)
                                 : parser_constant(p, TY_U64);
    if (!is_element) parser_expect(p, ']');
    inst_add_source(p->build.module, inst, immediate(0));
    if (parser_accept(p, ',')) parse_sources(p, inst, 0);
    if (access_elements(inst) != s->elements) parser_fail(p, _("`%s` needs %u values"), inst->text, s->elements);
    if (p->failed) return;

    const Variable *variable = name.kind == NAME_VARIABLE ? &p->build.module->variables.items[name.index] : NULL;
    if (variable && variable->space == SPACE_PARAM && inst->op == OP_LD) {
        load_arguments(p, inst, variable, offset);
        return;
    }
    if (inst->spaces == SPACE_PARAM && is_named && name.kind == NAME_REGISTER && name.text && *name.text != '%') {
        if (offset || s->elements > 1) parser_fail(p, _("heddle does not support a part of a scalar parameter"));
        if (inst->op == OP_LD)
            build_move(&p->build, inst->type, inst->results[0], from_reg(name.index));
        else
            build_move(&p->build, inst->type, name.index, inst->sources[inst->source_count - 1]);
        return;
    }
    if (variable)
        inst->spaces = variable->space;
    else if (inst->spaces == SPACE_PARAM && !p->build.function->is_kernel)
        inst->spaces = SPACE_LOCAL;
    inst->is_read_only = inst->op == OP_LD && (p->read_only_block == p->block + 1 || strstr(inst->text, ".nc"));
    inst->sources[0] = generic_address(p, inst, is_named ? parser_value_of(p, name) : immediate(0), offset);
    if (index.reg) inst->sources[0] = BUILD(&p->build, typed(OP_ADD, TY_U64), inst->sources[0], index);
    VEC_ADD(*p->build.insts, *inst);
}

/* PTX puts a collective's mask last, and without `.sync` means the lanes that are there. */
static void parse_collective_sources(Parser *p, Spelling *s) {
    Inst *inst = &s->inst;
    parse_sources(p, inst, inst->op != OP_SYNCWARP);
    if (!s->is_sync) inst_add_source(p->build.module, inst, build_indexed(p, OP_ACTIVEMASK, TY_B32, 0));
    Operand mask = inst->sources[inst->source_count - 1];
    memmove(inst->sources + 1, inst->sources, (inst->source_count - 1) * sizeof mask);
    inst->sources[0] = mask;
}

static void complete_barrier(Parser *p, Inst *barrier) {
    barrier->index = p->calls;
    if (barrier->source_count != 1 + barrier->result_count) return;
    inst_add_source(p->build.module, barrier, barrier->sources[barrier->source_count - 1]);
    barrier->sources[1] = immediate(0);
}

static void recognise_packing(Inst *move) {
    unsigned parts = MAX(move->result_count, move->source_count);
    if (parts == 1) return;
    Type whole = type_of_bits(type_bits(move->type)), part = type_of_bits(type_bits(move->type) / parts);
    move->op = move->result_count > 1 ? OP_UNPACK : OP_PACK;
    move->type = move->op == OP_PACK ? whole : part;
    move->source_type = move->op == OP_PACK ? part : whole;
}

static void parse_computation(Parser *p, Spelling *s) {
    Inst *inst = &s->inst;
    if (s->has_result) parse_results(p, inst);
    if (s->has_result ? parser_accept(p, ',') : !token_is(p->token, ";")) {
        if (inst_is(inst, COLLECTIVE))
            parse_collective_sources(p, s);
        else
            parse_sources(p, inst, 0);
    }
    if (s->carry_in) inst_add_source(p->build.module, inst, from_reg(CARRY));
    if (s->carry_out) inst_add_result(p->build.module, inst, CARRY);
    if (inst->op == OP_MOV) recognise_packing(inst);
    if (inst->op == OP_BARRIER) complete_barrier(p, inst);
    if (inst_is(inst, ENDS_BLOCK))
        parser_end_block(p, *inst);
    else
        VEC_ADD(*p->build.insts, *inst);
}

static void end_block_with_jump(Parser *p, Token label) {
    VEC_ADD(p->jumps, (PendingJump){label, p->scope, p->block});
    p->build.function->blocks.items[p->block].next_count = 1;
    parser_end_block(p, (Inst){.op = OP_JUMP});
}

/* Ends the block with a branch to the new one, and returns it for `rejoin`. */
static uint32_t start_if(Parser *p, Operand condition) {
    Inst branch = inst_new(p->build.module, OP_BRANCH, TY_NONE, 0, 1);
    branch.sources[0] = condition;
    uint32_t test = p->block;
    parser_end_block(p, branch);
    p->build.function->blocks.items[test].next[0] = p->block;
    return test;
}

static void rejoin(Parser *p, uint32_t test) {
    uint32_t after = function_new_block(p->build.function);
    build_jump(&p->build, p->block, after);
    parser_enter_block(p, after);
    p->build.function->blocks.items[test].next[1] = after;
    p->build.function->blocks.items[test].next_count = 2;
}

/* targets := label,* ';' */
void parse_branch_targets(Parser *p) {
    p->branch_targets.count = 0;
    do VEC_ADD(p->branch_targets, parser_expect_token(p, TOKEN_NAME, _("a label")));
    while (parser_accept(p, ','));
    parser_expect(p, ';');
}

/* Compilers list the targets just before. */
static void parse_indexed_branch(Parser *p) {
    Operand index = parse_source(p, TY_U32);
    parser_expect(p, ',');
    parser_expect_token(p, TOKEN_NAME, _("a label"));
    for (size_t i = 0; i < p->branch_targets.count; i++) {
        uint32_t test = start_if(p, build_compare(&p->build, MODE_EQ, TY_U32, index, immediate(i)));
        end_block_with_jump(p, p->branch_targets.items[i]);
        rejoin(p, test);
    }
    if (!p->branch_targets.count) parser_fail(p, _("expected %s, but the text ends"), "`.branchtargets`");
    p->branch_targets.count = 0;
    parser_end_block(p, (Inst){.op = OP_RETURN});
}

void parse_operands(Parser *p, Spelling *s) { (inst_is(&s->inst, ACCESS) ? parse_access : parse_computation)(p, s); }

/* An instruction with a familiar name may still have a form that the IR lacks. */
static void parse_or_keep(Parser *p, Spelling *s, Token name, Bookmark after_name) {
    Insts *insts = p->build.insts;
    size_t before = insts->count;
    bool is_known = s->inst.op != OP_UNKNOWN;
    if (is_known) parse_operands(p, s);
    is_known &= token_is(p->token, ";");
    for (size_t i = before; i < insts->count && is_known; i++)
        is_known = inst_is_valid(p->build.function, &insts->items[i]);
    if (is_known) return;
    insts->count = before;
    parser_go_back(p, after_name);
    parse_opaque(p, name, s->inst.named_spaces);
}

static void parse_unpredicated(Parser *p, Token name) {
    if (name.kind == TOKEN_END) parser_fail(p, _("expected `}`, but the text ends"));
    if (name.kind != TOKEN_NAME) parser_fail(p, _("expected an instruction, not `%.*s`"), (int)name.length, name.text);
    Bookmark after_name = parser_bookmark(p);
    Spelling s = parse_spelling(p, name);
    if (token_is(name, "brx")) {
        parse_indexed_branch(p);
    } else if (!p->failed && !inst_is(&s.inst, ENDS_BLOCK) && s.inst.op != OP_CALL) {
        parse_or_keep(p, &s, name, after_name);
    } else if (s.inst.op == OP_JUMP) {
        end_block_with_jump(p, parser_expect_token(p, TOKEN_NAME, _("a label")));
    } else if (s.inst.op == OP_CALL) {
        parse_call(p);
    } else {
        parse_operands(p, &s);
    }
    parser_expect(p, ';');
}

/* instruction := ('@' '!'? register)? name modifier* operands ';' */
void parse_instruction(Parser *p, Token first) {
    if (!token_is(first, "@")) {
        parse_unpredicated(p, first);
        return;
    }
    Bookmark start = parser_bookmark(p);
    parser_accept(p, '!');
    Token guard = p->token;
    if (guard.kind == TOKEN_NAME && !parser_find(p, guard, p->scope, &(Name){0}))
        parser_fail(p, _("`%.*s` is no register"), (int)guard.length, guard.text);
    if (p->failed) return;
    parser_go_back(p, start);
    uint32_t test = start_if(p, parse_source(p, TY_PRED));
    parse_unpredicated(p, parser_take(p));
    rejoin(p, test);
}
