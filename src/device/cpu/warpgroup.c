/* warpgroup.c - one warp's part of a wgmma: 16 rows of A times all of B. Every format fits a float exactly, and so does
 * a sum of 32 products of bytes. */
#include "base/vectorised.h"
#include "device/cpu/units.h"
#include "ir/matrix.h"
#include "os/i18n.h"

#include <string.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

enum { ROWS = 16, MAX_COLUMNS = 256, ROW_BYTES = 32, CORE_ROWS = 8 };

/* An operand, as pieces of 16 bytes. Each line of it has 32 bytes along k. A transposed piece has one k of 8 lines. */
typedef struct {
    _Alignas(64) uint8_t bytes[MAX_COLUMNS * ROW_BYTES];
    _Alignas(64) float values[MAX_COLUMNS * ROW_BYTES];
} Factor;

enum { FIELD = 0x3fff, MAX_PIECES = MAX_COLUMNS * ROW_BYTES / PIECE_BYTES };

static inline uint32_t swizzled(uint32_t place, uint32_t base, uint32_t width) {
    return place ^ (((place >> 7) - base) & (width / PIECE_BYTES - 1)) << 4;
}

/* The pieces of a transposed operand are numbered by k and then by line, and the others by line and then by k. */
VECTORISED static void find_pieces(uint64_t descriptor, bool is_transposed, uint32_t first_line, uint32_t lines,
                                   uint32_t *places) {
    static const uint32_t shifts[] = {4, 7, 6, 5};
    uint32_t start = (descriptor & FIELD) << 4, leading = (descriptor >> 16 & FIELD) << 4,
             stride = (descriptor >> 32 & FIELD) << 4, base = descriptor >> 49 & 7, shift = shifts[descriptor >> 62];
    uint32_t width = 1U << shift, cores = lines / CORE_ROWS;
    bool swizzles = width > PIECE_BYTES;
    for (uint32_t k = 0; is_transposed && k < 2 * CORE_ROWS; k++) {
        uint32_t row = start + k % CORE_ROWS * width + k / CORE_ROWS * (swizzles ? stride : leading);
        for (uint32_t core = 0, byte = 2 * first_line; core < cores; core++, byte += PIECE_BYTES)
            places[(size_t)k * cores + core] =
                swizzled(row + (byte >> shift) * (swizzles ? leading : stride) + (byte & (width - 1)), base, width);
    }
    for (size_t core = 0; !is_transposed && core < cores; core++) {
        uint32_t corner = start + (first_line / CORE_ROWS + (uint32_t)core) * stride;
#pragma GCC unroll 1 /* or it is not vectorised */
        for (uint32_t i = 0; i < 2 * CORE_ROWS; i++)
            places[core * 2 * CORE_ROWS + i] =
                swizzled(corner + (i / 2 << shift) + i % 2 * (swizzles ? PIECE_BYTES : leading), base, width);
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

#ifdef __x86_64__
/* No compiler finds the processor's own conversion, which comes with AVX2. */
__attribute__((target("avx,f16c"))) static void widen_halves(const uint8_t *shared, const uint32_t *places,
                                                             size_t count, float *values) {
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        _mm256_store_ps(values + i * CORE_ROWS,
                        _mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)(shared + places[i]))));
}
#endif

/* The warp has just met, so its first lane stands for all. */
static void gather(const UnitCall *call, uint64_t descriptor, bool is_transposed, uint32_t first_line, uint32_t lines,
                   MatrixFormat format, Factor *factor) {
    uint32_t places[MAX_PIECES], count = lines * ROW_BYTES / PIECE_BYTES;
    memset(places, 0, count * sizeof *places);
    uint64_t start = SHARED_WINDOW + ((descriptor & FIELD) << 4);
    find_pieces(descriptor, is_transposed, first_line, lines, places);
    const uint8_t *shared = call->r->context.shared;
    size_t sound = unit_clear_pieces(call, UNIT_SITE_SOURCE, 0, start, places, count);
#ifdef __x86_64__
    if (sound == count && format == FORMAT_F16 && __builtin_cpu_supports("avx2")) {
        widen_halves(shared, places, count, factor->values);
        return;
    }
#endif
    for (size_t i = 0; i < sound; i++) memcpy(factor->bytes + i * PIECE_BYTES, shared + places[i], PIECE_BYTES);
    for (size_t i = sound; i < count; i++) {
        static const uint8_t zeroes[PIECE_BYTES];
        const uint8_t *piece = unit_access(call, UNIT_SITE_SOURCE, 1, SHARED_WINDOW + places[i], start, PIECE_BYTES);
        memcpy(factor->bytes + i * PIECE_BYTES, piece ? piece : zeroes, PIECE_BYTES);
    }
    decode(factor->bytes, factor->values, count * PIECE_BYTES * 8 / matrix_format_bits(format), format);
}

/* Eight rows of a column. Wider vectors would go through memory on AVX2. */
typedef float Rows __attribute__((vector_size(CORE_ROWS * sizeof(float))));

#ifdef __clang__
#define PICK(x, y, ...) __builtin_shufflevector(x, y, __VA_ARGS__)
#else
typedef int32_t Picks __attribute__((vector_size(sizeof(Rows))));
#define PICK(x, y, ...) __builtin_shuffle(x, y, (Picks){__VA_ARGS__})
#endif

