/* The readers of each form of plan, and what they share. */
#pragma once

#include "plan/plan.h"

struct plan_file {
	struct plan *plan;
	const char *name; /* in the plan's arena */
	struct error *err;
	bool refused; /* `err` says why, and the reader stops */
};

/* Each returns false if the text is not of its form. */
bool sheet_read(struct plan_file *file, const char *text);
bool ibdm_read(struct plan_file *file, char *text);

/* Copies the cable and its strings, unless the plan has it already, in either direction. */
void plan_file_add(struct plan_file *file, struct planned_cable cable);
void plan_file_complain(struct plan_file *file, unsigned line, const char *why);
