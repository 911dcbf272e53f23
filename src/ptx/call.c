/* call.c - parses a call, and turns those of known external functions into operations of their own. */
#include "ir/gdb_abi.h"
#include "ptx/parser.h"

#include <string.h>

/* operands := '(' name,* ')' */
static void parse_call_operands(Parser *p, Inst *call, bool are_results) {
    if (parser_accept(p, ')')) return;
    do {
        Name name = {0};
        if (are_results && parser_find(p, p->token, p->scope, &name) && name.kind == NAME_REGISTER) {
            parser_take(p);
            inst_add_result(p->build.module, call, name.index);
        } else {
            inst_add_source(p->build.module, call, parse_source(p, TY_U64));
        }
    } while (parser_accept(p, ','));
    parser_expect(p, ')');
}

static void recognise_external(Inst *call, const char *symbol) {
    static const struct {
        const char *symbol;
        unsigned arity;
    } services[] = {[SERVICE_PRINTF] = {"vprintf", 2},
                    [SERVICE_ASSERT] = {"__assertfail", 5},
                    [SERVICE_MALLOC] = {"malloc", 1},
                    [SERVICE_FREE] = {"free", 1},
                    [SERVICE_MARK] = {MARK_FUNCTION, 2}};
    for (uint32_t i = 0; i < COUNT_OF(services); i++) {
        if (strcmp(symbol, services[i].symbol) != 0 || call->source_count != services[i].arity) continue;
        call->op = OP_SERVICE;
        call->index = i;
    }
    if (!starts_with(symbol, "__nv_") || call->result_count != 1) return;
    const char *name = symbol + strlen("__nv_");
    bool flushes = starts_with(name, "ftz_");
    if (flushes) name += strlen("ftz_");
    if (starts_with(name, "reduced_")) name += strlen("reduced_"); /* the library's own sinpi wraps it */
    bool is_fast = starts_with(name, "fast_");
    if (is_fast) name += strlen("fast_");
    unsigned length = (unsigned)strlen(name);
    int function = math_function_find(name, length);
    Type type = function < 0 ? TY_F32 : TY_F64;
    if (function < 0 && ends_with(name, "f")) function = math_function_find(name, length - 1);
    if (function < 0 || math_functions[function].arity != call->source_count) return;
    call->op = OP_MATH;
    call->type = type;
    call->mods = (flushes ? MOD_FTZ : 0) | (is_fast ? MOD_APPROX : 0);
    call->index = (uint32_t)function;
}

/* call := (operands ',')? (function | register) (',' operands)? (',' prototype)? */
void parse_call(Parser *p) {
    Inst call = {.op = OP_CALL, .place = p->build.place};
    if (parser_accept(p, '(')) {
        parse_call_operands(p, &call, true);
        parser_expect(p, ',');
    }
    Token target = parser_expect_token(p, TOKEN_NAME, _("a function"));
    Name callee = {0};
    if (!parser_find(p, target, p->scope, &callee) || (callee.kind != NAME_FUNCTION && callee.kind != NAME_REGISTER))
        parser_fail(p, _("`%.*s` is no function"), (int)target.length, target.text);
    while (parser_accept(p, ',')) {
        if (parser_accept(p, '('))
            parse_call_operands(p, &call, false);
        else
            parser_take(p);
    }
    if (p->failed) return;
    if (callee.kind == NAME_REGISTER) {
        call.op = OP_DISPATCH;
        inst_add_source(p->build.module, &call, from_reg(callee.index));
    } else {
        const Function *function = &p->build.module->functions.items[callee.index];
        call.index = callee.index;
        call.text = function->symbol;
        if (!function->is_defined) recognise_external(&call, function->symbol);
    }
    VEC_ADD(*p->build.insts, call);
    if (call.op == OP_SERVICE && call.index == SERVICE_ASSERT) parser_end_block(p, (Inst){.op = OP_RETURN});
}
