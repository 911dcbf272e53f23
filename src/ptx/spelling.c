/* spelling.c - what an instruction's name and modifiers mean. */
#include "ptx/parser.h"

#include <string.h>

static const struct {
    const char *name;
    unsigned mods;
    Rounding rounding;
} modifiers[] = {
    {"ftz", MOD_FTZ, 0},
    {"sat", MOD_SAT, 0},
    {"approx", MOD_APPROX, 0},
    {"clamp", MOD_CLAMP, 0},
    {"NaN", MOD_KEEP_NAN, 0},
    {"volatile", MOD_VOLATILE, 0},
    {"cv", MOD_VOLATILE, 0},
    {"relaxed", MOD_ATOMIC, 0},
    {"acquire", MOD_ATOMIC | MOD_ACQUIRE, 0},
    {"release", MOD_ATOMIC | MOD_RELEASE, 0},
    {"acq_rel", MOD_ATOMIC | MOD_ACQUIRE | MOD_RELEASE, 0},
    {"cta", MOD_BLOCK_SCOPE, 0},
    {"sys", MOD_SYSTEM_SCOPE, 0},
    {"wave", MOD_WAVE, 0}, /* these four are heddle's own */
    {"tile", MOD_TILE, 0},
    {"heddle::async", MOD_ASYNC, 0},
    {"heddle::mbarrier", MOD_MBARRIER, 0},
    {"rn", 0, ROUND_NEAREST},
    {"rz", 0, ROUND_ZERO},
    {"rm", 0, ROUND_DOWN},
    {"rp", 0, ROUND_UP},
    {"rni", MOD_INTEGRAL, ROUND_NEAREST},
    {"rzi", MOD_INTEGRAL, ROUND_ZERO},
    {"rmi", MOD_INTEGRAL, ROUND_DOWN},
    {"rpi", MOD_INTEGRAL, ROUND_UP},
};

/* Defaults, and hints about caches, which change no result. */
static const char without_effect[] =
    "gpu gl cluster mmio sc weak full wrap aligned red ca cg cs lu wb wt nc L1 L2 L1::evict_normal L1::evict_unchanged "
    "L1::evict_first L1::evict_last L1::no_allocate L2::64B L2::128B L2::256B L2::evict_normal L2::evict_last";

static const struct {
    const char *name;
    Op op;
    const char *math;
} aliases[] = {
    {"addc", OP_ADD, NULL},  {"subc", OP_SUB, NULL},        {"madc", OP_MAD, NULL},    {"ldu", OP_LD, NULL},
    {"red", OP_ATOM, NULL},  {"membar", OP_FENCE, NULL},    {"exit", OP_RETURN, NULL}, {"brkpt", OP_TRAP, NULL},
    {"bra", OP_JUMP, NULL},  {"barrier", OP_BARRIER, NULL}, {"call", OP_CALL, NULL},   {"sin", OP_MATH, "sin"},
    {"cos", OP_MATH, "cos"}, {"lg2", OP_MATH, "log2"},      {"ex2", OP_MATH, "exp2"},  {"tanh", OP_MATH, "tanh"},
};

static void read_name(Spelling *s, Token name) {
    for (Op op = 0; op < OP_COUNT; op++)
        if (token_is(name, op_info[op].spelling)) s->inst.op = op;
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        if (!token_is(name, aliases[i].name)) continue;
        const char *math = aliases[i].math;
        s->inst.op = aliases[i].op;
        if (math) s->inst.index = (uint32_t)math_function_find(math, (unsigned)strlen(math));
    }
    s->carry_in = token_is(name, "addc") || token_is(name, "subc") || token_is(name, "madc");
    if (token_is(name, "exit")) s->inst.mods = MOD_EXIT;
    s->has_result = *op_info[s->inst.op].results && !token_is(name, "red");
}

static bool read_common_modifier(Inst *inst, Token word) {
    for (size_t i = 0; i < COUNT_OF(modifiers); i++) {
        if (!token_is(word, modifiers[i].name)) continue;
        inst->mods |= modifiers[i].mods;
        if (modifiers[i].rounding) inst->rounding = modifiers[i].rounding;
        return true;
    }
    for (Mode mode = MODE_EQ; mode < MODE_COUNT; mode++) {
        if (!token_is(word, mode_name(mode))) continue;
        *(inst->mode ? &inst->combine : &inst->mode) = mode;
        return true;
    }
    return is_listed(word.text, without_effect);
}

static bool read_modifier(Spelling *s, Token word) {
    Inst *inst = &s->inst;
    Token space = {
        .kind = word.kind, .text = word.text, .length = MIN(word.length, (uint32_t)strcspn(word.text, ":. \t"))};
    inst->named_spaces |= token_space(space); /* even if the IR lacks this part of it, as with `shared::cluster` */
    if (token_type(word) && inst->source_type) return false;
    if (token_type(word))
        *(inst->type ? &inst->source_type : &inst->type) = token_type(word);
    else if (token_space(word))
        inst->spaces = token_space(word);
    else if (token_is(word, "v2") || token_is(word, "v4"))
        s->elements = (unsigned)(word.text[1] - '0');
    else if (token_is(word, "cc"))
        s->carry_out = true;
    else if (token_is(word, "sync"))
        s->is_sync = true;
    else if (token_is(word, "warp") && inst->op == OP_BARRIER)
        inst->op = OP_SYNCWARP;
    else
        return read_common_modifier(inst, word);
    return true;
}

Spelling parse_spelling(Parser *p, Token name) {
    Spelling s = {.elements = 1, .inst.place = p->build.place};
    read_name(&s, name);
    bool known = true;
    const char *end = name.text + name.length;
    while (p->token.kind == TOKEN_DIRECTIVE) {
        end = p->token.text + p->token.length;
        known &= read_modifier(&s, parser_take(p));
    }
    Inst *inst = &s.inst;
    if (inst->op == OP_MAD && type_is(inst->type, T_FLOAT)) inst->op = OP_FMA;
    if (inst->op == OP_SYNCWARP || (inst->op == OP_BARRIER && !inst->type)) s.has_result = false;
    if (inst->op == OP_BARRIER && !s.has_result && p->token.kind == TOKEN_NAME) known = false; /* chosen at run time */
    if (inst->op == OP_BARRIER && starts_with(name.text, "barrier.cluster")) known = false;
    if (inst->op == OP_ATOM && s.elements > 1) known = false;
    if (inst->op != OP_CVT && type_is(inst->source_type, T_HALF)) known = false;
    if (inst->mods & MOD_WAVE && !inst_is(inst, COLLECTIVE)) known = false;
    if (!known || !type_is(inst->type, op_info[inst->op].types) || (s.elements > 1 && !inst_is(inst, ACCESS)))
        inst->op = OP_UNKNOWN;
    inst->text = arena_strndup(&p->build.module->code, name.text, (size_t)(end - name.text));
    return s;
}
