#include "decode/input/capture.h"

#include <pcap/pcap.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/replacement.h"
#include "decode/input/sieve.h"
#include "mad/bits.h"

enum { LINK_INFINIBAND = 247, LINK_COOKED2 = 276 };
enum { MANAGEMENT_VL = 15 };
enum { ERF_SIZE = 16, LRH_SIZE = 8, BTH_SIZE = 12, DETH_SIZE = 8, ICRC_SIZE = 4, VCRC_SIZE = 2 };
enum {
	MAD_AT = LRH_SIZE + BTH_SIZE + DETH_SIZE,
	PACKET_SIZE = MAD_AT + MAD_SIZE + ICRC_SIZE + VCRC_SIZE
};

struct capture {
	pcap_t *pcap;
	char *name;
	enum layer first;
	uint64_t packets, mads;
	int64_t start_us;
	uint64_t damaged, before_damage; /* places, and the packets before the first */
};

bool
is_capture(const uint8_t *bytes, size_t size)
{
	static const uint32_t magics[] = { 0xa1b2c3d4, 0xa1b23c4d, 0xa1b2cd34, 0x0a0d0d0a };
	uint32_t magic = size >= CAPTURE_MAGIC_SIZE ? (uint32_t)bits_get(bytes, 0, 32) : 0;

	for (size_t i = 0; i < COUNT(magics); i++)
		if (magic == magics[i] || __builtin_bswap32(magic) == magics[i])
			return true;
	return false;
}

static enum layer
first_layer(int link_type)
{
	switch (link_type) {
	case DLT_ERF:
		return LAYER_ERF;
	case LINK_INFINIBAND:
		return LAYER_LRH;
	case DLT_EN10MB:
		return LAYER_ETHERNET;
	case DLT_LINUX_SLL:
		return LAYER_COOKED;
	case LINK_COOKED2:
		return LAYER_COOKED2;
	case DLT_RAW:
	case DLT_IPV4:
	case DLT_IPV6:
		return LAYER_IP;
	default:
		return LAYER_NONE;
	}
}

struct capture *
capture_open(FILE *stream, const char *name, struct error *err)
{
	char reason[PCAP_ERRBUF_SIZE];

	stream = sieve_open(stream);

	pcap_t *pcap = pcap_fopen_offline(stream, reason);

	if (!pcap) {
		fclose(stream);
		error_set(err, ERROR_INPUT, "cannot read the capture in %s: %s", name, reason);
		return NULL;
	}

	struct capture *capture = xcalloc(1, sizeof *capture);

	*capture =
		(struct capture){ pcap, xstrdup(name), .first = first_layer(pcap_datalink(pcap)) };
	if (capture->first != LAYER_NONE)
		return capture;
	error_set(err, ERROR_INPUT,
		  "%s has link type %d, which is not ERF, InfiniBand, Ethernet or IP", name,
		  pcap_datalink(pcap));
	capture_close(capture);
	return NULL;
}

struct capture *
capture_open_memory(const void *bytes, size_t size, const char *name, struct error *err)
{
	FILE *stream = fmemopen((void *)bytes, size, "rb");

	if (stream)
		return capture_open(stream, name, err);
	error_set(err, ERROR_INPUT, "the capture is empty");
	return NULL;
}

void
capture_describe_damage(struct error *err, const char *name, const char *where, uint64_t first,
			uint64_t places, const char *unit)
{
	struct text more = { 0 };

	if (places > 1)
		text_printf(&more, ", and in %llu more place%s", (unsigned long long)places - 1,
			    plural(places - 1));
	error_set(err, ERROR_INPUT, "%s is damaged or cut short %s %llu%s; every sound %s was read",
		  name, where, (unsigned long long)first, text_string(&more), unit);
	text_free(&more);
}

static enum capture_step
conclude(const struct capture *capture, struct error *err)
{
	if (!capture->damaged && capture->mads)
		return CAPTURE_END;
	if (capture->damaged)
		capture_describe_damage(err, capture->name, "after packet", capture->before_damage,
					capture->damaged, "packet");
	else
		error_set(err, ERROR_INPUT, "%s holds %llu packet%s, but no MAD", capture->name,
			  (unsigned long long)capture->packets, plural(capture->packets));
	return CAPTURE_FAILED;
}

enum capture_step
capture_next(struct capture *capture, struct found *found, struct error *err)
{
	struct pcap_pkthdr *header;
	const u_char *bytes;
	int code = pcap_next_ex(capture->pcap, &header, &bytes);

	if (code == PCAP_ERROR_BREAK)
		return conclude(capture, err);
	if (code != 1 || header->len == SIEVE_LOST_LENGTH) {
		if (!capture->damaged)
			capture->before_damage = capture->packets;
		capture->damaged++;
		capture->packets++;
		return CAPTURE_OTHER;
	}

	/* pcapng can claim any time at all, so it is cut to what cannot overflow. */
	int64_t at_us =
		(int64_t)(uint32_t)header->ts.tv_sec * SECOND + (uint32_t)header->ts.tv_usec;

	if (capture->packets == capture->damaged)
		capture->start_us = at_us;
	capture->packets++;
	*found = (struct found){ .packet = capture->packets,
				 .at_us = at_us - capture->start_us,
				 .has_time = true };
	if (!frame_read(&found->frame, capture->first, bytes, header->caplen))
		return CAPTURE_OTHER;
	capture->mads++;
	found->skipped = bytes;
	found->bytes = bytes + found->frame.at;
	found->size = MIN(header->caplen - found->frame.at,
			  found->bytes[0] == BASE_OMNI_PATH ? OMNI_PATH_MAD_SIZE : MAD_SIZE);
	return CAPTURE_MAD;
}

