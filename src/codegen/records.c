/* records.c - the fields of a record move together: a wide access for each lane or each run, and a transpose.
 * A load may take bytes beside the fields, since memory has margins. A store touches only the program's own bytes. */
#include "ir/records.h"
#include "codegen/emitter.h"

enum { ROW_BYTES = 16, MAX_COLUMNS = ROW_BYTES / 4, MAX_SPACING = 8, MAX_PICKS = WARP_SIZE * MAX_SPACING };

/* Adjacent bytes of a record, in all lanes. Each column is a vector of words, or of doublewords. */
typedef struct {
    uint32_t record;
    int32_t offset;
    unsigned bytes, unit; /* in all, and in one lane of a column */
    Value columns[MAX_SPACING];
} Slice;

struct Records {
    const Block *block;
    Field *fields;
    VEC(Slice) loaded, waiting; /* each that waits to be stored is one field, in a column of its own width */
};

void begin_records(Emitter *e, const Block *block) {
    if (!has_margins(e) || is_baseline(e) || e->lanes < SHORTEST_RUN) return;
    e->records = xcalloc(1, sizeof *e->records);
    *e->records = (Records){
        .block = block,
        .fields = find_records(e->module, e->function, block, e->divergence.shapes, e->pointers, e->model.is_huge)};
}

void end_records(Emitter *e) {
    if (!e->records) return;
    free(e->records->fields);
    VEC_FREE(e->records->loaded);
    VEC_FREE(e->records->waiting);
    free(e->records);
    e->records = NULL;
}

static Field field_of(const Emitter *e, const Inst *inst) {
    return e->records->fields[inst - e->records->block->insts.items];
}

bool is_to_record(const Emitter *e, const Inst *inst) {
    if (!e->records || !field_of(e, inst).record) return false;
    Shape shape = source_shape(e, inst, 0);
    return !shape_has_bases(shape) || (shape.stride && shape.stride != type_bytes(inst->type));
}

static const Inst *next_in_record(const Emitter *e, const Inst *inst) {
    while (field_of(e, inst).next) {
        inst = &e->records->block->insts.items[field_of(e, inst).next];
        if (is_to_record(e, inst)) return inst;
    }
    return NULL;
}

static unsigned column_count(const Slice *slice) { return (slice->bytes + slice->unit - 1) / slice->unit; }

/* 0 unless each lane's record lies so many bytes after the last one's. */
static unsigned stride_of(const Emitter *e, const Inst *inst) {
    int64_t stride = source_shape(e, inst, 0).stride;
    return is_evenly_spaced(e, inst) && stride > 0 ? (unsigned)stride : 0;
}

static Value shuffled(Emitter *e, Value a, Value b, const unsigned *picks, unsigned count) {
    Value indices[MAX_PICKS];
    for (unsigned i = 0; i < count; i++) indices[i] = constant(e, 32, picks[i]);
    return LLVMBuildShuffleVector(e->builder, a, b, LLVMConstVector(indices, count), "");
}

static Value in_units(Emitter *e, Value vector, unsigned bytes) {
    unsigned count = LLVMGetVectorSize(LLVMTypeOf(vector)) * bits_of(vector) / 8 / bytes;
    return LLVMBuildBitCast(e->builder, vector, LLVMVectorType(int_type(e, 8 * bytes), count), "");
}

/* Within each 16 bytes, the elements of their lower or upper halves in turn. Every processor has this shuffle. */
static Value unpacked(Emitter *e, Value a, Value b, unsigned unit, bool upper) {
    a = in_units(e, a, unit);
    unsigned count = LLVMGetVectorSize(LLVMTypeOf(a)), in_row = ROW_BYTES / unit, picks[MAX_PICKS];
    for (unsigned i = 0; i < count; i++)
        picks[i] = i / in_row * in_row + upper * in_row / 2 + i % in_row / 2 + i % 2 * count;
    return shuffled(e, a, in_units(e, b, unit), picks, count);
}

/* Four vectors of words or two of doublewords, within each 16 bytes. */
static void transpose(Emitter *e, Value *vectors, unsigned unit) {
    Value pairs[MAX_COLUMNS] = {vectors[0], vectors[1]};
    for (unsigned i = 0; i < MAX_COLUMNS && unit == 4; i++)
        pairs[i] = unpacked(e, vectors[i % 2 * 2], vectors[i % 2 * 2 + 1], 4, i / 2);
    for (unsigned i = 0; i < ROW_BYTES / unit; i++)
        vectors[i] = in_units(e, unpacked(e, pairs[i / 2 * 2], pairs[i / 2 * 2 + 1], 8, i % 2), unit);
}

