/* Asking the SA who has a LID, a GUID or a description. */
#pragma once

#include "live/sa.h"
#include "locate/search.h"

/* NodeRecord, IBA volume 1, 15.2.5.2: a port's LID, its NodeInfo and the node's description. */
#define NODE_RECORD_LID 0, 16
enum { NODE_RECORD_INFO_AT = 4, NODE_RECORD_DESCRIPTION_AT = 44, NODE_RECORD_SIZE = 108 };

/* What a record must have. Zero and NULL stand for anything. */
struct node_key {
	unsigned lid, port;
	uint64_t node_guid, port_guid;
	const char *description;
};

enum holders {
	HOLDERS_AWAITED,
	HOLDERS_UNKNOWN, /* there is no SA, it does not answer, or it may hide some ports from us */
	HOLDERS_NONE,
	HOLDERS_ONE,
	HOLDERS_SEVERAL,
};

struct node_records {
	struct fabric *fabric;
	const struct sa_query *first; /* it goes alone, so that a silent SA costs one timeout */
};

/* How many ports fit the key. For HOLDERS_ONE it sets `record`, which the fabric keeps. */
enum holders node_records_find(struct node_records *sa, struct node_key key,
			       const uint8_t **record);
/* Whether the node is HOLDERS_ONE of its description. HOLDERS_NONE if the SA has another for it. */
enum holders node_records_of_namesakes(struct node_records *sa, const struct node *node);
/* The whole table, which may be cut short. */
enum search node_records_list(struct node_records *sa, const struct sa_query **table);

bool node_records_are_silent(const struct node_records *sa);

uint64_t node_record_guid(const uint8_t *record);
