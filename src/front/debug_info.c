#include "front/debug_info.h"

#include "os/user_files.h"

/* From the DWARF standard. */
enum {
    TAG_ARRAY = 0x01,
    TAG_CLASS = 0x02,
    TAG_ENUMERATION = 0x04,
    TAG_MEMBER = 0x0d,
    TAG_POINTER = 0x0f,
    TAG_REFERENCE = 0x10,
    TAG_STRUCTURE = 0x13,
    TAG_TYPEDEF = 0x16,
    TAG_UNION = 0x17,
    TAG_INHERITANCE = 0x1c,
    TAG_BASE = 0x24,
    TAG_CONST = 0x26,
    TAG_VOLATILE = 0x35,
    TAG_RESTRICT = 0x37,
};
enum { POINTER_BYTES = 8 };

LLVMValueRef node_value(DebugNode node) { return LLVMMetadataAsValue(llvm_context, node); }

DebugNode node_child(DebugNode node, unsigned position) {
    LLVMValueRef operand = node ? LLVMGetOperand(node_value(node), position) : NULL;
    return operand ? LLVMValueAsMetadata(operand) : NULL;
}

unsigned node_child_count(DebugNode node) { return node ? LLVMGetMDNodeNumOperands(node_value(node)) : 0; }

static const char *child_string(DebugNode node, unsigned index) {
    LLVMValueRef operand = LLVMGetOperand(node_value(node), index);
    unsigned length = 0;
    const char *string = operand ? LLVMGetMDString(operand, &length) : NULL;
    return length ? string : "";
}

DebugNode declared_variable(LLVMValueRef instruction, LLVMValueRef *storage) {
    if (strcmp(callee_name(instruction), DECLARE_FUNCTION) != 0) return NULL;
    LLVMValueRef wrapped = LLVMGetOperand(instruction, 0);
    if (!LLVMIsAValueAsMetadata(wrapped)) return NULL;
    *storage = LLVMGetOperand(wrapped, 0);
    return LLVMValueAsMetadata(LLVMGetOperand(instruction, 1));
}

DebugNode global_variable(LLVMValueRef global) {
    size_t count = 0;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
    DebugNode variable = NULL;
    for (unsigned i = 0; i < count; i++)
        if (LLVMValueMetadataEntriesGetKind(entries, i) == metadata_kind("dbg"))
            variable = LLVMDIGlobalVariableExpressionGetVariable(LLVMValueMetadataEntriesGetMetadata(entries, i));
    LLVMDisposeValueMetadataEntries(entries);
    return variable;
}

const char *variable_name(DebugNode variable) { return child_string(variable, VARIABLE_NAME); }
DebugNode variable_type(DebugNode variable) { return node_child(variable, VARIABLE_TYPE); }
const char *subprogram_name(DebugNode subprogram) { return child_string(subprogram, SCOPE_NAME); }

const char *file_name(DebugNode file) {
    unsigned length = 0;
    const char *name = file ? LLVMDIFileGetFilename(file, &length) : NULL;
    if (!length) return "";
    const char *folder = LLVMDIFileGetDirectory(file, &length);
    if (*name == '/' || !length || *folder != '/') return name;
    char *path = format_string("%s/%s", folder, name + (starts_with(name, "./") ? 2 : 0));
    const char *kept = LLVMGetMDString(LLVMMDStringInContext(llvm_context, path, (unsigned)strlen(path)), &length);
    free(path);
    return kept;
}

bool file_is_users(DebugNode file) {
    typedef struct {
        DebugNode file;
        bool is_users;
    } Answer;
    static VEC(Answer) answers;
    FOR_EACH (answer, answers)
        if (answer->file == file) return answer->is_users;
    return VEC_PUSH(answers, (Answer){file, file && path_is_users(file_name(file))})->is_users;
}

static unsigned tag_of(DebugNode type) { return type ? LLVMGetDINodeTag(type) : 0; }

static DebugNode unqualified(DebugNode type) {
    while (tag_of(type) == TAG_CONST || tag_of(type) == TAG_VOLATILE || tag_of(type) == TAG_RESTRICT)
        type = node_child(type, TYPE_BASE);
    return type;
}

static DebugNode canonical(DebugNode type) {
    while (tag_of(type = unqualified(type)) == TAG_TYPEDEF) type = node_child(type, TYPE_BASE);
    return type;
}

