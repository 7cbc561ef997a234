#include "fabric/physical/module.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "fabric/port.h"
#include "mad/registers/codes.h"

enum { MOST_DBM = 40, QSFP_LANES = 4, STATUS_UNPLUGGED = 1024 };

bool
module_form_is_cmis(int64_t form)
{
	return (form >= FORM_SFP_DD && form <= FORM_OSFP) || form == FORM_DSFP;
}

static bool
is_cmis(const struct record *record)
{
	return module_form_is_cmis(record_field(record, MODULE_FORM));
}

static int64_t
technology_of(const struct record *record)
{
	int64_t code = record_field(record, MODULE_TECHNOLOGY);

	return code < 0 || is_cmis(record) ? code : code >> 4;
}

static bool
is_optical(const struct record *record)
{
	int64_t technology = technology_of(record);
	const char *name = name_of(module_technology_names, (uint64_t)technology);

	if (record_field(record, MODULE_TYPE) == MODULE_COPPER)
		return false;
	return technology < TECHNOLOGY_FIRST_COPPER || !name ||
	       technology == TECHNOLOGY_TUNABLE_C || technology == TECHNOLOGY_TUNABLE_L;
}

static double
length_of(const struct record *record)
{
	int64_t code = record_field(record, MODULE_LENGTH);
	double metres = (double)code;

	if (code > 0 && is_cmis(record))
		metres = (double)(code & 0x3f) * pow(10, (double)(code >> 6)) / 10;
	return metres > 0 ? metres : NAN;
}

/* A sensor that is not there reads zero. */
static double
measured(double value)
{
	return value != 0 ? value : NAN;
}

static struct limits
limits_of(double high, double low)
{
	return high > low ? (struct limits){ low, high } : (struct limits){ NAN, NAN };
}

enum power_unit { UNIT_UNKNOWN, UNIT_MICROWATTS, UNIT_DBM };

/* No receiver's high alarm is as low as 40 uW, or as high as 40 dBm, so it tells the unit. */
static enum power_unit
power_unit_of(const struct record *record)
{
	double high = register_signed(record, MODULE_RX_ALARMS, 16);
	double low = register_signed(record, MODULE_RX_ALARMS + 16, 16);

	if (high > low)
		return high > MOST_DBM ? UNIT_MICROWATTS : UNIT_DBM;
	switch (register_feature(record_node(record), FEATURE_MICROWATTS)) {
	case 1:
		return UNIT_MICROWATTS;
	case 0:
		return UNIT_DBM;
	default:
		return UNIT_UNKNOWN;
	}
}

static double
power_dbm(const struct module *module, unsigned bit, unsigned width)
{
	double microwatts = register_count(module->record, bit, width);
	double dbm = register_signed(module->record, bit, width);

	if (module->in_whole_dbm)
		return fabs(dbm) <= MOST_DBM ? dbm : NAN;
	return microwatts == 0 ? NO_LIGHT_DBM : round(10000 * log10(microwatts / 1000)) / 1000;
}

static double
bias_ma(const struct record *record, unsigned bit, unsigned width)
{
	int64_t scale = is_cmis(record) ? record_field(record, MODULE_BIAS_SCALE) : 0;

	return ldexp(register_count(record, bit, width), (int)MAX(scale, 0)) / 500;
}

static bool
lane_reads_anything(const struct record *record, unsigned lane)
{
	return record_field(record, MODULE_RX_POWER(lane)) > 0 ||
	       record_field(record, MODULE_TX_POWER(lane)) > 0 ||
	       record_field(record, MODULE_BIAS(lane)) > 0;
}

/* A twin-port module has the lanes of two links, and only PMLP says which are this one's. */
static bool
map_lanes(struct module *module, const struct record *map)
{
	int64_t width = record_field(map, PMLP_WIDTH);

	if (width < 1 || width > MODULE_LANES)
		return false;
	for (unsigned i = 0; i < width; i++) {
		int64_t tx = record_field(map, PMLP_TX_LANE(i));
		int64_t rx = tx;

		if (record_field(map, PMLP_HAS_RX_MAP))
			rx = record_field(map, PMLP_RX_LANE(i));
		if (tx < 0 || rx < 0 || tx >= MODULE_LANES || rx >= MODULE_LANES)
			return false;
		module->lanes[i] =
			(struct module_lane){ .in_module = { (unsigned)rx, (unsigned)tx } };
	}
	module->lane_count = (unsigned)width;
	return true;
}

