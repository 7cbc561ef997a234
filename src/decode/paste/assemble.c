/* Rows to bytes. What one row leaves in doubt, such as an offset, its neighbours settle. */
#include "base/parse.h"
#include "decode/paste/hex_row.h"

enum {
	LINE_NUMBERS = 1, /* in place of the offsets' base */
	ROWS_COMPARED = 8,
	MOST_LINES_A_ROW = 4, /* once a mailer has wrapped it */
	WIDEST_GAP = 2048,
	WIDEST_ROW = 32,
	OD_OFFSET_DIGITS = 7, /* od's and hexdump's, whose words are in the host's order */
	NOT_A_DUMP_DIGITS = 16,
};

struct assembler {
	struct dump *dump;
	unsigned pad_to; /* digits, where leading zeroes were left out; else 0 */
	int nibble;	 /* left over from a long word that was wrapped, or -1 */
	bool octal;	 /* the words, as od prints them */
	bool noted_comment;
};

/* UINT64_MAX if it is no number in that base. */
static uint64_t
value_of(const struct word *word, unsigned base)
{
	char *end = NULL;
	int radix = base == LINE_NUMBERS ? 10 : (int)base;
	uint64_t value = word->length > 16 ? 0 : strtoull(word->digits, &end, radix);

	return end == word->digits + word->length ? value : UINT64_MAX;
}

/* Without options od prints octal: six digits for two bytes, and with -b three for one. */
static bool
is_octal(const struct hex_row *row)
{
	const struct word *word = row->words;

	return row->count > 1 && word->length == OD_OFFSET_DIGITS &&
	       (word[1].length == 3 || word[1].length == 6) && value_of(word + 1, 8) != UINT64_MAX;
}

static size_t
bytes_after_offset(const struct hex_row *row)
{
	return (row->digits - row->words->length) / (is_octal(row) ? 3 : 2);
}

static void
note_comment(struct assembler *a, const struct hex_row *row)
{
	if (!a->noted_comment)
		dump_note(a->dump,
			  "On line %u, what looks like hex to the right of the row was taken "
			  "for a comment.",
			  row->number);
	a->noted_comment = true;
}

static void
add_word(struct assembler *a, const struct word *word)
{
	size_t zeroes = a->pad_to > word->length ? a->pad_to - word->length : 0;
	uint64_t octal = a->octal ? value_of(word, 8) : UINT64_MAX;

	if (octal != UINT64_MAX)
		dump_add_number(a->dump, octal, word->length < 6 ? 1 : 2);
	for (size_t i = 0; octal == UINT64_MAX && i < zeroes + word->length; i++) {
		int digit = i < zeroes ? 0 : hex_value(word->digits[i - zeroes]);

		if (a->nibble >= 0)
			dump_add_number(a->dump, (uint8_t)(a->nibble * 16 + digit), 1);
		a->nibble = a->nibble < 0 ? digit : -1;
	}
}

/* Adds the words from `from` on, as long as the row has fewer than `most` bytes. */
static void
add_words(struct assembler *a, const struct hex_row *row, size_t from, size_t most)
{
	bool wrapped = row->count == 1 && row[1].count == 1 && row[1].boundary < AT_PROSE;
	size_t start = a->dump->bytes.length;

	for (const struct word *word = row->words + from; word < row->words + row->count; word++) {
		if (a->dump->bytes.length - start == most) {
			note_comment(a, row);
			break;
		}
		add_word(a, word);
		if (a->nibble >= 0 && !(wrapped && word->length > NOT_A_DUMP_DIGITS))
			dump_damage(a->dump, ODD_DIGITS, word->digits + word->length - 1);
	}
}

static void
mark_row(struct assembler *a, const struct hex_row *row, enum boundary boundary, size_t from)
{
	const struct word *first = row->words, *word = first + MIN(from, row->count - 1);
	size_t size = a->octal ? word->length / 3 : MAX(word->length, a->pad_to) / 2;
	struct mark *mark = dump_mark(a->dump, boundary, row->number);

	mark->word_size = size == 2 || size == 4 || size == 8 ? (uint8_t)size : 1;
	mark->host_order =
		from && (first->length == OD_OFFSET_DIGITS || (first->has_0x && word->has_0x));
}

