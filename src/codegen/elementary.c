#include "codegen/elementary.h"

#include "codegen/polynomials.h"

#include <float.h>
#include <math.h>

/* A constant is the sum of three doubles. */
typedef const double Constant[3];
static Constant LN2 = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56},
                LN10 = {0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53},
                LOG2_E = {0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56},
                LOG10_E = {0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57},
                LOG10_2 = {0x1.34413509f79ffp-2, -0x1.9dc1da994fd21p-59},
                THIRD = {0x1.5555555555555p-2, 0x1.5555555555555p-56},
                HALF_PI = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110};

/* A number with twice the precision. */
typedef struct {
    Value high, low;
} Pair;

/* An integer as a real, and in the low bits of a word. */
typedef struct {
    Value real, bits;
} Whole;

static bool is_double(Value x) { return bits_of(x) == 64; }
static unsigned fraction_bits(Value x) { return is_double(x) ? DBL_MANT_DIG - 1 : FLT_MANT_DIG - 1; }
static unsigned bias(Value x) { return is_double(x) ? DBL_MAX_EXP - 1 : FLT_MAX_EXP - 1; }

/* One term of the constant, when it is written as a sum in the precision of `x`. */
static double term(Value x, Constant c, unsigned index) {
    if (is_double(x)) return c[index];
    double rest = c[0];
    for (unsigned i = 0; i < index; i++) rest -= (float)rest;
    return (float)(rest + c[1]);
}

static Value add(Emitter *e, Value a, Value b) { return binary(e, LLVMFAdd, a, b); }
static Value sub(Emitter *e, Value a, Value b) { return binary(e, LLVMFSub, a, b); }
static Value mul(Emitter *e, Value a, Value b) { return binary(e, LLVMFMul, a, b); }
static Value quo(Emitter *e, Value a, Value b) { return binary(e, LLVMFDiv, a, b); }
static Value mad(Emitter *e, Value a, Value b, Value c) { return INTRINSIC(e, "llvm.fma", a, b, c); }
static Value neg(Emitter *e, Value x) { return LLVMBuildFNeg(e->builder, x, ""); }
static Value plus(Emitter *e, Value x, double c) { return add(e, x, real_like(x, c)); }
static Value times(Emitter *e, Value x, double c) { return mul(e, x, real_like(x, c)); }
static Value times_plus(Emitter *e, Value x, double c, Value y) { return mad(e, x, real_like(x, c), y); }
static Value size_of(Emitter *e, Value x) { return call_on_first(e, "llvm.fabs", &x, 1); }
static Value root_of(Emitter *e, Value x) { return call_on_first(e, "llvm.sqrt", &x, 1); }
static Value is_below(Emitter *e, Value x, double c) { return compare_reals(e, LLVMRealOLT, x, real_like(x, c)); }
static Value is_above(Emitter *e, Value x, double c) { return compare_reals(e, LLVMRealOGT, x, real_like(x, c)); }
static Value both(Emitter *e, Value a, Value b) { return binary(e, LLVMAnd, a, b); }
static Value as_real(Emitter *e, Value bits) { return as_type(e, bits, is_double(bits) ? TY_F64 : TY_F32); }
static Value bits_like(Emitter *e, Value x, double c) { return as_integer(e, real_like(x, c)); }

Value with_gpu_nan(Emitter *e, Value x) {
    if (is_double(x)) return x;
    return choose(e, compare_reals(e, LLVMRealUNO, x, x), as_real(e, like(as_integer(e, x), INT32_MAX)), x);
}

/* A NaN passes through these. */
static Value at_most(Emitter *e, Value x, double c) { return choose(e, is_above(e, x, c), real_like(x, c), x); }
static Value at_least(Emitter *e, Value x, double c) { return choose(e, is_below(e, x, c), real_like(x, c), x); }

static Value bit_to_top(Emitter *e, Value bits, unsigned bit) {
    return binary_with(e, LLVMShl, binary_with(e, LLVMLShr, bits, bit), bits_of(bits) - 1);
}

static Value flip_sign(Emitter *e, Value x, Value sign) {
    return as_real(e, binary(e, LLVMXor, as_integer(e, x), sign));
}