static Value row_of(Emitter *e, const Value *transposed, unsigned lane, unsigned unit) {
    unsigned in_row = ROW_BYTES / unit;
    return every_nth(e, transposed[lane % in_row], lane / in_row * in_row, 1, in_row);
}

/* The lanes whose columns fill one of the processor's vectors. */
static unsigned lanes_at_once(const Emitter *e, unsigned unit) {
    return MIN(e->lanes, e->target->vector_bits / 8 / unit);
}

static void load_rows(Emitter *e, const Inst *inst, int offset, Slice *slice) {
    Value pointers[WARP_SIZE], parts[MAX_COLUMNS][WARP_SIZE];
    unsigned in_row = ROW_BYTES / slice->unit, width = lanes_at_once(e, slice->unit);
    LLVMTypeRef row = LLVMVectorType(int_type(e, 8 * slice->unit), in_row);
    LanePlaces places = find_lane_places(e, inst, offset);
    for (unsigned first = 0; first < e->lanes; first += width) {
        Value vectors[MAX_COLUMNS] = {0}, rows[WARP_SIZE];
        for (unsigned lane = 0; lane < width; lane++) pointers[lane] = lane_place(e, &places, first + lane);
        for (unsigned i = 0; i < in_row; i++) {
            for (unsigned n = 0; n < width / in_row; n++)
                rows[n] = load(e, row, pointers[n * in_row + i], access_region(inst));
            vectors[i] = concatenate(e, rows, width / in_row);
        }
        transpose(e, vectors, slice->unit);
        for (unsigned i = 0; i < in_row; i++) parts[i][first / width] = vectors[i];
    }
    for (unsigned i = 0; i < in_row; i++) slice->columns[i] = concatenate(e, parts[i], e->lanes / width);
}

/* Loads all that a run's records span, and picks one column from it. */
static Value load_column(Emitter *e, const Inst *inst, int offset, unsigned stride, unsigned unit, unsigned column) {
    unsigned grain = stride % unit ? 1 : unit, picks[MAX_PICKS];
    unsigned width = MAX(1, MIN(e->run_length, grain == 1 ? ROW_BYTES / unit : lanes_at_once(e, unit)));
    unsigned skipped = column * unit / stride * stride, count = width * unit / grain;
    for (unsigned i = 0; i < count; i++)
        picks[i] = (i * grain / unit * stride + i * grain % unit + column * unit - skipped) / grain;
    LLVMTypeRef type = LLVMVectorType(int_type(e, 8 * grain), grain == 1 ? ROW_BYTES : width * stride / unit);
    Value parts[WARP_SIZE], start = NULL;
    for (unsigned lane = 0; lane < e->lanes; lane += width) {
        if (lane % e->run_length == 0) start = readable_run(e, inst, lane / e->run_length);
        int64_t at = offset + (int64_t)(skipped + lane % e->run_length * stride);
        Value all = load(e, type, field_at(e, start, (size_t)at), access_region(inst));
        parts[lane / width] = in_units(e, shuffled(e, all, all, picks, count), unit);
    }
    return concatenate(e, parts, e->lanes / width);
}

static bool is_dense_enough(const Emitter *e, unsigned stride, const Slice *slice) {
    unsigned columns = column_count(slice), unit = slice->unit;
    if (stride % unit) return stride < 4 && unit == 4;
    unsigned widest = e->target->has_masks ? (columns > 2 ? 4 : MAX_SPACING) : (columns > 1 ? 2 : 4);
    return stride / unit <= widest;
}

static void load_slice(Emitter *e, const Inst *inst, Slice *slice) {
    int offset = slice->offset - field_of(e, inst).offset;
    unsigned stride = stride_of(e, inst);
    if (stride && is_dense_enough(e, stride, slice)) {
        for (unsigned i = 0; i < column_count(slice); i++)
            slice->columns[i] = load_column(e, inst, offset, stride, slice->unit, i);
    } else if (column_count(slice) > 1) {
        load_rows(e, inst, offset, slice);
    } else {
        unsigned bits = slice->bytes > 2 ? 8 * slice->unit : 8 * slice->bytes;
        slice->columns[0] = resize(e, load_scattered(e, inst, offset, bits, e->mask), 8 * slice->unit, false);
    }
}

