/*
 * What `problems` and `routes` find. Each is written for a ticket, in one order: its place, what
 * is wrong, the evidence, and what to try. A check words only the middle two.
 */
#pragma once

#include "base/text.h"
#include "diagnose/coverage.h"
#include "fabric/scope/scope.h"
#include "fabric/target.h"

struct jam;

enum severity { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE, SEVERITY_COUNT };

/* Findings of one severity are ranked in this order. */
enum finding_kind {
	FINDING_NO_MASTER,
	FINDING_SEVERAL_MASTERS,
	FINDING_DUPLICATE_GUID,
	FINDING_DUPLICATE_LID,
	FINDING_BLACK_HOLE,
	FINDING_FORWARDING_LOOP,
	FINDING_CREDIT_LOOP,
	FINDING_DROPPED_SL,
	FINDING_STARVED_SL,
	FINDING_MUTE_NODE,
	FINDING_FLAPPING,
	FINDING_LINK_DOWN,
	FINDING_HOST_INACTIVE,
	FINDING_LINK_INACTIVE,
	FINDING_NO_LID,
	FINDING_ERRORS_RISING,
	FINDING_SYMBOL_BER,
	FINDING_SYMBOL_ERRORS,
	FINDING_OPTICAL_POWER,
	FINDING_MODULE_TEMPERATURE,
	FINDING_FAN,
	FINDING_CHIP_TEMPERATURE,
	FINDING_MISSING_PLANE,
	FINDING_PLANE_MISMATCH,
	FINDING_SLOW_LINK,
	FINDING_LINK_MISMATCH,
	FINDING_ERRORS_SATURATED,
	FINDING_ERRORS_HIGH,
	FINDING_LINK_DOWNS_HIGH,
	FINDING_OVER_THRESHOLD,
	FINDING_DISCARDS,
	FINDING_DISCARDS_HIGH,
	FINDING_MUTE_MANAGER,
	FINDING_SM_LOG,
	FINDING_CHANGED,
	FINDING_MISSING_SWITCH,
	FINDING_MISSING_DOWNLINKS,
	FINDING_FEWER_UPLINKS,
	FINDING_MISSING_HOST,
	FINDING_MISSING_ADAPTER,
	FINDING_WRONG_RAIL,
	FINDING_INTERNAL_LINK,
	FINDING_CONGESTION,
	FINDING_UNEVEN_UPLINKS,
	FINDING_MIXED_FIRMWARE,
	FINDING_RESTARTED,
	FINDING_HOST_OFF,
	FINDING_LOOPBACK,
	FINDING_BEST_RATE,
	FINDING_SPLIT_PORT,
	FINDING_UNUSED_GAPS,
	FINDING_FEW_ERRORS,
	FINDING_OLD_COUNTS,
	FINDING_DESCRIPTIONS,
	FINDING_KIND_COUNT
};

struct finding_words {
	const char *name;    /* for scripts: "slow-link" */
	const char *several; /* follows "12 more" */
	const char *advice;  /* may be NULL */
	bool in_counters;    /* they are what to look at */
};

extern const struct finding_words finding_words[FINDING_KIND_COUNT];

enum { FINDING_ID_DIGITS = 8 };

struct finding {
	enum finding_kind kind;
	enum severity severity;
	bool kinds[FINDING_KIND_COUNT]; /* its own, and each that was merged into it */
	bool is_in_scope;  /* whatever its ends: a cable that is gone lies between no hosts now */
	const char *what;  /* "1X HDR, where both ends allow 4X HDR"; it never names the place */
	const char *place; /* in words; if a check leaves it NULL, ranking words it from the ends */
	const char *evidence;	     /* whole sentences, or NULL */
	double weight;		     /* how bad it is, among those of its kind; more is worse */
	const void *subject;	     /* the cable or node, by which findings are merged; or NULL */
	uint64_t key;		     /* what its ID is made from; 0 to go by its ends */
	struct finding *cause;	     /* of which it is only a symptom, or NULL */
	VEC(struct target) ends;     /* an end's port is NULL for the node as a whole */
	VEC(struct target) expected; /* where its missing cables should lead */
	port_list vacant;	     /* where they should start, as far as that is known */
	const struct jam *jam;	     /* of congestion; else NULL */
	bool lists_ends;	     /* it stands for all of its ends, and names the first few */
	VEC(uint32_t) spots;	     /* what an acknowledgement of it covers; see finding_spots.h */
	uint64_t tie_breaker;	     /* sets apart the IDs of two with one key; 0 to go by `what` */
	bool is_repeat; /* another says it. It still takes an ID, so that the others keep theirs */
	bool is_of_a_host;	  /* of a missing name: it is no switch's, and no typo */
	bool names_absent_device; /* as its place, which stays however few of its ends are kept */

