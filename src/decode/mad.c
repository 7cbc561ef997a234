/* A MAD's surroundings and headers. Its data is left to records.c and payload.c. */
#include "decode/mad.h"

#include <string.h>

#include "base/units.h"
#include "decode/changes.h"
#include "decode/keys.h"
#include "decode/records.h"
#include "decode/summary.h"
#include "mad/bits.h"

uint16_t
mad_status(const uint8_t *mad)
{
	uint16_t status = (uint16_t)bits_get(mad, MAD_STATUS_WORD);

	return mad[1] == CLASS_DIRECTED_SMP ? status & ~STATUS_RETURNING : status;
}

const struct payload *
payload_if_named(const uint8_t *mad, size_t size, const struct payload *like)
{
	if (size < MAD_HEADER_SIZE)
		return NULL;

	const struct payload *payload =
		class_payload_named(class_of_mad(mad, size), payload_head(like)->name);

	return payload && payload_head(payload)->id == bits_get(mad, MAD_ATTRIBUTE) ? payload
										    : NULL;
}

static void
add_endpoint(struct decoder *d, const char *name, const struct endpoint *end)
{
	endpoint_format(&d->scratch, end);
	if (!d->scratch.length)
		return;
	if (frame_has(&d->found->frame, LAYER_DETH)) {
		text_add(&d->scratch, ", QP ");
		text_add_decimal(&d->scratch, end->qp);
	}

	tree_add_text(d->tree, name, decoder_keep(d))->jump = endpoint_jump(end);
}

static void
add_time_and_request(struct decoder *d)
{
	const struct found *found = d->found;

	if (found->packet) {
		text_add_decimal(&d->scratch, found->packet);
		text_add(&d->scratch, ", at ");
		text_add_microseconds(&d->scratch, found->at_us);
		text_add(&d->scratch, " s");
		tree_add_text(d->tree, "Number", decoder_keep(d));
	}
	if (found->logged_at)
		tree_add_text(d->tree, "Logged", arena_string(&d->tree->arena, found->logged_at));
	if (found->request_packet) {
		text_add(&d->scratch, "packet ");
		text_add_decimal(&d->scratch, found->request_packet);
		text_add(&d->scratch, ", after ");
		text_add_decimal(&d->scratch, (uint64_t)MAX(found->round_trip_us, 0));
		text_add(&d->scratch, " us");
		tree_add_text(d->tree, "Answers", decoder_keep(d));
	} else if (found->request_line && found->round_trip_us >= 0) {
		tree_add_remark(d->tree, "Answers", "the MAD at line %u, after %lld us",
				found->request_line, (long long)found->round_trip_us);
	} else if (found->request_line) {
		tree_add_remark(d->tree, "Answers", "the MAD at line %u", found->request_line);
	}
}

/* Packet headers hold no key, but -o may skip anything, such as another MAD. */
static void
add_skipped(struct decoder *d)
{
	const uint8_t *bytes = d->found->skipped;
	size_t size = d->found->frame.at;
	bool may_hold_key = !d->found->frame.seen && !d->tree->show_keys;

	for (size_t at = 0; at < size; at++) {
		if (d->scratch.length && at % 4 == 0)
			text_add_char(&d->scratch, ' ');
		if (may_hold_key)
			text_add(&d->scratch, "xx");
		else
			text_add_hex(&d->scratch, bytes[at], 2);
		if (at % 16 == 15 || at + 1 == size)
			tree_add_text(d->tree, "Bytes before the MAD", decoder_keep(d));
	}
	if (may_hold_key)
		keys_note_hidden(d);
}

static void
add_packet(struct decoder *d)
{
	const struct found *found = d->found;
	const struct frame *frame = &found->frame;
	bool lids = frame->from.lid || frame->to.lid, skipped = found->skipped && frame->at;

	if (!lids && !skipped && !frame_has(frame, LAYER_BTH) && !frame_has(frame, LAYER_GRH) &&
	    !found->request_line && !found->logged_at)
		return;
	tree_add_group(d->tree, "Packet", 0, 0)->is_header = true;
	add_time_and_request(d);
	add_endpoint(d, "From", &frame->from);
	add_endpoint(d, frame_has(frame, LAYER_UMAD) ? "Peer" : "To", &frame->to);
	if (frame_has(frame, LAYER_LRH)) {
		text_add(&d->scratch, "SL ");
		text_add_decimal(&d->scratch, frame->sl);
		text_add(&d->scratch, ", VL ");
		text_add_decimal(&d->scratch, frame->vl);
	}
	if (frame_has(frame, LAYER_BTH)) {
		text_separate(&d->scratch, ", ");
		text_add(&d->scratch, "P_Key 0x");
		text_add_hex(&d->scratch, frame->pkey, 4);
		tree_add_text(d->tree, "Carried on", decoder_keep(d));
	}
	if (skipped)
		add_skipped(d);
}

