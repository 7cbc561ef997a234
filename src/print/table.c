#include "print/table.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"

static void
row_clear(struct row *row)
{
	row->count = row->elements.count = row->absent_hosts.count = 0;
	text_clear(&row->strings);
	text_clear(&row->member_strings);
	text_clear(&row->help);
	text_clear(&row->detail);
	row->tone = TONE_PLAIN;
	row->jump = row->subject = (struct jump){ 0 };
	row->later_ports = 0;
	row->moves = row->spares_hosts = false;
	row->bytes = NULL;
	row->field = NULL;
}

uint64_t
table_new_revision(void)
{
	static uint64_t latest;

	return ++latest;
}

void
table_row(const struct table *table, size_t index, struct row *row)
{
	row_clear(row);
	row->id = index;
	table->fill(table, index, row);
	while (row->count < table->column_count)
		row_none(row);
}

void
row_free(struct row *row)
{
	row_clear(row);
	text_free(&row->strings);
	vec_free(&row->elements);
	vec_free(&row->absent_hosts);
	text_free(&row->member_strings);
	text_free(&row->help);
	text_free(&row->detail);
}

bool
column_can_sort(const struct column *column)
{
	return column->title && *column->title && !(column->flags & COLUMN_CHART);
}

column_set
table_shown_columns(const struct table *table)
{
	column_set columns = 0;

	for (size_t c = 0; c < table->column_count; c++)
		if (table->columns[c].title)
			columns |= COLUMN_BIT(c);
	return columns;
}

column_set
table_data_columns(const struct table *table)
{
	column_set columns = 0;

	for (size_t c = 0; c < table->column_count; c++)
		if (table->columns[c].key)
			columns |= COLUMN_BIT(c);
	return columns;
}

static bool
wants_latest(const struct row *row)
{
	return !(row->unwanted & COLUMN_BIT(row->count - 1));
}

/* Ends the string before, and returns where the next one starts. */
static size_t
next_string(struct row *row)
{
	text_add_char(&row->strings, '\0');
	return row->strings.length;
}

static struct cell *
add_cell(struct row *row, enum cell_type type)
{
	size_t at = next_string(row);

	if (row->count == MOST_COLUMNS)
		abort();
	row->cells[row->count] = (struct cell){ .type = type, .value_at = at, .shown_at = at };
	return &row->cells[row->count++];
}

static void
add_valueless(struct row *row, enum cell_type type, enum blank blank, const char *shown)
{
	struct cell *cell = add_cell(row, type);

	cell->tone = TONE_DIM;
	cell->blank = blank;
	cell->shown_at = next_string(row);
	text_add(&row->strings, shown);
}

void
row_unknown(struct row *row)
{
	add_valueless(row, CELL_UNKNOWN, BLANK_UNKNOWN, "?");
}

void
row_none(struct row *row)
{
	add_valueless(row, CELL_UNKNOWN, BLANK_NONE, "-");
}

void
row_absent(struct row *row)
{
	add_valueless(row, CELL_ABSENT, BLANK_UNKNOWN, "-");
}

void
row_skip_to(struct row *row, size_t column)
{
	if (row->count == column)
		return;

	size_t at = next_string(row);

	while (row->count < column)
		row->cells[row->count++] =
			(struct cell){ .type = CELL_UNKNOWN, .value_at = at, .shown_at = at };
}

void
row_bool(struct row *row, bool value)
{
	add_cell(row, CELL_BOOL)->number = value;
	text_add(&row->strings, value ? "true" : "false");
	row_show(row, "%s", value ? "yes" : "no");
}

void
row_number(struct row *row, uint64_t number)
{
	add_cell(row, CELL_NUMBER)->number = number;
	text_add_decimal(&row->strings, number);
}

void
row_real(struct row *row, double real)
{
	if (!isfinite(real)) {
		row_unknown(row);
		return;
	}
	add_cell(row, CELL_REAL)->real = real;
	if (wants_latest(row))
		text_printf(&row->strings, "%.12g", real);
}

void
row_real_spelled(struct row *row, double real, const char *digits)
{
	add_cell(row, CELL_REAL)->real = real;
	text_add(&row->strings, digits);
}

