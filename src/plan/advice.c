#include "plan/advice.h"

#include <strings.h>

#include "fabric/names.h"
#include "fabric/port.h"
#include "plan/spelling.h"
#include "shape/cables.h"

enum { MOST_OTHERS_NAMED = 3, SPREADSHEET_EPOCH = 1900 };

struct advisor {
	struct plan_check *check;
	struct text out;
};

static const char *
whole_name(const struct plan_check *check, const struct node *node)
{
	const struct shape_switch *whole = shape_switch_of(check->matcher.shape, node);

	return whole && whole->box->has_planes ? whole->name : node->brief_name;
}

static void
add_number(struct text *out, const struct port *port)
{
	int number;

	text_printf(out, "%u", port->number);
	if (port->label && is_switch(port->node) &&
	    !(spelled_as(port->label, "#", &number) && number == port->number))
		text_printf(out, " (%s)", port->label);
}

void
advice_add_port(const struct plan_check *check, struct text *out, const struct port *port)
{
	text_add(out, whole_name(check, port->node));
	if (is_switch(port->node) ||
	    port->node->port_count > cable_end_of(check->matcher.shape, port).plane_count) {
		text_add(out, " port ");
		add_number(out, port);
	}
}

static void
say_port(struct advisor *a, const char *before, const struct port *port)
{
	text_add(&a->out, before);
	advice_add_port(a->check, &a->out, port);
}

/* A director's blades stand at several heights, so the port's own row is asked first. */
static void
say_place(struct advisor *a, const struct port *port)
{
	const struct verdict *verdict = check_planned_at(a->check, port);
	const struct planned_device *device = check_device(a->check, port->node);
	const char *place = NULL;

	for (size_t side = 0; verdict && side < 2; side++)
		if (verdict->ends[side].port == port)
			place = verdict->planned->ends[side].place;
	if (!place && device)
		place = device->place;
	if (place)
		text_printf(&a->out, " (%s)", place);
}

static void
say_port_and_place(struct advisor *a, const char *before, const struct port *port)
{
	say_port(a, before, port);
	say_place(a, port);
}

static void
say_planned_end(struct advisor *a, const char *before, const struct verdict *verdict, size_t side)
{
	const struct plan_end *end = &verdict->planned->ends[side];

	if (verdict->ends[side].port) {
		say_port(a, before, verdict->ends[side].port);
	} else {
		text_add(&a->out, before);
		plan_add_end(&a->out, end);
	}
	if (end->place)
		text_printf(&a->out, " (%s)", end->place);
}

/* "1/3" does not survive in a cell that is not formatted as text. */
static bool
looks_like_date(const char *port)
{
	int n[3];

	return ((spelled_as(port, "#/#/#", n) || spelled_as(port, "#.#.#", n)) &&
		n[2] > SPREADSHEET_EPOCH) ||
	       spelled_as(port, "#-#-#", n) ||
	       (strchr(port, '-') && strlen(port) <= strlen("01-Jan"));
}

static void
say_cause(struct advisor *a, enum match_result result, const struct plan_end *end)
{
	struct port_spelling spelling = spelling_read(end->device, end->port);
	struct text *out = &a->out;
	bool is_partial = fabric_may_lack_parts(a->check->matcher.fabric);

	text_add(out, end->device);
	if (result == NO_DEVICE)
		text_add(out, is_partial ? " is not in the file" : " is not on the fabric");
	else if (is_partial && result != AMBIGUOUS)
		text_printf(out, " is in the file, but not with \"%s\"", end->port);
	else if (result == NO_CHIP)
		text_printf(out, " shows no blade %d with such a port", spelling.blade);
	else if (result == NO_ADAPTER)
		text_printf(out, " shows no adapter %s",
			    *spelling.name ? spelling.name : end->port);
	else if (result == NO_PORT && looks_like_date(end->port))
		text_printf(out,
			    " has no port \"%s\", which a spreadsheet may have turned into a date",
			    end->port);
	else if (result == NO_PORT)
		text_printf(out, " has no port \"%s\"", end->port);
	else if (end->name_repeats)
		text_add(out, " cannot be matched by name, as the plan has one in rack after rack");
	else
		text_add(out, " cannot be matched, as several nodes fit that name and port");
}

