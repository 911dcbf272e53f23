#include "os/capacity.h"

#include "base/memory.h"
#include "os/i18n.h"
#include "os/system.h"

#include <ctype.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define NO_NUMBER UINT64_MAX

typedef struct {
    const char *limits[2], *usage;
    const char *caches[2]; /* in memory.stat: what the system would give up */
} GroupFiles;

static const GroupFiles version_1 = {
    {"memory.limit_in_bytes"}, "memory.usage_in_bytes", {"total_inactive_file ", "total_active_file "}};
static const GroupFiles version_2 = {
    {"memory.max", "memory.high"}, "memory.current", {"inactive_file ", "active_file "}};

/* Empty if it cannot be read. The caller frees it. */
static char *contents_of(const char *folder, const char *name) {
    char *path = format_string("%s/%s", folder, name);
    Text text = {0};
    file_read(path, &text);
    free(path);
    return text_take(&text);
}

/* The number on the first line that starts with `key`. */
static uint64_t number_in(const char *folder, const char *name, const char *key) {
    char *text = contents_of(folder, name), *rest = text;
    const char *line = strsep(&rest, "\n");
    while (line && !starts_with(line, key)) line = strsep(&rest, "\n");
    const char *digits = line ? line + strlen(key) + strspn(line + strlen(key), " \t") : "";
    uint64_t number = isdigit((unsigned char)*digits) ? strtoull(digits, NULL, 10) : NO_NUMBER;
    free(text);
    return number;
}

static void apply_group(MemoryBudget *budget, const char *folder, const GroupFiles *files) {
    uint64_t limit = NO_NUMBER;
    for (size_t i = 0; i < COUNT_OF(files->limits) && files->limits[i]; i++) {
        uint64_t found = number_in(folder, files->limits[i], "");
        limit = MIN(limit, found);
    }
    if (limit >= INT64_MAX / 2) return; /* version 1 writes "none" as a vast number */
    uint64_t used = number_in(folder, files->usage, "");
    if (used == NO_NUMBER) used = 0;
    for (size_t i = 0; i < COUNT_OF(files->caches); i++) {
        uint64_t cached = number_in(folder, "memory.stat", files->caches[i]);
        if (cached != NO_NUMBER) used -= MIN(used, cached);
    }
    budget->total = MIN(budget->total, limit);
    budget->available = MIN(budget->available, limit - MIN(limit, used));
}

static bool lists_memory(const char *list) {
    char *wrapped = format_string(",%s,", list);
    bool found = strstr(wrapped, ",memory,");
    free(wrapped);
    return found;
}

/* Each line is ID:CONTROLLERS:PATH, with no controllers in version 2. The caller frees the path, which may be NULL. */
static char *own_group(const char *root, const GroupFiles *version) {
    char *text = contents_of(root, "proc/self/cgroup"), *rest = text, *path = NULL;
    for (char *line; !path && (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        const char *controllers = strsep(&line, ":");
        if (line && (version == &version_2 ? !*controllers : lists_memory(controllers))) path = xstrdup(line);
    }
    free(text);
    return path;
}

/* A mount shows the tree from `top` down, which in a container is the container's own group. */
static void apply_mount(MemoryBudget *budget, const char *root, const char *top, const char *point,
                        const GroupFiles *version) {
    char *group = own_group(root, version);
    if (!group) return;
    size_t skipped = strcmp(top, "/") == 0 ? 0 : strlen(top);
    bool is_below = starts_with(group, top) && (!group[skipped] || group[skipped] == '/') && !strstr(group, "/..");
    char *folder = format_string("%s%s%s/", root, point, is_below ? group + skipped : "");
    for (char *slash; (slash = strrchr(folder + strlen(root) + strlen(point), '/'));) {
        *slash = '\0';
        apply_group(budget, folder, version);
    }
    free(folder);
    free(group);
}

/* Each line is ID PARENT DEVICE TOP POINT ... - TYPE SOURCE OPTIONS. */
static void apply_groups(MemoryBudget *budget, const char *root) {
    char *text = contents_of(root, "proc/self/mountinfo"), *rest = text;
    for (char *line; (line = strsep(&rest, "\n"));) {
        const char *type = strstr(line, " - cgroup");
        if (!type) continue;
        const GroupFiles *version = starts_with(type, " - cgroup2 ") ? &version_2 : &version_1;
        if (version == &version_1 && !lists_memory(strrchr(type, ' ') + 1)) continue;
        const char *fields[5];
        for (size_t i = 0; i < COUNT_OF(fields); i++) fields[i] = strsep(&line, " ");
        if (line) apply_mount(budget, root, fields[3], fields[4], version);
    }
    free(text);
}

MemoryBudget memory_budget(const char *root) {
    uint64_t total = number_in(root, "proc/meminfo", "MemTotal:");
    uint64_t available = number_in(root, "proc/meminfo", "MemAvailable:");
    MemoryBudget budget = {.total = total == NO_NUMBER
                                        ? (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE)
                                        : total << 10};
    budget.available = available == NO_NUMBER ? budget.total : available << 10;
    apply_groups(&budget, root);
    return budget;
}

uint64_t addresses_left(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) || limit.rlim_cur == RLIM_INFINITY) return UINT64_MAX;
    uint64_t used = number_in("", "proc/self/status", "VmSize:");
    return limit.rlim_cur - (used == NO_NUMBER ? 0 : MIN(limit.rlim_cur, used << 10));
}

static bool read_chosen_size(uint64_t *bytes, const char *setting) {
    static const char units[] = "KMGT";
    char *end;
    *bytes = strtoull(setting, &end, 10);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    return isdigit((unsigned char)*setting) && !end[unit != NULL] && *bytes &&
           !__builtin_mul_overflow(*bytes, unit ? 1024ULL << (10 * (unit - units)) : 1, bytes);
}

/* The rest is for the program's own memory and, with checks, for shadows of 1.625 times each buffer. */
bool device_capacity(DeviceCapacity *store, bool is_checked, uint64_t addresses_for_threads, Text *why_not) {
    const char *setting = getenv("HEDDLE_DEVICE_MEMORY");
    if (setting && *setting) {
        if (!read_chosen_size(&store->total, setting))
            text_printf(why_not, _("HEDDLE_DEVICE_MEMORY takes a size such as 512M or 8G, not `%s`"), setting);
        store->usable = store->total;
        return !why_not->length;
    }
    MemoryBudget budget = memory_budget("");
    /* Threads and the gaps between buffers take addresses too. */
    uint64_t addresses = addresses_left();
    addresses -= MIN(addresses / 2, addresses_for_threads);
    uint64_t total = MIN(budget.total, addresses / 4 * 3);
    uint64_t unchecked = MIN(total / 4 * 3, budget.available / 16 * 15);
    store->total = is_checked ? total / 3 : total / 4 * 3;
    store->usable = is_checked ? MIN(store->total, budget.available / 8 * 3) : unchecked;
    store->kept_for_checks = unchecked - store->usable;
    return true;
}
