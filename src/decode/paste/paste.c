/* Cuts a paste's bytes into MADs, and says what it assumed in doing so. */
#include "decode/paste/paste.h"

#include "decode/paste/lines.h"
#include "mad/bits.h"

enum {
	PROBE_SIZE = 256, /* holds any frame and the header of its MAD */
	MOST_CHECK_BYTES = 10,
	MOST_PASTE_NOTES = 10,
	LEAST_BARE_SIZE = 8, /* fewer bytes beside other dumps are numbers in the text */
};

struct splitter {
	struct paste *paste;
	struct dump *dump;
	const struct paste_options *options;
	uint8_t *bytes;
	size_t size;

	size_t at;	  /* the first byte not yet taken */
	size_t mark;	  /* the last one up to `at` */
	size_t note;	  /* the first of the dump's that is not yet taken */
	size_t block_end; /* the next prose */
	size_t swapped_end;
	size_t swapped_size;	 /* of its words */
	VEC(const char *) notes; /* for the next MAD */
};

#define add_note(s, ...) vec_push(&(s)->notes, arena_printf(&(s)->dump->arena, __VA_ARGS__))

static const struct mark *
mark_here(const struct splitter *s)
{
	return &s->dump->marks.items[s->mark];
}

static bool
starts_block(const struct splitter *s)
{
	return mark_here(s)->at == s->at && mark_here(s)->boundary >= AT_PROSE;
}

static size_t
end_of_block(const struct splitter *s, size_t mark)
{
	while (++mark < s->dump->marks.count)
		if (s->dump->marks.items[mark].boundary >= AT_PROSE)
			return s->dump->marks.items[mark].at;
	return s->size;
}

static void
move_to(struct splitter *s, size_t at)
{
	s->at = at;
	while (s->mark + 1 < s->dump->marks.count && mark_here(s)[1].at <= at)
		s->mark++;
	if (at >= s->block_end)
		s->block_end = end_of_block(s, s->mark);
}

static void
swap_words(uint8_t *bytes, size_t size, size_t word_size)
{
	for (size_t at = 0; at + word_size <= size; at += word_size) {
		uint64_t word = bits_get(bytes + at, 0, 8 * (unsigned)word_size);

		for (size_t i = 0; i < word_size; i++)
			bytes[at + i] = (uint8_t)(word >> 8 * i);
	}
}

static void
swap_block(struct splitter *s, size_t word_size)
{
	swap_words(s->bytes + s->at, s->block_end - s->at, word_size);
	s->swapped_end = s->block_end;
	s->swapped_size = word_size;
}

static enum likeness
probe(const struct splitter *s, size_t word_size)
{
	uint8_t copy[PROBE_SIZE];
	size_t size = MIN(s->block_end - s->at, sizeof copy), rival;
	struct frame frame;

	swap_words(memcpy(copy, s->bytes + s->at, size), size, word_size);
	return frame_find(&frame, copy, size, &rival);
}

/* Whether the printed words make a better MAD with their bytes reversed. */
static bool
is_better_swapped(const struct splitter *s, enum likeness plain)
{
	const struct mark *mark = mark_here(s);
	enum likeness swapped = probe(s, mark->word_size);
	enum likeness to_beat = s->options->payload ? LIKELY : DOUBTFUL;

	if (mark->word_size == 1 || swapped == UNLIKE)
		return false;
	return mark->host_order ? swapped >= plain : swapped > MAX(plain, to_beat);
}

/* Words of another size than the printed ones are reversed only if that leaves no doubt. */
static void
undo_swap(struct splitter *s)
{
	const struct mark *mark = mark_here(s);
	enum likeness plain = probe(s, 1);

	/* A bare payload has no header by which to judge. */
	if (s->options->payload && s->block_end - s->at <= SMP_DATA_SIZE)
		return;
	if (is_better_swapped(s, plain)) {
		swap_block(s, mark->word_size);
		return;
	}
	for (size_t size = 2; plain < CERTAIN && size <= 8; size *= 2) {
		if (probe(s, size) == CERTAIN) {
			swap_block(s, size);
			return;
		}
	}
}

