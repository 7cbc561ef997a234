/* ibdiagnet2.cables: a block of "Name: value" lines for each port, which become its PDDR page 3. */
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/parse.h"
#include "fabric/physical/module.h"
#include "mad/bits.h"
#include "mad/catalog.h"
#include "store/import/import.h"

enum { POWERS = 2 * MODULE_LANES, POWER_ALARMS = 4, MOST_DBM = 40 };

struct block {
	struct import *import;
	struct port *port; /* NULL while lines are passed over */
	struct draft draft;
	bool has_values;
	double dbm[POWERS];	     /* received, then transmitted; NAN if not given */
	double alarms[POWER_ALARMS]; /* as in the register, in either unit; or NAN */
	double length_m;
	int technology; /* or -1 */
};

struct heading {
	unsigned port;
	uint64_t guid;
};

/* "Port=1 Lid=0x0018 GUID=0xb0cf0e0300e5b940 Port Name=..." */
static bool
scan_heading(const char *line, struct heading *heading)
{
	uint64_t lid;

	return scan_literal(&line, "Port=") && scan_decimal(&line, MOST_PORTS, &heading->port) &&
	       scan_literal(&line, "Lid=") && scan_hex(&line, &lid) &&
	       scan_literal(&line, "GUID=") && scan_hex(&line, &heading->guid);
}

/* ibdiagnet's counters have the same headings, so it takes a line of the block to tell. */
static bool
is_cables_line(const char *line)
{
	return scan_literal(&line, "SN:");
}

/* NAN for "N/A" and the like, and with a complaint for anything else that is no number. */
static double
read_real(struct block *block, const char *name, const char *value)
{
	char *end;
	double number = strtod(value, &end);

	if (end != value && isfinite(number))
		return number;
	if (*value && *value != 'N' && *value != 'n')
		import_complain(block->import, block->import->line_number,
				"%.40s cannot be \"%.40s\"", name, value);
	return NAN;
}

static void
set_16_bits(struct draft *draft, unsigned bit, double value)
{
	if (value >= INT16_MIN && value <= UINT16_MAX)
		draft_set(draft, bit, 16, (uint64_t)lround(value));
}

/* Negative whole dBm are printed as unsigned. */
static double
as_signed(double value)
{
	return value > INT16_MAX ? value - (UINT16_MAX + 1) : value;
}

/* "RX1 Power: 1.585 mW, 2.000 dBm", where the mW can be nonsense; "TX1 Bias: 7.242 mA". */
static bool
read_lane(struct block *block, const char *name, const char *value)
{
	const char *rest = name, *comma = strchr(value, ',');
	bool is_rx = scan_literal(&rest, "RX");
	unsigned lane;

	if (!(is_rx || scan_literal(&rest, "TX")) || !scan_decimal(&rest, MODULE_LANES, &lane) ||
	    !lane--)
		return false;
	if (scan_literal(&rest, "Bias"))
		set_16_bits(&block->draft, BIT_OF(MODULE_BIAS(lane)),
			    read_real(block, name, value) * 500);
	else if (!scan_literal(&rest, "Power") || !comma)
		return false;
	else if (strstr(comma, "-inf"))
		block->dbm[is_rx ? lane : MODULE_LANES + lane] = NO_LIGHT_DBM;
	else
		block->dbm[is_rx ? lane : MODULE_LANES + lane] =
			as_signed(read_real(block, name, comma + 1));
	return true;
}

static void
read_form(struct block *block, const char *value)
{
	static const struct name forms[] = {
		{ FORM_OSFP, "OSFP" },		 { FORM_QSFP_DD, "QSFP-DD" },
		{ FORM_QSFP_DD, "QSFP_DD" },	 { FORM_QSFP28, "QSFP28" },
		{ FORM_QSFP_CMIS, "QSFP_CMIS" }, { 0 },
	};

	for (const struct name *form = forms; form->name; form++)
		if (!strncasecmp(value, form->name, strlen(form->name)))
			draft_set(&block->draft, MODULE_FORM, form->value);
}

static void
read_version(struct block *block, const char *value)
{
	unsigned major, minor, patch;

	if (scan_decimal(&value, UINT8_MAX, &major) && scan_literal(&value, ".") &&
	    scan_decimal(&value, UINT8_MAX, &minor) && scan_literal(&value, ".") &&
	    scan_decimal(&value, UINT16_MAX, &patch))
		draft_set(&block->draft, MODULE_FIRMWARE,
			  (uint64_t)major << 24 | minor << 16 | patch);
}

static void
read_date(struct block *block, const char *value)
{
	if (strlen(value) == strlen("YY-MM-DD"))
		draft_set_text(&block->draft, MODULE_DATE,
			       (const char[]){ value[0], value[1], value[3], value[4], value[6],
					       value[7], 0 });
}

