#include "decode/paste/assemble.h"

#include "base/parse.h"

enum {
	LINE_NUMBERS = 1, /* in place of the offsets' base */
	ROWS_COMPARED = 8,
	MOST_LINES_A_ROW = 4, /* once a mailer has wrapped it */
	WIDEST_GAP = 2048,
	NARROWEST_ROW = 8, /* in bytes */
	WIDEST_ROW = 32,
	LEAST_ROW_WORDS = 4,
	LEAST_OFFSET_DIGITS = 4,
	OD_OFFSET_DIGITS = 7, /* od's and hexdump's, whose words are in the host's order */
	OCTAL_BYTE_DIGITS = 3,
	OCTAL_WORD_DIGITS = 6,
	DIGITS_OF_32_BITS = 8,
	DIGITS_OF_64_BITS = 16,
	NOT_A_DUMP_DIGITS = 16,
	FULL_ROW_DIGITS = 24,	    /* in at least LEAST_ROW_WORDS */
	FULL_LONG_WORD_DIGITS = 64, /* in fewer; each such stretch counts as a row */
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

	if (word->length > DIGITS_OF_64_BITS)
		return UINT64_MAX;

	uint64_t value = strtoull(word->digits, &end, radix);

	return end == word->digits + word->length ? value : UINT64_MAX;
}

/* Without options od prints octal: six digits for two bytes, and with -b three for one. */
static bool
is_octal(const struct hex_row *row)
{
	const struct word *word = row->words;

	return row->count > 1 && word->length == OD_OFFSET_DIGITS &&
	       (word[1].length == OCTAL_BYTE_DIGITS || word[1].length == OCTAL_WORD_DIGITS) &&
	       value_of(word + 1, 8) != UINT64_MAX;
}

static size_t
digits_per_byte(const struct hex_row *row)
{
	return is_octal(row) ? OCTAL_BYTE_DIGITS : 2;
}