/* Takes the bytes up to `end`, with the notes about them. */
static void
take(struct splitter *s, struct found found, size_t end)
{
	struct dump *dump = s->dump;
	size_t start = s->at + found.frame.at;

	if (s->at < s->swapped_end)
		add_note(s,
			 "The bytes look swapped, as in a dump of little-endian %zu-bit words, so "
			 "each word was reversed.",
			 s->swapped_size * 8);
	for (; s->note < dump->notes.count && dump->notes.items[s->note].at < end; s->note++)
		if (dump->notes.items[s->note].at >= s->at)
			vec_push(&s->notes, dump->notes.items[s->note].text);
	found.skipped = s->bytes + s->at;
	found.bytes = s->bytes + start;
	found.size = end - start;
	if (memchr(dump->known.data + start, 0, found.size))
		found.known = (const uint8_t *)dump->known.data + start;
	found.line = mark_here(s)->line;
	if (mark_here(s)->stamp.text && mark_here(s)->at == s->at) {
		found.has_time = true;
		found.at_us = mark_here(s)->stamp.at_us;
		found.logged_at = mark_here(s)->stamp.text;
		found.may_be_logged_twice = mark_here(s)->stamp.is_complaint;
	}
	found.notes =
		arena_copy(&dump->arena, s->notes.items, s->notes.count * sizeof *s->notes.items);
	found.note_count = s->notes.count;
	s->notes.count = 0;
	vec_push(&s->paste->mads, found);
	move_to(s, end);
}

/* Whether another MAD starts at the mark. Zeroes inside a MAD can pass for a umad header. */
static bool
interrupts(const struct splitter *s, const struct mark *mark)
{
	struct frame frame;
	size_t rival;
	enum likeness likeness =
		frame_find(&frame, s->bytes + mark->at, s->size - mark->at, &rival);

	if (mark->boundary == AT_PROSE)
		return likeness >= LIKELY;
	return likeness == CERTAIN && !frame_has(&frame, LAYER_UMAD);
}

static size_t
longest_size(const struct splitter *s, const struct frame *frame)
{
	const uint8_t *mad = s->bytes + s->at + frame->at;
	size_t left = s->size - s->at - frame->at, most = MAD_SIZE;

	if (mad[0] == BASE_OMNI_PATH)
		most = OMNI_PATH_MAD_SIZE;
	/* Linux hands over a whole RMPP transfer behind the header of its first segment. */
	if (left > MAD_SIZE && class_of_mad(mad, left)->has_rmpp && !frame_has(frame, LAYER_BTH) &&
	    bits_get(mad, RMPP_FLAGS) & RMPP_ACTIVE && bits_get(mad, RMPP_TYPE) <= RMPP_DATA)
		most = left;
	return MIN(most, left);
}

static size_t
end_of_mad(struct splitter *s, const struct frame *frame)
{
	size_t start = s->at + frame->at, end = start + longest_size(s, frame),
	       whole = start + MAD_SIZE;
	size_t next_whole = whole;

	for (size_t m = s->mark + 1;; m++) {
		const struct mark *mark =
			m < s->dump->marks.count ? &s->dump->marks.items[m] : NULL;

		for (; next_whole < MIN(end, mark ? mark->at : end); next_whole += MAD_SIZE)
			if (mad_likeness(s->bytes + next_whole, s->size - next_whole) == CERTAIN)
				return next_whole;
		if (!mark || mark->at >= end)
			return end;
		if (mark->at <= start)
			continue;
		if (mark->boundary == AT_START || interrupts(s, mark))
			return mark->at;
		if (mark->boundary != AT_PROSE)
			continue;
		if (mark->at >= whole || end_of_block(s, m) > whole + MOST_CHECK_BYTES)
			return mark->at;
		add_note(s,
			 "Other text comes before line %u, which was taken to go on with the MAD.",
			 mark->line);
	}
}

