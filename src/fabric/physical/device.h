/* An NVIDIA device's firmware, temperature and fans. What was not measured is NAN, or empty. */
#pragma once

#include "fabric/physical/registers.h"

enum { FIRMWARE_PARTS = 3 };

struct firmware {
	bool is_known;
	uint32_t parts[FIRMWARE_PARTS];
};

struct firmware device_firmware(const struct node *node);
int compare_firmware(struct firmware a, struct firmware b);
struct brief format_firmware(struct firmware firmware); /* "31.2012.1024" */

struct register_text device_psid(const struct node *node);
double device_uptime_s(const struct node *node); /* when it was read */

/* Of the chip's hottest point, and where the device begins to warn. */
double device_temperature_c(const struct node *node);
double device_warning_c(const struct node *node);

struct fan {
	unsigned tachometer;
	const struct record *record; /* or NULL */
	double rpm;
	bool is_stopped, is_slow;
};

struct fans {
	unsigned count;
	struct fan list[TACHOMETERS];
};

struct fans device_fans(struct node *node);
