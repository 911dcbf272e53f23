/* bad_transfer.c - bad-copy, and use-after-free by a copy or memset. */
#include "check/host/calls.h"
#include "check/host/context.h"
#include "check/host/words.h"
#include "core/call_site.h"
#include "os/cxx_names.h"

#include <string.h>

enum { DESTINATION, SOURCE };

static const char *const directions[] = {"HostToHost", "HostToDevice", "DeviceToHost", "DeviceToDevice"};

static const char *verb_of(unsigned side) { return side == SOURCE ? _("reads") : _("writes"); }

static const char *realm(bool is_device) { return is_device ? _("device") : _("host"); }

static const Region *region_of(const TransferRequest *request, unsigned side) {
    return side == SOURCE ? &request->source : &request->destination;
}

static Phrase side_name(CallSite call, unsigned side) {
    const char *plain = side == SOURCE ? _("the source") : _("the destination");
    static const char *const other_orders[] = {"Memcpy3D", "cuMemcpy2D", "blas", "Array", "Graph"}; /* of arguments */
    for (size_t i = 0; i < COUNT_OF(other_orders); i++)
        if (strstr(call.name, other_orders[i])) return phrase_of("%s", plain);
    bool has_pitch_or_device = strstr(call.name, "2D") || strstr(call.name, "Peer");
    return argument_name(call, side == SOURCE ? 1U + has_pitch_or_device : 0, plain);
}

static Finding *wrong_direction(const HostChecker *c, const TransferRequest *request, const TransferProblem *problem,
                                CallSite call) {
    Phrase to = side_name(call, DESTINATION);
    Phrase from = side_name(call, SOURCE);

    Finding *finding = finding_new(KIND_BAD_COPY, place_of(call, NULL),
                                   _("%s is told to copy from %s to %s, but %s is %s memory and %s is %s memory"),
                                   call.name, realm(request->direction & cudaMemcpyDeviceToHost),
                                   realm(request->direction & cudaMemcpyHostToDevice), from.text,
                                   realm(problem->on_device[SOURCE]), to.text, realm(problem->on_device[DESTINATION]));
    finding_label(finding, 0, _("copies from %s to %s"), from.text, to.text);
    unsigned real = (problem->on_device[SOURCE] ? cudaMemcpyDeviceToHost : 0) |
                    (problem->on_device[DESTINATION] ? cudaMemcpyHostToDevice : 0);
    if (real == cudaMemcpyHostToHost) {
        finding_help(finding, _("use the pointer that %sMalloc gave for %s"), api_name(c),
                     problem->faults[DESTINATION] ? to.text : from.text);
        return finding;
    }
    finding_help(finding, _("to copy from %s to %s, say %sMemcpy%s"), from.text, to.text, api_name(c),
                 directions[real]);
    if (problem->faults[SOURCE] && problem->faults[DESTINATION] && real != cudaMemcpyDeviceToDevice)
        finding_help(finding, _("to copy the other way, swap the two pointers: the destination comes first"));
    return finding;
}

/* The buffer whose pointer is stored at `address`, if the call's source line takes that pointer's address. */
static Buffer *buffer_pointed_to_from(CallSite call, Phrase name, const void *address) {
    char *line = source_line(call.at);
    bool takes_address = line && strstr(line, phrase_of("&%s", unquoted(name).text).text);
    free(line);
    if (!takes_address || (uintptr_t)address % sizeof(void *)) return NULL;
    return buffer_of(allocation_find(*(const uint64_t *)address));
}

/* Host memory where device memory belongs is often one slip away from it. NULL if this is not. */
static Finding *near_miss(HostChecker *c, const TransferRequest *request, unsigned side, CallSite call) {
    const void *address = as_pointer(region_of(request, side)->address);
    Phrase name = side_name(call, side);
    Buffer *meant = NULL;
    Finding *finding = NULL;
    if (!c->client.find_variable(&meant, address)) {
        finding = finding_new(KIND_BAD_COPY, place_of(call, NULL),
                              _("%s is given %s, but a variable's name on the host is not its address on the device"),
                              call.name, name.text);
        if (request->is_set)
            finding_help(finding, _("get the address with %sGetSymbolAddress"), api_name(c));
        else
            finding_help(finding, _("use %sMemcpy%sSymbol"), api_name(c), side == SOURCE ? "From" : "To");
    } else if ((meant = buffer_pointed_to_from(call, name, address))) {
        finding = finding_new(KIND_BAD_COPY, place_of(call, NULL),
                              _("%s is given the address of the pointer %s, not the device memory that it points to"),
                              call.name, name.text);
        finding_help(finding, _("remove the `&`; only the allocating call needs it"));
    }
    if (finding) submit_mark_as_written(c, meant);
    return finding;
}

