/* The attributes that describe a whole node. */
#include "mad/bits.h"
#include "mad/header.h"
#include "mad/smp.h"

/* clang-format off */
const struct name node_type_names[] = {
	{ NODE_CA, "Channel Adapter" }, { NODE_SWITCH, "Switch" }, { NODE_ROUTER, "Router" }, { 0 },
};

const struct name oui_names[] = {
	{ 0x0002c9, "Mellanox" }, { 0x0005ad, "Cisco" }, { 0x00066a, "QLogic" },
	{ 0x0008f1, "Voltaire" }, { 0x001175, "Intel" }, { 0x00119f, "Bull" },
	{ 0x001405, "OpenFabrics" }, { 0 },
};

/* PCI device IDs, which makers of boards keep whatever their own vendor ID. */
const struct name device_names[] = {
	{ 0x5a44, "InfiniHost" }, { 0x6274, "InfiniHost III Lx" }, { 0x6278, "InfiniHost III Ex" },
	{ 0x6282, "InfiniHost III Ex" }, { 0x6340, "ConnectX" }, { 0x634a, "ConnectX" },
	{ 0x6732, "ConnectX" }, { 0x673c, "ConnectX-2" }, { 0x6746, "ConnectX-2" },
	{ 0x1003, "ConnectX-3" }, { 0x1007, "ConnectX-3 Pro" }, { 0x1011, "Connect-IB" },
	{ 0x1013, "ConnectX-4" }, { 0x1017, "ConnectX-5" }, { 0x1019, "ConnectX-5 Ex" },
	{ 0x101b, "ConnectX-6" }, { 0x101d, "ConnectX-6 Dx" }, { 0x1021, "ConnectX-7" },
	{ 0x1023, "ConnectX-8" }, { 0xa2d2, "BlueField" }, { 0xa2d6, "BlueField-2" },
	{ 0xa2dc, "BlueField-3" }, { 0xa2df, "BlueField-4" },
	{ 0x7220, "InfiniPath 7220" }, { 0x7322, "TrueScale 7322" },
	{ 0xb924, "InfiniScale III" }, { 0xbd36, "InfiniScale IV" }, { 0xc738, "SwitchX" },
	{ 0xcb20, "Switch-IB" }, { 0xcf08, "Switch-IB 2" }, { 0xd2f0, "Quantum" },
	{ 0xd2f2, "Quantum-2" }, { 0xd2f4, "Quantum-3" }, { 0xd2f6, "Quantum-3 CPO" },
	{ 0xcf09, "SHARP aggregation node" }, { 0xc839, "Mellanox router" }, { 0 },
};

static const struct field node_description_fields[] = {
	{ "NodeDesc", 0, 512, .show = SHOW_STRING,
	  .help = "Free text that the node's own software sets; nothing checks it." },
};

/* NodeInfo, 14.2.5.3. */
static const struct field node_info_fields[] = {
	{ "BaseVers",   0, 8, .help = "The MAD format that the node speaks; 1 is InfiniBand." },
	{ "ClassVers",  8, 8, .help = "The version of subnet management that the node speaks." },
	{ "NodeType",   NODE_INFO_TYPE, .show = SHOW_ENUM, .names = node_type_names,
	  .help = "Only a switch forwards packets within the subnet." },
	{ "NumPorts",   NODE_INFO_PORTS,
	  .help = "Physical ports, not counting a switch's management port 0." },
	{ "SystemGuid", NODE_INFO_SYSTEM_GUID, .show = SHOW_HEX,
	  .help = "Shared by the nodes of one chassis or card; 0 if not given." },
	{ "Guid",       NODE_INFO_GUID, .show = SHOW_GUID,
	  .help = "The node's permanent identity." },
	{ "PortGuid",   NODE_INFO_PORT_GUID, .show = SHOW_GUID,
	  .help = "The identity of the port that was asked; port 0's on a switch." },
	{ "PartCap",    NODE_INFO_PARTITION_CAP, .help = "Entries in an end port's P_Key table." },
	{ "DevId",      NODE_INFO_DEVICE, .show = SHOW_HEX, .names = device_names,
	  .help = "The model of the chip, as its vendor numbers it." },
	{ "Revision",   256, 32, .show = SHOW_HEX, .help = "The revision of the chip." },
	{ "LocalPort",  NODE_INFO_LOCAL_PORT, .help = "The port by which the request arrived." },
	{ "VendorId",   NODE_INFO_VENDOR, .show = SHOW_HEX, .names = oui_names,
	  .help = "The IEEE identifier of the vendor." },
};