static bool
on_one_switch(const struct advisor *a, const struct port *one, const struct port *other)
{
	return whole_name(a->check, one->node) == whole_name(a->check, other->node);
}

/* Two ports whose cables are to change places. The lower port comes first. */
struct swap {
	const struct port *first, *second;
};

static struct swap
swap_of(const struct port *one, const struct port *other)
{
	if (compare_ports(&one, &other) < 0)
		return (struct swap){ one, other };
	return (struct swap){ other, one };
}

static bool
is_in_one_device(const struct advisor *a, struct swap swap)
{
	const struct matcher *matcher = &a->check->matcher;

	return matcher_device(matcher, swap.first->node) ==
	       matcher_device(matcher, swap.second->node);
}

static unsigned
count_switch_ports(struct swap swap)
{
	unsigned count = 0;

	if (is_switch(swap.first->node))
		count++;
	if (is_switch(swap.second->node))
		count++;
	return count;
}

/*
 * A swap is easiest within one device, and then at switches. The order of the ports breaks a tie,
 * since both rows of the plan must name the same swap, or the technician would make it twice.
 */
static bool
is_easier(const struct advisor *a, struct swap one, struct swap other)
{
	if (is_in_one_device(a, one) != is_in_one_device(a, other))
		return is_in_one_device(a, one);
	if (count_switch_ports(one) != count_switch_ports(other))
		return count_switch_ports(one) > count_switch_ports(other);
	return compare_ports(&one.first, &other.first) < 0;
}

/* Returns false unless this cable is crossed with one other. A swap at either end mends both. */
static bool
say_swap(struct advisor *a, const struct verdict *verdict)
{
	const struct matcher *matcher = &a->check->matcher;
	const struct port *start = verdict->ends[0].port, *end = verdict->ends[1].port;
	const struct port *in_place_of_start = matcher_far_end(matcher, end);
	const struct port *in_place_of_end = matcher_far_end(matcher, start);

	if (!check_swap_partner(a->check, verdict))
		return false;

	struct swap at_start = swap_of(start, in_place_of_start);
	struct swap at_end = swap_of(end, in_place_of_end);
	struct swap swap = is_easier(a, at_start, at_end) ? at_start : at_end;
	const struct port *first = swap.first, *second = swap.second;

	if (on_one_switch(a, first, second)) {
		text_printf(&a->out, "swap the cables in %s ports ",
			    whole_name(a->check, first->node));
		add_number(&a->out, first);
		text_add(&a->out, " and ");
		add_number(&a->out, second);
		say_place(a, first);
	} else {
		say_port_and_place(a, "swap the cables in ", first);
		say_port_and_place(a, " and ", second);
	}
	return true;
}

static void
say_what_holds(struct advisor *a, const struct port *port)
{
	if (matcher_far_end(&a->check->matcher, port)) {
		say_port(a, "; ", port);
		say_port(a, " now holds ", matcher_far_end(&a->check->matcher, port));
	}
}

static void
say_wrong(struct advisor *a, const struct verdict *verdict)
{
	size_t side = other_side(verdict->kept);
	const struct port *wanted = verdict->ends[side].port;
	const struct port *taken = matcher_far_end(&a->check->matcher, verdict->found);

	if (say_swap(a, verdict))
		return;
	if (!wanted) {
		say_port_and_place(a, "", verdict->found);
		say_port(a, " leads to ", taken);
		say_planned_end(a, ": move that end to ", verdict, side);
		text_add(&a->out, ", or correct the plan");
		return;
	}
	say_port_and_place(a, "move the cable in ", taken);
	if (on_one_switch(a, taken, wanted)) {
		text_add(&a->out, " to port ");
		add_number(&a->out, wanted);
	} else {
		say_planned_end(a, " to ", verdict, side);
	}
	say_port_and_place(a, ": it comes from ", verdict->found);
	say_what_holds(a, wanted);
}

