#include "fabric/names.h"
#include "fabric/target.h"
#include "tests/unit/suite.h"

enum { NODES = 12, RENAMINGS = 2000 };

/* Their tails of six and of ten digits collide. */
static struct node *
add_node(struct fabric *fabric, uint64_t number)
{
	return fabric_add_node(
		fabric, (number / 4) << 44 | (number / 2 % 2) << 28 | (number % 2 + 1), NODE_CA, 1);
}

static void
describe(struct fabric *fabric, struct node *node, const char *description)
{
	uint8_t bytes[SMP_DATA_SIZE] = { 0 };

	memcpy(bytes, description, strlen(description) + 1);
	node_describe(fabric, node, bytes);
}

static struct fabric *
empty_fabric(void)
{
	return fabric_new(SOURCE_FILE, "test", NULL, system_clock, NULL);
}

static void
renamings_leave_the_names_that_a_fresh_look_gives(void **state)
{
	static const char *const descriptions[] = {
		"gpu1",	     "GPU1", "gpu2", "gpu3", "gpu4", "gpu5", "localhost HCA-1",
		"localhost", "",     "7",
	};
	struct fabric *fabric = empty_fabric();
	unsigned seed = 13;

	(void)state;
	for (uint64_t number = 0; number < NODES; number++)
		describe(fabric, add_node(fabric, number), "");
	for (int i = 0; i < RENAMINGS; i++) {
		struct fabric *fresh = empty_fabric();
		struct node *renamed = fabric->nodes.items[rand_r(&seed) % NODES];

		describe(fabric, renamed,
			 descriptions[(size_t)rand_r(&seed) % COUNT(descriptions)]);
		each_node (node, fabric)
			describe(fresh, add_node(fresh, node->index), node->description);
		each_node (node, fabric) {
			struct target target;
			struct error err;

			assert_string_equal(node->brief_name,
					    fresh->nodes.items[node->index]->brief_name);
			assert_true(target_find(fabric, node->brief_name, &target, &err));
			assert_ptr_equal(target.node, node);
		}
		fabric_free(fresh);
	}
	fabric_free(fabric);
}

static void
a_replacement_takes_the_name_of_what_has_gone(void **state)
{
	struct fabric *fabric = empty_fabric();
	struct node *old = add_node(fabric, 0), *replacement = add_node(fabric, 1);

	(void)state;
	describe(fabric, old, "gpu1 mlx5_0");
	old->lost = true;
	describe(fabric, replacement, "gpu1 mlx5_0");
	assert_string_equal(replacement->brief_name, "gpu1 mlx5_0");
	assert_string_equal(old->brief_name, "gpu1 mlx5_0 (000001)");
	fabric_free(fabric);
}

static void
nodes_with_one_guid_and_one_description_still_differ(void **state)
{
	struct fabric *fabric = empty_fabric();
	struct node *first = add_node(fabric, 0), *twin = add_node(fabric, 0);

	(void)state;
	assert_string_not_equal(first->brief_name, twin->brief_name);
	describe(fabric, first, "gpu1");
	describe(fabric, twin, "gpu1");
	assert_string_not_equal(first->brief_name, twin->brief_name);
	fabric_free(fabric);
}

SUITE(short_names, cmocka_unit_test(renamings_leave_the_names_that_a_fresh_look_gives),
      cmocka_unit_test(a_replacement_takes_the_name_of_what_has_gone),
      cmocka_unit_test(nodes_with_one_guid_and_one_description_still_differ))
