/* clusters.c - LLVM 19 knows no __cluster_dims__, so it comes as an annotation, and is written into the finished PTX.
 */
#include "front/module.h"
#include "front/steps.h"

#include <string.h>

enum { ANNOTATED = 0, ANNOTATION_TEXT = 1, ANNOTATION_ARGUMENTS = 4 };

static LLVMValueRef operand_uncast(LLVMValueRef entry, unsigned index) {
    LLVMValueRef value = LLVMGetOperand(entry, index);
    return LLVMIsAConstantExpr(value) ? LLVMGetOperand(value, 0) : value;
}

void clusters_collect(LLVMModuleRef module, Words *directives) {
    LLVMValueRef annotations = LLVMGetNamedGlobal(module, "llvm.global.annotations");
    LLVMValueRef list = annotations ? LLVMGetInitializer(annotations) : NULL;
    for (unsigned i = 0; list && i < (unsigned)LLVMGetNumOperands(list); i++) {
        LLVMValueRef entry = LLVMGetOperand(list, i), arguments = operand_uncast(entry, ANNOTATION_ARGUMENTS);
        const char *text = LLVMGetAsString(LLVMGetInitializer(operand_uncast(entry, ANNOTATION_TEXT)), &(size_t){0});
        if (strcmp(text, "heddle.cluster") != 0 || !LLVMIsAGlobalVariable(arguments)) continue;
        LLVMValueRef extents = LLVMGetInitializer(arguments);
        Text line = {0};
        for (unsigned axis = 0; axis < (unsigned)LLVMGetNumOperands(extents); axis++) {
            LLVMValueRef extent = LLVMIsAConstantInt(LLVMGetOperand(extents, axis));
            text_printf(&line, "%s %llu", axis ? "," : ".reqnctapercluster",
                        extent ? LLVMConstIntGetZExtValue(extent) : 1);
        }
        words_printf(directives, ".entry %s(", value_name(operand_uncast(entry, ANNOTATED)));
        words_printf(directives, "\n%s", text_string(&line));
        text_free(&line);
    }
    if (annotations) LLVMDeleteGlobal(annotations);
}

void clusters_insert(Text *ptx, const Words *directives) {
    for (size_t i = 0; i < directives->count; i += 2) {
        const char *heading = strstr(text_string(ptx), directives->items[i]);
        const char *body = heading ? strstr(heading, "\n{") : NULL;
        if (!body) continue;
        Text longer = {0};
        text_append(&longer, ptx->data, (size_t)(body - ptx->data));
        text_printf(&longer, "%s%s", directives->items[i + 1], body);
        text_free(ptx);
        *ptx = longer;
    }
}
