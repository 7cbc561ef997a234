/* The cable or module in a port, as PDDR page 3 tells of it. What was not measured is NAN. */
#pragma once

#include "fabric/physical/registers.h"

#define NO_LIGHT_DBM (-40.0)

struct limits { /* the module's own alarms */
	double low, high;
};

enum light { LIGHT_RX, LIGHT_TX, LIGHT_COUNT };

struct module_lane {
	unsigned in_module[LIGHT_COUNT]; /* from 0 */
	double dbm[LIGHT_COUNT], bias_ma;
};

struct module {
	const struct record *record; /* NULL if nothing is known to be plugged in */
	bool is_unplugged;	     /* the port says so */
	bool is_optical;
	double length_m, temperature_c, supply_v;
	struct limits temperature_limits, supply_limits, light_limits[LIGHT_COUNT], bias_limits;
	bool in_whole_dbm;   /* as older firmware gives it */
	bool is_mapped;	     /* the lanes are the link's, in order; else all of the module's */
	unsigned lane_count; /* 0 if no light is measured */
	struct module_lane lanes[MODULE_LANES];
};

struct module module_of(const struct port *port);

/* CMIS modules encode their length, technology and bias in their own way. */
bool module_form_is_cmis(int64_t form);

/* "OSFP optical module, 1310 nm DFB" */
struct register_text module_type(const struct module *module);
struct brief module_firmware(const struct module *module); /* empty if none */
struct brief module_date(const struct module *module);	   /* "2025-03-22", or empty */

bool module_is_dark(const struct module *module, enum light light); /* on every lane */
/* The least light that a lane receives, leaving out dark ones that may be another port's. */
double module_weakest_dbm(const struct module *module);

static inline bool
is_beyond(double value, struct limits limits)
{
	return value < limits.low || value > limits.high;
}

/* Whether that lane's light is a fault of this port. */
bool module_light_alarm(const struct module *module, const struct port *port, enum light light,
			unsigned lane);

struct brief format_dbm(double dbm); /* "-2.31 dBm", "no light" */
