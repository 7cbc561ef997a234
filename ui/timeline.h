/* Moving through a recording in the explorer: its keys, playing and following, and the timeline. */
#pragma once

#include "ui/screen/draw.h"
#include "ui/screen/keys.h"

struct explorer;

struct timeline {

	bool playing, recorder_is_live;
	bool is_out_of_date;
	unsigned speed; /* of playing: an index */
	int64_t play_due_us, look_due_us;
	int64_t marked_us; /* the moment that `d` compares with; 0 if none */
	struct box track;

	/* The demo's history and its live self are two fabrics, so the explorer starts again. */
	bool wants_other_demo;
	char demo_time[64];
};

void timeline_start(struct explorer *explorer);
int64_t timeline_tick(struct explorer *explorer); /* returns when to call it again */
/* Marks the moment shown. At a second moment, adds the command that compares the two to `line`. */
void timeline_mark(struct explorer *explorer, struct text *line);
/* False if the action is not about time, or the fabric has no past. */
bool timeline_act(struct explorer *explorer, enum action action);

bool timeline_go_to_time(struct explorer *explorer, const char *word, struct error *err);
void timeline_go_to_round(struct explorer *explorer, int64_t id);
/* On a large fabric the counters follow in slices. Returns whether they have all arrived. */
bool timeline_advance_seek(struct explorer *explorer);

/* For the header: "following", "playing", "2 h before the end" and so on. */
enum tone timeline_describe(const struct explorer *explorer, struct text *out);
/* With job:ID as the scope, says when the job ran, and on a recording goes to its end. */
void timeline_follow_scope(struct explorer *explorer, bool keeps_moment);
