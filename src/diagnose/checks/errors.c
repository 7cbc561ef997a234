/* Error counters: which point at a bad cable, and which are the noise of any fabric. */
#include "diagnose/checks/checks.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "live/agents.h"

#define STILL_RISING_US (60 * SECOND)
#define MOST_ERRORS_A_BIT 1e-12	    /* the bit error rate that the specification allows */
#define MOST_BELIEVABLE_ERRORS 1e18 /* one for each byte of a fast link, for a year */
#define ERROR_COUNTERS (COUNTER_BIT(COUNTER_COUNT) - COUNTER_BIT(COUNTER_XMIT_DISCARDS))

enum { FEW_ERRORS = 10 };

struct errors {
	port_list few, old;
	cause_list causes; /* why some ports' counters could not be judged */
	size_t ports, read, read_twice;
};

static struct finding *
report(struct checkup *checkup, struct port *port, const struct reading *reading, uint32_t counters,
       struct finding *finding)
{
	struct text list = { 0 };

	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
		if (!(counters & COUNTER_BIT(counter)))
			continue;
		text_separate(&list, ", ");
		text_printf(&list, "%s %s", counter_name(counter),
			    format_count(reading->values[counter]).text);
		if (port->meter && port->meter->grown[counter])
			text_printf(&list, " (+%s)",
				    format_count(port->meter->grown[counter]).text);
		if (checkup->thresholds->given & COUNTER_BIT(counter))
			text_printf(&list, " (threshold %s)",
				    format_count(checkup->thresholds->most[counter]).text);
		finding->weight += (double)reading->values[counter];
	}
	finding_explain(&checkup->findings, finding, "%s has %s.", port_phrase(port).text,
			text_string(&list));
	text_free(&list);
	return finding_at_cable(&checkup->findings, finding, port);
}

/* Errors come in bursts, so they count as rising for a while after the last. */
static uint32_t
rising_among(const struct checkup *checkup, const struct port *port, uint32_t counters)
{
	const struct meter *meter = port->meter;
	uint32_t rising = 0;

	if (!meter)
		return 0;
	if (meter->errors_rose_us &&
	    fabric_now(checkup->fabric) - meter->errors_rose_us < STILL_RISING_US)
		rising = meter->risen & PHYSICAL_ERRORS;
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
		if (port_counter_rate(port, counter) > 0)
			rising |= COUNTER_BIT(counter);
	return rising & counters;
}

static double
sum_of(const uint64_t *values, uint32_t counters)
{
	double sum = 0;

	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
		sum += counters & COUNTER_BIT(counter) ? (double)values[counter] : 0;
	return sum;
}

/* Negative if unknown. */
static double
bytes_received(const struct reading *reading)
{
	return reading->present & ~reading->saturated & COUNTER_BIT(COUNTER_RCV_DATA)
		       ? (double)reading->values[COUNTER_RCV_DATA] * OCTETS_PER_DATA_UNIT
		       : -1;
}

/* Returns whether they made a finding. */
static bool
check_physical(struct checkup *checkup, struct port *port, const struct reading *reading,
	       uint32_t counters)
{
	struct findings *findings = &checkup->findings;
	uint32_t rising = rising_among(checkup, port, counters);
	double count = sum_of(reading->values, counters), bytes = bytes_received(reading);
	struct finding *finding;

	if (rising) {
		bool many = sum_of(port->meter->grown, rising) > FEW_ERRORS;

		finding = finding_add(findings, FINDING_ERRORS_RISING,
				      many ? SEVERITY_ERROR : SEVERITY_WARNING,
				      "physical errors are rising");
	} else if (counters & reading->saturated) {
		finding = finding_add(findings, FINDING_ERRORS_SATURATED, SEVERITY_WARNING,
				      "an error counter is saturated");
	} else if (count > MOST_BELIEVABLE_ERRORS) {
		finding = finding_add(findings, FINDING_ERRORS_HIGH, SEVERITY_WARNING,
				      "an error counter holds more than can be true");
	} else if (count > FEW_ERRORS && bytes >= 0 && count > bytes * 8 * MOST_ERRORS_A_BIT) {
		finding = finding_add(findings, FINDING_ERRORS_HIGH, SEVERITY_WARNING,
				      "%s physical errors in %s received",
				      format_scaled(count).text, format_bytes(bytes).text);
	} else {
		return false;
	}
	report(checkup, port, reading, counters, finding);
	return true;
}

