/* notes.c - the `//@` notes at the end of the module. */
#include "front/debug_info.h"
#include "front/steps.h"

#include <llvm-c/Target.h>

/* An array inside a parameter gets a note for each element, up to this many. */
enum { MAX_ARRAY_NOTES = 64 };
/* The template arguments of Thrust's and CUB's kernels run to kilobytes. */
enum { MAX_KERNEL_NAME = 80 };

/* The symbol as the PTX spells it. */
static void note_symbol(Text *notes, const char *kind, LLVMValueRef symbol) {
    text_printf(notes, "//@ %s ", kind);
    for (const char *c = value_name(symbol); *c; c++) {
        if (*c == '.' || *c == '@')
            text_printf(notes, "_$_");
        else
            text_append(notes, c, 1);
    }
}

static void note_place(Text *notes, const char *name, const char *file, unsigned line) {
    note_string(notes, name);
    note_string(notes, file);
    text_printf(notes, " %u", line);
}

typedef struct {
    Text *notes;
    LLVMValueRef kernel;
    unsigned index;
} Parameter;

static void note_part(const Parameter *parameter, const char *name, uint64_t offset, DebugNode type);

static void note_fields(const Parameter *parameter, const char *name, uint64_t offset, DebugNode record) {
    Field field;
    for (unsigned cursor = 0; type_next_field(record, &cursor, &field);) {
        char *path = format_string("%s%s%s", name, *field.name && *name ? "." : "", field.name);
        note_part(parameter, path, offset + field.offset, field.type);
        free(path);
    }
}

static void note_elements(const Parameter *parameter, const char *name, uint64_t offset, DebugNode array) {
    DebugNode element = type_inner(array);
    uint64_t size = type_size(element), count = size ? type_size(array) / size : 0;
    for (unsigned i = 0; i < count && count <= MAX_ARRAY_NOTES; i++) {
        char *path = format_string("%s[%u]", name, i);
        note_part(parameter, path, offset + i * size, element);
        free(path);
    }
}

static void note_part(const Parameter *parameter, const char *name, uint64_t offset, DebugNode type) {
    TypeKind kind = type_kind(type);
    if (kind == KIND_RECORD) note_fields(parameter, name, offset, type);
    if (kind == KIND_ARRAY) note_elements(parameter, name, offset, type);
    if (kind != KIND_POINTER && kind != KIND_SIGNED && kind != KIND_UNSIGNED) return;

    Text *notes = parameter->notes;
    note_symbol(notes, "param", parameter->kernel);
    text_printf(notes, " %u %llu", parameter->index, (unsigned long long)offset);
    note_string(notes, name);
    if (kind == KIND_POINTER) {
        text_printf(notes, " pointer");
        note_pointee(notes, type);
        if (type_is_restricted(type)) text_printf(notes, " restrict");
    } else {
        text_printf(notes, " %s %u", kind == KIND_SIGNED ? "signed" : "unsigned", (unsigned)type_size(type));
    }
    text_printf(notes, "\n");
}

/* A struct lives in its argument. clang stores a scalar to a local at once, a bool after widening it. */
static bool is_home_of(LLVMValueRef storage, LLVMValueRef argument) {
    if (storage == argument) return true;
    for (LLVMUseRef use = LLVMGetFirstUse(storage); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef store = LLVMIsAStoreInst(LLVMGetUser(use));
        if (!store || LLVMGetOperand(store, 1) != storage) continue;
        LLVMValueRef value = LLVMGetOperand(store, 0);
        if ((LLVMIsAZExtInst(value) ? LLVMGetOperand(value, 0) : value) == argument) return true;
    }
    return false;
}

static void note_kernel(Text *notes, LLVMValueRef kernel) {
    DebugNode subprogram = LLVMGetSubprogram(kernel);
    if (!subprogram) return;
    note_symbol(notes, "kernel", kernel);
    const char *full = subprogram_name(subprogram);
    size_t length = strlen(full) > MAX_KERNEL_NAME ? strcspn(full, "<") : strlen(full);
    char *name = format_string("%.*s%s", (int)length, full, full[length] ? "<...>" : "");
    note_place(notes, name, file_name(LLVMDIScopeGetFile(subprogram)), LLVMDISubprogramGetLine(subprogram));
    free(name);
    text_printf(notes, "\n");

    /* The parameters are declared first, and in order. */
    Parameter parameter = {notes, kernel, 0};
    for (LLVMValueRef at = NULL; parameter.index < LLVMCountParams(kernel) && (at = next_instruction(kernel, at));) {
        LLVMValueRef storage = NULL;
        DebugNode variable = declared_variable(at, &storage);
        if (!variable) continue;
        if (!is_home_of(storage, LLVMGetParam(kernel, parameter.index))) break;
        note_part(&parameter, variable_name(variable), 0, variable_type(variable));
        parameter.index++;
    }
}

void notes_collect(LLVMModuleRef module, Text *notes) {
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function))
        if (!LLVMIsDeclaration(function) && is_kernel(function)) note_kernel(notes, function);

    for (LLVMValueRef global = LLVMGetFirstGlobal(module); global; global = LLVMGetNextGlobal(global)) {
        DebugNode variable = global_variable(global);
        if (!variable || !*variable_name(variable) || !file_is_users(LLVMDIVariableGetFile(variable))) continue;
        note_symbol(notes, "variable", global);
        note_place(notes, variable_name(variable), file_name(LLVMDIVariableGetFile(variable)),
                   LLVMDIVariableGetLine(variable));
        note_element(notes, variable_type(variable));
        text_printf(notes, "\n");
    }
}

static char *spell_llvm_type(LLVMTypeRef type) {
    if (LLVMGetTypeKind(type) != LLVMStructTypeKind) return xstrdup(scalar_spelling(type));
    const char *name = LLVMGetStructName(type),
               *dot = name ? strchr(name, '.') : NULL; /* "struct.Name" or "struct.Name.3" */
    return dot ? format_string("%.*s", (int)strcspn(dot + 1, "."), dot + 1) : xstrdup("");
}

void notes_collect_dynamic_shared(LLVMModuleRef module, Text *notes) {
    for (LLVMValueRef global = LLVMGetFirstGlobal(module); global; global = LLVMGetNextGlobal(global)) {
        if (!LLVMIsDeclaration(global) || LLVMGetPointerAddressSpace(LLVMTypeOf(global)) != SPACE_SHARED) continue;
        LLVMTypeRef element = LLVMGlobalGetValueType(global);
        while (LLVMGetTypeKind(element) == LLVMArrayTypeKind) element = LLVMGetElementType(element);
        SrcLoc at = first_use(global);
        char *name = source_name(global), *type = spell_llvm_type(element);
        note_symbol(notes, "variable", global);
        note_place(notes, name, at.file ? at.file : "", at.line);
        note_string(notes, type);
        text_printf(notes, " %llu %s\n", LLVMABISizeOfType(LLVMGetModuleDataLayout(module), element),
                    LLVMGetTypeKind(element) == LLVMStructTypeKind ? "padded" : "dense");
        free(name);
        free(type);
    }
}
