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
	struct hex_row *rows;
	size_t count;
	const struct word *words;
	struct dump *dump;
	unsigned pad_to; /* digits, where leading zeroes were left out; else 0 */
	int nibble;	 /* left over from a long word that was wrapped, or -1 */
	bool octal;	 /* the words, as od prints them */
	bool noted_comment;
};

static const struct word *
word_of(const struct assembler *a, const struct hex_row *row, size_t index)
{
	return &a->words[row->first + index];
}

/* UINT64_MAX if it is no number in that base. */
static uint64_t
value_of(const struct word *word, unsigned base)
{
	char *end = NULL;
	uint64_t value = word->length > 16 ? 0 : strtoull(word->digits, &end, (int)base);

	return end == word->digits + word->length ? value : UINT64_MAX;
}

static uint64_t
offset_of(const struct assembler *a, const struct hex_row *row, unsigned base)
{
	return value_of(word_of(a, row, 0), base == LINE_NUMBERS ? 10 : base);
}

/* Without options od prints octal: six digits for two bytes, and with -b three for one. */
static bool
is_octal(const struct assembler *a, const struct hex_row *row)
{
	return row->count > 1 && word_of(a, row, 0)->length == OD_OFFSET_DIGITS &&
	       (word_of(a, row, 1)->length == 3 || word_of(a, row, 1)->length == 6) &&
	       value_of(word_of(a, row, 1), 8) != UINT64_MAX;
}

