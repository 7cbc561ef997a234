#include "mad/catalog.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <infiniband/umad_str.h>
#include <string.h>

#include "base/memory.h"
#include "base/parse.h"
#include "mad/bits.h"
#include "mad/families.h"

enum { OPEN_FABRICS_OUI = 0x001405, VENDOR_HEADER_SIZE = 40 };

/* clang-format off */
#define CLASSES(base, low, high, class_version, at, header_parts) \
	.base_version = (base), .first = (low), .last = (high), .version = (class_version), \
	.data_at = (at), .headers = (header_parts)
#define IB(number, ...) CLASSES(BASE_INFINIBAND, number, number, __VA_ARGS__)
#define OPA(number, ...) CLASSES(BASE_OMNI_PATH, number, number, 0x80, __VA_ARGS__)
#define WITH_OUI .has_rmpp = true, .has_oui = true

/* The first that fits is taken. */
static const struct mad_class classes[] = {
	{ "SMP", "subn smi sm lr", IB(CLASS_SMP, 1, SMP_DATA_AT, smp_headers),
	  .data_size = SMP_DATA_SIZE, .payloads = smp_payloads },
	{ "DR SMP", "dr directed subndr smpdr", IB(CLASS_DIRECTED_SMP, 1, SMP_DATA_AT, directed_headers),
	  .data_size = SMP_DATA_SIZE, .paths_at = SMP_INITIAL_PATH_AT, .payloads = smp_payloads },
	{ "SA", "subnadm", IB(CLASS_SA, 2, SA_DATA_AT, sa_headers), .has_rmpp = true,
	  .payloads = sa_payloads },
	{ "PMA", "perf perfmgt pm", IB(CLASS_PMA, 1, PMA_DATA_AT, pma_headers),
	  .payloads = pma_payloads, .prepare = pma_payloads_prepare },
	{ "BM", "baseboard", IB(0x05, 1, 64, baseboard_headers),
	  .payloads = baseboard_payloads, .attribute_names = baseboard_attribute_names },
	{ "DevMgt", "dm", IB(0x06, 1, 64, plain_headers) },
	{ "CM", "commgt", IB(CLASS_CM, 2, 24, plain_headers), .payloads = cm_payloads },
	{ "SNMP", "", IB(0x08, 1, 24, plain_headers) },
	{ "DevAdm", "", IB(0x10, 1, 24, plain_headers) },
	{ "CC", "congestion", IB(0x21, 2, 64, congestion_headers),
	  .payloads = congestion_payloads, .prepare = congestion_payloads_prepare },
	{ "Mellanox", "mlnx", IB(0x0a, 1, 32, mellanox_headers), .payloads = mellanox_payloads },
	{ "ibping", "ping", IB(0x32, 1, 40, vendor_headers), WITH_OUI, .oui = OPEN_FABRICS_OUI,
	  .payloads = ping_payloads },
	{ "ibsysstat", "sysstat", IB(0x33, 1, 40, vendor_headers), WITH_OUI,
	  .oui = OPEN_FABRICS_OUI, .payloads = sysstat_payloads },
	{ "Vendor", "vendor1", CLASSES(BASE_INFINIBAND, 0x09, 0x0f, 1, 24, plain_headers) },
	{ "Vendor", "vendor2", CLASSES(BASE_INFINIBAND, 0x30, 0x4f, 1, 40, vendor_headers), WITH_OUI },

	{ "OPA SMP", "opa", OPA(CLASS_SMP, 32, smp_headers), .payloads = omni_path_smp_payloads,
	  .attribute_names = omni_path_smp_names },
	{ "OPA DR SMP", "opadr", OPA(CLASS_DIRECTED_SMP, 176, omni_path_directed_headers),
	  .paths_at = 40, .payloads = omni_path_smp_payloads, .attribute_names = omni_path_smp_names },
	{ "OPA SA", "", OPA(CLASS_SA, SA_DATA_AT, sa_headers), .has_rmpp = true,
	  .payloads = omni_path_sa_payloads, .attribute_names = omni_path_sa_names },
	{ "OPA PM", "opapma", OPA(CLASS_PMA, 24, plain_headers), .attribute_names = omni_path_pm_names },
	{ "OPA PA", "", OPA(0x32, SA_DATA_AT, omni_path_pa_headers), WITH_OUI,
	  .payloads = omni_path_pa_payloads, .attribute_names = omni_path_pa_names },
};

static const struct mad_class unknown_class = { CLASSES(BASE_INFINIBAND, 0, 0, 1, 24, plain_headers) };
static const struct mad_class unknown_omni_path_class = { OPA(0, 24, plain_headers) };
static const struct mad_class unknown_base = { CLASSES(0, 0, 0, 0, 24, plain_headers) };
/* clang-format on */

const struct mad_class *
class_at(size_t index)
{
	return index < COUNT(classes) ? &classes[index] : NULL;
}

