/* expand_matrices.c - mma.sync and wgmma, and the instructions that move their fragments. */
#include "ir/matrix.h"
#include "ptx/unit_calls.h"

#include <string.h>

#define AS_FORMAT_NAME(id, name, bits) name,
#define AS_CHOICE(id, name, bits) name " "
static const char *const format_names[FORMAT_COUNT] = {MATRIX_FORMATS(AS_FORMAT_NAME)};

/* The lanes must run together. Straight after another such instruction they do, but a product also orders the loads of
 * its factors before later stores. */
static void gather_lanes(Compound *c) {
    compound_require(c, compound_take(c, "sync") && compound_take(c, "aligned"));
    const Insts *insts = c->parser->build.insts;
    for (size_t i = insts->count; i--;) {
        const Inst *inst = &insts->items[i];
        bool is_product = (MatrixOperation){inst->index}.action == MATRIX_PRODUCT;
        if (inst->op == OP_MATRIX && (is_product || !compound_is(c, "mma"))) return;
        if (inst->op == OP_MATRIX || inst->op == OP_ST || inst->op == OP_SYNCWARP) break;
    }
    compound_emit(c, "bar.warp.sync -1;");
}

static void add_sources(Compound *c, Inst *inst, const Argument *list) {
    for (unsigned i = 0; i < list->count; i++)
        inst_add_source(c->parser->build.module, inst, compound_source(c, list->items[i], inst->source_type));
}

static void append(Compound *c, Inst inst, const Argument *results) {
    for (unsigned i = 0; i < results->count; i++)
        inst_add_result(c->parser->build.module, &inst, compound_result(c, results->items[i]));
    inst.op = OP_MATRIX;
    inst.text = c->name;
    inst.place = c->parser->build.place;
    if (!c->is_unknown) VEC_ADD(*c->parser->build.insts, inst);
}

static Argument temporaries(Compound *c, char letter, unsigned count) {
    Argument list = {.count = count};
    for (unsigned i = 0; i < count; i++) list.items[i] = compound_text(c, "$%c%u", letter, ++c->temporaries);
    return list;
}

static uint8_t take_format(Compound *c) {
    const char *name = compound_choose(c, MATRIX_FORMATS(AS_CHOICE));
    for (MatrixFormat format = 0; format < FORMAT_COUNT; format++)
        if (strcmp(name, format_names[format]) == 0) return (uint8_t)format;
    c->is_unknown = true;
    return 0;
}

static Argument unpacked(Compound *c, const Argument *pairs) {
    Argument floats = temporaries(c, 'f', 2 * pairs->count);
    for (size_t i = 0; i < pairs->count; i++)
        compound_emit(c, "mov.b32 {$hlow, $hhigh}, %s; cvt.f32.f16 %s, $hlow; cvt.f32.f16 %s, $hhigh;", pairs->items[i],
                      floats.items[2 * i], floats.items[2 * i + 1]);
    return floats;
}

/* C is added here, so that the checks follow it. */
static void accumulate(Compound *c, const Argument *product, const char *to, const char *from, const char *addition) {
    const Argument *results = &c->arguments[0];
    Argument addends = strcmp(from, "f16") == 0 ? unpacked(c, &c->arguments[3]) : c->arguments[3];
    bool packs = strcmp(to, "f16") == 0;
    if (!compound_require(c, addends.count == product->count && results->count << packs == product->count)) return;
    for (unsigned i = 0; i < product->count; i++)
        compound_emit(c, "%s %s, %s, %s;", addition, product->items[i], product->items[i], addends.items[i]);
    for (size_t i = 0; i < results->count; i++) {
        if (packs)
            compound_emit(c, "cvt.rn.f16x2.f32 %s, %s, %s;", results->items[i], product->items[2 * i + 1],
                          product->items[2 * i]);
        else
            compound_emit(c, "mov.%s %s, %s;", to, results->items[i], product->items[i]);
    }
}

