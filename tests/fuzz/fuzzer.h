/* One libFuzzer program holds every target; $FUZZ_TARGET chooses. tests/fuzz/run drives it. */
#pragma once

#include "job/command.h"

typedef void fuzz_target(const uint8_t *data, size_t size);

fuzz_target fuzz_paste, fuzz_mad, fuzz_capture, fuzz_traffic, fuzz_long_log, fuzz_fabric_file,
	fuzz_snapshot, fuzz_command_line, fuzz_name_map, fuzz_plan, fuzz_recording, fuzz_expression,
	fuzz_hints, fuzz_job_list, fuzz_job_log, fuzz_sm_log;

/* Aborts, which is a finding, unless the condition holds. */
void require(bool condition, const char *what);

/* JSON must parse, and plain text must hold nothing that a terminal would obey. */
void check_rendering(const struct report *report, enum format format);

/* Runs a command to its end and renders the answer, or the error. `input` may be NULL. */
void run_line(struct session *session, const char *line, const struct text *input);

/* A session whose format and show_keys vary with `variety`. Close it with session_close(). */
struct session session_for(size_t variety);

/* A path that reads as these bytes, until the next call. Nothing is written to disk. */
const char *path_holding(const uint8_t *data, size_t size);
