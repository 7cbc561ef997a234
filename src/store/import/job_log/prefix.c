#include "store/import/job_log/prefix.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/moment.h"
#include "base/text.h"
#include "store/import/scan.h"

/* A stamp that lies further before a prefix belongs to other text, which ended without a newline.
 */
enum { FARTHEST_STAMP = 100 };

/* In a shape, 9 stands for any digit. */
static bool
has_shape(const char *at, const char *shape)
{
	for (; *shape; at++, shape++)
		if (*shape == '9' ? !isdigit((unsigned char)*at) : *at != *shape)
			return false;
	return true;
}

static const char *
start_of_host(const char *line, const char *end)
{
	while (end > line && (isalnum((unsigned char)end[-1]) || strchr("._-", end[-1])))
		end--;
	return end;
}

/* A host goes without its domain. */
static bool
take_host(const char *start, struct job_error *error)
{
	size_t length = strcspn(start, ".:");

	if (!length || length > LONGEST_HOST)
		return false;
	memcpy(error->host, start, length);
	error->host[length] = '\0';
	return true;
}

/* "gpu017:984:1257 [4] " */
const char *
prefix_read_nccl(const char *line, const char *message, struct job_error *error)
{
	for (const char *colon = message; (colon = memrchr(line, ':', (size_t)(colon - line)));) {
		const char *at = colon + 1;
		unsigned pid, thread;

		if (!scan_decimal(&at, INT32_MAX, &pid) || !scan_literal(&at, ":") ||
		    !scan_decimal(&at, INT32_MAX, &thread) || !has_shape(at, " ["))
			continue;

		const char *host = start_of_host(line, colon);

		error->pid = pid;
		return take_host(host, error) ? host : NULL;
	}
	return NULL;
}

/* "[cn0042:4711:0:4711]", or "[cn0042:4711 :0]" */
const char *
prefix_read_ucx(const char *line, const char *message, struct job_error *error)
{
	for (const char *colon = message; (colon = memrchr(line, ':', (size_t)(colon - line)));) {
		const char *host = start_of_host(line, colon), *at = colon + 1;
		unsigned pid;

		if (host == line || host[-1] != '[' || !scan_decimal(&at, INT32_MAX, &pid) ||
		    !scan_literal(&at, ":"))
			continue;
		error->pid = pid;
		return take_host(host, error) ? host - 1 : NULL;
	}
	return NULL;
}

struct stamp {
	int64_t time_us; /* 0 if there is none */
	bool is_local_time;
};

static struct stamp
read_date(const char *at)
{
	struct stamp stamp = { 0 };
	const int length = (int)strlen("2026-03-01 03:00:00");
	const char *zone = at + length;
	int zone_length = 0;
	char date[40];
	struct error unused;

	if (*zone == '.' || *zone == ',')
		zone += 1 + strspn(zone + 1, "0123456789");
	if (*zone == 'Z')
		zone_length = 1;
	else if ((*zone == '+' || *zone == '-') && has_shape(zone + 1, "99:99"))
		zone_length = (int)strlen("+01:00");
	else if ((*zone == '+' || *zone == '-') && has_shape(zone + 1, "9999"))
		zone_length = (int)strlen("+0100");
	snprintf(date, sizeof date, "%.*s%.*s", length, at, zone_length, zone);
	stamp.is_local_time = !zone_length;
	parse_date_time(date, &stamp.time_us, &unused);
	return stamp;
}

static struct stamp
read_stamp(const char *at)
{
	if (has_shape(at, "[9999999999.9"))
		return (struct stamp){ .time_us = strtoll(at + 1, NULL, 10) * SECOND };
	if (has_shape(at, "9999-99-99 99:99:99") || has_shape(at, "9999-99-99T99:99:99"))
		return read_date(at);
	return (struct stamp){ 0 };
}

/* A stamp that has a zone is believed before one that has none. */
void
prefix_read_time(const char *line, const char *end, struct job_error *error)
{
	for (const char *at = end - line > FARTHEST_STAMP ? end - FARTHEST_STAMP : line; at < end;
	     at++) {
		struct stamp stamp = read_stamp(at);

		if (!stamp.time_us ||
		    (stamp.is_local_time && error->time_us && !error->is_local_time))
			continue;
		error->time_us = stamp.time_us;
		error->is_local_time = stamp.is_local_time;
	}
}
