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
	arena_free(&report->arena);
	*report = (struct report){ 0 };
}

static struct section *
add_section(struct report *report, enum section_kind kind)
{
	struct section *section = arena_alloc(&report->arena, sizeof *section);

	section->kind = kind;
	vec_push(&report->sections, section);
	return section;
}

void
report_line(struct report *report, enum tone tone, const char *format, ...)
{
	struct section *section = add_section(report, SECTION_LINE);

	section->line = arena_arguments(&report->arena, format);
	section->tone = tone;
}

void
report_table(struct report *report, struct table table)
{
	add_section(report, SECTION_TABLE)->table = table;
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
	if (report->sections.count)
		report_line(report, TONE_PLAIN, "%s", "");
	report_line(report, TONE_HEADING, "%s", heading);
}

void
report_facts(struct report *report, struct table table)
{
	table.row_count = 1;
	add_section(report, SECTION_FACTS)->table = table;
}

struct section *
report_tree(struct report *report)
{
	return add_section(report, SECTION_TREE);
}

void
report_stream(struct report *report, struct stream stream)
{
	add_section(report, SECTION_STREAM)->stream = stream;
}

struct text *
report_verbatim(struct report *report)
{
	return &add_section(report, SECTION_VERBATIM)->verbatim;
}

struct text *
report_generated(struct report *report, void (*write_whole)(void *context, FILE *out),
		 void *context)
{
	struct section *section = add_section(report, SECTION_VERBATIM);

	section->write_whole = write_whole;
	section->context = context;
	return &section->verbatim;
}

void
report_note(struct report *report, const char *format, ...)
{
	vec_push(&report->notes, arena_arguments(&report->arena, format));
}
