/* `show`: choosing the attribute and the port, and reading its blocks. */
#include "command/browse/show.h"

#include <inttypes.h>
#include <strings.h>

#include "base/parse.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "fabric/reach.h"
#include "mad/pma.h"

struct subject {
	const char *word, *short_word;
	const struct attribute *attribute;
	void (*show)(struct showing *showing);
	const char *peer; /* takes a directed route */
	bool peer_takes_port;
};

/* clang-format off */
static const struct subject subjects[] = {
	{ "nodeinfo", "ni", &node_info, show_fields, "smpquery -D nodeinfo", false },
	{ "nodedesc", "nd", &node_description, show_fields, "smpquery -D nodedesc", false },
	{ "switchinfo", "si", &switch_info, show_fields, "smpquery -D switchinfo", false },
	{ "portinfo", "pi", &port_info, show_fields, "smpquery -D portinfo", true },
	{ "portinfoext", "pie", &port_info_extended, show_fields, "smpquery -D pie", true },
	{ "mepi", "MlnxExtPortInfo", &mellanox_port_info, show_fields, "smpquery -D mepi", true },
	{ "sminfo", NULL, &sm_info, show_fields, "sminfo -D", false },
	{ "ledinfo", NULL, &led_info, show_fields, NULL, false },
	{ "counters", NULL, &port_counters, NULL, NULL, true },
	{ "lft", NULL, &linear_forwarding_table, show_lft, "ibroute -D", false },
	{ "rft", NULL, &random_forwarding_table, show_rft, NULL, false },
	{ "mft", NULL, &multicast_forwarding_table, show_mft, "ibroute -M -D", false },
	{ "vlarb", "VLArbitration", &vl_arbitration_table, show_arbitration, "smpquery -D vlarb", true },
	{ "sl2vl", "SL2VLTable", &sl_to_vl_table, show_sl_to_vl, "smpquery -D sl2vl", true },
	{ "pkeys", "pkey", &pkey_table, show_pkeys, "smpquery -D pkeys", true },
	{ "guids", "gi", &guid_info, show_guids, "smpquery -D guidinfo", false },
	{ "all", NULL, NULL, NULL, NULL, false },
};
/* clang-format on */

static const char *
subject_word(size_t index)
{
	return index < COUNT(subjects) ? subjects[index].word : NULL;
}

static const struct subject *
find_subject(const char *word, struct error *err)
{
	struct text words = { 0 };

	for (size_t i = 0; i < COUNT(subjects); i++) {
		const struct subject *subject = &subjects[i];

		if (!strcasecmp(word, subject->word) ||
		    (subject->short_word && !strcasecmp(word, subject->short_word)) ||
		    (subject->attribute && !strcasecmp(word, subject->attribute->name)))
			return subject;
	}
	for (size_t i = 0; i < COUNT(subjects); i++)
		text_printf(&words, " %s", subjects[i].word);
	error_set(err, ERROR_INPUT, "there is no attribute \"%.40s\"; choose from:%s", word,
		  words.data);
	text_free(&words);
	return NULL;
}

/* Returns NULL if every block came, or is still to come. */
static const char *
explain_missing(struct showing *showing, bool *refused)
{
	struct job *job = showing->job;
	size_t held = 0;

	vec_each (block, &showing->blocks) {
		const struct record *record = record_attempt(*block);

		held += record && record->has_bytes;
		if (!record || record->outcome != OUTCOME_REFUSED || record_is_pending(record))
			continue;
		*refused = true;
		return arena_printf(&job->report.arena, "%s %s (status 0x%04x).",
				    showing->attribute->name, record_failure(record),
				    record->status);
	}
	if (!job->fabric->scheduler && !held &&
	    (showing->blocks.count || showing->attribute != &multicast_forwarding_table ||
	     switch_field(showing->port->node, SWITCH_INFO_MULTICAST_CAP) < 0))
		return arena_printf(&job->report.arena, "This file does not hold %s.",
				    showing->attribute->name);
	return NULL;
}

/* Returns NULL, or why there is nothing to show. */
static const char *
show_one(struct showing showing, const struct subject *subject, bool among_others)
{
	struct job *job = showing.job;
	bool refused = false;

	showing.attribute = subject->attribute;
	showing.key = among_others ? subject->word : "entries";
	showing.heading = among_others ? subject->attribute->name : NULL;
	if (!subject->show)
		return show_counters(&showing);

	const char *why_not = blocks_list(job->fabric, showing.port, showing.attribute, &job->need,
					  &showing.blocks);

	vec_each (block, &showing.blocks)
		record_want(job->fabric, *block, &job->need);

	const char *missing = why_not ? NULL : explain_missing(&showing, &refused);

	/* A table that the node simply lacks is an empty one. */
	if (!(why_not || missing) || (showing.attribute->entries && (refused || !among_others))) {
		showing.why_empty = why_not ? why_not : missing;
		subject->show(&showing);
		why_not = NULL;
	}
	vec_free(&showing.blocks);
	if (missing && (!among_others || (refused && showing.attribute->entries)))
		report_partial(&job->report, "%s", missing);
	return why_not;
}