static void
say_missing(struct advisor *a, const struct verdict *verdict)
{
	const struct match *ends = verdict->ends;

	if (verdict->found) {
		say_port_and_place(a, "", verdict->found);
		say_port(a, " leads to ", matcher_far_end(&a->check->matcher, verdict->found));
		say_planned_end(a, ", which may or may not be ", verdict,
				other_side(verdict->kept));
		return;
	}
	say_planned_end(a, verdict->is_certain ? "connect " : "cannot tell whether ", verdict, 0);
	say_planned_end(a, verdict->is_certain ? " to " : " leads to ", verdict, 1);
	for (size_t side = 0; side < 2; side++) {
		const struct port *port = ends[side].port;
		const char *state = port ? port_state_name(port) : NULL;

		say_what_holds(a, port);
		if (port && !port->peer && port_is_up(port)) {
			text_printf(&a->out, "; %s", gap_phrase(port).text);
		} else if (state &&
			   port_field(port, PORT_INFO_PHYSICAL_STATE) == PHYSICAL_DISABLED) {
			say_port(a, "; ", port);
			text_add(&a->out, " is disabled");
		}
	}
}

/* Returns whether there was more to say than that it is right. */
static bool
say_right(struct advisor *a, const struct verdict *verdict)
{
	const struct shape *shape = a->check->matcher.shape;
	struct rate planned = verdict->planned->rate;

	say_planned_end(a, "", verdict, 0);
	say_planned_end(a, " to ", verdict, 1);
	if (!verdict->found) {
		text_add(&a->out, " has no link, as the plan's State allows");
		return false;
	}

	struct cable_end end = cable_end_of(shape, verdict->found);
	struct rate rate = cable_rate(shape, verdict->found);
	bool is_slow = (rate.lanes && rate.lanes < planned.lanes) ||
		       (rate.speed && rate.speed < planned.speed);

	if (!planned.lanes)
		planned.lanes = rate.lanes;
	if (!planned.speed)
		planned.speed = rate.speed;
	if (end.linked < end.plane_count)
		text_printf(&a->out, " has only %u of its %u planes", end.linked, end.plane_count);
	else if (is_slow)
		text_printf(&a->out, " runs at %s, and the plan says %s", format_rate(rate).text,
			    format_rate(planned).text);
	return is_slow || end.linked < end.plane_count;
}

static void
say_line(struct text *out, const struct planned_cable *cable, const struct planned_cable *from)
{
	text_printf(out, "line %u", cable->line);
	if (cable->file != from->file)
		text_printf(out, " of %s", cable->file);
}

const char *
advise_on_cable(struct plan_check *check, struct verdict *verdict)
{
	struct advisor a = { check, { 0 } };

	if (verdict->status == CABLE_UNPLANNED) {
		const struct port *near = verdict->found,
				  *far = matcher_far_end(&check->matcher, near);
		bool names_near = check_device(check, near->node);

		say_port_and_place(&a, "", names_near ? near : far);
		say_port_and_place(&a, " leads to ", names_near ? far : near);
		text_add(&a.out, verdict->is_fault ? ": remove the cable, or add it to the plan"
						   : ", which the plan does not name");
		return arena_take(&check->arena, &a.out);
	}
	if (verdict->status == CABLE_OK) {
		verdict->has_remark = say_right(&a, verdict);
		return arena_take(&check->arena, &a.out);
	}
	if (verdict->rival) {
		say_planned_end(&a, "correct the plan first: ", verdict, 0);
		say_planned_end(&a, " to ", verdict, 1);
		text_add(&a.out, " shares a port with ");
		say_line(&a.out, verdict->rival, verdict->planned);
	} else if (verdict->status == CABLE_WRONG) {
		say_wrong(&a, verdict);
	} else {
		say_missing(&a, verdict);
	}
	for (size_t side = 0; side < 2; side++) {
		if (verdict->ends[side].result != MATCHED) {
			text_add(&a.out, "; ");
			say_cause(&a, verdict->ends[side].result, &verdict->planned->ends[side]);
		}
	}
	return arena_take(&check->arena, &a.out);
}

