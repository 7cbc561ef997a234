/* Communication management messages, IBA volume 1, 12.6 to 12.11, and annex A11 for IP. */
#include "mad/families.h"
#include "mad/pma.h"

enum { IP_SERVICE_SHIFT = 24, NVME_PORT = 4420, CONSUMER_REJECT = 28 };

void
format_service_id(struct text *out, uint64_t id)
{
	static const struct name spaces[] = {
		{ 0x06, "TCP" }, { 0x11, "UDP" }, { 0x3f, "IB" }, { 0 }
	};
	const char *space = name_of(spaces, id >> 16 & 0xff);

	text_add(out, "0x");
	text_add_hex(out, id, 16);
	if (id >> IP_SERVICE_SHIFT == IP_SERVICE_PREFIX && space)
		text_printf(out, " (RDMA CM, %s port %u)", space, (unsigned)id & 0xffff);
}

void
format_ipv4(struct text *out, uint64_t address)
{
	for (int shift = 24; shift >= 0; shift -= 8) {
		text_add_decimal(out, address >> shift & 0xff);
		text_add(out, shift ? "." : "");
	}
}

/* clang-format off */
static const struct name reject_reasons[] = {
	{ 1, "no QP available" }, { 2, "no EEC available" }, { 3, "no resources available" },
	{ 4, "timeout" }, { 5, "unsupported request" }, { 6, "invalid communication ID" },
	{ 7, "invalid communication instance" }, { 8, "invalid service ID" },
	{ 9, "invalid transport service type" }, { 10, "stale connection" },
	{ 11, "RDC does not exist" }, { 12, "primary remote port GID rejected" },
	{ 13, "primary remote port LID rejected" }, { 14, "invalid primary SL" },
	{ 15, "invalid primary traffic class" }, { 16, "invalid primary hop limit" },
	{ 17, "invalid primary packet rate" }, { 18, "alternate remote port GID rejected" },
	{ 19, "alternate remote port LID rejected" }, { 20, "invalid alternate SL" },
	{ 21, "invalid alternate traffic class" }, { 22, "invalid alternate hop limit" },
	{ 23, "invalid alternate packet rate" }, { 24, "port and CM redirection" },
	{ 25, "port redirection" }, { 26, "invalid path MTU" },
	{ 27, "insufficient responder resources" }, { 28, "consumer reject" },
	{ 29, "RNR retry count rejected" }, { 30, "duplicate local communication ID" },
	{ 31, "unsupported class version" }, { 32, "invalid primary flow label" },
	{ 33, "invalid alternate flow label" }, { 35, "vendor option not supported" }, { 0 },
};
static const struct name path_statuses[] = {
	{ 0, "loaded" }, { 1, "invalid communication instance" }, { 2, "not supported" },
	{ 3, "rejected" }, { 4, "redirected" }, { 5, "same as the primary path" },
	{ 6, "QPN or EECN does not match" }, { 7, "invalid LID" }, { 8, "invalid GID" },
	{ 9, "invalid flow label" }, { 10, "invalid traffic class" }, { 11, "invalid hop limit" },
	{ 12, "invalid packet rate" }, { 13, "invalid SL" }, { 0 },
};
static const struct name resolution_statuses[] = {
	{ 0, "resolved" }, { 1, "service ID not supported" }, { 2, "rejected" },
	{ 3, "no QP available" }, { 4, "redirected" }, { 5, "unsupported class version" }, { 0 },
};
static const struct name transports[] = { { 0, "RC" }, { 1, "UC" }, { 2, "RD" }, { 0 } };
static const struct name extended_transports[] = { { 1, "XRC" }, { 0 } };
static const struct name delayed_messages[] = { { 0, "REQ" }, { 1, "REP" }, { 2, "LAP" }, { 0 } };
static const struct name rejected_messages[] = { { 0, "REQ" }, { 1, "REP" }, { 2, "other" }, { 0 } };
static const struct name failovers[] = {
	{ 0, "accepted" }, { 1, "not supported" }, { 2, "alternate path rejected" }, { 0 },
};
static const struct name endless[] = { { 7, "for ever" }, { 0 } };

