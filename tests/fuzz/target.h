/* target.h - what a fuzz target defines, for libFuzzer or replay.c to call. It aborts when a promise is broken. */
#ifndef HEDDLE_FUZZ_TARGET_H
#define HEDDLE_FUZZ_TARGET_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define PROMISE(condition, detail)                                                                                     \
    ((condition) ? (void)0 : (fprintf(stderr, "broken promise: %s: %s\n", #condition, detail), abort()))

#endif
