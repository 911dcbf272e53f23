/* report_memory.c - words for accesses outside their object, and through pointers that lead nowhere. */
#include "check/faults/slips.h"

#include <string.h>

enum { NULL_PAGE = 1 << 16, LINES_ABOVE = 12, SMALL_OVERRUN = 64 };
/* What the front end fills the host's uninitialised locals with. */
#define UNSET_POINTER 0xaaaaaaaaaaaaaaaaULL

static bool is_overrun(const Fault *fault) {
    return fault->kind == FAULT_PAST_END || fault->kind == FAULT_BEFORE_START;
}

static bool is_same_kind(const Fault *a, const Fault *b) {
    return a->kind == b->kind || (is_overrun(a) && is_overrun(b));
}

/* Of the faults on one line, a write says the most. */
static const Fault *leading_fault(const Wording *w, const Fault *fault, const bool *told) {
    FOR_EACH (other, *w->faults)
        if (!told[other - w->faults->items] && is_same_kind(fault, other) &&
            site_of(w, other->site)->kind != SITE_LOAD &&
            same_line(location_of(w, fault->site), location_of(w, other->site)))
            return other;
    return fault;
}

/* Where each thread has a buffer of its own, the same fault on all of them counts together. */
static void note_all_threads(Wording *w, Finding *finding, const Fault *lead) {
    Fault all = *lead;
    FOR_EACH (other, *w->faults) {
        if (other->site != lead->site || other->kind != lead->kind || other->first <= all.last) continue;
        all.count += other->count;
        all.last = other->last;
    }
    note_threads(w, finding, &all);
}

/* "reads past the end of `a`" */
static const char *deed(Wording *w, const Fault *fault, const char *object) {
    const char *verb = verb_of(site_of(w, fault->site));
    switch (fault->kind) {
    /* TRANSLATORS: a verb such as "reads", then a buffer */
    case FAULT_PAST_END: return phrase(w, _("%s past the end of %s"), verb, object);
    case FAULT_BEFORE_START: return phrase(w, _("%s before the start of %s"), verb, object);
    case FAULT_MISALIGNED: return phrase(w, _("%s a misaligned address in %s"), verb, object);
    default: return phrase(w, _("%s through %s"), verb, object);
    }
}

/* Tells of all on the lead's line that do the same as `first`: "also reads past the end of `a` and `b`". */
static void note_same_line(Wording *w, Finding *finding, const Fault *first, const Fault *lead, const Subject *subject,
                           bool *told) {
    const char *names = "", *last = NULL;
    FOR_EACH (other, *w->faults) {
        if (told[other - w->faults->items] || !is_same_kind(lead, other) ||
            strcmp(deed(w, other, ""), deed(w, first, "")) != 0 ||
            !same_line(location_of(w, lead->site), location_of(w, other->site)))
            continue;
        told[other - w->faults->items] = true;
        const char *name = subject_of(w, other).quoted;
        if ((other->kind == lead->kind && strcmp(name, subject->quoted) == 0) || strstr(names, name) ||
            (last && strcmp(last, name) == 0))
            continue;
        if (last) names = *names ? phrase(w, _("%s, %s"), names, last) : last;
        last = name;
    }
    if (last)
        finding_fact(finding, "note", _("this line also %s"),
                     deed(w, first, *names ? phrase(w, _("%s and %s"), names, last) : last));
}

/* Others on this line, and other lines that do the same to this object. */
static void note_companions(Wording *w, Finding *finding, const Fault *lead, const Subject *subject, bool *told) {
    SrcLoc at = location_of(w, lead->site), said = at;
    told[lead - w->faults->items] = true;
    FOR_EACH (other, *w->faults) {
        if (told[other - w->faults->items] || !is_same_kind(lead, other)) continue;
        Subject its = subject_of(w, other);
        SrcLoc there = access_location(w, other->site, &its);
        bool is_same_object =
            lead->object.base ? other->object.base == lead->object.base : its.name && its.name == subject->name;
        if (same_line(at, there)) {
            note_same_line(w, finding, other, lead, subject, told);
        } else if (is_same_object) {
            told[other - w->faults->items] = true;
            if (!same_line(said, there))
                finding_related(finding, there, _("the kernel also %s"), deed(w, other, its.quoted));
            said = there;
        }
    }
}

