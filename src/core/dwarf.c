#include "core/dwarf.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// clang-format off
enum { INFO, ABBREV, STR, LINE_STR, STR_OFFSETS, ADDR, RANGES, RNGLISTS, LOC, LOCLISTS, SECTIONS };
static const char *const section_names[SECTIONS] = {
    ".debug_info", ".debug_abbrev", ".debug_str", ".debug_line_str", ".debug_str_offsets", ".debug_addr",
    ".debug_ranges", ".debug_rnglists", ".debug_loc", ".debug_loclists"};

static const uint8_t attribute_codes[ATTRIBUTES_KEPT] = {
    [AT_LOCATION] = 0x02, [AT_NAME] = 0x03, [AT_BYTE_SIZE] = 0x0b, [AT_LOW_PC] = 0x11, [AT_HIGH_PC] = 0x12,
    [AT_LOWER_BOUND] = 0x22, [AT_UPPER_BOUND] = 0x2f, [AT_ABSTRACT_ORIGIN] = 0x31, [AT_COUNT] = 0x37,
    [AT_DECL_LINE] = 0x3b, [AT_FRAME_BASE] = 0x40, [AT_TYPE] = 0x49, [AT_RANGES] = 0x55, [AT_STR_OFFSETS_BASE] = 0x72,
    [AT_ADDR_BASE] = 0x73, [AT_RNGLISTS_BASE] = 0x74, [AT_LOCLISTS_BASE] = 0x8c, [AT_BIT_SIZE] = 0x0d,
    [AT_DATA_MEMBER_LOCATION] = 0x38, [AT_ENCODING] = 0x3e, [AT_EXTERNAL] = 0x3f, [AT_SPECIFICATION] = 0x47};

/* What a form means. */
typedef enum {
    UNKNOWN, OTHER, ADDRESS, ADDRESS_INDEX, BLOCK, CONSTANT, IMPLICIT, STRING, STRING_OFFSET, LINE_STRING_OFFSET,
    STRING_INDEX, REFERENCE, UNIT_REFERENCE, LIST_OFFSET, LIST_INDEX
} FormClass;
enum { ULEB = 32, SLEB }; /* in place of a size */

static const struct { uint8_t class, size; } forms[] = {
    [0x01] = {ADDRESS, 8}, [0x03] = {BLOCK, 2}, [0x04] = {BLOCK, 4}, [0x05] = {CONSTANT, 2}, [0x06] = {CONSTANT, 4},
    [0x07] = {CONSTANT, 8}, [0x08] = {STRING, 0}, [0x09] = {BLOCK, ULEB}, [0x0a] = {BLOCK, 1}, [0x0b] = {CONSTANT, 1},
    [0x0c] = {OTHER, 1}, [0x0d] = {CONSTANT, SLEB}, [0x0e] = {STRING_OFFSET, 4}, [0x0f] = {CONSTANT, ULEB},
    [0x10] = {REFERENCE, 4}, [0x11] = {UNIT_REFERENCE, 1}, [0x12] = {UNIT_REFERENCE, 2}, [0x13] = {UNIT_REFERENCE, 4},
    [0x14] = {UNIT_REFERENCE, 8}, [0x15] = {UNIT_REFERENCE, ULEB}, [0x17] = {LIST_OFFSET, 4}, [0x18] = {BLOCK, ULEB},
    [0x19] = {OTHER, 0}, [0x1a] = {STRING_INDEX, ULEB}, [0x1b] = {ADDRESS_INDEX, ULEB}, [0x1c] = {OTHER, 4},
    [0x1d] = {OTHER, 4}, [0x1e] = {OTHER, 16}, [0x1f] = {LINE_STRING_OFFSET, 4}, [0x20] = {OTHER, 8},
    [0x21] = {IMPLICIT, 0}, [0x22] = {LIST_INDEX, ULEB}, [0x23] = {LIST_INDEX, ULEB}, [0x24] = {OTHER, 8},
    [0x25] = {STRING_INDEX, 1}, [0x26] = {STRING_INDEX, 2}, [0x27] = {STRING_INDEX, 3}, [0x28] = {STRING_INDEX, 4},
    [0x29] = {ADDRESS_INDEX, 1}, [0x2a] = {ADDRESS_INDEX, 2}, [0x2b] = {ADDRESS_INDEX, 3}, [0x2c] = {ADDRESS_INDEX, 4}};

