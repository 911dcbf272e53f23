/* opaque.c - reads an instruction without knowing it: its registers become operands, and the rest stays text. */
#include "ptx/parse.h"
#include "ptx/parser.h"

#include <string.h>

enum { UPDATES = EFFECT_READS | EFFECT_WRITES, UNHEARD_OF = UPDATES | EFFECT_ORDERS };

/* The first row that fits counts. */
static const struct {
    const char *name;
    unsigned effects;
} families[] = {
    {"cp.async.bulk", UNHEARD_OF | EFFECT_ANYWHERE},
    {"cp.reduce.async", UNHEARD_OF | EFFECT_ANYWHERE},
    {"cp.async.mbarrier", UNHEARD_OF},
    {"cp.async.ca", UPDATES},
    {"cp.async.cg", UPDATES},
    {"cp.async.commit_group", 0},
    {"cp.async.wait_group", 0},
    {"cp.async.wait_all", 0},
    {"wmma.load", EFFECT_READS | EFFECT_JOINS_WARP},
    {"wmma.store", EFFECT_WRITES | EFFECT_JOINS_WARP},
    {"wmma.mma", EFFECT_JOINS_WARP},
    {"ldmatrix", EFFECT_READS | EFFECT_JOINS_WARP},
    {"stmatrix", EFFECT_WRITES | EFFECT_JOINS_WARP},
    {"mma", EFFECT_JOINS_WARP},
    {"movmatrix", EFFECT_JOINS_WARP},
    {"tex", EFFECT_READS | EFFECT_ANYWHERE},
    {"tld4", EFFECT_READS | EFFECT_ANYWHERE},
    {"suld", EFFECT_READS | EFFECT_ANYWHERE},
    {"sust", UPDATES | EFFECT_ANYWHERE},
    {"sured", UPDATES | EFFECT_ANYWHERE},
    {"ld", EFFECT_READS},
    {"st", EFFECT_WRITES},
    {"atom", UPDATES},
    {"red", UPDATES},
};

static const char computing[] =
    "abs add bmsk cvt ex2 fma fns getctarank isspacep lop3 max min mov mul neg prmt rcp set "
    "setp sub szext tanh createpolicy txq suq vabsdiff vabsdiff2 vabsdiff4 vadd vadd2 vadd4 "
    "vavrg2 vavrg4 vmad vmax vmax2 vmax4 vmin vmin2 vmin4 vset vset2 vset4 vshl vshr vsub "
    "vsub2 vsub4";
static const char hinting[] = "applypriority discard griddepcontrol nanosleep pmevent prefetch prefetchu setmaxnreg";

static size_t family_of(const char *text) {
    size_t i = 0;
    while (i < COUNT_OF(families) &&
           !(starts_with(text, families[i].name) && strchr(". ", text[strlen(families[i].name)])))
        i++;
    return i;
}

/* Of a name that heddle has never heard of, all is assumed. */
static uint8_t effects_of(const char *text) {
    static const char *const ordering[] = {".acquire", ".release", ".acq_rel", ".relaxed", ".volatile", "cluster"};
    size_t family = family_of(text);
    unsigned effects = family < COUNT_OF(families) ? families[family].effects : UNHEARD_OF;
    for (size_t i = 0; i < COUNT_OF(ordering); i++) effects |= strstr(text, ordering[i]) ? EFFECT_ORDERS : 0;
    if (!effects || is_listed(text, computing)) effects = EFFECT_ONLY_COMPUTES;
    if (is_listed(text, hinting)) effects = 0;
    if (strstr(text, ".sync")) effects |= EFFECT_CONVERGENT;
    return (uint8_t)(effects | (strstr(text, "%envreg") ? EFFECT_SYNCS_GRID : 0));
}

