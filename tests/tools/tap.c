/*
 * tap: writes what a program sends and receives through libibumad to TAP_FILE, as a pcap in
 * ibdump's form. Preload it. libibumad shows only the far LID, so ours is given as TAP_LID.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <endian.h>
#include <fcntl.h>
#include <infiniband/umad.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

enum { MAD_SIZE = 256, CLASS_SMP = 0x01, CLASS_DIRECTED_SMP = 0x81, PERMISSIVE = 0xffff };
enum { LINK_ERF = 197, ERF_INFINIBAND = 21, UD_SEND_ONLY = 0x64, NEXT_IS_BTH = 2 };

struct __attribute__((packed)) packet {
	uint8_t lane, next;
	uint16_t to, words, from;
	uint8_t opcode, flags;
	uint16_t pkey;
	uint32_t to_qp, sequence, qkey, from_qp;
	uint8_t mad[MAD_SIZE], checksums[6];
};

struct __attribute__((packed)) record {
	uint32_t seconds, microseconds, captured, length;
	uint64_t erf_time;
	uint8_t erf_type, erf_flags;
	uint16_t erf_length, erf_losses, erf_wire_length;
	struct packet packet;
};

static int file = -1;
static uint16_t own_lid;

static void
put(const void *bytes, size_t size)
{
	if (write(file, bytes, size) != (ssize_t)size)
		abort();
}

static void
put_mad(void *umad, int length, int is_sent)
{
	const uint8_t *mad = umad_get_mad(umad);
	uint16_t near = own_lid, far = be16toh(umad_get_mad_addr(umad)->lid);
	int is_smp = mad[1] == CLASS_SMP || mad[1] == CLASS_DIRECTED_SMP;
	uint32_t qp = is_smp ? 0 : htobe32(1), size = sizeof(struct record) - 4 * sizeof(uint32_t);
	struct timeval now;

	if (mad[1] == CLASS_DIRECTED_SMP)
		near = far = PERMISSIVE;
	gettimeofday(&now, NULL);

	struct record record = {
		(uint32_t)now.tv_sec,
		(uint32_t)now.tv_usec,
		size,
		size,
		htole64((uint64_t)now.tv_sec << 32 | ((uint64_t)now.tv_usec << 32) / 1000000),
		ERF_INFINIBAND,
		4,
		htobe16(size),
		0,
		htobe16(sizeof(struct packet)),
		{ .lane = is_smp ? 0xf0 : 0,
		  .next = NEXT_IS_BTH,
		  .to = htobe16(is_sent ? far : near),
		  .words = htobe16(sizeof(struct packet) / 4),
		  .from = htobe16(is_sent ? near : far),
		  .opcode = UD_SEND_ONLY,
		  .pkey = 0xffff,
		  .to_qp = qp,
		  .from_qp = qp },
	};

	memcpy(record.packet.mad, mad, length < MAD_SIZE ? (size_t)length : MAD_SIZE);
	put(&record, sizeof record);
}

int
umad_send(int port, int agent, void *umad, int length, int timeout_ms, int retries)
{
	__typeof__(umad_send) *next = dlsym(RTLD_NEXT, "umad_send");

	put_mad(umad, length, 1);
	return next(port, agent, umad, length, timeout_ms, retries);
}

/* A request that timed out comes back with a status, but is no packet. */
int
umad_recv(int port, void *umad, int *length, int timeout_ms)
{
	__typeof__(umad_recv) *next = dlsym(RTLD_NEXT, "umad_recv");
	int agent = next(port, umad, length, timeout_ms);

	if (agent >= 0 && !umad_status(umad))
		put_mad(umad, *length, 0);
	return agent;
}

__attribute__((constructor)) static void
start(void)
{
	const uint32_t header[] = { 0xa1b2c3d4, 0, 0, 0, 65535, LINK_ERF };
	const uint16_t version[] = { 2, 4 };

	const char *lid = getenv("TAP_LID"), *path = getenv("TAP_FILE");

	if (!lid || !path)
		abort();
	own_lid = (uint16_t)atoi(lid);
	file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0600);
	put(header, sizeof header[0]);
	put(version, sizeof version);
	put(header + 2, sizeof header - 2 * sizeof header[0]);
}