static Value sign_of(Emitter *e, Value x) { return bit_to_top(e, as_integer(e, x), bits_of(x) - 1); }

static Value is_positive_normal(Emitter *e, Value x) {
    Value least = bits_like(e, x, is_double(x) ? DBL_MIN : FLT_MIN);
    return compare(e, LLVMIntULT, binary(e, LLVMSub, as_integer(e, x), least),
                   binary(e, LLVMSub, bits_like(e, x, INFINITY), least));
}

static Value horner(Emitter *e, const Polynomial *p, unsigned first, unsigned step, Value x) {
    Value coefficient = real_like(x, p->terms[first]);
    return first + step >= p->count ? coefficient : mad(e, horner(e, p, first + step, step, x), x, coefficient);
}

/* A long one is two chains that run side by side. The first term is added last, since its rounding counts most. */
static Value polynomial(Emitter *e, const Polynomial both_types[2], Value x) {
    enum { MAX_CHAIN = 7 };
    const Polynomial *p = &both_types[is_double(x)];
    if (p->count <= MAX_CHAIN) return horner(e, p, 0, 1, x);
    Value square = mul(e, x, x), rest = mad(e, horner(e, p, 2, 2, square), x, horner(e, p, 1, 2, square));
    return mad(e, rest, x, real_like(x, p->terms[0]));
}

/* x + x^3 P(x^2) */
static Value odd_series(Emitter *e, const Polynomial *p, Value x, Value square) {
    return mad(e, mul(e, x, square), polynomial(e, p, square), x);
}

/* The integer nearest to a product. A sum with a large number rounds it; `offset` is added to its bits only. */
static Whole nearest(Emitter *e, Value x, double factor, unsigned offset) {
    Value large = real_like(x, ldexp(1.5, (int)fraction_bits(x)) + offset), sum = times_plus(e, x, factor, large);
    return (Whole){sub(e, sum, large), as_integer(e, sum)};
}

static Value as_exponent(Emitter *e, Value bits) { return binary_with(e, LLVMShl, bits, fraction_bits(bits)); }

/* x 2^n, where both x and the result are normal. */
static Value scaled(Emitter *e, Value x, Value n) {
    return as_real(e, binary(e, LLVMAdd, as_integer(e, x), as_exponent(e, n)));
}

/* Exponentials. Arguments are clamped to just beyond where the result overflows or vanishes. */

static double vanishing_exponent(Value x) { return -(bias(x) + fraction_bits(x) + 2.0); }

static Value clamp_exponent(Emitter *e, Value x, double log2_base) {
    return at_most(e, at_least(e, x, vanishing_exponent(x) / log2_base), (bias(x) + 2.0) / log2_base);
}

/* x 2^n, for an n that is offset by twice the bias. With two factors it overflows and underflows as it should. */
static Value scaled_far(Emitter *e, Value x, Whole n) {
    Value half = as_exponent(e, binary_with(e, LLVMLShr, n.bits, 1));
    return mul(e, mul(e, x, as_real(e, half)), as_real(e, binary(e, LLVMSub, as_exponent(e, n.bits), half)));
}

static Value exp_of_rest(Emitter *e, Value x, Whole n) {
    Value r = times_plus(e, n.real, -term(x, LN2, 1), times_plus(e, n.real, -term(x, LN2, 0), x)),
          one = real_like(x, 1);
    return mad(e, mad(e, polynomial(e, exp_terms, r), r, one), r, one);
}

static Value exp2_of_rest(Emitter *e, const Polynomial *p, Value x, double log2_base, Whole n) {
    Value r = times_plus(e, x, log2_base, neg(e, n.real));
    return mad(e, polynomial(e, p, r), r, real_like(x, 1));
}

/* By `p` for 2^x, or else by the polynomial for e^x. Results that vanish are common, so the result is first made too
 * large for that, and a last product rounds it. Results near overflow are rare. */
static Value exponential(Emitter *e, Evaluation *at, const Polynomial *p, double log2_base) {
    unsigned lift = fraction_bits(at->x) + 4;
    at->is_usual = is_below(e, at->x, (bias(at->x) - lift) / log2_base);
    Value x = at_least(e, at->x, vanishing_exponent(at->x) / log2_base);
    Whole n = nearest(e, x, log2_base, lift);
    Value rest = p ? exp2_of_rest(e, p, x, log2_base, n) : exp_of_rest(e, x, n);
    return times(e, scaled(e, rest, n.bits), ldexp(1, -(int)lift));
}

