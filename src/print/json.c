/* Reports as JSON. Long arrays are written an element at a time, to keep memory level. */
#include "print/json.h"

#include <inttypes.h>
#include <json-c/json.h>
#include <string.h>

#include "print/render.h"

struct writer {
	FILE *out;
	struct text scratch;
	size_t members, elements;
};

struct json_object *
json_text(const char *string)
{
	struct text valid = { 0 };

	if (!string)
		return NULL;
	repair_utf8(&valid, string);

	struct json_object *object = json_object_new_string(text_string(&valid));

	text_free(&valid);
	return object;
}

/* With its digits given, since json-c 0.13 has no unsigned 64-bit number. */
struct json_object *
json_number(uint64_t number)
{
	char digits[21];

	snprintf(digits, sizeof digits, "%" PRIu64, number);
	return json_object_new_double_s((double)number, digits);
}

/* Sets the member at a dotted path, making the objects on the way. */
static void
set_nested(struct json_object *object, const char *path, struct json_object *value)
{
	for (const char *dot; (dot = strchr(path, '.')); path = dot + 1) {
		char *name = xstrndup(path, (size_t)(dot - path));
		struct json_object *inner = json_object_object_get(object, name);

		if (!inner)
			json_object_object_add(object, name, inner = json_object_new_object());
		object = inner;
		free(name);
	}
	json_object_object_add(object, path, value);
}

static struct json_object *
cell_json(const struct row *row, size_t column)
{
	const struct cell *cell = &row->cells[column];

	switch (cell->type) {
	case CELL_BOOL:
		return json_object_new_boolean(cell->number != 0);
	case CELL_NUMBER:
		return json_number(cell->number);
	case CELL_REAL:
		return json_object_new_double_s(cell->real, cell_value(row, column));
	case CELL_STRING:
		return json_text(cell_value(row, column));
	case CELL_LIST:
		return json_object_get(cell->list);
	default:
		return NULL;
	}
}

/* An absent cell still makes the object that would hold it, so the shape never varies. */
static void
set_cells(struct json_object *object, const char *prefix, const struct table *table,
	  const struct row *row)
{
	struct text path = { 0 };

	for (size_t c = 0; c < table->column_count; c++) {
		const char *key = table->columns[c].key;

		if (!key)
			continue;
		text_clear(&path);
		text_add(&path, prefix);
		text_separate(&path, ".");
		text_add(&path, key);

		char *dot = strrchr(path.data, '.');

		if (row->cells[c].type != CELL_ABSENT) {
			set_nested(object, path.data, cell_json(row, c));
		} else if (dot && dot == strchr(path.data, '.')) {
			*dot = '\0';
			if (!json_object_object_get(object, path.data))
				json_object_object_add(object, path.data, json_object_new_object());
		}
	}
	text_free(&path);
}

static struct json_object *
row_json(const struct table *table, size_t index, struct row *row)
{
	struct json_object *object = json_object_new_object();

	table_row(table, index, row);
	set_cells(object, "", table, row);
	return object;
}

static struct json_object *
item_json(const struct tree *tree, const struct item *item, struct text *scratch)
{
	struct json_object *object = json_object_new_object();
	bool readable = item_is_known(tree, item) && !item_is_hidden(tree, item);
	const char *place = item_place(tree, item);

	json_object_object_add(object, "group", json_text(item->group));
	json_object_object_add(object, "name", json_text(item->name));
	if (item->kind == ITEM_FIELD) {
		json_object_object_add(object, "bit", json_number(item->bit));
		json_object_object_add(object, "bits", json_number(item->bits));
		text_clear(scratch);
		field_format_raw(scratch, tree->bytes, item->bit, item->bits);
		json_object_object_add(object, "raw", readable ? json_text(scratch->data) : NULL);
	}
	text_clear(scratch);
	item_format(scratch, tree, item);
	json_object_object_add(object, "text",
			       item_is_known(tree, item) ? json_text(text_string(scratch)) : NULL);
	if (place)
		json_object_object_add(object, "node", json_text(place));
	return object;
}

static struct json_object *
array_member(struct json_object *object, const char *name)
{
	struct json_object *array = json_object_object_get(object, name);

	if (!array)
		json_object_object_add(object, name, array = json_object_new_array());
	return array;
}

static void
add_tree(struct json_object *object, const struct tree *tree, struct text *scratch)
{
	struct json_object *fields = array_member(object, "fields");
	struct json_object *remarks = array_member(object, "remarks");
	struct json_object *notes = array_member(object, "notes");

	vec_each (item, &tree->items)
		if (item->kind != ITEM_GROUP)
			json_object_array_add(item->kind == ITEM_FIELD ? fields : remarks,
					      item_json(tree, item, scratch));
	vec_each (note, &tree->notes)
		json_object_array_add(notes, json_text(*note));
}

