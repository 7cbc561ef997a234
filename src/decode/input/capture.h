/* Packet captures, read and written through libpcap. */
#pragma once

#include <stdio.h>

#include "decode/mad.h"

enum { CAPTURE_MAGIC_SIZE = 4 };

/* Whether these are the first bytes of a pcap or pcapng file. */
bool is_capture(const uint8_t *bytes, size_t size);

enum capture_step { CAPTURE_MAD, CAPTURE_OTHER, CAPTURE_END, CAPTURE_FAILED };

struct capture;

/* Takes over the stream, even if it fails and returns NULL. `name` is for messages. */
struct capture *capture_open(FILE *stream, const char *name, struct error *err);
/* The same for bytes that outlive the capture. */
struct capture *capture_open_memory(const void *bytes, size_t size, const char *name,
				    struct error *err);
/*
 * Reads one packet. What `found` points to lasts until the next call. A damaged packet is
 * CAPTURE_OTHER, and makes the capture end with CAPTURE_FAILED.
 */
enum capture_step capture_next(struct capture *capture, struct found *found, struct error *err);
int64_t capture_start_us(const struct capture *capture); /* the time of its first packet */
void capture_close(struct capture *capture);
/* For any stream of MADs: `where` is "after packet" or the like, and `unit` is "packet". */
void capture_describe_damage(struct error *err, const char *name, const char *where, uint64_t first,
			     uint64_t places, const char *unit);

struct captured_mad {
	int64_t at_us;
	uint16_t from_lid, to_lid;
	uint8_t bytes[MAD_SIZE];
};

/* Whether capture_write() wrote these bytes, which may be cut short. It judges by their headers. */
bool capture_is_own(const void *bytes, size_t size);
/* Writes ERF InfiniBand records, as ibdump does. The file is replaced only once it is whole. */
bool capture_write(const char *path, const struct captured_mad *mads, size_t count, bool holds_keys,
		   struct error *err);