bool type_is_users(DebugNode record) { return file_is_users(LLVMDIScopeGetFile(canonical(record))); }

bool type_is_restricted(DebugNode pointer) {
    while (pointer != canonical(pointer) && tag_of(pointer) != TAG_RESTRICT) pointer = node_child(pointer, TYPE_BASE);
    return tag_of(pointer) == TAG_RESTRICT;
}

/* The C API does not give a base type's encoding, but its name tells as much. */
static TypeKind base_kind(const char *name) {
    if (strstr(name, "unsigned") || strcmp(name, "bool") == 0) return KIND_UNSIGNED;
    if (strstr(name, "double")) return KIND_OTHER;
    bool integer = strstr(name, "int") || strstr(name, "long") || strstr(name, "short") || strstr(name, "char");
    return integer ? KIND_SIGNED : KIND_OTHER;
}

TypeKind type_kind(DebugNode type) {
    type = canonical(type);
    switch (tag_of(type)) {
    case TAG_ARRAY: return KIND_ARRAY;
    case TAG_CLASS:
    case TAG_STRUCTURE:
    case TAG_UNION: return KIND_RECORD;
    case TAG_POINTER:
    case TAG_REFERENCE: return KIND_POINTER;
    case TAG_ENUMERATION: return type_kind(node_child(type, TYPE_BASE));
    case TAG_BASE: return base_kind(child_string(type, SCOPE_NAME));
    default: return KIND_OTHER;
    }
}

uint64_t type_size(DebugNode type) {
    if (type_kind(type) == KIND_POINTER) return POINTER_BYTES;
    type = canonical(type);
    return type ? LLVMDITypeGetSizeInBits(type) / 8 : 0;
}

const char *type_name(DebugNode type) { return child_string(canonical(type), SCOPE_NAME); }

DebugNode type_inner(DebugNode type) { return node_child(canonical(type), TYPE_BASE); }

DebugNode type_element(DebugNode type) {
    while (type_kind(type) == KIND_ARRAY) type = type_inner(type);
    return type;
}

bool type_next_field(DebugNode record, unsigned *cursor, Field *field) {
    DebugNode members = node_child(canonical(record), TYPE_MEMBERS);
    while (*cursor < node_child_count(members)) {
        DebugNode member = node_child(members, (*cursor)++);
        if (tag_of(member) != TAG_MEMBER && tag_of(member) != TAG_INHERITANCE) continue;
        if (LLVMDITypeGetFlags(member) & (LLVMDIFlagStaticMember | LLVMDIFlagBitField | LLVMDIFlagVirtual)) continue;
        *field = (Field){child_string(member, SCOPE_NAME), LLVMDITypeGetOffsetInBits(member) / 8,
                         node_child(member, TYPE_BASE)};
        return true;
    }
    return false;
}

bool type_has_plain_fields(DebugNode record) {
    DebugNode members = node_child(canonical(record), TYPE_MEMBERS);
    for (unsigned i = 0; i < node_child_count(members); i++)
        if (tag_of(node_child(members, i)) == TAG_MEMBER &&
            LLVMDITypeGetFlags(node_child(members, i)) & LLVMDIFlagBitField)
            return false;
    return tag_of(canonical(record)) != TAG_UNION;
}

bool type_holds(DebugNode type, TypeKind wanted) {
    if (type_kind(type) == wanted) return true;
    if (type_kind(type) != KIND_RECORD) return type_kind(type) == KIND_ARRAY && type_holds(type_inner(type), wanted);
    Field field;
    for (unsigned cursor = 0; type_next_field(type, &cursor, &field);)
        if (type_holds(field.type, wanted)) return true;
    return false;
}

static void mark_bits(uint64_t start, uint64_t count, uint8_t *bytes, uint64_t size) {
    for (uint64_t bit = start; bit < MIN(start + count, 8 * size); bit++) bytes[bit / 8] |= 1U << bit % 8;
}