static Value exp_formula(Emitter *e, Evaluation *at) { return exponential(e, at, NULL, M_LOG2E); }
static Value exp2_formula(Emitter *e, Evaluation *at) { return exponential(e, at, exp2_terms, 1); }
static Value fast_exp(Emitter *e, Evaluation *at) { return exponential(e, at, fast_exp2_terms, M_LOG2E); }
static Value fast_exp2(Emitter *e, Evaluation *at) { return exponential(e, at, fast_exp2_terms, 1); }
static Value fast_exp10(Emitter *e, Evaluation *at) { return exponential(e, at, fast_exp2_terms, M_LN10 / M_LN2); }

/* The error before the last rounding is so small that a result which the type can hold comes out exact. */
static Value exp_of_pair(Emitter *e, Pair x) {
    Whole n = nearest(e, x.high, M_LOG2E, 2 * bias(x.high));
    Value r = times_plus(e, n.real, -term(x.high, LN2, 0), x.high),
          r_low = times_plus(e, n.real, -term(x.high, LN2, 1), x.low);
    Value head = plus(e, r, 1), lost = add(e, sub(e, real_like(r, 1), head), r);
    Value tail = mad(e, mul(e, r, r), polynomial(e, exp_terms, r), lost);
    return scaled_far(e, add(e, head, mad(e, r_low, add(e, head, tail), tail)), n);
}

static Pair product(Emitter *e, Value x, Pair y) {
    Value high = mul(e, x, y.high);
    return (Pair){high, mad(e, x, y.low, mad(e, x, y.high, neg(e, high)))};
}

static Value exp10_formula(Emitter *e, Evaluation *at) {
    Value x = clamp_exponent(e, at->x, M_LN10 / M_LN2);
    return exp_of_pair(e, product(e, x, (Pair){real_like(x, term(x, LN10, 0)), real_like(x, term(x, LN10, 1))}));
}

static Value expm1_formula(Emitter *e, Evaluation *at) {
    Value x = at_least(e, at->x, -40);
    at->is_usual = is_below(e, x, floor(bias(x) * M_LN2));
    Whole n = nearest(e, x, M_LOG2E, bias(x));
    Value exact = times_plus(e, n.real, -term(x, LN2, 0), x), low = times(e, n.real, -term(x, LN2, 1));
    Value r = add(e, exact, low), scale = as_real(e, as_exponent(e, n.bits));
    Value tail = mad(e, mul(e, r, r), polynomial(e, expm1_terms, r), low);
    return INTRINSIC(e, "llvm.copysign", mad(e, scale, tail, mad(e, scale, exact, plus(e, scale, -1))), x);
}

/* Logarithms. */

/* Returns m, where x = m 2^n and m is within a factor of the root of 2 from 1. */
static Value split(Emitter *e, Value x, Value *n) {
    unsigned shift = fraction_bits(x);
    Value least = bits_like(e, x, M_SQRT1_2), large = real_like(x, ldexp(1, (int)shift));
    Value moved = binary(e, LLVMAdd, as_integer(e, x), binary(e, LLVMSub, bits_like(e, x, 1), least));
    Value biased = as_real(e, binary(e, LLVMOr, binary_with(e, LLVMLShr, moved, shift), as_integer(e, large)));
    *n = sub(e, biased, plus(e, large, bias(x)));
    return as_real(e, binary(e, LLVMAdd, binary_with(e, LLVMAnd, moved, (1ULL << shift) - 1), least));
}

/* log(1 + f) - f, as two factors. For doubles it is 2 atanh(s) - f with s = f / (2 + f), which needs fewer terms. */
static void log_tail(Emitter *e, Value f, Value factors[2]) {
    if (!is_double(f)) {
        factors[0] = mul(e, f, f);
        factors[1] = polynomial(e, log_terms, f);
        return;
    }
    Value s = quo(e, f, plus(e, f, 2)), square = mul(e, s, s);
    factors[0] = s;
    factors[1] = mad(e, add(e, square, square), polynomial(e, atanh_terms, square), neg(e, f));
}

