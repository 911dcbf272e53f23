#include "ptx/excerpt.h"

#include "ptx/parser.h"

/* Stands for what was left out. Its numbers are a Passage's. */
#define OMISSION ".heddle_omitted"

static uint32_t owner_of_variable(const Outline *outline, const Module *module, Token symbol) {
    uint32_t index = 0;
    while (index < module->variables.count && !token_is(symbol, module->variables.items[index].symbol)) index++;
    FOR_EACH (passage, *outline)
        if (passage->variables > index) return passage->kernel;
    return 0;
}

static uint32_t owner_of_note(const Parser *p, const Outline *outline) {
    Lexer ahead = p->lexer;
    Token topic = lexer_next(&ahead), symbol = lexer_next(&ahead);
    if (token_is(topic, "variable")) return owner_of_variable(outline, p->build.module, symbol);
    Name name = {0};
    bool is_function = parser_find(p, symbol, 0, &name) && name.kind == NAME_FUNCTION;
    return is_function && p->build.module->functions.items[name.index].is_kernel ? name.index + 1 : 0;
}

static void parse_passage(Parser *p, const char *text, Outline *outline) {
    const Module *module = p->build.module;
    size_t functions = module->functions.count;
    uint32_t kernel = p->token.kind == TOKEN_NOTE ? owner_of_note(p, outline) : 0;
    parse_top_level(p);
    if (p->failed) return;
    if (module->functions.count > functions && VEC_LAST(module->functions).is_kernel &&
        VEC_LAST(module->functions).is_defined)
        kernel = (uint32_t)module->functions.count;
    VEC_ADD(*outline, (Passage){(size_t)(p->token.text - text) - (p->token.kind == TOKEN_DIRECTIVE), kernel,
                                p->token.line, (uint32_t)module->functions.count, (uint32_t)module->variables.count,
                                (uint32_t)module->local_arrays.count});
}

Module *ptx_parse_outlined(const char *text, Outline *outline, Text *error) {
    Parser *p = parser_start(text, error);
    while (p->token.kind != TOKEN_END) parse_passage(p, text, outline);
    /* Any kernel may be the one that takes a function's address, which makes it a target of the others' calls. */
    bool has_pointers = false;
    FOR_EACH (function, p->build.module->functions) has_pointers |= function->address_taken;
    FOR_EACH (passage, *outline) passage->kernel = has_pointers ? 0 : passage->kernel;
    return parser_finish(p);
}

void ptx_write_excerpt(const char *text, const Outline *outline, uint32_t kernel_index, Text *excerpt) {
    const Passage *omitted = NULL;
    size_t begin = 0;
    FOR_EACH (passage, *outline) {
        if (passage->kernel && passage->kernel != kernel_index + 1) {
            omitted = passage;
        } else {
            if (omitted)
                text_printf(excerpt, OMISSION " %u %u %u %u;", omitted->line, omitted->functions, omitted->variables,
                            omitted->local_arrays);
            text_append(excerpt, text + begin, passage->end - begin);
            omitted = NULL;
        }
        begin = passage->end;
    }
}

static void parse_omission(Parser *p) {
    Module *module = p->build.module;
    uint32_t line = parser_expect_count(p), functions = parser_expect_count(p), variables = parser_expect_count(p),
             local_arrays = parser_expect_count(p);
    p->lexer.line = line;
    parser_expect(p, ';');
    while (module->functions.count < functions) VEC_ADD(module->functions, (Function){.symbol = "", .name = ""});
    while (module->variables.count < variables) VEC_ADD(module->variables, (Variable){.symbol = ""});
    while (module->local_arrays.count < local_arrays) VEC_ADD(module->local_arrays, (Variable){0});
}

Module *ptx_parse_excerpt(const char *text, Text *error) {
    Parser *p = parser_start(text, error);
    while (p->token.kind != TOKEN_END) (parser_accept_directive(p, &OMISSION[1]) ? parse_omission : parse_top_level)(p);
    return parser_finish(p);
}