static Finding *set_of_host_memory(CallSite call) {
    Finding *finding =
        finding_new(KIND_BAD_COPY, place_of(call, NULL), _("%s is given %s, which is ordinary host memory"), call.name,
                    side_name(call, DESTINATION).text);
    finding_help(finding, _("for host memory use memset"));
    return finding;
}

static Finding *overrun(const TransferRequest *request, unsigned side, CallSite call) {
    const Region *region = region_of(request, side);
    const Buffer *buffer = region->buffer;
    const Buffer *other = region_of(request, !side)->buffer;
    uint64_t span = region_span(region, request->extent);
    Phrase name = side_name(call, side);
    Finding *finding = finding_new(KIND_BAD_COPY, place_of(call, NULL), _("%s %s past the end of %s"), call.name,
                                   verb_of(side), name.text);
    if (!buffer) {
        finding_label(finding, 0, _("%s %s, and the host has no memory there"), verb_of(side),
                      amount(other, span).text);
    } else {
        uint64_t room = buffer->allocation.size - MIN(region->offset, buffer->allocation.size);
        if (region->offset)
            finding_label(finding, 0, _("%s %s from byte %" PRIu64 "; there is room for %s"), verb_of(side),
                          amount(buffer, span).text, region->offset, amount(buffer, room).text);
        else
            finding_label(finding, 0, _("%s %s; there is room for %s"), verb_of(side), amount(buffer, span).text,
                          amount(buffer, room).text);
        uint64_t ratio = room && span % room == 0 ? span / room : 0;
        if (!buffer_is_variable(buffer) && !region->offset &&
            (ratio == 4 || ratio == 8 || (ratio > 1 && ratio == buffer->allocation.element.size)))
            finding_help(finding,
                         _("the size is exactly %" PRIu64 " times the allocation's: if that was given in elements, "
                           "multiply it by their size, since %s takes bytes"),
                         ratio, buffer->made.name ? buffer->made.name : "malloc");
        else if (buffer->allocation.size == sizeof(void *))
            finding_help(
                finding,
                _("the allocation is the size of a pointer; `sizeof` of a pointer is not the size of its array"));
        else if ((int64_t)span >= 0)
            finding_help(finding, _("give the allocation and this call the same size, in bytes"));
    }
    if ((int64_t)span < 0)
        finding_help(
            finding,
            _("as a signed number the size is %" PRId64 ": the arithmetic behind it went below zero or overflowed"),
            (int64_t)span);
    return finding;
}

static Finding *wild(const TransferRequest *request, unsigned side, CallSite call) {
    uint64_t address = region_of(request, side)->address;
    Phrase name = side_name(call, side);
    Finding *finding = finding_new(KIND_BAD_COPY, place_of(call, NULL),
                                   address ? _("%s %s through %s, which points to no allocation")
                                           : _("%s %s through %s, which is a null pointer"),
                                   call.name, verb_of(side), name.text);
    if (address) finding_label(finding, 0, _("%s is %#" PRIx64), name.text, address);
    SrcLoc failed_at;
    Text failure = {0};
    if (allocation_last_failure(&failed_at, &failure)) {
        finding_related(finding, failed_at, "%s", failure.data);
        finding_help(finding, _("check the status of the allocation before using its pointer"));
    } else {
        finding_help(finding, _("allocate %s before this call"), name.text);
    }
    text_free(&failure);
    return finding;
}

static Finding *freed(const TransferRequest *request, unsigned side, CallSite call) {
    Finding *finding = finding_new(KIND_USE_AFTER_FREE, place_of(call, NULL), _("%s %s %s after it was freed"),
                                   call.name, verb_of(side), side_name(call, side).text);
    finding_help(finding, request->is_set ? _("free it after this memset") : _("free it after this copy"));
    return finding;
}

