#include "plan/spelling.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

#include "base/memory.h"
#include "base/text.h"
#include "fabric/names.h"

enum { LARGEST_NUMBER = 99999 };

/* Returns what follows the pattern, or NULL. A space in the pattern is any spaces or _, or none. */
static const char *
after_pattern(const char *text, const char *pattern, int *numbers)
{
	for (; *pattern; pattern++) {
		if (*pattern == ' ') {
			text += strspn(text, " _");
		} else if (*pattern != '#') {
			if (tolower((unsigned char)*text++) != *pattern)
				return NULL;
		} else if (isdigit((unsigned char)*text)) {
			for (*numbers = 0; isdigit((unsigned char)*text); text++)
				*numbers = MIN(*numbers * 10 + *text - '0', LARGEST_NUMBER);
			numbers++;
		} else {
			return NULL;
		}
	}
	return text;
}

bool
spelled_as(const char *text, const char *pattern, int *numbers)
{
	const char *rest = after_pattern(text, pattern, numbers);

	return rest && !*rest;
}

static const char *
skip_port_word(const char *text)
{
	const char *rest = after_pattern(text, "ib port ", NULL);

	if (!rest)
		rest = after_pattern(text, "port ", NULL);
	if (rest && *rest)
		return rest;
	/* "ib0" and "ibp11s0" are names, but "IB1/21" is a label. */
	rest = after_pattern(text, "ib ", NULL);
	if (rest && isdigit((unsigned char)*rest) && strchr(rest, '/') && !strpbrk(rest, "Pp"))
		return rest;
	return text;
}

struct port_spelling
spelling_read(const char *device, const char *port)
{
	struct port_spelling out = { .blade = -1, .chip = -1, .ib_port = -1 };
	size_t length = strlen(device);
	const char *rest;
	int n[2];

	if (!strncasecmp(port, device, length) && (port[length] == ' ' || !port[length]) &&
	    !isdigit((unsigned char)*port))
		port += length + strspn(port + length, " ");
	rest = after_pattern(port, "blade # ", n);
	if (!rest)
		rest = after_pattern(port, "l#/", n);
	if (rest) {
		out.blade = n[0];
		port = rest;
	}
	rest = after_pattern(port, "u#/", n);
	if (rest) {
		out.chip = n[0];
		port = rest;
	}
	port = skip_port_word(port);
	if (out.blade >= 0 && spelled_as(port, "#/#", n)) {
		out.chip = n[0];
		out.ib_port = n[1];
		return out;
	}

	const char *slash = strrchr(port, '/');

	length = strlen(port);
	if (spelled_as(slash ? slash + 1 : port, "p#", n)) {
		out.ib_port = n[0];
		length = slash ? (size_t)(slash - port) : 0;
	}
	/* A spreadsheet may write 21 as 21.0. */
	if (spelled_as(port, "#", n) || (spelled_as(port, "#.#", n) && !n[1])) {
		snprintf(out.name, sizeof out.name, "%d", n[0]);
		return out;
	}
	for (size_t i = 0; i < MIN(length, LONGEST_PORT_NAME); i++)
		out.name[i] = (char)tolower((unsigned char)port[i]);
	return out;
}

static bool
is_adapter_name(const char *name)
{
	int n[2];

	return after_pattern(name, "mlx#_", n) || after_pattern(name, "hca-#", n) ||
	       after_pattern(name, "ibp#s#", n) || after_pattern(name, "ibs#", n) ||
	       !strcmp(name, "ib0");
}

bool
spells_an_adapter(const char *device, const char *port)
{
	const char *space = strchr(device, ' ');

	if (space)
		return is_adapter_name(space + 1) && !is_factory_description(device);
	return is_adapter_name(spelling_read(device, port).name);
}

static struct text
lower_case(const char *name, size_t length)
{
	struct text lower = { 0 };

	text_add_bytes(&lower, name, strnlen(name, length));
	for (size_t i = 0; i < lower.length; i++)
		lower.data[i] = (char)tolower((unsigned char)lower.data[i]);
	return lower;
}

void *
name_get(const struct text_map *map, const char *name, size_t length)
{
	struct text lower = lower_case(name, length);
	void *value = text_map_get(map, text_string(&lower), lower.length);

	text_free(&lower);
	return value;
}

void
name_put(struct text_map *map, const char *name, size_t length, void *value)
{
	struct text lower = lower_case(name, length);

	text_map_put(map, text_string(&lower), lower.length, value);
	text_free(&lower);
}

uint64_t
name_id(struct text_map *map, const char *name)
{
	struct text lower = lower_case(name, SIZE_MAX);
	uint64_t id = text_map_id(map, text_string(&lower), lower.length);

	text_free(&lower);
	return id;
}

bool
same_label(const char *a, const char *b)
{
	for (bool in_number = false;; a++, b++) {
		while (!in_number && *a == '0' && isdigit((unsigned char)a[1]))
			a++;
		while (!in_number && *b == '0' && isdigit((unsigned char)b[1]))
			b++;
		if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
			return *a == *b;
		in_number = isdigit((unsigned char)*a);
	}
}
