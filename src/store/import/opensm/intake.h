/* Taking an OpenSM log from a file that was named with -f, before the importers see it. */
#pragma once

#include "store/import/open.h"
#include "store/import/opensm/log.h"

enum intake {
	INTAKE_FAILED,
	INTAKE_KEPT,  /* its contents are for the importers: it is no log, or holds more than one */
	INTAKE_TAKEN, /* it is only a log */
};

/* Reads the file, and adds it to `logs` if it is one. Only a file that `is_alone` gives its MADs.
 */
enum intake sm_log_intake(const char *path, bool is_alone, struct fabric_file *file,
			  sm_log_list *logs, struct error *err);
