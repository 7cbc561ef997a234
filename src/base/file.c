#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/memory.h"

static bool
too_large(const char *name, size_t limit, struct error *err)
{
	return fail(err, ERROR_INPUT, "%s holds more than the limit of %zu MiB", name, limit >> 20);
}

bool
input_open(struct input *input, const char *path, struct error *err)
{
	bool is_stdin = !strcmp(path, "-");
	int fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	struct stat about;

	*input = (struct input){ .name = is_stdin ? "standard input" : path };
	if (fd < 0)
		return fail(err, ERROR_SYSTEM, "cannot open %s: %s", input->name, strerror(errno));
	if (!fstat(fd, &about) && S_ISREG(about.st_mode))
		input->stored_size = (size_t)about.st_size;
	if (!(input->stream = gzdopen(fd, "rb")))
		abort();
	return true;
}

bool
input_read(struct input *input, size_t limit, struct text *contents, struct error *err)
{
	const char *name = input->name;
	char chunk[1 << 16];
	int got, code;

	if (input->stored_size > limit)
		return too_large(name, limit, err);
	while ((got = gzread(input->stream, chunk, sizeof chunk)) > 0) {
		if (contents->length + (size_t)got > limit)
			return too_large(name, limit, err);
		text_add_bytes(contents, chunk, (size_t)got);
	}
	gzerror(input->stream, &code);
	if (code == Z_ERRNO)
		return fail(err, ERROR_SYSTEM, "cannot read %s: %s", name, strerror(errno));
	if (code != Z_OK)
		return fail(err, ERROR_INPUT, "%s is %s; copy it again from its source", name,
			    code == Z_BUF_ERROR ? "cut short" : "damaged");
	return true;
}

bool
file_read(const char *path, size_t limit, struct text *contents, struct error *err)
{
	struct input input;

	text_clear(contents);
	if (!input_open(&input, path, err))
		return false;

	bool ok = input_read(&input, limit, contents, err);

	gzclose(input.stream);
	return ok;
}

static FILE *
open_temporary(struct replacement *file, const struct stat *old)
{
	struct text name = { 0 };
	mode_t mask = umask(0);

	umask(mask);
	text_printf(&name, "%s.XXXXXX", file->path);

	int fd = mkostemp(name.data, O_CLOEXEC);

	if (fd < 0) {
		text_free(&name);
		return NULL;
	}
	file->temporary = name.data;
	fchmod(fd, old ? old->st_mode & 0777 : 0666 & ~mask);
	return fdopen(fd, "wb");
}

bool
replacement_open(struct replacement *file, const char *path, struct error *err)
{
	struct stat old;
	bool exists = !stat(path, &old), special = exists && !S_ISREG(old.st_mode);
	char *behind_links = special ? NULL : realpath(path, NULL);

	*file = (struct replacement){ .path = behind_links ? behind_links : xstrdup(path) };
	file->stream = special ? fopen(path, "wbe") : open_temporary(file, exists ? &old : NULL);
	if (file->stream)
		return true;
	error_set(err, ERROR_SYSTEM, "cannot write %s: %s", path, strerror(errno));
	replacement_abandon(file);
	return false;
}

bool
replacement_commit(struct replacement *file, struct error *err)
{
	bool ok = !fflush(file->stream) && !ferror(file->stream) &&
		  (!file->temporary ||
		   (!fsync(fileno(file->stream)) && !rename(file->temporary, file->path)));

	if (ok) {
		free(file->temporary);
		file->temporary = NULL;
	} else {
		error_set(err, ERROR_SYSTEM, "cannot write %s: %s", file->path, strerror(errno));
	}
	replacement_abandon(file);
	return ok;
}

void
replacement_abandon(struct replacement *file)
{
	if (file->stream)
		fclose(file->stream);
	if (file->temporary)
		unlink(file->temporary);
	free(file->temporary);
	free(file->path);
	*file = (struct replacement){ 0 };
}
