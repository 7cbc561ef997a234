/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What vhca.ko and its bridge exchange through /dev/vhca: one frame for each read or write. */
#ifndef VHCA_FRAME_H
#define VHCA_FRAME_H

#include <linux/types.h>

enum frame_kind {
	FRAME_PLUG,   /* the bridge's first: `mad` holds the adapter's name, `flag` denies it QP0 */
	FRAME_PACKET, /* a MAD on the cable, in either direction */
	FRAME_LOCAL,  /* an SMP for the adapter's own agent, or the answer to it */
	FRAME_IS_SM,  /* from the kernel: `flag` is the port's new IsSM bit */
};

struct frame {
	__u8 kind, flag;
	__u8 qp; /* 0 or 1, at both ends */
	__u8 sl;
	__u16 lid; /* of the far end */
	__u16 pkey_index;
	__u8 mad[256];
};

#endif
