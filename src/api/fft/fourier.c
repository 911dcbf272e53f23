/* Stockham's algorithm for a length with small factors, and Bluestein's for the others. */
#include "api/fft/fourier.h"

#include "base/memory.h"
#include "runtime/library.h"

#include <complex.h>
#include <math.h>
#include <string.h>

enum { MAX_RADIX = 31 };

/* C's own product tests every result for NaNs. */
static inline Number times(Number a, Number b) {
    return __builtin_complex((creal(a) * creal(b)) - (cimag(a) * cimag(b)),
                             (creal(a) * cimag(b)) + (cimag(a) * creal(b)));
}

static inline Number times_minus_i(Number a) { return __builtin_complex(cimag(a), -creal(a)); }

/* Exact at every quarter turn, so that small transforms of integers give integers. */
static Number root_of_unity(int64_t power, int64_t order) {
    double angle = M_PI_2 * (double)(4 * power % order) / (double)order;
    Number root = __builtin_complex(cos(angle), -sin(angle));
    for (int64_t quarters = 4 * power / order; quarters; quarters--) root = times_minus_i(root);
    return root;
}

/* 4, or else the least prime factor; something above MAX_RADIX if that is. */
static int radix_of(int64_t length) {
    int radix = length % 4 ? 2 : 4;
    while (radix <= MAX_RADIX && length % radix) radix++;
    return radix;
}

static bool has_small_factors(int64_t length) {
    while (radix_of(length) <= MAX_RADIX) length /= radix_of(length);
    return length == 1;
}

/* It turns each of `count` sequences into `radix` shorter ones, interleaved so that the result comes out in order. */
typedef struct {
    const Number *from, *roots;
    Number *to;
    int64_t shorter, count;
    int64_t step; /* between the roots that it uses */
    int radix;
} Pass;

/* Each of these two makes the butterflies of one position in `width` sequences. */
static void butterflies_of_four(const Pass *pass, const Number *from, Number *to, int64_t width,
                                const Number *twiddles) {
    int64_t count = pass->count, gap = pass->shorter * count;
    for (int64_t i = 0; i < width; i++) {
        Number a = from[i], b = from[i + gap], c = from[i + (2 * gap)], d = from[i + (3 * gap)];
        Number turned = times_minus_i(b - d);
        to[i] = (a + c) + (b + d);
        to[i + count] = times((a - c) + turned, twiddles[1]);
        to[i + (2 * count)] = times((a + c) - (b + d), twiddles[2]);
        to[i + (3 * count)] = times((a - c) - turned, twiddles[3]);
    }
}

static void butterflies(const Pass *pass, const Number *from, Number *to, int64_t width, const Number *twiddles,
                        const Number *roots) {
    int64_t count = pass->count, gap = pass->shorter * count;
    int radix = pass->radix;
    for (int64_t i = 0; i < width; i++)
        for (int output = 0; output < radix; output++) {
            Number sum = from[i];
            for (int input = 1, power = 0; input < radix; input++) {
                power += power + output < radix ? output : output - radix;
                sum += times(from[i + (input * gap)], roots[power]);
            }
            to[i + (output * count)] = times(sum, twiddles[output]);
        }
}

/* Butterflies are numbered by their first input. */
static void run_pass(const void *context, int64_t begin, int64_t end) {
    const Pass *pass = context;
    Number roots[MAX_RADIX], twiddles[MAX_RADIX];
    for (int i = 0; i < pass->radix; i++) roots[i] = pass->roots[i * pass->shorter * pass->step];
    for (int64_t at = begin / pass->count; begin < end; at++) {
        int64_t width = MIN(end, (at + 1) * pass->count) - begin;
        Number *to = pass->to + begin + (at * (pass->radix - 1) * pass->count);
        for (int i = 0; i < pass->radix; i++) twiddles[i] = pass->roots[i * at * pass->step];
        if (pass->radix == 4)
            butterflies_of_four(pass, pass->from + begin, to, width, twiddles);
        else
            butterflies(pass, pass->from + begin, to, width, twiddles, roots);
        begin += width;
    }
}

static void stockham(const Fourier *fourier, Number *data, Number *scratch, int64_t count) {
    int64_t total = fourier->length * count;
    Number *from = data, *to = scratch;
    for (int64_t length = fourier->length, step = 1; length > 1;) {
        int radix = radix_of(length);
        length /= radix;
        heddle_library_share(length * count * step, (double)total, run_pass,
                             &(Pass){from, fourier->roots, to, length, count * step, step, radix});
        step *= radix;
        Number *done = to;
        to = from;
        from = done;
    }
    if (from != data) memcpy(data, from, total * sizeof *data);
}

/* As a convolution with the chirp. The inverse transform is the forward one between conjugations. */
static void bluestein(const Fourier *fourier, Number *data, int64_t count) {
    int64_t length = fourier->length, padded = fourier->longer->length;
    Number *line = xcalloc(2 * padded, sizeof *line);
    for (Number *sequence = data; sequence < data + count; sequence++) {
        for (int64_t i = 0; i < padded; i++) line[i] = i < length ? times(sequence[i * count], fourier->roots[i]) : 0;
        stockham(fourier->longer, line, line + padded, 1);
        for (int64_t i = 0; i < padded; i++) line[i] = conj(times(line[i], fourier->filter[i]));
        stockham(fourier->longer, line, line + padded, 1);
        for (int64_t i = 0; i < length; i++) sequence[i * count] = times(conj(line[i]), fourier->roots[i]);
    }
    free(line);
}

static void prepare_bluestein(Fourier *fourier) {
    int64_t length = fourier->length, padded = 1;
    while (padded < 2 * length) padded *= 2;
    fourier->longer = fourier_new(padded);
    fourier->filter = xcalloc(2 * padded, sizeof *fourier->filter);
    for (int64_t i = 0, square = 0; i < length; square = (square + (2 * i++) + 1) % (2 * length)) {
        fourier->roots[i] = root_of_unity(square, 2 * length);
        fourier->filter[i] = fourier->filter[i ? padded - i : 0] = conj(fourier->roots[i]) / (double)padded;
    }
    stockham(fourier->longer, fourier->filter, fourier->filter + padded, 1);
}

Fourier *fourier_new(int64_t length) {
    Fourier *fourier = xcalloc(1, sizeof *fourier);
    *fourier = (Fourier){.length = length, .roots = xcalloc(length, sizeof(Number))};
    if (has_small_factors(length))
        for (int64_t i = 0; i < length; i++) fourier->roots[i] = root_of_unity(i, length);
    else
        prepare_bluestein(fourier);
    return fourier;
}

void fourier_free(Fourier *fourier) {
    if (!fourier) return;
    fourier_free(fourier->longer);
    free(fourier->filter);
    free(fourier->roots);
    free(fourier);
}

void fourier_run(const Fourier *fourier, Number *data, Number *scratch, int64_t count) {
    if (fourier->longer)
        bluestein(fourier, data, count);
    else
        stockham(fourier, data, scratch, count);
}
