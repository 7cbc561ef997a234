#include "print/json_row.h"

#include "print/json_value.h"

/* Takes the columns of `left` whose keys start as `key` does, up to its dot. */
static void
add_object(struct json_row_form *form, const char *key, size_t length, column_set *left)
{
	size_t first = form->count;

	for (column_set rest = *left; rest; rest &= rest - 1) {
		size_t c = (size_t)first_column(rest);
		const char *other = form->columns[c].key;

		if (strncmp(other, key, length + 1) != 0)
			continue;
		form->members[form->count++] =
			(struct json_member){ c, other + length + 1, .object_length = length };
		*left &= ~COLUMN_BIT(c);
	}
	form->members[first].opens_object = true;
	form->members[form->count - 1].closes_object = true;
}

void
json_row_prepare(struct json_row_form *form, const struct table *table)
{
	form->columns = table->columns;
	form->count = 0;
	for (column_set left = table_data_columns(table); left;) {
		size_t c = (size_t)first_column(left);
		const char *key = table->columns[c].key, *dot = strchr(key, '.');

		if (dot) {
			add_object(form, key, (size_t)(dot - key), &left);
		} else {
			form->members[form->count++] = (struct json_member){ c, .name = key };
			left &= ~COLUMN_BIT(c);
		}
	}
}

/* A key is the program's own, and needs no escapes. */
static void
begin_member(struct text *out, const char *name, size_t length)
{
	if (out->data[out->length - 1] != '{')
		text_add_char(out, ',');
	text_add_char(out, '"');
	text_add_bytes(out, name, length);
	text_add(out, "\":");
}

static void
add_element(struct text *out, const struct row *row, const struct element *element)
{
	bool is_object = element->members[0].key;

	if (is_object)
		text_add_char(out, '{');
	for (size_t i = 0; i < element->count; i++) {
		const struct member *member = &element->members[i];

		if (is_object)
			begin_member(out, member->key, strlen(member->key));
		if (member->type == CELL_STRING)
			json_add_string(out, member_text(row, member));
		else
			text_add(out,
				 member->type == CELL_REAL ? member_text(row, member) : "null");
	}
	if (is_object)
		text_add_char(out, '}');
}

static void
add_list(struct text *out, const struct row *row, const struct cell *cell)
{
	text_add_char(out, '[');
	for (size_t i = 0; i < cell->list.count; i++) {
		if (i)
			text_add_char(out, ',');
		add_element(out, row, cell_element(row, cell, i));
	}
	text_add_char(out, ']');
}

void
json_row_add_cell(struct text *out, const struct row *row, size_t column)
{
	const struct cell *cell = &row->cells[column];

	switch (cell->type) {
	case CELL_BOOL:
		text_add(out, cell->number ? "true" : "false");
		break;
	case CELL_NUMBER:
		text_add_decimal(out, cell->number);
		break;
	case CELL_REAL:
		text_add(out, cell_value(row, column));
		break;
	case CELL_STRING:
		json_add_string(out, cell_value(row, column));
		break;
	case CELL_LIST:
		add_list(out, row, cell);
		break;
	default:
		text_add(out, "null");
	}
}

void
json_row_add(struct text *out, const struct json_row_form *form, const struct row *row)
{
	text_add_char(out, '{');
	for (size_t i = 0; i < form->count; i++) {
		const struct json_member *member = &form->members[i];

		if (member->opens_object) {
			begin_member(out, form->columns[member->column].key, member->object_length);
			text_add_char(out, '{');
		}
		if (row->cells[member->column].type != CELL_ABSENT) {
			begin_member(out, member->name, strlen(member->name));
			json_row_add_cell(out, row, member->column);
		}
		if (member->closes_object)
			text_add_char(out, '}');
	}
	text_add_char(out, '}');
}