static void conclude(Finding *finding, const TransferRequest *request, const char *refusal, CallSite call) {
    if (refusal) {
        finding_fact(finding, "note",
                     request->is_set ? _("the call fails with \"%s\" and sets nothing")
                                     : _("the call fails with \"%s\" and copies nothing"),
                     refusal);
        note_ignored_status(finding, call);
    }
    finding_submit(finding, NULL);
}

static void mark_both_written(HostChecker *c, const TransferRequest *request) {
    uint64_t offset;
    for (unsigned side = DESTINATION; side <= SOURCE; side++) {
        const Region *region = region_of(request, side);
        submit_mark_as_written(c, region->buffer ? region->buffer : buffer_find(region->address, &offset));
    }
}

void check_bad_transfer(HostChecker *c, const TransferRequest *request, const TransferProblem *problem) {
    unsigned side = problem->faults[SOURCE] > problem->faults[DESTINATION] ? SOURCE : DESTINATION;
    TransferFault fault = problem->faults[side];
    const Region *region = region_of(request, side);
    if (!begin_report(c, fault == FAULT_STALE ? CHECK_MEMORY : CHECK_API)) return;
    /* A host pointer that stands in for a device's is one mistake, however many calls it reaches. */
    bool is_untracked = fault >= FAULT_WILD || (fault == FAULT_NOT_ON_DEVICE && !problem->on_device[!side]);
    if (!is_untracked || !is_known_bad_pointer(c, region->address)) {
        CallSite call = c->client.current_call();
        Finding *finding = fault == FAULT_NOT_ON_DEVICE ? near_miss(c, request, side, call) : NULL;
        if (fault == FAULT_STALE)
            finding = freed(request, side, call);
        else if (fault == FAULT_WILD)
            finding = wild(request, side, call);
        else if (fault == FAULT_OVERRUN)
            finding = overrun(request, side, call);
        else if (!finding)
            finding = request->is_set ? set_of_host_memory(call) : wrong_direction(c, request, problem, call);
        const Buffer *buffer =
            region->buffer || fault > FAULT_NOT_ON_DEVICE ? region->buffer : region_of(request, !side)->buffer;
        if (buffer) relate_buffer(finding, buffer);
        if (!problem->refused && fault >= FAULT_OVERRUN)
            finding_fact(finding, "note", _("CUDA sees only the pool, so the call succeeds"));
        else if (!problem->refused)
            finding_fact(finding, "note",
                         _("CUDA leaves such a copy undefined; this one was carried out by its pointers"));
        conclude(finding, request, problem->refused ? "invalid argument" : NULL, call);
    }
    mark_both_written(c, request);
}

static void relate_host_object(Finding *finding, const HostObject *object, const Buffer *like) {
    Phrase size = amount(like, object->size);
    SrcLoc at = object->caller ? code_location(object->caller - 1) : object->declared;
    char *name = object->name ? demangled(object->name) : NULL;
    if (name && at.file)
        finding_related(finding, at, _("%s, declared"),
                        phrase_of(_("%s holds %s"), phrase_of("`%s`", name).text, size.text).text);
    else if (name)
        finding_fact(finding, "note", _("%s holds %s"), phrase_of("`%s`", name).text, size.text);
    else if (at.file)
        finding_related(finding, at, _("the host's block of %s was allocated"), counted_bytes(object->size).text);
    free(name);
}

static Finding *host_overrun(const TransferRequest *request, unsigned side, const HostObject *object, CallSite call) {
    const Region *region = region_of(request, side);
    const Buffer *other = region_of(request, !side)->buffer;
    uint64_t span = region_span(region, request->extent), room = object->base + object->size - region->address;
    Finding *finding = finding_new(KIND_BAD_COPY, place_of(call, NULL), _("%s %s past the end of %s, on the host"),
                                   call.name, verb_of(side), side_name(call, side).text);
    if (object->kind == HOST_FRAME)
        finding_label(finding, 0, _("%s %s, which is more than its function has on the stack"), verb_of(side),
                      amount(other, span).text);
    else if (region->address > object->base)
        finding_label(finding, 0, _("%s %s from byte %" PRIu64 "; there is room for %s"), verb_of(side),
                      amount(other, span).text, region->address - object->base, amount(other, room).text);
    else
        finding_label(finding, 0, _("%s %s; there is room for %s"), verb_of(side), amount(other, span).text,
                      amount(other, room).text);
    uint64_t ratio = room == object->size && room && span % room == 0 ? span / room : 0;
    if (object->shape == VARIABLE_POINTER)
        finding_help(finding, _("`%s` is a pointer already; pass it with no `&`"), object->name);
    else if (object->shape == VARIABLE_VECTOR)
        finding_help(finding, _("a vector keeps its elements elsewhere; pass `%s.data()`"), object->name);
    else if (object->kind == HOST_BLOCK && (ratio == 4 || ratio == 8))
        finding_help(finding,
                     _("the size is exactly %" PRIu64 " times the block's: malloc counts bytes, while `new` and "
                       "std::vector count elements of their own type"),
                     ratio);
    else
        finding_help(finding, _("copy no more bytes than the host's side holds, or make that larger"));
    return finding;
}

