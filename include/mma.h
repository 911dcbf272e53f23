/* mma.h - nvcuda::wmma, over mma.sync. A fragment is made of tiles of 8 rows, each laid out as that instruction takes
 * it. Every index is a constant, so that fragments stay in registers. */
#ifndef HEDDLE_MMA_H
#define HEDDLE_MMA_H

#ifdef __HEDDLE__
#pragma GCC system_header
#endif

#include "cuda_bf16.h"

#ifdef HEDDLE_COMPILES_KERNELS
namespace nvcuda {
namespace wmma {

struct row_major;
struct col_major;
struct matrix_a;
struct matrix_b;
struct accumulator;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}

namespace experimental {
namespace precision {
struct u4;
struct s4;
struct b1;
} // namespace precision
enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
} // namespace experimental

namespace details {

template <class _T> struct storage {
    typedef _T type;
};
template <> struct storage<precision::tf32> {
    typedef float type;
};

template <> struct storage<experimental::precision::u4> {
    typedef unsigned type;
};
template <> struct storage<experimental::precision::s4> {
    typedef int type;
};
template <> struct storage<experimental::precision::b1> {
    typedef unsigned type;
};
template <class _T> constexpr bool is_packed() {
    return __heddle_std::is_same<_T, experimental::precision::u4>::value ||
           __heddle_std::is_same<_T, experimental::precision::s4>::value ||
           __heddle_std::is_same<_T, experimental::precision::b1>::value;
}

template <class _T, int... _I> struct indices {};
template <int _Count> using up_to = __make_integer_seq<indices, int, _Count>;
#define HEDDLE_EACH(...)                                                                                               \
    (void)std::initializer_list<int> { ((void)(__VA_ARGS__), 0)... }

/* Where a lane's element lies, with K as the column of both factors. Four lanes share a row, each with a word of it. */
template <class _Use, int _Rows, class _T> struct layout {
    enum {
        is_sum = __heddle_std::is_same<_Use, accumulator>::value,
        run = is_sum           ? 2
              : sizeof(_T) < 4 ? 4 / sizeof(_T)
                               : 1,
        stacked = __heddle_std::is_same<_Use, matrix_b>::value || _Rows < 16 ? 1 : 2
    };
    template <int _Columns>
    HEDDLE_DEVICE size_t offset(unsigned i, bool rows_are_lines, unsigned stride, unsigned lane) {
        unsigned tile = i / run, across = _Columns / (4 * run);
        unsigned row = lane / 4 + 8 * (tile % stacked + tile / (stacked * across) * stacked);
        unsigned column = lane % 4 * run + i % run + 4 * run * (tile / stacked % across);
        return rows_are_lines ? (size_t)row * stride + column : (size_t)column * stride + row;
    }
};

} // namespace details

template <class _Use, int _M, int _N, int _K, class _T, class _Layout = void> struct fragment {
    typedef typename details::storage<_T>::type storage_element_type;
    typedef storage_element_type element_type;
    enum {
        __is_b = __heddle_std::is_same<_Use, matrix_b>::value,
        __is_sum = __heddle_std::is_same<_Use, accumulator>::value,
        __rows = __is_b ? _N : _M,
        __columns = __is_sum ? _N : _K
    };
    enum { num_elements = __rows * __columns / 32, num_storage_elements = num_elements };
    static_assert(warpSize == 32, "heddle does not support wmma with 64 lanes");

    storage_element_type x[num_elements];

    HEDDLE_DEVICE size_t __offset(unsigned i, bool is_row_major, unsigned stride, unsigned lane = __heddle_lane()) {
        static_assert(!details::is_packed<_T>(), "heddle does not support wmma with 4-bit or 1-bit elements");
        return details::layout<_Use, __rows, element_type>::template offset<__columns>(i, is_row_major != __is_b,
                                                                                       stride, lane);
    }
};

namespace details {

template <class _F, class _T, int... _I> HEDDLE_DEVICE void fill(_F &to, _T value, indices<int, _I...>) {
    HEDDLE_EACH(to.x[_I] = value);
}

#define HEDDLE_LOAD_TILES(form, results)                                                                               \
    asm volatile("ldmatrix.sync.aligned.m8n8.heddle::words" form ".b16 {" results "}, [%4];"                           \
                 : "=r"(pairs[0]), "=r"(pairs[1]), "=r"(pairs[2]), "=r"(pairs[3])                                      \
                 : "l"(line)                                                                                           \
                 : "memory")

/* Up to four tiles of 16-bit elements. Each lane loads one line of one, which costs far less than a gather. */
template <int _First, class _F, class _T>
HEDDLE_DEVICE void load_tiles(_F &to, const _T *from, unsigned stride, bool is_row_major) {
    enum { count = _F::num_elements < 8 ? 2 : 4 };
    bool transposes = is_row_major == _F::__is_b;
    unsigned pairs[4], lane = __heddle_lane();
    const _T *line = from + _F::__offset(_First + lane / 8 * 2, is_row_major, stride, 0) + (size_t)(lane % 8) * stride;
    if (count == 2 && transposes) HEDDLE_LOAD_TILES(".x2.trans", "%0, %1");
    if (count == 2 && !transposes) HEDDLE_LOAD_TILES(".x2", "%0, %1");
    if (count == 4 && transposes) HEDDLE_LOAD_TILES(".x4.trans", "%0, %1, %2, %3");
    if (count == 4 && !transposes) HEDDLE_LOAD_TILES(".x4", "%0, %1, %2, %3");
#pragma unroll
    for (int i = 0; i < count; i++)
        asm("mov.b32 {%0, %1}, %2;"
            : "=h"(to.x[_First + 2 * i].__x), "=h"(to.x[_First + 2 * i + 1].__x)
            : "r"(pairs[i]));
}
#undef HEDDLE_LOAD_TILES

template <class _F, class _T, int... _I>
HEDDLE_DEVICE void load_elements(_F &to, const _T *from, unsigned stride, bool is_row_major, indices<int, _I...>,
                                 __heddle_std::true_type /* as tiles */) {
    HEDDLE_EACH(_I % 8 ? void() : load_tiles<_I / 8 * 8>(to, from, stride, is_row_major));
}

/* Which lane moves which element is not specified, so the warp's accesses before and after are ordered with these. */
template <class _F, class _T, int... _I>
HEDDLE_DEVICE void load_elements(_F &to, const _T *from, unsigned stride, bool is_row_major, indices<int, _I...>,
                                 __heddle_std::false_type) {
    __syncwarp();
    HEDDLE_EACH(to.x[_I] = from[_F::__offset(_I, is_row_major, stride)]);
}

template <class _F, class _T, class _All>
HEDDLE_DEVICE void load(_F &to, const _T *from, unsigned stride, bool is_row_major, _All all) {
    load_elements(to, from, stride, is_row_major, all,
                  __heddle_std::integral_constant<bool, sizeof(_T) == 2 && !_F::__is_sum>());
}

template <class _F, class _T, int... _I>
HEDDLE_DEVICE void store(_T *to, const _F &from, unsigned stride, bool is_row_major, indices<int, _I...>) {
    __syncwarp();
    HEDDLE_EACH(to[_F::__offset(_I, is_row_major, stride)] = from.x[_I]);
    __syncwarp();
}

/* The register of one tile. */
template <class _T> HEDDLE_DEVICE auto word(const _T *x, int tile) -> decltype(x->__x + 0u) {
    unsigned pair;
    asm("mov.b32 %0, {%1, %2};" : "=r"(pair) : "h"(x[2 * tile].__x), "h"(x[2 * tile + 1].__x));
    return pair;
}
HEDDLE_DEVICE unsigned word(const float *x, int tile) { return __float_as_uint(x[tile]); }
template <class _T, class = typename __heddle_std::enable_if<sizeof(_T) == 1>::type>
HEDDLE_DEVICE unsigned word(const _T *x, int tile) {
    x += 4 * tile;
    return (x[0] & 0xffu) | (x[1] & 0xffu) << 8 | (x[2] & 0xffu) << 16 | (x[3] & 0xffu) << 24;
}

template <class _Sum> struct sums {
    _Sum x, y, z, w;
};

/* Adds the product of 16 rows of A and 8 columns of B. With only 8 rows, A's tiles serve twice. */
#define HEDDLE_PRODUCT_OF_TWO_STEPS(Element, instruction)                                                              \
    HEDDLE_DEVICE void add_product(sums<float> &d, const Element *a, const Element *b, int stacked) {                  \
        asm volatile("mma.sync.aligned." instruction                                                                   \
                     " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                                \
                     : "+f"(d.x), "+f"(d.y), "+f"(d.z), "+f"(d.w)                                                      \
                     : "r"(word(a, 0)), "r"(word(a, stacked - 1)), "r"(word(a, stacked)),                              \
                       "r"(word(a, 2 * stacked - 1)), "r"(word(b, 0)), "r"(word(b, 1)));                               \
    }
#define HEDDLE_PRODUCT_OF_BYTES(Element, instruction)                                                                  \
    HEDDLE_DEVICE void add_product(sums<int> &d, const Element *a, const Element *b, int stacked) {                    \
        asm volatile("mma.sync.aligned." instruction " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"            \
                     : "+r"(d.x), "+r"(d.y), "+r"(d.z), "+r"(d.w)                                                      \
                     : "r"(word(a, 0)), "r"(word(a, stacked - 1)), "r"(word(b, 0)));                                   \
    }

HEDDLE_PRODUCT_OF_TWO_STEPS(__half, "m16n8k16.row.col.f32.f16.f16.f32")
HEDDLE_PRODUCT_OF_TWO_STEPS(__nv_bfloat16, "m16n8k16.row.col.f32.bf16.bf16.f32")
HEDDLE_PRODUCT_OF_TWO_STEPS(float, "m16n8k8.row.col.f32.tf32.tf32.f32")
HEDDLE_PRODUCT_OF_BYTES(signed char, "m16n8k16.row.col.s32.s8.s8.s32")
HEDDLE_PRODUCT_OF_BYTES(unsigned char, "m16n8k16.row.col.s32.u8.u8.s32")

HEDDLE_DEVICE void add_product(sums<double> &d, const double *a, const double *b, int) {
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                 : "+d"(d.x), "+d"(d.y)
                 : "d"(*a), "d"(*b));
}

HEDDLE_DEVICE int total(int product, int c, bool saturates) {
    return saturates ? __builtin_elementwise_add_sat(product, c) : (int)((unsigned)product + c);
}
HEDDLE_DEVICE float finite(float x, float greatest) { return x != x ? 0 : fminf(fmaxf(x, -greatest), greatest); }
HEDDLE_DEVICE double total(double product, double c, bool) { return product + c; }
HEDDLE_DEVICE float total(float product, float c, bool saturates, float greatest = __FLT_MAX__) {
    return saturates ? finite(product + c, greatest) : product + c;
}
template <class _D, class _Sum, class _C> HEDDLE_DEVICE void finish(_D &d, _Sum product, _C c, bool saturates) {
    d = total(product, (_Sum)c, saturates);
}
template <class _C> HEDDLE_DEVICE void finish(__half &d, float product, _C c, bool saturates) {
    d = total(product, (float)c, saturates, 65504);
}

template <int _Block, class _D, class _A, class _B, class _C>
HEDDLE_DEVICE void multiply_block(_D &d, const _A &a, const _B &b, const _C &c, bool saturates) {
    enum { stacked = _D::__rows < 16 ? 1 : 2, across = _D::__columns / 8, first = 2 * stacked * _Block };
    typedef typename _D::element_type Result;
    sums<typename __heddle_std::conditional<__heddle_std::is_class<Result>::value, float, Result>::type> product = {};
    add_product(product, a.x + _Block / across * (stacked * _A::__columns / 4),
                b.x + _Block % across * (_B::__columns / 4), stacked);
    finish(d.x[first], product.x, c.x[first], saturates);
    finish(d.x[first + 1], product.y, c.x[first + 1], saturates);
    if (stacked == 1) return;
    finish(d.x[first + 2 * stacked - 2], product.z, c.x[first + 2 * stacked - 2], saturates);
    finish(d.x[first + 2 * stacked - 1], product.w, c.x[first + 2 * stacked - 1], saturates);
}

template <class _D, class _A, class _B, class _C, int... _I>
HEDDLE_DEVICE void multiply(_D &d, const _A &a, const _B &b, const _C &c, bool saturates, indices<int, _I...>) {
    HEDDLE_EACH(multiply_block<_I>(d, a, b, c, saturates));
}

} // namespace details

#define HEDDLE_SHAPE int _M, int _N, int _K
#define HEDDLE_ELEMENTS(of) details::up_to<__heddle_std::remove_reference<decltype(of)>::type::num_elements>()

template <class _Use, HEDDLE_SHAPE, class _T, class _Layout>
HEDDLE_DEVICE void fill_fragment(fragment<_Use, _M, _N, _K, _T, _Layout> &to,
                                 const typename details::storage<_T>::type &value) {
    details::fill(to, value, HEDDLE_ELEMENTS(to));
}

template <class _Use, HEDDLE_SHAPE, class _T, class _Layout>
HEDDLE_DEVICE void load_matrix_sync(fragment<_Use, _M, _N, _K, _T, _Layout> &to,
                                    const typename details::storage<_T>::type *from, unsigned stride) {
    static_assert(!__heddle_std::is_void<_Layout>::value,
                  "loading an accumulator needs mem_row_major or mem_col_major");
    details::load(to, from, stride, __heddle_std::is_same<_Layout, row_major>::value, HEDDLE_ELEMENTS(to));
}

template <HEDDLE_SHAPE, class _T>
HEDDLE_DEVICE void load_matrix_sync(fragment<accumulator, _M, _N, _K, _T> &to, const _T *from, unsigned stride,
                                    layout_t layout) {
    details::load(to, from, stride, layout == mem_row_major, HEDDLE_ELEMENTS(to));
}

template <HEDDLE_SHAPE, class _T>
HEDDLE_DEVICE void store_matrix_sync(_T *to, const fragment<accumulator, _M, _N, _K, _T> &from, unsigned stride,
                                     layout_t layout) {
    details::store(to, from, stride, layout == mem_row_major, HEDDLE_ELEMENTS(from));
}

template <HEDDLE_SHAPE, class _D, class _T, class _LayoutOfA, class _LayoutOfB, class _C>
HEDDLE_DEVICE void mma_sync(fragment<accumulator, _M, _N, _K, _D> &d,
                            const fragment<matrix_a, _M, _N, _K, _T, _LayoutOfA> &a,
                            const fragment<matrix_b, _M, _N, _K, _T, _LayoutOfB> &b,
                            const fragment<accumulator, _M, _N, _K, _C> &c, bool saturates = false) {
    details::multiply(d, a, b, c, saturates, details::up_to<(_M + 15) / 16 * _N / 8>());
}

HEDDLE_DEVICE float __float_to_tf32(float x) {
    unsigned bits;
    asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(x));
    return __uint_as_float(bits);
}

/* CUTLASS calls it outside any template, so it is refused only when it runs. */
template <class _Sum, class... _Rest> HEDDLE_DEVICE void bmma_sync(_Sum &, const _Rest &...) {
    asm volatile("heddle.refuse %0;" : : "l"("wmma with 1-bit elements") : "memory");
}

} // namespace wmma
} // namespace nvcuda
#endif

#endif
