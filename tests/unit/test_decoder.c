/* The decoder and the paste reader on input that nobody meant, and the prompt's first guess. */
#include <string.h>

#include "decode/input/feed.h"
#include "mad/bits.h"
#include "tests/unit/suite.h"

static void
assert_sound(const struct tree *tree)
{
	struct text text = { 0 };

	assert_true(strlen(tree->summary) > 0);
	vec_each (item, &tree->items) {
		assert_true(item->bit + item->bits <= tree->size * 8);
		item_describe(&text, tree, item);
		if (item_is_hidden(tree, item))
			assert_int_equal(bits_get(tree->bytes, item->bit, MIN(item->bits, 64)), 0);
	}
	text_free(&text);
}

static void
every_payload_at_any_length(void **state)
{
	static const uint8_t methods[] = { 0x01, 0x02, 0x81, 0x92 };
	const struct mad_class *class;
	const struct payload *payload;
	struct tree tree = { 0 };
	unsigned seed = 1;

	(void)state;
	for (size_t c = 0; (class = class_at(c)); c++) {
		for (size_t i = 0; (payload = class_payload_at(class, i / 60)); i++) {
			uint8_t mad[600];

			for (size_t at = 0; at < sizeof mad; at++)
				mad[at] = (uint8_t)(rand_r(&seed) >> 8 & (i % 2 ? 0xff : 0x03));
			mad[0] = class->base_version;
			mad[1] = class->first;
			mad[3] = methods[rand_r(&seed) % 4];
			bits_set(mad, MAD_ATTRIBUTE, payload_head(payload)->id);
			bits_set(mad, VENDOR_OUI, class->oui);
			decode_mad(&tree, mad,
				   (size_t)rand_r(&seed) % (i % 5 ? MAD_SIZE + 1 : sizeof mad));
			assert_sound(&tree);
		}
	}
	tree_free(&tree);
}

/* Whatever is made of the pieces of real pastes is decoded or refused with a reason. */
static void
jumbled_pastes(void **state)
{
	/* clang-format off */
	static const char *const pieces[] = {
		"0181 0181 8000 0002 ", "0015 0000 ", "00 ", "0", "00000010: ", "0000020 ", "0x1, ", "\n", "\n",
		"\n*\n", "> ", "  ", "{", "}", "[", "\"", "'", "\\x01", "\\201", "\\", "<repeats 9 times>", ":",
		"<a+1>:", "|", "/*", "*/", "z", "\xc2\xa0", "\xe2\x80", "\033[", "=\n", "base_ver....0x1\n",
		"mgmt_class....0x81\n", "Initial path: 0,1\n", "\nmad data\n", "attr 0x19 mod 0x1", "smpdump 1 2\n",
		"0103029200000000000000000000000100110000000000000101070000000001", "...", "100401 ", "01:02:",
	};
	/* clang-format on */
	struct tree tree = { 0 };
	struct text text = { 0 };
	unsigned seed = 2, decoded = 0;

	(void)state;
	for (int round = 0; round < 20000; round++) {
		struct paste_options options = { round % 7 == 0, (size_t)round % 5, NULL, NULL };
		struct error err = { 0 };
		struct paste paste;

		if (round % 4 == 0)
			options.payload =
				payload_named(round % 8 ? "lft" : "LinkRecord", &options.class);
		text_clear(&text);
		for (int left = rand_r(&seed) % 30; left >= 0; left--)
			text_add(&text, pieces[(size_t)rand_r(&seed) % COUNT(pieces)]);
		if (!paste_read(&paste, text.data, text.length, &options, &err))
			assert_true(strlen(err.message) > 20);
		vec_each (found, &paste.mads) {
			decode_found(&tree, found);
			assert_sound(&tree);
			decoded++;
		}
		paste_free(&paste);
	}
	assert_true(decoded > 1000);
	tree_free(&tree);
	text_free(&text);
}

static void
pastes_are_told_from_commands(void **state)
{
	static const char *const pastes[] = {
		"0181 0181 8000 0002 0013 1e1b 37d2 14c3",
		"> 01 81 01 81 80 00 00 02 00 13 1e 1b",
		"00000000: 0181 0181  ....",
		"0x01, 0x81, 0x01, 0x81,",
		"uint8_t mad[] = {",
		"b'\\x01\\x81'",
		"018101818000000200131e1b37d214c3",
		"01810181",
		"\t\tbase_ver................0x1",
		"quit\nquit",
	};
	static const char *const others[] = {
		"",
		"nodes",
		"leaf007 21",
		"face",
		"12",
		"0x0002c90300200010",
		"0x0002c90300200010 1",
		"0002:c903:0020:0010",
		"fe80:0000:0000:0000:0002:c903:0020:0010",
		"0,1,21,13,22,14,23,15,24,16,25,17,26,18,27",
		"show portinfo 0x0002c90300200010 1\n",
		"decode 0181 0181 8000 0002 0013 1e1b 37d2 14c3",
		"diff a b",
		"0101",
		"c01-n01",
	};

	(void)state;
	for (size_t i = 0; i < COUNT(pastes); i++)
		if (!looks_like_paste(pastes[i]))
			fail_msg("%s is a paste", pastes[i]);
	for (size_t i = 0; i < COUNT(others); i++)
		if (looks_like_paste(others[i]))
			fail_msg("%s is no paste", others[i]);
}

static void
paste_beyond_the_limit(void **state)
{
	char *spaces = memset(xcalloc(PASTE_LIMIT + 1, 1), ' ', PASTE_LIMIT + 1);
	struct error err;

	(void)state;
	assert_null(feed_open_memory(spaces, PASTE_LIMIT + 1, "the paste",
				     &(struct paste_options){ 0 }, &err));
	assert_non_null(strstr(err.message, "limit of 16 MiB"));
	free(spaces);
}

SUITE(decoder, cmocka_unit_test(every_payload_at_any_length), cmocka_unit_test(jumbled_pastes),
      cmocka_unit_test(pastes_are_told_from_commands), cmocka_unit_test(paste_beyond_the_limit))
