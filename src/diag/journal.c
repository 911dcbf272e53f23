#include "diag/journal.h"

#include "base/words.h"
#include "diag/members.h"
#include "diag/record.h"
#include "diag/source.h"
#include "os/clock.h"
#include "os/descendants.h"
#include "os/journal_address.h"
#include "os/launcher.h"
#include "os/system.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define JOURNAL_NAME "heddle-journal"

enum { FIRST_DESCRIPTOR = 200, LAUNCH_BUCKETS = 2048, SPARE_COUNTERS = 1 << 20 };

typedef struct {
    RunSettings settings;
    char directory[PATH_MAX]; /* the supervisor's; empty if unknown */
    struct stat error_stream; /* the supervisor's */
    size_t suppressions_bytes;
    atomic_bool work_seen;
    atomic_long backlogs[BACKLOG_COUNT];
    atomic_uint counters_taken;
    atomic_ullong launches_left_out, launch_counts[JOURNAL_MAX_LAUNCHES];
    atomic_size_t spares_taken;
    uint64_t spares[]; /* they take no memory until they are used */
} Header;

typedef struct {
    const char *kernel, *file;
    Dim3 grid, block;
    uint32_t line, counter;
} LaunchKey;

static struct {
    JournalAddress address;
    atomic_long backlogs[BACKLOG_COUNT]; /* this process's part of the header's */
    atomic_bool is_settled;
    Header *header;  /* NULL: not attached */
    char *directory; /* where the program started, if that is not the supervisor's */
    LaunchKey launches[LAUNCH_BUCKETS];
} own;

static size_t spare_count(const RunSettings *settings) {
    return settings->wants_page || settings->wants_profile ? SPARE_COUNTERS : 0;
}

static size_t header_bytes(const RunSettings *settings) {
    return sizeof(Header) + spare_count(settings) * sizeof(uint64_t);
}

int journal_create(const RunSettings *settings, const json_t *suppressions) {
    int journal = memfd_create(JOURNAL_NAME, 0);
    if (journal < 0) return -1;
    int moved = fcntl(journal, F_DUPFD, FIRST_DESCRIPTOR); /* out of the way of the program's own */
    if (moved >= 0) {
        close(journal);
        journal = moved;
    }
    char *line = json_dumps(suppressions, JSON_COMPACT);
    if (!line) out_of_memory();
    size_t length = strlen(line);
    line[length++] = '\n';
    Header header = {.settings = *settings, .suppressions_bytes = length};
    if (!getcwd(header.directory, sizeof header.directory)) header.directory[0] = '\0';
    fstat(STDERR_FILENO, &header.error_stream);
    if (own.header) header.error_stream = own.header->error_stream; /* the outer run shows what did not get there */
    struct stat about;
    errno = EFBIG; /* after a short write */
    bool is_ready = write(journal, &header, sizeof header) == sizeof header &&
                    ftruncate(journal, (off_t)header_bytes(settings)) == 0 && fcntl(journal, F_SETFL, O_APPEND) == 0 &&
                    write(journal, line, length) == (ssize_t)length && fstat(journal, &about) == 0;
    free(line);
    if (!is_ready) {
        close(journal);
        return -1;
    }
    char *address = format_string("%d:%llu:%d", journal, (unsigned long long)about.st_ino, getpid());
    setenv(JOURNAL_VARIABLE, address, 1);
    free(address);
    return journal;
}

static void read_counters(const Header *header, json_t *entry) {
    json_int_t first;
    json_int_t count;
    size_t spares = spare_count(&header->settings);
    if (json_unpack(entry, "{s[II]}", "counters", &first, &count) < 0) return;
    json_t *values = json_array();
    for (size_t i = (size_t)first; i < spares && i - (size_t)first < (size_t)count; i++)
        json_array_append_new(values, json_integer((json_int_t)header->spares[i]));
    json_object_set_new(entry, "counters", values);
}

static void file_entry(json_t *topics, const Header *header, const char *line, size_t length) {
    json_t *pair = json_loadb(line, length, 0, NULL);
    const char *topic;
    json_t *entry;
    if (json_unpack(pair, "[so]", &topic, &entry) == 0) {
        read_counters(header, entry);
        if (!json_object_get(topics, topic)) json_object_set_new(topics, topic, json_array());
        json_array_append(json_object_get(topics, topic), entry);
    }
    json_decref(pair);
}

