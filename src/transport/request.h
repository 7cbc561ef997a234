/* What may be asked of the fabric. There is no way here to say Set. */
#pragma once

#include "mad/header.h"
#include "mad/registers/allowed.h"
#include "transport/transport.h"

enum { LONGEST_REQUEST_DATA = 220 };

struct question {
	uint8_t class;	  /* CLASS_DIRECTED_SMP, CLASS_PMA, CLASS_SA or CLASS_MELLANOX */
	bool whole_table; /* GetTable rather than Get; SA only */
	uint16_t attribute;
	uint32_t modifier;
	uint8_t hops, path[MOST_HOPS + 1]; /* SMPs; path[0] is unused */
	uint16_t lid;			   /* the others */
	uint8_t sl;
	bool one_try;	  /* the agent has been silent, and each try may count against us */
	bool is_optional; /* devices may ignore it, so it gets one short try */
	bool is_costly;	  /* the agent needs time for it, so it gets one try as long as all */
	bool has_key;	  /* an M_Key or SA key in place of the one for all, or a VS_Key */
	uint64_t key;
	uint64_t component_mask;		  /* SA only */
	uint8_t data[LONGEST_REQUEST_DATA];	  /* the payload, as far as its class has room */
	struct register_request register_request; /* in place of that, for CLASS_MELLANOX */
};

struct keys {
	uint64_t m_key, sa_key;
};

/* The one place where MADs are made for sending. False if this one must not be sent. */
bool question_build(const struct question *question, const struct keys *keys, uint32_t tid,
		    uint8_t mad[MAD_SIZE], struct address *to);

enum outcome {
	OUTCOME_ANSWERED,
	OUTCOME_REFUSED, /* an error status came back */
	OUTCOME_TIMED_OUT,
	OUTCOME_GARBLED, /* too short, or about something else */
	OUTCOME_UNSENT,	 /* the local port would not take it */
};

struct answer {
	enum outcome outcome;
	uint16_t status;      /* without the direction bit */
	const uint8_t *data;  /* the payload, when answered; valid during the callback */
	const uint8_t *known; /* a mask over it, from a file that says less; else NULL */
	size_t size;
	size_t record_size; /* SA tables: the step from one record to the next; 0 if none */
	int64_t at_us;
};

/* Judges a reply whose header is whole. Leaves at_us to the caller. */
struct answer answer_read(const struct question *question, const uint8_t *mad, size_t size);
