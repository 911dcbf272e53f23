/* declarations.c - parses what surrounds instructions: directives, variables, functions, scopes and labels. */
#include "ptx/parse.h"
#include "ptx/parser.h"

#include <string.h>

enum { MAX_REGISTERS = 1 << 22, MAX_FRAME_BYTES = 512 << 10, MAX_ALIGN = 1 << 16 };
enum { DEEPEST_SCOPE = 1024 }; /* each name is looked up through all of them */
#define MAX_VARIABLE_BYTES (1ULL << 40)

typedef struct {
    Token name;
    Type type;
    uint32_t align;
    uint64_t size;
    bool is_array;
} Declaration;

/* attributes := ('.align' N | '.v2' | '.v4' | '.ptr' | '.attribute' '(' … ')' | space | type)* */
static Declaration parse_attributes(Parser *p) {
    Declaration d = {0};
    uint32_t elements = 1;
    bool is_pointer = false;
    while (p->token.kind == TOKEN_DIRECTIVE) {
        Token word = parser_take(p);
        if (token_type(word)) {
            d.type = token_type(word);
        } else if (token_is(word, "align")) {
            uint32_t align = parser_expect_count(p);
            if (!is_pointer) d.align = align;
        } else if (token_is(word, "v2") || token_is(word, "v4")) {
            elements = (uint32_t)(word.text[1] - '0');
        } else if (token_is(word, "attribute")) {
            while (p->token.kind != TOKEN_END && !parser_accept(p, ')')) parser_take(p);
        } else if (token_is(word, "ptr") || token_space(word)) {
            is_pointer = true;
        } else if (token_is(word, "f16x2") || token_is(word, "bf16x2")) {
            d.type = TY_B32;
        } else if (token_is(word, "texref") || token_is(word, "surfref")) {
            d.type = TY_B64; /* it holds an object */
        } else {
            parser_fail(p, _("heddle does not support `.%.*s` in a declaration"), (int)word.length, word.text);
        }
    }
    if (!d.type) parser_fail(p, _("this declaration has no type"));
    d.size = (uint64_t)MAX(type_bytes(d.type), 1) * elements;
    d.is_array = elements > 1;
    if (!d.align) d.align = (uint32_t)d.size;
    if (d.align & (d.align - 1) || d.align > MAX_ALIGN) parser_fail(p, _("%u is no valid alignment"), d.align);
    return d;
}

/* declarator := name ('[' N? ']')* */
static Declaration parse_declarator(Parser *p, Declaration d) {
    d.name = parser_expect_token(p, TOKEN_NAME, _("a name"));
    while (parser_accept(p, '[')) {
        uint64_t count = p->token.kind == TOKEN_INTEGER ? parser_take(p).bits : 0;
        if (__builtin_mul_overflow(d.size, count, &d.size) || d.size > MAX_VARIABLE_BYTES)
            parser_fail(p, _("this array is too large"));
        d.is_array = true;
        parser_expect(p, ']');
    }
    return d;
}

/* address := name | 'generic' '(' name ')', then '+' N. Returns the bits that are known now. */
static uint64_t parse_initial_address(Parser *p, Variable *variable, Relocation part) {
    bool is_generic = token_is(p->token, "generic");
    if (is_generic) parser_take(p);
    if (is_generic) parser_expect(p, '(');
    Token token = parser_expect_token(p, TOKEN_NAME, _("a name"));
    if (is_generic) parser_expect(p, ')');
    if (parser_accept(p, '+') || token_is(p->token, "-")) part.addend = parser_constant(p, TY_U64);
    Name name = {0};
    if (!parser_find(p, token, 0, &name)) parser_fail(p, _("`%.*s` is not declared"), (int)token.length, token.text);
    if (p->failed) return 0;
    if (name.kind == NAME_FUNCTION) {
        p->build.module->functions.items[name.index].address_taken = true;
        return (FUNCTION_WINDOW + name.index) >> 8 * part.first_byte;
    }
    part.variable = name.index;
    VEC_ADD(variable->relocations, part);
    return 0;
}

/* value := constant | address | byte-mask '(' address ')' */
static void parse_initial_value(Parser *p, Variable *variable, Type type) {
    Relocation part = {.offset = variable->initial.count, .bytes = type_bytes(type)};
    uint64_t bits = 0;
    if (p->token.kind == TOKEN_NAME) {
        bits = parse_initial_address(p, variable, part);
    } else if (p->token.kind == TOKEN_INTEGER && p->token.bits && p->lexer.rest[0] == '(') {
        part.first_byte = (uint32_t)__builtin_ctzll(parser_take(p).bits) / 8;
        parser_expect(p, '(');
        bits = parse_initial_address(p, variable, part);
        parser_expect(p, ')');
    } else {
        bits = parser_constant(p, type);
    }
    for (unsigned i = 0; i < type_bytes(type); i++) VEC_ADD(variable->initial, (uint8_t)(bits >> 8 * i));
}

