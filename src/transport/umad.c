#include "transport/umad.h"

#include <errno.h>
#include <infiniband/umad.h>
#include <stdio.h>
#include <string.h>

#include "mad/bits.h"
#include "mad/header.h"
#include "transport/local_port.h"

enum { LARGEST_REPLY = 64 << 20, FAILURES_UNTIL_GONE = 8 };

struct umad_transport {
	struct transport transport;
	struct local_port gmp_port;
	int smp_fd, gmp_fd; /* the same, but for a multi-plane adapter; gmp_fd may be -1 */
	int smp_agent, pma_agent, sa_agent;
	void *outgoing, *incoming;
	int incoming_size;
	int failures_in_a_row;
	bool sent_smp_last;
};

static bool
explain_gone(const struct transport *transport, int cause, struct error *err)
{
	return fail(err, ERROR_SYSTEM, "%s stopped working (%s); was the adapter removed or reset?",
		    transport->name, strerror(cause));
}

static bool
send_mad(struct transport *transport, const struct address *to, const uint8_t *mad, int timeout_ms,
	 int retries, struct error *err)
{
	struct umad_transport *t = (struct umad_transport *)transport;
	uint64_t class = bits_get(mad, MAD_CLASS);
	bool smp = class == CLASS_DIRECTED_SMP;
	int agent = smp ? t->smp_agent : class == CLASS_SA ? t->sa_agent : t->pma_agent;

	if (agent < 0)
		return fail(err, ERROR_SYSTEM, "%s cannot carry counter or SA queries",
			    transport->name);
	memset(t->outgoing, 0, umad_size());
	memcpy(umad_get_mad(t->outgoing), mad, MAD_SIZE);
	umad_set_addr(t->outgoing, to->lid, (int)to->qp, to->sl, (int)to->qkey);
	umad_set_pkey(t->outgoing, smp ? 0 : local_port_pkey_index(&t->gmp_port, to->pkey));
	t->sent_smp_last = smp;
	do {
		errno = 0;
		if (umad_send(smp ? t->smp_fd : t->gmp_fd, agent, t->outgoing, MAD_SIZE, timeout_ms,
			      retries) >= 0)
			return true;
	} while (errno == EINTR);
	transport->is_gone = errno == EIO || errno == ENODEV;
	if (transport->is_gone)
		return explain_gone(transport, errno, err);
	return fail(err, ERROR_SYSTEM, "cannot send on %s: %s", transport->name, strerror(errno));
}

static enum receive_result
receive_on(struct umad_transport *t, int fd, int wait_ms, struct delivery *delivery,
	   struct error *err)
{
	int length = 0, result;

	errno = 0;
	result = umad_poll(fd, wait_ms);
	while (result >= 0) {
		length = t->incoming_size;
		result = umad_recv(fd, t->incoming, &length, 0);
		if (result >= 0) {
			t->failures_in_a_row = 0;
			*delivery = (struct delivery){
				.mad = umad_get_mad(t->incoming),
				.size = (size_t)MAX(0, MIN(length, t->incoming_size)),
				.timed_out = umad_status(t->incoming) != 0,
			};
			return RECEIVED;
		}
		if (result == -ENOSPC && length > t->incoming_size && length <= LARGEST_REPLY) {
			/* The reply stays first in the queue until a buffer can hold it. */
			t->incoming_size = length;
			t->incoming = xrealloc(t->incoming, umad_size() + (size_t)length);
			result = 0;
		}
	}
	if (result == -ETIMEDOUT || result == -EAGAIN || errno == EINTR ||
	    ++t->failures_in_a_row < FAILURES_UNTIL_GONE)
		return RECEIVED_NOTHING;
	if (result == -ENOSPC)
		error_set(err, ERROR_SYSTEM, "a reply of %d bytes blocks %s; the limit is %d MiB",
			  length, t->transport.name, LARGEST_REPLY >> 20);
	else
		explain_gone(&t->transport, -result, err);
	return RECEIVE_FAILED;
}

