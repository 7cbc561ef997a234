/* The readers of each form of plan, and what they share. */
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

/* Each returns false if the text is not of its form. */
bool sheet_read(struct plan_file *file, const char *text);
bool ibdm_read(struct plan_file *file, char *text);

/* Copies the cable and its strings, unless the plan has it already, in either direction. */
void plan_file_add(struct plan_file *file, struct planned_cable cable);
void plan_file_complain(struct plan_file *file, unsigned line, const char *why);
/* For a remark, a total or a spare port, which is told but is no fault. */
void plan_file_pass_over(struct plan_file *file, unsigned line);
