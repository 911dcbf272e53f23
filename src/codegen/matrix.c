/* A kernel repeats one operation many times over, so each is a function on an array: the sources, then the results. */
/* matrix.c - the tensor cores' operations: fixed permutations of lanes, and sums of products. */
#include "ir/matrix.h"
#include "codegen/emitter.h"

enum { LANES_PER_ROW = 4, TILE_ROWS = 8, ROW_WORDS = 4, MAX_RESULTS = 4 };
#define TF32_BITS 0xffffe000U

static Value slot_of(Emitter *e, Value slots, unsigned index) { return field_at(e, slots, index * sizeof(LaneValues)); }

static Value load_source(Emitter *e, const Inst *inst, Value slots, unsigned index) {
    return load(e, lanes_of(e, scalar_type(e, inst->source_type)), slot_of(e, slots, index), REGION_ANY);
}

static Value picked(Emitter *e, Value vector, const unsigned *positions) {
    Value picks[WARP_SIZE];
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) picks[lane] = constant(e, 32, positions[lane]);
    return LLVMBuildShuffleVector(e->builder, vector, vector, LLVMConstVector(picks, WARP_SIZE), "");
}

/* An e4m3 is a half but for its bias and its one NaN. */
static Value e4m3_to_float(Emitter *e, Value bits) {
    Value wide = resize(e, bits, 16, true);
    Value value = half_to_float(e, binary_with(e, LLVMAnd, binary_with(e, LLVMShl, wide, 7), 0xbf80), TY_F16);
    return choose(e, compare_with(e, LLVMIntEQ, binary_with(e, LLVMAnd, bits, 0x7f), 0x7f),
                  real_like(value, __builtin_nan("")), binary(e, LLVMFMul, value, real_like(value, 256)));
}

static Value element_of(Emitter *e, Value word, MatrixFormat format, unsigned position) {
    if (format == FORMAT_F64) return word;
    unsigned width = matrix_format_bits(format);
    Value moved = binary_with(e, LLVMShl, word, 32 - (position + 1) * width);
    Value bits = binary_with(e, format == FORMAT_S8 || format == FORMAT_S4 ? LLVMAShr : LLVMLShr, moved, 32 - width);
    switch (format) {
    case FORMAT_F16: return half_to_float(e, resize(e, bits, 16, false), TY_F16);
    case FORMAT_BF16: return half_to_float(e, resize(e, bits, 16, false), TY_BF16);
    case FORMAT_TF32: return as_type(e, binary_with(e, LLVMAnd, bits, TF32_BITS), TY_F32);
    case FORMAT_E5M2: return half_to_float(e, resize(e, binary_with(e, LLVMShl, bits, 8), 16, false), TY_F16);
    case FORMAT_E4M3: return e4m3_to_float(e, resize(e, bits, 8, false));
    default: return bits;
    }
}

/* Lane 4g + t has row g of A and column g of B, at the t-th few values of k, and gets columns 2t and 2t + 1 of row g.
 */
static void add_products(Emitter *e, const Inst *inst, Value a, Value b, Value *sums) {
    for (unsigned holder = 0; holder < LANES_PER_ROW; holder++) {
        unsigned rows[WARP_SIZE], columns[2][WARP_SIZE];
        for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
            rows[lane] = lane - lane % LANES_PER_ROW + holder;
            for (unsigned i = 0; i < 2; i++) columns[i][lane] = (lane % LANES_PER_ROW * 2 + i) * LANES_PER_ROW + holder;
        }
        Value x = picked(e, a, rows);
        for (unsigned i = 0; i < 2; i++) {
            Value y = picked(e, b, columns[i]);
            sums[i] = type_is(inst->type, T_FLOAT) ? INTRINSIC(e, "llvm.fmuladd", x, y, sums[i])
                                                   : binary(e, LLVMAdd, sums[i], binary(e, LLVMMul, x, y));
        }
    }
}

static void multiply(Emitter *e, const Inst *inst, Value slots, Value *results) {
    MatrixOperation operation = {inst->index};
    unsigned tiles = inst->result_count / 2, steps = inst->source_count / (tiles + 1);
    unsigned per_register = type_bits(inst->source_type) / matrix_format_bits(operation.a);
    for (unsigned i = 0; i < inst->result_count; i++)
        results[i] = LLVMConstNull(lanes_of(e, scalar_type(e, inst->type)));
    for (unsigned step = 0; step < steps; step++) {
        for (unsigned position = 0; position < per_register; position++) {
            Value b = element_of(e, load_source(e, inst, slots, tiles * steps + step), operation.b, position);
            for (size_t tile = 0; tile < tiles; tile++) {
                Value word = load_source(e, inst, slots, step * tiles + (unsigned)tile);
                add_products(e, inst, element_of(e, word, operation.a, position), b, &results[2 * tile]);
            }
        }
    }
}