int64_t
capture_start_us(const struct capture *capture)
{
	return capture->start_us;
}

void
capture_close(struct capture *capture)
{
	if (!capture)
		return;
	pcap_close(capture->pcap);
	free(capture->name);
	free(capture);
}

static void
put_little_endian(uint8_t *bytes, uint64_t value, size_t size)
{
	for (size_t i = 0; i < size; i++)
		bytes[i] = (uint8_t)(value >> 8 * i);
}

/* libibumad shows nothing below the MAD, so these headers are what the port would have sent. */
static void
build_record(uint8_t record[ERF_SIZE + PACKET_SIZE], const struct captured_mad *mad)
{
	uint8_t *lrh = record + ERF_SIZE, *bth = lrh + LRH_SIZE, *deth = bth + BTH_SIZE;
	bool is_smp = mad->bytes[1] == CLASS_SMP || mad->bytes[1] == CLASS_DIRECTED_SMP;
	unsigned qp = is_smp ? 0 : 1;
	uint64_t fraction = ((uint64_t)(mad->at_us % SECOND) << 32) / SECOND;

	put_little_endian(record, (uint64_t)(mad->at_us / SECOND) << 32 | fraction, 8);
	record[8] = ERF_INFINIBAND;
	record[9] = 0x04; /* records vary in length */
	bits_set(record, 80, 16, ERF_SIZE + PACKET_SIZE);
	bits_set(record, 112, 16, PACKET_SIZE);
	bits_set(lrh, LRH_VL, is_smp ? MANAGEMENT_VL : 0);
	bits_set(lrh, LRH_NEXT, LRH_NEXT_IS_BTH);
	bits_set(lrh, LRH_DLID, mad->to_lid);
	bits_set(lrh, LRH_LENGTH, (PACKET_SIZE - VCRC_SIZE) / 4);
	bits_set(lrh, LRH_SLID, mad->from_lid);
	bth[0] = UD_SEND_ONLY;
	bits_set(bth, BTH_PKEY, PKEY_FULL | PKEY_BASE);
	bits_set(bth, BTH_QP, qp);
	bits_set(deth, 0, 32, is_smp ? 0 : GMP_Q_KEY);
	bits_set(deth, DETH_QP, qp);
	memcpy(lrh + MAD_AT, mad->bytes, MAD_SIZE);
}

/* Only the time, the LIDs and the MAD vary in ours. A packet from the wire has checksums too. */
static bool
is_own_record(const struct pcap_pkthdr *header, const uint8_t *record)
{
	uint8_t ours[ERF_SIZE + PACKET_SIZE] = { 0 };

	if (header->caplen != sizeof ours)
		return false;

	const uint8_t *lrh = record + ERF_SIZE;
	struct captured_mad mad = { .at_us = header->ts.tv_sec * SECOND + header->ts.tv_usec,
				    .from_lid = (uint16_t)bits_get(lrh, LRH_SLID),
				    .to_lid = (uint16_t)bits_get(lrh, LRH_DLID) };

	memcpy(mad.bytes, lrh + MAD_AT, MAD_SIZE);
	build_record(ours, &mad);
	return !memcmp(ours, record, sizeof ours);
}

bool
capture_is_own(const void *bytes, size_t size)
{
	struct error unused;
	struct capture *capture = capture_open_memory(bytes, size, "", &unused);
	struct pcap_pkthdr *header;
	const u_char *record;
	bool is_own = false;

	while (capture && pcap_next_ex(capture->pcap, &header, &record) == 1) {
		is_own = is_own_record(header, record);
		if (!is_own)
			break;
	}
	capture_close(capture);
	return is_own;
}

bool
capture_write(const char *path, const struct captured_mad *mads, size_t count, bool holds_keys,
	      struct error *err)
{
	struct replacement file;

	if (!replacement_open(&file, path, err))
		return false;
	if (holds_keys)
		replacement_keep_private(&file);

	/* The dumper is only the stream, which replacement_commit() closes. */
	pcap_t *pcap = pcap_open_dead(DLT_ERF, UINT16_MAX);
	pcap_dumper_t *dumper = pcap ? pcap_dump_fopen(pcap, file.stream) : NULL;

	if (!dumper)
		out_of_memory(); /* its header fits the stream's buffer, so only memory can fail */
	for (const struct captured_mad *mad = mads; mad < mads + count; mad++) {
		uint8_t record[ERF_SIZE + PACKET_SIZE] = { 0 };
		struct pcap_pkthdr header = { { mad->at_us / SECOND, mad->at_us % SECOND },
					      sizeof record,
					      sizeof record };

		build_record(record, mad);
		pcap_dump((u_char *)dumper, &header, record);
	}
	pcap_close(pcap);
	return replacement_commit(&file, err);
}
