#include "fabric/physical/alarms.h"

#include <math.h>
#include <stdio.h>

#include "fabric/physical/module.h"
#include "fabric/physical/signal.h"

static struct alarm *
add(struct alarms *alarms, enum alarm_kind kind, const char *what, double excess)
{
	alarms->list[alarms->count] = (struct alarm){ kind, what, excess, "" };
	return &alarms->list[alarms->count++];
}

static double
excess_of(double value, struct limits limits)
{
	return fmax(limits.low - value, value - limits.high);
}

static void
check_light(struct alarms *alarms, const struct module *module, const struct port *port,
	    enum light light)
{
	static const char *const faults[][2] = {
		[LIGHT_RX] = { "received light is too strong", "received light is too weak" },
		[LIGHT_TX] = { "transmitted light is too strong", "transmitted light is too weak" },
	};
	struct limits limits = module->light_limits[light];
	struct text lanes = { 0 };
	double worst = NAN;

	for (unsigned i = 0; i < module->lane_count; i++) {
		double dbm = module->lanes[i].dbm[light];

		if (!module_light_alarm(module, port, light, i))
			continue;
		text_separate(&lanes, ", ");
		text_printf(&lanes, "%s on %slane %u", format_dbm(dbm).text,
			    module->is_mapped || lanes.length ? "" : "module ", i + 1);
		if (isnan(worst) || excess_of(dbm, limits) > excess_of(worst, limits))
			worst = dbm;
	}
	if (isnan(worst))
		return;

	bool is_weak = worst < limits.low;
	struct alarm *alarm = add(alarms, light == LIGHT_RX ? ALARM_RX_POWER : ALARM_TX_POWER,
				  faults[light][is_weak], excess_of(worst, limits));

	snprintf(alarm->evidence, sizeof alarm->evidence, "%s %s; the module's alarm is at %s",
		 light == LIGHT_RX ? "receives" : "sends", lanes.data,
		 format_dbm(is_weak ? limits.low : limits.high).text);
	text_free(&lanes);
}

static void
check_temperature(struct alarms *alarms, const struct module *module)
{
	struct limits limits = module->temperature_limits;

	if (!is_beyond(module->temperature_c, limits))
		return;

	bool is_hot = module->temperature_c > limits.high;
	struct alarm *alarm = add(alarms, ALARM_TEMPERATURE,
				  is_hot ? "a module is too hot" : "a module is too cold",
				  excess_of(module->temperature_c, limits));

	snprintf(alarm->evidence, sizeof alarm->evidence,
		 "has a module at %.1f C; its alarm is at %g C", module->temperature_c,
		 is_hot ? limits.high : limits.low);
}

struct alarms
port_alarms(const struct port *port)
{
	struct module module = module_of(port);
	double ber = port_ber(port, BER_SYMBOL);
	struct alarms alarms;

	alarms.count = 0;
	/* Raw and effective errors are no fault: half of all healthy ports have both. */
	if (ber > MOST_SYMBOL_BER) {
		struct alarm *alarm =
			add(&alarms, ALARM_SYMBOL_BER, "the symbol error rate is over the limit",
			    log10(ber / MOST_SYMBOL_BER));

		snprintf(alarm->evidence, sizeof alarm->evidence,
			 "has a symbol BER of %s since its last clear; the limit is %s",
			 format_ber(ber).text, format_ber(MOST_SYMBOL_BER).text);
	}
	check_light(&alarms, &module, port, LIGHT_RX);
	check_light(&alarms, &module, port, LIGHT_TX);
	check_temperature(&alarms, &module);
	return alarms;
}
