/* expand.c - see expand_opaque. The blocks are built again in their order, which decides where lanes reconverge. An
 * expansion may hold further compound instructions, but only simpler ones, so the rounds end. */
#include "ptx/parse.h"
#include "ptx/unit_calls.h"

#include <string.h>

enum { MAX_RESIDENT_WARPS = 64 };

/* The special registers that the IR lacks and the CPU can supply. */
static void declare_specials(Parser *p, Lexer lexer) {
    for (Token token = lexer_next(&lexer); token.kind != TOKEN_END; token = lexer_next(&lexer)) {
        Operand value = {0};
        if (token_is(token, "%nwarpid")) value = BUILD(&p->build, typed(OP_MOV, TY_U32), immediate(MAX_RESIDENT_WARPS));
        if (token_is(token, "%clock_hi") || token_is(token, "%globaltimer_hi"))
            value = BUILD(&p->build, typed(OP_SHR, TY_U64), build_inst(&p->build, typed(OP_CLOCK, TY_U64), 0, NULL),
                          immediate(32));
        if (value.reg) parser_declare(p, token, NAME_REGISTER, value.reg, 0);
    }
}

static void expand(Parser *p, const Statement *statement) {
    p->scope = 0;
    parser_open_scope(p);
    for (const Name *name = statement->names; name; name = name->next)
        parser_declare(p, (Token){.text = name->text, .length = name->length}, name->kind, name->index, name->count);
    declare_specials(p, statement->start);
    p->lexer = statement->start;
    parser_take(p);
    Spelling s = parse_spelling(p, parser_take(p));
    if (targets_hopper(p->build.module) && names_cluster_register(statement->start)) s.inst.op = OP_UNKNOWN;
    if (s.inst.op != OP_UNKNOWN) {
        parse_operands(p, &s); /* to name what is wrong with them */
        parser_expect(p, ';');
    } else if (!parse_compound(p, s.inst.text)) {
        VEC_ADD(*p->build.insts, s.inst);
    }
    resolve_jumps(p);
}

/* The copy itself stays, with nothing left for a pass to mind. */
static void describe_copy(Parser *p, Inst copy) {
    expand(p, copy.statement);
    if (p->build.insts->count && VEC_LAST(*p->build.insts).op == OP_UNKNOWN) {
        p->build.insts->count--;
    } else {
        copy.mods |= MOD_ASYNC;
        copy.effects = EFFECT_ONLY_COMPUTES;
    }
    copy.statement = NULL;
    VEC_ADD(*p->build.insts, copy);
}

static bool is_opaque(const Inst *inst) { return inst->op == OP_OPAQUE; }

static bool is_undescribed_copy(const Inst *inst) {
    return is_opaque(inst) && inst->statement && starts_with(inst->text, "cp.async") &&
           !(inst->effects & EFFECT_ORDERS);
}

static bool has_cache_policy(const Inst *inst) {
    return is_opaque(inst) && inst->statement && (starts_with(inst->text, "ld.") || starts_with(inst->text, "st.")) &&
           strstr(inst->text, ".L2::cache_hint");
}

static void replace(Parser *p, Inst inst) {
    size_t first = p->build.insts->count;
    expand(p, inst.statement);
    for (size_t i = first; inst.accumulates && i < p->build.insts->count; i++)
        p->build.insts->items[i].accumulates = true;
}

typedef struct {
    bool (*applies)(const Inst *inst);
    void (*append)(Parser *p, Inst inst);
} Expansion;

static void expand_once(Parser *p, Function *function, Expansion expansion) {
    __typeof__(function->blocks) old = function->blocks;
    function->blocks = (__typeof__(old)){0};
    uint32_t *first = xcalloc(old.count, sizeof *first), *last = xcalloc(old.count, sizeof *last);
    for (size_t b = 0; b < old.count; b++) {
        parser_enter_block(p, first[b] = function_new_block(function));
        FOR_EACH (inst, old.items[b].insts) {
            p->build.place = inst->place;
            if (expansion.applies(inst) && !p->failed)
                expansion.append(p, *inst);
            else
                VEC_ADD(*p->build.insts, *inst);
        }
        last[b] = p->block;
        VEC_FREE(old.items[b].insts);
    }
    for (size_t b = 0; b < old.count; b++) {
        Block *end = &function->blocks.items[last[b]];
        end->next_count = old.items[b].next_count;
        for (unsigned i = 0; i < end->next_count; i++) end->next[i] = first[old.items[b].next[i]];
    }
    VEC_FREE(old);
    free(first);
    free(last);
}

static bool applies_in(const Function *function, Expansion expansion) {
    FOR_EACH_INST (inst, function)
        if (expansion.applies(inst)) return true;
    return false;
}

static bool expand_all(Module *module, Function *function, Expansion expansion, Text *error) {
    bool succeeded = !function->problem;
    if (!succeeded) text_printf(error, "%s", function->problem);
    while (succeeded && applies_in(function, expansion)) {
        Parser *p = parser_new(module, error);
        p->build.function = function;
        expand_once(p, function, expansion);
        succeeded = !p->failed;
        parser_free(p);
    }
    return succeeded;
}

bool expand_opaque(Module *module, Function *function, Text *error) {
    return expand_all(module, function, (Expansion){is_opaque, replace}, error);
}

bool describe_async_copies(Module *module, Function *function, Text *error) {
    return expand_all(module, function, (Expansion){is_undescribed_copy, describe_copy}, error);
}

bool drop_cache_policies(Module *module, Function *function, Text *error) {
    return expand_all(module, function, (Expansion){has_cache_policy, replace}, error);
}