static void
explain_path(struct decoder *d, struct item *item)
{
	struct tree *tree = d->tree;
	unsigned hops = (unsigned)decoder_read(d, SMP_HOP_COUNT);
	const uint8_t *path = tree->bytes + item->bit / 8;
	bool initial = item->bit / 8 == d->class->paths_at;

	if (hops > MOST_HOPS) {
		if (initial)
			tree_add_note(tree, "HopCount is %u, but a path has at most 63 hops.",
				      hops);
		return;
	}
	if (hops >= item->bits / 8)
		return;
	format_path(&d->scratch, path, hops + 1);
	item->text = decoder_keep(d);
	if (initial && d->found->node.kind != JUMP_NONE &&
	    decoder_read(d, SMP_DR_DLID) == PERMISSIVE_LID) {
		item->jump = d->found->node;
		return;
	}
	if (!initial || !tree->namer || !item_is_known(tree, item) ||
	    d->class->base_version != BASE_INFINIBAND ||
	    decoder_read(d, SMP_DR_SLID) != PERMISSIVE_LID)
		return;
	item->jump = tree->namer->follow(tree->namer->context, path, hops);
	if (!d->found->local && item_place(tree, item))
		tree_add_note(tree, "The path is named as if the local node had sent the request.");
}

/* The words in the scratch text, if there are any, go after the item's value. */
static void
explain_by_scratch(struct decoder *d, struct item *item)
{
	if (!d->scratch.length)
		return;
	item->meaning = decoder_keep(d);
	item->has_own_words = true;
}

/* Adds what a header's field means, where that depends on the others. */
static void
explain(struct decoder *d, struct item *item)
{
	const uint8_t *mad = d->tree->bytes;

	if (item->field->show == SHOW_PATH) {
		explain_path(d, item);
		return;
	}
	switch (item->bit) {
	case BIT_OF(MAD_CLASS):
		item->meaning = d->class->name ? d->class->name : "unknown";
		break;
	case BIT_OF(MAD_METHOD):
		item->meaning = method_name(d->class, mad[3]);
		break;
	case BIT_OF(MAD_STATUS_WORD):
	case BIT_OF(MAD_STATUS_WORD) + 1:
		if (item->bits == 1 || !item_value(d->tree, item))
			break;
		describe_status(&d->scratch, d->class, (uint16_t)item_value(d->tree, item));
		if (d->scratch.length)
			item->tone = TONE_ERROR;
		explain_by_scratch(d, item);
		break;
	case BIT_OF(MAD_ATTRIBUTE):
		item->meaning = attribute_name(d->class, (uint16_t)bits_get(mad, MAD_ATTRIBUTE));
		break;
	case BIT_OF(MAD_MODIFIER):
		describe_modifier(&d->scratch, d->payload, mad + item->bit / 8);
		explain_by_scratch(d, item);
		d->modifier_words = item->meaning;
		break;
	case BIT_OF(SA_COMPONENT_MASK):
		describe_components(&d->scratch, d->payload, bits_get(mad, SA_COMPONENT_MASK));
		explain_by_scratch(d, item);
		break;
	default:
		break;
	}
}

static const struct field *
field_in_context(const struct decoder *d, const struct field *field)
{
	if (field->bit == BIT_OF(RMPP_LENGTH) && d->class->has_rmpp &&
	    decoder_read(d, RMPP_TYPE) == RMPP_ACK)
		return &rmpp_new_window;
	return field;
}

static void
add_header_fields(struct decoder *d, const struct attribute *header)
{
	if (header->size <= d->tree->size && !d->class->has_rmpp) {
		tree_add_entries(d->tree, &header->layout, 0, 0, 1);
		return;
	}
	for (size_t i = 0; i < header->layout.count; i++)
		decoder_add(d, field_in_context(d, &header->layout.fields[i]), 0);
}

