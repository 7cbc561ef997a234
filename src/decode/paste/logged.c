#include "decode/paste/logged.h"

#include <ctype.h>

#include "base/clock.h"
#include "base/parse.h"
#include "decode/paste/assemble.h"
#include "mad/bits.h"

/* "bit" is the end of "D bit", which a mailer may break in two. */
/* clang-format off */
static const struct {
	const char *name;
	unsigned bit, bits;
} header_lines[] = {
	{ "base_ver", MAD_BASE_VERSION }, { "mgmt_class", MAD_CLASS }, { "class_ver", MAD_CLASS_VERSION },
	{ "method", MAD_METHOD }, { "bit", 32, 1 }, { "status", MAD_STATUS_WORD },
	{ "hop_ptr", SMP_HOP_POINTER }, { "hop_count", SMP_HOP_COUNT }, { "trans_id", MAD_TID },
	{ "attr_id", MAD_ATTRIBUTE }, { "attr_mod", MAD_MODIFIER }, { "m_key", SMP_M_KEY },
	{ "dr_slid", SMP_DR_SLID }, { "dr_dlid", SMP_DR_DLID }, { "rmpp_version", 192, 8 },
	{ "rmpp_type", RMPP_TYPE }, { "rmpp_flags", 208, 8 }, { "rmpp_status", 216, 8 },
	{ "seg_num", RMPP_SEGMENT }, { "payload_len/new_win", RMPP_LENGTH }, { "sm_key", SA_SM_KEY },
	{ "attr_offset", SA_ATTRIBUTE_OFFSET }, { "comp_mask", SA_COMPONENT_MASK },
};
/* clang-format on */

/* What follows "name....", or NULL. */
static const char *
value_after(const char *line, const char *name)
{
	const char *at = strstr(line, name);

	if (!at || (at > line && at[-1] == '_'))
		return NULL;
	at += strlen(name);
	if (!starts_with(at, ".."))
		return NULL;
	at += strspn(at, ". ");
	return isdigit((unsigned char)*at) ? at : NULL;
}

bool
logged_mad_starts(const char *line)
{
	return value_after(line, header_lines[0].name) != NULL;
}

enum { STAMP_LENGTH = sizeof "Jan 01 22:06:47 074117" - 1, FRACTION_AT = STAMP_LENGTH - 6 };
enum { LEVEL_OF_FRAMES = 0x20 };

void
log_clock_take(struct log_clock *clock, const char *line, struct arena *arena)
{
	log_stamp at;

	if (!strstr(line, " dump:") || !calendar_read_line(&clock->calendar, line, &at))
		return;

	const char *thread = strchr(line, '['), *level = strstr(thread, "] 0x");
	const char *start = thread - 1 - STAMP_LENGTH;

	if (!clock->first)
		clock->first = at;
	clock->latest = (struct stamp){
		arena_printf(arena, "%.*s.%.6s", FRACTION_AT - 1, start, start + FRACTION_AT),
		calendar_span_us(&clock->calendar, clock->first, at),
		!level || strtoul(level + strlen("] "), NULL, 16) != LEVEL_OF_FRAMES,
	};
}

/* "0,1,31", or in older logs "[0][1][1F]". */
static bool
take_path(struct logged_mad *mad, const char *line, const char *name, size_t at)
{
	const char *next = strstr(line, name);

	if (!next || !strpbrk(next, DECIMAL_DIGITS))
		return false;
	next += strlen(name);

	int base = next[strspn(next, " \t")] == '[' ? 16 : 10;

	for (size_t hop = 0; hop <= MOST_HOPS; hop++) {
		char *end;

		next += strspn(next, " \t,[]");
		mad->bytes[at + hop] = (uint8_t)strtoul(next, &end, base);
		next = end;
	}
	memset(mad->known + at, 0xff, MOST_HOPS + 1);
	return true;
}

