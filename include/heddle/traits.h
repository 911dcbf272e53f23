/* traits.h - the little of <type_traits> that heddle's headers use. Under NVRTC a source may define all of `std`
 * itself.
 */
#ifndef HEDDLE_TRAITS_H
#define HEDDLE_TRAITS_H

#ifndef HEDDLE_BARE
#include <type_traits>
#include <utility>
namespace __heddle_std = std;
#else
namespace __heddle_std {
template <class _T, _T _Value> struct integral_constant {
    static constexpr _T value = _Value;
};
typedef integral_constant<bool, true> true_type;
typedef integral_constant<bool, false> false_type;

template <class _T, class _U> using is_same = integral_constant<bool, __is_same(_T, _U)>;
template <class _T> using is_arithmetic = integral_constant<bool, __is_arithmetic(_T)>;
template <class _T> using is_integral = integral_constant<bool, __is_integral(_T)>;
template <class _T> using is_signed = integral_constant<bool, __is_signed(_T)>;
template <class _T> using is_class = integral_constant<bool, __is_class(_T)>;
template <class _T> using is_void = integral_constant<bool, __is_void(_T)>;

template <bool, class _T, class> struct conditional {
    typedef _T type;
};
template <class _T, class _U> struct conditional<false, _T, _U> {
    typedef _U type;
};
template <bool, class _T = void> struct enable_if {
    typedef _T type;
};
template <class _T> struct enable_if<false, _T> {};
template <class _T> using remove_reference = enable_if<true, __remove_reference_t(_T)>;
template <class _T> __host__ __device__ _T &&declval();
} // namespace __heddle_std
#endif

#endif
