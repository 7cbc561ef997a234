/* Every table of fields: sound in itself, the same as libibmad's, and the same both ways. */
#include <infiniband/mad.h>
#include <string.h>

#include "decode/encode.h"
#include "decode/mad.h"
#include "mad/bits.h"
#include "tests/unit/suite.h"

enum { MOST_BITS = OMNI_PATH_MAD_SIZE * 8, ROUNDS = 20 };

static void
fill_randomly(uint8_t *bytes, size_t size, unsigned *seed)
{
	for (size_t i = 0; i < size; i++)
		bytes[i] = (uint8_t)(rand_r(seed) >> 8);
}

static void
check_field(const struct attribute *attribute, const struct field *field, unsigned room)
{
	bool aligned = field->bit % 8 == 0 && field->bits % 8 == 0;

	if (!field->bits || field->bit + field->bits > room || (field->bits > 64 && !aligned))
		fail_msg("%s.%s lies at %u/%u", attribute->name, field->name, field->bit,
			 field->bits);
	if (!field->help || layout_find(&attribute->layout, field->name) != field)
		fail_msg("%s.%s has no help, or is there twice", attribute->name, field->name);
}

/* A part with a condition reads again what others hold, so it is checked by itself. */
static void
check_parts(const struct part *parts, unsigned size)
{
	bool shared[MOST_BITS] = { 0 };

	for (const struct part *part = parts; part->attribute; part++) {
		const struct attribute *attribute = part->attribute;
		bool has_condition = part->when[0].bits || part->service_port;
		bool own[MOST_BITS] = { 0 }, *taken = has_condition ? own : shared;
		unsigned entries = MAX(attribute->entries, 1),
			 step = attribute->size * 8U / entries;

		/* A vendor's attribute may be known only by its name. */
		assert_true(attribute->layout.count > 0 || attribute->id >= 0xff00);
		if (part->reading != READ_GID_LIST && part->bit + attribute->size * 8U > size * 8)
			fail_msg("%s overruns %s", attribute->name, parts->attribute->name);
		for (size_t i = 0; i < attribute->layout.count * entries; i++) {
			const struct field *field = &attribute->layout.fields[i / entries];

			check_field(attribute, field, step);
			for (unsigned bit = 0; bit < field->bits; bit++) {
				bool *place =
					&taken[part->bit + i % entries * step + field->bit + bit];

				if (*place)
					fail_msg("%s.%s overlaps another", attribute->name,
						 field->name);
				*place = true;
			}
		}
	}
}

static void
no_layout_overlaps_or_overruns(void **state)
{
	const struct mad_class *class;
	const struct payload *payload;

	(void)state;
	for (size_t c = 0; (class = class_at(c)); c++) {
		size_t whole =
			class->base_version == BASE_OMNI_PATH ? OMNI_PATH_MAD_SIZE : MAD_SIZE;

		check_parts(class->headers, class->paths_at ? MAD_SIZE : class->data_at);
		for (size_t p = 0; (payload = class_payload_at(class, p)); p++) {
			const struct attribute *head = payload_head(payload);

			check_parts(payload->parts, head->size);
			assert_true(payload_offset(class, payload) + head->size <= whole);
			for (size_t i = 0; i < payload->modifier.count; i++)
				assert_true(payload->modifier.fields[i].bit +
						    payload->modifier.fields[i].bits <=
					    32);
		}
	}
}

static void
decode_bare(struct tree *tree, const char *name, const uint8_t *bytes)
{
	struct found found = { bytes, .bare = true };

	if (!(found.payload = payload_named(name, &found.class))) {
		fail_msg("no attribute is called %s", name);
		return;
	}
	found.size = payload_head(found.payload)->size;
	decode_found(tree, &found);
}

static const struct item *
field_named(const struct tree *tree, const char *name)
{
	vec_each (item, &tree->items)
		if (item->kind == ITEM_FIELD && !strcasecmp(item->name, name))
			return item;
	return NULL;
}

static void
compare(const struct tree *tree, const char *name, int id, const uint8_t *bytes, unsigned base)
{
	const struct item *item = field_named(tree, name);
	union {
		uint32_t narrow;
		uint64_t wide;
		uint8_t array[MAD_SIZE];
	} theirs = { .array = { 0 } };

	if (!item) {
		fail_msg("%s lacks %s", tree->summary, name);
		return;
	}
	mad_decode_field((uint8_t *)bytes + base, (enum MAD_FIELDS)id, &theirs);
	if (item->bits > 64 ? memcmp(theirs.array, tree->bytes + item->bit / 8, item->bits / 8)
			    : bits_get(tree->bytes, item->bit, item->bits) !=
				      (item->bits > 32 ? theirs.wide : theirs.narrow))
		fail_msg("%s of %s differs from libibmad's", name, tree->summary);
}

