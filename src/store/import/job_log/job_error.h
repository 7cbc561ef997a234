/* An error that NCCL or UCX printed about a connection. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { LONGEST_HOST = 64, LONGEST_ADAPTER = 32 };

/* Those of libibverbs' enum ibv_wc_status that matter by name, and two of our own. */
enum {
	STATUS_FLUSHED = 5,
	STATUS_RETRIES_EXCEEDED = 12,
	STATUS_UNREADABLE = -1,
	STATUS_PORT_ERROR = -2, /* no completion, but an adapter's word that its link fell */
};

/* What the log does not tell is empty, or 0. */
struct job_error {
	const char *library; /* "NCCL" or "UCX" */
	char host[LONGEST_HOST + 1];
	unsigned pid;
	char adapter[LONGEST_ADAPTER + 1];
	unsigned port;
	int status;
	bool is_roce;
	int64_t time_us;
	bool is_local_time; /* its stamp has no zone, so it was read in ours */

	char peer_address[LONGEST_HOST + 1]; /* of a TCP socket */
	char peer_host[LONGEST_HOST + 1];
	unsigned peer_lid;
	bool awaits_peer; /* UCX names it in a second line */

	uint64_t count; /* of the lines that say the same */
};
