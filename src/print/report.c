#include "print/report.h"

void
report_free(struct report *report)
{
	vec_each (section, &report->sections) {
		tree_free(&(*section)->tree);
		tree_free(&(*section)->far_tree);
		text_free(&(*section)->verbatim);
	}
	vec_free(&report->sections);
	vec_free(&report->notes);
	vec_free(&report->notes_beside_csv);
	vec_free(&report->banner);
	arena_free(&report->arena);
	*report = (struct report){ 0 };
}

static struct section *
add_section(struct report *report, enum section_kind kind, enum audience audience)
{
	struct section *section = arena_alloc(&report->arena, sizeof *section);

	section->kind = kind;
	section->audience = audience;
	vec_push(&report->sections, section);
	return section;
}

void
report_line(struct report *report, enum tone tone, const char *format, ...)
{
	struct section *section = add_section(report, SECTION_LINE, FOR_PEOPLE);

	section->line = arena_arguments(&report->arena, format);
	section->tone = tone;
}

static enum audience
audience_of(const struct table *table)
{
	if (!table->key)
		return FOR_PEOPLE;
	return table_shown_columns(table) ? FOR_EVERYONE : FOR_DATA;
}

void
report_table(struct report *report, struct table table)
{
	add_section(report, SECTION_TABLE, audience_of(&table))->table = table;
}

void
report_term(struct report *report, int width, const char *term, const char *meaning)
{
	report_line(report, TONE_PLAIN, "  %-*s  %s", width, term, meaning);
	(*vec_last(&report->sections))->hanging = width + 4;
}

void
report_heading(struct report *report, const char *heading)
{
	/* The blank line is only for those who have read something before it. */
	enum audience earlier = 0;

	vec_each (section, &report->sections)
		earlier |= (*section)->audience;
	if (earlier) {
		report_line(report, TONE_PLAIN, "%s", "");
		report_only_for(report, earlier);
	}
	report_line(report, TONE_HEADING, "%s", heading);
}

void
report_facts(struct report *report, struct table table)
{
	table.row_count = 1;
	add_section(report, SECTION_FACTS, audience_of(&table))->table = table;
}

struct section *
report_tree(struct report *report)
{
	return add_section(report, SECTION_TREE, FOR_EVERYONE);
}

void
report_trees(struct report *report, struct table table, struct tree_form form)
{
	struct section *section = add_section(report, SECTION_TREES, FOR_EVERYONE);

	section->table = table;
	section->tree_form = form;
}

struct text *
report_verbatim(struct report *report)
{
	return &add_section(report, SECTION_VERBATIM, FOR_EVERYONE)->verbatim;
}

struct text *
report_generated(struct report *report, void (*write_whole)(void *context, FILE *out),
		 void *context)
{
	struct section *section = add_section(report, SECTION_VERBATIM, FOR_EVERYONE);

	section->write_whole = write_whole;
	section->context = context;
	return &section->verbatim;
}

void
report_for_nagios(struct report *report, void (*write_whole)(void *context, FILE *out),
		  void *context)
{
	report_generated(report, write_whole, context);
	(*vec_last(&report->sections))->audience = FOR_NAGIOS;
}

void
report_only_for(struct report *report, enum audience audience)
{
	(*vec_last(&report->sections))->audience &= audience;
}

void
report_not_for(struct report *report, enum audience audience)
{
	report_only_for(report, FOR_EVERYONE & ~audience);
}

void
report_only_for_since(struct report *report, size_t first, enum audience audience)
{
	for (size_t i = first; i < report->sections.count; i++)
		report->sections.items[i]->audience &= audience;
}

bool
section_has_rows(const struct section *section)
{
	return section->kind == SECTION_TABLE || section->kind == SECTION_TREES;
}

bool
section_is_for(const struct section *section, enum audience audience)
{
	return section->audience & audience;
}

bool
section_says_nothing(const struct section *section, enum audience audience)
{
	const struct table *table = &section->table;

	return audience & FOR_PEOPLE && section->kind == SECTION_TABLE && !table->row_count &&
	       !table->empty;
}

void
report_note(struct report *report, const char *format, ...)
{
	const char *note = arena_arguments(&report->arena, format);

	vec_push(&report->notes, note);
	vec_push(&report->banner, note);
}

void
report_quiet_note(struct report *report, const char *format, ...)
{
	vec_push(&report->notes, arena_arguments(&report->arena, format));
}
