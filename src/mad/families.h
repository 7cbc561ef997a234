/* The tables that catalog.c gathers, and the lists that they share. */
#pragma once

#include "mad/catalog.h"
#include "mad/smp.h"

extern const struct part plain_headers[], smp_headers[], directed_headers[], sa_headers[],
	pma_headers[], baseboard_headers[], congestion_headers[], mellanox_headers[],
	vendor_headers[], omni_path_directed_headers[], omni_path_pa_headers[];

extern const struct payload general_payloads[], smp_payloads[], sa_payloads[], cm_payloads[],
	baseboard_payloads[], congestion_payloads[], mellanox_payloads[], ping_payloads[],
	sysstat_payloads[], omni_path_general_payloads[], omni_path_smp_payloads[],
	omni_path_sa_payloads[], omni_path_pa_payloads[];
extern struct payload pma_payloads[];

void pma_payloads_prepare(void);
void congestion_payloads_prepare(void);

extern const struct part smp_notice_parts[], sa_notice_parts[];
extern const struct attribute inform_info, speed_width_pairs;

extern const struct name rate_names[], baseboard_attribute_names[], omni_path_smp_names[],
	omni_path_sa_names[], omni_path_pm_names[], omni_path_pa_names[];

void format_service_id(struct text *out, uint64_t id);
void format_ipv4(struct text *out, uint64_t address);

#define NOTICE_HEADLINE "=TrapNumber"

/* clang-format off */
/* The bits of ClassPortInfo's CapabilityMask that mean the same in every class. */
#define GENERAL_CAPABILITIES { 0, "Trap" }, { 1, "Notice" }, { 2, "CapabilityMask2" }

/* Rows in short: a name, a place and a line of help. */
#define SHOWN(how, name, ...) { name, ROW_REST(how, __VA_ARGS__) }
#define ROW_REST(how, bit, bits, about) (bit), (bits), .show = (how), .help = (about)
#define DEC(...) SHOWN(SHOW_DEC, __VA_ARGS__)
#define HEX(...) SHOWN(SHOW_HEX, __VA_ARGS__)
#define LID(...) SHOWN(SHOW_LID, __VA_ARGS__)
#define GID(...) SHOWN(SHOW_GID, __VA_ARGS__)
#define GUID(...) SHOWN(SHOW_GUID, __VA_ARGS__)
#define PKEY(...) SHOWN(SHOW_PKEY, __VA_ARGS__)
#define TIME(...) SHOWN(SHOW_TIME, __VA_ARGS__)
#define STRING(...) SHOWN(SHOW_STRING, __VA_ARGS__)
#define BYTES(...) SHOWN(SHOW_BYTES, __VA_ARGS__)
#define KEY(name, ...) { name, ROW_REST(SHOW_HEX, __VA_ARGS__), .secret = true }
#define LISTED(how, list, name, ...) { name, ROW_REST(how, __VA_ARGS__), .names = (list) }
#define ENUM(...) LISTED(SHOW_ENUM, __VA_ARGS__)
#define FLAGS(...) LISTED(SHOW_FLAGS, __VA_ARGS__)
#define CODE(...) LISTED(SHOW_DEC, __VA_ARGS__)
#define FORMATTED(how, name, ...) { name, ROW_REST(SHOW_HEX, __VA_ARGS__), .format = (how) }
/* clang-format on */