static enum receive_result
receive_mad(struct transport *transport, int wait_ms, struct delivery *delivery, struct error *err)
{
	struct umad_transport *t = (struct umad_transport *)transport;

	if (t->gmp_fd < 0 || t->gmp_fd == t->smp_fd)
		return receive_on(t, t->smp_fd, wait_ms, delivery, err);

	/* libibumad waits on one descriptor, so look at one and wait briefly on the likelier. */
	enum receive_result result =
		receive_on(t, t->sent_smp_last ? t->gmp_fd : t->smp_fd, 0, delivery, err);

	if (result != RECEIVED_NOTHING)
		return result;
	return receive_on(t, t->sent_smp_last ? t->smp_fd : t->gmp_fd, MIN(wait_ms, 1), delivery,
			  err);
}

static void
close_ports(struct transport *transport)
{
	struct umad_transport *t = (struct umad_transport *)transport;

	if (t->gmp_fd >= 0 && t->gmp_fd != t->smp_fd)
		umad_close_port(t->gmp_fd);
	if (t->smp_fd >= 0)
		umad_close_port(t->smp_fd);
	free(t->outgoing);
	free(t->incoming);
	free(t);
}

static bool
explain_open(const char *name, int result, int cause, struct error *err)
{
	if (result == -EOPNOTSUPP)
		return fail(err, ERROR_SYSTEM,
			    "cannot open %s: the kernel has no user MAD interface; "
			    "run \"modprobe ib_umad\"",
			    name);
	if (cause == EACCES || cause == EPERM)
		return fail(err, ERROR_SYSTEM,
			    "no permission to open %s; run ibscope as root, or get access to "
			    "/dev/infiniband/umad*",
			    name);
	return fail(
		err, ERROR_SYSTEM,
		"cannot open %s: %s; check that /dev/infiniband/umad* exists, or choose another "
		"port with -C and -P",
		name, strerror(result == -EIO && cause ? cause : -result));
}

static bool
open_ports(struct umad_transport *t, const struct local_port *smp, struct error *err)
{
	const struct local_port *gmp = &t->gmp_port;

	errno = 0;
	t->smp_fd = umad_open_port(smp->device, smp->number);
	if (t->smp_fd < 0)
		return explain_open(t->transport.name, t->smp_fd, errno, err);
	t->smp_agent = umad_register(t->smp_fd, CLASS_DIRECTED_SMP, 1, 0, NULL);
	if (t->smp_agent < 0)
		return fail(
			err, ERROR_SYSTEM,
			"%s cannot send subnet management packets (%s), as is usual for a virtual "
			"function; choose a physical port with -C and -P",
			t->transport.name, strerror(errno));

	bool same = !strcmp(smp->device, gmp->device) && smp->number == gmp->number;

	t->gmp_fd = same ? t->smp_fd : umad_open_port(gmp->device, gmp->number);
	t->pma_agent = t->gmp_fd < 0 ? -1 : umad_register(t->gmp_fd, CLASS_PMA, 1, 0, NULL);
	t->sa_agent = t->gmp_fd < 0 ? -1 : umad_register(t->gmp_fd, CLASS_SA, 2, 1, NULL);
	t->transport.carries_gmps = t->pma_agent >= 0;

	/* umad_size() is only right once a port is open. */
	t->incoming_size = MAD_SIZE;
	t->outgoing = xcalloc(1, umad_size() + MAD_SIZE);
	t->incoming = xcalloc(1, umad_size() + MAD_SIZE);
	return true;
}

static struct transport *
attach(const struct attachment *choice, struct error *err)
{
	static const struct transport_ops ops = { send_mad, receive_mad, close_ports };
	struct umad_transport *t = xcalloc(1, sizeof *t);

	t->transport.ops = &ops;
	t->smp_fd = t->gmp_fd = -1;
	t->gmp_port = choice->gmps;
	snprintf(t->transport.name, sizeof t->transport.name, "%.20s/%d", choice->smps.device,
		 choice->smps.number % 256);
	if (open_ports(t, &choice->smps, err))
		return &t->transport;
	close_ports(&t->transport);
	return NULL;
}

struct transport *
umad_transport_open(const char *device, int number, struct error *err)
{
	attachment_list choices = { 0 };
	struct transport *transport = NULL;
	struct error lesser;

	umad_init();
	if (!local_port_choose(device, number, &choices, err))
		return NULL;
	/* If none opens, the failure of the best one is the one to tell. */
	for (size_t i = 0; i < choices.count && !transport; i++)
		transport = attach(&choices.items[i], i ? &lesser : err);
	vec_free(&choices);
	return transport;
}
