/* unwritten.c - keeps each buffer's InitMap true through copies and memsets, and reports unwritten-output. */
#include "check/faults/slips.h"
#include "check/host/context.h"
#include "check/host/words.h"
#include "diag/unchecked.h"
#include "ir/specials.h"

/* Without a type, or with bytes that may hold anything, a shorter hole may be a struct's padding. */
enum { MIN_HOLE_OF_UNKNOWN_TYPE = 64, MIN_HOLE_OF_BYTES = 16 };

typedef struct {
    ByteRange first;
    uint64_t bytes, count;
    bool may_be_padding; /* some were left out for lack of a type */
} Holes;

static void add_hole(Holes *holes, const Allocation *allocation, ByteRange hole, bool is_alone) {
    uint64_t unit = allocation->element.size;
    if (!allocation->element.has_padding && unit % sizeof(int) == 0)
        unit = MIN(unit, sizeof(int)); /* a field will do */
    uint64_t origin = allocation->pitch ? hole.begin / allocation->pitch * allocation->pitch : 0;
    if (unit > 1)
        hole = (ByteRange){origin + ROUND_UP(hole.begin - origin, unit), origin + ((hole.end - origin) / unit * unit)};
    uint64_t least = unit ? 1 : MIN_HOLE_OF_UNKNOWN_TYPE;
    if (unit == 1 && !is_alone) least = MIN_HOLE_OF_BYTES;
    holes->may_be_padding |= !unit && hole.end < hole.begin + least;
    if (hole.end < hole.begin + least) return;
    if (!holes->count++) holes->first = hole;
    holes->bytes += hole.end - hole.begin;
}

static void find_holes(Holes *holes, const Buffer *buffer, uint64_t begin, uint64_t end) {
    const Allocation *allocation = &buffer->allocation;
    const InitMap *map = &allocation->init;
    uint64_t first = init_map_next(map, begin, end, false);
    for (uint64_t at = first, stop; at < end; at = init_map_next(map, stop, end, false)) {
        stop = init_map_next(map, at, end, true);
        if (!allocation->pitch) {
            add_hole(holes, allocation, (ByteRange){at, stop}, at == first && stop == end);
            continue;
        }
        for (uint64_t row = at / allocation->pitch * allocation->pitch; row < stop; row += allocation->pitch) {
            ByteRange in_row = {MAX(at, row), MIN(stop, row + buffer->row_bytes)};
            if (in_row.begin < in_row.end) add_hole(holes, allocation, in_row, false);
        }
    }
}

static void explain_launch(Finding *finding, const Buffer *buffer, const LastWrite *write, const Holes *holes,
                           uint64_t copied) {
    finding_related(finding, write->call.at,
                    holes->bytes < copied && !write->follows_others
                        ? _("kernel `%s` wrote the rest, launched with %s")
                        : _("kernel `%s` last stored to the buffer, launched with %s"),
                    write->kernel, launch_shape(write->grid, write->block).text);
    uint64_t unit = buffer->allocation.element.size;
    uint64_t block = dim3_volume(write->block);
    uint64_t threads = dim3_volume(write->grid) * block;
    uint64_t elements = unit ? copied / unit : 0;
    bool is_flat = block == write->block.x && dim3_volume(write->grid) == write->grid.x;
    uint64_t written = unit && !write->follows_others ? (copied - holes->bytes) / unit : 0;
    const char *ignored = written > 1 && threads >= elements ? ignored_block_index(write->function, write->grid) : NULL;
    /* More blocks help only if each thread wrote one element, by its place in the grid and not by the grid's size. */
    bool is_one_each =
        threads < elements && write->function && function_reads_special(write->function, SPECIAL_CTAID_X) &&
        (is_flat ? written == threads && holes->count == 1 && !function_reads_special(write->function, SPECIAL_NCTAID_X)
                 : written <= threads && written > threads / 2);
    if (ignored)
        hint_at_block_index(finding, ignored);
    else if (!is_one_each)
        finding_help(finding, _("check the kernel's index and guard; if these are left alone on purpose, clear the "
                                "buffer first or copy less"));
    else if (!is_flat)
        finding_help(finding,
                     _("the grid has %" PRIu64 " threads for %" PRIu64
                       " elements; round each of its dimensions up, as in `(width + %u) / %u`"),
                     threads, elements, write->block.x - 1, write->block.x);
    else
        finding_help(finding,
                     elements - threads < block
                         ? _("the grid is rounded down: %s for %" PRIu64 " elements; `(n + %" PRIu64 ") / %" PRIu64
                             "` gives the %" PRIu64 " blocks that cover them")
                         : _("the grid is too small: %s for %" PRIu64 " elements; `(n + %" PRIu64 ") / %" PRIu64
                             "` gives the %" PRIu64 " blocks that cover them"),
                     phrase_of(PLURAL_("%" PRIu64 " thread", "%" PRIu64 " threads", threads), threads).text, elements,
                     block - 1, block, (elements + block - 1) / block);
}