#define LOCAL_ID HEX("LocalCommID", 0, 32, "The sender's name for the connection.")
#define IDS LOCAL_ID, HEX("RemoteCommID", 32, 32, "The receiver's name for the connection.")
#define REQUEST_ID HEX("RequestID", 0, 32, "Pairs the reply with the request.")
#define PRIVATE(bit) BYTES("PrivateData", bit, 232 * 8 - (bit), "For the application.")
#define SERVICE(bit) FORMATTED(format_service_id, "ServiceID", bit, 64, "The service wanted.")
#define CA_GUID(bit) GUID("LocalCAGUID", bit, 64, "The sender's adapter.")
#define Q_KEY(bit) HEX("LocalQ_Key", bit, 32, "The sender's Q_Key, for reliable datagrams.")
#define QPN(bit) HEX("LocalQPN", bit, 24, "The sender's queue pair.")
#define REMOTE_QPN(bit) HEX("RemoteQPN", bit, 24, "The receiver's queue pair or EE context.")
#define EECN(bit) HEX("LocalEECN", bit, 24, "The sender's EE context, for reliable datagrams.")
#define PSN(bit) HEX("StartingPSN", bit, 24, "The first packet sequence number to expect.")
#define RESOURCES(bit) DEC("ResponderResources", bit, 8, "Reads and atomics that it serves at once.")
#define DEPTH(bit) DEC("InitiatorDepth", bit, 8, "Reads and atomics that it issues at once.")
#define FLOW_CONTROL(bit) DEC("EndToEndFlowControl", bit, 1, "1 if the sender gives credits.")
#define RNR(bit) CODE(endless, "RNRRetryCount", bit, 3, "Retries while the receiver is not ready.")
#define SRQ(bit) DEC("SRQ", bit, 1, "1 if the queue pair has a shared receive queue.")
#define REMOTE_TIMEOUT(bit) TIME("RemoteCMResponseTimeout", bit, 5, "The receiver's time to answer.")
#define INFO(name, bit) BYTES(name, bit, 576, "More about the outcome.")
#define INFO_LENGTH(name, bit, bits) DEC(name, bit, bits, "How many bytes of information are valid.")

/* REQ and LAP hold the same path, but put its middle in a different order. */
#define PATH(which, at, class_at, limit_at, rate_at) \
	LID(which "LocalPortLID", at, 16, "The sender's end of the path."), \
	LID(which "RemotePortLID", (at) + 16, 16, "The receiver's end of the path."), \
	GID(which "LocalPortGID", (at) + 32, 128, "The sender's end of the path."), \
	GID(which "RemotePortGID", (at) + 160, 128, "The receiver's end of the path."), \
	HEX(which "FlowLabel", (at) + 288, 20, "For the GRH."), \
	ENUM(rate_names, which "PacketRate", (at) + (rate_at), 6, "The most that may be sent."), \
	DEC(which "TrafficClass", (at) + (class_at), 8, "For the GRH."), \
	DEC(which "HopLimit", (at) + (limit_at), 8, "For the GRH."), \
	DEC(which "SL", (at) + 336, 4, "The service level."), \
	DEC(which "SubnetLocal", (at) + 340, 1, "1 if both ends are in one subnet."), \
	TIME(which "LocalACKTimeout", (at) + 344, 5, "How long to wait for an acknowledgement.")

