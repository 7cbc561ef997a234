/* A job's output, read as a stream in level memory for the errors of NCCL and UCX. */
#pragma once

#include "base/text_map.h"
#include "store/import/job_log/job_error.h"

typedef VEC(struct job_error) job_error_list;

struct job_log { /* all zeroes is empty */
	/* Once it is finished: the earliest first, and a flush only if there is nothing else. */
	job_error_list errors;
	job_error_list port_errors;
	uint64_t flushes, left_out; /* lines */
	unsigned timeout;	    /* NCCL_IB_TIMEOUT; 0 if the log does not give it */

	struct job_error first_flush;
	struct text_map host_by_address, adapters_by_host;
	size_t remembered; /* in those two */
	struct text pending;
	bool is_long; /* so it is no paste, and part of it has been read already */
};

/* The bytes may be cut anywhere. */
void job_log_add(struct job_log *log, const char *bytes, size_t size);
void job_log_finish(struct job_log *log);
void job_log_free(struct job_log *log);

/* For the readers of messages. */
void job_log_add_error(struct job_log *log, const struct job_error *error);
void job_log_add_address(struct job_log *log, const char *host, const char *address);
/* `list` is as "[0]mlx5_0:1/IB [1]mlx5_1:1/RoCE". */
void job_log_add_adapters(struct job_log *log, const char *host, const char *list, size_t length);
