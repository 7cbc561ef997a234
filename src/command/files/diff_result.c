#include "command/files/diff_result.h"

#define put_value(out, value) fwrite(&(value), sizeof(value), 1, (out))
#define take_value(at, value) take_bytes((at), &(value), sizeof(value))

static void
take_bytes(const char **at, void *value, size_t size)
{
	memcpy(value, *at, size);
	*at += size;
}

static void
put_string(FILE *out, const char *string)
{
	bool is_present = string;

	put_value(out, is_present);
	if (is_present)
		fwrite(string, strlen(string) + 1, 1, out);
}

static const char *
take_string(const char **at)
{
	bool is_present;

	take_value(at, is_present);
	if (!is_present)
		return NULL;

	const char *string = *at;

	*at += strlen(string) + 1;
	return string;
}

static void
put_change(FILE *out, const struct change *change)
{
	put_value(out, change->kind);
	put_string(out, change->message);
	put_value(out, change->tone);
	put_value(out, change->jump);
	put_value(out, change->end_count);
	for (size_t i = 0; i < change->end_count; i++) {
		put_value(out, change->ends[i].guid);
		put_value(out, change->ends[i].port);
		put_string(out, change->ends[i].name);
		put_string(out, change->ends[i].label);
	}
}

static struct change
take_change(const char **at)
{
	struct change change = { 0 };

	take_value(at, change.kind);
	change.message = take_string(at);
	take_value(at, change.tone);
	take_value(at, change.jump);
	take_value(at, change.end_count);
	for (size_t i = 0; i < change.end_count; i++) {
		take_value(at, change.ends[i].guid);
		take_value(at, change.ends[i].port);
		change.ends[i].name = take_string(at);
		change.ends[i].label = take_string(at);
	}
	return change;
}

void
diff_result_write(const struct diff_result *result, FILE *out)
{
	put_string(out, result->sides);
	put_string(out, result->missing);
	for (size_t i = 0; i < COUNT(result->partial); i++)
		put_string(out, result->partial[i]);
	put_value(out, result->notes.count);
	vec_each (note, &result->notes)
		put_string(out, *note);
	put_value(out, result->changes.list.count);
	vec_each (change, &result->changes.list)
		put_change(out, change);
}

void
diff_result_read(struct diff_result *result, const char *bytes)
{
	size_t count;

	result->sides = take_string(&bytes);
	result->missing = take_string(&bytes);
	for (size_t i = 0; i < COUNT(result->partial); i++)
		result->partial[i] = take_string(&bytes);
	take_value(&bytes, count);
	for (size_t i = 0; i < count; i++)
		vec_push(&result->notes, take_string(&bytes));
	take_value(&bytes, count);
	for (size_t i = 0; i < count; i++)
		vec_push(&result->changes.list, take_change(&bytes));
}

void
diff_result_free(struct diff_result *result)
{
	vec_free(&result->notes);
	changes_free(&result->changes);
}
