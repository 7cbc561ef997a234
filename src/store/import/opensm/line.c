#include "store/import/opensm/line.h"

#include <ctype.h>

#include "base/map.h"

/* Entries with the same `era` repeat each other. A trap's GUID may come later, so it is left out.
 */
static uint64_t
key_of(const struct entry *entry, uint64_t era)
{
	const uint64_t parts[] = {
		entry->kind, entry->number, entry->lid, entry->port, entry->lid ? 0 : entry->guid,
		era
	};

	uint64_t key = hash_bytes(0, parts, sizeof parts);

	return *entry->text ? hash_bytes(key, entry->text, strlen(entry->text)) : key;
}

struct entry *
line_add(struct line *line, struct entry entry)
{
	entry.sm_guid = line->state->sm_guid;
	entry.sweep = line->state->sweeps;
	entry.first = entry.last = line->state->now;
	entry.times = 1;
	return entries_add(line->entries, &entry);
}

void
line_add_or_count(struct line *line, struct entry entry, uint64_t era, int64_t within_us)
{
	entry.key = key_of(&entry, era);

	struct entry *before = entries_find(line->entries, entry.key);

	if (!before || llabs(line->state->now - before->last) > within_us) {
		line_add(line, entry);
		return;
	}
	before->times++;
	before->last = MAX(before->last, line->state->now);
}

/* Moves past the next `words`, wherever they are. */
bool
line_skip_to(const char **at, const char *words)
{
	const char *found = strstr(*at, words);

	if (found)
		*at = found + strlen(words);
	return found;
}

bool
line_scan_lid(const char **at, unsigned *lid)
{
	return scan_decimal(at, FIRST_MULTICAST_LID - 1, lid) && *lid;
}

/* A version, an engine or a counter: "5.21.0.MLNX2024", "torus-2QoS". */
size_t
line_word_length(const char *at)
{
	size_t length = 0;

	while (isalnum((unsigned char)at[length]) || at[length] == '_' || at[length] == '.' ||
	       at[length] == '-')
		length++;
	return length;
}

void
line_set_text(struct entry *entry, struct slice text)
{
	text = slice_trimmed(text);
	text.length = MIN(text.length, LONGEST_ENTRY_TEXT);
	memcpy(entry->text, text.start, text.length);
	entry->text[text.length] = '\0';
}

/* The last, since a node's name comes before it and may hold anything. */
const char *
line_find_last(const char *start, const char *end, const char *words)
{
	const char *last = NULL;

	for (const char *at = start; (at = strstr(at, words)) && at < end; at++)
		last = at;
	return last;
}