json_t *journal_read(int journal) {
    json_t *topics = json_pack("{s[]s[]}", "finding", "launch");
    struct stat about;
    if (fstat(journal, &about) < 0 || (size_t)about.st_size < sizeof(Header)) return topics;
    size_t size = (size_t)about.st_size;
    Header *header = mmap(NULL, size, PROT_READ, MAP_SHARED, journal, 0);
    if (header == MAP_FAILED) return topics;
    const char *end = (const char *)header + size;
    const char *lines = (const char *)header + MIN(header_bytes(&header->settings), size);
    for (const char *line = lines, *stop; (stop = memchr(line, '\n', (size_t)(end - line))); line = stop + 1)
        file_entry(topics, header, line, (size_t)(stop - line));

    const json_t *launches = json_object_get(topics, "launch");
    for (size_t i = 0; i < json_array_size(launches); i++) {
        json_t *count = json_object_get(json_array_get(launches, i), "count");
        size_t counter = (size_t)json_integer_value(count);
        if (counter < JOURNAL_MAX_LAUNCHES) json_integer_set(count, (json_int_t)header->launch_counts[counter]);
    }
    json_object_set_new(topics, "launches_left_out", json_integer((json_int_t)header->launches_left_out));
    json_object_update_new(topics, json_pack("{sisIsI}", "work_seen", (int)header->work_seen, "queued",
                                             (json_int_t)header->backlogs[BACKLOG_QUEUED], "allocated",
                                             (json_int_t)header->backlogs[BACKLOG_ALLOCATED]));
    munmap(header, size);
    return topics;
}

/* With `adds_counts`, entries that differ only in `count` are repeats too. */
static void merge_topic(json_t *topics, const char *topic, bool adds_counts) {
    json_t *entries = json_object_get(topics, topic), *merged = json_array(), *seen = json_object(), *entry;
    size_t index;
    json_array_foreach(entries, index, entry) {
        json_t *identity = json_copy(entry);
        if (adds_counts) json_object_del(identity, "count");
        char *key = json_dumps(identity, JSON_COMPACT | JSON_ENCODE_ANY);
        if (!key) out_of_memory();
        json_t *first = json_object_get(seen, key), *count = json_object_get(first, "count");
        if (!first) {
            json_object_set(seen, key, entry);
            json_array_append(merged, entry);
        } else if (adds_counts) {
            json_integer_set(count, json_integer_value(count) + json_integer_value(json_object_get(entry, "count")));
        }
        free(key);
        json_decref(identity);
    }
    json_object_set_new(topics, topic, merged);
    json_decref(seen);
}

void journal_merge_repeats(json_t *topics) {
    merge_topic(topics, "finding", false);
    merge_topic(topics, "suppressed", false);
    merge_topic(topics, "unchecked", false);
    merge_topic(topics, "unshown", false);
    merge_topic(topics, "inbox", false);
    merge_topic(topics, "loaded", false);
    merge_topic(topics, "launch", true);
}

static bool is_journal(const struct stat *about) {
    return about->st_ino == own.address.inode && (size_t)about->st_size >= sizeof(Header);
}

/* A program may close the descriptor, and a file of its own may then get the same number; Python closes it before it
 * starts a program. The supervisor's is still open. Returns a descriptor for give_back, or -1. Needs no memory. */
static int borrow(void) {
    struct stat about;
    if (fstat(own.address.descriptor, &about) == 0 && is_journal(&about)) return own.address.descriptor;
    return journal_address_open(&own.address);
}

static void give_back(int descriptor) {
    if (descriptor >= 0 && descriptor != own.address.descriptor) close(descriptor);
}

static void append_line(const char *line, size_t length) {
    int descriptor = own.header ? borrow() : -1;
    ssize_t written = descriptor < 0 ? 0 : write(descriptor, line, length);
    (void)written; /* it is memory; the finding is on the terminal regardless */
    give_back(descriptor);
}

/* Tools such as tox and `env -i` clear the environment, and the run must still see their programs. Where runs are
 * nested, the inner one has the higher descriptor. */
static bool find_in_ancestors(JournalAddress *address) {
    *address = (JournalAddress){0};
    for (pid_t id = getppid(); id > 0 && !address->supervisor; id = parent_of(id)) {
        for (int descriptor = FIRST_DESCRIPTOR;; descriptor++) {
            char path[sizeof "/proc/-2147483648/fd/-2147483648"], target[sizeof "/memfd:" JOURNAL_NAME] = "";
            struct stat about;
            snprintf(path, sizeof path, "/proc/%d/fd/%d", id, descriptor);
            if (readlink(path, target, sizeof target - 1) < 0 || stat(path, &about) != 0) break;
            if (strcmp(target, "/memfd:" JOURNAL_NAME) == 0) *address = (JournalAddress){descriptor, about.st_ino, id};
        }
    }
    return address->supervisor;
}