static void
take_mad(struct splitter *s, const struct frame *frame)
{
	const struct paste_options *options = s->options;
	const uint8_t *mad = s->bytes + s->at + frame->at;
	size_t end = end_of_mad(s, frame), size = end - s->at - frame->at;
	struct found found = { .frame = *frame };
	struct text layers = { 0 };

	frame_name_layers(&layers, frame);
	if (frame->seen)
		add_note(s, "The MAD starts at byte %zu, after %s.", frame->at, layers.data);
	text_free(&layers);
	if (options->payload)
		found.payload = payload_if_named(mad, size, options->payload);
	if (options->payload && !found.payload)
		add_note(s, "This is a whole MAD, and no %s; -o 0 would force that.",
			 payload_head(options->payload)->name);
	take(s, found, end);
}

static void
take_bare(struct splitter *s, size_t skip)
{
	const struct hint *hint = &mark_here(s)->hint;
	struct found found = { .bare = true,
			       .class = s->options->class,
			       .payload = s->options->payload };
	size_t end = s->block_end;
	uint8_t number;

	if (hint->payload && (!found.payload || found.payload == hint->payload)) {
		add_note(s, "The text above the bytes names their attribute.");
		found.class = class_named("smp", &number);
		found.payload = hint->payload;
		found.has_modifier = hint->has_modifier;
		found.modifier = hint->modifier;
	}
	if (starts_block(s) && mark_here(s)->host_order && mark_here(s)->word_size > 1 &&
	    s->at >= s->swapped_end)
		swap_block(s, mark_here(s)->word_size);
	if (mark_here(s)->word_size > 2 && s->at >= s->swapped_end)
		add_note(s, "The words were read as big-endian; no header shows whether they are.");
	if (found.class->data_size && (end - s->at) % found.class->data_size == 0 && !skip)
		end = s->at + found.class->data_size;
	found.frame.at = skip;
	take(s, found, end);
}

/* The next place where a MAD or its frame surely starts, or else `end`. */
static size_t
next_mad(const struct splitter *s, size_t end)
{
	const struct mark *mark = mark_here(s), *last = vec_last(&s->dump->marks);

	for (size_t at = s->at + 1; at < end; at++) {
		if (mark < last && mark[1].at == at)
			mark++;
		if ((mark->at == at && interrupts(s, mark)) ||
		    mad_likeness(s->bytes + at, s->block_end - at) == CERTAIN)
			return at;
	}
	return end;
}

static void
note_other_bytes(struct splitter *s, size_t size, bool after_mad)
{
	unsigned line = mark_here(s)->line;
	const char *place = line ? arena_printf(&s->dump->arena, "line %u", line)
				 : arena_printf(&s->dump->arena, "byte %zu", s->at);
	const char *advice = after_mad ? "" : "; --as ATTRIBUTE decodes a bare payload";

	if (s->paste->notes.count < MOST_PASTE_NOTES)
		vec_push(&s->paste->notes,
			 arena_printf(&s->dump->arena, "%zu byte%s from %s %s no MAD%s", size,
				      plural(size), place, size == 1 ? "is" : "are", advice));
}

static void
pass_over(struct splitter *s, size_t end)
{
	struct paste *paste = s->paste;
	size_t size = end - s->at;
	bool after_mad = paste->mads.count && !starts_block(s);

	if (after_mad && size <= MOST_CHECK_BYTES &&
	    frame_has(&vec_last(&paste->mads)->frame, LAYER_BTH))
		size = 0; /* the packet's checksums */
	if (size && end < s->block_end)
		add_note(s, "The %zu byte%s before this MAD fit no known header, and were skipped.",
			 size, plural(size));
	else if (size >= MAD_HEADER_SIZE || (size && after_mad))
		note_other_bytes(s, size, after_mad);
	move_to(s, end);
}

