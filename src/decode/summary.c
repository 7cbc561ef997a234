#include "decode/summary.h"

#include <arpa/inet.h>
#include <infiniband/umad_str.h>
#include <string.h>

#include "decode/changes.h"
#include "mad/bits.h"

enum { STATUS_CLASS_MASK = 0xff00, STATUS_NO_SUCH_REGISTER = 0x14 };

/* Adds `separator` unless nothing has been added since `start`. */
static void
add_after(struct text *out, size_t start, const char *separator, const char *words)
{
	if (out->length > start)
		text_add(out, separator);
	text_add(out, words);
}

void
describe_modifier(struct text *out, const struct payload *payload, const uint8_t *modifier)
{
	size_t start = out->length;

	for (size_t i = 0; payload && i < payload->modifier.count; i++) {
		const struct field *field = &payload->modifier.fields[i];
		uint64_t value = bits_get(modifier, field->bit, field->bits);
		const char *name = name_of(field->names, value);
		bool is_switch = field->bits == 1 || field->show == SHOW_ENUM;

		if (is_switch && !value)
			continue;
		add_after(out, start, ", ", name ? name : field->name);
		if (!name && field->bits > 1) {
			text_add_char(out, ' ');
			text_add_decimal(out, value);
		}
	}
}

void
describe_status(struct text *out, const struct mad_class *class, uint16_t status)
{
	static const struct name codes[] = {
		{ 0x04, "version not supported" },
		{ 0x08, "method not supported" },
		{ STATUS_UNSUPPORTED, "method and attribute not supported" },
		{ STATUS_BAD_VALUE, "bad field or modifier" },
		{ 0 },
	};
	const char *code = name_of(codes, status & STATUS_CODE_MASK);
	size_t start = out->length;

	if (status & STATUS_BUSY)
		add_after(out, start, ", ", "busy");
	if (status & STATUS_REDIRECT)
		add_after(out, start, ", ", "redirect");
	if (class->first == CLASS_MELLANOX &&
	    (status & STATUS_CODE_MASK) == STATUS_NO_SUCH_REGISTER)
		code = "register not supported";
	if (code)
		add_after(out, start, ", ", code);
	if (status & STATUS_CLASS_MASK)
		add_after(out, start, ", ",
			  class->first == CLASS_SA
				  ? umad_sa_mad_status_str(htons(status & STATUS_CLASS_MASK))
				  : "a code of the class's own");
	if (status && out->length == start)
		text_add(out, "undefined");
}

void
describe_components(struct text *out, const struct payload *payload, uint64_t mask)
{
	const char *names = payload && payload->components ? payload->components : "";
	size_t start = out->length;

	for (unsigned bit = 0; bit < 64 && mask >> bit; bit++) {
		size_t length = strcspn(names, " ");

		if (mask >> bit & 1 && length && *names != '-') {
			add_after(out, start, ", ", "");
			text_add_bytes(out, names, length);
		} else if (mask >> bit & 1) {
			add_after(out, start, ", ", "bit ");
			text_add_decimal(out, bit);
		}
		names += length + strspn(names + length, " ");
	}
}

static void
add_name(struct text *out, const char *name, const char *kind, unsigned number, unsigned digits)
{
	text_separate(out, " ");
	text_add(out, name ? name : kind);
	if (!name) {
		text_add(out, " 0x");
		text_add_hex(out, number, digits);
	}
}

static const struct item *
find_item(const struct tree *tree, size_t first, const char *name, size_t length)
{
	for (size_t i = first; i < tree->items.count; i++) {
		const struct item *item = &tree->items.items[i];

		if (item->name[0] == name[0] && item->kind != ITEM_GROUP &&
		    !strncmp(item->name, name, length) && !item->name[length])
			return item_is_known(tree, item) ? item : NULL;
	}
	return NULL;
}

/* One word of a headline: "Field", "=Field" for the value alone, or "Label=Field". */
struct headline_word {
	const char *label, *name;
	size_t label_length, name_length;
};

/* Returns the rest of the headline. */
static const char *
take_word(struct headline_word *word, const char *headline)
{
	size_t length = strcspn(headline, " ");
	const char *equals = memchr(headline, '=', length), *end = headline + length;

	*word = (struct headline_word){ headline, headline, length, length };
	if (equals)
		*word = (struct headline_word){ headline, equals + 1, (size_t)(equals - headline),
						(size_t)(end - equals - 1) };
	return end + strspn(end, " ");
}

/* Returns the item that the word names, or NULL. In a query, a zero was not asked about. */
static const struct item *
find_told(const struct decoder *d, const struct headline_word *word, bool zeroes_too)
{
	const struct item *item =
		find_item(d->tree, d->payload_item, word->name, word->name_length);

	if (!item || zeroes_too || !item->bits || item->bits > 64)
		return item;
	return decoder_read(d, item->bit, item->bits) ? item : NULL;
}

