/* Mellanox's and OpenFabrics' vendor classes, and the names of baseboard attributes. */
#include "mad/families.h"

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

/* clang-format off */
#define RELEASE(what, name, bit, step, bits) \
	DEC(name "Major", bit, bits, "The major version of " what "."), \
	DEC(name "Minor", (bit) + (step), bits, "The minor version of " what "."), \
	DEC(name "SubMinor", (bit) + 2 * (step), bits, "The sub-minor version of " what ".")
#define BUILT(name, bit, bits) FORMATTED(format_digits, name, bit, bits, "When the firmware was built.")

static const struct field general_info_fields[] = {
	HEX("HWRevision", 64, 16, "The revision of the chip."),
	HEX("DeviceID", 80, 16, "The model of the chip."),
	FORMATTED(format_uptime, "Uptime", 288, 32, "The time since the device started."),
	RELEASE("the firmware", "FW", 328, 8, 8),
	HEX("BuildID", 352, 32, "The build of the firmware."),
	BUILT("Month", 384, 8), BUILT("Day", 392, 8), BUILT("Year", 400, 16), BUILT("Hour", 432, 16),
	STRING("PSID", 448, 128, "The board, for choosing firmware."),
	DEC("INIFileVersion", 576, 32, "The version of the firmware's settings."),
	RELEASE("the firmware in full; on the oldest devices, software", "ExtendedFW", 608, 32, 32),
	RELEASE("the software", "SW", 840, 8, 8),
};

const struct payload mellanox_payloads[] = {
	{ PARTS({ ROWS("GeneralInfo", 0x17, 108, general_info_fields) }), .headline = "DeviceID PSID",
	  .caveat = "Class 0x0a carries no OUI; this assumes a Mellanox device.", .at = 24 },
	{ 0 },
};

#define TEXT(name, about) ((const struct field[]){ STRING(name, 0, 216 * 8, about) })
#define HOST_NAME TEXT("HostName", "The name of the host that answered.")
static const struct field cookie_fields[] = { HEX("Cookie", 0, 64, "Comes back as it was sent.") };

const struct payload ping_payloads[] = {
	{ PARTS({ ROWS("Ping", 0x00, 216, HOST_NAME) }), .headline = "=HostName" },
	{ 0 },
};

const struct payload sysstat_payloads[] = {
	{ PARTS({ ROWS("Ping", 0x10, 8, cookie_fields) }) },
	{ PARTS({ ROWS("HostInfo", 0x11, 216, HOST_NAME) }), .headline = "=HostName" },
	{ PARTS({ ROWS("CPUInfo", 0x12, 216, TEXT("CPUInfo", "The host's processors.")) }) },
	{ 0 },
};

const struct name baseboard_attribute_names[] = {
	{ 0x20, "WriteVPD" }, { 0x21, "ReadVPD" }, { 0x22, "ResetIBML" },
	{ 0x23, "SetModulePMControl" }, { 0x24, "GetModulePMControl" }, { 0x25, "SetUnitPMControl" },
	{ 0x26, "GetUnitPMControl" }, { 0x27, "SetIOCPMControl" }, { 0x28, "GetIOCPMControl" },
	{ 0x29, "SetModuleState" }, { 0x2a, "SetModuleAttention" }, { 0x2b, "GetModuleStatus" },
	{ 0x2c, "IB2IBML" }, { 0x2d, "IB2CME" }, { 0x2e, "IB2MME" }, { 0x2f, "OEM" }, { 0 },
};

static const struct field key_info_fields[] = {
	KEY("B_Key", 0, 64, "The key that baseboard MADs must carry."),
};

const struct payload baseboard_payloads[] = {
	{ PARTS({ ROWS("BKeyInfo", 0x10, 8, key_info_fields) }) },
	{ 0 },
};
/* clang-format on */