static Finding *host_object_gone(const TransferRequest *request, unsigned side, const HostObject *object,
                                 CallSite call) {
    bool is_block = object->kind == HOST_BLOCK;
    if (is_block && !request->is_replayed) return freed(request, side, call);
    Finding *finding = finding_new(KIND_USE_AFTER_FREE, place_of(call, NULL),
                                   is_block ? _("a graph's %s %s %s after it was freed")
                                            : _("a graph's %s %s %s, a local of a function that has returned"),
                                   call.name, verb_of(side), side_name(call, side).text);
    SrcLoc launch = caller_location();
    if (launch.file) finding_related(finding, launch, _("the graph is launched"));
    finding_help(finding, _("a graph keeps the address, not the data; keep that memory until its last launch is over"));
    return finding;
}

void check_bad_host_side(HostChecker *c, const TransferRequest *request, unsigned side, const HostObject *object,
                         bool is_mapped) {
    if (!begin_report(c, object->is_gone ? CHECK_MEMORY : CHECK_API)) return;
    CallSite call = c->client.current_call();
    Finding *finding = (object->is_gone ? host_object_gone : host_overrun)(request, side, object, call);
    relate_host_object(finding, object, region_of(request, !side)->buffer);
    if (side == DESTINATION)
        finding_fact(finding, "note", _("CUDA would overwrite other data of the host's; heddle leaves that alone"));
    else if (is_mapped)
        finding_fact(finding, "note", _("CUDA does not notice, and copies whatever lies there"));
    finding_submit(finding, NULL);
    mark_both_written(c, request);
}

void check_early_host_free(HostChecker *c, CallSite copy) {
    if (!begin_report(c, CHECK_MEMORY)) return;
    Finding *finding =
        finding_new(KIND_USE_AFTER_FREE, place_of(copy, NULL),
                    _("the host memory of this %s is freed while the copy may still be queued"), copy.name);
    SrcLoc release = caller_location();
    if (release.file) finding_related(finding, release, _("it was freed"));
    finding_help(finding, _("wait for the copy with %sStreamSynchronize before freeing it"), api_name(c));
    finding_submit(finding, NULL);
}

void check_memset_value(HostChecker *c, const TransferRequest *request) {
    uint32_t rest = (uint32_t)request->value;
    while (rest && (uint8_t)rest == (uint8_t)request->value) rest >>= 8;
    if (!rest || request->value == (int8_t)request->value) return;
    /* Whoever fills an array of bytes does not expect wider elements to get the value. */
    if (host_calls_it_bytes(request->destination.address) || !begin_report(c, CHECK_API)) return;
    CallSite call = c->client.current_call();
    Finding *finding = finding_new(KIND_BAD_COPY, place_of(call, NULL), _("%s is given %d, which is not a byte"),
                                   call.name, request->value);
    finding_label(finding, 0, _("sets every byte to 0x%02x, so an int becomes %d"), (uint8_t)request->value,
                  (int)request->pattern);
    finding_help(finding, _("a memset fills bytes, not elements; fill these in a kernel, or copy them from the host"));
    finding_submit(finding, NULL);
}

