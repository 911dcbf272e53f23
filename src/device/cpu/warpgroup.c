/* warpgroup.c - one warp's part of a wgmma: 16 rows of A times all of B. Every format fits a float exactly, and so does
 * a sum of 32 products of bytes. */
#include "base/vectorised.h"
#include "device/cpu/units.h"
#include "ir/matrix.h"
#include "os/i18n.h"

#include <string.h>

enum { ROWS = 16, MAX_COLUMNS = 256, ROW_BYTES = 32, CORE_ROWS = 8 };

/* An operand, as pieces of 16 bytes. Each line of it has 32 bytes along k. A transposed piece has one k of 8 lines. */
typedef struct {
    _Alignas(64) uint8_t bytes[MAX_COLUMNS * ROW_BYTES];
    _Alignas(64) float values[MAX_COLUMNS * ROW_BYTES];
} Factor;

/* The pieces of a transposed operand are numbered by k and then by line, and the others by line and then by k. */
static uint64_t piece_address(uint64_t descriptor, bool is_transposed, uint32_t first_line, uint32_t lines,
                              uint32_t piece) {
    enum { FIELD = 0x3fff };
    static const uint32_t widths[] = {16, 128, 64, 32};
    uint32_t address = (descriptor & FIELD) << 4, leading = (descriptor >> 16 & FIELD) << 4,
             stride = (descriptor >> 32 & FIELD) << 4, base = descriptor >> 49 & 7, width = widths[descriptor >> 62];
    bool swizzles = width > PIECE_BYTES;
    if (is_transposed) {
        uint32_t k = piece / (lines / CORE_ROWS), byte = 2 * (first_line + piece % (lines / CORE_ROWS) * CORE_ROWS);
        address += byte / width * (swizzles ? leading : stride) + byte % width + k % CORE_ROWS * width +
                   k / CORE_ROWS * (swizzles ? stride : leading);
    } else {
        uint32_t line = first_line + piece / 2;
        address +=
            line / CORE_ROWS * stride + line % CORE_ROWS * width + piece % 2 * (swizzles ? PIECE_BYTES : leading);
    }
    return SHARED_WINDOW + (address ^ (((address >> 7) - base) & (width / PIECE_BYTES - 1)) << 4);
}

static void gather(const UnitCall *call, uint64_t descriptor, bool is_transposed, uint32_t first_line, uint32_t lines,
                   Factor *factor) {
    Resident *r = call->r;
    const Execution *run = r->worker->run;
    uint64_t *addresses = r->context.exchange->addresses, start = piece_address(descriptor, false, 0, lines, 0);
    uint32_t count = lines * ROW_BYTES / PIECE_BYTES, limit = run->kernel->dynamic_offset + run->launch->dynamic_shared;
    for (uint32_t first = 0; first < count; first += WARP_SIZE) {
        uint32_t lanes = warp_initial_mask(count, first / WARP_SIZE), allowed = lanes;
        FOR_EACH_LANE (lane, lanes)
            addresses[lane] = piece_address(descriptor, is_transposed, first_line, lines, first + lane);
        if (r->checker)
            allowed = check_unit_access(r->checker, call->warp, call->accesses + UNIT_SITE_SOURCE, lanes, start);
        FOR_EACH_LANE (lane, lanes) {
            uint8_t *piece = factor->bytes + (size_t)(first + lane) * PIECE_BYTES;
            if (!(allowed >> lane & 1))
                memset(piece, 0, PIECE_BYTES);
            else if (shared_offset(addresses[lane]) + PIECE_BYTES > limit)
                worker_stop(r->worker, LAUNCH_ILLEGAL_ADDRESS);
            else
                memcpy(piece, r->context.shared + shared_offset(addresses[lane]), PIECE_BYTES);
        }
    }
}

static void gather_registers(const UnitCall *call, Factor *factor) {
    for (size_t lane = 0; lane < WARP_SIZE; lane++)
        for (size_t i = 0; i < 4; i++) {
            uint32_t word = (uint32_t)(call->operands[2 + i / 2].u64[lane] >> i % 2 * 32);
            memcpy(factor->bytes + (lane / 4 + i % 2 * CORE_ROWS) * ROW_BYTES + i / 2 * PIECE_BYTES +
                       lane % 4 * sizeof word,
                   &word, sizeof word);
        }
}

static inline float from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t to_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* With masks in place of branches, and no subnormal float, which the flush mode would lose. */
static inline float from_half(uint32_t half) {
    uint32_t size = half & INT16_MAX, is_small = -(uint32_t)(size < 0x400),
             is_large = -(uint32_t)(size >= F16_EXPONENT);
    uint32_t normal = ((size << 13) + (112U << 23)) | (is_large & FLOAT_EXPONENT);
    return from_bits((half & 0x8000) << 16 | (normal & ~is_small) |
                     (to_bits((float)(int32_t)size * 0x1p-24F) & is_small));
}

