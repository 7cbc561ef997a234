#include "command/mads/mad_rows.h"

#include "base/units.h"
#include "decode/field_names.h"
#include "decode/summary.h"
#include "mad/bits.h"
#include "print/query/tree_field.h"

struct tree
session_tree(const struct session *session)
{
	return (struct tree){ .show_keys = session->settings.show_keys,
			      .namer = session->fabric ? &session->namer : NULL };
}

void
report_mad(struct report *report, const struct session *session, const struct found *found)
{
	struct tree *tree = &report_tree(report)->tree;

	*tree = session_tree(session);
	decode_found(tree, found);
	report->title = "MAD";
}

void
add_time_of_day(struct text *out, int64_t at_us)
{
	text_printf(out, "%s.%06d", format_time_of_day(at_us).text, (int)(at_us % SECOND));
}

void
row_round_trip(struct row *row, int64_t us)
{
	if (us < 0) {
		row_none(row);
		return;
	}
	row_number(row, (uint64_t)us);
	if (row_shows_latest(row))
		row_show_text(row, format_microseconds(us).text);
}

void
row_summary(struct row *row, const struct tree *tree)
{
	row_string(row, tree->summary);
	if (tree->is_mad && mad_status(tree->bytes))
		row_tone(row, TONE_ERROR);
	text_add(&row->help, tree->summary);
}

/* The explorer's fabric comes and goes. */
static const struct places *
places_of(struct mad_rows *rows)
{
	rows->list->places.fabric_namer = rows->session->fabric ? &rows->session->namer : NULL;
	return &rows->list->places;
}

static void
decode_listed(struct mad_rows *rows, const struct listed_mad *mad, enum extent extent,
	      struct tree *tree)
{
	places_of(rows);
	tree->show_keys = rows->session->settings.show_keys;
	mad_list_decode_part(rows->list, mad, extent, tree);
}

void
mad_rows_report_mad(struct mad_rows *rows, const struct listed_mad *mad, struct report *report)
{
	struct tree *tree = &report_tree(report)->tree;

	decode_listed(rows, mad, EXTENT_WHOLE, tree);
	tree_keep_names(tree);
	tree->namer = rows->list->places.fabric_namer;
	report->title = "MAD";
}

static const struct listed_mad *
mad_in_row(const struct table *table, size_t index)
{
	const struct mad_rows *rows = table->context;

	return rows->chosen ? &rows->chosen[index] : mad_list_at(rows->list, rows->first + index);
}

static const struct tree *
tree_of(struct mad_rows *rows, const struct listed_mad *mad, enum extent extent)
{
	if (rows->in_tree == mad->number &&
	    (rows->extent == extent || rows->extent == EXTENT_WHOLE))
		return &rows->tree;
	decode_listed(rows, mad, extent, &rows->tree);
	rows->in_tree = mad->number;
	rows->extent = extent;
	return &rows->tree;
}

/* Each of these adds one cell. */

static void
add_number(struct mad_rows *rows, const struct listed_mad *mad, struct row *row)
{
	(void)rows;
	row_number(row, mad->number);
}

static void
add_time(struct mad_rows *rows, const struct listed_mad *mad, struct row *row)
{
	if (!mad->has_time) {
		row_none(row);
		return;
	}
	text_clear(&rows->scratch);
	text_add_microseconds(&rows->scratch, mad->at_us);
	row_real_spelled(row, (double)mad->at_us / SECOND, rows->scratch.data);
	if (!rows->start_us || !row_shows_latest(row))
		return;
	text_clear(&rows->scratch);
	add_time_of_day(&rows->scratch, rows->start_us + mad->at_us);
	row_show_text(row, rows->scratch.data);
}

static void
add_end(struct mad_rows *rows, const struct endpoint *end, const struct mad_place *place,
	struct row *row)
{
	const char *name = row->is_data ? NULL : place_short_name(places_of(rows), place);

	text_clear(&rows->scratch);
	endpoint_format(&rows->scratch, end);
	if (rows->scratch.length)
		row_string(row, rows->scratch.data);
	else
		row_none(row);
	if (name)
		row_show_text(row, name);
}

static void
add_from(struct mad_rows *rows, const struct listed_mad *mad, struct row *row)
{
	add_end(rows, &mad->frame.from, pairing_goes_back(mad) ? mad->node : mad->asker, row);
}

static void
add_to(struct mad_rows *rows, const struct listed_mad *mad, struct row *row)
{
	add_end(rows, &mad->frame.to, pairing_goes_back(mad) ? mad->asker : mad->node, row);
}

