/* Holding a plan to --max-ram and --max-flash. */
#ifndef MILC_REPORT_BUDGET_H
#define MILC_REPORT_BUDGET_H

#include "compile.h"

/* Fails, naming the largest contributors, if the models together need more. RAM is their states
 * and the one arena that serves them all on one thread; flash is their weights. */
void check_budget(const Compilation *const *models, int count, int64_t max_ram, int64_t max_flash);

#endif
