/* bad_pointer.c - bad-free and device-pointer: the host hands a pointer to something that cannot take it. */
#include "check/host/calls.h"
#include "check/host/context.h"
#include "check/host/words.h"
#include "core/call_site.h"
#include "os/system.h"

#include <string.h>

enum { MALLOC_HEADER_BYTES = 16 };

static Phrase release_call(const HostChecker *c, const Buffer *buffer) {
    switch (buffer->allocation.kind) {
    case MEMORY_PINNED: return phrase_of("%s", starts_with(api_name(c), "hip") ? "hipHostFree" : "cudaFreeHost");
    case MEMORY_REGISTERED: return phrase_of("%sHostUnregister", api_name(c));
    case MEMORY_HEAP: return phrase_of(_("free, in a kernel"));
    default: return phrase_of("%sFree", api_name(c));
    }
}

static Finding *free_of_untracked(CallSite call, const char *name, uint64_t address, MemoryKind family) {
    bool is_host = !allocation_nearest(address) && address_is_mapped(address);
    Finding *finding = finding_new(KIND_BAD_FREE, place_of(call, NULL),
                                   is_host ? _("%s is given %s, which is ordinary host memory")
                                           : _("%s is given %s, which points to no allocation"),
                                   call.name, name);
    if (!is_host)
        finding_help(finding, _("set a pointer to NULL until it is allocated; freeing NULL does nothing"));
    else if (family == MEMORY_REGISTERED)
        finding_help(finding, _("unregister once, with the pointer that was registered"));
    else
        finding_help(finding, _("release memory from malloc with free, and from new with delete; pass a device pointer "
                                "itself, not its address"));
    return finding;
}

static Finding *free_of_buffer(const HostChecker *c, CallSite call, const char *name, const Buffer *buffer,
                               uint64_t offset) {
    SrcLoc at = place_of(call, NULL);
    Finding *finding;
    if (buffer->freed) {
        finding = finding_new(KIND_BAD_FREE, at, _("%s is given %s, which was already freed"), call.name, name);
        finding_help(finding, _("free each allocation once, even if two pointers or two copies of an object hold it"));
    } else if (buffer_is_variable(buffer)) {
        finding = finding_new(KIND_BAD_FREE, at, _("%s is given %s, which is a variable and was never allocated"),
                              call.name, name);
        finding_help(finding, _("remove this call"));
    } else if (offset) {
        finding = finding_new(KIND_BAD_FREE, at, _("%s is given %s, which points %s into an allocation"), call.name,
                              name, amount(buffer, offset).text);
        finding_help(finding, _("free only the pointer that the allocation returned; that frees all of it"));
    } else {
        finding = finding_new(KIND_BAD_FREE, at, _("%s is given %s, which came from %s"), call.name, name,
                              buffer->made.name ? buffer->made.name : _("malloc in a kernel"));
        finding_help(finding, _("release it with %s, and likewise any other such buffer"),
                     release_call(c, buffer).text);
    }
    relate_buffer(finding, buffer);
    return finding;
}

void check_bad_free(HostChecker *c, uint64_t address, MemoryKind family, Buffer *buffer, uint64_t offset) {
    if (!begin_report(c, CHECK_API)) return;
    if ((!buffer || buffer->freed) && is_known_bad_pointer(c, address)) return;
    CallSite call = c->client.current_call();
    Phrase name = argument_name(call, 0, _("a pointer"));
    Finding *finding = buffer ? free_of_buffer(c, call, name.text, buffer, offset)
                              : free_of_untracked(call, name.text, address, family);
    finding_fact(finding, "note", _("the call fails and frees nothing"));
    note_ignored_status(finding, call);
    /* Whoever takes one call for the other does so for every buffer. */
    bool is_mix_up = buffer && !buffer->freed && !offset && !buffer_is_variable(buffer);
    finding_submit(finding, is_mix_up ? phrase_of("%s of kind %d", call.name, buffer->allocation.kind).text : NULL);
    if (buffer) buffer->leak_is_explained = true;
}

