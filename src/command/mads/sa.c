/* `sa`: any table of the subnet administrator. */
#include "live/sa.h"

#include <infiniband/mad.h>
#include <strings.h>

#include "base/parse.h"
#include "command/mads/mad_rows.h"
#include "decode/encode.h"
#include "decode/field_names.h"
#include "fabric/address.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "mad/bits.h"

enum { PATH_HAS_AN_END = 0xf << 2 }; /* the component bits of DGID, SGID, DLID and SLID */
enum { TRACE_RECORD = 0x39, MULTIPATH_RECORD = 0x3a };

struct field_place {
	uint32_t record, item;
};

struct sa_table {
	const struct session *session;
	const struct payload *payload;
	struct question question;
	const struct sa_query *query;
	size_t in_tree; /* the record, counted from 1 */
	struct tree tree;
	VEC(struct field_place) fields; /* for CSV */
};

static const struct mad_class *
sa_class(void)
{
	return class_of_mad((const uint8_t[]){ BASE_INFINIBAND, CLASS_SA }, 2);
}

static const char *
record_word(size_t index)
{
	const struct payload *payload = class_payload_at(sa_class(), index);

	return payload ? payload_head(payload)->name : NULL;
}

static void
free_table(void *state)
{
	struct sa_table *table = state;

	tree_free(&table->tree);
	vec_free(&table->fields);
	free(table);
}

/* The value of a field for a port's LID, if it is a TARGET other than a LID. */
static const char *
target_in(const char *assignment)
{
	const char *equals = strchr(assignment, '=');
	uint64_t number, guid;

	if (!equals || equals - assignment < 3 || strncasecmp(equals - 3, "LID", 3) ||
	    !strncasecmp(assignment, "MLID=", 5) || !equals[1])
		return NULL;

	const char *value = equals + 1;

	if (!parse_number(value, UINT64_MAX, &number))
		return value;
	return number > UINT16_MAX && address_guid(value, &guid) ? value : NULL;
}

static enum run
find_lid(struct job *job, const char *target, int *lid)
{
	port_list ports = { 0 };
	enum run result = job_end_ports(job, target, &ports);

	if (result == RUN_DONE && ports.count > 1)
		result = job_fail(job, ERROR_INPUT,
				  "%s has %zu ports, each with its own LID; `nodes %s` lists them",
				  target, ports.count, target);
	if (result == RUN_DONE)
		record_want(job->fabric, port_query(ports.items[0], &port_info), &job->need);
	if (result == RUN_DONE && job->need.waiting)
		result = RUN_WAITING;
	if (result == RUN_DONE && (*lid = port_lid(ports.items[0])) <= 0)
		result = job_fail(job, ERROR_NO_REPLY, "no LID is known for %s",
				  port_phrase(ports.items[0]).text);
	vec_free(&ports);
	return result;
}

/* Unless `look_up` is set, a target stands for any LID, so that the rest can be checked first. */
static enum run
encode_fields(struct job *job, struct sa_table *table, bool look_up)
{
	size_t count = job->call.arguments.count - 1;
	struct arena words = { 0 };
	const char **fields = arena_alloc(&words, (count + 1) * sizeof *fields);
	enum run result = RUN_DONE;
	struct encoded mad;

	for (size_t i = 0; result == RUN_DONE && i < count; i++) {
		const char *given = job_argument(job, i + 1), *target = target_in(given);
		int lid = 1;

		if (target && look_up)
			result = find_lid(job, target, &lid);
		fields[i] = given;
		if (target)
			fields[i] =
				arena_printf(&words, "%.*s%d", (int)(target - given), given, lid);
	}
	if (result == RUN_DONE && !encode_sa_query(&mad, table->payload, fields, count, &job->err))
		result = RUN_FAILED;
	if (result == RUN_DONE) {
		table->question.component_mask = bits_get(mad.bytes, SA_COMPONENT_MASK);
		memcpy(table->question.data, mad.bytes + SA_DATA_AT, MAD_SIZE - SA_DATA_AT);
	}
	arena_free(&words);
	return result;
}