static void
check_reading(struct checkup *checkup, struct port *port, const struct reading *reading)
{
	struct errors *errors = checkup->state;
	const struct thresholds *thresholds = checkup->thresholds;
	uint32_t counted = 0;

	/* What the site tolerates is not looked at further. A stuck counter may be any higher. */
	for (enum counter counter = COUNTER_XMIT_WAIT; counter < COUNTER_COUNT; counter++)
		if (reading->values[counter] > thresholds->most[counter] ||
		    reading->saturated & PHYSICAL_ERRORS & COUNTER_BIT(counter))
			counted |= COUNTER_BIT(counter);
	counted &= ERROR_COUNTERS | thresholds->given;
	if (!counted)
		return;
	if (check_physical(checkup, port, reading, counted & PHYSICAL_ERRORS))
		counted &= ~PHYSICAL_ERRORS;
	if (rising_among(checkup, port, counted & COUNTER_BIT(COUNTER_XMIT_DISCARDS))) {
		report(checkup, port, reading, COUNTER_BIT(COUNTER_XMIT_DISCARDS),
		       finding_add(&checkup->findings, FINDING_DISCARDS, SEVERITY_WARNING,
				   "packets are being discarded"));
		counted &= ~COUNTER_BIT(COUNTER_XMIT_DISCARDS);
	}
	if (counted & thresholds->given)
		report(checkup, port, reading, counted & thresholds->given,
		       finding_add(&checkup->findings, FINDING_OVER_THRESHOLD, SEVERITY_WARNING,
				   "over the site's error_thresholds"));
	else if (counted & PHYSICAL_ERRORS)
		vec_push(&errors->few, port);
	else if (counted)
		vec_push(&errors->old, port);
}

static void
visit(struct checkup *checkup, struct node *node)
{
	struct errors *errors = checkup->state;
	struct reading reading;

	each_port (port, node) {
		if (!port->peer)
			continue;

		const char *trouble = counters_trouble(checkup->fabric, port);

		errors->ports++;
		if (trouble)
			causes_add(&errors->causes, port, trouble);
		if (port_reading(port, &reading))
			check_reading(checkup, port, &reading);
		errors->read += !trouble && reading.present;
		errors->read_twice += !trouble && port->meter;
	}
}

static void
report_unread(struct checkup *checkup, const struct errors *errors)
{
	struct findings *findings = &checkup->findings;
	bool live = fabric_can_ask(checkup->fabric);
	size_t readable = errors->ports;

	vec_each (cause, &errors->causes) {
		readable -= cause->count;
		if (cause->count == errors->ports)
			findings_skip(findings, "errors and congestion", live, "%s",
				      live ? cause->reason : NOT_IN_FILE);
		else
			findings_skip(findings,
				      arena_printf(&findings->arena, "errors at %s port%s",
						   format_count(cause->count).text,
						   plural(cause->count)),
				      live, "%s One is %s.", cause->reason,
				      port_phrase(cause->first).text);
	}
	if (!live && errors->read)
		findings_skip(findings, "rising errors, flapping and congestion", false,
			      "They take two readings, and a file holds one.");
	else if (checkup->watching && errors->read_twice < readable)
		findings_skip(findings, "rising errors and congestion", false,
			      "Not run yet at %s of %s ports, whose counters are read in turn.",
			      format_count(readable - errors->read_twice).text,
			      format_count(errors->ports).text);
}

static void
conclude(struct checkup *checkup)
{
	const struct errors *errors = checkup->state;

	findings_fold(&checkup->findings, FINDING_FEW_ERRORS, &errors->few, "port has",
		      "ports have", "physical errors that are neither rising nor known to be many");
	findings_fold(&checkup->findings, FINDING_OLD_COUNTS, &errors->old, "port has",
		      "ports have", "the LinkDowned, discard or relay counts that restarts leave");
	report_unread(checkup, errors);
}

static void
release(void *state)
{
	struct errors *errors = state;

	vec_free(&errors->causes);
	vec_free(&errors->few);
	vec_free(&errors->old);
}

const struct check error_check = { sizeof(struct errors), { visit }, conclude, release };
