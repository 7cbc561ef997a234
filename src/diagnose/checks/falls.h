/* When a link went down, where a recording knows it. */
#pragma once

#include "diagnose/finding.h"

/* Adds the times at which the port fell to the evidence. */
void finding_explain_falls(struct findings *findings, struct finding *finding,
			   const struct fabric *fabric, const struct port *port);