/* clang-format off */
#define RANGE(name) IB_##name##_FIRST_F, IB_##name##_LAST_F
#define SELECTS(name) { name, IB_PC_PORT_SELECT_F, IB_PC_COUNTER_SELECT_F + 1, "", 0, 0 }
#define DETAIL(name, ...) SELECTS(name), { name, __VA_ARGS__, "", 0, 0 }
#define WHOLE(name, ...) { name, __VA_ARGS__, "", 0, 0 }

/* Fields that have libibmad's names. It reads a table's entry from `base`. */
static const struct range {
	const char *attribute;
	int first, end;
	const char *index;
	unsigned base;
	uint8_t log_type;
} ranges[] = {
	WHOLE("NodeInfo", RANGE(NODE)),
	WHOLE("NodeDescription", IB_NODE_DESC_F, IB_NODE_DESC_F + 1),
	WHOLE("SwitchInfo", RANGE(SW)),
	WHOLE("PortInfo", RANGE(PORT)),
	WHOLE("PortInfo", IB_PORT_CAPMASK2_F, IB_PORT_LINK_SPEED_EXT_LAST_F),
	WHOLE("PortInfoExtended", RANGE(PORT_EXT)),
	WHOLE("MlnxExtPortInfo", IB_MLNX_EXT_PORT_STATE_CHG_ENABLE_F, IB_MLNX_EXT_PORT_LAST_F),
	WHOLE("SMInfo", IB_SMINFO_GUID_F, IB_SMINFO_STATE_F + 1),
	WHOLE("NodeRecord", RANGE(SA_NR)),
	WHOLE("sa.ClassPortInfo", IB_CPI_BASEVER_F, IB_CPI_TRAP_QKEY_F + 1),
	WHOLE("pma.ClassPortInfo", IB_CPI_BASEVER_F, IB_CPI_TRAP_QKEY_F + 1),
	WHOLE("PortCounters", RANGE(PC)),
	WHOLE("PortCountersExtended", RANGE(PC_EXT)),
	WHOLE("PortCountersExtended", IB_PC_EXT_COUNTER_SELECT2_F, IB_PC_EXT_ERR_LAST_F),
	WHOLE("PortSamplesControl", IB_PSC_OPCODE_F, IB_PSC_LAST_F),
	WHOLE("PortSamplesResult", IB_PSR_TAG_F, IB_PSR_LAST_F),
	WHOLE("PortExtendedSpeedsCounters", IB_PESC_PORT_SELECT_F, IB_PESC_LAST_F),
	WHOLE("PortExtendedSpeedsCountersRSFEC", RANGE(PESC_RSFEC)),
	DETAIL("PortRcvErrorDetails", IB_PC_RCV_LOCAL_PHY_ERR_F, IB_PC_RCV_ERR_LAST_F),
	DETAIL("PortXmitDiscardDetails", IB_PC_XMT_INACT_DISC_F, IB_PC_XMT_DISC_LAST_F),
	DETAIL("PortOpRcvCounters", RANGE(PC_PORT_OP_RCV_COUNTERS)),
	DETAIL("PortFlowCtlCounters", RANGE(PC_PORT_FLOW_CTL_COUNTERS)),
	DETAIL("PortVLOpPackets", RANGE(PC_PORT_VL_OP_PACKETS)),
	DETAIL("PortVLOpData", RANGE(PC_PORT_VL_OP_DATA)),
	DETAIL("PortVLXmitFlowCtlUpdateErrors", RANGE(PC_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS)),
	DETAIL("PortVLXmitWaitCounters", RANGE(PC_PORT_VL_XMIT_WAIT_COUNTERS)),
	DETAIL("SwPortVLCongestion", RANGE(PC_SW_PORT_VL_CONGESTION)),
	DETAIL("PortRcvConCtrl", RANGE(PC_RCV_CON_CTRL)),
	DETAIL("PortSLRcvFECN", RANGE(PC_SL_RCV_FECN)),
	DETAIL("PortSLRcvBECN", RANGE(PC_SL_RCV_BECN)),
	DETAIL("PortXmitConCtrl", RANGE(PC_XMIT_CON_CTRL)),
	DETAIL("PortVLXmitTimeCong", RANGE(PC_VL_XMIT_TIME_CONG)),
	DETAIL("PortXmitDataSL", RANGE(PC_XMT_DATA_SL)),
	DETAIL("PortRcvDataSL", RANGE(PC_RCV_DATA_SL)),
	WHOLE("CongestionInfo", RANGE(CC_CONGESTION_INFO)),
	WHOLE("CongestionKeyInfo", RANGE(CC_CONGESTION_KEY_INFO)),
	WHOLE("CongestionLog", RANGE(CC_CONGESTION_LOG)),
	{ "CongestionLog", RANGE(CC_CONGESTION_LOG_SWITCH), "", 0, 1 },
	{ "CongestionLog", RANGE(CC_CONGESTION_LOG_ENTRY_SWITCH), "[14]", 40 + 14 * 12, 1 },
	{ "CongestionLog", RANGE(CC_CONGESTION_LOG_CA), "", 0, 2 },
	{ "CongestionLog", RANGE(CC_CONGESTION_LOG_ENTRY_CA), "[12]", 12 + 12 * 16, 2 },
	WHOLE("SwitchCongestionSetting", RANGE(CC_SWITCH_CONGESTION_SETTING)),
	{ "SwitchPortCongestionSetting", RANGE(CC_SWITCH_PORT_CONGESTION_SETTING_ELEMENT), "[31]", 124, 0 },
	WHOLE("CACongestionSetting", RANGE(CC_CA_CONGESTION_SETTING)),
	{ "CACongestionSetting", RANGE(CC_CA_CONGESTION_ENTRY), "[15]", 4 + 15 * 8, 0 },
	WHOLE("CongestionControlTable", RANGE(CC_CONGESTION_CONTROL_TABLE)),
	{ "CongestionControlTable", RANGE(CC_CONGESTION_CONTROL_TABLE_ENTRY), "[62]", 4 + 62 * 2, 0 },
	WHOLE("TimeStamp", RANGE(CC_TIMESTAMP)),
};

