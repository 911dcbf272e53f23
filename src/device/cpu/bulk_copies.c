/* bulk_copies.c - the copy engine of sm_90. It moves pieces of 16 bytes, each checked as an access of the thread that
 * asked for it. */
#include "base/tensor_map.h"
#include "device/cpu/units.h"
#include "os/i18n.h"

#include <string.h>

enum { NAN_FILL = 0x7ff7, MAX_BOX = 256, MAX_COPY_BYTES = 1 << 20, TENSOR_ALIGNMENT = 128 };

typedef struct {
    const UnitCall *call;
    uint32_t lane;
    CopyForm form;
    uint64_t target, source, barrier; /* where they start */
    uint32_t bytes;
    const TensorMap *map; /* NULL in a plain copy */
    int32_t corner[MAX_TENSOR_RANK];
} Copy;

typedef union {
    uint8_t bytes[PIECE_BYTES];
    uint16_t halves[PIECE_BYTES / sizeof(uint16_t)];
    uint32_t words[MAX_ELEMENTS];
} Piece;

static Piece read_piece(const Copy *copy, uint64_t address) {
    Piece piece = {0};
    const uint8_t *bytes =
        unit_access(copy->call, UNIT_SITE_SOURCE, 1U << copy->lane, address, copy->source, PIECE_BYTES);
    if (bytes) memcpy(&piece, bytes, sizeof piece);
    return piece;
}

static void write_piece(const Copy *copy, uint64_t address, const Piece *piece, uint32_t size) {
    for (size_t i = 0; i < MAX_ELEMENTS; i++)
        copy->call->r->context.exchange->values[i].u32[copy->lane] = piece->words[i];
    uint8_t *bytes = unit_access(copy->call, UNIT_SITE_TARGET, 1U << copy->lane, address, copy->target, size);
    if (bytes && copy->form.mode)
        reduce_into(bytes, piece->bytes, size, copy->form.mode, copy->form.type);
    else if (bytes)
        memcpy(bytes, piece, size);
}

static uint64_t swizzled(uint64_t place, unsigned swizzle) { return place ^ (place >> 7 & ((1U << swizzle) - 1)) << 4; }

/* The usual case, in which a run of global memory is sound and so are its pieces in shared memory. Returns the bytes
 * that it has moved. */
static uint32_t move_sound_run(const Copy *copy, uint64_t global, uint64_t shared, uint32_t bytes, unsigned swizzle) {
    const UnitCall *call = copy->call;
    BlockChecker *checker = call->r->checker;
    bool loads = call->operation == UNIT_BULK_LOAD || call->operation == UNIT_TENSOR_LOAD;
    uint32_t places[WARP_SIZE], count = MIN(bytes / PIECE_BYTES, WARP_SIZE);
    if (!count || global % PIECE_BYTES || global >> WINDOW_SHIFT == SHARED_WINDOW >> WINDOW_SHIFT ||
        (loads && checker &&
         !check_unit_run(checker, call->warp, call->accesses + UNIT_SITE_SOURCE, copy->source, global, count)))
        return 0;
    for (uint64_t i = 0; i < count; i++) places[i] = (uint32_t)swizzled(shared + i * PIECE_BYTES, swizzle);
    uint32_t sound = unit_clear_pieces(call, loads ? UNIT_SITE_TARGET : UNIT_SITE_SOURCE, copy->lane,
                                       loads ? copy->target : copy->source, places, count);
    count = MIN(count, sound);
    const uint8_t *from = device_bytes(global);
    uint8_t *memory = call->r->context.shared;
    for (size_t i = 0; i < count && loads; i++) memcpy(memory + places[i], from + i * PIECE_BYTES, PIECE_BYTES);
    for (size_t i = 0; i < count && !loads; i++) {
        Piece piece;
        memcpy(&piece, memory + places[i], sizeof piece);
        for (size_t word = 0; word < MAX_ELEMENTS; word++) call->r->context.exchange->taints[word][copy->lane] = 0;
        write_piece(copy, global + i * PIECE_BYTES, &piece, PIECE_BYTES);
    }
    return count * PIECE_BYTES;
}

