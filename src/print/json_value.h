/* Making json-c's values. Unchecked, one that found no memory would read as JSON's null. */
#pragma once

#include "base/text.h"

struct json_object *json_map(void);
struct json_object *json_list(void);

/* These take over `value`. */
void json_set(struct json_object *map, const char *name, struct json_object *value);
void json_append(struct json_object *list, struct json_object *value);

/* A value whose JSON has been spelled out already. */
struct json_object *json_spelled(const char *json);

/* All that its maps and lists hold must have been spelled out. */
void json_add_value(struct text *out, struct json_object *value);

/* These add JSON text, in which nothing is left that a terminal would obey. */
void json_add_string(struct text *out, const char *string); /* untrusted; NULL is null */
/* The bytes added between these two become a string. The first returns the second's `start`. */
size_t json_begin_string(struct text *out);
void json_end_string(struct text *out, size_t start);
