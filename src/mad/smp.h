/* Subnet management attributes, IBA volume 1, 14.2.5. */
#pragma once

#include "mad/field.h"

extern const struct attribute node_description, node_info, switch_info, guid_info, port_info,
	pkey_table, sl_to_vl_table, vl_arbitration_table, linear_forwarding_table,
	random_forwarding_table, multicast_forwarding_table, sm_info, led_info, port_info_extended,
	mellanox_port_info, mellanox_capabilities, ar_info;

extern const struct name node_type_names[], device_names[], port_state_names[],
	physical_state_names[], port_capability_names[], port_capability2_names[], mtu_names[],
	vl_count_names[], sm_state_names[], oui_names[];

enum node_type { NODE_CA = 1, NODE_SWITCH, NODE_ROUTER };

#define NODE_INFO_TYPE 16, 8
#define NODE_INFO_PORTS 24, 8
#define NODE_INFO_SYSTEM_GUID 32, 64
#define NODE_INFO_GUID 96, 64
#define NODE_INFO_PORT_GUID 160, 64
#define NODE_INFO_PARTITION_CAP 224, 16
#define NODE_INFO_DEVICE 240, 16
#define NODE_INFO_LOCAL_PORT 288, 8
#define NODE_INFO_VENDOR 296, 24

#define SWITCH_INFO_LINEAR_CAP 0, 16
#define SWITCH_INFO_RANDOM_CAP 16, 16
#define SWITCH_INFO_MULTICAST_CAP 32, 16
#define SWITCH_INFO_LINEAR_TOP 48, 16
#define SWITCH_INFO_STATE_CHANGE 93, 1
#define SWITCH_INFO_PARTITION_CAP 112, 16
#define SWITCH_INFO_ENHANCED_PORT0 132, 1
#define SWITCH_INFO_MULTICAST_TOP 144, 16

#define PORT_INFO_GID_PREFIX 64, 64
#define PORT_INFO_LID 128, 16
#define PORT_INFO_SM_LID 144, 16
#define PORT_INFO_CAPABILITIES 160, 32
#define PORT_INFO_LOCAL_PORT 224, 8
#define PORT_INFO_WIDTH_ENABLED 232, 8
#define PORT_INFO_WIDTH_SUPPORTED 240, 8
#define PORT_INFO_WIDTH_ACTIVE 248, 8
#define PORT_INFO_SPEED_SUPPORTED 256, 4
#define PORT_INFO_STATE 260, 4
#define PORT_INFO_PHYSICAL_STATE 264, 4
#define PORT_INFO_PROTECTION 272, 2
#define PORT_INFO_LMC 277, 3
#define PORT_INFO_SPEED_ACTIVE 280, 4
#define PORT_INFO_SPEED_ENABLED 284, 4
#define PORT_INFO_NEIGHBOR_MTU 288, 4
#define PORT_INFO_SM_SL 292, 4
#define PORT_INFO_VL_CAP 296, 4
#define PORT_INFO_VL_HIGH_LIMIT 304, 8
#define PORT_INFO_VL_HIGH_CAP 312, 8
#define PORT_INFO_VL_LOW_CAP 320, 8
#define PORT_INFO_MTU_CAP 332, 4
#define PORT_INFO_HOQ_LIFE 339, 5
#define PORT_INFO_OPERATIONAL_VLS 344, 4
#define PORT_INFO_GUID_CAP 400, 8
#define PORT_INFO_SPEED_EXT2_ACTIVE 449, 2
#define PORT_INFO_SPEED_EXT2_SUPPORTED 451, 2
#define PORT_INFO_SPEED_EXT2_ENABLED 453, 3
#define PORT_INFO_CAPABILITIES2 480, 16
#define PORT_INFO_SPEED_EXT_ACTIVE 496, 4
#define PORT_INFO_SPEED_EXT_SUPPORTED 500, 4
#define PORT_INFO_SPEED_EXT_ENABLED 507, 5

/* In a PortInfo modifier: the asker understands extended speeds. */
#define MODIFIER_EXTENDED_SPEEDS 0x80000000U

#define MELLANOX_SPEED_SUPPORTED 56, 8
#define MELLANOX_SPEED_ENABLED 88, 8
#define MELLANOX_SPEED_ACTIVE 120, 8

enum { MELLANOX_VENDOR = 0x0002c9, MELLANOX_CAPABILITIES_MODIFIER = 4 };

#define MELLANOX_CAN_ADAPT 29, 2 /* capabilities 1 and 2, either of which will do */

#define AR_INFO_BY_SL 3, 1
#define AR_INFO_FAULT_ROUTING 27, 1
#define AR_INFO_ENABLED 31, 1
#define AR_INFO_SL_MASK 64, 16

#define PORT_INFO_EXTENDED_FEC_ACTIVE 32, 16

#define SM_INFO_GUID 0, 64
#define SM_INFO_ACTIVITY 128, 32
#define SM_INFO_PRIORITY 160, 4
#define SM_INFO_STATE 164, 4

/* Within one entry of a table. */
#define RFT_LID 0, 16
#define RFT_VALID 16, 1
#define RFT_LMC 17, 3
#define RFT_PORT 24, 8
#define VL_ARBITRATION_VL 4, 4
#define VL_ARBITRATION_WEIGHT 8, 8

enum port_state { PORT_DOWN = 1, PORT_INIT, PORT_ARMED, PORT_ACTIVE };
enum { PHYSICAL_POLLING = 2, PHYSICAL_DISABLED = 3, PHYSICAL_LINK_UP = 5 };
enum sm_state { SM_NOT_ACTIVE, SM_DISCOVERING, SM_STANDBY, SM_MASTER };
enum { NO_ROUTE = 255, MOST_PORTS = 254 };

enum {
	CAP_IS_SM = 1 << 1,
	CAP_SL_MAPPING = 1 << 6,
	CAP_LED_INFO = 1 << 9,
	CAP_SM_DISABLED = 1 << 10,
	CAP_EXTENDED_SPEEDS = 1 << 14,
	CAP_MASK2 = 1 << 15,
	CAP_MULTICAST_TOP = 1 << 30,
	CAP2_PORT_INFO_EXTENDED = 1 << 1,
	CAP2_EXTENDED_SPEEDS2 = 1 << 11,
};

/* For HoqLife and a switch's LifeTime, which are infinite above 19. */
void format_lifetime(struct text *out, uint64_t value);
/* Only a switch that is `local` can be entered by its port 0. */
bool node_info_is_plausible(const uint8_t *info, bool local);
