/* notes.c - reads the names and types that the front end leaves in comments; docs/ptx-notes.md has their form. */
#include "ir/hazards.h"
#include "ptx/parser.h"

#include <string.h>

static Element parse_element(Parser *p) {
    Element element = {.name = parser_expect_string(p)};
    element.size = parser_expect_count(p);
    Token density = parser_take(p);
    element.has_padding = token_is(density, "padded");
    for (size_t i = 0; i < COUNT_OF(element.rows) && p->token.line == density.line && p->token.kind == TOKEN_INTEGER;
         i++)
        element.rows[i] = parser_expect_count(p);
    if (!element.size) element.name = NULL;
    return element;
}

static Place parse_place(Parser *p) {
    Module *module = p->build.module;
    const char *path = parser_expect_string(p);
    uint32_t file = 0;
    while (file < module->files.count && !(module->files.items[file] && strcmp(module->files.items[file], path) == 0))
        file++;
    if (file == module->files.count) VEC_ADD(module->files, path);
    return (Place){.file = file, .line = parser_expect_count(p)};
}

static void parse_argument_note(Parser *p, Function *kernel) {
    uint32_t parameter = parser_expect_count(p);
    ArgumentNote note = {.offset = parser_expect_count(p), .size = sizeof(uint64_t)};
    note.name = parser_expect_string(p);
    Token kind = parser_take(p);
    note.is_pointer = token_is(kind, "pointer");
    note.is_signed = token_is(kind, "signed");
    if (note.is_pointer)
        note.element = parse_element(p);
    else
        note.size = parser_expect_count(p);
    note.is_restricted = token_is(p->token, "restrict");
    if (parameter >= kernel->parameters.count || note.size > sizeof(uint64_t)) return;
    Parameter slot = kernel->parameters.items[parameter];
    if (note.offset + note.size > slot.size) return;
    note.offset += slot.offset;
    VEC_ADD(kernel->notes, note);
}

static Variable parse_local(Parser *p) {
    Variable array = {.space = SPACE_LOCAL, .size = parser_expect_count(p)};
    array.name = parser_expect_string(p);
    array.place = (Place){.file = p->build.place.file, .line = parser_expect_count(p)};
    array.element = parse_element(p);
    return array;
}

static Inst *noted_copy(const Parser *p) {
    Inst *copy = p->build.insts && p->build.insts->count ? &VEC_LAST(*p->build.insts) : NULL;
    return copy && copy->op == OP_MOV ? copy : NULL;
}

static void parse_local_note(Parser *p) {
    Module *module = p->build.module;
    Variable array = parse_local(p);
    Inst *copy = noted_copy(p);
    if (!copy || type_bits(copy->type) != 64) return;
    copy->op = OP_LOCAL;
    copy->type = TY_U64;
    copy->index = (uint32_t)module->local_arrays.count;
    VEC_ADD(module->local_arrays, array);
}

/* The pieces of one variable follow each other, and share its entry. */
static void parse_unset_note(Parser *p) {
    Module *module = p->build.module;
    Variable variable = parse_local(p);
    variable.element.has_padding = token_is(parser_take(p), "record");
    Inst *copy = noted_copy(p);
    if (!copy || !type_is(copy->type, T_BITS)) return;
    const Inst *earlier = copy;
    while (earlier > p->build.insts->items && earlier->op != OP_UNSET) earlier--;
    if (earlier->op != OP_UNSET || earlier->index + 1 != module->local_arrays.count ||
        !same_declaration(&variable, &VEC_LAST(module->local_arrays)))
        VEC_ADD(module->local_arrays, variable);
    copy->op = OP_UNSET;
    copy->index = (uint32_t)module->local_arrays.count - 1;
}

/* The tests of one function share their ranges, which carry its symbol. */
static uint32_t add_range(Module *module, Variable range) {
    for (size_t i = module->variables.count; i--;) {
        const Variable *known = &module->variables.items[i];
        if (!known->is_index_range) continue;
        if (known->symbol != range.symbol) break;
        if (same_declaration(known, &range)) return (uint32_t)i;
    }
    VEC_ADD(module->variables, range);
    return (uint32_t)module->variables.count - 1;
}

