/* What a port receives: error rates, FEC, and why its link fell. What was not measured is NAN. */
#pragma once

#include "fabric/physical/registers.h"

#define MOST_SYMBOL_BER 5e-12 /* ibdiagnet's limit */

/* Before FEC, after it, and after retransmission too. */
enum ber_kind { BER_RAW, BER_EFFECTIVE, BER_SYMBOL, BER_KIND_COUNT };

/* Since the last clear, to one digit; 0 if there were no errors. */
double port_ber(const struct port *port, enum ber_kind kind);

struct error_counts {
	int64_t at_us;	     /* 0 if there is no reading */
	double milliseconds; /* since the last clear */
	uint64_t bits, errors[BER_KIND_COUNT];
	bool has[BER_KIND_COUNT];
};

struct error_counts port_error_counts(const struct port *port);

/* The bits received between two readings, and the rate among them. NAN after a clear. */
double bits_between(const struct error_counts *before, const struct error_counts *after);
double ber_between(const struct error_counts *before, const struct error_counts *after,
		   enum ber_kind kind);

struct brief format_ber(double ber); /* "5e-10", "1.2e-7", "0" */

const char *port_fec_name(const struct port *port); /* NULL if down or unknown */

struct fec_histogram {
	unsigned count; /* of bins; 0 if there is no histogram */
	uint64_t codewords[HISTOGRAM_BINS];
	int worst, most; /* symbols corrected in one codeword, and correctable; -1 if unknown */
};

struct fec_histogram port_fec_histogram(const struct port *port);

/* These are empty if nothing is wrong, or nothing says. */
struct register_text port_link_status(const struct port *port); /* in the firmware's words */
struct register_text port_last_drop(const struct port *port);
