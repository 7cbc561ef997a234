#include "transport/umad.h"

#include <errno.h>
#include <infiniband/umad.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "mad/bits.h"
#include "mad/header.h"
#include "transport/local_port.h"

enum { LARGEST_REPLY = 64 << 20, FAILURES_UNTIL_GONE = 8 };
enum { PKEY_LASTS_US = 500000, PKEY_TABLE_LASTS_US = 60000000 };

struct umad_transport {
	struct transport transport;
	struct local_port smp_port, gmp_port;
	int64_t pkey_table_read_us, pkey_read_us[COUNT((struct local_port){ 0 }.pkeys)];
	int smp_fd, gmp_fd; /* the same, but for a multi-plane adapter; gmp_fd may be -1 */
	int smp_agent, pma_agent, sa_agent, vendor_agent;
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

static void
note_pkey_table(struct umad_transport *t)
{
	const struct local_port *port = &t->gmp_port;

	t->transport.is_limited_member = port->pkeys[local_port_pkey_index(port, 0)] == PKEY_BASE;
	t->pkey_table_read_us = system_clock();
}

/* libibumad can only read every entry of every port, and on mlx5 each is a firmware command. */
static bool
pkey_is_unchanged(const struct local_port *port, int index)
{
	char path[128], text[16];

	snprintf(path, sizeof path, SYS_INFINIBAND "/%s/ports/%d/pkeys/%d", port->device,
		 port->number, index);

	FILE *file = fopen(path, "re");

	if (!file)
		return false;

	bool is_same =
		fgets(text, sizeof text, file) && strtoul(text, NULL, 16) == port->pkeys[index];

	fclose(file);
	return is_same;
}

/* The SM can move a P_Key at any time, and a GMP with the wrong one is a violation. */
static int
pkey_index(struct umad_transport *t, uint16_t pkey)
{
	struct local_port *port = &t->gmp_port;
	int index = local_port_pkey_index(port, pkey);
	int64_t now_us = system_clock();

	if (now_us - t->pkey_read_us[index] <= PKEY_LASTS_US)
		return index;
	t->pkey_read_us[index] = now_us;

	/* Full membership may be granted at another index, which leaves this one as it is. */
	bool is_best = port->pkeys[index] == (PKEY_FULL | (pkey & PKEY_BASE ? pkey : PKEY_BASE));
	bool table_is_due = !is_best && now_us - t->pkey_table_read_us > PKEY_TABLE_LASTS_US;

	if (!table_is_due && pkey_is_unchanged(port, index))
		return index;
	t->transport.pkey_changes += local_port_reread_pkeys(port);
	note_pkey_table(t);
	return local_port_pkey_index(port, pkey);
}

static int
agent_for(struct umad_transport *t, uint64_t class)
{
	switch (class) {
	case CLASS_DIRECTED_SMP:
		return t->smp_agent;
	case CLASS_SA:
		return t->sa_agent;
	case CLASS_MELLANOX:
		if (t->vendor_agent < 0 && t->gmp_fd >= 0)
			t->vendor_agent = umad_register(t->gmp_fd, CLASS_MELLANOX, 1, 0, NULL);
		return t->vendor_agent;
	default:
		return t->pma_agent;
	}
}

static bool
send_mad(struct transport *transport, const struct address *to, const uint8_t *mad, int timeout_ms,
	 int retries, struct error *err)
{
	struct umad_transport *t = (struct umad_transport *)transport;
	uint64_t class = bits_get(mad, MAD_CLASS);
	bool smp = class == CLASS_DIRECTED_SMP;
	int agent = agent_for(t, class);

	if (agent < 0)
		return fail(err, ERROR_SYSTEM, "%s cannot carry counter or SA queries",
			    transport->name);
	memset(t->outgoing, 0, umad_size());
	memcpy(umad_get_mad(t->outgoing), mad, MAD_SIZE);
	umad_set_addr(t->outgoing, to->lid, (int)to->qp, to->sl, (int)to->qkey);
	umad_set_pkey(t->outgoing, smp ? 0 : pkey_index(t, to->pkey));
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
	/* The driver answers an SMP to our own node itself, and refuses a wrong key in this way. */
	if (errno == EINVAL && smp && !bits_get(mad, SMP_HOP_COUNT))
		return fail(err, ERROR_SYSTEM,
			    "%s refuses the request (%s); if the fabric uses an M_Key, give it "
			    "with -y or --keys",
			    transport->name, strerror(errno));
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
	int likelier = t->sent_smp_last ? t->smp_fd : t->gmp_fd;
	int other = t->sent_smp_last ? t->gmp_fd : t->smp_fd;
	enum receive_result result = receive_on(t, other, 0, delivery, err);

	if (result != RECEIVED_NOTHING)
		return result;
	return receive_on(t, likelier, MIN(wait_ms, 1), delivery, err);
}

static void
close_ports(struct umad_transport *t)
{
	if (t->gmp_fd >= 0 && t->gmp_fd != t->smp_fd)
		umad_close_port(t->gmp_fd);
	if (t->smp_fd >= 0)
		umad_close_port(t->smp_fd);
	t->smp_fd = t->gmp_fd = -1;
	free(t->outgoing);
	free(t->incoming);
	t->outgoing = t->incoming = NULL;
}

static void
close_transport(struct transport *transport)
{
	close_ports((struct umad_transport *)transport);
	free(transport);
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
			    "no permission to open %s; run ibscope as root, get access to "
			    "/dev/infiniband/umad*, or open the file of root's `ibscope record` "
			    "with -f",
			    name);
	return fail(
		err, ERROR_SYSTEM,
		"cannot open %s: %s; check that /dev/infiniband/umad* exists, or choose another "
		"port with -C and -P",
		name, strerror(result == -EIO && cause ? cause : -result));
}

