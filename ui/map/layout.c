#include "ui/map/layout.h"

#include <stdio.h>

#include "base/text_map.h"
#include "fabric/scope/scope.h"

enum {

	POD_GAP = 2,
	MOST_EXTRA_GAP = 4, /* between pods, where there is room to spare */
	BANDS_A_POD = 2,    /* its spines and its leaves */
	MOST_NAMED = 400,   /* switches in a band; more never fit with their names */
	MOST_TAIL_WORDS = 4,
	LEAST_TAIL = 4,
	MOST_PODS_IN_WORDS = 12, /* "pod 3"; more go by their number alone */
};

/* How many switches share a cell, when one each does not fit. */
static const size_t folds[] = { 2, 3, 4, 5, 8, 10, 16, 20, 32, 64 };

const char *
layout_name_tail(const char *name, unsigned words)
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
	struct text_map seen = { 0 };
	bool differ = true;

	vec_each (at, switches) {
		const char *tail = layout_name_tail((*at)->name, words);

		differ &= strlen(tail) >= LEAST_TAIL && !text_map_get(&seen, tail, strlen(tail));
		text_map_put(&seen, tail, strlen(tail), *at);
	}
	text_map_free(&seen);
	return differ;
}

static void
measure_names(struct band *band)
{
	if (band->switches.count > MOST_NAMED) {
		band->name_width = band->tail_width = INT16_MAX;
		return;
	}
	for (unsigned words = 1; words <= MOST_TAIL_WORDS && !band->tail_words; words++)
		if (tails_differ(&band->switches, words))
			band->tail_words = words;
	vec_each (at, &band->switches) {
		const char *tail = layout_name_tail((*at)->name, band->tail_words);
		int ellipsis = tail == (*at)->name ? 0 : 1;

		band->name_width = MAX(band->name_width, draw_width((*at)->name));
		band->tail_width = MAX(band->tail_width, draw_width(tail) + ellipsis);
	}
}

static struct band
band_of(unsigned tier, const struct pod *pod, const switch_list *switches, struct map_part part,
	bool without_pod)
{
	struct band band = { .tier = tier, .pod = pod };

	if (tier > TIER_CORE)
		snprintf(band.label, sizeof band.label, "tier %u", tier);
	else if (tier)
		snprintf(band.label, sizeof band.label, "%s", tier_word(tier, 2));
	vec_each (at, switches)
		if (scope_has_node(part.scope, (*at)->node) && !(without_pod && (*at)->pod))
			vec_push(&band.switches, *at);
	measure_names(&band);
	return band;
}

/* Gives each rail a band of its own, if rails have several leaves. The band keeps the others. */
static void
split_rails(struct map_layout *layout)
{
	struct band all = *vec_last(&layout->bands), rails[MOST_RAILS];
	size_t counts[MOST_RAILS] = { 0 }, used = 0, on_rails = 0, leaves = layout->bands.count - 1;

	vec_each (at, &all.switches) {
		if (!(*at)->rail)
			continue;
		if (!counts[(*at)->rail->number - 1])
			used++;
		counts[(*at)->rail->number - 1]++;
		on_rails++;
	}
	if (used < 2 || on_rails <= 2 * used)
		return;
	all.switches = (switch_list){ 0 };
	all.is_rail = true;
	for (unsigned rail = 0; rail < MOST_RAILS; rail++) {
		rails[rail] = all;
		snprintf(rails[rail].label, sizeof rails[rail].label, " rail %u", rail + 1);
	}
	vec_each (at, &layout->bands.items[leaves].switches)
		if ((*at)->rail)
			vec_push(&rails[(*at)->rail->number - 1].switches, *at);
	vec_keep(at, &layout->bands.items[leaves].switches, !(*at)->rail);
	for (unsigned rail = 0; rail < MOST_RAILS; rail++)
		if (counts[rail])
			vec_push(&layout->bands, rails[rail]);
}

static void
add_across(struct map_layout *layout, unsigned tier, const switch_list *switches,
	   struct map_part part, bool without_pod)
{
	struct band band = band_of(tier, NULL, switches, part, without_pod);

	if (!band.switches.count)
		return;
	vec_push(&layout->bands, band);
	if (tier == TIER_LEAF)
		split_rails(layout);
}

