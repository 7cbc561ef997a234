#include "diagnose/finding_spots.h"

uint64_t
hash_number(uint64_t seed, uint64_t number)
{
	uint8_t bytes[sizeof number];

	for (size_t i = 0; i < sizeof number; i++)
		bytes[i] = (uint8_t)(number >> 8 * i);
	return hash_bytes(seed, bytes, sizeof bytes);
}

uint64_t
hash_end(struct target end)
{
	return hash_number(hash_number(0, end.node->guid), end.port ? end.port->number + 1U : 0);
}

static void
add_spot(struct finding *finding, uint64_t hash)
{
	vec_push(&finding->spots, (uint32_t)(hash ^ hash >> 32));
}

void
finding_add_part(struct finding *finding, uint64_t part)
{
	add_spot(finding, hash_number(hash_string(finding_words[finding->kind].name), part));
}

bool
finding_locates_absence(const struct finding *finding)
{
	size_t far_ports = 0;

	vec_each (end, &finding->expected)
		if (end->port)
			far_ports++;
	return (double)MAX(far_ports, finding->vacant.count) >= MAX(finding->weight, 1);
}

/* The ends of these are what is left, and grow in number with each repair. */
static bool
ends_are_survivors(const struct finding *finding)
{
	return finding->kind == FINDING_MISSING_ADAPTER || finding->kind == FINDING_MISSING_PLANE;
}

void
finding_take_spots(struct finding *finding)
{
	if (!ends_are_survivors(finding) || !finding_locates_absence(finding))
		vec_each (end, &finding->ends)
			add_spot(finding, hash_end(*end));
	vec_each (end, &finding->expected) {
		/* The far port is a guess that shifts with other faults, and the near one is
		 * enough. */
		bool has_near_ports = finding->vacant.count >= finding->expected.count;

		add_spot(finding,
			 hash_end((struct target){ end->node, has_near_ports ? NULL : end->port }));
	}
	vec_each (port, &finding->vacant)
		add_spot(finding, hash_end((struct target){ (*port)->node, *port }));
}
