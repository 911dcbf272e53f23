/* render.c - a finding as text, in the manner of a compiler's diagnostic. */
#include "base/path.h"
#include "cache/entry.h"
#include "diag/display.h"
#include "diag/explain.h"
#include "diag/record.h"
#include "diag/source.h"
#include "os/i18n.h"

#include <stdio.h>
#include <string.h>

#define BOLD "1"
#define RED "1;31"
#define GREEN "1;32"
#define YELLOW "1;33"
#define BLUE "1;34"
#define CYAN "1;36"

enum { LONGEST_LINE = 400 }; /* generated code can have lines that would flood the screen */

typedef struct {
    Text *out;
    bool colour;
    int margin; /* digits in the largest line number */
} Page;

static size_t put(const Page *page, const char *text) { return display_append(page->out, text, strlen(text)); }

static void end_line(const Page *page) { text_append(page->out, "\n", 1); }

static void set_style(const Page *page, const char *style) {
    if (page->colour) text_printf(page->out, "\033[%sm", style);
}

static void put_styled(const Page *page, const char *style, const char *text) {
    set_style(page, style);
    put(page, text);
    set_style(page, "0");
}

static void put_gutter(const Page *page, uint32_t line, const char *mark) {
    set_style(page, BLUE);
    text_printf(page->out, "%*.0u %s ", page->margin, line, mark);
    set_style(page, "0");
}

static size_t columns_of(const char *bytes, size_t length) {
    Text scratch = {0};
    size_t columns = display_append(&scratch, bytes, length);
    text_free(&scratch);
    return columns;
}

static char *quotable_line(SrcLoc at) {
    char *line = source_line(at);
    if (!line || strlen(line) <= LONGEST_LINE) return line;
    free(line);
    return NULL;
}

static void put_source(const Page *page, uint32_t number, const char *line) {
    put_gutter(page, number, "|");
    put(page, line);
    end_line(page);
}

/* Leaves the line open, for a label. */
static void put_underline(const Page *page, const char *style, char mark, const char *line, size_t start,
                          size_t length) {
    put_gutter(page, 0, "|");
    text_printf(page->out, "%*s", (int)columns_of(line, start), "");
    set_style(page, style);
    size_t columns = columns_of(line + start, length);
    for (size_t i = 0; i < MAX(columns, 1); i++) text_append(page->out, &mark, 1);
    set_style(page, "0");
}

static const char *topic_word(const char *topic) {
    return strcmp(topic, "threads") == 0 ? _("threads") : strcmp(topic, "note") == 0 ? _("note") : _(topic);
}

static void put_colon(const Page *page) { put(page, _(": ")); }

static void put_fact(const Page *page, const char *topic, const char *text) {
    put_gutter(page, 0, "=");
    put_styled(page, BOLD, topic_word(topic));
    put_colon(page);
    put(page, text);
    end_line(page);
}

static char *place_text(SrcLoc at) {
    /* Its folder in the cache says nothing. */
    const char *name = is_kept_input(at.file) ? path_base(at.file) : source_shown_name(at.file);
    return at.line ? format_string("%s:%u", name, at.line) : xstrdup(name);
}

static void put_blamed_line(const Page *page, const Finding *finding, const char *style) {
    SrcLoc at = finding->at;
    if (at.file) {
        text_printf(page->out, "%*s", page->margin, "");
        put_styled(page, BLUE, "--> ");
        char *place = place_text(at);
        put(page, place);
        free(place);
        if (at.line && at.column) text_printf(page->out, ":%u", source_character_column(at));
        end_line(page);
    }
    char *line = quotable_line(at);
    if (!line) {
        if (finding->label) put_fact(page, "note", finding->label);
        return;
    }
    size_t length = strlen(line);
    size_t start = at.column && at.column <= length ? at.column - 1 : strspn(line, " \t");
    size_t width = finding->label_width ? finding->label_width : source_token_length(line + start);
    if (!at.column) width = length;
    put_source(page, at.line, line);
    put_underline(page, style, '^', line, start, MIN(width, length - start));
    if (finding->label) {
        put(page, " ");
        put_styled(page, style, finding->label);
    }
    end_line(page);
    free(line);
}

static void put_related(const Page *page, const Remark *remark) {
    put_styled(page, GREEN, _("note"));
    put_colon(page);
    char *place = remark->at.file ? place_text(remark->at) : NULL;
    /* TRANSLATORS: a remark such as "it was freed", then a file and line */
    char *text = place ? format_string(_("%s at %s"), remark->text, place) : NULL;
    put(page, text ? text : remark->text);
    free(text);
    free(place);
    end_line(page);
    char *line = quotable_line(remark->at);
    if (line) put_source(page, remark->at.line, line);
    free(line);
}

static void put_help(const Page *page, const Remark *remark) {
    put_styled(page, CYAN, _("help"));
    put_colon(page);
    put(page, remark->text);
    end_line(page);
    char *line = remark->insertion ? quotable_line(remark->at) : NULL;
    if (!line) return;
    uint32_t column = remark->at.column;
    size_t start = column && column <= strlen(line) + 1 ? column - 1 : strspn(line, " \t");
    char *fixed = format_string("%.*s%s%s", (int)start, line, remark->insertion, line + start);
    size_t added = strlen(remark->insertion);
    while (added && remark->insertion[added - 1] == ' ') added--;
    put_source(page, remark->at.line, fixed);
    put_underline(page, GREEN, '+', fixed, start, added);
    end_line(page);
    free(fixed);
    free(line);
}

void finding_render(const Finding *finding, bool colour, Text *out) {
    uint32_t last_line = finding->at.line;
    FOR_EACH (remark, finding->remarks) last_line = MAX(last_line, remark->at.line);
    Page page = {.out = out, .colour = colour, .margin = snprintf(NULL, 0, "%2u", last_line)};
    const char *style = kind_info(finding->kind)->is_warning ? YELLOW : RED;

    set_style(&page, style);
    text_printf(out, "%s[%s]", severity_word(finding->kind), kind_info(finding->kind)->name);
    set_style(&page, "0");
    put_colon(&page);
    put_styled(&page, BOLD, finding->headline);
    end_line(&page);
    put_blamed_line(&page, finding, style);
    FOR_EACH (remark, finding->remarks)
        if (remark->kind == REMARK_FACT) put_fact(&page, remark->topic, remark->text);
    FOR_EACH (remark, finding->remarks)
        if (remark->kind == REMARK_RELATED) put_related(&page, remark);
    FOR_EACH (remark, finding->remarks)
        if (remark->kind == REMARK_HELP) put_help(&page, remark);
    end_line(&page);
}