const struct mad_class *
class_of_mad(const uint8_t *mad, size_t size)
{
	if (size < 2)
		return &unknown_base;

	uint64_t oui = size >= VENDOR_HEADER_SIZE ? bits_get(mad, VENDOR_OUI) : 0;

	for (const struct mad_class *class = classes; class < classes + COUNT(classes); class ++)
		if (class->base_version == mad[0] && mad[1] >= class->first &&
		    mad[1] <= class->last && (!class->oui || class->oui == oui))
			return class;
	if (mad[0] == BASE_OMNI_PATH)
		return &unknown_omni_path_class;
	return mad[0] == BASE_INFINIBAND ? &unknown_class : &unknown_base;
}

bool
same_name(const char *a, const char *b, size_t length)
{
	for (const char *end = b + length;; a++, b++) {
		a += strspn(a, " -_");
		while (b < end && strchr(" -_", *b))
			b++;
		if (!*a || b == end)
			return !*a && b == end;
		if (tolower((unsigned char)*a) != tolower((unsigned char)*b))
			return false;
	}
}

static bool
goes_by(const char *word, const char *name, const char *aliases)
{
	while (aliases && *aliases) {
		size_t length = strcspn(aliases, " ");

		if (same_name(word, aliases, length))
			return true;
		aliases += length + strspn(aliases + length, " ");
	}
	return same_name(word, name, strlen(name));
}

const struct mad_class *
class_named(const char *word, uint8_t *number)
{
	uint64_t given;

	if (parse_number(word, UINT8_MAX, &given)) {
		*number = (uint8_t)given;
		return class_of_mad((const uint8_t[]){ BASE_INFINIBAND, *number }, 2);
	}
	for (size_t i = 0; i < COUNT(classes); i++) {
		*number = classes[i].first;
		if (goes_by(word, classes[i].name, classes[i].aliases))
			return &classes[i];
	}
	return NULL;
}

/* A class's own list comes first, and then the general one. */
static const struct payload *
next_payload(const struct mad_class *class, const struct payload *previous)
{
	const struct payload *general = class->base_version == BASE_OMNI_PATH
						? omni_path_general_payloads
						: general_payloads;

	if (!previous) {
		if (class->prepare)
			class->prepare();
		if (class->payloads)
			return class->payloads;
		return class->name ? general : NULL;
	}
	if (previous[1].parts)
		return previous + 1;
	for (const struct payload *each = general; each->parts; each++)
		if (each == previous)
			return NULL;
	return general;
}

const struct payload *
class_payload_at(const struct mad_class *class, size_t index)
{
	const struct payload *payload = next_payload(class, NULL);

	while (payload && index--)
		payload = next_payload(class, payload);
	return payload;
}

const struct payload *
class_payload(const struct mad_class *class, uint16_t id)
{
	const struct payload *payload = next_payload(class, NULL);

	while (payload && payload_head(payload)->id != id)
		payload = next_payload(class, payload);
	return payload;
}

const struct payload *
class_payload_named(const struct mad_class *class, const char *word)
{
	const struct payload *payload = next_payload(class, NULL);

	while (payload && !goes_by(word, payload_head(payload)->name, payload->aliases))
		payload = next_payload(class, payload);
	return payload;
}

const struct payload *
payload_named(const char *word, const struct mad_class **class)
{
	const char *dot = strchr(word, '.');
	const struct payload *payload = NULL;
	uint64_t id;
	uint8_t number;

	*class = &classes[0];
	if (dot) {
		char *class_word = xstrndup(word, (size_t)(dot - word));

		*class = class_named(class_word, &number);
		free(class_word);
		word = dot + 1;
	}
	if (*class && parse_number(word, UINT16_MAX, &id))
		return class_payload(*class, (uint16_t)id);
	if (dot)
		return *class ? class_payload_named(*class, word) : NULL;
	for (size_t i = 0; !payload && i < COUNT(classes); i++) {
		*class = &classes[i];
		payload = class_payload_named(*class, word);
	}
	return payload;
}

/* libibumad calls what it does not know "<unknown>". */
static const char *
known(const char *umad_name)
{
	return umad_name[0] == '<' ? NULL : umad_name;
}

const char *
method_name(const struct mad_class *class, uint8_t method)
{
	return known(
		umad_method_str(class->data_at == SA_DATA_AT ? CLASS_SA : class->first, method));
}

const char *
attribute_name(const struct mad_class *class, uint16_t id)
{
	const struct payload *payload = class_payload(class, id);

	if (payload)
		return payload_head(payload)->name;
	if (class->attribute_names)
		return name_of(class->attribute_names, id);
	return class->name ? known(umad_attribute_str(class->first, htons(id))) : NULL;
}

const char *
attribute_word(size_t index)
{
	const struct mad_class *class;
	const struct payload *payload;

	for (size_t c = 0; (class = class_at(c)); c++) {
		for (size_t p = 0; (payload = class_payload_at(class, p)); p++) {
			const struct mad_class *first;
			const char *name = payload_head(payload)->name;

			if (payload_named(name, &first) != payload || first != class)
				continue;
			if (!index)
				return name;
			index--;
		}
	}
	return NULL;
}
