/* What a fabric is known again by, though parts of it be swapped or it be seen from elsewhere. */
#pragma once

#include "fabric/fabric.h"

struct landmarks { /* all zeroes has none, and any fabric fits it */
	struct map switches,
		end_ports;   /* by GUID. An adapter's ports may be on different fabrics. */
	uint64_t local_guid; /* of the port from which it was last seen; 0 if unknown */
};

enum likeness { SAME_FABRIC, OTHER_FABRIC, NOTHING_SEEN };

/* Adds all that the fabric has, or once had. */
void landmarks_add(struct landmarks *marks, const struct fabric *fabric);
enum likeness landmarks_compare(const struct landmarks *marks, const struct fabric *fabric);
/* Fails with the reason why the recording at `path` takes nothing from the port `origin`. */
bool landmarks_refuse(const char *path, const char *origin, struct error *err);
void landmarks_free(struct landmarks *marks);
