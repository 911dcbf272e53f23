#include "device/gpu/names.h"

#include "diag/source.h"
#include "os/cxx_names.h"

#include <ctype.h>
#include <string.h>

enum { MAX_HEADING_LINES = 40, MAX_DECLARATION_LINES = 400 };

char *kernel_source_name(const char *symbol) {
    char *signature = demangled(symbol);
    size_t end = parameters_start(signature), begin = starts_with(signature, "void ") ? strlen("void ") : 0;
    char *name = format_string("%.*s", (int)(end - MIN(begin, end)), signature + begin);
    free(signature);
    return name;
}

static bool is_name_part(char c) { return isalnum((unsigned char)c) || c == '_'; }

static const char *last_word(Arena *arena, const char *text, size_t end) {
    while (end && !is_name_part(text[end - 1])) end--;
    size_t begin = end;
    while (begin && is_name_part(text[begin - 1])) begin--;
    return arena_strndup(arena, text + begin, end - begin);
}

/* The parameters as the source declares them. */
static Words declarations(Arena *arena, SrcLoc at, const char *kernel) {
    Text heading = {0};
    for (unsigned i = 0; at.file && i < MAX_HEADING_LINES && !strchr(text_string(&heading), '{'); i++, at.line++) {
        char *line = source_line(at), *comment = line ? strstr(line, "//") : NULL;
        if (comment) *comment = '\0';
        text_printf(&heading, "%s ", line ? line : "");
        free(line);
    }
    for (char *open = heading.data, *close; open && (open = strstr(open, "/*")) && (close = strstr(open, "*/"));)
        memset(open, ' ', (size_t)(close - open) + 2);
    const char *name = source_find_word(text_string(&heading), last_word(arena, kernel, strcspn(kernel, "<")));
    const char *list = name ? strchr(name, '(') : NULL;
    Words items = list ? split_list(list) : (Words){0};
    text_free(&heading);
    return items;
}

static const char *declared_name(Arena *arena, const char *declaration) {
    return last_word(arena, declaration, strcspn(declaration, "=["));
}

const char *parameter_source_name(Arena *arena, SrcLoc heading, const char *kernel, size_t index) {
    Words declared = declarations(arena, heading, kernel);
    const char *name = index < declared.count ? declared_name(arena, declared.items[index]) : NULL;
    words_free(&declared);
    return name;
}

static Element element_named(Arena *arena, const char *type, size_t length) {
    static const char *const qualifiers[] = {" ", " volatile", " const"};
    for (size_t i = 0; i < COUNT_OF(qualifiers); i++) {
        size_t size = strlen(qualifiers[i]);
        if (length > size && strncmp(type + length - size, qualifiers[i], size) == 0) length -= size;
    }
    const char *name = arena_strndup(arena, type, length);
    uint32_t size = builtin_type_named(name).size;
    return size ? (Element){.name = name, .size = size} : (Element){0};
}

static void add_note(Arena *arena, Function *kernel, Parameter slot, const char *type, const char *name) {
    ArgumentNote note = {.name = name, .offset = slot.offset, .size = slot.size, .is_pointer = ends_with(type, "*")};
    Element element = element_named(arena, type, strlen(type) - note.is_pointer);
    bool is_integer = element.name && (ends_with(type, "int") || ends_with(type, "long") || ends_with(type, "short"));
    note.is_signed = is_integer && !starts_with(type, "unsigned");
    if (note.is_pointer) note.element = element;
    if (note.is_pointer || (is_integer && slot.size <= sizeof(uint64_t))) VEC_ADD(kernel->notes, note);
}

static void name_parameters(Module *module, Function *kernel) {
    char *signature = demangled(kernel->symbol);
    const char *list = signature + parameters_start(signature);
    Words types = split_list(list),
          declared = declarations(&module->arena, module_location(module, kernel->place), kernel->name);
    size_t count = kernel->parameters.count;
    for (size_t i = 0; i < count; i++) {
        const char *declaration = declared.count == count ? declared.items[i] : "";
        const char *name = declared_name(&module->arena, declaration);
        const char *type = types.count == count ? types.items[i] : strchr(declaration, '*') ? "*" : "";
        bool is_unnamed = !*name || strstr(type, name) == type || strcmp(name, "__restrict__") == 0;
        add_note(&module->arena, kernel, kernel->parameters.items[i], type, is_unnamed && strlen(name) > 2 ? "" : name);
    }
    words_free(&types);
    words_free(&declared);
    free(signature);
}

void name_variable(Module *module, Variable *variable) {
    if (variable->name || *variable->symbol == '$' || starts_with(variable->symbol, "__")) return;
    char *full = demangled(variable->symbol);
    variable->name = last_word(&module->arena, full, strlen(full));
    free(full);
}

/* Looks down from the kernel's heading for a line such as `__shared__ float tile[16]`. */
static void find_declaration(Module *module, const Function *kernel, Variable *variable) {
    Place place = {kernel->place.file, kernel->place.line, 0};
    for (unsigned i = 0; place.line && !variable->place.line && i < MAX_DECLARATION_LINES; i++, place.line++) {
        char *line = source_line(module_location(module, place));
        if (!line) return;
        const char *type = strstr(line, "__shared__ "), *name = type ? source_find_word(type, variable->name) : NULL;
        if (name) {
            type += strlen("__shared__ ");
            variable->place = place;
            variable->element = element_named(&module->arena, type, (size_t)(name - MIN(type, name)));
        }
        free(line);
    }
}

void name_kernel(Module *module, Function *kernel) {
    char *name = kernel_source_name(kernel->symbol);
    kernel->name = arena_strndup(&module->arena, name, strlen(name));
    free(name);
    name_parameters(module, kernel);
    FOR_EACH_INST (inst, kernel) {
        Variable *variable = inst->op == OP_ADDRESS ? &module->variables.items[inst->index] : NULL;
        if (!variable || variable->space != SPACE_SHARED || variable->name) continue;
        name_variable(module, variable);
        if (variable->name) find_declaration(module, kernel, variable);
    }
}
