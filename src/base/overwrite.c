#include "base/overwrite.h"

#include <zlib.h>

#include "base/file.h"
#include "base/replacement.h"

enum { BYTES_JUDGED = 1 << 20 };

bool
overwrite_is_of_kind(const char *path, const struct file_kind *kind)
{
	if (!replacement_would_destroy(path))
		return true;

	gzFile stream = gzopen(path, "rbe");
	struct text start = { 0 };

	if (!stream)
		return false;

	int size = gzread(stream, text_extend(&start, BYTES_JUDGED), BYTES_JUDGED);

	gzclose(stream);
	text_truncate(&start, size > 0 ? (size_t)size : 0);

	bool is_of_kind = start.length && kind->recognizes(&start);

	text_free(&start);
	return is_of_kind;
}

bool
overwrite_check(const char *path, const struct file_kind *kind, const char *how_to_force,
		struct error *err)
{
	if (!replacement_would_destroy(path))
		return true;

	bool is_of_kind = kind && overwrite_is_of_kind(path, kind);

	if (is_of_kind && kind->is_added_to)
		return true;
	if (!replacement_spares_database(path, err))
		return false;
	if (file_was_read(path) && !(kind && kind->is_added_to))
		return fail(err, ERROR_INPUT,
			    "%s is an input, and was left as it is; %s replaces it", path,
			    how_to_force);
	if (!kind)
		return fail(err, ERROR_INPUT, "%s exists already; %s replaces it", path,
			    how_to_force);
	return is_of_kind ||
	       fail(err, ERROR_INPUT,
		    "%s is damaged or is no %s, and was left as it is; %s replaces it", path,
		    kind->name, how_to_force);
}
