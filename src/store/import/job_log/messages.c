#include "store/import/job_log/messages.h"

#include <ctype.h>

#include "base/parse.h"
#include "mad/header.h"
#include "store/import/job_log/prefix.h"
#include "store/import/scan.h"

/* The most that is read on each side of the words by which a message is known. */
enum { LONGEST_START = 300, LONGEST_REST = 1200 };
enum { LONGEST_TIMEOUT = 31, LONGEST_LEAD = 48 };

#define COMPLETION "Got completion "
#define SYNDROME "(synd 0x"

struct message {
	const char *line, *words; /* in one string, which ends with the message */
	const char *rest;	  /* after the words */
};

static const char *
after(const char *text, const char *words)
{
	const char *found = strstr(text, words);

	return found ? found + strlen(words) : NULL;
}

/* Leaves `out` as it is if the word is empty or too long. */
static void
copy_word(char *out, size_t room, const char *start, size_t length)
{
	if (!length || length >= room)
		return;
	memcpy(out, start, length);
	out[length] = '\0';
}

/* "mlx5_0", or "mlx5_0:1". Returns what follows it. */
static const char *
read_adapter(const char *at, struct job_error *error)
{
	struct slice word = scan_word(&at);

	copy_word(error->adapter, sizeof error->adapter, word.start, word.length);
	if (*at == ':' && scan_literal(&at, ":"))
		scan_decimal(&at, UINT8_MAX, &error->port);
	return at;
}

static const char *
start_of_last_word(const char *line, const char *end)
{
	while (end > line && end[-1] == ' ')
		end--;
	while (end > line && end[-1] != ' ')
		end--;
	return end;
}

/*
 * `level` is "NCCL WARN " or "NCCL INFO ". A prefix counts only just before the message, since the
 * lines of ranks run together, and PyTorch repeats a message without its own.
 */
static struct job_error
read_nccl_start(const struct message *message, const char *level)
{
	const char *line = message->line, *words = message->words;
	const char *lead = strstr(words - MIN(words - line, LONGEST_LEAD), level);
	struct job_error error = { "NCCL", .count = 1 };

	if (lead && lead < words)
		prefix_read_nccl(line, lead, &error);
	return error;
}

static struct job_error
read_nccl_warning(const struct message *message)
{
	struct job_error error = read_nccl_start(message, "NCCL WARN ");

	if (error.host[0])
		prefix_read_time(message->line,
				 prefix_read_nccl(message->line, message->words, &error), &error);
	return error;
}

static bool
is_ip_address(const char *word)
{
	return strchr(word, ':') || !word[strspn(word, "0123456789.")];
}

/* "12", or "IBV_WC_RETRY_EXC_ERR(12)". The opcode must follow, or the number may be cut short. */
static int
read_status(const char *at)
{
	unsigned status;

	if (!at)
		return STATUS_UNREADABLE;
	if (starts_with(at, "IBV_")) {
		scan_word(&at);
		scan_literal(&at, "(");
	}
	if (!scan_decimal(&at, UINT8_MAX, &status))
		return STATUS_UNREADABLE;
	at += strspn(at, "), ");
	return starts_with(at, "opcode") ? (int)status : STATUS_UNREADABLE;
}

/* "Got completion from peer 10.2.0.9<39936> with status=12 opcode=129 len=0 ... hca mlx5_15" */
static void
read_completion(struct job_log *log, const struct message *message)
{
	struct job_error error = read_nccl_warning(message);
	const char *at = message->rest;

	if (scan_literal(&at, "from peer")) {
		scan_spaces(&at);
		copy_word(error.peer_address, sizeof error.peer_address, at, strcspn(at, "%< "));
	} else if (!scan_literal(&at, "with")) {
		return;
	}
	if (!is_ip_address(error.peer_address))
		copy_word(error.peer_host, sizeof error.peer_host, error.peer_address,
			  strcspn(error.peer_address, "."));
	error.status =
		read_status(after(at, "status=") ? after(at, "status=") : after(at, "error "));
	error.is_roce = strstr(at, "localGid");
	if (after(at, " hca "))
		read_adapter(after(at, " hca "), &error);
	job_log_add_error(log, &error);
}

