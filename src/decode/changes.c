#include "decode/changes.h"

#include "mad/bits.h"
#include "mad/smp.h"

enum { MOST_IN_SUMMARY = 4 };

/* The fields that a Set does not simply write: IBA volume 1, 14.2.5.4 and 14.2.5.6. */
static const struct exception {
	const struct attribute *attribute;
	const char *const *ignored;	 /* they are read-only, or a Set only clears them */
	const char *const *kept_by_zero; /* zero asks for no change */
} exceptions[] = {
	{ &port_info,
	  (const char *const[]){ "CapMask",
				 "DiagCode",
				 "LocalPort",
				 "LinkWidthSupported",
				 "LinkWidthActive",
				 "LinkSpeedSupported",
				 "LinkSpeedActive",
				 "VLCap",
				 "InitType",
				 "VLArbHighCap",
				 "VLArbLowCap",
				 "MtuCap",
				 "GuidCap",
				 "RespTimeVal",
				 "MaxCreditHint",
				 "RoundTrip",
				 "CapabilityMask2",
				 "LinkSpeedExtActive",
				 "LinkSpeedExtSupported",
				 "LinkSpeedExtActive2",
				 "LinkSpeedExtSupported2",
				 NULL },
	  (const char *const[]){ "LinkWidthEnabled", "LinkState", "PhysLinkState",
				 "LinkDownDefState", "LinkSpeedEnabled", "OperVLs",
				 "ClientReregister", "LinkSpeedExtEnabled", "LinkSpeedExtEnabled2",
				 NULL } },
	{ &switch_info,
	  (const char *const[]){ "LinearFdbCap", "RandomFdbCap", "McastFdbCap", "StateChange",
				 "OptSLtoVLMapping", "LidsPerPort", "PartEnforceCap",
				 "InboundPartEnf", "OutboundPartEnf", "FilterRawInbound",
				 "FilterRawOutbound", "EnhancedPort0", NULL },
	  NULL },
	{ &mellanox_port_info,
	  (const char *const[]){ "LinkSpeedSupported", "LinkSpeedActive", NULL }, NULL },
};

bool
changes_can_be_told(const uint8_t *mad)
{
	if (mad[0] != BASE_INFINIBAND || (mad[1] != CLASS_SMP && mad[1] != CLASS_DIRECTED_SMP))
		return false;

	const struct payload *payload = class_payload(class_of_mad(mad, MAD_HEADER_SIZE),
						      (uint16_t)bits_get(mad, MAD_ATTRIBUTE));

	/* A Set of SMInfo describes its sender. */
	return payload && payload_head(payload) != &sm_info && payload_head(payload)->layout.count;
}

static bool
is_among(const char *name, const char *const *names)
{
	for (; names && *names; names++)
		if (!strcmp(name, *names))
			return true;
	return false;
}

static bool
is_written(const struct decoder *d, const struct item *item)
{
	for (size_t i = 0; i < COUNT(exceptions); i++) {
		if (exceptions[i].attribute != payload_head(d->payload))
			continue;
		if (is_among(item->name, exceptions[i].kept_by_zero))
			return decoder_read(d, item->bit, item->bits) != 0;
		return !is_among(item->name, exceptions[i].ignored);
	}
	return true;
}

/* It reads the MAD's own bytes, since the tree's have their keys blanked. */
static bool
differs(const struct decoder *d, const struct item *item)
{
	const uint8_t *earlier = d->found->earlier, *now = d->found->bytes + SMP_DATA_AT;
	unsigned bit = item->bit - SMP_DATA_AT * 8;

	/* A few attributes are longer than an SMP's data. */
	if (item->kind != ITEM_FIELD || item->bit < SMP_DATA_AT * 8 ||
	    bit + item->bits > SMP_DATA_SIZE * 8)
		return false;
	if (item->bits > 64)
		return memcmp(earlier + bit / 8, now + bit / 8, item->bits / 8) != 0;
	return bits_get(earlier, bit, item->bits) != bits_get(now, bit, item->bits);
}

void
changes_mark(struct decoder *d)
{
	struct tree *tree = d->tree;
	const uint8_t *earlier = d->found->earlier;

	for (size_t i = d->payload_item; i < tree->items.count; i++) {
		struct item *item = &tree->items.items[i];
		unsigned bit = item->bit - SMP_DATA_AT * 8;

		if (!differs(d, item) || item_is_hidden(tree, item) || !is_written(d, item))
			continue;
		field_format(&d->scratch, item->field, earlier, bit);
		item->was = decoder_keep(d);
		item->tone = TONE_ACCENT;
		/* The widths and speeds that are enabled. */
		if (item->field->show == SHOW_CHOICES && payload_head(d->payload) == &port_info &&
		    decoder_read(d, item->bit, item->bits) == all_ones(item->bits))
			item->text = "all supported";
	}
}

/* What changes out of sight, or NULL. Bytes of no known field come last, and need not be a key. */
static const char *
hidden_change(const struct decoder *d)
{
	vec_each (item, &d->tree->items)
		if (item_is_hidden(d->tree, item) && differs(d, item))
			return item->field->show == SHOW_BYTES ? "other bytes (-K shows them)"
							       : "a key (-K shows it)";
	return NULL;
}

void
changes_describe(struct decoder *d)
{
	struct text *out = &d->scratch;
	size_t count = 0;

	vec_each (item, &d->tree->items) {
		if (!item->was)
			continue;
		count++;
		if (count > MOST_IN_SUMMARY)
			continue;
		text_add(out, count == 1 ? ": " : ", ");
		text_add(out, item->name);
		text_add_char(out, ' ');
		text_add(out, item->was);
		text_add(out, " -> ");
		item_format(out, d->tree, item);
	}

	const char *hidden = hidden_change(d);

	if (hidden)
		text_printf(out, "%s %s", count ? "," : ":", hidden);
	else if (!count)
		text_add(out, ": no change");
	if (count > MOST_IN_SUMMARY)
		text_printf(out, ", and %zu more", count - MOST_IN_SUMMARY);
}
