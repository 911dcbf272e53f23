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

static unsigned tiles_of(const Inst *product) { return product->result_count / 2; }

static unsigned steps_of(const Inst *product) { return product->source_count / (tiles_of(product) + 1); }

static unsigned elements_per_word(const Inst *product) {
    return type_bits(product->source_type) / matrix_format_bits((MatrixOperation){product->index}.a);
}

/* Lane 4g + t has row g of A and column g of B, at the t-th few values of k, and gets columns 2t and 2t + 1 of row g.
 * So for one k, each row of lanes needs one element of A in all four, and the same four elements of B as every other.
 * The factors are first widened into slots, one for each value of k that a lane holds: B's, in such fours, then A's. */
static void widen_factors(Emitter *e, const Inst *inst, Value slots, Value factors) {
    MatrixOperation operation = {inst->index};
    unsigned tiles = tiles_of(inst), steps = steps_of(inst), each = elements_per_word(inst), fours[WARP_SIZE];
    for (unsigned at = 0; at < WARP_SIZE; at++)
        fours[at] = (at % LANES_PER_ROW * 2 + at / LANES_PER_ROW % 2) * LANES_PER_ROW + at / TILE_ROWS;
    for (unsigned k = 0; k < steps * each; k++) {
        Value b = picked(e, load_source(e, inst, slots, tiles * steps + k / each), fours);
        store(e, element_of(e, b, operation.b, k % each), slot_of(e, factors, k), REGION_ANY);
        for (unsigned tile = 0; tile < tiles; tile++)
            store(e, element_of(e, load_source(e, inst, slots, k / each * tiles + tile), operation.a, k % each),
                  slot_of(e, factors, (tile + 1) * steps * each + k), REGION_ANY);
    }
}

static void add_products(Emitter *e, const Inst *inst, Value a_slot, Value b_slot, Value *sums) {
    LLVMTypeRef element = scalar_type(e, inst->type);
    Value a = load(e, lanes_of(e, element), a_slot, REGION_ANY);
    for (unsigned holder = 0; holder < LANES_PER_ROW; holder++) {
        unsigned rows[WARP_SIZE], columns[WARP_SIZE];
        for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
            columns[lane] = lane % LANES_PER_ROW;
            rows[lane] = lane - columns[lane] + holder;
        }
        Value x = picked(e, a, rows);
        for (size_t i = 0; i < 2; i++) {
            Value four = field_at(e, b_slot, (2 * holder + i) * LANES_PER_ROW * type_bytes(inst->type));
            Value y = picked(e, load(e, LLVMVectorType(element, LANES_PER_ROW), four, REGION_ANY), columns);
            sums[i] = type_is(inst->type, T_FLOAT) ? INTRINSIC(e, "llvm.fmuladd", x, y, sums[i])
                                                   : binary(e, LLVMAdd, sums[i], binary(e, LLVMMul, x, y));
        }
    }
}

/* The sums of that many tiles, into the first argument, from the widened B and A. */
static void sum_tiles(Emitter *e, const Inst *inst, Value function, unsigned tiles) {
    Value results = LLVMGetParam(function, 0), b = LLVMGetParam(function, 1), a = LLVMGetParam(function, 2);
    unsigned depth = steps_of(inst) * elements_per_word(inst);
    Value sums[MAX_RESULTS];
    for (unsigned i = 0; i < MAX_RESULTS; i++) sums[i] = LLVMConstNull(lanes_of(e, scalar_type(e, inst->type)));
    for (unsigned k = 0; k < depth; k++)
        for (size_t tile = 0; tile < tiles; tile++)
            add_products(e, inst, slot_of(e, a, (unsigned)tile * depth + k), slot_of(e, b, k), &sums[2 * tile]);
    for (unsigned i = 0; i < 2 * tiles; i++) store(e, sums[i], slot_of(e, results, i), REGION_ANY);
}

static Value begin_function(Emitter *e, const char *name, unsigned parameters) {
    LLVMTypeRef pointers[] = {pointer_type(e), pointer_type(e), pointer_type(e)};
    Value function = new_function(
        e, name, LLVMFunctionType(LLVMVoidTypeInContext(e->context), pointers, parameters, false), LLVMInternalLinkage);
    e->builder = LLVMCreateBuilderInContext(e->context);
    start_at(e, LLVMAppendBasicBlockInContext(e->context, function, ""));
    return function;
}

