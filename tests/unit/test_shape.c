#include "plan/match.h"
#include "shape/shape.h"
#include "tests/unit/suite.h"

static const struct time_slice ended = { 0 };

static struct node *
add_leaf(struct fabric *fabric, struct node *spine, unsigned number)
{
	struct node *leaf = fabric_add_node(fabric, 0x100 + number, NODE_SWITCH, 4);

	fabric_link(fabric, &leaf->ports[1], &spine->ports[number]);
	fabric_link(fabric, &leaf->ports[2],
		    &fabric_add_node(fabric, 0x200 + number, NODE_CA, 1)->ports[1]);
	return leaf;
}

static void
a_shape_made_in_parts_begins_again_when_the_fabric_changes(void **state)
{
	struct fabric *fabric = fabric_new(SOURCE_FILE, "test", NULL, system_clock, NULL);
	struct node *spine = fabric_add_node(fabric, 1, NODE_SWITCH, 4);

	(void)state;
	add_leaf(fabric, spine, 1);
	for (int part = 0; part < 3; part++)
		assert_false(shape_advance(fabric, ended));
	assert_true(shape_is_under_way(fabric));

	struct node *late = add_leaf(fabric, spine, 2);

	assert_false(shape_is_under_way(fabric));
	while (!shape_advance(fabric, ended))
		assert_true(shape_is_under_way(fabric));
	assert_int_equal(shape_of(fabric)->cable_count, 4);
	assert_int_equal(shape_tier_of(shape_of(fabric), late), TIER_LEAF);

	/* Whoever needs it at once gets all of it. */
	late = add_leaf(fabric, spine, 3);
	assert_false(shape_advance(fabric, ended));
	assert_int_equal(shape_tier_of(shape_of(fabric), late), TIER_LEAF);
	assert_false(shape_is_under_way(fabric));
	fabric_free(fabric);
}

/* The rows of `verify` ask their matcher whenever they are drawn, however the fabric has changed.
 */
static void
a_matcher_outlasts_a_change_of_the_fabric(void **state)
{
	struct fabric *fabric = fabric_new(SOURCE_FILE, "test", NULL, system_clock, NULL);
	struct node *spine = fabric_add_node(fabric, 1, NODE_SWITCH, 4);
	struct node *leaf = add_leaf(fabric, spine, 1);
	struct matcher matcher;

	(void)state;
	matcher_open(&matcher, fabric, NULL);
	for (unsigned number = 2; number <= 4; number++) {
		add_leaf(fabric, spine, number);
		assert_int_equal(shape_of(fabric)->cable_count, 2 * number);
		assert_int_equal(matcher.shape->cable_count, 2);
		assert_ptr_equal(matcher_far_end(&matcher, &leaf->ports[1]), &spine->ports[1]);
	}
	fabric_unlink(fabric, &leaf->ports[1]);
	assert_ptr_equal(matcher_far_end(&matcher, &leaf->ports[1]), &spine->ports[1]);
	assert_null(matcher_far_end(&matcher, &spine->ports[2]));
	matcher_close(&matcher);
	fabric_free(fabric);
}

SUITE(shape, cmocka_unit_test(a_shape_made_in_parts_begins_again_when_the_fabric_changes),
      cmocka_unit_test(a_matcher_outlasts_a_change_of_the_fabric))
