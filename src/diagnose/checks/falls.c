#include "diagnose/checks/falls.h"

#include "base/units.h"
#include "fabric/past.h"

enum { MOST_TIMES_TOLD = 10, DATE_LENGTH = 10 };

void
finding_explain_falls(struct findings *findings, struct finding *finding,
		      const struct fabric *fabric, const struct port *port)
{
	struct text times = { 0 };
	struct brief before = { "" };
	size_t count = 0, left;

	if (!fabric->past)
		return;
	vec_each (fall, &fabric->past->falls)
		count += fall->port == port;
	left = count;
	vec_each (fall, &fabric->past->falls) {
		if (fall->port != port || left-- > MOST_TIMES_TOLD)
			continue;

		struct brief date = format_date(fall->at_us);

		text_separate(&times, ", ");
		text_add(&times, date.text + (strncmp(date.text, before.text, DATE_LENGTH)
						      ? 0
						      : DATE_LENGTH + 1));
		if (fall->times > 1)
			text_printf(&times, " (%u times)", fall->times);
		before = date;
	}
	if (count)
		finding_explain(findings, finding, "%s at %s.",
				count > MOST_TIMES_TOLD ? "The latest falls were noticed"
							: "Noticed",
				times.data);
	text_free(&times);
}
