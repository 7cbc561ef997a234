/* Reports as JSON. Long arrays are written an element at a time, to keep memory level. */
#include <json-c/json.h>
#include <string.h>

#include "base/memory.h"
#include "print/json_row.h"
#include "print/json_tree.h"
#include "print/json_value.h"
#include "print/query/excerpt.h"
#include "print/render.h"

struct writer {
	FILE *out;
	struct text scratch;
	size_t members, elements;
	bool has_open_array;
};

/* Sets the member at a dotted path, making the objects on the way. */
static void
set_nested(struct json_object *object, const char *path, struct json_object *value)
{
	for (const char *dot; (dot = strchr(path, '.')); path = dot + 1) {
		char *name = xstrndup(path, (size_t)(dot - path));
		struct json_object *inner = json_object_object_get(object, name);

		if (!inner)
			json_set(object, name, inner = json_map());
		object = inner;
		free(name);
	}
	json_set(object, path, value);
}

static struct json_object *
string_json(const char *string, struct text *scratch)
{
	text_clear(scratch);
	json_add_string(scratch, string);
	return json_spelled(scratch->data);
}

static struct json_object *
cell_json(const struct row *row, size_t column, struct text *scratch)
{
	text_clear(scratch);
	json_row_add_cell(scratch, row, column);
	return json_spelled(scratch->data);
}

/* Other sections may add to the objects of facts. An absent cell still makes its object. */
static void
set_facts(struct json_object *object, const struct table *table, const struct row *row,
	  struct text *scratch)
{
	struct text path = { 0 };

	for (size_t c = 0; c < table->column_count; c++) {
		const char *key = table->columns[c].key;

		if (!key)
			continue;
		text_clear(&path);
		text_add(&path, table->key);
		text_separate(&path, ".");
		text_add(&path, key);

		char *dot = strrchr(path.data, '.');

		if (row->cells[c].type != CELL_ABSENT) {
			set_nested(object, path.data, cell_json(row, c, scratch));
		} else if (dot && dot == strchr(path.data, '.')) {
			*dot = '\0';
			if (!json_object_object_get(object, path.data))
				json_set(object, path.data, json_map());
		}
	}
	text_free(&path);
}

static struct json_object *
item_json(const struct tree *tree, const struct item *item, struct text *scratch)
{
	text_clear(scratch);
	json_tree_add_item(scratch, tree, item);
	return json_spelled(scratch->data);
}

static struct json_object *
array_member(struct json_object *object, const char *name)
{
	struct json_object *array = json_object_object_get(object, name);

	if (!array)
		json_set(object, name, array = json_list());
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
			json_append(item->kind == ITEM_FIELD ? fields : remarks,
				    item_json(tree, item, scratch));
	vec_each (note, &tree->notes)
		json_append(notes, string_json(*note, scratch));
}

static void
write_value(struct writer *w, struct json_object *value)
{
	text_clear(&w->scratch);
	json_add_value(&w->scratch, value);
	fputs(text_string(&w->scratch), w->out);
}

static void
begin_member(struct writer *w, const char *name)
{
	fprintf(w->out, "%s\"%s\":", w->members++ ? ",\n" : "", name);
	w->elements = 0;
}

static const char *
next_element_lead(struct writer *w)
{
	return w->elements++ ? ",\n" : "[\n";
}

static void
end_array(struct writer *w)
{
	fputs(w->elements ? "\n]" : "[]", w->out);
}

static struct row
data_row(const struct table *table)
{
	return (struct row){ .unwanted = ~table_data_columns(table), .is_data = true };
}

static void
nest_table(struct json_object *rest, const struct table *table, struct text *scratch)
{
	struct json_object *nested = json_list();
	struct row row = data_row(table);
	struct json_row_form form;

	json_row_prepare(&form, table);
	set_nested(rest, table->key, nested);
	for (size_t i = 0; i < table->row_count; i++) {
		table_row(table, i, &row);
		text_clear(scratch);
		json_row_add(scratch, &form, &row);
		json_append(nested, json_spelled(scratch->data));
	}
	row_free(&row);
}

