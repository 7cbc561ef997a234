/* The registers of a port: its lanes, its state, its cable and its error rates. */
#include "mad/families.h"
#include "mad/registers/codes.h"
#include "mad/registers/layouts.h"

static void
format_status(struct text *out, uint64_t code)
{
	text_add_decimal(out, code);
	if (link_status_name(code))
		text_printf(out, " (%s)", link_status_name(code));
}

static void
format_temperature(struct text *out, uint64_t value)
{
	text_printf(out, "%.1f C", (int16_t)value / 256.0);
}

static void
format_supply(struct text *out, uint64_t value)
{
	text_printf(out, "%.4f V", (double)value / 10000);
}

/* clang-format off */
#define FOUR(ROW, ...) ROW(__VA_ARGS__, 0), ROW(__VA_ARGS__, 1), ROW(__VA_ARGS__, 2), ROW(__VA_ARGS__, 3)
#define EIGHT(ROW, ...) FOUR(ROW, __VA_ARGS__), \
	ROW(__VA_ARGS__, 4), ROW(__VA_ARGS__, 5), ROW(__VA_ARGS__, 6), ROW(__VA_ARGS__, 7)
#define SIXTEEN(ROW, ...) EIGHT(ROW, __VA_ARGS__), \
	ROW(__VA_ARGS__, 8), ROW(__VA_ARGS__, 9), ROW(__VA_ARGS__, 10), ROW(__VA_ARGS__, 11), \
	ROW(__VA_ARGS__, 12), ROW(__VA_ARGS__, 13), ROW(__VA_ARGS__, 14), ROW(__VA_ARGS__, 15)
#define NUMBERED(name, PLACE, about, n) DEC(#name #n, PLACE(n), about)

static const struct name numbering_names[] = { { 0, "local port" }, { 1, "IB port" }, { 0 } };

#define LOCAL_PORT DEC("LocalPort", REGISTER_PORT, "The port that is asked about.")
#define PORT_INDEX LOCAL_PORT, ENUM(numbering_names, "PortNumbering", REGISTER_IS_IB_PORT, \
	"Whether LocalPort is the chip's own number, or InfiniBand's.")
#define PLANE_HELP "Which plane of a multi-plane port, from 1; 0 is all of them together."
#define PDDR_INDEX PORT_INDEX, DEC("Plane", PDDR_PLANE, PLANE_HELP), \
	DEC("Page", PDDR_PAGE, "Which page of the register this is.")
#define PPCNT_INDEX PORT_INDEX, HEX("Group", PPCNT_GROUP, "Which group of counters this is."), \
	DEC("Clear", 32, 1, "Clears the group, even in a Get."), DEC("Plane", PPCNT_PLANE, PLANE_HELP)

static const struct field pcam_fields[] = {
	BYTES("Registers", 64, 128, "Register 0x5000 + n exists if bit n, from the end, is set."),
	BYTES("Features", 320, 128, "Feature n exists if bit n, from the end, is set."),
};

static const struct field plib_fields[] = {
	LOCAL_PORT,
	DEC("IBPort", PLIB_IB_PORT, "The number that InfiniBand gives that port."),
};

#define LANE_MAP(about, n) DEC("RxLane" #n, PMLP_RX_LANE(n), about), DEC("TxLane" #n, PMLP_TX_LANE(n), about)

static const struct field pmlp_fields[] = {
	DEC("HasRxMap", PMLP_HAS_RX_MAP, "Without it, each lane receives where it transmits."),
	LOCAL_PORT,
	DEC("Plane", PDDR_PLANE, PLANE_HELP),
	DEC("Width", PMLP_WIDTH, "How many of the module's lanes the port has."),
	EIGHT(LANE_MAP, "The module's lane that carries this lane of the link."),
};

static const struct field operation_fields[] = {
	PDDR_INDEX,
	ENUM(firmware_state_names, "FirmwareState", 96, 8, "The state of the link, as the firmware has it."),
	ENUM(fec_names, "FEC", PDDR_FEC, "The error correction in use; PLR is link-level retransmission."),
};

