#include "mad/registers/codes.h"

#include "base/memory.h"

/* clang-format off */
const struct name fec_names[] = {
	{ 0, "none" }, { 1, "Fire code" }, { 2, "RS(528,514)" }, { 3, "low-latency RS(271,257)" },
	{ 4, "four-way interleaved RS(544,514)" }, { 5, "four-way RS(546,516) with PLR" },
	{ 6, "interleaved RS(544,514)" }, { 7, "RS(544,514)" },
	{ 8, "eight-way RS(546,516) with PLR" }, { 9, "low-latency RS(272,258)" },
	{ 10, "interleaved low-latency RS(272,258)" }, { 11, "interleaved RS(544,514) with PLR" },
	{ 12, "RS(544,514) with PLR" }, { 13, "RS(271,257) with PLR" },
	{ 14, "RS(272,258) with PLR" }, { 15, "interleaved RS(272,258) with PLR" },
	{ 16, "interleaved RS(288,258) with PLR" }, { 17, "interleaved RS(288,258) with PLR" },
	{ 18, "interleaved RS(288,258) with PLR" },
	{ 0 },
};

const struct name firmware_state_names[] = {
	{ 0, "disabled" }, { 1, "opening" }, { 2, "polling" }, { 3, "active" }, { 4, "closing" },
	{ 5, "physically up" }, { 6, "asleep" }, { 7, "receiver disabled" }, { 8, "signal detect" },
	{ 9, "receiver detect" }, { 10, "synchronising" }, { 11, "negotiating" },
	{ 12, "training" },
	{ 0 },
};

/* The vendor's sources disagree on 32, so it stays a number. */
const struct name link_down_reasons[] = {
	{ 0, "none recorded" }, { 1, "unknown" }, { 2, "high bit error rate" },
	{ 3, "block lock lost" }, { 4, "alignment lost" }, { 5, "FEC sync lost" },
	{ 6, "PLL lock lost" }, { 7, "FIFO overflow" }, { 8, "false SKIP" },
	{ 9, "too many minor errors" }, { 10, "PLR timed out" }, { 11, "heartbeat errors" },
	{ 12, "credit watchdog" }, { 13, "link integrity threshold" }, { 14, "buffer overrun" },
	{ 15, "out-of-band command, link healthy" }, { 16, "out-of-band command, high BER" },
	{ 17, "in-band command, link healthy" }, { 18, "in-band command, high BER" },
	{ 19, "verification gateway" }, { 20, "remote fault received" },
	{ 21, "the peer asked for it" }, { 22, "management command" }, { 23, "cable unplugged" },
	{ 24, "cable unreadable" }, { 25, "cable too hot" }, { 26, "current fault" },
	{ 27, "power budget" }, { 28, "fast recovery on raw BER" },
	{ 29, "fast recovery on effective BER" }, { 30, "fast recovery on symbol BER" },
	{ 31, "fast recovery on credit watchdog" }, { 33, "peer disabled" },
	{ 34, "peer disabled and locked" }, { 35, "peer overheated" }, { 36, "peer forced down" },
	{ 37, "peer reset" }, { 38, "reset without power cycle" }, { 39, "fast recovery on PLR" },
	{ 40, "forced by hardware" }, { 43, "too many recoveries" },
	{ 45, "too much bandwidth lost" }, { 46, "external laser fault" },
	{ 47, "high symbol error rate" }, { 50, "local fault received" },
	{ 60, "module reset unexpectedly" },
	{ 0 },
};

const struct name module_type_names[] = {
	{ 0, "unidentified" }, { 1, "active cable" }, { 2, "optical module" },
	{ 3, "passive copper" }, { 4, "unplugged" }, { 5, "twisted pair" },
	{ 6, "co-packaged optics" }, { 7, "co-packaged optics" }, { 8, "co-packaged optics" },
	{ 0 },
};

const struct name module_form_names[] = {
	{ 0, "QSFP28" }, { 1, "QSFP+" }, { 2, "SFP" }, { 3, "QSFP-to-SFP adapter" },
	{ 4, "backplane" }, { 5, "SFP-DD" }, { 6, "QSFP-DD" }, { 7, "QSFP with CMIS" },
	{ 8, "OSFP" }, { 9, "chip-to-chip" }, { 10, "DSFP" }, { 11, "split QSFP" },
	{ 12, "co-packaged" }, { 13, "co-packaged" }, { 14, "co-packaged" },
	{ 0 },
};

