#include "diag/inbox.h"

#include "base/memory.h"
#include "diag/journal.h"
#include "diag/record.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

static atomic_uint round_number;

void inbox_begin_round(void) { round_number++; }

unsigned inbox_round(void) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static char *last;
    const char *path = getenv(INBOX_VARIABLE);
    pthread_mutex_lock(&lock);
    if (path && (!last || strcmp(path, last) != 0)) {
        free(last);
        last = xstrdup(path);
        inbox_begin_round();
    }
    pthread_mutex_unlock(&lock);
    return round_number;
}

bool inbox_is_named(void) { return getenv(INBOX_VARIABLE); }

/* The supervisor shows what is left unread, as when the reader has crashed. */
bool inbox_add(const json_t *entry, const char *text, bool fails) {
    const char *path = getenv(INBOX_VARIABLE);
    int file = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (file < 0) return false;
    json_t *letter = json_deep_copy(entry);
    json_object_update_new(letter, json_pack("{sosb}", "text", json_text(text), "fails", fails));
    char *line = json_dumps(letter, JSON_COMPACT);
    if (!line) out_of_memory();
    size_t length = strlen(line);
    line[length++] = '\n';
    bool is_written = write(file, line, length) == (ssize_t)length;
    close(file);
    free(line);
    json_decref(letter);
    if (is_written) journal_add("inbox", json_text(path));
    return is_written;
}