static void
list_every_lane(struct module *module, unsigned lit_count)
{
	int64_t form = record_field(module->record, MODULE_FORM);

	if (lit_count > QSFP_LANES)
		module->lane_count = MODULE_LANES;
	else if (form == FORM_SFP || form == FORM_QSA || form == FORM_SFP_DD || form == FORM_DSFP)
		module->lane_count = lit_count;
	else
		module->lane_count = QSFP_LANES;
	for (unsigned i = 0; i < module->lane_count; i++)
		module->lanes[i] = (struct module_lane){ .in_module = { i, i } };
}

static struct limits
power_limits(const struct module *module, unsigned bit)
{
	return limits_of(power_dbm(module, bit, 16), power_dbm(module, bit + 16, 16));
}

static void
read_light(struct module *module, const struct port *port)
{
	const struct record *record = module->record;
	enum power_unit unit = power_unit_of(record);
	unsigned lit_count = MODULE_LANES;
	bool measures_rx = false, measures_tx = false;

	while (lit_count && !lane_reads_anything(record, lit_count - 1))
		lit_count--;
	if (unit == UNIT_UNKNOWN || (!lit_count && record_field(record, MODULE_RX_ALARMS, 32) <= 0))
		return;
	module->in_whole_dbm = unit == UNIT_DBM;
	module->light_limits[LIGHT_RX] = power_limits(module, MODULE_RX_ALARMS);
	module->light_limits[LIGHT_TX] = power_limits(module, MODULE_TX_ALARMS);
	module->bias_limits = limits_of(bias_ma(record, MODULE_BIAS_ALARMS, 16),
					bias_ma(record, MODULE_BIAS_ALARMS + 16, 16));
	module->is_mapped = map_lanes(module, register_find(port, &pmlp));
	if (!module->is_mapped)
		list_every_lane(module, lit_count);
	/* Without the monitor, its readings and its alarms are all zero. */
	for (unsigned i = 0; i < MODULE_LANES; i++) {
		measures_rx |= record_field(record, MODULE_RX_POWER(i)) > 0 ||
			       !isnan(module->light_limits[LIGHT_RX].low);
		measures_tx |= record_field(record, MODULE_TX_POWER(i)) > 0 ||
			       !isnan(module->light_limits[LIGHT_TX].low);
	}
	for (struct module_lane *lane = module->lanes; lane < module->lanes + module->lane_count;
	     lane++) {
		lane->dbm[LIGHT_RX] = lane->dbm[LIGHT_TX] = NAN;
		if (measures_rx)
			lane->dbm[LIGHT_RX] =
				power_dbm(module, MODULE_RX_POWER(lane->in_module[LIGHT_RX]));
		if (measures_tx)
			lane->dbm[LIGHT_TX] =
				power_dbm(module, MODULE_TX_POWER(lane->in_module[LIGHT_TX]));
		lane->bias_ma = measured(bias_ma(record, MODULE_BIAS(lane->in_module[LIGHT_TX])));
	}
}

static bool
is_blank(const struct record *record)
{
	return record_field(record, MODULE_TYPE) == 0 &&
	       !register_text(record, MODULE_VENDOR).text[0] &&
	       !register_text(record, MODULE_SERIAL).text[0];
}

/* A blank page may also be a module that cannot be read, so the link's status decides. */
static bool
is_empty(const struct port *port, const struct record *record)
{
	if (is_blank(record) && !port_is_up(port))
		return record_field(register_find(port, &pddr_status), PDDR_STATUS_CODE) ==
		       STATUS_UNPLUGGED;
	return record_field(record, MODULE_TYPE) == MODULE_UNPLUGGED;
}

