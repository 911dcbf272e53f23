#include "api/maths/calls.h"

#include "base/text.h"

#include <string.h>

void scalar_take_from_host(Scalar *scalar) {
    if (scalar->address) memcpy(scalar->bytes, scalar->address, element_size(scalar->type));
    scalar->address = NULL;
}

bool scalar_fetch(Scalar *scalar) {
    if (!scalar->address) return true;
    const void *value = reach_array(scalar->name, scalar->address, element_size(scalar->type), 1, OPERAND_READ);
    if (value) memcpy(scalar->bytes, value, element_size(scalar->type));
    return value;
}

void *reach_array(const char *name, const void *address, unsigned size, uint64_t count, OperandUse use) {
    return heddle_library_operand(&(LibraryOperand){
        .name = name, .address = address, .element_size = size, .run_length = count, .runs = 1, .use = use});
}

void *reach_part(const char *name, const void *address, unsigned size, uint64_t span, StridedSet bytes,
                 OperandUse use) {
    void *data = heddle_library_operand(&(LibraryOperand){.name = name,
                                                          .address = address,
                                                          .element_size = size,
                                                          .run_length = span,
                                                          .runs = !strided_set_is_empty(&bytes),
                                                          .use = use,
                                                          .elements = &bytes});
    strided_set_free(&bytes);
    return data;
}

void report_refusal(const char *name, const void *given, size_t bytes, const char *status, const char *why, ...) {
    Text reason = {0};
    TEXT_ADD_FORMATTED(&reason, why);
    heddle_library_refuse(&(LibraryCall){.name = name, .arguments = given, .argument_bytes = given ? bytes : 0}, status,
                          text_string(&reason));
    text_free(&reason);
}

bool give_version_part(libraryPropertyType type, int *value, int major, int minor, int patch) {
    if (type > PATCH_LEVEL || !value) return false;
    *value = (int[]){major, minor, patch}[type];
    return true;
}