void
mad_rows_add_node(struct mad_rows *rows, const struct mad_place *place, struct row *row)
{
	const char *name = place_short_name(places_of(rows), place);

	if (name) {
		row_string(row, name);
		row->cells[row->count - 1].is_name = true;
		return;
	}
	row_none(row);
	if (place) {
		row_show_text(row, place->address);
		row_tone(row, TONE_PLAIN);
	}
}

static void
add_asker(struct mad_rows *rows, const struct listed_mad *mad, struct row *row)
{
	mad_rows_add_node(rows, mad->asker, row);
}

static void
add_node(struct mad_rows *rows, const struct listed_mad *mad, struct row *row)
{
	mad_rows_add_node(rows, mad->node, row);
}

static const struct {
	const char *words;
	enum tone tone;
} says[] = {
	[MAD_NOT_ASKING] = { "answers ", TONE_PLAIN },
	[MAD_UNANSWERED] = { "no reply", TONE_WARNING },
	/* Without the word "reply", so that a search for "no reply" passes over it. */
	[MAD_ANSWERED] = { "answer is ", TONE_PLAIN },
	[MAD_REFUSED] = { "refused in ", TONE_ERROR },
	[MAD_RETRIED] = { "retried", TONE_WARNING },
};

static void
add_pair(struct mad_rows *rows, const struct listed_mad *mad, struct row *row)
{
	if (mad->pair)
		row_number(row, mad->pair);
	else
		row_none(row);
	/* In the explorer, Took says what became of a request without a reply. */
	if (!mad->pair && (mad->role != ROLE_REQUEST || rows->session->owns_terminal))
		return;
	text_clear(&rows->scratch);
	text_add(&rows->scratch, says[mad->outcome].words);
	if (mad->pair)
		text_add_decimal(&rows->scratch, mad->pair);
	row_show_text(row, rows->scratch.data);
	row_tone(row, says[mad->outcome].tone);
}

/* The value is the reply's, so that no round trip counts twice. People see it on both. */
static void
add_took(struct mad_rows *rows, const struct listed_mad *mad, struct row *row)
{
	if (mad->role != ROLE_REQUEST) {
		row_round_trip(row, mad->round_trip_us);
		return;
	}
	row_none(row);
	if (!mad->pair && rows->session->owns_terminal) {
		row_show_text(row, mad->outcome == MAD_NOT_ASKING ? "waiting"
								  : says[mad->outcome].words);
		row_tone(row, says[mad->outcome].tone);
	}
	if (mad->round_trip_us < 0 || !row_shows_latest(row))
		return;
	text_clear(&rows->scratch);
	text_add_char(&rows->scratch, '(');
	text_add(&rows->scratch, format_microseconds(mad->round_trip_us).text);
	text_add_char(&rows->scratch, ')');
	row_show_text(row, rows->scratch.data);
}

static void
add_waited(struct mad_rows *rows, const struct listed_mad *mad, struct row *row)
{
	(void)rows;
	row_round_trip(row, mad->role == ROLE_REQUEST ? mad->round_trip_us : -1);
}

/* A screen is narrow, and the Node column says where a directed route leads. */
static void
show_briefly(struct mad_rows *rows, const struct listed_mad *mad, const struct tree *tree,
	     struct row *row)
{
	enum mad_mark mark = mad_mark_of(mad);
	struct text *out = &rows->scratch;

	text_clear(out);
	text_add_char(out, mad_mark_sign(mark));
	text_add_char(out, ' ');
	text_add_bytes(out, tree->summary + tree->smp_class_end,
		       tree->path_at - tree->smp_class_end);
	text_add(out, tree->summary + (mad->node ? tree->path_end : tree->path_at));
	row_show_text(row, out->data);
	row_tone(row, mad_mark_tone(mark));
}

static void
add_one_line(struct mad_rows *rows, const struct listed_mad *mad, struct row *row)
{
	const struct tree *tree = tree_of(rows, mad, EXTENT_SUMMARY);

	row_summary(row, tree);
	if (rows->session->owns_terminal && row_shows_latest(row))
		show_briefly(rows, mad, tree, row);
}

/* Adds a null cell and returns false if the MAD lacks that field of the header. */
static bool
read_header(const struct listed_mad *mad, struct row *row, uint64_t *value, unsigned bit,
	    unsigned bits)
{
	if (!listed_mad_has(mad, 0, 2) || !listed_mad_has(mad, bit / 8, bits / 8)) {
		row_none(row);
		return false;
	}
	*value = bits_get(mad->bytes, bit, bits);
	return true;
}

static void
add_class(struct mad_rows *rows, const struct listed_mad *mad, struct row *row)
{
	uint64_t class;

	(void)rows;
	if (read_header(mad, row, &class, MAD_CLASS))
		row_code(row, class_of_mad(mad->bytes, mad->size)->name, class, 2);
}

