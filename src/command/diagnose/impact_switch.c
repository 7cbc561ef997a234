#include "command/diagnose/impact_switch.h"

#include <string.h>
#include <strings.h>

#include "diagnose/outage.h"
#include "fabric/port.h"
#include "job/cells.h"
#include "job/gaps.h"
#include "job/named_jobs.h"

enum { LONGEST_LIST = 600, NEIGHBOURS_IN_SUMMARY = 8 };

/* The rows are made later, when the outage itself is gone. */
struct answer_rows {
	struct fabric *fabric;
	const struct node *chip;
	const char *name;
	struct hit_port *ports;
	size_t port_count, switches_cut_off;
	bool cuts_us_off, cuts_sm_off;
};

struct neighbour_row {
	struct neighbour counts; /* without its box */
	const struct node *chip;
	const char *name;
};

const struct switch_box *
impact_box_named(const struct shape *shape, const char *name)
{
	const struct switch_box *found = NULL;

	vec_each (box, &shape->boxes) {
		if (strcasecmp((*box)->name, name) != 0)
			continue;
		if (found)
			return NULL;
		found = *box;
	}
	return found && found->chips.count > 1 ? found : NULL;
}

static void
fill_port(const struct table *table, size_t index, struct row *row)
{
	const struct hit_port *hit = &((const struct answer_rows *)table->context)->ports[index];

	row_end(row, hit->port);
	row_bool(row, hit->loses_link);
	row_bool(row, true);
	if (hit->is_down) {
		row_none(row);
		row_show(row, "down now");
	} else {
		row_number(row, hit->links_left);
		row_tone(row, hit->links_left ? TONE_WARNING : TONE_ERROR);
	}
	row_bool(row, hit->is_down);
	row->id = port_row_id(hit->port);
	row->jump = jump_to_port(hit->port);
}

static void
fill_neighbour(const struct table *table, size_t index, struct row *row)
{
	const struct neighbour_row *neighbour =
		&((const struct neighbour_row *)table->context)[index];
	const struct neighbour *counts = &neighbour->counts;

	row_guid(row, neighbour->chip->guid);
	row_string(row, neighbour->name);
	if (counts->direction)
		row_string(row, counts->direction > 0 ? "uplinks" : "downlinks");
	else
		row_string(row, "links");
	row_number(row, counts->links_left);
	row_tone(row, counts->links_left ? TONE_PLAIN : TONE_ERROR);
	row_number(row, counts->links);
	row_bit_rate(row, counts->bits_left);
	row_bit_rate(row, counts->bits_a_second);
	row->jump = jump_to_node(neighbour->chip);
}

static void
fill_facts(const struct table *table, size_t index, struct row *row)
{
	const struct answer_rows *rows = table->context;

	(void)index;
	row_guid(row, rows->chip->guid);
	row_string(row, rows->name);
	row_list(row);
	for (size_t i = 0; i < rows->port_count; i++)
		if (!rows->ports[i].is_down)
			row_list_place(row, rows->ports[i].port->node, rows->ports[i].port);
	row_number(row, rows->switches_cut_off);
	row_bool_if(row, rows->fabric->local, rows->cuts_us_off);
	row_bool_if(row, master_sm_port(rows->fabric), rows->cuts_sm_off);
}

enum host_fate { HOST_CUT_OFF, HOST_KEEPS_A_LINK, HOST_DOWN };

static enum host_fate
host_fate_of(const struct hit_port *hit)
{
	if (hit->is_down)
		return HOST_DOWN;
	return hit->links_left ? HOST_KEEPS_A_LINK : HOST_CUT_OFF;
}

static void
add_hosts_line(struct job *job, const struct outage *outage, enum host_fate fate, const char *words)
{
	port_list ports = { 0 };

	vec_each (hit, &outage->ports)
		if (host_fate_of(hit) == fate)
			vec_push(&ports, hit->port);
	if (ports.count)
		report_line(&job->report, fate == HOST_CUT_OFF ? TONE_ERROR : TONE_WARNING,
			    "  %s: %s.", words,
			    host_list_in(&job->report.arena, &ports, LONGEST_LIST));
	vec_free(&ports);
}

static void
add_sentences(struct job *job, const struct outage *outage)
{
	struct report *report = &job->report;
	size_t chips = outage->box->chips.count;

	report_line(report, TONE_HEADING, "Without %s%s", outage->box->name,
		    chips > 1 ? arena_printf(&report->arena, ", with all %zu of its chips", chips)
			      : "");
	add_hosts_line(job, outage, HOST_CUT_OFF, "Cut off");
	add_hosts_line(job, outage, HOST_KEEPS_A_LINK, "Lose this link, and keep another");
	add_hosts_line(job, outage, HOST_DOWN, "Down now, and may come back meanwhile");
	if (!outage->ports.count)
		report_line(
			report, TONE_GOOD,
			"  No host loses a link or is cut off, once the SM has routed around it.");
	if (outage->parts > 1)
		report_line(report, TONE_ERROR, "  The fabric falls into %zu parts.",
			    outage->parts);
	if (outage->switches_cut_off)
		report_line(report, TONE_ERROR, "  %zu switch%s cut off.", outage->switches_cut_off,
			    outage->switches_cut_off == 1 ? " is" : "es are");
	if (outage->cuts_us_off)
		report_line(report, TONE_ERROR, "  We are cut off.");
	if (outage->cuts_sm_off)
		report_line(report, TONE_ERROR, "  The master SM is cut off.");
	if (!job->fabric->local)
		report_line(report, TONE_DIM, "  The file does not say where we and the SM were.");
	else if (!master_sm_port(job->fabric))
		report_line(report, TONE_DIM, "  No master SM is known.");
	if (outage->ports.count)
		report_line(report, TONE_DIM,
			    "  --hostlist gives these hosts as a list for Slurm.");
}

