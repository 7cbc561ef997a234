#include "store/import/opensm/entries.h"

/* Two keys may share a mark. A repeat is then told again, and memory stays level. */
enum { MARKS = 1 << 14 };

struct entry_mark {
	uint64_t key;
	uint32_t place; /* in its ring */
	bool is_noisy;
};

struct entry *
entries_add(struct entries *entries, const struct entry *entry)
{
	bool is_noisy = entry->kind >= ENTRY_FIRST_NOISY;
	struct entry_ring *ring = is_noisy ? &entries->noisy : &entries->quiet;
	uint32_t place = (uint32_t)(ring->total++ % ENTRIES_KEPT);

	if (!entries->latest)
		entries->latest = xcalloc(MARKS, sizeof *entries->latest);
	if (place == ring->list.count)
		vec_push(&ring->list, *entry);
	else
		ring->list.items[place] = *entry;
	ring->list.items[place].serial = ++entries->serial;
	if (entry->key)
		entries->latest[entry->key % MARKS] =
			(struct entry_mark){ entry->key, place, is_noisy };
	return &ring->list.items[place];
}

struct entry *
entries_find(struct entries *entries, uint64_t key)
{
	if (!entries->latest)
		return NULL;

	struct entry_mark mark = entries->latest[key % MARKS];
	struct entry_ring *ring = mark.is_noisy ? &entries->noisy : &entries->quiet;

	if (mark.key != key || mark.place >= ring->list.count ||
	    ring->list.items[mark.place].key != key)
		return NULL;
	return &ring->list.items[mark.place];
}

const struct entry *
entry_ring_at(const struct entry_ring *ring, size_t index)
{
	return &ring->list.items[(ring->total + index) % ring->list.count];
}

void
entries_free(struct entries *entries)
{
	vec_free(&entries->quiet.list);
	vec_free(&entries->noisy.list);
	free(entries->latest);
}
