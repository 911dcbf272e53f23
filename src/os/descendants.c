#include "os/descendants.h"

#include "base/memory.h"
#include "os/clock.h"
#include "os/system.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MICROSECONDS = 10000, NAME_BYTES = 16 };

typedef struct {
    pid_t id, parent;
    bool is_running;
    char name[NAME_BYTES];
} Relation;

typedef VEC(Relation) Relations;

void descendants_adopt(void) { prctl(PR_SET_CHILD_SUBREAPER, 1); }

/* The file reads "ID (NAME) STATE PARENT ...", and a name may hold anything. */
static Relation describe(pid_t id) {
    char *path = format_string("/proc/%d/stat", id);
    Text facts = {0};
    const char *name_end = file_read(path, &facts) ? strrchr(text_string(&facts), ')') : NULL;
    const char *name = name_end ? strchr(text_string(&facts), '(') : NULL;
    Relation process = {.id = id};
    if (name && strlen(name_end) > strlen(") S ")) {
        process.parent = (pid_t)strtol(name_end + strlen(") S "), NULL, 10);
        process.is_running = strchr("RD", name_end[strlen(") ")]) != NULL;
        snprintf(process.name, sizeof process.name, "%.*s", (int)(name_end - name - 1), name + 1);
    }
    text_free(&facts);
    free(path);
    return process;
}

static Relations all_processes(void) {
    Relations all = {0};
    DIR *listing = opendir("/proc");
    for (struct dirent *entry; listing && (entry = readdir(listing));) {
        pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
        if (id > 0) VEC_ADD(all, describe(id));
    }
    if (listing) closedir(listing);
    return all;
}

pid_t parent_of(pid_t id) { return describe(id).parent; }

bool parent_may_be_forking(void) {
    Relation parent = describe(getppid()); /* first, so that the list has all that it forked before it slept */
    Relations all = all_processes();
    bool may = parent.is_running;
    FOR_EACH (other, all)
        may |= other->parent == parent.id && other->id != getpid() && other->is_running &&
               strcmp(other->name, parent.name) == 0;
    VEC_FREE(all);
    return may;
}

bool descendants_include(pid_t id) {
    if (kill(id, 0) != 0) return false;
    while (id > 0 && id != getpid()) id = parent_of(id);
    return id > 0;
}

void descendants_signal(int signal_number) {
    Relations all = all_processes();
    VEC(pid_t) family = {0};
    VEC_ADD(family, getpid());
    for (size_t i = 0; i < family.count; i++) {
        FOR_EACH (process, all) {
            if (process->parent != family.items[i]) continue;
            process->parent = 0;
            VEC_ADD(family, process->id);
            kill(process->id, signal_number);
        }
    }
    VEC_FREE(family);
    VEC_FREE(all);
}

void descendants_end(double seconds) {
    uint64_t deadline = clock_nanoseconds() + (uint64_t)(seconds * 1e9);
    for (pid_t ended; (ended = waitpid(-1, NULL, WNOHANG)) >= 0;) {
        if (ended) continue;
        bool late = clock_nanoseconds() >= deadline;
        if (late) descendants_signal(SIGKILL);
        if (late) return;
        usleep(POLL_MICROSECONDS);
    }
}
