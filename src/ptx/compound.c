#include "ptx/compound.h"

#include "ptx/unit_calls.h"

#include <string.h>

bool compound_is(const Compound *c, const char *name) { return strcmp(c->name, name) == 0; }

const char *compound_choose(Compound *c, const char *choices) {
    for (size_t i = 0; i < MAX_WORDS; i++) {
        const char *word = c->words[i];
        if (!word || !is_listed(word, choices)) continue;
        c->words[i] = NULL;
        return word;
    }
    return "";
}

bool compound_take(Compound *c, const char *modifier) { return *compound_choose(c, modifier) != '\0'; }

bool compound_require(Compound *c, bool condition) {
    c->is_unknown |= !condition;
    return !c->is_unknown;
}

bool compound_number(const char *text, uint64_t *value) {
    Lexer lexer = {text, 0};
    Token token = lexer_next(&lexer);
    *value = token.bits;
    return token.kind == TOKEN_INTEGER && !*lexer.rest;
}

static void declare_temporaries(const Compound *c, const char *text) {
    static const char letters[] = "phrlfd";
    static const Type types[] = {TY_PRED, TY_B16, TY_B32, TY_B64, TY_F32, TY_F64};
    Parser *p = c->parser;
    Lexer lexer = {text, 0};
    for (Token token = lexer_next(&lexer); token.kind != TOKEN_END; token = lexer_next(&lexer)) {
        Name known = {0};
        if (token.kind != TOKEN_NAME || !starts_with(token.text, "%$") || parser_find(p, token, p->scope, &known))
            continue;
        const char *letter = strchr(letters, token.text[2 + strspn(token.text + 2, "0123456789")]);
        if (letter && *letter)
            parser_declare(p, token, NAME_REGISTER, function_new_reg(p->build.function, types[letter - letters]), 0);
    }
}

static void append_escaped(Text *format, const char *text) {
    for (const char *at = text; *at; at++) text_append(format, *at == '%' ? "%%" : at, *at == '%' ? 2 : 1);
}

__attribute__((format(printf, 2, 0))) static const char *filled(Compound *c, const char *format, va_list values) {
    Text named = {0};
    for (const char *at = format; *at; at++) {
        if (*at == '$') {
            text_printf(&named, "%%%%$%u", c->serial);
        } else if (*at == '#') {
            unsigned index = (unsigned)(*++at - '0');
            if (compound_require(c, index < c->argument_count && c->arguments[index].count == 1))
                append_escaped(&named, c->arguments[index].items[0]);
        } else {
            text_append(&named, at, 1);
        }
    }
    const char *kept = arena_vprintf(&c->parser->build.module->arena, text_string(&named), values);
    text_free(&named);
    declare_temporaries(c, kept);
    return kept;
}

const char *compound_text(Compound *c, const char *format, ...) {
    va_list values;
    va_start(values, format);
    const char *text = filled(c, format, values);
    va_end(values);
    return text;
}

static Bookmark enter_text(Parser *p, const char *text) {
    Bookmark outside = parser_bookmark(p);
    if (p->failed) return outside;
    p->lexer = (Lexer){text, p->token.line};
    parser_take(p);
    return outside;
}

void compound_emit(Compound *c, const char *format, ...) {
    va_list values;
    va_start(values, format);
    const char *text = filled(c, format, values);
    va_end(values);
    if (c->is_unknown) return;
    Bookmark outside = enter_text(c->parser, text);
    while (c->parser->token.kind != TOKEN_END) parse_statement(c->parser);
    if (!c->parser->failed) parser_go_back(c->parser, outside);
}

Operand compound_source(Compound *c, const char *text, Type type) {
    Bookmark outside = enter_text(c->parser, text);
    Operand value = parse_source(c->parser, type);
    if (!c->parser->failed) parser_go_back(c->parser, outside);
    return value;
}

Reg compound_result(Compound *c, const char *text) {
    Name name = {0};
    Token token = lexer_next(&(Lexer){text, 0});
    compound_require(c, parser_find(c->parser, token, c->parser->scope, &name) && name.kind == NAME_REGISTER);
    return name.index;
}

static bool ends_item(Token token) {
    return token.kind == TOKEN_END || (token.kind == TOKEN_SYMBOL && strchr(",|}];", *token.text));
}