static void
add_pod(struct map_layout *layout, const struct pod *pod, struct map_part part)
{
	struct band spines = band_of(TIER_SPINE, pod, &pod->spines, part, false);
	struct band leaves = band_of(TIER_LEAF, pod, &pod->leaves, part, false);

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
layout_cell_width(const struct band *band)
{
	/* A mark, a space and the name; or a mark and the name's tail. Then a gap. */
	if (band->style == CELLS_NAMED)
		return band->name_width + 4;
	if (band->style == CELLS_TAILS)
		return band->tail_width + 2;
	return band->style == CELLS_SPACED ? 2 : 1;
}

static int
gap_after_cell(const struct band *band)
{
	return band->style == CELLS_TIGHT ? 0 : 1;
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
	int step = layout_cell_width(band);
	int cells = divide_up(band->switches.count, layout->fold);
	/* The last cell of a line needs no gap after it. */
	int across = MAX((width + gap_after_cell(band)) / step, 1);

	if (step > width + 1)
		return band->style == CELLS_TIGHT ? cells : INT16_MAX;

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
	for (const struct band *band = tiers; band < tiers + BANDS_A_POD; band++) {
		int step = layout_cell_width(band);
		int cells = divide_up(band->switches.count, layout->fold);

		width = MAX(width, divide_up((size_t)cells, (size_t)plan->lines) * step -
					   gap_after_cell(band));
	}
	return MIN(width, plan->width - LABEL_WIDTH);
}

/* A scope can leave out every spine. */
static bool
shelf_has_spines(const struct band *first, const struct band *last)
{
	for (const struct band *spines = first; spines < last; spines += BANDS_A_POD)
		if (spines->switches.count)
			return true;
	return false;
}

/* Pods that stand side by side. */
struct shelf {
	const struct band *first, *end;
	int gap;
};

static void
place_pod_captions(struct plan *plan, struct shelf shelf, enum caption_kind kind)
{
	int x = LABEL_WIDTH;

	for (const struct band *pod = shelf.first; pod < shelf.end; pod += BANDS_A_POD) {
		int width = pod_width(plan, pod) + shelf.gap;

		add_caption(plan, (struct caption){ kind, .pod = pod->pod, .x = x,
						    .width = MIN(width - 1, plan->width - x) });
		x += width;
	}
	plan->y++;
}

/* `band` counts within each pod: 0 for its spines, and 1 for its leaves. */
static void
place_pod_tier(struct plan *plan, struct shelf shelf, size_t band)
{
	int x = LABEL_WIDTH, lines = 1;

	add_caption(plan, (struct caption){ CAPTION_TIER, shelf.first[band].label,
					    .width = LABEL_WIDTH });
	for (const struct band *pod = shelf.first; pod < shelf.end; pod += BANDS_A_POD) {
		int width = pod_width(plan, pod), taken = place_band(plan, &pod[band], x, width);

		lines = MAX(lines, taken);
		x += width + shelf.gap;
	}
	plan->y += lines + plan->gap;
}

/* Places as many pods as fit side by side, and returns the first band that is left. */
static const struct band *
place_shelf(struct plan *plan, const struct band *first, const struct band *end)
{
	int gap = plan->layout->has_pod_words ? POD_GAP : 1;
	int used = LABEL_WIDTH + pod_width(plan, first);
	const struct band *last = first + BANDS_A_POD;

	for (; last < end && used + gap + pod_width(plan, last) <= plan->width; last += BANDS_A_POD)
		used += gap + pod_width(plan, last);
	gap += MIN(MAX(plan->width - used, 0) / (int)((last - first) / BANDS_A_POD),
		   MOST_EXTRA_GAP);

	struct shelf shelf = { first, last, gap };

	place_pod_captions(plan, shelf, CAPTION_POD);
	if (shelf_has_spines(first, last))
		place_pod_tier(plan, shelf, 0);
	place_pod_tier(plan, shelf, 1);
	if (plan->layout->has_pod_words) {
		add_caption(plan, (struct caption){ CAPTION_TIER, "hosts", .width = LABEL_WIDTH });
		place_pod_captions(plan, shelf, CAPTION_HOSTS);
		plan->y += plan->gap;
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

		int lines = place_band(&plan, band, margin, plan.width - margin);

		plan.y += MAX(lines, 1);
		if (band + 1 == end || !band[1].is_rail)
			plan.y += plan.gap;
	}
	while (band < end)
		band = place_shelf(&plan, band, end);
	if ((layout->pod_count && layout->has_pod_words) || !layout->shows_hosts)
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

static void
set_style(struct map_layout *layout, unsigned tier, enum cell_style style)
{
	vec_each (band, &layout->bands)
		if (band->tier == tier && !band->pod)
			band->style = style;
}

/* A tier of few switches may have names, though the others have no room for theirs. */
static void
name_small_tiers(struct plan plan, enum cell_style usual, int height)
{
	for (unsigned tier = TIER_LEAF; tier <= MOST_TIERS; tier++) {
		for (enum cell_style style = CELLS_NAMED; style <= CELLS_TAILS; style++) {
			set_style(plan.layout, tier, MIN(style, usual));
			if (try_plan(plan) <= height)
				break;
			set_style(plan.layout, tier, usual);
		}
	}
}

/* From the roomiest: the styles, and then more and more switches in a cell. */
static struct plan
plan_of_rank(struct map_layout *layout, size_t rank, int width, int height)
{
	vec_each (band, &layout->bands)
		band->style = (enum cell_style)MIN(rank, CELLS_TIGHT);
	layout->fold = rank > CELLS_TIGHT ? folds[rank - CELLS_TIGHT - 1] : 1;
	return lowest_plan(layout, MAX(width, LABEL_WIDTH + 2), height);
}

void
layout_fit(struct map_layout *layout, int width, int height)
{
	size_t best = 0;
	int least = INT32_MAX;

	layout->cells.count = layout->captions.count = 0;
	layout->height = 0;
	if (!layout->bands.count)
		return;
	for (size_t rank = 0; rank <= CELLS_TIGHT + COUNT(folds) && least > height; rank++) {
		plan_of_rank(layout, rank, width, height);
		if (layout->height < least) {
			least = layout->height;
			best = rank;
		}
	}

	struct plan plan = plan_of_rank(layout, best, width, height);

	if (best <= CELLS_SPACED && !layout->pod_count)
		name_small_tiers(plan, (enum cell_style)best, height * 2 / 3);
	/* Blank lines between the tiers, if a quarter of the height still stays free. */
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
