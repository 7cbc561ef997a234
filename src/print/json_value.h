/* Making json-c's values. Unchecked, one that found no memory would read as JSON's null. */
#pragma once

#include <stdint.h>

struct json_object *json_map(void);
struct json_object *json_list(void);

/* A JSON string of untrusted bytes, or null for NULL. */
struct json_object *json_text(const char *string);

struct json_object *json_number(uint64_t number);

/* These take over `value`. */
void json_set(struct json_object *map, const char *name, struct json_object *value);
void json_append(struct json_object *list, struct json_object *value);
