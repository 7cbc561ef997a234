/* Every class and attribute that ibscope can decode or encode, as data. */
#pragma once

#include "mad/field.h"
#include "mad/header.h"

enum { BASE_INFINIBAND = 1, BASE_OMNI_PATH = 0x80, OMNI_PATH_MAD_SIZE = 2048 };
enum { CLASS_CM = 0x07 };
enum { METHOD_SEND = 0x03, METHOD_TRAP_REPRESS = 0x07, METHOD_GET_MULTI = 0x14 };
enum { RMPP_DATA = 1, RMPP_ACK = 2, RMPP_ACTIVE = 1, RMPP_FIRST = 2, RMPP_LAST = 4 };

/* The first of a position's two numbers. */
#define BIT_OF(position) FIRST_OF(position)
#define FIRST_OF(bit, bits) (bit)

#define MAD_RESERVED 144, 16
#define SMP_DR_SLID 256, 16
#define SMP_DR_DLID 272, 16
#define OMNI_PATH_DR_SLID 256, 32
#define OMNI_PATH_DR_DLID 288, 32
#define RMPP_TYPE 200, 8
#define RMPP_FLAGS 213, 3
#define RMPP_SEGMENT 224, 32
#define RMPP_LENGTH 256, 32
#define VENDOR_OUI 296, 24

/* In a REQ, RDMA CM asks for a port of an IP protocol under this prefix. */
enum { IP_SERVICE_PREFIX = 1 };
#define REQ_SERVICE_PREFIX 64, 40
#define REQ_SERVICE_PORT 112, 16

#define MULTIPATH_SOURCES 120, 8
#define MULTIPATH_DESTINATIONS 128, 8
#define TRAP_HOP_COUNT 266, 6
#define MEMBER_ATTRIBUTE 0, 16
#define MEMBER_LENGTH 25, 7
#define MEMBER_MODIFIER 32, 32

/* What a part takes, beyond its rows, to be understood. */
enum payload_reading {
	READ_ROWS,
	READ_LINK,	  /* PortInfo: several fields make one width and speed */
	READ_PORT_MASKS,  /* the position says which 16 ports */
	READ_LID_MASK,	  /* the block says which 512 LIDs */
	READ_RETURN_PATH, /* the last row is a path of TRAP_HOP_COUNT hops */
	READ_GID_LIST,	  /* two rows, each repeated as often as a MultiPathRecord says */
	READ_MEMBERS,	  /* the rows head each member of an Aggregate */
	READ_REGISTER,	  /* a Get has only its index fields to show */
};

struct condition { /* on bits of the payload; it always holds if `bits` is 0 */
	uint16_t bit, bits;
	uint64_t least, most;
};

/* Rows under one heading. A list of parts ends with a NULL attribute. */
struct part {
	const struct attribute *attribute;
	uint16_t bit;
	enum payload_reading reading;
	struct condition when[2];
	const char *numbered_by; /* a table that comes in blocks: what its index is */
	uint16_t first_index;	 /* of block 0 */
	uint32_t modifier;	 /* that the MAD must have, or 0 */
	uint16_t service_port;	 /* of RDMA CM, that the connection's REQ must have named; or 0 */
	const char *headline;	 /* what it adds to its payload's; may be NULL */
};

/* What a MAD carries. A list of payloads ends with NULL parts. */
struct payload {
	const struct part *parts; /* the first gives the name, the ID and the size */
	struct layout modifier;	  /* within its 32 bits; "block" and "position" place a table */
	const char *components;	  /* SA: a name for each bit of the mask, with spaces between */
	const char *headline;	  /* the fields for the summary; "Label=Field" renames one */
	const char *aliases;	  /* other names, with spaces between */
	const char *caveat;	  /* what the decode assumes */
	uint16_t at;		  /* in the MAD, if not at the class's data_at */
};

static inline const struct attribute *
payload_head(const struct payload *payload)
{
	return payload->parts[0].attribute;
}

/* clang-format off */
#define PARTS(...) .parts = (const struct part[]){ __VA_ARGS__, { 0 } }
#define TABLE(name, id, size, rows, entries) \
	.attribute = &(const struct attribute){ (name), 0, (id), (size), LAYOUT(rows), (entries) }
#define ROWS(name, id, size, rows) TABLE(name, id, size, rows, 0)
/* clang-format on */

struct mad_class {
	const char *name, *aliases;
	uint8_t base_version, first, last, version;
	uint32_t oui;		     /* that the MAD must carry, or 0 */
	uint16_t data_at, data_size; /* the size is 0 if the data runs to the end */
	uint16_t paths_at; /* directed-route SMPs: the initial path, then the return path */
	bool has_rmpp, has_oui;
	const struct part *headers;
	const struct payload *payloads;	    /* may be NULL */
	const struct name *attribute_names; /* of some that have no payload here; may be NULL */
	void (*prepare)(void);		    /* borrows the payloads' rows from libibmad */
};

/* Where the data starts. `payload` may be NULL. */
static inline size_t
payload_offset(const struct mad_class *class, const struct payload *payload)
{
	return payload && payload->at ? payload->at : class->data_at;
}

extern const struct name rmpp_type_names[];
extern const struct field rmpp_new_window; /* what an ACK has at RMPP_LENGTH */

const struct mad_class *class_at(size_t index); /* NULL after the last */
/* Never NULL: what is unknown gets a class with no name and the common header alone. */
const struct mad_class *class_of_mad(const uint8_t *mad, size_t size);
/* By name or number; NULL if it is neither. Gives the number that the MAD carries, too. */
const struct mad_class *class_named(const char *word, uint8_t *number);

/* These three also know the attributes that every class has. They return NULL if there is none. */
const struct payload *class_payload_at(const struct mad_class *class, size_t index);
const struct payload *class_payload(const struct mad_class *class, uint16_t id);
const struct payload *class_payload_named(const struct mad_class *class, const char *word);

/* "PortInfo", or with its class, "sa.ClassPortInfo". NULL if there is none. */
const struct payload *payload_named(const char *word, const struct mad_class **class);

/* Every attribute's name once, for Tab and for suggestions; NULL after the last. */
const char *attribute_word(size_t index);

/* NULL if unknown. */
const char *method_name(const struct mad_class *class, uint8_t method);
const char *attribute_name(const struct mad_class *class, uint16_t id);

/* Compares names, ignoring case, spaces, dashes and underscores. `b` has `length` bytes. */
bool same_name(const char *a, const char *b, size_t length);