/* The end of the cable at which the absent device is. */
static size_t
side_of(const struct absence *absence, const struct verdict *verdict)
{
	bool is_at_start = verdict->ends[0].result == absence->result &&
			   !strcasecmp(verdict->planned->ends[0].device, absence->end->device);

	return is_at_start ? 0 : 1;
}

/* The other devices that are not found, and have cables to this one. */
static void
say_those_behind(struct advisor *a, const struct absence *absence)
{
	struct text_map seen = { 0 };
	size_t count = 0;

	vec_each (cable, &absence->cables) {
		size_t side = other_side(side_of(absence, *cable));
		const char *name = (*cable)->planned->ends[side].device;

		if ((*cable)->ends[side].result != NO_DEVICE || name_get(&seen, name, SIZE_MAX))
			continue;
		name_put(&seen, name, SIZE_MAX, a);
		if (count < MOST_OTHERS_NAMED)
			text_printf(&a->out, "%s%s",
				    count ? ", " : "; also absent, at their other ends: ", name);
		count++;
	}
	if (count > MOST_OTHERS_NAMED)
		text_printf(&a->out, " and %s more", format_count(count - MOST_OTHERS_NAMED).text);
	text_map_free(&seen);
}

/* A device that has another name than in the plan shows as one that stands in its place. */
static void
say_stand_in(struct advisor *a, const struct absence *absence)
{
	const struct matcher *matcher = &a->check->matcher;
	const struct node *first = NULL;
	size_t plugged = 0;
	bool has_others = false;

	vec_each (cable, &absence->cables) {
		const struct port *far = matcher_far_end(matcher, (*cable)->found);

		if (!far)
			continue;
		if (!first)
			first = far->node;
		plugged++;
		if (matcher_device(matcher, far->node) != matcher_device(matcher, first))
			has_others = true;
	}
	if (!first)
		return;
	text_printf(&a->out, "; %s of them %s to ", format_count(plugged).text,
		    plugged == 1 ? "leads" : "lead");
	if (has_others)
		text_printf(&a->out, "%s and others", whole_name(a->check, first));
	else if (!is_switch(first) && first->host)
		text_add(&a->out, first->host);
	else
		text_add(&a->out, whole_name(a->check, first));
}

/* One cable is enough to bring the device in, and then its other rows show. */
static void
say_first_step(struct advisor *a, const struct absence *absence)
{
	vec_each (cable, &absence->cables) {
		size_t side = side_of(absence, *cable);
		const struct port *there = (*cable)->ends[other_side(side)].port;

		if (absence->result == NO_DEVICE && there && !port_is_up(there) &&
		    !(*cable)->rival) {
			say_port_and_place(a, "; check its power, and the cable from ", there);
			text_add(&a->out, " to ");
			plan_add_end(&a->out, &(*cable)->planned->ends[side]);
			return;
		}
	}
}

const char *
advise_on_absence(struct plan_check *check, const struct absence *absence)
{
	struct advisor a = { check, { 0 } };

	if (absence->cables.count == 1)
		return absence->cables.items[0]->message;
	say_cause(&a, absence->result, absence->end);
	if (absence->end->place && !absence->end->name_repeats)
		text_printf(&a.out, " (%s)", absence->end->place);
	text_printf(&a.out, ": %s cables", format_count(absence->cables.count).text);
	say_stand_in(&a, absence);
	say_those_behind(&a, absence);
	say_first_step(&a, absence);
	return arena_take(&check->arena, &a.out);
}

void
advise_on_contradiction(struct text *out, const struct contradiction *contradiction)
{
	const struct planned_cable *first = contradiction->first, *second = contradiction->second;

	text_add(out, "the plan uses ");
	plan_add_end(out, contradiction->end);
	if (first == second) {
		text_printf(out, " for both ends of the cable on line %u", first->line);
	} else if (first->file == second->file) {
		text_printf(out, " twice, on lines %u and %u", first->line, second->line);
	} else {
		text_printf(out, " twice, on line %u and on ", second->line);
		say_line(out, first, second);
	}
}