static void parse_index_note(Parser *p, bool is_member) {
    Variable range = {.space = SPACE_PARAM, .size = is_member ? parser_expect_count(p) : 1, .is_index_range = true};
    range.name = parser_expect_string(p);
    if (!is_member) {
        range.returned_from = parser_expect_string(p);
        range.place = parse_place(p);
    }
    Inst *copy = noted_copy(p);
    if (!copy || type_bits(copy->type) != 64 || p->failed) return;
    range.symbol = p->build.function->symbol;
    copy->tests_index = true;
    copy->index = add_range(p->build.module, range);
}

/* Instruction selection may have folded the operation away, and then the value comes from another place. Else the
 * operation stands shortly before its note, so a long block need not be searched to its start. */
static void parse_hazard_note(Parser *p) {
    enum { FURTHEST_OPERATION = 512 };
    Token kind = parser_take(p);
    const char *word = arena_strndup(&p->build.module->arena, kind.text, kind.length);
    Type type = token_type(parser_take(p));
    Name name = {0};
    if (!p->build.insts || !parser_find(p, parser_take(p), p->scope, &name) || name.kind != NAME_REGISTER) return;
    Reg value = name.index;
    size_t count = p->build.insts->count, first = count - MIN(count, FURTHEST_OPERATION);
    for (size_t n = count; n-- > first && value;) {
        Inst *inst = &p->build.insts->items[n];
        if (inst->result_count != 1 || inst->results[0] != value) continue;
        value = inst->op == OP_MOV ? inst->sources[0].reg : 0;
        if (memcmp(&inst->place, &p->build.place, sizeof(Place)) == 0) mark_hazard(inst, word, type);
    }
}

/* A variable of a function may be declared in that function, whose scope has closed by now. */
static Variable *variable_named(const Module *module, Token symbol) {
    FOR_EACH (variable, module->variables)
        if (token_is(symbol, variable->symbol)) return variable;
    return NULL;
}

static void parse_symbol_note(Parser *p, Token topic) {
    Token symbol = parser_take(p);
    Name name = {0};
    bool is_function = parser_find(p, symbol, 0, &name) && name.kind == NAME_FUNCTION;
    Function *kernel = is_function ? &p->build.module->functions.items[name.index] : NULL;
    Variable *variable = token_is(topic, "variable") ? variable_named(p->build.module, symbol) : NULL;
    if (kernel && token_is(topic, "kernel")) {
        kernel->name = parser_expect_string(p);
        kernel->place = parse_place(p);
    } else if (kernel && token_is(topic, "language")) {
        if (token_is(p->token, "triton")) kernel->language = KERNEL_TRITON;
        if (token_is(p->token, "numba")) kernel->language = KERNEL_NUMBA;
    } else if (kernel && token_is(topic, "param")) {
        parse_argument_note(p, kernel);
    } else if (variable) {
        variable->name = parser_expect_string(p);
        variable->place = parse_place(p);
        variable->element = parse_element(p);
    }
}

void parse_note(Parser *p) {
    uint32_t line = parser_take(p).line;
    if (p->token.line != line) return;
    Token topic = parser_take(p);
    if (token_is(topic, "local"))
        parse_local_note(p);
    else if (token_is(topic, "unset"))
        parse_unset_note(p);
    else if (token_is(topic, "member") || token_is(topic, "returned"))
        parse_index_note(p, token_is(topic, "member"));
    else if (token_is(topic, "read_only"))
        p->read_only_block = token_is(p->token, "begin") ? p->block + 1 : 0;
    else if (token_is(topic, "hazard"))
        parse_hazard_note(p);
    else if (p->token.line == line)
        parse_symbol_note(p, topic);
    parser_skip_line(p, line);
}
