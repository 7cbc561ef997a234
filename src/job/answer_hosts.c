#include "job/answer_hosts.h"

#include <string.h>
#include <strings.h>

#include "base/natural_order.h"
#include "base/word_set.h"
#include "diagnose/hosts.h"
#include "fabric/address.h"
#include "fabric/port.h"
#include "job/table_options.h"
#include "print/query/excerpt.h"

enum { WHOLE_NODE = -1 };

struct answer_hosts {
	const struct fabric *old, *now; /* NULL for the baseline, and for the job's fabric */
	struct word_set names;
	struct word_set absent; /* named by a FILTER or a plan, so any may be a switch */
	struct map unnamed;	/* adapters whose description names no host, by GUID */
	const char *first_unnamed;
	bool has_stranger; /* a device that is gone, and not known to be a host or a switch */
};

static struct answer_hosts *
hosts_of(struct job *job)
{
	if (!job->answer_hosts)
		job->answer_hosts = xcalloc(1, sizeof *job->answer_hosts);
	return job->answer_hosts;
}

void
answer_hosts_compare(struct job *job, const struct fabric *old, const struct fabric *now)
{
	hosts_of(job)->old = old;
	hosts_of(job)->now = now;
}

void
answer_hosts_free(struct job *job)
{
	if (!job->answer_hosts)
		return;
	word_set_free(&job->answer_hosts->names);
	word_set_free(&job->answer_hosts->absent);
	map_free(&job->answer_hosts->unnamed);
	free(job->answer_hosts);
	job->answer_hosts = NULL;
}

/* A description comes from the host itself, and "ALL" or "gpu[1-999]" would drain others. */
static bool
is_safe_for_slurm(const char *host)
{
	static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
				      "0123456789._-";

	return host && host[0] && host[0] != '-' && !host[strspn(host, letters)] &&
	       strcasecmp(host, "ALL") != 0;
}

/* `name` may go on to name an adapter, as in "gpu1 mlx5_0". */
static void
add_absent_host(struct answer_hosts *hosts, const char *name)
{
	const char *host = name ? arena_prefix(&hosts->absent.arena, name, strcspn(name, " ")) : "";

	if (is_safe_for_slurm(host) && !looks_like_address(host))
		word_set_add(&hosts->absent, host, strlen(host));
	else
		hosts->has_stranger = true;
}

static void
add_node(struct answer_hosts *hosts, struct node *node)
{
	if (node->type != NODE_CA || is_aggregation_node(node))
		return;
	if (is_safe_for_slurm(node->host)) {
		word_set_add(&hosts->names, node->host, strlen(node->host));
		return;
	}
	map_put(&hosts->unnamed, node->guid, node);
	if (!hosts->first_unnamed)
		hosts->first_unnamed = arena_string(&hosts->names.arena, node->brief_name);
}

static const struct fabric *
present_fabric(const struct job *job)
{
	return job->answer_hosts->now ? job->answer_hosts->now : job->fabric;
}

/* A switch's port stands for the host at the end of its cable, even if that has since gone. */
static void
add_place(struct job *job, uint64_t guid, int64_t number)
{
	struct answer_hosts *hosts = job->answer_hosts;
	const struct fabric *old = hosts->old ? hosts->old : job->session->baseline;
	struct node *node = fabric_node(present_fabric(job), guid);

	if (!node && old)
		node = fabric_node(old, guid);
	if (!node) {
		hosts->has_stranger = true;
		return;
	}
	if (is_switch(node) && number > 0 && number <= node->port_count) {
		const struct port *far = port_far_end_since(&node->ports[number], old);

		if (far)
			node = far->node;
	}
	add_node(hosts, node);
}

static void
add_ends(struct job *job, const struct row *row, const struct cell *cell)
{
	for (size_t i = 0; i < cell->list.count; i++) {
		const struct element *end = cell_element(row, cell, i);
		const struct member *guid = element_member(end, "guid");
		const struct member *port = element_member(end, "port");

		if (guid && guid->key)
			add_place(job, strtoull(member_text(row, guid), NULL, 0),
				  port->type == CELL_REAL ? (int64_t)port->number : WHOLE_NODE);
	}
}

/* "guid", "a.guid" and so on. */
static bool
holds_a_guid(const struct column *column)
{
	const char *dot = column->key ? strrchr(column->key, '.') : NULL;

	return column->key && !strcmp(dot ? dot + 1 : column->key, "guid");
}

/* A row with ends is about those. Its other lists name bystanders, such as a jam's victims. */
static bool
is_of_bystanders(const struct table *table, const struct column *list)
{
	for (const struct column *each = table->columns;
	     each < table->columns + table->column_count; each++)
		if (each->key && !strcmp(each->key, "ends"))
			return each != list;
	return false;
}