static const struct field req_fields[] = {
	LOCAL_ID, SERVICE(64), CA_GUID(128), Q_KEY(224), QPN(256), RESOURCES(280), EECN(288),
	DEPTH(312), HEX("RemoteEECN", 320, 24, "The receiver's EE context, if it has one already."),
	REMOTE_TIMEOUT(344),
	ENUM(transports, "TransportServiceType", 349, 2, "The kind of connection."),
	FLOW_CONTROL(351), PSN(352),
	TIME("LocalCMResponseTimeout", 376, 5, "The sender's time to answer."),
	DEC("RetryCount", 381, 3, "Retries after a timeout or a sequence error."),
	PKEY("P_Key", 384, 16, "The partition."),
	ENUM(mtu_names, "PathMTU", 400, 4, "The largest payload, in bytes."),
	DEC("RDCExists", 404, 1, "1 if the reliable datagram channel exists already."), RNR(405),
	DEC("MaxCMRetries", 408, 4, "How often a CM message may be sent again."), SRQ(412),
	CODE(extended_transports, "ExtendedTransportType", 413, 3, "Refines the kind of connection."),
	PATH("Primary", 416, 320, 328, 314), PATH("Alternate", 768, 320, 328, 314), PRIVATE(1120),
};
static const struct field mra_fields[] = {
	IDS, ENUM(delayed_messages, "MessageMRAed", 64, 2, "The message that needs more time."),
	TIME("ServiceTimeout", 72, 5, "How much more."), PRIVATE(80),
};
static const struct field rej_fields[] = {
	IDS, ENUM(rejected_messages, "MessageRejected", 64, 2, "The message that is refused."),
	INFO_LENGTH("RejectInfoLength", 72, 7), CODE(reject_reasons, "Reason", 80, 16, "Why."),
	INFO("AdditionalRejectInfo", 96), PRIVATE(672),
};
static const struct field rep_fields[] = {
	IDS, Q_KEY(64), QPN(96), EECN(128), PSN(160), RESOURCES(192), DEPTH(200),
	TIME("TargetACKDelay", 208, 5, "The longest that the sender takes to acknowledge."),
	CODE(failovers, "FailoverAccepted", 213, 2, "The answer about the alternate path."),
	FLOW_CONTROL(215), RNR(216), SRQ(219), CA_GUID(224), PRIVATE(288),
};
static const struct field closing_fields[] = { IDS, PRIVATE(64) };
static const struct field dreq_fields[] = { IDS, REMOTE_QPN(64), PRIVATE(96) };
static const struct field sidr_req_fields[] = {
	REQUEST_ID, PKEY("P_Key", 32, 16, "The partition."), SERVICE(64), PRIVATE(128),
};
static const struct field sidr_rep_fields[] = {
	REQUEST_ID, CODE(resolution_statuses, "SIDRStatus", 32, 8, "The outcome."),
	INFO_LENGTH("AdditionalInfoLength", 40, 8), HEX("QPN", 64, 24, "The service's queue pair."),
	SERVICE(96), HEX("Q_Key", 160, 32, "The Q_Key of that queue pair."),
	INFO("AdditionalInfo", 192), PRIVATE(768),
};
static const struct field lap_fields[] = {
	IDS, REMOTE_QPN(96), REMOTE_TIMEOUT(120), PATH("Alternate", 160, 312, 320, 330), PRIVATE(512),
};
static const struct field apr_fields[] = {
	IDS, INFO_LENGTH("AdditionalInfoLength", 64, 8),
	CODE(path_statuses, "APStatus", 72, 8, "The outcome."), INFO("AdditionalInfo", 96), PRIVATE(672),
};

#define IP_HEADER \
	HEX("IPCMVersion", 0, 8, "The version of RDMA CM's header."), \
	DEC("IPVersion", 8, 4, "4 or 6."), DEC("SourcePort", 16, 16, "The sender's port.")
static const struct field ipv4_fields[] = {
	IP_HEADER, FORMATTED(format_ipv4, "SourceIP", 128, 32, "The sender."),
	FORMATTED(format_ipv4, "DestinationIP", 256, 32, "The receiver."),
};
static const struct field ipv6_fields[] = {
	IP_HEADER, GID("SourceIP", 32, 128, "The sender."), GID("DestinationIP", 160, 128, "The receiver."),
};
#define FOR_IP_SERVICE { REQ_SERVICE_PREFIX, IP_SERVICE_PREFIX, IP_SERVICE_PREFIX }
#define IP(at, version, rows) \
	{ ROWS("RDMA CM", 0, 36, rows), .bit = (at), \
	  .when = { FOR_IP_SERVICE, \
		    { (at) + 8, 4, (version), (version) } } }
#define OVER_IP(at) IP(at, 4, ipv4_fields), IP(at, 6, ipv6_fields)

/*
 * What a REJ's additional information holds, 12.6.7.2. Linux's connection manager sends the GUID
 * and the GID, and its SRP initiator reads both redirections. Other reasons show plain bytes.
 */
static const struct field timeout_info[] = { GUID("CAGUID", 0, 64, "The adapter that gave up.") };
static const struct field gid_info[] = { GID("PortGID", 0, 128, "A GID of the sender.") };
static const struct field redirect_info[] = { GID("RedirectGID", 0, 128, "The port to ask.") };
static const struct field mtu_info[] = {
	ENUM(mtu_names, "SupportedMTU", 0, 4, "The largest payload that the sender takes."),
};
#define REASON(number) { 80, 16, (number), (number) }
#define MORE_FOR(reason, size, rows, summary) \
	{ ROWS("Reject information", 0, size, rows), .bit = 96, .headline = (summary), \
	  .when = { REASON(reason), { 72, 7, (size), 127 } } }
#define REJECT_INFORMATION \
	MORE_FOR(4, 8, timeout_info, NULL), \
	MORE_FOR(12, 16, gid_info, "PortGID"), MORE_FOR(18, 16, gid_info, "PortGID"), \
	MORE_FOR(24, 72, class_port_info_fields, "RedirectLID RedirectGID"), \
	MORE_FOR(25, 16, redirect_info, "RedirectGID"), MORE_FOR(26, 1, mtu_info, "SupportedMTU")