/* Four columns into the order of the lanes, in steps that are one instruction each. */
__attribute__((always_inline)) static inline void interleave(const Rows *columns, uint32_t *lanes) {
    typedef Rows __attribute__((may_alias)) Lanes;
    Rows first[] = {PICK(columns[0], columns[1], 0, 8, 1, 9, 4, 12, 5, 13),
                    PICK(columns[0], columns[1], 2, 10, 3, 11, 6, 14, 7, 15)};
    Rows last[] = {PICK(columns[2], columns[3], 0, 8, 1, 9, 4, 12, 5, 13),
                   PICK(columns[2], columns[3], 2, 10, 3, 11, 6, 14, 7, 15)};
#pragma GCC unroll 2
    for (size_t i = 0; i < 2; i++) {
        Rows even = PICK(first[i], last[i], 0, 1, 8, 9, 4, 5, 12, 13),
             odd = PICK(first[i], last[i], 2, 3, 10, 11, 6, 7, 14, 15);
        ((Lanes *)lanes)[i] = PICK(even, odd, 0, 1, 2, 3, 8, 9, 10, 11);
        ((Lanes *)lanes)[i + 2] = PICK(even, odd, 4, 5, 6, 7, 12, 13, 14, 15);
    }
}

/* A goes by k, and then by row. */
VECTORISED static void arrange(const float *values, size_t depth, bool is_transposed, float sign,
                               Rows (*restrict a)[2]) {
    size_t k_step = is_transposed ? ROWS : 1, step = is_transposed ? 1 : depth;
    for (size_t k = 0; k < depth; k++)
        for (size_t half = 0; half < 2; half++) {
            const float *v = values + k * k_step + half * CORE_ROWS * step;
            a[k][half] =
                (Rows){v[0], v[step], v[2 * step], v[3 * step], v[4 * step], v[5 * step], v[6 * step], v[7 * step]} *
                sign;
        }
}

/* A register has every other column of a tile, for eight rows. Each pass makes two, and its sums stay in registers. */
__attribute__((always_inline)) static inline void multiply_by_steps(const Rows (*a)[2], const float *b, size_t depth,
                                                                    size_t line_step, size_t k_step, size_t columns,
                                                                    uint32_t (*restrict products)[WARP_SIZE]) {
    for (size_t pass = 0; pass < columns / 4; pass++) {
        const float *line = b + (pass / 2 * CORE_ROWS + pass % 2) * line_step;
        Rows zero = {0}, upper[] = {zero, zero, zero, zero}, lower[] = {zero, zero, zero, zero};
#pragma GCC unroll 4
        for (size_t k = 0; k < depth; k++, line += k_step) {
#pragma GCC unroll 4
            for (size_t pair = 0; pair < 4; pair++) {
                upper[pair] += a[k][0] * line[2 * pair * line_step];
                lower[pair] += a[k][1] * line[2 * pair * line_step];
            }
        }
        interleave(upper, products[pass / 2 * 4 + pass % 2]);
        interleave(lower, products[pass / 2 * 4 + pass % 2 + 2]);
    }
}

FUSING static void multiply(const Rows (*a)[2], const float *b, size_t depth, bool is_transposed, size_t columns,
                            uint32_t (*restrict products)[WARP_SIZE]) {
    enum { HALVES = ROW_BYTES / 2 };
    if (is_transposed)
        multiply_by_steps(a, b, HALVES, 1, columns, columns, products);
    else if (depth == HALVES)
        multiply_by_steps(a, b, HALVES, HALVES, 1, columns, products);
    else
        multiply_by_steps(a, b, depth, depth, 1, columns, products);
}

void multiply_in_warpgroup(const UnitCall *call, uint32_t mask, uint64_t *flights) {
    Resident *r = call->r;
    if (mask != UINT32_MAX || r->worker->run->warps < ROUND_UP(call->warp + 1, WARPGROUP_WARPS))
        unit_fail(call, mask, _("all 128 threads of a warpgroup must run a wgmma"));
    ProductForm form = {(uint32_t)call->operands[0].u64[0]};
    size_t depth = 8 * ROW_BYTES / matrix_format_bits(form.a);
    Factor factor;
    Rows a[ROW_BYTES][2];
    uint32_t flight = r->checker ? check_product_start(r->checker, call->warp, call->accesses + UNIT_SITE_SOURCE) : 0;
    for (size_t lane = 0; lane < WARP_SIZE; lane++) flights[lane] = flight;
    if (form.has_a_in_registers) {
        gather_registers(call, &factor);
        decode(factor.bytes, factor.values, ROWS * depth, form.a);
    } else {
        gather(call, call->operands[2].u64[0], form.transposes_a, call->warp % WARPGROUP_WARPS * ROWS, ROWS, form.a,
               &factor);
    }
    arrange(factor.values, depth, form.transposes_a, form.negates ? -1.0F : 1.0F, a);
    gather(call, call->operands[1].u64[0], form.transposes_b, 0, form.columns, form.b, &factor);
    uint32_t(*products)[WARP_SIZE] = r->context.exchange->products;
    multiply(a, factor.values, depth, form.transposes_b, form.columns, products);
    for (size_t i = 0; form.a >= FORMAT_S8 && i < form.columns / 2U; i++)
        for (size_t lane = 0; lane < WARP_SIZE; lane++)
            products[i][lane] = (uint32_t)(int32_t)from_bits(products[i][lane]);
}
