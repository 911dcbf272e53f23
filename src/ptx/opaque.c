/* opaque.c - reads an instruction without knowing it: its registers become operands, and the rest stays text. */
#include "ir/opaque.h"

#include "ptx/parser.h"

#include <string.h>

typedef struct {
    const char *begin, *end;
    Operand value;
    bool is_first, is_address;
} Mention;
typedef VEC(Mention) Mentions;

static Mentions read_operands(Parser *p) {
    Mentions mentions = {0};
    bool is_first = true, in_list = false, in_brackets = false;
    while (p->token.kind != TOKEN_END && !token_is(p->token, ";")) {
        Token token = parser_take(p);
        Name name = {0};
        if (token.kind == TOKEN_NAME && parser_find(p, token, p->scope, &name))
            VEC_ADD(mentions,
                    (Mention){token.text, token.text + token.length, parser_value_of(p, name),
                              is_first && !in_brackets && name.kind == NAME_REGISTER, in_brackets && !in_list});
        if (token.kind != TOKEN_SYMBOL) continue;
        if (*token.text == '#') parser_fail(p, _("expected an instruction, not `%.*s`"), (int)token.length, token.text);
        in_list = *token.text == '{' || (in_list && *token.text != '}');
        in_brackets = *token.text == '[' || (in_brackets && *token.text != ']');
        is_first &= *token.text != ',' || in_list;
    }
    return mentions;
}

void parse_opaque(Parser *p, Token name) {
    Module *module = p->build.module;
    Inst inst = {.op = OP_OPAQUE, .place = p->build.place};
    const char *rest = name.text + name.length;
    for (; p->token.kind == TOKEN_DIRECTIVE; parser_take(p)) rest = p->token.text + p->token.length;
    Text text = {0};
    text_printf(&text, "%.*s ", (int)(rest - name.text), name.text);
    if (strstr(text.data, ".param") && !starts_with(text.data, "isspacep") && !p->build.function->is_kernel)
        parser_fail(p, _("heddle does not support a part of a scalar parameter"));
    bool only_assigns = opaque_only_assigns(text.data);
    rest += strspn(rest, " \t");
    Mentions mentions = read_operands(p);
    FOR_EACH (mention, mentions)
        if (mention->is_first) inst_add_result(module, &inst, mention->value.reg);
    unsigned results = 0;
    FOR_EACH (mention, mentions) {
        text_printf(&text, "%.*s#%u", (int)(mention->begin - rest), rest,
                    mention->is_first ? results++ : inst.result_count + inst.source_count);
        rest = mention->end;
        if (mention->is_address && inst.source_count < 32) inst.index |= 1U << inst.source_count;
        if (!mention->is_first || !only_assigns) inst_add_source(module, &inst, mention->value);
    }
    if (!p->failed) text_append(&text, rest, (size_t)(p->token.text - rest));
    inst.text = arena_strndup(&module->arena, text.data, text.length);
    VEC_ADD(*p->build.insts, inst);
    text_free(&text);
    VEC_FREE(mentions);
}