static struct json_object *
mad_json(const struct tree *tree, const struct stream *stream, struct text *scratch)
{
	struct json_object *object = json_object_new_object();
	const struct {
		const char *name;
		int value;
		bool known;
	} ids[] = { { "class", tree->class, tree->is_mad },
		    { "method", tree->method, tree->is_mad },
		    { "attribute", tree->attribute, tree->is_mad || tree->attribute } };

	for (size_t i = 0; !stream->key && i < COUNT(ids); i++)
		json_object_object_add(object, ids[i].name,
				       ids[i].known ? json_object_new_int(ids[i].value) : NULL);
	json_object_object_add(object, "summary", json_text(tree->summary));
	add_tree(object, tree, scratch);
	if (stream->with_bytes) {
		text_clear(scratch);
		for (size_t at = 0; at < tree->size; at++)
			text_add_hex(scratch, tree->bytes[at], 2);
		json_object_object_add(object, "bytes", json_text(text_string(scratch)));
	}
	return object;
}

static void
write_value(struct writer *w, struct json_object *value)
{
	text_clear(&w->scratch);
	escape_json(&w->scratch,
		    json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE));
	fputs(text_string(&w->scratch), w->out);
}

static void
begin_member(struct writer *w, const char *name)
{
	fprintf(w->out, "%s\"%s\":", w->members++ ? ",\n" : "", name);
	w->elements = 0;
}

/* Takes over `element`. */
static void
write_element(struct writer *w, struct json_object *element)
{
	fputs(w->elements++ ? ",\n" : "[\n", w->out);
	write_value(w, element);
	json_object_put(element);
}

static void
end_array(struct writer *w)
{
	fputs(w->elements ? "\n]" : "[]", w->out);
}

static void
write_table(struct writer *w, const struct table *table, struct json_object *rest)
{
	struct json_object *nested = strchr(table->key, '.') ? json_object_new_array() : NULL;
	struct row row = { 0 };

	if (nested)
		set_nested(rest, table->key, nested);
	else
		begin_member(w, table->key);
	for (size_t i = 0; i < table->row_count; i++) {
		if (nested)
			json_object_array_add(nested, row_json(table, i, &row));
		else
			write_element(w, row_json(table, i, &row));
	}
	if (!nested)
		end_array(w);
	row_free(&row);
}

static bool
write_stream(struct writer *w, const struct stream *stream, struct error *err)
{
	struct tree tree = { 0 };
	enum stream_step step = STREAM_END;

	begin_member(w, stream->key ? stream->key : "mads");
	while (!ferror(w->out) && (step = stream->next(stream->context, &tree, err)) == STREAM_TREE)
		write_element(w, mad_json(&tree, stream, &w->scratch));
	end_array(w);
	tree_free(&tree);
	return step != STREAM_FAILED;
}

static struct json_object *
json_verbatim(const struct section *section)
{
	char *whole = NULL;
	size_t size;
	FILE *out = open_memstream(&whole, &size);

	if (out)
		render_verbatim(out, section);
	if (!out || fclose(out))
		out_of_memory();

	struct json_object *string = json_text(whole);

	free(whole);
	return string;
}

bool
render_json(const struct printer *printer, const struct report *report, struct error *err)
{
	struct writer w = { .out = printer->out };
	struct json_object *rest = json_object_new_object();
	struct row row = { 0 };
	bool ok = true;

	fputc('{', w.out);
	for (size_t i = 0; ok && i < report->sections.count; i++) {
		const struct section *section = report->sections.items[i];
		const struct table *table = &section->table;

		if (section->kind == SECTION_TABLE && table->key) {
			write_table(&w, table, rest);
		} else if (section->kind == SECTION_FACTS && table->key) {
			table_row(table, 0, &row);
			set_cells(rest, table->key, table, &row);
		} else if (section->kind == SECTION_TREE) {
			add_tree(rest, &section->tree, &w.scratch);
		} else if (section->kind == SECTION_STREAM) {
			ok = write_stream(&w, &section->stream, err);
		} else if (section->kind == SECTION_VERBATIM) {
			set_nested(rest, "text", json_verbatim(section));
		}
	}
	vec_each (note, &report->notes)
		json_object_array_add(array_member(rest, "notes"), json_text(*note));
	json_object_object_foreach(rest, name, value)
	{
		begin_member(&w, name);
		write_value(&w, value);
	}
	fputs("}\n", w.out);
	json_object_put(rest);
	row_free(&row);
	text_free(&w.scratch);
	return ok;
}