void expand_mma(Compound *c) {
    gather_lanes(c);
    const char *shape = compound_choose(c, "m8n8k4 m8n8k16 m8n8k32 m16n8k4 m16n8k8 m16n8k16 m16n8k32 m16n8k64");
    const char *to = compound_choose(c, "f16 f32 f64 s32");
    MatrixOperation operation = {.action = MATRIX_PRODUCT};
    operation.a = take_format(c);
    operation.b = take_format(c);
    const char *from = compound_choose(c, "f16 f32 f64 s32");
    bool is_integer = operation.a >= FORMAT_S8, is_double = operation.a == FORMAT_F64;
    if (!compound_require(c, *shape && *from && compound_take(c, "row") && compound_take(c, "col") &&
                                 c->argument_count == 4 && c->arguments[3].count <= MAX_ELEMENTS &&
                                 is_integer == (operation.b >= FORMAT_S8)))
        return;
    unsigned tiles = starts_with(shape, "m16") ? 2 : 1, steps = c->arguments[2].count,
             bits = matrix_format_bits(operation.a);
    unsigned long k = strtoul(strchr(shape, 'k') + 1, NULL, 10);
    compound_require(c, c->arguments[1].count == tiles * steps && bits == matrix_format_bits(operation.b) &&
                            k * bits == 4UL * steps * (is_double ? 64 : 32));
    Inst inst = {.type = is_integer  ? TY_S32
                         : is_double ? TY_F64
                                     : TY_F32,
                 .source_type = is_double ? TY_F64 : TY_B32,
                 .index = operation.index};
    add_sources(c, &inst, &c->arguments[1]);
    add_sources(c, &inst, &c->arguments[2]);
    Argument product = temporaries(c, is_double ? 'd' : 'r', 2 * tiles);
    append(c, inst, &product);
    const char *saturation = is_integer && compound_take(c, "satfinite") ? ".sat" : "";
    accumulate(c, &product, to, from, compound_text(c, "add%s.%s", saturation, type_name(inst.type)));
}

/* Each of the first 8 lanes for each matrix moves one row. */
static void move_rows(Compound *c, unsigned matrices, const char *access) {
    if (matrices == 4)
        compound_emit(c, "%s", access);
    else
        compound_emit(c, "setp.lt.u32 $p, %%laneid, %u; @$p %s bar.warp.sync -1;", 8 * matrices, access);
}

void expand_matrix_move(Compound *c) {
    gather_lanes(c);
    MatrixOperation operation = {.action = compound_is(c, "ldmatrix")   ? MATRIX_FROM_ROWS
                                           : compound_is(c, "stmatrix") ? MATRIX_TO_ROWS
                                                                        : MATRIX_TRANSPOSE,
                                 .transposes = compound_take(c, "trans")};
    const char *number = compound_choose(c, "x1 x2 x4"),
               *space = *compound_choose(c, "shared shared::cta") ? ".shared" : "";
    bool by_words = compound_take(c, "heddle::words"); /* for mma.h: a GPU's wmma needs only their alignment */
    unsigned matrices = *number ? (unsigned)(number[1] - '0') : 1;
    const Argument *fragments = &c->arguments[operation.action != MATRIX_FROM_ROWS];
    if (!compound_require(c, compound_take(c, "m8n8") && compound_take(c, "b16") && c->argument_count == 2 &&
                                 fragments->count == matrices &&
                                 c->arguments[operation.action == MATRIX_FROM_ROWS].count == 1))
        return;
    Inst inst = {.type = TY_B32, .source_type = TY_B32, .index = operation.index};
    Argument row = temporaries(c, 'r', 4);
    const char *words = compound_text(c, "{%s, %s, %s, %s}", row.items[0], row.items[1], row.items[2], row.items[3]);
    if (operation.action == MATRIX_FROM_ROWS) {
        for (unsigned i = 0; i < row.count && matrices < 4; i++) compound_emit(c, "mov.b32 %s, 0;", row.items[i]);
        if (matrices < 4) compound_emit(c, "setp.lt.u32 $p, %%laneid, %u;", 8 * matrices);
        const char *load = compound_text(c, matrices < 4 ? "@$p ld%s" : "ld%s", space);
        if (!by_words) compound_emit(c, "%s.v4.b32 %s, [#1];", load, words);
        for (unsigned i = 0; i < row.count && by_words; i++)
            compound_emit(c, "%s.b32 %s, [#1+%u];", load, row.items[i], 4 * i);
        if (matrices < 4) compound_emit(c, "bar.warp.sync -1;");
    }
    add_sources(c, &inst, operation.action == MATRIX_FROM_ROWS ? &row : fragments);
    append(c, inst, operation.action == MATRIX_TO_ROWS ? &row : &c->arguments[0]);
    if (operation.action != MATRIX_TO_ROWS) return;
    move_rows(c, matrices, compound_text(c, "st%s.v4.b32 [#0], %s;", space, words));
    compound_emit(c, "bar.warp.sync -1;");
}

static uint64_t constant_operand(Compound *c, unsigned index) {
    Operand value = unit_operand(c, index);
    compound_require(c, !value.reg);
    return value.bits;
}

