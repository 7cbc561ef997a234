/* One file of a plan, as the reader of its form adds to it. */
#pragma once

#include "plan/plan.h"

struct plan_file {
	struct plan *plan;
	const char *name; /* in the plan's arena */
	struct error *err;
	size_t passed_over;	   /* lines that hold no cable */
	struct text their_numbers; /* of the first of them */
	bool refused;		   /* `err` says why, and the reader stops */
};

/* The same for every spelling of one port, and for no other port. */
uint64_t plan_end_key(struct plan *plan, const struct plan_end *end);

/* Copies the cable and its strings, unless the plan has it already, in either direction. */
void plan_file_add(struct plan_file *file, struct planned_cable cable);
void plan_file_complain(struct plan_file *file, unsigned line, const char *why);
/* For a remark, a total or a spare port, which is told but is no fault. */
void plan_file_pass_over(struct plan_file *file, unsigned line);
/* Adds the note about the lines that were passed over. */
void plan_file_finish(struct plan_file *file);