/* "mlx5_0:1 Got non-fatal async event: port error(10)" */
static void
read_event(struct job_log *log, const struct message *message)
{
	struct job_error error = read_nccl_warning(message);
	const char *at = message->rest + strspn(message->rest, " :");
	const char *device = after(message->line, "NET/IB");

	if (!starts_with(at, "port error") || !device)
		return;
	device += strcspn(device, ":");
	device += strspn(device, ": ");
	if (!starts_with(device, "Got "))
		read_adapter(device, &error);
	error.status = STATUS_PORT_ERROR;
	job_log_add_error(log, &error);
}

/* "Using [0]mlx5_0:1/IB [RO]; OOB eth0:10.2.0.4<0>", and "Bootstrap : Using eth0:10.2.0.4<0>" */
static void
read_using(struct job_log *log, const struct message *message)
{
	struct job_error who = read_nccl_start(message, "NCCL INFO ");
	const char *rest = message->rest, *list_end = strstr(rest, "; OOB ");

	if (!who.host[0])
		return;
	if (list_end)
		job_log_add_adapters(log, who.host, rest, (size_t)(list_end - rest));
	for (const char *end = rest; (end = strchr(end, '<')); end++) {
		const char *word = start_of_last_word(rest, end);
		const char *colon = memchr(word, ':', (size_t)(end - word));
		char address[LONGEST_HOST + 1] = "";

		if (colon)
			copy_word(address, sizeof address, colon + 1, strcspn(colon + 1, "%<"));
		if (address[0] && is_ip_address(address))
			job_log_add_address(log, who.host, address);
	}
}

static void
read_timeout(struct job_log *log, const struct message *message)
{
	const char *at = message->rest;
	unsigned timeout;

	if (scan_decimal(&at, LONGEST_TIMEOUT, &timeout))
		log->timeout = MAX(log->timeout, timeout);
}

/* As libmlx5 turns the syndrome of a completion into its status. */
static int
status_of_syndrome(uint64_t syndrome)
{
	static const uint8_t statuses[] = {
		[0x01] = 1,  [0x02] = 2,  [0x04] = 4,  [0x05] = 5,  [0x06] = 6,
		[0x10] = 7,  [0x11] = 8,  [0x12] = 9,  [0x13] = 10, [0x14] = 11,
		[0x15] = 12, [0x16] = 13, [0x22] = 16,
	};

	return syndrome < COUNT(statuses) && statuses[syndrome] ? statuses[syndrome]
								: STATUS_UNREADABLE;
}

/* "Transport retry count exceeded on mlx5_0:1/IB (synd 0x15 vend 0x81 hw_synd 0/0)" */
static void
read_syndrome(struct job_log *log, const struct message *message)
{
	struct job_error error = { "UCX", .status = STATUS_UNREADABLE, .count = 1 };
	const char *prefix = prefix_read_ucx(message->line, message->words, &error);
	const char *device = start_of_last_word(message->line, message->words);
	const char *at = message->rest;
	uint64_t syndrome;

	if (prefix)
		prefix_read_time(message->line, prefix, &error);
	if (scan_hex(&at, &syndrome) && scan_literal(&at, "vend"))
		error.status = status_of_syndrome(syndrome);
	if (starts_with(start_of_last_word(message->line, device), "on "))
		error.is_roce = starts_with(read_adapter(device, &error), "/RoCE");
	job_log_add_error(log, &error);
	/* Only the first of a process's errors is told its peer, by the line that follows. */
	vec_each (kept, &log->errors)
		if (kept->pid == error.pid && !strcmp(kept->host, error.host))
			kept->awaits_peer = kept->count == 1 && kept->status == error.status &&
					    !strcmp(kept->adapter, error.adapter);
}

