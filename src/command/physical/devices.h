/* One device's model, firmware, temperature and fans, for `devices` and the Node page. */
#pragma once

#include "job/command.h"

/* Asks for them, adding to job->need.waiting, and reports what has come. It takes the job's state.
 */
void report_device(struct job *job, struct node *node);
