#include "print/query/scale.h"

#include <strings.h>

#include "print/table.h"

const char *const *
scale_of(unsigned column_flags)
{
	static const char *const widths[] = { "1X", "2X", "4X", "8X", "12X", NULL };
	static const char *const speeds[] = { "SDR", "DDR", "QDR", "FDR10", "FDR",
					      "EDR", "HDR", "NDR", "XDR",   NULL };
	static const char *const severities[] = { "note", "warning", "error", NULL };

	switch (column_flags & COLUMN_TYPES) {
	case COLUMN_WIDTH:
		return widths;
	case COLUMN_SPEED:
		return speeds;
	case COLUMN_SEVERITY:
		return severities;
	default:
		return NULL;
	}
}

int
scale_place(const char *const *scale, const char *word)
{
	for (int place = 0; scale[place]; place++)
		if (!strcasecmp(scale[place], word))
			return place;
	return -1;
}
