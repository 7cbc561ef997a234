/*
 * NVIDIA's GeneralInfo, and the firmware registers that AccessRegister carries, as the vendor's
 * mstflint lays them out. GeneralInfo counts its bits from MAD byte 24, and a register from 36.
 */
#pragma once

#include "mad/field.h"

enum { GENERAL_INFO_ID = 0x17, ACCESS_REGISTER_ID = 0x51, ACCESS_REGISTER_SMP_ID = 0xff52 };
enum { GENERAL_INFO_AT = 24, VS_KEY_SIZE = 8, REGISTER_AT = 36, REGISTER_SIZE = 220 };
enum { MODULE_LANES = 8, HISTOGRAM_BINS = 16, TACHOMETERS = 16 };

enum register_id {
	PMLP = 0x5002,
	PPCNT = 0x5008,
	PLIB = 0x500a,
	PDDR = 0x5031,
	PPHCR = 0x503e,
	PCAM = 0x507f,
	MFCR = 0x9001,
	MFSM = 0x9003,
	FORE = 0x9007,
	MTMP = 0x900a,
	MSGI = 0x9021,
};

enum { PDDR_OPERATION = 0, PDDR_STATUS = 1, PDDR_MODULE = 3, PDDR_LINK_DOWN = 6 };
enum { PPCNT_ERROR_RATES = 0x16, PPCNT_HISTOGRAM = 0x23 };

extern const struct attribute general_info, pcam, plib, pmlp, pddr_operation, pddr_status,
	pddr_module, pddr_link_down, ppcnt_error_rates, ppcnt_histogram, pphcr, mtmp, mfcr, mfsm,
	fore, msgi;

/* clang-format off */
#define REGISTER(name, size, rows) { (name), CLASS_MELLANOX, ACCESS_REGISTER_ID, (size), LAYOUT(rows), 0 }
/* clang-format on */

#define GENERAL_INFO_UPTIME 288, 32
#define GENERAL_INFO_SHORT_VERSION(part) 328 + 8 * (part), 8
#define GENERAL_INFO_PSID 448, 128
#define GENERAL_INFO_VERSION(part) 608 + 32 * (part), 32
#define GENERAL_INFO_HAS_REGISTERS 1099, 1

#define REGISTER_PORT 8, 8
#define REGISTER_IS_IB_PORT 16, 2

/* Of a multi-plane port. Planes count from 1, and 0 stands for all of them together. */
enum { LAST_REGISTER_PLANE = 4 };
#define PDDR_PLANE 20, 4 /* and PMLP's */
#define PPCNT_PLANE 52, 4
#define PPHCR_PLANE 24, 4

enum pcam_feature {
	FEATURE_ERROR_RATES = 0,
	FEATURE_PDDR = 43,
	FEATURE_SYMBOL_BER = 51,
	FEATURE_EFFECTIVE_ERRORS = 54,
	FEATURE_MICROWATTS = 66,
};
#define PCAM_GROUPS 0, 32
#define PCAM_FEATURE(feature) 447 - (feature), 1
#define PLIB_IB_PORT 22, 10
#define PMLP_HAS_RX_MAP 0, 1
#define PMLP_WIDTH 24, 8
#define PMLP_RX_LANE(lane) 36 + 32 * (lane), 4
#define PMLP_TX_LANE(lane) 44 + 32 * (lane), 4

#define PDDR_IN_MICROWATTS 33, 2
#define PDDR_PAGE 56, 8
#define PDDR_FEC 288, 16
#define PDDR_STATUS_CODE 112, 16
#define PDDR_STATUS_MESSAGE 160, 1600
#define PDDR_DOWN_BLAME 92, 4
#define PDDR_DOWN_LOCAL_REASON 120, 8
#define PDDR_DOWN_REMOTE_REASON 152, 8

enum module_type { MODULE_ACTIVE_CABLE = 1, MODULE_OPTICAL, MODULE_COPPER, MODULE_UNPLUGGED };
enum module_form {
	FORM_QSFP28,
	FORM_SFP = 2,
	FORM_QSA,
	FORM_SFP_DD = 5,
	FORM_QSFP_DD,
	FORM_QSFP_CMIS,
	FORM_OSFP,
	FORM_DSFP = 10
};
enum { TECHNOLOGY_FIRST_COPPER = 10, TECHNOLOGY_TUNABLE_C = 16, TECHNOLOGY_TUNABLE_L };
#define MODULE_TECHNOLOGY 64, 8
#define MODULE_TYPE 96, 4
#define MODULE_LENGTH 104, 8
#define MODULE_FORM 112, 8
#define MODULE_VENDOR 224, 128
#define MODULE_PART 352, 128
#define MODULE_REVISION 480, 32
#define MODULE_FIRMWARE 512, 32
#define MODULE_SERIAL 544, 128
#define MODULE_TEMPERATURE 672, 16
#define MODULE_SUPPLY 688, 16
#define MODULE_RX_POWER(lane) 704 + 16 * (lane), 16
#define MODULE_TX_POWER(lane) 832 + 16 * (lane), 16
#define MODULE_BIAS(lane) 960 + 16 * (lane), 16
/* Each is a high alarm, and then a low one. */
#define MODULE_TEMPERATURE_ALARMS 1088
#define MODULE_SUPPLY_ALARMS 1120
#define MODULE_RX_ALARMS 1152
#define MODULE_TX_ALARMS 1184
#define MODULE_BIAS_ALARMS 1216
#define MODULE_BIAS_SCALE 1300, 2
#define MODULE_DATE 1472, 64

#define PPCNT_GROUP 26, 6
#define PPCNT_MILLISECONDS 64, 64
#define PPCNT_BITS 128, 64
#define PPCNT_SYMBOL_ERRORS 192, 64
#define PPCNT_RAW_ERRORS(lane) 320 + 64 * (lane), 64
/* In the order raw, effective, symbol. */
#define PPCNT_BER_EXPONENT(kind) 848 + 32 * (kind), 8
#define PPCNT_BER_COEFFICIENT(kind) 860 + 32 * (kind), 4
#define PPCNT_EFFECTIVE_ERRORS 1056, 64
#define PPCNT_BIN(bin) 64 + 64 * (bin), 64
#define PPHCR_TYPE 0, 4
#define PPHCR_BINS 40, 8
#define PPHCR_MOST_CORRECTED 72, 8
#define PPHCR_BIN_HIGH(bin) 138 + 32 * (bin), 6
#define PPHCR_BIN_LOW(bin) 154 + 32 * (bin), 6

#define MTMP_SENSOR 20, 12
#define MTMP_TEMPERATURE 48, 16
#define MTMP_WARNING 112, 16
#define MFCR_TACHOMETERS 32, 16
#define MFSM_TACHOMETER 0, 8
#define MFSM_RPM 48, 16
#define FORE_TOO_SLOW 0, 16
#define MSGI_SERIAL 0, 192
#define MSGI_PART 256, 160
#define MSGI_PRODUCT 512, 512