static bool holds(const Slice *slice, int32_t offset, unsigned bytes) {
    int32_t within = offset - slice->offset;
    return within >= 0 && within + bytes <= slice->bytes && within % MIN(bytes, slice->unit) == 0;
}

static const Slice *find_loaded(const Emitter *e, uint32_t record, int32_t offset, unsigned bytes) {
    FOR_EACH (slice, e->records->loaded)
        if (slice->record == record && holds(slice, offset, bytes)) return slice;
    return NULL;
}

/* LLVM copies a `double2` as four words, and joins them again at once. */
static unsigned unit_of(const Inst *load) {
    const Inst *next = load + 1;
    bool is_joined =
        next->op == OP_CVT && next->type == TY_U64 && next->source_type == TY_U32 && load->result_count > 1;
    return is_joined && type_bytes(load->type) == 4 ? 8 : MAX(type_bytes(load->type), 4);
}

/* Widens it, up to a row, by the fields that are still to be loaded. */
static Slice slice_around(const Emitter *e, const Inst *inst, int32_t offset, unsigned bytes) {
    unsigned stride = stride_of(e, inst), reach = stride && stride <= 4 ? MAX(bytes, 4) : ROW_BYTES;
    Slice slice = {field_of(e, inst).record, offset, bytes, unit_of(inst), {0}};
    for (unsigned alignment = bytes; inst; inst = next_in_record(e, inst)) {
        unsigned size = type_bytes(inst->type);
        for (unsigned i = 0; i < inst->result_count; i++) {
            int32_t at = field_of(e, inst).offset + (int32_t)(i * size), begin = MIN(at, slice.offset);
            int32_t end = MAX(at + (int32_t)size, slice.offset + (int32_t)slice.bytes);
            if (!inst->results[i] || (unsigned)(end - begin) > reach || (at - begin) % size ||
                (slice.offset - begin) % alignment || find_loaded(e, slice.record, at, size))
                continue;
            slice = (Slice){slice.record, begin, (unsigned)(end - begin), MIN(slice.unit, unit_of(inst)), {0}};
            alignment = MAX(alignment, size);
        }
    }
    return slice;
}

Value load_field(Emitter *e, const Inst *inst, unsigned element) {
    unsigned bytes = type_bytes(inst->type);
    int32_t offset = field_of(e, inst).offset + (int32_t)(element * bytes);
    const Slice *slice = find_loaded(e, field_of(e, inst).record, offset, bytes);
    if (!slice) {
        VEC_ADD(e->records->loaded, slice_around(e, inst, offset, bytes));
        slice = &VEC_LAST(e->records->loaded);
        load_slice(e, inst, &VEC_LAST(e->records->loaded));
    }
    unsigned within = (unsigned)(offset - slice->offset);
    const Value *column = &slice->columns[within / slice->unit];
    Value low = resize(e, binary_with(e, LLVMLShr, column[0], within % slice->unit * 8ULL), 8 * bytes, false);
    if (bytes <= slice->unit) return low;
    return binary(e, LLVMOr, low, binary_with(e, LLVMShl, resize(e, column[1], 64, false), 32));
}

/* The bytes of `count` lanes' records as they lie in memory, `spacing` elements apart. */
static Value interleaved(Emitter *e, const Slice *slice, unsigned first, unsigned count, unsigned grain,
                         unsigned spacing) {
    unsigned in_unit = slice->unit / grain, columns = 1, picks[MAX_PICKS];
    Value parts[WARP_SIZE];
    if (spacing * grain == ROW_BYTES && slice->bytes == ROW_BYTES && !e->target->has_masks) {
        unsigned width = MIN(count, lanes_at_once(e, grain));
        for (unsigned done = 0; done < count; done += width) {
            Value vectors[MAX_COLUMNS] = {0};
            for (unsigned i = 0; i < spacing; i++) vectors[i] = every_nth(e, slice->columns[i], first + done, 1, width);
            transpose(e, vectors, grain);
            for (unsigned lane = 0; lane < width; lane++) parts[done + lane] = row_of(e, vectors, lane, grain);
        }
        return concatenate(e, parts, count);
    }
    while (columns < column_count(slice)) columns *= 2;
    for (unsigned i = 0; i < columns; i++)
        parts[i] = every_nth(e, slice->columns[MIN(i, column_count(slice) - 1)], first, 1, count);
    for (unsigned i = 0; i < count * spacing; i++) {
        unsigned lane = i / spacing, at = i % spacing * grain < slice->bytes ? i % spacing : 0;
        picks[i] = (at / in_unit * count + lane) * in_unit + at % in_unit;
    }
    Value all = in_units(e, concatenate(e, parts, columns), grain);
    return shuffled(e, all, all, picks, count * spacing);
}

