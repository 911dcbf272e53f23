/* expand_bulk.c - bulk and tensor copies, stores that report to an mbarrier, and changes to tensor maps. */
#include "base/tensor_map.h"
#include "ptx/unit_calls.h"

#define SPACES "global shared::cta shared::cluster shared"
#define COMPLETION "mbarrier::complete_tx::bytes"

static CopyForm take_reduction(Compound *c, bool has_type) {
    const char *operation = compound_choose(c, "add min max inc dec and or xor");
    const char *type = has_type ? compound_choose(c, "f16 bf16 b32 u32 s32 b64 u64 s64 f32 f64") : "";
    compound_take(c, "noftz");
    compound_require(c, *operation && has_type == (*type != '\0'));
    CopyForm form = {0};
    while (form.mode < MODE_COUNT && strcmp(mode_name(form.mode), operation) != 0) form.mode++;
    while (form.type < TYPE_COUNT && strcmp(type_name(form.type), type) != 0) form.type++;
    return form;
}

/* The ranks of a multicast are known only at run time. */
static Operand with_ranks(Compound *c, CopyForm form, unsigned index) {
    form.multicasts = compound_take(c, "multicast::cluster");
    if (!form.multicasts) return immediate(form.bits);
    Operand ranks = BUILD(&c->parser->build, typed(OP_AND, TY_B64), unit_operand(c, index), immediate(UINT16_MAX));
    return BUILD(&c->parser->build, typed(OP_OR, TY_B64), ranks, immediate(form.bits));
}

static void copy_tensor(Compound *c, CopyForm form, bool loads) {
    const char *dimensions = compound_choose(c, "1d 2d 3d 4d 5d");
    const Argument *tensor = &c->arguments[loads];
    compound_take(c, "tile");
    if (!compound_require(c, *dimensions && tensor->count == 1U + (unsigned)(*dimensions - '0'))) return;
    form.dimensions = (tensor->count - 1) & 7;
    Operand at[MAX_TENSOR_RANK] = {0};
    for (unsigned i = 0; i < form.dimensions; i++) at[i] = unit_value(c, tensor->items[i + 1]);
    UNIT_CALL(c,
              loads       ? UNIT_TENSOR_LOAD
              : form.mode ? UNIT_TENSOR_REDUCE
                          : UNIT_TENSOR_STORE,
              unit_pair(c, unit_operand(c, !loads), loads ? unit_operand(c, 2) : immediate(0)),
              unit_value(c, tensor->items[0]), unit_pair(c, at[0], at[1]), unit_pair(c, at[2], at[3]),
              unit_pair(c, at[4], with_ranks(c, form, 3)));
}

void expand_bulk_copy(Compound *c) {
    compound_require(c, targets_hopper(c->parser->build.module));
    if (compound_take(c, "prefetch")) {
        memset((void *)c->words, 0, sizeof c->words);
        return;
    }
    if (unit_order_groups(c, QUEUE_BULK_COPIES)) return;
    bool is_tensor = compound_take(c, "tensor"), reduces = compound_take(c, "reduce");
    const char *target = compound_choose(c, SPACES), *source = compound_choose(c, SPACES);
    bool to_shared = *target == 's', from_shared = *source == 's';
    CopyForm form = reduces ? take_reduction(c, !is_tensor) : (CopyForm){0};
    compound_take(c, "L2::cache_hint");
    if (!compound_require(c, *source && compound_take(c, to_shared ? COMPLETION : "bulk_group") &&
                                 (from_shared ? !(is_tensor && to_shared) : to_shared && !reduces)))
        return;
    if (is_tensor) {
        copy_tensor(c, form, to_shared);
        return;
    }
    UnitOperation operation = !from_shared ? UNIT_BULK_LOAD
                              : to_shared  ? (reduces ? UNIT_BULK_SEND_REDUCE : UNIT_BULK_SEND)
                                           : (reduces ? UNIT_BULK_REDUCE : UNIT_BULK_STORE);
    UNIT_CALL(c, operation, unit_address(c, 0, to_shared), unit_address(c, 1, from_shared), unit_operand(c, 2),
              to_shared ? unit_address(c, 3, true) : immediate(0), with_ranks(c, form, 4));
}

