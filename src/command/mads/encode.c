/* `encode`: the hex of a MAD with the given fields. */
#include "decode/encode.h"

#include "job/command.h"

enum { BYTES_A_GROUP = 2, BYTES_A_LINE = 16 };

static const char *
class_word(size_t index)
{
	static const char *const words[] = { "smp",    "dr",	   "sa",     "pma",	  "cm",
					     "cc",     "mellanox", "ibping", "ibsysstat", "opa",
					     "opa-dr", "opa-sa",   "opa-pm", "opa-pa" };

	return index < COUNT(words) ? words[index] : NULL;
}

static const char *
method_word(size_t index)
{
	const struct mad_class *sa = class_named("sa", &(uint8_t){ 0 });
	size_t named = 0;

	for (unsigned method = 0; method <= UINT8_MAX; method++) {
		const char *name = method_name(sa, (uint8_t)method);

		if (name && named++ == index)
			return name;
	}
	return NULL;
}

static enum run
run_encode(struct job *job)
{
	const char *const *words = job->call.arguments.items;
	struct text hex = { 0 };
	struct encoded mad;

	if (!encode_mad(&mad, words[0], words[1], words[2], words + 3,
			job->call.arguments.count - 3, &job->err))
		return RUN_FAILED;
	for (size_t at = 0; at < mad.size; at++) {
		text_add_hex(&hex, mad.bytes[at], 2);
		if ((at + 1) % BYTES_A_LINE == 0 || at + 1 == mad.size)
			text_add_char(&hex, '\n');
		else if ((at + 1) % BYTES_A_GROUP == 0)
			text_add_char(&hex, ' ');
	}
	*report_verbatim(&job->report) = hex;
	return RUN_DONE;
}

const struct command encode_command = {
	.name = "encode",
	.usage = "CLASS METHOD ATTRIBUTE [FIELD=VALUE...]",
	.summary = "the hex of a MAD; it sends nothing",
	.details =
		"CLASS, METHOD and ATTRIBUTE are names or numbers, as in: encode dr get PortInfo "
		"path=0,1,7 modifier=3. Each FIELD is a name that `decode` shows, or GROUP.NAME "
		"where "
		"two are alike. A VALUE is a number, the name of a code or of flags, a GID, text "
		"or hex. "
		"Data=HEX gives the payload as it is.",
	.least_arguments = 3,
	.most_arguments = -1,
	.arguments = { { COMPLETE_WORDS, class_word },
		       { COMPLETE_WORDS, method_word },
		       { COMPLETE_WORDS, attribute_word } },
	.needs = NEEDS_NOTHING,
	.run = run_encode,
};
