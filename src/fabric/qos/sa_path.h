/* The PathRecords that the SA was asked for. Snapshots keep them, since they tell the SLs in use.
 */
#pragma once

#include "fabric/fabric.h"

#define PATH_RECORD_DLID 320, 16
#define PATH_RECORD_SLID 336, 16
#define PATH_RECORD_PKEY 400, 16
#define PATH_RECORD_SL 428, 4
#define PATH_RECORD_MTU 434, 6
#define PATH_RECORD_RATE 442, 6

enum { PATH_RECORD_SIZE = 64 };

struct path_question {
	uint16_t from_lid;
	uint16_t to_lid;    /* 0 for any port */
	uint16_t partition; /* a P_Key without its membership bit; 0 leaves the choice to the SA */
	bool names_sl;
	uint8_t sl;
};

struct sa_path {
	struct path_question question;
	bool is_pending;
	enum outcome outcome; /* of the latest try; the SA refuses if it has no path to give */
	int64_t tried_at_us;  /* 0 until a try has ended */
	uint16_t dropped_sls; /* it was refused since its SL is dropped, and is one of these */
	uint8_t record[PATH_RECORD_SIZE];
};

struct sa_path *sa_path_find(const struct fabric *fabric, struct path_question question);
struct sa_path *sa_path_place(struct fabric *fabric, struct path_question question);

/* In these, `path` may be NULL. */
const uint8_t *sa_path_record(const struct sa_path *path); /* NULL unless the SA gave one */
int sa_path_sl(const struct sa_path *path);		   /* -1 unless the SA gave one */
bool sa_path_is_refused(const struct sa_path *path);
bool sa_path_is_unanswered(const struct sa_path *path); /* a try has ended without a reply */

/* A bit for its SL; or, if it is known only to be dropped, for each that it may be; else 0. */
uint16_t sa_path_sls(const struct sa_path *path);
/* The same for all known paths in the partition; 0 if they differ. */
uint16_t sa_path_usual_sls(const struct fabric *fabric, unsigned partition);