static void
add_method(struct mad_rows *rows, const struct listed_mad *mad, struct row *row)
{
	uint64_t method;

	(void)rows;
	if (read_header(mad, row, &method, MAD_METHOD))
		row_code(row, method_name(class_of_mad(mad->bytes, mad->size), (uint8_t)method),
			 method, 2);
}

static void
add_attribute(struct mad_rows *rows, const struct listed_mad *mad, struct row *row)
{
	uint64_t id;

	(void)rows;
	if (mad->pasted && mad->pasted->bare) {
		const struct attribute *attribute = payload_head(mad->pasted->payload);

		row_code(row, attribute->name, attribute->id, 4);
	} else if (read_header(mad, row, &id, MAD_ATTRIBUTE)) {
		row_code(row, attribute_name(class_of_mad(mad->bytes, mad->size), (uint16_t)id), id,
			 4);
	}
}

static void
add_status(struct mad_rows *rows, const struct listed_mad *mad, struct row *row)
{
	uint64_t word;

	if (!read_header(mad, row, &word, MAD_STATUS_WORD))
		return;
	row_code(row, NULL, mad_status(mad->bytes), 4);
	text_clear(&rows->scratch);
	describe_status(&rows->scratch, class_of_mad(mad->bytes, mad->size),
			mad_status(mad->bytes));
	if (rows->scratch.length)
		row_show_text(row, rows->scratch.data);
}

static void
add_tid(struct mad_rows *rows, const struct listed_mad *mad, struct row *row)
{
	uint64_t tid;

	(void)rows;
	if (read_header(mad, row, &tid, MAD_TID))
		row_guid(row, tid);
}

static void
add_outcome(struct mad_rows *rows, const struct listed_mad *mad, struct row *row)
{
	static const char *const words[] = { [MAD_UNANSWERED] = "unanswered",
					     [MAD_ANSWERED] = "answered",
					     [MAD_REFUSED] = "refused",
					     [MAD_RETRIED] = "retried" };

	(void)rows;
	if (mad->outcome == MAD_NOT_ASKING)
		row_none(row);
	else
		row_string(row, words[mad->outcome]);
}

static void
add_conversation(struct mad_rows *rows, const struct listed_mad *mad, struct row *row)
{
	(void)rows;
	row_number(row, mad->conversation);
}

static void
add_changes(struct mad_rows *rows, const struct listed_mad *mad, struct row *row)
{
	if (!mad->earlier) {
		row_none(row);
		return;
	}

	const struct tree *tree = tree_of(rows, mad, EXTENT_SUMMARY);

	row_list(row);
	vec_each (item, &tree->items) {
		if (!item->was)
			continue;
		text_clear(&rows->scratch);
		item_format(&rows->scratch, tree, item);
		row_list_change(row, item->name, item->was, text_string(&rows->scratch));
	}
}

/* The port of the node that the modifier names. An SL-to-VL table belongs to its output port. */
static void
add_port(struct mad_rows *rows, const struct listed_mad *mad, struct row *row)
{
	uint64_t modifier;

	(void)rows;
	if (!read_header(mad, row, &modifier, MAD_MODIFIER))
		return;

	const struct payload *payload = class_payload(
		class_of_mad(mad->bytes, mad->size), (uint16_t)bits_get(mad->bytes, MAD_ATTRIBUTE));
	const struct field *field = payload ? layout_find(&payload->modifier, "port") : NULL;

	if (payload && !field)
		field = layout_find(&payload->modifier, "output port");
	if (field)
		row_number(row,
			   bits_get(mad->bytes, BIT_OF(MAD_MODIFIER) + field->bit, field->bits));
	else
		row_none(row);
}

/* Each column, with the function that makes its cell. */
#define MAD_COLUMNS(X) \
	X(add_number, "number", "No.", COLUMN_RIGHT) \
	X(add_time, "time", "Time", COLUMN_SECONDS | COLUMN_RIGHT | COLUMN_EXTRA) \
	X(add_from, "from", NULL, 0) \
	X(add_to, "to", NULL, 0) \
	X(add_asker, "asker", "Asker", COLUMN_EXTRA | COLUMN_LEAST | COLUMN_APPENDED) \
	X(add_node, "node", "Node", COLUMN_APPENDED) \
	X(add_pair, "pair", "Pair", COLUMN_EXTRA) \
	X(add_took, "round_trip_us", "Took", COLUMN_MICROSECONDS | COLUMN_RIGHT) \
	X(add_one_line, "summary", "MAD", COLUMN_SHRINK) \
	X(add_class, "class", NULL, COLUMN_APPENDED) \
	X(add_method, "method", NULL, COLUMN_APPENDED) \
	X(add_attribute, "attribute", NULL, COLUMN_APPENDED) \
	X(add_status, "status", NULL, COLUMN_APPENDED) \
	X(add_tid, "tid", NULL, COLUMN_APPENDED) \
	X(add_outcome, "outcome", NULL, COLUMN_APPENDED) \
	X(add_conversation, "conversation", NULL, COLUMN_APPENDED) \
	X(add_changes, "changes", NULL, COLUMN_APPENDED) \
	X(add_waited, "waited_us", NULL, COLUMN_MICROSECONDS | COLUMN_APPENDED) \
	X(add_port, "port", NULL, COLUMN_EXACT | COLUMN_APPENDED)
