#include "diagnose/checks/usual_counts.h"

enum { LEAST_CABLES = 2 };

enum cable_class
cable_class_of(const struct port *port)
{
	return is_switch(port->node) && is_switch(port->peer->node) ? CABLE_BETWEEN_SWITCHES
								    : CABLE_TO_HOST;
}

void
usual_counts_add(struct usual_counts *usual, const struct fabric *fabric, const struct port *port)
{
	struct counts_of_class *class = &usual->classes[cable_class_of(port)];
	struct reading near, far;

	port_reading(port, &near);
	port_reading(port->peer, &far);
	if (!near.present && !far.present) {
		if (!fabric_has_rates(fabric))
			class->left_out++;
		return;
	}
	class->cables++;
	for (enum counter counter = COUNTER_XMIT_DISCARDS; counter < COUNTER_COUNT; counter++)
		if (near.values[counter] || far.values[counter])
			vec_push(&class->above_zero[counter],
				 MAX(near.values[counter], far.values[counter]));
}

static int
compare_counts(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

double
usual_count(struct usual_counts *usual, enum cable_class of, enum counter counter)
{
	const struct counts_of_class *class = &usual->classes[of];

	for (size_t i = 0; !usual->is_sorted && i < CABLE_CLASS_COUNT; i++)
		for (enum counter each = 0; each < COUNTER_COUNT; each++)
			vec_sort(&usual->classes[i].above_zero[each], compare_counts);
	usual->is_sorted = true;
	/* The one cable between two switches can be held only against those of the hosts. */
	if (class->cables < LEAST_CABLES)
		class = &usual->classes[CABLE_TO_HOST];
	/* A file that has few of the cables probably has the bad ones. */
	if (class->cables < LEAST_CABLES || class->cables < class->left_out)
		return -1;

	size_t middle = (class->cables - 1) / 2;
	size_t zeroes = class->cables - class->above_zero[counter].count;

	return middle < zeroes ? 0 : (double)class->above_zero[counter].items[middle - zeroes];
}

void
usual_counts_free(struct usual_counts *usual)
{
	for (size_t i = 0; i < CABLE_CLASS_COUNT; i++)
		for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
			vec_free(&usual->classes[i].above_zero[counter]);
}