cudaError_t check_bad_pitch(HostChecker *c, const TransferRequest *request, cudaError_t status) {
    if (!begin_report(c, CHECK_API)) return status;
    CallSite call = c->client.current_call();
    unsigned side = request->destination.pitch < request->extent.width ? DESTINATION : SOURCE;
    Finding *finding = finding_new(
        KIND_BAD_COPY, place_of(call, NULL), _("%s is given rows of %s, but %s has a pitch of %" PRIu64), call.name,
        counted_bytes(request->extent.width).text, side_name(call, side).text, region_of(request, side)->pitch);
    finding_help(finding,
                 _("the pitch is the distance between rows in bytes, not in elements, and at least the width"));
    conclude(finding, request, c->client.error_string(status), call);
    mark_both_written(c, request);
    return status;
}

cudaError_t check_box_overrun(HostChecker *c, const TransferRequest *request, cudaPitchedPtr memory, cudaPos corner,
                              cudaError_t status) {
    if (!begin_report(c, CHECK_API)) return status;
    CallSite call = c->client.current_call();
    Extent extent = request->extent;
    bool is_too_wide = corner.x + extent.width > memory.pitch;
    Finding *finding = finding_new(
        KIND_BAD_COPY, place_of(call, NULL),
        is_too_wide ? _("%s reaches past the end of a row") : _("%s reaches past the end of a slice"), call.name);
    finding_label(finding, 0, _("covers %zu bytes by %zu rows from (%zu, %zu); a slice is %zu bytes by %zu rows"),
                  (size_t)extent.width, (size_t)extent.height, corner.x, corner.y, memory.pitch, memory.ysize);
    Buffer *buffer = buffer_find((uintptr_t)memory.ptr, &(uint64_t){0});
    if (buffer) relate_buffer(finding, buffer);
    finding_help(finding, _("a pitched pointer's pitch is the bytes of a row, and its ysize the rows of a slice; the "
                            "position plus the extent must fit in both"));
    conclude(finding, request, c->client.error_string(status), call);
    mark_both_written(c, request);
    return status;
}

void check_array_overrun(HostChecker *c, const cudaArray *array, cudaPos corner, Extent extent) {
    if (!begin_report(c, CHECK_API)) return;
    CallSite call = c->client.current_call();
    Extent room = array_bytes(array);
    Buffer *texels = array->texels ? buffer_of(allocation_find(array->texels)) : NULL;
    Finding *finding = finding_new(KIND_BAD_COPY, place_of(call, NULL), _("%s reaches outside its array"), call.name);
    finding_label(finding, 0,
                  _("copies %zu bytes by %zu by %zu from (%zu, %zu, %zu); the array is %zu bytes by %zu by %zu"),
                  (size_t)extent.width, (size_t)extent.height, (size_t)extent.depth, corner.x, corner.y, corner.z,
                  (size_t)room.width, (size_t)room.height, (size_t)room.depth);
    if (texels) relate_buffer(finding, texels);
    finding_help(
        finding,
        _("an array is allocated in texels, and %sMemcpy3D counts its width in texels too; the 2D copies count bytes"),
        api_name(c));
    note_ignored_status(finding, call);
    finding_submit(finding, NULL);
    submit_mark_as_written(c, texels);
}

cudaError_t check_bad_variable_copy(HostChecker *c, const TransferRequest *request, bool is_source,
                                    cudaError_t status) {
    bool is_programs_fault = status == cudaErrorInvalidSymbol || status == cudaErrorInvalidMemcpyDirection;
    if (!is_programs_fault || !begin_report(c, CHECK_API)) return status;
    CallSite call = c->client.current_call();
    Finding *finding;
    if (status == cudaErrorInvalidSymbol) {
        finding = finding_new(KIND_BAD_COPY, place_of(call, NULL),
                              is_source ? _("the second argument of %s is not a __device__ or __constant__ variable")
                                        : _("the first argument of %s is not a __device__ or __constant__ variable"),
                              call.name);
        finding_help(finding,
                     _("name the variable itself, with no `&` and no quotes; for memory from %sMalloc use %sMemcpy"),
                     api_name(c), api_name(c));
    } else {
        finding = finding_new(KIND_BAD_COPY, place_of(call, NULL),
                              _("%s is given a direction that puts its variable on the host"), call.name);
        finding_help(finding, _("say %sMemcpy%s"), api_name(c),
                     directions[is_source ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice]);
    }
    conclude(finding, request, c->client.error_string(status), call);
    mark_both_written(c, request);
    return status;
}
