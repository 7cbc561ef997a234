#include "plan/sheet_header.h"

#include <ctype.h>
#include <strings.h>

#include "base/memory.h"

enum { LONGEST_HEADING = 40, NO_SIDE = -1 };

/* Headings are compared without case, spaces and punctuation. */
static const char *const role_words[ROLE_COUNT] = {
	[DEVICE] = " device devicename name nodename node hostname ",
	[PORT] = " port hcaport deviceport portno portnum portnumber portname nodeport ",
	[RACK] = " rack rackno racknumber devicerack ",
	[HEIGHT] = " u uheight height ru racku rackunit ",
	[LOCATION] = " location devicelocation ",
	[ADAPTER] = " hca adapter nic interface ",
};
static const char device_kinds[] = " switch ibswitch host server leaf spine core leafswitch "
				   "spineswitch coreswitch ";
static const char *const side_words[2] = {
	" start a source src from local near origin aend enda aside sidea ",
	" end z b destination dest dst to remote peer far target neighbor neighbour connectedto "
	"bend endb bside sideb zend endz zside sidez ",
};

struct heading {
	enum role role; /* ROLE_COUNT for none */
	int side;
	bool is_vague;			/* "Switch", "From": it gives way to "Device" or "Name" */
	char kind[LONGEST_HEADING + 1]; /* "host" of "Host" and "Host Port", or "" */
};

static bool
is_listed(const char *list, const char *word, size_t length)
{
	for (const char *at = list + 1; length && *at; at += strcspn(at, " ") + 1)
		if (*at == *word && !strncmp(at, word, length) && at[length] == ' ')
			return true;
	return false;
}

/* A heading without its side: "Port", "Switch", "Switch Name", "Switch Port". */
static bool
read_role(const char *word, size_t length, struct heading *heading)
{
	for (enum role role = 0; role < ROLE_COUNT; role++) {
		if (is_listed(role_words[role], word, length)) {
			heading->role = role;
			if (length == strlen("hostname") && !strncmp(word, "hostname", length))
				strcpy(heading->kind, "host");
			return true;
		}
	}
	for (size_t cut = 1; cut <= length; cut++) {
		if (!is_listed(device_kinds, word, cut))
			continue;
		for (enum role role = 0; role < ROLE_COUNT; role++) {
			if (cut < length && !is_listed(role_words[role], word + cut, length - cut))
				continue;
			heading->role = role;
			heading->is_vague = role == DEVICE;
			memcpy(heading->kind, word, cut);
			return true;
		}
	}
	return false;
}

static struct heading
read_heading(const char *cell)
{
	struct heading heading = { .role = ROLE_COUNT, .side = NO_SIDE };
	char word[LONGEST_HEADING + 1];
	size_t length = 0;

	if (!strncasecmp(cell, "#Fields:", 8))
		cell += 8;
	for (; *cell && length < LONGEST_HEADING; cell++)
		if (isalnum((unsigned char)*cell))
			word[length++] = (char)tolower((unsigned char)*cell);
	if (!length || read_role(word, length, &heading))
		return heading;
	for (int side = 0; side < 2; side++) {
		const char *sides = side_words[side];

		if (is_listed(sides, word, length))
			return (struct heading){ DEVICE, side, .is_vague = true };
		for (size_t cut = 1; cut < length; cut++) {
			size_t rest = length - cut;

			if ((is_listed(sides, word, cut) &&
			     read_role(word + cut, rest, &heading)) ||
			    (is_listed(sides, word + cut, rest) &&
			     read_role(word, cut, &heading))) {
				heading.side = side;
				heading.is_vague = false;
				return heading;
			}
		}
	}
	/* "Device 1" and "Port 2" are headings, but "Switch 1" is the name of a switch. */
	if (strchr("12", word[length - 1]) && read_role(word, length - 1, &heading) &&
	    heading.is_vague)
		heading.role = ROLE_COUNT;
	return heading;
}

/* The columns from `from` up to `to`, in which one table is looked for. */
struct span {
	const struct heading *headings;
	int from, to;
};

static bool
is_free(const struct sheet_table *table, enum role role, int at)
{
	return table->columns[0][role] != at && table->columns[1][role] != at;
}

/* The first free column after `after` with the role and no side, or -1. NULL is any kind. */
static int
find_unsided(struct span span, const struct sheet_table *table, enum role role, int after,
	     const char *kind)
{
	for (int at = MAX(span.from, after + 1); at < span.to; at++) {
		const struct heading *heading = &span.headings[at];

		if (heading->role == role && heading->side == NO_SIDE && is_free(table, role, at) &&
		    (!kind || !strcmp(heading->kind, kind)))
			return at;
	}
	return -1;
}

/* A heading that says its end goes first. Of two that do not, the first is the first end's. */
static bool
find_devices(struct span span, struct sheet_table *table, bool plain, bool vague)
{
	int found[2] = { table->columns[0][DEVICE], table->columns[1][DEVICE] };

	for (int pass = 0; pass < 2; pass++) {
		for (int at = span.from; at < span.to; at++) {
			const struct heading *heading = &span.headings[at];
			bool has_side = heading->side != NO_SIDE;
			int side = found[0] < 0 ? 0 : 1;

			if (heading->role != DEVICE || has_side != (pass == 0) ||
			    !(heading->is_vague ? vague : plain))
				continue;
			if (has_side)
				side = heading->side;
			if (found[side] < 0)
				found[side] = at;
		}
	}

	bool has_both = found[0] >= 0 && found[1] >= 0;

	if (has_both || (plain && vague)) {
		table->columns[0][DEVICE] = found[0];
		table->columns[1][DEVICE] = found[1];
	}
	return has_both;
}

