#include "tools/serve/exports.h"

#include "base/text.h"
#include "base/words.h"
#include "core/call_site.h"
#include "device/gpu/names.h"
#include "diag/record.h"
#include "runtime/registry.h"
#include "runtime/runtime.h"
#include "tools/serve/types.h"

#include <dlfcn.h>
#include <link.h>

typedef struct {
    uint64_t load_address;
    Exports found;
    json_t *descriptions;
} Search;

/* A definition may leave its name and its type to a declaration. */
static DwarfEntry declaration_of(DwarfEntry entry) {
    while (dwarf_follow(&entry, AT_ABSTRACT_ORIGIN, &entry) || dwarf_follow(&entry, AT_SPECIFICATION, &entry)) continue;
    return entry;
}

static bool is_kernel(const void *address) {
    runtime_lock();
    bool is_registered = registry_module_of(&(struct CUmod_st *){0}, address) == cudaSuccess;
    runtime_unlock();
    return is_registered;
}

static bool is_users_function(const DwarfEntry *function, const char *name, const void *address) {
    return !function->values[AT_SPECIFICATION].form && declaration_of(*function).values[AT_EXTERNAL].form &&
           !word_is_among(name, "main __*") && code_location((uintptr_t)address).file;
}

/* nvcc numbers the parameters of some of its stubs. */
static const char *name_of(const DwarfEntry *parameter, const DwarfEntry *function, const Export *export) {
    static Arena names;
    const char *name = dwarf_name(parameter);
    uint64_t line = 0;
    if (!name || !starts_with(name, "__cuda_") || !dwarf_constant(function, AT_DECL_LINE, &line)) return name;
    SrcLoc heading = {.file = code_location((uintptr_t)export->address).file, .line = (uint32_t)line};
    return parameter_source_name(&names, heading, export->name, export->parameters.count);
}

static void add_function(const DwarfEntry *function, uint64_t entry_point, void *context) {
    Search *search = context;
    DwarfEntry declaration = declaration_of(*function);
    Export export = {.address = as_pointer(search->load_address + entry_point), .name = dwarf_name(&declaration)};
    export.is_kernel = is_kernel(export.address);
    if (!export.name || (!export.is_kernel && !is_users_function(function, export.name, export.address))) return;
    FOR_EACH (known, search->found)
        if (known->address == export.address) return;
    ExportParameter result = {0};
    json_t *parameters = json_array(), *returned = describe_type(&declaration, &result);
    export.result = result.passing;
    bool is_callable = result.passing < PASSED_AS_STRUCT;
    for (DwarfEntry child = *function; dwarf_next_child(function, &child);) {
        if (child.tag != DW_TAG_formal_parameter) continue;
        DwarfEntry declared = declaration_of(child);
        const char *name = name_of(&declared, &declaration, &export);
        ExportParameter *parameter = VEC_PUSH(export.parameters, (ExportParameter){.name = name});
        json_t *description = describe_type(&declared, parameter);
        json_object_set_new(description, "name", json_text(parameter->name ? parameter->name : ""));
        json_array_append_new(parameters, description);
        is_callable &= parameter->passing != PASSED_AS_STRUCT && export.parameters.count <= MAX_HOST_PARAMETERS;
    }
    VEC_ADD(search->found, export);
    json_array_append_new(search->descriptions,
                          json_pack("{sosbsbsoso}", "name", json_text(export.name), "is_kernel", export.is_kernel,
                                    "is_callable", export.is_kernel || is_callable, "parameters", parameters, "result",
                                    returned));
}

Exports exports_find(json_t *descriptions) {
    struct link_map *program = NULL;
    DwarfFile *file = dwarf_open("/proc/self/exe");
    if (!file || dlinfo(dlopen(NULL, RTLD_LAZY), RTLD_DI_LINKMAP, (void *)&program) != 0) return (Exports){0};
    Search search = {.load_address = program->l_addr, .descriptions = descriptions};
    dwarf_visit_functions(file, add_function, &search);
    return search.found;
}
