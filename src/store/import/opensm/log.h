/* An OpenSM log, read as a stream in level memory. doc/files.md says what is told. */
#pragma once

#include "store/import/open.h"
#include "store/import/opensm/entries.h"
#include "store/import/opensm/messages.h"

struct sm_log {
	char *name;
	struct calendar calendar;
	int64_t written_by_us; /* its last line is no later */
	const char *dated_by;  /* what gave its year; NULL if it is just the latest possible */
	bool is_year_known;    /* else it is a guess */
	struct entries entries;
	struct log_state state;
	bool has_mad_dumps;
	struct text pending; /* the start of a line whose end has yet to come */
};

/* What the start of a file shows it to be. */
enum sm_log_form { NO_SM_LOG, SM_LOG, SM_LOG_WITH_MADS };

enum sm_log_form sm_log_form_of(const struct text *contents);

struct sm_log *sm_log_new(const char *name);
/* The bytes may be cut anywhere, unless they are UTF-16. */
void sm_log_add(struct sm_log *log, const char *bytes, size_t size);
void sm_log_finish(struct sm_log *log); /* years_from_file() comes next */
void sm_logs_free(sm_log_list *logs);