/* After the operands that all have come the signs of floats, and then the transpositions of 16-bit ones. */
static ProductForm take_product_form(Compound *c) {
    enum { MAX_COLUMNS = 256, ROW_BITS = 256 };
    const char *shape = "";
    for (size_t i = 0; i < MAX_WORDS && !*shape; i++)
        if (c->words[i] && starts_with(c->words[i], "m64n")) shape = compound_choose(c, c->words[i]);
    if (!compound_require(c, *shape && c->argument_count >= 4)) return (ProductForm){0};
    char *depth = NULL;
    unsigned long columns = strtoul(shape + strlen("m64n"), &depth, 10);
    ProductForm form = {.columns = columns & 511, .has_a_in_registers = c->arguments[1].count == 4};
    form.a = take_format(c) & 15;
    form.b = take_format(c) & 15;
    unsigned bits = matrix_format_bits(form.a), next = 4;
    bool is_integer = form.a >= FORMAT_S8;
    compound_require(c, columns && columns <= MAX_COLUMNS && columns % 8 == 0 && bits >= 8 && bits <= 32 &&
                            (bits == 8 ? matrix_format_bits(form.b) == 8 && is_integer == (form.b >= FORMAT_S8)
                                       : form.a == form.b) &&
                            *depth == 'k' && strtoul(depth + 1, NULL, 10) * bits == ROW_BITS);
    if (!is_integer) {
        form.negates = (uint32_t)constant_operand(c, next) != (uint32_t)constant_operand(c, next + 1);
        next += 2;
    }
    if (bits == 16 && !form.has_a_in_registers) form.transposes_a = constant_operand(c, next++) != 0;
    if (bits == 16) form.transposes_b = constant_operand(c, next++) != 0;
    compound_require(c, next == c->argument_count);
    return form;
}

/* The runtime works out the warp's 16 rows, and they are then added eight columns at a time. */
static void multiply_in_warpgroup(Compound *c) {
    const char *sums = compound_choose(c, "f16 f32 s32");
    ProductForm form = take_product_form(c);
    const Argument all = c->arguments[0], *a = &c->arguments[1];
    unsigned per_tile = strcmp(sums, "f16") == 0 ? 2 : 4;
    if (!compound_require(c, *sums && all.count == form.columns / 8U * per_tile &&
                                 (*sums == 's') == (form.a >= FORMAT_S8)))
        return;
    Operand factors[] = {immediate(form.bits), unit_operand(c, 2), immediate(0), immediate(0)};
    for (size_t i = 0; i < 2 && form.has_a_in_registers; i++)
        factors[2 + i] = unit_pair(c, unit_value(c, a->items[2 * i]), unit_value(c, a->items[2 * i + 1]));
    if (!form.has_a_in_registers) factors[2] = unit_operand(c, 1);
    uint64_t adds = 0;
    const char *keeps = compound_text(c, "#3");
    bool is_fixed = compound_number(keeps, &adds);
    const char *addition = *sums != 's' ? "add.f32" : compound_take(c, "satfinite") ? "add.sat.s32" : "add.s32";
    compound_emit(c, "bar.warp.sync -1;");
    unit_call(c, UNIT_PRODUCT, COUNT_OF(factors), factors);
    Insts *insts = c->parser->build.insts;
    size_t first_step = insts->count;
    for (unsigned tile = 0; tile < form.columns / 8U && !c->is_unknown; tile++) {
        Argument product = temporaries(c, 'r', 4), *results = &c->arguments[0], *addends = &c->arguments[3];
        *addends = temporaries(c, 'r', results->count = per_tile);
        for (unsigned i = 0; i < per_tile; i++) {
            results->items[i] = all.items[tile * per_tile + i];
            if (is_fixed)
                compound_emit(c, "mov.b32 %s, %s;", addends->items[i], adds ? results->items[i] : "0");
            else
                compound_emit(c, "selp.b32 %s, %s, 0, %s;", addends->items[i], results->items[i], keeps);
        }
        Inst fetch = {.type = *sums == 's' ? TY_S32 : TY_F32, .source_type = TY_B32};
        fetch.index = (MatrixOperation){.action = MATRIX_FETCH, .a = (uint8_t)tile}.index;
        inst_add_source(c->parser->build.module, &fetch, immediate(0));
        append(c, fetch, &product);
        accumulate(c, &product, sums, sums, addition);
    }
    for (size_t i = first_step; i < insts->count; i++) insts->items[i].accumulates = true;
}

/* A warp works out its part when it comes to it. One thread's wait covers all four parts, so that is a barrier. */
void expand_wgmma(Compound *c) {
    if (!compound_require(c, targets_hopper(c->parser->build.module) && compound_take(c, "sync") &&
                                 compound_take(c, "aligned")))
        return;
    if (compound_take(c, "mma_async"))
        multiply_in_warpgroup(c);
    else if (compound_take(c, "fence"))
        UNIT_CALL(c, UNIT_FENCE, immediate(FENCE_PRODUCTS));
    else if (compound_require(c, unit_order_groups(c, QUEUE_PRODUCTS)) && c->argument_count)
        compound_emit(c, "bar.sync.tile 1, %d;", WARPGROUP_WARPS * WARP_SIZE);
}
