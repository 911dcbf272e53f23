/* async_copy.h - what the three interfaces to asynchronous copies share. A copy happens at once here, but the checks
 * take it to last until its wait. `.heddle::async` is heddle's own modifier for the two halves of one. */
#ifndef HEDDLE_DEVICE_ASYNC_COPY_H
#define HEDDLE_DEVICE_ASYNC_COPY_H

#include "../../cuda_runtime.h"

#ifdef HEDDLE_COMPILES_KERNELS
HEDDLE_DEVICE void __heddle_commit_copies() { asm volatile("cp.async.commit_group;" : : : "memory"); }

/* As on a GPU, no more than 8 groups stay in flight. */
HEDDLE_DEVICE void __heddle_wait_for_copies(size_t groups_left) {
    asm volatile("cp.async.wait_group %0;" : : "r"(groups_left < 8 ? (unsigned)groups_left : 8u) : "memory");
}

/* The barrier's current phase then lasts until the thread's copies so far have ended. */
HEDDLE_DEVICE void __heddle_tie_copies(void *mbarrier) {
    asm volatile("cp.async.mbarrier.arrive.b64 [%0];" : : "l"(mbarrier) : "memory");
}

#define HEDDLE_COPY_PIECE(bytes, type, words)                                                                          \
    if (_Piece == bytes)                                                                                               \
    asm volatile("{ .reg .b32 a, b, c, d; ld.heddle::async" type " " words ", [%1];"                                   \
                 "st.heddle::async" type " [%0], " words "; }"                                                         \
                 :                                                                                                     \
                 : "l"((char *)to + at), "l"((const char *)from + at)                                                  \
                 : "memory")

template <size_t _Piece>
HEDDLE_DEVICE void __heddle_copy_pieces(void *to, const void *from, size_t bytes, size_t rank, size_t threads) {
    for (size_t at = rank * _Piece; at < bytes; at += threads * _Piece) {
        HEDDLE_COPY_PIECE(1, ".u8", "a");
        HEDDLE_COPY_PIECE(4, ".b32", "a");
        HEDDLE_COPY_PIECE(8, ".v2.b32", "{a, b}");
        HEDDLE_COPY_PIECE(16, ".v4.b32", "{a, b, c, d}");
    }
}
#undef HEDDLE_COPY_PIECE

/* One thread's part of a copy, in pieces of 4, 8 or 16 bytes if the alignment allows. */
template <size_t _Piece>
HEDDLE_DEVICE void __heddle_copy_async(void *to, const void *from, size_t bytes, size_t rank, size_t threads) {
    if ((size_t)to % _Piece == 0 && (size_t)from % _Piece == 0 && bytes % _Piece == 0)
        __heddle_copy_pieces<_Piece>(to, from, bytes, rank, threads);
    else if (_Piece > 4 && (size_t)to % 4 == 0 && (size_t)from % 4 == 0 && bytes % 4 == 0)
        __heddle_copy_pieces<4>(to, from, bytes, rank, threads);
    else
        __heddle_copy_pieces<1>(to, from, bytes, rank, threads);
}
#endif

#endif