static uint32_t move_bytes(const Copy *copy) {
    bool loads = copy->call->operation == UNIT_BULK_LOAD;
    uint64_t global = loads ? copy->source : copy->target, shared = loads ? copy->target : copy->source;
    for (uint32_t at = 0, moved = 0; at < copy->bytes; at += MAX(moved, PIECE_BYTES)) {
        if ((moved = move_sound_run(copy, global + at, shared + at, copy->bytes - at, 0))) continue;
        Piece piece = read_piece(copy, copy->source + at);
        write_piece(copy, copy->target + at, &piece, PIECE_BYTES);
    }
    return copy->bytes;
}

static uint64_t extent_of(const TensorMap *map, unsigned dimension) {
    return map->extents[dimension] ? map->extents[dimension] : 1ULL << 32;
}

static uint32_t rounded_to_tf32(uint32_t bits) {
    enum { DROPPED = 13, HALF_WAY = 1 << (DROPPED - 1) };
    if ((bits & FLOAT_EXPONENT) == FLOAT_EXPONENT) return bits;
    return (bits + HALF_WAY - 1 + (bits >> DROPPED & 1)) >> DROPPED << DROPPED;
}

/* Only its first `inside` bytes are in the tensor. The rest need not be in the allocation. */
static Piece read_from_tensor(const Copy *copy, uint64_t address, uint32_t inside) {
    const Resident *r = copy->call->r;
    const Allocation *allocation = inside && inside < PIECE_BYTES ? allocation_find(address) : NULL;
    uint64_t room = allocation && !allocation_is_freed(allocation) ? allocation->base + allocation->size - address : 0;
    bool is_checked = inside && (room < inside || room >= PIECE_BYTES);
    Piece piece = is_checked ? read_piece(copy, address) : (Piece){0};
    if (inside && !is_checked) memcpy(&piece, device_bytes(address), inside);
    for (uint32_t i = 0; i < MAX_ELEMENTS; i++) {
        if (copy->map->type >= TENSOR_TF32) piece.words[i] = rounded_to_tf32(piece.words[i]);
        if (!is_checked || (i + 1) * sizeof(uint32_t) > inside) r->context.exchange->taints[i][copy->lane] = 0;
    }
    for (uint32_t i = inside; i < PIECE_BYTES; i++)
        piece.bytes[i] = (uint8_t)(copy->map->fills_nan ? NAN_FILL >> i % 2 * 8 : 0);
    return piece;
}

/* `row` is the address of the tensor's row, or 0 if that is outside it. A store is clipped to whole pieces. */
static void move_row(const Copy *copy, uint64_t row, uint64_t shared, uint32_t bytes) {
    const TensorMap *map = copy->map;
    int64_t size = tensor_element_bytes(map->type), end = (int64_t)extent_of(map, 0) * size;
    for (uint32_t at = 0, moved = 0; at < bytes; at += MAX(moved, PIECE_BYTES)) {
        int64_t column = copy->corner[0] * size + at;
        bool is_plain = row && column >= 0 && end - column >= PIECE_BYTES && map->type < TENSOR_TF32;
        moved = is_plain ? move_sound_run(copy, row + (uint64_t)column, shared + at,
                                          (uint32_t)MIN(end - column, bytes - at), map->swizzle)
                         : 0;
        if (moved) continue;
        uint32_t inside =
            !row || column <= -PIECE_BYTES || column >= end ? 0 : (uint32_t)MIN(end - column, PIECE_BYTES);
        uint64_t place = swizzled(shared + at, map->swizzle);
        if (copy->call->operation == UNIT_TENSOR_LOAD) {
            Piece piece = read_from_tensor(copy, row + (uint64_t)column, inside);
            write_piece(copy, place, &piece, PIECE_BYTES);
        } else if (inside) {
            Piece piece = read_piece(copy, place);
            write_piece(copy, row + (uint64_t)column, &piece, PIECE_BYTES);
        }
    }
}

