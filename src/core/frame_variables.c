#include "core/frame_variables.h"

#include "base/text.h"

enum { DW_OP_reg0 = 0x50, DW_OP_breg0 = 0x70, DW_OP_fbreg = 0x91, DW_OP_call_frame_cfa = 0x9c };
enum { DEEPEST_TYPE = 32 };

static bool points_to_bytes(DwarfEntry entry) {
    uint64_t size = 0;
    for (unsigned depth = 0; depth < DEEPEST_TYPE && dwarf_follow(&entry, AT_TYPE, &entry); depth++)
        if (!dwarf_is_alias(&entry)) break;
    return entry.tag == DW_TAG_base_type && dwarf_constant(&entry, AT_BYTE_SIZE, &size) && size == 1;
}

/* The size stays 0 if it is unknown. */
static void measure(FrameVariable *variable, DwarfEntry entry) {
    uint64_t count = 1, size = 0;
    bool is_array = false;
    for (unsigned depth = 0; depth < DEEPEST_TYPE && dwarf_follow(&entry, AT_TYPE, &entry); depth++) {
        is_array |= entry.tag == DW_TAG_array_type;
        if (entry.tag == DW_TAG_pointer_type) size = sizeof(void *);
        if (size || dwarf_constant(&entry, AT_BYTE_SIZE, &size)) break;
        if (entry.tag == DW_TAG_array_type)
            count *= dwarf_element_count(entry);
        else if (!dwarf_is_alias(&entry))
            break;
    }
    variable->size = count * size;
    const char *type = size ? dwarf_name(&entry) : NULL;
    if (!is_array && type && starts_with(type, "vector<")) variable->shape = VARIABLE_VECTOR;
    if (!is_array && entry.tag == DW_TAG_base_type) variable->shape = VARIABLE_SCALAR;
    if (!is_array && entry.tag == DW_TAG_pointer_type) variable->shape = VARIABLE_POINTER;
    variable->points_to_bytes = variable->shape == VARIABLE_POINTER && points_to_bytes(entry);
}

/* An offset from the stack pointer is of no use: clang's is wrong while a call's arguments are pushed. */
static bool place(FrameVariable *variable, DwarfBytes location, uint64_t frame_base) {
    uint64_t operation = dwarf_read_fixed(&location, 1);
    variable->offset = dwarf_read_leb128(&location, true);
    variable->is_from_cfa = operation == DW_OP_fbreg && frame_base == DW_OP_call_frame_cfa;
    return location.at == location.end && (variable->is_from_cfa || operation == DW_OP_breg0 + FRAME_POINTER ||
                                           (operation == DW_OP_fbreg && frame_base == DW_OP_reg0 + FRAME_POINTER));
}

typedef struct {
    uint64_t pc, frame_base;
    FrameVariables found;
} Search;

static void add_variable(Search *search, DwarfEntry entry, unsigned depth) {
    FrameVariable variable = {.depth = depth};
    if (!place(&variable, dwarf_expression(&entry, AT_LOCATION, search->pc), search->frame_base)) return;
    if (!entry.values[AT_NAME].form && !dwarf_follow(&entry, AT_ABSTRACT_ORIGIN, &entry)) return;
    uint64_t line = 0;
    dwarf_constant(&entry, AT_DECL_LINE, &line);
    variable.line = (uint32_t)line;
    variable.name = dwarf_name(&entry);
    measure(&variable, entry);
    if (variable.name && variable.size) VEC_ADD(search->found, variable);
}

/* Leaves the entry at the end of its children. */
static void search_children(Search *search, DwarfEntry *entry, bool is_in_scope, unsigned depth) {
    if (!entry->has_children) return;
    while (dwarf_advance(entry) && entry->tag) {
        bool is_inlined = entry->tag == DW_TAG_inlined_subroutine;
        bool is_scope = is_inlined || entry->tag == DW_TAG_lexical_block;
        if (is_in_scope && (entry->tag == DW_TAG_variable || entry->tag == DW_TAG_formal_parameter))
            add_variable(search, *entry, depth);
        search_children(search, entry, is_in_scope && is_scope && dwarf_covers(entry, search->pc), depth + is_inlined);
    }
}

FrameVariables frame_variables_at(DwarfFile *file, uint64_t pc) {
    Search search = {.pc = pc};
    DwarfEntry function;
    if (!file || !dwarf_function_at(file, pc, &function)) return search.found;
    DwarfBytes base = dwarf_expression(&function, AT_FRAME_BASE, pc);
    if (base.at && base.end - base.at == 1) search.frame_base = *base.at;
    search_children(&search, &function, true, 0);
    return search.found;
}
