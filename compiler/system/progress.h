/* One line on stderr that says what milc is busy with. Only a terminal sees it. */
#ifndef MILC_SYSTEM_PROGRESS_H
#define MILC_SYSTEM_PROGRESS_H

#include "base/text.h"

void progress_show(const char *pattern, ...) PRINTF_LIKE(1);
void progress_clear(void);

#endif
