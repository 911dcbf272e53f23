#include "core/operation.h"

#include "core/changes.h"
#include "core/events.h"
#include "ir/ir.h"

#include <stdio.h>
#include <string.h>

Operation *operation_new(OperationKind kind, size_t payload_bytes) {
    Operation *operation = xcalloc(1, sizeof *operation + payload_bytes);
    operation->kind = kind;
    return operation;
}

void operation_free(Operation *operation) {
    clock_free(&operation->after);
    clock_free(&operation->known);
    free(operation);
}

void operation_finish(const Listeners *listeners, const Operation *operation, LaunchResult *result) {
    changes_note_operation(operation, result);
    listeners_notify(listeners, (ProgramEvent){EVENT_RAN, operation, .result = result});
    if (operation->kind == OPERATION_FREE) buffer_retire(operation->buffer);
    if (operation->kind == OPERATION_REST) init_map_fill(&operation->buffer->allocation.init);
    if (operation->kind == OPERATION_WAKE || operation->kind == OPERATION_REST)
        operation->buffer->graph.is_dormant = operation->kind == OPERATION_REST;
}

uint64_t region_span(const Region *region, Extent extent) {
    uint64_t slices;
    uint64_t rows;
    uint64_t span;
    bool overflows = __builtin_mul_overflow(extent.depth - 1, region->slice_pitch, &slices) ||
                     __builtin_mul_overflow(extent.height - 1, region->pitch, &rows) ||
                     __builtin_add_overflow(slices, rows, &span) || __builtin_add_overflow(span, extent.width, &span);
    return overflows ? UINT64_MAX : span;
}

Buffers launch_buffers(const Operation *operation) {
    Buffers found = {0};
    for (size_t at = 0; at + sizeof(uint64_t) <= operation->traits->argument_bytes; at += sizeof(uint64_t)) {
        Buffer *buffer = buffer_of(allocation_find(launch_argument(&operation->launch, (uint32_t)at)));
        if (buffer && !buffer->freed) VEC_ADD(found, buffer);
    }
    return found;
}

void launch_learn_types(const Operation *launch) {
    const Function *function = launch->traits->function;
    if (!function) return;
    FOR_EACH (note, function->notes) {
        if (!note->is_pointer || !note->element.name || !note->element.size) continue;
        uint64_t address = launch_argument(&launch->launch, note->offset);
        Buffer *buffer = buffer_of(allocation_find(address));
        if (!buffer || buffer->retired || buffer->has_mixed_types || !buffer->made.name) continue;
        if (function->language != KERNEL_CPP)
            snprintf(buffer->parameter, sizeof buffer->parameter, "%s",
                     strlen(note->name) < sizeof buffer->parameter ? note->name : "");
        Element *element = &buffer->allocation.element;
        buffer->has_mixed_types =
            (element->name && element->size != note->element.size) ||
            (!buffer->allocation.pitch && (address - buffer->allocation.base) % note->element.size);
        *element = buffer->has_mixed_types ? (Element){0} : note->element;
    }
}

void launch_result_free(LaunchResult *result) {
    text_free(&result->message);
    text_free(&result->output);
    text_free(&result->error_output);
    FOR_EACH (footprint, result->footprints) footprint_free(footprint);
    VEC_FREE(result->footprints);
    FOR_EACH (footprint, result->early) footprint_free(footprint);
    VEC_FREE(result->early);
}
