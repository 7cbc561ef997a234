/* What the tables of `show` share: entries, spread over blocks. */
#include "command/browse/show.h"

static unsigned
entry_bits(const struct attribute *attribute)
{
	return attribute->size * 8U / attribute->entries;
}

int64_t
entry_field(const struct entry *entry, unsigned bit, unsigned width)
{
	return record_field(entry->record, entry->at * entry_bits(entry->record->attribute) + bit,
			    width);
}

entry_list
show_list_entries(const struct showing *showing, int64_t limit)
{
	unsigned per_block = showing->attribute->entries;
	entry_list entries = { 0 };

	vec_each (block, &showing->blocks) {
		const struct record *record = record_find(*block);

		for (unsigned at = 0; record && at < per_block; at++) {
			struct entry entry = { record, at, block->index * per_block + at };

			if ((limit < 0 || entry.number < limit) && entry_field(&entry, 0, 1) >= 0)
				vec_push(&entries, entry);
		}
	}
	return entries;
}

void
row_from_entry(struct row *row, const struct entry *entry)
{
	const struct attribute *attribute = entry->record->attribute;

	row->id = entry->number;
	row->bytes = entry->record->bytes;
	row->size = attribute->size;
	row->bits = entry_bits(attribute);
	row->bit = entry->at * row->bits;
	text_add(&row->help, attribute->layout.fields[attribute->layout.count - 1].help);
}

void
show_entries(struct showing *showing, entry_list *entries, struct table table)
{
	struct job *job = showing->job;
	struct entry_table *context = arena_alloc(&job->report.arena, sizeof *context);

	table.key = showing->key;
	table.heading = showing->heading;
	table.row_count = entries->count;
	table.context = context;
	if (showing->why_empty)
		table.empty = showing->why_empty;
	else if (job->need.waiting || job->need.failed)
		table.empty = NULL; /* it is not known to be empty */
	*context = (struct entry_table){ job, showing->port, report_keep(&job->report, entries) };
	report_table(&job->report, table);
}
