#include "command/files/diff_result.h"

#include "base/packing.h"

void
diff_result_write(const struct diff_result *result, FILE *out)
{
	pack_string(out, result->sides);
	pack_string(out, result->missing);
	for (size_t i = 0; i < COUNT(result->partial); i++)
		pack_string(out, result->partial[i]);
	pack_value(out, result->notes.count);
	vec_each (note, &result->notes)
		pack_string(out, *note);
	changes_pack(&result->changes, out);
}

void
diff_result_read(struct diff_result *result, const char *bytes)
{
	size_t count;

	result->sides = unpack_string(&bytes);
	result->missing = unpack_string(&bytes);
	for (size_t i = 0; i < COUNT(result->partial); i++)
		result->partial[i] = unpack_string(&bytes);
	unpack_value(&bytes, count);
	for (size_t i = 0; i < count; i++)
		vec_push(&result->notes, unpack_string(&bytes));
	changes_unpack(&result->changes, bytes);
}

void
diff_result_free(struct diff_result *result)
{
	vec_free(&result->notes);
	changes_free(&result->changes);
}
