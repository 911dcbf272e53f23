#include "check/faults/wording.h"

#include "check/faults/expression.h"
#include "diag/source.h"
#include "os/user_files.h"

#include <ctype.h>
#include <string.h>

const char *phrase(Wording *w, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(&w->arena, format, arguments);
    va_end(arguments);
    return text;
}

const char *bytes_phrase(Wording *w, uint64_t count) {
    return phrase(w, PLURAL_("%" PRIu64 " byte", "%" PRIu64 " bytes", count), count);
}

const char *count_of_elements(Wording *w, uint64_t count) {
    return phrase(w, PLURAL_("%" PRIu64 " element", "%" PRIu64 " elements", count), count);
}

const Site *site_of(const Wording *w, uint32_t site) { return &w->scene->sites[site]; }

SrcLoc location_of(const Wording *w, uint32_t site) {
    const CheckedKernel *kernel = w->scene->kernel;
    SrcLoc at = module_location(kernel->module, site_of(w, site)->place);
    if (!at.file) at = module_location(kernel->module, kernel->function->place);
    /* A kernel of Thrust's or CUB's has no line of the user's, but its launch has. */
    return at.file && !path_is_users(at.file) && w->scene->launch->at.file ? w->scene->launch->at : at;
}

bool same_line(SrcLoc a, SrcLoc b) {
    return a.line == b.line && (a.file == b.file || (a.file && b.file && strcmp(a.file, b.file) == 0));
}

const char *verb_of(const Site *site) {
    return site->kind == SITE_LOAD ? _("reads") : site->kind == SITE_STORE ? _("writes") : _("updates");
}

const ArgumentNote *argument_behind(const Wording *w, uint32_t site) {
    const Origin *origin = &w->scene->origins[site_of(w, site)->origin];
    FOR_EACH (note, w->scene->kernel->function->notes)
        if (origin->kind == ORIGIN_ARGUMENT && note->offset == origin->index) return note;
    return NULL;
}

uint64_t argument_value(const Wording *w, const ArgumentNote *note) {
    uint64_t value = 0;
    memcpy(&value, w->scene->launch->arguments + note->offset, note->size);
    return note->is_signed ? (uint64_t)sign_extend(value, 8 * note->size) : value;
}

const ArgumentNote *integer_argument_equal_to(const Wording *w, uint64_t value) {
    FOR_EACH (note, w->scene->kernel->function->notes)
        if (!note->is_pointer && *note->name && argument_value(w, note) == value) return note;
    return NULL;
}

/* The variable that the allocating call filled in. */
static const char *host_name(Wording *w, const Allocation *allocation) {
    static const char *const allocators[] = {
        "cudaMalloc",     "hipMalloc",       "cudaMallocManaged", "hipMallocManaged", "cudaMallocPitch",
        "hipMallocPitch", "cudaMallocAsync", "hipMallocAsync",    "cudaMallocHost",   "hipHostMalloc"};
    const char *name = NULL;
    for (size_t i = 0; i < COUNT_OF(allocators) && !name; i++) {
        char *argument = source_argument(allocation_made_at(allocation), allocators[i], 0);
        if (argument) name = phrase(w, "%s", argument);
        free(argument);
    }
    return name;
}

/* For a pointer that came from memory or from a choice: the expression that gives it. */
static const char *written_name(Wording *w, uint32_t site) {
    SrcLoc at = location_of(w, site);
    char *line = at.column ? source_line(at) : NULL;
    Subscript found;
    const char *name = NULL;
    if (line && find_subscript(line, at.column - 1, &found))
        name = phrase(w, "%.*s", (int)(found.pointer_end - found.start), line + found.start);
    free(line);
    return name;
}

Subject subject_of(Wording *w, const Fault *fault) {
    const Object *object = &fault->object;
    const ArgumentNote *argument = argument_behind(w, fault->site);
    const Site *site = site_of(w, fault->site);
    Subject subject = {0};
    Element element = {0};
    if (argument && *argument->name) {
        subject.name = argument->name;
        element = argument->element;
        /* Elements are counted from the buffer's start, and rows from the pointer. */
        if (argument_value(w, argument) != object->base) memset(element.rows, 0, sizeof element.rows);
    } else if (object->variable) {
        subject.name = object->variable->name ? object->variable->name : written_name(w, fault->site);
        element = object->variable->element;
    } else if (object->allocation) {
        subject.name = object->allocation->name ? object->allocation->name : written_name(w, fault->site);
        if (!subject.name) subject.name = host_name(w, object->allocation);
        element = (Element){.name = object->allocation->element.name, .size = object->allocation->element.size};
        const Origin *origin = &w->scene->origins[site->origin];
        if (origin->kind == ORIGIN_VARIABLE)
            memcpy(element.rows, w->scene->kernel->module->variables.items[origin->index].element.rows,
                   sizeof element.rows);
    } else {
        subject.name = written_name(w, fault->site);
    }
    const char *unnamed = object->kind == OBJECT_SHARED  ? _("shared memory")
                          : object->kind == OBJECT_LOCAL ? _("the thread's local memory")
                                                         : _("the buffer");
    subject.quoted = subject.name ? phrase(w, "`%s`", subject.name) : unnamed;
    subject.type = element.name;
    if (element.name) memcpy(subject.rows, element.rows, sizeof subject.rows);
    subject.element_size = element.name ? element.size : MAX(type_bytes(site->type), 1);
    subject.count = object->size / subject.element_size;
    return subject;
}