/* The entries of a list of locations. A list of ranges has no DEFAULT, and numbers the later ones one lower. */
enum { END_OF_LIST, BASE_ADDRESSX, STARTX_ENDX, STARTX_LENGTH, OFFSET_PAIR, DEFAULT, BASE_ADDRESS, START_END, START_LENGTH };
// clang-format on

enum { ADDRESS_SIZE = 8, OFFSET_SIZE = 4, DW_UT_compile = 1 };

typedef struct {
    uint64_t begin, end;
    uint64_t offset;       /* of the function that it belongs to */
    DwarfBytes expression; /* in a list of locations */
} PcRange;
typedef VEC(PcRange) PcRanges;

struct DwarfUnit {
    DwarfFile *file;
    uint64_t begin, first_entry, end, abbreviations_offset;
    unsigned version;
    VEC(const uint8_t *) abbreviations; /* by code, from 1 */
    DwarfEntry root;
    PcRanges functions;
    bool has_functions;
};

struct DwarfFile {
    DwarfBytes sections[SECTIONS];
    VEC(DwarfUnit) units;
};

static DwarfBytes take(DwarfBytes *bytes, uint64_t size) {
    const uint8_t *start = bytes->at;
    if (start) bytes->at += MIN(size, (uint64_t)(bytes->end - start));
    return (DwarfBytes){start, bytes->at};
}

static DwarfBytes from_offset(DwarfBytes bytes, uint64_t offset) {
    take(&bytes, offset);
    return bytes;
}

uint64_t dwarf_read_fixed(DwarfBytes *bytes, unsigned size) {
    uint64_t value = 0;
    DwarfBytes taken = take(bytes, size);
    if (taken.at) memcpy(&value, taken.at, MIN((size_t)(taken.end - taken.at), sizeof value));
    return value;
}

uint64_t dwarf_read_leb128(DwarfBytes *bytes, bool is_signed) {
    uint64_t value = 0;
    for (unsigned shift = 0; bytes->at && bytes->at < bytes->end && shift < 64; shift += 7) {
        uint64_t byte = *bytes->at++;
        value |= (byte & 0x7f) << shift;
        if (!(byte & 0x80)) return is_signed && byte & 0x40 ? value | ~0x7fULL << shift : value;
    }
    return value;
}

static uint64_t read_uleb(DwarfBytes *bytes) { return dwarf_read_leb128(bytes, false); }

static const char *string_at(DwarfBytes bytes) {
    return bytes.at && memchr(bytes.at, 0, (size_t)(bytes.end - bytes.at)) ? (const char *)bytes.at : NULL;
}

static FormClass class_of(uint64_t form) { return form < COUNT_OF(forms) ? forms[form].class : UNKNOWN; }

/* The next attribute of an abbreviation, with its value if that is implicit. 0 after the last. */
static uint64_t read_specification(DwarfBytes *abbreviation, DwarfValue *value) {
    uint64_t attribute = read_uleb(abbreviation);
    *value = (DwarfValue){.form = (unsigned)read_uleb(abbreviation)};
    if (class_of(value->form) == IMPLICIT) value->number = dwarf_read_leb128(abbreviation, true);
    return attribute;
}

static bool read_value(DwarfBytes *bytes, DwarfValue *value) {
    FormClass class = class_of(value->form);
    if (class == UNKNOWN || (class == STRING && !string_at(*bytes))) return false;
    unsigned size = forms[value->form].size;
    if (size) value->number = size >= ULEB ? dwarf_read_leb128(bytes, size == SLEB) : dwarf_read_fixed(bytes, size);
    if (class == STRING) value->number = strlen((const char *)bytes->at) + 1;
    if (class != BLOCK && class != STRING) return true;
    value->bytes = take(bytes, value->number).at;
    return (uint64_t)(bytes->at - value->bytes) == value->number;
}

/* Compilers number them in order, so they are read only as far as they are needed. */
static DwarfBytes abbreviation_for(DwarfUnit *unit, uint64_t code) {
    DwarfBytes section = unit->file->sections[ABBREV];
    while (unit->abbreviations.count < code) {
        DwarfBytes bytes = from_offset(section, unit->abbreviations_offset);
        if (unit->abbreviations.count) {
            bytes.at = VEC_LAST(unit->abbreviations);
            read_uleb(&bytes);
            take(&bytes, 1);
            while (read_specification(&bytes, &(DwarfValue){0})) {
            }
        }
        if (read_uleb(&bytes) != unit->abbreviations.count + 1) return (DwarfBytes){0};
        VEC_ADD(unit->abbreviations, bytes.at);
    }
    return (DwarfBytes){unit->abbreviations.items[code - 1], section.end};
}