struct module
module_of(const struct port *port)
{
	const struct record *found = register_find(port, &pddr_module);
	bool is_unplugged = is_empty(port, found);
	const struct record *record = is_unplugged ? NULL : found;
	struct module module = {
		.record = record,
		.is_unplugged = is_unplugged,
		.is_optical = record && is_optical(record),
		.length_m = length_of(record),
		.temperature_c = measured(register_signed(record, MODULE_TEMPERATURE) / 256),
		.supply_v = measured(register_count(record, MODULE_SUPPLY) / 10000),
		.temperature_limits = limits_of(
			register_signed(record, MODULE_TEMPERATURE_ALARMS, 16) / 256,
			register_signed(record, MODULE_TEMPERATURE_ALARMS + 16, 16) / 256),
		.supply_limits =
			limits_of(register_count(record, MODULE_SUPPLY_ALARMS, 16) / 10000,
				  register_count(record, MODULE_SUPPLY_ALARMS + 16, 16) / 10000),
	};

	module.light_limits[LIGHT_RX] = module.light_limits[LIGHT_TX] = module.bias_limits =
		limits_of(0, 0);
	if (module.is_optical)
		read_light(&module, port);
	return module;
}

struct register_text
module_type(const struct module *module)
{
	const struct record *record = module->record;
	const char *form = name_of(module_form_names, (uint64_t)record_field(record, MODULE_FORM));
	int64_t code = record_field(record, MODULE_TYPE), technology = technology_of(record);
	const char *type = name_of(module_type_names, (uint64_t)code);
	const char *detail = name_of(module_technology_names, (uint64_t)technology);
	struct register_text words = { "" };
	struct text text = { 0 };

	/* The zero of a blank page is no QSFP28. */
	if (form && !is_blank(record))
		text_add(&text, form);
	if (type) {
		text_separate(&text, " ");
		text_add(&text, type);
	}
	/* An unidentified module's zero is no VCSEL, and passive copper needs no more words. */
	if (detail && code != 0 &&
	    (code != MODULE_COPPER || technology > TECHNOLOGY_FIRST_COPPER)) {
		text_separate(&text, ", ");
		text_add(&text, detail);
	}
	snprintf(words.text, sizeof words.text, "%s", text_string(&text));
	text_free(&text);
	return words;
}

struct brief
module_firmware(const struct module *module)
{
	int64_t version = record_field(module->record, MODULE_FIRMWARE);
	struct brief words = { "" };

	if (version > 0)
		snprintf(words.text, sizeof words.text, "%u.%u.%u", (uint8_t)(version >> 24),
			 (uint8_t)(version >> 16), (uint16_t)version);
	return words;
}

struct brief
module_date(const struct module *module)
{
	struct register_text code = register_text(module->record, MODULE_DATE);
	struct brief words = { "" };

	if (strspn(code.text, "0123456789") >= strlen("YYMMDD"))
		snprintf(words.text, sizeof words.text, "20%.2s-%.2s-%.2s", code.text,
			 code.text + 2, code.text + 4);
	return words;
}

bool
module_is_dark(const struct module *module, enum light light)
{
	unsigned dark = 0;

	for (unsigned i = 0; i < module->lane_count; i++)
		if (module->lanes[i].dbm[light] <= NO_LIGHT_DBM)
			dark++;
	return dark && dark == module->lane_count;
}

double
module_weakest_dbm(const struct module *module)
{
	double weakest = NAN, any = NAN;

	for (unsigned i = 0; i < module->lane_count; i++) {
		any = fmin(any, module->lanes[i].dbm[LIGHT_RX]);
		if (module->lanes[i].dbm[LIGHT_RX] > NO_LIGHT_DBM)
			weakest = fmin(weakest, module->lanes[i].dbm[LIGHT_RX]);
	}
	return module->is_mapped || isnan(weakest) ? any : weakest;
}

/*
 * A link that is down is dark for other reasons. A dark lane may be another port's, unless the
 * lanes are mapped; and real modules on working links have been seen to read dark on every lane.
 */
bool
module_light_alarm(const struct module *module, const struct port *port, enum light light,
		   unsigned lane)
{
	double dbm = module->lanes[lane].dbm[light];

	if (!port_is_up(port) || !is_beyond(dbm, module->light_limits[light]))
		return false;
	return dbm > NO_LIGHT_DBM || (module->is_mapped && !module_is_dark(module, light));
}

struct brief
format_dbm(double dbm)
{
	struct brief words = { "no light" };

	if (dbm > NO_LIGHT_DBM)
		snprintf(words.text, sizeof words.text, dbm == round(dbm) ? "%.0f dBm" : "%.2f dBm",
			 dbm);
	return words;
}