static void
add_row(struct job *job, const struct table *table, const struct row *row)
{
	vec_each (name, &row->absent_hosts)
		add_absent_host(job->answer_hosts, *name);
	if (row->jump.kind == JUMP_NODE || row->jump.kind == JUMP_PORT)
		add_place(job, row->jump.id,
			  row->jump.kind == JUMP_PORT ? (int64_t)row->jump.port : WHOLE_NODE);
	for (size_t c = 0; c < table->column_count; c++) {
		if (row->cells[c].type == CELL_LIST && !is_of_bystanders(table, &table->columns[c]))
			add_ends(job, row, &row->cells[c]);
		else if (row->cells[c].type == CELL_STRING && holds_a_guid(&table->columns[c]))
			add_place(job, strtoull(cell_value(row, c), NULL, 0), WHOLE_NODE);
	}
}

/* Facts are about the whole answer, so they count only if it has no rows to choose from. */
static bool
add_sections(struct job *job, const struct report *excerpt, enum section_kind kind)
{
	struct row row = { .is_data = true };
	bool has_any = false;

	vec_each (section, &excerpt->sections) {
		const struct table *table = &(*section)->table;
		size_t count = kind == SECTION_FACTS ? 1 : table->row_count;

		if ((*section)->kind != kind || table->is_aside)
			continue;
		has_any = true;
		for (size_t i = 0; i < count; i++) {
			table_row(table, i, &row);
			if (!row.spares_hosts)
				add_row(job, table, &row);
		}
	}
	row_free(&row);
	return has_any;
}

/* Sets `found` in the words that are the name of a switch, even of one that is lost. */
static void
mark_switches(struct word_set *words, const struct fabric *fabric)
{
	if (!fabric || !words->words.count)
		return;
	vec_each (node, &fabric->nodes) {
		const char *name = (*node)->host ? (*node)->host : (*node)->name;
		struct word *word = word_set_find(words, name, strlen(name));

		if (word && is_switch(*node))
			word->found = true;
	}
}

static void
take_absent_hosts(struct job *job)
{
	struct answer_hosts *hosts = job->answer_hosts;

	mark_switches(&hosts->absent, job->fabric);
	mark_switches(&hosts->absent, job->session->baseline);
	vec_each (word, &hosts->absent.words)
		if (!(*word)->found)
			word_set_add(&hosts->names, (*word)->text, strlen((*word)->text));
}

static int
compare_names(const void *a, const void *b)
{
	return compare_naturally(*(const char *const *)a, *(const char *const *)b);
}

static void
fill_list(const struct table *table, size_t index, struct row *row)
{
	(void)index;
	row_string(row, table->context);
}

static void
report_list(struct job *job)
{
	static const struct column columns[] = { { "hostlist", NULL, 0 } };
	struct report *report = &job->report;
	struct answer_hosts *hosts = job->answer_hosts;
	VEC(const char *) names = { 0 };
	struct text list = { 0 };

	take_absent_hosts(job);
	vec_each (word, &hosts->names.words)
		vec_push(&names, (*word)->text);
	if (hosts->has_stranger)
		report_partial(report, "the list lacks what is gone and not known to be a host, "
				       "which the answer without --hostlist names");
	if (hosts->first_unnamed)
		report_partial(report,
			       "the list lacks %s adapter%s whose description names no host, "
			       "such as %s",
			       format_count(hosts->unnamed.count).text,
			       plural(hosts->unnamed.count), hosts->first_unnamed);
	vec_sort(&names, compare_names);
	add_slurm_host_list(&list, names.items, names.count);
	if (list.length)
		text_printf(report_verbatim(report), "%s\n", list.data);
	else
		report_verbatim(report);
	report_only_for(report, FOR_PEOPLE);
	report_facts(report, (struct table){ .key = "",
					     COLUMNS(columns),
					     .context = arena_printf(&report->arena, "%s",
								     text_string(&list)),
					     .fill = fill_list });
	report_only_for(report, FOR_DATA);
	text_free(&list);
	vec_free(&names);
}

static bool
note_hosts(struct job *job)
{
	struct table_query query = { 0 };
	struct report excerpt = { 0 };
	bool ok = table_options_read_for_rows(&job->call, &query, &job->err) &&
		  excerpt_make(&excerpt, &job->report, FOR_JSON, &query, &job->err);

	if (ok && (!present_fabric(job) || (!add_sections(job, &excerpt, SECTION_TABLE) &&
					    !add_sections(job, &excerpt, SECTION_FACTS))))
		ok = fail(&job->err, ERROR_INPUT, "--hostlist: this answer of `%s` names no hosts",
			  job->call.command->name);
	excerpt_free(&excerpt);
	table_query_free(&query);
	return ok;
}

bool
answer_hosts_replace(struct job *job, bool is_whole)
{
	hosts_of(job);

	bool ok = (!is_whole && !job->report.is_part) || note_hosts(job);

	vec_each (section, &job->report.sections)
		(*section)->audience = 0;
	job->report.is_part = job->report.is_outline = job->report.text_is_csv = false;
	if (ok && is_whole)
		report_list(job);
	if (is_whole)
		answer_hosts_free(job);
	return ok;
}
