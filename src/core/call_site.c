#include "core/call_site.h"

#include "base/memory.h"
#include "core/python_stack.h"
#include "diag/source.h"
#include "diag/suppression.h"
#include "os/user_files.h"

#include <backtrace.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <search.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <unwind.h>

enum { DEEPEST_FRAME = 64 };

typedef struct {
    uintptr_t pc;
    SrcLoc at;              /* no file: not the user's code */
    VEC(SrcLoc) inlined_at; /* the user's lines that it was inlined into, innermost first */
    const char *function;   /* of a shared library */
    const char *calls;      /* the API function whose column is in `at` */
    FrameVariables variables;
    bool has_variables, is_interpreters, is_frameworks;
    bool is_in_stub; /* nvcc's for a kernel. It is called from a function that has the kernel's own lines */
} Frame;

/* The program, or a library. One that is unloaded may come back, or another take its place. */
typedef struct {
    uintptr_t base;
    const char *path; /* interned; empty for the program */
    struct timespec modified;
    struct backtrace_state *debug_info;
    DwarfFile *dwarf;
    bool has_dwarf;
} LoadedFile;

static struct {
    pthread_mutex_t lock;
    VEC(LoadedFile) objects;
    unsigned long long unloads; /* that the frames allow for */
    VEC(const Frame *) calls;
    void *frames, *files; /* tsearch trees */
} known = {.lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP};

static _Thread_local const LoadedFile *being_read;

static int compare_frames(const void *a, const void *b) {
    uintptr_t first = ((const Frame *)a)->pc;
    uintptr_t second = ((const Frame *)b)->pc;
    return (first > second) - (first < second);
}

static int compare_names(const void *a, const void *b) { return strcmp(a, b); }

static const char *intern(const char *file, bool is_source) {
    char *const *found = (char *const *)tfind(file, &known.files, compare_names);
    if (!found && is_source) suppression_note_source(file);
    if (!found) found = (char *const *)tsearch(xstrdup(file), &known.files, compare_names);
    if (!found) out_of_memory();
    return *found;
}

/* Called for each inlined function at a pc, innermost first. */
static int take_users_line(void *found, uintptr_t pc, const char *file, int line, const char *function) {
    (void)pc;
    Frame *frame = found;
    const char *stub = function ? strstr(function, "__device_stub__") : NULL;
    if (stub) frame->is_in_stub = starts_with(stub, "__device_stub__Z");
    if (!file || line <= 0 || !path_is_users(file) || stub) return 0;
    if (frame->is_in_stub) {
        frame->is_in_stub = false;
        return 0;
    }
    SrcLoc at = {.file = intern(file, true), .line = (uint32_t)line};
    if (frame->at.file)
        VEC_ADD(frame->inlined_at, at);
    else
        frame->at = at;
    return 0;
}

/* Code without debug information has no lines, and that is no error. */
static void note_error(void *data, const char *message, int number) {
    (void)data;
    (void)message;
    if (number == ENOMEM) out_of_memory();
}

static bool is_system_library(const char *path) {
    static const char *const names[] = {"/libc.so",     "/libm.so",    "/ld-linux",     "/libstdc++.so", "/libgcc_s.so",
                                        "/libheddle",   "/libcublas",  "/libcurand",    "/libcufft",     "/libcusparse",
                                        "/libcusolver", "/libcuda.so", "/libcudart",    "/libamdhip64",  "/libhipblas",
                                        "/libhiprand",  "/libhipfft",  "/libhipsparse", "/libhipsolver", "/libnccl.so",
                                        "san.so",       "linux-vdso"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strstr(path, names[i])) return true;
    return false;
}

typedef struct {
    ObjectVisitor *visit;
    void *data;
} ObjectWalk;

/* libbacktrace takes an object without a name to be the file that it was given. */
static int visit_if_wanted(struct dl_phdr_info *object, size_t size, void *state) {
    const ObjectWalk *walk = state;
    if (!being_read) return is_system_library(object->dlpi_name) ? 0 : walk->visit(object, size, walk->data);
    if (object->dlpi_addr != being_read->base || strcmp(object->dlpi_name, being_read->path) != 0) return 0;
    struct dl_phdr_info nameless = *object;
    nameless.dlpi_name = "";
    return walk->visit(&nameless, size, walk->data);
}

/* The linker sends libbacktrace here, or it would read all that is loaded at first, and nothing that comes later. */
int walk_users_objects(ObjectVisitor *visitor, void *data) __asm__("__wrap_dl_iterate_phdr");
int walk_users_objects(ObjectVisitor *visitor, void *data) {
    return walk_all_objects(visit_if_wanted, &(ObjectWalk){visitor, data});
}

static LoadedFile *object_for(const struct link_map *loaded) {
    LoadedFile wanted = {.base = loaded->l_addr, .path = intern(loaded->l_name, false)};
    struct stat file;
    if (*wanted.path && stat(wanted.path, &file) == 0) wanted.modified = file.st_mtim;
    FOR_EACH (object, known.objects)
        if (object->base == wanted.base && object->path == wanted.path &&
            !memcmp(&object->modified, &wanted.modified, sizeof wanted.modified))
            return object;
    if (*wanted.path && !wanted.modified.tv_sec && access(wanted.path, R_OK)) return NULL;
    wanted.debug_info = backtrace_create_state(*wanted.path ? wanted.path : NULL, 0, note_error, NULL);
    return wanted.debug_info ? VEC_PUSH(known.objects, wanted) : NULL;
}

