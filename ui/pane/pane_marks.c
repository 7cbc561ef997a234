#include "ui/pane/pane_marks.h"

#include "ui/pane/pane_lines.h"

/* The maps serve as sets. `seen` has two keys for each line: its ID, and its ID with its text. */
static char present;

static uint64_t
key_of(const struct block *block, uint64_t id)
{
	return hash_bytes(block->number + 1, &id, sizeof id);
}

bool
pane_marks_has(const struct pane *pane, const struct block *block, uint64_t id)
{
	return map_get(&pane->changed, key_of(block, id));
}

/*
 * Fills `lines`. If there is a `before`, marks the lines that are new or differ, and returns how
 * many were there before.
 */
static size_t
record_lines(struct pane *pane, size_t most, struct map *lines, const struct map *before)
{
	struct text words = { 0 };
	size_t stayed = 0;

	vec_each (block, &pane->blocks) {
		if ((block->kind != BLOCK_ROWS && block->kind != BLOCK_ITEMS) ||
		    block->total > most)
			continue;
		for (size_t index = block->skipped; index < block->skipped + block->total;
		     index++) {
			text_clear(&words);
			pane_lines_text(pane, (struct line){ block, index }, " ", &words);
			if (block->kind == BLOCK_ROWS && pane->row.moves)
				break;

			uint64_t key =
				key_of(block, block->kind == BLOCK_ROWS ? pane->row.id : index);
			uint64_t key_with_text =
				hash_bytes(key, text_string(&words), words.length + 1);

			map_put(lines, key, &present);
			map_put(lines, key_with_text, &present);
			if (before && !map_get(before, key_with_text))
				map_put(&pane->changed, key, &present);
			if (before && map_get(before, key))
				stayed++;
		}
	}
	text_free(&words);
	return stayed;
}

void
pane_marks_remember(struct pane *pane, size_t most)
{
	vec_each (block, &pane->blocks)
		if (block->total > most)
			return;
	map_free(&pane->seen);
	record_lines(pane, most, &pane->seen, NULL);
	pane->remembers = true;
}

size_t
pane_marks_update(struct pane *pane)
{
	struct map lines = { 0 };

	map_free(&pane->changed);

	size_t stayed = record_lines(pane, SIZE_MAX, &lines, &pane->seen);
	size_t gone = pane->seen.count / 2 - MIN(stayed, pane->seen.count / 2);

	map_free(&pane->seen);
	pane->seen = lines;
	return pane->changed.count + gone;
}
