/* dwarf.h - reads the entries of a file's debug information, in DWARF 4 or 5. libbacktrace gives only lines. What is
 * compressed, split off or damaged is not there. Numbers have the names of the DWARF 5 standard, chapter 7. */
#ifndef HEDDLE_CORE_DWARF_H
#define HEDDLE_CORE_DWARF_H

#include "base/memory.h"

#include <stdbool.h>

enum {
    DW_TAG_array_type = 0x01,
    DW_TAG_class_type = 0x02,
    DW_TAG_enumeration_type = 0x04,
    DW_TAG_formal_parameter = 0x05,
    DW_TAG_lexical_block = 0x0b,
    DW_TAG_pointer_type = 0x0f,
    DW_TAG_reference_type = 0x10,
    DW_TAG_structure_type = 0x13,
    DW_TAG_typedef = 0x16,
    DW_TAG_union_type = 0x17,
    DW_TAG_inlined_subroutine = 0x1d,
    DW_TAG_subrange_type = 0x21,
    DW_TAG_base_type = 0x24,
    DW_TAG_const_type = 0x26,
    DW_TAG_subprogram = 0x2e,
    DW_TAG_variable = 0x34,
    DW_TAG_volatile_type = 0x35,
    DW_TAG_restrict_type = 0x37,
};

/* The attributes that are kept. */
typedef enum {
    AT_LOCATION,
    AT_NAME,
    AT_BYTE_SIZE,
    AT_BIT_SIZE,
    AT_LOW_PC,
    AT_HIGH_PC,
    AT_LOWER_BOUND,
    AT_UPPER_BOUND,
    AT_ABSTRACT_ORIGIN,
    AT_COUNT,
    AT_DATA_MEMBER_LOCATION,
    AT_DECL_LINE,
    AT_ENCODING,
    AT_EXTERNAL,
    AT_FRAME_BASE,
    AT_SPECIFICATION,
    AT_TYPE,
    AT_RANGES,
    AT_STR_OFFSETS_BASE,
    AT_ADDR_BASE,
    AT_RNGLISTS_BASE,
    AT_LOCLISTS_BASE,
    ATTRIBUTES_KEPT
} DwarfAttribute;

/* Reading past the end gives zeroes. */
typedef struct {
    const uint8_t *at, *end;
} DwarfBytes;

typedef struct {
    unsigned form; /* 0: the entry lacks it */
    uint64_t number;
    const uint8_t *bytes; /* of a block, whose length is the number, or of a string */
} DwarfValue;

typedef struct DwarfFile DwarfFile;
typedef struct DwarfUnit DwarfUnit;

typedef struct {
    DwarfUnit *unit;
    uint64_t next; /* the offset of its first child, or else of what follows it */
    unsigned tag;  /* 0 ends a list of children */
    bool has_children;
    DwarfValue values[ATTRIBUTES_KEPT];
} DwarfEntry;

/* NULL if it has none. It stays open. For one thread at a time. */
DwarfFile *dwarf_open(const char *path);
/* The function, not inlined, whose code holds that address of the file. */
bool dwarf_function_at(DwarfFile *file, uint64_t pc, DwarfEntry *function);
/* Each such function of the file, with the address of its first instruction. */
void dwarf_visit_functions(DwarfFile *file, void (*visit)(const DwarfEntry *function, uint64_t pc, void *context),
                           void *context);
/* Moves `child`, which starts as a copy of the parent, to the parent's next child. */
bool dwarf_next_child(const DwarfEntry *parent, DwarfEntry *child);
/* Replaces the entry by the next in the file's order. false at the end of its unit. */
bool dwarf_advance(DwarfEntry *entry);
/* The entry that the attribute refers to, which may replace this one. */
bool dwarf_follow(const DwarfEntry *entry, DwarfAttribute attribute, DwarfEntry *target);
bool dwarf_constant(const DwarfEntry *entry, DwarfAttribute attribute, uint64_t *value);
const char *dwarf_name(const DwarfEntry *entry); /* or NULL */
bool dwarf_is_alias(const DwarfEntry *type);     /* a typedef or a qualifier */
/* The product of an array's dimensions. 0 if one is not a constant. */
uint64_t dwarf_element_count(DwarfEntry array);
bool dwarf_covers(const DwarfEntry *entry, uint64_t pc);
/* The expression of a location that holds at that address. Empty if there is none. */
DwarfBytes dwarf_expression(const DwarfEntry *entry, DwarfAttribute attribute, uint64_t pc);
uint64_t dwarf_read_fixed(DwarfBytes *bytes, unsigned size);
uint64_t dwarf_read_leb128(DwarfBytes *bytes, bool is_signed);

#endif
