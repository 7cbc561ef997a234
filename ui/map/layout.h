/* Where the map puts each switch. It knows nothing of colours or keys. */
#pragma once

#include "shape/shape.h"
#include "ui/screen/draw.h"

enum { LABEL_WIDTH = 8 }; /* of the captions on the left */

/* From the roomiest: whole names, their last words, marks with gaps, and marks alone. */
enum cell_style { CELLS_NAMED, CELLS_TAILS, CELLS_SPACED, CELLS_TIGHT };

/* The switches of one tier of one pod, or of a whole tier. */
struct band {
	char label[16];
	unsigned tier;
	bool is_rail; /* it follows the band above without a gap */
	enum cell_style style;
	const struct pod *pod; /* NULL if it runs across the map */
	switch_list switches;
	unsigned tail_words;	    /* how many last words of their names tell them apart */
	int name_width, tail_width; /* of the longest whole name, and of its last words */
};

/* Places are counted from the map's upper left corner. */
struct map_cell {
	const struct band *band;
	size_t first, count; /* in the band */
	int y, x;
};

enum caption_kind { CAPTION_TIER, CAPTION_POD, CAPTION_HOSTS };

struct caption {
	enum caption_kind kind;
	const char *label;     /* of a tier */
	const struct pod *pod; /* NULL for the hosts of the whole map */
	int y, x, width;
};

struct map_layout {		/* all zeroes is empty */
	VEC(struct band) bands; /* from the top; then each pod's spines and leaves in turn */
	size_t pod_count;
	bool shows_hosts, has_pod_words; /* "pod 3", rather than the number alone */

	size_t fold; /* the switches in one cell */
	VEC(struct map_cell) cells;
	VEC(struct caption) captions;
	int height;
};

/* Which switches the map shows. All zeroes is the whole fabric. */
struct map_part {
	const struct pod *pod;
	bool of_one_tier;
	unsigned tier;
	bool is_flat; /* no tiers are shown, as while discovery runs */
	const struct fabric_scope *scope;
};

void layout_choose(struct map_layout *layout, const struct shape *shape, struct map_part part);
/* Takes the roomiest style that fits. If none does, the layout is higher than `height`. */
void layout_fit(struct map_layout *layout, int width, int height);
int layout_cell_width(const struct band *band);
/* The last `words` words of a name. */
const char *layout_name_tail(const char *name, unsigned words);
void layout_free(struct map_layout *layout);
