#include "ui/views/node_tree_draw.h"

#include <ctype.h>

#include "diagnose/hosts.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "shape/cables.h"
#include "ui/screen/name.h"
#include "ui/screen/trouble_count.h"
#include "ui/views/node_tree_rows.h"

/* A row's words, before they are fitted into the width. */
struct words {
	struct text lead;     /* the indent, the sign that opens it, a port's number */
	struct text name;     /* cut so as to keep what tells it from the other rows */
	struct text count;    /* on the right, where there is room */
	bool needs_count;     /* it is shown even so */
	bool count_is_faulty; /* so it is shown, in the tone of the trouble */
	enum tone tone;
	const struct trouble *trouble;
	struct trouble_count troubled; /* in a group */
};

static const struct trouble *
worse(const struct trouble *a, const struct trouble *b)
{
	return !a || (b && b->tone > a->tone) ? b : a;
}

static void
add_sign(const struct tree_row *row, struct words *words)
{
	text_printf(&words->lead, "%*s%s ", row->depth, "",
		    row->is_open ? theme.glyphs.open : theme.glyphs.closed);
}

/* A host, or a switch of several planes, counts once, by its worst finding. */
static struct trouble_count
count_troubled_members(const struct node_tree *tree, const struct tree_row *row)
{
	struct node *const *members = tree->members.items + row->first;
	const struct trouble *worst = NULL;
	struct trouble_count counts = { 0 };

	for (uint32_t i = 0; i < row->members; i++) {
		worst = worse(worst, troubles_at(&tree->explorer->troubles, members[i]));
		if (worst && (i + 1 == row->members ||
			      !node_tree_rows_share(tree, members[i], members[i + 1]))) {
			trouble_count_add(&counts, worst->tone);
			worst = NULL;
		}
	}
	return counts;
}

static void
describe_group(const struct node_tree *tree, const struct tree_row *row, struct words *words)
{
	static const char *const titles[] = { [GROUP_GONE] = "Switches gone",
					      [GROUP_HOSTS] = "Hosts",
					      [GROUP_UNNAMED] = "Unnamed adapters",
					      [GROUP_AGGREGATION] = "Aggregation nodes",
					      [GROUP_ROUTERS] = "Routers" };

	words->tone = TONE_HEADING;
	if (row->group.kind == GROUP_FABRIC) {
		text_add(&words->name,
			 session_scope(tree->explorer->session) ? "Scope" : "Whole fabric");
		return;
	}
	add_sign(row, words);
	if (row->group.kind == GROUP_POD)
		text_printf(&words->name, "Pod %u", row->group.pod);
	else if (row->group.kind == GROUP_TIER)
		text_add(&words->name, tier_word(row->group.tier, 2));
	else
		text_add(&words->name, titles[row->group.kind]);
	words->name.data[0] = (char)toupper(words->name.data[0]);
	words->troubled = count_troubled_members(tree, row);
	words->needs_count = !words->troubled.members;
	text_printf(&words->count, "%s%s", words->troubled.members ? "of " : "",
		    format_count(row->count).text);
}

static const char *
name_of_row(const struct node_tree *tree, const struct tree_row *row)
{
	if (row->members == 1)
		return row->node->brief_name;
	return is_switch(row->node) ? shape_switch_of(tree->shape, row->node)->name
				    : row->node->host;
}

static void
describe_node(const struct node_tree *tree, const struct tree_row *row, struct words *words)
{
	unsigned linked = 0, ports = 0;
	bool all_are_lost = true, mute = false;

	for (uint32_t i = row->first; i < row->first + row->members; i++) {
		const struct node *node = tree->members.items[i];

		each_port (port, node) {
			struct cable_end end = cable_end_of(tree->shape, port);

			if (is_fnm_port(tree->shape, port))
				continue;
			if (end.first == port)
				linked++;
			if (end.plane_count == 1 || end.planes[0] == port)
				ports++;
		}
		all_are_lost &= node->lost;
		mute |= node->mute;
		words->trouble =
			worse(words->trouble, troubles_at(&tree->explorer->troubles, node));
	}
	add_sign(row, words);
	if (is_aggregation_node(row->node) && node_main_port(row->node)->peer)
		text_printf(&words->name, "in %s",
			    node_main_port(row->node)->peer->node->brief_name);
	else
		text_add(&words->name, name_of_row(tree, row));

	const struct host *host = shape_host_of(tree->shape, row->node);

	/* A missing adapter is inferred from how many similar hosts have. */
	if (host && words->trouble && !tree->filter)
		ports = MAX(ports, host->family->usual_adapters);
	if (all_are_lost || mute) {
		text_add(&words->count, mute ? "mute" : "gone");
		words->tone = TONE_ERROR;
		words->needs_count = true;
	} else if (ports > 1 || !linked) {
		text_printf(&words->count, "%u/%u", linked, MAX(ports, linked));
		words->needs_count = words->count_is_faulty =
			host && words->trouble && linked < host->family->usual_adapters;
	}
}

