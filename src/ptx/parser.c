#include "ptx/parser.h"

#include <string.h>

enum { MAX_COUNT = 1 << 30 };

Parser *parser_new(Module *module, Text *error) {
    Parser *p = xcalloc(1, sizeof *p);
    p->build.module = module;
    p->error = error;
    VEC_ADD(p->scope_parents, 0);
    return p;
}

void parser_free(Parser *p) {
    VEC_FREE(p->scope_parents);
    VEC_FREE(p->jumps);
    VEC_FREE(p->branch_targets);
    VEC_FREE(p->places);
    free(p->users_files);
    free(p);
}

void parser_open_scope(Parser *p) {
    VEC_ADD(p->scope_parents, p->scope);
    p->scope = (uint32_t)p->scope_parents.count - 1;
}

void parser_fail(Parser *p, const char *format, ...) {
    if (p->failed) return;
    module_error(p->build.module, p->build.place, p->error, _("line %u of the PTX: "), p->token.line);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(p->error, format, arguments);
    va_end(arguments);
    p->failed = true;
    p->lexer.rest = "";
    p->token = lexer_next(&p->lexer);
}

Bookmark parser_bookmark(const Parser *p) { return (Bookmark){p->lexer, p->token, p->error->length}; }

void parser_go_back(Parser *p, Bookmark to) {
    p->lexer = to.lexer;
    p->token = to.token;
    p->failed = false;
    p->error->length = to.error_length;
    if (p->error->data) p->error->data[to.error_length] = '\0';
}

Token parser_take(Parser *p) {
    Token taken = p->token;
    p->token = lexer_next(&p->lexer);
    return taken;
}

bool parser_accept(Parser *p, char symbol) {
    if (p->token.kind != TOKEN_SYMBOL || p->token.text[0] != symbol) return false;
    parser_take(p);
    return true;
}

bool parser_accept_directive(Parser *p, const char *name) {
    if (p->token.kind != TOKEN_DIRECTIVE || !token_is(p->token, name)) return false;
    parser_take(p);
    return true;
}

static void fail_expecting(Parser *p, const char *what) {
    if (p->token.kind == TOKEN_END) parser_fail(p, _("expected %s, but the text ends"), what);
    parser_fail(p, _("expected %s, not `%.*s`"), what, (int)MIN(p->token.length, 60), p->token.text);
}

void parser_expect(Parser *p, char symbol) {
    if (!parser_accept(p, symbol)) fail_expecting(p, (char[]){'`', symbol, '`', '\0'});
}

Token parser_expect_token(Parser *p, TokenKind kind, const char *what) {
    if (p->token.kind != kind) fail_expecting(p, what);
    return parser_take(p);
}

uint32_t parser_expect_count(Parser *p) {
    if (p->token.kind == TOKEN_INTEGER && p->token.bits > MAX_COUNT) parser_fail(p, _("this number is too large"));
    return (uint32_t)parser_expect_token(p, TOKEN_INTEGER, _("a number")).bits;
}

const char *parser_expect_string(Parser *p) {
    Token token = parser_expect_token(p, TOKEN_STRING, _("a string"));
    char *string = arena_strndup(&p->build.module->arena, token.text, token.length), *out = string;
    for (const char *in = string; *in; out++) {
        bool escaped = in[0] == '\\' && in[1];
        in += escaped;
        if (escaped && strspn(in, "01234567") >= 3) {
            *out = (char)((in[0] - '0') << 6 | (in[1] - '0') << 3 | (in[2] - '0'));
            in += 3;
        } else {
            *out = (char)(escaped && *in == 't' ? '\t' : escaped && *in == 'n' ? '\n' : *in);
            in++;
        }
    }
    *out = '\0';
    return string;
}

void parser_skip_line(Parser *p, uint32_t line) {
    while (p->token.kind != TOKEN_END && p->token.line == line) parser_take(p);
}