void type_mark_field_bits(DebugNode type, uint64_t start, uint8_t *bytes, uint64_t size) {
    DebugNode element = type_element(type);
    uint64_t step = 8 * type_size(element), end = start + 8 * type_size(type);
    if (type_kind(element) != KIND_RECORD) {
        mark_bits(start, end - start, bytes, size);
        return;
    }
    DebugNode members = node_child(canonical(element), TYPE_MEMBERS);
    for (; step && start < end; start += step)
        for (unsigned i = 0; i < node_child_count(members); i++) {
            DebugNode member = node_child(members, i);
            if (tag_of(member) != TAG_MEMBER && tag_of(member) != TAG_INHERITANCE) continue;
            LLVMDIFlags flags = LLVMDITypeGetFlags(member);
            uint64_t at = start + LLVMDITypeGetOffsetInBits(member);
            if (flags & LLVMDIFlagBitField)
                mark_bits(at, LLVMDITypeGetSizeInBits(member), bytes, size);
            else if (!(flags & (LLVMDIFlagStaticMember | LLVMDIFlagVirtual)))
                type_mark_field_bits(node_child(member, TYPE_BASE), at, bytes, size);
        }
}

void note_string(Text *note, const char *string) {
    text_printf(note, " \"");
    for (const char *c = string; *c; c++) {
        if (*c == '"' || *c == '\\') text_printf(note, "\\");
        text_append(note, *c == '\n' || *c == '\r' ? "?" : c, 1);
    }
    text_printf(note, "\"");
}

static void spell_type(Text *spelling, DebugNode type) {
    type = unqualified(type);
    if (tag_of(type) == TAG_POINTER) {
        spell_type(spelling, type_element(node_child(type, TYPE_BASE)));
        text_printf(spelling, ends_with(text_string(spelling), "*") ? "*" : " *");
    } else {
        text_printf(spelling, "%s", type ? child_string(type, SCOPE_NAME) : "void");
    }
}

/* Bit-fields and unions count as padded, since their fields do not add up. */
static bool has_padding(DebugNode type) {
    type = type_element(type);
    if (type_kind(type) != KIND_RECORD) return false;
    uint64_t filled = 0;
    Field field;
    for (unsigned cursor = 0; type_next_field(type, &cursor, &field); filled += type_size(field.type))
        if (field.offset != filled || has_padding(field.type)) return true;
    return filled != type_size(type);
}

/* The sizes after the first, of an array of two or three dimensions. A pointer to rows stands for the first. */
static void note_rows(Text *note, DebugNode type, bool is_pointee) {
    unsigned long long sizes[3];
    size_t count = is_pointee;
    for (; type_kind(type) == KIND_ARRAY; type = type_inner(type)) {
        DebugNode ranges = node_child(canonical(type), TYPE_MEMBERS);
        for (unsigned i = 0; i < node_child_count(ranges); i++) {
            LLVMValueRef size = LLVMGetOperand(node_value(node_child(ranges, i)), SUBRANGE_COUNT);
            if (count == COUNT_OF(sizes) || !size || !LLVMIsAConstantInt(size)) return;
            sizes[count] = LLVMConstIntGetZExtValue(size);
            if (sizes[count++] > INT32_MAX) return;
        }
    }
    for (size_t i = 1; i < count; i++) text_printf(note, " %llu", sizes[i]);
}

static void note_contents(Text *note, DebugNode whole, bool is_pointee) {
    DebugNode type = type_element(whole);
    Text spelling = {0};
    if (type_size(type)) spell_type(&spelling, type);
    note_string(note, text_string(&spelling));
    bool is_padded = type_size(type) && has_padding(type);
    text_printf(note, " %llu %s", (unsigned long long)type_size(type), is_padded ? "padded" : "dense");
    note_rows(note, whole, is_pointee);
    text_free(&spelling);
}

void note_element(Text *note, DebugNode type) { note_contents(note, type, false); }
void note_pointee(Text *note, DebugNode pointer) { note_contents(note, type_inner(pointer), true); }

void note_local(Text *note, const char *topic, uint64_t size, DebugNode variable) {
    Text plain = {0};
    text_printf(&plain, "%s %llu", topic, (unsigned long long)size);
    note_string(&plain, variable_name(variable));
    text_printf(&plain, " %u", LLVMDIVariableGetLine(variable));
    note_element(&plain, variable_type(variable));
    for (const char *c = text_string(&plain); *c; c++) {
        if (*c == '$') text_printf(note, "$"); /* or it would name an operand */
        text_append(note, c, 1);
    }
    text_free(&plain);
}