/* initialiser := value | '{' initialiser (',' initialiser)* '}' */
static void parse_initialiser(Parser *p, Variable *variable, Type type) {
    unsigned depth = 0;
    do {
        while (parser_accept(p, '{')) depth++;
        if (!token_is(p->token, "}")) parse_initial_value(p, variable, type);
        while (depth && parser_accept(p, '}')) depth--;
    } while (depth && parser_accept(p, ','));
    if (!variable->size) variable->size = variable->initial.count;
    if (depth || variable->initial.count > variable->size) parser_fail(p, _("this initialiser does not fit"));
}

static uint32_t declare_variable(Parser *p, Declaration d, unsigned space, bool is_extern) {
    Module *module = p->build.module;
    const char *symbol = arena_strndup(&module->arena, d.name.text, d.name.length);
    VEC_ADD(module->variables,
            (Variable){.symbol = symbol, .space = space, .size = d.size, .align = d.align, .is_extern = is_extern});
    uint32_t index = (uint32_t)module->variables.count - 1;
    parser_declare(p, d.name, NAME_VARIABLE, index, type_bytes(d.type));
    if (space != SPACE_LOCAL) return index;
    Function *function = p->build.function;
    uint64_t offset = function ? ROUND_UP((uint64_t)function->frame_bytes, MAX(d.align, 1)) : 0;
    if (!function) parser_fail(p, _("local memory belongs in a function"));
    if (offset + d.size > MAX_FRAME_BYTES) parser_fail(p, _("a thread may have at most 512 KiB of local memory"));
    if (!function || p->failed) return index;
    VEC_LAST(module->variables).offset = (uint32_t)offset;
    function->frame_bytes = (uint32_t)(offset + d.size);
    return index;
}

/* variables := attributes declarator ('=' initialiser)? (',' …)* ';' */
static void parse_variables(Parser *p, unsigned space, bool is_extern) {
    Declaration attributes = parse_attributes(p);
    do {
        Declaration d = parse_declarator(p, attributes);
        if (space == SPACE_PARAM && !d.is_array && p->build.function) {
            parser_declare(p, d.name, NAME_REGISTER, function_new_reg(p->build.function, d.type), 0);
            continue;
        }
        uint32_t index = declare_variable(p, d, space == SPACE_PARAM ? SPACE_LOCAL : space, is_extern);
        if (parser_accept(p, '=')) parse_initialiser(p, &p->build.module->variables.items[index], d.type);
    } while (parser_accept(p, ','));
    parser_expect(p, ';');
}

/* registers := attributes name ('<' N '>')? (',' …)* ';' */
static void parse_registers(Parser *p) {
    Declaration d = parse_attributes(p);
    if (d.is_array) parser_fail(p, _("heddle does not support vector registers"));
    do {
        Token name = parser_expect_token(p, TOKEN_NAME, _("a register's name"));
        bool is_range = parser_accept(p, '<');
        uint32_t count = is_range ? parser_expect_count(p) : 1;
        if (is_range) parser_expect(p, '>');
        if (p->build.function->registers.count + count > MAX_REGISTERS) parser_fail(p, _("too many registers"));
        if (p->failed) return;
        Reg first = function_new_reg(p->build.function, d.type);
        for (uint32_t i = 1; i < count; i++) function_new_reg(p->build.function, d.type);
        parser_declare(p, name, is_range ? NAME_REGISTER_RANGE : NAME_REGISTER, first, count);
    } while (parser_accept(p, ','));
    parser_expect(p, ';');
}

static void close_scope(Parser *p) { p->scope = p->scope_parents.items[p->scope]; }

/* An aggregate that a function returns becomes a first parameter: the address to put it at. */
static void declare_parameter(Parser *p, Declaration d, bool is_result) {
    Function *function = p->build.function;
    if (function->is_kernel) {
        if (d.size > MAX_FRAME_BYTES) parser_fail(p, _("this parameter is too large"));
        uint32_t offset = ROUND_UP(function->argument_bytes, MAX(d.align, 1));
        uint32_t variable = declare_variable(p, d, SPACE_PARAM, false);
        p->build.module->variables.items[variable].offset = offset;
        VEC_ADD(function->parameters, (Parameter){.offset = offset, .size = (uint32_t)d.size, .variable = variable});
        function->argument_bytes = offset + (uint32_t)d.size;
        return;
    }
    Reg reg = function_new_reg(function, d.is_array ? TY_U64 : d.type);
    parser_declare(p, d.name, d.is_array ? NAME_AGGREGATE : NAME_REGISTER, reg, 0);
    if (is_result && !d.is_array)
        function->result = reg;
    else
        VEC_ADD(function->parameters, (Parameter){.reg = reg});
}