/* Each element of a vector is a store of its own. */
void expand_async_store(Compound *c) {
    bool is_shared = compound_take(c, "shared::cluster"), reduces = compound_is(c, "red");
    compound_choose(c, "weak relaxed");
    compound_take(c, "cluster");
    compound_choose(c, "v2 v4");
    CopyForm form = reduces ? take_reduction(c, true) : (CopyForm){0};
    const char *type = reduces ? type_name(form.type) : compound_choose(c, "b32 u32 s32 f32 b64 u64 s64 f64");
    if (!compound_require(c, *type && compound_take(c, COMPLETION) && c->argument_count == 3)) return;
    bool is_wide = ends_with(type, "64");
    UnitOperation operation = (reduces ? UNIT_REDUCE_WORD : UNIT_STORE_WORD) + is_wide;
    for (uint64_t i = 0; i < c->arguments[1].count; i++) {
        Operand address = BUILD(&c->parser->build, typed(OP_ADD, TY_U64), unit_address(c, 0, is_shared),
                                immediate(i << (is_wide ? 3 : 2)));
        UNIT_CALL(c, operation, address, unit_value(c, c->arguments[1].items[i]), unit_address(c, 2, is_shared),
                  immediate(form.bits));
    }
}

static void replace_field(Compound *c) {
#define FIELD(name, member, count)                                                                                     \
    {name, offsetof(TensorMap, member), sizeof(((TensorMap *)NULL)->member) / (count), count}
    static const struct {
        const char *name;
        size_t offset, bytes, count;
    } fields[] = {FIELD("global_address", address, 1),
                  FIELD("rank", last_dimension, 1),
                  FIELD("box_dim", box, MAX_TENSOR_RANK),
                  FIELD("global_dim", extents, MAX_TENSOR_RANK),
                  FIELD("global_stride", strides, MAX_TENSOR_RANK - 1),
                  FIELD("element_stride", steps, MAX_TENSOR_RANK),
                  FIELD("elemtype", type, 1),
                  FIELD("interleave_layout", interleave, 1),
                  FIELD("swizzle_mode", swizzle, 1),
                  FIELD("fill_mode", fills_nan, 1)};
#undef FIELD
    const char *space = compound_choose(c, "global shared::cta");
    size_t i = 0;
    while (i < COUNT_OF(fields) && !compound_take(c, fields[i].name)) i++;
    uint64_t place = 0;
    if (!compound_require(c, i < COUNT_OF(fields) && compound_take(c, "tile") && compound_take(c, "b1024") &&
                                 *compound_choose(c, "b32 b64")) ||
        !compound_require(c, fields[i].count == 1 ||
                                 (compound_number(compound_text(c, "#1"), &place) && place < fields[i].count)))
        return;
    compound_emit(c, "st%s%s.b%zu [#0+%zu], %s;", *space ? "." : "", space, 8 * fields[i].bytes,
                  fields[i].offset + (size_t)place * fields[i].bytes,
                  compound_text(c, fields[i].count == 1 ? "#1" : "#2"));
}

void expand_tensor_map(Compound *c) {
    compound_require(c, targets_hopper(c->parser->build.module));
    if (compound_take(c, "replace")) {
        replace_field(c);
    } else if (compound_require(c, compound_take(c, "cp_fenceproxy"))) {
        memset((void *)c->words, 0, sizeof c->words);
        compound_emit(c, "bar.warp.sync -1; mul.wide.u32 $l, %%laneid, 4; ld.shared.b32 $r, [#1+$l];"
                         "st.global.b32 [#0+$l], $r; bar.warp.sync -1;");
        UNIT_CALL(c, UNIT_FENCE, immediate(FENCE_RELEASES_MAP));
    }
}