static void
add_headers(struct decoder *d)
{
	unsigned start = 0;

	for (const struct part *part = d->class->headers; part->attribute; part++) {
		const struct attribute *header = part->attribute;
		unsigned end = MIN(header->size, d->class->data_at) * 8U;

		if (start < d->tree->size * 8)
			tree_add_group(d->tree, header->name, start, end - start)->is_header = true;

		size_t first = d->tree->items.count;

		add_header_fields(d, header);
		for (size_t i = first; i < d->tree->items.count; i++)
			explain(d, &d->tree->items.items[i]);
		start = end;
	}
}

/* Linux trims an RMPP transfer to its data, and Omni-Path's MADs vary in length. */
static void
note_the_end(struct decoder *d)
{
	struct tree *tree = d->tree;
	bool fixed = !d->found->bare && d->class->base_version != BASE_OMNI_PATH && !d->is_table &&
		     !d->found->segments;

	if (d->found->segments)
		tree_add_note(tree, "The data was put together from %u RMPP segments.",
			      d->found->segments);
	if (d->first_missing)
		tree_add_note(tree, "The %s stops short after %zu byte%s, at %s.",
			      d->found->bare ? "attribute" : "MAD", tree->size, plural(tree->size),
			      d->first_missing);
	else if (fixed && tree->size < MAD_SIZE)
		tree_add_note(tree, "The MAD stops short after %zu of its %d bytes.", tree->size,
			      MAD_SIZE);
}

static void
start_mad(struct decoder *d)
{
	struct tree *tree = d->tree;

	d->class = class_of_mad(tree->bytes, tree->size);
	tree->is_mad = decoder_has(d, BIT_OF(MAD_ATTRIBUTE) / 8, 2);
	tree->class = (uint8_t)decoder_read(d, MAD_CLASS);
	tree->method = (uint8_t)decoder_read(d, MAD_METHOD);
	tree->attribute = tree->is_mad ? (uint16_t)decoder_read(d, MAD_ATTRIBUTE) : 0;
	if (!d->payload && tree->is_mad)
		d->payload = class_payload(d->class, tree->attribute);
	/* The first fields of a general attribute could be read out of the key. */
	if (!tree->show_keys && keys_may_precede_data(d->class))
		d->payload = NULL;
	d->is_answer = tree->method & METHOD_RESPONSE && tree->is_mad && !mad_status(tree->bytes);
	d->data_at = payload_offset(d->class, d->payload);
	if (d->class->data_size)
		d->data_end = MIN(d->data_end, d->data_at + d->class->data_size);
	if (tree->size >= 2 && !d->class->base_version)
		tree_add_note(tree,
			      "BaseVersion is 0x%02x, neither InfiniBand's 1 nor Omni-Path's 0x80: "
			      "this may not be a MAD.",
			      tree->bytes[0]);
}

static void
add_data_and_changes(struct decoder *d)
{
	add_data(d);
	if (d->found->earlier)
		changes_mark(d);
}

static void
add_whole(struct decoder *d)
{
	const struct found *found = d->found;

	for (size_t i = 0; i < found->note_count; i++)
		tree_add_note(d->tree, "%s", found->notes[i]);
	add_packet(d);
	if (!found->bare) {
		start_mad(d);
		keys_hide_reserved(d);
		add_headers(d);
	} else if (d->payload) {
		d->tree->attribute = payload_head(d->payload)->id;
	}
	add_data_and_changes(d);
	note_the_end(d);
	add_summary(d);
}

void
decode_found(struct tree *tree, const struct found *found)
{
	struct decoder d = { .tree = tree,
			     .found = found,
			     .class = found->class,
			     .payload = found->payload,
			     .data_end = found->size,
			     .is_answer = true,
			     .scratch = tree->scratch };

	tree_start(tree, found->bytes, found->size);
	if (found->known)
		tree->known = arena_copy(&tree->arena, found->known, found->size);
	if (found->extent == EXTENT_WHOLE || found->bare) {
		add_whole(&d);
	} else if (found->extent == EXTENT_HEADERS) {
		start_mad(&d);
		add_headers(&d);
	} else if (found->extent == EXTENT_DATA) {
		start_mad(&d);
		add_data_and_changes(&d);
	} else {
		start_mad(&d);
		if (summary_needs_data(&d))
			add_data_and_changes(&d);
		add_summary(&d);
	}
	text_clear(&d.scratch);
	tree->scratch = d.scratch;
}
