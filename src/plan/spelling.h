/* The many ways in which plans spell one port. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/text_map.h"

enum { LONGEST_PORT_NAME = 64 };

struct port_spelling {
	/* In lower case, without "Port" and the parts below: "21", "1/31/2", "sw1p1", "mlx5_0". */
	char name[LONGEST_PORT_NAME + 1];
	int blade, chip; /* of "Blade 16_Port 2/20" and "L16/U2/P20"; -1 if not given */
	int ib_port;	 /* of "P20"; -1 if not given */
};

/* `device` is dropped from the front of the port, as in "host01 ibp11s0f0". */
struct port_spelling spelling_read(const char *device, const char *port);
/*
 * Whether the port, or else the device's second word, is a name that only a host gives: "mlx5_0",
 * "HCA-1", "ib0" or "ibp11s0". The device's first word is then the host.
 */
bool spells_an_adapter(const char *device, const char *port);

/* For maps of names whose case does not count. They take at most `length` bytes of the name. */
void *name_get(const struct text_map *map, const char *name, size_t length);
void name_put(struct text_map *map, const char *name, size_t length, void *value);
uint64_t name_id(struct text_map *map, const char *name);

/* Whether the two are the same but for case and the zeroes that lead their numbers. */
bool same_label(const char *a, const char *b);
/* Matches the whole text against a pattern in which each # is a number, and stores those. */
bool spelled_as(const char *text, const char *pattern, int *numbers);
