#include "decode/input/sieve.h"

#include <stdio_ext.h>

#include "base/memory.h"

#define PCAPNG_SECTION 0x0a0d0d0aU
#define PCAPNG_BYTE_ORDER 0x1a2b3c4dU
#define PCAP_WITH_LONG_HEADERS 0xa1b2cd34U

enum { PCAP_FILE_HEADER_SIZE = 24, PCAP_HEADER_SIZE = 16, PCAP_LONG_HEADER_SIZE = 24 };
enum { PCAP_SECONDS_AT = 0, PCAP_FRACTION_AT = 4, PCAP_CAPTURED_AT = 8, PCAP_LENGTH_AT = 12 };
enum { PCAPNG_LENGTH_AT = 4, PCAPNG_BYTE_ORDER_AT = 8, PCAPNG_LEAST_BLOCK = 12 };
enum { PCAPNG_PACKET = 6, PCAPNG_LAST_USUAL_TYPE = 10 };
enum { LARGEST_PACKET = 262144, LARGEST_BLOCK = 16 << 20 }; /* libpcap's own limits */
enum {
	MOST_PSEUDO_HEADER = 256, /* by which the captured length may exceed that on the wire */
	MOST_SECONDS_LOST = 366 * 86400,
	SURE_RUN = 4, /* of packets whose times agree, whatever the time of those before */
	NANOSECONDS = 1000000000,
	READ_SIZE = 32768,
};

struct sieve {
	FILE *in;
	struct text held; /* read, and from `at` on not yet passed on */
	size_t at;
	size_t sound; /* bytes from `at` that are to be passed on */
	bool has_begun, is_pcapng, is_swapped;
	bool has_read_error;
	size_t header_size;	 /* of a packet in pcap */
	uint32_t latest_seconds; /* of the latest sound one */
	bool has_packet;
};

/* Whether the file has so many bytes from `at` on. */
static bool
has(struct sieve *s, size_t size)
{
	while (s->held.length - s->at < size) {
		size_t length = s->held.length;

		if (feof(s->in) || ferror(s->in))
			return false;
		text_truncate(&s->held, length + fread(text_extend(&s->held, READ_SIZE), 1,
						       READ_SIZE, s->in));
	}
	return true;
}

static void
advance(struct sieve *s, size_t size)
{
	s->at += size;

	size_t left = s->held.length - s->at;

	if (s->at < MAX(left, READ_SIZE))
		return;
	memmove(s->held.data, s->held.data + s->at, left);
	text_truncate(&s->held, left);
	s->at = 0;
}

static uint32_t
word_at(const struct sieve *s, size_t offset)
{
	uint32_t word;

	memcpy(&word, s->held.data + s->at + offset, sizeof word);
	return s->is_swapped ? __builtin_bswap32(word) : word;
}

/* The size of the packet whose header is there, or 0 if that is no header. */
static size_t
packet_size(struct sieve *s, size_t offset)
{
	if (!has(s, offset + s->header_size))
		return 0;

	uint64_t captured = word_at(s, offset + PCAP_CAPTURED_AT);
	uint64_t length = word_at(s, offset + PCAP_LENGTH_AT);

	if (captured > LARGEST_PACKET || length > LARGEST_BLOCK ||
	    captured > length + MOST_PSEUDO_HEADER ||
	    word_at(s, offset + PCAP_FRACTION_AT) >= NANOSECONDS)
		return 0;
	/* Zeroes, as a crash leaves them, are not a run of empty packets. */
	if (!captured && !word_at(s, offset + PCAP_SECONDS_AT))
		return 0;
	return s->header_size + captured;
}

static bool
starts_sure_run(struct sieve *s, size_t offset)
{
	int64_t seconds = word_at(s, offset + PCAP_SECONDS_AT);

	for (int i = 0; i < SURE_RUN; i++) {
		size_t size = packet_size(s, offset);

		if (size <= s->header_size ||
		    llabs(seconds - word_at(s, offset + PCAP_SECONDS_AT)) > MOST_SECONDS_LOST)
			return false;
		offset += size;
		if (!has(s, offset + 1))
			return has(s, offset);
	}
	return true;
}

/* Whether a packet surely starts there. Bytes within a packet can pass for a mere header. */
static bool
starts_packet(struct sieve *s, size_t offset)
{
	size_t size = packet_size(s, offset);

	if (size <= s->header_size || !has(s, offset + size))
		return false;

	int64_t seconds = word_at(s, offset + PCAP_SECONDS_AT);

	/* The latest time may itself be damaged, or be that of another capture. */
	if (s->has_packet && llabs(seconds - s->latest_seconds) > MOST_SECONDS_LOST)
		return starts_sure_run(s, offset);
	if (!has(s, offset + size + s->header_size))
		return true;
	return packet_size(s, offset + size) &&
	       llabs(seconds - word_at(s, offset + size + PCAP_SECONDS_AT)) <= MOST_SECONDS_LOST;
}

static size_t
sound_packet_size(struct sieve *s)
{
	size_t size = packet_size(s, 0);

	if (!size || !has(s, size))
		return 0;

	bool is_as_on_wire = word_at(s, PCAP_CAPTURED_AT) == word_at(s, PCAP_LENGTH_AT);
	bool is_followed = !has(s, size + 1) || packet_size(s, size);

	/* A length that is too great, or bytes that are missing, put the next packet inside this.
	 */
	for (size_t inside = s->header_size; inside < size; inside++) {
		if (is_as_on_wire && is_followed)
			break;
		if (is_followed && word_at(s, PCAP_CAPTURED_AT) < word_at(s, PCAP_LENGTH_AT))
			break;
		if (starts_packet(s, inside))
			return 0;
	}
	/* With a length that is too small, the rest of the packet follows. */
	if (!is_followed && !is_as_on_wire && has(s, size + s->header_size))
		return 0;
	s->latest_seconds = word_at(s, PCAP_SECONDS_AT);
	s->has_packet = true;
	return size;
}