/* The private data of NVMe over Fabrics' RDMA transport. */
static const struct name nvme_queues[] = { { 0, "admin" }, { 0 } };
static const struct name nvme_statuses[] = {
	{ 1, "invalid private data length" }, { 2, "invalid record format" },
	{ 3, "invalid queue ID" }, { 4, "invalid host send queue size" },
	{ 5, "invalid host receive queue size" }, { 6, "no resources" }, { 7, "invalid IRD" },
	{ 8, "invalid ORD" }, { 9, "invalid controller ID" }, { 0 },
};
#define NVME(list, name, byte, about) LISTED(SHOW_LOW_BYTE_FIRST, list, name, (byte) * 8, 16, about)
#define RECORD_FORMAT NVME(NULL, "RecordFormat", 0, "The version of this data.")
static const struct field nvme_request_fields[] = {
	RECORD_FORMAT, NVME(nvme_queues, "QueueID", 2, "The queue to connect."),
	NVME(NULL, "HostReceiveQueueSize", 4, "In entries."),
	NVME(NULL, "HostSendQueueSize", 6, "In entries, less one."),
	NVME(NULL, "ControllerID", 8, "The controller of an I/O queue."),
};
static const struct field nvme_accept_fields[] = {
	RECORD_FORMAT, NVME(NULL, "ControllerReceiveQueueSize", 2, "In entries."),
};
static const struct field nvme_reject_fields[] = {
	RECORD_FORMAT, NVME(nvme_statuses, "NVMeStatus", 2, "Why the controller refuses."),
};
#define NVME_DATA(at, size, rows) ROWS("NVMe", 0, size, rows), .bit = (at)
#define NVME_REQUEST \
	{ NVME_DATA(1120 + 36 * 8, 32, nvme_request_fields), .headline = "QueueID", \
	  .when = { FOR_IP_SERVICE, { REQ_SERVICE_PORT, NVME_PORT, NVME_PORT } } }
#define NVME_ACCEPT \
	{ NVME_DATA(288, 32, nvme_accept_fields), .service_port = NVME_PORT }
#define NVME_REJECT \
	{ NVME_DATA(672, 4, nvme_reject_fields), .service_port = NVME_PORT, \
	  .headline = "NVMeStatus", .when = { REASON(CONSUMER_REJECT) } }

static const struct name capability_bits[] = {
	GENERAL_CAPABILITIES, { 9, "ReliableConnection" }, { 10, "ReliableDatagram" },
	{ 11, "RawDatagram" }, { 12, "UnreliableConnection" }, { 13, "SIDR" }, { 0 },
};
static const struct field class_port_info_fields[] = { CLASS_PORT_INFO_FIELDS(capability_bits, NULL) };

#define MESSAGE(name, id, rows) { ROWS(name, id, 232, rows) }
const struct payload cm_payloads[] = {
	{ PARTS({ ROWS("ClassPortInfo", 0x01, 72, class_port_info_fields) }), .aliases = "cpi" },
	{ PARTS(MESSAGE("REQ", 0x10, req_fields), OVER_IP(1120), NVME_REQUEST),
	  .headline = "ServiceID LocalQPN", .aliases = "ConnectRequest" },
	{ PARTS(MESSAGE("MRA", 0x11, mra_fields)), .headline = "=MessageMRAed", .aliases = "MsgRcptAck" },
	{ PARTS(MESSAGE("REJ", 0x12, rej_fields), REJECT_INFORMATION, NVME_REJECT),
	  .headline = "Reason", .aliases = "ConnectReject" },
	{ PARTS(MESSAGE("REP", 0x13, rep_fields), NVME_ACCEPT), .headline = "LocalQPN",
	  .aliases = "ConnectReply" },
	{ PARTS(MESSAGE("RTU", 0x14, closing_fields)), .headline = "LocalCommID", .aliases = "ReadyToUse" },
	{ PARTS(MESSAGE("DREQ", 0x15, dreq_fields)), .headline = "RemoteQPN",
	  .aliases = "DisconnectRequest" },
	{ PARTS(MESSAGE("DREP", 0x16, closing_fields)), .headline = "LocalCommID",
	  .aliases = "DisconnectReply" },
	{ PARTS(MESSAGE("SIDR_REQ", 0x17, sidr_req_fields), OVER_IP(128)), .headline = "ServiceID" },
	{ PARTS(MESSAGE("SIDR_REP", 0x18, sidr_rep_fields)), .headline = "SIDRStatus QPN" },
	{ PARTS(MESSAGE("LAP", 0x19, lap_fields)), .headline = "RemoteQPN", .aliases = "LoadAlternatePath" },
	{ PARTS(MESSAGE("APR", 0x1a, apr_fields)), .headline = "APStatus",
	  .aliases = "AlternatePathResponse" },
	{ 0 },
};
/* clang-format on */
