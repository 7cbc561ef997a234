/* What the readers of other tools' text share: lines, complaints, limits and partial records. */
#pragma once

#include "fabric/record.h"
#include "store/import/importer.h"
#include "store/import/scan.h"
#include "store/limits.h"

struct import { /* set the first four, and zero the rest */
	struct fabric *fabric;
	const char *name; /* of the file */
	const struct text *contents;
	struct error *err;

	size_t next;	      /* where the next line starts */
	unsigned line_number; /* of the latest line, from 1 */
	struct text line;
	size_t complaints, ports, records;
	bool refused; /* `err` says why, and no more lines come */
	bool quiet;   /* a later pass over the same lines will complain */
};

/* A copy of the next line, without its indentation; NULL after the last. */
char *import_line(struct import *import);
void import_seek(struct import *import, size_t offset, unsigned lines_before);
/* Notes what is wrong with a line. The rest of the file is still read. */
void import_complain(struct import *import, unsigned line_number, const char *format, ...)
	PRINTF_LIKE(3);
/* Marks the fabric as only a part of one. The reason follows "FILE is partial: ". The first stays.
 */
void import_partial(struct import *import, const char *format, ...) PRINTF_LIKE(2);
/* Refuses the file if `count` is over `most`. Returns whether it is still accepted. */
bool import_within(struct import *import, size_t count, size_t most, const char *things);
void import_refuse(struct import *import, const char *format, ...) PRINTF_LIKE(2);
/* Returns whether the file was accepted. */
bool import_finish(struct import *import);

/* NULL if it takes the file past a limit. */
struct node *import_node(struct import *import, uint64_t guid, enum node_type type,
			 unsigned port_count);
void import_description(struct import *import, struct node *node, struct slice description);
void import_label(struct import *import, struct port *port, struct slice label);
/* Complains if either port already has another cable. */
void import_cable(struct import *import, unsigned line_number, struct port *a, struct port *b);

/* By a port's or a node's GUID, or by the LID (or -1) where GUIDs are unknown. NULL if absent. */
struct port *import_find_port(struct import *import, uint64_t guid, int lid, unsigned number);

enum { BASIC_SPEED_QDR = 4 }; /* what LinkSpeedActive says of an FDR10 link */

/* An attribute of which a file tells some fields. All zeroes knows nothing. */
struct draft {
	uint8_t bytes[PMA_DATA_SIZE], known[PMA_DATA_SIZE];
};

static inline void
draft_set(struct draft *draft, unsigned bit, unsigned width, uint64_t value)
{
	bits_set(draft->bytes, bit, width, value);
	bits_set(draft->known, bit, width, UINT64_MAX);
}

/* Text that is too long is cut. */
void draft_set_text(struct draft *draft, unsigned bit, unsigned width, const char *text);
/* Lays what the draft knows over what the fabric already holds. */
void import_record(struct import *import, struct query query, const struct draft *draft);
