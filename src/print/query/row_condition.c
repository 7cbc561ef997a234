#include "print/query/row_condition.h"

#include <math.h>
#include <strings.h>

#include "base/moment.h"
#include "base/natural_order.h"
#include "base/parse.h"
#include "mad/bits.h"
#include "print/query/scale.h"

/* A unit that people may type, for the columns of one type. The factor is `times` / `over`. */
static const struct unit {
	unsigned type;
	const char *suffix;
	long double times, over;
} units[] = {
	{ COLUMN_SHARE, "%", 1, 100 },
	{ COLUMN_BIT_RATE, "b/s", 1, 1 },
	{ COLUMN_BIT_RATE, "kb/s", 1e3, 1 },
	{ COLUMN_BIT_RATE, "Mb/s", 1e6, 1 },
	{ COLUMN_BIT_RATE, "Gb/s", 1e9, 1 },
	{ COLUMN_BIT_RATE, "Tb/s", 1e12, 1 },
	{ COLUMN_BYTES, "B", 1, 1 },
	{ COLUMN_BYTES, "kB", 1e3, 1 },
	{ COLUMN_BYTES, "MB", 1e6, 1 },
	{ COLUMN_BYTES, "GB", 1e9, 1 },
	{ COLUMN_BYTES, "TB", 1e12, 1 },
	{ COLUMN_BYTES, "PB", 1e15, 1 },
	{ COLUMN_SECONDS, "us", 1, 1e6 },
	{ COLUMN_SECONDS, "ms", 1, 1e3 },
	{ COLUMN_SECONDS, "s", 1, 1 },
	{ COLUMN_SECONDS, "min", 60, 1 },
	{ COLUMN_SECONDS, "h", 3600, 1 },
	{ COLUMN_SECONDS, "d", 86400, 1 },
	{ COLUMN_MICROSECONDS, "us", 1, 1 },
	{ COLUMN_MICROSECONDS, "ms", 1e3, 1 },
	{ COLUMN_MICROSECONDS, "s", 1e6, 1 },
	{ COLUMN_MICROSECONDS, "min", 60e6, 1 },
	/* Counts, as the screen abbreviates them. */
	{ 0, "k", 1e3, 1 },
	{ 0, "M", 1e6, 1 },
	{ 0, "G", 1e9, 1 },
	{ 0, "T", 1e12, 1 },
};

/* The screen shows 4,192, so people type that. Any other comma stays, and makes it no number. */
static void
copy_without_separators(char *out, const char *value)
{
	for (const char *at = value; *at; at++)
		if (*at != ',' || at == value || strspn(at + 1, "0123456789") != 3)
			*out++ = *at;
	*out = '\0';
}

static bool
read_amount(const char *typed, unsigned type, long double *amount)
{
	char value[LONGEST_EXPRESSION + 1], *suffix;

	copy_without_separators(value, typed);
	*amount = strtold(value, &suffix);
	if (suffix == value || !isfinite(*amount))
		return false;
	if (!*suffix)
		return true;
	/* Case counts, since it tells bits from bytes. */
	for (size_t i = 0; i < COUNT(units); i++) {
		if (units[i].type == type && !strcmp(units[i].suffix, suffix)) {
			*amount = *amount * units[i].times / units[i].over;
			return true;
		}
	}
	return false;
}

static bool
refuse_value(const struct comparison *comparison, const char *takes, struct error *err)
{
	return fail(err, ERROR_INPUT, "column %u: %.60s takes %s, not \"%.60s\"",
		    comparison->value_column, comparison->field, takes, comparison->value);
}

static bool
refuse_word(const struct row_condition *condition, struct error *err)
{
	struct text takes = { 0 };

	for (const char *const *word = condition->scale; *word; word++) {
		text_add(&takes, takes.length ? ", " : "one of ");
		text_add(&takes, *word);
	}
	refuse_value(condition->comparison, text_string(&takes), err);
	text_free(&takes);
	return false;
}

static bool
refuse_unit(const struct comparison *comparison, unsigned type, struct error *err)
{
	struct text takes = { 0 };

	for (size_t i = 0; i < COUNT(units); i++) {
		if (units[i].type != type)
			continue;
		text_add(&takes, takes.length ? ", " : "a number, alone or with ");
		text_add(&takes, units[i].suffix);
	}
	refuse_value(comparison, text_string(&takes), err);
	text_free(&takes);
	return false;
}

