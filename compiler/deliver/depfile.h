/* A file in Make's syntax, which Ninja reads too, that names what an output was made from. */
#ifndef MILC_DELIVER_DEPFILE_H
#define MILC_DELIVER_DEPFILE_H

#include "base/text.h"

const char *depfile_text(const char *target, const StringList *inputs);

#endif
