#include "base/plain_text.h"

#include <iconv.h>

static bool
convert_utf16(struct text *contents)
{
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	struct text utf8 = { 0 };
	size_t in_left = contents->length, out_left = in_left * 2;
	char *in = contents->data, *out = text_extend(&utf8, out_left);
	bool ok = iconv(converter, &in, &in_left, &out, &out_left) != (size_t)-1;

	iconv_close(converter);
	text_truncate(&utf8, utf8.length - out_left);
	text_free(contents);
	*contents = utf8;
	return ok;
}

/* Of a terminal's control sequence, or 0. In a quoted name only colours are the terminal's. */
static size_t
control_length(const char *at, bool in_quotes)
{
	if (at[0] != '\033' || at[1] != '[')
		return 0;

	size_t length = 2 + strspn(at + 2, "0123456789;?");

	if (in_quotes && at[length] != 'm' && at[length] != 'K')
		return 0;
	return length + (at[length] > ' ');
}

bool
text_make_plain(struct text *contents, const char *name, struct error *err)
{
	const char *mark = text_string(contents);

	if ((!strncmp(mark, "\xff\xfe", 2) || !strncmp(mark, "\xfe\xff", 2)) &&
	    !convert_utf16(contents))
		return fail(err, ERROR_INPUT, "%s is UTF-16, but damaged or cut short", name);

	const char *end = text_extend(contents, 0), *from = contents->data;
	char *to = contents->data;
	bool in_quotes = false;

	/* Most files need nothing, which one fast pass tells. */
	if (strcspn(from, "\r\033\xc2\xef") == contents->length)
		return true;
	for (from += strncmp(from, "\xef\xbb\xbf", 3) ? 0 : 3; from < end;) {
		if (*from == '\r') {
			/* A terminal log ends its lines with several CRs and one LF. */
			size_t run = strspn(from, "\r"), breaks = from[run] == '\n' ? 0 : run;

			to = (char *)memset(to, '\n', breaks) + breaks;
			from += run;
		} else if (control_length(from, in_quotes)) {
			from += control_length(from, in_quotes);
		} else if (from[0] == '\xc2' && from[1] == '\xa0') {
			*to++ = ' ';
			from += 2;
		} else {
			in_quotes = *from != '\n' && in_quotes != (*from == '"');
			*to++ = *from++;
		}
	}
	text_truncate(contents, (size_t)(to - contents->data));
	return true;
}
