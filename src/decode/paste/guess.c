#include "decode/paste/guess.h"

#include <arpa/inet.h>
#include <ctype.h>

#include "base/parse.h"
#include "decode/frame.h"
#include "decode/paste/clean.h"
#include "decode/paste/hex_row.h"
#include "decode/paste/logged.h"
#include "mad/bits.h"

enum {
	SAMPLE_SIZE = 256,
	MORE_THAN_A_TARGET = 24, /* a GUID and a port number have fewer digits */
};

static bool
is_target(const char *line)
{
	struct in6_addr gid;
	bool is_host_list =
		isalpha((unsigned char)*line) && strchr(line, '[') && !strpbrk(line, " =");

	return is_host_list || inet_pton(AF_INET6, line, &gid) == 1 ||
	       (starts_with(line, "0,") && !line[strspn(line, "0123456789, ")]);
}

static bool
starts_with_command(const char *line)
{
	size_t length = strspn(line, "abcdefghijklmnopqrstuvwxyz");

	return line[length] == ' ' && length > strspn(line, "abcdef") && line[length + 1] != '=';
}

/* The first four bytes of a header, and nothing but hex after them. */
static bool
starts_as_mad(const char *line)
{
	uint8_t start[4] = { 0 };
	unsigned digits = 0;

	for (; *line == ' ' || hex_value(*line) >= 0; line++)
		if (*line != ' ' && digits < 2 * sizeof start)
			bits_set(start, 4 * digits++, 4, (uint64_t)hex_value(*line));
	return !*line && mad_likeness(start, digits / 2) >= LIKELY;
}

static bool
line_is_dump(const char *line)
{
	hex_word_list words = { 0 };
	struct hex_row row;

	if (starts_as_mad(line) || logged_mad_starts(line) || strstr(line, "{0x") ||
	    strstr(line, "{ 0x") || strstr(line, "[] = {"))
		return true;
	if (is_target(line) || starts_with_command(line))
		return false;

	bool is_dump = row_read(&row, &words, line, NULL) &&
		       (row.digits >= MORE_THAN_A_TARGET || row.typo ||
			(row.count > 2 && (row.labelled || words.items[row.first].has_0x)));

	vec_free(&words);
	return is_dump || strstr(line, "\\x") || strstr(line, "\\00");
}

bool
looks_like_job_output(const void *bytes, size_t size)
{
	static const char *const marks[] = { "NCCL WARN", "NCCL INFO", "NET/IB", "ib_mlx5_log.c",
					     "(synd 0x" };

	for (size_t i = 0; size && i < COUNT(marks); i++)
		if (memmem(bytes, size, marks[i], strlen(marks[i])))
			return true;
	return false;
}

bool
looks_like_paste(const char *text)
{
	struct text sample = { 0 };

	text += strspn(text, " \t\r\n");

	size_t length = strcspn(text, "\r\n");

	/* No command and no name takes two lines. */
	if (text[length + strspn(text + length, " \t\r\n")])
		return true;
	if (looks_like_job_output(text, length))
		return true;
	text_add_bytes(&sample, text, MIN(length, SAMPLE_SIZE));

	struct error unused;
	bool is_dump = clean_paste(&sample, &unused) &&
		       line_is_dump(sample.data + strspn(sample.data, " "));

	text_free(&sample);
	return is_dump;
}