static void
describe_far_end(const struct node_tree *tree, const struct tree_row *row, struct words *words)
{
	const struct port *port = row->port;
	const char *was =
		port->last_peer ? port->last_peer->node->brief_name
				: change_lost_peer(session_changes(tree->explorer->session), port);
	const struct node *far = port->peer ? port->peer->node : NULL;

	if (far) {
		bool is_inner = is_inner_link(tree->shape, port);
		bool of_box =
			row->kind == ROW_PORT && !is_inner && shape_plane_of(tree->shape, far);

		if (is_aggregation_node(far))
			text_add(&words->name, "aggregation node");
		else
			text_add(&words->name, of_box ? shape_switch_of(tree->shape, far)->name
						      : far->brief_name);
		words->tone = is_inner ? TONE_DIM : TONE_PLAIN;
	} else if (port->gap) {
		text_add(&words->lead, gap_word(port));
		words->tone = port->gap == GAP_PROBING ? TONE_DIM : TONE_ERROR;
	} else if (was) {
		text_printf(&words->lead, "%s, was ", port->node->lost ? "unknown" : "down");
		text_add(&words->name, was);
		words->tone = TONE_ERROR;
	} else {
		bool is_down = port_state_name(port) && !port_is_up(port);

		if (port->number)
			text_add(&words->lead, is_down ? "down" : "no cable seen");
		else
			text_add(&words->lead, "management port");
		words->tone = TONE_DIM;
	}
}

/* Under a host, a port goes by its adapter: what follows the host's word in the name. */
static void
describe_port(const struct node_tree *tree, const struct tree_row *row, struct words *words)
{
	const struct port *port = row->port;
	const char *adapter = is_switch(port->node) ? "" : adapter_word(port->node);
	struct cable_end end = cable_end_of(tree->shape, port);
	bool has_planes = row->kind == ROW_PORT && end.plane_count > 1;

	text_printf(&words->lead, "%*s", row->depth, "");
	words->trouble = troubles_at(&tree->explorer->troubles, port);
	if (has_planes)
		text_add(&words->lead, row->is_open ? theme.glyphs.open : theme.glyphs.closed);
	else
		text_add(&words->lead, " ");
	for (unsigned plane = 0; plane < end.plane_count; plane++) {
		if (row->kind == ROW_PLANE && end.planes[plane] == port)
			text_printf(&words->lead, "  pl%u ", plane + 1);
		if (has_planes && end.planes[plane])
			words->trouble =
				worse(words->trouble,
				      troubles_at(&tree->explorer->troubles, end.planes[plane]));
	}
	if (row->kind == ROW_PORT && !*adapter)
		text_printf(&words->lead, "%3u ", port->number);
	else if (row->kind == ROW_PORT && port->node->port_count > 1 && !has_planes)
		text_printf(&words->lead, " %s/%u ", adapter, port->number);
	else if (row->kind == ROW_PORT)
		text_printf(&words->lead, " %s ", adapter);
	describe_far_end(tree, row, words);
	if (has_planes && end.linked && end.linked < end.plane_count) {
		text_printf(&words->count, "%u/%u", end.linked, end.plane_count);
		words->needs_count = true;
		words->count_is_faulty = words->trouble;
	} else if (words->trouble && words->trouble->is_slow) {
		text_add(&words->count, format_rate(port_rate(port)).text);
		words->needs_count = words->count_is_faulty = true;
	}
}

static void
explain_group(const struct tree_row *row, const struct words *words, struct text *help)
{
	size_t troubled = words->troubled.members;

	if (row->group.kind == GROUP_UNNAMED)
		text_add(help, "Their descriptions are the factory's, so they name no host. ");
	else if (row->group.kind == GROUP_POD || (row->group.kind == GROUP_TIER && row->group.tier))
		text_add(help, "Inferred from the cables. ");
	if (troubled)
		text_printf(help, "%s of these %s %s a problem.", format_count(troubled).text,
			    format_count(row->count).text, troubled == 1 ? "has" : "have");
}

static void
explain(struct node_tree *tree, const struct tree_row *row, const struct words *words)
{
	struct text *help = &tree->explorer->help;
	const struct port *port = row->port;

	if (row->kind == ROW_GROUP) {
		explain_group(row, words, help);
		return;
	}

	const struct changes *changes = session_changes(tree->explorer->session);
	const struct change *change =
		port ? change_at_port(changes, port) : change_at_node(changes, row->node);

	if (words->trouble)
		text_printf(help, "%s %s", fault_mark(words->trouble->tone),
			    words->trouble->message);
	else if (change)
		text_printf(help, "Since the baseline, %s.", change->message);
	else if (port && port->gap)
		text_add(help, gap_phrase(port).text);
	else if (port && port->peer)
		text_printf(help, "Enter follows the cable to %s.", port_phrase(port->peer).text);
	else if (port && port->last_peer)
		text_printf(help, "The cable led to %s.", port_phrase(port->last_peer).text);
	else if (!port && strchr(text_string(&words->count), '/'))
		text_printf(help, "%s of its ports have a link.", words->count.data);
}

/* The rows in view. Those of one kind are each other's neighbours, and share their columns. */
struct rows_in_view {
	struct node_tree *tree;
	const struct tree_row *rows;
	struct words *words;
	size_t count;
};