static size_t
bytes_after_offset(const struct hex_row *row)
{
	return (row->digits - row->words->length) / digits_per_byte(row);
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
add_digit(struct assembler *a, int digit)
{
	if (a->nibble < 0) {
		a->nibble = digit;
		return;
	}
	dump_add_number(a->dump, (uint8_t)(a->nibble * 16 + digit), 1);
	a->nibble = -1;
}

static void
add_word(struct assembler *a, const struct word *word)
{
	if (a->octal && value_of(word, 8) != UINT64_MAX) {
		dump_add_number(a->dump, value_of(word, 8),
				word->length < OCTAL_WORD_DIGITS ? 1 : 2);
		return;
	}
	for (size_t i = word->length; i < a->pad_to; i++)
		add_digit(a, 0);
	for (size_t i = 0; i < word->length; i++)
		add_digit(a, hex_value(word->digits[i]));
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
	size_t size =
		a->octal ? word->length / OCTAL_BYTE_DIGITS : MAX(word->length, a->pad_to) / 2;
	struct mark *mark = dump_mark(a->dump, boundary, row->number);

	mark->word_size = size == 2 || size == 4 || size == 8 ? (uint8_t)size : 1;
	mark->host_order =
		from && (first->length == OD_OFFSET_DIGITS || (first->has_0x && word->has_0x));
}

/* Whether the first word of the row could as well be data. */
static bool
starts_like_data(const struct hex_row *row)
{
	return !row->labelled && row->count > 1 && row->words[0].length == row->words[1].length;
}

/* Whether `step`, from the row's first word to a later one's, fits the `size` bytes between. */
static bool
step_fits(const struct hex_row *row, unsigned base, uint64_t step, uint64_t size)
{
	if (base == LINE_NUMBERS)
		return step == 1 && size > 1 && !starts_like_data(row);
	if (!size || step != size)
		return false;

	bool is_round = size >= 4 && !(size & (size - 1));

	return is_round || !starts_like_data(row);
}

/* The row whose first word continues that of this one, perhaps after wrapped ones; or NULL. */
static const struct hex_row *
row_that_follows(const struct hex_row *row, unsigned base)
{
	uint64_t offset = value_of(row->words, base), size = bytes_after_offset(row);

	for (const struct hex_row *next = row + 1; next->count && next - row <= MOST_LINES_A_ROW;
	     next++) {
		if (step_fits(row, base, value_of(next->words, base) - offset, size))
			return next;
		size += next->digits / digits_per_byte(row);
	}
	return NULL;
}

/* How many of the next rows continue each other's offsets; 0 unless half of them do. */
static size_t
count_continued_offsets(const struct hex_row *row, unsigned base)
{
	size_t continued = 0, tries = 0;

	while (tries < ROWS_COMPARED && value_of(row->words, base) != UINT64_MAX) {
		const struct hex_row *next = row_that_follows(row, base), *below = row + 1;

		if (next) {
			continued++;
			tries++;
		} else if (!below->after_star) {
			if (!tries || below->boundary > AT_ROW)
				break;
			tries++;
		}
		row = next ? next : below;
	}
	return continued * 2 >= tries ? continued : 0;
}

/* A round number before a full row of narrower words. */
static bool
has_offset_shape(const struct hex_row *row)
{
	const struct word *first = row->words, *last = first + row->count - 1;
	size_t size = bytes_after_offset(row);

	return (size == NARROWEST_ROW || size == 2 * NARROWEST_ROW || size == WIDEST_ROW) &&
	       first->length != first[1].length && first[1].length == last->length &&
	       value_of(first, 16) % 16 == 0 && first->length >= LEAST_OFFSET_DIGITS;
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
		size_t continued = count_continued_offsets(row, bases[b]);

		if (continued > most) {
			best = bases[b];
			most = continued;
		}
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

/*
 * Whether the row starts with an offset, rather than with the rest of a wrapped row. `size` bytes
 * were read since the last offset, and the row's first word is `step` greater than that offset.
 */
static bool
has_offset(const struct numbered *n, const struct hex_row *row, size_t size, uint64_t step)
{
	if (row->labelled || n->first->labelled)
		return row->labelled && n->first->labelled;

	size_t data_length = n->first->words[1].length, length = row->words->length;
	size_t offset_length = n->last->words->length;

	if (step == size && length >= offset_length && (length != data_length || size >= n->step))
		return true;
	if (row->count == 1)
		return length == offset_length &&
		       (row->after_star || (length != data_length && !row->has_tail));
	if (length != data_length)
		return row->count == 2 || row->words[1].length == data_length;
	return length == offset_length && row->count == n->first->count;
}

/* Whether the row's words are as long as the `usual` word of a dump. The last may be cut short. */
static bool
has_words_like(const struct hex_row *row, const struct word *usual)
{
	const struct word *last = row->words + row->count - 1;

	if (row->typo)
		return true;
	for (const struct word *word = row->words; word < last; word++)
		if (word->length != usual->length)
			return false;
	if (last->has_0x != usual->has_0x || last->length > usual->length)
		return false;
	return row->count > 1 || last->length % 2 == 0 || last->length == usual->length;
}

/* The rest of a wrapped row, unlike a name such as "Abe" that is signed below the dump. */
static bool
continues_row(const struct numbered *n, const struct hex_row *row, size_t size)
{
	size_t full_size = n->step ? n->step : WIDEST_ROW;

	if (row->boundary >= AT_PROSE || row->labelled || row->may_be_prose || size >= full_size)
		return false;
	if (n->last->count > 1)
		return has_words_like(row, n->last->words + 1);
	return n->last->labelled && row->boundary == AT_ROW;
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
	for (row++; row->count; row++) {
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
		} else if (!row->may_be_prose && (!row->typo || row->boundary >= AT_PROSE)) {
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

	if (row->count == 1)
		return row->digits >= 2 * MAD_HEADER_SIZE;
	return row->digits >= MAD_SIZE ||
	       (row->count >= LEAST_ROW_WORDS && length > 1 && row->digits == row->count * length);
}

/* Whether the row is clearly shorter than a regular one, and has other words. */
static bool
is_stray(const struct hex_row *row, const struct hex_row *regular)
{
	return (row->count < regular->count ||
		(row->digits + DIGITS_OF_32_BITS <= regular->digits &&
		 row->count < WIDEST_ROW / 2)) &&
	       !has_words_like(row, regular->words);
}

/* A short number alone after an empty line, such as that of a page. */
static bool
is_lone_number(const struct hex_row *row, const struct hex_row *above)
{
	return row->boundary == AT_BLANK && row->count == 1 && row->digits < DIGITS_OF_32_BITS &&
	       !row->words->has_0x && row->words->length != above->words->length;
}

static bool
is_text(const struct hex_row *row, const struct hex_row *above)
{
	return is_lone_number(row, above) ||
	       (row->may_be_prose && (row->digits % 2 || !above->may_be_prose));
}

/* Among regular rows, data could pass for offsets by chance, so there it takes a further sign. */
static bool
starts_numbered_dump(const struct hex_row *row, bool after_regular)
{
	bool is_uneven = row->count > 1 && row->words[0].length != row->words[1].length;

	if (row->labelled)
		return true;
	return (is_uneven || row->boundary == AT_BLANK || !after_regular) && offset_base(row);
}

/* Stray words end a dump, unless they lie within a MAD that then goes on. */
static bool
ends_at_stray(const struct hex_row *row, const struct hex_row *regular, size_t digits_before)
{
	bool is_between_mads = digits_before / 2 % MAD_SIZE == 0;
	bool goes_on = regular->count == 1 || is_regular(row + 1);

	return is_stray(row, regular) && (is_between_mads || !goes_on);
}

/* Whether the rows above the first regular one are text rather than the start of its dump. */
static bool
has_stray_above(const struct hex_row *first, const struct hex_row *regular)
{
	for (const struct hex_row *row = first; row < regular; row++) {
		bool starts_long_word = row->prefixed && regular->count == 1;

		if (is_stray(row, regular) && !starts_long_word)
			return true;
	}
	return false;
}

/* The row after a dump that has no offsets. */
static struct hex_row *
end_of_plain(struct hex_row *first)
{
	const struct hex_row *regular = is_regular(first) ? first : NULL;
	size_t digits = 0; /* from the first regular row on */

	for (struct hex_row *above = first, *row = first + 1;; above = row++) {
		if (row->boundary >= AT_PROSE || is_text(row, above) ||
		    starts_numbered_dump(row, regular != NULL))
			return row;
		if (regular) {
			digits += above->digits;
			if (ends_at_stray(row, regular, digits))
				return row;
		} else if (is_regular(row)) {
			if (has_stray_above(first, row))
				return row;
			regular = row;
		}
	}
}

/* The bytes in a row, if most rows agree on a round number; else 0. */
static size_t
usual_row_size(const struct hex_row *rows, const struct hex_row *end)
{
	for (size_t size = NARROWEST_ROW; size <= WIDEST_ROW; size *= 2) {
		ptrdiff_t agree = 0;

		for (const struct hex_row *row = rows; row < end; row++)
			if (row->digits == size * 2)
				agree++;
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
			if (word->length % 2)
				odd = true;
			if (word->has_0x)
				has_0x = true;
			if (word->length > 1 && word->digits[0] == '0')
				padded = true;
		}
	}
	if (!odd)
		return 0;
	if (has_0x)
		return widest <= DIGITS_OF_64_BITS ? widest : 0;
	if (padded || widest > DIGITS_OF_32_BITS || rows->count < LEAST_ROW_WORDS)
		return 0;
	return widest;
}

/* A few digits are the numbers of a sentence, unless they are all that there is. */
static bool
are_numbers_in_text(const struct hex_row *rows, const struct hex_row *end, bool is_whole_paste)
{
	size_t digits = 0;

	for (const struct hex_row *row = rows; row < end; row++)
		digits += row->digits;
	if (digits >= NOT_A_DUMP_DIGITS)
		return false;
	if (rows->may_be_prose)
		return true;
	return !is_whole_paste && (digits % 2 || digits < DIGITS_OF_32_BITS);
}

static struct hex_row *
read_plain(struct assembler *a, struct hex_row *rows, bool is_first)
{
	if (rows->may_be_prose && rows[1].count && !rows[1].may_be_prose)
		return rows + 1;

	struct hex_row *end = end_of_plain(rows);
	size_t usual = usual_row_size(rows, end);

	if (are_numbers_in_text(rows, end, is_first && !end->count))
		return end;
	a->pad_to = padding_of(rows, end);
	for (const struct hex_row *row = rows; row < end; row++) {
		/* Two rows may have lost their line break. */
		bool overlong = usual && row->digits / 2 % usual && !a->pad_to;

		mark_row(a, row, row->boundary, 0);
		add_words(a, row, 0, overlong ? usual : SIZE_MAX);
		if (row->has_hex_comment)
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
			if (row->count < LEAST_ROW_WORDS)
				full_rows += row->digits / FULL_LONG_WORD_DIGITS;
			else if (row->digits >= FULL_ROW_DIGITS)
				full_rows++;
			if (row->typo)
				dump_damage(dump, TYPO, row->typo);
		}
		dump_end_block(dump, start, full_rows > 1);
		row->boundary = MAX(row->boundary, base ? AT_START : AT_PROSE);
	}
	list->rows.count = list->words.count = 0;
}