/* The processor does not foresee the next rows of a box. */
static void prefetch_later_row(const Copy *copy, uint64_t row, uint32_t bytes) {
    enum { ROWS_AHEAD = 8, CACHE_LINE = 64 };
    int64_t column = (int64_t)copy->corner[0] * tensor_element_bytes(copy->map->type);
    uint64_t later = row + (uint64_t)column + ROWS_AHEAD * copy->map->strides[0];
    for (uint32_t at = 0; at < bytes; at += CACHE_LINE) __builtin_prefetch(device_bytes(later + at));
}

/* Rows that are narrower than the swizzle are padded to it, and the padding is not counted. */
static uint32_t move_box(const Copy *copy) {
    const TensorMap *map = copy->map;
    uint32_t bytes = map->box[0] * tensor_element_bytes(map->type), pitch = MAX(bytes, swizzle_bytes(map->swizzle));
    uint64_t shared = copy->call->operation == UNIT_TENSOR_LOAD ? copy->target : copy->source;
    uint32_t at[MAX_TENSOR_RANK] = {0}, moved = 0;
    if (shared % TENSOR_ALIGNMENT)
        unit_fail(copy->call, 1U << copy->lane, _("the shared memory of a tensor copy must be aligned to 128 bytes"));
    for (unsigned carried = 1; carried <= map->last_dimension || !moved; shared += pitch, moved += bytes) {
        uint64_t row = map->address;
        for (unsigned i = 1; i <= map->last_dimension && row; i++) {
            uint64_t index = (uint64_t)((int64_t)copy->corner[i] + at[i]);
            row = index < extent_of(map, i) ? row + index * map->strides[i - 1] : 0;
        }
        if (moved > MAX_COPY_BYTES) worker_stop(copy->call->r->worker, LAUNCH_ILLEGAL_ADDRESS);
        if (row && map->last_dimension) prefetch_later_row(copy, row, bytes);
        move_row(copy, row, shared, bytes);
        for (carried = 1; carried <= map->last_dimension && (at[carried] += map->steps[carried]) >= map->box[carried];)
            at[carried++] = 0;
    }
    return moved;
}

static void deliver(const Copy *copy) {
    const UnitCall *call = copy->call;
    BlockChecker *checker = call->r->checker;
    uint32_t thread = call->warp * WARP_SIZE + copy->lane;
    if (checker && copy->barrier) check_flight_in_phase(checker, thread, copy->barrier);
    if (checker && !copy->barrier) check_flight_in_group(checker, thread, QUEUE_BULK_COPIES);
    uint32_t bytes = (copy->map ? move_box : move_bytes)(copy);
    if (copy->barrier) mbarrier_complete(call, copy->lane, copy->barrier, bytes, ORDERING_BLOCK);
    call->r->context.changed_memory = true;
}

static void deliver_to_all(const Copy *copy) {
    if (!copy->form.multicasts) deliver(copy);
    FOR_EACH_LANE (rank, copy->form.ranks) {
        Copy one = *copy;
        one.target = cluster_address(copy->call->r, copy->target, rank);
        one.barrier = cluster_address(copy->call->r, copy->barrier, rank);
        deliver(&one);
    }
}

void copy_in_bulk(const UnitCall *call, uint32_t lane) {
    const LaneValues *operands = call->operands;
    Copy copy = {call,
                 lane,
                 {(uint32_t)operands[4].u64[lane]},
                 operands[0].u64[lane],
                 operands[1].u64[lane],
                 operands[3].u64[lane],
                 .bytes = (uint32_t)operands[2].u64[lane]};
    if (copy.bytes % PIECE_BYTES || copy.bytes > MAX_COPY_BYTES)
        unit_fail(call, 1U << lane, _("the size of a bulk copy must be a multiple of 16 bytes, and fit shared memory"));
    deliver_to_all(&copy);
}

