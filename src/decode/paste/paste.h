/* Finding the MADs in whatever was pasted: a dump, source code, a log, or raw bytes. */
#pragma once

#include "decode/mad.h"
#include "decode/paste/dump.h"
#include "decode/paste/guess.h"

struct paste_options { /* all zeroes recognises everything by itself */
	bool has_offset;
	size_t offset;		       /* from the start of each dump to its MAD */
	const struct payload *payload; /* the bytes are this, without a MAD around it */
	const struct mad_class *class; /* of `payload` */
	unsigned lines_before;	       /* if the text is a piece of a file */
};

struct paste {
	VEC(struct found) mads;
	VEC(const char *) notes; /* about what belongs to no MAD */
	struct dump dump;
};

/* Fails unless it finds something to decode. Call paste_free() either way. */
bool paste_read(struct paste *paste, const void *data, size_t size,
		const struct paste_options *options, struct error *err);
void paste_free(struct paste *paste);
