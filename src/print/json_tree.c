#include "print/json_tree.h"

#include "print/json_value.h"

enum { FLUSH_AT = 1 << 16 }; /* one table of the SA can have millions of fields */

static void
add_raw(struct text *out, const struct tree *tree, const struct item *item)
{
	if (!item_is_known(tree, item) || item_is_hidden(tree, item)) {
		text_add(out, "null");
		return;
	}
	text_add_char(out, '"');
	field_format_raw(out, tree->bytes, item->bit, item->bits);
	text_add_char(out, '"');
}

static void
add_meaning(struct text *out, const struct tree *tree, const struct item *item)
{
	if (!item_is_known(tree, item)) {
		text_add(out, "null");
		return;
	}

	size_t start = json_begin_string(out);

	item_format(out, tree, item);
	json_end_string(out, start);
}

void
json_tree_add_item(struct text *out, const struct tree *tree, const struct item *item)
{
	const char *place = item_place(tree, item);

	text_add(out, "{\"group\":");
	json_add_string(out, item->group);
	text_add(out, ",\"name\":");
	json_add_string(out, item->name);
	if (item->kind == ITEM_FIELD) {
		text_add(out, ",\"bit\":");
		text_add_decimal(out, item->bit);
		text_add(out, ",\"bits\":");
		text_add_decimal(out, item->bits);
		text_add(out, ",\"raw\":");
		add_raw(out, tree, item);
	}
	text_add(out, ",\"text\":");
	add_meaning(out, tree, item);
	if (item->was) {
		text_add(out, ",\"was\":");
		json_add_string(out, item->was);
	}
	if (place) {
		text_add(out, ",\"node\":");
		json_add_string(out, place);
	}
	text_add_char(out, '}');
}

static void
flush(FILE *out, struct text *buffer)
{
	fwrite(buffer->data, 1, buffer->length, out);
	text_clear(buffer);
}

static void
write_items(FILE *out, const struct tree *tree, enum item_kind kind, struct text *buffer)
{
	bool is_first = true;

	vec_each (item, &tree->items) {
		if (item->kind != kind)
			continue;
		if (!is_first)
			text_add_char(buffer, ',');
		is_first = false;
		json_tree_add_item(buffer, tree, item);
		if (buffer->length >= FLUSH_AT)
			flush(out, buffer);
	}
}

static void
add_id(struct text *out, const char *name, unsigned value, bool is_known)
{
	json_add_string(out, name);
	text_add_char(out, ':');
	if (is_known)
		text_add_decimal(out, value);
	else
		text_add(out, "null");
	text_add_char(out, ',');
}

void
json_tree_write(FILE *out, const struct tree *tree, struct tree_form form, struct text *buffer)
{
	text_clear(buffer);
	text_add_char(buffer, '{');
	if (form.with_ids) {
		add_id(buffer, "class", tree->class, tree->is_mad);
		add_id(buffer, "method", tree->method, tree->is_mad);
		add_id(buffer, "attribute", tree->attribute, tree->is_mad || tree->attribute);
	}
	text_add(buffer, "\"summary\":");
	json_add_string(buffer, tree->summary);
	text_add(buffer, ",\"fields\":[");
	write_items(out, tree, ITEM_FIELD, buffer);
	text_add(buffer, "],\"remarks\":[");
	write_items(out, tree, ITEM_REMARK, buffer);
	text_add(buffer, "],\"notes\":[");
	vec_each (note, &tree->notes) {
		if (note != tree->notes.items)
			text_add_char(buffer, ',');
		json_add_string(buffer, *note);
	}
	text_add_char(buffer, ']');
	if (form.with_bytes) {
		text_add(buffer, ",\"bytes\":\"");
		for (size_t at = 0; at < tree->size; at++)
			text_add_hex(buffer, tree->bytes[at], 2);
		text_add_char(buffer, '"');
	}
	text_add_char(buffer, '}');
	flush(out, buffer);
}
