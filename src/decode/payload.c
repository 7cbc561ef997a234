#include "decode/payload.h"

#include <string.h>

#include "base/map.h"
#include "mad/bits.h"
#include "mad/link.h"
#include "mad/smp.h"

enum { MEMBER_HEADER_SIZE = 8, GID_BITS = 128, PORTS_PER_POSITION = 16, REGISTER_INDEX_BITS = 64 };
enum { SMALL_INDEXES = 100 };

static size_t
start_of(const struct placement *where, const struct part *part)
{
	return where->at * 8 + part->bit;
}

/* A number that places a table: from the modifier of an SMP, or the key of an SA record. */
static unsigned
key_number(const struct decoder *d, const struct placement *where, const char *in_modifier,
	   const char *in_record)
{
	const struct field *field = layout_find(&where->payload->modifier, in_modifier);

	if (field && !where->modifier)
		return 0;
	if (field)
		return (unsigned)bits_get(where->modifier, field->bit, field->bits);
	field = layout_find(&payload_head(where->payload)->layout, in_record);
	return field ? (unsigned)decoder_read(d, where->at * 8 + field->bit, field->bits) : 0;
}

static bool
applies(const struct decoder *d, const struct placement *where, const struct part *part)
{
	if (part->modifier &&
	    (!where->modifier || bits_get(where->modifier, 0, 32) != part->modifier))
		return false;
	if (part->service_port && part->service_port != d->found->service_port)
		return false;
	for (size_t i = 0; i < COUNT(part->when) && part->when[i].bits; i++) {
		const struct condition *when = &part->when[i];
		uint64_t value = decoder_read(d, where->at * 8 + when->bit, when->bits);

		if (value < when->least || value > when->most)
			return false;
	}
	return true;
}

/* A field that overruns its record or member is left out, but no part of a key is left behind. */
static struct item *
add_within(struct decoder *d, const struct placement *where, const struct field *field, size_t base)
{
	size_t bit = base + field->bit, end = MIN(where->end, d->tree->size) * 8;

	if (bit + field->bits <= where->end * 8)
		return decoder_add(d, field, base);
	if (field->secret && !d->tree->show_keys && bit < end)
		bits_set(d->tree->bytes, (unsigned)bit, (unsigned)(end - bit), 0);
	return NULL;
}

static bool
is_whole(const struct decoder *d, const struct placement *where, const struct part *part)
{
	return start_of(where, part) + part->attribute->size * 8U <=
	       MIN(where->end, d->tree->size) * 8;
}

/*
 * Most lines of a sweep are entries of small tables, so their names are made only once: those of
 * the fields of entry 0, then of entry 1, and so on.
 */
static const char *const *
small_entry_names(const struct layout *entry)
{
	static struct map by_layout;
	static struct arena arena;
	const char **names = map_get(&by_layout, (uintptr_t)entry);

	if (names)
		return names;
	names = arena_alloc(&arena, SMALL_INDEXES * entry->count * sizeof *names);
	for (size_t i = 0; i < SMALL_INDEXES * entry->count; i++)
		names[i] = arena_printf(&arena, "%s[%zu]", entry->fields[i % entry->count].name,
					i / entry->count);
	map_put(&by_layout, (uintptr_t)entry, names);
	return names;
}

static void
number_item(struct decoder *d, struct item *item, unsigned index, bool in_hex)
{
	text_add(&d->scratch, item->name);
	text_add_char(&d->scratch, '[');
	if (in_hex) {
		text_add(&d->scratch, "0x");
		text_add_hex(&d->scratch, index, 4);
	} else {
		text_add_decimal(&d->scratch, index);
	}
	text_add_char(&d->scratch, ']');
	item->name = decoder_keep(d);
	item->has_own_words = true;
}

static void
explain_mask(struct decoder *d, struct item *item, const char *what, unsigned first)
{
	text_add(&d->scratch, what);
	format_members(&d->scratch, d->tree->bytes + item->bit / 8, item->bits / 8, first);
	item->text = decoder_keep(d);
}

/* The field of an entry that an item shows. */
static size_t
place_in_entry(const struct layout *entry, const struct item *item)
{
	return (size_t)(item->field - entry->fields);
}

