#include "formats/table.h"

#include "diag/display.h"

#include <string.h>

void table_add_row(Table *table, Words cells, char *tail) { VEC_ADD(table->rows, (TableRow){cells, tail}); }

void table_add_headings(Table *table, const char *const headings[]) {
    Words cells = {0};
    words_add_array(&cells, headings);
    table_add_row(table, cells, NULL);
}

static size_t width_of(const char *cell) {
    Text shown = {0};
    size_t width = display_append(&shown, cell, strlen(cell));
    text_free(&shown);
    return width;
}

static void append_row(Text *out, const TableRow *row, const char *alignment, const size_t *widths) {
    for (size_t column = 0; column < row->cells.count; column++) {
        const char *cell = row->cells.items[column];
        int padding = (int)(widths[column] - width_of(cell));
        text_printf(out, "  %*s", alignment[column] == 'r' ? padding : 0, "");
        display_append(out, cell, strlen(cell));
        if (alignment[column] == 'l' && (column + 1 < row->cells.count || row->tail))
            text_printf(out, "%*s", padding, "");
    }
    if (row->tail) display_append(out, row->tail, strlen(row->tail));
    text_printf(out, "\n");
}

void table_finish(Table *table, Text *out) {
    size_t *widths = xcalloc(strlen(table->alignment), sizeof *widths);
    FOR_EACH (row, table->rows) {
        for (size_t column = 0; column < row->cells.count; column++) {
            size_t width = width_of(row->cells.items[column]);
            widths[column] = MAX(widths[column], width);
        }
    }
    FOR_EACH (row, table->rows) {
        append_row(out, row, table->alignment, widths);
        words_free(&row->cells);
        free(row->tail);
    }
    VEC_FREE(table->rows);
    free(widths);
}