static Value log_plus(Emitter *e, Value x, Value correction) {
    Value n = NULL, f = plus(e, split(e, x, &n), -1), tail[2];
    log_tail(e, f, tail);
    if (is_double(x)) correction = times_plus(e, n, term(x, LN2, 1), correction ? correction : real_like(x, -0.0));
    Value of_fraction = correction ? add(e, f, mad(e, tail[0], tail[1], correction)) : mad(e, tail[0], tail[1], f);
    return times_plus(e, n, term(x, LN2, 0), of_fraction);
}

static Value log_formula(Emitter *e, Evaluation *at) {
    at->is_usual = is_positive_normal(e, at->x);
    return log_plus(e, at->x, NULL);
}

static Value log1p_formula(Emitter *e, Evaluation *at) {
    Value x = at->x, sum = plus(e, x, 1), lost = sub(e, x, plus(e, sum, -1));
    at->is_usual = is_positive_normal(e, sum);
    return INTRINSIC(e, "llvm.copysign", log_plus(e, sum, quo(e, lost, sum)), x);
}

static Value log_to_base(Emitter *e, Value x, Constant of_e, Constant of_2) {
    Value n = NULL, f = plus(e, split(e, x, &n), -1), tail[2];
    log_tail(e, f, tail);
    Value sum = times(e, f, term(x, of_e, 1));
    if (of_2[1] != 0) sum = times_plus(e, n, term(x, of_2, 1), sum);
    sum = times_plus(e, f, term(x, of_e, 0), times_plus(e, mul(e, tail[0], tail[1]), term(x, of_e, 0), sum));
    return times_plus(e, n, term(x, of_2, 0), sum);
}

static Value log2_formula(Emitter *e, Evaluation *at) {
    at->is_usual = is_positive_normal(e, at->x);
    return log_to_base(e, at->x, LOG2_E, (Constant){1});
}

static Value log10_formula(Emitter *e, Evaluation *at) {
    at->is_usual = is_positive_normal(e, at->x);
    return log_to_base(e, at->x, LOG10_E, LOG10_2);
}

static Value fast_log2(Emitter *e, Evaluation *at) {
    Value n = NULL, f = plus(e, split(e, at->x, &n), -1);
    at->is_usual = is_positive_normal(e, at->x);
    return mad(e, polynomial(e, fast_log2_terms, f), f, n);
}

/* Powers. */

/* atanh(s) = s + s^3 q. A double's exponents are so large that the errors of s^3 and of q count too. */
static Pair atanh_of_pair(Emitter *e, Pair s) {
    Value square = mul(e, s.high, s.high), cube = mul(e, square, s.high), q = NULL, low = NULL;
    if (is_double(square)) {
        Value rest = polynomial(e, long_atanh_terms, square), third = real_like(square, THIRD[0]);
        q = mad(e, square, rest, third);
        Value q_low = plus(e, mad(e, square, rest, sub(e, third, q)), THIRD[1]);
        Value cube_low = product(e, s.high, (Pair){square, mad(e, s.high, s.high, neg(e, square))}).low;
        low = mad(e, cube, q_low, mad(e, cube_low, q, mad(e, s.low, mad(e, square, square, square), s.low)));
    } else {
        q = polynomial(e, atanh_terms, square);
        low = mad(e, s.low, square, s.low);
    }
    Value high = mad(e, cube, q, s.high);
    return (Pair){high, add(e, mad(e, cube, q, sub(e, s.high, high)), low)};
}

static Pair half_log(Emitter *e, Value x) {
    Value n = NULL, m = split(e, x, &n), f = plus(e, m, -1), inverse = quo(e, real_like(x, 1), plus(e, m, 1));
    Value s = mul(e, f, inverse), remainder = mad(e, neg(e, s), f, times_plus(e, s, -2, f));
    Pair of_fraction = atanh_of_pair(e, (Pair){s, mul(e, remainder, inverse)});
    Value high = times_plus(e, n, term(x, LN2, 0) / 2, of_fraction.high);
    Value lost = add(e, times_plus(e, n, term(x, LN2, 0) / 2, neg(e, high)), of_fraction.high);
    return (Pair){high, add(e, lost, times_plus(e, n, term(x, LN2, 1) / 2, of_fraction.low))};
}