/* SwitchInfo, 14.2.5.4. */
static const struct field switch_info_fields[] = {
	{ "LinearFdbCap",        SWITCH_INFO_LINEAR_CAP,
	  .help = "How many LIDs the linear forwarding table can hold." },
	{ "RandomFdbCap",        SWITCH_INFO_RANDOM_CAP,
	  .help = "Entries in the random forwarding table; 0 if there is none." },
	{ "McastFdbCap",         SWITCH_INFO_MULTICAST_CAP,
	  .help = "How many multicast LIDs the switch can forward." },
	{ "LinearFdbTop",        SWITCH_INFO_LINEAR_TOP,
	  .help = "The highest LID that is forwarded; packets to higher ones are dropped." },
	{ "DefPort",             64, 8,
	  .help = "Takes packets that the random forwarding table does not list." },
	{ "DefMcastPrimPort",    72, 8,
	  .help = "Takes multicast packets of unknown groups from the other ports." },
	{ "DefMcastNotPrimPort", 80, 8,
	  .help = "Takes multicast packets of unknown groups from the primary port." },
	{ "LifeTime",            88, 5, .format = format_lifetime,
	  .help = "How long a packet may stay in the switch before it is discarded." },
	{ "StateChange",         SWITCH_INFO_STATE_CHANGE,
	  .help = "1 if a port went up or down since the SM last cleared this bit." },
	{ "OptSLtoVLMapping",    94, 2,
	  .help = "Whether the SM can set the SL-to-VL tables of many ports at once." },
	{ "LidsPerPort",         96, 16,
	  .help = "LID ranges that each port may have in the random forwarding table." },
	{ "PartEnforceCap",      SWITCH_INFO_PARTITION_CAP,
	  .help = "Entries in each external port's P_Key table; 0 if it has none." },
	{ "InboundPartEnf",      128, 1, .help = "Ports can check the P_Keys of arriving packets." },
	{ "OutboundPartEnf",     129, 1, .help = "Ports can check the P_Keys of leaving packets." },
	{ "FilterRawInbound",    130, 1, .help = "Ports can drop arriving raw packets." },
	{ "FilterRawOutbound",   131, 1, .help = "Ports can drop leaving raw packets." },
	{ "EnhancedPort0",       SWITCH_INFO_ENHANCED_PORT0,
	  .help = "Port 0 is a full end port, with link fields and counters of its own." },
	{ "MulticastFDBTop",     SWITCH_INFO_MULTICAST_TOP, .show = SHOW_HEX,
	  .help = "The highest multicast LID forwarded; 0xbfff for none, 0 if not in use." },
};

const struct name sm_state_names[] = {
	{ SM_NOT_ACTIVE, "NotActive" }, { SM_DISCOVERING, "Discovering" },
	{ SM_STANDBY, "Standby" }, { SM_MASTER, "Master" }, { 0 },
};

/* SMInfo, 14.2.5.13. */
static const struct field sm_info_fields[] = {
	{ "SmInfoGuid", SM_INFO_GUID, .show = SHOW_GUID, .help = "The port on which the SM runs." },
	{ "SmInfoKey",  64, 64, .show = SHOW_HEX, .secret = true,
	  .help = "The key by which subnet managers trust each other." },
	{ "SmActivity", SM_INFO_ACTIVITY,
	  .help = "Rises while the SM works; standby SMs watch it as a heartbeat." },
	{ "SmPriority", SM_INFO_PRIORITY,
	  .help = "The highest priority becomes master; the lowest GUID breaks a tie." },
	{ "SmState",    SM_INFO_STATE, .show = SHOW_ENUM, .names = sm_state_names,
	  .help = "A subnet needs exactly one master." },
};

static const struct name led_names[] = { { 0, "off" }, { 1, "lit" }, { 0 } };

/* LedInfo, 14.2.5.15. */
static const struct field led_info_fields[] = {
	{ "LedMask", 0, 1, .names = led_names, .help = "The light that helps to find the device." },
};

const struct attribute node_description =
	{ "NodeDescription", CLASS_SMP, 0x10, 64, LAYOUT(node_description_fields), 0 };
const struct attribute node_info =
	{ "NodeInfo", CLASS_SMP, 0x11, 40, LAYOUT(node_info_fields), 0 };
const struct attribute switch_info =
	{ "SwitchInfo", CLASS_SMP, 0x12, 20, LAYOUT(switch_info_fields), 0 };
const struct attribute sm_info = { "SMInfo", CLASS_SMP, 0x20, 21, LAYOUT(sm_info_fields), 0 };
const struct attribute led_info = { "LedInfo", CLASS_SMP, 0x31, 4, LAYOUT(led_info_fields), 0 };
/* clang-format on */

bool
node_info_is_plausible(const uint8_t *info, bool local)
{
	uint64_t type = bits_get(info, NODE_INFO_TYPE), ports = bits_get(info, NODE_INFO_PORTS);
	uint64_t arrival = bits_get(info, NODE_INFO_LOCAL_PORT);

	return type >= NODE_CA && type <= NODE_ROUTER && ports && ports <= MOST_PORTS &&
	       arrival <= ports && (arrival || (local && type == NODE_SWITCH)) &&
	       bits_get(info, NODE_INFO_GUID);
}
