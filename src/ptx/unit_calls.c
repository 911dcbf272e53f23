#include "ptx/unit_calls.h"

bool targets_hopper(const Module *module) { return module_architecture(module) >= 90; }

Operand unit_value(Compound *c, const char *text) {
    Builder *builder = &c->parser->build;
    const char *plus = strchr(text, '+');
    Operand value = compound_source(c, text, TY_U64);
    Type type = value.reg ? builder->function->registers.items[value.reg] : TY_U64;
    if (type == TY_PRED) return build_select(builder, TY_B64, value, immediate(1), immediate(0));
    unsigned bits = type_bits(type);
    Name name = {0};
    bool is_variable = parser_find(c->parser, lexer_next(&(Lexer){text, 0}), c->parser->scope, &name) &&
                       name.kind == NAME_VARIABLE; /* it has taken its offset already */
    type = bits == 64 ? TY_U64 : bits == 32 ? TY_U32 : TY_U16;
    if (plus && !is_variable)
        value = BUILD(builder, typed(OP_ADD, type), value,
                      immediate(truncate_bits(compound_source(c, plus + 1, TY_U64).bits, bits)));
    return bits == 64 ? value : BUILD(builder, ((Inst){.op = OP_CVT, .type = TY_U64, .source_type = type}), value);
}

Operand unit_operand(Compound *c, unsigned index) {
    bool is_there = compound_require(c, index < c->argument_count && c->arguments[index].count == 1);
    return is_there ? unit_value(c, c->arguments[index].items[0]) : immediate(0);
}

Operand unit_address(Compound *c, unsigned index, bool is_in_shared_space) {
    Operand address = unit_operand(c, index);
    if (!is_in_shared_space) return address;
    return BUILD(&c->parser->build, ((Inst){.op = OP_CVTA, .type = TY_U64, .spaces = SPACE_SHARED}), address);
}

Operand unit_pair(Compound *c, Operand low, Operand high) {
    low.bits = (uint32_t)low.bits;
    high.bits = (uint32_t)high.bits;
    return BUILD(&c->parser->build, ((Inst){.op = OP_PACK, .type = TY_B64, .source_type = TY_B32}), low, high);
}

Operand unit_call(Compound *c, UnitOperation operation, unsigned count, const Operand *operands) {
    if (!compound_require(c, targets_hopper(c->parser->build.module))) return immediate(0);
    Inst call = {.op = OP_SERVICE, .index = SERVICE_UNIT + operation, .spaces = SPACE_SHARED, .text = c->name};
    return build_inst(&c->parser->build, call, count, operands);
}

void unit_assign(Compound *c, Operand value) {
    Builder *builder = &c->parser->build;
    if (!compound_require(c, c->argument_count > 0) || strcmp(c->arguments[0].items[0], "_") == 0) return;
    Reg result = compound_result(c, c->arguments[0].items[0]);
    if (c->is_unknown) return;
    Type type = type_of_bits(type_bits(builder->function->registers.items[result]));
    if (type == TY_PRED) value = build_compare(builder, MODE_NE, TY_U64, value, immediate(0));
    build_move(builder, type, result, value);
}

bool unit_order_groups(Compound *c, GroupQueue queue) {
    const char *action = compound_choose(c, "commit_group wait_group");
    if (*action == 'c') UNIT_CALL(c, UNIT_COMMIT, immediate(queue));
    if (*action == 'w')
        UNIT_CALL(c, UNIT_WAIT, immediate(queue), unit_operand(c, 0),
                  immediate(queue == QUEUE_BULK_COPIES && compound_take(c, "read")));
    return *action;
}