static bool read_entry(DwarfUnit *unit, uint64_t offset, DwarfEntry *entry) {
    if (offset < unit->first_entry || offset >= unit->end) return false;
    const uint8_t *info = unit->file->sections[INFO].at;
    DwarfBytes bytes = {info + offset, info + unit->end};
    *entry = (DwarfEntry){.unit = unit};
    uint64_t code = read_uleb(&bytes);
    if (code) {
        DwarfBytes abbreviation = abbreviation_for(unit, code);
        if (!abbreviation.at) return false;
        entry->tag = (unsigned)read_uleb(&abbreviation);
        entry->has_children = dwarf_read_fixed(&abbreviation, 1);
        DwarfValue value;
        for (uint64_t attribute; (attribute = read_specification(&abbreviation, &value));) {
            if (!read_value(&bytes, &value)) return false;
            const uint8_t *kept =
                attribute > UINT8_MAX ? NULL : memchr(attribute_codes, (int)attribute, ATTRIBUTES_KEPT);
            if (kept) entry->values[kept - attribute_codes] = value;
        }
    }
    entry->next = (uint64_t)(bytes.at - info);
    return true;
}

bool dwarf_advance(DwarfEntry *entry) { return read_entry(entry->unit, entry->next, entry); }

bool dwarf_next_child(const DwarfEntry *parent, DwarfEntry *child) {
    if (!parent->has_children) return false;
    for (unsigned depth = child->next != parent->next && child->has_children; depth;) {
        if (!dwarf_advance(child)) return false;
        depth += child->tag ? child->has_children : -1U;
    }
    return dwarf_advance(child) && child->tag;
}

bool dwarf_is_alias(const DwarfEntry *type) {
    return type->tag == DW_TAG_typedef || type->tag == DW_TAG_const_type || type->tag == DW_TAG_volatile_type ||
           type->tag == DW_TAG_restrict_type;
}

uint64_t dwarf_element_count(DwarfEntry array) {
    uint64_t product = array.has_children;
    for (DwarfEntry range = array; dwarf_next_child(&array, &range);) {
        uint64_t count = 0;
        if (!dwarf_constant(&range, AT_COUNT, &count) && dwarf_constant(&range, AT_UPPER_BOUND, &count)) count++;
        product *= range.tag == DW_TAG_subrange_type && !range.values[AT_LOWER_BOUND].form ? count : 0;
    }
    return product;
}

bool dwarf_follow(const DwarfEntry *entry, DwarfAttribute attribute, DwarfEntry *target) {
    DwarfValue value = entry->values[attribute];
    DwarfUnit *own = entry->unit;
    if (class_of(value.form) == UNIT_REFERENCE) return read_entry(own, own->begin + value.number, target);
    FOR_EACH (unit, own->file->units)
        if (class_of(value.form) == REFERENCE && read_entry(unit, value.number, target)) return true;
    return false;
}

bool dwarf_constant(const DwarfEntry *entry, DwarfAttribute attribute, uint64_t *value) {
    FormClass class = class_of(entry->values[attribute].form);
    if (class != CONSTANT && class != IMPLICIT) return false;
    *value = entry->values[attribute].number;
    return true;
}

/* From the unit's part of a section, which begins where the attribute says. */
static uint64_t look_up(const DwarfUnit *unit, int section, DwarfAttribute base, uint64_t index) {
    unsigned size = section == ADDR ? ADDRESS_SIZE : OFFSET_SIZE;
    DwarfBytes bytes = from_offset(unit->file->sections[section], unit->root.values[base].number + (index * size));
    return dwarf_read_fixed(&bytes, size);
}

const char *dwarf_name(const DwarfEntry *entry) {
    DwarfValue name = entry->values[AT_NAME];
    const DwarfBytes *sections = entry->unit->file->sections;
    switch (class_of(name.form)) {
    case STRING: return (const char *)name.bytes;
    case STRING_OFFSET: return string_at(from_offset(sections[STR], name.number));
    case LINE_STRING_OFFSET: return string_at(from_offset(sections[LINE_STR], name.number));
    case STRING_INDEX:
        return string_at(
            from_offset(sections[STR], look_up(entry->unit, STR_OFFSETS, AT_STR_OFFSETS_BASE, name.number)));
    default: return NULL;
    }
}

static uint64_t indexed_address(const DwarfUnit *unit, uint64_t index) {
    return look_up(unit, ADDR, AT_ADDR_BASE, index);
}

