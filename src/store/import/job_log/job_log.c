#include "store/import/job_log/job_log.h"

#include "base/plain_text.h"
#include "store/import/job_log/messages.h"
#include "store/import/job_log/unwrap.h"

enum {
	LONGEST_PASTE = 64 << 10, /* up to this size, lines may have been wrapped */
	LONGEST_UTF16 = 16 << 20,
	LONGEST_LINE = 4096,
	MOST_ERRORS = 256,
	MOST_REMEMBERED = 200000,
	LONGEST_ADAPTER_LIST = 1024,
};

/* In place of a host, for an address that several have, as that of a container's bridge. */
static char several_hosts[] = "";

static bool
says_the_same(const struct job_error *a, const struct job_error *b)
{
	return a->pid == b->pid && a->status == b->status && a->port == b->port &&
	       !strcmp(a->host, b->host) && !strcmp(a->adapter, b->adapter) &&
	       !strcmp(a->peer_address, b->peer_address);
}

static bool
is_earlier(const struct job_error *a, const struct job_error *b)
{
	return a->time_us && a->time_us < b->time_us;
}

/* Logs of several ranks may be joined in any order, so a full list still takes an earlier one. */
static void
keep_error(struct job_log *log, job_error_list *list, const struct job_error *error)
{
	struct job_error *latest = list->items;

	vec_each (kept, list) {
		/* Each fall of a port is evidence of its own. */
		bool is_new_fall =
			error->status == STATUS_PORT_ERROR && error->time_us != kept->time_us;

		if (says_the_same(kept, error) && !is_new_fall) {
			kept->count++;
			if (is_earlier(error, kept))
				kept->time_us = error->time_us;
			return;
		}
		if (is_earlier(latest, kept))
			latest = kept;
	}
	if (list->count < MOST_ERRORS) {
		vec_push(list, *error);
	} else if (is_earlier(error, latest)) {
		log->left_out += latest->count;
		*latest = *error;
	} else {
		log->left_out++;
	}
}

void
job_log_add_error(struct job_log *log, const struct job_error *error)
{
	if (error->status == STATUS_PORT_ERROR)
		keep_error(log, &log->port_errors, error);
	else if (error->status != STATUS_FLUSHED)
		keep_error(log, &log->errors, error);
	else if (!log->flushes++)
		log->first_flush = *error;
}

void
job_log_add_address(struct job_log *log, const char *host, const char *address)
{
	struct text_map *map = &log->host_by_address;
	const char *known = text_map_get(map, address, strlen(address));

	if (known && strcmp(known, host))
		text_map_put(map, address, strlen(address), several_hosts);
	else if (!known && log->remembered++ < MOST_REMEMBERED)
		text_map_put(map, address, strlen(address), arena_string(&map->arena, host));
}

void
job_log_add_adapters(struct job_log *log, const char *host, const char *list, size_t length)
{
	struct text_map *map = &log->adapters_by_host;
	char *known = text_map_get(map, host, strlen(host));

	/* Where a host's ranks use different adapters, the list says nothing of any one. */
	if (known && (strlen(known) != length || memcmp(known, list, length)))
		known[0] = '\0';
	else if (!known && length <= LONGEST_ADAPTER_LIST && log->remembered++ < MOST_REMEMBERED)
		text_map_put(map, host, strlen(host), arena_prefix(&map->arena, list, length));
}

static void
make_plain(struct text *text)
{
	struct error unused; /* what is no text is passed over, like any line that tells nothing */

	text_make_plain(text, "the log", &unused);
	text_extend(text, 0);

	char *end = text->data + text->length;

	/* A crash leaves zeroes in a file. */
	for (char *at = text->data; (at = memchr(at, '\0', (size_t)(end - at)));)
		*at = '\n';
}

void
job_log_add(struct job_log *log, const char *bytes, size_t size)
{
	struct text *pending = &log->pending;

	text_add_bytes(pending, bytes, size);
	if (pending->length <= LONGEST_PASTE ||
	    (has_utf16_mark(pending->data, pending->length) && pending->length <= LONGEST_UTF16))
		return;

	size_t left = 0;
	char rest[LONGEST_LINE];

	while (left < sizeof rest && pending->data[pending->length - 1 - left] != '\n')
		left++;
	memcpy(rest, pending->data + pending->length - left, left);
	text_truncate(pending, pending->length - left);
	make_plain(pending);
	job_messages_read(log, pending->data);
	text_clear(pending);
	text_add_bytes(pending, rest, left);
	log->is_long = true;
}

/* Takes from the rest of the log what the error's own line leaves out. */
static void
complete(const struct job_log *log, struct job_error *error)
{
	const char *address = error->peer_address;
	const char *peer = text_map_get(&log->host_by_address, address, strlen(address));
	const char *adapters =
		text_map_get(&log->adapters_by_host, error->host, strlen(error->host));

	if (peer)
		snprintf(error->peer_host, sizeof error->peer_host, "%s", peer);
	if (adapters)
		job_messages_apply_adapters(error, adapters);
}

/* PyTorch repeats NCCL's last error without its host. */
static bool
is_repeat_of(const struct job_error *error, const struct job_error *other)
{
	struct job_error alike = *error;

	alike.pid = other->pid;
	if (!error->host[0])
		snprintf(alike.host, sizeof alike.host, "%s", other->host);
	if (!error->host[0] && !error->adapter[0]) {
		snprintf(alike.adapter, sizeof alike.adapter, "%s", other->adapter);
		alike.port = other->port;
	}
	return says_the_same(&alike, other) && error->peer_lid == other->peer_lid;
}

static void
merge_repeats(job_error_list *errors)
{
	vec_each (error, errors) {
		vec_each (other, errors) {
			bool is_better = other < error || (other->host[0] && !error->host[0]);

			if (is_better && other->count && is_repeat_of(error, other)) {
				other->count += error->count;
				error->count = 0;
			}
		}
	}
	vec_keep(error, errors, error->count);
}

/* Those with a time change places among themselves. The others stay where the log has them. */
static void
order_by_time(job_error_list *errors)
{
	for (size_t last = 1; last < errors->count; last++) {
		struct job_error *moved = &errors->items[last];

		for (size_t i = last; i-- > 0;) {
			struct job_error before = errors->items[i];

			if (!is_earlier(moved, &before))
				continue;
			errors->items[i] = *moved;
			*moved = before;
			moved = &errors->items[i];
		}
	}
}

void
job_log_finish(struct job_log *log)
{
	make_plain(&log->pending);
	if (!log->is_long)
		unwrap_job_messages(&log->pending);
	job_messages_read(log, text_string(&log->pending));
	text_free(&log->pending);
	if (!log->errors.count)
		vec_each (error, &log->port_errors)
			vec_push(&log->errors, *error);
	if (!log->errors.count && log->flushes) {
		log->first_flush.count = log->flushes;
		vec_push(&log->errors, log->first_flush);
		log->flushes = 0;
	}
	order_by_time(&log->errors);
	merge_repeats(&log->errors);
	vec_each (error, &log->errors)
		complete(log, error);
}

void
job_log_free(struct job_log *log)
{
	vec_free(&log->errors);
	vec_free(&log->port_errors);
	text_map_free(&log->host_by_address);
	text_map_free(&log->adapters_by_host);
	text_free(&log->pending);
}