static bool
read_query(struct job *job, struct sa_table *table)
{
	const char *word = job_argument(job, 0);
	struct question *question = &table->question;
	size_t unused;

	if (!(table->payload = class_payload_named(sa_class(), word)))
		return parse_word(word, record_word, &unused,
				  arena_printf(&job->arena,
					       "there is no record \"%.40s\"; choose from", word),
				  &job->err);

	const struct attribute *record = payload_head(table->payload);

	if (record->id == TRACE_RECORD || record->id == MULTIPATH_RECORD)
		return fail(&job->err, ERROR_INPUT,
			    "a %s takes a method of its own, and ibscope sends only Get and "
			    "GetTable; try `route FROM TO`",
			    record->name);
	*question = (struct question){ CLASS_SA, .whole_table = record->id != CLASS_PORT_INFO,
				       .attribute = record->id };
	if (encode_fields(job, table, false) != RUN_DONE)
		return false;
	return record->id != IB_SA_ATTR_PATHRECORD || question->component_mask & PATH_HAS_AN_END ||
	       fail(&job->err, ERROR_INPUT,
		    "every path between every pair of ports would keep the SM busy for long: give "
		    "SLID, DLID, SGID or DGID");
}

static struct found
record_at(const struct sa_table *table, size_t index)
{
	return (struct found){ sa_record(table->query, index),
			       payload_head(table->payload)->size,
			       .bare = true,
			       .is_record = true,
			       .class = sa_class(),
			       .payload = table->payload };
}

static const struct tree *
tree_of(struct sa_table *table, size_t index)
{
	struct found found = record_at(table, index);

	if (table->in_tree != index + 1)
		decode_found(&table->tree, &found);
	table->in_tree = index + 1;
	return &table->tree;
}

/* Another page may have asked the same again since, and got fewer. */
static bool
is_there(const struct sa_table *table, size_t index)
{
	return sa_record(table->query, index);
}

static const struct tree *
tree_in_row(const struct table *shown, size_t index)
{
	static const struct tree empty;

	return is_there(shown->context, index) ? tree_of(shown->context, index) : &empty;
}

static void
fill_record(const struct table *shown, size_t index, struct row *row)
{
	row_number(row, index + 1);
	if (is_there(shown->context, index))
		row_summary(row, tree_of(shown->context, index));
	else
		row_unknown(row);
}

static bool
open_record(const struct table *shown, size_t index, struct report *out, struct error *err)
{
	const struct sa_table *table = shown->context;
	struct found found = record_at(table, index);

	if (!is_there(table, index))
		return fail(err, ERROR_INPUT, "the table has changed: r reads it again");
	report_mad(out, table->session, &found);
	return true;
}

static void
fill_field(const struct table *shown, size_t index, struct row *row)
{
	struct sa_table *table = shown->context;
	struct field_place place = table->fields.items[index];
	const struct tree *tree = tree_of(table, place.record);
	struct text value = { 0 };

	item_format(&value, tree, &tree->items.items[place.item]);
	row_number(row, place.record + 1);
	row_string(row, tree->items.items[place.item].name);
	row_string(row, text_string(&value));
	text_free(&value);
}

static enum page_step
list_fields(struct table *shown, bool keeps_rows, struct error *err)
{
	struct sa_table *table = shown->context;

	(void)keeps_rows;
	(void)err;
	table->fields.count = 0;
	for (uint32_t record = 0; record < table->query->count; record++) {
		const struct tree *tree = tree_of(table, record);

		for (uint32_t item = 0; item < tree->items.count; item++)
			if (tree->items.items[item].kind == ITEM_FIELD)
				vec_push(&table->fields, (struct field_place){ record, item });
	}
	shown->row_count = table->fields.count;
	return PAGE_LAST;
}

static void
add_records(struct job *job, struct sa_table *table)
{
	static const struct column record_columns[] = { { "record", "#", COLUMN_RIGHT },
							{ "summary", "Record", COLUMN_SHRINK } };
	static const struct column field_columns[] = { { "record", NULL, 0 },
						       { "name", NULL, 0 },
						       { "text", NULL, 0 } };
	struct report *report = &job->report;
	size_t count = table->query->count;
	enum audience listed_for = !count || job_option(job, "list") ? FOR_PEOPLE : FOR_PANE;
	struct table records = { .key = "records",
				 .empty = "The SA has no such record.",
				 COLUMNS(record_columns),
				 .row_count = count,
				 .context = table,
				 .fill = fill_record,
				 .tree = tree_in_row,
				 .each_tree_field = field_names_each,
				 .open = open_record };

	table->in_tree = 0;
	report_table(report, records);
	report_only_for(report, listed_for);
	report_table(report, (struct table){ .key = "fields",
					     COLUMNS(field_columns),
					     .context = table,
					     .fill = fill_field,
					     .read_page = list_fields });
	report_only_for(report, FOR_CSV);
	report_trees(report, records, (struct tree_form){ 0 });
	report_not_for(report, listed_for | FOR_CSV);
}