static void end_function(Emitter *e, LLVMBuilderRef outer) {
    LLVMBuildRetVoid(e->builder);
    LLVMDisposeBuilder(e->builder);
    e->builder = outer;
}

/* The sums are a function apart, so that B is broadcast from memory, and take only as many tiles as fit in registers.
 */
static void multiply(Emitter *e, const Inst *inst, Value slots) {
    unsigned tiles = tiles_of(inst), depth = steps_of(inst) * elements_per_word(inst);
    unsigned together = e->target->has_avx512 && inst->type != TY_F64 ? tiles : 1;
    LLVMBuilderRef outer = e->builder;
    Value sum = begin_function(e, "matrix.sums", 3);
    add_attribute(e, sum, "noinline");
    sum_tiles(e, inst, sum, together);
    end_function(e, outer);
    Value factors =
        LLVMBuildAlloca(e->builder, LLVMArrayType2(lanes_of(e, int_type(e, 64)), (uint64_t)(tiles + 1) * depth), "");
    widen_factors(e, inst, slots, factors);
    for (unsigned tile = 0; tile < tiles; tile += together)
        call_function(e, sum,
                      (Value[]){slot_of(e, slots, inst->source_count + 2 * tile), factors,
                                slot_of(e, factors, (tile + 1) * depth)});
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

static void rearrange(Emitter *e, const Inst *inst, Value slots) {
    Value sources[ROW_WORDS];
    for (unsigned i = 0; i < ROW_WORDS; i++) sources[i] = load_source(e, inst, slots, i < inst->source_count ? i : 0);
    Value all = concatenate(e, sources, ROW_WORDS);
    for (unsigned result = 0; result < inst->result_count; result++) {
        Value halves = like(sources[0], 0);
        for (uint64_t half = 0; half < 2; half++) {
            unsigned words[WARP_SIZE];
            Value shifts[WARP_SIZE];
            for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
                unsigned origin = origin_of((MatrixOperation){inst->index}, result, lane, (unsigned)half);
                words[lane] = origin / 2;
                shifts[lane] = constant(e, 32, origin % 2 ? 16 : 0);
            }
            Value moved = binary(e, LLVMLShr, picked(e, all, words), LLVMConstVector(shifts, WARP_SIZE));
            halves = binary(e, LLVMOr, halves,
                            binary_with(e, LLVMShl, binary_with(e, LLVMAnd, moved, UINT16_MAX), 16 * half));
        }
        store(e, halves, slot_of(e, slots, inst->source_count + result), REGION_ANY);
    }
}

/* A kernel repeats one operation many times over, so each is a function on an array: the sources, then the results. */
static Value operation_function(Emitter *e, const Inst *inst) {
    char *name = format_string("matrix.%x.%u.%u", inst->index, inst->result_count, inst->source_count);
    Value function = LLVMGetNamedFunction(e->output, name);
    if (!function) {
        LLVMBuilderRef outer = e->builder;
        function = begin_function(e, name, 1);
        bool is_product = (MatrixOperation){inst->index}.action == MATRIX_PRODUCT;
        if (is_product) add_attribute(e, function, "noinline");
        (is_product ? multiply : rearrange)(e, inst, LLVMGetParam(function, 0));
        end_function(e, outer);
    }
    free(name);
    return function;
}

static void fetch_products(Emitter *e, const Inst *inst) {
    size_t first = (size_t)(MatrixOperation){inst->index}.a * inst->result_count;
    for (unsigned i = 0; i < inst->result_count; i++)
        write_vector(e, inst, i,
                     load_lanes(e, scalar_type(e, inst->type),
                                field_at(e, EXCHANGE_FIELD(e, products), (first + i) * sizeof(uint32_t[WARP_SIZE]))));
}

void emit_matrix(Emitter *e, const Inst *inst) {
    if ((MatrixOperation){inst->index}.action == MATRIX_FETCH) {
        fetch_products(e, inst);
        return;
    }
    Value slots = stack_slot(e, LLVMArrayType2(lanes_of(e, int_type(e, 64)), inst->source_count + inst->result_count));
    for (unsigned i = 0; i < inst->source_count; i++)
        store(e, read_source(e, inst, i, ALL_LANES), slot_of(e, slots, i), REGION_ANY);
    call_function(e, operation_function(e, inst), &slots);
    for (unsigned i = 0; i < inst->result_count; i++)
        write_vector(
            e, inst, i,
            load(e, lanes_of(e, scalar_type(e, inst->type)), slot_of(e, slots, inst->source_count + i), REGION_ANY));
}