/* Runs of libibmad's fields that go by other names here; "-" is one that has no like. */
static const struct {
	const char *attribute; /* or the class's number, for the headers */
	int first;
	const char *names;
} renamed[] = {
	{ "0x01", IB_MAD_CLASSVER_F, "ClassVersion - - Status" },
	{ "0x81", IB_DRSMP_HOPCNT_F, "HopCount HopPointer - Direction TransactionID AttributeID "
				     "AttributeModifier M_Key DrDLID DrSLID" },
	{ "0x81", IB_DRSMP_PATH_F, "InitialPath ReturnPath" },
	{ "0x03", IB_SA_MKEY_F, "SM_Key AttributeOffset ComponentMask" },
	{ "0x03", IB_SA_RMPP_VERS_F, "RMPPVersion RMPPType RRespTime RMPPFlags RMPPStatus - "
				     "SegmentNumber - PayloadLength" },
	{ "0x21", IB_CC_CCKEY_F, "CC_Key" },
	{ "0x30", IB_VEND2_OUI_F, "OUI" },
	{ "Notice", IB_NOTICE_IS_GENERIC_F, "IsGeneric Type - - IssuerLID NoticeToggle NoticeCount" },
	{ "GUIDInfo", IB_GI_GUID0_F, "GUID[0] GUID[1] GUID[2] GUID[3] GUID[4] GUID[5] GUID[6] GUID[7]" },
	{ "GUIDInfoRecord", IB_SA_GIR_LID_F, "LID BlockNum" },
	{ "PathRecord", IB_SA_PR_DGID_F, "DGID SGID DLID SLID NumbPath SL" },
	{ "MultiPathRecord", IB_SA_MP_NPATH_F, "NumbPath SGIDCount DGIDCount" },
	{ "MCMemberRecord", IB_SA_MCM_MGID_F, "MGID PortGID Q_Key MLID SL MTU Rate TClass P_Key "
					      "FlowLabel JoinState ProxyJoin" },
	{ "ServiceRecord", IB_SA_SR_ID_F, "ServiceID ServiceGID ServiceP_Key ServiceLease ServiceKey "
					  "ServiceName" },
};
/* clang-format on */

static void
fields_agree_with_libibmad(void **state)
{
	struct tree tree = { .show_keys = true };
	uint8_t bytes[MAD_SIZE];
	unsigned seed = 1;

	(void)state;
	for (size_t i = 0; i < ROUNDS * COUNT(ranges); i++) {
		const struct range *range = &ranges[i % COUNT(ranges)];

		fill_randomly(bytes, sizeof bytes, &seed);
		bytes[0] = range->log_type ? range->log_type : bytes[0];
		decode_bare(&tree, range->attribute, bytes);
		for (int id = range->first; id < range->end; id++)
			compare(&tree,
				arena_printf(&tree.arena, "%s%s", mad_field_name(id), range->index),
				id, bytes, range->base);
	}
	tree_free(&tree);
}