static bool is_name_part(char c) { return isalnum((unsigned char)c) || c == '_'; }

/* A store's own column is its `=`, and a load's is the start of its expression. */
SrcLoc access_location(const Wording *w, uint32_t site, const Subject *subject) {
    SrcLoc at = location_of(w, site);
    char *line = source_line(at);
    size_t length = line && subject->name ? strlen(subject->name) : 0, own = at.column ? at.column - 1 : 0;
    bool found = false;
    for (const char *use = length ? strstr(line, subject->name) : NULL; use; use = strstr(use + 1, subject->name)) {
        size_t column = (size_t)(use - line);
        if ((column && is_name_part(use[-1])) || is_name_part(use[length]) || (found && column > own)) continue;
        at.column = (uint32_t)column + 1;
        found = true;
    }
    Subscript subscript; /* the pointer goes by another name here */
    if (!found && line && find_subscript(line, own, &subscript)) at.column = (uint32_t)subscript.start + 1;
    free(line);
    return at;
}

uint32_t access_width(SrcLoc at) {
    char *line = at.column ? source_line(at) : NULL;
    Subscript found;
    bool starts_here = line && find_subscript(line, at.column - 1, &found) && found.start == at.column - 1;
    free(line);
    return starts_here ? (uint32_t)(found.end - found.start) : 0;
}

int64_t element_at_offset(const Subject *subject, int64_t offset) {
    int64_t size = (int64_t)subject->element_size;
    return offset / size - (offset % size < 0);
}

const char *index_phrase(Wording *w, const Subject *subject, int64_t element) {
    const char *inner = "";
    for (size_t i = COUNT_OF(subject->rows); i--;) {
        int64_t length = subject->rows[i];
        if (!length) continue;
        int64_t place = ((element % length) + length) % length;
        inner = phrase(w, "[%" PRId64 "]%s", place, inner);
        element = (element - place) / length;
    }
    return phrase(w, *inner ? "[%" PRId64 "]%s" : "%" PRId64 "%s", element, inner);
}

const char *elements_phrase(Wording *w, const Subject *subject, int64_t low, int64_t high) {
    Subject flat = {.element_size = subject->element_size};
    /* Just before the start, it could be either index that is negative. */
    if (low < 0 && subject->rows[0] && element_at_offset(subject, low) % subject->rows[0]) subject = &flat;
    const char *first = index_phrase(w, subject, element_at_offset(subject, low));
    const char *last = index_phrase(w, subject, element_at_offset(subject, high));
    return strcmp(first, last) == 0 ? phrase(w, _("element %s"), first)
                                    : phrase(w, _("elements %s to %s"), first, last);
}

static const char *position_phrase(Wording *w, Dim3 extent, uint64_t index) {
    Dim3 at = dim3_position(extent, index);
    if (extent.z > 1) return phrase(w, "(%u, %u, %u)", at.x, at.y, at.z);
    return extent.y > 1 ? phrase(w, "(%u, %u)", at.x, at.y) : phrase(w, "%u", at.x);
}

const char *thread_phrase(Wording *w, ThreadId thread) {
    const Launch *launch = w->scene->launch;
    return phrase(w, _("thread %s of block %s"), position_phrase(w, launch->block, thread % MAX_THREADS),
                  position_phrase(w, launch->grid, thread >> THREAD_BITS));
}

void set_first_thread(const Wording *w, Finding *finding, ThreadId thread, uint64_t count) {
    const Launch *launch = w->scene->launch;
    finding_set_threads(finding, w->kernel, dim3_position(launch->grid, thread >> THREAD_BITS),
                        dim3_position(launch->block, thread % MAX_THREADS), count);
}