static void
add_entries(struct decoder *d, const struct placement *where, const struct part *part)
{
	const struct attribute *table = part->attribute;
	const struct layout *layout = &table->layout;
	unsigned step = table->size * 8U / table->entries, first = part->first_index;
	size_t base = start_of(where, part), first_item = d->tree->items.count;

	if (is_whole(d, where, part)) {
		tree_add_entries(d->tree, layout, (unsigned)base, step, table->entries);
	} else {
		for (unsigned entry = 0; entry < table->entries; entry++)
			for (size_t i = 0; i < layout->count; i++)
				add_within(d, where, &layout->fields[i], base + entry * step);
	}

	const char *const *names = part->first_index ? NULL : small_entry_names(layout);
	bool by_lid = d->tree->namer && part->numbered_by && !strcmp(part->numbered_by, "LID");
	struct item *items = d->tree->items.items, *end = items + d->tree->items.count;

	if (part->numbered_by)
		first += table->entries * key_number(d, where, "block", "BlockNum");
	for (struct item *item = items + first_item; item < end; item++) {
		unsigned index = first + (item->bit - (unsigned)base) / step;

		if (names && index < SMALL_INDEXES && item->bits <= 64)
			item->name = names[index * layout->count + place_in_entry(layout, item)];
		else
			number_item(d, item, index, part->first_index);
		if (by_lid)
			item->jump = (struct jump){ JUMP_LID, 0, .id = index };
		if (part->reading == READ_PORT_MASKS && decoder_read(d, item->bit, item->bits))
			explain_mask(d, item, "ports ",
				     key_number(d, where, "position", "Position") *
					     PORTS_PER_POSITION);
	}
}

static void
add_gid_list(struct decoder *d, const struct placement *where, const struct part *part)
{
	size_t base = where->at * 8, bit = start_of(where, part);
	uint64_t counts[] = { decoder_read(d, base + MULTIPATH_SOURCES),
			      decoder_read(d, base + MULTIPATH_DESTINATIONS) };

	for (size_t side = 0; side < COUNT(counts); side++) {
		const struct field *field = &part->attribute->layout.fields[side];

		for (unsigned i = 0; i < counts[side]; i++, bit += GID_BITS) {
			struct item *item = decoder_add(d, field, bit - field->bit);

			if (item)
				number_item(d, item, i, false);
		}
	}
}

/* A switch's external ports leave their capabilities to port 0, which this MAD does not show. */
static void
add_link(struct decoder *d, size_t at)
{
	const uint8_t *info = d->tree->bytes + at;

	if (!d->is_answer || !decoder_has(d, at, port_info.size) ||
	    bits_get(info, PORT_INFO_STATE) <= PORT_DOWN)
		return;

	struct link_fields fields = { info, NULL, (uint32_t)bits_get(info, PORT_INFO_CAPABILITIES),
				      (uint32_t)bits_get(info, PORT_INFO_CAPABILITIES2) };

	if (!fields.capabilities) {
		fields.capabilities = CAP_EXTENDED_SPEEDS | CAP_MASK2;
		fields.capabilities2 = CAP2_EXTENDED_SPEEDS2;
	}

	struct rate rate = link_active(&fields);

	if (rate.lanes && rate.speed) {
		text_add(&d->scratch, width_name(rate.lanes));
		text_add_char(&d->scratch, ' ');
		text_add(&d->scratch, speed_name(rate.speed));
		if (rate.speed == SPEED_QDR)
			text_add(&d->scratch, " or FDR10");
		tree_add_text(d->tree, "Link", decoder_keep(d))->help =
			"The true width and speed. Only MlnxExtPortInfo tells FDR10 from QDR.";
	}
}

/* A request for a register, and its refusal, have room for values but none to show. */
static bool
is_unasked(const struct decoder *d, const struct field *field, size_t base)
{
	bool has_values = d->is_answer || d->found->every_field ||
			  (d->tree->method != METHOD_GET && !(d->tree->method & METHOD_RESPONSE));

	return !has_values && field->bit + field->bits > REGISTER_INDEX_BITS &&
	       !decoder_read(d, base + field->bit, MIN(field->bits, 64));
}