static Value is_zero_to_positive(Emitter *e, Value x, Value y) {
    return both(e, compare_reals(e, LLVMRealOEQ, x, real_like(x, 0)), is_above(e, y, 0));
}

/* What depends on the exponent alone is computed once if that is uniform. */
static Value pow_formula(Emitter *e, Evaluation *at) {
    Value x = at->x, y = at->y, size = size_of(e, x), vanishes = is_zero_to_positive(e, x, y);
    Whole whole = nearest(e, y, 1, 0);
    Value is_whole = compare_reals(e, LLVMRealOEQ, whole.real, y), none = like(whole.bits, 0);
    Value is_allowed = both(e, is_positive_normal(e, size), binary(e, LLVMOr, is_above(e, x, 0), is_whole));
    at->is_usual = both(e, binary(e, LLVMOr, is_allowed, vanishes), is_below(e, size_of(e, y), 0x1p22));
    Pair exponent = product(e, add(e, y, y), half_log(e, size));
    Value clamped = clamp_exponent(e, exponent.high, M_LOG2E), zero = real_like(x, 0);
    Value low = choose(e, compare_reals(e, LLVMRealOEQ, clamped, exponent.high), exponent.low, zero);
    Value sign = both(e, choose(e, is_whole, bit_to_top(e, whole.bits, 0), none), as_integer(e, x));
    return flip_sign(e, choose(e, vanishes, zero, exp_of_pair(e, (Pair){clamped, low})), sign);
}

static Value fast_pow(Emitter *e, Evaluation *at) {
    Evaluation exponent = {.x = mul(e, at->y, fast_log2(e, at))};
    Value power = fast_exp2(e, &exponent), vanishes = is_zero_to_positive(e, at->x, at->y);
    at->is_usual = binary(e, LLVMOr, both(e, at->is_usual, exponent.is_usual), vanishes);
    return choose(e, vanishes, real_like(power, 0), power);
}

/* With |x| = m 2^(3q + j) for j from -1 to 1, a guess at (m 2^j)^(-1/3) gives both the root and Newton's slope. */
static Value cbrt_formula(Emitter *e, Evaluation *at) {
    Value size = size_of(e, at->x), n = NULL, m = split(e, size, &n);
    at->is_usual = is_positive_normal(e, size);
    Whole q = nearest(e, n, THIRD[0], 0);
    Value j = times_plus(e, q.real, -3, n), cube = scaled(e, size, binary_with(e, LLVMMul, q.bits, (uint64_t)-3));
    double up = cbrt(2), down = cbrt(0.5);
    Value of_j = mad(e, times_plus(e, j, (down + up) / 2 - 1, real_like(j, (down - up) / 2)), j, real_like(j, 1));
    Value guess = mul(e, polynomial(e, cbrt_terms, m), of_j), square = mul(e, guess, guess);
    Value root = mul(e, cube, square), slope = times(e, square, -THIRD[0]);
    for (unsigned step = 0; step <= is_double(m); step++)
        root = mad(e, mad(e, mul(e, root, root), root, neg(e, cube)), slope, root);
    return flip_sign(e, scaled(e, root, q.bits), sign_of(e, at->x));
}

static Value hypot_formula(Emitter *e, Evaluation *at) {
    Value x = size_of(e, at->x), y = size_of(e, at->y), is_first = compare_reals(e, LLVMRealOGT, x, y);
    Value large = choose(e, is_first, x, y), small = choose(e, is_first, y, x);
    Value sum = mad(e, large, large, mul(e, small, small));
    Value is_not_tiny = binary(e, LLVMOr, is_above(e, sum, is_double(x) ? 0x1p-960 : 0x1p-96),
                               compare_reals(e, LLVMRealOEQ, large, real_like(x, 0)));
    at->is_usual = both(e, is_not_tiny, is_below(e, sum, INFINITY));
    return root_of(e, sum);
}

/* Circular functions. LLVM shares the work between the sine and the cosine of one angle. */

typedef struct {
    Value sine, cosine; /* of what is left of the angle's size after whole quarter turns */
    Value quarters, is_odd;
} Angle;

