#include "command/explain/statuses.h"

#define BAD_BUFFER \
	"A buffer was not registered as it was used, or the host kept the adapter from it."

/*
 * By enum ibv_wc_status, in the words of ibv_wc_status_str(), which people search for. Those with a
 * `mistake` are not what lost packets lead to.
 */
static const struct {
	const char *name, *mistake;
} statuses[] = {
	[1] = { "local length error", "A message did not fit its buffer." },
	[2] = { "local QP operation error", "The adapter refused a request of the program." },
	[3] = { "local EE context operation error", NULL },
	[4] = { "local protection error", BAD_BUFFER },
	[STATUS_FLUSHED] = { "work request flushed error", NULL },
	[6] = { "memory management operation error", BAD_BUFFER },
	[7] = { "bad response error", NULL },
	[8] = { "local access error", BAD_BUFFER },
	[9] = { "remote invalid request error", "The request arrived, and the peer refused it." },
	[10] = { "remote access error",
		 "The request arrived, and the peer refused access to its memory." },
	[11] = { "remote operation error",
		 "The request arrived, and the peer could not carry it out." },
	[STATUS_RETRIES_EXCEEDED] = { "transport retry counter exceeded", NULL },
	[13] = { "RNR retry counter exceeded", "The peer answered, but had no buffer ready." },
	[14] = { "local RDD violation error", NULL },
	[15] = { "remote invalid RD request", NULL },
	[16] = { "aborted error", NULL },
	[17] = { "invalid EE context number", NULL },
	[18] = { "invalid EE context state", NULL },
	[19] = { "fatal error", NULL },
	[20] = { "response timeout error", NULL },
	[21] = { "general error", NULL },
	[22] = { "TM error", NULL },
	[23] = { "TM software rendezvous", NULL },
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
