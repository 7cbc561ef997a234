/* The demo's cables, modules, fans and firmware, as NVIDIA's vendor MADs tell of them. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "mad/bits.h"
#include "mad/header.h"
#include "mad/registers/codes.h"
#include "mad/registers/layouts.h"
#include "transport/demo/world.h"

enum { UPTIME_S = 41 * 86400, CLEARED_S = 86400, LANES = 4, WEAK_LANE = 2, FANS = 0x3fe };
enum { CODEWORD_BITS = 5440, MOST_CORRECTED = 15 };

static void
set_text(uint8_t *bytes, unsigned bit, unsigned bits, const char *text)
{
	memcpy(bytes + bit / 8, text, strnlen(text, bits / 8));
}

/* From 0 to 1, and always the same for a port and a purpose. */
static double
variety(const struct demo_port *port, unsigned purpose)
{
	return (port->node->lid * 7919U + port->number * 104729U + purpose * 1299709U) % 101 /
	       100.0;
}

static void
describe_firmware(const struct demo_world *world, const struct demo_node *node, uint8_t *data)
{
	static const struct board {
		uint16_t device;
		const char *psid;
		unsigned version[3];
	} boards[] = {
		{ 0xd2f0, "MT_0000000063", { 27, 2012, 1010 } },
		{ 0x101b, "MT_0000000223", { 20, 39, 1002 } },
		{ 0x1017, "MT_0000000010", { 16, 35, 3006 } },
	};
	const struct board *board = boards;

	while (board < boards + COUNT(boards) - 1 && board->device != node->device)
		board++;
	attribute_set(&general_info, data, "DeviceID", node->device);
	bits_set(data, GENERAL_INFO_UPTIME,
		 UPTIME_S - node->lid * 3600U + (uint64_t)world->seconds);
	set_text(data, GENERAL_INFO_PSID, board->psid);
	for (unsigned part = 0; part < COUNT(board->version); part++)
		bits_set(data, GENERAL_INFO_VERSION(part), board->version[part]);
	if (node->has_old_firmware)
		bits_set(data, GENERAL_INFO_VERSION(1), 2008);
	bits_set(data, GENERAL_INFO_HAS_REGISTERS, 1);
}

static void
set_alarms(uint8_t *data, unsigned bit, int low, int high)
{
	bits_set(data, bit, 16, (uint16_t)high);
	bits_set(data, bit + 16, 16, (uint16_t)low);
}

static void
describe_optics(const struct demo_port *port, uint8_t *data)
{
	bits_set(data, MODULE_FIRMWARE, 0x26640079);
	bits_set(data, MODULE_TEMPERATURE, (uint64_t)(256 * (44 + 12 * variety(port, 0))));
	bits_set(data, MODULE_SUPPLY, (uint64_t)(32600 + 400 * variety(port, 1)));
	for (unsigned lane = 0; lane < LANES; lane++) {
		double received = port->peer ? 850 + 350 * variety(port, 10 + lane) : 0;

		bits_set(data, MODULE_RX_POWER(lane),
			 port->has_weak_lane && lane == WEAK_LANE ? 62 : (uint64_t)received);
		bits_set(data, MODULE_TX_POWER(lane),
			 (uint64_t)(1100 + 250 * variety(port, 20 + lane)));
		bits_set(data, MODULE_BIAS(lane),
			 (uint64_t)(3550 + 150 * variety(port, 30 + lane)));
	}
	set_alarms(data, MODULE_TEMPERATURE_ALARMS, -10 * 256, 80 * 256);
	set_alarms(data, MODULE_SUPPLY_ALARMS, 31000, 35000);
	set_alarms(data, MODULE_RX_ALARMS, 91, 3467);
	set_alarms(data, MODULE_TX_ALARMS, 141, 3467);
	set_alarms(data, MODULE_BIAS_ALARMS, 2750, 4250);
}