void
row_code(struct row *row, const char *name, uint64_t code, unsigned hex_digits)
{
	struct cell *cell = add_cell(row, CELL_STRING);

	cell->has_code = true;
	cell->number = code;
	text_add(&row->strings, name ? name : "0x");
	if (!name)
		text_add_hex(&row->strings, code, hex_digits);
}

void
row_guid(struct row *row, uint64_t guid)
{
	row_string(row, "0x");
	if (wants_latest(row))
		text_add_hex(&row->strings, guid, 16);
}

void
row_string(struct row *row, const char *string)
{
	if (!string) {
		row_unknown(row);
		return;
	}
	add_cell(row, CELL_STRING);
	text_add(&row->strings, string);
}

void
row_printf(struct row *row, const char *format, ...)
{
	add_cell(row, CELL_STRING);
	if (wants_latest(row))
		text_add_arguments(&row->strings, format);
}

enum { HIGHEST_SPARK_LEVEL = 8, HIGHEST_LOAD_LEVEL = 6 };

static void
add_spark(struct row *row, const float *values, size_t count, double most, int highest)
{
	add_cell(row, CELL_SPARK)->tone = TONE_GOOD;
	for (size_t i = 0; i < count; i++) {
		double share = most > 0 ? fmin(values[i] / most, 1) : 0;
		/* Level 0 is a gap, so even a value of zero has a bar. */
		long level = values[i] < 0 ? 0 : 1 + lround(share * (highest - 1));

		text_add_char(&row->strings, (char)('0' + level));
	}
}

void
row_spark(struct row *row, const float *values, size_t count, double most)
{
	add_spark(row, values, count, most, HIGHEST_SPARK_LEVEL);
}

void
row_heat(struct row *row, int level)
{
	row->cells[row->count - 1].heat = (uint8_t)(1 + MIN(MAX(level, 0), HEAT_LEVELS - 1));
}

void
row_load_spark(struct row *row, const float *values, size_t count, double most)
{
	add_spark(row, values, count, most, HIGHEST_LOAD_LEVEL);
	row_heat(row, 0);
}

int
load_heat(double share)
{
	return MIN((int)(share * HEAT_LEVELS), HEAT_LEVELS - 1);
}

int
load_spark_heat(char digit)
{
	return load_heat(MAX(digit - '1', 0) / (HIGHEST_LOAD_LEVEL - 1.0));
}

void
row_list(struct row *row)
{
	add_cell(row, CELL_LIST)->list.first = (uint32_t)row->elements.count;
}

static void
add_element(struct row *row, const char *separator)
{
	if (row->cells[row->count - 1].list.count++)
		text_add(&row->strings, separator);
	vec_push(&row->elements, (struct element){ 0 });
}

/* Of the latest element. Its text is what the caller adds to member_strings next. */
static struct member *
set_member(struct row *row, const char *key, enum cell_type type)
{
	struct element *element = vec_last(&row->elements);
	size_t at = 0;

	while (at < element->count && strcmp(element->members[at].key, key) != 0)
		at++;
	if (at == element->count)
		element->count++;
	text_add_char(&row->member_strings, '\0');
	element->members[at] = (struct member){ key, type, .text_at = row->member_strings.length };
	return &element->members[at];
}

static void
set_string(struct row *row, const char *key, const char *string)
{
	set_member(row, key, string ? CELL_STRING : CELL_UNKNOWN);
	if (string)
		text_add(&row->member_strings, string);
}

static void
set_number(struct row *row, const char *key, uint64_t number)
{
	set_member(row, key, CELL_REAL)->number = (double)number;
	text_add_decimal(&row->member_strings, number);
}

void
row_list_number(struct row *row, uint64_t number)
{
	if (!wants_latest(row))
		return;
	add_element(row, " ");
	set_number(row, NULL, number);
	text_add_decimal(&row->strings, number);
}

void
row_list_real(struct row *row, double real)
{
	char digits[32] = "?";

	if (!wants_latest(row))
		return;
	if (isfinite(real))
		snprintf(digits, sizeof digits, "%.12g", real);
	add_element(row, " ");
	set_member(row, NULL, isfinite(real) ? CELL_REAL : CELL_UNKNOWN)->number = real;
	text_add(&row->member_strings, digits);
	text_add(&row->strings, digits);
}

