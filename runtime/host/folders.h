/* The output and state folders. Files are drafted under other names and then renamed, so that each
 * is whole or absent, and the state's files change together or not at all. */
#ifndef MILRT_HOST_FOLDERS_H
#define MILRT_HOST_FOLDERS_H

#include "call.h"

/* Starts zeroed. */
typedef struct {
    struct milrt_draft *drafts;
    bool locked;
    int lock;
} milrt_folders;

/* Allocates the states, and fills those that have a file. Other runs wait for the state folder
 * from here until milrt_close_folders. */
bool milrt_load_state(milrt_folders *folders, const milrt_call *call);

bool milrt_draft_results(milrt_folders *folders, const milrt_call *call);
bool milrt_publish_results(milrt_folders *folders, const milrt_call *call);

/* Removes the drafts that were not published. */
void milrt_close_folders(milrt_folders *folders);

#endif