/* A log has one object on each line and no array, so that a reader can act on it at once. */
static void
write_rows(struct writer *w, const struct table *table, bool as_log)
{
	struct row row = data_row(table);
	struct json_row_form form;

	json_row_prepare(&form, table);
	for (size_t i = 0; i < table->row_count; i++) {
		table_row(table, i, &row);
		text_clear(&w->scratch);
		if (!as_log)
			text_add(&w->scratch, next_element_lead(w));
		json_row_add(&w->scratch, &form, &row);
		if (as_log)
			text_add_char(&w->scratch, '\n');
		fwrite(w->scratch.data, 1, w->scratch.length, w->out);
	}
	row_free(&row);
}

/* The array stays open, since the next part of the answer may go on with it. */
static void
write_table(struct writer *w, struct table *table)
{
	if (!w->has_open_array)
		begin_member(w, table->key);
	w->has_open_array = true;
	do
		write_rows(w, table, false);
	while (!ferror(w->out) && excerpt_turn_page(table));
}

static void
close_table(struct writer *w)
{
	if (w->has_open_array)
		end_array(w);
	w->has_open_array = false;
}

static void
write_trees(struct writer *w, struct table *table, struct tree_form form)
{
	begin_member(w, table->key);
	do {
		for (size_t i = 0; i < table->row_count; i++) {
			fputs(next_element_lead(w), w->out);
			json_tree_write(w->out, table->tree(table, i), form, &w->scratch);
		}
	} while (!ferror(w->out) && excerpt_turn_page(table));
	end_array(w);
}

static void
write_verbatim(struct writer *w, const struct section *section)
{
	struct text whole = { 0 };
	FILE *out = text_stream(&whole);

	render_verbatim(out, section);
	fclose(out);
	text_clear(&w->scratch);
	json_add_string(&w->scratch, text_string(&whole));
	text_free(&whole);
	begin_member(w, "text");
	fwrite(w->scratch.data, 1, w->scratch.length, w->out);
}

/* What cannot be written at once, since several sections add to it, is gathered in `rest`. */
static void
write_section(struct writer *w, struct section *section, struct json_object *rest)
{
	struct table *table = &section->table;

	if (section->kind == SECTION_TABLE && strchr(table->key, '.')) {
		nest_table(rest, table, &w->scratch);
	} else if (section->kind == SECTION_TABLE) {
		write_table(w, table);
		close_table(w);
	} else if (section->kind == SECTION_FACTS) {
		struct row row = data_row(table);

		table_row(table, 0, &row);
		set_facts(rest, table, &row, &w->scratch);
		row_free(&row);
	} else if (section->kind == SECTION_TREE) {
		add_tree(rest, &section->tree, &w->scratch);
	} else if (section->kind == SECTION_TREES) {
		write_trees(w, table, section->tree_form);
	} else if (section->kind == SECTION_VERBATIM) {
		write_verbatim(w, section);
	}
}

static void
write_last_part(struct writer *w, const struct report *report)
{
	struct json_object *rest = json_map();

	vec_each (section, &report->sections)
		write_section(w, *section, rest);
	close_table(w);
	vec_each (note, &report->notes)
		json_append(array_member(rest, "notes"), string_json(*note, &w->scratch));
	json_object_object_foreach(rest, name, value)
	{
		begin_member(w, name);
		write_value(w, value);
	}
	fputs("}\n", w->out);
	json_object_put(rest);
}

void
render_json(struct printer *printer, const struct report *report)
{
	struct section *first = report->sections.count ? report->sections.items[0] : NULL;
	struct writer w = { .out = printer->out };

	if (printer->has_open_array) {
		w.has_open_array = true;
		w.members = 1;
		w.elements = printer->elements_printed;
	}
	if (report->sections.count && first->table.is_log) {
		write_rows(&w, &first->table, true);
	} else {
		if (!w.has_open_array)
			fputc('{', w.out);
		if (report->sections.count && report->is_part)
			write_table(&w, &first->table);
		else
			write_last_part(&w, report);
	}
	printer->has_open_array = w.has_open_array;
	printer->elements_printed = w.elements;
	text_free(&w.scratch);
}
