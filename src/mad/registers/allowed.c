#include "mad/registers/allowed.h"

#include <string.h>

#include "base/memory.h"
#include "mad/bits.h"

/*
 * Never add PDDR page 9 or MCIA: the module's latched flags may clear when they are read. MSPS, the
 * power supplies, has no published layout, and access by SMP (attribute 0xFF52) needs a Set.
 *
 * These requests follow mstflint's source. Only hardware can settle:
 * - whether the short registers, all but PDDR and PPCNT, answer a Get: NVIDIA's tools Set first;
 * - whether the first 220 bytes of a register may be read without the rest;
 * - whether a reply repeats the page, port and plane; one that does not is called garbled;
 * - what a device does with a request that lacks its VS_Key;
 * - how long a read takes, and whether it waits for the module's I2C bus;
 * - whether an XDR switch needs a plane besides the port, which already names one. None is sent.
 */
static const struct allowed_register allowed[] = {
	{ &pcam, PCAM, 0, INDEX_NONE, "list of features" },
	{ &plib, PLIB, 0, INDEX_LOCAL_PORT, "port map" },
	{ &pmlp, PMLP, 0, INDEX_LOCAL_PORT, "lane map" },
	{ &pddr_operation, PDDR, PDDR_OPERATION, INDEX_PORT, "FEC mode" },
	{ &pddr_status, PDDR, PDDR_STATUS, INDEX_PORT, "link status" },
	{ &pddr_module, PDDR, PDDR_MODULE, INDEX_PORT, "cable data" },
	{ &pddr_link_down, PDDR, PDDR_LINK_DOWN, INDEX_PORT, "link-down reason" },
	{ &ppcnt_error_rates, PPCNT, PPCNT_ERROR_RATES, INDEX_PORT, "error rates" },
	{ &ppcnt_histogram, PPCNT, PPCNT_HISTOGRAM, INDEX_PORT, "FEC histogram" },
	{ &pphcr, PPHCR, 0, INDEX_PORT, "histogram bins" },
	{ &mtmp, MTMP, 0, INDEX_NONE, "temperature" },
	{ &mfcr, MFCR, 0, INDEX_NONE, "list of fans" },
	{ &mfsm, MFSM, 0, INDEX_TACHOMETER, "fan speed" },
	{ &fore, FORE, 0, INDEX_NONE, "fan alarms" },
	{ &msgi, MSGI, 0, INDEX_NONE, "serial number" },
};

const struct allowed_register *
allowed_register_of(const struct attribute *attribute)
{
	for (size_t i = 0; i < COUNT(allowed); i++)
		if (allowed[i].attribute == attribute)
			return &allowed[i];
	return NULL;
}

static const struct allowed_register *
find(const struct register_request *request)
{
	for (size_t i = 0; i < COUNT(allowed); i++)
		if (allowed[i].id == request->id && allowed[i].page == request->page)
			return &allowed[i];
	return NULL;
}

/* Where a register names a plane; the width is 0 if it has none. */
struct plane_field {
	unsigned bit, width;
};

static struct plane_field
plane_field_of(uint16_t id)
{
	switch (id) {
	case PDDR:
	case PMLP:
		return (struct plane_field){ PDDR_PLANE };
	case PPCNT:
		return (struct plane_field){ PPCNT_PLANE };
	case PPHCR:
		return (struct plane_field){ PPHCR_PLANE };
	default:
		return (struct plane_field){ 0 };
	}
}

bool
allowed_register_build(const struct register_request *request, uint8_t *bytes)
{
	const struct allowed_register *row = find(request);
	struct plane_field plane = plane_field_of(request->id);

	memset(bytes, 0, REGISTER_SIZE);
	if (!row || request->plane > LAST_REGISTER_PLANE || (request->plane && !plane.width))
		return false;
	if (request->plane)
		bits_set(bytes, plane.bit, plane.width, request->plane);
	if (row->id == PDDR)
		bits_set(bytes, PDDR_PAGE, row->page);
	if (row->id == PPCNT)
		bits_set(bytes, PPCNT_GROUP, row->page);
	if (row->attribute == &pddr_module)
		bits_set(bytes, PDDR_IN_MICROWATTS, 1);
	if (row->index == INDEX_PORT)
		bits_set(bytes, REGISTER_IS_IB_PORT, request->is_ib_port);
	if (row->index == INDEX_PORT || row->index == INDEX_LOCAL_PORT)
		bits_set(bytes, REGISTER_PORT, request->number);
	if (row->index == INDEX_TACHOMETER)
		bits_set(bytes, MFSM_TACHOMETER, request->number);
	return true;
}

static bool
names_the_port(const struct register_request *request, const uint8_t *bytes)
{
	struct plane_field plane = plane_field_of(request->id);

	if (request->plane && bits_get(bytes, plane.bit, plane.width) != request->plane)
		return false;
	/* Firmware may answer in its own numbering, which cannot be held against ours. */
	if (request->is_ib_port && !bits_get(bytes, REGISTER_IS_IB_PORT))
		return bits_get(bytes, REGISTER_PORT) != 0;
	return bits_get(bytes, REGISTER_PORT) == request->number;
}

bool
allowed_register_is_answered(const struct register_request *request, const uint8_t *bytes)
{
	switch (request->id) {
	case PDDR:
		return bits_get(bytes, PDDR_PAGE) == request->page &&
		       names_the_port(request, bytes);
	case PPCNT:
		return bits_get(bytes, PPCNT_GROUP) == request->page &&
		       names_the_port(request, bytes);
	case PPHCR:
	case PLIB:
	case PMLP:
		return names_the_port(request, bytes);
	case PCAM:
		return !bits_get(bytes, PCAM_GROUPS);
	case MTMP:
		return !bits_get(bytes, MTMP_SENSOR);
	case MFSM:
		return bits_get(bytes, MFSM_TACHOMETER) == request->number;
	default:
		return true;
	}
}
