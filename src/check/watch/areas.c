#include "check/watch/areas.h"

#include "os/system.h"

#include <pthread.h>
#include <unistd.h>

/* Each stretch of protected pages is a mapping, and a process has only so many. Past this, an area's watches are
 * joined: more touches then fault, and each is still judged by its bytes. */
enum { MAX_SEPARATE_WATCHES = 512 };
enum { OFTEN = 16, MAX_AREAS_APART = 256 };

typedef struct {
    Area *area;
    ByteRange pages;
    pthread_t thread;
} Loan;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static Areas watched;
static VEC(Loan) loans;
static int areas_apart;
static atomic_bool is_any_watched, was_any_watched, is_suspended;

void areas_lock(void) { pthread_mutex_lock(&lock); }

void areas_unlock(void) { pthread_mutex_unlock(&lock); }

bool areas_are_watched(void) { return is_any_watched; }

bool areas_were_ever_watched(void) { return was_any_watched; }

bool areas_are_suspended(void) { return is_suspended; }

const Areas *areas_watched(void) { return &watched; }

uint64_t page_bytes(void) { return (uint64_t)sysconf(_SC_PAGESIZE); }

ByteRange pages_around(ByteRange addresses) {
    uint64_t page = page_bytes();
    return (ByteRange){addresses.begin / page * page, ROUND_UP(addresses.end, page)};
}

/* Leaves out what is on loan. */
static void protect(ByteRange pages, int protection) {
    if (pages.begin >= pages.end) return;
    FOR_EACH (loan, loans) {
        if (protection == PROT_OPEN || !range_overlap(loan->pages, pages).end) continue;
        protect((ByteRange){pages.begin, loan->pages.begin}, protection);
        protect((ByteRange){loan->pages.end, pages.end}, protection);
        return;
    }
    protect_pages(pages.begin, pages.end - pages.begin, protection);
}

static bool must_stay_open(const Area *area) { return area->is_shared && is_suspended; }

static void apply_watches(const Area *area, ByteRange pages) {
    static const int weakest_first[] = {PROT_READ, PROT_NONE};
    for (size_t i = 0; i < COUNT_OF(weakest_first) && !must_stay_open(area); i++)
        FOR_EACH (watch, area->watches)
            if (watch->protection == weakest_first[i]) protect(range_overlap(pages, watch->pages), watch->protection);
}

static void join_watches(Area *area) {
    size_t kept = 0;
    FOR_EACH (watch, area->watches) {
        Watch *joined = area->watches.items;
        while (joined < area->watches.items + kept && joined->epoch.lane != watch->epoch.lane) joined++;
        if (joined == area->watches.items + kept) area->watches.items[kept++] = *watch;
        joined->pages = range_around(joined->pages, watch->pages);
        joined->protection &= watch->protection;
        joined->epoch.number = MAX(joined->epoch.number, watch->epoch.number);
    }
    area->watches.count = kept;
}

/* Half of mprotect's time goes into splitting and joining mappings. One with advice of its own is never joined. */
static void set_apart(Area *area, bool is_apart) {
    area->is_set_apart = is_apart;
    areas_apart += is_apart ? 1 : -1;
    madvise(as_pointer(area->pages.begin), area->pages.end - area->pages.begin, is_apart ? MADV_RANDOM : MADV_NORMAL);
}

void area_watch(Area *area, Watch watch) {
    if (!area->watches.count) VEC_ADD(watched, area);
    if (++area->times_watched == OFTEN && areas_apart < MAX_AREAS_APART) set_apart(area, true);
    is_any_watched = was_any_watched = true;
    bool is_new = true, is_covered = false;
    FOR_EACH (known, area->watches) {
        if (known->protection != watch.protection || known->pages.begin != watch.pages.begin ||
            known->pages.end != watch.pages.end)
            continue;
        is_covered = true;
        if (known->epoch.lane != watch.epoch.lane) continue;
        known->epoch = watch.epoch;
        is_new = false;
    }
    if (is_new) VEC_ADD(area->watches, watch);
    bool joins = is_new && area->watches.count % MAX_SEPARATE_WATCHES == 0;
    if (joins) join_watches(area);
    if (joins || area->is_opened || !is_covered)
        apply_watches(area, joins || area->is_opened ? area->pages : watch.pages);
    area->is_opened = false;
    area->faults = area->unseen_pages = 0;
    FOR_EACH (buffer, area->buffers) (*buffer)->watch.is_reported = false;
}

static void drop_idle(void) {
    for (size_t i = watched.count; i-- > 0;)
        if (!watched.items[i]->watches.count) watched.items[i] = watched.items[--watched.count];
    is_any_watched = watched.count > 0;
}

void areas_release(const Clock *clock) {
    FOR_EACH (each, watched) {
        Area *area = *each;
        ByteRange released = {0};
        for (size_t i = area->watches.count; i-- > 0;) {
            if (!clock_covers(clock, area->watches.items[i].epoch)) continue;
            released = range_around(released, area->watches.items[i].pages);
            area->watches.items[i] = area->watches.items[--area->watches.count];
        }
        protect(released, PROT_OPEN);
        if (released.end) apply_watches(area, released);
    }
    drop_idle();
}

void area_release(Area *area) {
    for (size_t i = loans.count; i-- > 0;)
        if (loans.items[i].area == area) loans.items[i] = loans.items[--loans.count];
    if (!area->watches.count) return;
    protect(area->pages, PROT_OPEN);
    area->watches.count = 0;
    drop_idle();
}

void area_retire(Area *area) {
    area_release(area);
    if (area->is_set_apart) set_apart(area, false);
}

void area_open(Area *area, ByteRange pages, int protection) {
    pages = range_overlap(pages, area->pages);
    area->is_opened = true;
    protect(pages, PROT_OPEN);
    FOR_EACH (watch, area->watches)
        if (protection != PROT_OPEN && !must_stay_open(area)) protect(range_overlap(pages, watch->pages), protection);
}

void areas_restore(void) {
    FOR_EACH (area, watched) {
        if ((*area)->is_opened) apply_watches(*area, (*area)->pages);
        (*area)->is_opened = false;
    }
}

void area_lend(Area *area, ByteRange pages) {
    protect(VEC_PUSH(loans, (Loan){area, range_overlap(pages, area->pages), pthread_self()})->pages, PROT_OPEN);
}

void areas_end_loans(void) {
    for (size_t i = loans.count; i-- > 0;) {
        Loan loan = loans.items[i];
        if (!pthread_equal(loan.thread, pthread_self())) continue;
        loans.items[i] = loans.items[--loans.count];
        apply_watches(loan.area, loan.pages);
    }
}

void areas_suspend(bool suspends) {
    if (atomic_exchange(&is_suspended, suspends) == suspends) return;
    FOR_EACH (area, watched) {
        if ((*area)->is_shared && suspends) protect((*area)->pages, PROT_OPEN);
        if ((*area)->is_shared) apply_watches(*area, (*area)->pages);
    }
}