/* Whether bytes with a doubtful header count as a MAD. A bare NodeInfo begins as a MAD does. */
static bool
may_be_taken(const struct splitter *s, enum likeness likeness)
{
	size_t size = s->block_end - s->at;

	if (likeness == UNLIKE)
		return size == MAD_SIZE && size == s->size;
	if (!starts_block(s))
		return size >= MAD_SIZE;
	return size != SMP_DATA_SIZE && (size >= MAD_HEADER_SIZE || size == s->size);
}

static void
take_next(struct splitter *s)
{
	const struct hint *hint = &mark_here(s)->hint;
	size_t size = s->block_end - s->at, rival;
	bool hinted = starts_block(s) && hint->bare;
	struct frame frame;

	if (hinted && (hint->payload || s->options->payload)) {
		take_bare(s, 0);
		return;
	}
	if (starts_block(s))
		undo_swap(s);

	enum likeness likeness = frame_find(&frame, s->bytes + s->at, size, &rival);

	if (s->options->payload && (likeness < CERTAIN || size <= SMP_DATA_SIZE)) {
		if (size < LEAST_BARE_SIZE && size < s->size)
			pass_over(s, s->block_end);
		else
			take_bare(s, 0);
		return;
	}

	size_t end = MIN(s->block_end, s->at + MAD_SIZE);

	if (hinted ||
	    (likeness < LIKELY && (!may_be_taken(s, likeness) || next_mad(s, end) < end))) {
		pass_over(s, next_mad(s, s->block_end));
		return;
	}
	if (rival != frame.at && likeness >= LIKELY)
		add_note(s, "A MAD could as well start at byte %zu; -o %zu reads it so.", rival,
			 rival);
	if (likeness == DOUBTFUL && size >= MAD_HEADER_SIZE)
		add_note(s, "The header is unusual; if a MAD starts elsewhere, say where with -o.");
	if (likeness == LIKELY && size == SMP_DATA_SIZE)
		add_note(s, "These 64 bytes may be a bare payload instead; --as names one.");
	take_mad(s, &frame);
}

static void
take_at_offset(struct splitter *s)
{
	struct frame frame = { .at = s->options->offset };
	size_t size = s->block_end - s->at;

	if (size <= frame.at || (!starts_block(s) && size < frame.at + MAD_HEADER_SIZE)) {
		pass_over(s, s->block_end);
		return;
	}
	if (starts_block(s) && !s->options->payload && mark_here(s)->host_order)
		undo_swap(s);
	if (s->options->payload)
		take_bare(s, frame.at);
	else
		take_mad(s, &frame);
}

bool
paste_read(struct paste *paste, const void *data, size_t size, const struct paste_options *options,
	   struct error *err)
{
	*paste = (struct paste){ 0 };
	if (size > PASTE_LIMIT)
		return fail(err, ERROR_INPUT, "the paste holds more than the limit of %d MiB",
			    PASTE_LIMIT >> 20);
	if (!lines_read_dump(&paste->dump, data, size, options->lines_before, err))
		return false;

	struct splitter s = { paste, &paste->dump, options, (uint8_t *)paste->dump.bytes.data,
			      .size = paste->dump.bytes.length };

	move_to(&s, 0);
	while (s.at < s.size) {
		if (options->has_offset)
			take_at_offset(&s);
		else
			take_next(&s);
	}
	vec_free(&s.notes);
	if (paste->mads.count || paste->dump.damage.kind != SOUND)
		return paste->mads.count;
	if (options->has_offset)
		return fail(err, ERROR_INPUT, "the offset %zu lies beyond the dump, of %zu byte%s",
			    options->offset, s.size, plural(s.size));
	return fail(err, ERROR_INPUT,
		    "found no MAD header in the %zu byte%s read; name a bare payload with --as "
		    "ATTRIBUTE, or say where the MAD starts with -o OFFSET",
		    s.size, plural(s.size));
}

void
paste_free(struct paste *paste)
{
	vec_free(&paste->mads);
	vec_free(&paste->notes);
	dump_free(&paste->dump);
}
