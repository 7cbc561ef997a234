#include "plan/ibdm.h"

#include <ctype.h>
#include <strings.h>

#include "plan/spelling.h"

enum { CABLE_WORDS = 5 };

/* "-4x-50G->", or with either part left out. The speed is that of one lane. */
static struct rate
read_rate(char *arrow)
{
	static const char *const lane_speeds[SPEED_COUNT] = {
		[SPEED_SDR] = "2.5G",	 [SPEED_DDR] = "5G",   [SPEED_QDR] = "10G",
		[SPEED_FDR10] = "FDR10", [SPEED_FDR] = "14G",  [SPEED_EDR] = "25G",
		[SPEED_HDR] = "50G",	 [SPEED_NDR] = "100G", [SPEED_XDR] = "200G",
	};
	struct rate rate = { 0 };
	int lanes;

	for (const char *part; (part = strsep(&arrow, "->"));) {
		if (spelled_as(part, "#x", &lanes) && width_name((unsigned)lanes))
			rate.lanes = (uint8_t)lanes;
		for (enum speed speed = SPEED_SDR; speed < SPEED_COUNT; speed++)
			if (!strcasecmp(part, lane_speeds[speed]))
				rate.speed = speed;
	}
	return rate;
}

static bool
is_arrow(const char *word)
{
	return word[0] == '-' && word[1] && !strcmp(word + strlen(word) - 2, "->");
}

/* "P1", "L1/P1", "mlx5_0/P1". */
static bool
is_port(const char *word)
{
	const char *slash = strrchr(word, '/');

	if (slash)
		word = slash + 1;
	return *word == 'P' && isdigit((unsigned char)word[1]);
}

/* Returns how many words the line has before its comment, up to one more than a cable's. */
static size_t
split(char *line, char **words)
{
	size_t count = 0;

	*strchrnul(line, '#') = '\0';
	for (char *word; count <= CABLE_WORDS && (word = strsep(&line, " \t"));)
		if (*word)
			words[count++] = word;
	return count;
}

static bool
is_meant_as_cable(const char *line, const char *first_word, bool has_arrow)
{
	if (has_arrow)
		return strpbrk(first_word, "0123456789");
	return is_port(first_word) && isspace((unsigned char)*line);
}

/* Mail and web pages lose the indentation, so a cable is told by its arrow. */
bool
ibdm_read(struct plan_file *file, char *text)
{
	const char *device = NULL;
	bool has_cables = false;
	unsigned number = 1;

	for (char *line; !file->refused && (line = strsep(&text, "\n")); number++) {
		char *words[CABLE_WORDS + 1];
		size_t count = split(line, words);
		bool has_arrow = count > 1 && is_arrow(words[1]);

		if (has_arrow && count == CABLE_WORDS && device) {
			has_cables = true;
			plan_file_add(file,
				      (struct planned_cable){
					      .ends = { { .device = device, .port = words[0] },
							{ .device = words[3], .port = words[4] } },
					      .line = number,
					      .rate = read_rate(words[1]) });
		} else if (count && is_meant_as_cable(line, words[0], has_arrow)) {
			plan_file_complain(file, number,
					   device ? "expected PORT -> TYPE NAME PORT"
						  : "no line of TYPE NAME stands above it");
		} else if (count == 2 || (count > 2 && !strncmp(words[2], "CFG", 3))) {
			device = words[1];
		} else if (count) {
			device = NULL; /* its cables must not pass for those of the device before */
		}
	}
	return has_cables;
}
