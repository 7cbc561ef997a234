/* The bytes that a paste spells, and what its layout says about them. */
#pragma once

#include "base/memory.h"
#include "mad/catalog.h"

enum { PASTE_LIMIT = 16 << 20 }; /* in bytes */

enum boundary {
	AT_ROW,
	AT_BLANK, /* after an empty line */
	AT_PROSE, /* after a line that is not hex */
	AT_START, /* nothing runs on across it */
};

/* What the text says of the bytes that follow. */
struct hint {
	bool bare;
	const struct payload *payload; /* an SMP's; may be NULL */
	bool has_modifier;
	uint32_t modifier;
};

/* What the line of OpenSM's log above a dump says. All zeroes is none. */
struct stamp {
	const char *text;  /* "Jan 01 22:06:47.074117" */
	int64_t at_us;	   /* since the first stamp */
	bool is_complaint; /* it is not of the level that logs every MAD */
};

struct mark {
	size_t at;
	unsigned line; /* 0 in raw bytes */
	enum boundary boundary;
	uint8_t word_size; /* in bytes */
	bool host_order;   /* the tool that wrote it prints words as the processor reads them */
	struct hint hint;
	struct stamp stamp;
};

struct dump_note {
	size_t at;
	const char *text;
};

struct damage {
	enum damage_kind { SOUND, TOO_LARGE, ODD_DIGITS, TYPO } kind;
	const char *at; /* the wrong character, while the text is being read */
};

struct dump { /* all zeroes is empty */
	struct text bytes;
	struct text known;	/* 0xff for each byte that was given, 0 in a gap */
	VEC(struct mark) marks; /* in order, each at a place of its own */
	VEC(struct dump_note) notes;
	struct arena arena;
	struct hint hint; /* for the next mark */

	/* Damage refuses a paste if it lies in a dump, and else only if nothing can be decoded. */
	struct damage damage, block_damage;
	size_t damaged_size; /* of the largest block that was dropped */
	bool refused;
};

void dump_free(struct dump *dump);

/* For the readers of each form. Marks and notes go at the present end. */
void dump_add(struct dump *dump, const void *bytes, size_t size);      /* NULL for a gap */
void dump_add_number(struct dump *dump, uint64_t number, size_t size); /* big-endian */
void dump_truncate(struct dump *dump, size_t size);
struct mark *dump_mark(struct dump *dump, enum boundary boundary, unsigned line);
void dump_note(struct dump *dump, const char *format, ...) PRINTF_LIKE(2);
/* Refuses the paste if `more` bytes would take it past the limit, as a count of repeats can. */
bool dump_has_room(struct dump *dump, uint64_t more, const char *at);
/* Keeps the first damage of the block. A typo explains odd digits, so it goes before them. */
void dump_damage(struct dump *dump, enum damage_kind kind, const char *at);
/* Ends the block that began at `start`. If it is damaged and no dump, it is dropped. */
void dump_end_block(struct dump *dump, size_t start, bool has_full_rows);