/* Switches are joined by optical cables, and hosts by copper. */
static void
describe_module(const struct demo_port *port, uint8_t *data)
{
	const struct demo_port *far = port->peer ? port->peer : port;
	const struct demo_port *first = far->node < port->node ? far : port;
	bool is_optical = demo_is_switch(port->node) && demo_is_switch(far->node);
	char serial[32];

	if (!port->peer && !port->has_dead_cable) {
		bits_set(data, MODULE_TYPE, MODULE_UNPLUGGED);
		return;
	}
	snprintf(serial, sizeof serial, "DM2140%s%03u%02u", is_optical ? "FT" : "VS",
		 first->node->lid, first->number);
	set_text(data, MODULE_VENDOR, "Demo Cables");
	set_text(data, MODULE_PART, is_optical ? "AOC-HDR-020" : "DAC-HDR-002");
	set_text(data, MODULE_REVISION, "A3");
	set_text(data, MODULE_SERIAL, serial);
	set_text(data, MODULE_DATE, "211004");
	bits_set(data, MODULE_TYPE, is_optical ? MODULE_ACTIVE_CABLE : MODULE_COPPER);
	bits_set(data, MODULE_TECHNOLOGY, is_optical ? 0 : TECHNOLOGY_FIRST_COPPER << 4);
	bits_set(data, MODULE_LENGTH, is_optical ? 20 : 2);
	if (is_optical)
		describe_optics(port, data);
}

static void
describe_status(const struct demo_world *world, const struct demo_port *port, uint8_t *data)
{
	enum { NO_PARTNER = 2, NO_SIGNAL = 57 };

	if (demo_port_is_up(world, port)) {
		set_text(data, PDDR_STATUS_MESSAGE, "No issue was observed.");
	} else if (port->has_dead_cable) {
		bits_set(data, PDDR_STATUS_CODE, NO_SIGNAL);
		set_text(data, PDDR_STATUS_MESSAGE, "Signal not detected.");
	} else {
		bits_set(data, PDDR_STATUS_CODE, port->peer ? NO_PARTNER : LINK_STATUS_UNPLUGGED);
		set_text(data, PDDR_STATUS_MESSAGE,
			 port->peer ? "No partner detected." : "Cable is unplugged.");
	}
}

static unsigned
last_drop(const struct demo_world *world, const struct demo_port *port)
{
	enum { HIGH_BER = 2, ALIGNMENT_LOST = 4, PEER_RESET = 37 };

	if (port->has_dead_cable)
		return HIGH_BER;
	if (demo_flaps_so_far(world, port))
		return ALIGNMENT_LOST;
	return port->old_counts[COUNTER_LINK_DOWNED] ? PEER_RESET : 0;
}

static double
received_bits(const struct demo_world *world, const struct demo_port *port)
{
	return rate_bits_a_second(port->rate) * (CLEARED_S + world->seconds);
}

static double
raw_ber(const struct demo_port *port)
{
	return port->has_weak_lane ? 4e-5 : pow(10, -10 + 2.5 * variety(port, 2));
}

static void
set_ber(uint8_t *data, unsigned kind, double ber)
{
	double exponent = ber > 0 ? -floor(log10(ber)) : UINT8_MAX;

	bits_set(data, PPCNT_BER_EXPONENT(kind), (uint64_t)exponent);
	bits_set(data, PPCNT_BER_COEFFICIENT(kind),
		 ber > 0 ? (uint64_t)(ber * pow(10, exponent)) : 15);
}

static void
describe_error_rates(const struct demo_world *world, const struct demo_port *port, uint8_t *data)
{
	double bits = received_bits(world, port), symbol = 0;
	double effective = variety(port, 3) < 0.5 ? floor(bits * 1e-15) : 0;

	if (port->has_weak_lane) {
		symbol = floor(port->symbol_errors_a_second * (CLEARED_S + world->seconds));
		effective = 50 * symbol;
	}
	bits_set(data, PPCNT_MILLISECONDS, (uint64_t)(1000 * (CLEARED_S + world->seconds)));
	bits_set(data, PPCNT_BITS, (uint64_t)bits);
	bits_set(data, PPCNT_SYMBOL_ERRORS, (uint64_t)symbol);
	bits_set(data, PPCNT_EFFECTIVE_ERRORS, (uint64_t)effective);
	for (unsigned lane = 0; lane < port->rate.lanes; lane++) {
		double share = 1.0 / port->rate.lanes;

		if (port->has_weak_lane)
			share = lane == WEAK_LANE ? 0.997 : 0.001;

		bits_set(data, PPCNT_RAW_ERRORS(lane), (uint64_t)(bits * raw_ber(port) * share));
	}
	set_ber(data, 0, raw_ber(port));
	set_ber(data, 1, effective / bits);
	set_ber(data, 2, symbol / bits);
}

static void
describe_histogram(const struct demo_world *world, const struct demo_port *port, uint8_t *data)
{
	double bits = received_bits(world, port), codewords = bits * raw_ber(port);

	bits_set(data, PPCNT_BIN(0), (uint64_t)(bits / CODEWORD_BITS - codewords));
	for (unsigned bin = 1; bin < HISTOGRAM_BINS; bin++) {
		bits_set(data, PPCNT_BIN(bin), (uint64_t)codewords);
		codewords /= port->has_weak_lane ? 4 : 300;
	}
}