static Angle reduce_angle(Emitter *e, Value x, Value *is_usual) {
    Value r = size_of(e, x);
    *is_usual = is_below(e, r, is_double(x) ? 0x1p30 : 0x1p16);
    Whole n = nearest(e, r, M_2_PI, 0);
    for (unsigned i = 0; i < 3; i++) r = times_plus(e, n.real, -term(x, HALF_PI, i), r);
    Value square = mul(e, r, r);
    return (Angle){odd_series(e, sin_terms, r, square),
                   mad(e, polynomial(e, cos_terms, square), square, real_like(x, 1)), n.bits,
                   compare_with(e, LLVMIntSLT, bit_to_top(e, n.bits, 0), 0)};
}

static Value sin_formula(Emitter *e, Evaluation *at) {
    Angle a = reduce_angle(e, at->x, &at->is_usual);
    return flip_sign(e, choose(e, a.is_odd, a.cosine, a.sine),
                     binary(e, LLVMXor, bit_to_top(e, a.quarters, 1), sign_of(e, at->x)));
}

static Value cos_formula(Emitter *e, Evaluation *at) {
    Angle a = reduce_angle(e, at->x, &at->is_usual);
    return flip_sign(e, choose(e, a.is_odd, a.sine, a.cosine),
                     bit_to_top(e, binary_with(e, LLVMAdd, a.quarters, 1), 1));
}

static Value tan_formula(Emitter *e, Evaluation *at) {
    Angle a = reduce_angle(e, at->x, &at->is_usual);
    return flip_sign(e, quo(e, choose(e, a.is_odd, a.cosine, a.sine), choose(e, a.is_odd, a.sine, a.cosine)),
                     binary(e, LLVMXor, bit_to_top(e, a.quarters, 0), sign_of(e, at->x)));
}

/* What is left of an angle after whole half turns, in half turns. As on a GPU, its error grows with the angle. */
static Value reduce_fast(Emitter *e, Value x, Value *sign) {
    Value turns = times(e, x, M_1_PI), whole = call_on_first(e, "llvm.roundeven", &turns, 1);
    *sign = bit_to_top(e, nearest(e, whole, 1, 0).bits, 0);
    return sub(e, turns, whole);
}

static Value fast_sin(Emitter *e, Evaluation *at) {
    Value sign = NULL, r = reduce_fast(e, size_of(e, at->x), &sign);
    Value sine = mul(e, polynomial(e, sinpi_terms, mul(e, r, r)), r);
    return flip_sign(e, at_least(e, at_most(e, sine, 1), -1), binary(e, LLVMXor, sign, sign_of(e, at->x)));
}

static Value fast_cos(Emitter *e, Evaluation *at) {
    Value sign = NULL, r = reduce_fast(e, size_of(e, at->x), &sign), square = mul(e, r, r);
    return flip_sign(e, mad(e, polynomial(e, cospi_terms, square), square, real_like(r, 1)), sign);
}

/* quarters * pi / 2 + factor * x */
static Value from_quarters(Emitter *e, double quarters, double factor, Value x) {
    return plus(e, times_plus(e, x, factor, real_like(x, quarters * term(x, HALF_PI, 0))),
                quarters * term(x, HALF_PI, 1));
}

/* The angle of a point in the first octant. For the tighter bound of doubles, a large one is measured from pi / 4. */
static Value small_angle(Emitter *e, Value y, Value x) {
    if (!is_double(x)) {
        Value ratio = quo(e, y, x);
        return odd_series(e, atan_terms, ratio, mul(e, ratio, ratio));
    }
    Value is_large = compare_reals(e, LLVMRealOGT, add(e, y, y), x);
    Value ratio = quo(e, choose(e, is_large, sub(e, y, x), y), choose(e, is_large, add(e, y, x), x));
    Value angle = odd_series(e, small_atan_terms, ratio, mul(e, ratio, ratio));
    return choose(e, is_large, from_quarters(e, 0.5, 1, angle), angle);
}