typedef struct {
    uintptr_t address;
    struct link_map found;
} FileSearch;

/* dladdr would search the file's symbols too, which is slow. */
static int match_object(struct dl_phdr_info *object, size_t size, void *state) {
    (void)size;
    FileSearch *search = state;
    for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
        if (segment->p_type != PT_LOAD || search->address - object->dlpi_addr - segment->p_vaddr >= segment->p_memsz)
            continue;
        search->found = (struct link_map){.l_addr = object->dlpi_addr, .l_name = (char *)object->dlpi_name};
        return 1;
    }
    return 0;
}

const char *object_path_at(uintptr_t address) {
    FileSearch search = {.address = address};
    return walk_all_objects(match_object, &search) ? search.found.l_name : NULL;
}

static bool holds_interpreter(const struct link_map *loaded) {
    FileSearch search = {.address = python_interpreter()};
    return search.address && walk_all_objects(match_object, &search) && search.found.l_name == loaded->l_name;
}

static Frame *describe(uintptr_t pc, bool calls_stub) {
    Frame *const *found = (Frame *const *)tfind(&(Frame){.pc = pc}, &known.frames, compare_frames);
    if (found) return *found;
    Frame *frame = xcalloc(1, sizeof *frame);
    *frame = (Frame){.pc = pc, .is_in_stub = calls_stub};
    Dl_info symbol;
    FileSearch search = {.address = pc};
    const struct link_map *loaded = walk_all_objects(match_object, &search) ? &search.found : NULL;
    frame->is_interpreters = loaded && holds_interpreter(loaded);
    if (loaded && is_system_library(loaded->l_name))
        frame->function = dladdr(as_pointer(pc), &symbol) ? symbol.dli_sname : NULL;
    else if (loaded && python_owns(loaded->l_name)) /* cuda.bindings only passes the user's calls on */
        frame->is_frameworks = strstr(loaded->l_name, "-packages/") && !strstr(loaded->l_name, "/cuda/bindings/");
    else if (loaded && !(frame->is_interpreters && python_is_running()) && (being_read = object_for(loaded)))
        backtrace_pcinfo(being_read->debug_info, pc, take_users_line, note_error, frame);
    being_read = NULL;
    if (!tsearch(frame, &known.frames, compare_frames)) out_of_memory();
    return frame;
}

static void free_frame(void *frame) {
    VEC_FREE(((Frame *)frame)->inlined_at);
    VEC_FREE(((Frame *)frame)->variables);
    free(frame);
}

static int count_unloads(struct dl_phdr_info *object, size_t size, void *count) {
    (void)size;
    *(unsigned long long *)count = object->dlpi_subs;
    return 1;
}

/* The lock is refused to a signal handler that interrupted a walk. */
static bool begin_walk(void) {
    if (pthread_mutex_lock(&known.lock) != 0) return false;
    unsigned long long unloads = 0;
    walk_all_objects(count_unloads, &unloads);
    if (unloads == known.unloads) return true;
    tdestroy(known.frames, free_frame);
    known.frames = NULL;
    known.calls.count = 0;
    known.unloads = unloads;
    return true;
}

typedef struct {
    Frame *users;
    const char *callee;
    unsigned depth;
    bool leaves_allocator, by_framework, is_in_stub;
    SrcLoc mark, caller;
} Walk;

/* Takes the user's lines in turn, and says whether this one lies outside the allocator. */
static bool reach_line(Walk *walk, SrcLoc at) {
    bool is_mark = !walk->mark.file;
    if (is_mark) walk->mark = at;
    const char *ending = strrchr(at.file, '.');
    bool is_same_header = at.file == walk->mark.file && ending && strchr(ending, 'h');
    walk->caller = at;
    return !is_mark && !is_same_header;
}

static bool leave_allocator(Walk *walk, const Frame *frame) {
    if (reach_line(walk, frame->at)) return true;
    FOR_EACH (at, frame->inlined_at)
        if (reach_line(walk, *at)) return true;
    return false;
}

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *state) {
    Walk *walk = state;
    int is_exact = 0; /* a return address is that of the next instruction; a fault's is not */
    uintptr_t pc = _Unwind_GetIPInfo(context, &is_exact);
    if (!pc || ++walk->depth > DEEPEST_FRAME) return _URC_END_OF_STACK;
    Frame *frame = describe(pc - !is_exact, walk->is_in_stub);
    walk->is_in_stub = frame->is_in_stub;
    if (frame->is_interpreters && python_is_running()) return _URC_END_OF_STACK;
    walk->by_framework |= frame->is_frameworks;
    if (frame->at.file && (!walk->leaves_allocator || leave_allocator(walk, frame))) {
        walk->users = frame;
        return _URC_END_OF_STACK;
    }
    if (frame->function || is_exact) walk->callee = frame->function;
    return _URC_NO_REASON;
}