	/* Once the findings are ranked. */
	char id[FINDING_ID_DIGITS + 1];	   /* the same from run to run */
	const char *message;		   /* "place: what" */
	bool has_one_place;		   /* a check named it, so it is no sum of many */
	size_t list_at;			   /* where in the evidence its ends are named */
	float weights[FINDING_KIND_COUNT]; /* of each of its kinds */
	size_t symptoms;		   /* they follow it in the list */
	struct finding *merged_into;

	/* From the file of known findings. */
	bool is_known;		  /* so it does not count */
	const char *known_reason; /* NULL unless the file lists it, even if that has lapsed */
	const char *known_remark; /* a sentence about that */
	int64_t known_until_us;	  /* 0 for no expiry */
};

struct skipped_check {
	const char *check, *reason;
	bool for_silence; /* a reply, or the end of a file, is lacking, so the answer is partial */
};

struct findings {		    /* all zeroes is empty */
	VEC(struct finding *) list; /* once ranked: worst first, each before its symptoms */
	VEC(struct skipped_check) not_run;
	struct coverage coverage;
	size_t counts[SEVERITY_COUNT]; /* once ranked: of those that count and have no cause */
	size_t symptom_count, known_count;
	unsigned known_revision;	  /* of the file that was applied; 0 if none was */
	const struct fabric_scope *scope; /* outside which no port is counted; NULL for none */
	struct arena arena;
};

/* The format says what is wrong, to follow "PLACE: ". The caller adds the place or the ends. */
struct finding *finding_add(struct findings *findings, enum finding_kind kind,
			    enum severity severity, const char *format, ...) PRINTF_LIKE(4);
/* These give the finding its one place: the port's cable, or a node. */
struct finding *finding_at_cable(struct findings *findings, struct finding *finding,
				 struct port *port);
struct finding *finding_at_node(struct finding *finding, struct node *node);
/* Makes one finding stand for all these ports, and names the first few. */
void finding_at_ports(struct finding *finding, const port_list *ports);
/* One such note, if any of the ports is in the scope. */
void findings_fold(struct findings *findings, enum finding_kind kind, const port_list *ports,
		   const char *what);
void finding_add_end(struct finding *finding, struct port *port);
/* Adds sentences to the evidence. */
void finding_explain(struct findings *findings, struct finding *finding, const char *format, ...)
	PRINTF_LIKE(3);

void findings_skip(struct findings *findings, const char *check, bool for_silence,
		   const char *format, ...) PRINTF_LIKE(4);
/* From its ends: "the fabric", "leaf01 port 3", "gpu1 and gpu2", or "17 ports". */
const char *finding_place_of_ends(struct findings *findings, const struct finding *finding);
/* Whether something that should have been read was not, so that no all-clear can be given. */
bool findings_are_incomplete(const struct findings *findings);
/* Adds the evidence, in which up to `most` ends are named if the finding stands for many. */
void finding_add_evidence(struct text *out, const struct finding *finding, size_t most);

void finding_free_lists(struct finding *finding); /* of one that leaves the list */
void findings_free(struct findings *findings);	  /* leaves it empty */

const char *severity_word(enum severity severity);
enum tone severity_tone(enum severity severity);

/* "leaf02 port 7 to gpu007 mlx5_1 port 1", or the port alone if it has no cable. */
void add_cable_phrase(struct text *out, const struct port *port);

/* Merges those of one cable or node into the worst, gives each its ID, and arranges them. */
void findings_rank(struct findings *findings);
/* Words a ranked finding that lists its ends anew, after some of them were removed. */
void finding_count_again(struct findings *findings, struct finding *finding);
/* Sorts and counts ranked findings again, after some were removed or became known. */
void findings_arrange(struct findings *findings);
const struct finding *findings_find(const struct findings *findings, const char *id); /* or NULL */

/* "0 errors, 2 warnings, 1 note, with 10 symptoms; 3 known" */
void findings_add_counts(struct text *out, const struct findings *findings);
