/*
 * How a view answers a key or a click. A view changes only itself. Whatever else has to happen, it
 * reports, and the loop does it with navigate_react().
 */
#pragma once

#include "print/tree.h"
#include "ui/common/place.h"

struct page;

enum tab { TAB_FABRIC, TAB_TOP, TAB_PROBLEMS, TAB_ROUTES, TAB_EVENTS, TAB_MADS, TAB_COUNT };

enum reaction_kind {
	REACT_IGNORED, /* the action means nothing in this view */
	REACT_DONE,
	REACT_JUMP,
	REACT_GO_TO_PLACE,
	REACT_OPEN_PAGE,
	REACT_OPEN_TAB,
};

struct reaction {
	enum reaction_kind kind;
	union {
		struct jump jump;
		struct place place;
		struct page *page; /* which the loop takes over */
		enum tab tab;
	};
};

#define REACTION_IGNORED ((struct reaction){ .kind = REACT_IGNORED })
#define REACTION_DONE ((struct reaction){ .kind = REACT_DONE })

static inline struct reaction
reaction_done_if(bool was_used)
{
	return was_used ? REACTION_DONE : REACTION_IGNORED;
}

static inline struct reaction
reaction_jump(struct jump jump)
{
	return (struct reaction){ REACT_JUMP, .jump = jump };
}

static inline struct reaction
reaction_go_to(struct place place)
{
	return (struct reaction){ REACT_GO_TO_PLACE, .place = place };
}
