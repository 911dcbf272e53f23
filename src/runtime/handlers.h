/* handlers.h - keeps heddle's handler for SIGSEGV and SIGBUS in front of the program's own, whenever that is installed.
 * The library stands in for sigaction and signal, so a program sees and sets only the action behind heddle's;
 * and for sigprocmask and pthread_sigmask, which never block SIGSEGV. */
#ifndef HEDDLE_RUNTIME_HANDLERS_H
#define HEDDLE_RUNTIME_HANDLERS_H

#include <signal.h>
#include <stdbool.h>

/* true: the access can be tried again. Otherwise the fault goes on to the program's handler, unless `is_fatal`. */
typedef bool FaultClaimer(const siginfo_t *info, void *context, bool is_fatal);

/* `escape`, if any, is called first, and does not return if the fault is a kernel's. */
void handlers_install(void (*escape)(void), FaultClaimer *claim);
/* A library that was loaded with dlopen cannot stand in, so it looks whether it has been displaced, and gets in front
 * again. false if it is not there. Needs the runtime's lock. */
bool handlers_stay_in_front(void);
/* Ends the process as the signal would with no handler. */
void die_by_signal(int number);

#endif