/* "Host Port" goes with "Host". The rest go from left to right, as the devices do. */
static void
find_unsided_columns(struct span span, struct sheet_table *table, enum role role)
{
	int devices[2] = { table->columns[0][DEVICE], table->columns[1][DEVICE] };
	int left = devices[1] >= 0 && devices[1] < devices[0] ? 1 : 0, right = 1 - left;
	int *of_left = &table->columns[left][role], *of_right = &table->columns[right][role];

	for (int i = 0; i < 2; i++) {
		int side = i ? right : left, *column = &table->columns[side][role];

		if (*column < 0 && devices[side] >= 0 && *span.headings[devices[side]].kind)
			*column = find_unsided(span, table, role, -1,
					       span.headings[devices[side]].kind);
	}

	int first = find_unsided(span, table, role, -1, NULL);
	bool is_alone = find_unsided(span, table, role, first, NULL) < 0;

	if (*of_left < 0 && *of_right < 0 && is_alone && first > devices[right]) {
		/* A lone rack among the far end's columns could be either end's. */
		if (role == PORT || role == ADAPTER)
			*of_right = first;
		return;
	}
	if (*of_left < 0)
		*of_left = first;
	if (*of_right < 0 && role == PORT)
		*of_right = find_unsided(span, table, role, devices[right], NULL);
	if (*of_right < 0)
		*of_right = find_unsided(span, table, role, -1, NULL);
}

static bool
find_table(struct span span, struct sheet_table *table)
{
	memset(table, -1, sizeof *table);
	if (!find_devices(span, table, true, false) && !find_devices(span, table, false, true))
		find_devices(span, table, true, true);
	for (int at = span.to - 1; at >= span.from; at--) {
		const struct heading *heading = &span.headings[at];

		if (heading->side != NO_SIDE && heading->role != DEVICE)
			table->columns[heading->side][heading->role] = at;
	}
	for (enum role role = PORT; role < ROLE_COUNT; role++)
		find_unsided_columns(span, table, role);
	table->first = span.to;
	for (size_t side = 0; side < 2; side++) {
		int *columns = table->columns[side];

		if (columns[PORT] < 0) {
			columns[PORT] = columns[ADAPTER];
			columns[ADAPTER] = -1;
		}
		table->first = MIN(table->first, MIN(columns[DEVICE], columns[PORT]));
		table->last = MAX(table->last, MAX(columns[DEVICE], columns[PORT]));
	}
	return sheet_table_count_needed(table) == NEEDED_COLUMNS;
}

size_t
sheet_table_count_needed(const struct sheet_table *table)
{
	size_t count = 0;

	for (size_t side = 0; side < 2; side++)
		for (enum role role = DEVICE; role <= PORT; role++)
			if (table->columns[side][role] >= 0)
				count++;
	return count;
}

/* Where the shortest table at the start of the span ends; -1 if there is none. */
static int
end_of_table(struct span span, struct sheet_table *table)
{
	for (int to = span.from + NEEDED_COLUMNS; to <= span.to; to++)
		if (find_table((struct span){ span.headings, span.from, to }, table))
			return to;
	return -1;
}

/* The next table starts after an empty column, or else with the heading that this one did. */
static int
find_border(const struct csv_row *row, int start, int end, int latest)
{
	for (int at = latest; at > end; at--)
		if (!*row->cells[at - 1])
			return at;
	for (int at = end; at < latest; at++)
		if (csv_same_heading(row->cells[at], row->cells[start]))
			return at;
	return latest;
}

static int
find_column(const struct csv_row *row, struct span span, const char *heading)
{
	int at = csv_find_column(row, heading, (size_t)span.from);

	return at < span.to ? at : -1;
}

/* Two ports or three needed columns that are left over are a table that cannot be read. */
static bool
has_leftovers(struct span span, const struct sheet_table *table)
{
	int ports = 0, columns = 0;

	for (int at = span.from; at < span.to; at++) {
		enum role role = span.headings[at].role;

		if ((role != DEVICE && role != PORT) || !is_free(table, role, at))
			continue;
		columns++;
		if (role == PORT)
			ports++;
	}
	return ports >= 2 || (ports && columns >= NEEDED_COLUMNS - 1);
}

void
sheet_header_read(const struct csv_row *row, struct sheet_header *header)
{
	struct heading headings[MOST_CSV_COLUMNS];
	struct span rest = { headings, 0, (int)row->count };
	struct sheet_table next;

	header->count = 0;
	header->has_unread_table = false;
	for (size_t at = 0; at < row->count; at++)
		headings[at] = read_heading(row->cells[at]);
	while (find_table(rest, &header->partial)) {
		struct sheet_table *table = &header->tables[header->count++];
		struct span own = rest;
		int end = end_of_table(rest, table);

		if (end_of_table((struct span){ headings, end, rest.to }, &next) >= 0)
			own.to = find_border(row, rest.from, end, next.first);
		find_table(own, table);
		table->state = find_column(row, own, "State");
		table->guids[0] = find_column(row, own, "a.guid");
		table->guids[1] = find_column(row, own, "b.guid");
		if (has_leftovers(own, table))
			header->has_unread_table = true;
		rest.from = own.to;
	}
}