static inline float from_e4m3(uint32_t byte) {
    return from_half((byte & 0x80) << 8 | (byte & 0x7f) << 7 | (-(uint32_t)((byte & 0x7f) == 0x7f) & F16_EXPONENT)) *
           256;
}

#define DECODE(Word, value)                                                                                            \
    for (size_t i = 0; i < count; i++) {                                                                               \
        Word word;                                                                                                     \
        memcpy(&word, bytes + i * sizeof word, sizeof word);                                                           \
        values[i] = (value);                                                                                           \
    }                                                                                                                  \
    break

VECTORISED static void decode(const uint8_t *restrict bytes, float *restrict values, size_t count,
                              MatrixFormat format) {
    switch (format) {
    case FORMAT_F16: DECODE(uint16_t, from_half(word));
    case FORMAT_BF16: DECODE(uint16_t, from_bits((uint32_t)word << 16));
    case FORMAT_TF32: DECODE(uint32_t, from_bits(word & 0xffffe000U));
    case FORMAT_E4M3: DECODE(uint8_t, from_e4m3(word));
    case FORMAT_E5M2: DECODE(uint8_t, from_half((uint32_t)word << 8));
    case FORMAT_S8: DECODE(int8_t, (float)word);
    default: DECODE(uint8_t, (float)word);
    }
}

/* Eight rows of a column. Wider vectors would go through memory on AVX2. */
typedef float Rows __attribute__((vector_size(CORE_ROWS * sizeof(float))));

VECTORISED static void multiply(const Rows (*a)[2], const float *b, size_t depth, size_t line_step, size_t k_step,
                                size_t columns, uint32_t (*restrict products)[WARP_SIZE]) {
    for (size_t tile = 0; tile < columns / CORE_ROWS; tile++) {
        Rows sums[CORE_ROWS][2];
        for (size_t first = 0; first < CORE_ROWS; first += 4) {
            const float *line = b + (tile * CORE_ROWS + first) * line_step;
            Rows some[4][2] = {0};
            for (size_t k = 0; k < depth; k++, line += k_step)
                for (size_t i = 0; i < COUNT_OF(some); i++) {
                    some[i][0] += a[k][0] * line[i * line_step];
                    some[i][1] += a[k][1] * line[i * line_step];
                }
            for (size_t i = 0; i < COUNT_OF(some); i++)
                sums[first + i][0] = some[i][0], sums[first + i][1] = some[i][1];
        }
        for (size_t i = 0; i < 4; i++)
            for (size_t row = 0; row < CORE_ROWS; row++)
                for (size_t pair = 0; pair < 4; pair++)
                    products[4 * tile + i][4 * row + pair] = to_bits(sums[2 * pair + i % 2][i / 2][row]);
    }
}

void multiply_in_warpgroup(const UnitCall *call, uint32_t mask) {
    Resident *r = call->r;
    if (mask != UINT32_MAX || r->worker->run->warps < ROUND_UP(call->warp + 1, WARPGROUP_WARPS))
        unit_fail(call, mask, _("all 128 threads of a warpgroup must run a wgmma"));
    ProductForm form = {(uint32_t)call->operands[0].u64[0]};
    size_t depth = 8 * ROW_BYTES / matrix_format_bits(form.a);
    Factor factor;
    Rows a[ROW_BYTES][2];
    if (r->checker) check_flight_in_group(r->checker, call->warp * WARP_SIZE, QUEUE_PRODUCTS);
    if (form.has_a_in_registers)
        gather_registers(call, &factor);
    else
        gather(call, call->operands[2].u64[0], form.transposes_a, call->warp % WARPGROUP_WARPS * ROWS, ROWS, &factor);
    decode(factor.bytes, factor.values, ROWS * depth, form.a);
    for (size_t k = 0; k < depth; k++)
        for (size_t row = 0; row < ROWS; row++)
            a[k][row / CORE_ROWS][row % CORE_ROWS] =
                factor.values[form.transposes_a ? k * ROWS + row : row * depth + k] * (form.negates ? -1.0F : 1.0F);
    gather(call, call->operands[1].u64[0], form.transposes_b, 0, form.columns, &factor);
    decode(factor.bytes, factor.values, form.columns * depth, form.b);
    uint32_t(*products)[WARP_SIZE] = r->context.exchange->products;
    multiply(a, factor.values, depth, form.transposes_b ? 1 : depth, form.transposes_b ? form.columns : 1, form.columns,
             products);
    for (size_t i = 0; form.a >= FORMAT_S8 && i < form.columns / 2U; i++)
        for (size_t lane = 0; lane < WARP_SIZE; lane++)
            products[i][lane] = (uint32_t)(int32_t)from_bits(products[i][lane]);
}
