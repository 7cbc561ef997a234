/*
 * Preloaded in place of libibumad and the clock. It decides nothing: each call goes over the
 * descriptor in $STAND_IN_FD to kernel.py, which also says what time it is when the call returns.
 */
#define _GNU_SOURCE 1
#include <dlfcn.h>
#include <errno.h>
#include <infiniband/umad.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum { MOST_PKEYS = 4, OLD_HEADER_SIZE = 56 };

struct call {
	char name[16];
	int64_t now_us;
	int32_t numbers[8];
	char bytes[256];
};

struct result {
	int64_t now_us;
	int32_t value, error, status, length;
};

struct port_description {
	uint64_t guid;
	uint32_t number, state, physical_state, capabilities;
	uint16_t pkeys[MOST_PKEYS];
	char link_layer[16];
};

static int64_t now_us;
static int has_opened;

static void
must_receive(int fd, void *bytes, size_t size)
{
	if (size && recv(fd, bytes, size, MSG_WAITALL) != (ssize_t)size)
		_exit(99);
}

/* A call that works is followed by result.length bytes, which go to `out`. */
static struct result
ask(struct call call, void *out)
{
	const char *number = getenv("STAND_IN_FD");
	int fd = number ? (int)strtol(number, NULL, 10) : -1;
	struct result result;

	call.now_us = now_us;
	if (send(fd, &call, sizeof call, 0) != sizeof call)
		_exit(99);
	must_receive(fd, &result, sizeof result);
	if (result.value >= 0)
		must_receive(fd, out, (size_t)result.length);
	now_us = result.now_us;
	if (result.error)
		errno = result.error;
	return result;
}

static struct result
ask_device(struct call call, const char *device, void *out)
{
	snprintf(call.bytes, sizeof call.bytes, "%s", device);
	return ask(call, out);
}

int
clock_gettime(clockid_t clock, struct timespec *time)
{
	(void)clock;
	now_us++;
	*time = (struct timespec){ 1000000000 + now_us / 1000000, now_us % 1000000 * 1000 };
	return 0;
}

int
usleep(useconds_t duration_us)
{
	return ask((struct call){ "sleep", .numbers = { (int32_t)duration_us } }, NULL).value;
}

struct umad_device_node *
umad_get_ca_device_list(void)
{
	static char names[UMAD_MAX_DEVICES][UMAD_CA_NAME_LEN];
	static struct umad_device_node nodes[UMAD_MAX_DEVICES];
	int count = ask((struct call){ .name = "devices" }, names).value;

	for (int i = 0; i < count; i++)
		nodes[i] =
			(struct umad_device_node){ i + 1 < count ? &nodes[i + 1] : NULL, names[i] };
	return count ? nodes : NULL;
}

void
umad_free_ca_device_list(struct umad_device_node *head)
{
	(void)head;
}

int
umad_get_ca(const char *device, umad_ca_t *ca)
{
	static struct port_description told[UMAD_CA_MAX_PORTS];
	static umad_port_t ports[UMAD_CA_MAX_PORTS];
	int count = ask_device((struct call){ .name = "describe" }, device, told).value;

	*ca = (umad_ca_t){ 0 };
	for (int i = 0; i < count; i++) {
		ports[i] = (umad_port_t){ .portnum = (int)told[i].number,
					  .state = told[i].state,
					  .phys_state = told[i].physical_state,
					  .capmask = htobe32(told[i].capabilities),
					  .port_guid = htobe64(told[i].guid),
					  .pkeys_size = MOST_PKEYS,
					  .pkeys = told[i].pkeys };
		memcpy(ports[i].link_layer, told[i].link_layer, sizeof told[i].link_layer);
		ca->ports[told[i].number] = &ports[i];
		ca->numports = ports[i].portnum;
	}
	return count < 0 ? count : 0;
}

/* An entry of a port's P_Key table, in sysfs. */
FILE *
fopen(const char *path, const char *mode)
{
	static char text[16];
	FILE *(*real_fopen)(const char *, const char *);

	if (strncmp(path, SYS_INFINIBAND "/", sizeof SYS_INFINIBAND)) {
		*(void **)&real_fopen = dlsym(RTLD_NEXT, "fopen");
		return real_fopen(path, mode);
	}

	struct result result = ask_device((struct call){ .name = "sysfs" }, path, text);

	return result.value < 0 ? NULL : fmemopen(text, (size_t)result.length, "r");
}

FILE *fopen64(const char *path, const char *mode) __attribute__((alias("fopen")));

int
umad_release_ca(umad_ca_t *ca)
{
	(void)ca;
	return 0;
}

int
umad_open_port(const char *device, int port)
{
	int fd = ask_device((struct call){ "open", .numbers = { port } }, device, NULL).value;

	has_opened |= fd >= 0;
	return fd;
}

int
umad_close_port(int fd)
{
	return ask((struct call){ "close", .numbers = { fd } }, NULL).value;
}

int
umad_register(int fd, int class, int version, uint8_t rmpp, long methods[16 / sizeof(long)])
{
	struct call call = { "register", .numbers = { fd, class, version, rmpp, methods != NULL } };

	return ask(call, NULL).value;
}

size_t
umad_size(void)
{
	return has_opened ? sizeof(ib_user_mad_t) : OLD_HEADER_SIZE;
}

void *
umad_get_mad(void *umad)
{
	return (char *)umad + umad_size();
}

int
umad_set_pkey(void *umad, int index)
{
	((ib_user_mad_t *)umad)->addr.pkey_index = (uint16_t)index;
	return 0;
}

int
umad_send(int fd, int agent, void *umad, int length, int timeout_ms, int retries)
{
	const ib_mad_addr_t *to = &((ib_user_mad_t *)umad)->addr;
	struct call call = { "send", .numbers = { fd, agent, timeout_ms, retries,
						  be16toh(to->lid) | to->sl << 16,
						  (int32_t)be32toh(to->qpn),
						  (int32_t)be32toh(to->qkey), to->pkey_index } };

	if (length != sizeof call.bytes)
		abort();
	memcpy(call.bytes, umad_get_mad(umad), sizeof call.bytes);
	return ask(call, NULL).value;
}

int
umad_poll(int fd, int timeout_ms)
{
	return ask((struct call){ "poll", .numbers = { fd, timeout_ms } }, NULL).value;
}

int
umad_recv(int fd, void *umad, int *length, int timeout_ms)
{
	struct call call = { "receive", .numbers = { fd, *length, timeout_ms } };
	struct result result = ask(call, umad_get_mad(umad));

	*length = result.length;
	((ib_user_mad_t *)umad)->status = (uint32_t)result.status;
	return result.value;
}
