/* Building a MAD from named fields. The decoder says where each one lies. */
#pragma once

#include "mad/catalog.h"

struct encoded {
	uint8_t bytes[OMNI_PATH_MAD_SIZE];
	size_t size;
};

/* Each of the first three is a name or a number; each assignment is FIELD=VALUE. */
bool encode_mad(struct encoded *mad, const char *class_word, const char *method_word,
		const char *attribute_word, const char *const *assignments, size_t count,
		struct error *err);

/* A Get of an SA record, with the component mask made from the fields that are given. */
bool encode_sa_query(struct encoded *mad, const struct payload *record,
		     const char *const *assignments, size_t count, struct error *err);