static bool
read_time(struct row_condition *condition, struct error *err)
{
	int64_t time_us;

	if (condition->is_number)
		return true;
	if (!parse_date_time(condition->comparison->value, &time_us, err))
		return refuse_value(condition->comparison,
				    "seconds since 1970, or a date such as 2026-03-01T03:00", err);
	condition->number = (long double)time_us / SECOND;
	condition->is_number = true;
	return true;
}

static bool
read_value(struct row_condition *condition, unsigned type, struct error *err)
{
	const struct comparison *comparison = condition->comparison;
	bool is_equality = comparison->relation == EQUAL || comparison->relation == NOT_EQUAL;

	/* A FILTER takes gpu2* and gpu[1-4]. Here they would match nothing, and say nothing. */
	if (!comparison->is_quoted && strpbrk(comparison->value, "*["))
		return fail(
			err, ERROR_INPUT,
			"column %u: a value is not a pattern; use ~ for \"contains\", or quote it",
			comparison->value_column);
	if (comparison->relation == CONTAINS)
		return true;
	if (is_equality && !comparison->is_quoted && !strcasecmp(comparison->value, "null")) {
		condition->is_null = true;
		return true;
	}
	if ((condition->scale = scale_of(type)))
		return scale_place(condition->scale, comparison->value) >= 0 ||
		       refuse_word(condition, err);
	condition->is_number = read_amount(comparison->value, type, &condition->number);
	if (type == COLUMN_TIME)
		return read_time(condition, err);
	if (type & COLUMN_UNITS && !condition->is_number)
		return refuse_unit(comparison, type, err);
	/* load>80 would match nothing, and read as if no link were busy. */
	if (type == COLUMN_SHARE && condition->number > 1 && !strchr(comparison->value, '%'))
		return refuse_value(comparison, "a share from 0 to 1, or a percentage such as 80%",
				    err);
	return true;
}

bool
row_condition_bind(struct row_condition *condition, const struct comparison *comparison,
		   const struct table *table, struct error *err)
{
	*condition = (struct row_condition){ .comparison = comparison };
	if (!column_name_find(table, comparison->field, &condition->named)) {
		if (tree_field_find(table, comparison->field, &condition->in_tree))
			return read_value(condition, 0, err);
		return fail(err, ERROR_NOT_FOUND, "there is no field \"%.60s\"", comparison->field);
	}

	const struct column *first = &table->columns[first_column(condition->named.columns)];

	condition->counts_ends = column_counts_ends(first) && !condition->named.member;
	return read_value(condition, first->flags & COLUMN_TYPES, err);
}

/* `order` is negative, zero or positive, as the cell is less than, equal to or more than the value.
 */
static bool
order_fits(enum relation relation, int order)
{
	switch (relation) {
	case LESS:
		return order < 0;
	case AT_MOST:
		return order <= 0;
	case GREATER:
		return order > 0;
	case AT_LEAST:
		return order >= 0;
	default:
		return order == 0;
	}
}

static bool
asks_for_order(enum relation relation)
{
	return relation != EQUAL && relation != NOT_EQUAL && relation != CONTAINS;
}

/* This and the next two take != for =, since row_condition_holds() turns the result around. */
static bool
text_fits(const struct row_condition *condition, const char *text)
{
	const struct comparison *comparison = condition->comparison;
	uint64_t number;

	if (comparison->relation == CONTAINS)
		return strcasestr(text, comparison->value);
	if (condition->scale) {
		int place = scale_place(condition->scale, text);

		return place >= 0 &&
		       order_fits(comparison->relation,
				  place - scale_place(condition->scale, comparison->value));
	}
	/* A GUID or a P_Key is the same however many zeroes it is typed with. */
	if (condition->is_number && !comparison->is_quoted &&
	    parse_number(text, UINT64_MAX, &number))
		return order_fits(comparison->relation, COMPARE(number, condition->number));
	if (asks_for_order(comparison->relation))
		return order_fits(comparison->relation,
				  compare_naturally_in_any_case(text, comparison->value));
	return !strcasecmp(text, comparison->value);
}

static bool
number_fits(struct row_condition *condition, long double number, bool is_real, const char *digits)
{
	enum relation relation = condition->comparison->relation;
	/* 0.1 is not the same number in every precision. */
	long double value = is_real ? (double)condition->number : condition->number;

	if (condition->is_number)
		return order_fits(relation, COMPARE(number, value));
	condition->met_a_number = true;
	return relation == CONTAINS && text_fits(condition, digits);
}