static size_t
bytes_after_offset(const struct assembler *a, const struct hex_row *row)
{
	return (row->digits - word_of(a, row, 0)->length) / (is_octal(a, row) ? 3 : 2);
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
add_digits(struct assembler *a, const struct word *word)
{
	size_t zeroes = a->pad_to > word->length ? a->pad_to - word->length : 0;

	for (size_t i = 0; i < zeroes + word->length; i++) {
		int digit = i < zeroes ? 0 : hex_value(word->digits[i - zeroes]);

		if (a->nibble >= 0)
			dump_add(a->dump, &(uint8_t){ (uint8_t)(a->nibble * 16 + digit) }, 1);
		a->nibble = a->nibble < 0 ? digit : -1;
	}
}

/* Adds the words from `from` on, as long as the row has fewer than `most` bytes. */
static void
add_words(struct assembler *a, const struct hex_row *row, size_t from, size_t most)
{
	const struct hex_row *next = row + 1 < a->rows + a->count ? row + 1 : NULL;
	bool wrapped = row->count == 1 && next && next->count == 1 && next->boundary < AT_PROSE;
	size_t start = a->dump->bytes.length;

	for (size_t i = from; i < row->count; i++) {
		const struct word *word = word_of(a, row, i);
		uint64_t octal = a->octal ? value_of(word, 8) : UINT64_MAX;
		uint8_t pair[] = { (uint8_t)(octal >> 8), (uint8_t)octal };

		if (a->dump->bytes.length - start == most) {
			note_comment(a, row);
			break;
		}
		if (octal != UINT64_MAX)
			dump_add(a->dump, pair + (word->length < 6), word->length < 6 ? 1 : 2);
		else
			add_digits(a, word);
		if (a->nibble >= 0 && !(wrapped && word->length > NOT_A_DUMP_DIGITS))
			dump_damage(a->dump,
				    (struct damage){ ODD_DIGITS, word->digits + word->length - 1 });
	}
}

static void
mark_row(struct assembler *a, const struct hex_row *row, enum boundary boundary, size_t from)
{
	const struct word *word = word_of(a, row, MIN(from, row->count - 1));
	size_t size = a->octal ? word->length / 3 : MAX(word->length, a->pad_to) / 2;
	struct mark *mark = dump_mark(a->dump, boundary, row->number);

	mark->word_size = size == 2 || size == 4 || size == 8 ? (uint8_t)size : 1;
	mark->host_order = from && (word_of(a, row, 0)->length == OD_OFFSET_DIGITS ||
				    (word_of(a, row, 0)->has_0x && word->has_0x));
}

/* The row whose first word continues that of row `i`, perhaps after wrapped ones; else 0. */
static size_t
row_that_follows(const struct assembler *a, size_t i, unsigned base)
{
	uint64_t offset = offset_of(a, &a->rows[i], base),
		 size = bytes_after_offset(a, &a->rows[i]);

	for (size_t next = i + 1;
	     offset != UINT64_MAX && next < MIN(a->count, i + 1 + MOST_LINES_A_ROW); next++) {
		uint64_t step = offset_of(a, &a->rows[next], base) - offset;
		bool alike =
			!a->rows[i].labelled && a->rows[i].count > 1 &&
			word_of(a, &a->rows[i], 0)->length == word_of(a, &a->rows[i], 1)->length;

		if (base == LINE_NUMBERS ? step == 1 && size > 1 && !alike
					 : step == size && size &&
						   (!alike || (size >= 4 && !(size & (size - 1)))))
			return next;
		size += a->rows[next].digits / (is_octal(a, &a->rows[i]) ? 3 : 2);
	}
	return 0;
}

/* How many of the next rows continue each other's offsets; 0 unless half of them do. */
static size_t
count_links(const struct assembler *a, size_t i, unsigned base)
{
	size_t links = 0, tries = 0;

	for (; i + 1 < a->count && tries < ROWS_COMPARED &&
	       offset_of(a, &a->rows[i], base) != UINT64_MAX;) {
		size_t next = row_that_follows(a, i, base);

		if (!next && !a->rows[i + 1].after_star &&
		    (!tries || a->rows[i + 1].boundary > AT_ROW))
			break;
		tries += next || !a->rows[i + 1].after_star;
		links += next > 0;
		i = next ? next : i + 1;
	}
	return links * 2 >= tries ? links : 0;
}

/* A round number before a full row of narrower words. */
static bool
has_offset_shape(const struct assembler *a, const struct hex_row *row)
{
	const struct word *first = word_of(a, row, 0), *last = word_of(a, row, row->count - 1);
	size_t size = bytes_after_offset(a, row);

	if (row->count > 1 && first->length == OD_OFFSET_DIGITS && !first->has_0x)
		return true;
	return (size == 8 || size == 16 || size == WIDEST_ROW) &&
	       first->length != first[1].length && first[1].length == last->length &&
	       value_of(first, 16) % 16 == 0 && first->length >= 4;
}

/* The base of the offsets of a dump that starts at row `i`, or 0 if it has none. */
static unsigned
offset_base(const struct assembler *a, size_t i)
{
	static const unsigned bases[] = { 16, 10, 8, LINE_NUMBERS };
	const struct hex_row *row = &a->rows[i];
	unsigned best = 0;
	size_t most = 0;

	if (row->count < 2 && !row->labelled)
		return 0;
	for (size_t b = 0; b < COUNT(bases); b++) {
		size_t links = count_links(a, i, bases[b]);

		if (links > most) {
			most = links;
			best = bases[b];
		}
	}
	if (best || !(row->labelled || has_offset_shape(a, row)))
		return best;
	return is_octal(a, row) ? 8 : 16;
}

/* A dump with offsets, as far as it has been read. */
struct numbered {
	unsigned base;
	const struct hex_row *first, *last; /* of the rows that have an offset */
	uint64_t offset;		    /* of the last */
	size_t at;			    /* of its bytes */
	size_t step;			    /* the bytes in a full row; 0 until one is seen */
};

static bool
has_offset(const struct assembler *a, const struct numbered *n, const struct hex_row *row)
{
	if (row->labelled || n->first->labelled)
		return row->labelled && n->first->labelled;

	size_t width = word_of(a, n->first, 1)->length, length = word_of(a, row, 0)->length;
	size_t usual = word_of(a, n->last, 0)->length, size = a->dump->bytes.length - n->at;

	if (offset_of(a, row, n->base) == n->offset + size && length >= usual &&
	    (length != width || size >= n->step))
		return true;
	if (row->count == 1)
		return length == usual && (row->after_star || (length != width && !row->has_tail));
	if (length != width)
		return row->count == 2 || word_of(a, row, 1)->length == width;
	return length == usual && row->count == n->first->count;
}

/* Whether the row's words are like this one of a dump. The last may be cut short. */
static bool
is_in_step(const struct assembler *a, const struct hex_row *row, const struct word *usual)
{
	const struct word *word = word_of(a, row, 0), *last = word + row->count - 1;

	while (word < last && word->length == usual->length)
		word++;
	return row->bad ||
	       (word == last && word->has_0x == usual->has_0x && word->length <= usual->length &&
		(row->count > 1 || word->length % 2 == 0 || word->length == usual->length));
}

/* The rest of a wrapped row, unlike a name such as "Abe" that is signed below the dump. */
static bool
continues_row(const struct assembler *a, const struct numbered *n, const struct hex_row *row)
{
	return row->boundary < AT_PROSE && !row->labelled && !row->weak &&
	       a->dump->bytes.length - n->at < (n->step ? n->step : WIDEST_ROW) &&
	       (n->last->count > 1 ? is_in_step(a, row, word_of(a, n->last, 1))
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
			dump_add(a->dump, &(char){ a->dump->bytes.data[n->at + i % size] }, 1);
	} else if (n->last->bad) {
		dump_damage(a->dump, (struct damage){ TYPO, n->last->bad });
	} else {
		dump_note(a->dump, "The offsets skip %zu bytes before line %u; those are unknown.",
			  (size_t)step - size, row->number);
		dump_add(a->dump, NULL, step - size);
	}
}

static void
add_numbered_row(struct assembler *a, struct numbered *n, const struct hex_row *row)
{
	n->last = row;
	n->offset = offset_of(a, row, n->base);
	n->at = a->dump->bytes.length;
	if (row->count > 1 || row == n->first)
		mark_row(a, row, row == n->first ? AT_START : AT_ROW, 1);
	add_words(a, row, 1, SIZE_MAX);
}

static void
read_numbered(struct assembler *a, size_t *i, unsigned base)
{
	struct numbered n = { .base = base, .first = &a->rows[*i] };

	a->octal = is_octal(a, n.first);
	add_numbered_row(a, &n, n.first);
	while (++*i < a->count) {
		const struct hex_row *row = &a->rows[*i];
		uint64_t offset = offset_of(a, row, base), step = offset - n.offset;

		if (has_offset(a, &n, row)) {
			if (offset <= n.offset || offset == UINT64_MAX ||
			    (step > WIDEST_GAP && !row->after_star))
				break;
			if (base != LINE_NUMBERS)
				reach_offset(a, &n, row, step);
			add_numbered_row(a, &n, row);
		} else if (continues_row(a, &n, row)) {
			add_words(a, row, 0, SIZE_MAX);
		} else if (!row->weak && (!row->surely_bad || row->boundary >= AT_PROSE)) {
			break;
		}
	}
	if (n.last->bad && a->dump->bytes.length - n.at < MAX(n.step, 16) && n.step != 4)
		dump_damage(a->dump, (struct damage){ TYPO, n.last->bad });
	if (n.step && a->dump->bytes.length > n.at + n.step) {
		dump_truncate(a->dump, n.at + n.step);
		note_comment(a, n.last);
	}
}

static bool
is_regular(const struct assembler *a, const struct hex_row *row)
{
	return row < a->rows + a->count && row->count > 3 && word_of(a, row, 0)->length > 1 &&
	       row->digits == row->count * word_of(a, row, 0)->length;
}

/* Whether the row is clearly shorter than a regular one, and has other words. */
static bool
is_stray(const struct assembler *a, const struct hex_row *row, const struct hex_row *regular)
{
	return (row->count < regular->count || row->digits + 8 <= regular->digits) &&
	       !is_in_step(a, row, word_of(a, regular, 0));
}

/* A dump ends at stray words, unless they lie within a MAD that then goes on. */
static size_t
end_of_plain(const struct assembler *a, size_t i, size_t *digits)
{
	const struct hex_row *above = &a->rows[i], *regular = NULL;
	size_t dump_digits = 0;

	while (*digits += a->rows[i].digits, ++i < a->count) {
		const struct hex_row *row = &a->rows[i];
		const struct word *word = word_of(a, row, 0), *before = word_of(a, row - 1, 0);
		bool uneven = row->count > 1 && word->length != word[1].length;
		bool lone = row->count == 1 && row->boundary > AT_ROW && word->length < 8 &&
			    !word->has_0x;
		bool like_above =
			(row[-1].weak && row->weak) ||
			(word->length == before->length && (row->count > 1 || !row->has_tail));

		regular = is_regular(a, row - 1) ? row - 1 : regular;
		dump_digits += regular ? row[-1].digits : 0;
		if (row->boundary >= AT_PROSE || row->labelled ||
		    ((row->weak || lone) && (row->digits % 2 || !(like_above || row->bad))) ||
		    ((uneven || row->boundary == AT_BLANK || !regular) && offset_base(a, i)))
			break;
		if (regular && is_stray(a, row, regular) &&
		    (dump_digits / 2 % MAD_SIZE == 0 || !is_regular(a, row + 1)))
			break;
		for (; !regular && is_regular(a, row) && above < row; above++)
			if (is_stray(a, above, row))
				return i;
	}
	return i;
}

/* The bytes in a row, if most rows agree on a round number; else 0. */
static size_t
usual_row_size(const struct hex_row *rows, size_t count)
{
	for (size_t size = 8; size <= WIDEST_ROW; size *= 2) {
		size_t agree = 0;

		for (size_t i = 0; i < count; i++)
			agree += rows[i].digits == size * 2;
		if (agree * 2 > count)
			return size;
	}
	return 0;
}

/* With 0x, or where no word has a leading zero, a short word is a small number. */
static unsigned
padding_of(const struct assembler *a, const struct hex_row *rows, size_t count)
{
	size_t widest = 0;
	bool odd = false, has_0x = false, padded = false;

	for (const struct hex_row *row = rows; row < rows + count; row++) {
		for (const struct word *word = word_of(a, row, 0);
		     word < word_of(a, row, row->count); word++) {
			widest = MAX(widest, word->length);
			odd |= word->length % 2;
			has_0x |= word->has_0x;
			padded |= word->length > 1 && word->digits[0] == '0';
		}
	}
	if (!odd || widest > 16 || (!has_0x && (padded || widest > 8 || rows->count < 4)))
		return 0;
	return widest <= 2 ? 2 : widest <= 4 ? 4 : widest <= 8 ? 8 : 16;
}

static void
read_plain(struct assembler *a, size_t *i)
{
	struct hex_row *rows = &a->rows[*i];
	size_t digits = 0, count = 1;

	if (!rows->weak || *i + 1 == a->count || rows[1].weak)
		count = end_of_plain(a, *i, &digits) - *i;
	*i += count;
	/* A few digits are the numbers of a sentence. */
	if (digits < NOT_A_DUMP_DIGITS && (digits % 2 || rows->weak || digits < 8) &&
	    (count < a->count || (rows->weak && !rows->bad)))
		return;

	size_t usual = usual_row_size(rows, count);

	a->pad_to = padding_of(a, rows, count);
	for (const struct hex_row *row = rows; row < rows + count; row++) {
		size_t size = row->digits / 2;
		bool joined = usual && size % usual == 0; /* two rows that lost their line break */
		bool full = usual ? size >= usual : size % 16 == 0;

		if (row->bad && !(a->pad_to ? row->count * a->pad_to % 16 == 0 : full))
			dump_damage(a->dump, (struct damage){ TYPO, row->bad });
		mark_row(a, row, row->boundary, 0);
		add_words(a, row, 0, usual && !joined && !a->pad_to ? usual : SIZE_MAX);
		if (row->cut_hex)
			note_comment(a, row);
	}
}

void
rows_assemble(struct hex_rows *list, struct dump *dump)
{
	for (size_t i = 0, first = 0; i < list->rows.count && !dump->refused; first = i) {
		struct assembler a = { list->rows.items, list->rows.count, list->words.items, dump,
				       .nibble = -1 };
		size_t start = dump->bytes.length, full_rows = 0;
		unsigned base = offset_base(&a, i);

		if (base)
			read_numbered(&a, &i, base);
		else
			read_plain(&a, &i);
		for (const struct hex_row *row = a.rows + first; row < a.rows + i; row++) {
			full_rows += row->count > 3 ? row->digits >= 24 : row->digits / 64;
			if (row->surely_bad)
				dump_damage(dump, (struct damage){ TYPO, row->bad });
		}
		dump_end_block(dump, start, full_rows > 1);
		if (i < a.count)
			a.rows[i].boundary = MAX(a.rows[i].boundary, base ? AT_START : AT_PROSE);
	}
	list->rows.count = list->words.count = 0;
}
