#include "diag/unchecked.h"

#include "base/memory.h"
#include "diag/inbox.h"
#include "diag/journal.h"
#include "diag/record.h"
#include "os/i18n.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

static atomic_ulong notes;

unsigned long unchecked_count(void) { return notes; }

static bool is_new(const char *message) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static VEC(char *) said;
    static unsigned round;
    bool is_known = false;
    pthread_mutex_lock(&lock);
    unsigned now = inbox_round();
    while (round != now && said.count) free(said.items[--said.count]);
    round = now;
    FOR_EACH (known, said) is_known = is_known || strcmp(*known, message) == 0;
    if (!is_known) VEC_ADD(said, xstrdup(message));
    pthread_mutex_unlock(&lock);
    return !is_known;
}

void unchecked_note(const char *kernel, const char *message) {
    notes++;
    if (!is_new(message)) return;
    json_t *gap = json_pack("{so so*}", "message", json_text(message), "kernel", kernel ? json_text(kernel) : NULL);
    char *text = format_string(_("heddle did not check %s\n"), message);
    inbox_add(gap, text, journal_settings()->fail_on & FAIL_ON_UNCHECKED);
    free(text);
    journal_add("unchecked", gap);
}