static uint64_t address_of(const DwarfUnit *unit, DwarfValue value) {
    return class_of(value.form) == ADDRESS_INDEX ? indexed_address(unit, value.number) : value.number;
}

static void read_old_list(const DwarfUnit *unit, uint64_t offset, bool has_expressions, PcRanges *ranges) {
    DwarfBytes bytes = from_offset(unit->file->sections[has_expressions ? LOC : RANGES], offset);
    for (uint64_t base = address_of(unit, unit->root.values[AT_LOW_PC]);;) {
        uint64_t begin = dwarf_read_fixed(&bytes, ADDRESS_SIZE), end = dwarf_read_fixed(&bytes, ADDRESS_SIZE);
        if (!begin && !end) return;
        if (begin == UINT64_MAX) {
            base = end;
            continue;
        }
        uint64_t length = has_expressions ? dwarf_read_fixed(&bytes, 2) : 0;
        VEC_ADD(*ranges, (PcRange){base + begin, base + end, .expression = take(&bytes, length)});
    }
}

static void read_list(const DwarfUnit *unit, DwarfValue list, bool has_expressions, PcRanges *ranges) {
    if (unit->version < 5) {
        read_old_list(unit, list.number, has_expressions, ranges);
        return;
    }
    int section = has_expressions ? LOCLISTS : RNGLISTS;
    DwarfAttribute table = has_expressions ? AT_LOCLISTS_BASE : AT_RNGLISTS_BASE;
    if (class_of(list.form) == LIST_INDEX)
        list.number = unit->root.values[table].number + look_up(unit, section, table, list.number);
    DwarfBytes bytes = from_offset(unit->file->sections[section], list.number);
    for (uint64_t base = address_of(unit, unit->root.values[AT_LOW_PC]);;) {
        uint64_t kind = dwarf_read_fixed(&bytes, 1);
        kind += !has_expressions && kind >= DEFAULT;
        if (kind == END_OF_LIST || kind == DEFAULT || kind > START_LENGTH) return;
        uint64_t begin = kind >= BASE_ADDRESS ? dwarf_read_fixed(&bytes, ADDRESS_SIZE) : read_uleb(&bytes);
        if (kind < OFFSET_PAIR) begin = indexed_address(unit, begin);
        if (kind == BASE_ADDRESSX || kind == BASE_ADDRESS) {
            base = begin;
            continue;
        }
        uint64_t end = kind == START_END ? dwarf_read_fixed(&bytes, ADDRESS_SIZE) : read_uleb(&bytes);
        if (kind == STARTX_ENDX) end = indexed_address(unit, end);
        if (kind == STARTX_LENGTH || kind == START_LENGTH) end += begin;
        uint64_t shift = kind == OFFSET_PAIR ? base : 0, length = has_expressions ? read_uleb(&bytes) : 0;
        VEC_ADD(*ranges, (PcRange){shift + begin, shift + end, .expression = take(&bytes, length)});
    }
}

static void read_code_ranges(const DwarfEntry *entry, PcRanges *ranges) {
    uint64_t low = address_of(entry->unit, entry->values[AT_LOW_PC]), length;
    if (entry->values[AT_RANGES].form)
        read_list(entry->unit, entry->values[AT_RANGES], false, ranges);
    else if (dwarf_constant(entry, AT_HIGH_PC, &length))
        VEC_ADD(*ranges, (PcRange){.begin = low, .end = low + length});
}

/* The linker moves code that it has dropped to address 0, or to 1. */
static const PcRange *range_at(const PcRanges *ranges, uint64_t pc) {
    FOR_EACH (range, *ranges)
        if (range->begin > 1 && pc >= range->begin && pc < range->end) return range;
    return NULL;
}

bool dwarf_covers(const DwarfEntry *entry, uint64_t pc) {
    PcRanges ranges = {0};
    read_code_ranges(entry, &ranges);
    bool covers = range_at(&ranges, pc);
    VEC_FREE(ranges);
    return covers;
}

DwarfBytes dwarf_expression(const DwarfEntry *entry, DwarfAttribute attribute, uint64_t pc) {
    DwarfValue value = entry->values[attribute];
    FormClass class = class_of(value.form);
    if (class == BLOCK) return (DwarfBytes){value.bytes, value.bytes + value.number};
    PcRanges ranges = {0};
    if (class == LIST_OFFSET || class == LIST_INDEX) read_list(entry->unit, value, true, &ranges);
    const PcRange *range = range_at(&ranges, pc);
    DwarfBytes expression = range ? range->expression : (DwarfBytes){0};
    VEC_FREE(ranges);
    return expression;
}

