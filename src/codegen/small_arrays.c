#include "codegen/small_arrays.h"

enum { WORD = 4, MAX_ROWS = 24, MAX_ROWS_WITHOUT_MASKS = 12 };

/* The places in the frame at which an aligned access, or the word that holds it, can start. */
typedef struct {
    uint32_t start, step, count;
} Places;

static Places places_of(const Inst *access) {
    uint32_t step = MAX(access_bytes(access), (unsigned)WORD), start = access->frame_span.start / step * step;
    return (Places){start, step, (ROUND_UP(access->frame_span.end, WORD) - start) / step};
}

bool is_to_small_array(const Emitter *e, const Inst *access) {
    unsigned count = places_of(access).count;
    return count && count <= (e->target->has_masks ? MAX_ROWS : MAX_ROWS_WITHOUT_MASKS);
}

static Value distance_from_start(Emitter *e, const Inst *access) {
    Value start = binary_with(e, LLVMAdd, e->frame, LOCAL_WINDOW + places_of(access).start);
    return binary(e, LLVMSub, resize(e, read_source(e, access, 0, ALL_LANES), 32, false),
                  splat(e, resize(e, start, 32, false), e->lanes));
}

static Value row_pointer(Emitter *e, Places places, unsigned place, unsigned offset) {
    Value byte = binary_with(e, LLVMAdd, e->frame, places.start + place * places.step + offset / WORD * WORD);
    return byte_offset(e, warp_locals(e), binary_with(e, LLVMMul, byte, WARP_SIZE));
}

static Value shift_in_word(Emitter *e, Value distance, unsigned offset, unsigned bits) {
    if (bits == 8 * WORD) return like(distance, 0);
    return binary_with(e, LLVMMul, binary_with(e, LLVMAnd, binary_with(e, LLVMAdd, distance, offset), WORD - 1), 8);
}

Value load_from_rows(Emitter *e, const Inst *load_inst, unsigned offset, unsigned bits, Value mask) {
    Places places = places_of(load_inst);
    Value distance = distance_from_start(e, load_inst), rows[MAX_ROWS] = {0};
    for (unsigned i = 0; i < places.count; i++)
        rows[i] = load(e, LLVMTypeOf(distance), row_pointer(e, places, i, offset), REGION_LOCAL);
    for (unsigned apart = 1; apart < places.count; apart *= 2) {
        Value is_later =
            compare_with(e, LLVMIntNE, binary_with(e, LLVMAnd, distance, (uint64_t)apart * places.step), 0);
        for (unsigned i = 0; i + apart < places.count; i += 2 * apart)
            rows[i] = choose(e, is_later, rows[i + apart], rows[i]);
    }
    Value words = mask == e->mask ? rows[0] : blend(e, mask, rows[0], like(distance, 0));
    return resize(e, binary(e, LLVMLShr, words, shift_in_word(e, distance, offset, bits)), bits, false);
}

void store_to_rows(Emitter *e, const Inst *store_inst, unsigned offset, Value piece, Value mask) {
    Places places = places_of(store_inst);
    Value distance = distance_from_start(e, store_inst), shift = shift_in_word(e, distance, offset, bits_of(piece));
    Value kept = invert(e, binary(e, LLVMShl, like(distance, truncate_bits(UINT64_MAX, bits_of(piece))), shift));
    Value placed = binary(e, LLVMShl, resize(e, piece, 32, false), shift);
    Value place = blend(e, mask, binary_with(e, LLVMUDiv, distance, places.step), like(distance, places.count));
    for (unsigned i = 0; i < places.count; i++) {
        Value pointer = row_pointer(e, places, i, offset), old = load(e, LLVMTypeOf(distance), pointer, REGION_LOCAL);
        Value words = binary(e, LLVMOr, binary(e, LLVMAnd, old, kept), placed);
        store(e, choose(e, compare_with(e, LLVMIntEQ, place, i), words, old), pointer, REGION_LOCAL);
    }
}
