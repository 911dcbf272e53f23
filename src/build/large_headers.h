/* large_headers.h - tells whether a source starts with a header of PyTorch's, which takes far longer to parse than
 * the rest of it. */
#ifndef HEDDLE_BUILD_LARGE_HEADERS_H
#define HEDDLE_BUILD_LARGE_HEADERS_H

#include "build/request.h"

/* The largest that may as well be read first: only comments and includes stand before it. NULL if none. */
const char *large_header_of(const Request *request, const Input *input);
/* Whether they, or the headers that they need, are in that folder. */
bool holds_large_headers(const char *folder);
/* Adds the flags of `heddle cc` under which an empty source reads that header as this compile does. */
void large_header_flags(const Request *request, const Input *input, const char *header, Words *flags);

#endif
