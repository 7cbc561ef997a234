/* The options that every table takes: --where, --sort, --reverse, --limit, --all and --hostlist. */
#pragma once

#include "job/command.h"
#include "print/query/table_query.h"

extern const struct command_option table_options[];

/* `query` must be empty. Free it even after a failure. */
bool table_options_read_for_rows(const struct invocation *call, struct table_query *query,
				 struct error *err);
/* The same for whoever shows the answer. A host list is made of chosen rows already. */
bool table_options_read(const struct invocation *call, struct table_query *query,
			struct error *err);
