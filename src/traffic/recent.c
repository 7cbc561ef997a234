#include "traffic/recent.h"

void *
recent_get(const struct recent *recent, const void *key, size_t key_size)
{
	void *value = text_map_get(&recent->newer, key, key_size);

	return value ? value : text_map_get(&recent->older, key, key_size);
}

void *
recent_put(struct recent *recent, const void *key, size_t key_size)
{
	void *value = text_map_get(&recent->newer, key, key_size);

	if (value)
		return value;

	const void *old = text_map_get(&recent->older, key, key_size);

	value = arena_alloc(&recent->newer.arena, recent->value_size);
	if (old)
		memcpy(value, old, recent->value_size);
	text_map_put(&recent->newer, key, key_size, value);
	if (recent->newer.by_id.count >= recent->generation_size) {
		text_map_free(&recent->older);
		recent->older = recent->newer;
		recent->newer = (struct text_map){ 0 };
	}
	return value;
}

void
recent_free(struct recent *recent)
{
	text_map_free(&recent->newer);
	text_map_free(&recent->older);
}