bool journal_attach(RunSettings *settings) {
    if (!journal_address_find(&own.address) && !find_in_ancestors(&own.address)) return false;
    RunSettings found;
    int descriptor = borrow();
    Header *header = pread(descriptor, &found, sizeof found, 0) == sizeof found
                         ? mmap(NULL, header_bytes(&found), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
                         : MAP_FAILED;
    give_back(descriptor);
    if (header == MAP_FAILED) return false;
    own.header = header;
    char here[PATH_MAX];
    if (*header->directory && getcwd(here, sizeof here) && strcmp(here, header->directory) != 0)
        own.directory = xstrdup(here);
    *settings = found;
    return true;
}

bool journal_is_attached(void) { return own.header; }

const RunSettings *journal_settings(void) {
    static const RunSettings none;
    return own.header ? &own.header->settings : &none;
}

json_t *journal_suppressions(void) {
    if (!own.header) return NULL;
    int descriptor = borrow();
    char *line = xcalloc(own.header->suppressions_bytes, 1);
    ssize_t length =
        pread(descriptor, line, own.header->suppressions_bytes, (off_t)header_bytes(&own.header->settings));
    give_back(descriptor);
    json_t *suppressions = length > 0 ? json_loadb(line, (size_t)length, 0, NULL) : NULL;
    free(line);
    return suppressions;
}

char *journal_file_name(const char *file) {
    const char *shown = source_shown_name(file);
    if (!own.directory) return xstrdup(shown);
    char *path = *shown == '/' ? xstrdup(shown) : format_string("%s/%s", own.directory, shown);
    size_t length = strlen(own.header->directory);
    if (starts_with(path, own.header->directory) && path[length] == '/')
        memmove(path, path + length + 1, strlen(path + length));
    return path;
}

void journal_add(const char *topic, json_t *entry) {
    json_t *pair = json_pack("[so]", topic, entry);
    char *line = own.header ? json_dumps(pair, JSON_COMPACT) : NULL;
    if (line) {
        size_t length = strlen(line);
        line[length] = '\n';
        append_line(line, length + 1);
    }
    free(line);
    json_decref(pair);
}

void journal_note_cannot_run(void) {
    static const char line[] = "[\"cannot-run\",true]\n";
    append_line(line, sizeof line - 1);
}

static bool is_supervisors_stream(const struct stat *about) {
    return about->st_dev == own.header->error_stream.st_dev && about->st_ino == own.header->error_stream.st_ino;
}

static bool stat_descriptor(const char *process, int descriptor, struct stat *about) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/fd/%d", process, descriptor);
    return stat(path, about) == 0;
}

/* Whether cat or tee reads the pipe, and writes where the supervisor would. Any other reader may drop what it gets. */
static bool is_copied_to_user(const struct stat *pipe) {
    glob_t processes = {0};
    glob("/proc/[0-9]*", GLOB_NOSORT, NULL, &processes);
    bool found = false;
    for (size_t i = 0; i < processes.gl_pathc && !found; i++) {
        struct stat in, out;
        const char *process = processes.gl_pathv[i];
        if (!stat_descriptor(process, STDIN_FILENO, &in) || in.st_dev != pipe->st_dev || in.st_ino != pipe->st_ino)
            continue;
        char *path = format_string("%s/comm", process);
        Text name = {0};
        found = file_read(path, &name) && word_is_among(name.data, "cat\n tee\n") &&
                stat_descriptor(process, STDOUT_FILENO, &out) && is_supervisors_stream(&out);
        text_free(&name);
        free(path);
    }
    globfree(&processes);
    return found;
}

/* A quick program can have a finding before the shell has started the pipe's reader. */
static void await_pipeline(void) {
    enum { LONGEST_NANOSECONDS = 250000000, POLL_MICROSECONDS = 1000 };
    static atomic_bool has_waited;
    uint64_t deadline = clock_nanoseconds() + LONGEST_NANOSECONDS;
    while (!has_waited && parent_may_be_forking() && clock_nanoseconds() < deadline) usleep(POLL_MICROSECONDS);
    has_waited = true;
}

static bool error_stream_reaches_user(void) {
    struct stat stream, parents;
    if (fstat(STDERR_FILENO, &stream) != 0) return false;
    if (is_supervisors_stream(&stream)) return true;
    if (!S_ISFIFO(stream.st_mode)) return false;
    /* mpirun gives each rank a pipe, and passes on what it reads there. */
    char parent[sizeof "/proc/-2147483648"];
    snprintf(parent, sizeof parent, "/proc/%d", getppid());
    bool is_rank = launcher_rank().number >= 0 && getppid() != own.address.supervisor;
    if (is_rank && stat_descriptor(parent, STDERR_FILENO, &parents) && is_supervisors_stream(&parents)) return true;
    await_pipeline();
    return is_copied_to_user(&stream);
}

bool journal_stream_is_diverted(void) { return own.header && !error_stream_reaches_user(); }

void journal_note_work(void) {
    if (own.header && !own.header->work_seen) own.header->work_seen = true;
}

void journal_change_backlog(Backlog backlog, int change) {
    if (!own.header || !own.header->settings.checks || own.is_settled) return;
    own.backlogs[backlog] += change;
    own.header->backlogs[backlog] += change;
}