static bool is_sound(const TensorMap *map) {
    bool sound = map->magic == TENSOR_MAP_MAGIC && map->last_dimension < MAX_TENSOR_RANK &&
                 map->type < TENSOR_TYPE_COUNT && map->swizzle <= 3 && !map->interleave;
    for (unsigned i = 0; sound && i <= map->last_dimension; i++)
        sound = map->box[i] && map->box[i] <= MAX_BOX && map->steps[i] && map->steps[i] <= MAX_BOX;
    return sound;
}

/* A kernel's parameter is in its local memory or among its arguments, where there is nothing to check. */
static bool read_map(const UnitCall *call, uint32_t lane, uint64_t address, TensorMap *map) {
    const Execution *run = call->r->worker->run;
    bool is_parameter =
        address >> WINDOW_SHIFT == LOCAL_WINDOW >> WINDOW_SHIFT ||
        (uintptr_t)device_bytes(address) - (uintptr_t)run->launch->arguments < run->kernel->traits.argument_bytes;
    for (uint32_t at = 0; at < sizeof *map && !is_parameter; at += PIECE_BYTES)
        if (!unit_access(call, UNIT_SITE_MAP, 1U << lane, address + at, address, PIECE_BYTES)) return false;
    read_device(call->r, call->warp * WARP_SIZE + lane, address, map, sizeof *map);
    return true;
}

void copy_tensor(const UnitCall *call, uint32_t lane) {
    static const Type types[TENSOR_TYPE_COUNT] = {TY_NONE, TY_NONE, TY_U32, TY_S32,  TY_U64, TY_S64, TY_F16,
                                                  TY_F32,  TY_F32,  TY_F64, TY_BF16, TY_F32, TY_F32};
    const LaneValues *operands = call->operands;
    TensorMap map;
    Copy copy = {call, lane, {(uint32_t)(operands[4].u64[lane] >> 32)}, .map = &map};
    if (!read_map(call, lane, operands[1].u64[lane], &map)) worker_stop(call->r->worker, LAUNCH_ILLEGAL_ADDRESS);
    if (!is_sound(&map)) unit_fail(call, 1U << lane, _("this is no tensor map that cuTensorMapEncodeTiled has made"));
    if (map.last_dimension + 1 != copy.form.dimensions)
        unit_fail(call, 1U << lane, _("the copy and its tensor map differ in their number of dimensions"));
    if (copy.form.mode && !types[map.type])
        unit_fail(call, 1U << lane, _("a tensor of 8-bit or 16-bit integers cannot be reduced into"));
    copy.form.type = types[map.type] & 31;
    for (unsigned i = 0; i < MAX_TENSOR_RANK; i++)
        copy.corner[i] = (int32_t)(operands[2 + i / 2].u64[lane] >> i % 2 * 32);
    uint64_t shared = SHARED_WINDOW + (uint32_t)operands[0].u64[lane];
    bool loads = call->operation == UNIT_TENSOR_LOAD;
    copy.target = loads ? shared : map.address;
    copy.source = loads ? map.address : shared;
    copy.barrier = loads ? SHARED_WINDOW + (operands[0].u64[lane] >> 32) : 0;
    deliver_to_all(&copy);
}

void store_asynchronously(const UnitCall *call, uint32_t lane) {
    const LaneValues *operands = call->operands;
    Copy copy = {
        call, lane, {(uint32_t)operands[3].u64[lane]}, operands[0].u64[lane], .barrier = operands[2].u64[lane]};
    uint32_t size = call->operation == UNIT_STORE_WORD || call->operation == UNIT_REDUCE_WORD ? 4 : 8;
    Piece piece = {0};
    memcpy(&piece, &operands[1].u64[lane], size);
    if (call->r->checker) check_flight_in_phase(call->r->checker, call->warp * WARP_SIZE + lane, copy.barrier);
    write_piece(&copy, copy.target, &piece, size);
    mbarrier_complete(call, lane, copy.barrier, size, ORDERING_CLUSTER);
}