/* One store for each run, which a mask keeps from the bytes between the slices. */
static void store_interleaved(Emitter *e, const Inst *inst, int offset, const Slice *slice, unsigned grain) {
    unsigned spacing = stride_of(e, inst) / grain, count = e->run_length * spacing;
    /* LLVM takes a mask of any other length apart bit by bit. */
    unsigned step = is_all_ones(e->mask) ? count : count & -count;
    for (unsigned run = 0; run < e->runs; run++) {
        Value all = interleaved(e, slice, run * e->run_length, e->run_length, grain, spacing);
        Value pointer = field_at(e, host_pointer(e, inst, run_address(e, inst, run, e->mask)), (size_t)offset);
        for (unsigned first = 0; first < count; first += step) {
            Value mask = spread_mask(e, run_mask(e, e->mask, run), spacing, slice->bytes / grain, first, step);
            store_run(e, inst, every_nth(e, all, first, 1, step), field_at(e, pointer, (size_t)first * grain), mask);
        }
    }
}

static Value first_bytes(Emitter *e, Value row, unsigned bytes) {
    if (bytes % 4 == 0) return every_nth(e, in_units(e, row, 4), 0, 1, bytes / 4);
    return resize(e, LLVMBuildBitCast(e->builder, row, int_type(e, 8 * ROW_BYTES), ""), 8 * bytes, false);
}

static void store_rows(Emitter *e, const Inst *inst, int offset, const Slice *slice) {
    unsigned in_row = ROW_BYTES / slice->unit, width = lanes_at_once(e, slice->unit);
    LanePlaces places = find_lane_places(e, inst, offset);
    for (unsigned first = 0; first < e->lanes; first += width) {
        Value vectors[2 * MAX_SPACING] = {0};
        for (unsigned i = 0; i < ROUND_UP(column_count(slice), in_row); i++) {
            vectors[i] = every_nth(e, slice->columns[MIN(i, column_count(slice) - 1)], first, 1, width);
            if (i % in_row == in_row - 1 && i + 1 - in_row < column_count(slice) - 1)
                transpose(e, &vectors[i + 1 - in_row], slice->unit);
        }
        for (unsigned lane = 0; lane < width; lane++) {
            Value pointer = lane_place(e, &places, first + lane);
            for (unsigned done = 0; done < slice->bytes; done += ROW_BYTES) {
                unsigned bytes = MIN(slice->bytes - done, ROW_BYTES), column = done / slice->unit;
                Value own = NULL;
                if (bytes <= slice->unit) {
                    own = LLVMBuildExtractElement(e->builder, vectors[column], constant(e, 32, lane), "");
                    own = resize(e, own, 8 * bytes, false);
                } else {
                    own = first_bytes(e, row_of(e, &vectors[column], lane, slice->unit), bytes);
                }
                store(e, own, field_at(e, pointer, done), access_region(inst));
            }
        }
    }
}

static void store_active_lanes(Emitter *e, const Inst *inst, int offset, const Slice *slice) {
    LLVMTypeRef unit = int_type(e, 8 * slice->unit);
    Value columns[MAX_SPACING] = {0};
    for (unsigned i = 0; i < column_count(slice); i++) columns[i] = spill(e, slice->columns[i]);
    LanePlaces places = spill_lane_places(e, inst, offset);
    LaneLoop loop = begin_lanes(e, e->mask);
    Value pointer = spilled_place(e, &places, loop.lane);
    for (unsigned i = 0, done = 0; done < slice->bytes; i++, done += slice->unit) {
        Value own = load(e, unit, element_at(e, columns[i], unit, loop.lane), REGION_ANY);
        store(e, resize(e, own, 8 * MIN(slice->unit, slice->bytes - done), false), field_at(e, pointer, done),
              access_region(inst));
    }
    end_lanes(e, &loop);
}

