/* expand_clusters.c - a block's place in its cluster, and addresses in the shared memory of the others. */
#include "ptx/unit_calls.h"

static const char *const register_names[] = {
    [CLUSTER_ID] = "%clusterid",
    [CLUSTER_COUNT] = "%nclusterid",
    [CLUSTER_BLOCK] = "%cluster_ctaid",
    [CLUSTER_EXTENT] = "%cluster_nctaid",
    [CLUSTER_RANK] = "%cluster_ctarank",
    [CLUSTER_SIZE] = "%cluster_nctarank",
    [CLUSTER_IS_EXPLICIT] = "%is_explicit_cluster",
};

static size_t register_named(Token token) {
    size_t i = 0;
    while (i < COUNT_OF(register_names) && !token_is(token, register_names[i])) i++;
    return i;
}

bool names_cluster_register(Lexer statement) {
    for (Token token = lexer_next(&statement); token.kind != TOKEN_END; token = lexer_next(&statement))
        if (register_named(token) < COUNT_OF(register_names)) return true;
    return false;
}

void expand_cluster_register(Compound *c) {
    if (!compound_require(c, *compound_choose(c, "u32 s32 b32 u16 b16 pred") && c->argument_count == 2)) return;
    const char *text = c->arguments[1].items[0], *axis = strchr(text, '.');
    size_t which = register_named(lexer_next(&(Lexer){text, 0}));
    bool has_axis = axis && axis[1] >= 'x' && axis[1] <= 'z';
    if (compound_require(c, which < COUNT_OF(register_names) && has_axis == (which <= CLUSTER_EXTENT)))
        unit_assign(c, UNIT_CALL(c, UNIT_CLUSTER_REGISTER, immediate(which),
                                 immediate(has_axis ? (uint64_t)(axis[1] - 'x') : 0)));
}

void expand_cluster_address(Compound *c) {
    bool is_shared = compound_take(c, "shared::cluster");
    compound_require(c, *compound_choose(c, "u32 u64"));
    Operand address = unit_address(c, 1, is_shared);
    if (compound_is(c, "getctarank")) {
        unit_assign(c, UNIT_CALL(c, UNIT_RANK_OF_ADDRESS, address));
        return;
    }
    address = UNIT_CALL(c, UNIT_MAP_ADDRESS, address, unit_operand(c, 2));
    Inst to_shared = {.op = OP_CVTA, .type = TY_U64, .mode = MODE_TO, .spaces = SPACE_SHARED};
    unit_assign(c, is_shared ? BUILD(&c->parser->build, to_shared, address) : address);
}