/* "DCI QP 0xd16 wqe[6168]: SEND s-e [rqpn 0x17de rlid 212]", or "[rqpn 0x17de dlid=212 sl=0" */
static void
read_work_request(struct job_log *log, const struct message *message)
{
	const char *rest = message->rest;
	const char *at = after(rest, " rlid ") ? after(rest, " rlid ") : after(rest, " dlid=");
	struct job_error who = { 0 };
	unsigned lid;

	if (!at || !scan_decimal(&at, FIRST_MULTICAST_LID - 1, &lid) || !*at)
		return;
	prefix_read_ucx(message->line, message->words, &who);
	vec_each (error, &log->errors) {
		if (!error->awaits_peer || error->pid != who.pid || strcmp(error->host, who.host))
			continue;
		error->peer_lid = lid;
		error->awaits_peer = false;
	}
}

static const struct {
	const char *words;
	void (*read)(struct job_log *log, const struct message *message);
} kinds[] = {
	{ COMPLETION, read_completion }, { "async event", read_event },
	{ ": Using ", read_using },	 { "_IB_TIMEOUT set by environment to ", read_timeout },
	{ SYNDROME, read_syndrome },	 { "wqe[", read_work_request },
};

/* Where lines have run together, a message ends with the start of the next. */
static void
cut_at_next_message(char *rest)
{
	static const char *const starts[] = { " NCCL ", COMPLETION, "ib_mlx5_log.c" };

	for (size_t i = 0; i < COUNT(starts); i++)
		if (strstr(rest, starts[i]))
			*strstr(rest, starts[i]) = '\0';
}

static void
read_message(struct job_log *log, const char *lines, const char *words, size_t kind)
{
	const char *earliest = words - MIN(words - lines, LONGEST_START);
	const char *line_end = memrchr(earliest, '\n', (size_t)(words - earliest));
	const char *start = line_end ? line_end + 1 : earliest;
	size_t before = (size_t)(words - start), length = strnlen(words, LONGEST_REST);
	char line[LONGEST_START + LONGEST_REST + 1];
	char *rest = line + before + strlen(kinds[kind].words);

	memcpy(line, start, before + length);
	line[before + length] = '\0';
	*strchrnul(rest, '\n') = '\0';
	cut_at_next_message(rest);
	kinds[kind].read(log, &(struct message){ line, line + before, rest });
}

/* Nearly all lines are of no interest, so it is the words that are looked for, and not each line.
 */
void
job_messages_read(struct job_log *log, const char *lines)
{
	const char *next[COUNT(kinds)];

	for (size_t kind = 0; kind < COUNT(kinds); kind++)
		next[kind] = strstr(lines, kinds[kind].words);
	for (;;) {
		size_t first = 0;

		for (size_t kind = 1; kind < COUNT(kinds); kind++)
			if (next[kind] && (!next[first] || next[kind] < next[first]))
				first = kind;
		if (!next[first])
			return;
		read_message(log, lines, next[first], first);
		next[first] = strstr(next[first] + 1, kinds[first].words);
	}
}

void
job_messages_apply_adapters(struct job_error *error, const char *list)
{
	struct job_error chosen = { 0 };
	size_t count = 0, roce_count = 0;

	for (const char *at = list; (at = strchr(at, ']'));) {
		struct job_error listed = { 0 };

		at = read_adapter(at + 1, &listed);
		if (*at != '/' || (error->adapter[0] && strcmp(error->adapter, listed.adapter)))
			continue;
		chosen = listed;
		count++;
		if (starts_with(at, "/RoCE"))
			roce_count++;
	}
	if (count && roce_count == count)
		error->is_roce = true;
	if (count != 1)
		return;
	snprintf(error->adapter, sizeof error->adapter, "%s", chosen.adapter);
	error->port = chosen.port;
}