/* A block says its length at both ends. */
static size_t
sound_block_size(struct sieve *s)
{
	if (!has(s, PCAPNG_LEAST_BLOCK))
		return 0;

	size_t size = word_at(s, PCAPNG_LENGTH_AT);

	if (size < PCAPNG_LEAST_BLOCK || size > LARGEST_BLOCK || size % 4 || !has(s, size))
		return 0;
	return word_at(s, size - 4) == size ? size : 0;
}

static bool
starts_record(struct sieve *s)
{
	if (!s->is_pcapng)
		return starts_packet(s, 0);
	if (!has(s, PCAPNG_LEAST_BLOCK))
		return false;

	uint32_t type = word_at(s, 0);

	return (type == PCAPNG_SECTION || (type && type <= PCAPNG_LAST_USUAL_TYPE)) &&
	       sound_block_size(s);
}

/* Puts the record that stands for lost ones before what is still held. */
static void
insert_lost(struct sieve *s)
{
	uint32_t packet[PCAP_LONG_HEADER_SIZE / 4] = { [PCAP_LENGTH_AT / 4] = SIEVE_LOST_LENGTH };
	uint32_t block[] = { PCAPNG_PACKET, PCAPNG_LEAST_BLOCK, PCAPNG_LEAST_BLOCK };

	for (size_t i = 0; s->is_swapped && i < COUNT(block); i++)
		block[i] = __builtin_bswap32(block[i]);
	s->sound = s->is_pcapng ? sizeof block : s->header_size;
	if (s->at < s->sound) {
		size_t length = s->held.length;

		text_extend(&s->held, s->sound);
		memmove(s->held.data + s->sound, s->held.data, length);
		s->at += s->sound;
	}
	s->at -= s->sound;
	memcpy(s->held.data + s->at, s->is_pcapng ? block : packet, s->sound);
}

/* The file's own header is for libpcap to judge. */
static void
begin(struct sieve *s)
{
	s->has_begun = true;
	if (!has(s, PCAP_FILE_HEADER_SIZE)) {
		s->sound = s->held.length;
		return;
	}
	s->is_pcapng = word_at(s, 0) == PCAPNG_SECTION;
	if (s->is_pcapng) {
		s->is_swapped = word_at(s, PCAPNG_BYTE_ORDER_AT) != PCAPNG_BYTE_ORDER;
		s->sound = sound_block_size(s);
	} else {
		s->is_swapped = word_at(s, 0) >> 16 != PCAP_WITH_LONG_HEADERS >> 16;
		s->header_size = word_at(s, 0) == PCAP_WITH_LONG_HEADERS ? PCAP_LONG_HEADER_SIZE
									 : PCAP_HEADER_SIZE;
	}
	if (!s->sound)
		s->sound = PCAP_FILE_HEADER_SIZE;
}

/* Adds to the sound bytes the packets that are held already, and of which there is no doubt. */
static void
take_usual_packets(struct sieve *s)
{
	while (!s->is_pcapng && s->held.length - s->at >= s->sound + s->header_size) {
		size_t size = packet_size(s, s->sound), next = s->sound + size;

		if (!size || s->held.length - s->at < next + s->header_size ||
		    !packet_size(s, next) ||
		    word_at(s, s->sound + PCAP_CAPTURED_AT) !=
			    word_at(s, s->sound + PCAP_LENGTH_AT))
			return;
		s->latest_seconds = word_at(s, s->sound + PCAP_SECONDS_AT);
		s->sound = next;
	}
}

static void
find_next(struct sieve *s)
{
	bool has_more = has(s, 1);

	s->sound = s->is_pcapng ? sound_block_size(s) : sound_packet_size(s);
	if (s->sound) {
		take_usual_packets(s);
		return;
	}
	/* A compressed file may break off between two packets. */
	if (!has_more && (!ferror(s->in) || s->has_read_error))
		return;
	while (has(s, 1)) {
		advance(s, 1);
		if (starts_record(s))
			break;
	}
	s->has_read_error = !has(s, 1) && ferror(s->in);
	insert_lost(s);
}

static ssize_t
read_sound(void *cookie, char *bytes, size_t size)
{
	struct sieve *s = cookie;

	if (!s->has_begun)
		begin(s);
	else if (!s->sound)
		find_next(s);
	size = MIN(size, s->sound);
	if (!size)
		return 0;
	memcpy(bytes, s->held.data + s->at, size);
	s->sound -= size;
	advance(s, size);
	return (ssize_t)size;
}

static int
close_sieve(void *cookie)
{
	struct sieve *s = cookie;
	int result = fclose(s->in);

	text_free(&s->held);
	free(s);
	return result;
}

FILE *
sieve_open(FILE *capture)
{
	struct sieve *s = xcalloc(1, sizeof *s);

	s->in = capture;

	FILE *sound = must_have(
		fopencookie(s, "rb", (cookie_io_functions_t){ read_sound, .close = close_sieve }));

	/* libpcap reads twice for each packet, and no other thread does. */
	__fsetlocking(sound, FSETLOCKING_BYCALLER);
	return sound;
}