/* parameters := ('(' (('.param' | '.reg') attributes declarator),* ')')? */
static void parse_parameters(Parser *p, bool is_result) {
    if (!parser_accept(p, '(') || parser_accept(p, ')')) return;
    do {
        if (!parser_accept_directive(p, "param") && !parser_accept_directive(p, "reg"))
            parser_fail(p, _("expected `.param`"));
        declare_parameter(p, parse_declarator(p, parse_attributes(p)), is_result);
    } while (parser_accept(p, ','));
    parser_expect(p, ')');
}

static void skip_statement(Parser *p) {
    while (p->token.kind != TOKEN_END && !parser_accept(p, ';')) parser_take(p);
}

static const char *text_up_to_token(Parser *p, const char *start) {
    const char *end = p->token.text - (p->token.kind == TOKEN_DIRECTIVE);
    return p->failed ? NULL : arena_strndup(&p->build.module->arena, start, (size_t)(end - start));
}

/* tuning := (directive N,*)* */
static void parse_tuning(Parser *p) {
    const char *start = p->token.kind == TOKEN_DIRECTIVE ? p->token.text - 1 : NULL;
    while (p->token.kind == TOKEN_DIRECTIVE) {
        Token word = parser_take(p);
        uint32_t counts[] = {1, 1, 1};
        for (size_t i = 0; p->token.kind == TOKEN_INTEGER; parser_accept(p, ','), i++)
            counts[MIN(i, COUNT_OF(counts) - 1)] *= parser_expect_count(p);
        Dim3 extent = {counts[0], counts[1], counts[2]};
        if (token_is(word, "maxntid") || token_is(word, "reqntid"))
            p->build.function->max_threads = (uint32_t)dim3_volume(extent);
        if (token_is(word, "reqnctapercluster")) p->build.function->cluster = extent;
        if (token_is(word, "pragma")) skip_statement(p);
    }
    if (start) p->build.function->tuning = text_up_to_token(p, start);
}

static void parse_body_directive(Parser *p) {
    bool is_extern = parser_accept_directive(p, "extern");
    Token word = parser_take(p);
    if (token_is(word, "reg")) {
        parse_registers(p);
    } else if (token_space(word)) {
        parse_variables(p, token_space(word), is_extern);
    } else if (token_is(word, "loc")) {
        parse_location(p, word.line);
    } else if (token_is(word, "branchtargets")) {
        parse_branch_targets(p);
    } else if (token_is(word, "pragma") || token_is(word, "callprototype") || token_is(word, "calltargets")) {
        skip_statement(p);
    } else {
        parser_fail(p, _("heddle does not support the directive `.%.*s`"), (int)word.length, word.text);
    }
}

static void start_label(Parser *p, Token name) {
    uint32_t block = function_new_block(p->build.function);
    build_jump(&p->build, p->block, block);
    parser_enter_block(p, block);
    parser_declare(p, name, NAME_LABEL, block, 0);
}

/* statement := label ':' | instruction */
void parse_statement(Parser *p) {
    Token first = parser_take(p);
    if (first.kind == TOKEN_NAME && parser_accept(p, ':'))
        start_label(p, first);
    else
        parse_instruction(p, first);
}

void resolve_jumps(Parser *p) {
    FOR_EACH (jump, p->jumps) {
        Name label = {0};
        if (parser_find(p, jump->label, jump->scope, &label) && label.kind == NAME_LABEL)
            p->build.function->blocks.items[jump->block].next[0] = label.index;
        else
            parser_fail(p, _("there is no label `%.*s`"), (int)jump->label.length, jump->label.text);
    }
    p->jumps.count = 0;
}

/* body := '{' (body | directive | statement | note)* '}' */
static void parse_body(Parser *p) {
    parser_expect(p, '{');
    parser_open_scope(p);
    parser_enter_block(p, function_new_block(p->build.function));
    for (unsigned depth = 1; depth && !p->failed;) {
        if (parser_accept(p, '{')) {
            if (++depth > DEEPEST_SCOPE) parser_fail(p, _("braces are nested more than %d deep"), DEEPEST_SCOPE);
            parser_open_scope(p);
        } else if (parser_accept(p, '}')) {
            depth--;
            close_scope(p);
        } else if (p->token.kind == TOKEN_DIRECTIVE) {
            parse_body_directive(p);
        } else if (p->token.kind == TOKEN_NOTE) {
            parse_note(p);
        } else if (!parser_accept(p, ';')) {
            parse_statement(p);
        }
    }
    VEC_ADD(*p->build.insts, (Inst){.op = OP_RETURN, .place = p->build.place});
    resolve_jumps(p);
}

