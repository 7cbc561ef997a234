/* A link as iblinkinfo and `ibqueryerrors -r` print it. */
#pragma once

#include "store/import/listing.h"

struct link_line {
	/* Without its nodes. An end's port is 0 if there is none, or only a label with no rule. */
	struct listed_port port;
	struct slice far_name;
	bool has_unknown_words; /* for its rate or state, which are then left unknown */
};

/* `1 3[  ] ==( 4X 10.0 Gbps Active/ LinkUp)==> [0xGUID] 4 1[  ] "NAME" (Could be 12X )` */
const char *link_line_read(const char *at, struct link_line *link); /* NULL, or what is wrong */
/* A port's number, or the label that newer tools print in its place. */
bool scan_port_or_label(const char **at, struct listed_end *end);
/* A GUID after 0x. */
bool scan_prefixed_guid(const char **at, uint64_t *guid);

/* Whether it goes on to the remarks in brackets that end it. */
bool link_line_is_whole(const char *line);
