#include "traffic/listed_mad.h"

enum { CHUNK_SIZE = 1024 };

struct mad_chunk {
	struct arena arena;
	struct listed_mad mads[CHUNK_SIZE];
};

struct found
listed_mad_found(const struct listed_mad *mad)
{
	struct found found = { .packet = mad->number, .at_us = mad->at_us, .has_time = true };

	if (mad->pasted)
		found = *mad->pasted;
	if (found.packet && mad->role == ROLE_REPLY)
		found.request_packet = mad->pair;
	found.bytes = mad->bytes;
	found.size = mad->size;
	found.skipped = mad->skipped;
	found.frame = mad->frame;
	found.earlier = mad->earlier;
	found.service_port = mad->service_port;
	found.segments = mad->segments;
	found.whole_in = mad->whole_in;
	found.round_trip_us = mad->round_trip_us;
	return found;
}

bool
listed_mad_has(const struct listed_mad *mad, size_t at, size_t size)
{
	const struct found *pasted = mad->pasted;

	if (at + size > mad->size || (pasted && pasted->bare))
		return false;
	return !pasted || !pasted->known || !memchr(pasted->known + at, 0, size);
}

bool
listed_mad_has_addresses(const struct listed_mad *mad)
{
	const struct frame *frame = &mad->frame;

	return frame_has(frame, LAYER_LRH) || frame_has(frame, LAYER_GRH) ||
	       frame_has(frame, LAYER_IP);
}

static struct found *
copy_pasted(const struct found *pasted, struct arena *arena)
{
	struct found *copy = arena_copy(arena, pasted, sizeof *pasted);
	const char **notes = arena_alloc(arena, pasted->note_count * sizeof *notes);

	for (size_t i = 0; i < pasted->note_count; i++)
		notes[i] = arena_string(arena, pasted->notes[i]);
	copy->notes = notes;
	if (pasted->known)
		copy->known = arena_copy(arena, pasted->known, pasted->size);
	if (pasted->logged_at)
		copy->logged_at = arena_string(arena, pasted->logged_at);
	return copy;
}

void
listed_mad_move_to(struct listed_mad *mad, struct arena *arena)
{
	if (mad->earlier)
		mad->earlier = arena_copy(arena, mad->earlier, SMP_DATA_SIZE);
	if (mad->skipped)
		mad->skipped = arena_copy(arena, mad->skipped, mad->frame.at);
	if (mad->pasted)
		mad->pasted = copy_pasted(mad->pasted, arena);
	mad->bytes = arena_copy(arena, mad->bytes, mad->size);
}

struct listed_mad *
mad_store_add(struct mad_store *store, const struct found *found)
{
	if (store->count - store->first == store->chunks.count * CHUNK_SIZE)
		vec_push(&store->chunks, xcalloc(1, sizeof(struct mad_chunk)));

	struct listed_mad *mad = mad_store_at(store, store->count++);

	*mad = (struct listed_mad){ .number = found->packet ? found->packet : store->count,
				    .at_us = found->at_us,
				    .round_trip_us = -1,
				    .bytes = found->bytes,
				    .skipped = found->skipped,
				    .pasted = found->packet && !found->local
						      ? NULL
						      : (struct found *)found,
				    .frame = found->frame,
				    .size = (uint32_t)found->size,
				    .has_time = found->has_time };
	mad->conversation = mad->number;
	listed_mad_move_to(mad, mad_store_arena(store));
	return mad;
}

struct listed_mad *
mad_store_at(const struct mad_store *store, size_t index)
{
	size_t held = index - store->first;

	return &store->chunks.items[held / CHUNK_SIZE]->mads[held % CHUNK_SIZE];
}

struct arena *
mad_store_arena(struct mad_store *store)
{
	return &(*vec_last(&store->chunks))->arena;
}

static void
free_chunk(struct mad_chunk *chunk)
{
	arena_free(&chunk->arena);
	free(chunk);
}

void
mad_store_drop(struct mad_store *store, size_t index)
{
	while (store->first + CHUNK_SIZE <= index) {
		free_chunk(store->chunks.items[0]);
		store->chunks.count--;
		memmove(store->chunks.items, store->chunks.items + 1,
			store->chunks.count * sizeof(struct mad_chunk *));
		store->first += CHUNK_SIZE;
	}
}

void
mad_store_free(struct mad_store *store)
{
	vec_each (chunk, &store->chunks)
		free_chunk(*chunk);
	vec_free(&store->chunks);
}

struct mad_link
mad_store_link_to_latest(const struct mad_store *store)
{
	return (struct mad_link){ store->count };
}

struct listed_mad *
mad_store_follow(const struct mad_store *store, struct mad_link link)
{
	if (!link.count || store->count - link.count >= PAIRING_WINDOW)
		return NULL;
	return mad_store_at(store, link.count - 1);
}