/* The angle of a point in the first quadrant. */
static Value first_angle(Emitter *e, Value y, Value x) {
    Value is_steep = compare_reals(e, LLVMRealOGT, y, x);
    Value angle = small_angle(e, choose(e, is_steep, x, y), choose(e, is_steep, y, x));
    return choose(e, is_steep, from_quarters(e, 1, -1, angle), angle);
}

static Value atan_formula(Emitter *e, Evaluation *at) {
    Value x = at->x;
    return flip_sign(e, first_angle(e, size_of(e, x), real_like(x, 1)), sign_of(e, x));
}

static Value atan2_formula(Emitter *e, Evaluation *at) {
    Value y = at->x, x = at->y, angle = first_angle(e, size_of(e, y), size_of(e, x));
    Value sum = add(e, size_of(e, x), size_of(e, y));
    at->is_usual = both(e, is_above(e, sum, 0), is_below(e, sum, INFINITY));
    return flip_sign(e, choose(e, is_below(e, x, 0), from_quarters(e, 2, -1, angle), angle), sign_of(e, y));
}

/* asin |x|, or where |x| is large, half of acos |x|. */
static Value small_arc(Emitter *e, Value x, Value *is_large, Value *is_usual) {
    Value size = size_of(e, x), other = times_plus(e, size, -0.5, real_like(x, 0.5));
    *is_usual = compare_reals(e, LLVMRealOLE, size, real_like(x, 1));
    *is_large = is_above(e, size, 0.5);
    return odd_series(e, asin_terms, choose(e, *is_large, root_of(e, other), size),
                      choose(e, *is_large, other, mul(e, x, x)));
}

static Value asin_formula(Emitter *e, Evaluation *at) {
    Value is_large = NULL, arc = small_arc(e, at->x, &is_large, &at->is_usual);
    return flip_sign(e, choose(e, is_large, from_quarters(e, 1, -2, arc), arc), sign_of(e, at->x));
}

static Value acos_formula(Emitter *e, Evaluation *at) {
    Value x = at->x, is_large = NULL, arc = small_arc(e, x, &is_large, &at->is_usual);
    return choose(e, is_large, choose(e, is_below(e, x, 0), from_quarters(e, 2, -2, arc), add(e, arc, arc)),
                  from_quarters(e, 1, -1, flip_sign(e, arc, sign_of(e, x))));
}

/* Hyperbolic functions, and the rest. */

/* e^x / 2 + sign e^-x / 2 */
static Value half_sum(Emitter *e, Value size, double sign) {
    Value x = at_most(e, size, (bias(size) + 3) * M_LN2);
    Whole n = nearest(e, x, M_LOG2E, 2 * bias(x) - 1);
    Value rising = scaled_far(e, exp_of_rest(e, x, n), n);
    return add(e, rising, quo(e, real_like(x, sign / 4), rising));
}

static Value cosh_formula(Emitter *e, Evaluation *at) { return half_sum(e, size_of(e, at->x), 1); }

static Value sinh_formula(Emitter *e, Evaluation *at) {
    Value size = size_of(e, at->x), small = odd_series(e, sinh_terms, size, mul(e, size, size));
    return flip_sign(e, choose(e, is_above(e, size, 1), half_sum(e, size, -1), small), sign_of(e, at->x));
}

/* 1 - 2 / (e^2x + 1), which cancels for a small x. */
static Value large_tanh(Emitter *e, Value size) {
    Value x = at_most(e, size, 20);
    Whole n = nearest(e, x, 2 * M_LOG2E, bias(x));
    Value rest = is_double(x) ? exp_of_rest(e, add(e, x, x), n) : exp2_of_rest(e, fast_exp2_terms, x, 2 * M_LOG2E, n);
    return plus(e, quo(e, real_like(x, -2), mad(e, rest, as_real(e, as_exponent(e, n.bits)), real_like(x, 1))), 1);
}

static Value tanh_formula(Emitter *e, Evaluation *at) {
    Value size = size_of(e, at->x), small = odd_series(e, tanh_terms, size, mul(e, size, size));
    return flip_sign(e, choose(e, is_above(e, size, 0.75), large_tanh(e, size), small), sign_of(e, at->x));
}

static Value fast_tanh(Emitter *e, Evaluation *at) {
    Value size = size_of(e, at->x);
    return flip_sign(e, choose(e, is_above(e, size, 0x1p-8), large_tanh(e, size), size), sign_of(e, at->x));
}

