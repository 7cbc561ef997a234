#include "print/json_value.h"

#include <inttypes.h>
#include <json-c/json.h>
#include <stdio.h>

#include "base/memory.h"
#include "print/escape.h"

struct json_object *
json_map(void)
{
	return must_have(json_object_new_object());
}

struct json_object *
json_list(void)
{
	return must_have(json_object_new_array());
}

struct json_object *
json_text(const char *string)
{
	struct text valid = { 0 };

	if (!string)
		return NULL;
	repair_utf8(&valid, string);

	struct json_object *object = must_have(json_object_new_string(text_string(&valid)));

	text_free(&valid);
	return object;
}

/* With its digits given, since json-c 0.13 has no unsigned 64-bit number. */
struct json_object *
json_number(uint64_t number)
{
	char digits[21];

	snprintf(digits, sizeof digits, "%" PRIu64, number);
	return must_have(json_object_new_double_s((double)number, digits));
}

void
json_set(struct json_object *map, const char *name, struct json_object *value)
{
	if (json_object_object_add(map, name, value))
		out_of_memory();
}

void
json_append(struct json_object *list, struct json_object *value)
{
	if (json_object_array_add(list, value))
		out_of_memory();
}
