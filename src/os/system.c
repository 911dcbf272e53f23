#include "os/system.h"

#include "base/memory.h"
#include "os/clock.h"
#include "os/folders.h"
#include "os/i18n.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { READ_CHUNK = 16384 };

static void close_keeping_errno(int descriptor) {
    int error = errno;
    close(descriptor);
    errno = error;
}

static bool read_rest(int descriptor, Text *contents) {
    char chunk[READ_CHUNK];
    for (;;) {
        ssize_t got = read(descriptor, chunk, sizeof chunk);
        if (got < 0 && errno == EINTR) continue;
        if (got < 0) return false;
        text_append(contents, chunk, (size_t)got);
        if (got == 0) return true;
    }
}

static bool write_all(int descriptor, const char *bytes, size_t length) {
    while (length) {
        ssize_t put = write(descriptor, bytes, length);
        if (put < 0 && errno == EINTR) continue;
        if (put < 0) return false;
        bytes += put;
        length -= (size_t)put;
    }
    return true;
}

bool file_read(const char *path, Text *contents) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return false;
    bool ok = read_rest(descriptor, contents);
    close_keeping_errno(descriptor);
    return ok;
}

bool file_write_whole(const char *path, const void *bytes, size_t length) {
    /* Not mkstemp: the file should get the permissions that the user's umask asks for. Containers and machines that
     * share a folder can have the same thread ids. */
    unsigned chance = 0;
    if (getrandom(&chance, sizeof chance, GRND_NONBLOCK) < 0) chance = (unsigned)clock_nanoseconds();
    char *draft = format_string("%s.%ld-%x.tmp", path, syscall(SYS_gettid), chance);
    int descriptor = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    bool ok = descriptor >= 0 && write_all(descriptor, bytes, length);
    if (descriptor >= 0 && close(descriptor) != 0) ok = false;
    ok = ok && rename(draft, path) == 0;
    int error = errno;
    if (!ok) unlink(draft);
    free(draft);
    errno = error;
    return ok;
}

/* heddle reads what compilers and linkers say, so they speak English, while its own helpers speak as it does. */
static char **helper_environment(void) {
    VEC(char *) variables = {0};
    VEC_ADD(variables, "LANGUAGE=en");
    VEC_ADD(variables, language_wanted_is_chinese() ? "HEDDLE_LANG=zh" : "HEDDLE_LANG=en");
    for (char **variable = environ; variable && *variable; variable++)
        if (!starts_with(*variable, "LANGUAGE=") && !starts_with(*variable, "HEDDLE_LANG="))
            VEC_ADD(variables, *variable);
    VEC_ADD(variables, NULL);
    return variables.items;
}

Process process_start(const char *const argv[]) {
    /* A file in memory never fills up as a pipe does, so nobody has to read while the child runs. */
    Process process = {.id = -1, .output = memfd_create("heddle-output", MFD_CLOEXEC)};
    if (process.output < 0) {
        process.error = errno;
        return process;
    }
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, process.output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, process.output, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    char **environment = helper_environment();
    process.error = posix_spawnp(&process.id, argv[0], &files, &attributes, (char *const *)argv, environment);
    free((void *)environment);
    if (process.error) process.id = -1;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return process;
}

/* Under `ulimit -v` a compiler fails to load, or aborts, and does not say why. */
static int blame_address_limit(int status, Text *output) {
    struct rlimit limit;
    if (!status || !output || getrlimit(RLIMIT_AS, &limit) || limit.rlim_cur == RLIM_INFINITY) return status;
    static const char *const signs[] = {"failed to map segment", "out of memory", "bad_alloc", "memory exhausted"};
    bool is_starved = status > EXIT_SIGNAL_BASE && status < EXIT_SIGNAL_BASE + NSIG;
    for (size_t i = 0; i < COUNT_OF(signs); i++) is_starved |= strstr(text_string(output), signs[i]) != NULL;
    if (!is_starved) return status;
    text_printf(output, _("heddle: `ulimit -v` is %llu KiB, which may be too little for a compiler\n"),
                (unsigned long long)limit.rlim_cur >> 10);
    return status > EXIT_SIGNAL_BASE ? status : EXIT_CANNOT_RUN;
}

int exit_status_of(int wait_status) {
    return WIFSIGNALED(wait_status) ? EXIT_SIGNAL_BASE + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

int process_wait(Process process, Text *output) {
    int status = 0;
    while (!process.error && waitpid(process.id, &status, 0) < 0)
        if (errno != EINTR) process.error = errno;
    if (process.output >= 0) {
        if (output && lseek(process.output, 0, SEEK_SET) == 0) read_rest(process.output, output);
        close(process.output);
    }
    errno = process.error;
    if (process.error) return -1;
    return blame_address_limit(exit_status_of(status), output);
}

int process_run(const char *const argv[], Text *output) { return process_wait(process_start(argv), output); }

static bool is_program(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && access(path, X_OK) == 0;
}

char *program_path(const char *name) {
    if (strchr(name, '/')) return is_program(name) ? xstrdup(name) : NULL;
    const char *folders = getenv("PATH");
    for (const char *folder = folders ? folders : "/usr/bin:/bin";;) {
        int length = (int)strcspn(folder, ":");
        char *path = length ? format_string("%.*s/%s", length, folder, name) : format_string("./%s", name);
        if (is_program(path)) return path;
        free(path);
        if (!folder[length]) return NULL;
        folder += length + 1;
    }
}

/* The executable or shared library that holds this code. */
static char *own_file(void) {
    static const char anchor = 0;
    Dl_info symbol;
    struct link_map *object = NULL;
    bool in_library = dladdr1(&anchor, &symbol, (void **)&object, RTLD_DL_LINKMAP) && object && object->l_name[0];
    return realpath(in_library ? object->l_name : "/proc/self/exe", NULL);
}

char *install_path(const char *relative) {
    if (relative[0] == '/') return xstrdup(relative);
    char *folder = own_file();
    char *path = NULL;
    for (char *slash; folder && !path && (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        if (ends_with(folder, "/libexec/heddle/toolkit")) continue; /* it only looks like a home */
        if (path_exists("%s/include/heddle", folder))
            path = format_string("%s/%s", folder, relative);
        else if (path_exists("%s/" HOME_IN_PREFIX "/include/heddle", folder)) /* pip puts a copy in the prefix's bin */
            path = format_string("%s/" HOME_IN_PREFIX "/%s", folder, relative);
    }
    free(folder);
    return path ? path : format_string("%s/" HOME_IN_PREFIX "/%s", INSTALL_PREFIX, relative);
}

bool range_is_mapped(uint64_t address, uint64_t size) {
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE), begin = address / page * page;
    return address + size >= address &&
           (msync((void *)(uintptr_t)begin, address + size - begin, MS_ASYNC) == 0 || errno != ENOMEM);
}

bool switch_is_on(const char *name) {
    const char *value = getenv(name);
    return value && strcmp(value, "1") == 0;
}

bool is_same_file(const char *one, const char *other) {
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino &&
           S_ISREG(a.st_mode);
}

void protect_pages(uint64_t address, uint64_t size, int protection) {
    /* Memory that was registered may have been unmapped, which gives the same error. */
    if (mprotect(as_pointer(address), size, protection) && errno == ENOMEM && range_is_mapped(address, size))
        out_of_memory();
}
