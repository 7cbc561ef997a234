/* Reports as Markdown, in which names stay text. */
#pragma once

#include "print/report.h"

void markdown_add_text(struct text *out, const char *untrusted);
/* Its sentences and tables, as people see them. Headings are of the third level. */
void markdown_add_report(struct text *out, const struct report *report);
