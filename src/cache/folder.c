#include "cache/folder.h"

#include "base/memory.h"
#include "base/text.h"

#include <elf.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

static atomic_bool uses_spare;

static bool make_folders(char *path) {
    int first_error = 0;
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path, S_IRWXU) != 0 && errno != EEXIST && !first_error) first_error = errno;
        *slash = '/';
    }
    if (mkdir(path, S_IRWXU) == 0 || errno == EEXIST) return true;
    if (errno == ENOENT && first_error) errno = first_error;
    return false;
}

/* The cache holds code that heddle runs, so nobody else may have been able to write there. It also holds the user's
 * programs, so nobody else may read. */
static bool make_private(const char *path) {
    struct stat facts;
    if (lstat(path, &facts) != 0) return false;
    errno = S_ISDIR(facts.st_mode) ? EACCES : ENOTDIR;
    if (!S_ISDIR(facts.st_mode) || facts.st_uid != geteuid() || facts.st_mode & (S_IWGRP | S_IWOTH)) return false;
    return !(facts.st_mode & (S_IRWXG | S_IRWXO)) || chmod(path, facts.st_mode & S_IRWXU) == 0;
}

static char *private_folder(const char *root, const char *middle, const char *name) {
    char *path = format_string("%s/%s/%s", root, middle, name);
    bool usable = make_folders(path) && make_private(path) && access(path, W_OK | X_OK) == 0;
    char *absolute = usable ? realpath(path, NULL) : NULL;
    int error = errno;
    free(path);
    errno = error;
    return absolute;
}

static const char *setting(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* Homes are often mounted so that nothing in them can run. */
static char *folder_in_home(const char *root, const char *middle, const char *name) {
    char *path = root ? private_folder(root, middle, name) : NULL;
    struct statvfs disk;
    if (!path || statvfs(path, &disk) != 0 || !(disk.f_flag & ST_NOEXEC)) return path;
    free(path);
    return NULL;
}

static char *spare_folder(const char *name) {
    const char *temporary = setting("TMPDIR");
    char *root = format_string("%s/heddle-%ld", temporary ? temporary : "/tmp", (long)geteuid());
    char *path = make_folders(root) && make_private(root) ? private_folder(root, ".", name) : NULL;
    int error = errno;
    free(root);
    errno = error;
    return path;
}

char *cache_folder(const char *name) {
    if (uses_spare) return spare_folder(name);
    const char *chosen = setting("HEDDLE_CACHE");
    if (chosen) {
        char *path = private_folder(chosen, ".", name);
        return path || (errno != ENOSPC && errno != EDQUOT) ? path : spare_folder(name);
    }
    char *path = folder_in_home(setting("XDG_CACHE_HOME"), "heddle", name);
    if (!path) path = folder_in_home(setting("HOME"), ".cache/heddle", name);
    return path ? path : spare_folder(name);
}

/* As the reason in a message, and not in a line of the user's source that a compiler quotes. */
static bool gives_reason(const char *complaint, const char *reason) {
    for (const char *found = complaint; (found = strstr(found, reason)); found++) {
        const char *newline = memrchr(complaint, '\n', (size_t)(found - complaint));
        const char *line = newline ? newline + 1 : complaint;
        if (!memmem(line, (size_t)(found - line), " | ", strlen(" | "))) return true;
    }
    return false;
}

bool says_no_room(const char *complaint) {
    /* Compilers speak English, but this process may have the user's locale. */
    return gives_reason(complaint, "No space left on device") || gives_reason(complaint, "Disk quota exceeded") ||
           gives_reason(complaint, strerror(ENOSPC)) || gives_reason(complaint, strerror(EDQUOT));
}

bool linker_ran_out_of_room(const char *output) {
    struct stat facts;
    FILE *file = stat(output, &facts) == 0 && S_ISREG(facts.st_mode) ? fopen(output, "re") : NULL;
    if (!file) return false;
    Elf64_Ehdr header; /* the table of sections comes last */
    bool is_short = fread(&header, sizeof header, 1, file) == 1 && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
                    header.e_ident[EI_CLASS] == ELFCLASS64 &&
                    (uint64_t)facts.st_size < header.e_shoff + ((uint64_t)header.e_shnum * header.e_shentsize);
    fclose(file);
    if (is_short) unlink(output);
    errno = ENOSPC;
    return is_short;
}

bool cache_use_spare(void) { return !atomic_exchange(&uses_spare, true); }
