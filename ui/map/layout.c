#include "ui/map/layout.h"

#include "fabric/scope/scope.h"

enum {
	LABEL_WIDTH = 8,
	POD_GAP = 2,
	MOST_NAMED = 400, /* switches in a band; more never fit with their names */
	MOST_TAIL_WORDS = 4,
	LEAST_TAIL = 4,
	MOST_PODS_IN_WORDS = 12, /* "pod 3"; more go by their number alone */
};

const char *
name_tail(const char *name, unsigned words)
{
	const char *at = name + strlen(name);

	if (!words)
		return name;
	for (; words && at > name; words--) {
		while (at > name && strchr(" -_./:", at[-1]))
			at--;
		while (at > name && !strchr(" -_./:", at[-1]))
			at--;
	}
	return at - name > 2 ? at : name;
}

static bool
tails_differ(const switch_list *switches, unsigned words)
{
	struct map seen = { 0 };
	bool differ = true;

	vec_each (at, switches) {
		const char *tail = name_tail((*at)->name, words);

		differ &= strlen(tail) >= LEAST_TAIL && !map_get(&seen, hash_string(tail));
		map_put(&seen, hash_string(tail), *at);
	}
	map_free(&seen);
	return differ;
}

static void
measure_names(struct band *band)
{
	if (band->switches.count > MOST_NAMED) {
		band->name_width[0] = band->name_width[1] = INT16_MAX;
		return;
	}
	for (unsigned words = 1; words <= MOST_TAIL_WORDS && !band->tail_words; words++)
		if (tails_differ(&band->switches, words))
			band->tail_words = words;
	vec_each (at, &band->switches) {
		const char *tail = name_tail((*at)->name, band->tail_words);

		band->name_width[0] = MAX(band->name_width[0], text_columns((*at)->name));
		band->name_width[1] =
			MAX(band->name_width[1], text_columns(tail) + (tail != (*at)->name));
	}
}

static struct band
band_of(const char *label, const struct pod *pod, const switch_list *switches, struct map_part part,
	bool without_pod)
{
	struct band band = { label, pod, { 0 }, 0, { 0, 0 } };

	vec_each (at, switches)
		if (scope_has_node(part.scope, (*at)->node) && !(without_pod && (*at)->pod))
			vec_push(&band.switches, *at);
	measure_names(&band);
	return band;
}

static void
add_across(struct map_layout *layout, unsigned tier, const switch_list *switches,
	   struct map_part part, bool without_pod)
{
	static const char *const labels[MOST_TIERS + 1] = { "",	     "leaves", "spines",
							    "cores", "tier 4", "tier 5" };
	struct band band = band_of(labels[tier], NULL, switches, part, without_pod);

	if (band.switches.count)
		vec_push(&layout->bands, band);
}

static void
add_pod(struct map_layout *layout, const struct pod *pod, struct map_part part)
{
	struct band spines = band_of("spines", pod, &pod->spines, part, false);
	struct band leaves = band_of("leaves", pod, &pod->leaves, part, false);

	if (!spines.switches.count && !leaves.switches.count)
		return;
	vec_push(&layout->bands, spines);
	vec_push(&layout->bands, leaves);
	layout->pod_count++;
}

void
layout_choose(struct map_layout *layout, const struct shape *shape, struct map_part part)
{
	bool by_pod = shape->pods.count > 1 && !part.pod && !part.of_one_tier;

	layout_free(layout);
	if (part.is_flat) {
		add_across(layout, NO_TIER, &shape->switches, part, false);
		return;
	}
	layout->shows_hosts = !part.of_one_tier || part.tier <= TIER_LEAF;
	for (unsigned down = 0; down <= shape->tier_count; down++) {
		/* Those without a tier go first, where they cannot be taken for leaves. */
		unsigned tier = down ? shape->tier_count + 1 - down : NO_TIER;
		const switch_list *switches = &shape->tiers[tier];

		if (part.of_one_tier && tier != part.tier)
			continue;
		if (part.pod && tier != TIER_LEAF && tier != TIER_SPINE)
			continue;
		if (part.pod)
			switches = tier == TIER_LEAF ? &part.pod->leaves : &part.pod->spines;
		add_across(layout, tier, switches, part, shape->pods.count > 1 && !part.pod);
	}
	for (size_t i = 0; by_pod && i < shape->pods.count; i++)
		add_pod(layout, shape->pods.items[i], part);
	layout->has_pod_words = layout->pod_count <= MOST_PODS_IN_WORDS;
}

int
layout_cell_width(const struct map_layout *layout, const struct band *band)
{
	/* A mark, a space and the name; or a mark and the name's tail. Then a gap. */
	if (layout->style == CELLS_NAMED)
		return band->name_width[0] + 4;
	if (layout->style == CELLS_TAILS)
		return band->name_width[1] + 2;
	return layout->style == CELLS_SPACED ? 2 : 1;
}

/* One try at a layout. It leaves cells and captions only if `is_final`. */
struct plan {
	struct map_layout *layout;
	int width;
	int lines; /* that the larger tier of a pod may take */
	int gap;   /* blank lines between tiers */
	bool is_final;
	int y;
};

static int
divide_up(size_t count, size_t by)
{
	return (int)((count + by - 1) / by);
}

static void
add_caption(struct plan *plan, struct caption caption)
{
	caption.y = plan->y;
	if (plan->is_final)
		vec_push(&plan->layout->captions, caption);
}

