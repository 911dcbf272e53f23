/* hipfftXt.h - hipfft.h has all of it. */
#include "hipfft.h"
