#include "base/natural_order.h"

#include <ctype.h>

#include "base/memory.h"

/* Compares two runs of digits as numbers of any length, and moves past them. */
static int
compare_digits(const char **a, const char **b)
{
	while (**a == '0')
		++*a;
	while (**b == '0')
		++*b;

	int first_difference = 0;

	for (; isdigit((unsigned char)**a) && isdigit((unsigned char)**b); ++*a, ++*b)
		if (!first_difference)
			first_difference = COMPARE(**a, **b);
	if (isdigit((unsigned char)**a))
		return 1;
	if (isdigit((unsigned char)**b))
		return -1;
	return first_difference;
}

/* How much of their start is the same, short of a number that may go on. */
static size_t
shared_length(const char *a, const char *b)
{
	size_t length = 0;

	while (a[length] && a[length] == b[length])
		length++;
	while (length && isdigit((unsigned char)a[length - 1]))
		length--;
	return length;
}

static int
compare(const char *a, const char *b, bool ignores_case)
{
	size_t shared = shared_length(a, b);

	a += shared;
	b += shared;
	for (;;) {
		int left = (unsigned char)*a, right = (unsigned char)*b;

		if (isdigit(left) && isdigit(right)) {
			int order = compare_digits(&a, &b);

			if (order)
				return order;
			continue;
		}
		if (ignores_case) {
			left = tolower(left);
			right = tolower(right);
		}
		if (left != right || !left)
			return COMPARE(left, right);
		a++;
		b++;
	}
}

int
compare_naturally(const char *a, const char *b)
{
	return compare(a, b, false);
}

int
compare_naturally_in_any_case(const char *a, const char *b)
{
	return compare(a, b, true);
}
