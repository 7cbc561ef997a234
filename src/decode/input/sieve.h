/*
 * Passes on only the sound records of a pcap or pcapng file. libpcap gives up at the first bad
 * length, or trusts it and swallows the good packets behind it.
 */
#pragma once

#include <stdint.h>
#include <stdio.h>

/*
 * One record stands for each damaged stretch, so that packets keep their numbers. In pcapng it is
 * a block that libpcap refuses, and in pcap an empty packet that claims this length on the wire.
 */
#define SIEVE_LOST_LENGTH UINT32_MAX

FILE *sieve_open(FILE *capture); /* takes it over */