static void explain_cause(Finding *finding, Buffer *buffer, const Holes *holes, uint64_t copied) {
    const LastWrite *write = &history_of(buffer)->last_write;
    if (!write->call.name) {
        finding_help(finding, _("no kernel, copy or memset has written this buffer; check that it is the kernel's "
                                "output, and that the launch comes first"));
    } else if (write->kernel) {
        explain_launch(finding, buffer, write, holes, copied);
    } else {
        finding_related(finding, write->call.at, _("%s wrote only %s"), write->call.name,
                        counted_bytes(write->bytes).text);
        uint64_t ratio = copied % write->bytes ? 0 : copied / write->bytes;
        if (ratio == 2 || ratio == 4 || ratio == 8)
            finding_help(finding,
                         _("that is exactly 1/%" PRIu64
                           " of this copy; sizes are in bytes, so multiply a count by the size of the right type"),
                         ratio);
    }
}

static void check_download(const HostChecker *c, const Operation *copy) {
    Buffer *buffer = copy->source.buffer;
    Extent extent = copy->extent;
    uint64_t copied = extent_bytes(extent);
    bool has_lost_stores = c->lost_stores_in && c->lost_stores_in == inbox_round() + 1;
    if (c->has_untracked_work || has_lost_stores || history_of(buffer)->holes_reported) return;
    Holes holes = {0};
    bool any_written = false;
    for (uint64_t row = 0; row < extent.height * extent.depth; row++) {
        uint64_t begin = copy->source.offset + region_row(&copy->source, extent, row);
        find_holes(&holes, buffer, begin, begin + extent.width);
        any_written = any_written ||
                      init_map_next(&buffer->allocation.init, begin, begin + extent.width, true) < begin + extent.width;
    }
    /* A few bytes out of a struct that is otherwise written may be its padding. */
    if (!holes.count && (any_written || history_of(buffer)->last_write.call.name)) {
        if (holes.may_be_padding)
            unchecked_note(NULL,
                           _("short holes in a buffer of unknown type, which may be padding or unwritten output"));
        return;
    }
    if (!holes.count) holes = (Holes){{copy->source.offset, copy->source.offset + extent.width}, copied, 1, false};
    history_of(buffer)->holes_reported = true;

    Phrase name = buffer_name(buffer);
    SrcLoc at = place_of(copy->call, NULL);
    Finding *finding =
        any_written
            ? finding_new(KIND_UNWRITTEN_OUTPUT, at, _("%s brings back %s of %s that nothing wrote"), copy->call.name,
                          amount(buffer, holes.bytes).text, name.text)
            : finding_new(KIND_UNWRITTEN_OUTPUT, at, _("%s brings back %s, but nothing wrote any of what it copies"),
                          copy->call.name, name.text);
    uint64_t others = holes.count - 1;
    if (others)
        finding_label(finding, 0,
                      PLURAL_("never written: %s, and %" PRIu64 " later range",
                              "never written: %s, and %" PRIu64 " later ranges", others),
                      part_of(buffer, holes.first).text, others);
    else
        finding_label(finding, 0, _("never written: %s"), part_of(buffer, holes.first).text);
    relate_buffer(finding, buffer);
    explain_cause(finding, buffer, &holes, copied);
    finding_submit(finding, NULL);
}

static void carry_row(Allocation *to, uint64_t to_offset, const InitMap *from, uint64_t begin, uint64_t length) {
    uint64_t end = begin + length;
    init_map_set(&to->init, to_offset, length);
    for (uint64_t at = from ? init_map_next(from, begin, end, false) : end, stop; at < end;
         at = init_map_next(from, stop, end, false)) {
        stop = init_map_next(from, at, end, true);
        init_map_expand(&to->init, to->size);
        init_map_clear(&to->init, to_offset + (at - begin), stop - at);
    }
}

/* Looking at the last byte first keeps an upload in many pieces from scanning the map each time. */
void unwritten_settle(InitMap *map) {
    if (map->bits && init_map_next(map, map->size - 1, map->size, false) == map->size) init_map_settle(map);
}

void unwritten_enter_transfer(HostChecker *c, const Operation *operation) {
    Buffer *from = operation->source.buffer;
    Buffer *to = operation->destination.buffer;
    bool has_holes = from && from->allocation.init.bits;
    if (has_holes && (!to || buffer_is_on_host(to))) check_download(c, operation);
    if (!to) return;
    /* Whatever the host can write, it may have. */
    const InitMap *carried = has_holes && to->allocation.kind == MEMORY_DEVICE ? &from->allocation.init : NULL;
    InitMap *map = &to->allocation.init;
    if (!carried && !map->bits) return;
    Extent extent = operation->extent;
    for (uint64_t row = 0; row < extent.height * extent.depth; row++)
        carry_row(&to->allocation, operation->destination.offset + region_row(&operation->destination, extent, row),
                  carried, operation->source.offset + region_row(&operation->source, extent, row), extent.width);
    if (carried && to->allocation.size == from->allocation.size) { /* its holes have the same cause */
        history_of(to)->last_write = history_of(from)->last_write;
        if (!to->allocation.element.size) to->allocation.element = from->allocation.element;
    }
    if (carried && history_of(from)->holes_reported) history_of(to)->holes_reported = true;
    unwritten_settle(map);
}
