/*
 * The MAD headers, IBA volume 1, 13.4.3, 14.2.1 and 15.2.1.
 *
 * A macro that expands to "bit, width" names a field that the engine reads itself. It serves both
 * as arguments to bits_get() and in the field's table row, so each position is written once.
 */
#pragma once

enum {
	MAD_SIZE = 256,
	MAD_HEADER_SIZE = 24,
	SMP_DATA_AT = 64,
	SMP_DATA_SIZE = 64,
	SMP_INITIAL_PATH_AT = 128,
	SMP_RETURN_PATH_AT = 192,
	PMA_DATA_AT = 64,
	PMA_DATA_SIZE = 192,
	SA_DATA_AT = 56,
	MOST_HOPS = 63,
};

enum {
	CLASS_SMP = 0x01,
	CLASS_SA = 0x03,
	CLASS_PMA = 0x04,
	CLASS_MELLANOX = 0x0a,
	CLASS_DIRECTED_SMP = 0x81
};

enum { METHOD_GET = 0x01, METHOD_SET = 0x02, METHOD_GET_TABLE = 0x12, METHOD_RESPONSE = 0x80 };

enum {
	STATUS_BUSY = 0x0001,
	STATUS_REDIRECT = 0x0002,
	STATUS_CODE_MASK = 0x001c,
	STATUS_UNSUPPORTED = 0x000c,
	STATUS_BAD_VALUE = 0x001c,
	STATUS_SA_NO_RECORDS = 0x0300,
	STATUS_SA_TOO_MANY_RECORDS = 0x0400,
	STATUS_RETURNING = 0x8000, /* the direction bit of a directed-route SMP */
};

enum { FIRST_MULTICAST_LID = 0xc000, PERMISSIVE_LID = 0xffff };

enum { PKEY_FULL = 0x8000, PKEY_BASE = 0x7fff };

#define GMP_Q_KEY 0x80010000U

#define MAD_BASE_VERSION 0, 8
#define MAD_CLASS 8, 8
#define MAD_CLASS_VERSION 16, 8
#define MAD_METHOD 24, 8
#define MAD_STATUS_WORD 32, 16
#define MAD_TID 64, 64
#define MAD_TID_LOW 96, 32
#define MAD_ATTRIBUTE 128, 16
#define MAD_MODIFIER 160, 32

#define SMP_HOP_POINTER 48, 8
#define SMP_HOP_COUNT 56, 8
#define SMP_M_KEY 192, 64

#define SA_SM_KEY 288, 64
#define SA_ATTRIBUTE_OFFSET 352, 16
#define SA_COMPONENT_MASK 384, 64