/* The row whose first word continues that of this one, perhaps after wrapped ones; or NULL. */
static const struct hex_row *
row_that_follows(const struct hex_row *row, unsigned base)
{
	uint64_t offset = value_of(row->words, base), size = bytes_after_offset(row);
	bool alike =
		!row->labelled && row->count > 1 && row->words[0].length == row->words[1].length;

	for (const struct hex_row *next = row + 1; next->count && next - row <= MOST_LINES_A_ROW;
	     next++) {
		uint64_t step = value_of(next->words, base) - offset;

		if (base == LINE_NUMBERS ? step == 1 && size > 1 && !alike
					 : step == size && size &&
						   (!alike || (size >= 4 && !(size & (size - 1)))))
			return next;
		size += next->digits / (is_octal(row) ? 3 : 2);
	}
	return NULL;
}

/* How many of the next rows continue each other's offsets; 0 unless half of them do. */
static size_t
count_links(const struct hex_row *row, unsigned base)
{
	size_t links = 0, tries = 0;

	while (tries < ROWS_COMPARED && value_of(row->words, base) != UINT64_MAX) {
		const struct hex_row *next = row_that_follows(row, base);

		if (!next && !row[1].after_star && (!tries || row[1].boundary > AT_ROW))
			break;
		tries += next || !row[1].after_star;
		links += next != NULL;
		row = next ? next : row + 1;
	}
	return links * 2 >= tries ? links : 0;
}

/* A round number before a full row of narrower words. */
static bool
has_offset_shape(const struct hex_row *row)
{
	const struct word *first = row->words, *last = first + row->count - 1;
	size_t size = bytes_after_offset(row);

	return (size == 8 || size == 16 || size == WIDEST_ROW) &&
	       first->length != first[1].length && first[1].length == last->length &&
	       value_of(first, 16) % 16 == 0 && first->length >= 4;
}

/* The base of the offsets of a dump that starts at the row, or 0 if it has none. */
static unsigned
offset_base(const struct hex_row *row)
{
	static const unsigned bases[] = { 16, 10, 8, LINE_NUMBERS };
	unsigned best = 0;
	size_t most = 0;

	/* Bytes without their leading zeroes would pass for offsets by chance. */
	if (!row->labelled && (row->count < 2 || bytes_after_offset(row) < row->count - 1))
		return 0;
	for (size_t b = 0; b < COUNT(bases); b++) {
		size_t links = count_links(row, bases[b]);

		best = links > most ? bases[b] : best;
		most = MAX(most, links);
	}
	if (best || !(row->labelled || has_offset_shape(row)))
		return best;
	return is_octal(row) ? 8 : 16;
}

/* A dump with offsets, as far as it has been read. */
struct numbered {
	unsigned base;
	const struct hex_row *first, *last; /* of the rows that have an offset */
	size_t at;			    /* of the last one's bytes */
	size_t step;			    /* the bytes in a full row; 0 until one is seen */
};

/* `size` counts the bytes since the last offset, and `step` is what the row's would make that. */
static bool
has_offset(const struct numbered *n, const struct hex_row *row, size_t size, uint64_t step)
{
	if (row->labelled || n->first->labelled)
		return row->labelled && n->first->labelled;

	size_t width = n->first->words[1].length, length = row->words->length;
	size_t usual = n->last->words->length;

	if (step == size && length >= usual && (length != width || size >= n->step))
		return true;
	if (row->count == 1)
		return length == usual && (row->after_star || (length != width && !row->has_tail));
	if (length != width)
		return row->count == 2 || row->words[1].length == width;
	return length == usual && row->count == n->first->count;
}

/* Whether the row's words are like this one of a dump. The last may be cut short. */
static bool
is_in_step(const struct hex_row *row, const struct word *usual)
{
	const struct word *word = row->words, *last = word + row->count - 1;

	while (word < last && word->length == usual->length)
		word++;
	return row->bad ||
	       (word == last && word->has_0x == usual->has_0x && word->length <= usual->length &&
		(row->count > 1 || word->length % 2 == 0 || word->length == usual->length));
}

