#include "decode/frame.h"

#include <arpa/inet.h>
#include <string.h>

#include "base/memory.h"
#include "mad/bits.h"
#include "mad/catalog.h"

enum { NOT_A_MAD = LAYER_COUNT };
enum { ROCE_PORT = 4791, NEXT_IS_BTH = 0x1b };
enum {
	TYPE_IPV4 = 0x0800,
	TYPE_VLAN = 0x8100,
	TYPE_IPV6 = 0x86dd,
	TYPE_OUTER_VLAN = 0x88a8,
	TYPE_ROCE_V1 = 0x8915,
};
enum { IPV6_HEADER_SIZE = 40, LEAST_IPV4_WORDS = 5 };
enum { ERF_ETHERNET = 2, ERF_MORE = 0x80 };
enum { UMAD_HEADER_SIZE = 64, MOST_AGENTS = 32 };

#define IP_VERSION 0, 4
#define IPV4_HEADER_WORDS 4, 4
#define IPV4_FRAGMENT_OFFSET 51, 13
#define UDP_DESTINATION 16, 16
#define LRH_VERSION 4, 4
#define LRH_SL 8, 4
#define UMAD_LID 224, 16

/* A header that is being read. Its reader may lengthen it, and returns the layer that follows. */
struct header {
	struct frame *frame;
	const uint8_t *bytes;
	size_t size, available;
};

static unsigned
read_at(const struct header *header, unsigned bit, unsigned bits)
{
	return (unsigned)bits_get(header->bytes, bit, bits);
}

static int
after_ether_type(unsigned type)
{
	switch (type) {
	case TYPE_VLAN:
	case TYPE_OUTER_VLAN:
		return LAYER_VLAN;
	case TYPE_IPV4:
	case TYPE_IPV6:
		return LAYER_IP;
	case TYPE_ROCE_V1:
		return LAYER_GRH;
	default:
		return NOT_A_MAD;
	}
}

static int
read_type_last(struct header *header)
{
	return after_ether_type(read_at(header, (unsigned)header->size * 8 - 16, 16));
}

static int
read_type_first(struct header *header)
{
	return after_ether_type(read_at(header, 0, 16));
}

/* The agent's number is in the byte order of the host that made the dump, so both are tried. */
static int
read_umad(struct header *header)
{
	uint32_t agent = read_at(header, 0, 32);

	if (MIN(agent, __builtin_bswap32(agent)) >= MOST_AGENTS || header->bytes[32] > 1)
		return NOT_A_MAD;
	header->frame->to.lid = (uint16_t)read_at(header, UMAD_LID);
	return LAYER_NONE;
}

static int
read_erf(struct header *header)
{
	unsigned type = header->bytes[8] & ~ERF_MORE;

	for (bool more = header->bytes[8] & ERF_MORE; more; header->size += 8) {
		if (header->size >= header->available)
			return NOT_A_MAD;
		more = header->bytes[header->size] & ERF_MORE;
	}
	if (type != ERF_ETHERNET)
		return type == ERF_INFINIBAND ? LAYER_LRH : NOT_A_MAD;
	header->size += 2;
	return LAYER_ETHERNET;
}

/* A GRH has the layout of an IPv6 header. */
static void
take_gids(struct header *header)
{
	memcpy(header->frame->from.gid, header->bytes + 8, 16);
	memcpy(header->frame->to.gid, header->bytes + 24, 16);
}

static void
take_ipv4(struct endpoint *end, const uint8_t *address)
{
	end->gid[10] = end->gid[11] = 0xff;
	memcpy(end->gid + 12, address, 4);
}