/* The subscript that follows the subject's name, if it is one plain name. */
static const char *index_name(Wording *w, SrcLoc at, const Subject *subject) {
    char *line = subject->name ? source_line(at) : NULL;
    const char *name = NULL;
    if (line && at.column && at.column <= strlen(line) &&
        starts_with(line + at.column - 1, phrase(w, "%s[", subject->name))) {
        const char *start = line + at.column + strlen(subject->name);
        size_t length = strspn(start, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.");
        if (length && start[length] == ']') name = phrase(w, "%.*s", (int)length, start);
    }
    free(line);
    return name;
}

static SrcLoc line_above_with(const Wording *w, SrcLoc at, const char *text) {
    uint32_t first = MAX(w->scene->kernel->function->place.line, at.line > LINES_ABOVE ? at.line - LINES_ABOVE : 1);
    for (; at.line >= first; at.line--) {
        char *line = source_line(at);
        const char *found = line ? strstr(line, text) : NULL;
        at.column = found ? (uint32_t)(found - line) + 1 : 0;
        free(line);
        if (found) return at;
    }
    return (SrcLoc){0};
}

static void offer_guard(Wording *w, Finding *finding, const Fault *fault, const Subject *subject,
                        const ArgumentNote *count) {
    SrcLoc at = access_location(w, fault->site, subject);
    const char *index = index_name(w, at, subject);
    char *line = source_line(at);
    size_t indent = line ? strspn(line, " \t") : 0;
    const char *spare =
        phrase(w, PLURAL_("%" PRIu64 " spare thread", "%" PRIu64 " spare threads", fault->count), fault->count);
    /* A guard in front of a declaration would hide it from the lines below. */
    if (count && index && indent + 1 == at.column && language_of(w) == KERNEL_CPP) {
        finding_help(finding, _("the grid is rounded up to whole blocks; make the %s skip this line"), spare);
        finding_help_insert(finding, at, phrase(w, "if (%s < %s) ", index, count->name));
    } else if (count && index) {
        finding_help(
            finding,
            _("the grid is rounded up to whole blocks; put this work under `if (%s < %s)`, so that the %s skip it"),
            index, count->name, spare);
    } else {
        finding_help(
            finding,
            _("the launch has more threads than %s has elements; make the spare ones skip this, or see whether "
              "it was allocated too small"),
            subject->quoted);
    }
    free(line);
}

static bool is_sized_in_elements(const Wording *w, const Fault *fault, const Subject *subject) {
    const Object *object = &fault->object;
    bool has_size_in_bytes =
        object->variable ? object->variable->is_extern : object->allocation && !object->allocation->name;
    return fault->kind == FAULT_PAST_END && has_size_in_bytes && subject->element_size > 1 && object->size &&
           !integer_argument_equal_to(w, subject->count) &&
           ((uint64_t)element_at_offset(subject, fault->high) + 1 == object->size ||
            integer_argument_equal_to(w, object->size));
}

static void explain_past_end(Wording *w, Finding *finding, const Fault *fault, const Subject *subject) {
    const Object *object = &fault->object;
    const Launch *launch = w->scene->launch;
    uint64_t last = (uint64_t)element_at_offset(subject, fault->high),
             threads = dim3_volume(launch->grid) * dim3_volume(launch->block);
    uint64_t needed = (uint64_t)fault->high + site_of(w, fault->site)->bytes;
    const char *type = subject->type ? phrase(w, "sizeof(%s)", subject->type) : _("the size of an element");
    const ArgumentNote *count = integer_argument_equal_to(w, subject->count);
    bool is_dynamic = object->variable && object->variable->is_extern;
    SrcLoc inclusive = last == subject->count ? line_above_with(w, location_of(w, fault->site), "<=") : (SrcLoc){0};
    if (is_sized_in_elements(w, fault, subject)) {
        finding_help(finding,
                     _("its size was given as %" PRIu64 ", a count of elements, but it is in bytes; multiply it by %s"),
                     object->size, type);
    } else if (is_dynamic) {
        finding_help(finding,
                     _("`extern __shared__` memory gets its size in bytes from the launch's third setting, <<<grid, "
                       "block, bytes>>>; this needs at least %" PRIu64),
                     needed);
    } else if (object->allocation && object->allocation->pitch && subject->element_size > 1 &&
               integer_argument_equal_to(w, object->allocation->pitch)) {
        finding_help(finding, _("`%s` is the buffer's pitch, which is in bytes; step from row to row with a `char *`"),
                     integer_argument_equal_to(w, object->allocation->pitch)->name);
    } else if (subject->rows[0]) {
        finding_help(finding, _("each index must stay below its own size, and %s has %s"), subject->quoted,
                     phrase(w, subject->rows[1] ? "[%" PRIu64 "][%u][%u]" : "[%" PRIu64 "][%u]",
                            subject->count / subject->rows[0] / MAX(subject->rows[1], 1), subject->rows[0],
                            subject->rows[1]));
    } else if (inclusive.file) {
        finding_related(finding, inclusive, _("`<=` lets an index reach its limit"));
        finding_help(finding, _("indices run from 0 to %" PRIu64 "; if that limit is the count, compare with `<`"),
                     subject->count - 1);
    } else if (object->kind == OBJECT_GLOBAL && last < threads && fault->count == last + 1 - subject->count &&
               last + 1 == threads) {
        offer_guard(w, finding, fault, subject, count);
    } else if (object->variable && last - subject->count < SMALL_OVERRUN) {
        finding_help(finding, _("keep the index below %" PRIu64 ", or give %s at least %s"), subject->count,
                     subject->quoted, count_of_elements(w, last + 1));
    }
}

static void explain_overrun(Wording *w, Finding *finding, const Fault *fault, const Subject *subject) {
    if (fault->other_site) {
        finding_related(finding, location_of(w, fault->other_site), _("the index overflowed 32 bits"));
        finding_help(finding, _("do that arithmetic in 64 bits: convert an operand to `long long` or `size_t` first"));
    } else if (language_of(w) == KERNEL_TRITON) {
        finding_help(finding, _("give this access a `mask` that leaves out the elements beyond the tensor, or check "
                                "its mask and strides"));
    } else if ((uint64_t)element_at_offset(subject, fault->high) - (UINT32_MAX - SMALL_OVERRUN) <= SMALL_OVERRUN) {
        finding_help(finding, _("an unsigned index went below zero and wrapped round (threadIdx and blockIdx are "
                                "unsigned); test it before subtracting"));
    } else if (fault->kind == FAULT_PAST_END) {
        if (is_sized_in_elements(w, fault, subject) || !hint_at_guard_operator(w, finding, fault))
            explain_past_end(w, finding, fault, subject);
    } else if (element_at_offset(subject, fault->low) >= -SMALL_OVERRUN) {
        finding_help(finding,
                     _("the threads at the start have no neighbour before them; check that the index is at least 0"));
    }
}

static const char *object_phrase(Wording *w, const Fault *fault, const Subject *subject) {
    const Allocation *allocation = fault->object.allocation;
    const char *kind = fault->object.kind == OBJECT_SHARED  ? _("shared array")
                       : fault->object.kind == OBJECT_LOCAL ? _("local array")
                                                            : _("buffer");
    if (fault->object.kind == OBJECT_ARGUMENT) kind = _("argument");
    if (allocation && allocation->kind == MEMORY_CONSTANT) kind = _("constant array");
    if (!fault->object.size) return phrase(w, _("an empty %s"), kind);
    const char *count = phrase(w, "%" PRIu64, subject->count);
    bool takes_an =
        count[0] == '8' || (strlen(count) % 3 == 2 && (starts_with(count, "11") || starts_with(count, "18")));
    return phrase(w, takes_an ? _("an %s-element %s") : _("a %s-element %s"), count, kind);
}

static void report_misaligned(Wording *w, const Fault *fault, bool *told) {
    Subject subject = subject_of(w, fault);
    const Site *site = site_of(w, fault->site);
    uint32_t bytes = site->bytes;
    Finding *finding = finding_new(KIND_MISALIGNED, location_of(w, fault->site),
                                   _("kernel `%s` %s %u bytes at an address that is not a multiple of %u"), w->kernel,
                                   verb_of(site), bytes, bytes);
    finding_label(finding, 0, _("starts at byte %" PRId64 " of %s, which is %" PRIu64 " past a multiple of %u"),
                  fault->offset, subject.quoted, (fault->object.base + (uint64_t)fault->offset) % bytes, bytes);
    note_all_threads(w, finding, fault);
    finding_fact(finding, "note", _("a GPU stops here with \"misaligned address\""));
    note_companions(w, finding, fault, &subject, told);
    note_object(w, finding, fault, &subject);
    note_launch(w, finding, NULL);
    finding_help(finding,
                 _("a cast to a wider type needs an address aligned for it; pad the data to multiples of %u bytes, or "
                   "move the parts one by one"),
                 bytes);
    finding_submit(finding, NULL);
}

void report_invalid_access(Wording *w, const Fault *fault, bool *told) {
    if (fault->kind == FAULT_MISALIGNED) {
        report_misaligned(w, fault, told);
        return;
    }
    fault = leading_fault(w, fault, told);
    Subject subject = subject_of(w, fault);
    const Site *site = site_of(w, fault->site);
    SrcLoc at = access_location(w, fault->site, &subject);
    const char *object = object_phrase(w, fault, &subject);
    /* TRANSLATORS: the kernel's name, then what it does: "writes past the end of an 8-element buffer" */
    Finding *finding =
        finding_new(KIND_OUT_OF_BOUNDS, at, _("kernel `%s` %s"), w->kernel,
                    fault->object.size ? deed(w, fault, object) : phrase(w, _("%s outside %s"), verb_of(site), object));
    const char *valid =
        !subject.count ? _("it has none")
        : fault->kind == FAULT_BEFORE_START
            ? phrase(w, _("the first valid one is %s"), index_phrase(w, &subject, 0))
            : phrase(w, _("the last valid one is %s"), index_phrase(w, &subject, (int64_t)subject.count - 1));
    finding_label(finding, access_width(at), _("%s %s of %s; %s"), verb_of(site),
                  elements_phrase(w, &subject, fault->low, fault->high + site->bytes - 1), subject.quoted, valid);
    note_all_threads(w, finding, fault);
    note_companions(w, finding, fault, &subject, told);
    finding_fact(finding, "note",
                 _("a GPU may say \"an illegal memory access was encountered\", or use other data without a word"));
    note_object(w, finding, fault, &subject);
    const ArgumentNote *count = integer_argument_equal_to(w, subject.count);
    note_launch(w, finding, count ? count : integer_argument_equal_to(w, fault->object.size));
    explain_overrun(w, finding, fault, &subject);
    /* A buffer that is too small is one mistake, however many kernels overrun it. */
    SrcLoc made = fault->object.allocation && is_sized_in_elements(w, fault, &subject)
                      ? allocation_made_at(fault->object.allocation)
                      : (SrcLoc){0};
    finding_submit(finding, made.file ? phrase(w, "allocation:%s:%u", made.file, made.line) : NULL);
}

static Finding *invalid_pointer(Wording *w, const Fault *fault, SrcLoc at, const char *pointer) {
    const ArgumentNote *argument = argument_behind(w, fault->site);
    uint64_t value = argument ? argument_value(w, argument) : (uint64_t)fault->low;
    bool is_null = value < NULL_PAGE, is_unset = value - UNSET_POINTER + UINT32_MAX < 2ULL * UINT32_MAX;
    Finding *finding = finding_new(KIND_INVALID_POINTER, at,
                                   is_null    ? _("kernel `%s` %s through a null pointer")
                                   : is_unset ? _("kernel `%s` %s through a pointer that was never given a value")
                                              : _("kernel `%s` %s through a pointer that came from no allocation"),
                                   w->kernel, verb_of(site_of(w, fault->site)));
    finding_label(finding, access_width(at),
                  is_null    ? _("%s is null")
                  : is_unset ? _("%s was never set")
                             : _("%s points at no memory"),
                  pointer);
    SrcLoc failed_at = {0};
    Text failure = {0};
    if ((is_null || is_unset) && allocation_last_failure(&failed_at, &failure)) {
        finding_related(finding, failed_at, "%s", text_string(&failure));
        finding_help(finding, _("check the status that each allocation returns before using its pointer"));
    } else if (is_null || is_unset) {
        finding_help(finding, _("allocate device memory for %s, with cudaMalloc or hipMalloc, before the launch"),
                     pointer);
    }
    text_free(&failure);
    return finding;
}

void report_bad_pointer(Wording *w, const Fault *fault, bool *told) {
    fault = leading_fault(w, fault, told);
    Subject subject = subject_of(w, fault);
    SrcLoc at = access_location(w, fault->site, &subject);
    const char *verb = verb_of(site_of(w, fault->site)), *pointer = subject.name ? subject.quoted : _("this pointer");
    Finding *finding = NULL;
    bool is_constant = fault->kind == FAULT_INVALID_POINTER && fault->object.allocation;
    if (is_constant) {
        finding = finding_new(KIND_INVALID_POINTER, at, _("kernel `%s` %s constant memory"), w->kernel, verb);
        finding_label(finding, access_width(at), _("%s %s of %s, which kernels may only read"), verb,
                      elements_phrase(w, &subject, fault->low, fault->high), subject.quoted);
        note_object(w, finding, fault, &subject);
        finding_help(finding, _("declare it `__device__` instead, or set it from the host with cudaMemcpyToSymbol"));
    } else if (fault->kind == FAULT_INVALID_POINTER) {
        finding = invalid_pointer(w, fault, at, pointer);
    } else if (fault->kind == FAULT_HOST_POINTER) {
        finding = finding_new(KIND_HOST_POINTER, at, _("kernel `%s` %s host memory, which a device cannot reach"),
                              w->kernel, verb);
        finding_label(finding, access_width(at), _("%s points into ordinary host memory"), pointer);
        if (argument_behind(w, fault->site))
            finding_help(finding,
                         _("allocate device memory with cudaMalloc or hipMalloc, copy the data there, and pass that "
                           "pointer as %s"),
                         pointer);
        else
            finding_help(finding,
                         _("copying a struct or a table to the device copies its pointers, not what they point "
                           "to; give each a device buffer of its own first"));
    } else {
        finding = finding_new(KIND_USE_AFTER_FREE, at, _("kernel `%s` %s memory that has been freed"), w->kernel, verb);
        finding_label(finding, access_width(at), _("%s %s of %s after it was freed"), verb,
                      elements_phrase(w, &subject, fault->low, fault->high), subject.quoted);
        finding_related(finding, allocation_freed_at(fault->object.allocation), _("it was freed"));
        note_object(w, finding, fault, &subject);
        finding_help(
            finding,
            _("free it only after the last kernel that uses it; a destructor can do so earlier than it seems"));
    }
    note_all_threads(w, finding, fault);
    note_companions(w, finding, fault, &subject, told);
    if (!is_constant) finding_fact(finding, "note", _("a GPU may say \"an illegal memory access was encountered\""));
    note_launch(w, finding, NULL);
    finding_submit(finding, NULL);
}