void
row_list_string(struct row *row, const char *string)
{
	if (!wants_latest(row))
		return;
	add_element(row, ", ");
	set_string(row, NULL, string);
	text_add(&row->strings, string);
}

void
row_list_end(struct row *row, uint64_t guid, int port, const char *name)
{
	if (!wants_latest(row))
		return;
	add_element(row, ", ");
	set_string(row, "guid", "0x");
	text_add_hex(&row->member_strings, guid, 16);
	text_add(&row->strings, name);
	if (port < 0) {
		set_string(row, "port", NULL);
	} else {
		set_number(row, "port", (uint64_t)port);
		text_add(&row->strings, " port ");
		text_add_decimal(&row->strings, (uint64_t)port);
	}
	set_string(row, "name", name);
	set_string(row, "label", NULL);
}

void
row_list_change(struct row *row, const char *name, const char *from, const char *to)
{
	if (!wants_latest(row))
		return;
	add_element(row, ", ");
	set_string(row, "name", name);
	set_string(row, "from", from);
	set_string(row, "to", to);
	text_printf(&row->strings, "%s %s -> %s", name, from, to);
}

void
row_list_job(struct row *row, const char *job, const char *user)
{
	if (!wants_latest(row))
		return;
	add_element(row, ", ");
	set_string(row, "job", job);
	set_string(row, "user", user);
	text_printf(&row->strings, "%s (%s)", job, user);
}

void
row_list_label(struct row *row, const char *label)
{
	if (wants_latest(row))
		set_string(row, "label", label);
}

void
row_list_full_name(struct row *row, const char *name)
{
	if (wants_latest(row))
		set_string(row, "name", name);
}

const struct element *
cell_element(const struct row *row, const struct cell *cell, size_t index)
{
	return &row->elements.items[cell->list.first + index];
}

const struct member *
element_member(const struct element *element, const char *key)
{
	for (size_t i = 0; i < element->count; i++)
		if (!element->members[i].key || !strcmp(element->members[i].key, key))
			return &element->members[i];
	return NULL;
}

const char *
member_text(const struct row *row, const struct member *member)
{
	return row->member_strings.data + member->text_at;
}

bool
row_shows_latest(const struct row *row)
{
	return !row->is_data && wants_latest(row);
}

void
row_show(struct row *row, const char *format, ...)
{
	row->cells[row->count - 1].blank = BLANK_NOT;
	if (!row_shows_latest(row))
		return;
	row->cells[row->count - 1].shown_at = next_string(row);
	text_add_arguments(&row->strings, format);
}

void
row_show_text(struct row *row, const char *text)
{
	row->cells[row->count - 1].blank = BLANK_NOT;
	if (!row_shows_latest(row))
		return;
	row->cells[row->count - 1].shown_at = next_string(row);
	text_add(&row->strings, text);
}

void
row_tone(struct row *row, enum tone tone)
{
	row->cells[row->count - 1].tone = tone;
}

bool
cell_is_null(const struct cell *cell)
{
	return cell->type == CELL_UNKNOWN || cell->type == CELL_ABSENT;
}

bool
cell_number(const struct cell *cell, long double *number)
{
	if (cell->is_saturated)
		*number = INFINITY;
	else if (cell->type == CELL_NUMBER)
		*number = cell->number;
	else if (cell->type == CELL_REAL)
		*number = cell->real;
	else
		return false;
	return true;
}

void
row_add_shown(struct text *out, const struct table *table, const struct row *row,
	      const char *separator)
{
	for (size_t c = 0; c < table->column_count; c++) {
		if (!table->columns[c].title || row->cells[c].type == CELL_SPARK)
			continue;
		text_separate(out, separator);
		text_add(out, cell_shown(row, c));
	}
}

const char *
cell_shown(const struct row *row, size_t column)
{
	return row->strings.data + row->cells[column].shown_at;
}

const char *
cell_value(const struct row *row, size_t column)
{
	return row->strings.data + row->cells[column].value_at;
}
