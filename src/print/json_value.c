#include "print/json_value.h"

#include <errno.h>
#include <json-c/json.h>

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
	text_add(out, json);
}

size_t
json_begin_string(struct text *out)
{
	text_add_char(out, '"');
	return out->length - 1;
}

void
json_end_string(struct text *out, size_t start)
{
	size_t plain_end = start + 1 + count_plain_in_json(out->data + start + 1);

	if (plain_end < out->length) {
		char *rest = xstrdup(out->data + plain_end);

		text_truncate(out, plain_end);
		escape_json(out, rest);
		free(rest);
	}
	text_add_char(out, '"');
}

void
json_add_string(struct text *out, const char *string)
{
	if (!string) {
		text_add(out, "null");
		return;
	}
	text_add_char(out, '"');
	escape_json(out, string);
	text_add_char(out, '"');
}