/* Arithmetic on 16-bit floats, or on pairs of them, and the rounding of floats to those. */
static void type_if_half(Inst *inst) {
    static const struct {
        const char *ending;
        Type type, source_type;
    } forms[] = {{".f16", TY_F16, TY_F16},       {".f16x2", TY_F16, TY_F16},      {".bf16", TY_BF16, TY_BF16},
                 {".bf16x2", TY_BF16, TY_BF16},  {".f16.f32", TY_F16, TY_F32},    {".f16x2.f32", TY_F16, TY_F32},
                 {".bf16.f32", TY_BF16, TY_F32}, {".bf16x2.f32", TY_BF16, TY_F32}};
    bool converts = is_listed(inst->text, "cvt");
    if (!converts && !is_listed(inst->text, "abs add ex2 fma max min mul neg sub tanh")) return;
    char *name = format_string("%.*s", (int)strcspn(inst->text, " "), inst->text);
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (ends_with(name, forms[i].ending) && converts == (forms[i].source_type == TY_F32) && inst->result_count == 1)
            inst->type = forms[i].type, inst->source_type = forms[i].source_type;
    free(name);
}

int ptx_family_length(const Inst *inst) {
    size_t family = family_of(inst->text);
    bool is_plain = family < COUNT_OF(families) && strlen(families[family].name) <= strlen("atom") &&
                    !(families[family].effects & EFFECT_ANYWHERE);
    if (is_plain) return (int)strcspn(inst->text, " "); /* only this form of it is unknown */
    return (int)(family < COUNT_OF(families) ? strlen(families[family].name) : strcspn(inst->text, ". "));
}

typedef struct {
    const char *begin, *end;
    Name name;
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
                    (Mention){token.text, token.text + token.length, name, parser_value_of(p, name),
                              is_first && !in_brackets && name.kind == NAME_REGISTER, in_brackets && !in_list});
        if (token.kind != TOKEN_SYMBOL) continue;
        if (*token.text == '#') parser_fail(p, _("expected an instruction, not `%.*s`"), (int)token.length, token.text);
        in_list = *token.text == '{' || (in_list && *token.text != '}');
        in_brackets = *token.text == '[' || (in_brackets && *token.text != ']');
        is_first &= *token.text != ',' || in_list;
    }
    return mentions;
}

static const Statement *keep_statement(Parser *p, Token first, Mentions mentions) {
    Arena *arena = &p->build.module->code;
    const char *text = arena_strndup(arena, first.text, (size_t)(p->token.text + p->token.length - first.text));
    Statement *statement = arena_alloc(arena, 1, sizeof *statement);
    statement->start = (Lexer){text, first.line};
    FOR_EACH (mention, mentions) {
        Name *name = arena_alloc(arena, 1, sizeof *name);
        *name = mention->name;
        name->text = text + (mention->begin - first.text);
        name->length = (uint32_t)(mention->end - mention->begin);
        name->next = statement->names;
        statement->names = name;
    }
    return statement;
}

void parse_opaque(Parser *p, Token name, uint8_t named_spaces) {
    Module *module = p->build.module;
    Inst inst = {.op = OP_OPAQUE, .place = p->build.place, .named_spaces = named_spaces};
    const char *rest = name.text + name.length;
    for (; p->token.kind == TOKEN_DIRECTIVE; parser_take(p)) rest = p->token.text + p->token.length;
    Text text = {0};
    text_printf(&text, "%.*s ", (int)(rest - name.text), name.text);
    if (named_spaces & SPACE_PARAM && !token_is(name, "isspacep") && !p->build.function->is_kernel)
        parser_fail(p, _("heddle does not support a part of a scalar parameter"));
    bool only_assigns =
        is_listed(text.data, computing) || family_of(text.data) < COUNT_OF(families); /* its first operand */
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
    inst.text = arena_strndup(&module->code, text.data, text.length);
    if (!p->failed) inst.statement = keep_statement(p, name, mentions);
    inst.effects = effects_of(inst.text);
    type_if_half(&inst);
    VEC_ADD(*p->build.insts, inst);
    text_free(&text);
    VEC_FREE(mentions);
}
