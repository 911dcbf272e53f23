#include "diag/display.h"
#include "diag/inbox.h"
#include "diag/journal.h"
#include "diag/record.h"
#include "diag/source.h"
#include "diag/stop.h"
#include "diag/suppression.h"
#include "os/i18n.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum { MAX_FINDINGS_OF_A_KIND = 200 };

typedef struct {
    VEC(char *) causes;
    bool overflowed;
    unsigned round; /* see inbox.h */
} Causes;

static struct {
    pthread_mutex_t lock;
    unsigned checks;
    atomic_bool has_any;
    Causes shown[KIND_COUNT], suppressed[KIND_COUNT]; /* apart, so that a suppressed finding never hides another */
} reported = {.lock = PTHREAD_MUTEX_INITIALIZER, .checks = CHECK_ALL};

/* Sets `target` to the text of the enclosing function's format and arguments. */
#define TAKE_FORMATTED(target, format)                                                                                 \
    do {                                                                                                               \
        Text formatted = {0};                                                                                          \
        TEXT_ADD_FORMATTED(&formatted, format);                                                                        \
        (target) = text_take(&formatted);                                                                              \
    } while (0)

Finding *finding_new(FindingKind kind, SrcLoc at, const char *headline, ...) {
    Finding *finding = xcalloc(1, sizeof *finding);
    *finding = (Finding){.kind = kind, .at = at, .count = 1};
    TAKE_FORMATTED(finding->headline, headline);
    return finding;
}

void finding_set_threads(Finding *finding, const char *kernel, Dim3 block, Dim3 thread, uint64_t count) {
    free(finding->kernel);
    finding->kernel = xstrdup(kernel);
    finding->block = block;
    finding->thread = thread;
    finding->count = count;
}

void finding_set_count(Finding *finding, uint64_t count) { finding->count = count; }

void finding_label(Finding *finding, uint32_t width, const char *format, ...) {
    free(finding->label);
    finding->label_width = width;
    TAKE_FORMATTED(finding->label, format);
}

void finding_fact(Finding *finding, const char *topic, const char *format, ...) {
    Remark *remark = VEC_PUSH(finding->remarks, (Remark){.kind = REMARK_FACT, .topic = xstrdup(topic)});
    TAKE_FORMATTED(remark->text, format);
}

void finding_related(Finding *finding, SrcLoc at, const char *format, ...) {
    Remark *remark = VEC_PUSH(finding->remarks, (Remark){.kind = REMARK_RELATED, .at = at});
    TAKE_FORMATTED(remark->text, format);
}

void finding_help(Finding *finding, const char *format, ...) {
    Remark *remark = VEC_PUSH(finding->remarks, (Remark){.kind = REMARK_HELP});
    TAKE_FORMATTED(remark->text, format);
}

void finding_help_insert(Finding *finding, SrcLoc at, const char *insertion) {
    for (size_t i = finding->remarks.count; i-- > 0;) {
        Remark *remark = &finding->remarks.items[i];
        if (remark->kind != REMARK_HELP) continue;
        free(remark->insertion);
        remark->insertion = xstrdup(insertion);
        remark->at = at;
        return;
    }
}

void finding_free(Finding *finding) {
    FOR_EACH (remark, finding->remarks) {
        free(remark->text);
        free(remark->topic);
        free(remark->insertion);
    }
    VEC_FREE(finding->remarks);
    free(finding->headline);
    free(finding->label);
    free(finding->kernel);
    free(finding);
}

/* Whether this is a new cause that there is room for. */
static bool admit(Causes *seen, FindingKind kind, const char *cause) {
    unsigned round = inbox_round();
    if (round != seen->round) {
        FOR_EACH (known, seen->causes) free(*known);
        seen->causes.count = 0;
        seen->overflowed = false;
        seen->round = round;
    }
    if (seen->overflowed) return false;
    FOR_EACH (known, seen->causes)
        if (strcmp(*known, cause) == 0) return false;
    seen->overflowed = seen->causes.count == MAX_FINDINGS_OF_A_KIND;
    if (!seen->overflowed)
        VEC_ADD(seen->causes, xstrdup(cause));
    else if (seen == &reported.shown[kind])
        display_say(_("%d findings of kind %s are enough; later ones are left out"), MAX_FINDINGS_OF_A_KIND,
                    kind_info(kind)->name);
    return !seen->overflowed;
}

static bool deliver(const Finding *finding, const json_t *entry) {
    Text text = {0};
    finding_render(finding, false, &text);
    bool is_delivered = inbox_add(entry, text_string(&text), journal_settings()->fail_on >> finding->kind & 1);
    text_free(&text);
    return is_delivered;
}

static void enter(const Finding *finding, const char *cause, bool shown) {
    const json_t *suppression = suppression_covering(finding->kind, finding->at, finding->kernel);
    if (!admit(&(suppression ? reported.suppressed : reported.shown)[finding->kind], finding->kind, cause)) return;
    reported.has_any = true;
    json_t *entry = finding_json(finding);
    if (suppression) json_object_set_new(entry, "suppression", json_deep_copy(suppression));
    bool is_delivered = !suppression && shown && inbox_is_named() && deliver(finding, entry);
    journal_add(suppression ? "suppressed" : "finding", entry);
    if (suppression || !shown || is_delivered) return;
    Text text = {0};
    finding_render(finding, display_has_colour(), &text);
    display_write(&text);
    text_free(&text);
    if (journal_stream_is_diverted()) {
        finding_render(finding, journal_settings()->has_colour, &text);
        journal_add("unshown", json_text(text_string(&text)));
        text_free(&text);
    }
    stop_at_finding();
}

static void submit(Finding *finding, const char *cause, bool shown) {
    char *line = format_string("%s:%u", finding->at.file ? source_shown_name(finding->at.file) : "", finding->at.line);
    pthread_mutex_lock(&reported.lock);
    if (reported.checks & kind_info(finding->kind)->group) enter(finding, cause ? cause : line, shown);
    pthread_mutex_unlock(&reported.lock);
    free(line);
    finding_free(finding);
}

void finding_submit(Finding *finding, const char *cause) { submit(finding, cause, true); }

void finding_submit_unshown(Finding *finding, const char *cause) { submit(finding, cause, false); }

void findings_enable(unsigned checks) {
    pthread_mutex_lock(&reported.lock);
    reported.checks = checks;
    pthread_mutex_unlock(&reported.lock);
}

unsigned findings_reported(bool errors_only) {
    if (!reported.has_any) return 0; /* each launch asks */
    size_t count = 0;
    unsigned round = inbox_round();
    pthread_mutex_lock(&reported.lock);
    for (FindingKind kind = 0; kind < KIND_COUNT; kind++)
        if (reported.shown[kind].round == round && (!errors_only || !kind_info(kind)->is_warning))
            count += reported.shown[kind].causes.count;
    pthread_mutex_unlock(&reported.lock);
    return (unsigned)count;
}
