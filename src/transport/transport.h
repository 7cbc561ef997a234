/* The boundary between the scheduler and whatever answers MADs: libibumad or the demo. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct address {
	uint16_t lid;
	uint16_t pkey; /* 0 for the port's default */
	uint8_t sl;
	uint32_t qp, qkey;
};

struct delivery {
	const uint8_t *mad; /* valid until the next receive() */
	size_t size;
	bool timed_out; /* then only the request's header is there */
};

enum receive_result { RECEIVED, RECEIVED_NOTHING, RECEIVE_FAILED };

struct transport;

struct transport_ops {
	/* Sends MAD_SIZE bytes, again after each `timeout_ms` of silence, 1 + `retries` times. */
	bool (*send)(struct transport *transport, const struct address *to, const uint8_t *mad,
		     int timeout_ms, int retries, struct error *err);
	/* RECEIVE_FAILED means that the port is gone. */
	enum receive_result (*receive)(struct transport *transport, int wait_ms,
				       struct delivery *delivery, struct error *err);
	void (*close)(struct transport *transport);
	bool (*reopen)(struct transport *transport); /* after it has gone; may be NULL */
};

struct transport {
	const struct transport_ops *ops;
	char name[32];		/* "mlx5_0/1" */
	bool carries_gmps;	/* counters and SA queries */
	bool is_gone;		/* a send failed because the port is gone */
	bool is_limited_member; /* of the default partition, as of the latest GMP */
	unsigned pkey_changes;	/* of the local table */
	uint64_t port_guid;
};
