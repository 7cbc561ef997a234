/* Reading NVIDIA's registers from many nodes, and saying which did not come. */
#pragma once

#include "diagnose/finding.h"
#include "job/read/read_nodes.h"
#include "live/unread_registers.h"

#define DEEP_OPTION \
	{ \
		"deep", 0, NULL, "also read the registers of every cable and device", \
		{ \
			0 \
		} \
	}

/* As read_nodes(), but for nodes that are asked one thing at a time. */
enum run read_registers(struct job *job, struct node_progress *progress, const node_list *nodes,
			want_fn *want, void *context, const char *what);

/* Notes each reason. */
void report_unread_registers(struct job *job, const unread_list *list);

struct deep_reading { /* all zeroes is before it */
	struct node_progress progress;
	unread_list unread; /* once it is done; the owner frees it */
	bool is_done;
};

/* For --deep: everything within the scope, once. Without the option, it does nothing. */
enum run read_deep(struct job *job, struct deep_reading *deep, const struct fabric_scope *scope,
		   enum cable_detail detail);
void findings_skip_unread(struct findings *findings, const unread_list *list);