/* Where one 16-bit half of a result comes from: the source's number, then the lane, then the half. */
static unsigned origin_of(MatrixOperation operation, unsigned result, unsigned lane, unsigned half) {
    bool to_rows = operation.action == MATRIX_TO_ROWS;
    unsigned matrix = to_rows ? lane / TILE_ROWS : result, row = to_rows ? lane % TILE_ROWS : lane / LANES_PER_ROW;
    unsigned column = 2 * (to_rows ? result : lane % LANES_PER_ROW) + half;
    unsigned from_row = operation.transposes ? column : row, from_column = operation.transposes ? row : column;
    unsigned word = operation.action == MATRIX_FROM_ROWS
                        ? from_column / 2 * WARP_SIZE + matrix * TILE_ROWS + from_row
                        : matrix * WARP_SIZE + from_row * LANES_PER_ROW + from_column / 2;
    return 2 * word + from_column % 2;
}

static void rearrange(Emitter *e, const Inst *inst, Value slots, Value *results) {
    Value sources[ROW_WORDS];
    for (unsigned i = 0; i < ROW_WORDS; i++) sources[i] = load_source(e, inst, slots, i < inst->source_count ? i : 0);
    Value all = concatenate(e, sources, ROW_WORDS);
    for (unsigned result = 0; result < inst->result_count; result++) {
        results[result] = like(sources[0], 0);
        for (uint64_t half = 0; half < 2; half++) {
            unsigned words[WARP_SIZE];
            Value shifts[WARP_SIZE];
            for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
                unsigned origin = origin_of((MatrixOperation){inst->index}, result, lane, (unsigned)half);
                words[lane] = origin / 2;
                shifts[lane] = constant(e, 32, origin % 2 ? 16 : 0);
            }
            Value moved = binary(e, LLVMLShr, picked(e, all, words), LLVMConstVector(shifts, WARP_SIZE));
            results[result] = binary(e, LLVMOr, results[result],
                                     binary_with(e, LLVMShl, binary_with(e, LLVMAnd, moved, UINT16_MAX), 16 * half));
        }
    }
}

static void define_operation(Emitter *e, const Inst *inst, Value function) {
    LLVMBuilderRef outer = e->builder;
    e->builder = LLVMCreateBuilderInContext(e->context);
    start_at(e, LLVMAppendBasicBlockInContext(e->context, function, ""));
    Value slots = LLVMGetParam(function, 0), results[MAX_RESULTS] = {0};
    if ((MatrixOperation){inst->index}.action == MATRIX_PRODUCT)
        multiply(e, inst, slots, results);
    else
        rearrange(e, inst, slots, results);
    for (unsigned i = 0; i < inst->result_count; i++)
        store(e, results[i], slot_of(e, slots, inst->source_count + i), REGION_ANY);
    LLVMBuildRetVoid(e->builder);
    LLVMDisposeBuilder(e->builder);
    e->builder = outer;
}

static Value operation_function(Emitter *e, const Inst *inst) {
    char *name = format_string("matrix.%x.%u.%u", inst->index, inst->result_count, inst->source_count);
    Value function = LLVMGetNamedFunction(e->output, name);
    if (!function) {
        LLVMTypeRef pointer = pointer_type(e);
        function = new_function(e, name, LLVMFunctionType(LLVMVoidTypeInContext(e->context), &pointer, 1, false),
                                LLVMInternalLinkage);
        define_operation(e, inst, function);
    }
    free(name);
    return function;
}

void emit_matrix(Emitter *e, const Inst *inst) {
    Value slots = stack_slot(e, LLVMArrayType2(lanes_of(e, int_type(e, 64)), inst->source_count + inst->result_count));
    for (unsigned i = 0; i < inst->source_count; i++)
        store(e, read_source(e, inst, i, ALL_LANES), slot_of(e, slots, i), REGION_ANY);
    call_function(e, operation_function(e, inst), &slots);
    for (unsigned i = 0; i < inst->result_count; i++)
        write_vector(
            e, inst, i,
            load(e, lanes_of(e, scalar_type(e, inst->type)), slot_of(e, slots, inst->source_count + i), REGION_ANY));
}