void note_threads(Wording *w, Finding *finding, const Fault *fault) {
    const Launch *launch = w->scene->launch;
    uint64_t total = dim3_volume(launch->grid) * dim3_volume(launch->block), block = fault->first >> THREAD_BITS;
    set_first_thread(w, finding, fault->first, fault->count);
    if (fault->count == total && total > 1) {
        finding_fact(finding, "threads", _("all %" PRIu64), total);
    } else if (fault->count == 1) {
        finding_fact(finding, "threads", _("1 of %" PRIu64 ": %s"), total, thread_phrase(w, fault->first));
    } else if (fault->last >> THREAD_BITS == block) {
        bool are_adjacent = fault->last - fault->first + 1 == fault->count;
        finding_fact(finding, "threads",
                     are_adjacent ? _("%" PRIu64 " of %" PRIu64 ", all in block %s: %s %s to %s")
                                  : _("%" PRIu64 " of %" PRIu64 ", all in block %s: among %s %s to %s"),
                     fault->count, total, position_phrase(w, launch->grid, block),
                     dim3_volume(launch->block) == launch->block.x ? "threadIdx.x" : "threadIdx",
                     position_phrase(w, launch->block, fault->first % MAX_THREADS),
                     position_phrase(w, launch->block, fault->last % MAX_THREADS));
    } else {
        finding_fact(finding, "threads", _("%" PRIu64 " of %" PRIu64 ", from %s to %s"), fault->count, total,
                     thread_phrase(w, fault->first), thread_phrase(w, fault->last));
    }
}

static const char *contents_phrase(Wording *w, const Subject *subject, uint64_t size) {
    if (size % subject->element_size || (!subject->type && subject->element_size == 1)) return bytes_phrase(w, size);
    if (!subject->type) /* TRANSLATORS: "4 elements of 8 bytes" */
        return phrase(w, _("%s of %" PRIu64 " bytes"), count_of_elements(w, subject->count), subject->element_size);
    bool is_word = strspn(subject->type, "abcdefghijklmnopqrstuvwxyz ") == strlen(subject->type);
    /* TRANSLATORS: "1000 floats (4000 bytes)" */
    return phrase(w,
                  is_word ? PLURAL_("%" PRIu64 " %s (%s)", "%" PRIu64 " %ss (%s)", subject->count)
                          : PLURAL_("%" PRIu64 " `%s` element (%s)", "%" PRIu64 " `%s` elements (%s)", subject->count),
                  subject->count, subject->type, bytes_phrase(w, size));
}

void note_object(Wording *w, Finding *finding, const Fault *fault, const Subject *subject) {
    const Object *object = &fault->object;
    const char *contents = contents_phrase(w, subject, object->size);
    if (object->allocation) {
        const ArgumentNote *argument = argument_behind(w, fault->site);
        uint64_t start = argument ? argument_value(w, argument) - object->base : 0;
        if (start)
            finding_fact(finding, "note",
                         _("%s points at element %" PRId64
                           " of its buffer, and elements are counted here from the buffer's start"),
                         subject->quoted, element_at_offset(subject, (int64_t)start));
        bool is_variable = object->allocation->kind == MEMORY_VARIABLE || object->allocation->kind == MEMORY_CONSTANT;
        finding_related(finding, allocation_made_at(object->allocation),
                        is_variable ? _("%s holds %s, declared") : _("%s holds %s, allocated"),
                        start ? phrase(w, _("the buffer of %s"), subject->quoted) : subject->quoted, contents);
    } else if (object->variable && object->variable->is_extern) {
        finding_fact(finding, "note", _("%s is dynamic shared memory, and the launch gave it %s"), subject->quoted,
                     contents);
    } else if (object->variable && object->variable->place.line) {
        finding_related(finding, module_location(w->scene->kernel->module, object->variable->place),
                        _("%s holds %s, declared"), subject->quoted, contents);
    }
}

static const char *extent_phrase(Wording *w, Dim3 extent) {
    if (extent.z > 1) return phrase(w, "%ux%ux%u", extent.x, extent.y, extent.z);
    return extent.y > 1 ? phrase(w, "%ux%u", extent.x, extent.y) : phrase(w, "%u", extent.x);
}

void note_launch(Wording *w, Finding *finding, const ArgumentNote *argument) {
    const Launch *launch = w->scene->launch;
    const char *blocks =
        phrase(w, PLURAL_("%s block", "%s blocks", dim3_volume(launch->grid)), extent_phrase(w, launch->grid));
    const char *threads =
        phrase(w, PLURAL_("%s thread", "%s threads", dim3_volume(launch->block)), extent_phrase(w, launch->block));
    if (argument)
        finding_related(finding, launch->at, _("launched with %s of %s and `%s` = %" PRId64), blocks, threads,
                        argument->name, (int64_t)argument_value(w, argument));
    else
        finding_related(finding, launch->at, _("launched with %s of %s"), blocks, threads);
    if (launch->python_at.file) finding_related(finding, launch->python_at, _("called from Python"));
}
