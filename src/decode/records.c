#include "decode/records.h"

#include <string.h>

#include "decode/keys.h"
#include "decode/payload.h"
#include "mad/bits.h"

enum {
	ROW_SIZE = 16,
	SA_HEADER_SIZE = 20, /* RMPP counts it as payload, in every segment */
	SA_DATA_SIZE = MAD_SIZE - SA_DATA_AT,
};

static bool
is_zero(const struct decoder *d, size_t at, size_t end)
{
	return decoder_is_zero(d, at, MIN(end, d->data_end));
}

static size_t
end_of_content(const struct decoder *d, size_t at, size_t end)
{
	end = MIN(end, d->data_end);
	return at < end ? at + without_zero_tail(d->tree->bytes + at, end - at) : end;
}

static void
add_hex_row(struct decoder *d, size_t at, size_t end)
{
	/* The start of a field that is cut short is no key, or it would be blank by now. */
	bool may_be_key = !d->first_missing || at * 8 < d->first_missing_bit;
	struct field *field = arena_alloc(&d->tree->arena, sizeof *field);

	text_add(&d->scratch, "Data[");
	text_add_decimal(&d->scratch, at - d->data_at);
	text_add_char(&d->scratch, ']');
	*field = (struct field){ decoder_keep(d),
				 0,
				 (uint16_t)((end - at) * 8),
				 SHOW_BYTES,
				 .secret = may_be_key,
				 .help = "Bytes of no known field, at this offset in the data." };
	/* The explorer takes -K neither as a key nor at its prompt. */
	if (may_be_key && !d->tree->show_keys)
		field->help = "Bytes of no known field. To see them, start ibscope with -K.";
	tree_add_field(d->tree, field, (unsigned)at * 8);
	if (may_be_key)
		keys_note_hidden(d);
}

/* A flag for each byte: whether a field of the data touches it. */
static const uint8_t *
covered_bytes(struct decoder *d)
{
	uint8_t *covered = arena_alloc(&d->tree->arena, d->tree->size);

	vec_each (item, &d->tree->items) {
		if (item->bit + item->bits <= d->data_at * 8 || item->kind != ITEM_FIELD)
			continue;

		size_t at = item->bit / 8, size = (item->bit % 8 + item->bits + 7) / 8;

		covered[at] = true;
		if (size > 1)
			memset(covered + at, true, size);
	}
	return covered;
}

/* A heading for the data from `at` to its end, which has no fields. */
static struct item *
add_undecoded_heading(struct decoder *d, const char *name, size_t at)
{
	struct item *heading =
		tree_add_group(d->tree, name, (unsigned)at * 8, (unsigned)(d->data_end - at) * 8);

	heading->is_undecoded = true;
	return heading;
}

/* The usual case, and quick to tell: the data's fields follow one another up to `end`. */
static bool
fields_reach(const struct decoder *d, size_t end)
{
	const struct item *items = d->tree->items.items;
	size_t reached = d->data_at * 8;

	for (size_t i = d->payload_item; i < d->tree->items.count; i++)
		if (items[i].kind == ITEM_FIELD && items[i].bit / 8 * 8 <= reached)
			reached = MAX(reached, (items[i].bit + items[i].bits + 7U) / 8 * 8);
	return reached >= end * 8;
}

/* Shows as hex the bytes that no field touches, leaving out rows of zeroes. */
static void
add_uncovered(struct decoder *d, size_t content_end)
{
	const uint8_t *covered = covered_bytes(d);
	bool has_heading = false;

	for (size_t next = d->data_at; next < content_end; next++) {
		const uint8_t *uncovered = memchr(covered + next, false, content_end - next);

		if (!uncovered)
			break;
		next = (size_t)(uncovered - covered);
		if (!d->tree->bytes[next])
			continue;

		size_t at = next, end = next + 1;

		while ((at - d->data_at) % ROW_SIZE && !covered[at - 1])
			at--;
		while (end < d->data_end && (end - d->data_at) % ROW_SIZE && !covered[end])
			end++;
		next = end - 1;
		if (!has_heading)
			add_undecoded_heading(d, d->payload ? "Other bytes" : "Data", at);
		has_heading = true;
		add_hex_row(d, at, end);
	}
}

static void
add_rest(struct decoder *d)
{
	size_t content_end = end_of_content(d, d->data_at, d->data_end);

	if (!fields_reach(d, content_end))
		add_uncovered(d, content_end);
	else if (!d->payload && d->data_at < d->data_end &&
		 decoder_has(d, d->data_at, d->data_end - d->data_at))
		add_undecoded_heading(d, "Data", d->data_at)->text = "all zeroes";
}

static void
add_records(struct decoder *d, size_t at, size_t end, size_t step, size_t number)
{
	for (size_t content_end = end_of_content(d, at, end); at < content_end;
	     at += step, d->records++) {
		struct placement where = { d->payload, at, at + step, NULL, NULL };

		if (number > 1 || at + step < content_end) {
			text_add(&d->scratch, "Record ");
			text_add_decimal(&d->scratch, number);
			where.label = decoder_keep(d);
		}
		add_payload(d, &where);
		number++;
	}
}