static int
read_ip(struct header *header)
{
	if (read_at(header, IP_VERSION) == 6 && header->available >= IPV6_HEADER_SIZE) {
		header->size = IPV6_HEADER_SIZE;
		take_gids(header);
		return header->bytes[6] == IPPROTO_UDP ? LAYER_UDP : NOT_A_MAD;
	}

	bool later_fragment = read_at(header, IPV4_FRAGMENT_OFFSET);

	if (read_at(header, IP_VERSION) != 4 ||
	    read_at(header, IPV4_HEADER_WORDS) < LEAST_IPV4_WORDS || later_fragment)
		return NOT_A_MAD;
	header->size = (size_t)read_at(header, IPV4_HEADER_WORDS) * 4;
	take_ipv4(&header->frame->from, header->bytes + 12);
	take_ipv4(&header->frame->to, header->bytes + 16);
	return header->bytes[9] == IPPROTO_UDP ? LAYER_UDP : NOT_A_MAD;
}

static int
read_udp(struct header *header)
{
	return read_at(header, UDP_DESTINATION) == ROCE_PORT ? LAYER_BTH : NOT_A_MAD;
}

static int
read_lrh(struct header *header)
{
	struct frame *frame = header->frame;
	unsigned next = read_at(header, LRH_NEXT);

	frame->vl = (uint8_t)read_at(header, LRH_VL);
	frame->sl = (uint8_t)read_at(header, LRH_SL);
	frame->to.lid = (uint16_t)read_at(header, LRH_DLID);
	frame->from.lid = (uint16_t)read_at(header, LRH_SLID);
	if (read_at(header, LRH_VERSION) || next < LRH_NEXT_IS_BTH)
		return NOT_A_MAD;
	return next == LRH_NEXT_IS_BTH ? LAYER_BTH : LAYER_GRH;
}

static int
read_grh(struct header *header)
{
	if (read_at(header, IP_VERSION) != 6 || header->bytes[6] != NEXT_IS_BTH)
		return NOT_A_MAD;
	take_gids(header);

	/* A receive buffer holds the GRH and then the MAD, without the headers between them. */
	bool in_buffer = !header->frame->at && header->available > header->size &&
			 header->bytes[header->size] == BASE_INFINIBAND;

	return in_buffer ? LAYER_NONE : LAYER_BTH;
}

static int
read_bth(struct header *header)
{
	header->frame->pkey = (uint16_t)read_at(header, BTH_PKEY);
	header->frame->to.qp = read_at(header, BTH_QP);
	return header->bytes[0] == UD_SEND_ONLY && header->frame->to.qp <= 1 ? LAYER_DETH
									     : NOT_A_MAD;
}

static int
read_deth(struct header *header)
{
	header->frame->from.qp = read_at(header, DETH_QP);
	return LAYER_NONE;
}

static const struct {
	const char *name;
	size_t size;
	int (*read)(struct header *header);
} layers[LAYER_COUNT] = {
	[LAYER_UMAD] = { "a umad header", UMAD_HEADER_SIZE, read_umad },
	[LAYER_ERF] = { "ERF", 16, read_erf },
	[LAYER_ETHERNET] = { "Ethernet", 14, read_type_last },
	[LAYER_COOKED] = { "Linux SLL", 16, read_type_last },
	[LAYER_COOKED2] = { "Linux SLL2", 20, read_type_first },
	[LAYER_VLAN] = { "a VLAN tag", 4, read_type_last },
	[LAYER_IP] = { "IP", 20, read_ip },
	[LAYER_UDP] = { "UDP (RoCE v2)", 8, read_udp },
	[LAYER_LRH] = { "LRH", 8, read_lrh },
	[LAYER_GRH] = { "GRH", 40, read_grh },
	[LAYER_BTH] = { "BTH", 12, read_bth },
	[LAYER_DETH] = { "DETH", 8, read_deth },
};

bool
frame_read(struct frame *frame, enum layer first, const uint8_t *bytes, size_t size)
{
	*frame = (struct frame){ 0 };
	for (int layer = first; layer != LAYER_NONE;) {
		struct header header = { frame, bytes + frame->at, layers[layer].size,
					 size - frame->at };

		if (header.size > header.available)
			return false;
		frame->seen |= 1U << layer;
		layer = layers[layer].read(&header);
		if (layer == NOT_A_MAD || header.size > header.available)
			return false;
		frame->at += header.size;
	}
	return frame->at < size;
}

