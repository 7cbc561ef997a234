/* A port's traffic as a chart: the latest readings, or the whole of a recording. */
#pragma once

#include "job/command.h"

void show_chart(struct job *job, struct port *port);