/* Without mask registers, a loop over the lanes is smaller and quicker than masked stores of whole records. */
static void store_whole_or_by_lane(Emitter *e, const Inst *inst, int offset, const Slice *slice, unsigned grain) {
    Value mask = e->mask;
    e->mask = LLVMConstAllOnes(mask_type(e));
    Label some = begin_if(e, compare(e, LLVMIntEQ, mask, e->mask)), done = new_label(e);
    store_interleaved(e, inst, offset, slice, grain);
    LLVMBuildBr(e->builder, done);
    e->mask = mask;
    start_at(e, some);
    store_active_lanes(e, inst, offset, slice);
    fall_into(e, done);
}

/* The size of the elements in which to store whole runs, or 0 if it does not pay. */
static unsigned interleaving_grain(const Emitter *e, unsigned stride, const Slice *slice) {
    unsigned grain = (slice->bytes | stride) & (slice->unit - 1) ? 1 : slice->unit;
    if (stride < slice->bytes || stride / grain > MAX_SPACING) return 0;
    if (e->target->has_masks) return grain;
    return stride == slice->bytes && stride / grain <= MAX_ELEMENTS ? grain : 0;
}

static void store_slice(Emitter *e, const Inst *inst, const Slice *slice) {
    int offset = slice->offset - field_of(e, inst).offset;
    unsigned grain = interleaving_grain(e, stride_of(e, inst), slice);
    if (grain && column_count(slice) > 1 && !e->target->has_masks && !is_all_ones(e->mask))
        store_whole_or_by_lane(e, inst, offset, slice, grain);
    else if (grain)
        store_interleaved(e, inst, offset, slice, grain);
    else if (column_count(slice) == 1 && slice->bytes != 3 && !(is_evenly_spaced(e, inst) && is_all_ones(e->mask)))
        store_scattered(e, inst, offset, resize(e, slice->columns[0], 8 * slice->bytes, false), e->mask);
    else if (is_all_ones(e->mask))
        store_rows(e, inst, offset, slice);
    else
        store_active_lanes(e, inst, offset, slice);
}

/* Whether the field was added at the slice's end. */
static bool append_field(Emitter *e, Slice *slice, const Slice *field) {
    if (!slice->bytes) *slice = (Slice){field->record, field->offset, 0, MAX(field->bytes, 4), {0}};
    if (field->offset != slice->offset + (int32_t)slice->bytes || slice->bytes % MIN(field->bytes, slice->unit) ||
        slice->bytes + field->bytes > MAX_SPACING * slice->unit)
        return false;
    for (unsigned done = 0; done < field->bytes; done += slice->unit) {
        Value *column = &slice->columns[(slice->bytes + done) / slice->unit];
        Value part = resize(e, binary_with(e, LLVMLShr, field->columns[0], 8ULL * done), 8 * slice->unit, false);
        part = binary_with(e, LLVMShl, part, slice->bytes % slice->unit * 8ULL);
        *column = *column ? binary(e, LLVMOr, *column, part) : part;
    }
    slice->bytes += field->bytes;
    return true;
}

static int by_offset(const void *a, const void *b) { return ((const Slice *)a)->offset - ((const Slice *)b)->offset; }

void store_fields(Emitter *e, const Inst *inst) {
    Records *r = e->records;
    Field own = field_of(e, inst);
    for (unsigned i = 0, bytes = type_bytes(inst->type); i < access_elements(inst); i++) {
        Value value = as_integer(e, read_source(e, inst, 1 + i, ALL_LANES));
        VEC_ADD(r->waiting, (Slice){own.record, own.offset + (int32_t)(i * bytes), bytes, bytes, {value}});
    }
    if (next_in_record(e, inst)) return;
    qsort(r->waiting.items, r->waiting.count, sizeof(Slice), by_offset);
    Slice slice = {.unit = sizeof(uint32_t)};
    size_t kept = 0;
    FOR_EACH (field, r->waiting) {
        if (field->record != own.record) {
            r->waiting.items[kept++] = *field;
        } else if (!append_field(e, &slice, field)) {
            store_slice(e, inst, &slice);
            slice.bytes = 0;
            append_field(e, &slice, field);
        }
    }
    store_slice(e, inst, &slice);
    r->waiting.count = kept;
}
