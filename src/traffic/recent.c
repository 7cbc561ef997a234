#include "traffic/recent.h"

#include "base/text_map.h"

/* With so many, a search for a new key seldom touches an entry, which is far off in memory. */
enum { BUCKETS_AN_ENTRY = 8 };
enum { FIRST_BUCKETS = 2048, GROWTH = 4 };

struct entry {
	uint32_t before; /* the serial number of the one that it replaced in its bucket */
	uint32_t key_size;
	uint64_t value_and_key[];
};

static uint32_t *
bucket_of(const struct recent *recent, const void *key, size_t key_size)
{
	const uint8_t *bytes = key;
	uint64_t hash = text_map_hash(bytes + 1, key_size - 1) + bytes[0];

	return &recent->buckets[hash & (recent->bucket_count - 1)];
}

static struct entry *
entry_at(const struct recent *recent, uint32_t serial)
{
	return (void *)(recent->entries +
			((serial - 1) & (recent->capacity - 1)) * recent->entry_size);
}

static char *
key_in(const struct recent *recent, struct entry *entry)
{
	return (char *)entry->value_and_key + recent->value_size;
}

void *
recent_get(const struct recent *recent, const void *key, size_t key_size)
{
	if (!recent->count)
		return NULL;

	uint32_t serial = *bucket_of(recent, key, key_size), least_age = 0;

	for (;;) {
		uint32_t age = (uint32_t)recent->count - serial;

		/* Serial numbers wrap, so only rising ages make sure that the chain ends. */
		if (age < least_age || age >= MIN(recent->count, recent->capacity))
			return NULL;

		struct entry *entry = entry_at(recent, serial);

		if (entry->key_size == key_size && !memcmp(key_in(recent, entry), key, key_size))
			return entry->value_and_key;
		serial = entry->before;
		least_age = age + 1;
	}
}

static void
allocate(struct recent *recent)
{
	size_t words = (recent->value_size + recent->most_key_size + 7) / sizeof(uint64_t);

	recent->entry_size = sizeof(struct entry) + words * sizeof(uint64_t);
	recent->entries = xcalloc(recent->capacity, recent->entry_size);
}

static void
link_entry(struct recent *recent, uint32_t serial)
{
	struct entry *entry = entry_at(recent, serial);
	uint32_t *bucket = bucket_of(recent, key_in(recent, entry), entry->key_size);

	entry->before = *bucket;
	*bucket = serial;
}

/* Buckets are touched at random, so the full number would be costly for a short capture. */
static void
grow_buckets(struct recent *recent)
{
	size_t count = MIN(MAX(recent->bucket_count * GROWTH, FIRST_BUCKETS),
			   BUCKETS_AN_ENTRY * recent->capacity);

	recent->buckets = memset(xrealloc(recent->buckets, count * sizeof *recent->buckets), 0,
				 count * sizeof *recent->buckets);
	recent->bucket_count = count;
	for (uint32_t serial = 1; serial <= recent->count; serial++)
		link_entry(recent, serial);
}

void *
recent_put(struct recent *recent, const void *key, size_t key_size)
{
	if (!recent->entries)
		allocate(recent);
	if (recent->count < recent->capacity &&
	    BUCKETS_AN_ENTRY * recent->count == recent->bucket_count)
		grow_buckets(recent);

	uint32_t serial = (uint32_t)++recent->count;
	struct entry *entry = entry_at(recent, serial);

	entry->key_size = (uint32_t)key_size;
	memcpy(key_in(recent, entry), key, key_size);
	link_entry(recent, serial);
	return memset(entry->value_and_key, 0, recent->value_size);
}

void
recent_free(struct recent *recent)
{
	free(recent->entries);
	free(recent->buckets);
}