enum { STATUS_SA_INVALID = 0x0200 };

static enum run
explain_refusal(struct job *job, const struct sa_table *table)
{
	static const struct name reasons[] = {
		{ 1, "it lacks the resources" },
		{ 2, "the request is invalid" },
		{ 4, "there are too many records" },
		{ 5, "a GID is invalid" },
		{ 6, "it needs more fields" },
		{ 7, "the request is denied" },
		{ 0 },
	};
	uint16_t status = table->query->status;
	const char *reason = name_of(reasons, status >> 8);

	/* OpenSM calls the request invalid. */
	if (table->question.attribute == IB_SA_ATTR_PKEYTABLERECORD &&
	    status == STATUS_SA_INVALID && !job->session->settings.keys.sa_key)
		reason = "that needs the SA's key; set sa_key in ibdiag.conf to the SM's, or use "
			 "`show pkeys`";
	if (job->session->settings.demo)
		reason = "the demo has only PathRecord and MCMemberRecord";

	return job_fail(job, ERROR_NO_REPLY, "the SA gives no %s: %s (status 0x%04x)",
			payload_head(table->payload)->name,
			reason ? reason : "it does not support that", status);
}

static enum run
run_sa(struct job *job)
{
	struct sa_table *table = job_state(job, sizeof *table, free_table);
	struct target local;

	if (!read_query(job, table))
		return RUN_FAILED;
	if (job->session->settings.files.count || (job->fabric && !fabric_can_ask(job->fabric)))
		return job_fail(job, ERROR_INPUT, "a saved fabric has no SA to ask");

	/* Our own port tells where the SM is. */
	enum run result = job_target(job, "0", NULL, &local);

	if (result == RUN_DONE)
		result = encode_fields(job, table, true);
	if (result != RUN_DONE)
		return result;
	record_want(job->fabric, port_query(end_port(job->fabric->local), &port_info), &job->need);
	if (!job->need.waiting)
		table->query = sa_want(job->fabric, &table->question,
				       payload_head(table->payload)->size, &job->need);
	if (job->need.waiting)
		return RUN_WAITING;
	if (!table->query)
		return job_fail(job, ERROR_NO_REPLY,
				"there is no SA to ask: no subnet manager has set up %s",
				job->fabric->origin);
	if (table->query->outcome == OUTCOME_REFUSED &&
	    table->query->status != STATUS_SA_NO_RECORDS)
		return explain_refusal(job, table);
	if (table->query->outcome != OUTCOME_ANSWERED && table->query->outcome != OUTCOME_REFUSED)
		return job_fail(job, ERROR_NO_REPLY,
				"the SA at LID %d gives no usable answer; `managers` shows whether "
				"it runs%s",
				port_sm_lid(job->fabric->local),
				table->query->outcome == OUTCOME_TIMED_OUT
					? sa_silence_hint(job->fabric)
					: "");
	table->session = job->session;
	table->tree.show_keys = job->session->settings.show_keys;
	table->tree.namer = job->fabric->discovered ? &job->session->namer : NULL;
	job->reads_once = true;
	add_records(job, table);
	if (table->query->is_cut)
		report_partial(&job->report,
			       "the SA's reply ends within a record, so the table is cut short");
	return RUN_DONE;
}

const struct command sa_command = {
	.name = "sa",
	.usage = "RECORD [FIELD=VALUE...]",
	.summary = "a table of the subnet administrator",
	.details = "RECORD is any that `decode` knows, such as NodeRecord, MCMemberRecord or "
		   "PathRecord, or saquery's short name for it. The SA gives those that match "
		   "every FIELD, as in: sa PathRecord SLID=4 DLID=gpu07. Only a name in place of a "
		   "LID needs discovery.",
	.diags_command = "saquery RECORD",
	.least_arguments = 1,
	.most_arguments = -1,
	.arguments = { { COMPLETE_WORDS, record_word } },
	.options = (const struct command_option[]){ { "list", .help = "one line for each record" },
						    { 0 } },
	.needs = NEEDS_NOTHING,
	.run = run_sa,
};
