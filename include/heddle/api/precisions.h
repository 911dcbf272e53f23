/* precisions.h - names a routine of a library in several precisions at once. */
#ifndef HEDDLE_API_PRECISIONS_H
#define HEDDLE_API_PRECISIONS_H

#define HEDDLE_SD(X, name) X(S##name) X(D##name)
#define HEDDLE_CZ(X, name) X(C##name) X(Z##name)
#define HEDDLE_SDCZ(X, name) HEDDLE_SD(X, name) HEDDLE_CZ(X, name)

#endif