static void parse_body_or_skip(Parser *p) {
    Bookmark start = parser_bookmark(p);
    if (p->failed) return;
    parse_body(p);
    if (!p->failed) return;
    const char *problem = p->error->data + start.error_length;
    p->build.function->problem = arena_strndup(&p->build.module->arena, problem, strlen(problem));
    parser_go_back(p, start);
    parser_expect(p, '{');
    for (unsigned depth = 1; depth && p->token.kind != TOKEN_END; parser_take(p))
        if (p->token.kind == TOKEN_SYMBOL) depth += (unsigned)(token_is(p->token, "{") - token_is(p->token, "}"));
}

/* Takes the place of an earlier declaration, so that calls of it stay right. */
static Function *register_function(Parser *p, Token name, Function *function) {
    Module *module = p->build.module;
    function->name = function->symbol = arena_strndup(&module->arena, name.text, name.length);
    Name earlier = {0};
    if (!parser_find(p, name, 0, &earlier) || earlier.kind != NAME_FUNCTION ||
        module->functions.items[earlier.index].is_defined) {
        uint32_t scope = p->scope;
        p->scope = 0;
        parser_declare(p, name, NAME_FUNCTION, (uint32_t)module->functions.count, 0);
        p->scope = scope;
        return VEC_PUSH(module->functions, *function);
    }
    Function *slot = &module->functions.items[earlier.index];
    function->address_taken = slot->address_taken;
    VEC_FREE(slot->registers);
    VEC_FREE(slot->parameters);
    VEC_FREE(slot->notes);
    *slot = *function;
    return slot;
}

/* function := parameters name parameters tuning (';' | body) */
static void parse_function(Parser *p, bool is_kernel) {
    Function heading = {.is_kernel = is_kernel};
    function_new_reg(&heading, TY_PRED); /* CARRY */
    p->build.function = &heading;
    parser_open_scope(p);
    parse_parameters(p, true);
    Token name = parser_expect_token(p, TOKEN_NAME, _("a function's name"));
    p->build.function = register_function(p, name, &heading);
    parse_parameters(p, false);
    parse_tuning(p);
    p->build.function->is_defined = !parser_accept(p, ';');
    if (p->build.function->is_defined) parse_body_or_skip(p);
    p->places.count = 0;
    p->scope = 0;
    p->build = (Builder){.module = p->build.module};
}

void parse_top_level(Parser *p) {
    if (p->token.kind == TOKEN_NOTE) {
        parse_note(p);
        return;
    }
    bool is_extern = parser_accept_directive(p, "extern");
    while (parser_accept_directive(p, "visible") || parser_accept_directive(p, "weak") ||
           parser_accept_directive(p, "common")) {
    }
    Token word = parser_expect_token(p, TOKEN_DIRECTIVE, _("a directive"));
    if (token_is(word, "entry") || token_is(word, "func")) {
        parse_function(p, token_is(word, "entry"));
    } else if (token_space(word)) {
        parse_variables(p, token_space(word), is_extern);
    } else if (token_is(word, "file")) {
        parse_file(p, word.line);
    } else if (token_is(word, "address_size")) {
        if (parser_expect_count(p) != 64) parser_fail(p, _("heddle supports only 64-bit addresses"));
    } else if (token_is(word, "version") || token_is(word, "target")) {
        const char *start = p->lexer.rest - p->token.length;
        do parser_take(p);
        while (parser_accept(p, ','));
        *(token_is(word, "version") ? &p->build.module->version : &p->build.module->target) =
            text_up_to_token(p, start);
    } else if (token_is(word, "section")) {
        while (p->token.kind != TOKEN_END && !parser_accept(p, '}')) parser_take(p);
    } else if (token_is(word, "pragma")) {
        skip_statement(p);
    } else {
        parser_fail(p, _("heddle does not support the directive `.%.*s`"), (int)word.length, word.text);
    }
}

Parser *parser_start(const char *text, Text *error) {
    Parser *p = parser_new(xcalloc(1, sizeof(Module)), error);
    p->lexer = (Lexer){text, 1};
    parser_take(p);
    return p;
}

Module *parser_finish(Parser *p) {
    Module *module = p->failed ? NULL : p->build.module;
    if (!module) module_free(p->build.module);
    parser_free(p);
    return module;
}

Module *ptx_parse(const char *text, Text *error) {
    Parser *p = parser_start(text, error);
    while (p->token.kind != TOKEN_END) parse_top_level(p);
    return parser_finish(p);
}