static bool
open_ports(struct umad_transport *t, const struct attachment *choice, struct error *err)
{
	const struct local_port *smp = &choice->smps, *gmp = &choice->gmps;

	t->smp_port = *smp;
	t->gmp_port = *gmp;
	note_pkey_table(t);
	t->transport.port_guid = smp->guid;
	errno = 0;
	t->smp_fd = umad_open_port(smp->device, smp->number);
	if (t->smp_fd < 0)
		return explain_open(t->transport.name, t->smp_fd, errno, err);
	t->smp_agent = umad_register(t->smp_fd, CLASS_DIRECTED_SMP, 1, 0, NULL);
	if (t->smp_agent < 0 && smp->sm_disabled && !smp->is_virtual)
		return fail(err, ERROR_SYSTEM,
			    "%s cannot send subnet management packets. A multi-plane adapter, such "
			    "as ConnectX-8, needs a device for them: run \"rdma dev add smi0 type "
			    "SMI parent %s\"",
			    t->transport.name, smp->device);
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
	t->vendor_agent = -1;
	t->transport.carries_gmps = t->pma_agent >= 0;

	/* umad_size() is only right once a port is open. */
	t->incoming_size = MAD_SIZE;
	t->outgoing = xcalloc(1, umad_size() + MAD_SIZE);
	t->incoming = xcalloc(1, umad_size() + MAD_SIZE);
	return true;
}

/* The same port, by its GUID: another adapter may have taken its name. */
static bool
reopen(struct transport *transport)
{
	struct umad_transport *t = (struct umad_transport *)transport;
	attachment_list choices = { 0 };
	struct error unused;

	close_ports(t);
	transport->is_gone =
		!local_port_choose(t->smp_port.device, t->smp_port.number, &choices, &unused) ||
		choices.items[0].smps.guid != transport->port_guid ||
		!open_ports(t, &choices.items[0], &unused);
	t->failures_in_a_row = 0;
	vec_free(&choices);
	return !transport->is_gone;
}

static struct transport *
attach(const struct attachment *choice, struct error *err)
{
	static const struct transport_ops ops = { send_mad, receive_mad, close_transport, reopen };
	struct umad_transport *t = xcalloc(1, sizeof *t);

	t->transport.ops = &ops;
	t->smp_fd = t->gmp_fd = -1;
	snprintf(t->transport.name, sizeof t->transport.name, "%.20s/%d", choice->smps.device,
		 choice->smps.number % 256);
	if (open_ports(t, choice, err))
		return &t->transport;
	close_transport(&t->transport);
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
