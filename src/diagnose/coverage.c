#include "diagnose/coverage.h"

#include "base/units.h"

void
coverage_add(struct coverage *all, const struct coverage *part)
{
	all->switches += part->switches;
	all->cables += part->cables;
	all->ports += part->ports;
	all->ports_with_counters += part->ports_with_counters;
	all->awaits_counters |= part->awaits_counters;
	for (size_t i = 0; i < CHECKED_COUNT; i++)
		all->checked[i] |= part->checked[i];
	if (!all->as_of_us || (part->as_of_us && part->as_of_us < all->as_of_us))
		all->as_of_us = part->as_of_us;
}

bool
coverage_is_empty(const struct coverage *coverage)
{
	return !coverage->is_of_routes && !coverage->switches && !coverage->cables &&
	       !coverage->ports;
}

static void
add_switches(struct text *out, size_t count)
{
	text_printf(out, "%s switch%s", format_count(count).text, count == 1 ? "" : "es");
}

static void
add_extent(struct text *out, const struct coverage *coverage)
{
	if (coverage->switches) {
		add_switches(out, coverage->switches);
		text_add(out, " and ");
	}
	if (coverage->cables || !coverage->ports)
		text_printf(out, "%s cable%s", format_count(coverage->cables).text,
			    plural(coverage->cables));
	else
		text_printf(out, "%s port%s", format_count(coverage->ports).text,
			    plural(coverage->ports));
}

static void
add_subjects(struct text *out, const struct coverage *coverage)
{
	static const char *const words[CHECKED_COUNT] = {
		[CHECKED_CABLING] = "cabling",
		[CHECKED_RATES] = "rates",
		[CHECKED_LINK_STATES] = "states",
		[CHECKED_LIDS] = "LIDs",
		[CHECKED_MANAGERS] = "SM",
		[CHECKED_REGISTERS] = "registers",
		[CHECKED_QOS] = "QoS",
	};
	struct text list = { 0 };

	for (size_t i = 0; i < CHECKED_COUNT; i++) {
		if (!coverage->checked[i])
			continue;
		text_separate(&list, ", ");
		text_add(&list, words[i]);
	}
	if (coverage->ports_with_counters) {
		text_separate(&list, ", ");
		text_add(&list, "error counters");
		if (coverage->ports_with_counters < coverage->ports)
			text_printf(&list, " at %s of %s ports",
				    format_count(coverage->ports_with_counters).text,
				    format_count(coverage->ports).text);
	}
	if (list.length)
		text_printf(out, " (%s)", list.data);
	text_free(&list);
}

void
coverage_add_sentence(struct text *out, const struct coverage *coverage)
{
	if (coverage->is_of_routes) {
		text_printf(out, "Followed %s LID%s of hosts through ",
			    format_count(coverage->routed_lids).text,
			    plural(coverage->routed_lids));
		add_switches(out, coverage->switches);
	} else {
		text_add(out, "Checked ");
		add_extent(out, coverage);
		add_subjects(out, coverage);
	}
	if (coverage->as_of_us)
		text_printf(out, " as of %s.", format_date(coverage->as_of_us).text);
	else
		text_add(out, " in a file that has no date.");
	if (coverage->is_of_fabric)
		text_printf(out, " Not checked: forwarding%s; see `routes`.",
			    coverage->checked[CHECKED_QOS] ? "" : " and QoS");
}
