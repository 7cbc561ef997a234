/* What the codes in NVIDIA's port registers mean. */
#pragma once

#include "mad/field.h"

extern const struct name fec_names[], firmware_state_names[], link_down_reasons[],
	module_type_names[], module_form_names[], module_technology_names[];

enum { LINK_STATUS_NO_ISSUE = 0, LINK_STATUS_UNPLUGGED = 1024 };

/* Of the status in PDDR page 1; NULL if unknown. */
const char *link_status_name(uint64_t code);

/* Whether it says no more than that nothing is at the far end; true of a negative code too. */
bool link_status_is_idle(int64_t code);