static void
describe_peer(struct job *job, const struct subject *subject, const struct port *port)
{
	struct text line = { 0 };
	struct directed_route route;

	if (subject->attribute == &port_counters) {
		text_printf(&line, "perfquery -x %d", MAX(port_lid(port), 0));
	} else if (subject->peer && route_to(job->fabric, port, &route)) {
		text_printf(&line, "%s ", subject->peer);
		route_format(&line, &route);
	}
	if (line.length && subject->peer_takes_port)
		text_printf(&line, " %u", port->number);
	job->peer = line.length ? arena_string(&job->report.arena, line.data) : NULL;
	text_free(&line);
}

static bool
needs_a_switch(const struct attribute *attribute)
{
	return attribute == &switch_info || attribute == &linear_forwarding_table ||
	       attribute == &random_forwarding_table || attribute == &multicast_forwarding_table;
}

/* `all` leaves out what does not apply; for one attribute, the reason is the answer. */
static void
show_chosen(struct showing showing, const struct subject *chosen)
{
	struct job *job = showing.job;

	for (const struct subject *subject = subjects; subject->attribute; subject++) {
		bool belongs = chosen == subject || !chosen->attribute;

		/* The explorer has one pane for a node, and one for a port. */
		if (job_option(job, "related") && chosen->attribute == &node_info)
			belongs |= subject->attribute == &node_description ||
				   subject->attribute == &sm_info ||
				   subject->attribute == &led_info;
		if (job_option(job, "related") && chosen->attribute == &port_info)
			belongs |= subject->attribute == &port_info_extended ||
				   subject->attribute == &mellanox_port_info;
		if (!belongs)
			continue;

		const char *why_not = show_one(showing, subject, chosen != subject);

		if (!why_not || chosen != subject)
			continue;
		if (job->interactive)
			report_line(&job->report, TONE_PLAIN, "%s", why_not);
		else
			report_note(&job->report, "%s", why_not);
		job->report.partial |= subject->attribute == &port_counters;
	}
	/* So that JSON has its "fields" whatever happened. */
	if (!job->report.sections.count && !job->interactive)
		report_tree(&job->report);
}

static enum run
run_show(struct job *job)
{
	const struct subject *subject = find_subject(job_argument(job, 0), &job->err);
	struct target target;

	if (!subject)
		return RUN_FAILED;

	enum run result = job_target(job, job_argument(job, 1), job_argument(job, 2), &target);

	if (result != RUN_DONE)
		return result;
	if (needs_a_switch(subject->attribute) && !is_switch(target.node))
		return job->need.waiting
			       ? RUN_WAITING
			       : job_fail(job, ERROR_INPUT, "%s is not a switch, so it has no %s",
					  target.node->name, subject->attribute->name);

	struct port *port = target.port ? target.port : node_main_port(target.node);

	job->need.priority = PRIORITY_URGENT;
	job->reads_once = subject->attribute != &port_counters && subject->attribute != &port_info;
	job->report.title = arena_printf(&job->report.arena, "%s of %s", subject->word,
					 target.port ? port_phrase(port).text : target.node->name);

	describe_peer(job, subject, port);
	show_chosen(
		(struct showing){ .job = job,
				  .port = port,
				  .port_was_chosen = job_argument(job, 2) && subject->attribute },
		subject);
	return job_conclude(job);
}

const struct command show_command = {
	.name = "show",
	.usage = "ATTRIBUTE TARGET [PORT]",
	.summary = "one attribute or table, decoded",
	.details =
		"ATTRIBUTE is nodeinfo, nodedesc, switchinfo, portinfo, portinfoext, mepi, sminfo, "
		"ledinfo, counters, lft, rft, mft, vlarb, sl2vl, pkeys, guids or all; smpquery's "
		"short names work too. PORT is 0 on a switch unless given. With a PORT, a "
		"forwarding table lists only what leaves by it.",
	.least_arguments = 2,
	.most_arguments = 3,
	.arguments = { { COMPLETE_WORDS, subject_word }, { COMPLETE_TARGET, NULL } },
	.options =
		(const struct command_option[]){
			{ "related",
			  0,
			  NULL,
			  "add the attributes that extend it, and detailed counters",
			  { 0 } },
			{ 0 },
		},
	.needs = NEEDS_NOTHING,
	.live = true,
	.run = run_show,
};
