#include "print/markdown.h"

#include <ctype.h>

#include "print/escape.h"

static bool
needs_backslash(const char *start, const char *at)
{
	bool starts_line = at == start + strspn(start, "0123456789");

	if (*at == '_')
		return at == start || !isalnum((unsigned char)at[-1]) ||
		       !isalnum((unsigned char)at[1]);
	/* These would start a list or a heading, or turn what follows into a link. */
	if (strchr("-+=.)", *at) && starts_line && (at == start || at[1] == ' '))
		return true;
	if ((*at == ':' && at[1] == '/') ||
	    (*at == '.' && at - start >= 3 && !strncasecmp(at - 3, "www", 3)))
		return true;
	return strchr("\\`*[]<>|#&~$@", *at);
}

void
markdown_add_text(struct text *out, const char *untrusted)
{
	struct text plain = { 0 };

	escape_text(&plain, untrusted + strspn(untrusted, " "), CHARSET_FILE);
	for (const char *at = text_string(&plain); *at; at++) {
		if (needs_backslash(plain.data, at))
			text_add_char(out, '\\');
		text_add_char(out, *at);
	}
	text_free(&plain);
}

static void
add_titles(struct text *out, const struct table *table, bool has_details)
{
	struct text rule = { 0 };

	for (size_t c = 0; c < table->column_count; c++) {
		if (!table->columns[c].title)
			continue;
		text_printf(out, "| %s ", table->columns[c].title);
		text_add(&rule, table->columns[c].flags & COLUMN_RIGHT ? "|--:" : "|---");
	}
	text_printf(out, "%s|\n%s%s|\n", has_details ? "| Details " : "", text_string(&rule),
		    has_details ? "|---" : "");
	text_free(&rule);
}

static void
add_table(struct text *out, const struct table *table, struct row *row)
{
	bool has_details = false;

	for (size_t i = 0; i < table->row_count && !has_details; i++) {
		table_row(table, i, row);
		has_details = row->detail.length;
	}
	add_titles(out, table, has_details);
	for (size_t i = 0; i < table->row_count; i++) {
		table_row(table, i, row);
		for (size_t c = 0; c < table->column_count + has_details; c++) {
			if (c < table->column_count && !table->columns[c].title)
				continue;
			text_add(out, "| ");
			markdown_add_text(out, c < table->column_count ? cell_shown(row, c)
								       : text_string(&row->detail));
			text_add_char(out, ' ');
		}
		text_add(out, "|\n");
	}
	text_add_char(out, '\n');
}

static void
add_paragraph(struct text *out, const char *prefix, const char *words)
{
	if (!words || !*words)
		return;
	text_add(out, prefix);
	markdown_add_text(out, words);
	text_add(out, "\n\n");
}

static bool
is_shown(const struct table *table)
{
	for (size_t c = 0; c < table->column_count; c++)
		if (table->columns[c].title)
			return true;
	return false;
}

void
markdown_add_report(struct text *out, const struct report *report)
{
	struct row row = { 0 };

	vec_each (each, &report->sections) {
		const struct section *section = *each;
		const struct table *table = &section->table;

		if (!section_is_for(section, FOR_MARKDOWN))
			continue;
		if (section->kind == SECTION_LINE)
			add_paragraph(out, "", section->line);
		if ((section->kind != SECTION_TABLE && section->kind != SECTION_FACTS) ||
		    !is_shown(table))
			continue;
		add_paragraph(out, "### ", table->heading);
		if (table->row_count)
			add_table(out, table, &row);
		else
			add_paragraph(out, "", table->empty);
	}
	row_free(&row);
}