static void
add_hosts(struct job *job, struct outage *outage)
{
	static const struct column fact_columns[] = {
		{ "switch.guid", NULL, 0 },	  { "switch.name", NULL, 0 },
		{ "cut_off", NULL, COLUMN_ENDS }, { "switches_cut_off", NULL, 0 },
		{ "cuts_us_off", NULL, 0 },	  { "cuts_sm_off", NULL, 0 },
	};
	static const struct column host_columns[] = {
		END_COLUMNS("", "Host", 0), { "loses_link", "On this switch", 0 },
		{ "cut_off", NULL, 0 },	    { "links_left", "Host's links left", COLUMN_RIGHT },
		{ "down", NULL, 0 },
	};
	struct report *report = &job->report;
	struct answer_rows *rows = arena_alloc(&report->arena, sizeof *rows);

	*rows = (struct answer_rows){ job->fabric,
				      outage->box->chips.items[0],
				      arena_string(&report->arena, outage->box->name),
				      .port_count = outage->ports.count,
				      .switches_cut_off = outage->switches_cut_off,
				      .cuts_us_off = outage->cuts_us_off,
				      .cuts_sm_off = outage->cuts_sm_off };
	rows->ports = report_keep(report, &outage->ports);
	memset(&outage->ports, 0, sizeof outage->ports);
	report_facts(report, (struct table){ .key = "",
					     COLUMNS(fact_columns),
					     .context = rows,
					     .fill = fill_facts });
	report_only_for(report, FOR_JSON);
	report_table(report, (struct table){ .key = "hosts",
					     COLUMNS(host_columns),
					     .row_count = rows->port_count,
					     .context = rows,
					     .fill = fill_port });
	report_not_for(report, FOR_SUMMARY);
}

static void
add_neighbours(struct report *report, const struct outage *outage)
{
	static const struct column columns[] = {
		{ "guid", NULL, 0 },
		{ "name", "Neighbour", COLUMN_SHRINK },
		{ "direction", "Its", 0 },
		{ "links_left", "Left", COLUMN_RIGHT },
		{ "links", "Of", COLUMN_RIGHT },
		{ "bits_per_second_left", "Capacity left", COLUMN_RIGHT | COLUMN_BIT_RATE },
		{ "bits_per_second", "Of", COLUMN_RIGHT | COLUMN_BIT_RATE },
	};
	VEC(struct neighbour_row) rows = { 0 };

	vec_each (each, &outage->neighbours) {
		vec_push(&rows,
			 (struct neighbour_row){ *each, each->box->chips.items[0],
						 arena_string(&report->arena, each->box->name) });
		vec_last(&rows)->counts.box = NULL;
	}
	report_table(report, (struct table){ .key = "neighbours",
					     COLUMNS(columns),
					     ROWS_KEPT(report, &rows),
					     .rows_in_summary = NEIGHBOURS_IN_SUMMARY,
					     .rows_are = "neighbours",
					     .fill = fill_neighbour });
}

static void
add_jobs(struct job *job, const struct outage *outage)
{
	port_list ports = { 0 }, cut_off = { 0 };

	vec_each (chip, &outage->box->chips)
		each_port (port, *chip)
			if (port->peer)
				vec_push(&ports, port);
	vec_each (hit, &outage->ports)
		if (!hit->is_down)
			vec_push(&cut_off, hit->port);
	report_jobs_of_ports(job, &ports, &cut_off);
	vec_free(&ports);
	vec_free(&cut_off);
}

enum run
impact_of_switch(struct job *job, const struct node *chip)
{
	const struct shape_switch *whole = shape_switch_of(shape_of(job->fabric), chip);
	struct outage outage;

	if (!whole)
		return job_fail(job, ERROR_INPUT, "%s is not on the fabric now", chip->brief_name);
	outage_find(&outage, job->fabric, job->session->baseline, shape_of(job->fabric),
		    whole->box);
	add_sentences(job, &outage);
	add_jobs(job, &outage);
	add_hosts(job, &outage);
	add_neighbours(&job->report, &outage);
	outage_free(&outage);
	job_report_gaps(job);
	job_report_doubt_of_file(job, job->fabric);
	return job_conclude(job);
}
