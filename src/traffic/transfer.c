#include "traffic/transfer.h"

#include "mad/bits.h"

/* PayloadLength counts from here, so it includes the class's own header. */
enum { RMPP_PAYLOAD_AT = 36 };

struct segment_key {
	uint64_t transfer, number;
};

struct recent
transfer_new_segments(void)
{
	return (struct recent){ sizeof(struct segment_key), sizeof(struct mad_link),
				.capacity = PAIRING_WINDOW };
}

enum rmpp_part
transfer_part_of(const struct listed_mad *mad)
{
	const uint8_t *bytes = mad->bytes;

	if (!listed_mad_has(mad, 0, RMPP_PAYLOAD_AT) || !class_of_mad(bytes, mad->size)->has_rmpp ||
	    !(bits_get(bytes, RMPP_FLAGS) & RMPP_ACTIVE))
		return RMPP_NOT_USED;
	if (bits_get(bytes, RMPP_TYPE) > RMPP_DATA)
		return RMPP_CONTROL;
	return bits_get(bytes, RMPP_SEGMENT) > 1 ? RMPP_LATER_SEGMENT : RMPP_FIRST_SEGMENT;
}

static struct listed_mad *
find_segment(const struct transfer *transfer, const struct recent *segments,
	     const struct mad_store *store, uint32_t number)
{
	struct segment_key key = { transfer->id, number };
	const struct mad_link *link = recent_get(segments, &key, sizeof key);

	return link ? mad_store_follow(store, *link) : NULL;
}

/* How many of the last segment's bytes are used, with its headers. */
static size_t
size_of_last(const struct listed_mad *segment, size_t data_at)
{
	size_t size = RMPP_PAYLOAD_AT + bits_get(segment->bytes, RMPP_LENGTH);

	/* A sender may leave the length unsaid. */
	return size < data_at ? MAD_SIZE : MIN(size, MAD_SIZE);
}

static void
put_together(struct transfer *transfer, const struct recent *segments, struct mad_store *store)
{
	struct listed_mad *mad = mad_store_at(store, store->count - 1);
	size_t data_at = class_of_mad(mad->bytes, mad->size)->data_at;
	struct text whole = { 0 };

	for (uint32_t number = 1; number <= transfer->last; number++)
		if (!find_segment(transfer, segments, store, number))
			return;
	text_add_bytes(&whole, mad->bytes, data_at);
	for (uint32_t number = 1; number <= transfer->last; number++) {
		struct listed_mad *segment = find_segment(transfer, segments, store, number);
		size_t size = number == transfer->last ? size_of_last(segment, data_at) : MAD_SIZE;

		text_add_bytes(&whole, segment->bytes + data_at, size - data_at);
		for (; segment; segment = mad_store_follow(store, segment->copy_before))
			segment->whole_in = mad->number;
	}
	transfer->whole_in = mad->number;
	mad->whole_in = 0;
	mad->segments = transfer->last;
	if (mad->pasted)
		mad->pasted->known = NULL;
	mad->bytes = arena_copy(mad_store_arena(store), whole.data, whole.length);
	mad->size = (uint32_t)whole.length;
	text_free(&whole);
}

/* Linux hands a program the whole transfer at once, and Omni-Path's segments vary in size. */
static bool
is_sound_segment(const struct listed_mad *mad)
{
	return mad->size == MAD_SIZE && mad->bytes[0] == BASE_INFINIBAND &&
	       listed_mad_has(mad, 0, MAD_SIZE) && bits_get(mad->bytes, RMPP_SEGMENT);
}

void
transfer_add(struct transfer *transfer, struct recent *segments, struct mad_store *store)
{
	struct listed_mad *mad = mad_store_at(store, store->count - 1);

	if (!is_sound_segment(mad))
		return;

	uint32_t number = (uint32_t)bits_get(mad->bytes, RMPP_SEGMENT);
	bool is_last = bits_get(mad->bytes, RMPP_FLAGS) & RMPP_LAST;

	if (number == 1 && is_last)
		return;
	/* A segment that is sent again, since its acknowledgement was lost. */
	if (transfer->whole_in) {
		mad->whole_in = transfer->whole_in;
		return;
	}
	if (!transfer->id)
		transfer->id = mad->number;

	struct segment_key key = { transfer->id, number };
	const struct mad_link *copy = recent_get(segments, &key, sizeof key);

	if (copy)
		mad->copy_before = *copy;
	*(struct mad_link *)recent_put(segments, &key, sizeof key) =
		mad_store_link_to_latest(store);
	if (mad->copy_before.count)
		return;
	transfer->received++;
	if (is_last && !transfer->last)
		transfer->last = number;
	if (transfer->received == transfer->last)
		put_together(transfer, segments, store);
}
