#include "command/explain/statuses.h"

#define BAD_BUFFER \
	"A buffer was not registered as it was used, or the host kept the adapter from it."

/* By enum ibv_wc_status. Those with a `mistake` are not what lost packets lead to. */
static const struct {
	const char *name, *mistake;
} statuses[] = {
	[1] = { "local length error", "A message did not fit its buffer." },
	[2] = { "local QP operation error", "The adapter refused a request of the program." },
	[4] = { "local protection error", BAD_BUFFER },
	[STATUS_FLUSHED] = { "flushed", NULL },
	[6] = { "memory window bind error", BAD_BUFFER },
	[7] = { "bad response", NULL },
	[8] = { "local access error", BAD_BUFFER },
	[9] = { "remote invalid request", "The request arrived, and the peer refused it." },
	[10] = { "remote access error",
		 "The request arrived, and the peer refused access to its memory." },
	[11] = { "remote operation error",
		 "The request arrived, and the peer could not carry it out." },
	[STATUS_RETRIES_EXCEEDED] = { "retries exceeded", NULL },
	[13] = { "receiver not ready", "The peer answered, but had no buffer ready." },
	[16] = { "remote abort", NULL },
	[19] = { "fatal error", NULL },
	[20] = { "response timeout", NULL },
	[21] = { "general error", NULL },
};

static bool
is_named(int status)
{
	return status >= 0 && (size_t)status < COUNT(statuses) && statuses[status].name;
}

void
status_describe(struct text *out, int status)
{
	if (status == STATUS_PORT_ERROR)
		text_add(out, "port error");
	else if (status == STATUS_UNREADABLE)
		text_add(out, "an error of unknown status");
	else if (is_named(status))
		text_printf(out, "error %d, %s", status, statuses[status].name);
	else
		text_printf(out, "error %d", status);
}

bool
status_judge(struct inquiry *inquiry)
{
	int status = inquiry->error->status;

	if (is_named(status) && statuses[status].mistake) {
		inquiry->verdict = VERDICT_PROGRAM;
		text_add(&inquiry->reason, statuses[status].mistake);
	} else if (inquiry->error->is_roce) {
		inquiry->verdict = VERDICT_ROCE;
		text_add(&inquiry->reason,
			 "The connection ran over Ethernet, which ibscope cannot see.");
	}
	return inquiry->verdict != VERDICT_NOT_JUDGED;
}