static void
add_rows(struct decoder *d, const struct placement *where, const struct part *part)
{
	const struct layout *layout = &part->attribute->layout;
	size_t base = start_of(where, part);
	struct item *last = NULL;

	if (part->reading == READ_LINK && base / 8 + port_info.size <= where->end)
		add_link(d, base / 8);
	if (layout->count && part->reading != READ_REGISTER && is_whole(d, where, part)) {
		tree_add_entries(d->tree, layout, (unsigned)base, 0, 1);
		last = vec_last(&d->tree->items);
	} else {
		for (size_t i = 0; i < layout->count; i++)
			if (part->reading != READ_REGISTER ||
			    !is_unasked(d, &layout->fields[i], base))
				last = add_within(d, where, &layout->fields[i], base);
	}
	if (last && part->reading == READ_LID_MASK)
		explain_mask(d, last, "LIDs ", last->bits * key_number(d, where, "block", ""));
	if (last && part->reading == READ_RETURN_PATH) {
		size_t hops = decoder_read(d, base + TRAP_HOP_COUNT);

		format_path(&d->scratch, d->tree->bytes + last->bit / 8,
			    MIN(hops + 1, last->bits / 8));
		last->text = decoder_keep(d);
	}
}

static void
add_heading(struct decoder *d, const struct placement *where, const struct part *part)
{
	const char *name = part->attribute->name;
	size_t bit = start_of(where, part);

	if (bit >= MIN(where->end, d->tree->size) * 8)
		return;
	if (where->label) {
		text_add(&d->scratch, where->label);
		text_add(&d->scratch, ": ");
		text_add(&d->scratch, name);
		name = decoder_keep(d);
	}

	struct item *heading =
		tree_add_group(d->tree, name, (unsigned)bit, part->attribute->size * 8U);

	if (part->numbered_by && strcmp(part->numbered_by, "index")) {
		text_add(&d->scratch, "by ");
		text_add(&d->scratch, part->numbered_by);
		heading->text = decoder_keep(d);
	}
}

static void add_members(struct decoder *d, const struct placement *where);

void
add_payload(struct decoder *d, const struct placement *where)
{
	for (const struct part *part = where->payload->parts; part->attribute; part++) {
		if (!applies(d, where, part))
			continue;
		if (part->reading == READ_MEMBERS) {
			add_members(d, where);
			continue;
		}
		add_heading(d, where, part);
		if (part->headline)
			d->subject = part->headline;
		if (part->attribute->entries)
			add_entries(d, where, part);
		else if (part->reading == READ_GID_LIST)
			add_gid_list(d, where, part);
		else
			add_rows(d, where, part);
	}
}

static void
add_members(struct decoder *d, const struct placement *where)
{
	struct tree *tree = d->tree;
	const struct layout *header = &payload_head(where->payload)->layout;
	unsigned count = where->modifier ? key_number(d, where, "members", "") : UINT8_MAX;
	size_t at = where->at;

	for (unsigned number = 1; number <= count; number++) {
		struct placement member = {
			class_payload(d->class,
				      (uint16_t)decoder_read(d, at * 8 + MEMBER_ATTRIBUTE)),
			at + MEMBER_HEADER_SIZE,
			at + MEMBER_HEADER_SIZE + 8 * decoder_read(d, at * 8 + MEMBER_LENGTH),
			NULL,
			arena_printf(&tree->arena, "Member %u", number),
		};

		if (!where->modifier && !decoder_read(d, at * 8, 64))
			return;
		if (at < tree->size)
			tree_add_group(tree, member.label, (unsigned)at * 8,
				       (unsigned)(member.end - at) * 8);
		for (size_t i = 0; i < header->count; i++)
			decoder_add(d, &header->fields[i], at * 8);
		if (member.payload && member.payload != where->payload && member.at < tree->size)
			add_payload(d, &member);
		if (member.end > tree->size) {
			tree_add_note(tree, "Member %u of the Aggregate runs past the last byte.",
				      number);
			return;
		}
		at = member.end;
	}
}