static void
read_value(struct block *block, const char *name, const char *value)
{
	/* clang-format off */
	static const struct {
		const char *name;
		unsigned bit, bits;
		double scale; /* 0 for text */
	} plain[] = {
		{ "Vendor", MODULE_VENDOR, 0 }, { "PN", MODULE_PART, 0 }, { "SN", MODULE_SERIAL, 0 },
		{ "Rev", MODULE_REVISION, 0 }, { "Temperature", MODULE_TEMPERATURE, 256 },
		{ "Supply Voltage Reporting", MODULE_SUPPLY, 0.01 },
		{ "AlarmTemperatureHighThresh", MODULE_TEMPERATURE_ALARMS, 16, 256 },
		{ "AlarmTemperatureLowThresh", MODULE_TEMPERATURE_ALARMS + 16, 16, 256 },
		{ "AlarmVoltageHighThresh", MODULE_SUPPLY_ALARMS, 16, 0.01 },
		{ "AlarmVoltageLowThresh", MODULE_SUPPLY_ALARMS + 16, 16, 0.01 },
		{ "TXBiasHighThresh", MODULE_BIAS_ALARMS, 16, 1 },
		{ "TXBiasLowThresh", MODULE_BIAS_ALARMS + 16, 16, 1 },
	};
	static const char *const alarms[POWER_ALARMS] = {
		"RXPowerHighThresh", "RXPowerLowThresh", "TXPowerHighThresh", "TXPowerLowThresh",
	};
	/* clang-format on */
	uint64_t code;

	if (!strcmp(value, "N/A") || !strcmp(value, "NA") || read_lane(block, name, value))
		return;
	for (size_t i = 0; i < COUNT(plain); i++) {
		if (strcmp(name, plain[i].name))
			continue;
		if (plain[i].scale > 0)
			set_16_bits(&block->draft, plain[i].bit,
				    read_real(block, name, value) * plain[i].scale);
		else
			draft_set_text(&block->draft, plain[i].bit, plain[i].bits, value);
		block->has_values = true;
	}
	for (size_t i = 0; i < POWER_ALARMS; i++)
		if (!strcmp(name, alarms[i]))
			block->alarms[i] = as_signed(read_real(block, name, value));
	if (!strcmp(name, "Identifier"))
		read_form(block, value);
	else if (!strcmp(name, "Length"))
		block->length_m = read_real(block, name, value);
	else if (!strcmp(name, "FW Version"))
		read_version(block, value);
	else if (!strcmp(name, "DateCode"))
		read_date(block, value);
	else if (!strcmp(name, "Transmitter Technology") && parse_number(value, UINT8_MAX, &code))
		block->technology = (int)code;
	else if (!strcmp(name, "Type") && strcasestr(value, "copper") &&
		 strcasestr(value, "unequalized"))
		draft_set(&block->draft, MODULE_TYPE, MODULE_COPPER);
}

/* Their encodings depend on the form, which may come later or not at all. */
static void
set_length_and_technology(struct block *block)
{
	enum { MOST_STEPS = 63 };
	struct draft *draft = &block->draft;
	bool is_cmis = module_form_is_cmis((int64_t)bits_get(draft->bytes, MODULE_FORM));
	double steps = block->length_m * 10;
	uint64_t power = 0;

	for (; steps > MOST_STEPS && power <= 3; power++)
		steps /= 10;
	if (is_cmis && steps > 0 && power <= 3)
		draft_set(draft, MODULE_LENGTH, power << 6 | (uint64_t)lround(steps));
	else if (!is_cmis && block->length_m >= 1 && block->length_m <= UINT8_MAX)
		draft_set(draft, MODULE_LENGTH, (uint64_t)lround(block->length_m));
	/* SFF-8636 keeps the code in the upper half of the byte, and some files give it alone. */
	if (block->technology >= 0 && !is_cmis && block->technology <= 0xf)
		draft_set(draft, MODULE_TECHNOLOGY, (uint64_t)block->technology << 4);
	else if (block->technology >= 0)
		draft_set(draft, MODULE_TECHNOLOGY, (uint64_t)block->technology);
}

/* The readings go into the unit of the alarms, as in the register. Without alarms, it is unknown.
 */
static void
set_light(struct block *block)
{
	bool in_dbm = block->alarms[0] <= MOST_DBM;

	if (!(block->alarms[0] > block->alarms[1]))
		return;
	for (unsigned i = 0; i < POWER_ALARMS; i++)
		set_16_bits(&block->draft, MODULE_RX_ALARMS + 16 * i, block->alarms[i]);
	for (unsigned i = 0; i < POWERS; i++)
		set_16_bits(&block->draft, BIT_OF(MODULE_RX_POWER(i)),
			    in_dbm ? block->dbm[i] : 1000 * pow(10, block->dbm[i] / 10));
}

static void
end_block(struct block *block)
{
	if (block->port && block->has_values) {
		set_length_and_technology(block);
		set_light(block);
		import_record(block->import, register_query(block->port, &pddr_module),
			      &block->draft);
	}
	*block = (struct block){ block->import, .length_m = NAN, .technology = -1 };
	for (size_t i = 0; i < POWERS; i++)
		block->dbm[i] = block->alarms[i % POWER_ALARMS] = NAN;
}

static struct port *
find_port(struct import *import, const struct heading *heading)
{
	struct port *end = fabric_port_by_guid(import->fabric, heading->guid);
	struct node *node = end ? end->node : fabric_node(import->fabric, heading->guid);

	if (node && heading->port && heading->port <= node->port_count)
		return &node->ports[heading->port];
	import_complain(import, import->line_number,
			"this cable is left out: the fabric has no port %u of 0x%016" PRIx64,
			heading->port, heading->guid);
	return NULL;
}

static void
add_cables(struct import *import)
{
	struct block block = { .import = import };
	struct heading heading;

	for (char *line; (line = import_line(import));) {
		char *colon = strchr(line, ':');

		if (scan_heading(line, &heading)) {
			end_block(&block);
			block.port = find_port(import, &heading);
		} else if (!strncmp(line, "Port=", strlen("Port="))) {
			end_block(&block);
			import_complain(import, import->line_number,
					"this cable is left out: its heading is damaged");
		} else if (block.port && colon) {
			*colon = '\0';
			read_value(&block, trim(line), trim(colon + 1));
		}
	}
	end_block(&block);
}

const struct importer cables_importer = {
	.name = "ibdiagnet's cables",
	.gives = "cable data",
	.file_names = { "*.cables" },
	.claims = is_cables_line,
	.add = add_cables,
};
