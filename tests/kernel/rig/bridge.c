/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * usage: bridge ADAPTER NODE [no-qp0]
 *
 * Creates ADAPTER in the kernel through vhca.ko, and joins it to port 1 of ibsim's NODE until
 * killed. With BRIDGE_LOG=FILE, appends a line for each MAD on the cable.
 */
#include <arpa/inet.h>
#include <endian.h>
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#include "frame.h"

/* ibsim's two datagrams. A LID is big-endian, in the first half of a 32-bit slot. */
struct packet {
	uint16_t dlid, pad1, slid, pad2;
	uint32_t dqp, sqp, lost;
	uint64_t length;
	uint8_t mad[256];
};
struct control {
	uint32_t magic, client, type, length;
	uint32_t value, qp, is_sm;
	char node[52];
};
enum { REFUSED = 0, CONNECT = 1, DISCONNECT = 2, SET_IS_SM = 9 };

enum { CLASS = 1, METHOD = 3, STATUS = 4, HOP_POINTER = 6, HOPS = 7, TID = 8 }; /* offsets */
enum {
	DIRECTED = 0x81,
	RESPONSE = 0x80,
	GET_RESPONSE = 0x81,
	RETURNING = 0x80,
	UNSUPPORTED = 0x0c
};

/* Marks the kernel's questions to its own node. No agent's TID ends like this. */
static const uint8_t local_tid[6] = "\xff\xffvhca";

static int kernel, control, data;
static uint32_t client;
static FILE *journal;

/* Binds or connects to one of ibsim's abstract names. */
static void
attach(__typeof__(bind) *how, int fd, const char *format, int number)
{
	struct sockaddr_un name = { AF_UNIX };
	int length = snprintf(name.sun_path + 1, sizeof name.sun_path - 1, format, number);

	if (how(fd, (struct sockaddr *)&name, offsetof(struct sockaddr_un, sun_path) + length + 2))
		err(1, "%s", name.sun_path + 1);
}

static uint32_t
command(uint32_t type, uint32_t value, const char *node)
{
	struct control message = { 0xdeadbeef, client, type, 44, value };

	snprintf(message.node, 32, "%s", node);
	if (write(control, &message, sizeof message) < 0 ||
	    read(control, &message, sizeof message) < 0)
		err(1, "ibsim");
	if (message.type == REFUSED)
		errx(1, "ibsim refused command %u %s", type, node);
	return message.value;
}

static void
note(const char *what, const struct frame *frame)
{
	struct timespec now;

	if (!journal || frame->kind != FRAME_PACKET)
		return;
	clock_gettime(CLOCK_MONOTONIC, &now);
	fprintf(journal, "%ld.%03ld %s qp %d lid %d sl %d pkey-index %d ", now.tv_sec,
		now.tv_nsec / 1000000, what, frame->qp, frame->lid, frame->sl, frame->pkey_index);
	for (size_t i = 0; i < sizeof frame->mad; i++)
		fprintf(journal, "%02x", frame->mad[i]);
	fputc('\n', journal);
	fflush(journal);
}

static void
from_kernel(void)
{
	struct frame frame;

	if (read(kernel, &frame, sizeof frame) < 0)
		err(1, "/dev/vhca");
	if (frame.kind == FRAME_IS_SM) {
		command(SET_IS_SM, frame.flag, "");
		return;
	}
	note("out", &frame);

	struct packet packet = {
		.dlid = htons(frame.kind == FRAME_LOCAL ? 0xffff : frame.lid),
		.dqp = htonl(frame.qp),
		.sqp = htonl(frame.qp),
		.length = htobe64(sizeof packet.mad),
	};

	memcpy(packet.mad, frame.mad, sizeof packet.mad);
	if (frame.kind == FRAME_LOCAL)
		memcpy(packet.mad + TID + 2, local_tid, sizeof local_tid);
	if (packet.mad[CLASS] == DIRECTED) {
		packet.mad[HOP_POINTER] = 0; /* ibsim walks the whole route at once */
		packet.slid = 0xffff;	     /* otherwise 0, for ibsim to fill in */
	}
	if (write(data, &packet, sizeof packet) < 0)
		err(1, "ibsim");
}

static void
from_ibsim(void)
{
	struct packet packet;

	if (read(data, &packet, sizeof packet) < 0)
		err(1, "ibsim");

	struct frame frame = { .kind = FRAME_PACKET,
			       .qp = ntohl(packet.dqp),
			       .lid = ntohs(packet.slid) };
	uint8_t *mad = memcpy(frame.mad, packet.mad, sizeof frame.mad);

	if (!memcmp(mad + TID + 2, local_tid, sizeof local_tid)) {
		frame.kind = FRAME_LOCAL;
		if (!(mad[METHOD] & RESPONSE)) { /* firmware always answers */
			mad[METHOD] = GET_RESPONSE;
			mad[STATUS] = RETURNING;
			mad[STATUS + 1] = UNSUPPORTED;
		}
	} else if (packet.lost) {
		return; /* silence: the kernel's timer must find out */
	} else if (mad[CLASS] == DIRECTED) {
		/* As the last switch would have left it. */
		mad[HOP_POINTER] = mad[STATUS] & RETURNING ? 1 : mad[HOPS];
	}
	/* ibsim puts its client number in the TID's top 16 bits, which are 0 for the kernel's
	 * first 65,536 agents. */
	if (mad[METHOD] & RESPONSE)
		mad[TID] = mad[TID + 1] = 0;
	note("in", &frame);
	if (write(kernel, &frame, sizeof frame) < 0)
		err(1, "/dev/vhca");
}

int
main(int argc, char **argv)
{
	struct frame plug = { .kind = FRAME_PLUG, .flag = argc > 3 };
	sigset_t stop;

	if (argc < 3)
		errx(2, "usage: bridge ADAPTER NODE [no-qp0]");
	if (getenv("BRIDGE_LOG") && !(journal = fopen(getenv("BRIDGE_LOG"), "a")))
		err(1, "%s", getenv("BRIDGE_LOG"));
	sigemptyset(&stop);
	sigaddset(&stop, SIGTERM);
	sigprocmask(SIG_BLOCK, &stop, NULL);

	control = socket(AF_UNIX, SOCK_DGRAM, 0);
	data = socket(AF_UNIX, SOCK_DGRAM, 0);
	attach(bind, control, "sim:ctl%d", getpid());
	attach(bind, data, "sim:in%d", getpid());
	attach(connect, control, "sim:ctl", 0);
	client = command(CONNECT, getpid(), argv[2]);
	attach(connect, data, "sim:out%d", client);

	snprintf((char *)plug.mad, sizeof plug.mad, "%s", argv[1]);
	kernel = open("/dev/vhca", O_RDWR);
	if (kernel < 0 || write(kernel, &plug, sizeof plug) < 0)
		err(1, "/dev/vhca");

	struct pollfd fds[] = { { data, POLLIN },
				{ kernel, POLLIN },
				{ signalfd(-1, &stop, 0), POLLIN } };

	/* ibsim first: it spins while our socket is full. */
	while (poll(fds, 3, -1) > 0 && !fds[2].revents)
		if (fds[0].revents)
			from_ibsim();
		else
			from_kernel();
	command(SET_IS_SM, 0, "");
	command(DISCONNECT, 0, "");
	return 0;
}