void check_bad_array_free(HostChecker *c) {
    if (!begin_report(c, CHECK_API)) return;
    CallSite call = c->client.current_call();
    Finding *finding = finding_new(KIND_BAD_FREE, place_of(call, NULL), _("%s is given %s, which is no live array"),
                                   call.name, argument_name(call, 0, _("a pointer")).text);
    finding_help(finding, _("free each array once, and a mipmap's levels only with the mipmap"));
    note_ignored_status(finding, call);
    finding_submit(finding, NULL);
}

/* The name of the call on this line that gives memory back to the C heap, or NULL. */
static const char *heap_release_in(SrcLoc at, const char *callee) {
    char *line = source_line(at);
    const char *name = line && strstr(line, "delete") ? "delete" : NULL;
    if (!name && callee && strstr(callee, "realloc")) name = "realloc";
    if (!name && ((callee && strstr(callee, "free")) || (line && strstr(line, "free(")))) name = "free";
    free(line);
    return name;
}

static Finding *heap_release(const HostChecker *c, SrcLoc at, const char *function, const Buffer *buffer) {
    Finding *finding =
        finding_new(buffer_is_on_host(buffer) ? KIND_BAD_FREE : KIND_DEVICE_POINTER,
                    place_of((CallSite){function, at}, NULL), _("%s is given %s, which came from %s"), function,
                    buffer_name(buffer).text, buffer->made.name ? buffer->made.name : _("a kernel"));
    finding_help(finding, _("release it with %s"), release_call(c, buffer).text);
    return finding;
}

static Finding *host_access(const HostChecker *c, SrcLoc at, const Buffer *buffer, uint64_t address, bool is_write) {
    Phrase name = buffer_name(buffer);

    uint64_t offset = address - buffer->allocation.base;
    Finding *finding = finding_new(KIND_DEVICE_POINTER, place_of((CallSite){unquoted(name).text, at}, NULL),
                                   is_write ? _("host code writes %s, which is device memory")
                                            : _("host code reads %s, which is device memory"),
                                   name.text);
    if (offset < buffer->allocation.size)
        finding_label(finding, 0, is_write ? _("writes %s") : _("reads %s"),
                      part_of(buffer, (ByteRange){offset, offset + 1}).text);
    if (is_write)
        finding_help(finding, _("fill a host array, then upload it with %sMemcpy and %sMemcpyHostToDevice"),
                     api_name(c), api_name(c));
    else
        finding_help(finding, _("copy it to a host array with %sMemcpy and %sMemcpyDeviceToHost, and read that"),
                     api_name(c), api_name(c));
    finding_help(finding, _("or allocate it with %sMallocManaged, which both sides can use"), api_name(c));
    return finding;
}

bool check_host_fault(const HostChecker *c, uint64_t address, bool is_write) {
    if (!(c->checks & CHECK_API)) return false;
    const Buffer *buffer = buffer_of(allocation_find(address + MALLOC_HEADER_BYTES));
    bool is_just_before = buffer && address < buffer->allocation.base; /* where the C heap keeps a block's size */
    if (!is_just_before) buffer = buffer_of(allocation_nearest(address));
    if (!buffer ||
        (!is_just_before && (address - buffer->slot.begin >= buffer->slot.size || buffer_is_host_visible(buffer))))
        return false;

    const char *callee;
    SrcLoc at = caller_location_and_callee(&callee);
    const char *release = is_just_before ? heap_release_in(at, callee) : NULL;
    if (!release && buffer_is_host_visible(buffer)) return false;
    Finding *finding = release ? heap_release(c, at, release, buffer) : host_access(c, at, buffer, address, is_write);
    finding_fact(finding, "note", _("the program crashes here with a segmentation fault"));
    relate_buffer(finding, buffer);
    finding_submit(finding, NULL);
    return true;
}