/* The rest of a wrapped row, unlike a name such as "Abe" that is signed below the dump. */
static bool
continues_row(const struct numbered *n, const struct hex_row *row, size_t size)
{
	return row->boundary < AT_PROSE && !row->labelled && !row->weak &&
	       size < (n->step ? n->step : WIDEST_ROW) &&
	       (n->last->count > 1 ? is_in_step(row, n->last->words + 1)
				   : n->last->labelled && row->boundary == AT_ROW);
}

/* Brings the end of the dump to where the row's offset says that it is. */
static void
reach_offset(struct assembler *a, struct numbered *n, const struct hex_row *row, uint64_t step)
{
	size_t size = a->dump->bytes.length - n->at;

	if (step <= size) {
		dump_truncate(a->dump, n->at + step);
		if (step < size && row->count > 1)
			note_comment(a, n->last);
		n->step = MAX(n->step, step);
	} else if (!dump_has_room(a->dump, step - size, row->line)) {
		return;
	} else if (row->after_star && size) {
		for (size_t i = 0; i < step - size; i++)
			dump_add_number(a->dump, (uint8_t)a->dump->bytes.data[n->at + i], 1);
	} else {
		dump_note(a->dump, "The offsets skip %zu bytes before line %u; those are unknown.",
			  (size_t)step - size, row->number);
		dump_add(a->dump, NULL, step - size);
	}
}

/* This and read_plain() return the row after the dump. */
static struct hex_row *
read_numbered(struct assembler *a, struct hex_row *row, unsigned base)
{
	struct numbered n = { base, row, row, a->dump->bytes.length, 0 };

	a->octal = is_octal(row);
	mark_row(a, row, AT_START, 1);
	add_words(a, row, 1, SIZE_MAX);
	while ((++row)->count) {
		uint64_t offset = value_of(row->words, base), last = value_of(n.last->words, base);
		size_t size = a->dump->bytes.length - n.at;

		if (has_offset(&n, row, size, offset - last)) {
			if (offset <= last || offset == UINT64_MAX ||
			    (offset - last > WIDEST_GAP && !row->after_star))
				break;
			if (base != LINE_NUMBERS)
				reach_offset(a, &n, row, offset - last);
			n.last = row;
			n.at = a->dump->bytes.length;
			if (row->count > 1)
				mark_row(a, row, AT_ROW, 1);
			add_words(a, row, 1, SIZE_MAX);
		} else if (continues_row(&n, row, size)) {
			add_words(a, row, 0, SIZE_MAX);
		} else if (!row->weak && (!row->bad || row->boundary >= AT_PROSE)) {
			break;
		}
	}
	if (n.step && a->dump->bytes.length > n.at + n.step) {
		dump_truncate(a->dump, n.at + n.step);
		note_comment(a, n.last);
	}
	return row;
}

/* Too long or too even to be a part of the text around a dump. */
static bool
is_regular(const struct hex_row *row)
{
	size_t length = row->words->length;

	return row->digits >= (row->count == 1 ? 2 * MAD_HEADER_SIZE : MAD_SIZE) ||
	       (row->count > 3 && length > 1 && row->digits == row->count * length);
}

/* Whether the row is clearly shorter than a regular one, and has other words. */
static bool
is_stray(const struct hex_row *row, const struct hex_row *regular)
{
	return (row->count < regular->count ||
		(row->digits + 8 <= regular->digits && row->count < WIDEST_ROW / 2)) &&
	       !is_in_step(row, regular->words);
}

