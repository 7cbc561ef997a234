/* Finding a MAD behind the headers that carried it. */
#pragma once

#include "base/text.h"
#include "print/look.h"

#define LRH_VL 0, 4
#define LRH_NEXT 14, 2
#define LRH_DLID 16, 16
#define LRH_LENGTH 37, 11
#define LRH_SLID 48, 16
#define BTH_PKEY 16, 16
#define BTH_QP 40, 24
#define DETH_QP 40, 24

enum { ERF_INFINIBAND = 21, LRH_NEXT_IS_BTH = 2, UD_SEND_ONLY = 0x64 };

enum layer {
	LAYER_NONE, /* the MAD itself */
	LAYER_UMAD,
	LAYER_ERF,
	LAYER_ETHERNET,
	LAYER_COOKED,
	LAYER_COOKED2,
	LAYER_VLAN,
	LAYER_IP,
	LAYER_UDP,
	LAYER_LRH,
	LAYER_GRH,
	LAYER_BTH,
	LAYER_DETH,
	LAYER_COUNT
};

struct endpoint {
	uint16_t lid;
	uint32_t qp;
	uint8_t gid[16]; /* or the IP address, in the form that RoCE gives it */
};

struct frame {	       /* all zeroes is a MAD on its own */
	size_t at;     /* where the MAD starts */
	unsigned seen; /* bit n stands for enum layer n */
	struct endpoint from, to;
	uint8_t sl, vl;
	uint16_t pkey;
};

static inline bool
frame_has(const struct frame *frame, enum layer layer)
{
	return frame->seen >> layer & 1;
}

/* Whether the bytes are headers from `first` on that lead to a MAD. */
bool frame_read(struct frame *frame, enum layer first, const uint8_t *bytes, size_t size);

/* How much the bytes look like the start of a MAD. */
enum likeness {
	UNLIKE,	  /* no known base version */
	DOUBTFUL, /* an unknown class or method, or reserved bits set */
	LIKELY,
	CERTAIN, /* the whole header is sound, and its attribute has a name */
};

enum likeness mad_likeness(const uint8_t *mad, size_t size);

/* Tries every kind of header. `rival` gets another place that is as good, or the same place. */
enum likeness frame_find(struct frame *frame, const uint8_t *bytes, size_t size, size_t *rival);

/* Adds "LRH, BTH and DETH". */
void frame_name_layers(struct text *out, const struct frame *frame);
/* Adds "LID 4", or else the GID or IP address. Adds nothing if the frame does not say. */
void endpoint_format(struct text *out, const struct endpoint *end);
struct jump endpoint_jump(const struct endpoint *end);