static void
renamed_fields_agree_with_libibmad(void **state)
{
	struct tree tree = { .show_keys = true };
	uint8_t bytes[MAD_SIZE];
	unsigned seed = 2;

	(void)state;
	for (size_t i = 0; i < ROUNDS * COUNT(renamed); i++) {
		const char *attribute = renamed[i % COUNT(renamed)].attribute;

		fill_randomly(bytes, sizeof bytes, &seed);
		if (attribute[0] == '0') {
			bits_set(bytes, 0, 16, BASE_INFINIBAND << 8 | strtoul(attribute, NULL, 0));
			decode_mad(&tree, bytes, sizeof bytes);
		} else {
			decode_bare(&tree, attribute, bytes);
		}

		char *names = arena_string(&tree.arena, renamed[i % COUNT(renamed)].names), *name;

		for (int id = renamed[i % COUNT(renamed)].first; (name = strsep(&names, " ")); id++)
			if (strcmp(name, "-"))
				compare(&tree, name, id, bytes, 0);
	}
	tree_free(&tree);
}

/* Returns "Group.Name=VALUE" for a random value, which it also puts in `expected`. */
static const char *
random_assignment(struct arena *arena, const struct item *item, uint8_t *expected, unsigned *seed)
{
	struct text words = { 0 };
	uint8_t value[MAD_SIZE];

	fill_randomly(value, sizeof value, seed);
	text_printf(&words, "%s.%s=", item->group, item->name);
	if (item->field->show == SHOW_STRING) {
		for (unsigned i = 0; i < item->bits / 8; i++)
			text_add_char(&words, (char)(value[i] = 'a' + value[i] % 26));
	} else {
		field_format_raw(&words, value, 0, item->bits);
	}
	for (unsigned bit = 0; bit < item->bits; bit++)
		bits_set(expected, item->bit + bit, 1, bits_get(value, bit, 1));

	const char *assignment = arena_string(arena, words.data);

	text_free(&words);
	return assignment;
}

static size_t
round_trip(const struct mad_class *class, const struct payload *payload, unsigned *seed)
{
	const char *name = payload_head(payload)->name;
	struct tree blank = { .show_keys = true }, again = { .show_keys = true };
	struct encoded empty, mad;
	struct error err;
	size_t count = 0;

	assert_true(encode_mad(&empty, class->name, "Set", name, NULL, 0, &err));
	decode_found(&blank, &(struct found){ empty.bytes, empty.size, .payload = payload });
	vec_each (item, &blank.items) {
		struct encoded expected = empty;

		if (item->kind != ITEM_FIELD || item->bit < payload_offset(class, payload) * 8 ||
		    item->field->show == SHOW_PATH)
			continue;

		const char *assignment =
			random_assignment(&blank.arena, item, expected.bytes, seed);

		if (!encode_mad(&mad, class->name, "Set", name, &assignment, 1, &err))
			fail_msg("%s %s: %s", class->name, name, err.message);
		assert_memory_equal(mad.bytes, expected.bytes, sizeof mad.bytes);
		decode_found(&again, &(struct found){ mad.bytes, mad.size, .payload = payload });

		const struct item *back = again.items.items + (item - blank.items.items);

		assert_string_equal(back->name, item->name);
		assert_int_equal(back->bit, item->bit);
		count++;
	}
	tree_free(&blank);
	tree_free(&again);
	return count;
}

static void
encode_then_decode_returns_each_field(void **state)
{
	const struct mad_class *class;
	const struct payload *payload;
	unsigned seed = 3;
	size_t count = 0;

	(void)state;
	for (size_t c = 0; (class = class_at(c)); c++)
		for (size_t p = 0;
		     class->first == class->last && (payload = class_payload_at(class, p)); p++)
			if (class_payload_named(class, payload_head(payload)->name) == payload)
				count += round_trip(class, payload, &seed);
	assert_true(count > 3000);
}

/* A component that names no field would go unnoticed. */
static void
components_name_fields(void **state)
{
	const struct mad_class *sa = class_named("sa", &(uint8_t){ 0 });
	const struct payload *payload;
	struct tree tree = { 0 };
	uint8_t zeroes[MAD_SIZE] = { 0 };

	(void)state;
	for (size_t p = 0; (payload = class_payload_at(sa, p)); p++) {
		decode_bare(&tree, arena_printf(&tree.arena, "sa.%s", payload_head(payload)->name),
			    zeroes);

		char *names =
			payload->components ? arena_string(&tree.arena, payload->components) : NULL;

		for (char *name; (name = strsep(&names, " "));)
			if (*name && *name != '-' && !strstr(name, "SB") &&
			    !field_named(&tree, name))
				fail_msg("%s has no %s", payload_head(payload)->name, name);
	}
	tree_free(&tree);
}

SUITE(layouts, cmocka_unit_test(no_layout_overlaps_or_overruns),
      cmocka_unit_test(fields_agree_with_libibmad),
      cmocka_unit_test(renamed_fields_agree_with_libibmad),
      cmocka_unit_test(encode_then_decode_returns_each_field),
      cmocka_unit_test(components_name_fields))
