/* waves.h - the warp functions over a wavefront of 64 lanes, as HIP defines them for AMD's data-centre GPUs. `.wave` is
 * heddle's own modifier: see src/ir/waves.h. */
#ifndef HEDDLE_DEVICE_WAVES_H
#define HEDDLE_DEVICE_WAVES_H

#include "threads.h"

HEDDLE_DEVICE unsigned __heddle_own_half(__heddle_mask mask) { return (unsigned)(mask >> (__heddle_lane() & 32)); }

HEDDLE_DEVICE __heddle_mask __heddle_ballot(__heddle_mask mask, int predicate) {
    __heddle_mask ballot;
    asm volatile("{ .reg .pred p; .reg .b32 low, high; setp.ne.s32 p, %1, 0;"
                 "vote.sync.ballot.wave.b32 low|high, p, %2; mov.b64 %0, {low, high}; }"
                 : "=l"(ballot)
                 : "r"(predicate), "r"(__heddle_own_half(mask)));
    return ballot;
}

HEDDLE_DEVICE __heddle_mask __activemask() { return __heddle_ballot(~0ull, 1); }
HEDDLE_DEVICE __heddle_mask __ballot_sync(__heddle_mask mask, int predicate) {
    return __heddle_ballot(mask, predicate) & mask;
}
HEDDLE_DEVICE int __any_sync(__heddle_mask mask, int predicate) { return __ballot_sync(mask, predicate) != 0; }
HEDDLE_DEVICE int __all_sync(__heddle_mask mask, int predicate) { return !__any_sync(mask, !predicate); }
HEDDLE_DEVICE void __syncwarp(__heddle_mask mask = ~0ull) {
    asm volatile("bar.warp.sync.wave %0;" : : "r"(__heddle_own_half(mask)) : "memory");
}

HEDDLE_DEVICE unsigned __heddle_from_lane(__heddle_mask mask, unsigned value, int source) {
    asm volatile("shfl.sync.idx.wave.b32 %0, %0, %1, 0, %2;" : "+r"(value) : "r"(source), "r"(__heddle_own_half(mask)));
    return value;
}

/* `source` is an expression of `self`, of `first` in its segment, and of the parameters. */
#define HEDDLE_SHUFFLE_32(name, Lane, source, type)                                                                    \
    HEDDLE_DEVICE type name(__heddle_mask mask, type value, Lane lane, int width = 64) {                               \
        int self = __heddle_lane(), first = self & ~(width - 1);                                                       \
        return __builtin_bit_cast(type, __heddle_from_lane(mask, __builtin_bit_cast(unsigned, value), source));        \
    }
#include "shuffles.h"

/* Tells the checks of a delta or an XOR mask that leads out of the wavefront. */
HEDDLE_DEVICE int __heddle_selector(int source, unsigned distance) { return (source & 63) | (distance >= 64) * 64; }

HEDDLE_SHUFFLE(__shfl_sync, int, __heddle_selector(first + (lane & (width - 1)), 0))
HEDDLE_SHUFFLE(__shfl_up_sync, unsigned, __heddle_selector(self - lane * (lane <= self - first), lane))
HEDDLE_SHUFFLE(__shfl_down_sync, unsigned, __heddle_selector(self + lane * (lane < first + width - self), lane))
HEDDLE_SHUFFLE(__shfl_xor_sync, int, __heddle_selector(self ^ lane * ((self ^ lane) < first + width), lane))

template <class _T> HEDDLE_DEVICE __heddle_mask __match_any_sync(__heddle_mask mask, _T value) {
    unsigned long long bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    __heddle_mask alike = 0;
    for (__heddle_mask left = __ballot_sync(mask, 1); left;) {
        bool is_same = __shfl_sync(mask, bits, __builtin_ctzll(left)) == bits;
        __heddle_mask same = __ballot_sync(mask, is_same);
        if (is_same) alike = same;
        left &= ~same;
    }
    return alike;
}
template <class _T> HEDDLE_DEVICE __heddle_mask __match_all_sync(__heddle_mask mask, _T value, int *all_same) {
    __heddle_mask alike = __match_any_sync(mask, value);
    *all_same = alike == __ballot_sync(mask, 1);
    return *all_same ? alike : 0;
}

#define HEDDLE_REDUCE(name, combined)                                                                                  \
    template <class _T> HEDDLE_DEVICE _T __reduce_##name##_sync(__heddle_mask mask, _T value) {                        \
        __heddle_mask left = __ballot_sync(mask, 1);                                                                   \
        _T a = __shfl_sync(mask, value, __builtin_ctzll(left));                                                        \
        while (left &= left - 1) {                                                                                     \
            _T b = __shfl_sync(mask, value, __builtin_ctzll(left));                                                    \
            a = combined;                                                                                              \
        }                                                                                                              \
        return a;                                                                                                      \
    }

HEDDLE_REDUCE(add, a + b)
HEDDLE_REDUCE(min, b < a ? b : a)
HEDDLE_REDUCE(max, a < b ? b : a)
HEDDLE_REDUCE(and, (a & b))
HEDDLE_REDUCE(or, a | b)
HEDDLE_REDUCE(xor, a ^ b)

#endif
