/* table.h - rows of text in aligned columns, for a terminal. */
#ifndef HEDDLE_FORMATS_TABLE_H
#define HEDDLE_FORMATS_TABLE_H

#include "base/words.h"

typedef struct {
    Words cells;
    char *tail;
} TableRow;

typedef struct {
    const char *alignment; /* l or r for each column */
    VEC(TableRow) rows;
} Table;

/* Takes both. The tail, which may be NULL, follows the cells and belongs to no column. */
void table_add_row(Table *table, Words cells, char *tail);
#define TABLE_ADD_HEADINGS(table, ...) table_add_headings(table, (const char *const[]){__VA_ARGS__, NULL})
void table_add_headings(Table *table, const char *const headings[]);
/* Appends the table, and frees it. */
void table_finish(Table *table, Text *out);

#endif