/* A dump ends at stray words, unless they lie within a MAD that then goes on. */
static struct hex_row *
end_of_plain(struct hex_row *row)
{
	const struct hex_row *above = row, *regular = NULL;

	for (size_t digits = 0;;) {
		regular = !regular && is_regular(row) ? row : regular;
		digits += regular ? row->digits : 0;

		const struct word *word = (++row)->words;
		bool uneven = row->count > 1 && word->length != word[1].length;
		bool lone = row->boundary == AT_BLANK && row->count == 1 && row->digits < 8 &&
			    !word->has_0x && word->length != row[-1].words->length;

		if (row->boundary >= AT_PROSE || row->labelled || lone ||
		    (row->weak && (row->digits % 2 || !row[-1].weak)) ||
		    ((uneven || row->boundary == AT_BLANK || !regular) && offset_base(row)))
			return row;
		if (regular && is_stray(row, regular) &&
		    (digits / 2 % MAD_SIZE == 0 || (regular->count > 1 && !is_regular(row + 1))))
			return row;
		for (; !regular && is_regular(row) && above < row; above++)
			if (is_stray(above, row) && !(above->prefixed && row->count == 1))
				return row;
	}
}

/* The bytes in a row, if most rows agree on a round number; else 0. */
static size_t
usual_row_size(const struct hex_row *rows, const struct hex_row *end)
{
	for (size_t size = 8; size <= WIDEST_ROW; size *= 2) {
		ptrdiff_t agree = 0;

		for (const struct hex_row *row = rows; row < end; row++)
			agree += row->digits == size * 2;
		if (agree * 2 > end - rows)
			return size;
	}
	return 0;
}

/* With 0x, or where no word has a leading zero, a short word is a small number. */
static unsigned
padding_of(const struct hex_row *rows, const struct hex_row *end)
{
	unsigned widest = 2;
	bool odd = false, has_0x = false, padded = false;

	for (const struct hex_row *row = rows; row < end; row++) {
		for (const struct word *word = row->words; word < row->words + row->count; word++) {
			while (widest < word->length)
				widest *= 2;
			odd |= word->length % 2;
			has_0x |= word->has_0x;
			padded |= word->length > 1 && word->digits[0] == '0';
		}
	}
	return odd && (has_0x ? widest <= 16 : !padded && widest <= 8 && rows->count > 3) ? widest
											  : 0;
}

static struct hex_row *
read_plain(struct assembler *a, struct hex_row *rows, bool is_first)
{
	bool is_sentence = rows->weak && rows[1].count && !rows[1].weak;
	struct hex_row *end = is_sentence ? rows + 1 : end_of_plain(rows);
	size_t digits = 0, usual = usual_row_size(rows, end);

	for (const struct hex_row *row = rows; row < end && !is_sentence; row++)
		digits += row->digits;
	/* A few digits are the numbers of a sentence, unless they are all that there is. */
	if (digits < NOT_A_DUMP_DIGITS && (digits % 2 || rows->weak || digits < 8) &&
	    (!is_first || end->count || rows->weak))
		return end;
	a->pad_to = padding_of(rows, end);
	for (const struct hex_row *row = rows; row < end; row++) {
		/* Two rows may have lost their line break. */
		bool overlong = usual && row->digits / 2 % usual && !a->pad_to;

		mark_row(a, row, row->boundary, 0);
		add_words(a, row, 0, overlong ? usual : SIZE_MAX);
		if (row->cut_hex)
			note_comment(a, row);
	}
	return end;
}

void
rows_assemble(struct hex_rows *list, struct dump *dump)
{
	static const struct word no_number = { "?", 1, false };

	vec_each (row, &list->rows)
		row->words = list->words.items + row->first;
	/* An empty row ends the list, so that each of the others has a next. */
	vec_push(&list->rows, (struct hex_row){ .words = &no_number, .boundary = AT_START });
	for (struct hex_row *row = list->rows.items; row->count && !dump->refused;) {
		struct assembler a = { dump, .nibble = -1 };
		size_t start = dump->bytes.length, full_rows = 0;
		unsigned base = offset_base(row);
		struct hex_row *end = base ? read_numbered(&a, row, base)
					   : read_plain(&a, row, row == list->rows.items);

		for (; row < end; row++) {
			full_rows += row->count > 3 ? row->digits >= 24 : row->digits / 64;
			if (row->bad)
				dump_damage(dump, TYPO, row->bad);
		}
		dump_end_block(dump, start, full_rows > 1);
		row->boundary = MAX(row->boundary, base ? AT_START : AT_PROSE);
	}
	list->rows.count = list->words.count = 0;
}
