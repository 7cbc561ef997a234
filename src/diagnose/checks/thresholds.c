#include "diagnose/checks/thresholds.h"

#include <strings.h>
#include <unistd.h>

#include "base/parse.h"

static const char *
apply_line(void *context, char *name)
{
	struct thresholds *thresholds = context;
	const char *value = site_file_value(name);

	if (!value)
		return "it is not of the form Counter=N";
	for (enum counter counter = COUNTER_XMIT_WAIT; counter < COUNTER_COUNT; counter++) {
		if (strcasecmp(name, counter_name(counter)))
			continue;
		if (!parse_number(value, UINT64_MAX, &thresholds->most[counter]))
			return "the threshold is not a whole number";
		thresholds->given |= COUNTER_BIT(counter);
		return NULL;
	}
	return "no error counter has that name";
}

void
thresholds_load(struct thresholds *thresholds, const char *path)
{
	struct complaints *complaints = &thresholds->complaints;
	struct error err;

	if (!access(path, F_OK) && !site_file_read(path, apply_line, thresholds, complaints, &err))
		vec_push(&complaints->list, arena_string(&complaints->arena, err.message));
}
