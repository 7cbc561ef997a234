/* The findings of `problems`, as series for Prometheus. */
#pragma once

#include <stdio.h>

#include "job/command.h"

/* Judges what has been read, and sends nothing. */
void finding_metrics_write(struct job *job, FILE *out);
