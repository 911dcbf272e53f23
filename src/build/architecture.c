#include "build/architecture.h"

#include "build/jobs.h"
#include "os/user_files.h"

#include <ctype.h>
#include <string.h>

/* Reads the user's lines of a preprocessor's output. */
typedef struct {
    Text output;
    char *rest;
    const char *file, *text; /* `text` is NULL at the end */
    long line;
    bool is_users;
} Reader;

static bool can_be_presented(long number) { return number == 86 || number == 87 || number == 89 || number == 90; }

static Architecture latest_named(const Request *request, bool must_be_presented) {
    Architecture latest = {.number = DEFAULT_ARCHITECTURE};
    for (size_t i = 0; i < request->targets.count; i++) {
        for (char *at = request->targets.items[i]; (at = strchr(at, '_'));) {
            long number = strtol(at + 1, &at, 10);
            if (must_be_presented && !can_be_presented(number)) continue;
            if (number > latest.number) latest = (Architecture){.number = number};
            if (number == latest.number && number >= 90 && *at == 'a') latest.is_specific = true;
        }
    }
    return latest;
}

Architecture cpu_architecture(const Request *request) { return latest_named(request, true); }

Architecture later_architecture(const Request *request) {
    Architecture latest = latest_named(request, false);
    return latest.number > cpu_architecture(request).number ? latest : (Architecture){0};
}

static void next_line(Reader *reader) {
    for (char *line; (reader->text = line = strsep(&reader->rest, "\n"));) {
        char *open = starts_with(line, "# ") && isdigit((unsigned char)line[2]) ? strchr(line, '"') : NULL;
        reader->line++;
        if (open) {
            *strrchr(line, '"') = '\0';
            reader->line = strtol(line + 2, NULL, 10) - 1;
            reader->file = open + 1;
            reader->is_users = *reader->file != '<' && path_is_users(reader->file);
        } else if (reader->is_users && line[strspn(line, " \t")]) {
            return;
        }
    }
}

static Process start_preprocessing(const Words *start, const Input *input, Architecture wanted, const char *output) {
    Words command = {0};
    words_add_all(&command, start);
    WORDS_ADD(&command, "--cuda-device-only", "-E", "-w", "-U__CUDA_ARCH__", "-U__CUDA_ARCH_FEAT_SM90_ALL",
              "-U__CUDA_ARCH_SPECIFIC__");
    words_printf(&command, "-D__CUDA_ARCH__=%ld0", wanted.number);
    if (wanted.is_specific) {
        words_printf(&command, "-D__CUDA_ARCH_FEAT_SM%ld_ALL", wanted.number);
        words_printf(&command, "-D__CUDA_ARCH_SPECIFIC__=%ld0", wanted.number);
    }
    WORDS_ADD(&command, input->path, "-o", output);
    return job_start(&command);
}

char *first_line_left_out(Build *build, const Words *command, const Input *input, Architecture wanted) {
    const char *paths[] = {build_file(build, ".ii"), build_file(build, ".ii")};
    Process jobs[] = {start_preprocessing(command, input, cpu_architecture(build->request), paths[0]),
                      start_preprocessing(command, input, wanted, paths[1])};
    Reader readers[2] = {0}, *own = &readers[0], *later = &readers[1];
    bool failed[2];
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        failed[i] = job_wait(jobs[i], NULL) != 0 || !file_read(paths[i], &readers[i].output);
        readers[i].rest = readers[i].output.data;
    }
    do {
        next_line(own);
        next_line(later);
    } while (own->text && later->text && strcmp(own->text, later->text) == 0);
    const Reader *first = later->text ? later : own;
    char *place = NULL;
    if (failed[1] && !failed[0]) /* it may include a header that heddle lacks */
        place = xstrdup(input->path);
    else if (first->text && !failed[0])
        place = format_string("%s:%ld", first->file, first->line);
    for (size_t i = 0; i < COUNT_OF(readers); i++) text_free(&readers[i].output);
    return place;
}
