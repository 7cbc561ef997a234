/* Class 0x0a for the decoder: the modifier names a register, and the register its page. */
#include "mad/families.h"
#include "mad/registers/layouts.h"

enum { REGISTER_BIT = 32 }; /* within the payload, after the block number */

/* clang-format off */
static const struct name register_names[] = {
	{ PMLP, "PMLP" }, { PPCNT, "PPCNT" }, { PLIB, "PLIB" }, { PDDR, "PDDR" }, { PPHCR, "PPHCR" },
	{ PCAM, "PCAM" }, { MFCR, "MFCR" }, { MFSM, "MFSM" }, { FORE, "FORE" }, { MTMP, "MTMP" },
	{ MSGI, "MSGI" }, { 0x504a, "PLLP" }, { 0x9004, "MFSL" }, { 0x9009, "MTCAP" },
	{ 0x900d, "MSPS" }, { 0x9014, "MCIA" }, { 0 },
};

static const struct field modifier_fields[] = {
	CODE(register_names, "register", 16, 16, "The register that is read or written."),
};

#define BLOCK 12, 4

static const struct field access_fields[] = {
	DEC("Block", BLOCK, "Block n holds the register from byte 220 times n."),
};

#define FIRST_BLOCK { BLOCK, 0, 0 }
#define IN_PAYLOAD(bit, bits) REGISTER_BIT + (bit), (bits)
#define WHOLE(rows, id) { &(rows), REGISTER_BIT, READ_REGISTER, { FIRST_BLOCK }, .modifier = (id) }
#define PAGE(rows, id, place, page) \
	{ &(rows), REGISTER_BIT, READ_REGISTER, { FIRST_BLOCK, { IN_PAYLOAD(place), (page), (page) } }, \
	  .modifier = (id) }
#define ASSUMED .caveat = "Class 0x0a carries no OUI; this assumes a Mellanox device."

const struct payload mellanox_payloads[] = {
	{ PARTS({ .attribute = &general_info }), .headline = "DeviceID PSID", ASSUMED,
	  .at = GENERAL_INFO_AT },
	{ PARTS({ ROWS("AccessRegister", ACCESS_REGISTER_ID, 4 + REGISTER_SIZE, access_fields) },
		WHOLE(pcam, PCAM), WHOLE(plib, PLIB), WHOLE(pmlp, PMLP),
		PAGE(pddr_operation, PDDR, PDDR_PAGE, PDDR_OPERATION),
		PAGE(pddr_status, PDDR, PDDR_PAGE, PDDR_STATUS),
		PAGE(pddr_module, PDDR, PDDR_PAGE, PDDR_MODULE),
		PAGE(pddr_link_down, PDDR, PDDR_PAGE, PDDR_LINK_DOWN),
		PAGE(ppcnt_error_rates, PPCNT, PPCNT_GROUP, PPCNT_ERROR_RATES),
		PAGE(ppcnt_histogram, PPCNT, PPCNT_GROUP, PPCNT_HISTOGRAM),
		WHOLE(pphcr, PPHCR), WHOLE(mtmp, MTMP), WHOLE(mfcr, MFCR), WHOLE(mfsm, MFSM),
		WHOLE(fore, FORE), WHOLE(msgi, MSGI)),
	  .modifier = LAYOUT(modifier_fields), .headline = "LocalPort Page Group Tachometer SerialNumber",
	  .aliases = "AccessRegisterGMP", ASSUMED },
	{ 0 },
};
/* clang-format on */
