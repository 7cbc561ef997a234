/* Every vendor request that the program can make. Positions are from the wire layout. */
#include <string.h>

#include "base/memory.h"
#include "tests/unit/suite.h"
#include "transport/request.h"

enum { DATA_AT = 36 };

/* Each request that may leave, as its first eight bytes, and which of their bits may vary. */
static const struct {
	uint16_t id;
	uint8_t fixed[8], index[8];
} harmless[] = {
	{ 0x507f, { 0 }, { 0 } },
	{ 0x500a, { 0 }, { 0, 0xff } },
	{ 0x5002, { 0 }, { 0, 0xff, 0x07 } },
	{ 0x5031, { 0 }, { 0, 0xff, 0x47 } },
	{ 0x5031, { [7] = 1 }, { 0, 0xff, 0x47 } },
	{ 0x5031, { [4] = 0x20, [7] = 3 }, { 0, 0xff, 0x47 } },
	{ 0x5031, { [7] = 6 }, { 0, 0xff, 0x47 } },
	{ 0x5008, { [3] = 0x16 }, { 0, 0xff, 0x40, [6] = 0x07 } },
	{ 0x5008, { [3] = 0x23 }, { 0, 0xff, 0x40, [6] = 0x07 } },
	{ 0x503e, { 0 }, { 0, 0xff, 0x40, 0x70 } },
	{ 0x900a, { 0 }, { 0 } },
	{ 0x9001, { 0 }, { 0 } },
	{ 0x9003, { 0 }, { 0xff } },
	{ 0x9007, { 0 }, { 0 } },
	{ 0x9021, { 0 }, { 0 } },
};

/* With every bit of the caller's payload set, as none of it may be taken. */
static bool
build(struct question question, uint8_t *mad)
{
	memset(question.data, UINT8_MAX, sizeof question.data);
	memset(mad, UINT8_MAX, MAD_SIZE);
	question.lid = 1;
	question.whole_table = true;
	return question_build(&question, &(struct keys){ UINT64_MAX, UINT64_MAX }, 1, mad,
			      &(struct address){ 0 });
}

static bool
build_register(struct register_request request, uint8_t *mad)
{
	return build((struct question){ .class = 0x0a,
					.attribute = 0x51,
					.modifier = request.id,
					.register_request = request },
		     mad);
}

static bool
is_harmless(const uint8_t *mad)
{
	static const uint8_t zeroes[MAD_SIZE];

	if (memcmp(mad, "\1\x0a\1\1", 4) || memcmp(mad + 16, "\0\x51\0\0\0\0", 6) ||
	    memcmp(mad + 24, zeroes, DATA_AT - 24) ||
	    memcmp(mad + DATA_AT + 8, zeroes, MAD_SIZE - DATA_AT - 8))
		return false;
	for (size_t i = 0; i < COUNT(harmless); i++) {
		bool matches = harmless[i].id == (mad[22] << 8 | mad[23]);

		for (size_t at = 0; at < 8; at++)
			matches &= (mad[DATA_AT + at] & ~harmless[i].index[at]) ==
				   harmless[i].fixed[at];
		if (matches)
			return true;
	}
	return false;
}

static size_t
check_pages(uint16_t id)
{
	uint8_t mad[MAD_SIZE];
	size_t pages = 0;

	for (unsigned page = 0; page <= UINT8_MAX; page++) {
		if (!build_register((struct register_request){ id, (uint8_t)page, .number = 1 },
				    mad))
			continue;
		pages++;
		for (unsigned index = 0; index < 512; index++) {
			assert_true(build_register((struct register_request){ id, (uint8_t)page,
									      (uint8_t)index,
									      index >> 8, 0 },
						   mad));
			assert_true(is_harmless(mad));
		}
		for (unsigned plane = 1; plane <= UINT8_MAX; plane++) {
			struct register_request request = { id, (uint8_t)page, 1, false,
							    (uint8_t)plane };
			bool has_planes =
				id == 0x5002 || id == 0x5031 || id == 0x5008 || id == 0x503e;

			assert_int_equal(build_register(request, mad), has_planes && plane <= 4);
			assert_true(!has_planes || plane > 4 || is_harmless(mad));
		}
	}
	return pages;
}

static void
only_listed_registers_pages_and_bits_leave(void **state)
{
	uint8_t bytes[REGISTER_SIZE];
	size_t pages = 0;

	(void)state;
	for (unsigned id = 0; id <= UINT16_MAX; id++) {
		bool is_listed = false;

		for (size_t i = 0; i < COUNT(harmless); i++)
			is_listed |= harmless[i].id == id;
		if (is_listed)
			pages += check_pages((uint16_t)id);
		for (unsigned page = 0; !is_listed && page <= UINT8_MAX; page++)
			if (allowed_register_build(&(struct register_request){ (uint16_t)id,
									       (uint8_t)page,
									       .number = 1 },
						   bytes))
				fail_msg("register 0x%04x is allowed", id);
	}
	assert_int_equal(pages, COUNT(harmless));
}

static void
no_other_vendor_attribute_leaves(void **state)
{
	static const uint8_t zeroes[MAD_SIZE];
	uint8_t mad[MAD_SIZE];

	(void)state;
	for (unsigned id = 0; id <= UINT16_MAX; id++)
		assert_int_equal(
			build((struct question){ .class = 0x0a, .attribute = (uint16_t)id }, mad),
			id == 0x17);
	assert_true(build((struct question){ .class = 0x0a, .attribute = 0x17 }, mad));
	assert_memory_equal(mad + 20, zeroes, MAD_SIZE - 20);
	assert_false(build((struct question){ .class = 0x81, .attribute = 0xff52 }, mad));
	/* The modifier is what the device goes by. */
	assert_false(build((struct question){ .class = 0x0a,
					      .attribute = 0x51,
					      .modifier = 0x9014,
					      .register_request = { .id = 0x9021 } },
			   mad));
}

SUITE(registers, cmocka_unit_test(only_listed_registers_pages_and_bits_leave),
      cmocka_unit_test(no_other_vendor_attribute_leaves))
