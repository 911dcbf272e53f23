#include "check/host/words.h"

#include "diag/source.h"

#include <stdio.h>
#include <string.h>

Phrase phrase_of(const char *format, ...) {
    Phrase made;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(made.text, sizeof made.text, format, arguments);
    va_end(arguments);
    return made;
}

Phrase counted(uint64_t count, const char *noun) {
    /* TRANSLATORS: a count and a type: "4 floats" */
    return phrase_of(PLURAL_("%" PRIu64 " %s", "%" PRIu64 " %ss", count), count, noun);
}

Phrase counted_bytes(uint64_t count) {
    return phrase_of(PLURAL_("%" PRIu64 " byte", "%" PRIu64 " bytes", count), count);
}

Phrase counted_elements(uint64_t count) {
    return phrase_of(PLURAL_("%" PRIu64 " element", "%" PRIu64 " elements", count), count);
}

Phrase shape_of(Dim3 extent) {
    if (extent.z != 1) return phrase_of("%ux%ux%u", extent.x, extent.y, extent.z);
    return extent.y != 1 ? phrase_of("%ux%u", extent.x, extent.y) : phrase_of("%u", extent.x);
}

Phrase launch_shape(Dim3 grid, Dim3 block) {
    Phrase threads = phrase_of(PLURAL_("%s thread", "%s threads", dim3_volume(block)), shape_of(block).text);
    return phrase_of(PLURAL_("%s block of %s", "%s blocks of %s", dim3_volume(grid)), shape_of(grid).text,
                     threads.text);
}

Phrase argument_name(CallSite call, unsigned index, const char *otherwise) {
    char *argument = call.name ? source_argument(call.at, call.name, index) : NULL;
    Phrase name = argument ? phrase_of("`%s`", argument) : phrase_of("%s", otherwise);
    free(argument);
    return name;
}

Phrase buffer_name(const Buffer *buffer) {
    if (buffer->allocation.name) return phrase_of("`%s`", buffer->allocation.name);
    if (*buffer->parameter) return phrase_of("`%s`", buffer->parameter);
    /* In Python, a call returns what it allocates. */
    if (buffer->made.at.file && ends_with(buffer->made.at.file, ".py")) return phrase_of("%s", _("the buffer"));
    return argument_name(buffer->made, 0, buffer_is_variable(buffer) ? _("the variable") : _("the buffer"));
}

Phrase unquoted(Phrase name) {
    return phrase_of("%.*s", name.text[0] == '`' ? (int)strlen(name.text) - 2 : 0, name.text + 1);
}

static bool is_whole_elements(const Buffer *buffer, uint64_t bytes) {
    return buffer && buffer->allocation.element.name && buffer->allocation.element.size && !buffer->allocation.pitch &&
           bytes % buffer->allocation.element.size == 0;
}

Phrase amount(const Buffer *buffer, uint64_t bytes) {
    if (!is_whole_elements(buffer, bytes) || buffer->allocation.element.size == 1) return counted_bytes(bytes);
    Element element = buffer->allocation.element;
    uint64_t count = bytes / element.size;
    bool has_plural = !element.has_padding && !element.name[strspn(element.name, "abcdefghijklmnopqrstuvwxyz ")];
    Phrase elements = has_plural ? counted(count, element.name)
                                 : phrase_of(_("%s of type `%s`"), counted_elements(count).text, element.name);
    return phrase_of(_("%s (%s)"), elements.text, counted_bytes(bytes).text);
}

Phrase part_of(const Buffer *buffer, ByteRange range) {
    bool in_elements = is_whole_elements(buffer, 0);
    uint64_t unit = in_elements ? buffer->allocation.element.size : 1;

    uint64_t first = range.begin / unit;
    uint64_t last = (range.end - 1) / unit;
    if (first == last) return phrase_of(in_elements ? _("element %" PRIu64) : _("byte %" PRIu64), first);
    return phrase_of(in_elements ? _("elements %" PRIu64 " to %" PRIu64) : _("bytes %" PRIu64 " to %" PRIu64), first,
                     last);
}

Phrase actor(CallSite call, const char *kernel) {
    return kernel ? phrase_of(_("kernel `%s`"), kernel) : phrase_of("%s", call.name);
}

bool is_same_line(SrcLoc a, SrcLoc b) {
    return a.line == b.line && (a.file == b.file || (a.file && b.file && strcmp(a.file, b.file) == 0));
}

SrcLoc place_of(CallSite call, const char *kernel) {
    char *line = source_line(call.at);
    Phrase name =
        kernel ? phrase_of("%.*s", (int)strcspn(kernel, "<"), kernel) : phrase_of("%s", call.name ? call.name : "");
    const char *found = line && name.text[0] ? source_find_word(line, name.text) : NULL;
    if (found && !call.at.column) call.at.column = (uint32_t)(found - line) + 1;
    free(line);
    return call.at;
}

void relate_buffer(Finding *finding, const Buffer *buffer) {
    Phrase holds = phrase_of(buffer->retired ? _("%s held %s") : _("%s holds %s"), buffer_name(buffer).text,
                             amount(buffer, buffer->allocation.size).text);
    if (buffer->made.at.file)
        finding_related(finding, buffer->made.at,
                        buffer_is_variable(buffer)                     ? _("%s, declared")
                        : buffer->allocation.kind == MEMORY_REGISTERED ? _("%s, registered")
                                                                       : _("%s, allocated"),
                        holds.text);
    else
        finding_fact(finding, "note", "%s", holds.text);
    if (buffer->retired)
        finding_related(finding, buffer->release.at, _("freed by %s"),
                        buffer->release.name ? buffer->release.name : _("a kernel"));
}

void note_ignored_status(Finding *finding, CallSite call) {
    if (source_ignores_status(call.at, call.name))
        finding_fact(finding, "note",
                     _("the program ignores the status of this call, so it goes on as if it had worked"));
}
