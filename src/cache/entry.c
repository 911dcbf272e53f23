#include "cache/entry.h"

#include "base/memory.h"
#include "base/path.h"
#include "cache/folder.h"
#include "cache/trim.h"
#include "os/system.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_TRIES = 8 };

static char *beside(const char *path, const char *name) {
    return format_string("%.*s%s", (int)(path_base(path) - path), path, name);
}

static void free_keeping_errno(void *block) {
    int error = errno;
    free(block);
    errno = error;
}

/* Takes `path`. Whoever removes an entry first locks it and renames it. A file system may have no locks. */
static bool hold(CacheEntry *entry, char *path) {
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    bool is_going = folder >= 0 && flock(folder, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    struct stat held, named;
    if (folder >= 0 && !is_going && fstat(folder, &held) == 0 && stat(path, &named) == 0 &&
        held.st_ino == named.st_ino) {
        futimens(folder, NULL);
        *entry = (CacheEntry){.path = path, .hold = folder};
        return true;
    }
    if (folder >= 0) {
        close(folder);
        errno = ENOENT;
    }
    free_keeping_errno(path);
    return false;
}

/* With no key, the name is a new one. */
static bool make_and_hold(CacheEntry *entry, const char *part, const Digest *key) {
    *entry = (CacheEntry){0};
    char *folder = cache_folder(part);
    if (!folder) return false;
    cache_grew(folder, 0); /* now, since this process may be killed */
    for (int tries = 0; tries < MAX_TRIES; tries++) {
        char *path = format_string("%s/%s", folder, key ? key->hex : ENTRY_TEMPLATE);
        if (key ? mkdir(path, S_IRWXU) != 0 && errno != EEXIST : !mkdtemp(path)) {
            free_keeping_errno(path);
            break;
        }
        if (hold(entry, path) || errno != ENOENT) break;
        usleep(1000U << tries); /* it was trimmed away meanwhile */
    }
    free_keeping_errno(folder);
    return entry->path != NULL;
}

bool entry_make(CacheEntry *entry, const char *part) { return make_and_hold(entry, part, NULL); }

bool entry_share(CacheEntry *entry, const char *part, const Digest *key) { return make_and_hold(entry, part, key); }

static char *pointed_at(const char *pointer) {
    Text name = {0};
    char *path = file_read(pointer, &name) && is_entry_name(name.data) ? beside(pointer, name.data) : NULL;
    text_free(&name);
    return path;
}

bool entry_find(CacheEntry *entry, const char *part, const Digest *key) {
    *entry = (CacheEntry){0};
    char *folder = cache_folder(part);
    if (!folder) return false;
    char *pointer = format_string("%s/%s", folder, key->hex), *path = pointed_at(pointer);
    free(folder);
    if (path && hold(entry, path)) {
        utimensat(AT_FDCWD, pointer, NULL, 0);
        entry->pointer = pointer;
        return true;
    }
    free(pointer);
    errno = ENOENT;
    return false;
}

void entry_publish(CacheEntry *entry, const Digest *key) {
    entry->pointer = beside(entry->path, key->hex);
    char *replaced = pointed_at(entry->pointer), *folder = beside(entry->path, ".");
    const char *name = path_base(entry->path);
    if (file_write_whole(entry->pointer, name, strlen(name)) && replaced) remove_unless_held(replaced);
    cache_grew(folder, disk_usage(entry->path));
    free(folder);
    free(replaced);
}

void entry_release(CacheEntry *entry) {
    if (!entry->path) return;
    char *current = entry->pointer ? pointed_at(entry->pointer) : NULL;
    bool is_shared = !is_entry_name(path_base(entry->path));
    if (is_shared) {
        char *folder = beside(entry->path, ".");
        cache_grew(folder, disk_usage(entry->path));
        free(folder);
    } else if (!entry->pointer) {
        remove_tree(entry->path); /* nobody else knows of it */
    }
    flock(entry->hold, LOCK_UN); /* the process that a supervisor was forked from has the descriptor too */
    close(entry->hold);
    if (entry->pointer && (!current || strcmp(current, entry->path) != 0)) remove_unless_held(entry->path);
    free(current);
    free(entry->pointer);
    free(entry->path);
    *entry = (CacheEntry){0};
}

char *entry_keep_source(CacheEntry *held, const char *name, const Text *source) {
    Digest key = digest_of(source);
    CacheEntry entry;
    if (!entry_share(&entry, "sources", &key)) return NULL;
    char *path = format_string("%s/%s", entry.path, name);
    /* Built programs go by its time. */
    bool is_saved = access(path, R_OK) == 0 || file_write_whole(path, text_string(source), source->length);
    int error = errno;
    if (held)
        *held = entry;
    else
        entry_release(&entry);
    if (!is_saved) free(path);
    errno = error;
    return is_saved ? path : NULL;
}

bool is_kept_input(const char *path) {
    char *folder = starts_with(path_base(path), KEPT_INPUT ".") ? cache_folder("sources") : NULL;
    bool is_inside = folder && starts_with(path, folder) && path[strlen(folder)] == '/';
    free(folder);
    return is_inside;
}