static uint64_t float_constant(Token number, bool negated, Type type) {
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)number.bits};
    union {
        uint64_t bits;
        double value;
    } wide = {number.bits};
    bool is_wide = type_bits(type) == 64;
    if (number.kind == TOKEN_INTEGER) wide.value = (double)number.bits;
    if (number.kind == TOKEN_FLOAT && is_wide) wide.value = narrow.value;
    if (number.kind != TOKEN_FLOAT && !is_wide) narrow.value = (float)wide.value;
    return is_wide ? wide.bits ^ (uint64_t)negated << 63 : narrow.bits ^ (uint32_t)negated << 31;
}

uint64_t parser_constant(Parser *p, Type type) {
    unsigned open = 0;
    while (parser_accept(p, '(')) open++;
    bool negated = parser_accept(p, '-'), inverted = parser_accept(p, '~');
    if (p->token.kind < TOKEN_INTEGER || p->token.kind > TOKEN_DOUBLE) fail_expecting(p, _("a number"));
    Token number = parser_take(p);
    for (; open; open--) parser_expect(p, ')');
    if (number.kind != TOKEN_INTEGER || type_is(type, T_FLOAT)) return float_constant(number, negated, type);
    uint64_t bits = inverted ? ~number.bits : number.bits;
    return type == TY_PRED ? bits != 0 : truncate_bits(negated ? -bits : bits, type_bits(type));
}

Type token_type(Token token) {
    for (Type type = TY_PRED; token.kind == TOKEN_DIRECTIVE && type < TYPE_COUNT; type++)
        if (token_is(token, type_name(type))) return type;
    return TY_NONE;
}

unsigned token_space(Token token) {
    static const struct {
        const char *name;
        unsigned space;
    } spaces[] = {{"global", SPACE_GLOBAL}, {"shared", SPACE_SHARED}, {"shared::cta", SPACE_SHARED},
                  {"local", SPACE_LOCAL},   {"const", SPACE_CONST},   {"param", SPACE_PARAM}};
    for (size_t i = 0; token.kind == TOKEN_DIRECTIVE && i < COUNT_OF(spaces); i++)
        if (token_is(token, spaces[i].name)) return spaces[i].space;
    return 0;
}

static uint32_t bucket_of(const char *text, uint32_t length, uint32_t scope) {
    uint32_t hash = scope;
    for (uint32_t i = 0; i < length; i++) hash = hash * 31 + (unsigned char)text[i];
    return hash % NAME_BUCKETS;
}

void parser_declare(Parser *p, Token name, NameKind kind, uint32_t index, uint32_t count) {
    Name **bucket = &p->names[bucket_of(name.text, name.length, p->scope)];
    Name *entry = arena_alloc(&p->build.module->code, 1, sizeof *entry);
    *entry = (Name){*bucket, name.text, name.length, p->scope, kind, index, count};
    *bucket = entry;
}

static const Name *find_exact(const Parser *p, const char *text, uint32_t length, uint32_t scope, bool range) {
    for (const Name *name = p->names[bucket_of(text, length, scope)]; name; name = name->next)
        if (name->scope == scope && name->length == length && (name->kind == NAME_REGISTER_RANGE) == range &&
            memcmp(name->text, text, length) == 0)
            return name;
    return NULL;
}

bool parser_find(const Parser *p, Token name, uint32_t scope, Name *found) {
    uint32_t stem = name.length;
    while (stem && name.text[stem - 1] >= '0' && name.text[stem - 1] <= '9') stem--;
    for (;; scope = p->scope_parents.items[scope]) {
        const Name *exact = find_exact(p, name.text, name.length, scope, false);
        if (exact) {
            *found = *exact;
            return true;
        }
        const Name *range = stem < name.length ? find_exact(p, name.text, stem, scope, true) : NULL;
        unsigned long number = range ? strtoul(name.text + stem, NULL, 10) : 0;
        if (range && number < range->count) {
            *found = (Name){.kind = NAME_REGISTER, .index = range->index + (uint32_t)number};
            return true;
        }
        if (!scope) return false;
    }
}

void parser_enter_block(Parser *p, uint32_t block) {
    p->block = block;
    p->build.insts = &p->build.function->blocks.items[block].insts;
}

void parser_end_block(Parser *p, Inst end) {
    end.place = p->build.place;
    VEC_ADD(*p->build.insts, end);
    parser_enter_block(p, function_new_block(p->build.function));
}
