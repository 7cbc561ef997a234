/* What a whole device tells: its firmware, its temperature, its fans and its serial number. */
#include "mad/families.h"
#include "mad/registers/layouts.h"

static void
format_uptime(struct text *out, uint64_t seconds)
{
	text_add_decimal(out, seconds);
	text_add(out, " s");
}

/* Dates are written so that they read rightly in hex. */
static void
format_digits(struct text *out, uint64_t value)
{
	text_add_hex(out, value, 2);
}

static void
format_temperature(struct text *out, uint64_t eighths)
{
	text_printf(out, "%g C", (int16_t)eighths / 8.0);
}

/* clang-format off */
#define RELEASE(what, name, PLACE) \
	DEC(name "Major", PLACE(0), "The major version of " what "."), \
	DEC(name "Minor", PLACE(1), "The minor version of " what "."), \
	DEC(name "SubMinor", PLACE(2), "The sub-minor version of " what ".")
#define SOFTWARE_VERSION(part) 840 + 8 * (part), 8
#define BUILT(name, bit, bits) FORMATTED(format_digits, name, bit, bits, "When the firmware was built.")
#define MORE_CAPABILITIES(word) HEX("CapabilityMask" #word, 1088 + 32 * (word), 32, "Further capabilities.")

static const struct name capability_names[] = { { 20, "AccessRegister" }, { 0 } };

static const struct field general_info_fields[] = {
	HEX("HWRevision", 64, 16, "The revision of the chip."),
	HEX("DeviceID", 80, 16, "The model of the chip."),
	FORMATTED(format_uptime, "Uptime", GENERAL_INFO_UPTIME, "The time since the device started."),
	RELEASE("the firmware", "FW", GENERAL_INFO_SHORT_VERSION),
	HEX("BuildID", 352, 32, "The build of the firmware."),
	BUILT("Month", 384, 8), BUILT("Day", 392, 8), BUILT("Year", 400, 16), BUILT("Hour", 432, 16),
	STRING("PSID", GENERAL_INFO_PSID, "The board, for choosing firmware."),
	DEC("INIFileVersion", 576, 32, "The version of the firmware's settings."),
	RELEASE("the firmware in full; on the oldest devices, software", "ExtendedFW", GENERAL_INFO_VERSION),
	RELEASE("the software", "SW", SOFTWARE_VERSION),
	FLAGS(capability_names, "CapabilityMask0", 1088, 32, "Which of the vendor's MADs it answers."),
	MORE_CAPABILITIES(1), MORE_CAPABILITIES(2), MORE_CAPABILITIES(3),
};

static const struct field mtmp_fields[] = {
	DEC("Sensor", MTMP_SENSOR, "0 is the hottest point of the chip."),
	FORMATTED(format_temperature, "Temperature", MTMP_TEMPERATURE, "The present reading."),
	DEC("KeepsPeak", 64, 1, "Whether Peak is valid."),
	DEC("ResetPeak", 65, 1, "Resets Peak."),
	FORMATTED(format_temperature, "Peak", 80, 16, "The highest reading."),
	FORMATTED(format_temperature, "WarningOn", MTMP_WARNING, "The device warns above this."),
	FORMATTED(format_temperature, "WarningOff", 144, 16, "It stops warning below this."),
	STRING("SensorName", 192, 64, "What the sensor is called."),
};

static const struct field mfcr_fields[] = {
	HEX("Tachometers", MFCR_TACHOMETERS, "Bit n is set if tachometer n exists."),
};

static const struct field mfsm_fields[] = {
	DEC("Tachometer", MFSM_TACHOMETER, "The fan that is asked about."),
	DEC("RPM", MFSM_RPM, "Revolutions a minute."),
};

static const struct field fore_fields[] = {
	HEX("TooSlow", FORE_TOO_SLOW, "Bit n is set if tachometer n is under its limit."),
	HEX("TooFast", 32, 16, "Bit n is set if tachometer n is over its limit."),
};

static const struct field msgi_fields[] = {
	STRING("SerialNumber", MSGI_SERIAL, "The serial number of the chassis."),
	STRING("PartNumber", MSGI_PART, "Its part number."),
	STRING("Revision", 448, 32, "Its revision."),
	STRING("Product", MSGI_PRODUCT, "Its name."),
};

const struct attribute general_info = {
	"GeneralInfo", CLASS_MELLANOX, GENERAL_INFO_ID, 152, LAYOUT(general_info_fields), 0
};
const struct attribute mtmp = REGISTER("MTMP", 32, mtmp_fields);
const struct attribute mfcr = REGISTER("MFCR", 8, mfcr_fields);
const struct attribute mfsm = REGISTER("MFSM", 8, mfsm_fields);
const struct attribute fore = REGISTER("FORE", 8, fore_fields);
const struct attribute msgi = REGISTER("MSGI", 128, msgi_fields);
/* clang-format on */