static void
add_table(struct decoder *d)
{
	unsigned flags = (unsigned)decoder_read(d, RMPP_FLAGS);
	size_t step = 8 * decoder_read(d, SA_ATTRIBUTE_OFFSET), end = d->data_end;
	size_t size = MAX(payload_head(d->payload)->size, 1U);
	bool one_segment = flags & RMPP_ACTIVE && d->tree->size <= MAD_SIZE && !d->found->segments;
	uint64_t segment = one_segment ? decoder_read(d, RMPP_SEGMENT) : 1;
	uint64_t length = decoder_read(d, RMPP_LENGTH);
	uint64_t before = segment > 1 && !(flags & RMPP_FIRST) ? (segment - 1) * SA_DATA_SIZE : 0;

	d->is_table = true;
	if (one_segment && flags & RMPP_LAST && length >= SA_HEADER_SIZE)
		end = MIN(end, d->data_at + length - SA_HEADER_SIZE);
	if (step < size && !is_zero(d, d->data_at, end))
		tree_add_note(d->tree,
			      "AttributeOffset makes a record %zu bytes, but it needs %zu.", step,
			      size);
	if (step < size)
		step = (size + 7) / 8 * 8;
	add_records(d, d->data_at + (step - before % step) % step, end, step,
		    (before + step - 1) / step + 1);
	if (!one_segment || d->tree->size < MAD_SIZE || !segment)
		return;
	d->lacks_segments = before || !(flags & RMPP_LAST);
	if (!(flags & RMPP_LAST))
		tree_add_note(d->tree, "This is segment %u of a table that goes on in the next.",
			      (unsigned)segment);
	if (before % step)
		tree_add_note(d->tree, "Record %zu began in the segment before, and is not shown.",
			      (size_t)(before / step + 1));
	if (flags & RMPP_LAST)
		return;
	if ((before + SA_DATA_SIZE) % step)
		tree_add_note(d->tree, "Record %zu is cut at the end of the segment.",
			      (size_t)((before + SA_DATA_SIZE) / step + 1));
	d->first_missing = NULL;
}

/* Its records are shown once, where the transfer is whole. */
static void
add_segment(struct decoder *d)
{
	keys_hide_segment(d);
	text_add(&d->scratch, "put together in MAD ");
	text_add_decimal(&d->scratch, d->found->whole_in);
	add_undecoded_heading(d, "Segment", d->data_at)->text = decoder_keep(d);
}

static bool
is_table_reply(const struct decoder *d)
{
	return d->class->data_at == SA_DATA_AT && !d->found->every_field &&
	       d->tree->method >= (METHOD_RESPONSE | METHOD_GET_TABLE) &&
	       d->tree->method <= (METHOD_RESPONSE | METHOD_GET_MULTI);
}

static bool
is_rmpp_control(const struct decoder *d)
{
	return d->class->has_rmpp && decoder_read(d, RMPP_FLAGS) & RMPP_ACTIVE &&
	       decoder_read(d, RMPP_TYPE) > RMPP_DATA;
}

/* A query, an acknowledgement or a refusal has no values to show, only the room for them. */
static bool
is_empty(const struct decoder *d)
{
	uint8_t method = d->tree->method;
	bool asks = method == METHOD_GET || method == METHOD_GET_TABLE;
	bool selects = d->class->data_at == SA_DATA_AT && decoder_read(d, SA_COMPONENT_MASK);
	bool is_refusal = method & METHOD_RESPONSE && !d->is_answer;
	bool has_gap =
		d->data_at < d->data_end && !decoder_has(d, d->data_at, d->data_end - d->data_at);

	if (d->found->every_field || has_gap || !is_zero(d, d->data_at, d->data_end))
		return false;
	return (asks && !selects) || is_rmpp_control(d) || is_refusal;
}

static void
add_bare(struct decoder *d, struct placement where)
{
	const struct found *found = d->found;
	const struct part *parts = d->payload->parts;
	size_t step = ((size_t)payload_head(d->payload)->size + 7) / 8 * 8;
	bool repeats = d->payload->components && parts[1].reading != READ_GID_LIST;
	uint8_t modifier[4] = { 0 };

	bits_set(modifier, 0, 32, found->modifier);
	where.modifier = found->has_modifier ? modifier : NULL;
	if (!found->has_modifier && (parts->numbered_by || parts->reading == READ_LID_MASK))
		tree_add_note(d->tree, "Without its modifier, the table is numbered as block 0.");
	d->is_table = repeats && found->size >= 2 * step && !is_zero(d, step, d->data_end);
	if (d->is_table)
		add_records(d, 0, d->data_end, step, 1);
	else
		add_payload(d, &where);
}

void
add_data(struct decoder *d)
{
	struct tree *tree = d->tree;
	struct placement where = { d->payload, d->data_at, SIZE_MAX / 8, NULL, NULL };

	d->payload_item = tree->items.count;
	if (d->found->whole_in) {
		add_segment(d);
		return;
	}
	if (!d->payload) {
		add_rest(d);
		return;
	}
	if (d->found->bare) {
		add_bare(d, where);
	} else if (is_table_reply(d) && !is_rmpp_control(d)) {
		add_table(d);
	} else if (is_empty(d)) {
		d->is_empty = true;
		if (d->data_at < d->data_end)
			add_undecoded_heading(d, payload_head(d->payload)->name, d->data_at)->text =
				"all zeroes";
		return;
	} else {
		where.modifier = decoder_modifier(d);
		add_payload(d, &where);
	}
	if (d->payload->caveat)
		vec_push(&tree->notes, d->payload->caveat);
	if (d->found->extent == EXTENT_WHOLE)
		add_rest(d);
}