static bool
element_fits(struct row_condition *condition, const struct row *row, const struct element *element)
{
	const struct member *member =
		element_member(element, condition->named.member ? condition->named.member : "name");

	if (!member || member->type == CELL_UNKNOWN)
		return false;
	if (member->type == CELL_STRING)
		return text_fits(condition, member_text(row, member));
	return number_fits(condition, member->number, true, member_text(row, member));
}

static bool
any_element_fits(struct row_condition *condition, const struct row *row, const struct cell *cell)
{
	for (size_t i = 0; i < cell->list.count; i++)
		if (element_fits(condition, row, cell_element(row, cell, i)))
			return true;
	return false;
}

static bool
cell_fits(struct row_condition *condition, const struct row *row, size_t column)
{
	const struct cell *cell = &row->cells[column];
	const char *value = cell_value(row, column);
	long double number;
	bool fits;

	if (cell->type == CELL_LIST && condition->counts_ends && condition->is_number)
		fits = number_fits(condition, cell->list.count, false, value);
	else if (cell->type == CELL_LIST)
		fits = any_element_fits(condition, row, cell);
	else if (cell->has_code && condition->is_number)
		fits = number_fits(condition, cell->number, false, value);
	else if (cell_number(cell, &number))
		fits = number_fits(condition, number, cell->type == CELL_REAL, value);
	else
		fits = text_fits(condition, value);
	if (fits || condition->is_number || condition->named.member ||
	    asks_for_order(condition->comparison->relation))
		return fits;
	/* People type what they see, such as a short name, or "yes" for true. */
	return text_fits(condition, cell_shown(row, column));
}

bool
row_condition_holds(struct row_condition *condition, const struct row *row)
{
	bool has_value = false, fits = false;

	for (column_set rest = condition->named.columns; rest && !fits; rest &= rest - 1) {
		const struct cell *cell = &row->cells[first_column(rest)];

		if (condition->is_null) {
			has_value = true;
			fits = cell_is_null(cell);
		} else if (!cell_is_null(cell) || cell->is_saturated) {
			has_value = true;
			fits = cell_fits(condition, row, first_column(rest));
		}
	}
	/* What is unknown is neither equal nor unequal to anything. */
	if (condition->comparison->relation == NOT_EQUAL)
		return has_value && !fits;
	return fits;
}

static bool
find_code(const struct name *names, const char *word, uint64_t *code)
{
	for (; names && names->name; names++) {
		*code = names->value;
		if (!strcasecmp(names->name, word))
			return true;
	}
	return false;
}

/* A number is the value on the wire, unless it is too large for that: MTU=4 is MTU=2048. */
static bool
item_fits(struct row_condition *condition, const struct tree *tree, const struct item *item,
	  struct text *shown)
{
	const struct comparison *comparison = condition->comparison;
	uint64_t number, code;
	bool has_number =
		comparison->relation != CONTAINS && tree_field_number(tree, item, &number);

	if (has_number && condition->is_number && condition->number <= all_ones(item->bits))
		return order_fits(comparison->relation, COMPARE(number, condition->number));
	if (has_number && item->field->show != SHOW_FLAGS && item->field->show != SHOW_CHOICES &&
	    find_code(item->field->names, comparison->value, &code))
		return order_fits(comparison->relation, COMPARE(number, code));
	if (has_number && asks_for_order(comparison->relation) && item->field->show != SHOW_ENUM)
		return number_fits(condition, number, false, "");
	text_clear(shown);
	item_format(shown, tree, item);
	return text_fits(condition, text_string(shown));
}

bool
row_condition_holds_in_tree(struct row_condition *condition, const struct tree *tree,
			    struct text *scratch)
{
	const struct item *item = tree_field_next(&condition->in_tree, tree, NULL);
	bool is_negated = condition->comparison->relation == NOT_EQUAL;

	if (condition->is_null)
		return is_negated ? item != NULL : item == NULL;
	if (!item)
		return false;
	for (; item; item = tree_field_next(&condition->in_tree, tree, item))
		if (item_fits(condition, tree, item, scratch))
			return !is_negated;
	return is_negated;
}

bool
row_condition_check(const struct row_condition *condition, struct error *err)
{
	if (condition->met_a_number && asks_for_order(condition->comparison->relation))
		return refuse_unit(condition->comparison, 0, err);
	return true;
}