static Value erf_formula(Emitter *e, Evaluation *at) {
    Value size = size_of(e, at->x), small = mad(e, polynomial(e, erf_terms, mul(e, size, size)), size, size);
    Value exponent = polynomial(e, log_erfc_terms, plus(e, at_most(e, size, 4), -1));
    Whole n = nearest(e, exponent, 1, bias(size));
    Value large = mad(e, neg(e, exp2_of_rest(e, fast_exp2_terms, exponent, 1, n)), as_real(e, as_exponent(e, n.bits)),
                      real_like(size, 1));
    return flip_sign(e, choose(e, is_above(e, size, 1), large, small), sign_of(e, at->x));
}

static Value erfc_formula(Emitter *e, Evaluation *at) {
    Value a = at_most(e, size_of(e, at->x), sqrt(-vanishing_exponent(at->x) * M_LN2)), one = real_like(a, 1);
    Value u = quo(e, a, plus(e, a, 3)), t = times_plus(e, u, 2, neg(e, one)), square = mul(e, a, a);
    Value ratio = quo(e, mad(e, polynomial(e, erfc_terms, t), u, one), times_plus(e, a, 2, one));
    Value tail = mul(e, ratio, exp_of_pair(e, (Pair){neg(e, square), mad(e, neg(e, a), a, square)}));
    return choose(e, is_below(e, at->x, 0), sub(e, real_like(a, 2), tail), tail);
}

/* Exact. The rounded quotient may be one too large, but never too small. */
static Value fmod_formula(Emitter *e, Evaluation *at) {
    Value x = size_of(e, at->x), y = size_of(e, at->y), ratio = quo(e, x, y);
    at->is_usual = both(e, is_below(e, ratio, ldexp(1, (int)fraction_bits(x))), is_above(e, y, 0x1p-100));
    at->is_usual = both(e, at->is_usual, is_below(e, y, INFINITY));
    Value rest = mad(e, neg(e, call_on_first(e, "llvm.floor", &ratio, 1)), y, x);
    return flip_sign(e, choose(e, is_below(e, rest, 0), add(e, rest, y), rest), sign_of(e, at->x));
}

Formula *find_formula(const char *name, Type type, bool is_approximate) {
    static const struct {
        const char *name;
        Formula *accurate, *fast;
        bool is_for_floats_only;
    } formulas[] = {
        {"exp", .accurate = exp_formula, .fast = fast_exp},
        {"exp2", .accurate = exp2_formula, .fast = fast_exp2},
        {"exp10", .accurate = exp10_formula, .fast = fast_exp10},
        {"expm1", .accurate = expm1_formula},
        {"log", .accurate = log_formula},
        {"log2", .accurate = log2_formula, .fast = fast_log2},
        {"log10", .accurate = log10_formula},
        {"log1p", .accurate = log1p_formula},
        {"pow", .accurate = pow_formula, .fast = fast_pow},
        {"cbrt", .accurate = cbrt_formula},
        {"hypot", .accurate = hypot_formula},
        {"sin", .accurate = sin_formula, .fast = fast_sin},
        {"cos", .accurate = cos_formula, .fast = fast_cos},
        {"tan", .accurate = tan_formula, .is_for_floats_only = true},
        {"asin", .accurate = asin_formula},
        {"acos", .accurate = acos_formula},
        {"atan", .accurate = atan_formula},
        {"atan2", .accurate = atan2_formula},
        {"sinh", .accurate = sinh_formula},
        {"cosh", .accurate = cosh_formula},
        {"tanh", .accurate = tanh_formula, .fast = fast_tanh},
        {"erfc", .accurate = erfc_formula},
        {"fmod", .accurate = fmod_formula},
        {"erf", .accurate = erf_formula, .is_for_floats_only = true},
    };
    for (size_t i = 0; i < COUNT_OF(formulas); i++) {
        if (strcmp(formulas[i].name, name) != 0) continue;
        if (type == TY_F64) return formulas[i].is_for_floats_only ? NULL : formulas[i].accurate;
        return is_approximate && formulas[i].fast ? formulas[i].fast : formulas[i].accurate;
    }
    return NULL;
}