static void place_call(Frame *frame, const char *function) {
    unsigned earlier = 0;
    FOR_EACH (call, known.calls)
        earlier +=
            (*call)->calls == function && (*call)->at.file == frame->at.file && (*call)->at.line == frame->at.line;
    frame->calls = function;
    frame->at.column = source_call_column(frame->at, function, earlier);
    VEC_ADD(known.calls, frame);
}

static SrcLoc line_of_python(bool *by_framework) {
    if (!python_is_running()) return (SrcLoc){0};
    PythonLine found;
    return python_users_line(&found, by_framework) ? (SrcLoc){intern(found.file, true), found.line, 0} : (SrcLoc){0};
}

static SrcLoc locate(Walk *walk, const char *function) {
    if (!begin_walk()) return (SrcLoc){0};
    _Unwind_Backtrace(visit, walk);
    if (walk->users && function && !walk->users->calls) place_call(walk->users, function);
    SrcLoc at = walk->users ? walk->users->at : line_of_python(&walk->by_framework);
    pthread_mutex_unlock(&known.lock);
    return at;
}

SrcLoc caller_location(void) { return locate(&(Walk){0}, NULL); }

SrcLoc call_location(const char *function, bool *by_framework) {
    Walk walk = {0};
    SrcLoc at = locate(&walk, function);
    if (by_framework) *by_framework = walk.by_framework;
    return at;
}

SrcLoc python_location(void) {
    if (!python_is_running() || !begin_walk()) return (SrcLoc){0};
    SrcLoc at = line_of_python(&(bool){false});
    pthread_mutex_unlock(&known.lock);
    return at;
}

SrcLoc allocators_caller_location(void) {
    Walk walk = {.leaves_allocator = true};
    SrcLoc at = locate(&walk, NULL);
    return walk.users || !at.file ? walk.caller : at;
}

SrcLoc caller_location_and_callee(const char **callee) {
    Walk walk = {0};
    SrcLoc at = locate(&walk, NULL);
    *callee = walk.callee;
    return at;
}

SrcLoc code_location(uintptr_t pc) {
    if (!begin_walk()) return (SrcLoc){0};
    SrcLoc at = describe(pc, false)->at;
    pthread_mutex_unlock(&known.lock);
    return at;
}

static LoadedFile *users_file_at(uintptr_t address) {
    FileSearch search = {.address = address};
    bool is_users = walk_all_objects(match_object, &search) && !is_system_library(search.found.l_name);
    return is_users ? object_for(&search.found) : NULL;
}

typedef VEC(SrcLoc) Lines;

static int take_line(void *lines, uintptr_t pc, const char *file, int line, const char *function) {
    (void)pc;
    (void)function;
    VEC_ADD(*(Lines *)lines, file && line > 0 ? (SrcLoc){intern(file, true), (uint32_t)line, 0} : (SrcLoc){0});
    return 0;
}

SrcLoc inlined_location(uintptr_t pc, unsigned depth) {
    if (!begin_walk()) return (SrcLoc){0};
    Lines lines = {0};
    if ((being_read = users_file_at(pc))) backtrace_pcinfo(being_read->debug_info, pc, take_line, note_error, &lines);
    being_read = NULL;
    pthread_mutex_unlock(&known.lock);
    SrcLoc at = depth < lines.count ? lines.items[lines.count - 1 - depth] : (SrcLoc){0};
    VEC_FREE(lines);
    return at;
}

FrameVariables variables_in_frame(uintptr_t pc) {
    if (!begin_walk()) return (FrameVariables){0};
    Frame *frame = describe(pc, false);
    LoadedFile *file = frame->has_variables || !frame->at.file ? NULL : users_file_at(pc);
    if (file && !file->has_dwarf) file->dwarf = dwarf_open(*file->path ? file->path : "/proc/self/exe");
    if (file) frame->variables = frame_variables_at(file->dwarf, pc - file->base);
    if (file) file->has_dwarf = frame->has_variables = true;
    FrameVariables variables = frame->variables;
    pthread_mutex_unlock(&known.lock);
    return variables;
}

typedef struct {
    const char *name;
    uint64_t base, size;
} Symbol;

static void take_symbol(void *symbol, uintptr_t address, const char *name, uintptr_t base, uintptr_t size) {
    (void)address;
    *(Symbol *)symbol = (Symbol){name, base, size};
}

const char *static_variable_at(uint64_t address, uint64_t *base, uint64_t *size) {
    if (!begin_walk()) return NULL;
    Symbol symbol = {0};
    if ((being_read = users_file_at(address)))
        backtrace_syminfo(being_read->debug_info, address, take_symbol, note_error, &symbol);
    being_read = NULL;
    pthread_mutex_unlock(&known.lock);
    *base = symbol.base;
    *size = symbol.size;
    return symbol.name;
}

void call_sites_freeze(void) { pthread_mutex_lock(&known.lock); }

/* The lock knows its holder by an id that the child does not have. */
void call_sites_thaw(bool in_child) {
    if (in_child)
        known.lock = (pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    else
        pthread_mutex_unlock(&known.lock);
}
