#include "transport/local_port.h"

#include <endian.h>
#include <infiniband/umad.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "mad/header.h"
#include "mad/smp.h"

typedef VEC(struct local_port) port_list;

static struct local_port
describe(const umad_port_t *port, const char *device)
{
	struct local_port described = {
		.number = port->portnum,
		.guid = be64toh(port->port_guid),
		.infiniband =
			!strcmp(port->link_layer, "InfiniBand") || !strcmp(port->link_layer, "IB"),
		.sm_disabled = be32toh(port->capmask) & CAP_SM_DISABLED,
		.fitness = port->state == PORT_ACTIVE ? 2 : port->phys_state == PHYSICAL_LINK_UP,
	};

	snprintf(described.device, sizeof described.device, "%s", device);
	for (size_t i = 0; port->pkeys && i < MIN(port->pkeys_size, COUNT(described.pkeys)); i++)
		described.pkeys[i] = port->pkeys[i];
	return described;
}

static int
by_name(const void *a, const void *b)
{
	const struct local_port *left = a, *right = b;
	int order = strverscmp(left->device, right->device);

	return order ? order : COMPARE(left->number, right->number);
}

static port_list
list_ports(void)
{
	struct umad_device_node *devices = umad_get_ca_device_list();
	port_list ports = { 0 };

	for (const struct umad_device_node *device = devices; device; device = device->next) {
		umad_ca_t ca;

		/* One broken device must not hide the others. */
		if (umad_get_ca(device->ca_name, &ca) < 0)
			continue;
		for (int i = 0; i <= ca.numports && i < UMAD_CA_MAX_PORTS; i++)
			if (ca.ports[i])
				vec_push(&ports, describe(ca.ports[i], device->ca_name));
		umad_release_ca(&ca);
	}
	umad_free_ca_device_list(devices);
	vec_sort(&ports, by_name);
	return ports;
}

static bool
explain(const port_list *ports, bool matched, const char *device, int number, struct error *err)
{
	struct text list = { 0 }, wanted = { 0 };

	if (!ports->count)
		return fail(err, device || number >= 0 ? ERROR_SYSTEM : ERROR_NO_ADAPTER,
			    "no InfiniBand adapter found; check that its driver and the ib_umad "
			    "module are loaded, or try --demo, or -f FILE for a saved fabric");
	vec_each (port, ports) {
		text_separate(&list, ", ");
		text_printf(&list, "%s/%d%s", port->device, port->number,
			    port->infiniband ? "" : " (Ethernet)");
	}
	if (device)
		text_printf(&wanted, " on %s", device);
	if (number >= 0)
		text_printf(&wanted, " numbered %d", number);
	if (matched)
		error_set(err, device || number >= 0 ? ERROR_SYSTEM : ERROR_NO_ADAPTER,
			  "only Ethernet ports found%s, and RoCE has no subnet management; this "
			  "machine has %s. Set a port to InfiniBand, or try --demo",
			  text_string(&wanted), text_string(&list));
	else
		error_set(err, ERROR_INPUT, "no local port%s; choose with -C and -P from %s",
			  text_string(&wanted), text_string(&list));
	text_free(&list);
	text_free(&wanted);
	return false;
}

bool
local_port_choose(const char *device, int number, struct local_port *for_smps,
		  struct local_port *for_gmps, struct error *err)
{
	port_list ports = list_ports();
	const struct local_port *best = NULL;
	bool matched = false;

	vec_each (port, &ports) {
		if ((device && strcmp(device, port->device)) ||
		    (number >= 0 && number != port->number))
			continue;
		matched = true;
		if (port->infiniband && (!best || port->fitness > best->fitness))
			best = port;
	}
	if (!best) {
		explain(&ports, matched, device, number, err);
		vec_free(&ports);
		return false;
	}
	*for_smps = *for_gmps = *best;
	vec_each (port, &ports) {
		struct local_port *half = port->sm_disabled ? for_gmps : for_smps;

		if (port->infiniband && port->guid == best->guid &&
		    port->sm_disabled != half->sm_disabled)
			*half = *port;
	}
	vec_free(&ports);
	return true;
}

int
local_port_pkey_index(const struct local_port *port, uint16_t pkey)
{
	uint16_t base = pkey & PKEY_BASE ? pkey & PKEY_BASE : PKEY_BASE;
	int limited = -1;

	for (int i = 0; i < (int)COUNT(port->pkeys); i++) {
		if (port->pkeys[i] == (base | PKEY_FULL))
			return i;
		if (port->pkeys[i] == base && limited < 0)
			limited = i;
	}
	return MAX(limited, 0);
}
