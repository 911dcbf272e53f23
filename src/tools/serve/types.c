#include "tools/serve/types.h"

#include "base/text.h"
#include "base/words.h"
#include "diag/record.h"

#include <string.h>

enum { DW_ATE_boolean = 2, DW_ATE_complex_float, DW_ATE_float, DW_ATE_signed, DW_ATE_signed_char };

/* The entry's type without typedefs and qualifiers. Its tag is 0 for void. */
static DwarfEntry bare_type(DwarfEntry entry, bool *is_const) {
    while (dwarf_follow(&entry, AT_TYPE, &entry)) {
        if (is_const) *is_const |= entry.tag == DW_TAG_const_type;
        if (!dwarf_is_alias(&entry)) return entry;
    }
    return (DwarfEntry){0};
}

static uint64_t constant(const DwarfEntry *entry, DwarfAttribute attribute) {
    uint64_t value = 0;
    dwarf_constant(entry, attribute, &value);
    return value;
}

static void spell(Text *out, DwarfEntry entry) {
    if (!dwarf_follow(&entry, AT_TYPE, &entry)) {
        text_printf(out, "void");
    } else if (dwarf_name(&entry) || !entry.values[AT_TYPE].form) {
        text_printf(out, "%s",
                    dwarf_name(&entry)                 ? dwarf_name(&entry)
                    : entry.tag == DW_TAG_pointer_type ? "void *"
                    : entry.tag == DW_TAG_const_type   ? "const void"
                                                       : "struct");
    } else {
        if (entry.tag == DW_TAG_const_type && bare_type(entry, NULL).tag != DW_TAG_pointer_type)
            text_printf(out, "const ");
        spell(out, entry);
        if (entry.tag == DW_TAG_pointer_type) text_printf(out, ends_with(out->data, "*") ? "*" : " *");
        if (entry.tag == DW_TAG_reference_type) text_printf(out, " &");
        if (entry.tag == DW_TAG_array_type) text_printf(out, "[%llu]", (unsigned long long)dwarf_element_count(entry));
    }
}

static json_t *scalar_dtype(const DwarfEntry *type) {
    uint64_t size = constant(type, AT_BYTE_SIZE), encoding = constant(type, AT_ENCODING);
    static const char kinds[] = {[DW_ATE_boolean] = 'b',
                                 [DW_ATE_complex_float] = 'c',
                                 [DW_ATE_float] = 'f',
                                 [DW_ATE_signed] = 'i',
                                 [DW_ATE_signed_char] = 'i'};
    int kind = encoding >= DW_ATE_boolean && encoding <= DW_ATE_signed_char ? kinds[encoding] : 'u';
    return size > sizeof(uint64_t) && kind != 'c' ? NULL : json_sprintf("%c%u", kind, (unsigned)size);
}

static json_t *dtype_of(DwarfEntry type);

/* A union, or a struct whose members NumPy cannot name, is only so many bytes. */
static json_t *struct_dtype(DwarfEntry type) {
    const char *name = dwarf_name(&type) ? dwarf_name(&type) : "";
    if (word_is_among(name, "__half")) return json_string("f2");
    if (word_is_among(name, "__half2")) return json_pack("[si]", "f2", 2);
    if (!type.values[AT_BYTE_SIZE].form) return json_string("");
    json_int_t size = (json_int_t)constant(&type, AT_BYTE_SIZE);
    json_t *dtype = json_pack("{s[]s[]s[]sI}", "names", "formats", "offsets", "itemsize", size);
    bool is_opaque = type.tag == DW_TAG_union_type;
    for (DwarfEntry member = type; dtype && dwarf_next_child(&type, &member);) {
        is_opaque |= member.values[AT_BIT_SIZE].form != 0;
        if (!member.values[AT_DATA_MEMBER_LOCATION].form) continue;
        json_t *names = json_object_get(dtype, "names"), *format = dtype_of(bare_type(member, NULL));
        json_array_append_new(names, dwarf_name(&member) ? json_text(dwarf_name(&member))
                                                         : json_sprintf("f%zu", json_array_size(names)));
        json_array_append_new(json_object_get(dtype, "offsets"),
                              json_integer((json_int_t)constant(&member, AT_DATA_MEMBER_LOCATION)));
        if (json_array_append_new(json_object_get(dtype, "formats"), format) == 0) continue;
        json_decref(dtype);
        dtype = NULL;
    }
    if (!dtype || !is_opaque) return dtype;
    json_decref(dtype);
    return json_sprintf("V%u", (unsigned)size);
}

/* NULL for a pointer, and for what holds one. */
static json_t *dtype_of(DwarfEntry type) {
    switch (type.tag) {
    case 0: return json_string("");
    case DW_TAG_base_type: return scalar_dtype(&type);
    case DW_TAG_enumeration_type:
        return type.values[AT_TYPE].form ? dtype_of(bare_type(type, NULL)) : json_string("i4");
    case DW_TAG_array_type:
        return json_pack("[oI]", dtype_of(bare_type(type, NULL)), (json_int_t)dwarf_element_count(type));
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type: return struct_dtype(type);
    default: return NULL;
    }
}

json_t *describe_type(const DwarfEntry *typed, ExportParameter *parameter) {
    DwarfEntry type = bare_type(*typed, NULL);
    bool is_pointer = type.tag == DW_TAG_pointer_type;
    bool is_scalar = type.tag == DW_TAG_base_type || type.tag == DW_TAG_enumeration_type;
    parameter->size = constant(&type, AT_BYTE_SIZE);
    parameter->passing = is_pointer                                     ? PASSED_AS_POINTER
                         : !type.tag                                    ? PASSED_NOT
                         : !is_scalar                                   ? PASSED_AS_STRUCT
                         : constant(&type, AT_ENCODING) == DW_ATE_float ? PASSED_AS_FLOAT
                                                                        : PASSED_AS_INTEGER;
    while (is_pointer && (type = bare_type(type, &parameter->is_const)).tag == DW_TAG_array_type) continue;
    Text spelling = {0};
    spell(&spelling, *typed);
    json_t *description = json_pack("{sosbsbso?}", "type", json_text(spelling.data), "is_pointer", is_pointer,
                                    "is_const", parameter->is_const, "dtype", dtype_of(type));
    text_free(&spelling);
    return description;
}
