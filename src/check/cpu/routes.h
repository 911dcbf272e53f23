/* routes.h - the short way for an access. Once a site's access has gone through access.c, a route remembers its object
 * and which shadows it needs. Later accesses that are sound, and lie in the same object, update those directly. */
#ifndef HEDDLE_CHECK_CPU_ROUTES_H
#define HEDDLE_CHECK_CPU_ROUTES_H

#include "check/cpu/conflict_filter.h"

typedef struct Route {
    uint64_t base, last; /* the object's, and the greatest offset in it for this access */
    Toucher toucher;
    uint64_t *written; /* the bits of its InitMap, which start at the toucher's base. NULL if they are of no concern */
    uint64_t anchors;  /* how many addresses from `base` on name the object; 0 if the site has no anchor */
    uint32_t bytes;
    bool is_open, filters, loads, seeks_limit;
    bool only_filters; /* in global memory */

    /* The rest is for shared memory. */
    bool has_met;        /* other threads */
    bool is_spent;       /* races on the object are no longer sought in `block` */
    uint64_t block;      /* its number plus one */
    uint64_t written_to; /* all the object's bytes before this offset are written, in `block` */
} Route;

/* Whether the access could order others, so that it must be seen when it happens. */
static inline bool may_order(const Checker *c, const Site *site) {
    return may_be_flag(site) && (c->orders_finely || c->follows_flags);
}

void route_open(BlockChecker *b, const Access *a, const Object *object, bool filters);
/* For the addresses in the exchange. false: the access must go the long way. */
bool route_lanes(BlockChecker *b, uint32_t warp, uint32_t site, uint32_t mask);

#endif