static bool
are_neighbours(const struct tree_row *a, const struct tree_row *b)
{
	return a->kind == b->kind && a->kind != ROW_GROUP && a->group.kind == b->group.kind;
}

static int
left_columns(const struct words *words)
{
	return draw_width(text_string(&words->lead)) + draw_width(text_string(&words->name));
}

/* Names come before counts: if one name would be cut for them, its neighbours have none either. */
static bool
has_room_for_count(const struct rows_in_view *shown, size_t number, int width)
{
	const struct words *words = &shown->words[number];

	if (words->troubled.members)
		return left_columns(words) + trouble_count_width(words->troubled) +
			       (int)words->count.length <
		       width;
	for (size_t i = 0; !shown->words[number].needs_count && i < shown->count; i++) {
		const struct words *other = &shown->words[i];
		int needed =
			left_columns(other) + (int)other->count.length + (other->trouble ? 3 : 1);

		if (are_neighbours(&shown->rows[number], &shown->rows[i]) && needed > width)
			return false;
	}
	return shown->words[number].count.length;
}

static void
draw_left(const struct rows_in_view *shown, size_t number, struct pen pen, attr_t look)
{
	const char **names = xcalloc(shown->count, sizeof *names);
	size_t count = 0;

	for (size_t i = 0; i < shown->count; i++)
		if (are_neighbours(&shown->rows[number], &shown->rows[i]))
			names[count++] = text_string(&shown->words[i].name);
	draw_text(&pen, look & ~A_UNDERLINE, text_string(&shown->words[number].lead));
	if (count)
		name_draw(&pen, look, text_string(&shown->words[number].name), names, count);
	else
		draw_text(&pen, look, text_string(&shown->words[number].name));
	free(names);
}

static void
draw_row(const struct rows_in_view *shown, size_t number, struct pen pen, bool focused)
{
	const struct words *words = &shown->words[number];
	const struct tree_row *row = &shown->rows[number];
	bool selected = row == node_tree_selected_row(shown->tree),
	     is_highlighted = selected && focused;
	attr_t look = is_highlighted ? theme.selected : theme.tones[words->tone];
	struct text mark = { 0 };
	struct pen bar = pen;

	if (is_highlighted)
		explain(shown->tree, row, words);
	draw_repeat(&bar, is_highlighted ? look : A_NORMAL, " ", pen.end - pen.x);
	pen_take(&pen, 1);

	bool has_count = has_room_for_count(shown, number, pen.end - pen.x);

	/* A row in the tone of an error says so itself, and needs the room. */
	if (words->trouble && words->tone != TONE_ERROR)
		text_printf(&mark, "%s%s",
			    has_count || left_columns(words) + 2 <= pen.end - pen.x ? " " : "",
			    fault_mark(words->trouble->tone));

	int right = (int)mark.length + trouble_count_width(words->troubled) +
		    (has_count ? (int)words->count.length + 1 : 0);

	draw_left(shown, number, pen_take(&pen, pen.end - pen.x - right),
		  look | (selected && !focused ? theme.selected_elsewhere : 0));
	trouble_count_draw(&pen, words->troubled, is_highlighted ? look : A_NORMAL);
	if (mark.length)
		draw_text(&pen,
			  (is_highlighted ? look : theme.tones[words->trouble->tone]) | A_BOLD,
			  mark.data);
	if (!is_highlighted && words->tone != TONE_ERROR)
		look = theme.tones[words->count_is_faulty ? words->trouble->tone : TONE_DIM];
	if (has_count)
		draw_printf(&pen, look, " %s", words->count.data);
	text_free(&mark);
}

void
node_tree_draw(struct node_tree *tree, struct box box, bool focused)
{
	tree->box = box;
	tree->top = scroll_to_show(tree->top, tree->cursor, tree->rows.count, box.height, 1);
	if (!tree->members.count) {
		draw_paragraph((struct box){ box.y, box.x + 1, box.height, box.width - 1 },
			       theme.tones[TONE_DIM],
			       tree->filter || session_scope(tree->explorer->session)
				       ? "No node matches."
				       : "No node has answered yet.");
		return;
	}

	size_t count = MIN(tree->rows.count - tree->top, (size_t)box.height);
	struct rows_in_view shown = { tree, tree->rows.items + tree->top,
				      xcalloc(count + 1, sizeof *shown.words), count };

	for (size_t i = 0; i < count; i++) {
		if (shown.rows[i].kind == ROW_GROUP)
			describe_group(tree, &shown.rows[i], &shown.words[i]);
		else if (shown.rows[i].kind == ROW_NODE)
			describe_node(tree, &shown.rows[i], &shown.words[i]);
		else
			describe_port(tree, &shown.rows[i], &shown.words[i]);
	}
	for (size_t i = 0; i < count; i++)
		draw_row(&shown, i, pen_in(box, (int)i), focused);
	for (size_t i = 0; i < count; i++) {
		text_free(&shown.words[i].lead);
		text_free(&shown.words[i].name);
		text_free(&shown.words[i].count);
	}
	free(shown.words);
}