void journal_clear_backlogs(void) {
    if (!own.header || atomic_exchange(&own.is_settled, true)) return;
    for (Backlog backlog = 0; backlog < BACKLOG_COUNT; backlog++)
        own.header->backlogs[backlog] -= own.backlogs[backlog];
}

uint64_t *journal_add_counted(const char *topic, json_t *entry, size_t count) {
    size_t first = own.header ? atomic_fetch_add(&own.header->spares_taken, count) : 0;
    if (!own.header || first + count > spare_count(&own.header->settings)) {
        json_decref(entry);
        return NULL;
    }
    json_object_set_new(entry, "counters", json_pack("[II]", (json_int_t)first, (json_int_t)count));
    journal_add(topic, entry);
    return &own.header->spares[first];
}

/* JOURNAL_MAX_LAUNCHES or more: there is none left. */
static uint32_t take_launch_counter(void) {
    uint32_t counter = own.header->counters_taken;
    return counter < JOURNAL_MAX_LAUNCHES ? own.header->counters_taken++ : counter;
}

static bool same_launch(const LaunchKey *a, const LaunchKey *b) {
    return a->kernel == b->kernel && a->file == b->file && a->line == b->line &&
           memcmp(&a->grid, &b->grid, sizeof a->grid) == 0 && memcmp(&a->block, &b->block, sizeof a->block) == 0;
}

void journal_count_launch(const char *kernel, Dim3 grid, Dim3 block, SrcLoc at) {
    if (!own.header) return;
    LaunchKey key = {.kernel = kernel, .file = at.file, .grid = grid, .block = block, .line = at.line};
    uint64_t hash =
        ((uintptr_t)kernel + (dim3_volume(grid) * 1021) + (dim3_volume(block) * 31) + at.line) * 0x9E3779B97F4A7C15ULL;
    size_t bucket = (hash >> 32) % LAUNCH_BUCKETS;
    while (own.launches[bucket].kernel && !same_launch(&own.launches[bucket], &key))
        bucket = (bucket + 1) % LAUNCH_BUCKETS;
    if (!own.launches[bucket].kernel) {
        key.counter = take_launch_counter();
        if (key.counter >= JOURNAL_MAX_LAUNCHES) {
            own.header->launches_left_out++;
            return;
        }
        own.launches[bucket] = key;
        json_t *entry =
            json_pack("{sososo}", "kernel", json_text(kernel), "grid", json_dim3(grid), "block", json_dim3(block));
        json_set_place(entry, at);
        json_object_set_new(entry, "count", json_integer(key.counter)); /* journal_read looks it up */
        journal_add("launch", entry);
    }
    own.header->launch_counts[own.launches[bucket].counter]++;
}

/* The outer run may have started in another folder. */
static void rename_files(json_t *value) {
    const char *file = json_string_value(json_object_get(value, "file")), *key;
    if (file && *file) {
        char *name = journal_file_name(file);
        json_object_set_new(value, "file", json_text(name));
        free(name);
    }
    json_t *member;
    json_object_foreach(value, key, member) rename_files(member);
    FOR_EACH_ENTRY (entry, value) rename_files(entry);
}

static void pass_on_launch(json_t *entry) {
    uint64_t count = (uint64_t)member_number(entry, "count");
    uint32_t counter = take_launch_counter();
    if (counter >= JOURNAL_MAX_LAUNCHES) {
        own.header->launches_left_out += count;
        json_decref(entry);
        return;
    }
    own.header->launch_counts[counter] = count;
    json_object_set_new(entry, "count", json_integer(counter));
    journal_add("launch", entry);
}

static void pass_on_entry(const char *topic, const json_t *original) {
    const json_t *values = json_object_get(original, "counters");
    json_t *entry = json_deep_copy(original);
    rename_files(entry);
    if (strcmp(topic, "launch") == 0) {
        pass_on_launch(entry);
    } else if (values) {
        uint64_t *counters = journal_add_counted(topic, entry, json_array_size(values));
        for (size_t i = 0; counters && i < json_array_size(values); i++)
            counters[i] = (uint64_t)json_integer_value(json_array_get(values, i));
    } else {
        journal_add(topic, entry);
    }
}

void journal_pass_on(json_t *topics) {
    const char *topic;
    json_t *entries;
    json_object_foreach(topics, topic, entries) FOR_EACH_ENTRY (entry, entries) pass_on_entry(topic, entry);
    if (member_number(topics, "work_seen")) journal_note_work();
    own.header->launches_left_out += (uint64_t)member_number(topics, "launches_left_out");
    own.header->backlogs[BACKLOG_QUEUED] += member_number(topics, "queued");
    own.header->backlogs[BACKLOG_ALLOCATED] += member_number(topics, "allocated");
}