enum likeness
mad_likeness(const uint8_t *mad, size_t size)
{
	if (!size || (mad[0] != BASE_INFINIBAND && mad[0] != BASE_OMNI_PATH))
		return UNLIKE;

	const struct mad_class *class = class_of_mad(mad, size);

	if (size < 4 || !class->name || !method_name(class, mad[3]))
		return DOUBTFUL;
	if (size < MAD_HEADER_SIZE)
		return LIKELY;

	uint64_t status = bits_get(mad, MAD_STATUS_WORD) & ~(uint64_t)STATUS_RETURNING;

	if (bits_get(mad, MAD_RESERVED) || (status && mad[3] == METHOD_GET))
		return DOUBTFUL;
	if (!mad[2] || (mad[0] == BASE_INFINIBAND && mad[2] > 2))
		return LIKELY;
	return attribute_name(class, (uint16_t)bits_get(mad, MAD_ATTRIBUTE)) ? CERTAIN : LIKELY;
}

enum likeness
frame_find(struct frame *frame, const uint8_t *bytes, size_t size, size_t *rival)
{
	static const enum layer firsts[] = { LAYER_LRH,	     LAYER_BTH,	   LAYER_GRH,
					     LAYER_ETHERNET, LAYER_IP,	   LAYER_UDP,
					     LAYER_ERF,	     LAYER_COOKED, LAYER_UMAD };
	enum likeness best = mad_likeness(bytes, size);

	*frame = (struct frame){ 0 };
	*rival = 0;
	for (size_t i = 0; i < COUNT(firsts); i++) {
		struct frame tried;

		if (!frame_read(&tried, firsts[i], bytes, size))
			continue;

		enum likeness likeness = mad_likeness(bytes + tried.at, size - tried.at);

		/* A BTH shows that a MAD follows, but any run of zeroes looks like a umad header.
		 */
		if (frame_has(&tried, LAYER_BTH))
			likeness = MAX(likeness, LIKELY);
		else if (likeness < LIKELY)
			continue;
		if (likeness > best) {
			best = likeness;
			*frame = tried;
		}
		if (likeness == best)
			*rival = tried.at;
	}
	return best;
}

void
frame_name_layers(struct text *out, const struct frame *frame)
{
	for (unsigned left = frame->seen; left; left &= left - 1) {
		if (left != frame->seen)
			text_add(out, left & (left - 1) ? ", " : " and ");
		text_add(out, layers[__builtin_ctz(left)].name);
	}
}

void
endpoint_format(struct text *out, const struct endpoint *end)
{
	struct in6_addr gid;
	char address[INET6_ADDRSTRLEN];

	memcpy(&gid, end->gid, sizeof gid);
	if (end->lid == PERMISSIVE_LID) {
		text_add(out, "permissive");
	} else if (end->lid) {
		text_add(out, "LID ");
		text_add_decimal(out, end->lid);
	} else if (IN6_IS_ADDR_V4MAPPED(&gid)) {
		text_add(out, inet_ntop(AF_INET, end->gid + 12, address, sizeof address));
	} else if (!IN6_IS_ADDR_UNSPECIFIED(&gid)) {
		text_add(out, inet_ntop(AF_INET6, &gid, address, sizeof address));
	}
}

struct jump
endpoint_jump(const struct endpoint *end)
{
	if (end->lid == PERMISSIVE_LID)
		return (struct jump){ 0 };
	if (end->lid)
		return (struct jump){ JUMP_LID, 0, .id = end->lid };
	return (struct jump){ JUMP_GUID, 0, .id = bits_get(end->gid, 64, 64) };
}