static void read_item(Compound *c, Argument *argument) {
    Parser *p = c->parser;
    const char *start = p->token.text, *end = start;
    for (; !ends_item(p->token); parser_take(p)) end = p->token.text + p->token.length;
    if (compound_require(c, end != start && argument->count < MAX_ITEMS))
        argument->items[argument->count++] = arena_strndup(&p->build.module->code, start, (size_t)(end - start));
}

static void read_coordinates(Compound *c, Argument *argument) {
    bool is_list = parser_accept(c->parser, '{');
    do read_item(c, argument);
    while (is_list && parser_accept(c->parser, ','));
    compound_require(c, !is_list || parser_accept(c->parser, '}'));
}

/* arguments := (item ('|' item)? | '{' item,* '}' | '[' item (',' ('{' item,* '}' | item))? ']'),* */
static void read_arguments(Compound *c) {
    Parser *p = c->parser;
    if (token_is(p->token, ";")) return;
    do {
        if (!compound_require(c, c->argument_count < MAX_ARGUMENTS)) return;
        Argument *argument = &c->arguments[c->argument_count++];
        bool is_list = parser_accept(p, '{'), is_address = parser_accept(p, '[');
        do read_item(c, argument);
        while (parser_accept(p, is_list ? ',' : '|'));
        if (is_address && parser_accept(p, ',')) read_coordinates(c, argument);
        if (is_list || is_address) compound_require(c, parser_accept(p, is_list ? '}' : ']'));
    } while (parser_accept(p, ','));
}

/* Its name with the modifiers that are left. */
static Text take_spelling(Compound *c) {
    Text line = {0};
    text_printf(&line, "%s", c->name);
    for (size_t i = 0; i < MAX_WORDS; i++)
        if (c->words[i]) text_printf(&line, ".%s", c->words[i]);
    memset((void *)c->words, 0, sizeof c->words);
    return line;
}

/* An atomic on a vector is one on each element. */
static void split_atomic(Compound *c, unsigned count) {
    unsigned has_result = compound_is(c, "atom");
    const Argument *results = &c->arguments[0], *terms = &c->arguments[has_result + 1];
    Text spelling = take_spelling(c);
    unsigned bytes = strstr(spelling.data, ".f32") || strstr(spelling.data, "x2") ? 4 : 2;
    compound_require(c, c->argument_count == has_result + 2 && terms->count == count &&
                            (!has_result || results->count == count));
    for (unsigned i = 0; i < count && !c->is_unknown; i++)
        compound_emit(c, "%s %s%s [%s+%u], %s;", spelling.data, has_result ? results->items[i] : "",
                      has_result ? "," : "", c->arguments[has_result].items[0], i * bytes, terms->items[i]);
    text_free(&spelling);
}

/* Parses it again with only its first `count` operands. */
static void emit_again(Compound *c, unsigned count) {
    Text line = take_spelling(c);
    unsigned address = compound_is(c, "ld") || compound_is(c, "atom");
    for (unsigned i = 0; i < count; i++) {
        const Argument *argument = &c->arguments[i];
        text_printf(&line, "%s %c", i ? "," : "", i == address ? '[' : '{');
        for (unsigned n = 0; n < argument->count; n++) text_printf(&line, "%s%s", n ? ", " : "", argument->items[n]);
        text_printf(&line, "%c", i == address ? ']' : '}');
    }
    compound_emit(c, "%s;", text_string(&line));
    text_free(&line);
}

/* An address in the cluster's shared memory is one in the block's, but for its high bits. */
static bool narrow_cluster_space(Compound *c) {
    for (size_t i = 0; i < MAX_WORDS && targets_hopper(c->parser->build.module); i++) {
        if (!c->words[i] || strcmp(c->words[i], "shared::cluster") != 0) continue;
        c->words[i] = "shared";
        return true;
    }
    return false;
}

static void expand_space(Compound *c) {
    const char *to = compound_take(c, "to") ? ".to" : "";
    if (!compound_require(c, narrow_cluster_space(c) && compound_take(c, "shared"))) return;
    compound_emit(c, "%s%s.shared%s #0, #1;", c->name, to, compound_take(c, "u64") ? ".u64" : "");
}

static void expand_atomic(Compound *c) {
    const char *vector = targets_hopper(c->parser->build.module) ? compound_choose(c, "v2 v4 v8") : "";
    if (*vector)
        split_atomic(c, (unsigned)(vector[1] - '0'));
    else
        expand_half_atomic(c);
}