static const struct field status_fields[] = {
	PDDR_INDEX,
	FORMATTED(format_status, "StatusCode", PDDR_STATUS_CODE, "What keeps the link from working."),
	STRING("StatusMessage", PDDR_STATUS_MESSAGE, "The same in the firmware's words."),
};

static const struct name blame_names[] = { { 0, "unknown" }, { 1, "local" }, { 2, "remote" }, { 0 } };

static const struct field link_down_fields[] = {
	PDDR_INDEX,
	ENUM(blame_names, "Blame", PDDR_DOWN_BLAME, "Whose receiver caused the latest drop."),
	CODE(link_down_reasons, "LocalReason", PDDR_DOWN_LOCAL_REASON, "Why this end dropped the link."),
	CODE(link_down_reasons, "RemoteReason", PDDR_DOWN_REMOTE_REASON, "Why the far end did."),
	DEC("OverallReason", 184, 8, "The local reason, or 100 more than the remote one."),
};

static const struct name module_state_names[] = {
	{ 1, "low power" }, { 2, "powering up" }, { 3, "ready" }, { 4, "powering down" }, { 5, "fault" },
	{ 0 },
};

#define POWER_UNIT "In microwatts; older firmware gives signed whole dBm."
#define BIAS_UNIT "In units of 2 uA, times 2 to the BiasScale."
#define ALARMS(how, name, bit, unit) \
	FORMATTED(how, name "High", bit, 16, "The module's high alarm. " unit), \
	FORMATTED(how, name "Low", (bit) + 16, 16, "The module's low alarm. " unit)

static const struct field module_fields[] = {
	PORT_INDEX,
	DEC("Plane", PDDR_PLANE, PLANE_HELP),
	DEC("InMicrowatts", PDDR_IN_MICROWATTS, "Asks for power in microwatts."),
	DEC("Page", PDDR_PAGE, "Which page of the register this is."),
	HEX("Technology", MODULE_TECHNOLOGY, "The laser or copper: all of it on CMIS, else the upper half."),
	ENUM(module_type_names, "Type", MODULE_TYPE, "What is plugged in."),
	DEC("Length", MODULE_LENGTH, "In metres; on CMIS, the top two bits choose 0.1, 1, 10 or 100 m."),
	ENUM(module_form_names, "Form", MODULE_FORM, "The kind of plug."),
	STRING("Vendor", MODULE_VENDOR, "Who made the cable or module."),
	STRING("PartNumber", MODULE_PART, "The vendor's part number."),
	HEX("Revision", MODULE_REVISION, "The part's revision, as text that ends at the right."),
	HEX("Firmware", MODULE_FIRMWARE, "The module's firmware: numbers of 8, 8 and 16 bits."),
	STRING("SerialNumber", MODULE_SERIAL, "The vendor's serial number."),
	FORMATTED(format_temperature, "Temperature", MODULE_TEMPERATURE, "Zero if there is no sensor."),
	FORMATTED(format_supply, "Supply", MODULE_SUPPLY, "The module's supply voltage."),
	EIGHT(NUMBERED, RxPower, MODULE_RX_POWER, "Light received. " POWER_UNIT),
	EIGHT(NUMBERED, TxPower, MODULE_TX_POWER, "Light sent. " POWER_UNIT),
	EIGHT(NUMBERED, Bias, MODULE_BIAS, "The laser's current. " BIAS_UNIT),
	ALARMS(format_temperature, "Temperature", MODULE_TEMPERATURE_ALARMS, ""),
	ALARMS(format_supply, "Supply", MODULE_SUPPLY_ALARMS, ""),
	ALARMS(text_add_decimal, "RxPower", MODULE_RX_ALARMS, POWER_UNIT),
	ALARMS(text_add_decimal, "TxPower", MODULE_TX_ALARMS, POWER_UNIT),
	ALARMS(text_add_decimal, "Bias", MODULE_BIAS_ALARMS, BIAS_UNIT),
	CODE(module_state_names, "ModuleState", 1248, 3, "The state of a CMIS module."),
	DEC("Wavelength", 1264, 16, "In nanometres."),
	DEC("BiasScale", MODULE_BIAS_SCALE, "See Bias0."),
	STRING("DateCode", MODULE_DATE, "When it was made, as YYMMDD, and its lot."),
};