/* Returns the lines that it takes. */
static int
place_band(struct plan *plan, const struct band *band, int x, int width)
{
	struct map_layout *layout = plan->layout;
	int step = layout_cell_width(layout, band);
	int cells = divide_up(band->switches.count, layout->fold);
	/* The last cell of a line needs no gap after it. */
	int across = MAX((width + (step > 1)) / step, 1);

	if (step > width + 1)
		return layout->style == CELLS_TIGHT ? cells : INT16_MAX;

	int lines = divide_up((size_t)cells, (size_t)across);

	across = lines ? divide_up((size_t)cells, (size_t)lines) : 1;
	for (int i = 0; plan->is_final && i < cells; i++) {
		size_t first = (size_t)i * layout->fold;

		vec_push(&layout->cells,
			 (struct map_cell){ band, first,
					    MIN(layout->fold, band->switches.count - first),
					    plan->y + i / across, x + i % across * step });
	}
	return lines;
}

static int
pod_width(const struct plan *plan, const struct band *tiers)
{
	const struct map_layout *layout = plan->layout;
	int width = layout->has_pod_words ? (int)strlen("pod 1") : 2;

	if (tiers->pod->number >= (layout->has_pod_words ? 10 : 100))
		width++;
	for (const struct band *band = tiers; band < tiers + 2; band++) {
		int step = layout_cell_width(layout, band);
		int cells = divide_up(band->switches.count, layout->fold);

		width = MAX(width,
			    divide_up((size_t)cells, (size_t)plan->lines) * step - (step > 1));
	}
	return MIN(width, plan->width - LABEL_WIDTH);
}

/* Places as many pods as fit side by side, and returns the first band that is left. */
static const struct band *
place_shelf(struct plan *plan, const struct band *first, const struct band *end)
{
	int gap = plan->layout->has_pod_words ? POD_GAP : 1;
	int used = LABEL_WIDTH + pod_width(plan, first);
	const struct band *last = first + 2;

	for (; last < end && used + gap + pod_width(plan, last) <= plan->width; last += 2)
		used += gap + pod_width(plan, last);
	gap += MIN(MAX(plan->width - used, 0) / (int)((last - first) / 2), 4);

	/* Its lines are the pods' names, their spines, their leaves and their hosts. */
	for (int row = 0; row < 4; row++) {
		int x = LABEL_WIDTH, lines = 1;

		if (row)
			add_caption(plan,
				    (struct caption){ CAPTION_TIER,
						      row < 3 ? first[row - 1].label : "hosts",
						      .width = LABEL_WIDTH });
		for (const struct band *pod = first; pod < last; pod += 2) {
			int width = pod_width(plan, pod);
			int room = MIN(width + gap - 1, plan->width - x);
			int taken = 1;

			if (row == 1 || row == 2)
				taken = place_band(plan, pod + row - 1, x, width);
			else
				add_caption(plan,
					    (struct caption){ row ? CAPTION_HOSTS : CAPTION_POD,
							      NULL, pod->pod, 0, x, room });
			lines = MAX(lines, taken);
			x += width + gap;
		}
		plan->y += lines + (row ? plan->gap : 0);
	}
	return last;
}

static int
try_plan(struct plan plan)
{
	struct map_layout *layout = plan.layout;
	const struct band *band = layout->bands.items, *end = band + layout->bands.count;
	int margin = band < end && !*band->label && layout->bands.count == 1 ? 0 : LABEL_WIDTH;

	for (; band < end && !band->pod; band++) {
		add_caption(&plan, (struct caption){ CAPTION_TIER, band->label, .width = margin });
		plan.y += place_band(&plan, band, margin, plan.width - margin) + plan.gap;
	}
	while (band < end)
		band = place_shelf(&plan, band, end);
	if (layout->pod_count || !layout->shows_hosts)
		return plan.y - plan.gap;
	add_caption(&plan, (struct caption){ CAPTION_TIER, "hosts", .width = LABEL_WIDTH });
	add_caption(&plan, (struct caption){ CAPTION_HOSTS, .x = LABEL_WIDTH,
					     .width = plan.width - LABEL_WIDTH });
	return plan.y + 1;
}

/* The lowest plan in the layout's present style. */
static struct plan
lowest_plan(struct map_layout *layout, int width, int most_lines)
{
	struct plan best = { layout, width, 1, 0, false, 0 };

	layout->height = try_plan(best);
	for (int lines = 2; layout->pod_count && lines <= most_lines; lines++) {
		struct plan plan = { layout, width, lines, 0, false, 0 };
		int height = try_plan(plan);

		if (height < layout->height) {
			layout->height = height;
			best = plan;
		}
	}
	return best;
}

void
layout_fit(struct map_layout *layout, int width, int height)
{
	static const size_t folds[] = { 2, 3, 4, 5, 8, 10, 16, 20, 32, 64 };
	struct plan plan;

	layout->cells.count = layout->captions.count = 0;
	layout->height = 0;
	if (!layout->bands.count)
		return;
	width = MAX(width, LABEL_WIDTH + 2);
	for (size_t try = 0; try <= CELLS_TIGHT + COUNT(folds); try++) {
		layout->style = (enum cell_style)MIN(try, CELLS_TIGHT);
		layout->fold = try > CELLS_TIGHT ? folds[try - CELLS_TIGHT - 1] : 1;
		plan = lowest_plan(layout, width, height);
		if (layout->height <= height)
			break;
	}
	plan.gap = 1;
	if (try_plan(plan) > height * 3 / 4)
		plan.gap = 0;
	plan.is_final = true;
	layout->height = try_plan(plan);
}

void
layout_free(struct map_layout *layout)
{
	vec_each (band, &layout->bands)
		vec_free(&band->switches);
	vec_free(&layout->bands);
	vec_free(&layout->cells);
	vec_free(&layout->captions);
	*layout = (struct map_layout){ 0 };
}
