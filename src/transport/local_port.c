#include "transport/local_port.h"

#include <endian.h>
#include <infiniband/umad.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "mad/header.h"
#include "mad/smp.h"

typedef VEC(struct local_port) port_list;

/* Mellanox's have the even device IDs from 0x1004 to 0x101e. */
static bool
is_virtual_function(const char *type)
{
	unsigned long device = strncmp(type, "MT", 2) ? 0 : strtoul(type + 2, NULL, 10);

	return device >= 0x1004 && device <= 0x101e && device % 2 == 0;
}

static enum fitness
fitness_of(const umad_port_t *port)
{
	if (port->state == PORT_ACTIVE)
		return FITNESS_ACTIVE;
	return port->phys_state == PHYSICAL_LINK_UP ? FITNESS_LINK_UP : FITNESS_NO_LINK;
}

static struct local_port
describe(const umad_ca_t *ca, const umad_port_t *port, const char *device)
{
	/* These call their link layer InfiniBand too. */
	bool omni_path = !strncmp(device, "hfi", 3);
	struct local_port described = {
		.number = port->portnum,
		.guid = be64toh(port->port_guid),
		.infiniband = !omni_path && (!strcmp(port->link_layer, "InfiniBand") ||
					     !strcmp(port->link_layer, "IB")),
		.omni_path = omni_path,
		.is_virtual = is_virtual_function(ca->ca_type),
		.sm_disabled = be32toh(port->capmask) & CAP_SM_DISABLED,
		.fitness = fitness_of(port),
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

/* Names the devices that cannot be read in `broken`. */
static port_list
list_ports(struct text *broken)
{
	struct umad_device_node *devices = umad_get_ca_device_list();
	port_list ports = { 0 };

	for (const struct umad_device_node *device = devices; device; device = device->next) {
		umad_ca_t ca;

		/* One broken device must not hide the others. */
		if (umad_get_ca(device->ca_name, &ca) < 0) {
			text_separate(broken, ", ");
			text_add(broken, device->ca_name);
			continue;
		}
		for (int i = 0; i <= ca.numports && i < UMAD_CA_MAX_PORTS; i++)
			if (ca.ports[i])
				vec_push(&ports, describe(&ca, ca.ports[i], device->ca_name));
		umad_release_ca(&ca);
	}
	umad_free_ca_device_list(devices);
	vec_sort(&ports, by_name);
	return ports;
}

static bool
is_wanted(const struct local_port *port, const char *device, int number)
{
	return (!device || !strcmp(device, port->device)) &&
	       (number <= 0 || number == port->number);
}

static void
explain(const port_list *ports, const char *device, int number, struct error *err)
{
	enum error_kind kind = device || number > 0 ? ERROR_SYSTEM : ERROR_NO_ADAPTER;
	struct text list = { 0 }, wanted = { 0 };
	bool matched = false, omni_path = false;

	vec_each (port, ports) {
		matched |= is_wanted(port, device, number);
		text_separate(&list, ", ");
		text_printf(&list, "%s/%d", port->device, port->number);
		if (!port->infiniband)
			text_add(&list, port->omni_path ? " (Omni-Path)" : " (Ethernet)");
		omni_path |= port->omni_path && is_wanted(port, device, number);
	}
	if (device)
		text_printf(&wanted, " on %s", device);
	if (number > 0)
		text_printf(&wanted, " numbered %d", number);
	if (!ports->count)
		error_set(err, kind,
			  "no InfiniBand adapter found; check that its driver and the ib_umad "
			  "module are loaded, or try --demo, or -f FILE for a saved fabric");
	else if (omni_path)
		error_set(err, kind,
			  "no InfiniBand port found%s, and ibscope does not explore Omni-Path; "
			  "this machine has %s",
			  text_string(&wanted), text_string(&list));
	else if (matched)
		error_set(err, kind,
			  "only Ethernet ports found%s, and RoCE has no subnet management; this "
			  "machine has %s. Set a port to InfiniBand, or try --demo",
			  text_string(&wanted), text_string(&list));
	else
		error_set(err, ERROR_INPUT, "no local port%s; choose with -C and -P from %s",
			  text_string(&wanted), text_string(&list));
	text_free(&list);
	text_free(&wanted);
}

/* The halves of a multi-plane adapter share a port GUID, and the one for GMPs is IsSMdisabled. */
static struct attachment
pair_up(const port_list *ports, const struct local_port *port)
{
	const struct local_port *half = NULL;

	vec_each (other, ports)
		if (other->infiniband && other->guid == port->guid &&
		    other->sm_disabled != port->sm_disabled &&
		    (!half || other->fitness > half->fitness))
			half = other;
	if (!half)
		half = port;
	return port->sm_disabled ? (struct attachment){ *half, *port }
				 : (struct attachment){ *port, *half };
}

/* A link comes first; then a port that does not disown SMPs, as a virtual function does. */
static int
merit(const struct attachment *choice)
{
	/* Of ports with a link, any that may send SMPs ranks above all that may not. */
	if (choice->smps.fitness == FITNESS_NO_LINK || choice->smps.sm_disabled)
		return choice->smps.fitness;
	return FITNESS_ACTIVE + choice->smps.fitness;
}

static int
best_first(const void *a, const void *b)
{
	const struct attachment *left = a, *right = b;
	int order = COMPARE(merit(right), merit(left));

	return order ? order : by_name(&left->smps, &right->smps);
}

static void
add_once(attachment_list *choices, struct attachment choice)
{
	vec_each (other, choices)
		if (!by_name(&other->smps, &choice.smps))
			return;
	vec_push(choices, choice);
}

bool
local_port_list(const char *device, int number, attachment_list *choices, struct error *err)
{
	struct text broken = { 0 };
	port_list ports = list_ports(&broken);

	vec_each (port, &ports)
		if (port->infiniband && is_wanted(port, device, number))
			add_once(choices, pair_up(&ports, port));
	vec_sort(choices, best_first);
	if (!choices->count)
		explain(&ports, device, number, err);
	if (!choices->count && broken.length)
		error_set(err, ERROR_SYSTEM,
			  "%s cannot be read in /sys/class/infiniband; besides, %s", broken.data,
			  err->message);
	text_free(&broken);
	vec_free(&ports);
	return choices->count;
}

bool
local_port_choose(const char *device, int number, attachment_list *choices, struct error *err)
{
	if (!local_port_list(device, number, choices, err))
		return false;
	/* Why a port with a link will not open says more than a dead port's empty view. */
	while (choices->count && merit(choices->items) && !merit(vec_last(choices)))
		choices->count--;
	return true;
}

bool
local_port_reread_pkeys(struct local_port *port)
{
	umad_ca_t ca;
	bool changed = false;

	if (umad_get_ca(port->device, &ca) < 0)
		return false;
	if (port->number < UMAD_CA_MAX_PORTS && ca.ports[port->number]) {
		struct local_port now = describe(&ca, ca.ports[port->number], port->device);

		changed = memcmp(port->pkeys, now.pkeys, sizeof now.pkeys);
		memcpy(port->pkeys, now.pkeys, sizeof now.pkeys);
	}
	umad_release_ca(&ca);
	return changed;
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
