/* Drawing the rows of the tree that are in view. */
#include <string.h>

#include "diagnose/hosts.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "ui/views/node_tree.h"

/* A row's words, before they are fitted into the width. */
struct words {
	struct text left, right;
	enum tone tone;
	const struct trouble *trouble;
};

static const struct trouble *
worse(const struct trouble *a, const struct trouble *b)
{
	return !a || (b && b->tone > a->tone) ? b : a;
}

static void
describe_group(const struct node_tree *tree, const struct tree_row *row, struct words *words)
{
	const struct node *leader = row->node;
	unsigned linked = 0, ports = 0, lost = 0, mute = 0;

	for (uint32_t i = row->first; i < row->first + row->members; i++) {
		const struct node *node = tree->members.items[i];

		each_port (port, node)
			linked += port->peer != NULL;
		ports += node->port_count;
		lost += node->lost;
		mute += node->mute;
		words->trouble = worse(words->trouble, trouble_at(tree->explorer, node));
	}
	text_printf(&words->left, "%s %s",
		    tree->open.items[leader->index] ? theme.glyphs.open : theme.glyphs.closed,
		    row->members > 1 ? leader->host : leader->brief_name);
	if (is_aggregation_node(leader) && node_main_port(leader)->peer) {
		text_truncate(&words->left, strcspn(words->left.data, " "));
		text_printf(&words->left, " %s's aggregation node",
			    node_main_port(leader)->peer->node->brief_name);
	}
	if (lost == row->members || mute) {
		text_add(&words->right, mute ? "mute" : "gone");
		words->tone = TONE_ERROR;
	} else if (ports > 1 || !linked) {
		text_printf(&words->right, "%u/%u", linked, ports);
	}
}

static void
describe_far_end(const struct port *port, const struct changes *changes, struct words *words)
{
	const char *was =
		port->last_peer ? port->last_peer->node->name : change_lost_peer(changes, port);
	const struct node *far = port->peer ? port->peer->node : NULL;

	if (far) {
		text_add(&words->left, far->brief_name);
		words->tone = is_aggregation_node(far) ? TONE_DIM : TONE_PLAIN;
	} else if (port->gap) {
		text_add(&words->left, gap_word(port));
		words->tone = port->gap == GAP_PROBING ? TONE_DIM : TONE_ERROR;
	} else if (was) {
		text_printf(&words->left, "%s, was %s", port->node->lost ? "unknown" : "down", was);
		words->tone = TONE_ERROR;
	} else {
		text_add(&words->left, !port->number ? "management port"
				       : port_state_name(port) && !port_is_up(port)
					       ? "down"
					       : "no cable seen");
		words->tone = TONE_DIM;
	}
}

/* Under a host, a port goes by its adapter: what follows the host's word in the name. */
static void
describe_port(const struct node_tree *tree, const struct port *port, struct words *words)
{
	const struct node *node = port->node;
	const char *adapter = is_switch(node) ? "" : adapter_word(node);

	if (*adapter && node->port_count > 1)
		text_printf(&words->left, "   %s/%u ", adapter, port->number);
	else if (*adapter)
		text_printf(&words->left, "   %s ", adapter);
	else
		text_printf(&words->left, "  %3u ", port->number);
	describe_far_end(port, session_changes(tree->explorer->session), words);
	words->trouble = trouble_at(tree->explorer, port);
}

static void
explain(struct node_tree *tree, const struct tree_row *row, const struct words *words)
{
	struct text *help = &tree->explorer->help;
	const struct port *port = row->port;

	const struct changes *changes = session_changes(tree->explorer->session);
	const struct change *change =
		port ? change_at_port(changes, port) : change_at_node(changes, row->node);

	if (words->trouble)
		text_printf(help, "! %s", words->trouble->message);
	else if (change)
		text_printf(help, "Since the baseline, %s.", change->message);
	else if (port && port->gap)
		text_add(help, gap_phrase(port).text);
	else if (port && port->peer)
		text_printf(help, "Enter follows the cable to %s.", port_phrase(port->peer).text);
	else if (port && port->last_peer)
		text_printf(help, "The cable led to %s.", port_phrase(port->last_peer).text);
}

static void
draw_row(struct node_tree *tree, size_t number, struct pen pen, bool focused)
{
	const struct tree_row *row = &tree->rows.items[number];
	bool selected = number == tree->cursor, barred = selected && focused;
	struct words words = { 0 };

	if (row->heading) {
		draw_printf(&pen, theme.tones[TONE_HEADING], " %s", row->heading);
		return;
	}
	if (row->port)
		describe_port(tree, row->port, &words);
	else
		describe_group(tree, row, &words);
	if (barred)
		explain(tree, row, &words);
	/* Such a row says so itself, and needs the room. */
	if (words.tone == TONE_ERROR)
		words.trouble = NULL;

	attr_t look = barred ? theme.selected : theme.tones[words.tone];
	int right = (int)words.right.length + (words.trouble ? 2 : 0);
	struct pen bar = pen;

	draw_repeat(&bar, barred ? look : A_NORMAL, " ", pen.end - pen.x);
	pen_take(&pen, 1);

	struct pen left = pen_take(&pen, pen.end - pen.x - right - 1);

	attr_t left_look = look | (selected && !focused ? theme.selected_elsewhere : 0);

	if (!row->port && is_switch(row->node))
		draw_both_ends(&left, left_look, words.left.data);
	else
		draw_text(&left, left_look, words.left.data);
	pen_take(&pen, 1);
	if (words.trouble)
		draw_text(&pen, barred ? look | A_BOLD : theme.tones[words.trouble->tone] | A_BOLD,
			  "! ");
	draw_text(&pen, barred || words.tone ? look : theme.tones[TONE_DIM],
		  text_string(&words.right));
	text_free(&words.left);
	text_free(&words.right);
}

void
node_tree_draw(struct node_tree *tree, struct box box, bool focused)
{
	tree->box = box;
	tree->top = scroll_to_show(tree->top, tree->cursor, tree->rows.count, box.height, 1);
	if (!tree->rows.count)
		draw_paragraph((struct box){ box.y, box.x + 1, box.height, box.width - 1 },
			       theme.tones[TONE_DIM],
			       tree->filter ? "No node matches." : "No node has answered yet.");
	for (int line = 0; line < box.height && tree->top + (size_t)line < tree->rows.count; line++)
		draw_row(tree, tree->top + (size_t)line, pen_in(box, line), focused);
}