static void expand_access(Compound *c) {
    if (compound_take(c, "async"))
        expand_async_store(c);
    else if (compound_take(c, "L2::cache_hint")) /* a policy changes no result */
        emit_again(c, c->argument_count ? c->argument_count - 1 : 0);
    else if (narrow_cluster_space(c))
        emit_again(c, c->argument_count);
    else if (compound_require(c, compound_is(c, "atom") || compound_is(c, "red")))
        expand_atomic(c);
}

static void expand_policy(Compound *c) {
    memset((void *)c->words, 0, sizeof c->words);
    compound_emit(c, "mov.b64 #0, 0;");
}

/* heddle's headers reach the runtime through these. */
static void expand_service(Compound *c) {
    static const struct {
        const char *name;
        Service service;
        unsigned results, sources;
    } services[] = {{"cooperative", SERVICE_IS_COOPERATIVE, 1, 1},
                    {"launch", SERVICE_LAUNCH, 0, 3},
                    {"last_error", SERVICE_LAST_ERROR, 1, 1},
                    {"refuse", SERVICE_REFUSE, 0, 1}};
    for (size_t i = 0; i < COUNT_OF(services); i++) {
        unsigned results = services[i].results, sources = services[i].sources;
        if (c->argument_count != results + sources || !compound_take(c, services[i].name)) continue;
        Inst call = inst_new(c->parser->build.module, OP_SERVICE, TY_NONE, results, sources);
        call.index = services[i].service;
        call.place = c->parser->build.place;
        if (results) call.results[0] = compound_result(c, c->arguments[0].items[0]);
        for (unsigned n = 0; n < sources; n++)
            call.sources[n] = compound_source(c, c->arguments[results + n].items[0], TY_U64);
        VEC_ADD(*c->parser->build.insts, call);
        return;
    }
    c->is_unknown = true;
}

static const struct {
    const char *names;
    void (*expand)(Compound *c);
} families[] = {
    {"add sub mul fma neg abs min max ex2 tanh", expand_half_arithmetic},
    {"set setp", expand_half_comparison},
    {"cvt", expand_conversion},
    {"ld st atom red", expand_access},
    {"createpolicy", expand_policy},
    {"vadd vsub vabsdiff vmin vmax vshl vshr vset vadd2 vsub2 vavrg2 vabsdiff2 vmin2 vmax2 vset2 "
     "vadd4 vsub4 vavrg4 vabsdiff4 vmin4 vmax4 vset4",
     expand_video},
    {"prmt", expand_permutation},
    {"bmsk", expand_bit_mask},
    {"szext", expand_extension},
    {"fns", expand_nth_bit},
    {"cp", expand_async_copy},
    {"mbarrier", expand_mbarrier},
    {"bar barrier", expand_chosen_barrier},
    {"mma", expand_mma},
    {"ldmatrix stmatrix movmatrix", expand_matrix_move},
    {"wgmma", expand_wgmma},
    {"fence", expand_fence},
    {"elect setmaxnreg griddepcontrol", expand_thread_control},
    {"tensormap", expand_tensor_map},
    {"mov", expand_cluster_register},
    {"mapa getctarank", expand_cluster_address},
    {"cvta isspacep", expand_space},
    {"heddle", expand_service},
};

bool parse_compound(Parser *p, const char *spelling) {
    if (is_listed(spelling, "prefetch prefetchu nanosleep pmevent applypriority discard")) return true; /* hints */
    Compound c = {.parser = p, .serial = (unsigned)p->build.function->registers.count}; /* no operand's name has it */
    char *rest = arena_strndup(&p->build.module->code, spelling, strlen(spelling));
    c.name = strsep(&rest, ".");
    for (size_t i = 0; i < MAX_WORDS && rest; i++) c.words[i] = strsep(&rest, ".");
    size_t family = 0;
    while (family < COUNT_OF(families) && !is_listed(c.name, families[family].names)) family++;
    if (rest || family == COUNT_OF(families)) return false;
    read_arguments(&c);
    if (!c.is_unknown) families[family].expand(&c);
    for (size_t i = 0; i < MAX_WORDS; i++) compound_require(&c, !c.words[i]);
    return !c.is_unknown;
}
