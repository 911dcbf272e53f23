#include "check/faults/slips.h"

#include "diag/source.h"

#include <string.h>

enum { MAX_LINES_ABOVE = 40 };

void hint_at_block_index(Finding *finding, const char *ignored) {
    char axis = ignored[strlen(ignored) - 1];
    finding_help(finding,
                 _("the kernel never reads %s, so its blocks repeat each other's work; give each thread its own index, "
                   "`%s * blockDim.%c + threadIdx.%c`"),
                 ignored, ignored, axis, axis);
}

/* An `if` whose condition fits on its line. */
typedef struct {
    SrcLoc at;
    const char *condition; /* without spaces */
    bool returns;          /* and does nothing else */
} Guard;

static const char *without_spaces(Wording *w, SrcLoc at) {
    char *line = source_line(at), *kept = line;
    for (const char *c = line; c && *c && !starts_with(c, "//"); c++)
        if (!strchr(" \t\r", *c)) *kept++ = *c;
    const char *text = line ? phrase(w, "%.*s", (int)(kept - line), line) : "";
    free(line);
    return text;
}

static bool read_guard(Wording *w, SrcLoc at, Guard *guard) {
    const char *text = without_spaces(w, at);
    if (!starts_with(text, "if(")) return false;
    const char *start = text + strlen("if("), *end = start;
    for (int depth = 1; (depth += (*end == '(') - (*end == ')')); end++)
        if (!*end) return false;
    const char *body = phrase(w, "%s%s", end + 1, without_spaces(w, (SrcLoc){at.file, at.line + 1, 0}));
    *guard = (Guard){.at = {at.file, at.line, 0},
                     .condition = phrase(w, "%.*s", (int)(end - start), start),
                     .returns = starts_with(body + (*body == '{'), "return;")};
    return true;
}

/* Steps up to the next guard in the kernel's own body, from the guard's line on. */
static bool next_guard(Wording *w, SrcLoc from, Guard *guard) {
    SrcLoc top = module_location(w->scene->kernel->module, w->scene->kernel->function->place);
    if (!top.file || !from.file || strcmp(top.file, from.file) != 0) return false;
    SrcLoc at = {from.file, guard->at.line ? guard->at.line - 1 : from.line, 0};
    for (; at.line > top.line && from.line - at.line < MAX_LINES_ABOVE; at.line--)
        if (read_guard(w, at, guard)) return true;
    return false;
}

/* Whether that operator alone joins comparisons that all point one way, each of another thing. */
static bool joins_limits(const char *condition, const char *joiner, char direction) {
    size_t parts = 0, first_length = 0;
    const char *first = NULL;
    for (const char *part = condition + strspn(condition, "("); *part; parts++) {
        const char *next = strstr(part, joiner), *end = next ? next : part + strlen(part);
        size_t left = strcspn(part, "<>=!&|"), sign = 1 + (part[left] && part[left + 1] == '=');
        if (part[left] != direction || part + left + sign + strcspn(part + left + sign, "<>=!&|") != end) return false;
        if (part[left + sign] == '0') return false; /* no upper limit */
        if (first && left == first_length && strncmp(first, part, left) == 0) return false;
        if (!first) first = part, first_length = left;
        part = next ? next + strlen(joiner) + strspn(next + strlen(joiner), "(") : end;
    }
    return parts > 1;
}

static bool has_spare_threads(Wording *w, const Guard *guard, const Fault *fault) {
    const Launch *launch = w->scene->launch;
    uint64_t width = (uint64_t)launch->grid.x * launch->block.x, height = (uint64_t)launch->grid.y * launch->block.y;
    FOR_EACH (note, w->scene->kernel->function->notes) {
        uint64_t limit = note->is_pointer || !*note->name ? width : argument_value(w, note);
        if (limit != width && limit != height && source_find_word(guard->condition, note->name)) return true;
    }
    return width * height > subject_of(w, fault).count;
}

static bool overruns(const Wording *w, const Object *object) {
    FOR_EACH (fault, *w->faults)
        if (fault->kind == FAULT_PAST_END && fault->object.base == object->base) return object->kind == OBJECT_GLOBAL;
    return false;
}

/* With a flat launch, two limits are more likely those of two arrays. */
bool hint_at_guard_operator(Wording *w, Finding *finding, const Fault *fault) {
    const Launch *launch = w->scene->launch;
    if (!overruns(w, &fault->object) || (launch->grid.y == 1 && launch->block.y == 1)) return false;
    for (Guard guard = {0}; next_guard(w, location_of(w, fault->site), &guard);) {
        if (guard.returns ? joins_limits(guard.condition, "||", '>') : joins_limits(guard.condition, "&&", '<')) break;
        if (guard.returns ? !joins_limits(guard.condition, "&&", '>') : !joins_limits(guard.condition, "||", '<'))
            continue;
        if (!has_spare_threads(w, &guard, fault)) break;
        finding_related(finding, guard.at, _("this guard stops only the threads that are past every limit"));
        finding_help(finding, _("a thread that is past any one limit must skip the work; write `%s` in place of `%s`"),
                     guard.returns ? "||" : "&&", guard.returns ? "&&" : "||");
        return true;
    }
    return false;
}

/* The last barrier, or store to the load's array, up to that line. */
static SrcLoc last_site_above(const Wording *w, SiteKind kind, const Site *load, uint32_t line) {
    SrcLoc found = {0};
    for (uint32_t i = 0; i < w->scene->site_count; i++) {
        const Site *site = site_of(w, i);
        if (site->kind == kind && site->place.file == load->place.file && site->place.line <= line &&
            site->place.line > found.line && (kind == SITE_BARRIER || site->origin == load->origin))
            found = location_of(w, i);
    }
    return found;
}

/* If the first block is sound, only some blocks lose threads. One block alone must be given a count below its size. */
static bool stops_some_threads(const Wording *w, const Guard *guard, const Fault *load) {
    FOR_EACH (note, w->scene->kernel->function->notes)
        if (!note->is_pointer && *note->name && source_find_word(guard->condition, note->name) &&
            argument_value(w, note) < dim3_volume(w->scene->launch->block) && dim3_volume(w->scene->launch->grid) == 1)
            return true;
    return load->first >> THREAD_BITS > 0;
}

bool hint_at_early_return(Wording *w, Finding *finding, const Fault *load, const Subject *subject) {
    const Site *site = site_of(w, load->site);
    SrcLoc barrier = last_site_above(w, SITE_BARRIER, site, site->place.line);
    SrcLoc store = last_site_above(w, SITE_STORE, site, barrier.line);
    if (load->object.kind != OBJECT_SHARED || !site->origin || !store.line) return false;
    for (Guard guard = {0}; next_guard(w, store, &guard);) {
        if (!guard.returns || !stops_some_threads(w, &guard, load)) continue;
        finding_related(finding, guard.at, _("threads that return here never write their part of %s"), subject->quoted);
        finding_help(finding,
                     _("do not return before __syncthreads(): let those threads store a neutral value such as 0, and "
                       "guard only their accesses to global memory"));
        return true;
    }
    return false;
}