#define BER(name, kind, about) \
	DEC(name "BERExponent", PPCNT_BER_EXPONENT(kind), "Errors a bit " about ": the negative power of ten."), \
	DEC(name "BERCoefficient", PPCNT_BER_COEFFICIENT(kind), "With exponent 255, 15 means no errors.")

static const struct field error_rate_fields[] = {
	PPCNT_INDEX,
	DEC("SinceClear", PPCNT_MILLISECONDS, "Milliseconds since this group was cleared."),
	DEC("ReceivedBits", PPCNT_BITS, "Bits received in that time."),
	DEC("SymbolErrors", PPCNT_SYMBOL_ERRORS, "Errors left after FEC and retransmission."),
	DEC("CorrectedBits", 256, 64, "Bits that FEC corrected."),
	EIGHT(NUMBERED, RawErrors, PPCNT_RAW_ERRORS, "Errors before FEC, on this lane of the link."),
	BER("Raw", 0, "before FEC"),
	BER("Effective", 1, "after FEC"),
	BER("Symbol", 2, "after FEC and retransmission"),
	DEC("EffectiveErrors", PPCNT_EFFECTIVE_ERRORS, "Errors left after FEC."),
};

static const struct field histogram_fields[] = {
	PPCNT_INDEX,
	SIXTEEN(NUMBERED, Bin, PPCNT_BIN, "Codewords with as many corrected symbols as PPHCR gives this bin."),
};

static const struct name histogram_names[] = {
	{ 0, "none" }, { 1, "RS(544,514)" }, { 2, "low-latency RS" }, { 3, "RS(528,514)" },
	{ 4, "test pattern" }, { 0 },
};

#define BIN_RANGE(about, n) DEC("BinHigh" #n, PPHCR_BIN_HIGH(n), about), DEC("BinLow" #n, PPHCR_BIN_LOW(n), about)

static const struct field pphcr_fields[] = {
	ENUM(histogram_names, "HistogramType", PPHCR_TYPE, "The code whose corrections are counted."),
	PORT_INDEX,
	DEC("Plane", PPHCR_PLANE, PLANE_HELP),
	DEC("Bins", PPHCR_BINS, "How many bins the histogram has."),
	DEC("MostCorrected", PPHCR_MOST_CORRECTED, "The most symbols that a codeword can have corrected."),
	SIXTEEN(BIN_RANGE, "The range of corrected symbols that this bin counts."),
};

const struct attribute pcam = REGISTER("PCAM", 56, pcam_fields);
const struct attribute plib = REGISTER("PLIB", 4, plib_fields);
const struct attribute pmlp = REGISTER("PMLP", 36, pmlp_fields);
const struct attribute pddr_operation = REGISTER("PDDR page 0", 40, operation_fields);
const struct attribute pddr_status = REGISTER("PDDR page 1", REGISTER_SIZE, status_fields);
const struct attribute pddr_module = REGISTER("PDDR page 3", 192, module_fields);
const struct attribute pddr_link_down = REGISTER("PDDR page 6", 24, link_down_fields);
const struct attribute ppcnt_error_rates = REGISTER("PPCNT group 0x16", 140, error_rate_fields);
const struct attribute ppcnt_histogram = REGISTER("PPCNT group 0x23", 136, histogram_fields);
const struct attribute pphcr = REGISTER("PPHCR", 80, pphcr_fields);
/* clang-format on */
