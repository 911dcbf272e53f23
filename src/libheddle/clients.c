/* clients.c - what the hooks in src/python have to tell the user, and to keep for findings. */
#include "base/text.h"
#include "cache/entry.h"
#include "diag/display.h"
#include "diag/unchecked.h"
#include "heddle/api/common.h"
#include "os/i18n.h"
#include "os/system.h"
#include "runtime/runtime.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Lets queued work finish, so that a test gets its own findings. The checks do not take this for a wait. */
HEDDLE_API void heddle_settle(void);
void heddle_settle(void) {
    if (runtime.process == getpid() && runtime.device->settle) runtime.device->settle();
}

/* For a version outside the range. A client that is too old is refused by the caller, in the words that this returns.
 * They last until the thread's next call. */
HEDDLE_API const char *heddle_note_client_version(const char *client, const char *version, const char *oldest,
                                                  const char *newest, bool is_too_old);
const char *heddle_note_client_version(const char *client, const char *version, const char *oldest, const char *newest,
                                       bool is_too_old) {
    static _Thread_local char *sentence;
    free(sentence);
    char *range = strcmp(oldest, newest) == 0 ? format_string("%s %s", client, oldest)
                                              : format_string(_("%s %s to %s"), client, oldest, newest);
    if (is_too_old) {
        sentence = format_string(_("heddle works with %s, and cannot run the %s that is installed"), range, version);
        char *gap = format_string(_("the kernels of %s %s, since heddle works with %s"), client, version, range);
        unchecked_note(NULL, gap); /* a script may catch the error, and go on without the client */
        free(gap);
    } else {
        sentence = format_string(_("heddle works with %s, and will try the %s that is installed"), range, version);
        display_say("%s", sentence);
    }
    free(range);
    return sentence;
}

/* Saves a source that its client would delete before a finding can quote it. The path lasts until the thread's next
 * call; NULL with errno. */
HEDDLE_API const char *heddle_keep_source(const char *source);

const char *heddle_keep_source(const char *source) {
    static _Thread_local char *path;
    free(path);
    return path = entry_keep_source(NULL, "kernel.cu", &(Text){.data = (char *)source, .length = strlen(source)});
}
