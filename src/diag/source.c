#include "diag/source.h"

#include "base/unicode.h"
#include "os/source_text.h"

#include <ctype.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_NAME = 48, LINES_IN_A_CALL = 4 };

static char *start_directory;

void source_remember_directory(void) {
    if (!start_directory) start_directory = realpath(".", NULL);
}

const char *source_shown_name(const char *file) {
    if (start_directory && starts_with(file, start_directory) && file[strlen(start_directory)] == '/')
        file += strlen(start_directory) + 1;
    while (starts_with(file, "./")) file += 2;
    return file;
}

char *source_path(const char *file) {
    while (starts_with(file, "./")) file += 2;
    return file[0] == '/' || !start_directory ? xstrdup(file) : format_string("%s/%s", start_directory, file);
}

/* A mistake in a loop is worded again in every turn, before it is found to be a repeat. So the last file is kept. */
bool source_text(const char *file, Text *text) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static Text kept, kept_version;
    char *path = source_path(file);
    struct stat status;
    bool readable = stat(path, &status) == 0;
    Text version = {0};
    if (readable)
        text_printf(&version, "%s %lld %lld.%ld", path, (long long)status.st_size, (long long)status.st_mtim.tv_sec,
                    status.st_mtim.tv_nsec);
    pthread_mutex_lock(&lock);
    if (readable && strcmp(text_string(&version), text_string(&kept_version)) != 0) {
        text_free(&kept);
        text_free(&kept_version);
        readable = source_read(path, &kept, NULL);
        if (readable) text_append(&kept_version, version.data, version.length);
    }
    if (readable) text_append(text, text_string(&kept), kept.length);
    pthread_mutex_unlock(&lock);
    text_free(&version);
    free(path);
    return readable;
}

/* Up to `count` lines from `at`, joined by spaces. */
static char *source_lines(SrcLoc at, unsigned count) {
    Text contents = {0};
    if (!at.file || !at.line || !source_text(at.file, &contents)) return NULL;
    const char *line = text_string(&contents);
    Text found = {0};
    for (uint64_t number = 1; *line && number < (uint64_t)at.line + count; number++) {
        size_t length = strcspn(line, "\n");
        if (number > at.line) text_append(&found, " ", 1);
        if (number >= at.line) text_append(&found, line, length);
        line += length + (line[length] == '\n');
    }
    text_free(&contents);
    return found.data;
}

char *source_line(SrcLoc at) { return source_lines(at, 1); }

uint32_t source_character_column(SrcLoc at) {
    char *line = at.column ? source_line(at) : NULL;
    uint32_t column = line && at.column <= strlen(line) + 1 ? (uint32_t)utf8_count(line, at.column - 1) + 1 : at.column;
    free(line);
    return column;
}

static bool is_word(char c) { return isalnum((unsigned char)c) || c == '_' || (unsigned char)c >= 0x80; }

const char *source_find_word(const char *text, const char *word) {
    for (const char *at = text; *at && (at = strstr(at, word)); at++)
        if ((at == text || !is_word(at[-1])) && !is_word(at[strlen(word)])) return at;
    return NULL;
}

size_t source_token_length(const char *text) {
    size_t length = 0;
    while (is_word(text[length])) length++;
    while (length && text[length] == '[') {
        const char *close = unbracketed(text + length + 1, "]");
        if (!*close) break;
        length = (size_t)(close + 1 - text);
    }
    return MAX(length, 1);
}

static const char *skip_spaces(const char *text) { return text + strspn(text, " \t"); }

static char *trimmed_copy(const char *begin, const char *end) {
    begin = skip_spaces(begin);
    while (end > begin && isspace((unsigned char)end[-1])) end--;
    return end > begin && end - begin <= LONGEST_NAME ? format_string("%.*s", (int)(end - begin), begin) : NULL;
}

/* The start of item `index` of a comma list that ends at the end of the text or at a closing bracket. */
static const char *list_item(const char *list, unsigned index) {
    for (; index; index--) {
        list = unbracketed(list, ",)");
        if (*list++ != ',') return NULL;
    }
    return list;
}

static void strip_casts(const char **begin, const char **end) {
    for (;;) {
        const char *text = *begin = skip_spaces(*begin);
        const char *named_cast = strstr(text, "_cast<");
        const char *close = *text == '(' ? unbracketed(text + 1, ")") : NULL;
        if (*text == '&') {
            *begin = text + 1;
        } else if (close && close < *end && close[-1] == '*') {
            *begin = close + 1;
        } else if (close && close + 1 == *end) {
            *begin = text + 1;
            *end = close;
        } else if (named_cast && named_cast + strlen("_cast") == text + source_token_length(text) &&
                   strchr(text, '(') && strchr(text, '(') < *end) {
            *begin = strchr(text, '(');
        } else {
            return;
        }
    }
}

/* Where the name of a call starts in the first line of `text`, from the column on if it is there. */
static const char *find_call(const char *text, SrcLoc at, const char *function) {
    size_t length = strlen(function);
    const char *first = NULL;
    for (const char *name = text; (name = strstr(name, function)); name++) {
        if ((name > text && is_word(name[-1])) || *skip_spaces(name + length) != '(') continue;
        if (name + 1 >= text + at.column) return name;
        if (!first) first = name;
    }
    return first;
}

uint32_t source_call_column(SrcLoc at, const char *function, unsigned ordinal) {
    char *line = source_line(at);
    at.column = 0;
    for (unsigned i = 0; line && i <= ordinal; i++) {
        at.column++;
        const char *name = find_call(line, at, function);
        at.column = name ? (uint32_t)(name - line) + 1 : 0;
    }
    free(line);
    return at.column;
}

char *source_argument(SrcLoc at, const char *function, unsigned index) {
    char *line = source_line(at);
    char *text = source_lines(at, LINES_IN_A_CALL);
    const char *name = line && text ? find_call(line, at, function) : NULL;
    const char *begin = name ? list_item(strchr(text + (name - line), '(') + 1, index) : NULL;
    const char *end = begin ? unbracketed(begin, ",)") : NULL;
    char *argument = NULL;
    if (end && *end) {
        strip_casts(&begin, &end);
        argument = trimmed_copy(begin, end);
    }
    free(line);
    free(text);
    return argument;
}

char *source_launch_setting(SrcLoc at, unsigned index) {
    char *line = source_line(at);
    const char *open = line ? strstr(line, "<<<") : NULL;
    char *close = open ? strstr(open, ">>>") : NULL;
    if (close) *close = '\0';
    const char *begin = close ? list_item(open + 3, index) : NULL;
    char *setting = begin ? trimmed_copy(begin, unbracketed(begin, ",")) : NULL;
    free(line);
    return close ? setting : source_argument(at, "hipLaunchKernelGGL", index + 1);
}

bool source_ignores_status(SrcLoc at, const char *function) {
    char *line = source_line(at);
    const char *name = line ? find_call(line, at, function) : NULL;
    bool ignored = false;
    if (name) {
        const char *before = name;
        while (before > line && isspace((unsigned char)before[-1])) before--;
        const char *arguments = strchr(name, '(') + 1;
        const char *close = unbracketed(arguments, ")");
        ignored = (before == line || strchr(";{}", before[-1])) && *close && *skip_spaces(close + 1) == ';';
    }
    free(line);
    return ignored;
}