/* `start` is where the headline begins in the scratch text. A subject's places get their names. */
static void
add_words(struct decoder *d, size_t start, const char *headline, bool is_subject)
{
	struct text *out = &d->scratch;
	struct headline_word word;

	while (headline && *headline) {
		headline = take_word(&word, headline);

		const struct item *item = find_told(d, &word, is_subject || d->is_answer);
		size_t before = out->length;

		if (!item)
			continue;
		text_add(out, before == start ? ": " : ", ");
		text_add_bytes(out, word.label, word.label_length);
		if (word.label_length)
			text_add_char(out, ' ');

		size_t value_at = out->length;

		item_format(out, d->tree, item);
		if (out->length == value_at)
			text_truncate(out, before);
		else if (is_subject && item_place(d->tree, item))
			text_printf(out, " (%s)", item_short_place(d->tree, item));
	}
}

static void
add_headline(struct decoder *d)
{
	size_t start = d->scratch.length;

	add_words(d, start, d->payload->headline, false);
	add_words(d, start, d->subject, true);
}

static void
add_path(struct decoder *d)
{
	size_t at = d->class->paths_at, hops = decoder_read(d, SMP_HOP_COUNT);

	if (!at || hops > MOST_HOPS || !decoder_has(d, at, hops + 1))
		return;
	text_add(&d->scratch, ", path ");
	format_path(&d->scratch, d->tree->bytes + at, hops + 1);
}

static void
add_address(struct decoder *d)
{
	struct text *out = &d->scratch;
	size_t before = out->length;

	text_add(out, ", ");
	if (d->modifier_words && decoder_modifier(d))
		text_add(out, d->modifier_words);
	else if (decoder_modifier(d))
		describe_modifier(out, d->payload, decoder_modifier(d));
	if (out->length == before + 2)
		text_truncate(out, before);
	d->tree->path_at = out->length;
	add_path(d);
	d->tree->path_end = out->length;
}

static void
add_kind(struct decoder *d)
{
	const struct tree *tree = d->tree;
	struct text *out = &d->scratch;

	if (tree->size < 4) {
		text_add(out, "The start of a MAD");
		return;
	}
	add_name(out, d->class->name, "Class", tree->class, 2);
	if (d->class->base_version == BASE_INFINIBAND &&
	    (tree->class == CLASS_SMP || tree->class == CLASS_DIRECTED_SMP))
		d->tree->smp_class_end = out->length + 1;
	if (d->class->first != d->class->last)
		add_name(out, NULL, "class", tree->class, 2);
	if (tree->class != CLASS_CM || tree->method != METHOD_SEND)
		add_name(out, method_name(d->class, tree->method), "method", tree->method, 2);
	if (tree->is_mad)
		add_name(out,
			 d->payload ? payload_head(d->payload)->name
				    : attribute_name(d->class, tree->attribute),
			 "attribute", tree->attribute, 4);
}

static void
add_outcome(struct decoder *d)
{
	const struct tree *tree = d->tree;
	struct text *out = &d->scratch;
	uint16_t status = tree->is_mad ? mad_status(tree->bytes) : 0;
	bool has_rmpp = d->class->has_rmpp && !d->found->bare;

	if (status) {
		text_add(out, ": status 0x");
		text_add_hex(out, status, 2);
		text_add(out, " (");
		describe_status(out, d->class, status);
		text_add_char(out, ')');
	} else if (has_rmpp && decoder_read(d, RMPP_TYPE) > RMPP_DATA) {
		const char *name = name_of(rmpp_type_names, decoder_read(d, RMPP_TYPE));

		text_add(out, ": RMPP ");
		text_add(out, name ? name : "of an undefined type");
	} else if (d->found->whole_in) {
		text_printf(out, ": segment %u, put together in %llu",
			    (unsigned)decoder_read(d, RMPP_SEGMENT),
			    (unsigned long long)d->found->whole_in);
	} else if (d->found->earlier) {
		changes_describe(d);
	} else if (d->is_table && d->found->whole_size > tree->size &&
		   decoder_read(d, SA_ATTRIBUTE_OFFSET)) {
		text_printf(out, ": %zu records",
			    (d->found->whole_size - d->data_at) /
				    (8 * (size_t)decoder_read(d, SA_ATTRIBUTE_OFFSET)));
	} else if (d->lacks_segments) {
		text_printf(out, ": segment %u of an incomplete table",
			    (unsigned)decoder_read(d, RMPP_SEGMENT));
	} else if (d->is_table && d->records != 1 &&
		   decoder_has(d, 0, MAX(tree->size, d->data_at))) {
		text_add(out, ": ");
		text_add_decimal(out, d->records);
		text_add(out, " records");
	} else if (d->payload && !d->is_empty) {
		add_headline(d);
	}
}

bool
summary_needs_data(const struct decoder *d)
{
	const uint8_t *earlier = d->found->earlier;

	if (!d->payload)
		return false;
	if (earlier)
		return memcmp(earlier, d->tree->bytes + SMP_DATA_AT, SMP_DATA_SIZE) != 0;
	return d->payload->headline || d->class->data_at == SA_DATA_AT;
}

void
add_summary(struct decoder *d)
{
	d->tree->smp_class_end = d->tree->path_at = d->tree->path_end = 0;
	if (d->found->bare) {
		text_add(&d->scratch, payload_head(d->payload)->name);
		if (!d->found->is_record)
			text_add(&d->scratch, " alone");
	} else {
		add_kind(d);
		add_address(d);
	}
	add_outcome(d);
	d->tree->summary = decoder_keep(d);
}
