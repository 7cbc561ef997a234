#include "print/json_value.h"

#include <errno.h>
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

struct json_object *
json_spelled(const char *json)
{
	struct json_object *object = json_map();

	json_object_set_serializer(object, json_object_userdata_to_json_string, xstrdup(json),
				   json_object_free_userdata);
	return object;
}

void
json_add_value(struct text *out, struct json_object *value)
{
	errno = 0;

	const char *json = json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE);

	/* If its buffer cannot grow, json-c leaves bytes out and returns the rest. */
	if (!json || errno == ENOMEM)
		out_of_memory();
	escape_json(out, json);
}

size_t
json_begin_string(struct text *out)
{
	text_add_char(out, '"');
	return out->length - 1;
}

static bool
needs_escapes(const char *string)
{
	while (*string >= ' ' && *string <= '~' && *string != '"' && *string != '\\')
		string++;
	return *string;
}

void
json_end_string(struct text *out, size_t start)
{
	const char *string = out->data + start + 1;

	if (!needs_escapes(string)) {
		text_add_char(out, '"');
		return;
	}

	struct json_object *value = json_text(string);

	text_truncate(out, start);
	json_add_value(out, value);
	json_object_put(value);
}

void
json_add_string(struct text *out, const char *string)
{
	if (!string) {
		text_add(out, "null");
		return;
	}

	size_t start = json_begin_string(out);

	text_add(out, string);
	json_end_string(out, start);
}