#define AS_COLUMN(add, ...) { __VA_ARGS__ },
#define AS_MAKER(add, ...) add,

static const struct column columns[] = { MAD_COLUMNS(AS_COLUMN) };
static void (*const makers[])(struct mad_rows *rows, const struct listed_mad *mad,
			      struct row *row) = { MAD_COLUMNS(AS_MAKER) };

static void
fill(const struct table *table, size_t index, struct row *row)
{
	const struct listed_mad *mad = mad_in_row(table, index);

	for (column_set rest = ~row->unwanted & all_ones(COUNT(makers)); rest; rest &= rest - 1) {
		size_t column = (size_t)first_column(rest);

		row_skip_to(row, column);
		makers[column](table->context, mad, row);
	}
	row_skip_to(row, COUNT(makers));
	row->moves = true;
}

/* Which part of a MAD of some class and attribute can have a field. */
struct whereabouts {
	bool in_headers, in_payload;
};

static const struct whereabouts *
find_whereabouts(struct mad_rows *rows, const struct mad_class *class,
		 const struct payload *payload, const struct tree_field *field)
{
	const uint64_t key[] = { (uintptr_t) class, (uintptr_t)payload, field->hash };
	const struct whereabouts *known =
		map_get(&rows->whereabouts, text_map_hash(key, sizeof key));

	if (known)
		return known;

	struct tree_field_search headers = { field, false }, data = { field, false };
	struct whereabouts *found = arena_alloc(&rows->arena, sizeof *found);

	field_names_of_headers(class, tree_field_consider, &headers);
	if (payload)
		field_names_of_payload(payload, tree_field_consider, &data);
	*found = (struct whereabouts){ headers.found, data.found };
	map_put(&rows->whereabouts, text_map_hash(key, sizeof key), found);
	return found;
}

static const struct tree *
tree_with_field(const struct table *table, size_t index, const struct tree_field *field)
{
	struct mad_rows *rows = table->context;
	const struct listed_mad *mad = mad_in_row(table, index);

	if (!listed_mad_has(mad, 0, BIT_OF(MAD_ATTRIBUTE) / 8 + 2) ||
	    mad_list_override(rows->list, mad))
		return tree_of(rows, mad, EXTENT_WHOLE);

	const struct mad_class *class = class_of_mad(mad->bytes, mad->size);
	const struct whereabouts *where = find_whereabouts(
		rows, class, class_payload(class, (uint16_t)bits_get(mad->bytes, MAD_ATTRIBUTE)),
		field);

	if (where->in_payload)
		return tree_of(rows, mad, where->in_headers ? EXTENT_WHOLE : EXTENT_DATA);
	return where->in_headers ? tree_of(rows, mad, EXTENT_HEADERS) : NULL;
}

static const struct tree *
tree_in_row(const struct table *table, size_t index)
{
	return tree_of(table->context, mad_in_row(table, index), EXTENT_WHOLE);
}

static bool
open_mad(const struct table *table, size_t index, struct report *out, struct error *err)
{
	(void)err;
	mad_rows_report_mad(table->context, mad_in_row(table, index), out);
	return true;
}

struct table
mad_rows_table(struct mad_rows *rows, size_t count)
{
	rows->in_tree = 0;
	return (struct table){ .key = "list",
			       COLUMNS(columns),
			       .row_count = count,
			       .context = rows,
			       .fill = fill,
			       .tree = tree_in_row,
			       .tree_with = tree_with_field,
			       .each_tree_field = field_names_each,
			       .open = open_mad };
}

struct mad_rows *
mad_rows_of(const struct table *table)
{
	return table->fill == fill ? table->context : NULL;
}

void
mad_rows_free(struct mad_rows *rows)
{
	mad_marks_free(&rows->marks);
	tree_free(&rows->tree);
	text_free(&rows->scratch);
	map_free(&rows->whereabouts);
	arena_free(&rows->arena);
}
