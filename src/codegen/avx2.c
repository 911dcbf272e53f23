/* avx2.c - masked accesses and permutes in AVX2's own instructions, eight words at a time. Left to itself, LLVM takes
 * long over the wide forms, and passes masks through bytes. */
#include "codegen/emitter.h"

enum { VECTOR_BITS = 256, VECTOR_BYTES = VECTOR_BITS / 8, WORDS = VECTOR_BITS / 32, MAX_PARTS = 32 };

static Value call(Emitter *e, const char *name, Value *arguments, unsigned count, Region region) {
    return in_region(e, call_intrinsic(e, name, NULL, 0, arguments, count), region);
}

Value avx2_load(Emitter *e, LLVMTypeRef type, Value pointer, Value mask, Region region) {
    unsigned bits = LLVMGetIntTypeWidth(LLVMGetElementType(type)), width = VECTOR_BITS / bits;
    unsigned count = LLVMGetVectorSize(type) / width;
    Value parts[MAX_PARTS] = {0};
    for (unsigned i = 0; i < count; i++)
        parts[i] = call(
            e, bits == 32 ? "llvm.x86.avx2.maskload.d.256" : "llvm.x86.avx2.maskload.q.256",
            (Value[]){field_at(e, pointer, (size_t)i * VECTOR_BYTES), mask_to_signs(e, mask, i * width, width, bits)},
            2, region);
    return concatenate(e, parts, count);
}

/* AMD's masked store is slow even with no lane on, so each part first looks whether it has any. */
void avx2_store(Emitter *e, Value value, Value pointer, Value mask, Region region) {
    unsigned bits = bits_of(value), width = VECTOR_BITS / bits;
    for (unsigned first = 0; first < bits_of(mask); first += width) {
        Value own = resize(e, binary_with(e, LLVMLShr, mask, first), width, false);
        Label next = begin_if(e, compare_with(e, LLVMIntNE, own, 0));
        call(e, bits == 32 ? "llvm.x86.avx2.maskstore.d.256" : "llvm.x86.avx2.maskstore.q.256",
             (Value[]){field_at(e, pointer, (size_t)first * bits / 8), mask_to_signs(e, mask, first, width, bits),
                       every_nth(e, value, first, 1, width)},
             3, region);
        fall_into(e, next);
    }
}

Value avx2_gather(Emitter *e, LLVMTypeRef type, LanePointers pointers, Value mask, Region region) {
    static const char *const names[2][2] = {{"llvm.x86.avx2.gather.q.d.256", "llvm.x86.avx2.gather.q.q.256"},
                                            {"llvm.x86.avx2.gather.d.d.256", "llvm.x86.avx2.gather.d.q.256"}};
    Value offsets = pointers.offsets;
    unsigned bits = LLVMGetIntTypeWidth(LLVMGetElementType(type)), width = VECTOR_BITS / MAX(bits, bits_of(offsets));
    Value parts[MAX_PARTS] = {0};
    for (unsigned first = 0; first < e->lanes; first += width) {
        Value signs = mask_to_signs(e, mask, first, width, bits);
        parts[first / width] = call(e, names[bits_of(offsets) == 32][bits == 64],
                                    (Value[]){like(signs, 0), pointers.base, every_nth(e, offsets, first, 1, width),
                                              signs, constant(e, 8, pointers.scale)},
                                    5, region);
    }
    return concatenate(e, parts, e->lanes / width);
}

/* Where the lanes turn out to be constants, LLVM folds this to the few moves that are needed. */
Value avx2_permute(Emitter *e, Value words, Value lanes) {
    Value parts[WARP_SIZE / WORDS] = {0};
    for (unsigned to = 0; to < COUNT_OF(parts); to++) {
        Value wanted = every_nth(e, lanes, to * WORDS, 1, WORDS);
        for (unsigned from = 0; from < WARP_SIZE; from += WORDS) {
            Value picked =
                call(e, "llvm.x86.avx2.permd", (Value[]){every_nth(e, words, from, 1, WORDS), wanted}, 2, REGION_ANY);
            parts[to] = from ? choose(e, compare_with(e, LLVMIntSGE, wanted, from), picked, parts[to]) : picked;
        }
    }
    return concatenate(e, parts, COUNT_OF(parts));
}
