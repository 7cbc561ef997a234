#include "decode/paste/packed.h"

static void
write_string(const char *string, FILE *out)
{
	fwrite(string, 1, strlen(string) + 1, out);
}

static void
write_mad(const struct found *found, FILE *out)
{
	fwrite(found, sizeof *found, 1, out);
	fwrite(found->skipped, 1, found->frame.at + found->size, out);
	if (found->known)
		fwrite(found->known, 1, found->size, out);
	if (found->logged_at)
		write_string(found->logged_at, out);
	for (size_t i = 0; i < found->note_count; i++)
		write_string(found->notes[i], out);
}

void
packed_write(const struct paste *paste, FILE *out)
{
	fwrite(&paste->mads.count, sizeof paste->mads.count, 1, out);
	vec_each (found, &paste->mads)
		write_mad(found, out);
	vec_each (note, &paste->notes)
		write_string(*note, out);
}

static const void *
take(const char **at, size_t size)
{
	*at += size;
	return *at - size;
}

static const char *
take_string(const char **at)
{
	return take(at, strlen(*at) + 1);
}

static struct found
take_mad(const char **at, struct arena *arena)
{
	struct found found;

	memcpy(&found, take(at, sizeof found), sizeof found);
	found.skipped = take(at, found.frame.at);
	found.bytes = take(at, found.size);
	if (found.known)
		found.known = take(at, found.size);
	if (found.logged_at)
		found.logged_at = take_string(at);

	const char **notes = arena_alloc(arena, found.note_count * sizeof *notes);

	for (size_t i = 0; i < found.note_count; i++)
		notes[i] = take_string(at);
	found.notes = notes;
	return found;
}

void
packed_read(struct paste *paste, struct text packed)
{
	const char *at = packed.data;
	size_t count;

	*paste = (struct paste){ .dump.bytes = packed };
	memcpy(&count, take(&at, sizeof count), sizeof count);
	while (paste->mads.count < count)
		vec_push(&paste->mads, take_mad(&at, &paste->dump.arena));
	while (at < packed.data + packed.length)
		vec_push(&paste->notes, take_string(&at));
}
