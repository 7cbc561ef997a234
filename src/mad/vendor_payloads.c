/* OpenFabrics' vendor classes, and the names of baseboard attributes. */
#include "mad/families.h"

/* clang-format off */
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