bool
logged_mad_take(struct logged_mad *mad, const char *line)
{
	bool taken = take_path(mad, line, "Initial path:", SMP_INITIAL_PATH_AT);

	/* A mailer that fills paragraphs puts several on one line. */
	if (take_path(mad, line, "Return path:", SMP_RETURN_PATH_AT))
		taken = true;
	for (size_t i = 0; i < COUNT(header_lines); i++) {
		const char *value = value_after(line, header_lines[i].name);
		unsigned bit = header_lines[i].bit, bits = header_lines[i].bits;

		if (!value)
			continue;
		/* The direction bit comes first, and then the status without it. */
		bits_set(mad->bytes, bit, bits,
			 bits_get(mad->bytes, bit, bits) | strtoull(value, NULL, 0));
		bits_set(mad->known, bit, bits, UINT64_MAX);
		taken = true;
	}
	return taken;
}

void
logged_mad_add(struct logged_mad *mad, struct hex_rows *rows, struct dump *dump)
{
	size_t at = dump->bytes.length, size = mad->bytes[1] == CLASS_SA ? SA_DATA_AT : SMP_DATA_AT;

	dump_mark(dump, AT_START, mad->line)->stamp = mad->stamp;
	dump_note(dump, "The header was rebuilt from the text of OpenSM's log.");
	dump_add(dump, mad->bytes, size);
	memcpy(dump->known.data + at, mad->known, size);
	rows_assemble(rows, dump);
	size = dump->bytes.length - at;
	if (mad->bytes[1] != CLASS_SA && size < MAD_SIZE) {
		if (size < SMP_INITIAL_PATH_AT)
			dump_note(dump, "The log stops after %zu of the 64 bytes of data.",
				  size - SMP_DATA_AT);
		dump_add(dump, mad->bytes + size, MAD_SIZE - size);
		memcpy(dump->known.data + at + size, mad->known + size, MAD_SIZE - size);
	}
	*mad = (struct logged_mad){ 0 };
}

static void
name_attribute(struct hint *hint, const char *id, const char *modifier)
{
	uint8_t number;

	hint->payload = class_payload(class_named("smp", &number), (uint16_t)strtoul(id, NULL, 0));
	hint->modifier = modifier ? (uint32_t)strtoul(modifier, NULL, 0) : 0;
	hint->has_modifier = modifier != NULL;
}

/* smpdump [OPTION...] ADDRESS ATTRIBUTE [MODIFIER] */
static bool
take_smpdump(struct hint *hint, const char *at)
{
	const char *numbers[] = { NULL, NULL, "0" };
	size_t count = 0;

	for (at += strspn(at, " \t"); *at && count < COUNT(numbers); at += strspn(at, " \t")) {
		bool takes_value = at[0] == '-' && at[1] && strchr("CPty", at[1]) && at[2] == ' ';

		if (isdigit((unsigned char)*at))
			numbers[count++] = at;
		if (takes_value)
			at += 2 + strspn(at + 2, " ");
		at += strcspn(at, " \t");
	}
	if (count >= 2)
		name_attribute(hint, numbers[1], numbers[2]);
	return count >= 2;
}

bool
hint_take(struct hint *hint, const char *line)
{
	const char *id = strstr(line, "attr 0x"), *modifier = strstr(line, "mod 0x");
	const char *command = strstr(line, "smpdump "), *label = strstr(line, "mad data");

	/* A mailer may have moved the modifier to the next line. */
	if (id && (modifier || strstr(line, "smp_"))) {
		name_attribute(hint, id + strlen("attr "),
			       modifier ? modifier + strlen("mod ") : NULL);
	} else if (strstr(line, "pma_query") || strstr(line, "sa_rpc_call")) {
		*hint = (struct hint){ 0 };
	}
	if (command)
		return take_smpdump(hint, command + strlen("smpdump"));
	if (!label)
		return false;

	const char *rest = label + strlen("mad data");
	bool starts_line = label == line + strspn(line, " \t"),
	     ends_line = !rest[strspn(rest, " \t:")];

	return ends_line && (starts_line || hint->payload);
}