static void
describe_bins(uint8_t *data)
{
	bits_set(data, PPHCR_TYPE, 1);
	bits_set(data, PPHCR_BINS, HISTOGRAM_BINS);
	bits_set(data, PPHCR_MOST_CORRECTED, MOST_CORRECTED);
	for (unsigned bin = 0; bin < HISTOGRAM_BINS; bin++) {
		bits_set(data, PPHCR_BIN_HIGH(bin), bin);
		bits_set(data, PPHCR_BIN_LOW(bin), bin);
	}
}

static void
describe_lanes(uint8_t *data)
{
	bits_set(data, PMLP_WIDTH, LANES);
	for (unsigned lane = 0; lane < LANES; lane++)
		bits_set(data, PMLP_TX_LANE(lane), lane);
}

static void
describe_page(const struct demo_world *world, const struct demo_port *port, uint8_t *data)
{
	enum { RS_528 = 2, RS_544_PLR = 12 };

	switch (bits_get(data, PDDR_PAGE)) {
	case PDDR_MODULE:
		describe_module(port, data);
		break;
	case PDDR_STATUS:
		describe_status(world, port, data);
		break;
	case PDDR_LINK_DOWN:
		bits_set(data, PDDR_DOWN_LOCAL_REASON, last_drop(world, port));
		break;
	default:
		bits_set(data, PDDR_FEC, port->rate.speed == SPEED_HDR ? RS_544_PLR : RS_528);
	}
}

/* The demo's chips number their ports as InfiniBand does. */
static uint16_t
answer_for_port(const struct demo_world *world, const struct demo_node *node, uint32_t id,
		uint8_t *data)
{
	uint64_t number = bits_get(data, REGISTER_PORT);

	if (!number || number > node->port_count)
		return STATUS_BAD_VALUE;

	const struct demo_port *port = &node->ports[number];

	if (id == PDDR)
		describe_page(world, port, data);
	else if (id == PPCNT && port->peer && bits_get(data, PPCNT_GROUP) == PPCNT_ERROR_RATES)
		describe_error_rates(world, port, data);
	else if (id == PPCNT && port->rate.speed == SPEED_HDR)
		describe_histogram(world, port, data);
	else if (id == PPHCR && port->rate.speed == SPEED_HDR)
		describe_bins(data);
	else if (id == PMLP)
		describe_lanes(data);
	else if (id == PLIB)
		bits_set(data, PLIB_IB_PORT, number);
	return 0;
}

static uint16_t
answer_register(const struct demo_world *world, const struct demo_node *node, uint32_t id,
		uint8_t *data)
{
	static const enum pcam_feature features[] = { FEATURE_ERROR_RATES, FEATURE_PDDR,
						      FEATURE_SYMBOL_BER, FEATURE_EFFECTIVE_ERRORS,
						      FEATURE_MICROWATTS };
	char serial[16];

	switch (id) {
	case PCAM:
		for (size_t i = 0; i < COUNT(features); i++)
			bits_set(data, PCAM_FEATURE(features[i]), 1);
		return 0;
	case MTMP:
		bits_set(data, MTMP_TEMPERATURE, 8 * (uint64_t)(46 + 14 * variety(node->ports, 4)));
		bits_set(data, MTMP_WARNING, UINT64_C(8) * 105);
		return 0;
	case MFCR:
		bits_set(data, MFCR_TACHOMETERS, FANS);
		return 0;
	case MFSM:
		bits_set(data, MFSM_RPM, (uint64_t)(5600 + 900 * variety(node->ports, data[0])));
		return 0;
	case FORE:
		return 0;
	case MSGI:
		snprintf(serial, sizeof serial, "DM2138X%05u", node->lid * 417U);
		set_text(data, MSGI_SERIAL, serial);
		set_text(data, MSGI_PART, "DEMO-HDR-40");
		return 0;
	default:
		return answer_for_port(world, node, id, data);
	}
}

uint16_t
demo_answer_vendor(const struct demo_world *world, const struct demo_node *node, uint8_t *mad)
{
	if (node->role == ROLE_AGGREGATION)
		return STATUS_UNSUPPORTED;
	if (bits_get(mad, MAD_ATTRIBUTE) == ACCESS_REGISTER_ID)
		return answer_register(world, node, (uint32_t)bits_get(mad, MAD_MODIFIER),
				       mad + REGISTER_AT);
	describe_firmware(world, node, mad + GENERAL_INFO_AT);
	return 0;
}