static void list_functions(DwarfUnit *unit) {
    DwarfEntry entry = unit->root;
    for (uint64_t offset = entry.next; dwarf_advance(&entry); offset = entry.next) {
        size_t first = unit->functions.count;
        if (entry.tag == DW_TAG_subprogram) read_code_ranges(&entry, &unit->functions);
        for (size_t i = first; i < unit->functions.count; i++) unit->functions.items[i].offset = offset;
    }
    unit->has_functions = true;
}

/* Each unit that has an inline function describes its own copy, and the linker points all those of one size at the
 * first, which it keeps. */
bool dwarf_function_at(DwarfFile *file, uint64_t pc, DwarfEntry *function) {
    FOR_EACH (unit, file->units) {
        if (!unit->root.tag || !dwarf_covers(&unit->root, pc)) continue;
        if (!unit->has_functions) list_functions(unit);
        const PcRange *range = range_at(&unit->functions, pc);
        return range && read_entry(unit, range->offset, function);
    }
    return false;
}

/* A function's first range has its entry point. */
void dwarf_visit_functions(DwarfFile *file, void (*visit)(const DwarfEntry *function, uint64_t pc, void *context),
                           void *context) {
    FOR_EACH (unit, file->units) {
        if (unit->root.tag && !unit->has_functions) list_functions(unit);
        FOR_EACH (range, unit->functions) {
            DwarfEntry function;
            bool is_first = range == unit->functions.items || range[-1].offset != range->offset;
            if (is_first && range->begin > 1 && read_entry(unit, range->offset, &function))
                visit(&function, range->begin, context);
        }
    }
}

static void list_units(DwarfFile *file) {
    const uint8_t *info = file->sections[INFO].at;
    for (DwarfBytes rest = file->sections[INFO]; rest.at < rest.end;) {
        DwarfUnit unit = {.file = file, .begin = (uint64_t)(rest.at - info)};
        uint64_t length = dwarf_read_fixed(&rest, OFFSET_SIZE);
        if (length == UINT32_MAX) break; /* 64-bit DWARF */
        DwarfBytes header = take(&rest, length);
        unit.version = (unsigned)dwarf_read_fixed(&header, 2);
        bool is_usable = unit.version == 4 || (unit.version == 5 && dwarf_read_fixed(&header, 1) == DW_UT_compile);
        take(&header, unit.version == 5); /* the size of an address */
        unit.abbreviations_offset = dwarf_read_fixed(&header, OFFSET_SIZE);
        take(&header, unit.version == 4);
        unit.first_entry = (uint64_t)(header.at - info);
        unit.end = (uint64_t)(header.end - info);
        if (is_usable) VEC_ADD(file->units, unit);
    }
    FOR_EACH (unit, file->units)
        if (!read_entry(unit, unit->first_entry, &unit->root)) unit->root.tag = 0;
}

static Elf64_Shdr section_header(DwarfBytes image, const Elf64_Ehdr *header, size_t index) {
    Elf64_Shdr section = {0};
    DwarfBytes bytes = from_offset(image, header->e_shoff + (index * sizeof section));
    memcpy(&section, bytes.at, MIN(sizeof section, (size_t)(bytes.end - bytes.at)));
    return section;
}

static void find_sections(DwarfFile *file, DwarfBytes image) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)image.at;
    DwarfBytes names = from_offset(image, section_header(image, header, header->e_shstrndx).sh_offset);
    for (size_t i = 0; i < header->e_shnum; i++) {
        Elf64_Shdr section = section_header(image, header, i);
        const char *name = string_at(from_offset(names, section.sh_name));
        DwarfBytes contents = from_offset(image, section.sh_offset);
        for (size_t k = 0; name && k < SECTIONS && !(section.sh_flags & SHF_COMPRESSED); k++)
            if (strcmp(name, section_names[k]) == 0) file->sections[k] = take(&contents, section.sh_size);
    }
}

DwarfFile *dwarf_open(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return NULL;
    struct stat status;
    size_t size = fstat(descriptor, &status) == 0 ? (size_t)status.st_size : 0;
    uint8_t *image = size >= sizeof(Elf64_Ehdr) ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0) : MAP_FAILED;
    close(descriptor);
    if (image == MAP_FAILED) return NULL;
    DwarfFile *file = xcalloc(1, sizeof *file);
    find_sections(file, (DwarfBytes){image, image + size});
    list_units(file);
    if (file->units.count) return file;
    munmap(image, size);
    free(file);
    return NULL;
}