const struct name module_technology_names[] = {
	{ 0, "850 nm VCSEL" }, { 1, "1310 nm VCSEL" }, { 2, "1550 nm VCSEL" }, { 3, "1310 nm FP" },
	{ 4, "1310 nm DFB" }, { 5, "1550 nm DFB" }, { 6, "1310 nm EML" }, { 7, "1550 nm EML" },
	{ 8, "other" }, { 9, "1490 nm DFB" }, { 10, "unequalised copper" },
	{ 11, "equalised copper" }, { 12, "copper with limiting equalisers" },
	{ 13, "copper with limiting equalisers" }, { 14, "copper with limiting equalisers" },
	{ 15, "copper with linear equalisers" }, { 18, "copper with linear equalisers" },
	{ 19, "copper with linear equalisers" }, { 20, "copper with linear equalisers" },
	{ 16, "tunable laser, C band" }, { 17, "tunable laser, L band" },
	{ 0 },
};

static const struct {
	uint16_t first, last;
	const char *name;
} link_statuses[] = {
	{ 0, 0, "no issue" }, { 1, 1, "port closed by command" },
	{ 2, 2, "negotiation failed: no partner" }, { 3, 4, "negotiation failed" },
	{ 5, 8, "link training failed" }, { 9, 13, "no block, alignment or FEC lock" },
	{ 14, 14, "remote fault" }, { 15, 15, "bad signal integrity" },
	{ 16, 16, "the cable does not suit the port's protocol" },
	{ 17, 17, "bad signal integrity" }, { 18, 19, "internal error" },
	{ 20, 20, "unsupported cable" }, { 22, 23, "internal error" },
	{ 24, 32, "the cable does not suit the port's protocol" }, { 34, 35, "speed degraded" },
	{ 36, 36, "no partner in forced mode" }, { 38, 39, "negotiation failed" },
	{ 42, 42, "bad signal integrity" }, { 48, 49, "bad signal integrity" },
	{ 50, 50, "internal error" }, { 52, 52, "bad signal integrity" },
	{ 55, 55, "internal error" }, { 56, 56, "module lanes not in step" },
	{ 57, 57, "no signal" }, { 60, 60, "no partner for a long time" },
	{ 62, 66, "link training failed" }, { 69, 69, "negotiation failed" },
	{ 70, 70, "bit error rate too high" }, { 128, 128, "still diagnosing" },
	{ 1023, 1023, "no information" }, { 1024, 1024, "cable unplugged" },
	{ 1025, 1025, "long reach refused for a third-party cable" },
	{ 1026, 1026, "I2C bus stuck" }, { 1027, 1027, "bad or unsupported EEPROM" },
	{ 1028, 1028, "part number not allowed" }, { 1029, 1029, "unsupported cable" },
	{ 1030, 1030, "module shut down: too hot" }, { 1031, 1031, "cable shorted" },
	{ 1032, 1032, "module power exceeded" }, { 1033, 1033, "port forced down by command" },
	{ 1034, 1034, "module disabled by command" }, { 1035, 1035, "system power exceeded" },
	{ 1036, 1036, "module type not enabled" }, { 1040, 1040, "PCIe slot power exceeded" },
	{ 1042, 1042, "module or data path state fault" },
	{ 1043, 1046, "speed lowered by the module's stamping" },
	{ 1047, 1048, "module or data path state fault" }, { 1050, 1053, "module failed to boot" },
	{ 1054, 1054, "module held in low power by command" },
	{ 1055, 1063, "external laser fault" },
};
/* clang-format on */

const char *
link_status_name(uint64_t code)
{
	for (size_t i = 0; i < COUNT(link_statuses); i++)
		if (code >= link_statuses[i].first && code <= link_statuses[i].last)
			return link_statuses[i].name;
	return NULL;
}

bool
link_status_is_idle(int64_t code)
{
	enum {
		NO_PARTNER = 2,
		NO_FORCED_PARTNER = 36,
		LONG_WITHOUT_PARTNER = 60,
		NO_INFORMATION = 1023
	};

	return code <= NO_PARTNER || code == NO_FORCED_PARTNER || code == LONG_WITHOUT_PARTNER ||
	       code == NO_INFORMATION;
}
